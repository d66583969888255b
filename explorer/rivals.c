#include "explorer/rivals.h"

#include "common/memory.h"
#include "explorer/tally.h"
#include "explorer/trace_hash.h"

#include <stdlib.h>

/* A step that was on offer, whether or not it could be taken. */
struct offer {
    uint64_t location;
    uint32_t thread;
    bool writes;
    bool taken;
    uint64_t event;
};

/* In the tables of readers and writers, 0 is nobody, and other values are one thread's number plus 1. */
#define SEVERAL_THREADS UINT32_MAX

struct rivals {
    struct tally contested;
    struct tally passed_by;
    bool all_contested;
    bool pass_was_hasty;

    struct offer *offers;
    size_t offer_count;
    size_t offer_capacity;
    /* What the latest choice showed of the threads. */
    bool last_had_company;
    bool last_left_waiter;
    struct tally later_users;
    struct tally later_writers;
};

struct rivals *rivals_new(void)
{
    return memory_new(1, sizeof(struct rivals));
}

void rivals_free(struct rivals *rivals)
{
    tally_free(&rivals->contested);
    tally_free(&rivals->passed_by);
    tally_free(&rivals->later_users);
    tally_free(&rivals->later_writers);
    free(rivals->offers);
    free(rivals);
}

static void contest(struct rivals *rivals, uint64_t event)
{
    *tally_at(&rivals->contested, event) = true;
    rivals->pass_was_hasty |= tally_get(&rivals->passed_by, event);
}

static void contest_all(struct rivals *rivals)
{
    rivals->all_contested = true;
    rivals->pass_was_hasty |= rivals->passed_by.count > 0;
}

static void add_offer(struct rivals *rivals, const struct step *step, bool taken, uint64_t event)
{
    rivals->offers =
        memory_grow(rivals->offers, &rivals->offer_capacity, rivals->offer_count + 1, sizeof *rivals->offers);
    rivals->offers[rivals->offer_count++] =
        (struct offer){step->location, step->thread, step->writes, taken, event};
    rivals->last_left_waiter |=
        taken ? step->kind == SITE_WAIT : step->kind == SITE_WAKE || step->readiness == STEP_SPURIOUS;
    if (trace_step_is_barrier(step))
        contest_all(rivals);
}

void rivals_note(struct rivals *rivals, const struct choice *choice, size_t index, uint64_t event)
{
    const struct step *step = &choice->steps[index];

    rivals->last_left_waiter = false;
    /* The steps not taken go last, since their threads still stand before them afterwards. */
    add_offer(rivals, step, true, event);
    for (size_t i = 0; i < choice->count; i++) {
        if (i != index)
            add_offer(rivals, &choice->steps[i], false, 0);
    }
    rivals->last_had_company = choice->count > 1;
    /* These unblock threads that need not show the same location. */
    if (step->kind == SITE_THREAD_END || step->kind == SITE_CLASS_INIT_END)
        contest(rivals, event);
}

static void add_thread(struct tally *threads, const struct offer *offer)
{
    uint32_t *who = tally_at(threads, offer->location);

    *who = *who == 0 || *who == offer->thread + 1 ? offer->thread + 1 : SEVERAL_THREADS;
}

static bool has_later_rival(const struct rivals *rivals, const struct offer *offer)
{
    uint32_t who = tally_get(offer->writes ? &rivals->later_users : &rivals->later_writers, offer->location);

    return who != 0 && who != offer->thread + 1;
}

void rivals_end_schedule(struct rivals *rivals, bool complete)
{
    /* A step that ends the schedule, such as an exit, stops every other thread. */
    bool stops_others = complete && rivals->last_had_company;

    /* A spurious wake-up is on offer only while some thread can run, so any step may take its chance away. */
    if (complete && rivals->last_left_waiter)
        contest_all(rivals);
    tally_clear(&rivals->later_users);
    tally_clear(&rivals->later_writers);
    while (rivals->offer_count > 0) {
        const struct offer *offer = &rivals->offers[--rivals->offer_count];
        if (offer->taken && (stops_others || has_later_rival(rivals, offer)))
            contest(rivals, offer->event);
        stops_others &= !offer->taken;
        if (offer->location)
            add_thread(&rivals->later_users, offer);
        if (offer->location && offer->writes)
            add_thread(&rivals->later_writers, offer);
    }
}

bool rivals_pass_by(struct rivals *rivals, uint64_t event)
{
    if (rivals->all_contested || tally_get(&rivals->contested, event))
        return false;
    *tally_at(&rivals->passed_by, event) = true;
    return true;
}

bool rivals_end_pass(struct rivals *rivals)
{
    bool sound = !rivals->pass_was_hasty;

    rivals->pass_was_hasty = false;
    tally_clear(&rivals->passed_by);
    return sound;
}
