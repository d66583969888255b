/*
 * Fits a stored command to this machine, where the checkout, the home folder and the JDK may be elsewhere.
 *
 * A path that exists is never changed. The checkout moves as a whole, to the place where most of the
 * program is found, since single entries such as target/classes would match in any module. Only code is
 * searched for one entry at a time, because a -D value or an argument may just look like a path.
 *
 * A wrong guess cannot give a false verdict, as the replay checks every record. The result is a new
 * command, to which the rule in trust.h applies.
 */
#pragma once

#include "schedules/manifest.h"

struct relocation {
    struct string_list command;
    char *directory;
    /* A line for each folder or file that has moved, and for the entries that were not found. */
    struct string_list remarks;
};

/*
 * `name` is the schedule's. Fails if the command clearly cannot work here: it has no launcher, or none of
 * its program. The relocation has its remarks, and must be freed, even then.
 */
bool relocation_find(struct relocation *relocation, const struct manifest *manifest, const char *name,
                     struct error *error);
void relocation_free(struct relocation *relocation);
