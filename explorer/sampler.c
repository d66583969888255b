#include "explorer/sampler.h"

#include "common/memory.h"
#include "explorer/fairness.h"
#include "explorer/visits.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* One schedule in this many treats every step as contested, so that no schedule is out of reach. */
    BLIND_ODDS = 10,
    /* Few bugs need a spurious wake-up and fewer need two, while each one costs switches. */
    SPURIOUS_SCHEDULE_ODDS = 8,
    MAX_SPURIOUS_WAKEUPS = 2,
    /* How often in a schedule a sleeping or an idle thread may go ahead of a ready one. A polling loop
     * with a high priority would otherwise take every step. */
    MAX_EARLY_STEPS = 32,
    /* A thread starves for at most this many steps, doubled a random number of times: most schedules of
     * a program with a busy loop stay short, and a few hold a thread back for millions of steps. */
    LEAST_PATIENCE = 2048,
    MAX_PATIENCE_DOUBLINGS = 10,
    /* One schedule in this many ranks threads by age. Chance alone seldom puts a given one of 100 first. */
    BY_AGE_ODDS = 4,
};

/* The odds at each comparison that a thread which is not ready competes with those that are; 0 is never. */
static const uint32_t timeout_odds[] = {0, 0, 1, 1, 4, 32};
static const uint32_t idle_odds[] = {0, 0, 1, 8};
static const uint32_t spurious_odds[] = {2, 8, 64};

/* Random priorities lie between 0 and this. Demoted threads are below them and promoted ones above. */
#define TOP_RANDOM_PRIORITY ((int64_t)UINT32_MAX)

enum first_priority {
    FIRST_RANDOM,
    FIRST_OLDEST,
    FIRST_YOUNGEST
};

struct sampled_thread {
    int64_t priority;
    uint32_t history;
    struct origin origin;
};

/* How a schedule treats the steps of one readiness other than STEP_READY. */
struct allowance {
    uint32_t odds;
    uint32_t left;
};

struct sampler {
    struct strategy strategy;
    struct strategy_options options;
    const struct policy_share *shares;
    size_t share_count;
    void *policy_state;
    struct conflicts *conflicts;
    /* Running means, for ordinary schedules and for blind ones. */
    uint32_t expected_steps[2];
    size_t expected_threads;

    /* The rest describes the current schedule. */
    struct dice dice;
    const struct policy *policy;
    bool blind;
    enum first_priority first_priority;
    struct allowance timeouts, idling, spurious;
    uint64_t patience;
    uint64_t next_starvation_check;
    struct fairness fairness;
    struct tally visits;
    struct sampled_thread *threads;
    size_t thread_count;
    size_t thread_capacity;
    uint32_t last_thread;
    uint32_t contested_steps;
    int64_t lowest_priority;
    int64_t highest_priority;
};

struct dice *sampler_dice(struct sampler *sampler)
{
    return &sampler->dice;
}

struct steering *sampler_steering(const struct sampler *sampler)
{
    return sampler->options.steering;
}

const struct conflicts *sampler_conflicts(const struct sampler *sampler)
{
    return sampler->conflicts;
}

struct sighting sampler_sight(const struct sampler *sampler, const struct step *step)
{
    return (struct sighting){step->thread_key, visits_place(&sampler->visits, step),
                             sampler->threads[step->thread].history};
}

uint32_t sampler_expected_steps(const struct sampler *sampler)
{
    return sampler->expected_steps[sampler->blind];
}

size_t sampler_expected_threads(const struct sampler *sampler)
{
    return sampler->expected_threads;
}

void sampler_shuffle(struct sampler *sampler, uint32_t thread)
{
    sampler->threads[thread].priority = dice_roll(&sampler->dice);
}

void sampler_demote(struct sampler *sampler, uint32_t thread)
{
    sampler->threads[thread].priority = --sampler->lowest_priority;
}

void sampler_promote(struct sampler *sampler, uint32_t thread)
{
    sampler->threads[thread].priority = ++sampler->highest_priority;
}

/* A thread first shows up in the choice that follows its parent's step. */
static void add_threads(struct sampler *sampler, size_t count)
{
    sampler->threads =
        memory_grow(sampler->threads, &sampler->thread_capacity, count, sizeof *sampler->threads);
    for (size_t i = sampler->thread_count; i < count; i++) {
        sampler->threads[i] = (struct sampled_thread){
            .priority =
                sampler->first_priority == FIRST_OLDEST ? TOP_RANDOM_PRIORITY - (int64_t)i : (int64_t)i,
            .origin = {sampler->last_thread, sampler->fairness.now},
        };
        if (sampler->first_priority == FIRST_RANDOM)
            sampler_shuffle(sampler, i);
    }
    sampler->thread_count = count;
}

