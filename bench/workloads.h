/* The programs that the benchmarks of recording and replay run. */
#pragma once

#include "common/memory.h"
#include "tests/support/example.h"

#include <stdlib.h>
#include <sys/stat.h>

/* The recorder was profiled on the first ones, and not on the rest. */
static const char *const WORKLOADS[] = {"CaffeineCatalog",      "H2BankTransfers",    "JettyLoopback",
                                        "LuceneIndexAndSearch", "GuavaOrderPipeline", "ParallelLogDigest"};
enum {
    PROFILED_WORKLOADS = 4
};

/* The words that run one. The caller frees them. */
static inline char *workload_command(const struct jdk *jdk, const char *options, const char *name,
                                     const char *scale)
{
    char *class_path = example_class_path(name);
    char *command = memory_format("%s %s -cp %s %s %s", jdk->java, options, class_path, name, scale);

    free(class_path);
    return command;
}

static inline double file_megabytes(const char *path)
{
    struct stat file = {0};

    stat(path, &file);
    return (double)file.st_size / 1e6;
}
