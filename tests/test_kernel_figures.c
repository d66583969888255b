/* What is made of the kernel's events besides a replay's verdict: timings, starts, coverage and spans. */
#include "cli/kernel_timings.h"
#include "probes/observation.h"

#include "schedules/archive.h"
#include "schedules/limits.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/kernel_events.h"
#include "tests/support/records.h"

#include <zstd.h>

enum {
    SEEDS = 200,
    TASKS = 4,
    STEPS = 300,
    /* Tasks, in the tests that name them. */
    MAIN = 10,
    CHILD,
    SIBLING,
    COLLECTOR,
    WORD = 0x1000,
    OTHER_WORD = 0x2000,
};

/* Takes over the stream. */
static void observe(struct observation *observation, struct stream *stream)
{
    *observation = (struct observation){.timings = timings_new(&observation->spans),
                                        .wakeups.spans = &observation->spans};
    for (size_t i = 0; i < stream->count; i++)
        observation_note(observation, &stream->events[i]);
    timings_finish(observation->timings);
    free(stream->events);
}

/* The events are one microsecond apart. */
static void observe_list(struct observation *observation, const struct kernel_event *events, size_t count)
{
    struct stream stream = {0};

    for (size_t i = 0; i < count; i++) {
        stream.nanos += 1000;
        stream.drops += events[i].drops;
        stream_add(&stream, events[i]);
    }
    observe(observation, &stream);
}

#define OBSERVE(observation, ...)                                                                            \
    observe_list(observation, (struct kernel_event[]){__VA_ARGS__},                                          \
                 COUNT_OF(((struct kernel_event[]){__VA_ARGS__})))
#define BEGIN(task, thread) MARK(task, MARK_BEGIN, thread, 0)
#define AFTER_A_DROP ((struct kernel_event){.kind = KERNEL_CALL, .task = COLLECTOR, .drops = 1})

/* Timings */

/* A task under a scheduler of the test's own, which keeps the true figures. */
struct model {
    enum {
        ASLEEP,
        QUEUED,
        RUNNING
    } state;
    bool is_waiting;
    uint64_t since[TIMING_KINDS];
    struct distribution truth[TIMING_KINDS];
};

static void model_close(struct model *model, enum span_kind kind, uint64_t now)
{
    struct distribution *truth = &model->truth[kind];
    uint64_t nanos = now - model->since[kind];
    int bucket = 0;

    while (bucket < HISTOGRAM_BUCKETS - 1 && nanos >= UINT64_C(2) << bucket)
        bucket++;
    truth->count++;
    truth->sum += nanos;
    truth->maximum = nanos > truth->maximum ? nanos : truth->maximum;
    truth->histogram[bucket]++;
}

static void model_step(struct model *model, uint32_t task, struct dice *dice, struct stream *stream)
{
    uint64_t now = stream->nanos += dice_word(dice) >> (24 + dice_below(dice, 40));
    uint32_t choice = dice_below(dice, 4);

    if (model->state == ASLEEP || choice == 0) {
        stream_add(stream, RUNNABLE(task));
        if (model->state == ASLEEP) {
            model->state = QUEUED;
            model->since[SPAN_RUN_QUEUE] = now;
        }
    } else if (model->state == QUEUED) {
        stream_add(stream, CPU_SWITCH(0, task, false));
        model_close(model, SPAN_RUN_QUEUE, now);
        model->state = RUNNING;
        model->since[SPAN_ON_CPU] = now;
    } else if (choice == 1) {
        stream_add(stream, model->is_waiting ? WAIT_OVER(task) : FUTEX(task, FUTEX_WAIT_BITSET, WORD));
        if (model->is_waiting)
            model_close(model, SPAN_FUTEX_WAIT, now);
        model->is_waiting = !model->is_waiting;
        model->since[SPAN_FUTEX_WAIT] = now;
    } else {
        stream_add(stream, CPU_SWITCH(task, 0, choice == 2));
        model_close(model, SPAN_ON_CPU, now);
        model->state = choice == 2 ? QUEUED : ASLEEP;
        model->since[SPAN_RUN_QUEUE] = now;
    }
}

