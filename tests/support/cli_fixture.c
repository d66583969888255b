#include "tests/support/cli_fixture.h"

#include "common/memory.h"
#include "common/string_list.h"

#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    PROCESS_LIMIT = 64,
    DEADLINE_MILLISECONDS = PROCESS_DEFAULT_SECONDS * 1000,
};

/* cmocka's state is the scratch folder's, and tests run one at a time. */
static struct {
    struct process processes[PROCESS_LIMIT];
    size_t process_count;
    char screen[8192];
    size_t screen_length;
} fixture;

int cli_setup(void **state)
{
    size_t size;
    void *command = file_read(TEST_COMMAND, &size);

    memset(&fixture, 0, sizeof fixture);
    scratch_setup(state);
    file_write(scratch_path(state, CLI_FOLDER "/bin/reweave"), command, size);
    free(command);
    file_write_text(scratch_path(state, CLI_FOLDER "/lib/libreweave.so"), "");
    fake_java_install(scratch_path(state, "jdk/java"));
    /* env would take a program whose path has '=' for a variable. */
    assert_int_equal(symlink(CLI_FOLDER "/bin", scratch_path(state, "bin")), 0);
    return chmod(scratch_path(state, CLI_FOLDER "/bin/reweave"), S_IRWXU);
}

int cli_teardown(void **state)
{
    for (size_t i = 0; i < fixture.process_count; i++) {
        struct process *process = &fixture.processes[i];

        if (!process->out) {
            kill(process->pid, SIGKILL);
            process_wait(process);
        }
        process_free(process);
    }
    return scratch_teardown(state);
}

static void add_words(struct string_list *list, const char *const *words)
{
    for (; words && *words; words++)
        string_list_add(list, *words);
}

static struct string_list build_command(void **state, const char *const *prefix, const char *const *words)
{
    char *path = memory_format("PATH=%s:%s", scratch_path(state, "jdk"), getenv("PATH"));
    char *state_home = memory_format("XDG_STATE_HOME=%s", scratch_path(state, "state"));
    struct string_list list = {0};

    add_words(&list, WORDS("env", "-C", scratch_path(state, "."), path, state_home));
    add_words(&list, prefix);
    string_list_add(&list, scratch_path(state, "bin/reweave"));
    add_words(&list, words);
    free(state_home);
    free(path);
    return list;
}

struct process *cli_start(void **state, const char *const *prefix, const char *const *words,
                          const char *input)
{
    struct string_list command = build_command(state, prefix, words);

    assert_true(fixture.process_count < PROCESS_LIMIT);
    struct process *process = &fixture.processes[fixture.process_count];

    *process = process_start((const char *const *)command.items, &(struct process_options){.input = input});
    fixture.process_count++;
    string_list_free(&command);
    return process;
}

struct process *cli_run(void **state, int status, const char *const *words)
{
    struct process *process = cli_start(state, NULL, words, NULL);

    process_wait(process);
    process_assert_status(process, status);
    return process;
}

int cli_start_on_terminal(void **state, const char *const *words, pid_t *pid)
{
    struct string_list command = build_command(state, NULL, words);
    int terminal;

    *pid = forkpty(&terminal, NULL, NULL, NULL);
    assert_true(*pid >= 0);
    if (*pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execvp(command.items[0], command.items);
        _exit(EXIT_FAILURE);
    }
    string_list_free(&command);
    return terminal;
}

static void await_readable(int file)
{
    assert_int_equal(poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, DEADLINE_MILLISECONDS), 1);
}

const char *cli_await_on_terminal(int terminal, const char *text)
{
    while (!strstr(fixture.screen, text)) {
        await_readable(terminal);
        ssize_t got = read(terminal, fixture.screen + fixture.screen_length,
                           sizeof fixture.screen - 1 - fixture.screen_length);

        if (got <= 0)
            fail_msg("expected \"%s\" on the terminal: %s", text, fixture.screen);
        fixture.screen_length += (size_t)got;
    }
    return fixture.screen;
}

pid_t cli_await_java(struct process *process)
{
    char start[32] = "";

    assert_true(process_await_output(process, "ready"));
    assert_true(pread(process->out_fd, start, sizeof start - 1, 0) > 0);
    assert_memory_equal(start, "pid ", strlen("pid "));
    return (pid_t)strtol(start + strlen("pid "), NULL, 10);
}

void cli_await_death(pid_t pid)
{
    int handle = (int)syscall(SYS_pidfd_open, pid, 0);

    if (handle < 0) {
        assert_int_equal(kill(pid, 0), -1);
        return;
    }
    await_readable(handle);
    close(handle);
}

bool cli_has_file(void **state, const char *name)
{
    return file_exists(scratch_path(state, "%s", name));
}

void cli_assert_file_contains(void **state, const char *name, const char *text)
{
    char *contents = file_read(scratch_path(state, "%s", name), NULL);

    assert_contains(contents, text);
    free(contents);
}
