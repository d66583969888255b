/* The systematic strategy: that its reductions lose no final state, and that it claims only what it knows. */
#include "common/memory.h"
#include "explorer/systematic.h"
#include "explorer/tally.h"
#include "tests/support/simulated_bugs.h"
#include "tests/support/simulator.h"
#include "tests/support/test.h"

#include <stdio.h>

enum {
    RANDOM_PROGRAMS = 200,
    MAX_DEPTH = 256,
    MAX_SOURCE = 2048
};

/* Tries every choice within the bound, with no reduction. */
struct brute_force {
    struct chooser chooser;
    uint32_t bound;
    uint32_t preemptions;
    size_t depth;
    size_t length;
    struct {
        size_t taken, count;
    } path[MAX_DEPTH];
};

static size_t brute_branch(struct brute_force *brute, size_t count)
{
    assert_in_range(brute->depth, 0, MAX_DEPTH - 1);
    if (brute->depth == brute->length)
        brute->path[brute->length++].taken = 0;
    brute->path[brute->depth].count = count;
    return brute->path[brute->depth++].taken;
}

static size_t brute_choose(struct chooser *chooser, const struct choice *choice)
{
    struct brute_force *brute = (struct brute_force *)chooser;
    size_t allowed[MAX_DEPTH] = {0}, count = 0;

    for (size_t i = 0; i < choice->count; i++) {
        if (choice->steps[i].readiness != STEP_BLOCKED &&
            brute->preemptions + choice_preempts(choice, i) <= brute->bound)
            allowed[count++] = i;
    }

    size_t index = allowed[brute_branch(brute, count)];
    brute->preemptions += choice_preempts(choice, index);
    return index;
}

static size_t brute_pick_waiter(struct chooser *chooser, const uint64_t *thread_keys, size_t count)
{
    (void)thread_keys;
    return brute_branch((struct brute_force *)chooser, count);
}

static void run_brute_force(struct simulator *simulator, uint32_t bound, struct tally *states)
{
    struct brute_force brute = {.chooser = {brute_choose, brute_pick_waiter}, .bound = bound};

    do {
        brute.depth = 0;
        brute.preemptions = 0;
        *tally_at(states, simulator_run(simulator, &brute.chooser).state) = true;
        while (brute.length && ++brute.path[brute.length - 1].taken == brute.path[brute.length - 1].count)
            brute.length--;
    } while (brute.length);
}

struct result {
    struct coverage coverage;
    size_t schedules;
    size_t state_count;
};

/* If `expected` is given, checks that every final state is among those. */
static struct result run_systematic(const char *source, uint32_t bound, const struct tally *expected)
{
    struct simulator *simulator = simulator_new(source);
    struct strategy *strategy = systematic_new(&(struct strategy_options){.max_preemptions = bound});
    struct tally states = {0};
    struct result result = {0};

    do {
        strategy->begin(strategy, result.schedules++);
        struct simulated_run run = simulator_run(simulator, &strategy->chooser);
        assert_int_not_equal(run.outcome, SIMULATED_ENDLESS);
        if (expected)
            assert_true(run.preemptions <= bound && tally_get(expected, run.state));
        *tally_at(&states, run.state) = true;
    } while (strategy->end(strategy));

    result.coverage = strategy->coverage;
    result.state_count = states.count;
    tally_free(&states);
    strategy->free(strategy);
    simulator_free(simulator);
    return result;
}

/* A piece of a thread. Each # becomes a variable, each $ a register, and each @ a label of its own. */
static const char *const fragments[] = {
    "load $ #;",
    "load $ #;",
    "store # 1;",
    "store # r0;",
    "cas $ # 0 2;",
    "load r1 #; add r1 1; store # r1;",
    "load r1 #; jeq r1 0 @; store # 3; @: set r7 0;",
    "load r1 #; jlt r1 2 @; fail; @: set r7 0;",
    "enter m; load $ #; exit m;",
    "enter m; store # r0; exit m;",
    "enter n; store # r0; exit n;",
    "enter m; enter n; exit n; exit m;",
    "enter n; enter m; exit m; exit n;",
    "enter m; wait m; store # r0; exit m;",
    "enter m; notify m; exit m;",
    "enter m; notifyall m; exit m;",
    /* The last three switch one of the reductions off, so most programs go without. */
    "enter m; timedwait m; exit m;",
    "sleep;",
    "yield;",
};
enum {
    BARRIER_FRAGMENTS = 3
};

static void write_fragment(FILE *out, struct dice *dice, bool barriers)
{
    long label = ftell(out);

    for (const char *c =
             fragments[dice_below(dice, COUNT_OF(fragments) - (barriers ? 0 : BARRIER_FRAGMENTS))];
         *c; c++) {
        if (*c == '#')
            fputc('x' + (int)dice_halving(dice, 2), out);
        else if (*c == '$')
            fprintf(out, "r%u", 2 + dice_below(dice, 3));
        else if (*c == '@')
            fprintf(out, "skip%ld", label);
        else
            fputc(*c, out);
    }
}

