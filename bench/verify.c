/* What the probes cost: `verify` against `replay`, and the rate of events at which they begin to be lost. */
#include "common/clock.h"
#include "common/memory.h"
#include "probes/observation.h"
#include "tests/support/cli_fixture.h"
#include "tests/support/example.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROUNDS = 3,
    /* Five times what the ring holds. */
    FLOOD_CALLS = 2 << 20,
    MOST_FLOODERS = 1024,
};

static const struct program {
    const char *name;
    const char *argument;
} programs[] = {
    {"SaltedOrders", NULL},
    {"ExecutorPlacement", NULL},
    /* The worst case: it does nothing but hand off. */
    {"TurnRelay", "200000"},
};

/* Returns the seconds that it took. */
static double run(const char *const *command)
{
    int64_t start = clock_nanos(CLOCK_MONOTONIC);
    struct process process = process_run(command, NULL);

    if (process.status != 0) {
        fputs(process.err, stderr);
        /* Where the kernel cannot be observed there is nothing to measure, and other benchmarks follow. */
        exit(strstr(process.err, "the program was not run") ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    process_free(&process);
    return (double)(clock_nanos(CLOCK_MONOTONIC) - start) / NANOS_PER_SECOND;
}

static struct schedule_reader *open_schedule(const char *path)
{
    struct error error;
    struct schedule_reader *reader = schedule_open(path, &error);

    if (!reader)
        fail_msg("%s", error.message);
    return reader;
}

static void compare(const struct jdk *jdk, const struct program *program, const char *path)
{
    char *classes = example_class_path(program->name);
    double replay = 0, verify = 0;

    run(WORDS(TEST_COMMAND, "record", "-o", path, "--", jdk->java, "-cp", classes, program->name,
              program->argument));
    for (int round = 0; round < ROUNDS; round++) {
        double plain = run(WORDS(TEST_COMMAND, "replay", path));
        double probed = run(WORDS(TEST_COMMAND, "verify", path));

        replay = round == 0 || plain < replay ? plain : replay;
        verify = round == 0 || probed < verify ? probed : verify;
    }
    struct schedule_reader *reader = open_schedule(path);

    printf("%-4d %-18s %10" PRIu64 " %9.3f %9.3f %6.2f\n", jdk->version, program->name,
           schedule_manifest(reader)->switches, replay, verify, verify / replay);
    schedule_close(reader);
    free(classes);
}

static void *flood(void *calls)
{
    for (int i = 0; i < *(int *)calls; i++)
        syscall(SYS_getppid);
    return NULL;
}

static void run_flooders(int count)
{
    int calls_each = FLOOD_CALLS / count;
    pthread_t threads[MOST_FLOODERS];
    pid_t child = fork();

    if (child != 0) {
        waitpid(child, NULL, 0);
        return;
    }
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, flood, &calls_each) != 0)
            abort();
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    _exit(EXIT_SUCCESS);
}

/* The events go through the same checks as a replay's. Returns whether any that matter were lost. */
static bool measure_loss(struct probes *probes, const char *path, int flooders)
{
    struct schedule_reader *reader = open_schedule(path);
    struct observation observation;
    struct error error;
    int64_t start = clock_nanos(CLOCK_MONOTONIC);

    if (!observation_start(&observation, probes, reader, &error))
        fail_msg("%s", error.message);
    run_flooders(flooders);
    double micros = (double)(clock_nanos(CLOCK_MONOTONIC) - start) / 1000;

    observation_stop(&observation);
    struct losses lost = observation.losses;

    printf("%7d %17.2f %17" PRIu64 " %17" PRIu64 "\n", flooders,
           (double)(observation.census.event_count + lost.for_verdict + lost.diagnostic) / micros,
           lost.for_verdict, lost.diagnostic);
    observation_free(&observation);
    schedule_close(reader);
    return lost.for_verdict;
}

/* More threads raise the rate until the cores are full, and then take the reader's share of them. */
static void find_loss(const char *path)
{
    struct error error;
    struct probes *probes = probes_attach(PROBES_FOR_REPLAY, &error);

    if (!probes)
        fail_msg("%s", error.message);
    printf("\nThreads that do nothing but make system calls, doubled until events are lost\n");
    printf("%7s %17s %17s %17s\n", "threads", "million events/s", "lost for verdict", "lost diagnostics");
    for (int flooders = 1; flooders <= MOST_FLOODERS && !measure_loss(probes, path, flooders);)
        flooders *= 2;
    probes_detach(probes);
}

static void *scratch;

static void remove_scratch(void)
{
    scratch_teardown(&scratch);
}

int main(void)
{
    scratch_setup(&scratch);
    atexit(remove_scratch);
    setenv("XDG_STATE_HOME", scratch_path(&scratch, "state"), true);
    const char *path = scratch_path(&scratch, "a.rws");

    printf("verify against replay, in seconds, best of %d rounds\n", ROUNDS);
    printf("%-4s %-18s %10s %9s %9s %6s\n", "JDK", "program", "hand-offs", "replay", "verify", "ratio");
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
        for (size_t i = 0; i < COUNT_OF(programs); i++)
            compare(jdk, &programs[i], path);
    find_loss(path);
    return EXIT_SUCCESS;
}
