/*
 * What the random strategies share. Each thread has a priority, and the sampler runs the ready thread with
 * the highest. A policy is the part that differs: it decides how priorities change.
 *
 * The sampler compares priorities only before a contested step (conflicts.h) or when the current thread
 * cannot go on, so most steps cost no switch. It also decides, afresh for each schedule, how eagerly
 * timeouts fire, idle threads run and waiters wake spuriously, and it sees that no thread starves.
 */
#pragma once

#include "explorer/conflicts.h"
#include "explorer/strategy.h"

struct sampler;

/* The sampler gives a policy `state_size` bytes, zeroed before each schedule. Any hook may be NULL. */
struct policy {
    size_t state_size;
    /* It knows beforehand where to switch, so every step counts as contested. */
    bool is_blind;
    void (*begin)(struct sampler *sampler, void *state);
    /* The current thread has come to a contested step, and priorities are about to be compared. */
    void (*arrive)(struct sampler *sampler, void *state, const struct step *step);
    /* A contested step has been chosen. */
    void (*take)(struct sampler *sampler, void *state, const struct choice *choice, const struct step *step);
};

extern const struct policy random_policy, pct_policy, pos_policy, delay_policy, steering_policy;

/* Each schedule draws its policy with a probability in proportion to these weights. */
struct policy_share {
    const struct policy *policy;
    uint32_t weight;
};

/* `shares` must outlive the strategy. */
struct strategy *sampler_new(const struct strategy_options *options, const struct policy_share *shares,
                             size_t share_count);

struct strategy *random_new(const struct strategy_options *options);
struct strategy *pct_new(const struct strategy_options *options);
struct strategy *pos_new(const struct strategy_options *options);
struct strategy *delay_new(const struct strategy_options *options);
struct strategy *portfolio_new(const struct strategy_options *options);

/* The rest is for policies. */

struct dice *sampler_dice(struct sampler *sampler);
struct steering *sampler_steering(const struct sampler *sampler);
const struct conflicts *sampler_conflicts(const struct sampler *sampler);

/* How a later schedule would know this step, which has not been taken yet. */
struct sighting sampler_sight(const struct sampler *sampler, const struct step *step);

/* How many contested steps a schedule like this one has had of late. */
uint32_t sampler_expected_steps(const struct sampler *sampler);

/* How many threads the last schedule had. */
size_t sampler_expected_threads(const struct sampler *sampler);

/* These give a thread a random priority, one below all others, and one above all others. */
void sampler_shuffle(struct sampler *sampler, uint32_t thread);
void sampler_demote(struct sampler *sampler, uint32_t thread);
void sampler_promote(struct sampler *sampler, uint32_t thread);
