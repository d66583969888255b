/* Reads a timeline as a stream, checks it, and links its steps. To read it twice, open it twice. */
#pragma once

#include "timeline/timeline.h"

struct timeline_reader;

/* Whether the schedule at this path has a timeline in it. */
bool timeline_is_stored(const char *schedule);

/* `path` is such a schedule, or a timeline's own file. */
struct timeline_reader *timeline_open(const char *path, struct error *error);
void timeline_close(struct timeline_reader *reader);
enum timeline_source timeline_source(const struct timeline_reader *reader);

/*
 * Gives the next step, or NULL at the end or on damage. The step lasts until the next call, and all that
 * it points to until timeline_close().
 */
const struct timeline_step *timeline_next(struct timeline_reader *reader);

/* Call this once timeline_next() has given NULL. Fails if that was for damage. */
bool timeline_check(const struct timeline_reader *reader, struct error *error);

/* The rest describe what has been read so far. */

/* False if the writer was cut off. */
bool timeline_is_whole(const struct timeline_reader *reader);

/* Every step's `thread` and `other` are below the count. A name is unescaped, and is "" if none was given. */
uint32_t timeline_thread_count(const struct timeline_reader *reader);
const char *timeline_thread_name(const struct timeline_reader *reader, uint32_t thread);

/* The thread's OP_STUCK step, or NULL. */
const struct timeline_step *timeline_stuck(const struct timeline_reader *reader, uint32_t thread);

/* Whether following `other` from that step leads back to the thread: it is on a deadlock's cycle. */
bool timeline_is_in_cycle(const struct timeline_reader *reader, uint32_t thread);

/* The steps that began the thread's present holds, oldest first. They last until timeline_next(). */
const struct timeline_step *timeline_holds(const struct timeline_reader *reader, uint32_t thread,
                                           size_t *count);

/* Such as "locks Bank.lock (ReentrantLock)" or "starts \"worker\"": unescaped, and the caller frees it. */
char *timeline_step_text(const struct timeline_reader *reader, const struct timeline_step *step);

/* The thread's name, or "thread 7" if it has none. Likewise. */
char *timeline_thread_text(const struct timeline_reader *reader, uint32_t thread);
