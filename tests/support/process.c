#include "tests/support/process.h"

#include "common/memory.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLLS_PER_SECOND = 500,
    POLL_MICROSECONDS = 1000000 / POLLS_PER_SECOND,
    STATUS_NOT_STARTED = 127,
    STATUS_SIGNAL_BASE = 128,
};

/* Files in memory, unlike pipes, never fill up and need no reader while the process runs. */
static int memory_file(const char *contents)
{
    int fd = memfd_create("test", MFD_CLOEXEC);

    assert_true(fd >= 0);
    assert_int_equal(pwrite(fd, contents, strlen(contents), 0), strlen(contents));
    return fd;
}

static char *contents_of(int fd)
{
    struct stat status;
    char *text;

    assert_int_equal(fstat(fd, &status), 0);
    text = memory_new(status.st_size + 1, 1);
    assert_int_equal(pread(fd, text, status.st_size, 0), status.st_size);
    return text;
}

static char *join(const char *const *argv)
{
    char *text = memory_string(*argv);

    while (*++argv) {
        char *longer = memory_format("%s %s", text, *argv);

        free(text);
        text = longer;
    }
    return text;
}

static void set_environment(const char *const *changes)
{
    unsetenv("JAVA_TOOL_OPTIONS");
    unsetenv("JDK_JAVA_OPTIONS");
    unsetenv("_JAVA_OPTIONS");
    for (; changes && *changes; changes++) {
        if (strchr(*changes, '='))
            putenv((char *)*changes);
        else
            unsetenv(*changes);
    }
}

static _Noreturn void become(const char *const *argv, const struct process_options *options,
                             const struct process *process, int in_fd)
{
    setsid();
    /* Outside the terminal's group, Ctrl-C would not reach it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(in_fd, STDIN_FILENO);
    dup2(process->out_fd, STDOUT_FILENO);
    dup2(process->err_fd, STDERR_FILENO);
    set_environment(options->environment);
    if (!options->directory || chdir(options->directory) == 0)
        execvp(argv[0], (char *const *)argv);
    perror(argv[0]);
    _exit(STATUS_NOT_STARTED);
}

/* A memory file's position is not safe from concurrent writes, but appending is. */
static int output_file(void)
{
    int fd = memory_file("");

    assert_int_equal(fcntl(fd, F_SETFL, O_APPEND), 0);
    return fd;
}

struct process process_start(const char *const *argv, const struct process_options *options)
{
    struct process_options chosen = options ? *options : (struct process_options){0};
    int in_fd = memory_file(chosen.input ? chosen.input : "");
    struct process process = {
        .command = join(argv),
        .out_fd = output_file(),
        .err_fd = output_file(),
        .seconds = chosen.seconds ? chosen.seconds : PROCESS_DEFAULT_SECONDS,
    };

    process.pid = fork();
    assert_true(process.pid >= 0);
    if (process.pid == 0)
        become(argv, &chosen, &process, in_fd);
    close(in_fd);
    return process;
}

/* It leaves the process unreaped, so that the id of its group cannot pass to a stranger. */
bool process_has_ended(const struct process *process)
{
    siginfo_t info = {0};

    assert_int_equal(waitid(P_PID, process->pid, &info, WEXITED | WNOHANG | WNOWAIT), 0);
    return info.si_pid != 0;
}

bool process_await_output(struct process *process, const char *text)
{
    for (int polls = process->seconds * POLLS_PER_SECOND; polls > 0; polls--) {
        bool ended = process_has_ended(process);
        char *out = contents_of(process->out_fd);
        bool found = strstr(out, text) != NULL;

        free(out);
        if (found || ended)
            return found;
        usleep(POLL_MICROSECONDS);
    }
    return false;
}

void process_wait(struct process *process)
{
    int status;

    for (int polls = process->seconds * POLLS_PER_SECOND; polls > 0 && !process_has_ended(process); polls--)
        usleep(POLL_MICROSECONDS);
    process->timed_out = !process_has_ended(process);
    kill(-process->pid, SIGKILL);
    assert_int_equal(waitpid(process->pid, &status, 0), process->pid);

    process->status = WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL_BASE + WTERMSIG(status);
    process->out = contents_of(process->out_fd);
    process->err = contents_of(process->err_fd);
    close(process->out_fd);
    close(process->err_fd);
}

struct process process_run(const char *const *argv, const struct process_options *options)
{
    struct process process = process_start(argv, options);

    process_wait(&process);
    return process;
}

void process_assert_status(const struct process *process, int status)
{
    if (process->status == status && !process->timed_out)
        return;
    /* cmocka cuts its own messages short. */
    fprintf(stderr, "$ %s\n--- standard output\n%s--- standard error\n%s---\n", process->command,
            process->out, process->err);
    if (process->timed_out)
        fail_msg("the command was still running after %d seconds", process->seconds);
    fail_msg("the command ended with status %d instead of %d", process->status, status);
}

void process_free(struct process *process)
{
    free(process->command);
    free(process->out);
    free(process->err);
}
