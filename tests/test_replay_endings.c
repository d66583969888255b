/* Runs that fail, are cut short or leave their schedule, on every JDK. An argument picks tests. */
#include "tests/support/example.h"
#include "tests/support/records.h"
#include "tests/support/trial.h"

#include "common/memory.h"

#include <signal.h>
#include <unistd.h>

enum {
    MOST_PHRASES = 6
};

/* A line, and what reweave must say of it. */
struct reported {
    const char *line;
    const char *phrases[MOST_PHRASES];
};

static const struct reported FAILURES[] = {
    {"-Xcheck:jni FailsSometimes exception",
     {"an uncaught exception in thread \"worker\": java.lang.IllegalStateException: a negative ticket"}},
    {"FailsSometimes exit", {"reproduced", "status 7"}},
    {"-Xcheck:jni Deadlocks monitors",
     {"reproduced a deadlock",
      "\"left\" waits to lock a java.util.concurrent.locks.ReentrantLock, held by \"right\"",
      "\"right\" waits to lock a java.util.concurrent.locks.ReentrantLock, held by \"left\"",
      "at Deadlocks.enter(Deadlocks.java:"}},
    {"-Xcheck:jni Deadlocks locks",
     {"reproduced a deadlock",
      "\"left\" is parked on a java.util.concurrent.locks.ReentrantLock$NonfairSync, held by \"right\"",
      "\"right\" is parked on a java.util.concurrent.locks.ReentrantLock$NonfairSync, held by \"left\""}},
    {"-Xcheck:jni VirtualDeadlock",
     {"reproduced a deadlock", "\"west\" waits to lock a java.lang.Object, held by \"east\""}},
    {"Deadlocks wakeup", {"reproduced a deadlock", "\"left\" waits to be notified on class Deadlocks"}},
    {"Deadlocks classes",
     {"reproduced a deadlock", "\"left\" waits for the initialisation of Deadlocks$Right",
      "\"right\" waits for the initialisation of Deadlocks$Left"}},
};

/* Each of these is given the schedule of "Strays nothing". */
static const struct reported DIVERGENCES[] = {
    {"MonitorLedger", {"left the schedule", "expected: ", "seen: "}},
    {"Strays lock",
     {"thread \"wanderer\" left the schedule", "expected: nano-time at Strays.stray(Strays.java:",
      "seen:     monitor-enter at Strays.stray(Strays.java:23)"}},
    {"Strays block", {"thread \"wanderer\"", "while the thread is blocked", "at Strays$Loader.loadClass("}},
    {"Strays spin", {"thread \"wanderer\"", "while the thread keeps running", "at Strays$Loader.loadClass("}},
};

static void assert_reported(const struct trial *trial, const struct process *process)
{
    const struct reported *row = trial->row;

    for (const char *const *phrase = row->phrases; *phrase; phrase++)
        assert_contains(process->err, *phrase);
}

static void a_failure_is_found_and_reproduced(struct trial *trial)
{
    trial_run(trial, 1, "reweave record --until-failure 100 -o " TRIAL_SCHEDULE " -- java[%s]", trial->line);

    const struct process *replayed = trial_run(trial, 1, "reweave replay " TRIAL_SCHEDULE);
    const char *all_runs = trial->processes[0].out;

    assert_reported(trial, replayed);
    assert_in_range(strlen(replayed->out), 1, strlen(all_runs));
    assert_string_equal(all_runs + strlen(all_runs) - strlen(replayed->out), replayed->out);
    assert_null(strcasestr(all_runs, "warning"));
}

static void a_divergence_is_reported(struct trial *trial)
{
    trial_run(trial, 0, "reweave record -o " TRIAL_SCHEDULE " -- java[Strays nothing]");
    assert_reported(trial, trial_run(trial, 3, "reweave replay " TRIAL_SCHEDULE " -- java[%s]", trial->line));
}

/* Gives each of the first two threads that the program starts the other's turns, and so its acquisitions. */
static void swap_threads(const char *path)
{
    enum {
        FIRST = THREAD_SHUTDOWN + 1,
        SECOND
    };
    struct error error;
    struct schedule_reader *reader = schedule_open(path, &error);
    struct schedule_writer *writer = schedule_create(path, &error);
    struct record record;
    int swapped = 0;

    assert_works(reader && writer);
    do {
        assert_works(schedule_next(reader, &record, &error));
        if (record.type == RECORD_VALUE && record.site == SITE_THREAD_START && record.value <= SECOND) {
            record.value = record.value == FIRST ? SECOND : FIRST;
            swapped++;
        }
        assert_works(schedule_append(writer, &record, &error));
    } while (record.type != RECORD_SWITCH || record.next != THREAD_NONE);
    assert_works(schedule_finish(writer, schedule_manifest(reader), &error));
    schedule_close(reader);
    assert_int_equal(swapped, 2);
}

static void swapped_acquisitions_diverge(struct trial *trial)
{
    trial_record(trial, 0);
    swap_threads(scratch_path(&trial->scratch, TRIAL_SCHEDULE));
    assert_contains(trial_run(trial, 3, "reweave replay " TRIAL_SCHEDULE)->err, "left the schedule");
}

static void replays_up_to(struct trial *trial, int signal, int status)
{
    enum {
        SHELL_SIGNAL_BASE = 128
    };
    static const char LAST_SURE_LINE[] = "line 200 from";
    struct process *recorded =
        trial_start(trial, "reweave record -o " TRIAL_SCHEDULE " -- java[%s]", trial->line);

    assert_true(process_await_output(recorded, LAST_SURE_LINE));
    char *text = file_read(scratch_path(&trial->scratch, "pid"), NULL);
    pid_t jvm = (pid_t)strtol(text, NULL, 10);
    free(text);
    assert_int_equal(getsid(jvm), recorded->pid);
    kill(signal == SIGKILL ? jvm : recorded->pid, signal);
    process_wait(recorded);
    process_assert_status(recorded, SHELL_SIGNAL_BASE + signal);

    /* The recording and the output need not stop at the same line. */
    const struct process *replayed = trial_run(trial, status, "reweave replay " TRIAL_SCHEDULE);
    assert_contains(replayed->err, "as far as the recording goes");
    assert_contains(replayed->out, LAST_SURE_LINE);
    assert_memory_equal(replayed->out, recorded->out, strnlen(recorded->out, strlen(replayed->out)));
}

static void a_killed_run_replays(struct trial *trial)
{
    replays_up_to(trial, SIGKILL, 0);
}

/* Here the JVM exits by itself, with a status that counts as a failure. */
static void a_terminated_run_replays(struct trial *trial)
{
    replays_up_to(trial, SIGTERM, 1);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < COUNT_OF(FAILURES); i++)
        TRIALS_ADD(a_failure_is_found_and_reproduced, FAILURES[i].line, &FAILURES[i]);
    for (size_t i = 0; i < COUNT_OF(DIVERGENCES); i++)
        TRIALS_ADD(a_divergence_is_reported, DIVERGENCES[i].line, &DIVERGENCES[i]);
    TRIALS_ADD(swapped_acquisitions_diverge, "MonitorLedger", NULL);
    TRIALS_ADD(a_killed_run_replays, "NeverEnds", NULL);
    TRIALS_ADD(a_terminated_run_replays, "NeverEnds", NULL);
    return trials_run(argc > 1 ? argv[1] : NULL);
}
