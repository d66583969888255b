#include "agent/diagnosing.h"

#include "agent/hotspot.h"
#include "agent/sites.h"
#include "common/clock.h"
#include "races/diagnosis.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    /* Two million steps take 128 MB, and are a few recorded turns of a busy thread. */
    STEP_BITS = 21,
    /* The write that a thread missed came soon in real time, so it is within this many turns. */
    TURNS_AHEAD = 64,
    /* In the turn that is known to diverge, this many reads that bring no news are a spin that will not end.
     */
    SPIN_READS = 1 << 21,
};

/* Past the divergence, a thread may wait for good for something that a dropped one was to do. */
#define LOOK_AHEAD_NANOS (2 * NANOS_PER_SECOND)

static struct follower *follower;
static struct trail *trail;
/* The token is not enough, since the watchdog may overtake a thread or finish the run. */
static pthread_mutex_t trail_lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t idle_reads;
static _Atomic uint32_t diverged_thread = THREAD_NONE;
static _Atomic int64_t diverged_at;

void diagnosing_start(struct follower *followed)
{
    follower = followed;
    trail = trail_new(STEP_BITS);
    follower_observe_from(follower, agent.status->mending_request.first_turn);
}

static bool is_observing(void)
{
    return follower && follower_is_observed(follower);
}

/* Two objects with one hash would seem to race, and random hashes collide among some ten thousand. */
static uint64_t locate(JNIEnv *env, struct subject subject)
{
    static _Atomic uint32_t offers;

    if (subject.object && !subject.hash)
        subject.hash = hotspot_offer_hash(env, subject.object, (jint)(offers++ % INT32_MAX + 1));
    return subject_location(subject);
}

static void add_step(struct jvm_thread *thread, struct point point, uint64_t location, bool is_element,
                     bool is_event)
{
    struct thread_state *state = thread->state;
    uint64_t turn = follower_switches(follower);
    struct trail_step step = {
        .site = point.site,
        .location = location,
        .moment = {.turn = turn, .events = progress_events(state->progress) - is_event, .is_event = is_event},
        .recorded_turn = follower_recorded_turn(state),
        .thread = state->index,
        .is_initialising = thread->initialiser_depth > 0,
        .is_shutdown_thread = state->index == THREAD_SHUTDOWN,
        .is_element = is_element,
    };

    if (turn > agent.status->mending_request.last_turn + TURNS_AHEAD)
        diagnosing_finish();
    pthread_mutex_lock(&trail_lock);
    idle_reads = trail_add(trail, step) ? 0 : idle_reads + 1;
    bool spins = idle_reads >= SPIN_READS && turn == agent.status->mending_request.last_turn;
    pthread_mutex_unlock(&trail_lock);
    if (spins)
        follower_refuse(follower, state, "a spin on plain fields");
}

void diagnosing_access(struct jvm_thread *thread, struct point point, struct subject subject, bool is_event)
{
    if (is_observing())
        add_step(thread, point, locate(thread->env, subject), subject.offset < 0, is_event);
}

void diagnosing_event(struct jvm_thread *thread, struct point point, struct subject subject)
{
    diagnosing_access(thread, point, subject, true);
}

void diagnosing_spawn(struct jvm_thread *parent, uint32_t child)
{
    if (is_observing())
        add_step(parent, site_point(SITE_THREAD_START), child, false, true);
}

void diagnosing_watch(void)
{
    if (diverged_at && clock_nanos(CLOCK_MONOTONIC) - diverged_at > LOOK_AHEAD_NANOS)
        diagnosing_finish();
}

void diagnosing_diverged(struct thread_state *thread)
{
    struct jvm_thread *current = thread_current();
    uint32_t none = THREAD_NONE;

    if (atomic_compare_exchange_strong(&diverged_thread, &none, thread->index))
        diverged_at = clock_nanos(CLOCK_MONOTONIC);
    if (!current || current->state != thread || !is_observing())
        diagnosing_finish();

    bool was_last_turn = !follower_drop(follower, thread);
    /* Whoever joins it must not seem to race with all that it did. */
    if (was_last_turn)
        diagnosing_access(current, site_point(SITE_THREAD_END), (struct subject){.object = current->object},
                          false);
    follower_go_on_without(follower, thread);
    for (;;)
        pause();
}

void diagnosing_finish(void)
{
    pthread_mutex_lock(&trail_lock);
    diagnosis_make(trail, diverged_thread, &agent.status->mending_result.diagnosis);
    agent_exit(OUTCOME_DIVERGED, "");
}
