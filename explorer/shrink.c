#include "explorer/shrink.h"

#include "explorer/plan_follower.h"
#include "explorer/plan_noter.h"
#include "explorer/plan_vary.h"
#include "explorer/visits.h"

enum {
    /* Random changes get this many runs, times the square of the preemptions, to find a way out of a dead
     * end: one preemption is probably the minimum, and five probably are not. */
    WANDER_RUNS = 15,
    MAX_WANDER_RUNS = 600,
};

struct shrinker {
    const struct shrink_target *target;
    bool out_of_budget;
    /* Always a plan that was noted from a failing run. */
    struct plan best;
    struct plan candidate;
    struct plan_follower *follower;
    struct plan_noter *noter;
    /* Hashes of the plans that have been run, since different edits often give the same one. */
    struct tally tried;
    /* From a thread to its latest turn in a range, counting from 1. */
    struct tally latest_turn;
};

/* Negative if the first plan is simpler, positive if the second is. */
static int compare_plans(const struct plan *first, const struct plan *second)
{
    size_t ours = plan_preemptions(first), theirs = plan_preemptions(second);

    if (ours == theirs) {
        ours = first->turn_count;
        theirs = second->turn_count;
    }
    return (ours > theirs) - (ours < theirs);
}

/* Returns true only the first time that it is given a plan. */
static bool is_new(struct shrinker *shrinker, const struct plan *plan)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < plan->turn_count; i++) {
        const struct turn *turn = &plan->turns[i];
        hash = dice_hash(dice_hash(hash, turn->start), turn->end);
        hash = dice_hash(dice_hash(hash, turn->steps), visits_event(turn->thread_key, turn->place));
    }
    for (size_t i = 0; i < plan->wakeup_count; i++)
        hash = dice_hash(hash, plan->wakeups[i].waiter_key);
    return (*tally_at(&shrinker->tried, hash))++ == 0;
}

/* Follows the candidate. Returns what really ran if that failed, and otherwise NULL. */
static const struct plan *run_candidate(struct shrinker *shrinker)
{
    const struct shrink_target *target = shrinker->target;

    if (shrinker->out_of_budget || !is_new(shrinker, &shrinker->candidate))
        return NULL;
    shrinker->out_of_budget = !target->may_run(target->context);
    if (shrinker->out_of_budget)
        return NULL;

    struct chooser *following = plan_follower_begin(shrinker->follower, &shrinker->candidate);
    if (!target->fails(target->context, plan_noter_begin(shrinker->noter, following)))
        return NULL;
    return plan_noter_plan(shrinker->noter);
}

/*
 * Starts a candidate from the best plan. Where a thread blocked it is now told to stop, since after an edit
 * it may find the way clear and run through everything that its later turns were to do.
 */
static struct plan *begin_candidate(struct shrinker *shrinker)
{
    struct plan *plan = &shrinker->candidate;

    plan_copy(plan, &shrinker->best);
    for (size_t i = 0; i < plan->turn_count; i++) {
        if (plan->turns[i].end == TURN_UNTIL_BLOCKED)
            plan->turns[i].end = TURN_UNTIL_PLACE;
    }
    return plan;
}

static bool try_candidate(struct shrinker *shrinker)
{
    const struct plan *ran = run_candidate(shrinker);

    if (!ran || compare_plans(ran, &shrinker->best) >= 0)
        return false;
    plan_copy(&shrinker->best, ran);
    /* Keeps an edit that changes nothing from costing a run. */
    is_new(shrinker, begin_candidate(shrinker));
    return true;
}

/* Edits mark a turn for removal by leaving it no steps. */
static void remove_empty_turns(struct plan *plan)
{
    size_t kept = 0;

    for (size_t i = 0; i < plan->turn_count; i++) {
        if (plan->turns[i].steps)
            plan->turns[kept++] = plan->turns[i];
    }
    plan->turn_count = kept;
}

