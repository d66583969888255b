/* System calls: their names, and which of them a thread may make without the token. */
#pragma once

#include "probes/event.h"

#include <stdbool.h>

/* These take an event of the kind KERNEL_CALL or KERNEL_FUTEX. The caller frees the name. */
char *call_name(const struct kernel_event *event);
bool call_is_innocent(const struct kernel_event *event);
bool call_ends_process(const struct kernel_event *event);
