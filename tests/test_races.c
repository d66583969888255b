/* Racy programs, recorded and replayed on real JVMs. tests/java/races/Gate.java forces their races. */
#include "common/memory.h"
#include "common/outcome.h"
#include "tests/support/example.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <sys/stat.h>

enum {
    /* A recording begins a new turn every few milliseconds, and now and then that orders a forced race. */
    RECORDINGS = 20,
    GROUP_READABLE = 0640,
};

#define MENDED "that the recording left unordered"

static struct process reweave(void **state, struct string_list *command, const char *variable)
{
    char *home = memory_format("XDG_STATE_HOME=%s", scratch_path(state, "state"));
    const char *const environment[] = {home, variable, NULL};
    struct process process = process_run((const char *const *)command->items,
                                         &(struct process_options){.environment = environment});

    free(home);
    string_list_free(command);
    return process;
}

static struct string_list words(const char *const *items)
{
    struct string_list list = {0};

    for (; *items; items++)
        string_list_add(&list, *items);
    return list;
}
#define WORDS(...) words((const char *const[]){TEST_COMMAND, __VA_ARGS__, NULL})

static struct process record(void **state, const struct jdk *jdk, const char *program, const char *fields)
{
    struct string_list command = WORDS("record", "-o", scratch_path(state, "run.rws"), "--exclude",
                                       "Gate.unseen*", "--fields", fields, "--", jdk->java);

    example_add_arguments(&command, program);
    return reweave(state, &command, "GATE_OPEN");
}

static struct process replay(void **state)
{
    struct string_list command = WORDS("replay", scratch_path(state, "run.rws"));

    return reweave(state, &command, "GATE_OPEN=yes");
}

/* Returns true if it took a search. */
static bool assert_replays(void **state, const struct process *recording, const char *racing)
{
    struct process replayed = replay(state);
    bool was_mended = strstr(replayed.err, MENDED);

    process_assert_status(&replayed, recording->status);
    assert_string_equal(replayed.out, recording->out);
    if (was_mended)
        assert_contains(replayed.err, racing);
    process_free(&replayed);
    return was_mended;
}

static void assert_mended(void **state, const struct jdk *jdk, const char *program, int status,
                          const char *racing)
{
    const char *path = scratch_path(state, "run.rws");
    bool was_mended = false;
    struct stat file;

    for (int i = 0; i < RECORDINGS && !was_mended; i++) {
        struct process recording = record(state, jdk, program, "none");

        process_assert_status(&recording, status);
        assert_int_equal(chmod(path, GROUP_READABLE), 0);
        was_mended = assert_replays(state, &recording, racing);
        assert_false(assert_replays(state, &recording, racing));
        process_free(&recording);
    }
    assert_true(was_mended);
    assert_int_equal(stat(path, &file), 0);
    assert_int_equal(file.st_mode & ACCESSPERMS, GROUP_READABLE);
}

static void a_race_is_mended_once_and_the_output_shown_once(void **state)
{
    static const struct {
        const char *program;
        int status;
        const char *racing;
    } cases[] = {
        {"RacyLazyInit", EXIT_PASSED, "RacyLazyInit.cached"},
        {"RacyStopFlag", EXIT_PASSED, "RacyStopFlag.stop"},
        {"RacyLateFlag", EXIT_PASSED, "RacyLateFlag.stop"},
        {"RacyCheckThenAct", EXIT_FAILED, "RacyCheckThenAct.balance"},
        {"RacyMapRead", EXIT_PASSED, "java.util.HashMap"},
    };

    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
        for (size_t i = 0; i < COUNT_OF(cases); i++)
            assert_mended(state, jdk, cases[i].program, cases[i].status, cases[i].racing);
}

/* Whether it takes a search depends on the JIT, and the watchdog makes it slow, so one JDK will do. */
static void a_spin_on_a_plain_flag_replays(void **state)
{
    struct process recording = record(state, jdk_list(), "RacySpin", "none");

    process_assert_status(&recording, EXIT_PASSED);
    assert_replays(state, &recording, "RacySpin.isReady");
    process_free(&recording);
}

static void suspects_need_no_search(void **state)
{
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++) {
        struct process recording = record(state, jdk, "RacySuspects", "none");

        process_assert_status(&recording, EXIT_PASSED);
        assert_false(assert_replays(state, &recording, ""));
        process_free(&recording);
    }
}

/* The caller frees the result. */
static struct process diverge(void **state, const char *program)
{
    const char *path = scratch_path(state, "run.rws");
    struct process recording = record(state, jdk_list(), program, "none");
    size_t size_before;
    size_t size_after;
    void *before = file_read(path, &size_before);
    struct process replayed = replay(state);
    void *after = file_read(path, &size_after);

    process_assert_status(&replayed, EXIT_DIVERGED);
    assert_string_equal(replayed.out, "");
    assert_int_equal(size_after, size_before);
    assert_memory_equal(after, before, size_before);
    free(before);
    free(after);
    process_free(&recording);
    return replayed;
}

static void a_failed_search_names_the_option_that_helps(void **state)
{
    struct process replayed = diverge(state, "RacyLostUpdates");
    struct process recording = record(state, jdk_list(), "RacyLostUpdates", "RacyLostUpdates.sum");

    assert_contains(replayed.err, "record again with --fields RacyLostUpdates.sum\n");
    process_assert_status(&recording, EXIT_PASSED);
    assert_false(assert_replays(state, &recording, ""));
    process_free(&recording);
    process_free(&replayed);
}

static void a_divergence_without_a_race_blames_none(void **state)
{
    struct process replayed = diverge(state, "RaceFreeEcho");

    assert_null(strstr(replayed.err, "data race"));
    process_free(&replayed);
}

static void a_changed_class_is_never_searched(void **state)
{
    static const char source[] = "RacyLostUpdates.java";
    struct process recording = record(state, jdk_list(), "RacyLostUpdates", "none");
    char *class_path = memory_format("%s:" BUILD_DIR "/tests/java", scratch_path(state, "changed"));
    struct string_list command = WORDS("replay", scratch_path(state, "run.rws"), "--", jdk_list()->java,
                                       "-cp", class_path, "RacyLostUpdates");
    size_t size;
    char *bytes = file_read(BUILD_DIR "/tests/java/RacyLostUpdates.class", &size);
    char *name = memmem(bytes, size, source, strlen(source));

    assert_non_null(name);
    *name = 'L';
    file_write(scratch_path(state, "changed/RacyLostUpdates.class"), bytes, size);

    struct process replayed = reweave(state, &command, "GATE_OPEN=yes");
    process_assert_status(&replayed, EXIT_DIVERGED);
    assert_contains(replayed.err, "has changed");
    assert_null(strstr(replayed.err, "data race"));
    process_free(&replayed);
    process_free(&recording);
    free(bytes);
    free(class_path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_race_is_mended_once_and_the_output_shown_once),
        scratch_test(a_spin_on_a_plain_flag_replays),
        scratch_test(suspects_need_no_search),
        scratch_test(a_failed_search_names_the_option_that_helps),
        scratch_test(a_divergence_without_a_race_blames_none),
        scratch_test(a_changed_class_is_never_searched),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
