#include "explorer/strategy.h"

#include "common/memory.h"
#include "common/random.h"
#include "explorer/sampler.h"
#include "explorer/systematic.h"

#include <stdlib.h>
#include <string.h>

const struct strategy_type strategy_types[] = {
    {.name = STRATEGY_DEFAULT, .create = portfolio_new},
    {.name = "random", .create = random_new},
    {.name = "pct", .create = pct_new},
    {.name = "pos", .create = pos_new},
    {.name = "delay", .create = delay_new},
    {.name = "systematic", .create = systematic_new, .single_job = true},
    {.name = NULL},
};

const struct strategy_type *strategy_find(const char *name, struct error *error)
{
    for (const struct strategy_type *type = strategy_types; type->name; type++) {
        if (strcmp(type->name, name) == 0)
            return type;
    }

    char *names = memory_string(strategy_types[0].name);
    for (const struct strategy_type *type = strategy_types + 1; type->name; type++) {
        char *longer = memory_format("%s, %s", names, type->name);
        free(names);
        names = longer;
    }
    error_set(error, "there is no strategy called \"%s\"; use one of: %s", name, names);
    free(names);
    return NULL;
}

uint64_t strategy_seed(const struct strategy_options *options, uint64_t schedule)
{
    return random_mix(random_mix(options->seed, (uint64_t)options->shard << 32 | options->job), schedule);
}

char *coverage_describe(const struct coverage *coverage)
{
    const char *fair = coverage->fair_only ? "fair " : "";

    switch (coverage->extent) {
    case COVERAGE_NONE:
        break;
    case COVERAGE_BOUNDED:
        return memory_format("every %sschedule with at most %u preemption%s passed", fair,
                             coverage->preemptions, coverage->preemptions == 1 ? "" : "s");
    case COVERAGE_ALL:
        return memory_format("every %sschedule passed", fair);
    case COVERAGE_UNREPEATABLE:
        return memory_string("the program took different steps under the same choices, so its schedules "
                             "cannot be enumerated; use another strategy");
    case COVERAGE_TOO_LONG:
        return memory_string(
            "a schedule was too long for its variants to be enumerated; use another strategy");
    }
    return NULL;
}
