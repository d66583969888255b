/* Plans: noting, following and storing them, searching near one, and shrinking. */
#include "common/memory.h"
#include "explorer/near.h"
#include "explorer/plan_follower.h"
#include "explorer/plan_noter.h"
#include "explorer/plan_vary.h"
#include "explorer/sampler.h"
#include "explorer/shrink.h"
#include "tests/support/simulated_bugs.h"
#include "tests/support/simulator.h"
#include "tests/support/test.h"

/* A lost update between two threads, with some code at the start of each and inside the window. */
#define LOST_UPDATE(before, inside)                                                                          \
    "start worker; start worker; join; join; load r0 x; jlt r0 2 bad; end; bad: fail;"                       \
    "worker: set r7 0;" before "update: load r1 x; add r1 1;" inside "store x r1; end;"

static struct simulated_run follow(const char *source, const struct plan *plan)
{
    struct simulator *simulator = simulator_new(source);
    struct plan_follower *follower = plan_follower_new();
    struct simulated_run run = simulator_run(simulator, plan_follower_begin(follower, plan));

    plan_follower_free(follower);
    simulator_free(simulator);
    return run;
}

/* Frees the strategy. */
static struct plan find_failure(const char *source, struct strategy *strategy, size_t most)
{
    struct simulator *simulator = simulator_new(source);
    struct plan plan = {0};

    assert_true(simulator_search(simulator, strategy, most, &plan));
    strategy->free(strategy);
    simulator_free(simulator);
    return plan;
}

struct attempt {
    struct simulator *simulator;
    size_t runs;
    size_t budget;
};

static bool fails(void *context, struct chooser *chooser)
{
    struct attempt *attempt = context;

    assert_in_range(++attempt->runs, 1, attempt->budget);
    return simulator_run(attempt->simulator, chooser).outcome != SIMULATED_PASS;
}

static bool may_run(void *context)
{
    const struct attempt *attempt = context;

    return attempt->runs < attempt->budget;
}

static bool shrink(const char *source, struct plan *plan, size_t budget)
{
    struct attempt attempt = {.simulator = simulator_new(source), .budget = budget};
    bool failed = shrink_plan(plan, &(struct shrink_target){fails, may_run, &attempt});

    simulator_free(attempt.simulator);
    return failed;
}

static struct plan simplest_failure(const char *source)
{
    struct plan plan = find_failure(source, portfolio_new(&(struct strategy_options){0}), 1000);

    assert_true(shrink(source, &plan, 300));
    return plan;
}

static void a_noted_plan_repeats_its_schedule(void **state)
{
    struct plan_noter *noter = plan_noter_new();
    struct plan stored = {0};
    struct error error;

    (void)state;
    for (const struct simulated_bug *bug = simulated_bugs; bug->name; bug++) {
        struct simulator *simulator = simulator_new(bug->source);
        struct strategy *strategy = portfolio_new(&(struct strategy_options){0});
        for (uint64_t schedule = 0; schedule < 100; schedule++) {
            strategy->begin(strategy, schedule);
            struct simulated_run run = simulator_run(simulator, plan_noter_begin(noter, &strategy->chooser));
            strategy->end(strategy);

            size_t size;
            uint8_t *bytes = plan_encode(plan_noter_plan(noter), &size);
            assert_true(plan_decode(&stored, bytes, size, &error));
            free(bytes);
            assert_int_equal(plan_preemptions(&stored), run.preemptions);
            assert_int_equal(follow(bug->source, &stored).trace, run.trace);
        }
        strategy->free(strategy);
        simulator_free(simulator);
    }
    plan_free(&stored);
    plan_noter_free(noter);
}

