/* reweave record, with a fake JVM: its files, its exit status and its signals. */
#include "tests/support/cli_fixture.h"

#include "cli/command.h"
#include "cli/signals.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CONTROL_C "\003"

static void streams_and_exit_status_are_the_programs(void **state)
{
    struct process *run =
        cli_start(state, NULL, WORDS("record", "--json=r.json", "--", "java", "echo", "exit=42"), "input\n");

    process_wait(run);
    process_assert_status(run, 42);
    assert_string_equal(run->out, "input\n");
    assert_string_equal(run->err, "reweave: recorded echo.rws (1 event, 2 threads)\n");
    assert_false(cli_has_file(state, "echo.rws.journal"));
    assert_false(cli_has_file(state, "echo.rws.draft"));
    cli_assert_file_contains(state, "r.json", "\"file\": \"echo.rws\"");
    cli_assert_file_contains(state, "r.json", "\"outcome\": \"exit\"");
}

static void an_ignored_sigchld_does_not_lose_the_exit_status(void **state)
{
    struct process *run = cli_start(state, WORDS("env", "--ignore-signal=CHLD"),
                                    WORDS("record", "--", "java", "exit=42"), NULL);

    process_wait(run);
    process_assert_status(run, 42);
}

static void a_default_name_replaces_nothing(void **state)
{
    file_write_text(scratch_path(state, "Main.rws"), "precious");
    REWEAVE(0, "record", "--", "java", "Main");
    cli_assert_file_contains(state, "Main.rws", "precious");
    REWEAVE(0, "show", "Main-2.rws");
}

static void a_name_may_hold_the_pid_and_any_character(void **state)
{
    const struct process *run = REWEAVE(0, "record", "-o", "a b,c=\\-%p.rws", "--", "java");

    REWEAVE(0, "replay", scratch_path(state, "a b,c=\\-%d.rws", run->pid));
}

static void patterns_reach_the_agent(void **state)
{
    const struct process *run = REWEAVE(0, "record", "--fields", "a.*", "--fields=b.C.d", "--include", "in.*",
                                        "--exclude", "ex.*", "--", "java", "describe");

    assert_contains(run->out, "include=in.*");
    assert_contains(run->out, "exclude=ex.*");
    assert_contains(run->out, "end_deadlock 0");
    run = REWEAVE(0, "show", "describe.rws");
    assert_contains(run->out, "'a.*' b.C.d");
}

static void a_bad_destination_fails_before_the_program_runs(void **state)
{
    assert_string_equal(REWEAVE(EXIT_TROUBLE, "record", "-o", "no/a.rws", "--", "java", "print=ran")->out,
                        "");
    assert_string_equal(REWEAVE(EXIT_TROUBLE, "record", "-o", "jdk", "--", "java", "print=ran")->out, "");
}

static void a_command_that_is_no_launcher_is_refused(void **state)
{
    const struct process *run = REWEAVE(EXIT_TROUBLE, "record", "--", "touch", "ran");

    assert_contains(run->err, "touch is not a Java launcher");
    run = REWEAVE(EXIT_TROUBLE, "record", "--", "no-such-java");
    assert_contains(run->err, "not on the PATH");
    fake_java_install(scratch_path(state, "gradlew"));
    run = REWEAVE(EXIT_TROUBLE, "record", "--", "./gradlew", "test");
    assert_contains(run->err, "not a Java launcher");
    fake_java_install(scratch_path(state, "wrapper"));
    REWEAVE(0, "record", "--", "./wrapper");
}

static void a_jvm_that_never_started_leaves_nothing(void **state)
{
    const struct process *run = REWEAVE(EXIT_TROUBLE, "record", "--", "java", "absent");

    assert_contains(run->err, "without loading");
    assert_false(cli_has_file(state, "absent.rws"));
    file_write_text(scratch_path(state, "old.rws"), "precious");
    run = REWEAVE(EXIT_TROUBLE, "record", "-o", "old.rws", "--", "java", "loaded", "exit=1");
    assert_contains(run->err, "before it started the program");
    cli_assert_file_contains(state, "old.rws", "precious");
}

static void the_agents_error_and_remarks_are_shown(void **state)
{
    const struct process *run =
        REWEAVE(EXIT_TROUBLE, "record", "-o", "a.rws", "--", "java", "remark=one\ntwo", "verdict=error");

    assert_contains(run->err, "reweave: one\nreweave: two\n");
    assert_contains(run->err, FAKE_JAVA_MESSAGE);
    REWEAVE(0, "show", "a.rws");
}

static void a_journal_that_will_not_convert_is_kept(void **state)
{
    file_write_text(scratch_path(state, "a.rws"), "precious");
    REWEAVE(EXIT_TROUBLE, "record", "-o", "a.rws", "--", "java", "spoil");
    assert_true(cli_has_file(state, "a.rws.journal"));
    cli_assert_file_contains(state, "a.rws", "precious");
}

static void until_failure_keeps_only_the_failing_run(void **state)
{
    const struct process *run = REWEAVE(EXIT_FAILED, "record", "--until-failure", "5", "-o", "a.rws",
                                        "--json", "r.json", "--", "java", "describe", "fail-run=3");

    assert_contains(run->out, "end_deadlock 1");
    assert_contains(run->err, "run 3 failed with exit status 9");
    cli_assert_file_contains(state, "r.json", "\"schedules\": 3");
    run = REWEAVE(0, "show", "a.rws");
    assert_contains(run->out, "Exit status: 9");
    REWEAVE(EXIT_FAILED, "record", "--until-failure", "2", "--", "java", "exception=Boom");
    REWEAVE(EXIT_FAILED, "record", "--until-failure", "2", "--", "java", "raise=9");
}

