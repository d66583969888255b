#include "story/actions.h"

#include "common/memory.h"
#include "common/names.h"

#include <stdlib.h>

enum {
    /* A loop's body is recognised if it has no more actions than this. */
    LOOP_ACTIONS = 4,
    /* Likewise, a call that goes on after it has called back into the user's code. */
    CALLBACK_ACTIONS = 64,
};

const struct timeline_frame *step_call(const struct timeline_step *step)
{
    const struct timeline_frame *called = step->op == OP_FAIL ? NULL : timeline_called_frame(step->stack);
    enum timeline_op op = timeline_operation(step);

    if (!called || op == OP_NONE || op >= OP_READ)
        return called;
    const char *class_name = called->place->class_name;
    bool is_primitive = name_starts_with(class_name, TIMELINE_LOCKS_PACKAGE) ||
                        name_equals(class_name, "java.lang.Object") ||
                        (name_starts_with(class_name, "java.lang.") && name_ends_with(class_name, "Thread"));
    return is_primitive ? NULL : called;
}

bool action_is_programs(const struct action *action)
{
    return action->user && action->user->place->origin != CODE_JDK;
}

static int compare_to_index(const void *index, const void *step)
{
    uint64_t wanted = *(const uint64_t *)index;
    uint64_t found = ((const struct timeline_step *)step)->index;

    return (wanted > found) - (wanted < found);
}

uint32_t actions_find(const struct actions *actions, struct timeline_link link)
{
    const struct timeline_step *step =
        link.index ? bsearch(&link.index, actions->steps, actions->step_count, sizeof *step, compare_to_index)
                   : NULL;

    return step ? actions->action_of[step - actions->steps] : NO_ACTION;
}

bool step_stands_out(const struct timeline_step *step)
{
    return step->op == OP_START || step->op == OP_INTERRUPT ||
           (step->op >= OP_BLOCK && step->op <= OP_WAKE) ||
           (step->op >= OP_INIT_BEGIN && step->op <= OP_USE_CLASS) || step->op >= OP_PREEMPT;
}

static bool is_same_method(const struct timeline_frame *one, const struct timeline_frame *other)
{
    return one && other && name_equals(one->place->method_name, other->place->method_name) &&
           name_equals(one->place->class_name, other->place->class_name);
}

static bool is_inside(const struct timeline_frame *frame, const struct timeline_frame *outer)
{
    for (frame = frame ? frame->caller : NULL; frame && frame != outer;)
        frame = frame->caller;
    return frame;
}

/* No step marks the start of a call. But one that begins again does first what the last one did first. */
static bool begins_again(const struct action *earlier, const struct timeline_step *step)
{
    const struct timeline_step *opening = earlier->opening;

    return earlier->step->op != OP_PREEMPT && opening->stack == step->stack && opening->text == step->text &&
           timeline_operation(opening) == timeline_operation(step);
}

/* The latest action of the call that this one is part of, or NULL. */
static struct action *find_call(const struct actions *actions, const struct action *next, uint32_t latest)
{
    for (int skipped = 0; next->called && latest != NO_ACTION && skipped < CALLBACK_ACTIONS; skipped++) {
        struct action *earlier = &actions->items[latest];

        if (!is_inside(earlier->user, next->user))
            return earlier->user == next->user && is_same_method(earlier->called, next->called) &&
                           !begins_again(earlier, next->step)
                       ? earlier
                       : NULL;
        latest = earlier->previous;
    }
    return NULL;
}

static uint32_t find_outer_call(const struct actions *actions, const struct action *next)
{
    uint32_t earlier = next->called && next->step->receiver.label ? next->previous : NO_ACTION;

    for (int skipped = 0; earlier != NO_ACTION && skipped < CALLBACK_ACTIONS; skipped++) {
        const struct action *outer = &actions->items[earlier];

        if (outer->called && is_inside(next->user, outer->user) &&
            timeline_is_same_object(outer->step->receiver, next->step->receiver))
            return earlier;
        earlier = outer->previous;
    }
    return NO_ACTION;
}

static bool is_same_deed(const struct action *one, const struct action *other)
{
    if (one->user != other->user || one->goes_on)
        return false;
    if (one->called || other->called)
        return is_same_method(one->called, other->called);
    return one->step->op == other->step->op && one->step->text == other->step->text;
}

static bool can_loop(const struct action *action)
{
    enum timeline_op op = action->step->op;

    return !step_stands_out(action->step) && (action->called || timeline_is_access(op) || op >= OP_YIELD);
}

