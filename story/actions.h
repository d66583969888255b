/* Actions: a timeline's steps, grouped as the user's code sees them. */
#pragma once

#include "timeline/reader.h"

#define NO_ACTION UINT32_MAX

struct action {
    /* Its first step, or the one that matters more, such as a wait. */
    const struct timeline_step *step;
    /* The user's frame, and the frame that it called unless the step is the user's own operation. */
    const struct timeline_frame *user;
    const struct timeline_frame *called;
    /* The call's first step. */
    const struct timeline_step *opening;
    /* It begins its call, or comes after another action of the same call. */
    bool begins_call;
    bool goes_on;
    /* Its call was made from a callback of another call on the same object, which is this action. */
    uint32_t outer;
    uint32_t steps;
    uint32_t interrupts;
    /* How often a loop did it, and whether always to the same thing. */
    uint32_t rounds;
    bool has_varied;
    /* What a later read showed that it wrote, or NULL. */
    const struct timeline_text *written;
    /* An action that it races with. */
    uint32_t rival;
    /* Another thread's write that came between its thread's last read and this write. */
    uint32_t overwritten;
    /* Its thread's action before it. */
    uint32_t previous;

    /* For relevance.c: it has a place in some story, and in this one. */
    bool is_notable;
    bool is_chosen;
};

struct actions {
    /* Steps of a timeline, in their order. */
    const struct timeline_step *steps;
    size_t step_count;
    /* For each step, its action or NO_ACTION. */
    uint32_t *action_of;
    struct action *items;
    uint32_t count;
    /* For each thread, its last action or NO_ACTION. */
    uint32_t *latest;
    uint32_t thread_count;
};

/* `has_preemptions` is false for a recording, whose turns are an order and no more: its threads ran at once.
 */
void actions_group(struct actions *actions, const struct timeline_step *steps, size_t count,
                   uint32_t thread_count, bool has_preemptions);
void actions_free(struct actions *actions);

/* The action of a linked step, or NO_ACTION. */
uint32_t actions_find(const struct actions *actions, struct timeline_link link);

/* Whether it stands in the program's code or a library's. */
bool action_is_programs(const struct action *action);

/* The frame that the user's code called for this step, or NULL if the step is that code's own operation. */
const struct timeline_frame *step_call(const struct timeline_step *step);

/* Such a step is told even if it happens inside a call. */
bool step_stands_out(const struct timeline_step *step);

/* Marks up to that many as chosen. The seeds are the actions in which the failure shows. */
void actions_choose(struct actions *actions, const uint32_t *seeds, size_t seed_count, size_t wanted);

/* The caller frees these. The second is for any step, such as an OP_STUCK. */
char *action_text(const struct timeline_reader *reader, const struct actions *actions,
                  const struct action *action);
char *step_text_for_user(const struct timeline_reader *reader, const struct timeline_step *step);
