/* The random strategies: that they find bugs, repeat themselves, starve nobody and waste no switches. */
#include "common/memory.h"
#include "explorer/tally.h"
#include "tests/support/simulated_bugs.h"
#include "tests/support/simulator.h"
#include "tests/support/test.h"

#include <malloc.h>

static struct strategy *create(const char *name, struct strategy_options options)
{
    struct error error;
    const struct strategy_type *type = strategy_find(name, &error);

    assert_non_null(type);
    return type->create(&options);
}

/* Sums the counts of so many schedules and hashes their traces. The outcome is the last that is no pass. */
static struct simulated_run run_many(const char *source, struct strategy *strategy, size_t count)
{
    struct simulator *simulator = simulator_new(source);
    struct simulated_run total = {0};

    for (size_t i = 0; i < count; i++) {
        strategy->begin(strategy, i);
        struct simulated_run run = simulator_run(simulator, &strategy->chooser);
        assert_true(strategy->end(strategy));
        total.outcome = run.outcome == SIMULATED_PASS ? total.outcome : run.outcome;
        total.trace = dice_hash(total.trace, run.trace);
        total.steps += run.steps;
        total.switches += run.switches;
    }
    simulator_free(simulator);
    return total;
}

static struct simulated_run run_search(const char *source, const char *name, struct strategy_options options,
                                       size_t count)
{
    struct strategy *strategy = create(name, options);
    struct simulated_run total = run_many(source, strategy, count);

    strategy->free(strategy);
    return total;
}

static void assert_finds(const char *name, const struct simulated_bug *bug, uint64_t seed, size_t most)
{
    struct simulator *simulator = simulator_new(bug->source);
    struct strategy *strategy = create(name, (struct strategy_options){.seed = seed});

    if (!simulator_search(simulator, strategy, most, NULL))
        fail_msg("%s missed %s with seed %d", name, bug->name, (int)seed);
    strategy->free(strategy);
    simulator_free(simulator);
}

static void unknown_name_lists_the_others(void **state)
{
    struct error error;

    (void)state;
    assert_null(strategy_find("psychic", &error));
    assert_contains(error.message, "\"psychic\"");
    for (const struct strategy_type *type = strategy_types; type->name; type++)
        assert_contains(error.message, type->name);
}

static void default_finds_every_bug(void **state)
{
    (void)state;
    for (const struct simulated_bug *bug = simulated_bugs; bug->name; bug++) {
        for (uint64_t seed = 0; seed < 3; seed++)
            assert_finds(STRATEGY_DEFAULT, bug, seed, 4000);
    }
}

static void each_makes_every_kind_of_choice(void **state)
{
    static const char *const names[] = {"lost-update", "wrong-waiter", "spurious-wakeup", "early-timeout",
                                        "ignored-yield"};

    (void)state;
    for (const struct strategy_type *type = strategy_types; type->name; type++) {
        for (size_t i = 0; i < COUNT_OF(names) && !type->single_job; i++)
            assert_finds(type->name, simulated_bug(names[i]), 1, 2000);
    }
}

static void seed_job_and_shard_decide_the_search(void **state)
{
    static const struct strategy_options others[] = {{.seed = 1}, {.job = 1}, {.shard = 1}};
    const char *source = simulated_bug("aba")->source;

    (void)state;
    for (const struct strategy_type *type = strategy_types; type->name; type++) {
        if (type->single_job)
            continue;
        uint64_t trace = run_search(source, type->name, (struct strategy_options){0}, 200).trace;
        assert_int_equal(run_search(source, type->name, (struct strategy_options){0}, 200).trace, trace);
        for (size_t i = 0; i < COUNT_OF(others); i++)
            assert_int_not_equal(run_search(source, type->name, others[i], 200).trace, trace);
    }
}

static void no_two_schedules_share_a_seed(void **state)
{
    struct tally seeds = {0};

    (void)state;
    for (uint32_t i = 0; i < 8 * 8 * 8 * 8; i++) {
        struct strategy_options options = {.seed = i % 8, .job = i / 8 % 8, .shard = i / 64 % 8};
        assert_int_equal((*tally_at(&seeds, strategy_seed(&options, i / 512)))++, 0);
    }
    tally_free(&seeds);
}

static void spinners_let_a_sleeper_wake(void **state)
{
    (void)state;
    for (const struct strategy_type *type = strategy_types; type->name; type++) {
        if (type->single_job)
            continue;
        struct simulated_run total = run_search("start spin; start polite; sleep; store f 1; join; join; end;"
                                                "spin: load r1 f; jeq r1 0 spin; end;"
                                                "polite: yield; load r1 f; jeq r1 0 polite; end;",
                                                type->name, (struct strategy_options){0}, 200);
        assert_int_equal(total.outcome, SIMULATED_PASS);
        assert_in_range(total.steps / 200, 1, 50);
    }
}

static void busy_threads_let_a_sleeper_wake(void **state)
{
    (void)state;
    for (const struct strategy_type *type = strategy_types; type->name; type++) {
        if (type->single_job)
            continue;
        struct simulated_run total = run_search("start busy; start busy; sleep; store f 1; join; join; end;"
                                                "busy: store x 1; load r1 f; jeq r1 0 busy; end;",
                                                type->name, (struct strategy_options){0}, 20);
        assert_int_equal(total.outcome, SIMULATED_PASS);
    }
}

static void uncontested_steps_cost_few_switches(void **state)
{
    struct simulated_run total =
        run_search("start work 2; start work 3; set r0 1;"
                   "work: enter r0; store r0 r7; exit r0; add r7 1; jlt r7 50 work; end;",
                   "pos", (struct strategy_options){0}, 200);

    (void)state;
    /* Only the occasional blind schedule switches between them. */
    assert_in_range(total.switches, 1, total.steps / 20);
}

static void memory_stays_flat(void **state)
{
    const char *source = simulated_bug("aba")->source;
    struct strategy *strategy = create(STRATEGY_DEFAULT, (struct strategy_options){0});

    (void)state;
    run_many(source, strategy, 2000);
    size_t before = mallinfo2().uordblks + mallinfo2().hblkhd;
    run_many(source, strategy, 20000);
    assert_in_range(mallinfo2().uordblks + mallinfo2().hblkhd, 0, before + 8192);
    strategy->free(strategy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unknown_name_lists_the_others),
        cmocka_unit_test(default_finds_every_bug),
        cmocka_unit_test(each_makes_every_kind_of_choice),
        cmocka_unit_test(seed_job_and_shard_decide_the_search),
        cmocka_unit_test(no_two_schedules_share_a_seed),
        cmocka_unit_test(spinners_let_a_sleeper_wake),
        cmocka_unit_test(busy_threads_let_a_sleeper_wake),
        cmocka_unit_test(uncontested_steps_cost_few_switches),
        cmocka_unit_test(memory_stays_flat),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
