/*
 * What the command asks of an exploring JVM, and what it hears back. Both are part of the status page.
 *
 * Besides these, the agent's options name files: `hint=` to read, `found=` to write, `in=` a schedule,
 * and `journal=`. A *hint* is private to the agent. It holds the sites known to race, and perhaps a
 * failure with its plan and seeds. An agent that is given `found=` writes one there before it ends.
 */
#pragma once

#include "common/hunches.h"

#include <stdbool.h>
#include <stdint.h>

enum search_goal {
    /* Runs schedules in one JVM until one fails, and shrinks that one. It is fast, but only a hint. */
    GOAL_SEARCH,
    /* Likewise, but searching around the hint's plan, or else around the schedule `in`. */
    GOAL_SEARCH_NEAR,
    /* Like GOAL_SEARCH_NEAR, but only the schedule's own failure counts. */
    GOAL_SHRINK,
    /* The rest run one schedule, just as a replay will, and write it to the journal. */
    GOAL_ONCE,
    /* With `first_schedule` 0 it follows the hint's plan, and with others it varies the plan a little. */
    GOAL_CONFIRM,
};

struct search_request {
    enum search_goal goal;
    char strategy[32];
    uint64_t seed;
    uint32_t job;
    uint32_t shard;
    uint32_t max_preemptions;
    /* Schedules are numbered from here, so that a JVM which takes over from another repeats none. */
    uint64_t first_schedule;
    /* How many to run at most, or 0 for no limit. */
    uint64_t schedules;
    uint64_t shrink_milliseconds;
    /* How far the clock may jump in one schedule while some thread could run instead. */
    uint64_t jump_milliseconds;
    bool spurious_wakeups;
    bool races_fail;
    /* From the capture that steers the search, if there is one. */
    struct hunches hunches;
    /* The core to keep to, counted among those that the process may use. */
    uint32_t core;
    /* Set at any time: the agent ends the JVM soon, with OUTCOME_PASS unless it has found a failure. */
    _Atomic bool stop;
    /* Likewise, if it is shrinking one. */
    _Atomic bool stop_shrinking;
};

enum search_ending {
    SEARCH_STOPPED,
    /* The strategy has nothing left to try, and `coverage` says what that proves. */
    SEARCH_EXHAUSTED,
    /* The last schedule left threads that cannot be ended. Another JVM can take over. */
    SEARCH_NEEDS_NEW_JVM,
    /* A failure was due to state left by earlier schedules, so this program needs GOAL_ONCE. */
    SEARCH_STATE_LEAKS,
};

/*
 * The page's `outcome` is the failure, if one was found, and `message` describes it in a line. Under
 * GOAL_ONCE and GOAL_CONFIRM the JVM's exit status can be the failure, which only the command sees.
 * OUTCOME_ERROR means that the program cannot be controlled, or that a thread escaped.
 */
struct search_result {
    /* Schedules run to their end, the failing one included, but not those run for shrinking. */
    _Atomic uint64_t schedules;
    /* A failure has been found, and is being shrunk. */
    _Atomic bool is_shrinking;
    /* With OUTCOME_PASS. */
    enum search_ending ending;
    /* How long the schedule that `stop` cut off had been running. */
    uint64_t unfinished_milliseconds;
    /* Of the failing schedule, before and after shrinking. */
    uint64_t first_preemptions;
    uint64_t preemptions;
    /* Under GOAL_ONCE and GOAL_CONFIRM: see scheduler_jumped(). */
    int64_t jumped_nanos;
    /* What the schedules run so far prove, or "". */
    char coverage[256];
    /* One line for each data race, naming both sites, unescaped. */
    char races[16384];
    /* Under GOAL_ONCE and GOAL_CONFIRM: a line for each of the first preemptions, unescaped. */
    char story[8192];
};
