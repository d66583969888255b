/* reweave stop: ends a recording from outside, and writes its schedule while the program runs on. */
#include "cli/command.h"
#include "cli/record.h"
#include "cli/say.h"
#include "common/memory.h"
#include "common/schedule_name.h"
#include "report/trace_files.h"
#include "schedules/journal.h"
#include "schedules/schedule.h"

#include <stdlib.h>
#include <unistd.h>

/* The command puts a journal beside the file that a link points to, and the agent beside the link. */
static char *find_journal(const char *name)
{
    char *journal = memory_format("%s" SCHEDULE_JOURNAL_SUFFIX, name);
    char *target = access(journal, F_OK) == 0 ? NULL : realpath(name, NULL);

    if (target) {
        free(journal);
        journal = memory_format("%s" SCHEDULE_JOURNAL_SUFFIX, target);
    }
    free(target);
    return journal;
}

static bool run(struct invocation *invocation, struct error *error)
{
    const char *name = invocation->arguments.operand;
    char *journal = find_journal(name);
    bool written = journal_stop(journal, error) && journal_convert(journal, name, 0, error);
    struct schedule_reader *reader = written ? schedule_open(name, error) : NULL;

    if (reader && !trace_files_move(journal, name, error))
        say("%s", error->message);
    free(journal);
    if (!reader)
        return false;
    record_announce(invocation->json, name, schedule_manifest(reader));
    invocation->outcome = schedule_manifest(reader)->outcome;
    schedule_close(reader);
    return true;
}

static const struct option *const options[] = {NULL};

const struct command command_stop = {
    .syntax.name = "stop",
    .syntax.synopsis = "FILE [OPTIONS]",
    .syntax.description =
        "Ends the recording that a JVM is making for FILE, and writes FILE with the run so far.\n"
        "The program runs on, unrecorded.\n",
    .syntax.options = options,
    .syntax.operand = "the name of a schedule that is being recorded",
    .summary = "end a recording, and let its program run on",
    .run = run,
};
