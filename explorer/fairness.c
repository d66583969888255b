#include "explorer/fairness.h"

#include "common/memory.h"

#include <stdlib.h>

void fairness_begin(struct fairness *fairness)
{
    fairness->now = 0;
    fairness->last_switch = 0;
    fairness->thread_count = 0;
}

void fairness_free(struct fairness *fairness)
{
    free(fairness->last_run);
    *fairness = (struct fairness){0};
}

void fairness_add_threads(struct fairness *fairness, size_t thread_count)
{
    fairness->last_run =
        memory_grow(fairness->last_run, &fairness->capacity, thread_count, sizeof *fairness->last_run);
    while (fairness->thread_count < thread_count)
        fairness->last_run[fairness->thread_count++] = fairness->now;
}

static uint64_t steps_waited(const struct fairness *fairness, const struct step *step)
{
    return step->thread < fairness->thread_count ? fairness->now - fairness->last_run[step->thread] : 0;
}

static size_t longest_waiting(const struct fairness *fairness, const struct choice *choice, bool ready_only)
{
    size_t longest = CHOICE_NONE;
    uint64_t most = 0;

    for (size_t i = 0; i < choice->count; i++) {
        const struct step *step = &choice->steps[i];
        if (ready_only ? step->readiness != STEP_READY : !step_is_due(step))
            continue;
        if (longest == CHOICE_NONE || steps_waited(fairness, step) > most) {
            longest = i;
            most = steps_waited(fairness, step);
        }
    }
    return longest;
}

size_t fairness_starved(const struct fairness *fairness, const struct choice *choice, uint64_t patience)
{
    size_t longest = longest_waiting(fairness, choice, false);

    return steps_waited(fairness, &choice->steps[longest]) >= patience ? longest : CHOICE_NONE;
}

size_t fairness_choose(const struct fairness *fairness, const struct choice *choice)
{
    if (choice_current_is_ready(choice) && fairness->now - fairness->last_switch < FAIRNESS_PATIENCE)
        return choice->current;

    size_t index = fairness_starved(fairness, choice, FAIRNESS_PATIENCE);
    if (index == CHOICE_NONE)
        index = choice_current_is_ready(choice) ? choice->current : longest_waiting(fairness, choice, true);
    return index != CHOICE_NONE ? index : longest_waiting(fairness, choice, false);
}
