#include "cli/kernel_timings.h"

#include "cli/say.h"
#include "common/clock.h"
#include "common/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *key;
    const char *label;
} kinds[TIMING_KINDS] = {
    [SPAN_ON_CPU] = {"on_cpu", "on CPU"},
    [SPAN_RUN_QUEUE] = {"run_queue", "run queue"},
    [SPAN_FUTEX_WAIT] = {"futex_wait", "futex wait"},
};

static const struct thread_timings unseen;

static const struct thread_timings *find_timings(const struct observation *observation, uint32_t thread)
{
    const struct thread_timings *timings = timings_of(observation->timings, thread);

    return timings ? timings : &unseen;
}

static uint64_t events_of(const struct distribution *figures)
{
    return 2 * figures->count + figures->unmatched + figures->open;
}

/* Without a pair, zero is the answer only if nothing at all happened and nothing was lost. */
static bool is_measured(const struct observation *observation, const struct thread_timings *timings, int kind)
{
    const struct losses *losses = &observation->losses;
    bool is_whole = !losses->for_verdict && !losses->diagnostic && !losses->is_unknown;

    return timings->of[kind].count || (timings->was_seen && is_whole && !events_of(&timings->of[kind]));
}

/* Rounded down, so that 100 means all. */
static unsigned percent_paired(const struct distribution *figures)
{
    return events_of(figures) ? (unsigned)(2 * figures->count * 100 / events_of(figures)) : 100;
}

static double millis(uint64_t nanos)
{
    return (double)nanos / NANOS_PER_MILLI;
}

static void say_histogram(const struct distribution *figures)
{
    char line[HISTOGRAM_BUCKETS * sizeof " 2^35:18446744073709551615"] = "";

    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        if (figures->histogram[bucket])
            snprintf(line + strlen(line), sizeof line - strlen(line), " 2^%d:%" PRIu64, bucket,
                     figures->histogram[bucket]);
    if (*line)
        say("      by ns:%s", line);
}

static void say_timings(const struct observation *observation, const char *title,
                        const struct thread_timings *timings, bool with_histograms)
{
    say("  %s", title);
    for (int kind = 0; kind < TIMING_KINDS; kind++) {
        const struct distribution *figures = &timings->of[kind];

        if (!is_measured(observation, timings, kind)) {
            say("    %-10s %11s", kinds[kind].label, "unavailable");
            continue;
        }
        say("    %-10s %11" PRIu64 " %11.3f %11.3f %6u%% %9" PRIu64 " %5" PRIu64, kinds[kind].label,
            figures->count, millis(figures->sum), millis(figures->maximum), percent_paired(figures),
            figures->unmatched, figures->open);
        if (with_histograms)
            say_histogram(figures);
    }
}

void kernel_timings_say(const struct observation *observation, const struct manifest *manifest,
                        bool each_thread)
{
    struct thread_timings total = {0};

    say("%-14s %11s %11s %11s %7s %9s %5s", "diagnostics", "count", "sum ms", "maximum ms", "paired",
        "unmatched", "open");
    for (uint32_t i = 0; i < manifest->thread_count; i++) {
        const struct thread_timings *timings = find_timings(observation, i);

        if (timings->was_seen)
            thread_timings_add(&total, timings);
        if (each_thread) {
            char *title = memory_format("thread %" PRIu32 " \"%s\"", i, manifest->threads[i].name);

            say_timings(observation, title, timings, true);
            free(title);
        }
    }
    say_timings(observation, "all the schedule's threads", &total, each_thread);
    if (each_thread)
        say_timings(observation, "the JVM's other tasks", find_timings(observation, THREAD_NONE), true);
}

static void add_distribution(struct json *json, const struct distribution *figures)
{
    int buckets = HISTOGRAM_BUCKETS;

    json_unsigned(json, "count", figures->count);
    json_unsigned(json, "sum_ns", figures->sum);
    json_unsigned(json, "maximum_ns", figures->maximum);
    json_unsigned(json, "paired_percent", percent_paired(figures));
    while (buckets && !figures->histogram[buckets - 1])
        buckets--;
    json_begin_array(json, "histogram");
    for (int bucket = 0; bucket < buckets; bucket++)
        json_unsigned(json, NULL, figures->histogram[bucket]);
    json_end(json);
}

static void add_timings(struct json *json, const struct observation *observation, uint32_t thread)
{
    const struct thread_timings *timings = find_timings(observation, thread);

    for (int kind = 0; kind < TIMING_KINDS; kind++) {
        json_begin_object(json, kinds[kind].key);
        if (is_measured(observation, timings, kind))
            add_distribution(json, &timings->of[kind]);
        else
            json_string(json, "count", NULL);
        json_unsigned(json, "unmatched", timings->of[kind].unmatched);
        json_unsigned(json, "open", timings->of[kind].open);
        json_end(json);
    }
}

void kernel_timings_add(struct json *json, const struct observation *observation,
                        const struct manifest *manifest)
{
    json_begin_array(json, "threads");
    for (uint32_t i = 0; i < manifest->thread_count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "name", manifest->threads[i].name);
        add_timings(json, observation, i);
        json_end(json);
    }
    json_end(json);
    json_begin_object(json, "other_tasks");
    add_timings(json, observation, THREAD_NONE);
    json_end(json);
}
