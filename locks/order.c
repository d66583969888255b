#include "locks/order.h"

#include "common/memory.h"
#include "common/table.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    /* About 50 MB, and a second. */
    EDGES = 1 << 18,
    SEARCH_STEPS = 1 << 25,
    /* A thread that holds more has its nestings left out. */
    HOLDS = 16,
};

/* A stretch of one thread's run, between its starts and joins of others. They count from 1. */
struct segment {
    /* The segments that it directly follows, or 0. */
    uint32_t after[2];
    /* The latest search that came through it. */
    uint32_t mark;
};

struct gate {
    uint64_t lock;
    bool is_shared;
};

struct edge {
    struct nesting nesting;
    uint32_t number;
    uint32_t segment;
    /* The next that holds the same lock. */
    struct edge *next;
    /* All that the thread held. */
    size_t gate_count;
    struct gate gates[];
};

struct lock_node {
    /* The edges that hold it, the latest first. */
    struct edge *holders;
    /* How many edges want it, of those that could be on a cycle. */
    uint32_t wanted_by;
};

struct lock_order {
    struct table known;
    struct table locks;
    struct edge **edges;
    size_t edge_count;
    size_t edge_capacity;
    struct segment *segments;
    size_t segment_count;
    size_t segment_capacity;
    /* Each thread's present segment. */
    uint32_t *current;
    size_t thread_capacity;

    struct lock_cycles cycles;
    struct table reported;
    uint32_t marks;
    uint32_t *unvisited;
    int64_t steps_left;
};

struct lock_order *lock_order_new(void)
{
    return memory_new(1, sizeof(struct lock_order));
}

void lock_order_free(struct lock_order *order)
{
    table_free(&order->known, free);
    table_free(&order->locks, free);
    table_free(&order->reported, NULL);
    free(order->edges);
    free(order->segments);
    free(order->current);
    free(order->unvisited);
    free(order);
}

/* Segments */

static void begin_segment(struct lock_order *order, uint32_t thread, uint32_t also_after)
{
    uint32_t id = (uint32_t)++order->segment_count;

    order->segments = memory_grow(order->segments, &order->segment_capacity, id + 1, sizeof *order->segments);
    order->segments[id].after[0] = order->current[thread];
    order->segments[id].after[1] = also_after;
    order->current[thread] = id;
}

static uint32_t segment_of(struct lock_order *order, uint32_t thread)
{
    if (!order->current[thread])
        begin_segment(order, thread, 0);
    return order->current[thread];
}

/* A segment follows only lower ones, so the search goes back from the higher. */
static bool are_ordered(struct lock_order *order, uint32_t one, uint32_t other)
{
    uint32_t earlier = one < other ? one : other;
    size_t count = 0;

    order->marks++;
    order->unvisited[count++] = one < other ? other : one;
    while (count) {
        const struct segment *segment = &order->segments[order->unvisited[--count]];

        order->steps_left--;
        for (size_t i = 0; i < COUNT_OF(segment->after); i++) {
            uint32_t before = segment->after[i];

            if (before == earlier)
                return true;
            if (before > earlier && order->segments[before].mark != order->marks) {
                order->segments[before].mark = order->marks;
                order->unvisited[count++] = before;
            }
        }
    }
    return false;
}

/* Edges */

static struct lock_node *node_of(struct lock_order *order, struct timeline_object lock)
{
    struct lock_node *node = table_get(&order->locks, timeline_object_key(lock));

    if (!node)
        table_put(&order->locks, timeline_object_key(lock), node = memory_new(1, sizeof *node));
    return node;
}

static struct lock_use use_of(const struct timeline_step *step)
{
    return (struct lock_use){step->object, step->flags & STEP_SHARED, step->stack};
}

static uint64_t hash_use(uint64_t hash, struct lock_use use)
{
    const uint64_t words[] = {hash, timeline_object_key(use.lock), use.is_shared,
                              use.stack ? timeline_user_frame(use.stack)->place->id : 0};

    return XXH3_64bits(words, sizeof words);
}

static void add_edge(struct lock_order *order, uint64_t key, const struct timeline_step *step,
                     const struct timeline_step *holds, size_t count, size_t held)
{
    struct edge *edge = memory_new(1, sizeof *edge + count * sizeof *edge->gates);
    struct lock_node *node = node_of(order, holds[held].object);

    edge->nesting = (struct nesting){step->thread, step->event, use_of(&holds[held]), use_of(step)};
    edge->number = (uint32_t)order->edge_count;
    edge->segment = segment_of(order, step->thread);
    edge->next = node->holders;
    node->holders = edge;
    node_of(order, step->object)->wanted_by++;
    for (edge->gate_count = 0; edge->gate_count < count; edge->gate_count++)
        edge->gates[edge->gate_count] = (struct gate){timeline_object_key(holds[edge->gate_count].object),
                                                      holds[edge->gate_count].flags & STEP_SHARED};
    table_put(&order->known, key, edge);
    order->edges = memory_grow(order->edges, &order->edge_capacity, order->edge_count + 1, sizeof(void *));
    order->edges[order->edge_count++] = edge;
}

