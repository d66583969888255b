/* How the program has been edited since its schedule was made, and what a replay may still claim. */
#pragma once

#include "rewriter/outline.h"
#include "schedules/manifest.h"

/* Until this call no class counts as changed. */
void edits_load(const struct manifest *recorded);

/* For each of the program's classes as it is defined. Tells the user if it has changed, and how. */
struct class_edits edits_find(const char *name, uint64_t hash, struct span bytes, struct arena *arena);

/* Whether the recorded run loaded a class of this name. */
bool edits_know_class(const char *name);

/* These are about the classes so far. */
bool edits_exist(void);

/* Some class differs in more than its log lines, or cannot be compared. */
bool edits_change_logic(void);

/* Whether a write to standard output that differs from the recorded one is only worth a remark. Makes it. */
bool edits_excuse_output(void);

/* Whether an exception that came at the recorded event may yet be another failure than the recorded one. */
bool edits_doubt_exception(const char *description);

/* The replay has brought about something that the JVM did in the recording, and other logic might prevent. */
void edits_note_imposed(const char *what);

/* Such a thing, if the schedule's failure may have come again only because of it; or NULL. */
const char *edits_doubt_failure(void);
