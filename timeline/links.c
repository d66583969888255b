#include "timeline/links.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    LOCATIONS = 1 << 16,
    /* Past these, a span has no link. The first also bounds the search for a hold. */
    THREAD_HOLDS = 256,
    OPEN_SPANS = 1 << 20,
    /* No field or element has these. The steps of a Condition tell it from the lock's others by their slot.
     */
    SLOT_RELEASE = INT32_MIN,
    SLOT_NOTIFY,
    CONDITIONS = 1 << 24,
};

struct location {
    uint64_t object;
    int32_t slot;
    /* The latest thread to have had an edge from it. */
    uint32_t follower;
    struct timeline_link link;
    /* It is a notifyAll, and no thread has begun to wait since. So a further one wakes none. */
    bool is_spent;
};

struct thread_links *links_thread(struct links *links, uint32_t thread)
{
    if (thread >= links->thread_count) {
        links->thread_count = thread + 1;
        links->threads =
            memory_grow(links->threads, &links->thread_capacity, links->thread_count, sizeof(void *));
    }
    if (!links->threads[thread])
        links->threads[thread] = memory_new(1, sizeof(struct thread_links));
    return links->threads[thread];
}

void links_free(struct links *links)
{
    for (size_t i = 0; i < links->thread_count; i++) {
        if (!links->threads[i])
            continue;
        free(links->threads[i]->name);
        free(links->threads[i]->holds);
        free(links->threads[i]->calls);
        free(links->threads[i]->stuck);
        free(links->threads[i]);
    }
    free(links->threads);
    free(links->locations);
}

static struct location *locate(struct links *links, const struct timeline_step *step, int32_t slot)
{
    if (!links->locations)
        links->locations = memory_new(LOCATIONS, sizeof *links->locations);
    return &links->locations[timeline_location(step->object, slot) % LOCATIONS];
}

static void publish(struct links *links, const struct timeline_step *step, int32_t slot)
{
    if (step->object.label)
        *locate(links, step, slot) = (struct location){timeline_object_key(step->object), slot, step->thread,
                                                       timeline_link_to(step), step->op == OP_NOTIFY_ALL};
}

static int32_t notify_slot(const struct timeline_step *step)
{
    return SLOT_NOTIFY + (int32_t)((uint32_t)step->slot % CONDITIONS);
}

static void note_notify(struct links *links, const struct timeline_step *step)
{
    const struct location *location = locate(links, step, notify_slot(step));

    if (!location->is_spent || location->object != timeline_object_key(step->object) ||
        location->slot != notify_slot(step))
        publish(links, step, notify_slot(step));
}

static void follow(struct timeline_step *step, struct timeline_link link)
{
    if (!step->after.index && link.index && link.thread != step->thread)
        step->after = link;
}

/* Only what was published after the step at `earliest` counts. */
static void follow_location(struct links *links, struct timeline_step *step, int32_t slot, uint64_t earliest)
{
    struct location *location = locate(links, step, slot);

    if (location->object != timeline_object_key(step->object) || location->slot != slot ||
        location->link.index <= earliest || (!earliest && location->follower == step->thread))
        return;
    location->follower = step->thread;
    follow(step, location->link);
}

/* Returns false past the limit. */
static bool make_room(struct links *links, size_t count, size_t capacity)
{
    if (count < capacity)
        return true;
    links->open_spans += capacity + 1;
    return links->open_spans <= OPEN_SPANS;
}

static void begin_hold(struct links *links, struct thread_links *thread, const struct timeline_step *step)
{
    if (!step->object.label || thread->hold_count == THREAD_HOLDS ||
        !make_room(links, thread->hold_count, thread->hold_capacity))
        return;
    thread->holds = memory_grow(thread->holds, &thread->hold_capacity, thread->hold_count + 1, sizeof *step);
    thread->holds[thread->hold_count++] = *step;
}

static void end_hold(struct links *links, struct thread_links *thread, struct timeline_step *step)
{
    publish(links, step, SLOT_RELEASE);
    for (size_t i = thread->hold_count; i-- > 0;) {
        struct timeline_step *hold = &thread->holds[i];

        if (timeline_is_same_object(hold->object, step->object) &&
            !((hold->flags ^ step->flags) & STEP_SHARED)) {
            step->since = timeline_link_to(hold);
            memmove(hold, hold + 1, (--thread->hold_count - i) * sizeof *hold);
            return;
        }
    }
}

