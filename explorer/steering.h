/*
 * Steering: the policy that tries to bring about what a capture saw (common/hunches.h).
 *
 * A schedule follows either one intrusion or some of the nestings that close cycles. Either way it holds each
 * thread back at the second place. For an intrusion it also keeps the intruders for that moment.
 */
#pragma once

#include "common/hunches.h"
#include "explorer/tally.h"
#include "replayer/chooser.h"

struct steering {
    const struct hunches *hunches;
    /* The place at which the calling thread's step would take a lock, or 0 if it takes none. */
    uint32_t (*place_of)(const struct step *step);
    /* The places that this program has shown. A service has many that its test never comes to. */
    struct tally seen;
};
