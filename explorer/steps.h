/* Questions about steps that several choosers ask. */
#pragma once

#include "replayer/chooser.h"

/* The step would be taken sooner or later under any fair scheduler. */
static inline bool step_is_due(const struct step *step)
{
    return step->readiness != STEP_BLOCKED && step->readiness != STEP_SPURIOUS;
}

/* The thread can go on without being woken. */
static inline bool step_is_awake(const struct step *step)
{
    return step->readiness == STEP_READY || step->readiness == STEP_IDLE;
}

/* The order of the two steps can matter. */
static inline bool steps_conflict(const struct step *first, const struct step *second)
{
    return first->location && first->location == second->location && first->thread != second->thread &&
           (first->writes || second->writes);
}

/* The step of the thread that ran last, or NULL if that has ended. */
static inline const struct step *choice_current(const struct choice *choice)
{
    return choice->current == CHOICE_NONE ? NULL : &choice->steps[choice->current];
}

/* Any other choice would be a preemption. */
static inline bool choice_current_is_ready(const struct choice *choice)
{
    return choice->current != CHOICE_NONE && choice->steps[choice->current].readiness == STEP_READY;
}

/* How many threads the schedule has started, as far as this choice shows. */
static inline size_t choice_thread_count(const struct choice *choice)
{
    return (size_t)choice->steps[choice->count - 1].thread + 1;
}