static bool is_contested(const struct sampler *sampler, const struct choice *choice, size_t index)
{
    return choice->count > 1 &&
           (sampler->blind || conflicts_contested(sampler->conflicts, &choice->steps[index]));
}

static bool allows(struct sampler *sampler, const struct allowance *allowance)
{
    return allowance->left && dice_one_in(&sampler->dice, allowance->odds);
}

/* A random step among those whose readiness is in the set, or CHOICE_NONE. */
static size_t any_step(struct sampler *sampler, const struct choice *choice, unsigned readinesses)
{
    size_t index = CHOICE_NONE;
    uint32_t seen = 0;

    for (size_t i = 0; i < choice->count; i++) {
        if (readinesses >> choice->steps[i].readiness & 1 && dice_one_in(&sampler->dice, ++seen))
            index = i;
    }
    return index;
}

/* The step with the highest priority among those whose readiness is in the set, or CHOICE_NONE if no
 * thread is ready. */
static size_t highest_step(const struct sampler *sampler, const struct choice *choice, unsigned readinesses)
{
    size_t index = CHOICE_NONE;
    int64_t highest = INT64_MIN;
    unsigned present = 0;

    for (size_t i = 0; i < choice->count; i++) {
        const struct step *step = &choice->steps[i];
        int64_t priority = sampler->threads[step->thread].priority;
        present |= 1U << step->readiness;
        if (readinesses >> step->readiness & 1 && priority > highest) {
            index = i;
            highest = priority;
        }
    }
    return present >> STEP_READY & 1 ? index : CHOICE_NONE;
}

static size_t compare_priorities(struct sampler *sampler, const struct choice *choice)
{
    size_t index;

    if (allows(sampler, &sampler->spurious) &&
        (index = any_step(sampler, choice, 1U << STEP_SPURIOUS)) != CHOICE_NONE) {
        sampler->spurious.left--;
        return index;
    }

    unsigned readinesses = 1U << STEP_READY;
    readinesses |= (unsigned)allows(sampler, &sampler->timeouts) << STEP_TIMEOUT;
    readinesses |= (unsigned)allows(sampler, &sampler->idling) << STEP_IDLE;
    index = highest_step(sampler, choice, readinesses);
    /* Priorities would let one spinning thread shut out the one that it waits for. */
    if (index == CHOICE_NONE)
        return any_step(sampler, choice, 1U << STEP_IDLE | 1U << STEP_TIMEOUT);

    sampler->timeouts.left -= choice->steps[index].readiness == STEP_TIMEOUT;
    sampler->idling.left -= choice->steps[index].readiness == STEP_IDLE;
    return index;
}

static size_t rescue_starved(struct sampler *sampler, const struct choice *choice)
{
    size_t index = fairness_starved(&sampler->fairness, choice, sampler->patience);

    sampler->next_starvation_check = sampler->fairness.now + LEAST_PATIENCE;
    if (index != CHOICE_NONE)
        sampler_promote(sampler, choice->steps[index].thread);
    return index;
}

static void note_step(struct sampler *sampler, const struct choice *choice, size_t index)
{
    const struct step *step = &choice->steps[index];
    struct sampled_thread *thread = &sampler->threads[step->thread];
    struct sighting sighting = {step->thread_key, visits_add(&sampler->visits, step), thread->history};

    conflicts_note(sampler->conflicts, &sampler->dice, step, &sighting, &thread->origin,
                   sampler->fairness.now);
    /* Only first visits count, so that all rounds of a loop have one history. */
    if (sighting.place.visits == 0)
        thread->history += dice_hash(step->site, 0);
    fairness_note(&sampler->fairness, choice, index);
    sampler->last_thread = step->thread;
}

static size_t choose(struct chooser *chooser, const struct choice *choice)
{
    struct sampler *sampler = (struct sampler *)chooser;
    const struct policy *policy = sampler->policy;
    size_t index = CHOICE_NONE;

    if (choice_thread_count(choice) > sampler->thread_count)
        add_threads(sampler, choice_thread_count(choice));

    bool contested = choice->current != CHOICE_NONE && is_contested(sampler, choice, choice->current);
    if (contested && policy->arrive)
        policy->arrive(sampler, sampler->policy_state, choice_current(choice));
    if (sampler->fairness.now >= sampler->next_starvation_check)
        index = rescue_starved(sampler, choice);
    if (index == CHOICE_NONE)
        index = !contested && choice_current_is_ready(choice) ? choice->current
                                                              : compare_priorities(sampler, choice);

    if (index == choice->current ? contested : is_contested(sampler, choice, index)) {
        sampler->contested_steps++;
        if (policy->take)
            policy->take(sampler, sampler->policy_state, choice, &choice->steps[index]);
    }
    note_step(sampler, choice, index);
    return index;
}

