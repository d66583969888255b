/* The follower without a JVM: pthreads run random programs, and must take the turns that a schedule gives. */
#include "replayer/follower.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/records.h"

#include "common/memory.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SEEDS = 100,
    FIRST_CHILD = THREAD_SHUTDOWN + 1,
    MOST_THREADS = 8,
    STEPS = 300,
    CHECK_INTERVAL = 4,
};

enum ending {
    AS_SCHEDULED,
    IN_ANOTHER_ORDER,
    DIVERGED,
    FAILED,
};

/* The bridge counts the first two by itself. The last has a usual value, which no record holds. */
static const enum site_kind KINDS[] = {SITE_READ, SITE_WRITE, SITE_NANO_TIME, SITE_WAKE};

struct step {
    uint32_t thread;
    enum site_kind kind;
    int64_t value;
};

/* The steps of all threads, in the order of the schedule. */
static struct step steps[STEPS];
static uint32_t thread_count;
static struct manifest manifest;

static struct follower *follower;
static size_t steps_done;

static struct point point_of(enum site_kind kind)
{
    return (struct point){kind, &manifest.sites[kind]};
}

static bool gives_value(enum site_kind kind)
{
    return kind != SITE_READ && kind != SITE_WRITE;
}

/* The main thread starts the others, each has a step, and then they take turns of random lengths. */
static void invent_steps(struct dice *dice)
{
    size_t count = 0;

    thread_count = FIRST_CHILD + 1 + dice_below(dice, MOST_THREADS - FIRST_CHILD);
    for (uint32_t child = FIRST_CHILD; child < thread_count; child++) {
        steps[count++] = (struct step){THREAD_MAIN, SITE_THREAD_START, child};
        steps[count++] = (struct step){child, SITE_READ, 0};
    }
    for (uint32_t thread = THREAD_MAIN; count < STEPS; count++) {
        enum site_kind kind = KINDS[dice_below(dice, COUNT_OF(KINDS))];

        if (dice_below(dice, 3) == 0)
            thread = dice_below(dice, thread_count);
        steps[count] = (struct step){thread == THREAD_SHUTDOWN ? THREAD_MAIN : thread, kind,
                                     gives_value(kind) ? dice_value(dice) : 0};
    }
}

static site_id next_site(size_t after)
{
    for (size_t i = after + 1; i < STEPS; i++) {
        if (steps[i].thread == steps[after].thread)
            return steps[i].kind;
    }
    return SITE_NONE;
}

static void write_schedule(const char *path, struct dice *dice)
{
    struct record records[2 * STEPS];
    uint64_t progress[MOST_THREADS] = {0};
    size_t count = 0;

    manifest_free(&manifest);
    manifest = (struct manifest){
        .directory = memory_string("/"), .java_version = memory_string("17"), .processors = 1};
    string_list_add(&manifest.command, "/bin/java");
    manifest_add_builtin_sites(&manifest);
    for (size_t i = 0; i < STEPS; i++) {
        const struct step *step = &steps[i];
        uint64_t *own = &progress[step->thread];
        uint32_t next = i + 1 < STEPS ? steps[i + 1].thread : THREAD_NONE;

        if (gives_value(step->kind) && (step->kind != SITE_WAKE || step->value != 0))
            records[count++] = VALUE(step->thread, progress_events(*own), step->kind, step->value);
        *own += progress_step(point_of(step->kind).site);
        if (next == step->thread)
            continue;
        records[count] = SWITCH(step->thread, progress_events(*own), next_site(i), next);
        records[count].has_check = !next_site(i) || dice_below(dice, CHECK_INTERVAL) == 0;
        records[count++].check = progress_check(*own);
    }
    for (uint32_t thread = 0; thread < thread_count; thread++)
        manifest_add_thread(&manifest, thread < FIRST_CHILD ? THREAD_NONE : THREAD_MAIN, "thread");
    records_write(path, &manifest, records, count);
}

static void *run_thread(void *state);

/* Returns the step's value, having waited for its turn as the bridge and the agent would. */
static int64_t take_step(struct thread_state *thread, struct point point)
{
    if (point.id == SITE_THREAD_START) {
        struct thread_state *child = follower_start(follower, thread, point);
        pthread_t unused;

        pthread_create(&unused, NULL, run_thread, child);
        return child->index;
    }
    if (gives_value(point.id))
        return follower_value(follower, thread, point);
    if (progress_events(thread->progress) < thread->limit)
        thread->progress += progress_step(point.site);
    else
        follower_event(follower, thread, point);
    return 0;
}

static bool is_tampered;

static void *run_thread(void *state)
{
    struct thread_state *thread = state;

    follower_begin(follower, thread);
    for (size_t i = 0; i < STEPS; i++) {
        if (steps[i].thread != thread->index)
            continue;
        int64_t value = take_step(thread, point_of(steps[i].kind));
        if (!is_tampered && (value != steps[i].value || steps_done++ != i))
            _exit(IN_ANOTHER_ORDER);
    }
    follower_end(follower, thread);
    return NULL;
}

static void stranded(struct thread_state *thread)
{
    (void)thread;
}

static void followed(void)
{
}

static void diverged(struct thread_state *thread, const char *message)
{
    (void)thread;
    _exit(strstr(message, "expected:") && strstr(message, "seen:") ? DIVERGED : FAILED);
}

static void failed(const char *message)
{
    (void)message;
    _exit(FAILED);
}

/* In a process of its own, since a divergence does not return. */
static enum ending follow(const char *path)
{
    static const struct follower_host HOST = {
        .stranded = stranded, .followed = followed, .diverged = diverged, .failed = failed};
    struct error error;
    struct schedule_reader *reader = schedule_open(path, &error);
    int status;

    assert_works(reader);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        follower = follower_new(reader, &HOST);
        run_thread(follower_thread(follower, THREAD_MAIN));
        follower_await_end(follower);
        _exit(follower_events(follower) == STEPS ? AS_SCHEDULED : IN_ANOTHER_ORDER);
    }
    schedule_close(reader);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void assert_all_end(void **state, enum ending expected, void (*tamper)(struct step *step))
{
    const char *path = scratch_path(state, "random.rws");

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct dice dice = {.seed = seed};

        invent_steps(&dice);
        write_schedule(path, &dice);
        is_tampered = tamper != NULL;
        if (tamper)
            tamper(&steps[STEPS / 2 + dice_below(&dice, STEPS / 2)]);
        enum ending ending = follow(path);
        if (ending != expected)
            fail_msg("seed %d gave ending %d", (int)seed, ending);
    }
    manifest_free(&manifest);
}

static void threads_take_their_turns_and_get_their_values(void **state)
{
    assert_all_end(state, AS_SCHEDULED, NULL);
}

static void move_to_another_site(struct step *step)
{
    step->kind = step->kind == SITE_READ ? SITE_WRITE : SITE_READ;
}

static void an_event_at_another_site_diverges(void **state)
{
    assert_all_end(state, DIVERGED, move_to_another_site);
}

static void leave_out(struct step *step)
{
    step->thread = THREAD_NONE;
}

static void a_missing_event_diverges(void **state)
{
    assert_all_end(state, DIVERGED, leave_out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(threads_take_their_turns_and_get_their_values),
        scratch_test(an_event_at_another_site_diverges),
        scratch_test(a_missing_event_diverges),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
