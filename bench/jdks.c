/*
 * Records and replays each witness on every JDK under every collector, and each stress program at its full
 * size. Unless REWEAVE_JDKS says otherwise, that is the JDKs here, and 11 and 21 from conda-forge. An
 * argument picks runs, as in '*ZGC*on 11'.
 */
#include "common/memory.h"
#include "tests/support/example.h"
#include "tests/support/trial.h"

#include <stdio.h>

enum {
    VERSION_LIMIT = 64
};

static struct setting {
    const char *name;
    const char *options;
    /* The one JDK that has it, or 0 for all. */
    int version;
    int runs[VERSION_LIMIT];
    int replays[VERSION_LIMIT];
} settings[] =
    {
        {"G1", "-XX:+UseG1GC", .version = 0},
        {"Parallel", "-XX:+UseParallelGC", .version = 0},
        {"Serial", "-XX:+UseSerialGC", .version = 0},
        {"ZGC", "-XX:+UnlockExperimentalVMOptions -XX:+UseZGC", .version = 0},
        {"G1, no biased locking", "-XX:+UseG1GC -XX:-UseBiasedLocking", .version = 11},
        {"Generational ZGC", "-XX:+UseZGC -XX:+ZGenerational", .version = 21},
        {"G1, compact headers", "-XX:+UseG1GC -XX:+UseCompactObjectHeaders", .version = 25},
        {"Parallel, compact headers", "-XX:+UseParallelGC -XX:+UseCompactObjectHeaders", .version = 25},
        {"Serial, compact headers", "-XX:+UseSerialGC -XX:+UseCompactObjectHeaders", .version = 25},
        {"ZGC, compact headers", "-XX:+UseZGC -XX:+UseCompactObjectHeaders", .version = 25},
},
  stress = {.name = "Stress programs, G1", .options = "-XX:+UseG1GC"};

static const char *last_line(const char *text)
{
    const char *end = text + strlen(text) - (*text != '\0');
    const char *newline = memrchr(text, '\n', end - text);

    return newline ? newline + 1 : text;
}

static void replays(struct trial *trial)
{
    struct setting *setting = (struct setting *)trial->row;

    setting->runs[trial->jdk->version]++;
    const struct process *recorded = trial_record(trial, 0);
    /* Their last lines depend on no schedule. */
    if (setting == &stress)
        assert_string_equal(last_line(recorded->out),
                            last_line(trial_run(trial, 0, "java[%s]", trial->line)->out));
    trial_replay(trial, 0, recorded);
    setting->replays[trial->jdk->version]++;
}

static void add_folder(const char *folder, struct setting *setting)
{
    struct string_list programs = example_list(folder);

    for (size_t i = 0; i < programs.count; i++) {
        char *line = memory_format("%s %s", setting->options, programs.items[i]);

        TRIALS_ADD(replays, line, setting);
        if (setting->version)
            trials_keep_version(setting->version);
        free(line);
    }
    string_list_free(&programs);
}

static void add_conda_jdks(void)
{
    struct process finder =
        PROCESS_RUN("bash", "-eo", "pipefail", "-c",
                    "{ scripts/find-jdks; scripts/conda-jdk 11; scripts/conda-jdk 21; } | paste -sd:");

    process_assert_status(&finder, 0);
    setenv("REWEAVE_JDKS", strtok(finder.out, "\n"), true);
    process_free(&finder);
}

static void print_row(const struct setting *setting)
{
    printf("%-26s", setting->name);
    for (int version = 0; version < VERSION_LIMIT; version++)
        if (setting->runs[version])
            printf("  JDK %d: %2d of %2d", version, setting->replays[version], setting->runs[version]);
    putchar('\n');
}

int main(int argc, char **argv)
{
    if (!getenv("REWEAVE_JDKS"))
        add_conda_jdks();
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        add_folder("examples/java/witness", &settings[i]);
    add_folder("examples/java/stress", &stress);

    int status = trials_run(argc > 1 ? argv[1] : NULL);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        print_row(&settings[i]);
    print_row(&stress);
    return status;
}
