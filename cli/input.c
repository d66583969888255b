#include "cli/input.h"

#include "cli/paths.h"
#include "cli/recovery.h"
#include "cli/say.h"
#include "common/memory.h"
#include "common/schedule_name.h"
#include "schedules/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An empty file only holds a default name for a schedule to come. */
static bool is_unwritten(const char *name)
{
    struct stat file;

    return stat(name, &file) != 0 ? errno == ENOENT : S_ISREG(file.st_mode) && file.st_size == 0;
}

static bool recover_if_needed(const char *name, struct error *error)
{
    char *journal = memory_format("%s" SCHEDULE_JOURNAL_SUFFIX, name);
    bool ready = true;

    if (access(journal, F_OK) == 0) {
        if (is_unwritten(name))
            ready = recovery_restore(journal, name, error);
        else if (!journal_is_live(journal))
            say("%s holds another recording than %s; name it to use that one", journal, name);
    }
    free(journal);
    return ready;
}

/* The schedule is unlinked at once, so that it goes away however the command ends. */
static bool convert_to_temporary(struct input *input, const char *journal, struct error *error)
{
    char *path = path_temporary_template();
    int placeholder = mkostemp(path, O_CLOEXEC);

    if (placeholder < 0) {
        error_set(error, "cannot make %s to convert %s: %s", path, journal, strerror(errno));
        free(path);
        return false;
    }
    close(placeholder);
    if (recovery_convert(journal, path, error))
        input->path = path_hold_open(path, &input->temporary, error);
    unlink(path);
    free(path);
    return input->path != NULL;
}

static bool locate(struct input *input, const char *name, struct error *error)
{
    if (recovery_is_journal(name))
        return convert_to_temporary(input, name, error);
    input->path = memory_string(name);
    return recover_if_needed(name, error);
}

bool input_open(struct input *input, const char *name, struct error *error)
{
    *input = (struct input){.temporary = -1};
    if (locate(input, name, error) && schedule_check(input->path, error))
        input->reader = schedule_open(input->path, error);
    if (input->reader)
        return true;
    input_close(input);
    return false;
}

bool input_open_to_run(struct input *input, const char *name, struct error *error)
{
    if (!input_open(input, name, error))
        return false;
    if (!schedule_manifest(input->reader)->captured)
        return true;
    input_close(input);
    return error_set(
        error,
        "%s is a capture of a JVM that was running already, so it has no starting state and cannot be "
        "replayed; 'reweave show' explains it, and 'reweave explore --near' takes it as a guide",
        name);
}

void input_close(struct input *input)
{
    if (input->reader)
        schedule_close(input->reader);
    if (input->temporary >= 0)
        close(input->temporary);
    free(input->path);
}
