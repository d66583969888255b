#include "agent/search.h"

#include "agent/exploration.h"
#include "agent/harness.h"
#include "agent/racing.h"
#include "agent/test_hooks.h"
#include "common/clock.h"
#include "explorer/guide.h"
#include "explorer/near.h"
#include "explorer/plan_follower.h"
#include "explorer/shrink.h"

#include <stdlib.h>
#include <string.h>

/* Checking every plain access is slow, so it is done while new races turn up, and now and then after. */
enum {
    DETECTING_SCHEDULES = 16,
    DETECTING_INTERVAL = 16
};

/* Most shrinking takes fewer runs than this. They may overrun the budget, so that a busy machine gives the
 * same result. */
enum {
    USUAL_SHRINK_RUNS = 500,
    SHRINK_OVERTIME = 5
};

/* Few bugs need more preemptions than this, so a result with more is worth a few fresh starts. */
enum {
    FEW_PREEMPTIONS = 3,
    RESTARTS = 4,
    RESTART_SCHEDULES = 1000
};

/* One schedule of a test without threads is like another, but for its random numbers. */
enum {
    THREADLESS_SCHEDULES = 3
};

struct search {
    JNIEnv *env;
    /* With `in=`. */
    struct guide *guide;
    /* The failure that is wanted, if only one will do. A place of 0 stands for any. */
    struct failure target;
    bool is_clean;
    int64_t shrink_began_at;
    unsigned shrink_runs;
    uint64_t restart_schedules;
    /* The JVM's first schedule, if it passed. */
    struct plan first_plan;
    uint64_t first_seed;
    bool has_first;
};

static struct search search = {.is_clean = true};

static void aim_at(const struct manifest *manifest)
{
    search.target.outcome = manifest->outcome;
    if (manifest->outcome == OUTCOME_EXIT)
        search.target.kind = manifest->exit_status;
    if (manifest->outcome == OUTCOME_EXCEPTION && manifest->exception_count) {
        const char *description = manifest->exceptions[0].description;
        search.target.kind = schedule_text_hash(description, strcspn(description, ":"));
    }
}

void search_load(void)
{
    struct error error;

    if (!agent.options.in || exploration.hint.plan.turn_count)
        return;
    struct schedule_reader *reader = schedule_open(agent.options.in, &error);
    if (!reader || !(search.guide = guide_new(reader, &error)))
        agent_fail("%s", error.message);

    const struct manifest *manifest = schedule_manifest(reader);
    agent.seed = manifest->seed;
    for (size_t i = SITE_FIRST_REWRITTEN; i < manifest->site_count; i++) {
        if (manifest->sites[i].kind == SITE_PLAIN_READ || manifest->sites[i].kind == SITE_PLAIN_WRITE)
            exploration_add_racing(manifest->sites[i].hash);
    }
    if (exploration.request->goal == GOAL_SHRINK)
        aim_at(manifest);
    schedule_close(reader);
}

/* Returns true if the schedule failed as wanted. */
static bool run_schedule(struct chooser *chooser, uint64_t seed, bool detects_races)
{
    const struct failure *failure = &exploration.failure;
    const struct failure *target = &search.target;

    exploration_begin(chooser, seed, detects_races || exploration.request->races_fail);
    search.is_clean = harness_run(search.env);
    if (target->outcome == OUTCOME_PASS)
        return failure->outcome != OUTCOME_PASS;
    return failure->outcome == target->outcome && failure->kind == target->kind &&
           (!target->place || failure->place == target->place);
}

static _Noreturn void end(enum search_ending ending)
{
    exploration.result->ending = ending;
    exploration.hint.outcome = OUTCOME_PASS;
    exploration_exit(OUTCOME_PASS, "");
}

/* Shrinking */

static bool fails_again(void *context, struct chooser *chooser)
{
    (void)context;
    search.shrink_runs++;
    return run_schedule(chooser, exploration.hint.seed, false);
}

static bool may_run(void *context)
{
    int64_t budget = (int64_t)exploration.request->shrink_milliseconds * NANOS_PER_MILLI;

    (void)context;
    if (search.shrink_runs < USUAL_SHRINK_RUNS && exploration.request->goal != GOAL_SHRINK)
        budget *= SHRINK_OVERTIME;
    return search.is_clean && !exploration.request->stop_shrinking &&
           clock_nanos(CLOCK_MONOTONIC) - search.shrink_began_at < budget;
}

/* Shrinking can end in a local minimum, which another failing schedule need not share. */
static void shrink_another(struct strategy *strategy, const struct shrink_target *target)
{
    struct plan plan = {0};
    bool failed = false;

    for (unsigned n = 0; !failed && n < RESTART_SCHEDULES && may_run(NULL); n++) {
        strategy->begin(strategy, search.restart_schedules++);
        failed = fails_again(NULL, &strategy->chooser);
        strategy->end(strategy);
    }
    if (!failed)
        return;
    plan_copy(&plan, plan_noter_plan(exploration.noter));
    if (may_run(NULL) && shrink_plan(&plan, target) &&
        plan_preemptions(&plan) < plan_preemptions(&exploration.hint.plan))
        plan_copy(&exploration.hint.plan, &plan);
    plan_free(&plan);
}