static size_t pick_waiter(struct chooser *chooser, const uint64_t *thread_keys, size_t count)
{
    (void)thread_keys;
    return dice_below(&((struct sampler *)chooser)->dice, count);
}

static const struct policy *draw_policy(struct sampler *sampler)
{
    const struct policy *policy = sampler->shares[0].policy;
    uint32_t total = 0;

    for (size_t i = 0; i < sampler->share_count; i++) {
        total += sampler->shares[i].weight;
        if (dice_below(&sampler->dice, total) < sampler->shares[i].weight)
            policy = sampler->shares[i].policy;
    }
    return policy;
}

static void draw_habits(struct sampler *sampler)
{
    struct dice *dice = &sampler->dice;

    sampler->blind = dice_one_in(dice, BLIND_ODDS) || sampler->policy->is_blind;
    sampler->first_priority = FIRST_RANDOM;
    if (dice_one_in(dice, BY_AGE_ODDS))
        sampler->first_priority = dice_one_in(dice, 2) ? FIRST_OLDEST : FIRST_YOUNGEST;
    sampler->timeouts =
        (struct allowance){timeout_odds[dice_below(dice, COUNT_OF(timeout_odds))], MAX_EARLY_STEPS};
    sampler->idling = (struct allowance){idle_odds[dice_below(dice, COUNT_OF(idle_odds))], MAX_EARLY_STEPS};
    sampler->spurious.odds = spurious_odds[dice_below(dice, COUNT_OF(spurious_odds))];
    sampler->spurious.left = dice_one_in(dice, SPURIOUS_SCHEDULE_ODDS) ? MAX_SPURIOUS_WAKEUPS : 0;
    sampler->patience = (uint64_t)LEAST_PATIENCE << dice_halving(dice, MAX_PATIENCE_DOUBLINGS);
}

static uint64_t begin(struct strategy *strategy, uint64_t schedule)
{
    struct sampler *sampler = (struct sampler *)strategy;
    uint64_t seed = strategy_seed(&sampler->options, schedule);

    sampler->dice = (struct dice){seed};
    sampler->policy = draw_policy(sampler);
    draw_habits(sampler);
    fairness_begin(&sampler->fairness);
    tally_clear(&sampler->visits);
    sampler->next_starvation_check = sampler->patience;
    sampler->thread_count = 0;
    sampler->last_thread = 0;
    sampler->contested_steps = 0;
    sampler->lowest_priority = 0;
    sampler->highest_priority = TOP_RANDOM_PRIORITY;
    memset(sampler->policy_state, 0, sampler->policy->state_size);
    if (sampler->policy->begin)
        sampler->policy->begin(sampler, sampler->policy_state);
    return seed;
}

static bool end(struct strategy *strategy)
{
    struct sampler *sampler = (struct sampler *)strategy;
    uint32_t *expected = &sampler->expected_steps[sampler->blind];

    *expected =
        *expected ? ((uint64_t)*expected + sampler->contested_steps + 1) / 2 : sampler->contested_steps;
    sampler->expected_threads = sampler->thread_count;
    conflicts_end_schedule(sampler->conflicts, &sampler->dice);
    return true;
}

static void sampler_free(struct strategy *strategy)
{
    struct sampler *sampler = (struct sampler *)strategy;

    conflicts_free(sampler->conflicts);
    fairness_free(&sampler->fairness);
    tally_free(&sampler->visits);
    free(sampler->threads);
    free(sampler->policy_state);
    free(sampler);
}

struct strategy *sampler_new(const struct strategy_options *options, const struct policy_share *shares,
                             size_t share_count)
{
    struct sampler *sampler = memory_new(1, sizeof *sampler);
    size_t state_size = 0;

    for (size_t i = 0; i < share_count; i++) {
        if (shares[i].policy->state_size > state_size)
            state_size = shares[i].policy->state_size;
    }
    sampler->strategy =
        (struct strategy){.chooser = {choose, pick_waiter}, .begin = begin, .end = end, .free = sampler_free};
    sampler->options = *options;
    sampler->shares = shares;
    sampler->share_count = share_count;
    sampler->policy_state = memory_new(1, state_size);
    sampler->conflicts = conflicts_new();
    return &sampler->strategy;
}
