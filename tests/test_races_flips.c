/* From a trail to flips, and from a flip to a schedule. */
#include "common/memory.h"
#include "races/diagnosis.h"
#include "schedules/flip.h"
#include "tests/support/files.h"
#include "tests/support/records.h"

enum {
    STEP_BITS = 6,
    FIELD = 1000,
    LOCK = 2000,
    THREADS = 4,
    /* The sites that a flip adds to a schedule with only the built-in ones. */
    DEFERRED = SITE_FIRST_REWRITTEN,
    AWAITED,
};

static const struct site read_site = {SITE_PLAIN_READ, 11, 1, "A", "get", "", "A", "x", "I", false, false};
static const struct site write_site = {SITE_PLAIN_WRITE, 22, 2, "A", "set", "", "A", "x", "I", false, false};
static const struct site enter_site = {SITE_MONITOR_ENTER, 33, 3, "A", "m", "", "", "", "", false, false};
static const struct site exit_site = {SITE_MONITOR_EXIT, 44, 4, "A", "m", "", "", "", "", false, false};

/* Each word is a thread's digit and then r or w for the field, ( or ) for the lock, or . for another event.
 */
static struct diagnosis *diagnose(const char *words, uint32_t diverged_thread)
{
    static struct diagnosis diagnosis;
    struct trail *trail = trail_new(STEP_BITS);
    uint64_t events[THREADS] = {0};
    uint64_t turn = 0;
    uint32_t thread = 0;

    for (const char *letter = words; *letter; letter++) {
        const struct site *site = *letter == 'r'   ? &read_site
                                  : *letter == 'w' ? &write_site
                                  : *letter == ')' ? &exit_site
                                                   : &enter_site;
        bool is_event = !site_kind_is_plain(site->kind);

        if (*letter == ' ') {
            turn++;
        } else if (*letter >= '0' && *letter <= '9') {
            thread = *letter - '0';
        } else {
            trail_add(trail, (struct trail_step){.site = site,
                                                 .location = *letter == '.' ? 0
                                                             : is_event     ? LOCK
                                                                            : FIELD,
                                                 .moment = {turn, events[thread], 0, is_event},
                                                 .recorded_turn = turn,
                                                 .thread = thread});
            events[thread] += is_event;
        }
    }
    diagnosis_make(trail, diverged_thread, &diagnosis);
    trail_free(trail);
    return &diagnosis;
}

static void assert_moment(struct moment moment, uint64_t turn, uint64_t events, uint32_t repeats)
{
    assert_int_equal(moment.turn, turn);
    assert_int_equal(moment.events, events);
    assert_int_equal(moment.repeats, repeats);
}

static void a_write_is_deferred_past_the_first_read_that_saw_it(void **state)
{
    const struct diagnosis *diagnosis = diagnose("0.ww 1.r.r 2.", 1);

    (void)state;
    assert_int_equal(diagnosis->flip_count, 2);
    assert_moment(diagnosis->flips[0].deferred, 0, 1, 1);
    assert_moment(diagnosis->flips[0].awaited, 1, 1, 0);
    assert_false(diagnosis->flips[0].is_long);
    assert_true(diagnosis->flips[1].is_long);
    assert_int_equal(diagnosis->flips[1].last_turn, 2);
    assert_int_equal(diagnosis->field_count, 1);
    assert_string_equal(diagnosis->fields[0].member, "x");
}

static void each_late_read_of_the_diverging_thread_is_tried_but_not_those_of_a_spin(void **state)
{
    const struct diagnosis *diagnosis = diagnose("0.r.rrr 1.w", 0);

    (void)state;
    assert_int_equal(diagnosis->flip_count, 2);
    assert_moment(diagnosis->flips[0].deferred, 0, 2, 0);
    assert_moment(diagnosis->flips[1].deferred, 0, 1, 0);
}

static void ordered_accesses_and_turns_that_did_not_overlap_give_nothing(void **state)
{
    (void)state;
    assert_int_equal(diagnose("0(w) 1(r)", 1)->field_count, 0);
    assert_int_equal(diagnose("0.w 2. 0. 1.r", 1)->field_count, 0);
    assert_int_equal(diagnose("0.w 2. 1.r 0.", 1)->field_count, 1);
}

static void a_thread_that_depends_on_the_deferred_part_waits_with_it(void **state)
{
    const struct diagnosis *diagnosis = diagnose("0(w) 2.() 1.r", 1);

    (void)state;
    assert_int_equal(diagnosis->flips[0].follower_count, 1);
    assert_moment(diagnosis->flips[0].followers[0], 1, 1, 0);
}

static void a_race_that_cannot_be_flipped_is_still_named(void **state)
{
    const struct diagnosis *diagnosis = diagnose("0.w( 1(r", 1);

    (void)state;
    assert_int_equal(diagnosis->flip_count, 0);
    assert_int_equal(diagnosis->field_count, 1);

    diagnosis = diagnose("0.w 1......................................................................r", 1);
    assert_int_equal(diagnosis->flip_count, 0);
    assert_int_equal(diagnosis->field_count, 1);
}

/* Schedules */

static enum flip_result apply(void **state, const struct record *records, size_t count, struct flip *flip)
{
    struct manifest manifest = {.processors = 1};
    struct error error;

    manifest_add_builtin_sites(&manifest);
    for (uint32_t thread = 0; thread < THREADS; thread++)
        manifest_add_thread(&manifest, THREAD_NONE, "thread");
    records_write(scratch_path(state, "in.rws"), &manifest, records, count);
    manifest_free(&manifest);

