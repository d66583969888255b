/* Rewriting throughput: megabytes of java.base's class files a second, from memory, on one thread. */
#include "common/clock.h"
#include "common/memory.h"
#include "rewriter/class_shapes.h"
#include "rewriter/rewriter.h"
#include "rewriter/runtime_image.h"
#include "rewriter/site_table.h"
#include "tests/support/jdk.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 5
};

static const double MEGABYTE = 1e6;

struct corpus {
    struct runtime_image *image;
    struct class_bytes {
        uint8_t *bytes;
        size_t size;
    } * classes;
    size_t count;
    size_t capacity;
    size_t size;
};

struct round {
    double seconds;
    size_t rewritten;
    size_t sites;
};

static const struct shape {
    const char *name;
    struct rewrite_options options;
} shapes[] = {
    {"record", {.is_jdk = true}},
    {"serial", {.is_jdk = true, .serial = true, .watch = true}},
};

static void add_class(void *context, const char *module, const char *class_name)
{
    struct corpus *corpus = context;
    struct class_bytes class = {0};

    if (strcmp(module, "java.base") != 0)
        return;
    class.bytes = runtime_image_read(corpus->image, class_name, &class.size);
    corpus->classes = memory_grow(corpus->classes, &corpus->capacity, corpus->count + 1, sizeof(class));
    corpus->classes[corpus->count++] = class;
    corpus->size += class.size;
}

static uint8_t *read_class(void *image, uint64_t loader, const char *name, size_t *size)
{
    (void)loader;
    return runtime_image_read(image, name, size);
}

/* Each round starts knowing no class, so the time includes looking up the owners of fields. */
static bool run_round(const struct corpus *corpus, struct rewrite_options options, struct round *round,
                      struct error *error)
{
    int64_t start = clock_nanos(CLOCK_MONOTONIC);
    bool ok = true;

    *round = (struct round){0};
    options.sites = site_table_new();
    options.shapes = class_shapes_new(read_class, corpus->image);
    for (size_t i = 0; ok && i < corpus->count; i++) {
        struct rewrite_result result;

        ok = rewrite_class(corpus->classes[i].bytes, corpus->classes[i].size, &options, &result, error);
        if (ok) {
            round->rewritten += result.bytes != NULL;
            rewrite_result_free(&result);
        }
    }
    round->seconds = (double)(clock_nanos(CLOCK_MONOTONIC) - start) / NANOS_PER_SECOND;
    round->sites = site_table_size(options.sites) - SITE_FIRST_REWRITTEN;
    class_shapes_free(options.shapes);
    site_table_free(options.sites);
    return ok;
}

static bool measure_shape(const struct jdk *jdk, const struct corpus *corpus, const struct shape *shape,
                          struct error *error)
{
    struct round best = {0}, round;

    for (int i = 0; i < ROUNDS; i++) {
        if (!run_round(corpus, shape->options, &round, error))
            return false;
        if (i == 0 || round.seconds < best.seconds)
            best = round;
    }
    printf("%-4d %-7s %8zu %6.1f %10zu %8zu %7.0f\n", jdk->version, shape->name, corpus->count,
           corpus->size / MEGABYTE, best.rewritten, best.sites, corpus->size / MEGABYTE / best.seconds);
    return true;
}

static bool measure_jdk(const struct jdk *jdk, struct error *error)
{
    struct corpus corpus = {.image = runtime_image_open(jdk->home)};
    bool ok = true;

    if (!corpus.image)
        return error_set(error, "cannot read the classes of %s", jdk->home);
    runtime_image_visit(corpus.image, add_class, &corpus);
    for (size_t i = 0; ok && i < COUNT_OF(shapes); i++)
        ok = measure_shape(jdk, &corpus, &shapes[i], error);

    for (size_t i = 0; i < corpus.count; i++)
        free(corpus.classes[i].bytes);
    free(corpus.classes);
    runtime_image_close(corpus.image);
    return ok;
}

int main(void)
{
    struct error error;

    printf("Rewriting java.base, best of %d rounds\n", ROUNDS);
    printf("%-4s %-7s %8s %6s %10s %8s %7s\n", "JDK", "shape", "classes", "MB", "rewritten", "sites", "MB/s");
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++) {
        if (!measure_jdk(jdk, &error)) {
            fprintf(stderr, "%s\n", error.message);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
