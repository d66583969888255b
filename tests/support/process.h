/*
 * Runs a process with its output captured and a deadline, so that a hang is a failed test.
 *
 * The process leads a group of its own, and whatever is left of that group ends with it. It sees
 * no terminal, and none of the variables through which the environment adds options to a JVM.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Generous, because it only has to tell a slow machine from a hang. */
enum {
    PROCESS_DEFAULT_SECONDS = 120
};

/* A NULL pointer to these, like a zeroed member, gives the default. */
struct process_options {
    const char *directory;
    /* NAME=VALUE to set or NAME to remove, up to a NULL. */
    const char *const *environment;
    const char *input;
    int seconds;
};

struct process {
    /* As a shell gives it: the exit status, or 128 plus the signal. */
    int status;
    bool timed_out;
    char *out;
    char *err;

    char *command;
    pid_t pid;
    int out_fd;
    int err_fd;
    int seconds;
};

/* `argv` ends with NULL, and its first item is looked up on PATH. */
struct process process_run(const char *const *argv, const struct process_options *options);
#define PROCESS_RUN(...) process_run((const char *const[]){__VA_ARGS__, NULL}, NULL)

/* The two halves of process_run(), for a test that acts on the process in between. */
struct process process_start(const char *const *argv, const struct process_options *options);
void process_wait(struct process *process);
bool process_has_ended(const struct process *process);

/* Waits until a started process has printed this. False if it ends or times out first. */
bool process_await_output(struct process *process, const char *text);

/* Fails the test, showing the command and all that it printed, unless it ended with this status. */
void process_assert_status(const struct process *process, int status);

void process_free(struct process *process);