static void timings_are_those_of_a_model_scheduler(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct dice dice = {.seed = seed};
        struct model models[TASKS] = {0};
        struct stream stream = {0};
        struct observation observation;

        for (int step = 0; step < STEPS; step++) {
            uint32_t index = dice_below(&dice, TASKS);

            model_step(&models[index], MAIN + index, &dice, &stream);
            /* What a task did before it began is its thread's too. */
            for (uint32_t i = 0; step == STEPS / 2 && i < TASKS; i++)
                stream_add(&stream, BEGIN(MAIN + i, i));
        }
        observe(&observation, &stream);
        for (uint32_t i = 0; i < TASKS; i++) {
            models[i].truth[SPAN_ON_CPU].open = models[i].state == RUNNING;
            models[i].truth[SPAN_RUN_QUEUE].open = models[i].state == QUEUED;
            models[i].truth[SPAN_FUTEX_WAIT].open = models[i].is_waiting;
            assert_memory_equal(timings_of(observation.timings, i)->of, models[i].truth,
                                sizeof models->truth);
        }
        observation_free(&observation);
    }
}

static const struct distribution *on_cpu(const struct observation *observation, uint32_t thread)
{
    return &timings_of(observation->timings, thread)->of[SPAN_ON_CPU];
}

static void holes_and_drops_make_no_pairs(void **state)
{
    struct observation observation;

    (void)state;
    OBSERVE(&observation, BEGIN(MAIN, 0), CPU_SWITCH(MAIN, 0, false), CPU_SWITCH(0, MAIN, false),
            CPU_SWITCH(0, MAIN, false), AFTER_A_DROP, CPU_SWITCH(MAIN, 0, false));
    assert_int_equal(on_cpu(&observation, 0)->count, 0);
    assert_int_equal(on_cpu(&observation, 0)->unmatched, 4);
    observation_free(&observation);
}

static void figures_follow_the_thread_and_not_the_id(void **state)
{
    struct observation observation;

    (void)state;
    OBSERVE(&observation, BEGIN(MAIN, 0), CPU_SWITCH(0, MAIN, false), CPU_SWITCH(MAIN, 0, false),
            /* The same task, as another thread. */
            BEGIN(MAIN, 1), CPU_SWITCH(0, MAIN, false), WAIT_OVER(CHILD), CPU_SWITCH(MAIN, 0, false),
            CPU_SWITCH(0, MAIN, false),
            /* The same id, as another task. */
            FORK(CHILD, MAIN), CPU_SWITCH(MAIN, 0, false));
    assert_int_equal(on_cpu(&observation, 0)->sum, 1000);
    assert_int_equal(on_cpu(&observation, 1)->sum, 2000);
    assert_int_equal(on_cpu(&observation, 1)->open, 1);
    assert_int_equal(on_cpu(&observation, THREAD_NONE)->unmatched, 1);
    assert_null(timings_of(observation.timings, 2));
    observation_free(&observation);
}

/* The main thread, the shutdown thread, and two children of the main thread. */
static struct manifest family(void)
{
    struct manifest manifest = {0};

    for (uint32_t i = 0; i < TASKS; i++) {
        manifest_add_thread(&manifest, i > THREAD_SHUTDOWN ? THREAD_MAIN : THREAD_NONE, "worker");
        manifest.threads[i].events = 1;
    }
    return manifest;
}

static int count_in_json(void **state, const struct observation *observation, const char *text)
{
    struct manifest manifest = family();
    struct error error;
    struct json *json = json_create(scratch_path(state, "a.json"), &error);
    int count = 0;

    assert_works(json);
    kernel_timings_add(json, observation, &manifest);
    assert_works(json_finish(json, &error));
    char *written = file_read(scratch_path(state, "a.json"), NULL);

    for (const char *at = written; (at = strstr(at, text)); at++)
        count++;
    free(written);
    manifest_free(&manifest);
    return count;
}

static void what_was_not_measured_is_not_zero(void **state)
{
    struct observation observation;

    /* A pair, half a pair, and no futex wait. Nothing is seen of the other threads or tasks. */
    OBSERVE(&observation, BEGIN(MAIN, 0), CPU_SWITCH(0, MAIN, false), CPU_SWITCH(MAIN, 0, false));
    assert_int_equal(count_in_json(state, &observation, "\"count\": 1"), 1);
    assert_int_equal(count_in_json(state, &observation, "\"count\": 0"), 1);
    assert_int_equal(count_in_json(state, &observation, "\"count\": null"), 1 + TASKS * TIMING_KINDS);
    observation.losses.diagnostic = 1;
    assert_int_equal(count_in_json(state, &observation, "\"count\": 0"), 0);
    observation_free(&observation);
}

/* Starts */

