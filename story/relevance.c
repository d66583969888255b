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
    BACK_IN_SEED = 5,
    ON_IN_THREAD = 14,
    ACROSS_PAUSE = 2,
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
    /* These put an action back among the others, but not those that lie beyond it. */
    FOR_UNLOCK = 25,
    FOR_LOCK = 10,
    FOR_NO_LINK = 12,
    FOR_NO_CHANGE = 12,
    FOR_EACH_REPEAT = 10,
};

enum {
    READERS = 4,
    VISITS = 1000,
    /* A line of one thread's is told this often at most. */
    REPEATS = 4,
    /* What a failing or preempted thread did just before counts even if no other thread had a part in it. */
    CONTEXT_ACTIONS = 6,
    CONTEXT_LINES = 16,
    SLOT_LOCK = INT32_MIN,
    SLOT_SIGNAL,
};

/* Who last changed a thing, and who has looked at it since. */
struct thing {
    uint32_t writer;
    const struct timeline_step *write;
    /* The latest read of each of some threads, since they last wrote it. */
    struct reading {
        uint32_t action;
        const struct timeline_step *step;
    } readings[READERS];
    uint32_t reader_count;
    /* The latest write that undid one which its thread had not seen. */
    uint32_t blind_write;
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
    bool is_linked;
    /* It changes something, or shows what it read. */
    bool is_telling;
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
    bool *has_seed;
    size_t chosen;
    /* No access is missing from this step up to the one in hand. */
    uint64_t unbroken_from;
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
    graph->nodes[earlier].is_linked = graph->nodes[later].is_linked = true;
    add_link(graph, earlier, later, length, through);
    add_link(graph, later, earlier, length, through);
    if (through)
        through->links++;
}

/* NULL if the step touches nothing. */
static struct thing *thing_of(struct graph *graph, const struct timeline_step *step)
{
    enum timeline_op op = step->op;
    bool is_lock = op == OP_LOCK || op == OP_UNLOCK || op == OP_BLOCK;
    bool is_signal = op == OP_WAIT || op == OP_NOTIFY || op == OP_NOTIFY_ALL;
    int32_t slot = is_lock ? SLOT_LOCK : is_signal ? SLOT_SIGNAL : step->slot;

    if (!step->object.label || !(is_lock || is_signal || timeline_is_access(op)))
        return NULL;
    uint64_t key = timeline_location(step->object, slot);
    struct thing *thing = table_get(&graph->things, key);

    if (!thing) {
        thing = memory_new(1, sizeof *thing);
        thing->writer = thing->blind_write = NO_ACTION;
        table_put(&graph->things, key, thing);
    }
    return thing;
}

static struct reading *reading_of(struct thing *thing, uint32_t thread)
{
    for (uint32_t i = 0; i < thing->reader_count; i++) {
        if (thing->readings[i].step->thread == thread)
            return &thing->readings[i];
    }
    return NULL;
}

static bool is_since_write(const struct thing *thing, const struct reading *reading)
{
    return !thing->write || reading->step->index > thing->write->index;
}

static void note_read(struct graph *graph, struct thing *thing, uint32_t action,
                      const struct timeline_step *step)
{
    struct action *items = graph->actions->items;
    struct reading *reading = reading_of(thing, step->thread);

    if (thing->write && step->value && items[thing->writer].step == thing->write &&
        thing->write->index >= graph->unbroken_from)
        items[thing->writer].written = step->value;
    if (!reading || reading->action != action || !is_since_write(thing, reading)) {
        relate(graph, thing->writer, action, THROUGH_MEMORY, thing);
        if (thing->blind_write != NO_ACTION)
            add_link(graph, action, thing->blind_write, THROUGH_MEMORY, NULL);
    }
    if (!reading)
        reading =
            &thing->readings[thing->reader_count < READERS ? thing->reader_count++ : step->index % READERS];
    *reading = (struct reading){action, step};
}

/* A thread that reads a thing and then writes it may lose what another wrote in between. */
static void note_blind_write(struct graph *graph, struct thing *thing, uint32_t action,
                             const struct reading *reading)
{
    struct action *item = &graph->actions->items[action];

    if (item->step->op != OP_WRITE || item->steps > 1 || is_since_write(thing, reading) ||
        reading->step->index < graph->unbroken_from || !action_is_programs(item))
        return;
    item->overwritten = thing->writer;
    thing->blind_write = action;
    add_link(graph, action, reading->action, ACROSS_PAUSE, NULL);
    add_link(graph, action, thing->writer, ACROSS_PAUSE, NULL);
}

