/*
 * What the BPF programs and the command share: the events in the ring buffer, and one page of state.
 *
 * A task is a thread as the kernel knows it. Task ids are those of the initial PID namespace, so they
 * serve only as keys. One ring holds the events of all processors in the order of their reservation, so
 * an event that caused another comes before it.
 */
#pragma once

#include <linux/futex.h>
#include <linux/types.h>

enum kernel_event_kind {
    /* `task` made the task `other`. For the process's first, `task` is 0. */
    KERNEL_FORK,
    /* `detail` is an enum mark, `other` its thread, and `address` its detail. */
    KERNEL_MARK,
    /* Entry to futex(). `detail` is the command without its flags, and `address` the word. */
    KERNEL_FUTEX,
    /* Entry to any other system call, whose number is `detail`. */
    KERNEL_CALL,
    /* A futex wait has returned. */
    KERNEL_WAIT_OVER,
    /* `task` is waking `other`. */
    KERNEL_WAKING,
    /* `task`, new or woken, can run. */
    KERNEL_RUNNABLE,
    /* A processor passes from `task` to `other`; a stranger is 0. `detail` is 1 if `task` could go on. */
    KERNEL_SWITCH,
};

struct kernel_event {
    /* On CLOCK_MONOTONIC. */
    __u64 nanos;
    __u64 address;
    __u32 task;
    __u32 other;
    __u16 kind;
    __u16 detail;
    /* How many events had been dropped by then. Two events that differ in this have a gap between them. */
    __u32 drops;
};

struct probe_state {
    /* From the command: its PID namespace, and its id there. Its next child is the process to watch. */
    __u64 namespace_device;
    __u64 namespace_inode;
    __u32 parent;
    /* The verdict needs every system call, and not only forks and marks. */
    __u32 checks_calls;
    /* With more bytes than this in the ring, the rest is kept for the events that the verdict needs. */
    __u64 diagnostic_limit;

    /* From the programs: that child. Its time of birth tells it from a later process with the same id. */
    __u64 born_at;
    __u32 process;
    __u64 dropped_for_verdict;
    __u64 dropped_diagnostics;
};

static inline int futex_command_waits(unsigned command)
{
    return command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET;
}

static inline int futex_command_wakes(unsigned command)
{
    return command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET;
}
