/*
 * What recording costs a service: Jetty over H2, loaded on loopback by a client in another process. Each run
 * ends when a planted race breaks a request, and the last one with --inputs is replayed with no client.
 *
 * REWEAVE_PAIRS sets the number of rounds, and REWEAVE_SECONDS how long each run is measured. It is warmed up
 * for twice as long.
 */
#include "common/clock.h"
#include "common/memory.h"
#include "tests/support/bench.h"
#include "tests/support/example.h"
#include "tests/support/files.h"
#include "tests/support/median.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <sys/stat.h>

enum {
    MOST_ROUNDS = 100,
    MOST_SECONDS = 60,
    DEADLINE_SECONDS = 900,
};

enum way {
    PLAIN,
    RECORDED,
    WITH_INPUTS,
    WAY_COUNT
};

static const char *const WAY_NAMES[] = {"plain", "record", "record --inputs"};
static const char *const SCHEDULES[] = {NULL, "recorded.rws", "inputs.rws"};
static const double MEGABYTE = 1e6;

struct bench {
    int rounds;
    int seconds;
    char *command;
    void *scratch;
    struct process_options options;
};

/* One figure for each round. */
struct samples {
    double throughput[MOST_ROUNDS];
    double latency[MOST_ROUNDS];
};

/* Takes the command's words. */
static struct process start(const struct bench *bench, struct string_list *words)
{
    struct process process = process_start((const char *const *)words->items, &bench->options);

    string_list_free(words);
    return process;
}

static struct process start_service(const struct bench *bench, const struct jdk *jdk, enum way way)
{
    const char *const record[] = {
        bench->command, "record",       way == WITH_INPUTS ? "--inputs" : "--inputs=false",
        "-o",           SCHEDULES[way], "--"};
    struct string_list words = {0};

    for (size_t i = 0; way != PLAIN && i < COUNT_OF(record); i++)
        string_list_add(&words, record[i]);
    string_list_add(&words, jdk->java);
    string_list_add(&words, "-Dsafe.orders=2000000000");
    example_add_arguments(&words, "OrderService");
    string_list_add(&words, "jdbc:h2:mem:orders");
    return start(bench, &words);
}

static struct process start_client(const struct bench *bench, const struct jdk *jdk)
{
    struct string_list words = {0};

    string_list_add(&words, jdk->java);
    example_add_arguments(&words, "OrderLoad");
    string_list_take(&words, memory_format("%d", 2 * bench->seconds));
    string_list_take(&words, memory_format("%d", bench->seconds));
    return start(bench, &words);
}

/* Returns what the service printed. */
static char *serve(const struct bench *bench, const struct jdk *jdk, enum way way, struct samples *samples,
                   int round)
{
    struct process service = start_service(bench, jdk, way);
    char *rest;

    assert_true(process_await_output(&service, "listening"));
    struct process client = start_client(bench, jdk);
    process_wait(&client);
    process_wait(&service);
    process_assert_status(&client, 0);
    process_assert_status(&service, 1);
    assert_contains(service.out, "failed with state");
    samples->throughput[round] = strtod(client.out, &rest);
    samples->latency[round] = strtod(rest, NULL);

    char *out = memory_string(service.out);
    process_free(&client);
    process_free(&service);
    return out;
}

/* The median, and that of the ratios to the same rounds' plain runs, with its interval. */
static void print_figure(const char *format, const double *figures, const double *plain, int rounds)
{
    double sorted[MOST_ROUNDS];
    double ratios[MOST_ROUNDS];
    int spare = bench_spare_figures(rounds);

    for (int round = 0; round < rounds; round++) {
        sorted[round] = figures[round];
        ratios[round] = figures[round] / plain[round];
    }
    printf(format, median(sorted, rounds));
    printf(" %5.2fx", median(ratios, rounds));
    printf(" %5.2f-%-5.2f", ratios[spare], ratios[rounds - 1 - spare]);
}

static void replay(struct bench *bench, const char *recorded_out)
{
    int64_t started_at = clock_nanos(CLOCK_MONOTONIC);
    struct stat file;

    assert_int_equal(stat(scratch_path(&bench->scratch, "%s", SCHEDULES[WITH_INPUTS]), &file), 0);
    struct process replayed = process_run(
        (const char *const[]){bench->command, "replay", SCHEDULES[WITH_INPUTS], NULL}, &bench->options);
    process_assert_status(&replayed, 1);
    assert_string_equal(replayed.out, recorded_out);
    printf("     The last with --inputs has %.1f MB. In %.1f s and with no client, its replay reproduced: %s",
           (double)file.st_size / MEGABYTE,
           (double)(clock_nanos(CLOCK_MONOTONIC) - started_at) / NANOS_PER_SECOND,
           strchr(replayed.out, '\n') + 1);
    process_free(&replayed);
}

/* Each round begins with another way, so that none always finds the machine as the same one left it. */
static void measure(struct bench *bench, const struct jdk *jdk)
{
    struct samples samples[WAY_COUNT] = {0};
    char *outputs[WAY_COUNT] = {0};

    for (int run = 0; run < bench->rounds * WAY_COUNT; run++) {
        int round = run / WAY_COUNT;
        enum way way = (run + round) % WAY_COUNT;

        free(outputs[way]);
        outputs[way] = serve(bench, jdk, way, &samples[way], round);
    }
    for (enum way way = 0; way < WAY_COUNT; way++) {
        printf("%-4d %-16s", jdk->version, WAY_NAMES[way]);
        print_figure(" %10.0f", samples[way].throughput, samples[PLAIN].throughput, bench->rounds);
        print_figure(" %7.2f", samples[way].latency, samples[PLAIN].latency, bench->rounds);
        putchar('\n');
    }
    replay(bench, outputs[WITH_INPUTS]);
    for (enum way way = 0; way < WAY_COUNT; way++)
        free(outputs[way]);
}

int main(void)
{
    struct bench bench = {
        .rounds = bench_count("REWEAVE_PAIRS", 6, MOST_ROUNDS),
        .seconds = bench_count("REWEAVE_SECONDS", 8, MOST_SECONDS),
        .command = realpath(TEST_COMMAND, NULL),
    };

    bench_start(&bench.scratch);
    bench.options =
        (struct process_options){.directory = scratch_path(&bench.scratch, "."), .seconds = DEADLINE_SECONDS};
    printf("A Jetty and H2 service, as medians of %d rounds of %d s after a warm-up of %d s\n", bench.rounds,
           bench.seconds, 2 * bench.seconds);
    printf("An interval holds the median ratio with 95%% confidence, given 6 rounds or more\n");
    printf("%-4s %-16s %10s %6s %-11s %7s %6s %s\n", "JDK", "way", "requests/s", "ratio", " interval",
           "p99 ms", "ratio", " interval");
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
        measure(&bench, jdk);
    free(bench.command);
    return scratch_teardown(&bench.scratch);
}
