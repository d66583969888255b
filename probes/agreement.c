#include "probes/agreement.h"

#include "common/marks.h"
#include "common/memory.h"
#include "probes/calls.h"

#include <inttypes.h>
#include <stdlib.h>

#define NO_TASK UINT32_MAX

enum standing {
    STANDING_UNBORN,
    /* It may act only with the token. */
    STANDING_BOUND,
    STANDING_OVERTAKEN,
    /* It holds the token for the last time. */
    STANDING_LEAVING,
    STANDING_ENDED,
};

struct seat {
    uint32_t thread;
    enum standing standing;
};

struct agreement {
    struct schedule_reader *reader;
    const struct manifest *manifest;
    /* One for each thread, and then the one that gets the token after the last switch. */
    struct seat *seats;
    struct table seats_by_address;

    /* THREAD_NONE before the first turn and after the last. */
    uint32_t holder;
    /* The switch that ends the holder's turn. */
    struct record due;
    /* The task that marked the seats, until it has given the main thread the token. */
    uint32_t opener;
    /* The task that has said that it will move the token for the holder. */
    uint32_t watchdog;

    struct agreement_counts counts;
    struct testimony testimony;
};

struct agreement *agreement_new(struct schedule_reader *reader)
{
    struct agreement *agreement = memory_new(1, sizeof *agreement);
    size_t threads = schedule_manifest(reader)->thread_count;

    agreement->reader = reader;
    agreement->manifest = schedule_manifest(reader);
    agreement->seats = memory_new(threads + 1, sizeof *agreement->seats);
    for (uint32_t i = 0; i <= threads; i++)
        agreement->seats[i].thread = i < threads ? i : THREAD_NONE;
    agreement->holder = THREAD_NONE;
    agreement->due.next = THREAD_MAIN;
    agreement->opener = agreement->watchdog = NO_TASK;
    return agreement;
}

void agreement_free(struct agreement *agreement)
{
    table_free(&agreement->seats_by_address, NULL);
    free(agreement->seats);
    free(agreement);
}

/* Objections */

static char *describe_thread(const struct agreement *agreement, uint32_t thread, const char *otherwise)
{
    if (thread >= agreement->manifest->thread_count)
        return memory_string(otherwise);
    return memory_format("thread %" PRIu32 " \"%.200s\"", thread, agreement->manifest->threads[thread].name);
}

/* Frees `deed`. */
static void object(struct agreement *agreement, const struct task *task, char *deed)
{
    char *doer = describe_thread(agreement, task->thread, "a thread that is not in the schedule");

    testimony_object(&agreement->testimony, KERNEL_DISAGREES,
                     "after %" PRIu64 " of %" PRIu64 " hand-offs, %s %s", agreement->counts.handoffs,
                     agreement->manifest->switches, doer, deed);
    free(doer);
    free(deed);
}

static void object_to_trespass(struct agreement *agreement, const struct task *task, const char *deed)
{
    char *holder = describe_thread(agreement, agreement->holder, "no thread");

    object(agreement, task, memory_format("%s without the token, while %s held it", deed, holder));
    free(holder);
}

static void object_to_call(struct agreement *agreement, struct sighting sighting)
{
    char *name = call_name(sighting.event);
    char *deed = memory_format("made the system call %s", name);

    object_to_trespass(agreement, sighting.task, deed);
    free(deed);
    free(name);
}

static void object_to_receiver(struct agreement *agreement, const struct task *task, uint32_t receiver)
{
    char *seen = describe_thread(agreement, receiver, "the end of the run");
    char *expected = describe_thread(agreement, agreement->due.next, "the end of the run");

    object(agreement, task, memory_format("passed the token to %s, but the schedule has %s", seen, expected));
    free(seen);
    free(expected);
}

/* The token */

static void read_due_switch(struct agreement *agreement)
{
    struct error error;

    do {
        if (!schedule_next(agreement->reader, &agreement->due, &error)) {
            testimony_object(&agreement->testimony, KERNEL_UNAVAILABLE, "%s", error.message);
            return;
        }
    } while (agreement->due.type != RECORD_SWITCH);
}

static bool holds_token(const struct agreement *agreement, const struct task *task)
{
    return task->thread != THREAD_NONE && task->thread == agreement->holder &&
           agreement->seats[task->thread].standing != STANDING_ENDED;
}

static bool may_move_token(const struct agreement *agreement, const struct task *task)
{
    return holds_token(agreement, task) || task->number == agreement->watchdog ||
           task->number == agreement->opener;
}

static void end_turn(struct agreement *agreement, bool is_overtaken)
{
    struct seat *seat = &agreement->seats[agreement->holder];

    agreement->counts.handoffs++;
    agreement->counts.overtakes += is_overtaken;
    if (seat->standing == STANDING_LEAVING)
        seat->standing = STANDING_ENDED;
    else if (is_overtaken)
        seat->standing = STANDING_OVERTAKEN;
}

static void follow_switch(struct agreement *agreement, const struct task *task)
{
    if (agreement->holder != THREAD_NONE)
        end_turn(agreement, task->number == agreement->watchdog);
    agreement->opener = agreement->watchdog = NO_TASK;
    agreement->holder = agreement->due.next;
    if (agreement->holder == THREAD_NONE)
        return;
    if (agreement->seats[agreement->holder].standing == STANDING_OVERTAKEN)
        agreement->seats[agreement->holder].standing = STANDING_BOUND;
    read_due_switch(agreement);
}

