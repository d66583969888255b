/* reweave explore and shrink, with a fake JVM: budgets, the jobs' JVMs, confirming a failure, and reports. */
#include "tests/support/cli_fixture.h"

#include "common/memory.h"
#include "common/outcome.h"
#include "tests/support/fake_search.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRUST_LIST "state/reweave/trusted"
#define JSON "result.json"

#define EXPLORE(status, ...) REWEAVE(status, "explore", "--json", JSON, __VA_ARGS__)
/* One job, with a budget that does not depend on the machine's speed. */
#define EXPLORE_FIVE(status, ...)                                                                            \
    EXPLORE(status, "--jobs=1", "--schedules=5", "--", "java", "Main", "log", __VA_ARGS__)

/* The second schedule of a searching JVM deadlocks. */
#define HINTS_AT_DEADLOCK "search:schedules=2", "search:verdict=deadlock"
#define REPLAYS_DEADLOCK "replay:verdict=deadlock"

static size_t count_in(const char *text, const char *part)
{
    size_t count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static size_t count_in_log(void **state, const char *part)
{
    char *log = file_read(scratch_path(state, FAKE_SEARCH_LOG), NULL);
    size_t count = count_in(log, part);

    free(log);
    return count;
}

#define assert_logged(part) cli_assert_file_contains(state, FAKE_SEARCH_LOG, part)
#define assert_json(part) cli_assert_file_contains(state, JSON, part)

static struct process *run_with(void **state, int status, const char *variable, const char *const *words)
{
    struct process *run = cli_start(state, WORDS("env", variable), words, NULL);

    process_wait(run);
    process_assert_status(run, status);
    return run;
}

static void a_pass_gives_the_totals_and_leaves_no_file(void **state)
{
    const struct process *run =
        EXPLORE(0, "--jobs=3", "--schedules=10", "--seed=0", "--", "java", "Main", "log", "print=noise");

    assert_contains(run->err, "no failure in 10 schedules");
    assert_contains(run->err, "with seed 0");
    assert_null(strstr(run->err, "noise"));
    assert_string_equal(run->out, "");
    assert_logged("search job=0 from=0 count=4 hint=0 in=0 core=0 portfolio seed=0 ");
    assert_logged("search job=1 from=0 count=3 hint=0 in=0 core=1 ");
    assert_logged("search job=2 from=0 count=3 ");
    assert_json("\"outcome\": \"pass\"");
    assert_json("\"schedules\": 10");
    assert_false(cli_has_file(state, "Main.rws"));
}

static void no_job_is_left_without_a_schedule(void **state)
{
    EXPLORE(0, "--jobs=8", "--schedules=2", "--", "java", "log");
    assert_int_equal(count_in_log(state, "search job="), 2);
}

static void options_reach_the_agent(void **state)
{
    const struct process *run =
        EXPLORE(0, "--schedules=9", "--jobs=4", "--strategy=systematic", "--max-preemptions=0", "--seed=7",
                "--shard=2/3", "--fail-on-race", "--clock-jump=0", "--no-spurious-wakeups", "--no-shrink",
                "--processors=2", "--fields=A.*", "--", "java", "-da", "log", "schedules=3",
                "ending=exhausted", "coverage=every schedule passed");

    assert_int_equal(count_in_log(state, "search job="), 1);
    assert_logged("systematic seed=7 shard=1 bound=0 shrink=0 jump=0 spurious=0 races=1 fields=1 "
                  "-XX:ActiveProcessorCount=2 ");
    assert_logged(" -ea -da\n");
    assert_contains(run->err, "every schedule passed");
    assert_json("\"coverage\": \"every schedule passed\"");
}

static void a_failure_is_confirmed_replayed_and_reported(void **state)
{
    const struct process *run =
        EXPLORE_FIVE(EXIT_FAILED, HINTS_AT_DEADLOCK, "search:race=A.x", "fresh:deadlock", "fresh:race=A.x",
                     "fresh:race=B.y", "fresh:preemptions=1", "fresh:story=main is preempted",
                     "fresh:print=noise", REPLAYS_DEADLOCK, "replay:print=last \033[2Jwords");

    assert_logged("shrink=1000 jump=1000 spurious=1 races=0");
    assert_logged("\nconfirm job=0 from=0 count=1 hint=1 ");
    assert_contains(run->err, "failed with a deadlock");
    assert_contains(run->err, "\nlast \\x1b[2Jwords\n");
    assert_null(strstr(run->err, "noise"));
    assert_contains(run->err, FAKE_JAVA_MESSAGE);
    assert_contains(run->err, "1 preemption:\nreweave:   main is preempted\n");
    assert_contains(run->err, "2 data races:\nreweave:   A.x\nreweave:   B.y\n");
    assert_contains(run->err, "found after 2 schedules");
    assert_contains(run->err, "reweave replay Main.rws\n");
    assert_json("\"outcome\": \"deadlock\"");
    assert_json("\"file\": \"Main.rws\"");
    assert_json("\"preemptions\": 1");
    assert_json("\"search_seconds\": ");
    REWEAVE(EXIT_FAILED, "replay", "Main.rws");
}

static void the_stored_command_has_assertions_and_no_tuning(void **state)
{
    EXPLORE_FIVE(EXIT_FAILED, HINTS_AT_DEADLOCK, "deadlock", REPLAYS_DEADLOCK);
    const char *shown = REWEAVE(0, "show", "Main.rws")->out;

    assert_contains(shown, "=4 -ea Main ");
    assert_contains(shown, "explored");
    assert_int_equal(count_in_log(state, "-XX:+UseSerialGC"), 1);
}

static void the_users_collector_is_left_alone(void **state)
{
    EXPLORE(0, "--schedules=1", "--", "java", "-XX:+UseG1GC", "log");
    assert_logged("-XX:-UsePerfData");
    run_with(state, 0, FAKE_JAVA_COLLECTOR "=G1", WORDS("explore", "--schedules=1", "--", "java", "log"));
    assert_int_equal(count_in_log(state, "search job="), 2);
    assert_int_equal(count_in_log(state, "-XX:+UseSerialGC"), 0);
}

static void a_nonzero_exit_is_a_failure(void **state)
{
    const struct process *run = EXPLORE_FIVE(EXIT_FAILED, "search:verdict=exit", "exit=42");

    assert_contains(run->err, "failed with exit status 42");
    assert_json("\"outcome\": \"exit\"");
}

static void the_exit_status_after_an_explored_exception_does_not_count(void **state)
{
    EXPLORE_FIVE(EXIT_FAILED, "search:verdict=exception", "exception=Boom", "fresh:exit=1");
    const struct process *replay = REWEAVE(EXIT_FAILED, "replay", "Main.rws");

    assert_contains(replay->err, "reproduced an uncaught exception");
    assert_null(strstr(replay->err, "cut short"));
}

static void a_failure_stops_the_other_jobs(void **state)
{
    const struct process *run =
        EXPLORE(EXIT_FAILED, "--jobs=2", "--schedules=1000", "--", "java", "search:job=0:race=A.x",
                "search:job=0:schedules=7", "search:job=0:touch=started", "search:job=0:until-stop",
                "search:job=0:touch=stopped", "search:job=1:until-file=started", "search:job=1:shrinking",
                "search:job=1:until-file=stopped", "search:job=1:schedules=2",
                "search:job=1:verdict=deadlock", "deadlock", REPLAYS_DEADLOCK);

    assert_contains(run->err, "found after 9 schedules");
    assert_contains(run->err, "A.x");
}

static void a_hint_is_varied_until_it_fails(void **state)
{
    EXPLORE_FIVE(EXIT_FAILED, HINTS_AT_DEADLOCK, "confirm:from=2:deadlock", REPLAYS_DEADLOCK);
    assert_int_equal(count_in_log(state, "confirm job="), 3);
}

static void a_lost_hint_leaves_the_budget_to_fresh_jvms(void **state)
{
    const struct process *run =
        EXPLORE_FIVE(EXIT_FAILED, HINTS_AT_DEADLOCK, "once:from=3:deadlock", REPLAYS_DEADLOCK);

    assert_contains(run->err, "did not come back");
    assert_logged("once job=0 from=2 count=1 hint=1 ");
    assert_int_equal(count_in_log(state, "once job="), 2);
}

static void a_rare_failure_is_searched_for_again(void **state)
{
    EXPLORE(EXIT_DIVERGED, "--jobs=1", "--schedules=50", "--", "java", "Main", "log", "search:schedules=12",
            "search:verdict=deadlock");
    assert_int_equal(count_in_log(state, "search job="), 4);
    assert_int_equal(count_in_log(state, "once job="), 2);
}

static void a_failure_that_never_comes_back_exits_3(void **state)
{
    const struct process *run = EXPLORE_FIVE(EXIT_DIVERGED, HINTS_AT_DEADLOCK);

    assert_contains(run->err, "a failure was seen that would not replay: " FAKE_JAVA_MESSAGE);
    assert_int_equal(count_in_log(state, "once job="), 3);
    assert_json("\"outcome\": \"diverged\"");
    assert_false(cli_has_file(state, "Main.rws"));
}

static void a_schedule_that_diverges_is_not_kept(void **state)
{
    file_write_text(scratch_path(state, "old.rws"), "older");
    const struct process *run = EXPLORE(EXIT_DIVERGED, "-o", "old.rws", "--jobs=1", "--schedules=3", "--",
                                        "java", HINTS_AT_DEADLOCK, "deadlock", "replay:verdict=diverged");

    assert_contains(run->err, "the last replay diverged");
    cli_assert_file_contains(state, "old.rws", "older");
    assert_false(cli_has_file(state, "old.rws.draft"));
}

static void a_failure_outlives_a_jvm_that_dies_shrinking_it(void **state)
{
    const struct process *run = EXPLORE_FIVE(EXIT_DIVERGED, "search:shrinking", "search:raise=9");

    assert_contains(run->err, "would not replay");
}

static void a_new_jvm_takes_over_where_the_last_ended(void **state)
{
    EXPLORE_FIVE(0, "from=0:schedules=2", "from=0:ending=new-jvm", "from=2:schedules=0",
                 "from=2:ending=new-jvm");
    assert_logged("search job=0 from=2 count=3 hint=1 ");
    assert_logged("search job=0 from=3 count=2 hint=1 ");
    assert_json("\"schedules\": 4");
}

static void leaking_state_gives_every_job_fresh_jvms(void **state)
{
    const struct process *run =
        EXPLORE(0, "--jobs=2", "--schedules=6", "--", "java", "log", "search:schedules=0",
                "search:job=0:ending=leaks", "search:job=1:until-stop");

    assert_int_equal(count_in(run->err, "keeps state from one schedule to the next"), 1);
    assert_int_equal(count_in_log(state, "once job=0"), 3);
    assert_int_equal(count_in_log(state, "once job=1"), 3);
    assert_json("\"schedules\": 6");
}

static void a_crashed_search_is_retried_in_a_fresh_jvm(void **state)
{
    const struct process *run = EXPLORE_FIVE(EXIT_FAILED, "search:schedules=1", "search:raise=9", "exit=4");

    assert_contains(run->err, "a searching JVM ended with status 137");
    assert_logged("once job=0 from=1 ");
    assert_int_equal(count_in_log(state, "confirm job="), 0);
}

static void races_fail_only_on_request(void **state)
{
    const struct process *run = EXPLORE(0, "--jobs=2", "--schedules=2", "--", "java", "race=A.x");

    assert_contains(run->err, "1 data race:\nreweave:   A.x\n");
    EXPLORE(EXIT_FAILED, "--fail-on-race", "--schedules=1", "--", "java", "race=A.x");
    run = EXPLORE(EXIT_FAILED, "--fail-on-race", "--schedules=1", "--", "java", "Main", "race=A.x",
                  "search:verdict=exception");
    assert_contains(run->err, "failed with a data race");
    assert_true(cli_has_file(state, "Main.rws"));
}

static void a_program_that_cannot_start_is_no_failure(void **state)
{
    const char *complaint = "print=Error: Could not find or load main class Main";
    char *late_complaint = memory_format("fresh:%s", complaint);

    assert_contains(EXPLORE(EXIT_TROUBLE, "--", "java", "loaded", "print=bad option", "exit=1")->err,
                    "\nbad option\n");
    assert_contains(EXPLORE_FIVE(EXIT_TROUBLE, complaint, "exit=1")->err, "Could not find");

    const struct process *run = EXPLORE_FIVE(EXIT_TROUBLE, "search:verdict=exit", late_complaint, "exit=1");
    assert_contains(run->err, "Could not find");
    assert_null(strstr(run->err, "a failure was seen"));
    assert_false(cli_has_file(state, "Main.rws"));
    free(late_complaint);
}

static void an_escaped_thread_is_no_pass(void **state)
{
    const struct process *run = EXPLORE_FIVE(EXIT_TROUBLE, "verdict=error");

    assert_contains(run->err, FAKE_JAVA_MESSAGE);
    assert_null(strstr(run->err, "no failure"));
}

static void a_search_that_finishes_no_schedule_is_no_pass(void **state)
{
    assert_contains(EXPLORE(EXIT_TROUBLE, "--time=0.05", "--", "java", "until-stop")->err, "no schedule ran");
    assert_contains(EXPLORE(EXIT_TROUBLE, "--time=0.2", "--", "java", "hang")->err, "no schedule ran");
}

/* The fake reports before it waits, so the time limit only has to outlast its start. */
static void the_time_limit_ends_the_search(void **state)
{
    EXPLORE(0, "--time=2", "--jobs=1", "--", "java", "schedules=3", "unfinished=1999", "until-stop");
    assert_json("\"schedules\": 3");

    const struct process *run = EXPLORE(EXIT_TROUBLE, "--time=2", "--jobs=1", "--", "java", "schedules=3",
                                        "unfinished=2000", "until-stop");
    assert_contains(run->err, "may never end");
}

static void ctrl_c_prints_the_summary_and_ends_by_the_signal(void **state)
{
    pid_t pid;
    int status;

    assert_int_equal(setenv("TERM", "xterm", 1), 0);
    int terminal = cli_start_on_terminal(
        state,
        WORDS("explore", "--jobs=1", "--schedules=99", "--", "java", "Main", "schedules=3", "until-stop"),
        &pid);

    cli_await_on_terminal(terminal, "3 schedules in ");
    assert_int_equal(write(terminal, "\003", 1), 1);
    assert_contains(cli_await_on_terminal(terminal, "was interrupted"), "\033[Kreweave: ran 3 schedules");
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    assert_false(cli_has_file(state, "Main.rws"));
    close(terminal);
}

static void no_temporary_file_is_left(void **state)
{
    const char *folder = scratch_path(state, "tmp");

    run_with(state, EXIT_TROUBLE, "TMPDIR=tmp", WORDS("explore", "--schedules=1", "--", "java"));
    assert_int_equal(mkdir(folder, S_IRWXU), 0);
    run_with(state, EXIT_FAILED, "TMPDIR=tmp",
             WORDS("explore", "--schedules=1", "--", "java", "search:verdict=exit", "exit=2"));
    assert_int_equal(rmdir(folder), 0);
}

static void near_takes_its_settings_from_the_schedule(void **state)
{
    REWEAVE(0, "record", "-o", "a.rws", "--fields=A.*", "--", "java", "search:log");
    EXPLORE(0, "--near", "a.rws", "--schedules=1");
    assert_logged("near job=0 from=0 count=1 hint=0 in=1 ");
    assert_logged("fields=1 -XX:ActiveProcessorCount=5 ");
    assert_logged(" -ea\n");
}

static void a_strangers_command_needs_trust_and_is_not_remembered(void **state)
{
    REWEAVE(2, "record", "-o", "a.rws", "--", "java", "search:verdict=exit", "exit=2");
    assert_int_equal(unlink(scratch_path(state, TRUST_LIST)), 0);
    EXPLORE(EXIT_TROUBLE, "--near", "a.rws");
    REWEAVE(EXIT_TROUBLE, "shrink", "a.rws");
    assert_contains(EXPLORE(EXIT_FAILED, "--near", "a.rws", "--trust", "-o", "b.rws")->err,
                    "replay b.rws --trust");
    REWEAVE(0, "shrink", "a.rws", "--trust");
    assert_false(cli_has_file(state, TRUST_LIST));
}

static void shrink_writes_a_new_file(void **state)
{
    REWEAVE(0, "record", "--", "java", "Main", "log", "exception=Boom: 1", "search:verdict=exception",
            "preemptions=2");
    const struct process *run = REWEAVE(0, "shrink", "Main.rws", "--time=60", "--json", JSON);

    assert_contains(run->err, "wrote Main-2.rws; preemptions: 12 before, 2 after");
    assert_logged("\nshrink job=0 from=0 count=0 hint=0 in=1 ");
    assert_logged(" shrink=30000 ");
    assert_int_equal(count_in_log(state, "-ea"), 0);
    assert_json("\"preemptions\": 2");
    assert_contains(REWEAVE(0, "show", "Main.rws")->out, "recorded");

    REWEAVE(0, "shrink", "Main-2.rws", "-o", "again.rws");
    assert_int_equal(count_in(REWEAVE(0, "show", "again.rws")->out, "ActiveProcessorCount"), 1);
}

static void shrink_refuses_a_passing_schedule(void **state)
{
    REWEAVE(0, "record", "-o", "a.rws", "--", "java");
    assert_contains(REWEAVE(EXIT_TROUBLE, "shrink", "a.rws")->err, "no failure to shrink");
}

#define SHRINK(status, ...)                                                                                  \
    REWEAVE(status, "shrink", "a.rws", "-o", "b.rws", "--time=2", "--", "java", __VA_ARGS__)

static void shrink_accepts_only_the_same_failure(void **state)
{
    REWEAVE(0, "record", "-o", "a.rws", "--", "java", "exception=Boom: 1");
    assert_contains(SHRINK(EXIT_DIVERGED, "Main")->err, "could not be had again");
    assert_contains(SHRINK(EXIT_DIVERGED, "search:verdict=exception", "exception=Boomerang")->err,
                    "Boomerang");
    assert_false(cli_has_file(state, "b.rws"));
    SHRINK(0, "search:verdict=exception", "exception=Boom: 2");

    REWEAVE(2, "record", "-o", "a.rws", "--", "java", "exit=2");
    SHRINK(EXIT_DIVERGED, "search:verdict=exit", "exit=3");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cli_test(a_pass_gives_the_totals_and_leaves_no_file),
        cli_test(no_job_is_left_without_a_schedule),
        cli_test(options_reach_the_agent),
        cli_test(a_failure_is_confirmed_replayed_and_reported),
        cli_test(the_stored_command_has_assertions_and_no_tuning),
        cli_test(the_users_collector_is_left_alone),
        cli_test(a_nonzero_exit_is_a_failure),
        cli_test(the_exit_status_after_an_explored_exception_does_not_count),
        cli_test(a_failure_stops_the_other_jobs),
        cli_test(a_hint_is_varied_until_it_fails),
        cli_test(a_lost_hint_leaves_the_budget_to_fresh_jvms),
        cli_test(a_rare_failure_is_searched_for_again),
        cli_test(a_failure_that_never_comes_back_exits_3),
        cli_test(a_schedule_that_diverges_is_not_kept),
        cli_test(a_failure_outlives_a_jvm_that_dies_shrinking_it),
        cli_test(a_new_jvm_takes_over_where_the_last_ended),
        cli_test(leaking_state_gives_every_job_fresh_jvms),
        cli_test(a_crashed_search_is_retried_in_a_fresh_jvm),
        cli_test(races_fail_only_on_request),
        cli_test(a_program_that_cannot_start_is_no_failure),
        cli_test(an_escaped_thread_is_no_pass),
        cli_test(a_search_that_finishes_no_schedule_is_no_pass),
        cli_test(the_time_limit_ends_the_search),
        cli_test(ctrl_c_prints_the_summary_and_ends_by_the_signal),
        cli_test(no_temporary_file_is_left),
        cli_test(near_takes_its_settings_from_the_schedule),
        cli_test(a_strangers_command_needs_trust_and_is_not_remembered),
        cli_test(shrink_writes_a_new_file),
        cli_test(shrink_refuses_a_passing_schedule),
        cli_test(shrink_accepts_only_the_same_failure),
    };

    (void)argc;
    fake_java_take_over(argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
