/*
 * The scheduler's model of a Java program: what each thread waits for, and what time it is. It says
 * which steps are possible, and knows nothing of the token or of choosing.
 */
#pragma once

#include "replayer/monitors.h"
#include "replayer/scheduler.h"
#include "replayer/spin.h"
#include "replayer/token.h"

struct model_thread {
    struct thread_state state;
    struct token_seat seat;
    _Atomic int kernel_id;
    struct thread_traits traits;
    uint32_t children;
    /* Its place among the live threads, and what it would do next. */
    size_t position;
    struct step step;
    struct point point;
    bool is_demoted;
    struct spin spin;
    int holding_on;
    unsigned unwinding_steps;
    /* The model's clock and count of timeouts when it last took a step. */
    int64_t ran_at;
    uint64_t ran_at_timeout;

    /* NULL unless it is in scheduler_wait(). */
    const struct scheduler_wait *wait;
    int64_t deadline;
    bool is_signalled;
    bool is_interrupted;
    bool has_permit;
};

#define NO_DEADLINE INT64_MAX

struct model {
    struct scheduler_limits limits;
    struct model_thread **threads;
    size_t count;
    size_t capacity;
    struct monitor_table monitors;
    int64_t now;
    int64_t jump_left;
    /* How far it has jumped. */
    int64_t jumped;
    uint64_t timeouts;
    /* A thread that is no daemon has been blocked for so long that only timers are keeping the run alive. */
    bool has_forgotten_thread;
};

/* Nothing but a monitor can stand in this thread's way. */
bool model_monitor_allows(const struct model *model, const struct model_thread *thread);

static inline void model_note_step(const struct model *model, struct model_thread *thread)
{
    thread->ran_at = model->now;
    thread->ran_at_timeout = model->timeouts;
}

/* The thread waits for a monitor whose owner, through other monitors and their owners, waits for it. */
bool model_is_in_cycle(const struct model *model, const struct model_thread *thread);

/* As if every deadline could be reached. */
enum readiness model_readiness(const struct model *model, const struct model_thread *thread);

/*
 * Lists every live thread's step. Returns false if none can be taken but for a spurious wake-up.
 * With `hurry`, the earliest deadline is within reach although threads can still run.
 */
bool model_list_steps(const struct model *model, struct step *steps, bool hurry);

/* Moves the clock to the deadline of a thread whose STEP_TIMEOUT was chosen. */
void model_time_out(struct model *model, const struct model_thread *thread);

/* The earliest deadline that a thread could act on, or NO_DEADLINE. */
int64_t model_next_deadline(const struct model *model);

/*
 * Signals the threads whose input is ready, waiting up to that long for the first. Returns false if no
 * thread is waiting for input.
 */
bool model_poll_input(struct model *model, int millis);
