/* Schedules from the journals that killed recorders leave behind. */
#pragma once

#include "common/error.h"

bool recovery_is_journal(const char *path);

/* Writes the journal's schedule, which always counts as cut short. Fails if a JVM is still recording into it.
 */
bool recovery_convert(const char *journal, const char *schedule, struct error *error);

/* Does what the recorder would have done: converts the journal and removes it. It tells the user so. */
bool recovery_restore(const char *journal, const char *schedule, struct error *error);
