/*
 * How the time, size and memory of a recording and its replay grow with the run.
 *
 * The heap has a fixed size and is touched at the start. Otherwise the collector's choices would move the
 * resident size by far more than reweave does.
 */
#include "bench/workloads.h"
#include "tests/support/bench.h"
#include "tests/support/files.h"
#include "tests/support/test.h"

#include <stdio.h>

static const char HEAP[] = "-Xms1500m -Xmx1500m -XX:+AlwaysPreTouch";
static const char *const SCALES[] = {"1", "3", "10"};

static void measure(const struct jdk *jdk, const char *program, const char *scale, const char *schedule)
{
    char *command = workload_command(jdk, HEAP, program, scale);
    struct bench_run plain = bench_run(false, "%s", command);
    struct bench_run recorded = bench_run(false, TEST_COMMAND " record -o %s -- %s", schedule, command);
    double size = file_megabytes(schedule);
    struct bench_run replayed = bench_run(false, TEST_COMMAND " replay %s", schedule);

    printf("%-4d %-21s %5s %8.2f %8.2f %8.2f %8.2f %+9.0f %+9.0f\n", jdk->version, program, scale,
           plain.seconds, recorded.seconds, replayed.seconds, size, recorded.megabytes - plain.megabytes,
           replayed.megabytes - plain.megabytes);
    free(plain.out);
    free(recorded.out);
    free(replayed.out);
    free(command);
}

int main(void)
{
    void *scratch;

    bench_start(&scratch);
    const char *schedule = scratch_path(&scratch, "run.rws");

    printf("Growth, from one run each with %s; memory is the peak beyond the plain run's\n", HEAP);
    printf("%-4s %-21s %5s %8s %8s %8s %8s %9s %9s\n", "JDK", "program", "scale", "plain s", "record s",
           "replay s", "file MB", "record MB", "replay MB");
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
        for (size_t i = 0; i < PROFILED_WORKLOADS; i++)
            for (size_t scale = 0; scale < COUNT_OF(SCALES); scale++)
                measure(jdk, WORKLOADS[i], SCALES[scale], schedule);
    return scratch_teardown(&scratch);
}
