/*
 * The kernel's spans: when each thread of a recorded run was on a processor, queued for one, or waiting.
 * They are an optional entry of a schedule, for timelines. No replay reads them.
 */
#pragma once

#include "common/error.h"
#include "schedules/manifest.h"

enum span_kind {
    SPAN_ON_CPU,
    SPAN_RUN_QUEUE,
    SPAN_FUTEX_WAIT,
    /* The blocking calls of Java, which tie the kernel's clock to the thread's events. */
    SPAN_PARK,
    SPAN_WAIT,
    SPAN_SLEEP,
    SPAN_KINDS,
};

struct span {
    enum span_kind kind;
    uint32_t thread;
    /* In nanoseconds. The start is on CLOCK_MONOTONIC. */
    uint64_t start;
    uint64_t length;
    /* From SPAN_PARK on: the events that the thread had completed, and who woke it or THREAD_NONE. */
    uint64_t events;
    uint32_t waker;
};

/* A zeroed one is empty. */
struct spans {
    struct span *items;
    size_t count;
    size_t capacity;
    /* What is missing: spans past LIMIT_SPANS, and events that the probes lost. */
    uint64_t left_out;
    uint64_t lost_events;
};

/* Such as "in the run queue". */
const char *span_kind_text(enum span_kind kind);

/* The earliest start. */
uint64_t spans_origin(const struct spans *spans);

void spans_add(struct spans *spans, struct span span);
void spans_free(struct spans *spans);

/* Adds them to a finished schedule, without those of threads that its manifest does not list. */
bool spans_store(const struct spans *spans, const char *path, const struct manifest *manifest,
                 struct error *error);

/* `is_present` tells whether the schedule has the entry. The caller frees the spans in every case. */
bool spans_load(struct spans *spans, bool *is_present, const char *path, const struct manifest *manifest,
                struct error *error);
