/*
 * How often the programs of examples/java/flaky fail: plain, recorded, and recorded with --chaos. Each
 * recording that fails is replayed. REWEAVE_RUNS sets the number of runs of each kind.
 */
#include "common/memory.h"
#include "tests/support/bench.h"
#include "tests/support/example.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_RUNS = 100000,
    PERCENT = 100,
};

enum way {
    PLAIN,
    RECORDED,
    WITH_CHAOS,
    WAY_COUNT
};

/* For 95% confidence. */
static const double DEVIATIONS = 1.96;

struct tally {
    int failures[WAY_COUNT];
    int reproduced;
};

/* The replay's verdict covers the output and the exception, and a program fails in one way only. */
static bool ends_in_failure(const char *const *argv)
{
    struct process process = process_run(argv, NULL);
    bool failed = process.status == 1;

    if (failed)
        assert_contains(process.err, "java.lang.AssertionError");
    else if (strcmp(argv[1], "replay") != 0)
        process_assert_status(&process, 0);
    process_free(&process);
    return failed;
}

static void run(const char *schedule, const struct jdk *jdk, const char *program, enum way way,
                struct tally *tally)
{
    char *class_path = example_class_path(program);
    const char *recorded[] = {TEST_COMMAND, "record", way == WITH_CHAOS ? "--chaos" : "--chaos=false",
                              "-o",         schedule, "--",
                              jdk->java,    "-cp",    class_path,
                              program,      NULL};
    const char *plain[] = {jdk->java, "-cp", class_path, program, NULL};

    if (ends_in_failure(way == PLAIN ? plain : recorded)) {
        tally->failures[way]++;
        if (way != PLAIN)
            tally->reproduced +=
                ends_in_failure((const char *const[]){TEST_COMMAND, "replay", schedule, NULL});
    }
    free(class_path);
}

/* With Wilson's interval. */
static void print_rate(int failures, int runs)
{
    double square = DEVIATIONS * DEVIATIONS;
    double centre = (failures + square / 2) / (runs + square);
    double reach =
        DEVIATIONS * sqrt((double)failures * (runs - failures) / runs + square / 4) / (runs + square);

    printf(" %5.1f%% %3.0f-%-3.0f", (double)PERCENT * failures / runs, fabs(PERCENT * (centre - reach)),
           PERCENT * (centre + reach));
}

static void measure(const char *schedule, const struct jdk *jdk, const char *program, int runs)
{
    struct tally tally = {0};

    for (int i = 0; i < runs * WAY_COUNT; i++)
        run(schedule, jdk, program, (i + i / WAY_COUNT) % WAY_COUNT, &tally);
    printf("%-4d %-20s", jdk->version, program);
    for (enum way way = 0; way < WAY_COUNT; way++)
        print_rate(tally.failures[way], runs);
    printf(" %d of %d\n", tally.reproduced, tally.failures[RECORDED] + tally.failures[WITH_CHAOS]);
}

int main(void)
{
    int runs = bench_count("REWEAVE_RUNS", 200, MOST_RUNS);
    struct string_list programs = example_list("examples/java/flaky");
    void *scratch;

    bench_start(&scratch);
    const char *schedule = scratch_path(&scratch, "run.rws");
    printf("Failures in %d interleaved runs of each kind, with 95%% intervals\n", runs);
    printf("%-4s %-20s %-14s %-14s %-14s %s\n", "JDK", "program", " plain", " record", " --chaos",
           "replayed");
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
        for (size_t i = 0; i < programs.count; i++)
            measure(schedule, jdk, programs.items[i], runs);
    string_list_free(&programs);
    return scratch_teardown(&scratch);
}
