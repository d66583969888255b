/* reweave replay and show, with a fake JVM: damaged files, the rule on stored commands, and verdicts. */
#include "tests/support/cli_fixture.h"

#include "cli/command.h"
#include "cli/signals.h"
#include "common/memory.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRUST_LIST "state/reweave/trusted"

static void assert_refused_unrun(void **state, const char *name)
{
    const struct process *run = REWEAVE(EXIT_TROUBLE, "replay", name, "--", "java", "print=ran");

    assert_contains(run->err, name);
    assert_string_equal(run->out, "");
    assert_string_equal(REWEAVE(EXIT_TROUBLE, "show", name)->out, "");
}

static void a_damaged_file_starts_no_jvm(void **state)
{
    size_t size;

    REWEAVE(0, "record", "-o", "good.rws", "--", "java");
    char *bytes = file_read(scratch_path(state, "good.rws"), &size);
    file_write(scratch_path(state, "empty.rws"), bytes, 0);
    file_write(scratch_path(state, "truncated.rws"), bytes, size / 2);
    memset(bytes + size / 4, 'x', size / 4);
    file_write(scratch_path(state, "corrupted.rws"), bytes, size);
    free(bytes);

    assert_refused_unrun(state, "missing.rws");
    assert_refused_unrun(state, "empty.rws");
    assert_refused_unrun(state, "truncated.rws");
    assert_refused_unrun(state, "corrupted.rws");
    assert_refused_unrun(state, "jdk");
}

static void the_stored_command_runs_in_the_stored_directory(void **state)
{
    REWEAVE(0, "record", "-o", "a.rws", "--", "java", "describe");
    struct process *run = cli_start(state, WORDS("env", "-C", "jdk"), WORDS("replay", "../a.rws"), NULL);

    process_wait(run);
    process_assert_status(run, 0);
    assert_contains(run->out, "\nargument -XX:ActiveProcessorCount=5\nargument describe\n");
    assert_null(strstr(run->out, "/jdk\n"));

    run = cli_start(state, WORDS("env", "-C", "jdk"), WORDS("replay", "../a.rws", "--", "java", "describe"),
                    NULL);
    process_wait(run);
    assert_contains(run->out, "/jdk\n");
}

static void record_as_a_stranger(void **state)
{
    REWEAVE(0, "record", "-o", "a.rws", "--", "java", "print=ran", "two words");
    assert_int_equal(unlink(scratch_path(state, TRUST_LIST)), 0);
}

static void a_strangers_command_needs_trust_every_time(void **state)
{
    record_as_a_stranger(state);
    struct process *run = cli_start(state, NULL, WORDS("replay", "a.rws"), "y\n");

    process_wait(run);
    process_assert_status(run, EXIT_TROUBLE);
    assert_string_equal(run->out, "");
    assert_contains(run->err, "/jdk/java print=ran 'two words'\n");
    assert_contains(run->err, "--trust");
    assert_string_equal(REWEAVE(0, "replay", "a.rws", "--trust")->out, "ran\n");
    REWEAVE(EXIT_TROUBLE, "replay", "a.rws");
}

static void only_the_very_same_command_is_trusted(void **state)
{
    struct stat list;

    record_as_a_stranger(state);
    REWEAVE(0, "replay", "a.rws", "--", "java", "print=ran", "two", "words");
    process_wait(cli_start(state, WORDS("env", "-C", "jdk"),
                           WORDS("record", "--", "java", "print=ran", "two words"), NULL));
    fake_java_install(scratch_path(state, "other/java"));
    REWEAVE(0, "record", "--", "other/java", "print=ran", "two words");
    REWEAVE(EXIT_TROUBLE, "replay", "a.rws");

    REWEAVE(0, "replay", "a.rws", "--", "java", "print=ran", "two words");
    REWEAVE(0, "replay", "a.rws");
    assert_int_equal(stat(scratch_path(state, TRUST_LIST), &list), 0);
    assert_int_equal(list.st_mode & ACCESSPERMS, S_IRUSR | S_IWUSR);
}

