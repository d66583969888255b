/* Programs for the simulator, each with one rare failure, on which strategies and shrinking are measured. */
#pragma once

#include <stddef.h>

struct simulated_bug {
    const char *name;
    /* The fewest that the failure needs. */
    size_t preemptions;
    const char *source;
};

/* Ends with an entry whose name is NULL. */
extern const struct simulated_bug simulated_bugs[];

/* Aborts if there is no such bug. */
const struct simulated_bug *simulated_bug(const char *name);
