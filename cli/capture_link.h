/* The command's side of a capture (common/capture_area.h): starts it, waits for it, and copies the result. */
#pragma once

#include "cli/running_jvm.h"
#include "common/capture_area.h"

struct capture_request {
    int64_t nanos;
    uint32_t max_events;
    const struct string_list *include;
    const struct string_list *exclude;
    const struct string_list *trace;
};

struct capture_link {
    int file;
    uint32_t max_events;
    /* Shared with the JVM, and without the events. */
    struct capture_area *area;
};

/* Call signals_hold() first. After a failure there is nothing to close. */
bool capture_link_open(struct capture_link *link, const struct running_jvm *jvm,
                       const struct capture_request *request, struct error *error);

/* The agent ends the capture, if it has not, and restores the classes. */
void capture_link_close(struct capture_link *link);

/*
 * Waits until the agent has reached the phase. An interruption ends the capture early, and a second one the
 * waiting. Returns NULL, or else why the agent did not get there.
 */
const char *capture_link_await(struct capture_link *link, enum capture_phase phase);

/* A private copy, whose texts and count of events are within bounds. The caller frees it. */
struct capture_area *capture_link_copy(const struct capture_link *link, struct error *error);
