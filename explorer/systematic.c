#include "explorer/systematic.h"

#include "common/memory.h"
#include "explorer/fairness.h"
#include "explorer/rivals.h"
#include "explorer/trace_hash.h"
#include "explorer/visits.h"

#include <stdlib.h>

enum {
    /* The limit on a schedule's steps times its threads, which holds memory to about 100 MB. */
    MAX_OFFERS = 1 << 20,
    /* When so many states are known (32 MB), they are forgotten. That costs time but loses no schedule. */
    MAX_STATES = 1 << 20,
    /* A thread may idle or time out this often while others could run. After that it must let them, or a
     * spin loop would have endless schedules. */
    FREE_WAITS = 3,
};

struct option {
    uint32_t index;
    bool preempts;
    /* The state that it leads to, with the thread that is then running. */
    uint64_t state;
};

/* One choice on the path to the current schedule. Its options lie in the search's array of them. */
struct node {
    /* Of what the scheduler offered, to notice a program that does not repeat itself. */
    uint64_t signature;
    size_t first_option;
    size_t option_end;
    size_t chosen;
    /* How many preemptions came before. */
    uint32_t preemptions;
    /* If so, the first option goes on with the current thread, and this is its event. */
    bool current_is_ready;
    uint64_t current_event;
};

struct search {
    struct strategy strategy;
    struct strategy_options settings;
    struct rivals *rivals;
    bool gave_up;
    /* Of the search's first schedule, or 0 before that has ended. */
    uint64_t opening_signature;

    /* One pass covers one bound. */
    uint32_t bound;
    bool past_opening;
    bool bound_mattered;
    bool fairness_mattered;
    /* From a state to the most preemptions that were to spare there, plus 1. */
    struct tally states;
    struct node *nodes;
    size_t node_count;
    size_t node_capacity;
    struct option *options;
    size_t option_count;
    size_t option_capacity;

    /* The current schedule. It coasts to its end once it has nothing new to show. */
    size_t depth;
    size_t offers;
    bool coasting;
    uint32_t preemptions;
    uint64_t last_thread_key;
    struct trace_hash trace;
    struct tally visits;
    struct tally waits;
    struct fairness fairness;
};

static void give_up(struct search *search, enum coverage_extent reason)
{
    search->strategy.coverage = (struct coverage){.extent = reason};
    search->gave_up = true;
    search->coasting = true;
}

static bool is_worth_taking(struct search *search, const struct node *node, const struct option *option)
{
    bool leaves_current = node->current_is_ready && option != &search->options[node->first_option];
    uint32_t preemptions = node->preemptions + option->preempts;

    if (leaves_current && rivals_pass_by(search->rivals, node->current_event))
        return false;
    if (preemptions > search->bound) {
        search->bound_mattered |= !tally_get(&search->states, option->state);
        return false;
    }
    if (search->states.count == MAX_STATES - 1)
        tally_clear(&search->states);

    uint32_t *known = tally_at(&search->states, option->state);
    if (*known > search->bound - preemptions)
        return false;
    *known = search->bound - preemptions + 1;
    return true;
}

/* Moves the node on to its first worthwhile option from `from`. Returns false if there is none. */
static bool advance(struct search *search, struct node *node, size_t from)
{
    for (node->chosen = from; node->chosen < node->option_end; node->chosen++) {
        if (is_worth_taking(search, node, &search->options[node->chosen]))
            return true;
    }
    return false;
}

/* Drops nodes from the end of the path until one has an option left. Returns false if none has. */
static bool backtrack(struct search *search)
{
    for (; search->node_count > 0; search->node_count--) {
        struct node *node = &search->nodes[search->node_count - 1];
        if (advance(search, node, node->chosen + 1))
            return true;
        search->option_count = node->first_option;
    }
    return false;
}

static struct node *add_node(struct search *search, uint64_t signature)
{
    search->nodes =
        memory_grow(search->nodes, &search->node_capacity, search->node_count + 1, sizeof *search->nodes);
    search->nodes[search->node_count] = (struct node){
        .signature = signature,
        .first_option = search->option_count,
        .option_end = search->option_count,
        .preemptions = search->preemptions,
    };
    return &search->nodes[search->node_count++];
}

