/* Each target of `make fuzz` accepts its own seeds and refuses noise, so that fuzzing starts from valid
 * input. */
#include "tests/fuzz/targets.h"
#include "tests/support/files.h"
#include "tests/support/test.h"

#include <glob.h>
#include <stdio.h>

static void check_target(const struct fuzz_target *target)
{
    static const uint8_t NOISE[] = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
    glob_t seeds;

    target->seed();
    assert_int_equal(glob(FUZZ_CORPUS "/*", 0, NULL, &seeds), 0);
    for (size_t i = 0; i < seeds.gl_pathc; i++) {
        size_t size;
        uint8_t *bytes = file_read(seeds.gl_pathv[i], &size);

        if (!target->run(bytes, size))
            fail_msg("%s refuses its seed %s", target->name, seeds.gl_pathv[i]);
        assert_int_equal(remove(seeds.gl_pathv[i]), 0);
        free(bytes);
    }
    globfree(&seeds);
    assert_false(target->run(NOISE, sizeof NOISE));
}

static void seeds_are_accepted_and_noise_is_not(void **state)
{
    (void)state;
    for (const struct fuzz_target *const *target = FUZZ_TARGETS; *target; target++)
        check_target(*target);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test_inside(seeds_are_accepted_and_noise_is_not)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
