#include "timeline/capture.h"

#include "common/memory.h"
#include "timeline/capture_names.h"

#include <stdlib.h>
#include <string.h>

/* Real code nests a few locks. This bounds the search for a hold. */
enum {
    HOLD_LIMIT = 256
};

struct converter {
    struct capture_names names;
    struct manifest *manifest;
    /* By event: one more than the position of its thread's next, or 0. */
    uint32_t *next;
    /* The threads that have had steps. */
    struct captured_thread **threads;
    size_t thread_capacity;
    uint64_t now;
};

/* An event, with its notes read. */
struct event {
    uint32_t position;
    enum captured_kind kind;
    struct captured_thread *thread;
    struct captured_lock *lock;
    const struct captured_stack *stack;
};

static enum captured_kind kind_of(const struct captured_event *raw)
{
    return raw->kind_and_type >> CAPTURE_NOTE_BITS;
}

static note_id type_of(const struct captured_event *raw)
{
    return raw->kind_and_type & ((1 << CAPTURE_NOTE_BITS) - 1);
}

static bool is_traced(enum captured_kind kind)
{
    return kind == CAPTURED_CALL || kind == CAPTURED_END_CALL || kind == CAPTURED_THROW;
}

/* The thread is NULL unless the event is whole. */
static struct event read_event(struct converter *converter, uint32_t position)
{
    struct capture_names *names = &converter->names;
    const struct captured_event *raw = &names->area->events[position];
    struct event event = {.position = position, .kind = kind_of(raw)};

    if (event.kind == CAPTURED_NOTHING || event.kind >= CAPTURED_KINDS)
        return event;
    event.thread = capture_thread(names, raw->thread);
    event.lock = event.kind == CAPTURED_UNPARK || is_traced(event.kind)
                     ? NULL
                     : capture_lock(names, type_of(raw), raw->hash);
    event.stack = capture_stack(names, raw->stack);
    return event;
}

/* The thread's next event in this burst, or else nothing. A queued thread may unpark another on its way. */
static struct event next_event(struct converter *converter, const struct event *event)
{
    const struct captured_event *events = converter->names.area->events;
    uint32_t next = converter->next[event->position];

    if (next && kind_of(&events[next - 1]) == CAPTURED_UNPARK)
        next = converter->next[next - 1];
    return next && events[next - 1].burst == events[event->position].burst ? read_event(converter, next - 1)
                                                                           : (struct event){0};
}

/* Links each thread's events, and learns what is known of each lock before a step names it. */
static void survey(struct converter *converter)
{
    uint32_t count = converter->names.area->event_count;

    converter->next = memory_new(count, sizeof *converter->next);
    for (uint32_t i = count; i-- > 0;) {
        struct event event = read_event(converter, i);

        if (!event.thread || is_traced(event.kind))
            continue;
        converter->next[i] = event.thread->first_event;
        event.thread->first_event = i + 1;
        if (event.lock && *event.stack->field)
            event.lock->label.field = event.stack->field;
        if (event.kind == CAPTURED_OWN && event.lock)
            event.lock->can_be_owned = true;
    }
}

/* Steps */

static uint32_t index_of(struct converter *converter, struct captured_thread *thread)
{
    if (thread && thread->index == THREAD_NONE) {
        thread->index = manifest_add_thread(converter->manifest, THREAD_NONE, thread->name);
        timeline_name_thread(converter->names.writer, thread->index, thread->name);
        converter->threads = memory_grow(converter->threads, &converter->thread_capacity, thread->index + 1,
                                         sizeof *converter->threads);
        converter->threads[thread->index] = thread;
    }
    return thread ? thread->index : THREAD_NONE;
}

/* What varies between steps. */
struct deed {
    enum timeline_op op;
    struct captured_lock *lock;
    const struct captured_stack *stack;
    unsigned flags;
    struct captured_thread *other;
};

static void append(struct converter *converter, struct timeline_step *step)
{
    step->nanos = converter->names.area->began_at + converter->now;
    timeline_append(converter->names.writer, step);
    converter->manifest->threads[step->thread].events++;
}