/* Returns the action of which this one is another round, with no other thread or any lock in between. */
static uint32_t find_loop(const struct actions *actions, const struct action *next)
{
    for (uint32_t i = actions->count; can_loop(next) && i-- > 0 && actions->count - i <= LOOP_ACTIONS;) {
        const struct action *earlier = &actions->items[i];

        if (earlier->step->thread != next->step->thread || !can_loop(earlier))
            break;
        if (is_same_deed(earlier, next))
            return i;
    }
    return NO_ACTION;
}

static bool differs(const struct timeline_step *one, const struct timeline_step *other)
{
    return one->slot != other->slot || one->value != other->value ||
           !timeline_is_same_object(one->object, other->object) ||
           !timeline_is_same_object(one->receiver, other->receiver);
}

/* Whether a step adds nothing to the action before it in its call, or says more than that did. */
static bool can_absorb(const struct action *last, const struct timeline_step *step)
{
    enum timeline_op op = last->step->op;

    if (op == OP_INTERRUPT && step->op == OP_INTERRUPT)
        return true;
    if (step_stands_out(step))
        return !step_stands_out(last->step) && last->rounds == 1;
    return !step_stands_out(last->step) || op == OP_WAKE || op == OP_START || op == OP_INTERRUPT;
}

/* `previous` is the action of the step before, if that is of the same thread, whose turn began at
 * `turn_start`. */
static uint32_t place_step(struct actions *actions, const struct timeline_step *step, uint32_t previous,
                           uint32_t turn_start)
{
    uint32_t *latest = &actions->latest[step->thread];
    struct action next = {step,
                          timeline_user_frame(step->stack),
                          step_call(step),
                          step,
                          .steps = 1,
                          .rounds = 1,
                          .interrupts = step->op == OP_INTERRUPT,
                          .rival = NO_ACTION,
                          .overwritten = NO_ACTION,
                          .previous = *latest};
    struct action *last = find_call(actions, &next, previous != NO_ACTION ? previous : *latest);

    /* What a call does after calling back is still that call's, unless another thread has run. */
    if (last && last >= actions->items + turn_start && can_absorb(last, step) &&
        (last == &actions->items[*latest] || !step_stands_out(step))) {
        last->step = step_stands_out(step) ? step : last->step;
        last->steps++;
        last->interrupts += step->op == OP_INTERRUPT;
        return (uint32_t)(last - actions->items);
    }
    if (last) {
        next.opening = last->opening;
        next.goes_on = last->begins_call || last->goes_on;
    }
    next.begins_call = next.called && !next.goes_on && step->op != OP_PREEMPT;

    next.outer = find_outer_call(actions, &next);

    uint32_t loop = next.goes_on ? NO_ACTION : find_loop(actions, &next);
    if (loop != NO_ACTION) {
        actions->items[loop].rounds++;
        actions->items[loop].has_varied |= differs(actions->items[loop].step, step);
        return loop;
    }
    actions->items[actions->count] = next;
    return *latest = actions->count++;
}

static bool is_told(const struct timeline_step *step, bool has_preemptions)
{
    return step->op != OP_ENTER && step->op != OP_EXIT && step->op != OP_STUCK &&
           (step->op != OP_PREEMPT || has_preemptions) && !(step->op == OP_FAIL && step->flags & STEP_THROWS);
}

void actions_group(struct actions *actions, const struct timeline_step *steps, size_t count,
                   uint32_t thread_count, bool has_preemptions)
{
    uint32_t previous = NO_ACTION;
    uint32_t turn_start = 0;

    *actions = (struct actions){steps,
                                count,
                                memory_new(count, sizeof(uint32_t)),
                                memory_new(count, sizeof(struct action)),
                                .latest = memory_new(thread_count, sizeof(uint32_t)),
                                .thread_count = thread_count};
    for (uint32_t i = 0; i < thread_count; i++)
        actions->latest[i] = NO_ACTION;
    for (size_t i = 0; i < count; i++) {
        actions->action_of[i] = NO_ACTION;
        if (!is_told(&steps[i], has_preemptions))
            continue;
        if (previous != NO_ACTION && actions->items[previous].step->thread != steps[i].thread) {
            previous = NO_ACTION;
            turn_start = actions->count;
        }
        previous = actions->action_of[i] = place_step(actions, &steps[i], previous, turn_start);
    }
}

void actions_free(struct actions *actions)
{
    free(actions->action_of);
    free(actions->items);
    free(actions->latest);
}
