/* The recorder without a JVM: which events begin a turn, and which values reach the schedule. */
#include "recorder/recorder.h"
#include "tests/support/files.h"
#include "tests/support/records.h"

#include <stdio.h>

static struct {
    struct journal *journal;
    struct recorder *recorder;
    struct thread_state *main;
    struct thread_state *child;
    int stops;
} fixture;

static void note_stop(const char *reason)
{
    (void)reason;
    fixture.stops++;
}

static void event(struct thread_state *thread, enum site_kind kind)
{
    struct site site = site_builtin(kind);

    recorder_event(fixture.recorder, thread, (struct point){kind, &site});
}

static void value(struct thread_state *thread, enum site_kind kind, int64_t result)
{
    struct site site = site_builtin(kind);

    recorder_value(fixture.recorder, thread, (struct point){kind, &site}, result);
}

/* The main thread has started a child, and each has had one turn. */
static int set_up(void **state)
{
    char *command[] = {"/bin/java", NULL};
    struct manifest start = {
        .command = {command, 1}, .directory = "/", .java_version = "17", .processors = 1};
    struct error error;

    scratch_setup(state);
    fixture.journal = journal_create(scratch_path(state, "journal"), &start, &error);
    assert_works(fixture.journal);
    fixture.recorder = recorder_new(fixture.journal, 1, note_stop);
    fixture.stops = 0;
    fixture.main = recorder_add_thread(fixture.recorder, THREAD_NONE, "main");
    recorder_add_thread(fixture.recorder, THREAD_NONE, "shutdown");
    fixture.child = recorder_add_thread(fixture.recorder, THREAD_MAIN, "child");
    value(fixture.main, SITE_THREAD_START, fixture.child->index);
    event(fixture.child, SITE_THREAD_BEGIN);
    return 0;
}

/* Ends the recording. A turn shows as m or c with its thread's events by then, and a value as =N. */
static void assert_schedule(void **state, const char *expected)
{
    const char *path = scratch_path(state, "run.rws");
    char listing[256];
    FILE *out = fmemopen(listing, sizeof listing, "w");
    struct error error;
    struct record record;

    journal_set_complete(fixture.journal);
    recorder_free(fixture.recorder);
    journal_close(fixture.journal);
    assert_works(journal_convert(scratch_path(state, "journal"), path, 0, &error));

    struct schedule_reader *reader = schedule_open(path, &error);
    assert_works(reader);
    do {
        assert_works(schedule_next(reader, &record, &error));
        if (record.type == RECORD_VALUE)
            fprintf(out, "=%d ", (int)record.value);
        else
            fprintf(out, "%c%d ", record.thread == THREAD_MAIN ? 'm' : 'c', (int)record.events);
    } while (record.type != RECORD_SWITCH || record.next != THREAD_NONE);
    fputs(schedule_manifest(reader)->cut_short ? "cut" : "end", out);
    fclose(out);
    schedule_close(reader);
    assert_string_equal(listing, expected);
}

static void unrelated_events_stay_in_their_turns(void **state)
{
    value(fixture.main, SITE_NANO_TIME, 5);
    event(fixture.child, SITE_UNPARK);
    event(fixture.main, SITE_NOTIFY);
    assert_schedule(state, "=2 =5 m3 c2 end");
}

static void a_wake_up_comes_after_everything(void **state)
{
    value(fixture.main, SITE_WAKE, 0);
    value(fixture.main, SITE_WAKE, 1);
    assert_schedule(state, "=2 m1 c1 =1 m3 end");
}

static void only_a_dead_thread_orders_whoever_asks(void **state)
{
    value(fixture.main, SITE_THREAD_ALIVE, true);
    value(fixture.main, SITE_THREAD_ALIVE, false);
    assert_schedule(state, "=2 m2 c1 =0 m3 end");
}

static void publishing_ends_earlier_turns(void **state)
{
    recorder_publish(fixture.recorder, fixture.main);
    event(fixture.main, SITE_NOTIFY);
    recorder_publish(fixture.recorder, fixture.child);
    event(fixture.main, SITE_NOTIFY);
    assert_schedule(state, "=2 m2 c1 m3 end");
}

static void a_tick_ends_all_turns_but_the_latest(void **state)
{
    recorder_tick(fixture.recorder);
    event(fixture.main, SITE_NOTIFY);
    event(fixture.child, SITE_NOTIFY);
    assert_schedule(state, "=2 m1 c2 m2 end");
}

static void a_thread_can_end_its_own_turn(void **state)
{
    recorder_end_turn(fixture.main);
    event(fixture.main, SITE_NOTIFY);
    assert_schedule(state, "=2 m1 c1 m2 end");
}

static void a_stripe_left_locked_is_freed_at_the_next_event(void **state)
{
    _Atomic uint64_t *stripe = recorder_order(fixture.recorder)->memory;

    *stripe = 1;
    fixture.main->held_stripe = stripe;
    fixture.main->held_word = fixture.main->reader_bit;
    event(fixture.main, SITE_NOTIFY);
    assert_int_equal(*stripe, fixture.main->reader_bit);
    assert_schedule(state, "=2 m2 c1 end");
}

static void a_stopped_recording_mutes_its_threads(void **state)
{
    recorder_stop(fixture.recorder, "first");
    recorder_stop(fixture.recorder, "second");
    value(fixture.main, SITE_NANO_TIME, 5);

    assert_int_equal(fixture.stops, 1);
    assert_true(fixture.main->muted & MUTED_FOR_GOOD);
    assert_false(recorder_nap(fixture.recorder, fixture.child, 0));
    assert_null(recorder_add_thread(fixture.recorder, THREAD_MAIN, "late"));
    assert_schedule(state, "=2 m1 c1 cut");
}

#define recorder_test(test) cmocka_unit_test_setup_teardown(test, set_up, scratch_teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        recorder_test(unrelated_events_stay_in_their_turns),
        recorder_test(a_wake_up_comes_after_everything),
        recorder_test(only_a_dead_thread_orders_whoever_asks),
        recorder_test(publishing_ends_earlier_turns),
        recorder_test(a_tick_ends_all_turns_but_the_latest),
        recorder_test(a_thread_can_end_its_own_turn),
        recorder_test(a_stripe_left_locked_is_freed_at_the_next_event),
        recorder_test(a_stopped_recording_mutes_its_threads),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
