/* Reading the kernel's clocks as one number. */
#pragma once

#include <stdint.h>
#include <time.h>

#define NANOS_PER_MILLI INT64_C(1000000)
#define NANOS_PER_SECOND INT64_C(1000000000)

/* Returns 0 if there is no such clock, as when it was that of a thread that has ended. */
static inline int64_t clock_nanos(clockid_t clock)
{
    struct timespec now;

    return clock_gettime(clock, &now) == 0 ? now.tv_sec * NANOS_PER_SECOND + now.tv_nsec : 0;
}

static inline struct timespec clock_span(int64_t nanos)
{
    return (struct timespec){.tv_sec = nanos / NANOS_PER_SECOND, .tv_nsec = nanos % NANOS_PER_SECOND};
}

static inline void clock_sleep(int64_t nanos)
{
    struct timespec span = clock_span(nanos);

    nanosleep(&span, NULL);
}
