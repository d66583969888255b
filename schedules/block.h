/*
 * Records as bytes, a block at a time.
 *
 * A block keeps each kind of number in a column of its own, because zstd compresses like with like far
 * better than it does whole records. Numbers are stored as differences from what came before, and that
 * context carries over from one block to the next, so blocks are decoded in order.
 *
 * Values are coded by what they look like, not by their site's kind, which a writer learns only with
 * the manifest. One close to its site's last is a counter, one seen before is an identity hash, and
 * one wider than 32 bits is a clock, stored as the difference from the last reading of that clock.
 */
#pragma once

#include "common/error.h"
#include "schedules/manifest.h"
#include "schedules/record.h"

struct block_part {
    const uint8_t *bytes;
    size_t length;
};

/* A block is a header and then its columns. */
enum {
    BLOCK_PARTS = 10
};

struct block_encoder;

struct block_encoder *block_encoder_new(void);
void block_encoder_free(struct block_encoder *encoder);

/* Fails if the record cannot follow those before it. The block must not be full. */
bool block_encode(struct block_encoder *encoder, const struct record *record, struct error *error);
bool block_is_full(const struct block_encoder *encoder);

/* Ends the block, whose parts last until the next record is encoded. False if it is empty. */
bool block_take(struct block_encoder *encoder, struct block_part parts[BLOCK_PARTS]);

/*
 * Sets the manifest's totals, and each thread's, from all the records. Fails if they have not ended,
 * or name a thread or site that the manifest lacks.
 */
bool block_encoder_count(const struct block_encoder *encoder, struct manifest *manifest, struct error *error);

struct block_decoder;

/* The decoder holds every record against this manifest, which must outlive it. */
struct block_decoder *block_decoder_new(const struct manifest *manifest);
void block_decoder_free(struct block_decoder *decoder);

/* True when the next record needs a new block, whose bytes must last until this is true again. */
bool block_is_spent(const struct block_decoder *decoder);
bool block_load(struct block_decoder *decoder, const uint8_t *bytes, size_t length, struct error *error);
bool block_decode(struct block_decoder *decoder, struct record *record, struct error *error);
