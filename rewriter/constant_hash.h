/* Hashes of a class's constants by what they mean, and not by where they stand in its pool. */
#pragma once

#include "rewriter/class_file.h"

struct constant_hashes;

/* It lives in the pool's arena. */
struct constant_hashes *constant_hashes_new(struct class_file *file);

/* Covers all that the constant refers to. Lambdas are numbered in order, so their numbers are left out. */
uint64_t constant_hash(struct constant_hashes *hashes, uint16_t index);

/* For a constant that names a class or a member. Any other gives a hash of its kind alone. */
uint64_t constant_hash_of_name(struct constant_hashes *hashes, uint16_t index);
