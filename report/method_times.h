/* The table of timings that --trace gives: as text, as JSON, and as an entry of a schedule. */
#pragma once

#include "report/json.h"

#include <stdio.h>

enum {
    /* So many calls get a span in a timeline. The table counts them all. */
    METHOD_TIMES_SPANS = 250000,
    /* The rows that fit on a screen. */
    METHOD_TIMES_SHOWN = 20
};

struct method_time {
    char *method;
    uint64_t calls;
    /* Of those, how many threw, and how many had not ended. */
    uint64_t exceptions;
    uint64_t unfinished;
    /* Within a recursion only the outermost call adds to the total. */
    uint64_t total_nanos;
    /* Less the time in other traced calls. */
    uint64_t self_nanos;
    uint64_t longest_nanos;
};

/* A zeroed one has no patterns, and stands for a run that was not traced. */
struct method_times {
    struct string_list patterns;
    struct method_time *rows;
    size_t count;
};

/* A schedule can hold the table of the run that it records, and that of its latest traced replay. */
enum timed_run {
    TIMED_RECORDING,
    TIMED_REPLAY,
    TIMED_RUNS
};

void method_times_free(struct method_times *times);

/* A file of its own, which is replaced at once. Reading puts the longest total first. */
bool method_times_write(const struct method_times *times, const char *path, struct error *error);
bool method_times_read(struct method_times *times, const char *path, struct error *error);

/* Puts such a file into a schedule. */
bool method_times_store(const char *path, const char *schedule, enum timed_run run, struct error *error);

/* The times stay zeroed if the schedule has none. The caller frees them in every case. */
bool method_times_load(struct method_times *times, const char *schedule, enum timed_run run,
                       struct error *error);

/* Adds the patterns of all the schedule's tables to the list. */
bool method_times_patterns(struct string_list *patterns, const char *schedule, struct error *error);

/* These two do nothing for a run that was not traced. The text is escaped, and has at most `limit` rows. */
void method_times_print(FILE *out, const struct method_times *times, enum timed_run run, size_t limit);
void method_times_add_json(struct json *json, const struct method_times *times, enum timed_run run);
