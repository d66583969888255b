#include "explorer/trace_hash.h"

#include "common/memory.h"

#include <stdlib.h>

void trace_hash_begin(struct trace_hash *trace)
{
    trace->sum = 0;
    trace->barrier = 0;
    trace->chain_count = 0;
    tally_clear(&trace->threads);
    tally_clear(&trace->locations);
}

void trace_hash_free(struct trace_hash *trace)
{
    tally_free(&trace->threads);
    tally_free(&trace->locations);
    free(trace->chains);
    *trace = (struct trace_hash){0};
}

bool trace_step_is_barrier(const struct step *step)
{
    return step->readiness == STEP_TIMEOUT || step->readiness == STEP_IDLE || step->kind == SITE_INTERRUPT ||
           step->kind == SITE_THREAD_STATE || step->kind == SITE_THREAD_COUNT || step->kind == SITE_INPUT ||
           step->kind == SITE_IO;
}

static struct trace_chain get_chain(const struct trace_hash *trace, const struct tally *index, uint64_t key)
{
    uint32_t number = tally_get(index, key);

    return number ? trace->chains[number - 1] : (struct trace_chain){0};
}

static struct trace_chain *chain_at(struct trace_hash *trace, struct tally *index, uint64_t key)
{
    uint32_t *number = tally_at(index, key);

    if (!*number) {
        *number = ++trace->chain_count;
        trace->chains = memory_grow(trace->chains, &trace->chain_capacity, *number, sizeof *trace->chains);
        trace->chains[*number - 1] = (struct trace_chain){0};
    }
    return &trace->chains[*number - 1];
}

static uint64_t hash_step(const struct trace_hash *trace, const struct step *step)
{
    struct trace_chain location = get_chain(trace, &trace->locations, step->location);
    uint64_t hash = dice_hash(get_chain(trace, &trace->threads, step->thread_key).last, step->thread_key);

    hash = dice_hash(hash, (uint64_t)step->readiness << 32 | step->site);
    hash = dice_hash(hash, trace_step_is_barrier(step) ? trace->sum : trace->barrier);
    return dice_hash(dice_hash(hash, location.last), step->writes ? location.reads : 0);
}

uint64_t trace_hash_peek(const struct trace_hash *trace, const struct step *step)
{
    return trace->sum + hash_step(trace, step);
}

void trace_hash_add(struct trace_hash *trace, const struct step *step)
{
    uint64_t hash = hash_step(trace, step);

    trace->sum += hash;
    if (trace_step_is_barrier(step))
        trace->barrier = trace->sum;
    chain_at(trace, &trace->threads, step->thread_key)->last = hash;
    if (!step->location)
        return;

    struct trace_chain *location = chain_at(trace, &trace->locations, step->location);
    if (step->writes)
        *location = (struct trace_chain){.last = hash};
    else
        location->reads += hash;
}

void trace_hash_add_wakeup(struct trace_hash *trace, uint64_t thread_key, uint64_t waiter_key)
{
    struct trace_chain *thread = chain_at(trace, &trace->threads, thread_key);

    thread->last = dice_hash(thread->last, waiter_key);
    trace->sum += thread->last;
}
