/*
 * Writes a timeline to a file of its own, in blocks, so that a killed writer leaves a valid beginning.
 * Any thread may call any function. None calls the JVM, and each holds a lock only while it runs.
 */
#pragma once

#include "timeline/timeline.h"

struct timeline_writer;

/* Creates or empties the file, with mode 0600. */
struct timeline_writer *timeline_create(const char *path, enum timeline_source source, struct error *error);

/* Names or renames a thread, before its first step. In a schedule's timeline, indexes are the manifest's. */
void timeline_name_thread(struct timeline_writer *writer, uint32_t thread, const char *name);

/*
 * These copy their arguments, ignore `id`, and give the same pointer for the same contents. Past a
 * table's limit they give NULL, or for a frame its caller. A NULL place gives the caller too.
 */
const struct timeline_place *timeline_add_place(struct timeline_writer *writer, struct timeline_place place);
const struct timeline_frame *timeline_add_frame(struct timeline_writer *writer,
                                                const struct timeline_place *place,
                                                const struct timeline_frame *caller);
const struct timeline_text *timeline_add_text(struct timeline_writer *writer, const char *text);

/* Each call gives another object. The size is not part of a label's identity. */
struct timeline_object timeline_add_object(struct timeline_writer *writer, struct timeline_label label);

/* The reverse of timeline_object_key(). */
struct timeline_object timeline_object_of(struct timeline_writer *writer, uint64_t key);

/* Ignores `index` and `since`, and returns the index. After timeline_finish() it does nothing. */
uint64_t timeline_append(struct timeline_writer *writer, const struct timeline_step *step);

uint64_t timeline_count(struct timeline_writer *writer);

/* Writes what is buffered. */
void timeline_flush(struct timeline_writer *writer);

/* Marks the timeline as whole and closes the file. Reports the first error since timeline_create(). */
bool timeline_finish(struct timeline_writer *writer, struct error *error);
void timeline_writer_free(struct timeline_writer *writer);

/* Puts a timeline's file into a schedule, as its entry timeline.zst. The schedule is replaced at once. */
bool timeline_store(const char *timeline, const char *schedule, struct error *error);
