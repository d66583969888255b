/* Made-up streams of the kernel's events, for testing the checks without a kernel. */
#pragma once

#include "common/marks.h"
#include "common/memory.h"
#include "probes/census.h"

#define FORK(parent, child) ((struct kernel_event){.kind = KERNEL_FORK, .task = parent, .other = child})
#define MARK(id, mark, thread, what)                                                                         \
    ((struct kernel_event){.kind = KERNEL_MARK, .task = id, .detail = mark, .other = thread, .address = what})
#define FUTEX(id, command, word)                                                                             \
    ((struct kernel_event){.kind = KERNEL_FUTEX, .task = id, .detail = command, .address = word})
#define CALL(id, number) ((struct kernel_event){.kind = KERNEL_CALL, .task = id, .detail = number})
#define WAIT_OVER(id) ((struct kernel_event){.kind = KERNEL_WAIT_OVER, .task = id})
#define WAKING(id, woken) ((struct kernel_event){.kind = KERNEL_WAKING, .task = id, .other = woken})
#define RUNNABLE(id) ((struct kernel_event){.kind = KERNEL_RUNNABLE, .task = id})
#define CPU_SWITCH(from, to, preempted)                                                                      \
    ((struct kernel_event){.kind = KERNEL_SWITCH, .task = from, .other = to, .detail = preempted})

/* Starts zeroed. The test frees `events`. */
struct stream {
    struct kernel_event *events;
    size_t count;
    size_t capacity;
    /* What the next event is stamped with. */
    uint64_t nanos;
    uint32_t drops;
};

static inline void stream_add(struct stream *stream, struct kernel_event event)
{
    event.nanos = stream->nanos;
    event.drops = stream->drops;
    stream->events = memory_grow(stream->events, &stream->capacity, stream->count + 1, sizeof event);
    stream->events[stream->count++] = event;
}
