#include "replayer/spin.h"

#include "common/random.h"

/* Ordinary loops repeat their steps too, and each demotion is a switch that no strategy asked for. */
enum {
    SPIN_REPEATS = 96
};

/* A loop that writes may still be waiting for another thread, so no turn is endless. */
enum {
    TURN_STEPS = 8192
};

/* Nearly all schedules are shorter than this, and so never pay for reading contents. */
enum {
    ROUTINE_STEPS = 50000
};

enum {
    LONG_LULL_STEPS = 20000
};

/*
 * A loop that counts in a local variable looks like a lull. Few count to the first limit while they
 * yield or sleep, and few to the second at all.
 */
enum {
    LIVELOCK_STEPS_IF_WAITING = 3000000,
    LIVELOCK_STEPS = 30000000
};

/* Taking a lock and failing to swap both write, yet are what spin loops are made of. */
static bool surely_changes_something(enum site_kind kind)
{
    return kind == SITE_WRITE || kind == SITE_PLAIN_WRITE || kind == SITE_THREAD_START;
}

bool spin_note(struct spin *spin, const struct step *step)
{
    /* Locations differ between schedules, so which steps share a slot must not depend on them. */
    uint64_t mark = step->location + step->site;
    uint64_t *slot = &spin->recent[step->site % SPIN_MEMORY];

    if (surely_changes_something(step->kind))
        spin->repeats = 0;
    else if (*slot == mark)
        spin->repeats++;
    *slot = mark;
    if (spin->repeats < SPIN_REPEATS && ++spin->steps < TURN_STEPS)
        return false;
    spin_reset(spin);
    return true;
}

void spin_reset(struct spin *spin)
{
    spin->repeats = 0;
    spin->steps = 0;
}

void lull_end(struct lull *lull)
{
    lull->steps = 0;
    lull->has_waited = false;
}

void lull_note_step(struct lull *lull, enum site_kind kind)
{
    if (kind == SITE_THREAD_BEGIN || kind == SITE_THREAD_END || kind == SITE_IO || kind == SITE_OUTPUT) {
        lull->routine_steps = 0;
        lull_end(lull);
    } else if (++lull->routine_steps > ROUTINE_STEPS) {
        lull->steps++;
        lull->has_waited |= kind == SITE_YIELD || kind == SITE_WAKE;
    }
}

bool lull_wants_contents(const struct lull *lull)
{
    return lull->routine_steps > ROUTINE_STEPS;
}

void lull_note_content(struct lull *lull, uint64_t location, uint64_t content)
{
    uint64_t mark = random_mix(location, content);
    uint64_t *pair = &lull->seen[mark % (LULL_MEMORY / 2) * 2];

    if (pair[0] == mark || pair[1] == mark)
        return;
    pair[1] = pair[0];
    pair[0] = mark;
    lull_end(lull);
}

bool lull_is_long(const struct lull *lull)
{
    return lull->steps >= LONG_LULL_STEPS;
}

static uint64_t livelock_steps(const struct lull *lull)
{
    return lull->has_waited ? LIVELOCK_STEPS_IF_WAITING : LIVELOCK_STEPS;
}

bool lull_is_nearly_livelock(const struct lull *lull)
{
    return lull->steps >= livelock_steps(lull) / 2;
}

bool lull_is_livelock(const struct lull *lull)
{
    return lull->steps >= livelock_steps(lull);
}

uint64_t lull_of_livelock(uint64_t steps)
{
    return steps >= LIVELOCK_STEPS              ? LIVELOCK_STEPS
           : steps >= LIVELOCK_STEPS_IF_WAITING ? LIVELOCK_STEPS_IF_WAITING
                                                : 0;
}
