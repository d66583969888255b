/* From a capture's raw events to its timeline and its hunches, without a JVM. */
#include "common/memory.h"
#include "schedules/varint.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/test.h"
#include "timeline/capture.h"
#include "timeline/hunches.h"
#include "timeline/reader.h"

#include <stdio.h>

enum {
    THREADS = 4,
    LOCKS = 5,
    EVENTS = 2000,
    SEEDS = 40,
};

/* Thread n is called "n", and lock n is of the class "n". */
struct builder {
    struct capture_area *area;
    uint8_t *end;
    uint32_t burst;
    note_id threads[THREADS];
    note_id types[LOCKS];
};

/* The texts have a zero between them. */
static note_id add_note(struct builder *builder, uint64_t number, const char *texts, size_t size)
{
    note_id id = builder->end - builder->area->notes;

    builder->end = mempcpy(varint_put(varint_put(builder->end, 1), number), texts, size);
    builder->end += 4;
    return id;
}

static note_id add_stack(struct builder *builder, const char *method)
{
    char texts[64];
    int size = snprintf(texts, sizeof texts, "Shop%c%s", 0, method);

    return add_note(builder, add_note(builder, 1, texts, size), "", 0);
}

static struct builder begin(void)
{
    struct builder builder = {.area = memory_new(1, capture_area_size(EVENTS)), .burst = 1};

    builder.end = builder.area->notes + 1;
    for (int i = 0; i < THREADS; i++)
        builder.threads[i] = add_note(&builder, i, &(char){(char)('0' + i)}, 1);
    for (int i = 0; i < LOCKS; i++)
        builder.types[i] = add_note(&builder, 16, &(char){(char)('0' + i)}, 1);
    return builder;
}

static void add_event(struct builder *builder, uint64_t nanos, uint32_t thread, enum captured_kind kind,
                      uint32_t lock, note_id stack)
{
    builder->area->events[builder->area->event_count++] =
        (struct captured_event){nanos, builder->burst, builder->threads[thread],
                                stack, lock,           kind << CAPTURE_NOTE_BITS | builder->types[lock]};
}

/* Frees the area, and gives the timeline's path. */
static const char *convert(void **state, struct builder *builder)
{
    const char *path = scratch_path(state, "timeline");
    struct manifest manifest = {0};
    struct error error;
    struct timeline_writer *writer = timeline_create(path, TIMELINE_FROM_CAPTURE, &error);

    assert_non_null(writer);
    capture_to_timeline(builder->area, writer, &manifest);
    assert_true(timeline_finish(writer, &error));
    timeline_writer_free(writer);
    manifest_free(&manifest);
    free(builder->area);
    return path;
}

/* Who owned each lock just after each tick of a simulated run, plus 1. */
struct truth {
    uint8_t owners[EVENTS][LOCKS];
    size_t acquisitions_seen;
};

/* Threads take monitors, also again, and release them innermost first. Some frames have no hooks. */
static void simulate(struct builder *builder, struct dice *dice, struct truth *truth)
{
    struct frame {
        uint32_t lock;
        bool has_hooks, is_first;
    } frames[THREADS][EVENTS / 100];
    size_t depths[THREADS] = {0};
    uint8_t owners[LOCKS] = {0};
    bool is_open = true;

    for (uint32_t tick = 0; tick < EVENTS; tick++) {
        uint32_t thread = dice_below(dice, THREADS);
        struct frame frame = {dice_below(dice, LOCKS), dice_below(dice, 8) != 0, false};
        bool enters = dice_below(dice, 5) < 2 && depths[thread] < COUNT_OF(frames[0]) &&
                      (!owners[frame.lock] || owners[frame.lock] == thread + 1);

        if (dice_below(dice, 200) == 0 && builder->burst < CAPTURE_SLICES)
            builder->burst += is_open = !is_open;
        if (enters) {
            frame.is_first = !owners[frame.lock];
            frames[thread][depths[thread]++] = frame;
            owners[frame.lock] = thread + 1;
            truth->acquisitions_seen += frame.is_first && frame.has_hooks && is_open;
        } else if (depths[thread]) {
            frame = frames[thread][--depths[thread]];
            owners[frame.lock] = frame.is_first ? 0 : thread + 1;
        } else {
            frame.has_hooks = false;
        }
        if (frame.has_hooks && is_open)
            add_event(builder, tick, thread, enters ? CAPTURED_ENTER : CAPTURED_EXIT, frame.lock, 0);
        memcpy(truth->owners[tick], owners, sizeof owners);
    }
    builder->area->ends_in_gap = !is_open;
}