static void answer_on_terminal(void **state, const char *answer, int expected_status)
{
    pid_t pid;
    int status;
    int terminal = cli_start_on_terminal(state, WORDS("replay", "a.rws"), &pid);

    assert_int_equal(write(terminal, answer, strlen(answer)), strlen(answer));
    cli_await_on_terminal(terminal, "[y/N]");
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), expected_status);
    close(terminal);
}

static void a_terminal_is_asked(void **state)
{
    record_as_a_stranger(state);
    answer_on_terminal(state, "\n", EXIT_TROUBLE);
    REWEAVE(EXIT_TROUBLE, "replay", "a.rws");
    answer_on_terminal(state, "y\n", EXIT_PASSED);
    REWEAVE(0, "replay", "a.rws");
}

static void a_broken_launcher_suggests_a_command_of_ones_own(void **state)
{
    REWEAVE(0, "record", "-o", "a.rws", "--", "java");
    assert_int_equal(chmod(scratch_path(state, "jdk/java"), S_IRUSR), 0);
    const struct process *run = REWEAVE(EXIT_TROUBLE, "replay", "a.rws");

    assert_contains(run->err, "give your own command");
}

static void the_verdict_needs_both_the_agent_and_the_exit_status(void **state)
{
    static const struct {
        const char *recorded, *replayed, *then;
        int status;
        const char *outcome, *message;
    } cases[] = {
        {"exit=0", "exit=0", "", EXIT_PASSED, "\"pass\"", "the program passed"},
        {"exit=2", "exit=2", "", EXIT_FAILED, "\"exit\"", "reproduced exit status 2"},
        {"exception=Boom", "exit=0", "", EXIT_FAILED, "\"exception\"", "in thread \"main\": Boom"},
        {"deadlock", "verdict=deadlock", "exit=5", EXIT_FAILED, "\"deadlock\"", FAKE_JAVA_MESSAGE},
        {"cut=the disk is full", "exit=5", "", EXIT_PASSED, "\"pass\"", "cut short: the disk is full"},
        {"exit=0", "exit=2", "", EXIT_DIVERGED, "\"diverged\"", "status 2, but the schedule says 0"},
        {"exit=2", "exit=0", "", EXIT_DIVERGED, "\"diverged\"", "status 0, but the schedule says 2"},
        {"exit=0", "verdict=diverged", "", EXIT_DIVERGED, "\"diverged\"", FAKE_JAVA_MESSAGE},
        {"exit=0", "verdict=deadlock", "", EXIT_DIVERGED, "\"diverged\"", "the replay's was deadlock"},
        {"deadlock", "exit=0", "", EXIT_DIVERGED, "\"diverged\"", "outcome is deadlock"},
        {"cut=early", "raise=9", "", EXIT_DIVERGED, "\"diverged\"", "before the end of the schedule"},
        {"exit=0", "verdict=error", "", EXIT_TROUBLE, "\"error\"", FAKE_JAVA_MESSAGE},
        {"exit=0", "absent", "", EXIT_TROUBLE, "\"error\"", "without loading"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        process_wait(
            cli_start(state, NULL, WORDS("record", "-oa.rws", "--", "java", cases[i].recorded), NULL));
        const struct process *run = REWEAVE(cases[i].status, "replay", "a.rws", "--json", "r.json", "--",
                                            "java", cases[i].replayed, cases[i].then);

        assert_contains(run->err, cases[i].message);
        assert_int_equal(strstr(run->err, "replayed") != NULL, cases[i].status <= EXIT_FAILED);
        assert_string_equal(run->out, "");
        cli_assert_file_contains(state, "r.json", cases[i].outcome);
    }
}

static void the_jvm_ends_with_the_replay(void **state)
{
    static const int signals[] = {SIGTERM, SIGKILL};

    REWEAVE(0, "record", "-o", "a.rws", "--", "java");
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct process *run = cli_start(state, NULL, WORDS("replay", "a.rws", "--", "java", "beat"), NULL);
        pid_t java = cli_await_java(run);

        kill(run->pid, signals[i]);
        cli_await_death(java);
        process_wait(run);
        process_assert_status(run, SIGNAL_STATUS_BASE + signals[i]);
        assert_null(strstr(run->err, "replayed"));
    }
}

