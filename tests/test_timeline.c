/* Timelines, and the story and lock profile that are made of them, without a JVM. */
#include "common/memory.h"
#include "locks/profile.h"
#include "report/step_listing.h"
#include "story/story.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/records.h"
#include "tests/support/steps.h"
#include "timeline/writer.h"

#include <pty.h>
#include <unistd.h>
#include <zstd.h>

#define FILE_NAME "t.zst"

/* The format */

static struct timeline_step random_step(struct dice *dice, struct timeline_writer *writer, uint64_t index)
{
    char text[8];
    struct timeline_place place = {
        0, dice_text(dice, text, sizeof text), "m", "", dice_below(dice, 4), dice_below(dice, CODE_ORIGINS)};
    const struct timeline_frame *caller = timeline_add_frame(writer, timeline_add_place(writer, place), NULL);

    place.line++;
    return (struct timeline_step){
        .event = (uint64_t)dice_value(dice),
        .nanos = (uint64_t)dice_value(dice),
        .thread = dice_below(dice, 5),
        .op = dice_below(dice, TIMELINE_OPS),
        .pending = dice_below(dice, OP_PREEMPT),
        .flags = dice_below(dice, TIMELINE_FLAGS + 1) | STEP_EXPIRED,
        .other = dice_below(dice, 6) - 1,
        .object = timeline_add_object(writer, (struct timeline_label){.class_name = text, .field = "f"}),
        .slot = (int32_t)dice_value(dice),
        .text = dice_below(dice, 2) ? timeline_add_text(writer, text) : NULL,
        .stack = timeline_add_frame(writer, timeline_add_place(writer, place), caller),
        .after = {index > 1 ? 1 + dice_below(dice, (uint32_t)index - 1) : 0, (uint64_t)dice_value(dice), 0},
    };
}

static void steps_come_back_as_written(void **state)
{
    enum {
        /* Several blocks. */
        STEPS = 20000
    };
    struct error error;
    struct dice dice = {.seed = 1};
    struct timeline_writer *writer = timeline_create(FILE_NAME, TIMELINE_FROM_CAPTURE, &error);
    struct timeline_step *written = memory_new(STEPS, sizeof *written);

    (void)state;
    for (uint64_t i = 0; i < STEPS; i++) {
        written[i] = random_step(&dice, writer, i + 1);
        assert_int_equal(timeline_append(writer, &written[i]), i + 1);
    }
    assert_works(timeline_finish(writer, &error));
    struct timeline_reader *reader = timeline_open(FILE_NAME, &error);
    for (const struct timeline_step *want = written; want < written + STEPS; want++) {
        const struct timeline_step *got = timeline_next(reader);

        assert_true(got && got->event == want->event && got->nanos == want->nanos &&
                    got->thread == want->thread);
        assert_true(got->op == want->op && got->pending == want->pending && got->flags == want->flags);
        assert_true(got->other == want->other && got->slot == want->slot && !got->text == !want->text);
        assert_int_equal(timeline_object_key(got->object), timeline_object_key(want->object));
        assert_string_equal(got->object.label->class_name, want->object.label->class_name);
        assert_string_equal(got->stack->caller->place->class_name, want->stack->caller->place->class_name);
        assert_int_equal(got->stack->place->line, want->stack->place->line);
        assert_true(got->after.index == want->after.index &&
                    (!got->after.index || got->after.nanos == want->after.nanos));
    }
    assert_null(timeline_next(reader));
    assert_true(timeline_check(reader, &error) && timeline_is_whole(reader));
    timeline_close(reader);
    timeline_writer_free(writer);
    free(written);
}