static void add_option(struct search *search, struct node *node, struct option option)
{
    search->options =
        memory_grow(search->options, &search->option_capacity, search->option_count + 1, sizeof option);
    search->options[search->option_count++] = option;
    node->option_end = search->option_count;
}

static bool is_wait(const struct step *step)
{
    return step->readiness == STEP_IDLE || step->readiness == STEP_TIMEOUT;
}

/* Once its free waits are gone, a thread goes after those that are ready or have waited less often. */
static bool is_unfair(const struct search *search, const struct choice *choice, const struct step *step)
{
    uint32_t waits = is_wait(step) ? tally_get(&search->waits, step->thread_key) : 0;

    for (size_t i = 0; waits >= FREE_WAITS && i < choice->count; i++) {
        const struct step *other = &choice->steps[i];
        if (other->readiness == STEP_READY ||
            (is_wait(other) && tally_get(&search->waits, other->thread_key) < waits))
            return true;
    }
    return false;
}

static void add_step_option(struct search *search, struct node *node, const struct choice *choice,
                            size_t index)
{
    const struct step *step = &choice->steps[index];

    if (is_unfair(search, choice, step)) {
        search->fairness_mattered = true;
        return;
    }
    uint64_t state = dice_hash(trace_hash_peek(&search->trace, step), step->thread_key);
    add_option(search, node, (struct option){index, choice_preempts(choice, index), state});
}

static void add_choice_node(struct search *search, const struct choice *choice, uint64_t signature)
{
    struct node *node = add_node(search, signature);
    const struct step *current = choice_current(choice);

    node->current_is_ready = choice_current_is_ready(choice);
    if (node->current_is_ready) {
        node->current_event = visits_event(current->thread_key, visits_place(&search->visits, current));
        add_step_option(search, node, choice, choice->current);
    }
    for (size_t i = 0; i < choice->count; i++) {
        if (step_is_due(&choice->steps[i]) && !(node->current_is_ready && i == choice->current))
            add_step_option(search, node, choice, i);
    }
    /* With these last, the first option is always free, and so every pass opens with the same schedule. */
    for (size_t i = 0; i < choice->count; i++) {
        if (choice->steps[i].readiness == STEP_SPURIOUS)
            add_step_option(search, node, choice, i);
    }
}

/* Chooses an option for the node just added. */
static void open_node(struct search *search)
{
    struct node *node = &search->nodes[search->node_count - 1];

    search->coasting = !advance(search, node, node->first_option);
}

/* Returns the index that the path chooses next, or CHOICE_NONE if the schedule has left the path. */
static size_t follow_path(struct search *search, uint64_t signature)
{
    if (search->coasting)
        return CHOICE_NONE;

    const struct node *node = &search->nodes[search->depth++];
    if (node->signature != signature) {
        give_up(search, COVERAGE_UNREPEATABLE);
        return CHOICE_NONE;
    }
    search->preemptions += search->options[node->chosen].preempts;
    return search->options[node->chosen].index;
}

static bool is_at_new_node(const struct search *search)
{
    return !search->coasting && search->depth == search->node_count;
}

static uint64_t sign_choice(const struct choice *choice)
{
    uint64_t signature = choice->current;

    for (size_t i = 0; i < choice->count; i++) {
        const struct step *step = &choice->steps[i];
        signature = dice_hash(signature, visits_key(step->thread_key, step->site));
        signature = dice_hash(signature, (uint64_t)step->kind << 32 | step->readiness);
    }
    return signature;
}

static void note_step(struct search *search, const struct choice *choice, size_t index)
{
    const struct step *step = &choice->steps[index];

    rivals_note(search->rivals, choice, index,
                visits_event(step->thread_key, visits_add(&search->visits, step)));
    trace_hash_add(&search->trace, step);
    if (is_wait(step))
        ++*tally_at(&search->waits, step->thread_key);
    search->last_thread_key = step->thread_key;
}