/* Frees the observation. The last thread had this many events. */
static void assert_starts(struct observation *observation, uint64_t events, enum kernel_verdict verdict,
                          uint64_t confirmed, const char *reason)
{
    struct manifest manifest = family();
    struct start_counts counts;

    manifest.threads[TASKS - 1].events = events;
    struct testimony testimony = observation_judge_recording(observation, &manifest, &counts);

    assert_int_equal(testimony.verdict, verdict);
    assert_contains(testimony.reason.message, reason);
    assert_int_equal(counts.recorded, 2);
    assert_int_equal(counts.confirmed, confirmed);
    manifest_free(&manifest);
    observation_free(observation);
}

static void each_start_needs_its_parents_fork(void **state)
{
    struct observation seen;

    (void)state;
    OBSERVE(&seen, BEGIN(MAIN, 0), FORK(MAIN, CHILD), FORK(MAIN, COLLECTOR), FORK(MAIN, SIBLING),
            BEGIN(SIBLING, 3), BEGIN(CHILD, 2));
    assert_starts(&seen, 1, KERNEL_AGREES, 2, "");
    OBSERVE(&seen, BEGIN(MAIN, 0), FORK(MAIN, CHILD), BEGIN(CHILD, 2), FORK(MAIN, CHILD), BEGIN(CHILD, 3));
    assert_starts(&seen, 1, KERNEL_AGREES, 2, "");
    OBSERVE(&seen, BEGIN(MAIN, 0), FORK(MAIN, CHILD), BEGIN(CHILD, 2));
    assert_starts(&seen, 0, KERNEL_AGREES, 1, "");

    OBSERVE(&seen, BEGIN(MAIN, 0), FORK(MAIN, CHILD), BEGIN(CHILD, 2));
    assert_starts(&seen, 1, KERNEL_DISAGREES, 1, "ran on no task");
    OBSERVE(&seen, BEGIN(MAIN, 0), FORK(MAIN, CHILD), BEGIN(CHILD, 2), FORK(CHILD, SIBLING),
            BEGIN(SIBLING, 3));
    assert_starts(&seen, 1, KERNEL_DISAGREES, 1, "was not forked by");
    OBSERVE(&seen, BEGIN(MAIN, 0), FORK(MAIN, SIBLING), FORK(MAIN, CHILD), BEGIN(CHILD, 2),
            BEGIN(SIBLING, 3));
    assert_starts(&seen, 1, KERNEL_DISAGREES, 1, "out of order");

    OBSERVE(&seen, FORK(0, MAIN));
    assert_starts(&seen, 1, KERNEL_UNAVAILABLE, 0, "main thread");
}

/* Coverage */

#define PARKED(...)                                                                                          \
    BEGIN(MAIN, 0), BEGIN(CHILD, 2), MARK(MAIN, MARK_PARK, 0, 7), __VA_ARGS__, MARK(MAIN, MARK_RESUME, 0, 7)
#define WAITS FUTEX(MAIN, FUTEX_WAIT_BITSET, WORD)

static void assert_ending(struct observation *observation, enum ending expected)
{
    for (enum ending ending = 0; ending < ENDINGS; ending++)
        assert_int_equal(observation->wakeups.counts[SPAN_PARK][ending], ending == expected);
    observation_free(observation);
}

static void an_edge_needs_a_threads_wake_on_the_same_word(void **state)
{
    struct observation seen;

    (void)state;
    OBSERVE(&seen, PARKED(WAITS, FUTEX(CHILD, FUTEX_WAKE, WORD), WAKING(CHILD, MAIN)));
    assert_int_equal(seen.spans.count, 1);
    assert_int_equal(seen.spans.items->waker, 2);
    assert_int_equal(seen.spans.items->events, 7);
    assert_int_equal(seen.spans.items->length, 4000);
    assert_ending(&seen, ENDING_WOKEN_BY_THREAD);

    OBSERVE(&seen, PARKED(WAITS, FUTEX(CHILD, FUTEX_WAKE, OTHER_WORD), WAKING(CHILD, MAIN)));
    assert_ending(&seen, ENDING_OTHER_WAIT);
    OBSERVE(&seen, PARKED(WAITS, FUTEX(COLLECTOR, FUTEX_WAKE, WORD), WAKING(COLLECTOR, MAIN)));
    assert_ending(&seen, ENDING_OTHER_WAIT);
    OBSERVE(&seen, PARKED(FUTEX(CHILD, FUTEX_WAKE, WORD)));
    assert_ending(&seen, ENDING_NO_WAIT);
    OBSERVE(&seen, PARKED(AFTER_A_DROP));
    assert_ending(&seen, ENDING_UNKNOWN);
    OBSERVE(&seen, BEGIN(MAIN, 0), MARK(MAIN, MARK_PARK, 0, 7), WAITS);
    assert_ending(&seen, ENDING_UNKNOWN);
}

