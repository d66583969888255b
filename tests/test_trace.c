/* --trace, on a program that makes a known number of calls. */
#include "common/memory.h"
#include "report/method_times.h"
#include "tests/support/trial.h"
#include "timeline/reader.h"

#define PATTERN "--trace TracedCalls"

static const struct method_time *row_of(const struct method_times *times, const char *method)
{
    for (size_t i = 0; i < times->count; i++)
        if (strcmp(times->rows[i].method + strlen("TracedCalls."), method) == 0)
            return &times->rows[i];
    fail_msg("there is no row for %s", method);
    abort();
}

static void check_table(const char *schedule, enum timed_run run)
{
    struct method_times times;
    struct error error;

    assert_true(method_times_load(&times, schedule, run, &error));
    const struct method_time *work = row_of(&times, "work(String)");
    const struct method_time *fall = row_of(&times, "fall(long, String[])");
    const struct method_time *note = row_of(&times, "note(String)");
    const struct method_time *fibonacci = row_of(&times, "fibonacci(int)");

    assert_int_equal(fibonacci->calls, 2 * 150049);
    assert_int_equal(fibonacci->exceptions + note->exceptions + work->exceptions, 0);
    assert_int_equal(fall->calls, 60);
    assert_int_equal(fall->exceptions, 60);
    assert_int_equal(note->calls, 22);
    assert_int_equal(row_of(&times, "<init>(boolean)")->calls, 1);
    assert_int_equal(row_of(&times, "main(String[])")->unfinished, 1);
    /* No moment counts twice, however deep the recursion. */
    assert_int_equal(fibonacci->total_nanos, fibonacci->self_nanos);
    assert_int_equal(work->total_nanos,
                     work->self_nanos + fall->total_nanos + note->total_nanos + fibonacci->total_nanos);
    method_times_free(&times);
}

static void check_spans(const char *schedule)
{
    struct error error;
    struct timeline_reader *reader = timeline_open(schedule, &error);
    uint64_t entries = 0, exits = 0;

    assert_non_null(reader);
    for (const struct timeline_step *step; (step = timeline_next(reader));) {
        entries += step->op == OP_ENTER;
        exits += step->op == OP_EXIT && step->since.index && step->since.nanos <= step->nanos;
    }
    assert_true(timeline_check(reader, &error));
    assert_int_equal(entries, METHOD_TIMES_SPANS);
    assert_int_equal(exits, entries - 1);
    timeline_close(reader);
}

static void a_traced_recording_replays_untraced(struct trial *trial)
{
    const char *schedule = scratch_path(&trial->scratch, TRIAL_SCHEDULE);

    trial_replay(
        trial, 0,
        trial_run(trial, 0, "reweave record " PATTERN " -o " TRIAL_SCHEDULE " -- java[%s]", trial->line));
    check_table(schedule, TIMED_RECORDING);
    check_spans(schedule);
    assert_false(file_exists(scratch_path(&trial->scratch, TRIAL_SCHEDULE ".journal.timings")));
    assert_contains(trial_run(trial, 0, "reweave show --json shown.json " TRIAL_SCHEDULE)->out,
                    "TracedCalls.main(String[]), 1 unfinished");
    char *json = file_read(scratch_path(&trial->scratch, "shown.json"), NULL);
    assert_contains(json, "300098");
    free(json);
}

static void an_untraced_recording_replays_traced(struct trial *trial)
{
    struct process *recorded = trial_record(trial, 0);

    assert_string_equal(trial_run(trial, 0, "reweave replay " PATTERN " " TRIAL_SCHEDULE)->out,
                        recorded->out);
    check_table(scratch_path(&trial->scratch, TRIAL_SCHEDULE), TIMED_REPLAY);
    trial_run(trial, 0, "reweave replay --trace *.note --trace java.util.ArrayList.* " TRIAL_SCHEDULE);
    assert_contains(trial_run(trial, 0, "reweave show --events --thread other " TRIAL_SCHEDULE)->out,
                    "TracedCalls.note(String)");
}

int main(int count, char **arguments)
{
    TRIALS_ADD_ONCE(a_traced_recording_replays_untraced, "TracedCalls", NULL);
    TRIALS_ADD_ONCE(an_untraced_recording_replays_traced, "TracedCalls", NULL);
    return trials_run(count > 1 ? arguments[1] : NULL);
}
