#include "recorder/recorder.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/random.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Long enough for a stripe's holder to get its core back, short enough not to be felt. */
enum {
    NAP_NANOS = 20000
};

/* With the kernel's timer slack this is about half a minute, so the stripe will never be unlocked. */
enum {
    NAP_LIMIT = 400000
};

enum {
    HASH_GROUP_SHIFT = 27
};

/* One more would make a turn word reach ORDER_STOPPED. */
#define LAST_TICKET ((ORDER_STOPPED >> ORDER_TICKET_SHIFT) - 1)

struct recorded_thread {
    struct thread_state state;
    uint64_t ticket;
    unsigned slot;
};
_Static_assert(sizeof(struct recorded_thread) <= JOURNAL_STATE_SIZE, "a thread's state lives in the journal");

struct recorder {
    struct order order;
    struct journal *journal;
    uint64_t seed;
    void (*stopped)(const char *reason);
    void (*collect_debt)(struct thread_state *thread);
    pthread_mutex_t slots_lock;
    unsigned slot_users[ORDER_SLOTS];
    unsigned next_slot;
};

static struct recorded_thread *recorded(const struct thread_state *thread)
{
    return (struct recorded_thread *)thread;
}

static void raise_to(_Atomic uint64_t *word, uint64_t value)
{
    uint64_t seen = atomic_load(word);

    while (seen < value && !atomic_compare_exchange_weak(word, &seen, value))
        ;
}

/* The floor comes before the cut: after it, no event can complete that depends on one which the cut misses.
 */
static bool raise_floor_for_good(struct recorder *recorder)
{
    return atomic_exchange(&recorder->order.floor, ORDER_STOPPED) != ORDER_STOPPED;
}

static void journal_failing(void *context, const char *problem)
{
    struct recorder *recorder = context;

    if (raise_floor_for_good(recorder))
        recorder->stopped(problem);
}

struct recorder *recorder_new(struct journal *journal, uint64_t seed, void (*stopped)(const char *reason))
{
    struct recorder *recorder = memory_aligned(alignof(struct recorder), sizeof *recorder);

    recorder->journal = journal;
    recorder->seed = seed;
    recorder->stopped = stopped;
    pthread_mutex_init(&recorder->slots_lock, NULL);
    /* A new thread's limit is zero, so its first event begins a turn. */
    recorder->order.floor = journal ? order_turn_word(0) : ORDER_STOPPED;
    if (journal)
        journal_on_failure(journal, journal_failing, recorder);
    return recorder;
}

void recorder_free(struct recorder *recorder)
{
    pthread_mutex_destroy(&recorder->slots_lock);
    free(recorder);
}

struct order *recorder_order(struct recorder *recorder)
{
    return &recorder->order;
}

bool recorder_has_stopped(struct recorder *recorder)
{
    return atomic_load(&recorder->order.floor) == ORDER_STOPPED;
}

void recorder_finish(struct recorder *recorder)
{
    atomic_store(&recorder->order.floor, ORDER_STOPPED);
}

void recorder_stop(struct recorder *recorder, const char *reason)
{
    if (raise_floor_for_good(recorder)) {
        journal_cut_short(recorder->journal, reason);
        recorder->stopped(reason);
    }
}

/* Threads that share a slot cause each other needless turns, so live ones get their own if possible. */
static unsigned take_slot(struct recorder *recorder)
{
    pthread_mutex_lock(&recorder->slots_lock);
    unsigned best = recorder->next_slot;
    for (unsigned i = 1; i < ORDER_SLOTS; i++) {
        unsigned slot = (recorder->next_slot + i) % ORDER_SLOTS;
        if (recorder->slot_users[slot] < recorder->slot_users[best])
            best = slot;
    }
    recorder->slot_users[best]++;
    recorder->next_slot = (best + 1) % ORDER_SLOTS;
    pthread_mutex_unlock(&recorder->slots_lock);
    return best;
}

struct thread_state *recorder_add_thread(struct recorder *recorder, uint32_t parent, const char *name)
{
    if (recorder_has_stopped(recorder))
        return NULL;
    struct journal_thread *log = journal_add_thread(recorder->journal, parent, name);
    if (!log)
        return NULL;

    struct recorded_thread *thread = journal_thread_state(log);
    thread->slot = take_slot(recorder);
    thread->state.control = log;
    thread->state.index = journal_thread_index(log);
    thread->state.reader_bit = order_reader_bit(thread->slot);
    thread->state.hash_seed = thread->slot % ORDER_GROUPS << HASH_GROUP_SHIFT |
                              random_mix(recorder->seed, thread->state.index) % (1U << HASH_GROUP_SHIFT);
    return &thread->state;
}

/* Only an exception between the bridge's lock and unlock leaves a stripe held. */
static void unlock_stripe(struct thread_state *thread)
{
    if (thread->held_stripe) {
        atomic_store_explicit(thread->held_stripe, thread->held_word, memory_order_release);
        thread->held_stripe = NULL;
    }
}

void recorder_end_thread(struct recorder *recorder, struct thread_state *thread)
{
    unlock_stripe(thread);
    pthread_mutex_lock(&recorder->slots_lock);
    recorder->slot_users[recorded(thread)->slot]--;
    pthread_mutex_unlock(&recorder->slots_lock);
    journal_end_thread(thread->control);
}

void recorder_note_lack(struct recorder *recorder, enum input_kind kind)
{
    if (!recorder_has_stopped(recorder))
        journal_set_lack(recorder->journal, kind);
}

void recorder_add_site(struct recorder *recorder, struct point point)
{
    if (!recorder_has_stopped(recorder))
        journal_site(recorder->journal, point.id, point.site);
}

