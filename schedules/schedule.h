/*
 * Reading and writing .rws files, which docs/format.md specifies. Both directions stream the
 * records, so memory does not grow with their number.
 */
#pragma once

#include "common/error.h"
#include "schedules/manifest.h"
#include "schedules/record.h"

struct schedule_reader;

/* Reads and checks the manifest. Every error names the file. */
struct schedule_reader *schedule_open(const char *path, struct error *error);
void schedule_close(struct schedule_reader *reader);
const struct manifest *schedule_manifest(const struct schedule_reader *reader);

/*
 * Reads the next record, whose threads and site are within the manifest's tables. Call it until it
 * gives a switch to THREAD_NONE.
 */
bool schedule_next(struct schedule_reader *reader, struct record *record, struct error *error);

/* Reads the whole file, to find any damage before a JVM starts. */
bool schedule_check(const char *path, struct error *error);

struct schedule_writer;

/* Nothing appears at `path` until schedule_finish() succeeds. */
struct schedule_writer *schedule_create(const char *path, struct error *error);
bool schedule_append(struct schedule_writer *writer, const struct record *record, struct error *error);

/* These two free the writer. The totals of events and switches come from the records. */
bool schedule_finish(struct schedule_writer *writer, const struct manifest *manifest, struct error *error);
void schedule_abandon(struct schedule_writer *writer);
