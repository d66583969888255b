/* What `show` takes: the summary of a long recording, a stored story, and regaining detail by a replay. */
#include "common/memory.h"
#include "tests/support/bench.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/median.h"
#include "tests/support/records.h"
#include "tests/support/sample_run.h"

#include <stdio.h>
#include <sys/stat.h>

#define PROGRAM "java -cp " BUILD_DIR "/tests/java BusyCounters"
#define TARGET_SECONDS 1.0
#define TARGET_MEGABYTES 100.0

enum {
    RUNS = 5,
    LONG_EVENTS = 100 * 1000 * 1000,
    SHORT_EVENTS = 2 * 1000 * 1000,
    THREADS = 16,
    /* Recordings have turns of some hundreds of events, so this is far on the hard side. */
    MEAN_TURN = 10,
};

static void write_short_turns(const char *path)
{
    struct manifest manifest = {.directory = memory_string("/"), .java_version = memory_string("17")};
    struct dice dice = {.seed = 1};
    struct error error;
    struct schedule_writer *writer = schedule_create(path, &error);
    uint64_t events[THREADS] = {0};
    uint32_t thread = THREAD_MAIN;

    string_list_add(&manifest.command, "/no/java");
    manifest_add_builtin_sites(&manifest);
    for (int i = 0; i < THREADS; i++)
        manifest_add_thread(&manifest, THREAD_NONE, "worker");
    for (uint64_t total = 0; thread != THREAD_NONE;) {
        uint32_t turn = 1 + dice_below(&dice, 2 * MEAN_TURN - 1);
        uint32_t next = (total += turn) < LONG_EVENTS
                            ? (thread + 1 + dice_below(&dice, THREADS - 1)) % THREADS
                            : THREAD_NONE;

        assert_works(
            schedule_append(writer, &SWITCH(thread, events[thread] += turn, SITE_READ, next), &error));
        thread = next;
    }
    assert_works(schedule_finish(writer, &manifest, &error));
    manifest_free(&manifest);
}

/* Returns whether the median time and the peak of memory are within the targets. */
static bool measure(const char *title, int runs, const char *subcommand, const char *path)
{
    double seconds[RUNS];
    double megabytes = 0;
    struct stat file;

    for (int i = 0; i < runs; i++) {
        struct bench_run run = bench_run(false, TEST_COMMAND " %s %s", subcommand, path);

        seconds[i] = run.seconds;
        megabytes = run.megabytes > megabytes ? run.megabytes : megabytes;
        free(run.out);
    }
    assert_int_equal(stat(path, &file), 0);
    printf("%-62s %8.2f %8.0f %8.1f\n", title, median(seconds, runs), megabytes, (double)file.st_size / 1e6);
    return median(seconds, runs) < TARGET_SECONDS && megabytes < TARGET_MEGABYTES;
}

static void record(const char *path, int events)
{
    free(bench_run(false, TEST_COMMAND " record -o %s -- " PROGRAM " %d", path, events).out);
}

int main(void)
{
    void *scratch;

    bench_start(&scratch);
    const char *path = scratch_path(&scratch, "run.rws");

    printf("%-62s %8s %8s %8s\n", "show", "seconds", "peak MB", "file MB");
    record(path, LONG_EVENTS);
    bool is_met = measure("the summary of a recording of 100 million events", RUNS, "show", path);
    write_short_turns(path);
    is_met &= measure("the same, made up, with a switch every 10 events", RUNS, "show", path);
    sample_run_write(path, &(struct sample_run){.workers = THREADS, .steps = SHORT_EVENTS});
    measure("the story from a made-up timeline of 2 million steps", RUNS, "show", path);
    measure("its lock profile", RUNS, "show --locks", path);
    record(path, SHORT_EVENTS);
    measure("a plain replay of 2 million events, half of them on a monitor", RUNS, "replay", path);
    measure("regaining their detail, once", 1, "show --replay", path);
    printf("The summary of 100 million events is to take under %.0f s and %.0f MB: %s\n", TARGET_SECONDS,
           TARGET_MEGABYTES, is_met ? "met" : "MISSED");
    scratch_teardown(&scratch);
    return EXIT_SUCCESS;
}