static void every_hold_shown_was_real_despite_gaps(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct builder builder = begin();
        struct truth truth = {0};
        struct error error;
        size_t acquisitions = 0, count;

        simulate(&builder, &(struct dice){.seed = seed}, &truth);
        struct timeline_reader *reader = timeline_open(convert(state, &builder), &error);
        for (const struct timeline_step *step; (step = timeline_next(reader));) {
            const struct timeline_step *holds = timeline_holds(reader, step->thread, &count);
            int owner = *timeline_thread_name(reader, step->thread) - '0' + 1;

            acquisitions += step->op == OP_LOCK;
            for (size_t i = 0; step->op == OP_LOCK && i < count; i++)
                assert_int_equal(truth.owners[step->nanos][*holds[i].object.label->class_name - '0'], owner);
            if (step->op != OP_UNLOCK)
                continue;
            assert_true(step->since.index);
            for (uint64_t tick = step->since.nanos; tick < step->nanos; tick++)
                assert_int_equal(truth.owners[tick][*step->object.label->class_name - '0'], owner);
        }
        assert_true(timeline_check(reader, &error));
        assert_in_range(acquisitions, truth.acquisitions_seen, EVENTS);
        assert_true(truth.acquisitions_seen > 0);
        timeline_close(reader);
    }
}

/* Small numbers make notes that name each other. */
static void any_memory_gives_a_valid_timeline(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct dice dice = {.seed = seed};
        struct builder builder = begin();
        struct error error;
        struct hunches hunches;
        uint32_t span = 1 << 7;

        for (uint32_t i = builder.end - builder.area->notes; i < 4 * span; i++)
            builder.area->notes[i] = dice_below(&dice, dice_below(&dice, 2) ? CAPTURED_KINDS : span);
        for (uint32_t i = 0; i < EVENTS; i++) {
            builder.burst += dice_below(&dice, 300) == 0;
            add_event(&builder, dice_word(&dice), dice_below(&dice, THREADS - seed % 2),
                      dice_below(&dice, CAPTURED_KINDS + 1), dice_below(&dice, LOCKS),
                      dice_below(&dice, span));
        }
        builder.area->events[0].kind_and_type = dice_word(&dice);
        builder.area->first_dump = dice_below(&dice, 2 * span);
        builder.area->last_dump = dice_below(&dice, 2 * span);
        assert_true(timeline_find_hunches(convert(state, &builder), &hunches, &error));
    }
}

static void add_nesting(struct builder *builder, uint32_t thread, uint32_t outer, uint32_t inner,
                        const char *method)
{
    note_id stack = add_stack(builder, method);

    add_event(builder, 0, thread, CAPTURED_ENTER, outer, stack);
    add_event(builder, 0, thread, CAPTURED_ENTER, inner, stack);
    add_event(builder, 0, thread, CAPTURED_EXIT, inner, stack);
    add_event(builder, 0, thread, CAPTURED_EXIT, outer, stack);
}

/* NULL stands for no intruder. */
static bool has_hunch(const struct hunches *hunches, const char *first, const char *intruder,
                      const char *second)
{
    for (const struct hunch *hunch = hunches->items; hunch < hunches->items + hunches->count; hunch++)
        if (hunch->first == hunch_place("Shop", first) && hunch->second == hunch_place("Shop", second) &&
            hunch->intruder == (intruder ? hunch_place("Shop", intruder) : 0))
            return true;
    return false;
}

static void hunches_are_cycles_and_intrusions(void **state)
{
    struct builder builder = begin();
    struct hunches hunches;
    struct error error;

    add_nesting(&builder, 0, 0, 1, "one");
    add_nesting(&builder, 1, 1, 2, "two");
    add_nesting(&builder, 2, 2, 0, "three");
    add_nesting(&builder, 3, 2, 3, "harmless");
    add_nesting(&builder, 0, 4, 4, "check");
    add_nesting(&builder, 1, 4, 4, "empty");
    add_nesting(&builder, 0, 4, 4, "act");
    assert_true(timeline_find_hunches(convert(state, &builder), &hunches, &error));
    assert_true(has_hunch(&hunches, "one", NULL, "one"));
    assert_true(has_hunch(&hunches, "two", NULL, "two"));
    assert_true(has_hunch(&hunches, "three", NULL, "three"));
    assert_true(has_hunch(&hunches, "check", "empty", "act"));
    assert_int_equal(hunches.count, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(every_hold_shown_was_real_despite_gaps),
        scratch_test(any_memory_gives_a_valid_timeline),
        scratch_test(hunches_are_cycles_and_intrusions),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
