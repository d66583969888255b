#include "story/story.h"

#include "common/memory.h"
#include "common/names.h"
#include "story/actions.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* The story looks back at least this far from the failure, and at most twice as far. */
    KEPT_STEPS = 1 << 16,
    TURN_END_STEPS = 1 << 10,
    LINES = 22,
    /* The drawing of a standstill takes its share of the screen. */
    LINES_AT_STANDSTILL = 16,
    SEEDS = 6,
    OTHERS = 3,
    TALLIED_METHODS = 6,
    CAUSES = 8,
};

struct tail {
    struct timeline_step *steps;
    size_t count;
    size_t capacity;
    size_t turn_start;
};

static bool is_standstill(const struct story *story)
{
    return story->outcome == OUTCOME_DEADLOCK || story->outcome == OUTCOME_LIVELOCK;
}

/* The middle of a long turn goes first, so that the switches before it stay within reach. */
static void keep(struct tail *tail, const struct timeline_step *step)
{
    size_t size = sizeof *step;

    if (tail->count && tail->steps[tail->count - 1].thread != step->thread)
        tail->turn_start = tail->count;
    if (tail->count - tail->turn_start == 4 * (size_t)TURN_END_STEPS) {
        struct timeline_step *middle = tail->steps + tail->turn_start + TURN_END_STEPS;
        memmove(middle, middle + 2 * (size_t)TURN_END_STEPS, TURN_END_STEPS * size);
        middle->flags |= STEP_AFTER_GAP;
        tail->count -= 2 * (size_t)TURN_END_STEPS;
    }
    if (tail->count == 2 * (size_t)KEPT_STEPS) {
        memcpy(tail->steps, tail->steps + KEPT_STEPS, KEPT_STEPS * size);
        tail->count = KEPT_STEPS;
        tail->turn_start -= KEPT_STEPS;
    }
    tail->steps = memory_grow(tail->steps, &tail->capacity, tail->count + 1, size);
    tail->steps[tail->count++] = *step;
}

static bool is_exit(const struct timeline_step *step)
{
    for (const struct timeline_frame *frame = step->stack; step->op == OP_OTHER && frame;
         frame = frame->caller) {
        if (name_equals(frame->place->class_name, "java.lang.Runtime") &&
            (name_equals(frame->place->method_name, "exit") ||
             name_equals(frame->place->method_name, "halt")))
            return true;
    }
    return false;
}

/* Reads up to the failure. */
static void read_tail(struct story *story, struct tail *tail)
{
    const struct timeline_step *step;

    story->failures = memory_new(CAUSES + 1, sizeof *step);
    while ((step = timeline_next(story->reader))) {
        bool is_cause = step->op == OP_FAIL && step->flags & STEP_THROWS;

        story->began = step->index == 1 ? step->nanos : story->began;
        if (story->failure_count && (!is_cause || story->failure_count > CAUSES))
            return;
        if (!story->failure_count)
            keep(tail, step);
        if (story->failure_count ||
            (story->outcome == OUTCOME_EXIT ? is_exit(step) : step->op == OP_FAIL && !is_standstill(story)))
            story->failures[story->failure_count++] = *step;
    }
}

/* A thread that only waits for another's end, or idles in a pool, is a victim and not a cause. */
static bool is_suspect(const struct story *story, const struct action *last)
{
    const struct timeline_step *stuck = timeline_stuck(story->reader, last->step->thread);

    return stuck && stuck->pending != OP_JOIN && action_is_programs(last);
}

static size_t find_seeds(const struct story *story, const struct actions *actions, uint32_t seeds[SEEDS])
{
    size_t count = 0;

    if (story->failure_count)
        seeds[count++] = actions->latest[story->failures[0].thread];
    for (uint32_t i = 0; is_standstill(story) && i < actions->thread_count && count < SEEDS; i++) {
        if (actions->latest[i] != NO_ACTION && timeline_is_in_cycle(story->reader, i))
            seeds[count++] = actions->latest[i];
    }
    bool has_cycle = count > 0;
    for (uint32_t i = actions->count; is_standstill(story) && i-- > 0 && count < SEEDS;) {
        const struct action *action = &actions->items[i];

        if (action->step->op == OP_FAIL ||
            (!has_cycle && actions->latest[action->step->thread] == i && is_suspect(story, action)))
            seeds[count++] = i;
    }
    return count;
}

static struct story_line line_of(const struct story *story, const struct actions *actions,
                                 const struct action *action)
{
    return (struct story_line){*action->step, action_text(story->reader, actions, action), false};
}

static void add_lines(struct story *story, const struct actions *actions)
{
    bool has_gap = false;

    story->lines = memory_new(LINES, sizeof *story->lines);
    for (const struct action *action = actions->items; action < actions->items + actions->count; action++) {
        if (action->is_chosen) {
            story->lines[story->line_count] = line_of(story, actions, action);
            story->lines[story->line_count].follows_gap = has_gap && story->line_count;
            story->line_count++;
        }
        has_gap = !action->is_chosen && (has_gap || (action->is_notable && action_is_programs(action)));
    }
}

