/*
 * The class attribute reweave.Original, in which a class rewritten offline keeps its original bytes.
 *
 * Rewritten code names its sites by numbers that mean nothing to another process. So whoever meets
 * such a class, the agent or the offline rewriter, starts again from the original.
 */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

/* Returns the original class, which lies within `bytes`, or NULL in constant time if there is none. */
const uint8_t *original_find(const uint8_t *bytes, size_t size, size_t *original_size);

/* Returns `rewritten` with the attribute added, for the caller to free. */
uint8_t *original_attach(const uint8_t *rewritten, size_t rewritten_size, const uint8_t *original,
                         size_t original_size, size_t *size, struct error *error);