static void begin_wait(struct thread_links *thread, const struct timeline_step *step)
{
    thread->waiting = timeline_link_to(step);
    thread->waiting_op = step->op;
    thread->joined = step->other;
    thread->has_limit = step->flags & STEP_TIMED;
}

static void end_wait(struct links *links, struct thread_links *thread, struct timeline_step *step)
{
    enum timeline_op op = thread->waiting_op;

    step->since = thread->waiting;
    thread->waiting = (struct timeline_link){0};
    thread->waiting_op = OP_NONE;
    if (step->op == OP_LOCK)
        follow_location(links, step, SLOT_RELEASE, 0);
    else if (step->flags & STEP_EXPIRED)
        return;
    else if (step->flags & STEP_THROWS || op == OP_PARK)
        follow(step, thread->prompt);
    else if (op == OP_WAIT)
        follow_location(links, step, notify_slot(step), step->since.index);
    else if (op == OP_JOIN && thread->joined != THREAD_NONE)
        follow(step, links->threads[thread->joined]->end);
    if (step->op != OP_WAKE)
        return;
    if (op == OP_PARK || step->flags & STEP_THROWS)
        thread->prompt = (struct timeline_link){0};
    if (links->has_every_cause && thread->has_limit && op != OP_SLEEP && !step->after.index &&
        !(step->flags & STEP_THROWS))
        step->flags |= STEP_EXPIRED;
}

static void link_call(struct links *links, struct thread_links *thread, struct timeline_step *step)
{
    if (step->op == OP_EXIT) {
        if (thread->call_count && --thread->call_count < thread->call_capacity)
            step->since = thread->calls[thread->call_count];
        return;
    }
    if (thread->call_count <= thread->call_capacity &&
        make_room(links, thread->call_count, thread->call_capacity)) {
        thread->calls =
            memory_grow(thread->calls, &thread->call_capacity, thread->call_count + 1, sizeof *thread->calls);
        thread->calls[thread->call_count] = timeline_link_to(step);
    }
    thread->call_count++;
}

void links_add(struct links *links, struct timeline_step *step)
{
    if (step->other != THREAD_NONE)
        links_thread(links, step->other);
    struct thread_links *thread = links_thread(links, step->thread);

    switch (step->op) {
    case OP_START:
    case OP_INTERRUPT:
    case OP_UNPARK:
        if (step->other != THREAD_NONE)
            links->threads[step->other]->prompt = timeline_link_to(step);
        break;
    case OP_BEGIN:
        follow(step, thread->prompt);
        thread->prompt = (struct timeline_link){0};
        break;
    case OP_END:
        thread->end = timeline_link_to(step);
        break;
    case OP_LOCK:
    case OP_WAKE:
        end_wait(links, thread, step);
        if (step->op == OP_LOCK || step->flags & STEP_HOLDS)
            begin_hold(links, thread, step);
        break;
    case OP_UNLOCK:
        end_hold(links, thread, step);
        break;
    case OP_WAIT:
        locate(links, step, notify_slot(step))->is_spent = false;
        end_hold(links, thread, step);
        begin_wait(thread, step);
        break;
    case OP_BLOCK:
    case OP_JOIN:
    case OP_PARK:
    case OP_SLEEP:
    case OP_INPUT:
        begin_wait(thread, step);
        break;
    case OP_NOTIFY:
    case OP_NOTIFY_ALL:
        note_notify(links, step);
        break;
    case OP_READ:
    case OP_WRITE:
    case OP_UPDATE:
        if (step->op != OP_WRITE)
            follow_location(links, step, step->slot, 0);
        if (step->op != OP_READ)
            publish(links, step, step->slot);
        break;
    case OP_ENTER:
    case OP_EXIT:
        link_call(links, thread, step);
        break;
    case OP_STUCK:
        thread->stuck = memory_resize(thread->stuck, 1, sizeof *step);
        *thread->stuck = *step;
        break;
    default:
        break;
    }
}