static void note_handoff(struct agreement *agreement, const struct task *task, uint32_t receiver)
{
    if (!may_move_token(agreement, task))
        object_to_trespass(agreement, task, "made a hand-off");
    else if (receiver == agreement->due.next)
        follow_switch(agreement, task);
    else if (task->number == agreement->watchdog && receiver == agreement->holder)
        /* The holder moved on at the last moment, and the watchdog lets it keep its turn. */
        agreement->watchdog = NO_TASK;
    else
        object_to_receiver(agreement, task, receiver);
}

/* Other calls */

static void judge_call(struct agreement *agreement, struct sighting sighting, const struct seat *word)
{
    struct seat *own = &agreement->seats[sighting.task->thread];

    if (own->standing == STANDING_ENDED)
        return;
    if (word == own && futex_command_waits(sighting.event->detail)) {
        if (own->standing == STANDING_OVERTAKEN)
            own->standing = STANDING_BOUND;
    } else if (holds_token(agreement, sighting.task)) {
        agreement->counts.calls++;
    } else if (call_is_innocent(sighting.event)) {
        agreement->counts.innocent_calls++;
    } else if (own->standing == STANDING_OVERTAKEN) {
        agreement->counts.unordered_calls++;
    } else {
        object_to_call(agreement, sighting);
    }
}

static void note_call(struct agreement *agreement, struct sighting sighting)
{
    const struct kernel_event *event = sighting.event;
    const struct seat *word =
        event->kind == KERNEL_FUTEX ? table_get(&agreement->seats_by_address, event->address) : NULL;

    if (word && event->detail == FUTEX_WAKE_OP)
        note_handoff(agreement, sighting.task, word->thread);
    else if (call_ends_process(event) && agreement->due.next == THREAD_NONE &&
             may_move_token(agreement, sighting.task))
        /* The agent ends the JVM in place of the last hand-off if the program would not end by itself. */
        follow_switch(agreement, sighting.task);
    else if (sighting.task->thread != THREAD_NONE)
        judge_call(agreement, sighting, word);
}

/* Marks. None of them is taken on trust where it would excuse a thread. */

static void note_seat(struct agreement *agreement, struct sighting sighting, struct seat *seat)
{
    if (agreement->holder != THREAD_NONE || agreement->counts.handoffs)
        object(agreement, sighting.task, memory_string("announced a seat once the replay had begun"));
    table_put(&agreement->seats_by_address, sighting.event->address, seat);
    agreement->opener = sighting.task->number;
}

static void note_begin(struct agreement *agreement, const struct task *task, struct seat *seat)
{
    if (seat->standing != STANDING_UNBORN)
        object(agreement, task, memory_string("began a second time"));
    seat->standing = STANDING_BOUND;
    agreement->counts.threads++;
}

static void note_end(struct agreement *agreement, const struct task *task)
{
    if (!holds_token(agreement, task))
        object_to_trespass(agreement, task, "ended");
    else if (agreement->due.site != SITE_NONE)
        object(agreement, task, memory_string("ended, but the schedule has more turns for it"));
    else
        agreement->seats[task->thread].standing = STANDING_LEAVING;
}

static void note_overtake(struct agreement *agreement, const struct task *task, const struct seat *seat)
{
    if (task->thread != THREAD_NONE || seat->thread != agreement->holder)
        object_to_trespass(agreement, task, "claimed to act for the holder");
    agreement->watchdog = task->number;
}

static void note_mark(struct agreement *agreement, struct sighting sighting)
{
    size_t threads = agreement->manifest->thread_count;
    bool is_last_seat = sighting_is_mark(sighting, MARK_SEAT) && sighting.event->other == THREAD_NONE;

    if (sighting.event->other >= threads && !is_last_seat) {
        object(agreement, sighting.task, memory_string("named a thread that the schedule does not list"));
        return;
    }
    struct seat *seat = &agreement->seats[is_last_seat ? threads : sighting.event->other];

    switch (sighting.event->detail) {
    case MARK_SEAT:
        note_seat(agreement, sighting, seat);
        break;
    case MARK_BEGIN:
        note_begin(agreement, sighting.task, seat);
        break;
    case MARK_END:
        note_end(agreement, sighting.task);
        break;
    case MARK_OVERTAKE:
        note_overtake(agreement, sighting.task, seat);
        break;
    }
}

void agreement_note(struct agreement *agreement, struct sighting sighting)
{
    if (agreement->testimony.verdict != KERNEL_AGREES)
        return;
    if (sighting.event->kind == KERNEL_MARK)
        note_mark(agreement, sighting);
    else if (sighting.event->kind == KERNEL_FUTEX || sighting.event->kind == KERNEL_CALL)
        note_call(agreement, sighting);
}

struct testimony agreement_conclude(struct agreement *agreement, struct agreement_counts *counts)
{
    *counts = agreement->counts;
    if (!agreement->seats_by_address.count)
        return (struct testimony){
            KERNEL_UNAVAILABLE,
            {"the process that reweave started made none of the agent's marks; a script "
             "in place of java must end in: exec java \"$@\""}};
    if (counts->handoffs < agreement->manifest->switches)
        testimony_object(&agreement->testimony, KERNEL_DISAGREES,
                         "the run ended after %" PRIu64 " of %" PRIu64 " hand-offs", counts->handoffs,
                         agreement->manifest->switches);
    return agreement->testimony;
}