static void note_write(struct graph *graph, struct thing *thing, uint32_t action,
                       const struct timeline_step *step, uint32_t length)
{
    struct reading *own = reading_of(thing, step->thread);

    relate(graph, thing->writer, action, length, thing);
    for (uint32_t i = 0; i < thing->reader_count; i++) {
        if (is_since_write(thing, &thing->readings[i]))
            relate(graph, thing->readings[i].action, action, length, thing);
    }
    if (own) {
        note_blind_write(graph, thing, action, own);
        *own = thing->readings[--thing->reader_count];
    }
    thing->writer = action;
    thing->write = step;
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
    graph->nodes[action].is_telling |=
        op != OP_READ || step->flags & STEP_RACES || (step->value && items[action].steps == 1);
    struct thing *thing = thing_of(graph, step);
    if (thing && op == OP_READ)
        note_read(graph, thing, action, step);
    else if (thing)
        note_write(graph, thing, action, step,
                   op >= OP_LOCK && op <= OP_BLOCK ? THROUGH_LOCK : THROUGH_MEMORY);
}

static bool is_join(const struct timeline_step *step)
{
    return step->op == OP_JOIN || (step->op == OP_WAKE && step->other != THREAD_NONE);
}

/* Whether it blocks or wakes a thread, or touches a thing that threads pass between them. */
static bool is_notable(struct graph *graph, const struct timeline_step *step, const struct action *action)
{
    const struct thing *thing = thing_of(graph, step);

    if (is_join(step))
        return false;
    if (step->op == OP_PREEMPT)
        return step->pending != OP_START && action_is_programs(action);
    return (step_stands_out(step) && step->op != OP_START) || step->op == OP_NOTIFY ||
           step->op == OP_NOTIFY_ALL || (thing && thing->links);
}

static void link_in_thread(struct graph *graph, uint32_t earlier, uint32_t later)
{
    const struct timeline_step *first = graph->actions->items[earlier].step;
    const struct timeline_step *second = graph->actions->items[later].step;
    bool has_paused = first->op == OP_PREEMPT || second->op == OP_WAKE;

    add_link(graph, later, earlier,
             has_paused                       ? ACROSS_PAUSE
             : graph->has_seed[first->thread] ? BACK_IN_SEED
                                              : BACK_IN_THREAD,
             NULL);
    add_link(graph, earlier, later, has_paused || second->op == OP_PREEMPT ? ACROSS_PAUSE : ON_IN_THREAD,
             NULL);
}