static void the_reader_links_spans_and_causes(void **state)
{
    /* Each step's `since` and `after`, as positions. */
    static const char SCRIPT[] = "1+a 2ba 1wa 2+a 2>x 2Na 2Na 2-a 1ka 1<x 1<x 1ta 1ka";
    static const uint64_t LINKS[][2] = {{0, 0}, {0, 0}, {1, 0}, {2, 3}, {0, 0}, {0, 0}, {0, 0},
                                        {4, 0}, {3, 6}, {0, 5}, {0, 0}, {9, 0}, {12, 0}};
    struct error error;

    (void)state;
    steps_write(FILE_NAME, TIMELINE_FROM_REPLAY, SCRIPT, "");
    struct timeline_reader *reader = timeline_open(FILE_NAME, &error);
    for (size_t i = 0; i < COUNT_OF(LINKS); i++) {
        const struct timeline_step *step = timeline_next(reader);

        assert_int_equal(step->since.index, LINKS[i][0]);
        assert_int_equal(step->after.index, LINKS[i][1]);
        assert_int_equal(!!(step->flags & STEP_EXPIRED), i + 1 == COUNT_OF(LINKS));
    }
    timeline_close(reader);
}

/* The views */

/* Returns all that they print, or NULL if the timeline is refused. */
static char *print_views(enum outcome outcome, bool has_colour, struct step_filter filter)
{
    const struct manifest manifest = {.explored = true, .outcome = outcome};
    struct memory_text text;
    struct terminal terminal = {memory_text_open(&text), has_colour};
    struct error error;
    struct json *json = json_create(NULL, &error);
    struct story story;
    struct lock_profile profile;
    bool is_sound = story_read(&story, FILE_NAME, &manifest, outcome, &error);

    is_sound &= lock_profile_read(&profile, FILE_NAME, &error);

    if (is_sound) {
        story_print(&terminal, &story, &manifest);
        story_add_json(json, &story);
        lock_profile_print(&terminal, &profile);
        lock_profile_add_json(json, &profile);
        is_sound = step_listing_print(&terminal, json, FILE_NAME, filter, &error);
    }
    story_free(&story);
    lock_profile_free(&profile);
    json_finish(json, &error);
    char *printed = memory_text_close(&text);
    if (!is_sound)
        free(printed);
    return is_sound ? printed : NULL;
}

static const struct string_list NO_NAMES;
#define UNFILTERED ((struct step_filter){&NO_NAMES, &NO_NAMES})

static void assert_tells(const char *script, enum outcome outcome, const char *told, const char *untold)
{
    steps_write(FILE_NAME, TIMELINE_FROM_REPLAY, script, "");
    char *printed = print_views(outcome, false, UNFILTERED);

    /* The listing, which has every step, comes last. */
    *strstr(printed, " Where    ") = 0;
    assert_contains(printed, told);
    assert_null(strstr(printed, untold));
    free(printed);
}

static void a_story_reaches_past_traffic_that_does_not_matter(void **state)
{
    struct memory_text text;
    FILE *script = memory_text_open(&text);

    (void)state;
    fputs("1<x 1px 2>x 1>x ", script);
    for (int i = 0; i < 3000; i++)
        fputs("3<n 3>n 4<n 4>n ", script);
    fputs("0<x 0!", script);
    char *words = memory_text_close(&text);
    assert_tells(words, OUTCOME_EXCEPTION, "resumes, and writes T.x (Object) [over a write by \"t2\"", "T.n");
    assert_tells("1<x 1px 2>x 1<x 1>x 0<x 0!", OUTCOME_EXCEPTION, "is preempted before it can write T.x",
                 "[over");
    free(words);
}

static void a_deadlock_is_drawn_as_its_cycle(void **state)
{
    (void)state;
    assert_tells("1+a 2+b 3+c 4#a 1#b 2#c 3#a", OUTCOME_DEADLOCK,
                 "  +-> \"t1\" waits to lock T.b (Object), held by \"t2\"\n"
                 "  |       at T.java:5 run\n"
                 "  |       holds T.a (Object), taken at T.java:1 run\n"
                 "  |   v\n"
                 "  |   \"t2\" waits to lock T.c",
                 "|   \"t4\"");
    assert_tells("1+a 2#a", OUTCOME_DEADLOCK, "no thread is left", "+->");
}

