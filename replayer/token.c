#include "replayer/token.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

void token_give(struct token_seat *seat)
{
    atomic_thread_fence(memory_order_release);
    syscall(SYS_futex, &seat->given, FUTEX_WAKE_OP_PRIVATE, 1, 0, &seat->given,
            FUTEX_OP(FUTEX_OP_ADD, 1, FUTEX_OP_CMP_LT, 0));
}

void token_take(struct token_seat *seat)
{
    /* This may run in the middle of one of the JDK's calls into libc. */
    int saved_errno = errno;

    while (atomic_load_explicit(&seat->given, memory_order_acquire) == seat->taken)
        syscall(SYS_futex, &seat->given, FUTEX_WAIT_PRIVATE, seat->taken, NULL, NULL, 0);
    seat->taken++;
    errno = saved_errno;
}

static bool makes_marks;

void token_enable_marks(void)
{
    makes_marks = true;
}

void token_mark(enum mark mark, uint32_t thread, uint64_t detail)
{
    if (!makes_marks)
        return;
    int saved_errno = errno;

    syscall(SYS_futex, detail, FUTEX_WAKE_BITSET_PRIVATE, mark, (uint64_t)thread, MARK_SIGNATURE, 0);
    errno = saved_errno;
}

static int core_of_rank(int rank)
{
    cpu_set_t cores;

    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return -1;
    rank %= CPU_COUNT(&cores);
    for (int core = 0;; core++) {
        if (CPU_ISSET(core, &cores) && rank-- == 0)
            return core;
    }
}

void token_pin(int rank)
{
    int core = rank < 0 ? sched_getcpu() : core_of_rank(rank);
    cpu_set_t cores;

    /* Otherwise the thread that is given the token preempts the giver, which must run again just to sleep. */
    if (sched_getscheduler(0) == SCHED_OTHER)
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    if (core < 0 || core >= CPU_SETSIZE)
        return;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

void token_unpin(int kernel_id)
{
    cpu_set_t cores;

    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        sched_setaffinity(kernel_id, sizeof cores, &cores);
}
