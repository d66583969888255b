/*
 * Table-driven tests of the real command on real JVMs. A trial is one check of one line on one JDK, and
 * runs as a test of its own in a scratch folder.
 *
 * A line is a java command in short: options, one of the programs of example.h, and its arguments, as in
 * "-Xint HotLock 0.01".
 */
#pragma once

#include "tests/support/example.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

/* The file that trial_record() writes and trial_replay() reads. */
#define TRIAL_SCHEDULE "run.rws"

enum {
    TRIAL_PROCESS_LIMIT = 16
};

struct trial {
    const struct jdk *jdk;
    const char *line;
    const void *row;
    /* What the processes read, if a check sets it. */
    const char *input;
    /* For scratch_path(). */
    void *scratch;

    void (*check)(struct trial *trial);
    struct process processes[TRIAL_PROCESS_LIMIT];
    size_t process_count;
};

/* Adds a trial for each JDK that runs the line's program. `row` is for the check, and may be NULL. */
void trials_add(const char *name, void (*check)(struct trial *trial), const char *line, const void *row);
#define TRIALS_ADD(check, line, row) trials_add(#check, check, line, row)

/* Adds one trial, whose line need not name a program of example.h unless its check runs that line. */
void trials_add_on(const struct jdk *jdk, const char *name, void (*check)(struct trial *trial),
                   const char *line, const void *row);

/* Keeps only the oldest JDK's trial of the last line added, for a check of what no JDK affects. */
void trials_keep_one(void);
#define TRIALS_ADD_ONCE(check, line, row) (TRIALS_ADD(check, line, row), trials_keep_one())

/* Keeps only this JDK's trials of the last line added. */
void trials_keep_version(int version);

/* Runs those whose names match the pattern, or all if it is NULL, and returns main()'s result. */
int trials_run(const char *pattern);

/*
 * Runs a command in the scratch folder, and fails the test unless it has this status. Its words are split
 * at spaces. "reweave", a JDK tool or a path comes first, and "java" after "--". "java[LINE]" stands for
 * a line's command. The process lasts until the trial ends.
 */
struct process *trial_run(struct trial *trial, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same, without waiting for it. */
struct process *trial_start(struct trial *trial, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Records the trial's line. */
struct process *trial_record(struct trial *trial, int status);

/* Replays with the stored command, and fails the test unless it prints what the recorded run did. */
struct process *trial_replay(struct trial *trial, int status, const struct process *recorded);
