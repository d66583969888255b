/* A cmocka fixture that rewrites built classes, and lists the result in words that a test can compare. */
#pragma once

#include "rewriter/rewriter.h"
#include "rewriter/stack_map.h"
#include "tests/support/class_builder.h"

enum {
    MAX_SOURCE_CLASSES = 8
};

struct rewriting {
    /* Lasts for the test. */
    struct arena arena;
    struct rewrite_options options;
    /* Of the last class rewritten. `file` is the original if the rewriter left it alone. */
    struct rewrite_result result;
    struct span bytes;
    struct class_file file;
    struct damage damage;
    /* What the source of shapes has. */
    struct span sources[MAX_SOURCE_CLASSES];
    size_t source_count;
    size_t source_requests;
};

/* `*state` is a struct rewriting, with options for recording one of the program's classes. */
int rewriting_setup(void **state);
int rewriting_teardown(void **state);
#define rewriting_test(test) cmocka_unit_test_setup_teardown(test, rewriting_setup, rewriting_teardown)

/* These finish the builder. The first makes the class known to the source of shapes. */
void rewriting_offer(struct rewriting *rewriting, struct class_builder *builder);
void rewriting_run(struct rewriting *rewriting, struct class_builder *builder);

/* Fails the test unless the class is rewritten or left alone without an error. */
void rewriting_run_bytes(struct rewriting *rewriting, struct span bytes);

const struct class_member *rewriting_method(struct rewriting *rewriting, const char *name);

/* Analysed. */
struct code rewriting_code(struct rewriting *rewriting, const char *name);

/*
 * A method's instructions. A call of the bridge shows as the hook's name, a site as <kind>, a branch
 * with the index of its target, and a member by its name alone.
 */
const char *rewriting_listing(struct rewriting *rewriting, const char *name);

/* Its exception table, as "start-end>handler" for each entry, by instruction index. */
const char *rewriting_ranges(struct rewriting *rewriting, const char *name);

/* The first site of this kind. */
const struct site *rewriting_site(struct rewriting *rewriting, enum site_kind kind);
