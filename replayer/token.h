/*
 * The token that lets one thread run at a time. There is no scheduler thread: the holder decides who
 * is next, hands over, and sleeps until the token comes back.
 *
 * Each thread has one futex word, which counts the times that it has been given the token. The kernel
 * itself adds to it (FUTEX_WAKE_OP), so the order of those system calls is the order of the turns.
 */
#pragma once

#include "common/marks.h"

#include <stdint.h>

struct token_seat {
    _Atomic uint32_t given;
    uint32_t taken;
};

/* The thread of that seat need not be waiting yet, or even exist. */
void token_give(struct token_seat *seat);
void token_take(struct token_seat *seat);

/* Marks are for the kernel's probes. Until they are enabled, which must come first, they cost nothing. */
void token_enable_marks(void);
void token_mark(enum mark mark, uint32_t thread, uint64_t detail);

/*
 * Keeps the calling thread, and the threads that it starts, on one core: a hand-over costs several times
 * as much between two. `rank` counts among the cores that it may use; if negative, it stays where it is.
 */
void token_pin(int rank);

/* Lets a thread that runs on without the token use the calling thread's cores. */
void token_unpin(int kernel_id);
