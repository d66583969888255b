/*
 * The files of a recording. The agent writes a journal, the command converts that to a draft, and only
 * a draft that is worth keeping takes the schedule's name. All three lie in one folder, so that the
 * last step is a rename, and so that the journal of a killed recorder is where the user will look.
 */
#pragma once

#include "common/error.h"
#include "common/string_list.h"

struct destination {
    /* As the user knows it. */
    char *name;
    /* These are absolute. */
    char *path;
    char *journal;
    char *draft;
    /* The name is a default one, held by an empty file. */
    bool is_claimed;
};

/*
 * Settles the name, from the value of -o or, if that is NULL, from the Java command, and makes sure that
 * the files can be written. After a failure there is nothing to close.
 */
bool destination_open(struct destination *destination, const char *pattern, const struct string_list *command,
                      struct error *error);

/* The same for a name that the caller has settled, and gives away. If that is NULL, the error is set already.
 */
bool destination_open_named(struct destination *destination, char *name, bool is_claimed,
                            struct error *error);

/* A journal that was neither kept nor discarded stays. */
void destination_close(struct destination *destination);

/* True if there is a journal, and no process is still writing to it. */
bool destination_has_journal(const struct destination *destination);

/* Writes the draft from the journal. */
bool destination_convert(const struct destination *destination, int exit_status, struct error *error);

/* Makes the draft the schedule, and removes the journal. */
bool destination_keep(const struct destination *destination, struct error *error);

/* Removes the draft and the journal. */
void destination_discard(const struct destination *destination);