    flat_site_set(&flip->deferred_site, &write_site);
    flat_site_set(&flip->awaited_site, &read_site);
    return flip_apply(scratch_path(state, "in.rws"), scratch_path(state, "out.rws"), flip, &error);
}

static void assert_flipped(void **state, const struct record *expected, size_t count)
{
    struct error error;
    struct record record;
    struct schedule_reader *reader = schedule_open(scratch_path(state, "out.rws"), &error);

    assert_works(reader);
    assert_int_equal(schedule_manifest(reader)->sites[DEFERRED].hash, write_site.hash);
    for (size_t i = 0; i < count; i++) {
        assert_works(schedule_next(reader, &record, &error));
        records_assert_equal(&record, &expected[i]);
    }
    schedule_close(reader);
}

static struct record checked(struct record record, uint32_t check)
{
    record.has_check = true;
    record.check = check;
    return record;
}

static void a_flip_splits_both_turns_and_adjusts_their_checks(void **state)
{
    const struct record records[] = {
        PAYLOAD(0, 3, "input", 5),
        checked(SWITCH(0, 5, SITE_NONE, 2), 100),
        checked(SWITCH(2, 9, SITE_NONE, THREAD_NONE), 200),
    };
    const struct record expected[] = {
        VALUE(0, 3, DEFERRED, 0),
        SWITCH(0, 4, DEFERRED, 2),
        VALUE(2, 6, AWAITED, 0),
        SWITCH(2, 7, RECORD_ANY_EVENT, 0),
        VALUE(0, 4, DEFERRED, 0),
        PAYLOAD(0, 5, "input", 5),
        checked(SWITCH(0, 7, SITE_NONE, 2), 100 + 2 * write_site.hash),
        checked(SWITCH(2, 10, SITE_NONE, THREAD_NONE), 200 + read_site.hash),
    };
    struct flip flip = {.deferred = {0, 3, 1, false}, .awaited = {1, 6, 0, false}, .last_turn = 1};

    assert_int_equal(apply(state, records, COUNT_OF(records), &flip), FLIP_WRITTEN);
    assert_flipped(state, expected, COUNT_OF(expected));
}

static void a_long_flip_holds_followers_to_the_end_of_its_last_turn(void **state)
{
    const struct record records[] = {
        SWITCH(0, 5, SITE_NONE, 3),
        SWITCH(3, 4, SITE_NONE, 2),
        SWITCH(2, 9, SITE_NONE, 1),
        SWITCH(1, 2, SITE_NONE, THREAD_NONE),
    };
    const struct record expected[] = {
        SWITCH(0, 3, DEFERRED, 3),  SWITCH(3, 2, RECORD_ANY_EVENT, 2),
        VALUE(2, 6, AWAITED, 0),    SWITCH(2, 10, SITE_NONE, 0),
        VALUE(0, 3, DEFERRED, 0),   SWITCH(0, 6, SITE_NONE, 3),
        SWITCH(3, 4, SITE_NONE, 1), SWITCH(1, 2, SITE_NONE, THREAD_NONE),
    };
    struct flip flip = {
        .deferred = {0, 3, 0, false},
        .awaited = {2, 6, 0, false},
        .followers = {{1, 2, 0, true}},
        .follower_count = 1,
        .is_long = true,
        .last_turn = 2,
    };

    assert_int_equal(apply(state, records, COUNT_OF(records), &flip), FLIP_WRITTEN);
    assert_flipped(state, expected, COUNT_OF(expected));
}

static void a_flip_may_not_reorder_output_or_a_start(void **state)
{
    struct record records[] = {
        VALUE(0, 4, SITE_OUTPUT, 2),
        SWITCH(0, 5, SITE_NONE, 2),
        VALUE(2, 1, SITE_OUTPUT, 8),
        SWITCH(2, 9, SITE_NONE, THREAD_NONE),
    };
    struct flip flip = {.deferred = {0, 3, 0, false}, .awaited = {1, 6, 0, false}, .last_turn = 1};

    assert_int_equal(apply(state, records, COUNT_OF(records), &flip), FLIP_REFUSED);
    records[0].site = SITE_THREAD_START;
    assert_int_equal(apply(state, records, COUNT_OF(records), &flip), FLIP_REFUSED);
    assert_false(file_exists(scratch_path(state, "out.rws")));
    records[0].site = SITE_VALUE;
    assert_int_equal(apply(state, records, COUNT_OF(records), &flip), FLIP_WRITTEN);
    flip.awaited.turn = 2;
    assert_int_equal(apply(state, records, COUNT_OF(records), &flip), FLIP_REFUSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_is_deferred_past_the_first_read_that_saw_it),
        cmocka_unit_test(each_late_read_of_the_diverging_thread_is_tried_but_not_those_of_a_spin),
        cmocka_unit_test(ordered_accesses_and_turns_that_did_not_overlap_give_nothing),
        cmocka_unit_test(a_thread_that_depends_on_the_deferred_part_waits_with_it),
        cmocka_unit_test(a_race_that_cannot_be_flipped_is_still_named),
        scratch_test(a_flip_splits_both_turns_and_adjusts_their_checks),
        scratch_test(a_long_flip_holds_followers_to_the_end_of_its_last_turn),
        scratch_test(a_flip_may_not_reorder_output_or_a_start),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
