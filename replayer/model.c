#include "replayer/model.h"

#include "common/clock.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

/* A program that is meant to end does not block a thread for ten minutes while others wake this often. */
enum {
    FORGOTTEN_TIMEOUTS = 10000
};
#define FORGOTTEN_NANOS (600 * NANOS_PER_SECOND)

static bool needs_monitor(const struct model_thread *thread)
{
    if (thread->wait)
        return thread->wait->kind == SITE_WAIT || thread->wait->kind == SITE_MONITOR_ENTER;
    /* A thread takes its own monitor to end, or a join could miss that. */
    return thread->step.kind == SITE_MONITOR_ENTER || thread->step.kind == SITE_THREAD_END;
}

/* The other thread that holds a monitor which this one needs, or NULL. */
static const struct model_thread *obstacle_of(const struct model *model, const struct model_thread *thread)
{
    const void *owner = needs_monitor(thread) ? monitor_owner(&model->monitors, thread->step.location) : NULL;

    return owner == thread ? NULL : owner;
}

bool model_monitor_allows(const struct model *model, const struct model_thread *thread)
{
    return !obstacle_of(model, thread);
}

bool model_is_in_cycle(const struct model *model, const struct model_thread *thread)
{
    const struct model_thread *other = obstacle_of(model, thread);

    for (size_t hops = 0; other && other != thread && hops < model->count; hops++)
        other = obstacle_of(model, other);
    return other == thread;
}

static bool wait_is_over(const struct model *model, const struct model_thread *thread)
{
    switch (thread->wait->kind) {
    case SITE_MONITOR_ENTER:
        return true;
    case SITE_CLASS_USE:
        return !*thread->wait->busy || thread->deadline <= model->now;
    case SITE_INPUT:
        return thread->is_signalled || thread->deadline <= model->now;
    case SITE_PARK:
        return thread->has_permit || thread->is_interrupted || thread->deadline <= model->now;
    default:
        return thread->is_signalled || thread->is_interrupted || thread->deadline <= model->now;
    }
}

enum readiness model_readiness(const struct model *model, const struct model_thread *thread)
{
    if (!model_monitor_allows(model, thread))
        return STEP_BLOCKED;
    if (!thread->wait || wait_is_over(model, thread))
        return thread->is_demoted ? STEP_IDLE : STEP_READY;
    if (thread->deadline != NO_DEADLINE)
        return STEP_TIMEOUT;
    return thread->wait->may_wake_spuriously && model->limits.spurious_wakeups ? STEP_SPURIOUS : STEP_BLOCKED;
}

int64_t model_next_deadline(const struct model *model)
{
    int64_t earliest = NO_DEADLINE;

    for (size_t i = 0; i < model->count; i++) {
        const struct model_thread *thread = model->threads[i];
        if (model_readiness(model, thread) == STEP_TIMEOUT && thread->deadline < earliest)
            earliest = thread->deadline;
    }
    return earliest;
}

/* A deadline that is too far off does not fire: a test's generous timeout would raise a false alarm. */
static void hide_far_deadlines(const struct model *model, struct step *steps, int64_t from)
{
    for (size_t i = 0; i < model->count; i++) {
        const struct model_thread *thread = model->threads[i];
        if (steps[i].readiness == STEP_TIMEOUT && thread->deadline - from > model->jump_left)
            steps[i].readiness = thread->wait->may_wake_spuriously && model->limits.spurious_wakeups
                                     ? STEP_SPURIOUS
                                     : STEP_BLOCKED;
    }
}

bool model_list_steps(const struct model *model, struct step *steps, bool hurry)
{
    bool can_run = false;
    bool can_time_out = false;

    for (size_t i = 0; i < model->count; i++) {
        steps[i] = model->threads[i]->step;
        steps[i].readiness = model_readiness(model, model->threads[i]);
        can_run |= steps[i].readiness <= STEP_IDLE;
        can_time_out |= steps[i].readiness == STEP_TIMEOUT;
    }
    if (can_time_out)
        hide_far_deadlines(model, steps, can_run && !hurry ? model->now : model_next_deadline(model));
    return can_run || can_time_out;
}

static bool is_forgotten(const struct model *model, const struct model_thread *thread)
{
    return !thread->traits.is_daemon && model_readiness(model, thread) > STEP_TIMEOUT &&
           model->timeouts - thread->ran_at_timeout >= FORGOTTEN_TIMEOUTS &&
           model->now - thread->ran_at >= FORGOTTEN_NANOS;
}

void model_time_out(struct model *model, const struct model_thread *thread)
{
    int64_t free_until = model_next_deadline(model);

    for (size_t i = 0; i < model->count; i++) {
        if (model_readiness(model, model->threads[i]) <= STEP_IDLE)
            free_until = model->now;
    }
    int64_t jump = thread->deadline - free_until;
    model->jump_left -= jump < model->jump_left ? jump : model->jump_left;
    model->jumped += jump;
    model->now = thread->deadline;
    model->timeouts++;
    for (size_t i = 0; model->timeouts >= FORGOTTEN_TIMEOUTS && i < model->count; i++)
        model->has_forgotten_thread |= is_forgotten(model, model->threads[i]);
}

static bool awaits_input(const struct model_thread *thread)
{
    return thread->wait && thread->wait->kind == SITE_INPUT;
}

bool model_poll_input(struct model *model, int millis)
{
    struct pollfd *files = NULL;
    size_t capacity = 0;
    size_t count = 0;

    for (size_t i = 0; i < model->count; i++) {
        const struct scheduler_wait *wait = model->threads[i]->wait;
        if (!awaits_input(model->threads[i]))
            continue;
        files = memory_grow(files, &capacity, count + wait->file_count, sizeof *files);
        for (size_t file = 0; file < wait->file_count; file++)
            files[count++] = (struct pollfd){wait->files[file].fd, wait->files[file].events, 0};
    }
    if (!files)
        return false;

    poll(files, count, millis);
    const struct pollfd *next = files;
    for (size_t i = 0; i < model->count; i++) {
        struct model_thread *thread = model->threads[i];
        if (!awaits_input(thread))
            continue;
        /* Another thread may have taken the input since the last look. */
        thread->is_signalled = false;
        for (size_t file = 0; file < thread->wait->file_count; file++)
            thread->is_signalled |= next++->revents != 0;
    }
    free(files);
    return true;
}
