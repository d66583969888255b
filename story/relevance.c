/*
 * Which actions explain a failure. They form a graph, in which neighbours are those that one thread did in a
 * row, and those of two threads that touched one thing in an order that matters. The story is the actions
 * nearest to the failure. A thing that threads pass back and forth all the time, such as a shared counter,
 * says little, so a link through it is long.
 */
#include "story/actions.h"

#include "common/memory.h"
#include "common/table.h"

#include <stdlib.h>

/* Distances. */
enum {
    BACK_IN_THREAD = 10,
    ON_IN_THREAD = 14,
    TO_PREEMPTION = 2,
    THROUGH_WAKING = 8,
    THROUGH_RACE = 4,
    THROUGH_MEMORY = 8,
    THROUGH_LOCK = 20,
    /* Added each time that the links through one thing double. */
    FOR_TRAFFIC = 5,
    /* Where a search for schedules leaves few preemptions, the failure needs them. */
    FEW_PREEMPTIONS = 3,
    TO_LATE_PREEMPTION = 30,
    TOO_FAR = 150,
};

enum {
    READERS = 4,
    /* Bounds the search among actions that are not told. */
    VISITS = 2000,
    SLOT_LOCK = INT32_MIN,
    SLOT_SIGNAL,
};

/* Who last changed a thing, and who has looked at it since. */
struct thing {
    uint32_t writer;
    const struct timeline_step *write;
    uint32_t readers[READERS];
    uint32_t reader_count;
    uint32_t links;
};

struct link {
    uint32_t to;
    /* The next link from the same action, counted from 1. */
    uint32_t next;
    uint32_t length;
    const struct thing *through;
};

struct node {
    uint32_t first_link;
    uint32_t distance;
    bool is_reached;
};

struct graph {
    struct actions *actions;
    struct node *nodes;
    struct link *links;
    size_t link_count;
    size_t link_capacity;
    struct table things;
    /* For each thread, the action that started it, or 0. */
    uint32_t *started_at;
    uint32_t *frontier;
    size_t frontier_count;
};

static void add_link(struct graph *graph, uint32_t from, uint32_t to, uint32_t length,
                     const struct thing *through)
{
    graph->links =
        memory_grow(graph->links, &graph->link_capacity, graph->link_count + 1, sizeof *graph->links);
    graph->links[graph->link_count++] = (struct link){to, graph->nodes[from].first_link, length, through};
    graph->nodes[from].first_link = (uint32_t)graph->link_count;
}

/* What came before a thread's start only sets the scene for it. */
static void relate(struct graph *graph, uint32_t earlier, uint32_t later, uint32_t length,
                   struct thing *through)
{
    struct action *items = graph->actions->items;

    if (earlier == NO_ACTION || items[earlier].step->thread == items[later].step->thread ||
        earlier <= graph->started_at[items[later].step->thread])
        return;
    items[earlier].is_notable = items[later].is_notable = true;
    add_link(graph, earlier, later, length, through);
    add_link(graph, later, earlier, length, through);
    if (through)
        through->links++;
}

static struct thing *thing_of(struct graph *graph, const struct timeline_step *step, int32_t slot)
{
    uint64_t key = timeline_location(step->object, slot);
    struct thing *thing = table_get(&graph->things, key);

    if (!thing) {
        thing = memory_new(1, sizeof *thing);
        thing->writer = NO_ACTION;
        table_put(&graph->things, key, thing);
    }
    return thing;
}

static void note_read(struct graph *graph, struct thing *thing, uint32_t action,
                      const struct timeline_step *step)
{
    struct action *items = graph->actions->items;
    uint32_t place = 0;

    if (thing->write && step->value && items[thing->writer].step == thing->write)
        items[thing->writer].written = step->value;
    while (place < thing->reader_count && items[thing->readers[place]].step->thread != step->thread)
        place++;
    if (place == thing->reader_count || thing->readers[place] != action)
        relate(graph, thing->writer, action, THROUGH_MEMORY, thing);
    place -= place == READERS;
    thing->reader_count += place == thing->reader_count;
    thing->readers[place] = action;
}

static void note_write(struct graph *graph, struct thing *thing, uint32_t action,
                       const struct timeline_step *step, uint32_t length)
{
    relate(graph, thing->writer, action, length, thing);
    for (uint32_t i = 0; i < thing->reader_count; i++)
        relate(graph, thing->readers[i], action, length, thing);
    thing->writer = action;
    thing->write = step;
    thing->reader_count = 0;
}

static void note_step(struct graph *graph, const struct timeline_step *step, uint32_t action)
{
    struct action *items = graph->actions->items;
    uint32_t cause = actions_find(graph->actions, step->after);
    enum timeline_op op = step->op;

    if (op == OP_START && step->other != THREAD_NONE)
        graph->started_at[step->other] = action;
    if (step->flags & STEP_RACES && cause != NO_ACTION) {
        items[action].rival = cause;
        items[cause].rival = action;
        relate(graph, cause, action, THROUGH_RACE, NULL);
    } else if (op == OP_WAKE && cause != NO_ACTION && items[cause].step->op != OP_END) {
        relate(graph, cause, action, THROUGH_WAKING, NULL);
    }
    if (!step->object.label)
        return;
    if (op == OP_READ)
        note_read(graph, thing_of(graph, step, step->slot), action, step);
    else if (op == OP_WRITE || op == OP_UPDATE)
        note_write(graph, thing_of(graph, step, step->slot), action, step, THROUGH_MEMORY);
    else if (op == OP_LOCK || op == OP_UNLOCK || op == OP_BLOCK)
        note_write(graph, thing_of(graph, step, SLOT_LOCK), action, step, THROUGH_LOCK);
    else if (op == OP_WAIT || op == OP_NOTIFY || op == OP_NOTIFY_ALL)
        note_write(graph, thing_of(graph, step, SLOT_SIGNAL), action, step, THROUGH_MEMORY);
}