enum edit {
    /* Each thread does all its work of the range in its last turn there, or in its first. */
    EDIT_GATHER_LATE,
    EDIT_GATHER_EARLY,
    /* The work is left to later turns. */
    EDIT_DROP,
    /* Each turn goes on for as long as it can. */
    EDIT_PROLONG,
    EDIT_COUNT
};

static void gather_turns(struct shrinker *shrinker, struct turn *turns, size_t count, bool early)
{
    tally_clear(&shrinker->latest_turn);
    for (size_t i = 0; i < count; i++) {
        uint32_t *latest = tally_at(&shrinker->latest_turn, turns[i].thread_key);
        /* A turn ends at a sleep or a wait, so one that begins with waking up must stay apart. */
        if (!*latest || turns[i].start != TURN_RESUMES) {
            *latest = i + 1;
            continue;
        }

        struct turn *earlier = &turns[*latest - 1];
        struct turn merged = turns[i];
        merged.start = earlier->start;
        merged.steps += earlier->steps;
        merged.idle_steps += earlier->idle_steps + (earlier->end == TURN_UNTIL_PLACE);
        earlier->steps = turns[i].steps = 0;
        if (!early)
            *latest = i + 1;
        turns[*latest - 1] = merged;
    }
}

static bool try_edit(struct shrinker *shrinker, enum edit edit, size_t first, size_t count)
{
    struct plan *plan = begin_candidate(shrinker);

    if (edit == EDIT_DROP) {
        plan_remove_turns(plan, first, count);
    } else if (edit == EDIT_PROLONG) {
        for (size_t i = first; i < first + count; i++)
            plan->turns[i].end = TURN_UNTIL_END;
    } else {
        gather_turns(shrinker, plan->turns + first, count, edit == EDIT_GATHER_EARLY);
        remove_empty_turns(plan);
    }
    return try_candidate(shrinker);
}

/* Bisects for the shortest beginning after which the failure needs no more steering. */
static void cut_tail(struct shrinker *shrinker)
{
    size_t too_few = 0, enough = shrinker->best.turn_count;

    if (!enough || try_edit(shrinker, EDIT_DROP, 0, enough))
        return;
    while (too_few + 1 < enough && enough <= shrinker->best.turn_count) {
        size_t middle = too_few + (enough - too_few) / 2;
        if (try_edit(shrinker, EDIT_DROP, middle, shrinker->best.turn_count - middle))
            enough = middle;
        else
            too_few = middle;
    }
}

static bool has_preemption(const struct plan *plan, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++) {
        if (turn_is_cut_short(&plan->turns[i]) || plan->turns[i].start == TURN_WAKES_SPURIOUSLY)
            return true;
    }
    return false;
}

/* Goes backwards, because an edit leaves the turns before it where they were. */
static void edit_ranges(struct shrinker *shrinker, size_t size, bool preemptions_only)
{
    for (size_t end = shrinker->best.turn_count; end > 0 && !shrinker->out_of_budget;) {
        size_t first = end > size ? end - size : 0;
        if (!preemptions_only || has_preemption(&shrinker->best, first, end - first)) {
            for (enum edit edit = 0; edit < EDIT_COUNT && !try_edit(shrinker, edit, first, end - first);)
                edit++;
        }
        end = first < shrinker->best.turn_count ? first : shrinker->best.turn_count;
    }
}

static void edit_ever_smaller_ranges(struct shrinker *shrinker, bool preemptions_only)
{
    for (size_t size = shrinker->best.turn_count; size > 0; size = size > 1 ? (size + 1) / 2 : 0) {
        if (size <= shrinker->best.turn_count)
            edit_ranges(shrinker, size, preemptions_only);
    }
}

