/* Measures the strategies and the shrinker on the simulated bugs, and what one choice costs. */
#include "common/clock.h"
#include "common/memory.h"
#include "explorer/plan_noter.h"
#include "explorer/shrink.h"
#include "tests/support/simulated_bugs.h"
#include "tests/support/simulator.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    SEEDS = 11,
    MAX_SCHEDULES = 2000,
    TIMED_SCHEDULES = 500,
    TIMED_STEPS = 1000,
    MAX_THREADS = 100
};

static struct strategy *create(const struct strategy_type *type, uint64_t seed)
{
    return type->create(&(struct strategy_options){.seed = seed, .max_preemptions = STRATEGY_UNBOUNDED});
}

static int compare_counts(const void *first, const void *second)
{
    size_t ours = *(const size_t *)first, theirs = *(const size_t *)second;

    return (ours > theirs) - (ours < theirs);
}

/* Prints the median and the largest of one count for each seed. SIZE_MAX is a miss. */
static void print_spread(size_t *counts)
{
    qsort(counts, SEEDS, sizeof *counts, compare_counts);
    for (size_t i = SEEDS / 2; i < SEEDS; i += SEEDS / 2) {
        if (counts[i] == SIZE_MAX)
            printf(i == SEEDS / 2 ? "%7s/" : "%-5s", "-");
        else
            printf(i == SEEDS / 2 ? "%7zu/" : "%-5zu", counts[i]);
    }
}

struct attempt {
    struct simulator *simulator;
    size_t runs;
};

static bool fails(void *context, struct chooser *chooser)
{
    struct attempt *attempt = context;

    attempt->runs++;
    return simulator_run(attempt->simulator, chooser).outcome != SIMULATED_PASS;
}

static bool always(void *context)
{
    (void)context;
    return true;
}

static void measure_bug(const struct simulated_bug *bug)
{
    struct simulator *simulator = simulator_new(bug->source);
    size_t schedules[SEEDS], most_before = 0, most_after = 0, most_runs = 0;
    struct plan plan = {0};

    printf("%-18s", bug->name);
    for (const struct strategy_type *type = strategy_types; type->name; type++) {
        for (size_t seed = 0; seed < SEEDS; seed++) {
            if (type->single_job && seed > 0) {
                schedules[seed] = schedules[0];
                continue;
            }
            struct strategy *strategy = create(type, seed);
            schedules[seed] = simulator_search(simulator, strategy, MAX_SCHEDULES, &plan);
            strategy->free(strategy);
            if (!schedules[seed]) {
                schedules[seed] = SIZE_MAX;
                continue;
            }

            struct attempt attempt = {simulator, 0};
            most_before = MAX(most_before, plan_preemptions(&plan));
            shrink_plan(&plan, &(struct shrink_target){fails, always, &attempt});
            most_after = MAX(most_after, plan_preemptions(&plan));
            most_runs = MAX(most_runs, attempt.runs);
        }
        print_spread(schedules);
    }
    printf("  %zu -> %zu (least %zu) in %zu runs\n", most_before, most_after, bug->preemptions, most_runs);
    plan_free(&plan);
    simulator_free(simulator);
}

/* Threads that are always ready. One step in four is on a shared location, at a site of its own. */
static void measure_choices(const struct strategy_type *type, size_t thread_count)
{
    enum {
        SITES = 16,
        SHARED_ONE_IN = 4
    };
    struct strategy *strategy = create(type, 0);
    struct plan_noter *noter = plan_noter_new();
    struct step steps[MAX_THREADS];
    size_t switches = 0;
    int64_t start = clock_nanos(CLOCK_THREAD_CPUTIME_ID);

    for (size_t schedule = 0; schedule < TIMED_SCHEDULES; schedule++) {
        struct choice choice = {steps, thread_count, 0};
        struct chooser *chooser = plan_noter_begin(noter, &strategy->chooser);

        for (size_t i = 0; i < thread_count; i++)
            steps[i] = (struct step){
                .thread = i, .thread_key = i + 1, .kind = SITE_UPDATE, .location = 1, .writes = true};
        strategy->begin(strategy, schedule);
        for (size_t i = 0; i < TIMED_STEPS; i++) {
            size_t index = chooser->choose(chooser, &choice);
            switches += index != choice.current;
            choice.current = index;
            steps[index].site = (steps[index].site + 1) % SITES;
            steps[index].location = steps[index].site % SHARED_ONE_IN ? 2 + index : 1;
        }
        strategy->end(strategy);
    }
    printf("%5.0f ns %5.1f%%",
           (double)(clock_nanos(CLOCK_THREAD_CPUTIME_ID) - start) / TIMED_SCHEDULES / TIMED_STEPS,
           100.0 * (double)switches / TIMED_SCHEDULES / TIMED_STEPS);
    plan_noter_free(noter);
    strategy->free(strategy);
}

int main(void)
{
    static const size_t thread_counts[] = {2, 8, MAX_THREADS};

    printf("Schedules to the first failure, median/worst of %d seeds (-: over %d); worst shrinking\n%18s",
           SEEDS, MAX_SCHEDULES, "");
    for (const struct strategy_type *type = strategy_types; type->name; type++)
        printf("%11s  ", type->name);
    printf("\n");
    for (const struct simulated_bug *bug = simulated_bugs; bug->name; bug++)
        measure_bug(bug);

    printf("\nOne choice with its noting, and the share that are switches, for 2, 8 and %d threads\n",
           MAX_THREADS);
    for (const struct strategy_type *type = strategy_types; type->name; type++) {
        if (type->single_job)
            continue;
        printf("%-18s", type->name);
        for (size_t i = 0; i < COUNT_OF(thread_counts); i++)
            measure_choices(type, thread_counts[i]);
        printf("\n");
    }
    return 0;
}
