/*
 * What recording costs: whole processes, from the launch to the written schedule, in pairs with plain runs.
 *
 * REWEAVE_PAIRS sets the number of pairs, and REWEAVE_SCALE the workloads' argument.
 */
#include "common/clock.h"
#include "common/memory.h"
#include "schedules/schedule.h"
#include "tests/support/bench.h"
#include "tests/support/example.h"
#include "tests/support/files.h"
#include "tests/support/median.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
    MOST_PAIRS = 1000
};

static const double MILLION = 1e6;
static const char REPLAYED_WORKLOAD[] = "H2BankTransfers";

struct bench {
    int pairs;
    const char *scale;
    const char *schedule;
};

/* One figure for each pair. */
struct samples {
    double plain[MOST_PAIRS];
    double recorded[MOST_PAIRS];
    double overhead[MOST_PAIRS];
    double events[MOST_PAIRS];
    double rate[MOST_PAIRS];
    double bytes[MOST_PAIRS];
};

static double seconds_of(const char *const *argv)
{
    int64_t start = clock_nanos(CLOCK_MONOTONIC);
    struct process process = process_start(argv, NULL);
    siginfo_t unused;

    /* process_wait() polls, which is too coarse for a short run. */
    waitid(P_PID, process.pid, &unused, WEXITED | WNOWAIT);
    double seconds = (double)(clock_nanos(CLOCK_MONOTONIC) - start) / NANOS_PER_SECOND;

    process_wait(&process);
    process_assert_status(&process, 0);
    process_free(&process);
    return seconds;
}

static void count_schedule(const char *path, struct samples *samples, int pair)
{
    struct error error;
    struct schedule_reader *reader = schedule_open(path, &error);
    struct stat file;

    if (!reader || stat(path, &file) != 0) {
        fprintf(stderr, "cannot read %s\n", path);
        exit(EXIT_FAILURE);
    }
    samples->events[pair] = (double)schedule_manifest(reader)->events;
    samples->rate[pair] = samples->events[pair] / samples->recorded[pair];
    samples->bytes[pair] = (double)file.st_size / samples->events[pair];
    schedule_close(reader);
}

/* The two runs of a pair swap places each time, so that neither always finds the machine warm. */
static void run_pairs(const struct bench *bench, const struct jdk *jdk, const char *program,
                      struct samples *samples)
{
    char *class_path = example_class_path(program);
    const char *command[] = {TEST_COMMAND, "record",   "-o",    bench->schedule, "--", jdk->java,
                             "-cp",        class_path, program, bench->scale,    NULL};
    const char **plain = command;

    while (*plain != jdk->java)
        plain++;
    for (int pair = 0; pair < bench->pairs; pair++) {
        if (pair % 2 == 0)
            samples->plain[pair] = seconds_of(plain);
        samples->recorded[pair] = seconds_of(command);
        if (pair % 2 == 1)
            samples->plain[pair] = seconds_of(plain);
        samples->overhead[pair] = samples->recorded[pair] / samples->plain[pair];
        count_schedule(bench->schedule, samples, pair);
    }
    free(class_path);
}

/* Prints a row, and returns the overhead. */
static double measure(const struct bench *bench, const struct jdk *jdk, const char *program)
{
    static struct samples samples;
    int pairs = bench->pairs;
    int spare = bench_spare_figures(pairs);

    run_pairs(bench, jdk, program, &samples);
    double overhead = median(samples.overhead, pairs);
    printf("%-4d %-21s %7.3f %8.3f %7.2fx %5.2f-%-5.2f %9.2f %10.2f %11.4f\n", jdk->version, program,
           median(samples.plain, pairs), median(samples.recorded, pairs), overhead, samples.overhead[spare],
           samples.overhead[pairs - 1 - spare], median(samples.events, pairs) / MILLION,
           median(samples.rate, pairs) / MILLION, median(samples.bytes, pairs));
    return overhead;
}

static void measure_jdk(const struct bench *bench, const struct jdk *jdk)
{
    struct string_list workloads = example_list("examples/java/workloads");
    double logarithms = 0;

    for (size_t i = 0; i < workloads.count; i++) {
        logarithms += log(measure(bench, jdk, workloads.items[i]));
        if (strcmp(workloads.items[i], REPLAYED_WORKLOAD) == 0)
            printf("%-4d %-21s %7s %8.3f\n", jdk->version, "  its last, replayed", "",
                   seconds_of((const char *const[]){TEST_COMMAND, "replay", bench->schedule, NULL}));
    }
    printf("%-4d %-21s %24.2fx\n", jdk->version, "geometric mean", exp(logarithms / (double)workloads.count));
    measure(bench, jdk, "HelloWorld");
    string_list_free(&workloads);
}

int main(void)
{
    struct bench bench = {bench_count("REWEAVE_PAIRS", 9, MOST_PAIRS), bench_setting("REWEAVE_SCALE", "1"),
                          NULL};
    void *scratch;

    bench_start(&scratch);
    bench.schedule = scratch_path(&scratch, "run.rws");

    printf("Recording, as medians of %d pairs of whole processes at scale %s\n", bench.pairs, bench.scale);
    printf("The interval holds the median overhead with 95%% confidence, given 6 pairs or more\n");
    printf("%-4s %-21s %7s %8s %8s %-11s %9s %10s %11s\n", "JDK", "program", "plain s", "record s",
           "overhead", " interval", "M events", "M events/s", "bytes/event");
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
        measure_jdk(&bench, jdk);
    return scratch_teardown(&scratch);
}
