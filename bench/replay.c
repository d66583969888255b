/*
 * Whether recordings of the workloads replay, and how long that takes beside a plain run on one core.
 *
 * REWEAVE_RUNS sets the number of recordings of each, and REWEAVE_SCALE the workloads' argument.
 */
#include "bench/workloads.h"
#include "tests/support/bench.h"
#include "tests/support/files.h"
#include "tests/support/median.h"
#include "tests/support/test.h"

#include <stdio.h>

enum {
    MOST_RUNS = 1000
};

/* Returns how many replays printed what their recordings did. */
static int measure(const struct jdk *jdk, const char *program, const char *scale, int runs,
                   const char *schedule)
{
    char *command = workload_command(jdk, "", program, scale);
    double ratios[MOST_RUNS];
    double sizes[MOST_RUNS];
    int same = 0;

    for (int i = 0; i < runs; i++) {
        struct bench_run recorded = bench_run(false, TEST_COMMAND " record -o %s -- %s", schedule, command);
        sizes[i] = file_megabytes(schedule);
        struct bench_run replayed = bench_run(true, TEST_COMMAND " replay %s", schedule);
        struct bench_run pinned = bench_run(false, "taskset -c 0 %s", command);

        same += replayed.status == 0 && strcmp(replayed.out, recorded.out) == 0;
        ratios[i] = replayed.seconds / pinned.seconds;
        free(recorded.out);
        free(replayed.out);
        free(pinned.out);
    }
    printf("%-4d %-21s %4d of %-4d %8.2f", jdk->version, program, same, runs, median(sizes, runs));
    bench_print_ratios(ratios, runs);
    putchar('\n');
    free(command);
    return same;
}

int main(void)
{
    const char *scale = bench_setting("REWEAVE_SCALE", "1");
    int runs = bench_count("REWEAVE_RUNS", 10, MOST_RUNS);
    bool all_replayed = true;
    void *scratch;

    bench_start(&scratch);
    const char *schedule = scratch_path(&scratch, "run.rws");

    printf("Replaying a new recording each time, at scale %s; medians, with a 95%% interval\n", scale);
    printf("%-4s %-21s %12s %8s %s\n", "JDK", "program", "same output", "file MB", " against one core");
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
        for (size_t i = 0; i < COUNT_OF(WORKLOADS); i++)
            all_replayed &= measure(jdk, WORKLOADS[i], scale, runs, schedule) == runs;
    return scratch_teardown(&scratch) || !all_replayed;
}