static void filters_take_names_fields_and_globs(void **state)
{
    const struct string_list thread = {(char *[]){"t[2]", NULL}, 1};
    const struct string_list lock = {(char *[]){"b", NULL}, 1};
    const struct string_list wrong = {(char *[]){"c", NULL}, 1};

    (void)state;
    steps_write(FILE_NAME, TIMELINE_FROM_REPLAY, "1+b 1-b 2+a 2+b 2>b", "");
    char *printed = print_views(OUTCOME_EXIT, false, (struct step_filter){&thread, &lock});
    const char *first = strchr(strstr(printed, " Where    "), '\n') + 1;

    assert_contains(first, "T.java:4 ");
    assert_string_equal(strchr(first, '\n'), "\n");
    assert_null(print_views(OUTCOME_EXIT, false, (struct step_filter){&thread, &wrong}));
    free(printed);
}

static void a_programs_text_stays_text(void **state)
{
    (void)state;
    steps_write(FILE_NAME, TIMELINE_FROM_REPLAY, "0s1 1+a 1+b 1-b 2+b 2ba 1>x 2<x 1! 1#b 2#a",
                "\033[2J\a\n\x9b");
    for (enum outcome outcome = OUTCOME_EXCEPTION; outcome <= OUTCOME_DEADLOCK; outcome++) {
        char *plain = print_views(outcome, false, UNFILTERED);
        char *coloured = print_views(outcome, true, UNFILTERED);

        assert_contains(plain, "t1\\x1b[2J\\x07\\n\\x9b");
        assert_null(strpbrk(plain, "\033\a\x9b"));
        assert_contains(coloured, "\033[1;31m");
        assert_null(strstr(coloured, "\033[2J"));
        free(plain);
        free(coloured);
    }
}

static void colour_follows_the_terminal(void **state)
{
    int master;
    int slave;

    (void)state;
    assert_int_equal(openpty(&master, &slave, NULL, NULL, NULL), 0);
    FILE *terminal = fdopen(slave, "w");
    FILE *file = tmpfile();

    setenv("TERM", "xterm", true);
    setenv("NO_COLOR", "", true);
    assert_true(terminal_of(terminal).has_colour);
    assert_false(terminal_of(file).has_colour);
    setenv("NO_COLOR", "1", true);
    assert_false(terminal_of(terminal).has_colour);
    unsetenv("NO_COLOR");
    setenv("TERM", "dumb", true);
    assert_false(terminal_of(terminal).has_colour);
    fclose(file);
    fclose(terminal);
    close(master);
}

/* A stranger can give any bytes a valid checksum. Under the sanitizers this shows that no view strays. */
static void any_bytes_are_shown_or_refused(void **state)
{
    enum {
        ROUNDS = 400,
        BYTES = 4096
    };
    struct dice dice = {.seed = 2};
    uint8_t original[BYTES], changed[BYTES], frame[2 * BYTES];
    size_t size;
    int refusals = 0;

    (void)state;
    steps_write(FILE_NAME, TIMELINE_FROM_REPLAY,
                "0s1 0s2 1+a 1+b 1wb 2+b 2Nb 2ba 1>x 1px 2<x 2>x 1kb 0j1 2! 1#b 2#a", "");
    void *file = file_read(FILE_NAME, &size);
    size = ZSTD_decompress(original, BYTES, file, size);
    assert_false(ZSTD_isError(size));
    for (int round = 0; round < ROUNDS; round++) {
        memcpy(changed, original, size);
        for (uint32_t i = dice_below(&dice, 3); i < 3; i++)
            changed[dice_below(&dice, (uint32_t)size)] =
                dice_below(&dice, dice_below(&dice, 4) ? TIMELINE_OPS : UINT8_MAX);
        file_write(FILE_NAME, frame,
                   ZSTD_compress(frame, sizeof frame, changed, size - !dice_below(&dice, 4), 1));
        char *printed = print_views(round % 2 ? OUTCOME_DEADLOCK : OUTCOME_EXCEPTION, false, UNFILTERED);
        refusals += !printed;
        free(printed);
    }
    assert_in_range(refusals, ROUNDS / 10, ROUNDS - ROUNDS / 10);
    free(file);
}

/* Locks */

static struct lock_profile profile_of(const char *script)
{
    struct lock_profile profile;
    struct error error;

    steps_write(FILE_NAME, TIMELINE_FROM_CAPTURE, script, "");
    assert_works(lock_profile_read(&profile, FILE_NAME, &error));
    return profile;
}

