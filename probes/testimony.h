/* The kernel's answer to a claim: agree, disagree or unavailable, and why. */
#pragma once

#include "common/error.h"
#include "probes/loader.h"

enum kernel_verdict {
    KERNEL_AGREES,
    KERNEL_DISAGREES,
    KERNEL_UNAVAILABLE,
};

/* A zeroed one agrees. */
struct testimony {
    enum kernel_verdict verdict;
    struct error reason;
};

/* The word that reports and --json use. */
const char *kernel_verdict_name(enum kernel_verdict verdict);

/* The first objection stands, since later ones tend to follow from it. */
void testimony_object(struct testimony *testimony, enum kernel_verdict verdict, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Makes it unavailable, whatever it said, unless the probes saw a process and lost nothing that counts. */
void testimony_require_sight(struct testimony *testimony, uint64_t events, const struct losses *losses);