void recorder_add_class(struct recorder *recorder, const char *name, uint64_t hash, const char *outline)
{
    if (!recorder_has_stopped(recorder))
        journal_class(recorder->journal, name, hash, outline);
}

static bool mute_for_good(struct thread_state *thread)
{
    unlock_stripe(thread);
    thread->muted |= MUTED_FOR_GOOD;
    return false;
}

/* A load would share the counter's cache line, and taking a ticket would then have to fetch it again. */
static bool is_latest(struct order *order, uint64_t ticket)
{
    return ticket != 0 && atomic_compare_exchange_strong(&order->last_ticket, &ticket, ticket);
}

bool recorder_begin_turn(struct recorder *recorder, struct thread_state *thread, site_id site)
{
    struct order *order = &recorder->order;
    struct recorded_thread *self = recorded(thread);

    if (recorder_has_stopped(recorder))
        return mute_for_good(thread);
    if (thread->owes_events) {
        thread->owes_events = false;
        recorder->collect_debt(thread);
    }
    if (!is_latest(order, self->ticket)) {
        uint64_t ticket = atomic_fetch_add(&order->last_ticket, 1) + 1;
        if (ticket > LAST_TICKET)
            recorder_stop(recorder, "the run has more turns than a schedule can hold");
        if (ticket > LAST_TICKET || !journal_turn(thread->control, ticket, thread->progress, site))
            return mute_for_good(thread);
        self->ticket = ticket;
        /* A full fence: a writer that locks a stripe after this turn has read it sees the new ticket. */
        raise_to(&order->slots[self->slot].latest_turn, order_turn_word(ticket));
    }
    atomic_store_explicit(&thread->limit, order_turn_word(self->ticket), memory_order_relaxed);
    return true;
}

bool recorder_nap(struct recorder *recorder, struct thread_state *thread, unsigned naps)
{
    if (naps >= NAP_LIMIT)
        recorder_stop(recorder, "a thread stalled in the middle of a memory access");
    if (recorder_has_stopped(recorder))
        return mute_for_good(thread);
    clock_sleep(NAP_NANOS);
    return true;
}

/* Whether the event shows the effect of another thread's, with no stripe to say which. */
static bool follows_everything(struct point point, bool unusual)
{
    switch (point.site->kind) {
    case SITE_WAKE:
    case SITE_YIELD:
    case SITE_THREAD_STATE:
    case SITE_THREAD_COUNT:
    case SITE_SUM:
    case SITE_CLASS_INIT_BEGIN:
    case SITE_OUTPUT:
    case SITE_RECEIVED:
    case SITE_CHORE:
        return true;
    case SITE_THREAD_ALIVE:
    case SITE_THREAD_ENDED:
    case SITE_INTERRUPT_FLAG:
    case SITE_REFERENT:
    case SITE_DEQUEUED:
        return unusual;
    default:
        return false;
    }
}

static bool fit_into_turn(struct recorder *recorder, struct thread_state *thread, struct point point,
                          bool unusual)
{
    unlock_stripe(thread);
    if (follows_everything(point, unusual) || atomic_load(&recorder->order.floor) > thread->limit)
        return recorder_begin_turn(recorder, thread, point.id);
    return true;
}

static void count(struct thread_state *thread, struct point point)
{
    uint64_t progress = atomic_load_explicit(&thread->progress, memory_order_relaxed);

    atomic_store_explicit(&thread->progress, progress + progress_step(point.site), memory_order_release);
}

void recorder_event(struct recorder *recorder, struct thread_state *thread, struct point point)
{
    if (fit_into_turn(recorder, thread, point, false))
        count(thread, point);
}

void recorder_value(struct recorder *recorder, struct thread_state *thread, struct point point, int64_t value)
{
    int64_t usual;
    bool unusual = !point_usual_value(point, &usual) || value != usual;

    if (!fit_into_turn(recorder, thread, point, unusual))
        return;
    if (unusual && !journal_value(thread->control, thread->progress, point.id, value))
        mute_for_good(thread);
    else
        count(thread, point);
}

void recorder_amend(struct thread_state *thread, struct point point, int64_t value)
{
    if (!thread->muted &&
        !journal_value(thread->control, thread->progress - progress_step(point.site), point.id, value))
        mute_for_good(thread);
}

void recorder_payload(struct recorder *recorder, struct thread_state *thread, struct point point,
                      const void *bytes, size_t size)
{
    if (!fit_into_turn(recorder, thread, point, true))
        return;
    if (journal_payload(thread->control, thread->progress, bytes, size))
        count(thread, point);
    else
        mute_for_good(thread);
}

void recorder_end_turn(struct thread_state *thread)
{
    unlock_stripe(thread);
    atomic_store_explicit(&thread->limit, 0, memory_order_relaxed);
}

void recorder_publish(struct recorder *recorder, const struct thread_state *thread)
{
    raise_to(&recorder->order.floor, order_turn_word(recorded(thread)->ticket));
}

void recorder_tick(struct recorder *recorder)
{
    uint64_t ticket = atomic_load(&recorder->order.last_ticket);

    if (journal_is_asked_to_stop(recorder->journal))
        recorder_stop(recorder, "reweave stop asked for it");
    if (ticket <= LAST_TICKET)
        raise_to(&recorder->order.floor, order_turn_word(ticket));
}

void recorder_owe_events(struct recorder *recorder, struct thread_state *thread)
{
    thread->owes_events = true;
    recorder_end_turn(thread);
    recorder_publish(recorder, thread);
}

void recorder_on_debt(struct recorder *recorder, void (*collect)(struct thread_state *thread))
{
    recorder->collect_debt = collect;
}

void recorder_pay_event(struct thread_state *thread, struct point point, int64_t value)
{
    if (journal_value(thread->control, thread->progress, point.id, value))
        count(thread, point);
}