static void emit(struct converter *converter, struct captured_thread *thread, struct deed deed)
{
    struct timeline_step step = {
        .thread = index_of(converter, thread),
        .op = deed.op,
        .pending = deed.op == OP_STUCK ? OP_LOCK : OP_NONE,
        .flags = deed.flags,
        .object = capture_object(&converter->names, deed.lock),
        .stack = deed.stack->frame,
    };

    step.other = index_of(converter, deed.other);
    append(converter, &step);
}

/* Traced calls */

static void emit_call(struct converter *converter, struct captured_thread *thread, enum timeline_op op,
                      const struct timeline_text *method, unsigned flags)
{
    append(converter, &(struct timeline_step){.thread = index_of(converter, thread),
                                              .op = op,
                                              .flags = flags,
                                              .other = THREAD_NONE,
                                              .text = method});
}

static void end_call(struct converter *converter, struct captured_thread *thread, unsigned flags)
{
    emit_call(converter, thread, OP_EXIT, thread->calls[--thread->call_count], flags);
}

/* A call whose beginning was missed ends only after all that began inside it, when none is left. */
static void convert_call(struct converter *converter, const struct event *event, note_id note)
{
    struct captured_thread *thread = event->thread;
    const struct timeline_text *method = capture_method(&converter->names, note);

    if (event->kind == CAPTURED_CALL) {
        thread->calls =
            memory_grow(thread->calls, &thread->call_capacity, thread->call_count + 1, sizeof method);
        thread->calls[thread->call_count++] = method;
        emit_call(converter, thread, OP_ENTER, method, 0);
    } else if (thread->call_count) {
        end_call(converter, thread, event->kind == CAPTURED_THROW ? STEP_THROWS : 0);
    }
}

/* Holds */

static struct captured_hold *find_hold(struct captured_thread *thread, const struct captured_lock *lock,
                                       unsigned flags)
{
    for (size_t i = thread->hold_count; i-- > 0;)
        if (thread->holds[i].lock == lock && !((thread->holds[i].flags ^ flags) & STEP_SHARED))
            return &thread->holds[i];
    return NULL;
}

static void forget_hold(struct captured_thread *thread, struct captured_hold *hold)
{
    if (!(hold->flags & STEP_SHARED))
        hold->lock->owner = NULL;
    memmove(hold, hold + 1, (thread->holds + --thread->hold_count - hold) * sizeof *hold);
}

/* `stack` may be NULL or empty. A release inside the JDK has none, but is in the call that took the lock. */
static void end_hold(struct converter *converter, struct captured_thread *thread, struct captured_hold *hold,
                     const struct captured_stack *stack)
{
    if (!stack || !stack->frame)
        stack = hold->stack->calls_lock ? capture_stack(&converter->names, 0) : hold->stack;
    emit(converter, thread, (struct deed){OP_UNLOCK, hold->lock, stack, hold->flags & STEP_SHARED, NULL});
    forget_hold(thread, hold);
}

/* `op` is OP_LOCK or OP_WAKE. */
static void begin_hold(struct converter *converter, struct captured_thread *thread, enum timeline_op op,
                       struct captured_hold hold)
{
    struct captured_thread *owner = hold.lock->owner;

    /* Then a frame without hooks has released it. */
    if (owner && (owner != thread || !(hold.flags & STEP_SHARED)))
        end_hold(converter, owner, find_hold(owner, hold.lock, 0), NULL);
    if (thread->hold_count == HOLD_LIMIT)
        end_hold(converter, thread, thread->holds, NULL);
    emit(converter, thread, (struct deed){op, hold.lock, hold.stack, hold.flags, NULL});
    thread->holds = memory_grow(thread->holds, &thread->hold_capacity, thread->hold_count + 1, sizeof hold);
    thread->holds[thread->hold_count++] = hold;
    if (!(hold.flags & STEP_SHARED))
        hold.lock->owner = thread;
}

/* Waits */