static void shrink(void)
{
    struct shrink_target target = {fails_again, may_run, NULL};
    struct strategy_options options = exploration_strategy_options();
    struct error error;
    struct strategy *strategy = strategy_find(STRATEGY_DEFAULT, &error)->create(&options);
    struct plan *best = &exploration.hint.plan;
    struct plan plan = {0};

    search.shrink_began_at = clock_nanos(CLOCK_MONOTONIC);
    plan_copy(&plan, best);
    if (may_run(NULL) && shrink_plan(&plan, &target))
        plan_copy(best, &plan);
    for (int i = 0; i < RESTARTS && plan_preemptions(best) > FEW_PREEMPTIONS; i++)
        shrink_another(strategy, &target);
    plan_free(&plan);
    strategy->free(strategy);
}

/* If what passed in the fresh JVM fails now, earlier schedules are to blame. */
static bool state_has_leaked(void)
{
    if (!search.has_first || !search.is_clean)
        return false;

    struct plan_follower *follower = plan_follower_new();
    bool fails = run_schedule(plan_follower_begin(follower, &search.first_plan), search.first_seed, false);
    plan_follower_free(follower);
    return fails;
}

static _Noreturn void conclude_with_failure(void)
{
    struct search_result *result = exploration.result;
    struct hint *hint = &exploration.hint;

    search.target = exploration.failure;
    hint->outcome = search.target.outcome;
    hint->seed = agent.seed;
    plan_copy(&hint->plan, plan_noter_plan(exploration.noter));
    result->first_preemptions = result->preemptions = plan_preemptions(&hint->plan);
    result->is_shrinking = true;
    if (search.target.outcome != OUTCOME_LIVELOCK && state_has_leaked())
        end(SEARCH_STATE_LEAKS);

    if (search.target.outcome != OUTCOME_LIVELOCK)
        shrink();
    result->preemptions = plan_preemptions(&hint->plan);
    exploration_exit(search.target.outcome, search.target.description);
}

/* Searching */

/* Most of a project's tests start no thread, and must not each take the whole budget. */
static void end_if_test_is_done(uint64_t schedules)
{
    const struct test_report *test = test_hooks_report();

    if (test->is_absent)
        end(SEARCH_EXHAUSTED);
    if (test->has_begun && !exploration.has_had_threads && schedules >= THREADLESS_SCHEDULES) {
        snprintf(exploration.result->coverage, sizeof exploration.result->coverage,
                 "the test starts no thread, so it has no other schedule");
        end(SEARCH_EXHAUSTED);
    }
}

static void count_schedule(bool failed)
{
    uint64_t count = ++exploration.result->schedules;

    if (failed)
        conclude_with_failure();
    if (count == 1 && exploration.failure.outcome == OUTCOME_PASS) {
        plan_copy(&search.first_plan, plan_noter_plan(exploration.noter));
        search.first_seed = agent.seed;
        search.has_first = true;
    }
    end_if_test_is_done(count);
    if (!search.is_clean)
        end(SEARCH_NEEDS_NEW_JVM);
}

static bool is_out_of_schedules(void)
{
    return exploration.request->schedules && exploration.result->schedules >= exploration.request->schedules;
}

/* Twice, since a class's first initialisation cannot be preempted, and only the first run is fresh. */
static void follow_guide(void)
{
    for (int attempt = 0; attempt < 2 && !is_out_of_schedules(); attempt++) {
        bool failed = run_schedule(guide_begin(search.guide), agent.seed, false);
        plan_copy(&exploration.hint.plan, plan_noter_plan(exploration.noter));
        search.has_first = false;
        count_schedule(failed);
    }
    search.has_first = false;
}

static void publish_coverage(const struct coverage *coverage)
{
    char *text = coverage_describe(coverage);

    snprintf(exploration.result->coverage, sizeof exploration.result->coverage, "%s", text ? text : "");
    free(text);
}

void search_run(JNIEnv *env)
{
    const struct search_request *request = exploration.request;
    struct strategy_options options = exploration_strategy_options();
    bool is_near = request->goal != GOAL_SEARCH;
    struct error error;
    exploration.is_exhaustive = !is_near && strategy_find(request->strategy, &error)->single_job;
    uint64_t near_seed = agent.seed;
    uint64_t detect_until = DETECTING_SCHEDULES;

    search.env = env;
    if (search.guide)
        follow_guide();

    struct strategy *strategy =
        is_near ? near_new(&options, &exploration.hint.plan) : exploration_new_strategy();
    struct coverage published = {0};
    for (uint64_t n = 0; !is_out_of_schedules(); n++) {
        uint64_t seed = strategy->begin(strategy, request->first_schedule + n);
        bool detects = exploration.is_exhaustive || n < detect_until || n % DETECTING_INTERVAL == 0;

        count_schedule(run_schedule(&strategy->chooser, is_near ? near_seed : seed, detects));
        bool goes_on = strategy->end(strategy);
        bool has_new_points = racing_adopt_found();
        if (has_new_points)
            detect_until = n + 1 + DETECTING_SCHEDULES;

        /* An exhaustive search starts over after the JVM's one cold schedule, and with each new point. */
        if (exploration.is_exhaustive && (has_new_points || n == 0)) {
            strategy->free(strategy);
            strategy = exploration_new_strategy();
            goes_on = true;
        }
        if (strategy->coverage.extent != published.extent ||
            strategy->coverage.preemptions != published.preemptions || !goes_on)
            publish_coverage(&strategy->coverage);
        published = strategy->coverage;
        if (!goes_on)
            end(SEARCH_EXHAUSTED);
    }
    end(SEARCH_STOPPED);
}