static void link_threads(struct graph *graph)
{
    struct actions *actions = graph->actions;
    uint32_t *last_notable = memory_new(actions->thread_count, sizeof *last_notable);
    uint32_t preempted = NO_ACTION;

    for (uint32_t i = 0; i < actions->count; i++) {
        struct action *action = &actions->items[i];
        uint32_t *last = &last_notable[action->step->thread];

        action->is_notable |= graph->nodes[i].is_linked;
        if (!action->is_notable)
            continue;
        if (*last)
            link_in_thread(graph, *last - 1, i);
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

/* Returns how many of the program's actions it has put in `near`. */
static size_t search(struct graph *graph, uint32_t near[VISITS])
{
    size_t count = 0;

    for (size_t visits = 0; graph->frontier_count && visits < VISITS; visits++) {
        uint32_t nearest = take_nearest(graph);
        const struct node *node = &graph->nodes[nearest];

        if (node->distance > TOO_FAR)
            break;
        if (action_is_programs(&graph->actions->items[nearest]))
            near[count++] = nearest;
        for (uint32_t i = node->first_link; i; i = graph->links[i - 1].next)
            reach(graph, graph->links[i - 1].to, node->distance + length_of(&graph->links[i - 1]));
    }
    return count;
}

/* Choosing */

static bool is_context(const struct action *action)
{
    return action_is_programs(action) && !is_join(action->step) &&
           (action->step->op != OP_OTHER || action->steps > 1);
}

static uint32_t told_before(const struct actions *actions, uint32_t action)
{
    do
        action = actions->items[action].previous;
    while (action != NO_ACTION && !is_context(&actions->items[action]));
    return action;
}

/* Going on or waking means nothing without the pause, nor does a pause without what the thread had just seen.
 */
static void choose(struct graph *graph, uint32_t action, size_t wanted)
{
    while (action != NO_ACTION && graph->chosen < wanted && !graph->actions->items[action].is_chosen) {
        struct action *item = &graph->actions->items[action];
        enum timeline_op op = item->step->op;

        item->is_chosen = true;
        graph->chosen++;
        action = told_before(graph->actions, action);
        bool was_preempted = action != NO_ACTION && graph->actions->items[action].step->op == OP_PREEMPT;
        if (!(item->goes_on && was_preempted) && op != OP_WAKE && op != OP_PREEMPT && op != OP_WAIT)
            return;
    }
}

static uint32_t rank_of(const struct graph *graph, uint32_t action, const uint32_t *picked,
                        size_t picked_count)
{
    const struct action *items = graph->actions->items;
    const struct timeline_step *step = items[action].step;
    uint32_t rank = graph->nodes[action].distance;
    int repeats = 0;

    if (!items[action].called && (step->op == OP_UNLOCK || step->op == OP_LOCK))
        rank += step->op == OP_UNLOCK ? FOR_UNLOCK : FOR_LOCK;
    if (!graph->nodes[action].is_linked && !step_stands_out(step))
        rank += FOR_NO_LINK;
    if (!graph->nodes[action].is_telling)
        rank += FOR_NO_CHANGE;
    for (size_t i = 0; i < picked_count && step->op != OP_PREEMPT; i++) {
        if (items[picked[i]].user->place == items[action].user->place) {
            rank += FOR_EACH_REPEAT;
            if (items[picked[i]].step->thread == step->thread)
                repeats += step->op == OP_INTERRUPT ? REPEATS : 1;
        }
    }
    return repeats < REPEATS ? rank : UINT32_MAX;
}

/* It sorts what it picks to the front. */
static void choose_nearest(struct graph *graph, uint32_t *near, size_t count, size_t wanted)
{
    for (size_t picked = 0; picked < count && graph->chosen < wanted; picked++) {
        size_t best = picked;

        for (size_t i = picked + 1; i < count; i++)
            best =
                rank_of(graph, near[i], near, picked) < rank_of(graph, near[best], near, picked) ? i : best;
        uint32_t action = near[best];
        if (rank_of(graph, action, near, picked) == UINT32_MAX)
            return;
        near[best] = near[picked];
        choose(graph, near[picked] = action, wanted);
    }
}

static void add_context(struct graph *graph, const uint32_t *near, size_t count, size_t wanted)
{
    for (int depth = 1; depth <= CONTEXT_ACTIONS; depth++) {
        for (size_t i = 0; i < count && graph->chosen < wanted; i++) {
            const struct action *item = &graph->actions->items[near[i]];
            uint32_t action = near[i];

            if (!item->is_chosen || (graph->nodes[action].distance && item->step->op != OP_PREEMPT))
                continue;
            for (int back = 0; back < depth && action != NO_ACTION; back++)
                action = told_before(graph->actions, action);
            choose(graph, action, wanted);
        }
    }
}

void actions_choose(struct actions *actions, const uint32_t *seeds, size_t seed_count, size_t wanted)
{
    struct graph graph = {actions, memory_new(actions->count, sizeof(struct node)),
                          .started_at = memory_new(actions->thread_count, sizeof(uint32_t)),
                          .frontier = memory_new(actions->count, sizeof(uint32_t)),
                          .has_seed = memory_new(actions->thread_count, sizeof(bool))};
    uint32_t near[VISITS];

    for (size_t i = 0; i < actions->step_count; i++) {
        if (actions->steps[i].flags & STEP_AFTER_GAP)
            graph.unbroken_from = actions->steps[i].index;
        if (actions->action_of[i] != NO_ACTION)
            note_step(&graph, &actions->steps[i], actions->action_of[i]);
    }
    for (size_t i = 0; i < actions->step_count; i++) {
        uint32_t action = actions->action_of[i];

        if (action != NO_ACTION)
            actions->items[action].is_notable |=
                is_notable(&graph, &actions->steps[i], &actions->items[action]);
    }
    for (size_t i = 0; i < seed_count; i++) {
        actions->items[seeds[i]].is_notable = graph.has_seed[actions->items[seeds[i]].step->thread] = true;
        reach(&graph, seeds[i], 0);
        if (action_is_programs(&actions->items[seeds[i]]))
            choose(&graph, seeds[i], wanted);
    }
    link_threads(&graph);
    reach_preemptions(&graph);

    size_t count = search(&graph, near);
    choose_nearest(&graph, near, count, wanted);
    add_context(&graph, near, count, wanted < CONTEXT_LINES ? wanted : CONTEXT_LINES);
    table_free(&graph.things, free);
    free(graph.nodes);
    free(graph.links);
    free(graph.started_at);
    free(graph.frontier);
    free(graph.has_seed);
}