/* `goes_on` tells that the thread has been seen to run again, and so has back what it put aside. */
static void end_wait(struct converter *converter, struct captured_thread *thread, bool goes_on)
{
    struct captured_wait wait = thread->wait;

    thread->wait = (struct captured_wait){0};
    if (wait.depth && goes_on)
        begin_hold(converter, thread, OP_WAKE,
                   (struct captured_hold){wait.lock, wait.stack, wait.flags | STEP_HOLDS, wait.depth, false});
    else if (wait.op)
        emit(converter, thread, (struct deed){OP_WAKE, wait.lock, wait.stack, wait.flags, NULL});
}

static void begin_wait(struct converter *converter, struct captured_thread *thread, struct deed deed)
{
    struct captured_hold *hold = deed.op == OP_WAIT ? find_hold(thread, deed.lock, 0) : NULL;

    thread->wait = (struct captured_wait){deed.op, deed.lock, deed.stack, .depth = hold ? hold->depth : 0};
    if (hold)
        forget_hold(thread, hold);
    emit(converter, thread, deed);
}

static bool waits_for(const struct captured_thread *thread, enum timeline_op op,
                      const struct captured_lock *lock)
{
    return thread->wait.op == op && thread->wait.lock == lock;
}

/* Ends all that the events no longer tell of. */
static void cross_gap(struct converter *converter)
{
    for (size_t i = 0; i < converter->manifest->thread_count; i++) {
        struct captured_thread *thread = converter->threads[i];

        thread->awaits_at = NULL;
        if (!thread->wait.is_steady)
            end_wait(converter, thread, false);
        for (size_t j = thread->hold_count; j-- > 0;)
            if (!thread->holds[j].is_steady)
                end_hold(converter, thread, &thread->holds[j], NULL);
        while (thread->call_count)
            end_call(converter, thread, 0);
    }
}

/* Events */

static void acquire(struct converter *converter, const struct event *event, unsigned flags)
{
    struct captured_thread *thread = event->thread;
    struct captured_hold *hold = find_hold(thread, event->lock, flags);

    thread->wait = (struct captured_wait){0};
    if (hold && event->kind != CAPTURED_OWN)
        hold->depth++;
    else
        begin_hold(converter, thread, OP_LOCK,
                   (struct captured_hold){event->lock, event->stack,
                                          flags | (event->stack->tries_lock ? STEP_TIMED : 0), 1, false});
}

static void release(struct converter *converter, const struct event *event, unsigned flags)
{
    struct captured_hold *hold = find_hold(event->thread, event->lock, flags);

    if (hold && --hold->depth == 0)
        end_hold(converter, event->thread, hold, event->stack);
}

static void await_condition(struct converter *converter, const struct event *event,
                            const struct captured_stack *stack)
{
    unsigned flags = next_event(converter, event).kind == CAPTURED_TIMED_PARK ? STEP_TIMED : 0;

    begin_wait(converter, event->thread, (struct deed){OP_WAIT, event->lock, stack, flags, NULL});
    event->thread->wait.is_on_condition = true;
}

/* A frame without hooks has the monitor now, and nothing will tell for how long. */
static void unblock(struct converter *converter, struct event event)
{
    struct event next = next_event(converter, &event);

    if ((next.kind == CAPTURED_ENTER && next.lock == event.lock) ||
        !waits_for(event.thread, OP_BLOCK, event.lock))
        return;
    event.stack = event.thread->wait.stack;
    acquire(converter, &event, 0);
    release(converter, &event, 0);
}

static bool is_park(enum captured_kind kind)
{
    return kind == CAPTURED_PARK || kind == CAPTURED_TIMED_PARK;
}

static bool is_acquisition(enum captured_kind kind)
{
    return kind == CAPTURED_ENTER || kind == CAPTURED_OWN || kind == CAPTURED_SHARE;
}

