/* What libFuzzer calls. The program's name says which target it runs. */
#include "tests/fuzz/targets.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct fuzz_target *target;

/* NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's interface. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    for (const struct fuzz_target *const *each = FUZZ_TARGETS; *each; each++)
        if (strcmp((*each)->name, program_invocation_short_name) == 0)
            target = *each;
    if (!target) {
        fprintf(stderr, "there is no fuzz target named %s\n", program_invocation_short_name);
        exit(EXIT_FAILURE);
    }
    /* Outside a test, a failed assertion would otherwise exit without its message. */
    setenv("CMOCKA_TEST_ABORT", "1", true);
    target->seed();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    target->run(bytes, size);
    return 0;
}
/* NOLINTEND(readability-identifier-naming,readability-non-const-parameter) */