/* A thread that has yet to do its part may be the very cause, and has no step to show it. */
static void add_others(struct story *story, const struct actions *actions)
{
    story->others = memory_new(OTHERS, sizeof *story->others);
    for (uint32_t i = actions->count; story->failure_count && i-- > 0 && story->other_count < OTHERS;) {
        const struct action *action = &actions->items[i];
        struct story_line *line = &story->others[story->other_count];
        enum timeline_op op = action->step->op;

        if (op == OP_START && action->step->other != THREAD_NONE &&
            actions->latest[action->step->other] == NO_ACTION) {
            char *starter = timeline_thread_text(story->reader, action->step->thread);
            *line = (struct story_line){
                *action->step, memory_format("was started here by \"%s\", and has not begun to run", starter),
                false};
            line->step.thread = action->step->other;
            story->other_count++;
            free(starter);
        } else if (actions->latest[action->step->thread] == i && !action->is_chosen &&
                   action_is_programs(action) &&
                   (op == OP_PREEMPT || (op >= OP_BLOCK && op <= OP_INPUT && op != OP_JOIN))) {
            *line = line_of(story, actions, action);
            story->other_count++;
        }
    }
}

static bool has_every_step(const struct actions *actions)
{
    for (size_t i = 0; i < actions->step_count; i++) {
        if (actions->steps[i].index != i + 1 || actions->steps[i].flags & STEP_AFTER_GAP)
            return false;
    }
    return true;
}

/* What is missing, such as one release of a permit, has no step. It shows in the totals. */
static void add_tally(struct story *story, const struct actions *actions, struct timeline_object receiver)
{
    const struct timeline_place *methods[TALLIED_METHODS];
    uint64_t calls[TALLIED_METHODS] = {0};
    size_t count = 0;
    struct string_list parts = {0};

    for (const struct action *action = actions->items; action < actions->items + actions->count; action++) {
        size_t method = 0;

        if (!timeline_is_same_object(action->step->receiver, receiver))
            continue;
        /* A call that another thread cut into may have retried, which would count twice. */
        if (action->goes_on && !step_stands_out(action->step))
            return;
        if (!action->begins_call)
            continue;
        while (method < count &&
               !name_equals(methods[method]->method_name, action->called->place->method_name))
            method++;
        if (method == TALLIED_METHODS)
            return;
        methods[method] = action->called->place;
        calls[method] += action->rounds;
        count += method == count;
    }
    for (size_t i = 0; i < count; i++) {
        char *call = timeline_call_text(methods[i], receiver);
        string_list_take(&parts, memory_format("%" PRIu64 " of %s", calls[i], call));
        free(call);
    }
    if (count > 1)
        string_list_take(&story->tallies, string_list_join(&parts, ", "));
    string_list_free(&parts);
}

static void add_tallies(struct story *story, const struct actions *actions, const uint32_t *seeds,
                        size_t count)
{
    for (size_t i = 0; is_standstill(story) && i < count && has_every_step(actions); i++) {
        const struct action *seed = &actions->items[seeds[i]];
        bool is_new = seed->called && seed->step->receiver.label &&
                      (seed->step->op == OP_PARK || seed->step->op == OP_WAIT);

        for (size_t j = 0; j < i; j++)
            is_new &= !timeline_is_same_object(actions->items[seeds[j]].step->receiver, seed->step->receiver);
        if (is_new)
            add_tally(story, actions, seed->step->receiver);
    }
}

bool story_read(struct story *story, const char *timeline, const struct manifest *manifest,
                enum outcome outcome, struct error *error)
{
    struct tail tail = {0};
    struct actions actions;
    uint32_t seeds[SEEDS];

    *story = (struct story){.reader = timeline_open(timeline, error), .outcome = outcome};
    if (!story->reader)
        return false;
    read_tail(story, &tail);
    actions_group(&actions, tail.steps, tail.count, timeline_thread_count(story->reader), manifest->explored);
    size_t seed_count = find_seeds(story, &actions, seeds);
    actions_choose(&actions, seeds, seed_count, is_standstill(story) ? LINES_AT_STANDSTILL : LINES);
    add_lines(story, &actions);
    add_others(story, &actions);
    add_tallies(story, &actions, seeds, seed_count);
    actions_free(&actions);
    free(tail.steps);
    return timeline_check(story->reader, error);
}

static void free_lines(struct story_line *lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(lines[i].text);
    free(lines);
}

void story_free(struct story *story)
{
    free_lines(story->lines, story->line_count);
    free_lines(story->others, story->other_count);
    string_list_free(&story->tallies);
    free(story->failures);
    timeline_close(story->reader);
}
