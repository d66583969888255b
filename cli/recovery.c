#include "cli/recovery.h"

#include "cli/say.h"
#include "report/trace_files.h"
#include "schedules/journal.h"
#include "schedules/journal_layout.h"
#include "schedules/schedule.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool recovery_is_journal(const char *path)
{
    char start[sizeof JOURNAL_MAGIC];
    /* Opening a named pipe would otherwise wait for a writer. */
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (file < 0)
        return false;
    bool is_journal = pread(file, start, sizeof start, 0) == sizeof start &&
                      memcmp(start, JOURNAL_MAGIC, sizeof start) == 0;

    close(file);
    return is_journal;
}

static bool copy_records(struct schedule_reader *reader, struct schedule_writer *writer, struct error *error)
{
    struct record record;

    do {
        if (!schedule_next(reader, &record, error) || !schedule_append(writer, &record, error))
            return false;
    } while (record.type != RECORD_SWITCH || record.next != THREAD_NONE);
    return true;
}

static bool write_as_cut_short(struct schedule_reader *reader, const char *schedule, struct error *error)
{
    struct manifest manifest = *schedule_manifest(reader);
    struct schedule_writer *writer = schedule_create(schedule, error);

    if (!writer)
        return false;
    manifest.cut_short = "its recorder was killed, so the exit status is unknown";
    if (copy_records(reader, writer, error))
        return schedule_finish(writer, &manifest, error);
    schedule_abandon(writer);
    return false;
}

/* Only the recorder saw how the JVM exited. A guess would make a faithful replay look like a divergence. */
static bool disclaim_exit_status(const char *schedule, struct error *error)
{
    struct schedule_reader *reader = schedule_open(schedule, error);

    if (!reader)
        return false;
    bool done = schedule_manifest(reader)->cut_short || write_as_cut_short(reader, schedule, error);

    schedule_close(reader);
    return done;
}

bool recovery_convert(const char *journal, const char *schedule, struct error *error)
{
    if (journal_is_live(journal))
        return error_set(error, "a JVM is still recording into %s; wait for it to end, or use reweave stop",
                         journal);
    return journal_convert(journal, schedule, 0, error) && disclaim_exit_status(schedule, error);
}

bool recovery_restore(const char *journal, const char *schedule, struct error *error)
{
    if (!recovery_convert(journal, schedule, error))
        return false;
    if (!trace_files_move(journal, schedule, error))
        say("%s", error->message);
    unlink(journal);
    say("recovered %s from the journal that its recorder left", schedule);
    return true;
}
