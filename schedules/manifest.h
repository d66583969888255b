/*
 * Everything in a schedule but its records: how the program was run, how it ended, and the tables
 * that records refer to. A manifest owns all that it points to.
 */
#pragma once

#include "common/error.h"
#include "common/outcome.h"
#include "common/site.h"
#include "common/string_list.h"

#include <stddef.h>
#include <stdint.h>

enum {
    THREAD_MAIN = 0,
    /* The JVM's own thread that runs the shutdown hooks once the last other thread has ended. */
    THREAD_SHUTDOWN = 1,
};
#define THREAD_NONE UINT32_MAX

struct manifest_thread {
    char *name;
    uint32_t parent; /* or THREAD_NONE */
    uint64_t events;
};

struct manifest_class {
    char *name;
    uint64_t hash;
    /* See rewriter/outline.h. */
    char *outline;
};

struct manifest_exception {
    uint32_t thread;
    char *description; /* the class name, then ": " and the message if it has one */
};

struct manifest {
    /* The launcher as an absolute path, then its arguments, without reweave's own. */
    struct string_list command;
    char *directory;
    char *java_version;
    uint32_t processors;
    /* What muted code reads in place of the clock, and the root of all derived seeds. */
    uint64_t seed;
    struct string_list include;
    struct string_list exclude;
    struct string_list fields;
    /* The serial scheduler chose the order, so each turn ends exactly where its switch says. */
    bool explored;
    /* It was taken from a running JVM. Its records only count each thread's steps; its timeline has them. */
    bool captured;
    /* The user ran the program again and again to make it fail, so once more does no harm. */
    bool repeatable;
    /* For how much of `milliseconds` a capture noted events. */
    uint64_t watched_milliseconds;
    /* The classes were rewritten with steps; see rewriter/steps.h. */
    bool chaos;
    /* The run's inputs are stored: its environment here, as NAME=VALUE, and the rest in records. */
    bool inputs;
    struct string_list environment;

    enum outcome outcome;
    /* As a shell reports it: 128 + N after signal N. */
    int exit_status;
    /* Why the schedule stops before the program did, or NULL if it is whole. */
    char *cut_short;
    /* The kinds of input that a recorded run took and that are not stored; see input_kind.h. */
    struct string_list lacks;
    uint64_t milliseconds;
    uint64_t events;
    /* How many records of each type there are. The last record counts as a switch. */
    uint64_t switches;
    uint64_t values;

    struct manifest_thread *threads;
    size_t thread_count;
    /* Indexed by the site numbers in records. The built-in sites come first. */
    struct site *sites;
    size_t site_count;
    /* The program's own classes, not the JDK's. */
    struct manifest_class *classes;
    size_t class_count;
    struct manifest_exception *exceptions;
    size_t exception_count;
};

void manifest_free(struct manifest *manifest);

/*
 * These copy their strings and return the new row's index. They manage the room in a table, so they
 * suit one that is empty, came from a file, or was built by them alone.
 */
uint32_t manifest_add_thread(struct manifest *manifest, uint32_t parent, const char *name);
site_id manifest_add_site(struct manifest *manifest, const struct site *site);
size_t manifest_add_class(struct manifest *manifest, const char *name, uint64_t hash, const char *outline);
size_t manifest_add_exception(struct manifest *manifest, uint32_t thread, const char *description);

/* Gives an empty table of sites its built-in rows. Their strings are constants, and are never freed. */
void manifest_add_builtin_sites(struct manifest *manifest);

/* Whether a record names a site of this kind in some class. */
bool manifest_has_site(const struct manifest *manifest, enum site_kind kind);

/* Checks that the tables and totals agree with each other. */
bool manifest_check(const struct manifest *manifest, struct error *error);
