/* Supervising a JVM, with a fake one: the watchdog, and captured output. */
#include "tests/support/cli_fixture.h"

#include "cli/jvm.h"
#include "cli/signals.h"
#include "cli/verdict.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MICROSECONDS = 1000,
    POLLS = 20
};

/* Starts a JVM with no watchdog, and waits until it has carried out its arguments. */
static void start_fake(void **state, struct jvm *jvm, const char *first, const char *second)
{
    char *words[] = {(char *)scratch_path(state, "jdk/java"), (char *)first, (char *)second, NULL};
    struct jvm_launch launch = {
        .command = &(struct string_list){words, 3},
        .agent = {.mode = AGENT_REPLAY, .in = words[0]},
        .capture = true,
    };
    struct error error;
    bool is_ready = false;

    assert_true(jvm_start(jvm, &launch, &error));
    while (!is_ready) {
        size_t size;
        char *output = jvm_output(jvm, &size);

        assert_false(jvm_poll(jvm));
        is_ready = strstr(output, "ready") != NULL;
        free(output);
        usleep(POLL_MICROSECONDS);
    }
}

static void assert_watchdog_kills(struct jvm *jvm)
{
    jvm->patience_nanos = 1;
    jvm_wait(jvm);
    assert_true(jvm->was_stuck);
    assert_int_equal(jvm->exit_signal, SIGKILL);
    jvm_free(jvm);
    signals_release();
}

static void a_jvm_is_killed_only_once_its_heartbeat_stops(void **state)
{
    struct jvm jvm;

    start_fake(state, &jvm, "Main", "await");
    jvm.patience_nanos = 1;
    for (int i = 0; i < POLLS; i++) {
        jvm.page->heartbeat++;
        jvm_poll(&jvm);
    }
    assert_false(jvm.was_stuck);
    assert_watchdog_kills(&jvm);
}

static void a_jvm_that_lingers_after_its_verdict_is_killed(void **state)
{
    struct jvm jvm;

    start_fake(state, &jvm, "verdict=pass", "beat");
    assert_watchdog_kills(&jvm);
}

static void a_stopped_jvm_is_left_alone(void **state)
{
    struct jvm jvm;
    siginfo_t info;

    start_fake(state, &jvm, "Main", "await");
    kill(jvm.pid, SIGSTOP);
    assert_int_equal(waitid(P_PID, jvm.pid, &info, WSTOPPED | WNOWAIT), 0);
    jvm.patience_nanos = 1;
    for (int i = 0; i < POLLS; i++)
        jvm_poll(&jvm);
    assert_false(jvm.was_stuck);
    kill(jvm.pid, SIGCONT);
    assert_watchdog_kills(&jvm);
}

static void a_verdict_can_hold_the_output(void **state)
{
    char *words[] = {(char *)scratch_path(state, "jdk/java"), "echo", "print=hello", "exit=2", NULL};
    struct replay_request request = {
        .path = words[0],
        .manifest = &(struct manifest){.outcome = OUTCOME_EXIT, .exit_status = 2},
        .command = &(struct string_list){words, 4},
        .capture = true,
    };
    struct verdict verdict;
    struct error error;

    assert_true(verdict_obtain(&request, &verdict, &error));
    signals_release();
    assert_int_equal(verdict.outcome, OUTCOME_EXIT);
    assert_string_equal(verdict.output, "hello\n");
    assert_int_equal(verdict.output_size, strlen("hello\n"));
    verdict_free(&verdict);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cli_test(a_jvm_is_killed_only_once_its_heartbeat_stops),
        cli_test(a_jvm_that_lingers_after_its_verdict_is_killed),
        cli_test(a_stopped_jvm_is_left_alone),
        cli_test(a_verdict_can_hold_the_output),
    };

    (void)argc;
    fake_java_take_over(argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