static size_t choose(struct chooser *chooser, const struct choice *choice)
{
    struct search *search = (struct search *)chooser;
    uint64_t signature = sign_choice(choice);
    bool was_coasting = search->coasting;

    if (!search->coasting && (search->offers += choice->count) > MAX_OFFERS)
        give_up(search, COVERAGE_TOO_LONG);
    if (is_at_new_node(search)) {
        add_choice_node(search, choice, signature);
        open_node(search);
    }

    size_t index = follow_path(search, signature);
    if (index == CHOICE_NONE)
        index = fairness_choose(&search->fairness, choice);
    /* The choice at which coasting begins is noted too, since its steps may be rivals of earlier ones. */
    if (!was_coasting)
        note_step(search, choice, index);
    fairness_note(&search->fairness, choice, index);
    return index;
}

static size_t pick_waiter(struct chooser *chooser, const uint64_t *thread_keys, size_t count)
{
    struct search *search = (struct search *)chooser;
    uint64_t signature = count;

    for (size_t i = 0; i < count; i++)
        signature = dice_hash(signature, thread_keys[i]);
    if (is_at_new_node(search)) {
        struct node *node = add_node(search, signature);
        uint64_t state = dice_hash(search->trace.sum, search->last_thread_key);
        for (size_t i = 0; i < count; i++)
            add_option(search, node, (struct option){.index = i, .state = dice_hash(state, thread_keys[i])});
        open_node(search);
    }

    size_t index = follow_path(search, signature);
    if (index == CHOICE_NONE)
        return 0;
    trace_hash_add_wakeup(&search->trace, search->last_thread_key, thread_keys[index]);
    return index;
}

static uint64_t begin(struct strategy *strategy, uint64_t schedule)
{
    struct search *search = (struct search *)strategy;

    (void)schedule;
    search->depth = 0;
    search->offers = 0;
    search->coasting = search->gave_up;
    search->preemptions = 0;
    trace_hash_begin(&search->trace);
    tally_clear(&search->visits);
    tally_clear(&search->waits);
    fairness_begin(&search->fairness);
    return strategy_seed(&search->settings, 0);
}

/* Makes the claim that the pass has earned, and prepares the next. Returns false if none is needed. */
static bool end_pass(struct search *search)
{
    bool more = true;

    if (rivals_end_pass(search->rivals)) {
        search->strategy.coverage = (struct coverage){
            .extent = search->bound_mattered ? COVERAGE_BOUNDED : COVERAGE_ALL,
            .preemptions = search->bound,
            .fair_only = search->fairness_mattered,
        };
        more = search->bound_mattered && search->bound < search->settings.max_preemptions;
        search->bound += more;
    }
    search->past_opening = false;
    search->bound_mattered = false;
    search->fairness_mattered = false;
    tally_clear(&search->states);
    return more;
}

/* A pass's first schedule has no path to follow, so it is compared with the first of all. */
static bool repeats_opening(struct search *search)
{
    uint64_t signature = 0;

    for (size_t i = 0; i < search->node_count; i++)
        signature = dice_hash(signature, search->nodes[i].signature);
    if (!search->opening_signature)
        search->opening_signature = signature;
    return signature == search->opening_signature;
}

static bool end(struct strategy *strategy)
{
    struct search *search = (struct search *)strategy;

    if (!search->coasting &&
        (search->depth < search->node_count || (!search->past_opening && !repeats_opening(search))))
        give_up(search, COVERAGE_UNREPEATABLE);
    search->past_opening = true;
    rivals_end_schedule(search->rivals, !search->coasting);
    return !search->gave_up && (backtrack(search) || end_pass(search));
}

static void search_free(struct strategy *strategy)
{
    struct search *search = (struct search *)strategy;

    rivals_free(search->rivals);
    tally_free(&search->states);
    trace_hash_free(&search->trace);
    tally_free(&search->visits);
    tally_free(&search->waits);
    fairness_free(&search->fairness);
    free(search->nodes);
    free(search->options);
    free(search);
}

struct strategy *systematic_new(const struct strategy_options *options)
{
    struct search *search = memory_new(1, sizeof *search);

    search->strategy =
        (struct strategy){.chooser = {choose, pick_waiter}, .begin = begin, .end = end, .free = search_free};
    search->settings = *options;
    search->rivals = rivals_new();
    return &search->strategy;
}