static void add_nestings(struct lock_order *order, const struct timeline_reader *reader,
                         const struct timeline_step *step)
{
    size_t count;
    const struct timeline_step *holds = timeline_holds(reader, step->thread, &count);

    /* The last is the step's own, unless the thread has yet to get it. */
    if (step->op != OP_BLOCK && (!count || holds[--count].index != step->index))
        return;
    order->cycles.is_incomplete |= count > HOLDS;
    uint64_t key = hash_use(segment_of(order, step->thread), use_of(step));
    for (size_t i = 0; i < count; i++)
        key = hash_use(key, use_of(&holds[i]));
    for (size_t i = 0; i < count && count <= HOLDS && !table_get(&order->known, key + i); i++) {
        if (order->edge_count == EDGES)
            order->cycles.is_incomplete = true;
        else
            add_edge(order, key + i, step, holds, count, i);
    }
}

void lock_order_add(struct lock_order *order, const struct timeline_reader *reader,
                    const struct timeline_step *step)
{
    order->current = memory_grow(order->current, &order->thread_capacity, timeline_thread_count(reader),
                                 sizeof *order->current);
    if (step->op == OP_START && step->other != THREAD_NONE) {
        begin_segment(order, step->other, segment_of(order, step->thread));
        begin_segment(order, step->thread, 0);
    } else if (step->op == OP_WAKE && step->other != THREAD_NONE && step->after.index &&
               step->after.thread == step->other && !(step->flags & STEP_THROWS)) {
        begin_segment(order, step->thread, segment_of(order, step->other));
    } else if ((timeline_acquires(step) || (step->op == OP_BLOCK && step->object.label)) &&
               !(step->flags & STEP_TIMED)) {
        add_nestings(order, reader, step);
    }
}

/* Cycles */

static bool keeps_waiting(const struct edge *holder, const struct edge *waiter)
{
    const struct lock_use *held = &holder->nesting.held;
    const struct lock_use *wanted = &waiter->nesting.wanted;

    return timeline_is_same_object(held->lock, wanted->lock) && !(held->is_shared && wanted->is_shared);
}

static bool can_meet(struct lock_order *order, const struct edge *one, const struct edge *other)
{
    if (one->nesting.thread == other->nesting.thread)
        return false;
    for (const struct gate *mine = one->gates; mine < one->gates + one->gate_count; mine++) {
        for (const struct gate *theirs = other->gates; theirs < other->gates + other->gate_count; theirs++) {
            if (mine->lock == theirs->lock && !(mine->is_shared && theirs->is_shared))
                return false;
        }
    }
    return !are_ordered(order, one->segment, other->segment);
}

/* A longer cycle that has only the lines of a shorter one says nothing new, so lines count once each. */
static void report(struct lock_order *order, const struct edge *const *path, size_t length)
{
    struct lock_cycle cycle = {.length = length};
    uint64_t lines[LOCK_CYCLE_LENGTH];
    uint64_t key = 0;

    for (size_t i = 0; i < length; i++) {
        const struct nesting *nesting = cycle.nestings[i] = &path[i]->nesting;
        size_t first = 0;

        lines[i] = hash_use(hash_use(0, (struct lock_use){.stack = nesting->held.stack}),
                            (struct lock_use){.stack = nesting->wanted.stack});
        while (lines[first] != lines[i])
            first++;
        key += first == i ? lines[i] : 0;
    }
    if (table_put(&order->reported, key, order))
        return;
    if (order->cycles.count < LOCK_CYCLES)
        order->cycles.items[order->cycles.count++] = cycle;
    else
        order->steps_left = 0;
}

/* Each cycle is found once, from its lowest edge. */
static void extend(struct lock_order *order, const struct edge **path, size_t length, size_t wanted)
{
    const struct edge *last = path[length - 1];

    if (length == wanted) {
        report(order, path, length);
        return;
    }
    for (const struct edge *next = node_of(order, last->nesting.wanted.lock)->holders;
         next && next->number > path[0]->number && --order->steps_left > 0; next = next->next) {
        bool fits = keeps_waiting(next, last) && (length + 1 < wanted || keeps_waiting(path[0], next));

        for (size_t i = 0; i < length && fits; i++)
            fits = can_meet(order, path[i], next);
        path[length] = next;
        if (fits)
            extend(order, path, length + 1, wanted);
    }
}

/* A lock that nothing wants is on no cycle. Where a program keeps to one order, that leaves nothing to
 * search. */
static void drop_acyclic(struct lock_order *order)
{
    struct lock_node **unwanted = memory_new(order->locks.count, sizeof(void *));
    size_t count = 0;

    for (size_t i = 0; i < order->edge_count; i++) {
        struct lock_node *node = node_of(order, order->edges[i]->nesting.held.lock);

        if (!node->wanted_by && node->holders == order->edges[i])
            unwanted[count++] = node;
    }
    while (count) {
        for (const struct edge *edge = unwanted[--count]->holders; edge; edge = edge->next) {
            struct lock_node *node = node_of(order, edge->nesting.wanted.lock);

            order->edges[edge->number] = NULL;
            if (--node->wanted_by == 0)
                unwanted[count++] = node;
        }
    }
    free(unwanted);
}

struct lock_cycles lock_order_find_cycles(struct lock_order *order)
{
    const struct edge *path[LOCK_CYCLE_LENGTH];

    order->steps_left = SEARCH_STEPS;
    order->unvisited = memory_resize(order->unvisited, order->segment_count + 1, sizeof *order->unvisited);
    drop_acyclic(order);
    for (size_t wanted = 2; wanted <= LOCK_CYCLE_LENGTH; wanted++) {
        for (size_t i = 0; i < order->edge_count && order->steps_left > 0; i++) {
            path[0] = order->edges[i];
            if (path[0])
                extend(order, path, 1, wanted);
        }
    }
    order->cycles.is_incomplete |= order->steps_left <= 0;
    return order->cycles;
}