/* Spans */

static const char *write_schedule(void **state, const struct manifest *manifest)
{
    const char *path = scratch_path(state, "a.rws");

    records_write(path, manifest, &SWITCH(THREAD_MAIN, 1, SITE_NONE, THREAD_NONE), 1);
    return path;
}

static struct span random_span(struct dice *dice)
{
    struct span span = {dice_below(dice, SPAN_KINDS),
                        dice_below(dice, TASKS),
                        dice_word(dice) >> 2,
                        dice_word(dice) >> (2 + dice_below(dice, 62)),
                        0,
                        THREAD_NONE};

    if (span.kind >= SPAN_PARK) {
        span.events = dice_word(dice);
        span.waker = dice_below(dice, TASKS + 1) - 1;
    }
    return span;
}

static void spans_survive_in_a_schedule_that_still_reads(void **state)
{
    struct manifest manifest = family();
    const char *path = write_schedule(state, &manifest);
    struct spans stored = {.left_out = 3, .lost_events = 5}, loaded;
    struct dice dice = {0};
    struct error error;
    bool is_present;

    assert_works(spans_load(&loaded, &is_present, path, &manifest, &error));
    assert_false(is_present);
    for (int i = 0; i < STEPS; i++)
        spans_add(&stored, random_span(&dice));
    spans_add(&stored, (struct span){.thread = TASKS});
    assert_works(spans_store(&stored, path, &manifest, &error));
    assert_works(schedule_check(path, &error));
    assert_works(spans_load(&loaded, &is_present, path, &manifest, &error));

    assert_true(is_present);
    assert_int_equal(loaded.left_out, 3);
    assert_int_equal(loaded.lost_events, 5);
    assert_int_equal(loaded.count, STEPS);
    for (size_t i = 0; i < loaded.count; i++)
        assert_memory_equal(&loaded.items[i], &stored.items[i],
                            offsetof(struct span, waker) + sizeof(uint32_t));
    spans_free(&stored);
    spans_free(&loaded);
    manifest_free(&manifest);
}

static void spans_past_the_limit_are_counted(void **state)
{
    struct spans spans = {0};

    (void)state;
    for (int i = 0; i < LIMIT_SPANS + 2; i++)
        spans_add(&spans, (struct span){0});
    assert_int_equal(spans.count, LIMIT_SPANS);
    assert_int_equal(spans.left_out, 2);
    spans_free(&spans);
}

static void assert_entry_refused(void **state, const void *entry, size_t size, const char *cause)
{
    struct manifest manifest = family();
    const char *path = write_schedule(state, &manifest);
    struct spans spans;
    struct error error;
    bool is_present;

    assert_works(archive_amend(path, ARCHIVE_SPANS, entry, size, &error));
    assert_false(spans_load(&spans, &is_present, path, &manifest, &error));
    assert_contains(error.message, cause);
    spans_free(&spans);
    manifest_free(&manifest);
}

static void damaged_spans_are_refused(void **state)
{
    static const struct {
        uint8_t bytes[8];
        size_t length;
        const char *cause;
    } cases[] = {
        {{0, 0, SPAN_KINDS, 0, 0, 0, 0, 0}, 8, "out of range"},
        {{0, 0, SPAN_ON_CPU, TASKS, 0, 0}, 6, "out of range"},
        {{0, 0, SPAN_ON_CPU, 0, 0, 1}, 6, "out of range"},
        {{0, 0, SPAN_PARK, 0, 0, 0, 0, TASKS + 1}, 8, "out of range"},
        {{0, 0, SPAN_ON_CPU, 0}, 4, "stop short"},
    };
    uint8_t frame[64];
    size_t size = 0;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size = ZSTD_compress(frame, sizeof frame, cases[i].bytes, cases[i].length, 1);
        assert_entry_refused(state, frame, size, cases[i].cause);
    }
    assert_entry_refused(state, frame, size - 1, "cannot decompress");
    assert_entry_refused(state, "no frame", strlen("no frame"), "no size");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timings_are_those_of_a_model_scheduler),
        cmocka_unit_test(holes_and_drops_make_no_pairs),
        cmocka_unit_test(figures_follow_the_thread_and_not_the_id),
        scratch_test(what_was_not_measured_is_not_zero),
        cmocka_unit_test(each_start_needs_its_parents_fork),
        cmocka_unit_test(an_edge_needs_a_threads_wake_on_the_same_word),
        scratch_test(spans_survive_in_a_schedule_that_still_reads),
        cmocka_unit_test(spans_past_the_limit_are_counted),
        scratch_test(damaged_spans_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