/* Follows the steps inside a wait. Returns true if that is all there is to the event. */
static bool goes_on_waiting(struct converter *converter, const struct event *event)
{
    struct captured_wait *wait = &event->thread->wait;
    enum captured_kind kind = event->kind;
    bool is_same = event->lock == wait->lock;

    if (wait->op == OP_BLOCK) {
        if (kind == CAPTURED_RETURN)
            return next_event(converter, event).lock == wait->lock;
        return kind == CAPTURED_UNPARK || (is_same && is_park(kind));
    }
    if (wait->is_on_condition && kind == CAPTURED_OWN && is_same) {
        wait->depth = 1;
        end_wait(converter, event->thread, true);
        return true;
    }
    if (wait->is_on_condition)
        return is_park(kind) || kind == CAPTURED_RETURN || kind == CAPTURED_UNPARK;
    if (kind == CAPTURED_EXPIRED)
        wait->flags |= STEP_EXPIRED;
    return wait->depth && is_same &&
           (kind == CAPTURED_WOKEN || kind == CAPTURED_EXPIRED || kind == CAPTURED_BLOCK ||
            kind == CAPTURED_UNBLOCK);
}

static void unpark(struct converter *converter, const struct event *event)
{
    struct captured_thread *other =
        capture_thread(&converter->names, type_of(&converter->names.area->events[event->position]));

    /* Otherwise it is part of a release or a signal, which has a step of its own. */
    if (other && other->wait.op == OP_PARK)
        emit(converter, event->thread, (struct deed){OP_UNPARK, NULL, event->stack, 0, other});
}

static void convert_lock_event(struct converter *converter, const struct event *event,
                               const struct captured_stack *awaits_at)
{
    struct captured_thread *thread = event->thread;
    struct deed deed = {.lock = event->lock, .stack = event->stack};

    switch (event->kind) {
    case CAPTURED_ENTER:
    case CAPTURED_OWN:
    case CAPTURED_SHARE:
        acquire(converter, event, event->kind == CAPTURED_SHARE ? STEP_SHARED : 0);
        break;
    case CAPTURED_EXIT:
    case CAPTURED_DISOWN:
    case CAPTURED_UNSHARE:
        if (awaits_at && event->kind == CAPTURED_DISOWN)
            await_condition(converter, event, awaits_at);
        else
            release(converter, event, event->kind == CAPTURED_UNSHARE ? STEP_SHARED : 0);
        break;
    case CAPTURED_NOTIFY:
    case CAPTURED_NOTIFY_ALL:
        deed.op = event->kind == CAPTURED_NOTIFY ? OP_NOTIFY : OP_NOTIFY_ALL;
        emit(converter, thread, deed);
        break;
    case CAPTURED_WAIT:
    case CAPTURED_TIMED_WAIT:
        begin_wait(converter, thread,
                   (struct deed){OP_WAIT, deed.lock, deed.stack,
                                 event->kind == CAPTURED_WAIT ? 0 : STEP_TIMED, NULL});
        break;
    case CAPTURED_BLOCK:
        begin_wait(converter, thread, (struct deed){OP_BLOCK, deed.lock, deed.stack, 0, deed.lock->owner});
        break;
    case CAPTURED_UNBLOCK:
        unblock(converter, *event);
        break;
    default:
        break;
    }
}

static void convert_event(struct converter *converter, const struct event *event)
{
    struct captured_thread *thread = event->thread;
    const struct captured_stack *awaits_at = thread->awaits_at;
    bool gets_lock = (is_acquisition(event->kind) || event->kind == CAPTURED_UNBLOCK) &&
                     waits_for(thread, OP_BLOCK, event->lock);

    if (goes_on_waiting(converter, event))
        return;
    if (!gets_lock)
        end_wait(converter, thread, !thread->wait.is_on_condition);
    thread->awaits_at = event->kind == CAPTURED_AWAIT ? event->stack : NULL;
    if (is_park(event->kind)) {
        bool blocks = event->lock && event->lock->can_be_owned;

        begin_wait(converter, thread,
                   (struct deed){blocks ? OP_BLOCK : OP_PARK, event->lock, event->stack,
                                 event->kind == CAPTURED_PARK ? 0 : STEP_TIMED,
                                 blocks ? event->lock->owner : NULL});
    } else if (event->kind == CAPTURED_UNPARK) {
        unpark(converter, event);
    } else if (event->lock) {
        convert_lock_event(converter, event, awaits_at);
    }
}

