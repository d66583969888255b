/*
 * Rewriting ahead of time: a class file, a folder or a jar in, the same kind of thing out.
 *
 * Whether a field is volatile is looked up in the input itself and in a JDK. Each class that changes
 * carries its original bytes (rewriter/original.h), so rewriting the output again gives the same
 * output. The output appears under its name only once it is complete.
 */
#pragma once

#include "common/error.h"
#include "common/string_list.h"
#include "rewriter/rewriter.h"

#include <stddef.h>

/* Zeroed options give the shape that the agent uses for recording. */
struct offline_options {
    /* NULL means $JAVA_HOME, or else the JDK of the `java` on PATH, or else none. */
    const char *java_home;
    /* These are as in struct rewrite_options. */
    bool serial;
    bool watch;
    struct patterns include;
    struct patterns exclude;
    struct patterns fields;
};

struct offline_result {
    /* Class files read, and how many of them had a point and so changed. */
    size_t classes;
    size_t rewritten;
    /* Other files, copied as they were. */
    size_t copied;
    size_t sites;
    /* For the caller to print. They hold names from the input, unescaped. */
    struct string_list warnings;
};

/*
 * A file at `out` is replaced, even if it is `in`; a folder at `out` must be empty. The caller frees
 * `result` whether or not this succeeds.
 */
bool offline_rewrite(const char *in, const char *out, const struct offline_options *options,
                     struct offline_result *result, struct error *error);
void offline_result_free(struct offline_result *result);
