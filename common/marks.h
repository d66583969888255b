/*
 * Marks: system calls that do nothing, by which the agent tells the kernel's probes which of the
 * schedule's threads a task is, and which futex words are seats. They say who is who. What anybody did,
 * the probes see for themselves.
 *
 * A mark is futex(detail, FUTEX_WAKE_BITSET, mark, thread, MARK_SIGNATURE, 0). The kernel refuses the
 * empty bit set before it looks at any other argument. The BPF programs include this file too.
 */
#pragma once

/* "reweave!", which no user address can equal. */
#define MARK_SIGNATURE 0x7265776561766521ULL

enum mark {
    /* The caller is this thread from now on. */
    MARK_BEGIN,

    /* When replaying. The detail is the address of the thread's seat; THREAD_NONE has the last one. */
    MARK_SEAT,
    /* The caller's next hand-off is its last, and it then runs the JVM's code for ending a thread. */
    MARK_END,
    /* The caller is the watchdog, and is about to move the token for this thread. */
    MARK_OVERTAKE,

    /* When recording: the caller blocks, or has done so. The detail is how many events it has had. */
    MARK_PARK,
    MARK_WAIT,
    MARK_SLEEP,
    MARK_RESUME,
};