static void convert_events(struct converter *converter)
{
    const struct capture_area *area = converter->names.area;
    uint32_t burst = 1;

    for (uint32_t i = 0; i < area->event_count; i++) {
        const struct captured_event *raw = &area->events[i];
        struct event event = read_event(converter, i);

        if (!event.thread || raw->burst < burst || raw->burst > CAPTURE_SLICES)
            continue;
        if (raw->burst > burst)
            cross_gap(converter);
        burst = raw->burst;
        if (raw->nanos > converter->now)
            converter->now = raw->nanos;
        if (is_traced(event.kind))
            convert_call(converter, &event, type_of(raw));
        else
            convert_event(converter, &event);
    }
    if (area->ends_in_gap)
        cross_gap(converter);
    if ((uint64_t)area->nanos > converter->now)
        converter->now = area->nanos;
}

/* Dumps */

/* The thread was in one and the same wait throughout. */
static bool is_steady(const struct captured_thread *thread)
{
    const struct dumped_thread *before = thread->before, *after = thread->after;

    return before && after && !thread->first_event && before->kind && before->kind == after->kind &&
           before->lock == after->lock && before->waits == after->waits;
}

static void show_hold(struct converter *converter, struct captured_thread *thread, struct captured_hold hold,
                      bool lasts)
{
    hold.depth = 1;
    hold.is_steady = lasts;
    if (hold.lock->owner == thread)
        return;
    /* A step that takes a lock would end the thread's wait, so the wait begins again after it. */
    end_wait(converter, thread, false);
    begin_hold(converter, thread, OP_LOCK, hold);
}

/* `dumped` may be NULL. */
static const struct captured_hold *find_dumped_hold(const struct dumped_thread *dumped,
                                                    const struct captured_lock *lock)
{
    for (size_t i = 0; dumped && i < dumped->hold_count; i++)
        if (dumped->holds[i].lock == lock)
            return &dumped->holds[i];
    return NULL;
}

/* A dump tells only of a monitor which frame holds it. */
static void show_awaited_hold(struct converter *converter, const struct dumped_thread *waiter,
                              const struct dumped_thread *owner, bool lasts)
{
    const struct captured_hold *known = find_dumped_hold(owner, waiter->lock);
    struct captured_hold hold = {.lock = waiter->lock,
                                 .stack = known ? known->stack : capture_stack(&converter->names, 0)};

    show_hold(converter, waiter->owner, hold, lasts);
}

static void show_wait(struct converter *converter, const struct dumped_thread *dumped)
{
    enum timeline_op op = dumped->kind == CAPTURED_BLOCK  ? OP_BLOCK
                          : dumped->kind == CAPTURED_WAIT ? OP_WAIT
                                                          : OP_PARK;

    if (waits_for(dumped->thread, op, dumped->lock))
        return;
    end_wait(converter, dumped->thread, false);
    begin_wait(
        converter, dumped->thread,
        (struct deed){op, dumped->lock, dumped->stack, dumped->is_timed ? STEP_TIMED : 0, dumped->owner});
}

/* The dump was taken before the classes were hooked, so the wait may have ended unseen since. */
static bool still_waited(struct converter *converter, const struct dumped_thread *dumped)
{
    uint32_t first = dumped->thread->first_event;
    struct event event = first ? read_event(converter, first - 1) : (struct event){0};

    return is_steady(dumped->thread) || (first && converter->names.area->events[first - 1].burst == 1 &&
                                         dumped->lock && event.lock == dumped->lock &&
                                         (event.kind == CAPTURED_UNBLOCK || event.kind == CAPTURED_WOKEN ||
                                          event.kind == CAPTURED_EXPIRED ||
                                          (event.kind == CAPTURED_OWN && dumped->kind == CAPTURED_BLOCK)));
}

