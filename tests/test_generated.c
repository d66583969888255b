/*
 * The central promises, checked on random programs; see tests/support/generator.h. The JDKs take turns.
 *
 * REWEAVE_PROGRAMS says how many, REWEAVE_FIRST_PROGRAM gives the first seed, and an argument picks tests,
 * as in 'replays*'. The sources stay in the build folder, as does the schedule of a test that failed.
 */
#include "tests/support/example.h"
#include "tests/support/generator.h"
#include "tests/support/trial.h"

#include "common/memory.h"

#include <unistd.h>

#define FOLDER BUILD_DIR "/tests/generated"
#define EXPLORE "reweave explore --jobs 1 --seed 1 -o programs/%s.rws "

enum {
    DEFAULT_PROGRAMS = 2,
    COMPILE_SECONDS = 3600,
};

static unsigned setting(const char *name, unsigned otherwise)
{
    const char *text = getenv(name);

    return text ? strtoul(text, NULL, 0) : otherwise;
}

/* A trial's commands are split at spaces, which the checkout's path may have. */
static void link_programs(struct trial *trial)
{
    char *folder = realpath(FOLDER, NULL);

    assert_int_equal(symlink(folder, scratch_path(&trial->scratch, "programs")), 0);
    free(folder);
}

static struct process *replay(struct trial *trial, int status)
{
    struct process *replayed = trial_run(trial, status, "reweave replay programs/%s.rws", trial->line);

    /* Mending would hide an event that the recorder missed. */
    if (status == 0 && strchr(replayed->err, '\n')[1])
        fail_msg("%s", replayed->err);
    return replayed;
}

static void discard_schedule(struct trial *trial)
{
    assert_int_equal(unlink(scratch_path(&trial->scratch, "programs/%s.rws", trial->line)), 0);
}

/* The row has the options of `record`. The rounds give the threads time to overlap, and the JIT to start. */
static void replays(struct trial *trial)
{
    link_programs(trial);

    const struct process *recorded =
        trial_run(trial, 0, "reweave record %s -o programs/%s.rws -- java -Drounds=40 -cp programs %s",
                  (const char *)trial->row, trial->line, trial->line);
    assert_contains(recorded->out, "0 saw ");
    assert_string_equal(replay(trial, 0)->out, recorded->out);
    discard_schedule(trial);
}

static void is_never_flagged(struct trial *trial)
{
    link_programs(trial);
    trial_run(trial, 0, EXPLORE "--schedules 20 --fail-on-race -- java -cp programs %s", trial->line,
              trial->line);
}

static void its_failure_replays(struct trial *trial)
{
    link_programs(trial);
    struct process *search =
        trial_start(trial, EXPLORE "--time 10 -- java -cp programs %s bug", trial->line, trial->line);

    process_wait(search);
    /* No search is sure to find it, least of all one that needs a JVM for each schedule. */
    if (search->status == 0)
        skip();
    process_assert_status(search, 1);
    replay(trial, 1);
    discard_schedule(trial);
}

static void add_program(struct string_list *javac, unsigned seed, const struct jdk *jdk)
{
    char *name = memory_format("Program%u", seed);
    char *path = memory_format(FOLDER "/%s.java", name);
    char *source = generator_program(name, seed);

    file_write_text(path, source);
    string_list_add(javac, path);
    trials_add_on(jdk, "replays", replays, name, seed % 3 ? "" : "--chaos");
    trials_add_on(jdk, "is_never_flagged", is_never_flagged, name, NULL);
    trials_add_on(jdk, "its_failure_replays", its_failure_replays, name, NULL);
    free(source);
    free(path);
    free(name);
}

int main(int argc, char **argv)
{
    unsigned first = setting("REWEAVE_FIRST_PROGRAM", 1);
    unsigned end = first + setting("REWEAVE_PROGRAMS", DEFAULT_PROGRAMS);
    const struct jdk *jdks = jdk_list();
    char *compiler = jdk_tool(jdks, "javac");
    const char *const start[] = {compiler, "-J-XX:TieredStopAtLevel=1", "-d", FOLDER, GENERATOR_RUNTIME};
    struct string_list javac = {0};
    size_t jdk_count = 1;

    while (jdks[jdk_count].home)
        jdk_count++;
    for (size_t i = 0; i < COUNT_OF(start); i++)
        string_list_add(&javac, start[i]);
    for (unsigned seed = first; seed < end; seed++)
        add_program(&javac, seed, &jdks[seed % jdk_count]);

    struct process compiled =
        process_run((const char *const *)javac.items, &(struct process_options){.seconds = COMPILE_SECONDS});
    int status = compiled.status;

    fputs(compiled.err, stderr);
    process_free(&compiled);
    string_list_free(&javac);
    free(compiler);
    return status ? status : trials_run(argc > 1 ? argv[1] : NULL);
}
