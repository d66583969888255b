/*
 * The parsers that `make fuzz` feeds, each with seeds from our own writers.
 *
 * A checksum would stop nearly every mutant, so a target takes the bytes within and wraps them itself.
 * Targets keep their files in the current folder.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fuzz_target {
    const char *name;
    /* Whether the input was accepted. What is accepted is also used, and must be sound. */
    bool (*run)(const uint8_t *bytes, size_t size);
    /* Passes valid inputs to fuzz_add_seed(). Call it before `run`, which may need what it leaves. */
    void (*seed)(void);
};

extern const struct fuzz_target fuzz_class, fuzz_options, fuzz_manifest, fuzz_records, fuzz_archive,
    fuzz_spans, fuzz_timeline, fuzz_journal;

/* Up to a NULL. */
extern const struct fuzz_target *const FUZZ_TARGETS[];

/* The folder that fuzz_add_seed() writes to. */
#define FUZZ_CORPUS "corpus"

void fuzz_add_seed(const void *bytes, size_t size);