static void show_beginning(struct converter *converter, const struct capture_dump *dump)
{
    for (const struct dumped_thread *dumped = dump->threads; dumped != dump->threads + dump->count;
         dumped++) {
        if (!is_steady(dumped->thread) || !(dumped->stack->has_program || dumped->owner))
            continue;
        for (size_t i = 0; i < dumped->hold_count; i++)
            show_hold(converter, dumped->thread, dumped->holds[i], true);
        if (dumped->owner && dumped->owner == dumped->thread->after->owner)
            show_awaited_hold(converter, dumped, dumped->owner->before, true);
    }
    for (const struct dumped_thread *dumped = dump->threads; dumped != dump->threads + dump->count;
         dumped++) {
        if (dumped->kind && (dumped->stack->has_program || dumped->owner) &&
            still_waited(converter, dumped)) {
            show_wait(converter, dumped);
            dumped->thread->wait.is_steady = is_steady(dumped->thread);
        }
    }
}

/* The thread that must let go before this one can go on, or NULL. */
static struct captured_thread *awaited_by(const struct captured_thread *thread)
{
    return thread->after && !thread->after->is_timed ? thread->after->owner : NULL;
}

/* Marks those on a cycle or behind one. A search stops at an earlier one's path, so all take linear time. */
static void find_stuck(const struct capture_dump *dump)
{
    for (size_t search = 1; search <= dump->count; search++) {
        struct captured_thread *first = dump->threads[search - 1].thread;
        struct captured_thread *thread = first;

        for (; thread && !thread->visit; thread = awaited_by(thread))
            thread->visit = search;
        if (thread && (thread->visit == search || thread->is_stuck))
            for (thread = first; !thread->is_stuck; thread = awaited_by(thread))
                thread->is_stuck = true;
    }
}

/* The thread has run on since its last event, so of its holds only those that the dump names are certain. */
static void catch_up(struct converter *converter, const struct dumped_thread *dumped)
{
    struct captured_thread *thread = dumped->thread;

    end_wait(converter, thread, false);
    for (size_t i = thread->hold_count; i-- > 0;)
        if (!find_dumped_hold(dumped, thread->holds[i].lock))
            end_hold(converter, thread, &thread->holds[i], NULL);
}

/* Shows who is blocked, and by whom. */
static void show_end(struct converter *converter, const struct capture_dump *dump)
{
    const struct dumped_thread *end = dump->threads + dump->count;

    for (const struct dumped_thread *dumped = dump->threads; dumped != end; dumped++)
        if (dumped->thread->after && dumped->owner && !waits_for(dumped->thread, OP_BLOCK, dumped->lock))
            catch_up(converter, dumped);
    for (const struct dumped_thread *dumped = dump->threads; dumped != end; dumped++)
        if (dumped->thread->after && dumped->owner)
            show_awaited_hold(converter, dumped, dumped->owner->after, false);
    for (const struct dumped_thread *dumped = dump->threads; dumped != end; dumped++)
        if (dumped->thread->after && dumped->owner)
            show_wait(converter, dumped);
    find_stuck(dump);
    for (const struct dumped_thread *dumped = dump->threads; dumped != end; dumped++) {
        if (dumped->thread->is_stuck) {
            converter->manifest->outcome = OUTCOME_DEADLOCK;
            emit(converter, dumped->thread,
                 (struct deed){OP_STUCK, dumped->lock, dumped->stack, 0, dumped->owner});
        }
    }
}

void capture_to_timeline(const struct capture_area *area, struct timeline_writer *writer,
                         struct manifest *manifest)
{
    struct converter converter = {.names = {.area = area, .writer = writer}, .manifest = manifest};

    survey(&converter);
    struct capture_dump first = capture_read_dump(&converter.names, area->first_dump);
    struct capture_dump last = capture_read_dump(&converter.names, area->last_dump);

    /* Without a last dump, the first stands for it in the threads that have shown no sign of life. */
    for (struct dumped_thread *dumped = first.threads; dumped != first.threads + first.count; dumped++) {
        dumped->thread->before = dumped;
        dumped->thread->after = last.count || dumped->thread->first_event ? NULL : dumped;
    }
    for (size_t i = 0; i < last.count; i++)
        last.threads[i].thread->after = &last.threads[i];

    manifest->outcome = OUTCOME_PASS;
    show_beginning(&converter, &first);
    convert_events(&converter);
    show_end(&converter, last.count ? &last : &first);
    capture_dump_free(&first);
    capture_dump_free(&last);
    capture_names_free(&converter.names);
    free(converter.threads);
    free(converter.next);
}