static void a_noter_can_be_fed_and_has_a_limit(void **state)
{
    static const struct step steps[] = {{.thread = 0, .thread_key = 10, .site = 7},
                                        {.thread = 1, .thread_key = 11, .site = 8}};
    struct plan_noter *noter = plan_noter_new();
    const struct plan *plan = plan_noter_plan(noter);

    (void)state;
    plan_noter_begin(noter, NULL);
    plan_noter_step(noter, &(struct choice){steps, 2, CHOICE_NONE}, 0);
    plan_noter_step(noter, &(struct choice){steps, 2, 0}, 0);
    plan_noter_wakeup(noter, 11);
    plan_noter_step(noter, &(struct choice){steps, 2, 0}, 1);
    assert_int_equal(plan->turn_count, 2);
    assert_int_equal(plan->turns[0].end, TURN_UNTIL_PLACE);
    assert_int_equal(plan->turns[0].place.site, 7);
    assert_int_equal(plan->turns[0].place.visits, 2);
    assert_int_equal(plan->wakeups[0].place.visits, 1);
    assert_int_equal(plan->wakeups[0].waiter_key, 11);

    for (size_t i = 0; i < PLAN_MAX_ITEMS; i++)
        plan_noter_step(noter, &(struct choice){steps, 2, 1 - i % 2}, i % 2);
    assert_true(plan->truncated);
    assert_int_equal(plan->turn_count, PLAN_MAX_ITEMS);
    plan_noter_free(noter);
}

static void extra_and_missing_events_do_not_matter(void **state)
{
    static const char *const sources[] = {LOST_UPDATE("", ""),
                                          LOST_UPDATE("enter m; store c 1; exit m;", "")};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        struct plan plan = simplest_failure(sources[i]);
        assert_int_equal(follow(sources[1 - i], &plan).outcome, SIMULATED_FAILURE);
        plan_free(&plan);
    }
}

static void an_empty_plan_preempts_nobody(void **state)
{
    (void)state;
    for (const struct simulated_bug *bug = simulated_bugs; bug->name; bug++) {
        struct simulated_run run = follow(bug->source, &(struct plan){0});
        assert_int_equal(run.outcome, SIMULATED_PASS);
        assert_int_equal(run.preemptions, 0);
    }
}

static void a_plan_for_another_program_still_ends(void **state)
{
    static const char *const sources[] = {
        "start spin; start spin; sleep; store f 1; end; spin: load r1 f; jeq r1 0 spin; end;",
        "start busy; start busy; sleep; store f 1; end; busy: store x 1; load r1 f; jeq r1 0 busy; end;",
        /* Two threads wake each other for as long as the first sleeps. */
        ("start chat; start chat; sleep; store f 1; end;"
         "chat: enter m; again: notify m; load r1 f; jeq r1 1 leave; wait m; jump again; leave: exit m; "
         "end;"),
    };
    struct plan plan = simplest_failure(LOST_UPDATE("", ""));
    struct dice dice = {0};

    (void)state;
    for (size_t i = 0; i < 10 * COUNT_OF(sources); i++) {
        assert_int_equal(follow(sources[i % COUNT_OF(sources)], &plan).outcome, SIMULATED_PASS);
        plan_vary(&plan, &dice);
    }
    plan_free(&plan);
}

static void damaged_bytes_are_refused_or_harmless(void **state)
{
    const char *source = simulated_bug("wrong-waiter")->source;
    struct plan plan = simplest_failure(source);
    struct error error;
    size_t size, refused = 0;
    uint8_t *bytes = plan_encode(&plan, &size);

    (void)state;
    for (size_t length = 0; length < size; length++) {
        assert_false(plan_decode(&plan, bytes, length, &error));
        assert_contains(error.message, "damaged");
        assert_int_equal(plan.turn_count, 0);
    }
    for (size_t i = 0; i < size; i++) {
        bytes[i] = ~bytes[i];
        if (plan_decode(&plan, bytes, size, &error))
            assert_int_not_equal(follow(source, &plan).outcome, SIMULATED_ENDLESS);
        else
            refused++;
        bytes[i] = ~bytes[i];
    }
    assert_in_range(refused, 1, size - 1);
    free(bytes);
    plan_free(&plan);
}

