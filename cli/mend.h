/*
 * Mending a replay that a data race made diverge. docs/races.md describes it for users.
 *
 * The search is depth-first. A diagnosing replay proposes flips, each flip is tried in a silent replay,
 * and one that gets further is diagnosed in its turn. A flip only reorders what the recording left
 * unordered, and the result counts only if a last, visible replay passes every check of the original.
 */
#pragma once

#include "cli/verdict.h"

struct mending {
    /* Lines of unescaped text for the user, or NULL if no race was found. */
    char *report;
    /* The patterns for --fields that would order the races that were found. */
    struct string_list fields;
    /* How many flips the mended schedule has; 0 if the search failed. */
    unsigned flips;
    unsigned replays;
};

/*
 * `verdict` is of a visible replay that diverged and took `nanos`. If the search succeeds, the rest of
 * the program's output is shown, the verdict is replaced, and so is the file `keep_as` unless that is
 * NULL. It fails as verdict_obtain() does. The caller frees the mending in every case.
 */
bool mend(const struct replay_request *request, const char *keep_as, int64_t nanos, struct verdict *verdict,
          struct mending *mending, struct error *error);
void mending_free(struct mending *mending);