static void show_describes_the_run_and_lists_its_records(void **state)
{
    REWEAVE(0, "record", "-o", "a.rws", "--", "java", "thread=worker", "exception=Boom: why");
    const char *text = REWEAVE(0, "show", "a.rws", "--json", "r.json")->out;

    assert_contains(text, "/jdk/java thread=worker 'exception=Boom: why'\n");
    assert_contains(text, "17.0.fake");
    assert_contains(text, "in thread \"main\": Boom: why\n");
    assert_contains(text, "  worker\n");
    assert_null(strstr(text, "gives 42"));
    cli_assert_file_contains(state, "r.json", "\"outcome\": \"exception\"");
    text = REWEAVE(0, "show", "a.rws", "--records")->out;
    assert_contains(text, "gives 42\n");
    assert_contains(text, "end of the schedule");
}

/* The fake java counts its runs in a file, and fails in the one that it is told to. */
static void show_runs_a_program_only_with_cause(void **state)
{
    REWEAVE(FAKE_JAVA_FAILED_RUN, "record", "-o", "a.rws", "--", "java", "fail-run=1");
    const struct process *shown = REWEAVE(0, "show", "a.rws");

    assert_contains(shown->out, "show --replay a.rws");
    assert_string_equal(shown->err, "");
    assert_contains(REWEAVE(EXIT_TROUBLE, "show", "a.rws", "--locks", "--replay=false")->err,
                    "holds no detail");
    assert_int_equal(unlink(scratch_path(state, TRUST_LIST)), 0);
    assert_contains(REWEAVE(EXIT_TROUBLE, "show", "a.rws", "--locks")->err, "was not run");
    assert_contains(REWEAVE(EXIT_TROUBLE, "show", "a.rws", "--replay")->err, "was not run");
    /* Nothing has run since, so this is the second run. The third passes where the first failed. */
    REWEAVE(FAKE_JAVA_FAILED_RUN, "record", "-o", "b.rws", "--", "java", "fail-run=2");
    shown = REWEAVE(EXIT_DIVERGED, "show", "a.rws", "--trust");
    assert_contains(shown->err, "diverged");
    assert_string_equal(shown->out, "");
}

static void a_programs_text_cannot_drive_the_terminal(void **state)
{
    REWEAVE(0, "record", "-o", "a.rws", "--", "java", "thread=\033[2J\n", "exception=\033]0;\a",
            "remark=\033[H");
    const char *shown = REWEAVE(0, "show", "a.rws", "--json", "r.json")->out;
    const char *replayed = REWEAVE(EXIT_FAILED, "replay", "a.rws")->err;

    assert_contains(shown, "\\x1b[2J\\n");
    assert_contains(replayed, "\\x1b[H");
    assert_null(strpbrk(shown, "\033\a"));
    assert_null(strpbrk(replayed, "\033\a"));
    cli_assert_file_contains(state, "r.json", "\"\\u001b[2J\\n\"");
    assert_int_equal(unlink(scratch_path(state, TRUST_LIST)), 0);
    assert_null(strpbrk(REWEAVE(EXIT_TROUBLE, "replay", "a.rws")->err, "\033\a"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cli_test(a_damaged_file_starts_no_jvm),
        cli_test(the_stored_command_runs_in_the_stored_directory),
        cli_test(record_as_a_stranger),
        cli_test(a_strangers_command_needs_trust_every_time),
        cli_test(only_the_very_same_command_is_trusted),
        cli_test(a_terminal_is_asked),
        cli_test(a_broken_launcher_suggests_a_command_of_ones_own),
        cli_test(the_verdict_needs_both_the_agent_and_the_exit_status),
        cli_test(the_jvm_ends_with_the_replay),
        cli_test(show_runs_a_program_only_with_cause),
        cli_test(show_describes_the_run_and_lists_its_records),
        cli_test(a_programs_text_cannot_drive_the_terminal),
    };

    (void)argc;
    fake_java_take_over(argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
