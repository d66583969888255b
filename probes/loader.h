/*
 * Loads the BPF programs, and brings their events from the kernel.
 *
 * The programs watch one process at a time: the next child that the caller forks. They recognise it at the
 * fork itself, so there is no moment at which it runs unwatched. Nothing is pinned, so the kernel removes
 * everything when the command's descriptors close, however it ends.
 */
#pragma once

#include "common/error.h"
#include "probes/event.h"

#include <stdint.h>

enum probes_purpose {
    /* Report every system call. */
    PROBES_FOR_REPLAY,
    /* Report no call but futex(), and tell who wakes whom. */
    PROBES_FOR_RECORDING,
};

/* Events that the ring had no room for, and runs of a program that the kernel skipped. */
struct losses {
    uint64_t for_verdict;
    uint64_t diagnostic;
    /* The kernel would not say how many runs it skipped. */
    bool is_unknown;
};

struct probes;

/* Once they are attached, the process gives up the capabilities for that; see privilege.h. */
struct probes *probes_attach(enum probes_purpose purpose, struct error *error);
void probes_detach(struct probes *probes);

typedef void probes_receiver(void *context, const struct kernel_event *event);

/* Watches the next child. Until probes_stop(), `receive` is called in order, from another thread. */
bool probes_start(struct probes *probes, probes_receiver *receive, void *context, struct error *error);

/* Call this once the child has ended. It delivers the events that remain. */
struct losses probes_stop(struct probes *probes);

/* The version of the libbpf in use, or NULL if there is none. */
const char *probes_library_version(void);