/* Such an action is worth telling even if no other thread touches what it does. */
static bool is_notable_alone(const struct graph *graph, const struct action *action)
{
    const struct timeline_step *step = action->step;

    if (step->op == OP_WAKE || step->op == OP_JOIN) {
        uint32_t wait = step->op == OP_JOIN ? NO_ACTION : actions_find(graph->actions, step->since);
        return wait != NO_ACTION && graph->actions->items[wait].step->op != OP_JOIN;
    }
    if (step->op == OP_PREEMPT)
        return step->pending != OP_START && action_is_programs(action);
    return step->op == OP_INTERRUPT || (step->op >= OP_BLOCK && step->op <= OP_NOTIFY_ALL) ||
           step->op == OP_FAIL ||
           ((step->op == OP_LOCK || step->op == OP_UNLOCK) && !action->called && action_is_programs(action) &&
            ((struct thing *)table_get(&graph->things, timeline_location(step->object, SLOT_LOCK))
                 ?: &(struct thing){0})
                ->links);
}

static void link_threads(struct graph *graph)
{
    struct actions *actions = graph->actions;
    uint32_t *last_notable = memory_new(actions->thread_count, sizeof *last_notable);
    uint32_t preempted = NO_ACTION;

    for (uint32_t i = 0; i < actions->count; i++) {
        struct action *action = &actions->items[i];
        uint32_t *last = &last_notable[action->step->thread];

        action->is_notable |= is_notable_alone(graph, action);
        if (!action->is_notable)
            continue;
        if (*last) {
            bool was_preempted = actions->items[*last - 1].step->op == OP_PREEMPT;
            add_link(graph, i, *last - 1, was_preempted ? TO_PREEMPTION : BACK_IN_THREAD, NULL);
            add_link(graph, *last - 1, i, action->step->op == OP_PREEMPT ? TO_PREEMPTION : ON_IN_THREAD,
                     NULL);
        }
        if (preempted != NO_ACTION)
            add_link(graph, preempted, i, THROUGH_LOCK, NULL);
        preempted = action->step->op == OP_PREEMPT ? i : NO_ACTION;
        *last = i + 1;
    }
    free(last_notable);
}

/* The search */

static void reach(struct graph *graph, uint32_t action, uint32_t distance)
{
    struct node *node = &graph->nodes[action];

    if (!node->is_reached)
        graph->frontier[graph->frontier_count++] = action;
    if (!node->is_reached || distance < node->distance)
        node->distance = distance;
    node->is_reached = true;
}

/* Of equals, the later comes first. */
static uint32_t take_nearest(struct graph *graph)
{
    uint32_t *best = graph->frontier;

    for (uint32_t *other = best + 1; other < graph->frontier + graph->frontier_count; other++) {
        int64_t difference = (int64_t)graph->nodes[*other].distance - graph->nodes[*best].distance;
        best = difference < 0 || (difference == 0 && *other > *best) ? other : best;
    }
    uint32_t nearest = *best;
    *best = graph->frontier[--graph->frontier_count];
    return nearest;
}

static uint32_t length_of(const struct link *link)
{
    uint32_t length = link->length;

    for (uint32_t traffic = link->through ? link->through->links : 0; traffic > 2; traffic /= 2)
        length += FOR_TRAFFIC;
    return length;
}

static void reach_preemptions(struct graph *graph)
{
    uint32_t found[FEW_PREEMPTIONS + 1];
    size_t count = 0;

    for (uint32_t i = graph->actions->count; i-- > 0 && count <= FEW_PREEMPTIONS;) {
        if (graph->actions->items[i].step->op == OP_PREEMPT && graph->actions->items[i].is_notable)
            found[count++] = i;
    }
    for (size_t i = 0; i < count; i++)
        reach(graph, found[i], count <= FEW_PREEMPTIONS ? BACK_IN_THREAD : TO_LATE_PREEMPTION);
}

static void search(struct graph *graph, size_t wanted)
{
    for (size_t visits = 0; wanted && graph->frontier_count && visits < VISITS; visits++) {
        uint32_t nearest = take_nearest(graph);
        const struct node *node = &graph->nodes[nearest];
        struct action *action = &graph->actions->items[nearest];

        if (node->distance > TOO_FAR)
            return;
        action->is_chosen = action_is_programs(action) || action->step->op == OP_FAIL;
        wanted -= action->is_chosen;
        for (uint32_t i = node->first_link; i; i = graph->links[i - 1].next)
            reach(graph, graph->links[i - 1].to, node->distance + length_of(&graph->links[i - 1]));
    }
}

void actions_choose(struct actions *actions, const uint32_t *seeds, size_t seed_count, size_t wanted)
{
    struct graph graph = {actions, memory_new(actions->count, sizeof(struct node)),
                          .started_at = memory_new(actions->thread_count, sizeof(uint32_t)),
                          .frontier = memory_new(actions->count, sizeof(uint32_t))};

    for (size_t i = 0; i < actions->step_count; i++) {
        if (actions->action_of[i] != NO_ACTION)
            note_step(&graph, &actions->steps[i], actions->action_of[i]);
    }
    for (size_t i = 0; i < seed_count; i++) {
        actions->items[seeds[i]].is_notable = true;
        reach(&graph, seeds[i], 0);
    }
    link_threads(&graph);
    reach_preemptions(&graph);
    search(&graph, wanted);
    table_free(&graph.things, free);
    free(graph.nodes);
    free(graph.links);
    free(graph.started_at);
    free(graph.frontier);
}
