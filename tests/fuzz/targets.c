#include "tests/fuzz/targets.h"

#include "common/memory.h"
#include "tests/support/files.h"

#include <stdlib.h>
#include <xxhash.h>

const struct fuzz_target *const FUZZ_TARGETS[] = {&fuzz_class,    &fuzz_options, &fuzz_manifest,
                                                  &fuzz_records,  &fuzz_archive, &fuzz_spans,
                                                  &fuzz_timeline, &fuzz_journal, NULL};

void fuzz_add_seed(const void *bytes, size_t size)
{
    char *path = memory_format(FUZZ_CORPUS "/seed-%016jx", (uintmax_t)XXH3_64bits(bytes, size));

    file_write(path, bytes, size);
    free(path);
}
