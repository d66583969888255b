/*
 * The output of offline rewriting: a copy of the input in which some entries are replaced or dropped.
 *
 * It is put together in a private folder beside its final name, and then renamed. A jar starts as a
 * copy of the input, so that it keeps its order, comments and attributes, and nothing else is inflated.
 */
#pragma once

#include "rewriter/offline_input.h"

struct offline_output;

struct offline_output *offline_output_open(const struct offline_input *input, const char *path,
                                           struct error *error);

/* Each entry of the input goes, in order, to one of these three. */
bool offline_output_keep(struct offline_output *output, size_t entry, struct error *error);
bool offline_output_drop(struct offline_output *output, size_t entry, struct error *error);
/* Takes over `bytes`, even if it fails. */
bool offline_output_replace(struct offline_output *output, size_t entry, uint8_t *bytes, size_t size,
                            struct error *error);

/* Gives the output its name. Without this, closing leaves nothing behind. */
bool offline_output_commit(struct offline_output *output, struct error *error);
void offline_output_close(struct offline_output *output);