static void the_profile_counts_for_each_lock_and_site(void **state)
{
    struct lock_profile profile = profile_of("1+b 1-b 1+a 2ba 1-a 2+a 2-a 2+a 2wa 1+a 1-a 2ka 3ba 1+b");
    const struct lock_row *row = profile.rows[0];

    (void)state;
    assert_int_equal(profile.row_count, 2);
    assert_string_equal(row->lock.label->field, "T.a");
    assert_memory_equal(&row->counts, (&(struct lock_counts){5, 2, 3, 2 + 1, 2 + 1 + 1 + 1 + 2}),
                        sizeof row->counts);
    assert_int_equal(row->sites[0]->place->line, 4);
    assert_memory_equal(&row->sites[0]->counts, (&(struct lock_counts){.contended = 1, .blocked_nanos = 2}),
                        sizeof row->counts);
    lock_profile_free(&profile);
}

static void only_orders_that_could_deadlock_are_cycles(void **state)
{
    static const struct {
        const char *script;
        /* Of its one cycle, or 0. */
        size_t length;
    } CASES[] = {
        {"1+a 1+b 1-b 1-a 2+b 2+a", 2},
        {"1+a 2+b 1bb 2ba", 2},
        {"1+a 1+b 1-b 1-a 2+b 2+c 2-c 2-b 3+c 3+a", 3},
        /* One order; one thread; one thread for two of three. */
        {"1+a 1+b 1-b 1-a 2+a 2+b", 0},
        {"1+a 1+b 1-b 1-a 1+b 1+a", 0},
        {"1+a 1+b 1-b 1-a 1+b 1+c 1-c 1-b 3+c 3+a", 0},
        /* A gate; one that only one thread takes; one that both only read. */
        {"1+g 1+a 1+b 1-b 1-a 1-g 2+g 2+b 2+a", 0},
        {"1(g 1+a 1+b 1-b 1-a 1)g 2+g 2+b 2+a", 0},
        {"1+g 1+a 1+b 1-b 1-a 1-g 2+b 2+a", 2},
        {"1(g 1+a 1+b 1-b 1-a 1)g 2(g 2+b 2+a", 2},
        /* Readers do not wait for readers, nor does tryLock for anyone. */
        {"1+a 1(b 1)b 1-a 2(b 2+a", 0},
        {"1+a 1+b 1-b 1-a 2(b 2+a", 2},
        {"1+a 1?b 1-b 1-a 2+b 2+a", 0},
        {"1?a 1+b 1-b 1-a 2+b 2+a", 2},
        /* Before a start or after it; after a join or before it. */
        {"0+a 0+b 0-b 0-a 0s1 1s2 2+b 2+a", 0},
        {"0s1 0+a 0+b 0-b 0-a 1+b 1+a", 2},
        {"0s1 1+a 1+b 1-b 1-a 0j1 0s2 2+b 2+a", 0},
        {"0s1 0s2 1+a 1+b 1-b 1-a 0j1 2+b 2+a", 2},
        /* A wait takes its lock again, under the other. */
        {"1+a 1+b 1wa 2+a 2-a 1ka 1-b 1-a 2+a 2+b", 2},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct lock_profile profile = profile_of(CASES[i].script);
        const struct lock_cycles *cycles = &profile.cycles;

        if (cycles->count != !!CASES[i].length || cycles->items[0].length != CASES[i].length ||
            cycles->is_incomplete)
            fail_msg("%s has %zu cycles, the first of length %zu", CASES[i].script, cycles->count,
                     cycles->items[0].length);
        lock_profile_free(&profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test_inside(steps_come_back_as_written),
        scratch_test_inside(the_reader_links_spans_and_causes),
        scratch_test_inside(a_story_reaches_past_traffic_that_does_not_matter),
        scratch_test_inside(a_deadlock_is_drawn_as_its_cycle),
        scratch_test_inside(filters_take_names_fields_and_globs),
        scratch_test_inside(a_programs_text_stays_text),
        cmocka_unit_test(colour_follows_the_terminal),
        scratch_test_inside(any_bytes_are_shown_or_refused),
        scratch_test_inside(the_profile_counts_for_each_lock_and_site),
        scratch_test_inside(only_orders_that_could_deadlock_are_cycles),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
