/*
 * Tells a thread that is getting nowhere from one that is merely busy.
 *
 * A *spin* is short and cheap to be wrong about: the thread repeats its steps, and is demoted so that
 * another gets a turn. A *lull* is long and concerns the whole program: no thread has seen or stored a
 * value that is new. If a lull lasts although the threads take fair turns, it is a livelock.
 */
#pragma once

#include "replayer/chooser.h"

enum {
    SPIN_MEMORY = 32,
    LULL_MEMORY = 4096
};

/* Both start zeroed. */
struct spin {
    uint64_t recent[SPIN_MEMORY];
    unsigned repeats;
    unsigned steps;
};

struct lull {
    /* Since a thread last began, ended, or did input or output. */
    uint64_t routine_steps;
    /* Since anything was new. */
    uint64_t steps;
    bool has_waited;
    uint64_t seen[LULL_MEMORY];
};

/* Notes the step that the holder is about to offer, and says whether it should be demoted. */
bool spin_note(struct spin *spin, const struct step *step);

/* The holder has changed. */
void spin_reset(struct spin *spin);

void lull_note_step(struct lull *lull, enum site_kind kind);

/* While this is true, the scheduler's caller is to report what each accessed location holds. */
bool lull_wants_contents(const struct lull *lull);
void lull_note_content(struct lull *lull, uint64_t location, uint64_t content);
void lull_end(struct lull *lull);

/* The lull is long enough for the scheduler to take turns fairly and to let time pass. */
bool lull_is_long(const struct lull *lull);
bool lull_is_nearly_livelock(const struct lull *lull);
bool lull_is_livelock(const struct lull *lull);

/* How many of its last steps a run of this many, which ended in a livelock, spent in the lull; or 0. */
uint64_t lull_of_livelock(uint64_t steps);