static void near_finds_a_window_whose_site_is_gone(void **state)
{
    const char *edited = LOST_UPDATE("load r2 c; load r2 d;", "renamed: ");
    struct plan old = simplest_failure(LOST_UPDATE("", ""));

    (void)state;
    assert_int_equal(follow(edited, &old).outcome, SIMULATED_PASS);
    struct plan found = find_failure(edited, near_new(&(struct strategy_options){0}, &old), 100);
    assert_int_equal(follow(edited, &found).outcome, SIMULATED_FAILURE);
    plan_free(&old);
    plan_free(&found);
}

static void near_begins_with_the_plan_itself(void **state)
{
    const char *source = simulated_bug("aba")->source;
    struct plan old = simplest_failure(source);
    struct plan found = find_failure(source, near_new(&(struct strategy_options){0}, &old), 1);

    (void)state;
    assert_int_equal(follow(source, &found).trace, follow(source, &old).trace);
    plan_free(&old);
    plan_free(&found);
}

static void shrinking_comes_close_to_the_fewest_preemptions(void **state)
{
    (void)state;
    for (const struct simulated_bug *bug = simulated_bugs; bug->name; bug++) {
        struct plan plan = find_failure(bug->source, pos_new(&(struct strategy_options){0}), 20000);
        assert_true(shrink(bug->source, &plan, 300));

        struct simulated_run run = follow(bug->source, &plan);
        assert_int_not_equal(run.outcome, SIMULATED_PASS);
        assert_int_equal(run.preemptions, plan_preemptions(&plan));
        /* A deeper failure can have several shapes, and shrinking stays with the one that it is given. */
        assert_in_range(run.preemptions, bug->preemptions, bug->preemptions + (bug->preemptions > 1));
        plan_free(&plan);
    }
}

static void shrinking_copes_with_thousands_of_switches(void **state)
{
    const char *source =
        LOST_UPDATE("noise: enter m; store c r7; exit m; store d r7; add r7 1; jlt r7 2000 noise;", "");
    struct plan plan = {0};

    (void)state;
    for (uint64_t seed = 0; plan_preemptions(&plan) < 1000; seed++) {
        plan_free(&plan);
        plan = find_failure(source, pos_new(&(struct strategy_options){.seed = seed}), 5000);
    }
    assert_true(shrink(source, &plan, 100));
    assert_int_equal(plan_preemptions(&plan), 1);
    plan_free(&plan);
}

static void shrinking_keeps_to_its_budget(void **state)
{
    const char *source = simulated_bug("aba")->source;

    (void)state;
    for (size_t budget = 0; budget < 10; budget++) {
        struct plan plan = find_failure(source, random_new(&(struct strategy_options){0}), 5000);
        assert_int_equal(shrink(source, &plan, budget), budget > 0);
        assert_int_equal(follow(source, &plan).outcome, SIMULATED_FAILURE);
        plan_free(&plan);
    }
}

static void shrinking_leaves_a_plan_that_passes(void **state)
{
    struct plan plan = simplest_failure(LOST_UPDATE("", ""));
    size_t turns = plan.turn_count;

    (void)state;
    assert_false(shrink(LOST_UPDATE("enter m;", "set r1 2; exit m;"), &plan, 100));
    assert_int_equal(plan.turn_count, turns);
    plan_free(&plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_noted_plan_repeats_its_schedule),
        cmocka_unit_test(a_noter_can_be_fed_and_has_a_limit),
        cmocka_unit_test(extra_and_missing_events_do_not_matter),
        cmocka_unit_test(an_empty_plan_preempts_nobody),
        cmocka_unit_test(a_plan_for_another_program_still_ends),
        cmocka_unit_test(damaged_bytes_are_refused_or_harmless),
        cmocka_unit_test(near_finds_a_window_whose_site_is_gone),
        cmocka_unit_test(near_begins_with_the_plan_itself),
        cmocka_unit_test(shrinking_comes_close_to_the_fewest_preemptions),
        cmocka_unit_test(shrinking_copes_with_thousands_of_switches),
        cmocka_unit_test(shrinking_keeps_to_its_budget),
        cmocka_unit_test(shrinking_leaves_a_plan_that_passes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
