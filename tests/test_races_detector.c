/* The race detector, on small cases and against a plain model of happens-before. */
#include "races/detector.h"
#include "races/happens_before.h"
#include "tests/support/dice.h"
#include "tests/support/test.h"

enum {
    LOCATION_BITS = 12,
    FIELD = 1000,
    LOCK = 2000,
    /* For the random runs. */
    SEEDS = 500,
    STEPS = 60,
    THREADS = 4,
    FIELDS = 3,
    LOCKS = 2,
};

static int setup(void **state)
{
    *state = race_detector_new(LOCATION_BITS);
    return 0;
}

static int teardown(void **state)
{
    race_detector_free(*state);
    return 0;
}

static bool races(void **state, uint32_t thread, bool writes)
{
    struct race_access earlier;

    return race_check(*state, RACE_FIELDS, FIELD, writes, (struct race_access){.thread = thread}, &earlier);
}

static void a_race_gives_the_earlier_access(void **state)
{
    struct race_access earlier;

    assert_false(race_check(*state, RACE_FIELDS, FIELD, true, (struct race_access){0, 70, 5}, &earlier));
    assert_true(race_check(*state, RACE_FIELDS, FIELD, false, (struct race_access){1, 71, 6}, &earlier));
    assert_int_equal(earlier.thread, 0);
    assert_int_equal(earlier.site, 70);
    assert_int_equal(earlier.when, 5);
}

static void reads_race_only_with_writes(void **state)
{
    assert_false(races(state, 0, false));
    assert_false(races(state, 1, false));
    assert_true(races(state, 1, true));
    assert_false(races(state, 1, true));
}

static void a_monitor_orders_only_what_came_before_its_exit(void **state)
{
    assert_false(races(state, 0, true));
    happens_before_step(*state, 0, SITE_MONITOR_EXIT, LOCK);
    happens_before_step(*state, 1, SITE_MONITOR_ENTER, LOCK);
    assert_false(races(state, 1, true));
    happens_before_step(*state, 1, SITE_MONITOR_EXIT, LOCK);
    assert_false(races(state, 1, true));
    happens_before_step(*state, 0, SITE_MONITOR_ENTER, LOCK);
    assert_true(races(state, 0, false));
}

static void a_start_and_a_join_order_accesses(void **state)
{
    assert_false(races(state, 0, true));
    happens_before_start(*state, 0, 2);
    happens_before_begin(*state, 2, false);
    assert_false(races(state, 2, true));
    happens_before_step(*state, 2, SITE_THREAD_END, LOCK);
    happens_before_step(*state, 0, SITE_THREAD_ALIVE, LOCK);
    assert_false(races(state, 0, false));
    happens_before_begin(*state, 1, true);
    assert_false(races(state, 1, false));
}

static void a_reset_forgets_accesses(void **state)
{
    assert_false(races(state, 0, true));
    race_detector_reset(*state);
    assert_false(races(state, 1, true));
}

/* The model keeps, for each thread and lock, the set of steps that it comes after. */
struct model {
    uint64_t threads[THREADS];
    uint64_t locks[LOCKS];
    /* Sets of steps, by field. */
    uint64_t accesses[FIELDS];
    uint64_t writes[FIELDS];
    /* After a race the detector keeps only the later access, and so may miss the next. */
    bool has_raced[FIELDS];
};

/* Returns true if the detector reports a race. */
static bool check_access(struct race_detector *detector, struct model *model, struct dice *dice,
                         uint32_t thread, unsigned step, bool is_exact)
{
    uint32_t field = dice_below(dice, FIELDS);
    bool writes = dice_below(dice, 3) == 0;
    uint64_t rivals = (writes ? model->accesses[field] : model->writes[field]) & ~model->threads[thread];
    struct race_access earlier;
    bool found = race_check(detector, RACE_FIELDS, FIELD + field, writes,
                            (struct race_access){thread, 0, step}, &earlier);

    if (found)
        assert_true(rivals >> earlier.when & 1);
    else if (is_exact && !model->has_raced[field])
        assert_int_equal(rivals, 0);
    model->has_raced[field] |= found;
    model->threads[thread] |= UINT64_C(1) << step;
    model->accesses[field] |= UINT64_C(1) << step;
    model->writes[field] |= (uint64_t)writes << step;
    return found;
}

/* With `is_exact`, the first race on each field must be found as well. */
static void check_random_runs(struct race_detector *detector, uint32_t threads, bool is_exact)
{
    unsigned found = 0;

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct dice dice = {.seed = seed};
        struct model model = {0};

        race_detector_reset(detector);
        for (unsigned step = 0; step < STEPS; step++) {
            uint32_t thread = dice_below(&dice, threads);
            uint32_t lock = dice_below(&dice, LOCKS);
            uint32_t action = dice_below(&dice, 5);

            if (action == 0) {
                found += check_access(detector, &model, &dice, thread, step, is_exact);
            } else if (action % 2) {
                race_release(detector, thread, LOCK + lock);
                model.locks[lock] |= model.threads[thread];
            } else {
                race_acquire(detector, thread, LOCK + lock);
                model.threads[thread] |= model.locks[lock];
            }
        }
    }
    assert_true(found > 0);
}

static void two_threads_agree_exactly_with_the_model(void **state)
{
    check_random_runs(*state, 2, true);
}

static void many_threads_get_no_invented_race(void **state)
{
    check_random_runs(*state, THREADS, false);
}

static void a_full_table_invents_no_race(void **state)
{
    race_detector_free(*state);
    *state = race_detector_new(1);
    check_random_runs(*state, THREADS, false);
}

#define detector_test(test) cmocka_unit_test_setup_teardown(test, setup, teardown)

int main(void)
{
    const struct CMUnitTest tests[] = {
        detector_test(a_race_gives_the_earlier_access),
        detector_test(reads_race_only_with_writes),
        detector_test(a_monitor_orders_only_what_came_before_its_exit),
        detector_test(a_start_and_a_join_order_accesses),
        detector_test(a_reset_forgets_accesses),
        detector_test(two_threads_agree_exactly_with_the_model),
        detector_test(many_threads_get_no_invented_race),
        detector_test(a_full_table_invents_no_race),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
