/*
 * Hunches: orders of locking that a capture saw, which a search then tries to bring about in another run.
 *
 * The two runs share no thread and no object, and perhaps not every line. So a hunch names only *places*: the
 * innermost method outside the JDK in which a lock is taken.
 */
#pragma once

#include <stdint.h>
#include <string.h>
#include <xxhash.h>

enum {
    HUNCH_LIMIT = 512
};

/* A thread takes a lock at `first`, and then one at `second`. */
struct hunch {
    /* 0 if unknown. */
    uint32_t first;
    uint32_t second;
    /*
     * The lock is the same, and between the two, or just before, another thread took it here. If this is 0,
     * the thread still held the first lock, and others took such locks in an order that closes a cycle.
     */
    uint32_t intruder;
    /* How often the capture saw it. */
    uint32_t count;
};

struct hunches {
    uint32_t count;
    struct hunch items[HUNCH_LIMIT];
};

/* Never 0. The class name has dots. */
static inline uint32_t hunch_place(const char *class_name, const char *method_name)
{
    uint64_t seed = XXH3_64bits(class_name, strlen(class_name));

    return (uint32_t)XXH3_64bits_withSeed(method_name, strlen(method_name), seed) | 1;
}
