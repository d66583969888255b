/*
 * The story of a failure: the few steps of a timeline that explain it.
 *
 *   actions.c    groups the last steps into what the user's code did, such as one call of a library
 *   relevance.c  links actions that touched the same thing, and chooses those nearest to the failure
 *   telling.c    puts an action into words
 *   printing.c   lays the story out for a terminal, and as JSON
 */
#pragma once

#include "report/json.h"
#include "report/terminal.h"
#include "timeline/reader.h"

struct story_line {
    /* The step that stands for it. */
    struct timeline_step step;
    /* Unescaped. */
    char *text;
    /* Between the line before and this one, actions on shared things were left out. */
    bool follows_gap;
};

struct story {
    /* It stays open, since the steps point into it. */
    struct timeline_reader *reader;
    enum outcome outcome;
    /* The time of the timeline's first step. */
    uint64_t began;
    /* The exception and then its causes, or the call of exit; none at a standstill. */
    struct timeline_step *failures;
    size_t failure_count;
    /* In the order in which they happened. */
    struct story_line *lines;
    size_t line_count;
    /* Where the other threads that matter stood at an exception or exit. */
    struct story_line *others;
    size_t other_count;
    /* At a standstill: all calls on the objects that threads wait in, such as "3 permits.acquire(), 2
     * permits.release()". */
    struct string_list tallies;
};

/* `outcome` is the run's. The caller frees the story in every case. */
bool story_read(struct story *story, const char *timeline, const struct manifest *manifest,
                enum outcome outcome, struct error *error);
void story_free(struct story *story);

void story_print(const struct terminal *terminal, const struct story *story, const struct manifest *manifest);

/* Adds "failures", "story", "meanwhile" and "stuck". */
void story_add_json(struct json *json, const struct story *story);
