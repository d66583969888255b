/*
 * A schedule that this format version once wrote still reads as it did. If this fails, users' files have
 * changed their meaning too, so the change needs a new version.
 *
 * It is an explored lost update, with its paths taken out and two spans of the kernel's added.
 */
#include "tests/support/records.h"

#include "common/memory.h"
#include "schedules/spans.h"
#include "timeline/reader.h"

#define KEPT "tests/schedules/version-1.rws"

enum {
    CLERK = 2,
    AT_THREAD_ID = SITE_FIRST_REWRITTEN,
    AT_CLOCK,
    AT_CASH,
    AT_LAMBDA,
    AT_JOIN,
    AT_UNCAUGHT,
};

static int open_kept(void **state)
{
    struct error error;

    assert_works(*state = schedule_open(KEPT, &error));
    return 0;
}

static int close_kept(void **state)
{
    schedule_close(*state);
    return 0;
}

static void its_manifest_reads(void **state)
{
    const struct manifest *manifest = schedule_manifest(*state);

    assert_string_equal(manifest->command.items[manifest->command.count - 1], "Till");
    assert_true(manifest->explored && manifest->outcome == OUTCOME_EXCEPTION && !manifest->cut_short);
    assert_string_equal(manifest->exceptions[0].description, "java.lang.AssertionError: the till is short");
    assert_string_equal(manifest->threads[CLERK].name, "clerk");
    assert_int_equal(manifest->sites[AT_CASH].kind, SITE_WRITE);
    assert_string_equal(manifest->sites[AT_CASH].member, "cash");
    assert_int_equal(manifest->classes[0].hash, 0x6bfb1408af62d706);
}

static void its_records_read(void **state)
{
    struct record expected[] = {
        VALUE(THREAD_MAIN, 4, AT_THREAD_ID, 1000),
        VALUE(THREAD_MAIN, 5, AT_CLOCK, 1000),
        VALUE(THREAD_MAIN, 6, SITE_IDENTITY_HASH, 138986651),
        VALUE(THREAD_MAIN, 23, SITE_OUTPUT, 2542431981),
        VALUE(THREAD_MAIN, 31, SITE_THREAD_START, CLERK),
        SWITCH(THREAD_MAIN, 34, AT_CASH, CLERK),
        VALUE(CLERK, 1, AT_LAMBDA, 0),
        SWITCH(CLERK, 9, 0, THREAD_MAIN),
        VALUE(THREAD_MAIN, 36, AT_JOIN, 0),
        VALUE(THREAD_MAIN, 39, AT_UNCAUGHT, 4169324149),
        VALUE(THREAD_MAIN, 61, SITE_IDENTITY_HASH, 1241685022),
        SWITCH(THREAD_MAIN, 115, 0, THREAD_NONE),
    };

    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        struct record record;
        struct error error;

        assert_works(schedule_next(*state, &record, &error));
        record.has_check = false;
        record.check = 0;
        records_assert_equal(&record, &expected[i]);
    }
}

static void its_timeline_reads(void **state)
{
    static const char *const IN_ORDER[] = {"reads Till.cash = 0", "locks Till.class",
                                           "reads Till.cash = 0", "writes Till.cash",
                                           "reads Till.cash = 1", "the till is short"};
    struct error error;
    struct timeline_reader *reader = timeline_open(KEPT, &error);
    size_t found = 0;

    (void)state;
    assert_works(reader);
    for (const struct timeline_step *step; (step = timeline_next(reader));) {
        char *text = timeline_step_text(reader, step);

        found += found < COUNT_OF(IN_ORDER) && strstr(text, IN_ORDER[found]);
        free(text);
    }
    assert_works(timeline_check(reader, &error));
    assert_true(timeline_is_whole(reader));
    assert_int_equal(found, COUNT_OF(IN_ORDER));
    timeline_close(reader);
}

static void its_spans_read(void **state)
{
    struct error error;
    struct spans spans;
    bool is_present;

    assert_works(spans_load(&spans, &is_present, KEPT, schedule_manifest(*state), &error));
    assert_int_equal(spans.count, 2);
    assert_true(spans.items[1].kind == SPAN_PARK && spans.items[1].start == 1500 &&
                spans.items[1].waker == CLERK);
    spans_free(&spans);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_manifest_reads),
        cmocka_unit_test(its_records_read),
        cmocka_unit_test(its_timeline_reads),
        cmocka_unit_test(its_spans_read),
    };

    return cmocka_run_group_tests(tests, open_kept, close_kept);
}
