/*
 * The command's signals while it supervises JVMs. They are blocked and taken one at a time with
 * sigtimedwait, so there is no handler, none is lost between two JVMs, and none can end the command
 * halfway through writing a schedule. A signal mask belongs to the process, and so does this state.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    SIGNALS_FOREVER = -1,
    /* A shell reports death by signal N as this plus N. */
    SIGNAL_STATUS_BASE = 128,
};

struct received_signal {
    /* 0 if there is nothing to act on: the time ran out, or a child changed state. */
    int number;
    /* The terminal sent it to the whole process group, so children have it already. */
    bool from_terminal;
    /* 0 if the kernel sent it. */
    pid_t sender;
};

/* From now on signals wait for signals_next(). Repeats are harmless. */
void signals_hold(void);

/* Puts back the mask and dispositions that the process had. A child calls it before exec. */
void signals_release(void);

struct received_signal signals_next(int64_t timeout_nanos);

/* Takes every signal that is waiting, so that signals_interruption() is up to date. */
void signals_drain(void);

/* The first signal taken that asks the command to end (SIGINT, SIGTERM or SIGHUP), or 0. */
int signals_interruption(void);

/* Stops the process as an unblocked SIGTSTP would, and returns once it is continued. */
void signals_suspend(void);

/* Dies by the signal, with no core dump to overwrite the JVM's. */
_Noreturn void signals_die(int number);
