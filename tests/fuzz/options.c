#include "tests/fuzz/targets.h"

#include "common/agent_options.h"
#include "common/memory.h"
#include "tests/support/records.h"

static char *reformat(const char *text, struct error *error)
{
    struct agent_options options = {0};
    char *formatted = agent_options_parse(text, &options, error) ? agent_options_format(&options) : NULL;

    agent_options_free(&options);
    return formatted;
}

static bool run_options(const uint8_t *bytes, size_t size)
{
    struct error error;
    char *text = strndup((const char *)bytes, size);
    char *once = reformat(text, &error);

    free(text);
    if (!once)
        return false;

    char *twice = reformat(once, &error);
    assert_works(twice);
    assert_string_equal(twice, once);
    free(twice);
    free(once);
    return true;
}

static void seed_options(void)
{
    char *globs[] = {"a.B.*", "c,d\\e", NULL};
    const struct string_list list = {.items = globs, .count = 2};
    const struct agent_options seeds[] = {
        {.mode = AGENT_RECORD,
         .out = "run-%p.rws",
         .max_size = "500M",
         .inputs = true,
         .include = list,
         .fields = list},
        {.mode = AGENT_RECORD, .journal = "a=b", .chaos = true, .end_deadlock = true, .exclude = list},
        {.mode = AGENT_REPLAY,
         .in = "run.rws",
         .status = "s",
         .timeline = "t",
         .allow_network = true,
         .trace = list},
    };

    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        char *text = agent_options_format(&seeds[i]);

        fuzz_add_seed(text, strlen(text));
        free(text);
    }
}

const struct fuzz_target fuzz_options = {"options", run_options, seed_options};
