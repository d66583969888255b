#include "probes/testimony.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

const char *kernel_verdict_name(enum kernel_verdict verdict)
{
    static const char *const names[] = {
        [KERNEL_AGREES] = "agree",
        [KERNEL_DISAGREES] = "disagree",
        [KERNEL_UNAVAILABLE] = "unavailable",
    };

    return names[verdict];
}

void testimony_object(struct testimony *testimony, enum kernel_verdict verdict, const char *format, ...)
{
    va_list args;

    if (testimony->verdict != KERNEL_AGREES)
        return;
    testimony->verdict = verdict;
    va_start(args, format);
    vsnprintf(testimony->reason.message, sizeof testimony->reason.message, format, args);
    va_end(args);
}

/* A gap can hide a fault, and can just as well make a sound run look faulty. */
void testimony_require_sight(struct testimony *testimony, uint64_t events, const struct losses *losses)
{
    if (losses->for_verdict)
        error_set(&testimony->reason,
                  "the probes lost %" PRIu64 " of the events that the verdict needs; try a less busy machine",
                  losses->for_verdict);
    else if (losses->is_unknown)
        error_set(&testimony->reason, "the kernel would not say whether the probes missed any events");
    else if (!events)
        error_set(&testimony->reason, "the probes matched no process");
    else
        return;
    testimony->verdict = KERNEL_UNAVAILABLE;
}
