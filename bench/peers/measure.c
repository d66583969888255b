#include "bench/peers/measure.h"

#include "common/clock.h"
#include "common/memory.h"
#include "tests/support/example.h"
#include "tests/support/test.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* A tool that has finished no schedule by now cannot run the program. */
    START_UP_SECONDS = 15,
    /* A plain run that takes this long counts as deadlocked. Each program needs a fraction of it. */
    HANG_SECONDS = 2,
    /* Enough of a command's output to show why it failed. */
    LOGGED_BYTES = 4000,
};

struct trial {
    const struct settings *settings;
    enum tool_id tool;
    struct task task;
};

static double now(void)
{
    return (double)clock_nanos(CLOCK_MONOTONIC) / NANOS_PER_SECOND;
}

static struct figure value(double number)
{
    return (struct figure){.kind = FIGURE_VALUE, .value = number};
}

static struct figure absent(enum figure_kind reason)
{
    return (struct figure){.kind = reason, .value = INFINITY};
}

/* Commands */

/* The command inherits the one core, and this process then leaves it. */
static struct process start(const struct trial *trial)
{
    char *folder = realpath(PEERS_FOLDER, NULL);
    /* Keeps these commands off the user's list of trusted ones. */
    char *state_home = memory_format("XDG_STATE_HOME=%s", folder);
    const char *const environment[] = {state_home, NULL};
    struct string_list command = tool_command(trial->tool, &trial->task);
    cpu_set_t before, pinned = {0};

    unlink(PEERS_TALLY);
    unlink(PEERS_JSON);
    CPU_SET(trial->settings->core, &pinned);
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    assert_int_equal(sched_setaffinity(0, sizeof pinned, &pinned), 0);
    struct process process = process_start((const char *const *)command.items,
                                           &(struct process_options){.environment = environment});

    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
    string_list_free(&command);
    free(state_home);
    free(folder);
    return process;
}

static void log_command(const struct process *ended)
{
    FILE *log = fopen(PEERS_LOG, "a");

    assert_non_null(log);
    fprintf(log, "$ %s\n%.*s%.*s\n", ended->command, LOGGED_BYTES, ended->out, LOGGED_BYTES, ended->err);
    fclose(log);
}

/* Gives the command so long to end by itself. `*was_ended` may be NULL. */
static enum outcome finish(const struct trial *trial, struct process *process, double seconds,
                           bool *was_ended)
{
    process->seconds = (int)ceil(seconds);
    process_wait(process);
    enum outcome outcome = tool_outcome(trial->tool, process);

    if (was_ended)
        *was_ended = process->timed_out;
    log_command(process);
    process_free(process);
    return outcome;
}

/* reweave keeps to its own time limit, and then shrinks and checks what it has found. */
static enum outcome run_reweave(struct trial *trial, double seconds)
{
    trial->task.seconds = seconds;
    struct process process = start(trial);

    return finish(trial, &process, seconds + PROCESS_DEFAULT_SECONDS, NULL);
}

/* Schedules a second */

struct reading {
    double schedules;
    double seconds;
};

static struct figure rate_between(struct reading first, struct reading last, enum outcome outcome)
{
    if (outcome != OUTCOME_PASS)
        return absent(outcome == OUTCOME_ERROR ? FIGURE_ERROR : FIGURE_FALSE_ALARM);
    if (last.schedules <= first.schedules)
        return absent(FIGURE_STALLED);
    return value((last.schedules - first.schedules) / (last.seconds - first.seconds));
}

/* One seed gives one search, so a longer run repeats a shorter one and then does the window. */
static struct figure reweave_rate(struct trial *trial)
{
    const struct settings *settings = trial->settings;
    struct reading readings[2] = {0};
    enum outcome outcome = OUTCOME_PASS;

    for (size_t i = 0; i < COUNT_OF(readings) && outcome == OUTCOME_PASS; i++) {
        outcome = run_reweave(trial, settings->warm_up_seconds + (i ? settings->window_seconds : 0));
        if (outcome == OUTCOME_PASS)
            readings[i] = (struct reading){tool_json_number("schedules"), tool_json_number("seconds")};
    }
    return rate_between(readings[0], readings[1], outcome);
}

static struct reading read_tally(void)
{
    struct stat file;

    return (struct reading){stat(PEERS_TALLY, &file) == 0 ? (double)file.st_size : 0, now()};
}

/* Waits until the time is up, the command has ended, or the tally has come to `enough`. */
static struct reading await_tally(const struct process *process, double seconds, double enough)
{
    double deadline = now() + seconds;
    struct reading reading;

    while ((reading = read_tally()).seconds < deadline && reading.schedules < enough &&
           !process_has_ended(process))
        clock_sleep(10 * NANOS_PER_MILLI);
    return reading;
}

static struct figure tallied_rate(const struct trial *trial)
{
    struct process process = start(trial);
    struct reading first = await_tally(&process, START_UP_SECONDS, 1);
    struct reading last = first;
    bool was_ended;

