#include "cli/destination.h"

#include "cli/paths.h"
#include "cli/recovery.h"
#include "common/memory.h"
#include "common/schedule_name.h"
#include "report/trace_files.h"
#include "schedules/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_SUFFIX ".draft"

/* A rename would replace a link or a device, where the user means to write through it. */
static bool set_paths(struct destination *destination, struct error *error)
{
    struct stat file;

    if (stat(destination->name, &file) == 0 && !S_ISREG(file.st_mode))
        return error_set(error, "cannot write a schedule to %s: it is not a regular file", destination->name);
    destination->path = realpath(destination->name, NULL);
    if (!destination->path)
        destination->path = path_absolute(destination->name, error);
    if (!destination->path)
        return false;
    destination->journal = memory_format("%s" SCHEDULE_JOURNAL_SUFFIX, destination->path);
    destination->draft = memory_format("%s" DRAFT_SUFFIX, destination->path);
    return true;
}

/* A killed recorder left the journal, and it is the only copy of that run until this one ends. */
static bool clear_old_journal(const struct destination *destination, struct error *error)
{
    struct error cause;
    struct stat file;

    if (stat(destination->journal, &file) != 0)
        return true;
    /* A JVM that was killed as it started leaves an empty one. */
    if (file.st_size == 0 && destination_has_journal(destination) && unlink(destination->journal) == 0)
        return true;
    if (recovery_restore(destination->journal, destination->path, &cause))
        return true;
    return error_set(error, "the journal of another recording is in the way of %s: %s", destination->name,
                     cause.message);
}

static bool check_writable(const struct destination *destination, struct error *error)
{
    int probe = open(destination->journal, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);

    if (probe < 0)
        return error_set(error, "cannot write %s: %s; name another file with -o", destination->name,
                         strerror(errno));
    close(probe);
    unlink(destination->journal);
    return true;
}

bool destination_open(struct destination *destination, const char *pattern, const struct string_list *command,
                      struct error *error)
{
    char *name = pattern ? schedule_name_expand(pattern, getpid()) : schedule_name_claim(command, error);

    return destination_open_named(destination, name, !pattern, error);
}

bool destination_open_named(struct destination *destination, char *name, bool is_claimed, struct error *error)
{
    *destination = (struct destination){.name = name, .is_claimed = is_claimed};
    if (!destination->name)
        return false;
    if (set_paths(destination, error) && clear_old_journal(destination, error) &&
        check_writable(destination, error))
        return true;
    destination_close(destination);
    return false;
}

void destination_close(struct destination *destination)
{
    if (destination->is_claimed)
        schedule_name_release(destination->name);
    free(destination->name);
    free(destination->path);
    free(destination->journal);
    free(destination->draft);
}

bool destination_has_journal(const struct destination *destination)
{
    return access(destination->journal, F_OK) == 0 && !journal_is_live(destination->journal);
}

bool destination_convert(const struct destination *destination, int exit_status, struct error *error)
{
    if (journal_convert(destination->journal, destination->draft, exit_status, error))
        return true;
    if (destination_has_journal(destination))
        return error_prefix(error, "%s was not written, but its journal is kept for replay to try again",
                            destination->name);
    return error_prefix(error, "%s was not written", destination->name);
}

bool destination_keep(const struct destination *destination, struct error *error)
{
    if (rename(destination->draft, destination->path) != 0)
        return error_set(error, "cannot write %s: %s; the schedule is in %s", destination->name,
                         strerror(errno), destination->draft);
    unlink(destination->journal);
    return true;
}

void destination_discard(const struct destination *destination)
{
    unlink(destination->draft);
    if (destination_has_journal(destination)) {
        trace_files_remove(destination->journal);
        unlink(destination->journal);
    }
}