static void until_failure_keeps_no_passing_run(void **state)
{
    file_write_text(scratch_path(state, "a.rws"), "precious");
    assert_string_equal(REWEAVE(0, "record", "--until-failure=2", "-oa.rws", "--", "java", "print=x")->out,
                        "x\nx\n");
    cli_assert_file_contains(state, "a.rws", "precious");
    REWEAVE(0, "record", "--until-failure=2", "--", "java", "Main");
    assert_false(cli_has_file(state, "Main.rws"));
    assert_false(cli_has_file(state, "Main.rws.journal"));
    assert_false(cli_has_file(state, "Main.rws.draft"));
}

static void an_interruption_is_no_failure(void **state)
{
    struct process *run =
        cli_start(state, NULL, WORDS("record", "--until-failure=9", "--", "java", "await"), NULL);

    cli_await_java(run);
    kill(run->pid, SIGTERM);
    process_wait(run);
    process_assert_status(run, SIGNAL_STATUS_BASE + SIGTERM);
    assert_contains(run->err, "interrupted in run 1");
    assert_false(cli_has_file(state, "await.rws"));
}

static void signals_are_passed_on(void **state)
{
    struct process *run = cli_start(state, NULL, WORDS("record", "--", "java", "await"), NULL);

    cli_await_java(run);
    kill(run->pid, SIGHUP);
    assert_true(process_await_output(run, "got 1\n"));
    kill(run->pid, SIGTERM);
    process_wait(run);
    process_assert_status(run, FAKE_JAVA_TERMINATED);
    REWEAVE(0, "show", "await.rws");
}

static void a_signal_from_the_terminal_arrives_once(void **state)
{
    pid_t pid;
    int status;
    int terminal = cli_start_on_terminal(state, WORDS("record", "--", "java", "await"), &pid);

    cli_await_on_terminal(terminal, "ready");
    /* With the recorder stopped, a second copy could not merge with the first. */
    kill(pid, SIGSTOP);
    assert_int_equal(waitpid(pid, &status, WUNTRACED), pid);
    assert_int_equal(write(terminal, CONTROL_C, 1), 1);
    cli_await_on_terminal(terminal, "got 2\r");
    kill(pid, SIGTERM);
    kill(pid, SIGCONT);

    const char *screen = cli_await_on_terminal(terminal, "recorded");
    assert_null(strstr(strstr(screen, "got 2\r") + 1, "got 2\r"));
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_int_equal(WEXITSTATUS(status), FAKE_JAVA_TERMINATED);
    close(terminal);
}

static void the_recorder_dies_by_the_programs_signal(void **state)
{
    pid_t pid;
    int status;
    int terminal =
        cli_start_on_terminal(state, WORDS("record", "-o", "a.rws", "--", "java", "raise=9"), &pid);

    cli_await_on_terminal(terminal, "cut short");
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), SIGKILL);
    REWEAVE(0, "show", "a.rws");
    close(terminal);
}

static void a_program_outlives_its_recorder_and_can_be_recovered(void **state)
{
    struct process *run = cli_start(state, NULL, WORDS("record", "--", "java", "await"), NULL);
    pid_t java = cli_await_java(run);

    kill(run->pid, SIGKILL);
    cli_await_death(run->pid);
    const struct process *other = REWEAVE(EXIT_TROUBLE, "show", "await.rws");
    assert_contains(other->err, "still recording");
    other = REWEAVE(EXIT_TROUBLE, "record", "-o", "await.rws", "--", "java");
    assert_contains(other->err, "still recording");

    assert_int_equal(kill(java, SIGTERM), 0);
    cli_await_death(java);
    REWEAVE(0, "replay", "await.rws.journal", "--", "java");
    assert_true(cli_has_file(state, "await.rws.journal"));
    other = REWEAVE(0, "replay", "await.rws", "--", "java", "exit=7");
    assert_contains(other->err, "as far as the recording goes");
    assert_false(cli_has_file(state, "await.rws.journal"));
    REWEAVE(0, "show", "await.rws");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cli_test(streams_and_exit_status_are_the_programs),
        cli_test(an_ignored_sigchld_does_not_lose_the_exit_status),
        cli_test(a_default_name_replaces_nothing),
        cli_test(a_name_may_hold_the_pid_and_any_character),
        cli_test(patterns_reach_the_agent),
        cli_test(a_bad_destination_fails_before_the_program_runs),
        cli_test(a_command_that_is_no_launcher_is_refused),
        cli_test(a_jvm_that_never_started_leaves_nothing),
        cli_test(the_agents_error_and_remarks_are_shown),
        cli_test(a_journal_that_will_not_convert_is_kept),
        cli_test(until_failure_keeps_only_the_failing_run),
        cli_test(until_failure_keeps_no_passing_run),
        cli_test(an_interruption_is_no_failure),
        cli_test(signals_are_passed_on),
        cli_test(a_signal_from_the_terminal_arrives_once),
        cli_test(the_recorder_dies_by_the_programs_signal),
        cli_test(a_program_outlives_its_recorder_and_can_be_recovered),
    };

    (void)argc;
    fake_java_take_over(argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
