/*
 * Runs the command in a scratch folder, with a fake java (fake_java.h) first on the PATH and a list of
 * trusted commands of its own. The command is a copy, beside an empty agent, in a folder whose name has
 * the characters that -agentpath is likely to trip over.
 */
#pragma once

#include "tests/support/fake_java.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#define CLI_FOLDER "my tools,v=1"

int cli_setup(void **state);
int cli_teardown(void **state);
#define cli_test(test) cmocka_unit_test_setup_teardown(test, cli_setup, cli_teardown)

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Each process lasts until the tear-down. `prefix` is a program that runs the command, or NULL. */
struct process *cli_start(void **state, const char *const *prefix, const char *const *words,
                          const char *input);

/* Runs the command to its end, and fails the test unless it has this status. */
struct process *cli_run(void **state, int status, const char *const *words);
#define REWEAVE(status, ...) cli_run(state, status, WORDS(__VA_ARGS__))

/* Starts the command with a new terminal as its standard streams, and returns the other side of it. */
int cli_start_on_terminal(void **state, const char *const *words, pid_t *pid);

/* Reads from the terminal until the text appears, and returns all that it has shown in this test. */
const char *cli_await_on_terminal(int terminal, const char *text);

/* Waits until a fake java is awaiting signals, and returns its process id. */
pid_t cli_await_java(struct process *process);

/* Waits until a process that is not the test's child has ended. */
void cli_await_death(pid_t pid);

bool cli_has_file(void **state, const char *name);
void cli_assert_file_contains(void **state, const char *name, const char *text);