    if (first.schedules > 0) {
        first = await_tally(&process, trial->settings->warm_up_seconds, INFINITY);
        last = await_tally(&process, trial->settings->window_seconds, INFINITY);
    }
    enum outcome outcome = finish(trial, &process, 0, &was_ended);

    if (outcome == OUTCOME_PASS && !was_ended)
        return absent(FIGURE_EXHAUSTED);
    return rate_between(first, last, outcome);
}

/* Seconds to the first failure */

static enum outcome rerun_until_failure(const struct trial *trial)
{
    double deadline = now() + trial->settings->cap_seconds;
    enum outcome outcome = OUTCOME_PASS;
    bool has_hung = false;

    while (outcome == OUTCOME_PASS && !has_hung && now() < deadline) {
        struct process process = start(trial);

        outcome = finish(trial, &process, HANG_SECONDS, &has_hung);
    }
    return outcome == OUTCOME_PASS && has_hung ? OUTCOME_DEADLOCK : outcome;
}

static enum outcome run_until_failure(struct trial *trial)
{
    if (trial->tool == TOOL_REWEAVE)
        return run_reweave(trial, trial->settings->cap_seconds);
    if (trial->tool == TOOL_RERUN)
        return rerun_until_failure(trial);
    struct process process = start(trial);

    return finish(trial, &process, trial->settings->cap_seconds, NULL);
}

static struct figure time_to_failure(struct trial *trial)
{
    double started_at = now();
    enum outcome outcome = run_until_failure(trial);
    double seconds = now() - started_at;

    if (outcome == OUTCOME_ERROR)
        return absent(FIGURE_ERROR);
    if (outcome == OUTCOME_PASS)
        return absent(FIGURE_MISSED);
    char *expected = example_property(trial->task.program, "expect");
    bool is_expected = expected && strcmp(expected, outcome_name(outcome)) == 0;

    free(expected);
    return is_expected ? value(seconds) : absent(FIGURE_OTHER_FAILURE);
}

static int compare_figures(const void *first, const void *second)
{
    double ours = ((const struct figure *)first)->value, theirs = ((const struct figure *)second)->value;

    return (ours > theirs) - (ours < theirs);
}

/* Of an even number, the later one. `taken` may stop short of `count` once the median is a miss. */
static struct figure median(struct figure *figures, size_t taken, size_t count)
{
    qsort(figures, taken, sizeof *figures, compare_figures);
    return figures[taken < count ? taken - 1 : count / 2];
}

static void time_each_seed(struct trial *trial, struct figures *figures)
{
    const struct string_list *seeds = &trial->settings->seeds;
    struct figure *commands = memory_new(seeds->count, sizeof *commands);
    struct figure *searches = memory_new(seeds->count, sizeof *searches);
    size_t taken = 0;

    for (size_t misses = 0; taken < seeds->count && 2 * misses < seeds->count; taken++) {
        trial->task.seed = seeds->items[taken];
        searches[taken] = commands[taken] = time_to_failure(trial);
        if (commands[taken].kind != FIGURE_VALUE)
            misses++;
        else if (trial->tool == TOOL_REWEAVE)
            searches[taken] = value(tool_json_number("search_seconds"));
    }
    figures->command_seconds = median(commands, taken, seeds->count);
    if (trial->tool == TOOL_REWEAVE)
        figures->search_seconds = median(searches, taken, seeds->count);
    free(searches);
    free(commands);
}

/* Fray's other settings are tried only where its fastest fail it. */

static bool cannot_run(struct figure rate)
{
    return rate.kind >= FIGURE_FALSE_ALARM;
}

static struct figure measure_rate(struct trial *trial)
{
    struct figure rate = trial->tool == TOOL_REWEAVE ? reweave_rate(trial) : tallied_rate(trial);

    if (trial->tool == TOOL_FRAY && cannot_run(rate)) {
        trial->task.reloads_classes = true;
        rate = tallied_rate(trial);
    }
    rate.reloads_classes = trial->task.reloads_classes;
    return rate;
}

static void measure_failure(struct trial *trial, struct figures *figures)
{
    trial->task.is_fixed = false;
    time_each_seed(trial, figures);
    if (trial->tool == TOOL_FRAY && figures->command_seconds.kind != FIGURE_VALUE) {
        trial->task.walks_randomly = true;
        time_each_seed(trial, figures);
    }
    figures->command_seconds.reloads_classes = trial->task.reloads_classes;
    figures->command_seconds.walks_randomly = trial->task.walks_randomly;
}

struct figures measure(const struct settings *settings, enum tool_id tool, const char *program)
{
    struct trial trial = {settings, tool, {program, .is_fixed = true, .seed = settings->seeds.items[0]}};
    struct figures figures = {0};

    if (tool != TOOL_RERUN)
        figures.rate = measure_rate(&trial);
    /* A tool that fails on the fixed variant would show nothing by failing on the other. */
    if (cannot_run(figures.rate))
        figures.search_seconds = figures.command_seconds = figures.rate;
    else if (tool != TOOL_FLOOR)
        measure_failure(&trial, &figures);
    return figures;
}