/* Tries the plan with a group of threads left until the end, or never preempted. */
static bool try_threads(struct shrinker *shrinker, const struct tally *ranks, size_t first, size_t count,
                        bool drop)
{
    struct plan *plan = begin_candidate(shrinker);

    for (size_t i = 0; i < plan->turn_count; i++) {
        size_t rank = tally_get(ranks, plan->turns[i].thread_key);
        if (rank <= first || rank > first + count)
            continue;
        if (drop)
            plan->turns[i].steps = 0;
        else
            plan->turns[i].end = TURN_UNTIL_END;
    }
    remove_empty_turns(plan);
    return try_candidate(shrinker);
}

/* True if a thread of the group is preempted. */
static bool threads_are_preempted(const struct plan *plan, const struct tally *ranks, size_t first,
                                  size_t count)
{
    for (size_t i = 0; i < plan->turn_count; i++) {
        size_t rank = tally_get(ranks, plan->turns[i].thread_key);
        if (rank > first && rank <= first + count && has_preemption(plan, i, 1))
            return true;
    }
    return false;
}

/* Most threads have nothing to do with a failure. */
static void edit_threads(struct shrinker *shrinker)
{
    struct tally ranks = {0};

    for (size_t i = 0; i < shrinker->best.turn_count; i++) {
        uint32_t *rank = tally_at(&ranks, shrinker->best.turns[i].thread_key);
        if (!*rank)
            *rank = ranks.count;
    }
    for (size_t size = (ranks.count + 1) / 2; size > 0; size = size > 1 ? (size + 1) / 2 : 0) {
        for (size_t first = 0; first < ranks.count && !shrinker->out_of_budget; first += size) {
            if (threads_are_preempted(&shrinker->best, &ranks, first, size) &&
                !try_threads(shrinker, &ranks, first, size, true))
                try_threads(shrinker, &ranks, first, size, false);
        }
    }
    tally_free(&ranks);
}

/*
 * Where no single edit helps, a preemption may have to move before another can go. So this walks at random
 * among failing plans that are no worse, and returns true once it has lost a preemption.
 */
static bool wander(struct shrinker *shrinker, struct dice *dice)
{
    size_t preemptions = plan_preemptions(&shrinker->best);
    size_t runs = preemptions * preemptions * WANDER_RUNS;

    for (size_t i = 0; i < runs && i < MAX_WANDER_RUNS && !shrinker->out_of_budget; i++) {
        plan_copy(&shrinker->candidate, &shrinker->best);
        do
            plan_vary(&shrinker->candidate, dice);
        while (dice_one_in(dice, 2));

        const struct plan *ran = run_candidate(shrinker);
        if (ran && compare_plans(ran, &shrinker->best) <= 0)
            plan_copy(&shrinker->best, ran);
        if (plan_preemptions(&shrinker->best) < preemptions)
            return true;
    }
    return false;
}

static void simplify(struct shrinker *shrinker)
{
    struct dice dice = {0};
    size_t preemptions;

    cut_tail(shrinker);
    do {
        preemptions = plan_preemptions(&shrinker->best);
        edit_threads(shrinker);
        edit_ever_smaller_ranges(shrinker, true);
    } while (plan_preemptions(&shrinker->best) < preemptions || wander(shrinker, &dice));
    edit_ever_smaller_ranges(shrinker, false);
}

bool shrink_plan(struct plan *plan, const struct shrink_target *target)
{
    struct shrinker shrinker = {.target = target, .follower = plan_follower_new(), .noter = plan_noter_new()};

    plan_copy(&shrinker.candidate, plan);
    const struct plan *ran = run_candidate(&shrinker);
    bool failed = ran != NULL;
    if (failed) {
        plan_copy(&shrinker.best, ran);
        is_new(&shrinker, begin_candidate(&shrinker));
        simplify(&shrinker);
        plan_copy(plan, &shrinker.best);
    }

    plan_free(&shrinker.best);
    plan_free(&shrinker.candidate);
    plan_follower_free(shrinker.follower);
    plan_noter_free(shrinker.noter);
    tally_free(&shrinker.tried);
    tally_free(&shrinker.latest_turn);
    return failed;
}