static void write_program(char *source, struct dice *dice)
{
    FILE *out = fmemopen(source, MAX_SOURCE, "w");
    uint32_t children = 1 + dice_below(dice, 3);
    bool barriers = dice_one_in(dice, 3);

    for (uint32_t i = 1; i <= children; i++)
        fprintf(out, "start child%u %u;", i, i + 3);
    for (uint32_t i = 0; i <= children; i++) {
        if (i > 0)
            fprintf(out, "child%u:", i);
        fputs(" set r7 0;", out);
        /* At most three, so that fairness leaves no schedule out. */
        for (uint32_t count = 1 + dice_below(dice, 4 - children); count > 0; count--)
            write_fragment(out, dice, barriers);
        fputs(i == 0 && dice_one_in(dice, 3) ? "join; load r5 x; end;" : "end;", out);
    }
    fclose(out);
}

static void reaches_the_states_of_brute_force(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < RANDOM_PROGRAMS; seed++) {
        char source[MAX_SOURCE];
        write_program(source, &(struct dice){dice_hash(seed, 0)});
        struct simulator *simulator = simulator_new(source);

        for (uint32_t bound = 0; bound <= 2 + (seed % 8 == 0); bound++) {
            struct tally states = {0};
            run_brute_force(simulator, bound, &states);
            struct result result = run_systematic(source, bound, &states);
            if (result.state_count != states.count)
                fail_msg("%zu of %zu states within bound %u: %s", result.state_count, states.count, bound,
                         source);
            assert_false(result.coverage.fair_only);
            assert_true(result.coverage.extent == COVERAGE_ALL ||
                        (result.coverage.extent == COVERAGE_BOUNDED && result.coverage.preemptions == bound));
            tally_free(&states);
        }
        simulator_free(simulator);
    }
}

static void assert_claim(struct result result, const char *expected)
{
    char *claim = coverage_describe(&result.coverage);

    assert_string_equal(claim, expected);
    free(claim);
}

static void says_how_far_it_got(void **state)
{
    const char *source = simulated_bug("lost-update")->source;
    struct simulator *simulator = simulator_new(source);
    struct tally states = {0};

    (void)state;
    assert_claim(run_systematic(source, 1, NULL), "every schedule with at most 1 preemption passed");
    run_brute_force(simulator, STRATEGY_UNBOUNDED, &states);
    struct result result = run_systematic(source, STRATEGY_UNBOUNDED, &states);
    assert_claim(result, "every schedule passed");
    assert_int_equal(result.state_count, states.count);
    tally_free(&states);
    simulator_free(simulator);
}

static void finds_a_bug_only_at_its_bound(void **state)
{
    static const char *const names[] = {"lock-order", "aba", "lost-wakeup", "spurious-wakeup",
                                        "early-timeout"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct simulated_bug *bug = simulated_bug(names[i]);
        struct simulator *simulator = simulator_new(bug->source);
        for (uint32_t bound = bug->preemptions - 1; bound <= bug->preemptions; bound++) {
            struct strategy *strategy = systematic_new(&(struct strategy_options){.max_preemptions = bound});
            assert_int_equal(simulator_search(simulator, strategy, SIZE_MAX, NULL) > 0,
                             bound == bug->preemptions);
            strategy->free(strategy);
        }
        simulator_free(simulator);
    }
}

static void does_not_interleave_independent_work(void **state)
{
    /* Without reduction there would be more than 10^50 schedules. */
    struct result result = run_systematic("start work 2; set r0 1;"
                                          "work: store r0 r7; add r7 1; jlt r7 100 work; end;",
                                          STRATEGY_UNBOUNDED, NULL);

    (void)state;
    assert_claim(result, "every schedule passed");
    assert_in_range(result.schedules, 1, 20);
}

static void bounds_spinning_and_says_so(void **state)
{
    (void)state;
    assert_claim(run_systematic("start other; spin: load r1 f; jeq r1 0 spin; end;"
                                "other: sleep; store f 1; end;",
                                STRATEGY_UNBOUNDED, NULL),
                 "every fair schedule passed");
}

static void gives_up_on_endless_variants(void **state)
{
    struct result result = run_systematic("start other; busy: store x 1; load r1 f; jeq r1 0 busy; end;"
                                          "other: store f 1; end;",
                                          1, NULL);

    (void)state;
    assert_int_equal(result.coverage.extent, COVERAGE_TOO_LONG);
}

static void claims_nothing_if_the_program_changes(void **state)
{
    static const char *const later_programs[] = {"start work; store y 1; work: store x 1; store x 2; end;",
                                                 "end;"};
    struct simulator *first = simulator_new("start work; work: store x 1; store x 2; end;");

    (void)state;
    for (size_t i = 0; i < COUNT_OF(later_programs); i++) {
        struct simulator *later = simulator_new(later_programs[i]);
        struct strategy *strategy =
            systematic_new(&(struct strategy_options){.max_preemptions = STRATEGY_UNBOUNDED});
        uint64_t schedule = 0;

        /* The change comes once there is a claim to withdraw. */
        do {
            strategy->begin(strategy, schedule++);
            simulator_run(strategy->coverage.preemptions >= 1 ? later : first, &strategy->chooser);
        } while (strategy->end(strategy));
        assert_int_equal(strategy->coverage.extent, COVERAGE_UNREPEATABLE);
        strategy->free(strategy);
        simulator_free(later);
    }
    simulator_free(first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reaches_the_states_of_brute_force),
        cmocka_unit_test(says_how_far_it_got),
        cmocka_unit_test(finds_a_bug_only_at_its_bound),
        cmocka_unit_test(does_not_interleave_independent_work),
        cmocka_unit_test(bounds_spinning_and_says_so),
        cmocka_unit_test(gives_up_on_endless_variants),
        cmocka_unit_test(claims_nothing_if_the_program_changes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
