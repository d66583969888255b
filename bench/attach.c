/*
 * What attaching costs a busy service, and how much sooner a capture leads a search to a bug.
 *
 * REWEAVE_SEEDS sets the number of searches for each program, and REWEAVE_PART=cost or search runs one half.
 */
#include "bench/workloads.h"
#include "common/clock.h"
#include "tests/support/bench.h"
#include "tests/support/files.h"
#include "tests/support/median.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <json-c/json.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>

enum {
    WARM_SECONDS = 25,
    PERIOD_SECONDS = 10,
    MOST_SEEDS = 100,
    MOST_SCHEDULES = 3000,
};

/* The first three were written for this. The rest are example bugs whose threads meet at a lock. */
static const char *const PROGRAMS[][2] = {
    {"Marketplace", "nesting"},   {"Marketplace", "locks"},       {"Marketplace", "window"},
    {"BoundedQueueOverfill", ""}, {"BufferBudgetTimeout", ""},    {"CacheInvalidateDuringLoad", ""},
    {"FlusherLostWakeup", ""},    {"LoggerToStringDeadlock", ""}, {"SettingsCompareDeadlock", ""},
};

static const char *capture_path;
static const char *json_path;

/* Frees the command. */
static struct process start_command(char *command)
{
    struct string_list words = {0};

    string_list_add_words(&words, command);
    struct process service = process_start((const char *const *)words.items, NULL);
    string_list_free(&words);
    free(command);
    return service;
}

static void end_service(struct process *service)
{
    kill(service->pid, SIGKILL);
    process_wait(service);
    process_assert_status(service, 128 + SIGKILL);
}

static double result_of(const char *key)
{
    json_object *result = json_object_from_file(json_path);
    double figure = json_object_get_double(json_object_object_get(result, key));

    json_object_put(result);
    return figure;
}

static void capture(const struct process *service, int seconds)
{
    free(bench_run(false, TEST_COMMAND " attach %d --time %d -o %s --json %s", service->pid, seconds,
                   capture_path, json_path)
             .out);
}

/* The cost */

struct period {
    const char *name;
    bool captures;
    int64_t start, end;
    double watched_seconds;
};

/* A line of the service's, or the difference of two. */
struct reading {
    double nanos, transactions, cpu_nanos, stall_nanos;
};

static struct reading read_period(char *lines, const struct period *period)
{
    struct reading first = {0}, last = {0};
    double stall = 0;

    while (last.nanos < (double)period->end && strchr(lines + 1, '\n')) {
        last.nanos = strtod(lines, &lines);
        last.transactions = strtod(lines, &lines);
        last.cpu_nanos = strtod(lines, &lines);
        last.stall_nanos = strtod(lines, &lines);
        if (last.nanos <= (double)period->start)
            first = last;
        else
            stall = MAX(stall, last.stall_nanos);
    }
    return (struct reading){last.nanos - first.nanos, last.transactions - first.transactions,
                            last.cpu_nanos - first.cpu_nanos, stall};
}

static void measure_cost(const struct jdk *jdk)
{
    struct period periods[] = {
        {.name = "before"}, {"first capture", .captures = true},  {.name = "just after"},
        {.name = "later"},  {"second capture", .captures = true}, {.name = "just after"}};
    struct process service = start_command(workload_command(jdk, "-Xms512m -Xmx512m", "Tellers", ""));

    clock_sleep(WARM_SECONDS * NANOS_PER_SECOND);
    for (struct period *period = periods; period < periods + COUNT_OF(periods); period++) {
        period->start = clock_nanos(CLOCK_MONOTONIC);
        if (period->captures) {
            capture(&service, PERIOD_SECONDS);
            period->watched_seconds = result_of("watched_seconds");
        } else {
            clock_sleep(PERIOD_SECONDS * NANOS_PER_SECOND);
        }
        period->end = clock_nanos(CLOCK_MONOTONIC);
    }
    end_service(&service);

    struct reading before = read_period(service.out, periods);
    for (const struct period *period = periods; period < periods + COUNT_OF(periods); period++) {
        struct reading now = read_period(service.out, period);

        printf("%-4d %-15s %9.0f %9.2fx %9.2fx %9.0f %9.1f\n", jdk->version, period->name,
               now.transactions / now.nanos * NANOS_PER_SECOND,
               now.transactions / now.nanos / (before.transactions / before.nanos),
               now.cpu_nanos / now.transactions / (before.cpu_nanos / before.transactions),
               now.stall_nanos / NANOS_PER_MILLI, period->watched_seconds);
    }
    process_free(&service);
}

/* The search */

static void print_searches(const char *command, const char *near, int seeds)
{
    double schedules[MOST_SEEDS], seconds[MOST_SEEDS];

    for (int i = 0; i < seeds; i++) {
        char *line = memory_format(
            TEST_COMMAND
            " explore --seed %d --jobs 1 --schedules %d --no-shrink -o %s.found --json %s %s -- %s",
            i + 1, MOST_SCHEDULES, capture_path, json_path, near, command);
        struct process search = start_command(line);

        process_wait(&search);
        if (search.status != 0)
            process_assert_status(&search, 1);
        process_free(&search);
        schedules[i] = result_of("schedules");
        seconds[i] = result_of("seconds");
    }
    double middle = median(schedules, seeds);
    printf(" %6.0f/%-5.0f %5.2f s", middle, schedules[seeds - 1], median(seconds, seeds));
}

static void measure_search(const struct jdk *jdk, const char *program, const char *argument, int seeds)
{
    char *class_path = example_class_path(program);
    char *repeater = example_class_path("Repeats");
    char *command = workload_command(jdk, "", program, argument);
    char *near = memory_format("--near %s", capture_path);
    struct process service = start_command(
        memory_format("%s -cp %s:%s Repeats %s %s", jdk->java, repeater, class_path, program, argument));

    assert_true(process_await_output(&service, "ready"));
    capture(&service, 1);
    end_service(&service);
    printf("%-26s %-8s", program, argument);
    print_searches(command, "", seeds);
    print_searches(command, near, seeds);
    putchar('\n');
    process_free(&service);
    free(near);
    free(command);
    free(repeater);
    free(class_path);
}

int main(void)
{
    const char *part = bench_setting("REWEAVE_PART", "");
    int seeds = bench_count("REWEAVE_SEEDS", 11, MOST_SEEDS);
    void *scratch;

    bench_start(&scratch);
    capture_path = scratch_path(&scratch, "capture.rws");
    json_path = scratch_path(&scratch, "result.json");
    if (strcmp(part, "search") != 0) {
        printf("Attaching to a saturated H2 database, in periods of %d s. The stall is the longest time "
               "without a commit\n",
               PERIOD_SECONDS);
        printf("%-4s %-15s %9s %10s %10s %9s %9s\n", "JDK", "period", "commits/s", "throughput", "CPU each",
               "stall ms", "watched s");
        for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
            measure_cost(jdk);
    }
    if (strcmp(part, "cost") != 0) {
        printf("Schedules to the failure, median/worst of %d seeds, and the median time; on JDK %d\n", seeds,
               jdk_list()->version);
        printf("%-35s %20s %20s\n", "program", "unguided", "--near a capture");
        for (size_t i = 0; i < COUNT_OF(PROGRAMS); i++)
            measure_search(jdk_list(), PROGRAMS[i][0], PROGRAMS[i][1], seeds);
    }
    return scratch_teardown(&scratch);
}
