/* Small questions about names, and the hash that tables and sites share. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* FNV-1a. Site hashes are stored in schedules, so changing it changes the file format. */
#define NAME_HASH_SEED 2166136261u
#define NAME_HASH_PRIME 16777619u

static inline uint32_t name_hash_byte(uint32_t hash, uint8_t byte)
{
    return (hash ^ byte) * NAME_HASH_PRIME;
}

/* Includes the final NUL, so that "ab" then "c" differs from "a" then "bc". */
static inline uint32_t name_hash(uint32_t hash, const char *text)
{
    for (; *text; text++)
        hash = name_hash_byte(hash, (uint8_t)*text);
    return name_hash_byte(hash, 0);
}

static inline bool name_equals(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool name_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool name_ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}
