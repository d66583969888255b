/*
 * What recording costs: whole processes, from the launch to the written schedule, in pairs with plain runs.
 *
 * REWEAVE_PAIRS sets the number of pairs, and REWEAVE_SCALE the workloads' argument.
 */
#include "bench/workloads.h"
#include "schedules/schedule.h"
#include "tests/support/bench.h"
#include "tests/support/files.h"
#include "tests/support/median.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_PAIRS = 1000
};

struct bench {
    int pairs;
    const char *scale;
    const char *schedule;
};

/* One figure for each pair. */
struct samples {
    double plain[MOST_PAIRS];
    double overhead[MOST_PAIRS];
    double events[MOST_PAIRS];
};

static double seconds_of(const char *prefix, const char *command)
{
    struct bench_run run = bench_run(false, "%s %s", prefix, command);

    free(run.out);
    return run.seconds;
}

static double events_in(const char *path)
{
    struct error error;
    struct schedule_reader *reader = schedule_open(path, &error);

    if (!reader)
        fail_msg("%s", error.message);
    double events = (double)schedule_manifest(reader)->events;
    schedule_close(reader);
    return events;
}

/* The two runs swap places each time, so that neither always finds the machine warm. */
static void run_pair(const struct bench *bench, const struct jdk *jdk, const char *program, int pair,
                     struct samples *samples)
{
    char *command = workload_command(jdk, "", program, bench->scale);
    char *record = memory_format(TEST_COMMAND " record -o %s --", bench->schedule);

    if (pair % 2 == 0)
        samples->plain[pair] = seconds_of("", command);
    double recorded = seconds_of(record, command);
    if (pair % 2 == 1)
        samples->plain[pair] = seconds_of("", command);
    samples->overhead[pair] = recorded / samples->plain[pair];
    samples->events[pair] = events_in(bench->schedule);
    free(record);
    free(command);
}

static void print_row(const struct bench *bench, const struct jdk *jdk, const char *program,
                      struct samples *samples)
{
    printf("%-4d %-21s %7.3f", jdk->version, program, median(samples->plain, bench->pairs));
    bench_print_ratios(samples->overhead, bench->pairs);
    printf(" %9.2f\n", median(samples->events, bench->pairs) / 1e6);
}

/* Each round has a pair of every workload, so that a slow spell of the machine spoils few of any one. */
static void measure_jdk(const struct bench *bench, const struct jdk *jdk)
{
    static struct samples samples[COUNT_OF(WORKLOADS)];
    static struct samples hello;
    double means[MOST_PAIRS];

    for (int pair = 0; pair < bench->pairs; pair++) {
        means[pair] = 1;
        for (size_t i = 0; i < COUNT_OF(WORKLOADS); i++)
            run_pair(bench, jdk, WORKLOADS[i], pair, &samples[i]);
        for (size_t i = 0; i < PROFILED_WORKLOADS; i++)
            means[pair] *= pow(samples[i].overhead[pair], 1.0 / PROFILED_WORKLOADS);
        run_pair(bench, jdk, "HelloWorld", pair, &hello);
    }
    for (size_t i = 0; i < COUNT_OF(WORKLOADS); i++) {
        print_row(bench, jdk, WORKLOADS[i], &samples[i]);
        if (i + 1 == PROFILED_WORKLOADS) {
            printf("%-4d %-29s", jdk->version, "  their geometric mean");
            bench_print_ratios(means, bench->pairs);
            putchar('\n');
        }
    }
    print_row(bench, jdk, "HelloWorld", &hello);
}

int main(void)
{
    struct bench bench = {bench_count("REWEAVE_PAIRS", 9, MOST_PAIRS), bench_setting("REWEAVE_SCALE", "3"),
                          NULL};
    void *scratch;

    bench_start(&scratch);
    bench.schedule = scratch_path(&scratch, "run.rws");

    printf("Recording, as medians of %d pairs of whole processes at scale %s\n", bench.pairs, bench.scale);
    printf("The interval holds the median overhead with 95%% confidence, given 6 pairs or more\n");
    printf("%-4s %-21s %7s %18s %9s\n", "JDK", "program", "plain s", "overhead", "M events");
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
        measure_jdk(&bench, jdk);
    return scratch_teardown(&scratch);
}
