#include "explorer/steering.h"

#include "explorer/sampler.h"

enum {
    ACTIVE_LIMIT = 32,
    /* Threads beyond this share their state with others, which only blurs the steering. */
    THREAD_SLOTS = 128,
    /* A hunch that was seen once has this weight, and a commoner one less: the rare order is the suspect. */
    RAREST_WEIGHT = 1 << 12,
};

enum role {
    ROLE_NONE,
    ROLE_HELD,
    ROLE_INTRUDER
};

struct steered_thread {
    uint32_t thread;
    /* Which of the active hunches' first places it has passed. */
    uint32_t armed;
    enum role role;
    uint64_t location;
};

struct course {
    struct hunch active[ACTIVE_LIMIT];
    uint32_t count;
    /* A held thread goes on straight after the intruder, and not only when no other can. */
    bool resumes_at_once;
    /* The odds that a thread is let through, so that later rounds of a loop meet each other too. */
    uint32_t lenience;
    struct steered_thread threads[THREAD_SLOTS];
};

static bool can_happen(const struct steering *steering, const struct hunch *hunch)
{
    const struct tally *seen = &steering->seen;

    return !seen->count ||
           (tally_get(seen, hunch->second) && (!hunch->first || tally_get(seen, hunch->first)) &&
            (!hunch->intruder || tally_get(seen, hunch->intruder)));
}

/* About the inverse of the count's square root. */
static uint32_t weight_of(const struct hunch *hunch)
{
    return 1 + (RAREST_WEIGHT >> (31 - __builtin_clz(hunch->count | 1)) / 2);
}

static void begin(struct sampler *sampler, void *state)
{
    const struct steering *steering = sampler_steering(sampler);
    const struct hunches *hunches = steering->hunches;
    struct course *course = state;
    struct dice *dice = sampler_dice(sampler);
    const struct hunch *intrusion = NULL;
    uint32_t total = 0;
    uint32_t nestings = 0;
    uint32_t omission_odds = dice_one_in(dice, 2) ? 2 : 0;

    for (const struct hunch *hunch = hunches->items; hunch < hunches->items + hunches->count; hunch++) {
        if (!can_happen(steering, hunch))
            continue;
        if (hunch->intruder) {
            total += weight_of(hunch);
            intrusion = dice_below(dice, total) < weight_of(hunch) ? hunch : intrusion;
        } else if (!dice_one_in(dice, omission_odds)) {
            uint32_t slot = nestings < ACTIVE_LIMIT ? course->count++ : dice_below(dice, nestings + 1);

            nestings++;
            if (slot < ACTIVE_LIMIT)
                course->active[slot] = *hunch;
        }
    }
    if (intrusion && (!nestings || dice_one_in(dice, 2))) {
        course->active[0] = *intrusion;
        course->count = 1;
    }
    course->resumes_at_once = dice_one_in(dice, 2);
    course->lenience = dice_one_in(dice, 3) ? 2 : 0;
}

/* Another thread in that role at the same lock, or NULL. */
static const struct steered_thread *find_partner(const struct course *course, const struct step *step,
                                                 enum role role)
{
    for (const struct steered_thread *other = course->threads; other < course->threads + THREAD_SLOTS;
         other++)
        if (other->role == role && other->location == step->location && other->thread != step->thread)
            return other;
    return NULL;
}

/* Moves the thread along each hunch, and returns its role at this place. */
static enum role advance(const struct course *course, struct steered_thread *thread, uint32_t place)
{
    enum role role = ROLE_NONE;

    for (uint32_t i = 0; i < course->count; i++) {
        const struct hunch *hunch = &course->active[i];

        if (place == hunch->second && (!hunch->first || thread->armed >> i & 1)) {
            role = ROLE_HELD;
            thread->armed &= ~(1U << i);
        } else if (place == hunch->intruder && role == ROLE_NONE) {
            role = ROLE_INTRUDER;
        }
        thread->armed |= (uint32_t)(place == hunch->first) << i;
    }
    return role;
}

static void arrive(struct sampler *sampler, void *state, const struct step *step)
{
    struct steering *steering = sampler_steering(sampler);
    struct course *course = state;
    struct steered_thread *thread = &course->threads[step->thread % THREAD_SLOTS];
    uint32_t place = steering->place_of(step);

    if (!place)
        return;
    *tally_at(&steering->seen, place) = true;
    thread->thread = step->thread;
    thread->location = step->location;
    thread->role = advance(course, thread, place);
    if (thread->role == ROLE_NONE || dice_one_in(sampler_dice(sampler), course->lenience))
        return;

    const struct steered_thread *partner =
        find_partner(course, step, thread->role == ROLE_HELD ? ROLE_INTRUDER : ROLE_HELD);
    if (thread->role == ROLE_HELD || !partner)
        sampler_demote(sampler, step->thread);
    if (thread->role == ROLE_HELD && partner)
        sampler_promote(sampler, partner->thread);
}

static void take(struct sampler *sampler, void *state, const struct choice *choice, const struct step *step)
{
    struct course *course = state;
    struct steered_thread *thread = &course->threads[step->thread % THREAD_SLOTS];
    const struct steered_thread *held = thread->role == ROLE_INTRUDER && course->resumes_at_once
                                            ? find_partner(course, step, ROLE_HELD)
                                            : NULL;

    (void)choice;
    if (held)
        sampler_promote(sampler, held->thread);
    thread->role = ROLE_NONE;
}

const struct policy steering_policy = {
    .state_size = sizeof(struct course), .is_blind = true, .begin = begin, .arrive = arrive, .take = take};
