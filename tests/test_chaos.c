/* record --chaos: the choice of delays, and a real JVM. An argument picks the latter's tests. */
#include "tests/support/example.h"
#include "tests/support/trial.h"

#include "common/clock.h"
#include "recorder/chaos.h"

enum {
    SEEDS = 50,
    THREADS = 4,
    LONGEST_MILLIS = 64,
};

static int64_t time_so_far;

static int64_t now(void)
{
    return time_so_far;
}

/* However many sites there are, and although no time passes but in the delays. */
static void delays_keep_to_their_share_of_the_time(void **state)
{
    enum {
        SITES = 20000
    };

    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        time_so_far = 0;
        struct chaos *chaos = chaos_new(seed, now);

        for (site_id site = 0; site < SITES; site++)
            time_so_far += chaos_delay(chaos, site % THREADS, site);
        assert_in_range(time_so_far / NANOS_PER_MILLI, 2 * CHAOS_ALLOWANCE_MILLIS,
                        2 * (CHAOS_ALLOWANCE_MILLIS + LONGEST_MILLIS));
        chaos_free(chaos);
    }
}

static void a_hot_site_is_delayed_seldom(void **state)
{
    enum {
        VISITS = 100000,
        MOST_DELAYS = 150
    };

    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct chaos *chaos = chaos_new(seed, now);
        int delays = 0;

        for (int visit = 0; visit < VISITS; visit++, time_so_far += NANOS_PER_SECOND)
            delays += chaos_delay(chaos, visit % THREADS, SITE_FIRST_REWRITTEN) > 0;
        assert_in_range(delays, 1, MOST_DELAYS);
        chaos_free(chaos);
    }
}

/* The program fails only if a thread is overtaken between two reads of plain fields. */
static void finds_a_failure_that_replays_unmended(struct trial *trial)
{
    file_write_text(scratch_path(&trial->scratch, "reweave.yaml"), "record: {chaos: true}");
    trial_run(trial, 1, "reweave record --until-failure 200 -o " TRIAL_SCHEDULE " -- java[%s]", trial->line);

    const struct process *replayed = trial_run(trial, 1, "reweave replay " TRIAL_SCHEDULE);
    assert_contains(replayed->err, "reproduced an uncaught exception");
    assert_null(strstr(replayed->err, "mended"));
}

static void a_library_replays(struct trial *trial)
{
    trial_replay(
        trial, 0,
        trial_run(trial, 0, "reweave record --chaos -o " TRIAL_SCHEDULE " -- java[%s]", trial->line));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(delays_keep_to_their_share_of_the_time),
        cmocka_unit_test(a_hot_site_is_delayed_seldom),
    };

    TRIALS_ADD_ONCE(finds_a_failure_that_replays_unmended, "OptimisticTableResize", NULL);
    TRIALS_ADD_ONCE(a_library_replays, "-XX:TieredStopAtLevel=1 GuavaCacheOverH2", NULL);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return trials_run(argc > 1 ? argv[1] : NULL) || failures;
}
