/* The verdict on a replay: random schedules, the events that a sound replay of each gives, and faults. */
#include "probes/agreement.h"

#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/kernel_events.h"
#include "tests/support/records.h"

#include <sys/syscall.h>

enum {
    SEEDS = 150,
    MOST_THREADS = 6,
    MOST_TURNS = 40,
    /* Tasks. Those of threads follow, and their ids are reused. */
    LAUNCHER = 100,
    WATCHDOG,
    COLLECTOR,
    FIRST_THREAD_TASK,
    /* Futex words. */
    OTHER_WORD = 0x1000,
    END_SEAT = 0x2000,
    FIRST_SEAT = 0x3000,
};

/* A schedule, and a replay of it. */
struct replay {
    struct dice dice;
    const char *path;
    uint32_t threads;
    uint32_t turns[MOST_TURNS + 1];
    uint32_t turn_count;

    struct stream stream;
    /* By thread: its task while it lives, or 0. */
    uint32_t tasks[MOST_THREADS];
    bool is_overtaken[MOST_THREADS];
    /* By turn: where its hand-off is in the stream, and the task of a thread that then waits, or 0. */
    size_t handoffs[MOST_TURNS];
    uint32_t sleepers[MOST_TURNS];
    struct agreement_counts expected;
};

static uint64_t seat_of(uint32_t thread)
{
    return thread == THREAD_NONE ? END_SEAT : FIRST_SEAT + sizeof(uint64_t) * thread;
}

static bool is_last_turn(const struct replay *replay, uint32_t turn)
{
    for (uint32_t later = turn + 1; later < replay->turn_count; later++)
        if (replay->turns[later] == replay->turns[turn])
            return false;
    return true;
}

static void write_schedule(struct replay *replay)
{
    struct manifest manifest = {0};
    struct record records[2 * MOST_TURNS];
    uint64_t events[MOST_THREADS] = {0};
    size_t count = 0;

    manifest_add_builtin_sites(&manifest);
    for (uint32_t i = 0; i < replay->threads; i++)
        manifest_add_thread(&manifest, i ? THREAD_MAIN : THREAD_NONE, "worker");
    for (uint32_t turn = 0; turn < replay->turn_count; turn++) {
        uint32_t thread = replay->turns[turn];

        if (dice_below(&replay->dice, 2))
            records[count++] = VALUE(thread, events[thread], SITE_WAKE, 1);
        events[thread]++;
        records[count++] = SWITCH(thread, events[thread], is_last_turn(replay, turn) ? SITE_NONE : SITE_WAKE,
                                  replay->turns[turn + 1]);
    }
    records_write(replay->path, &manifest, records, count);
    manifest_free(&manifest);
}

static void emit(struct replay *replay, struct kernel_event event)
{
    stream_add(&replay->stream, event);
}

static bool is_in_use(const struct replay *replay, uint32_t task)
{
    for (uint32_t i = 0; i < replay->threads; i++)
        if (replay->tasks[i] == task)
            return true;
    return false;
}

/* A thread may begin after it was given the token, and runs the JVM's code first. */
static void begin_thread(struct replay *replay, uint32_t thread)
{
    uint32_t task = FIRST_THREAD_TASK;

    while (is_in_use(replay, task))
        task++;
    replay->tasks[thread] = task;
    emit(replay, FORK(LAUNCHER, task));
    emit(replay, CALL(task, SYS_mprotect));
    emit(replay, MARK(task, MARK_BEGIN, thread, 0));
    emit(replay, FUTEX(task, FUTEX_WAIT, seat_of(thread)));
    replay->expected.threads++;
}

/* Whatever the threads without the token, and the JVM's own tasks, may do. */
static void add_noise(struct replay *replay, uint32_t holder)
{
    uint32_t thread = dice_below(&replay->dice, replay->threads);
    uint32_t task = replay->tasks[thread];

    emit(replay, CALL(COLLECTOR, SYS_madvise));
    emit(replay, FUTEX(COLLECTOR, FUTEX_WAKE_OP, OTHER_WORD));
    if (!task || thread == holder)
        return;
    if (replay->is_overtaken[thread]) {
        emit(replay, CALL(task, SYS_read));
        replay->expected.unordered_calls++;
    } else {
        emit(replay, FUTEX(task, FUTEX_WAKE, OTHER_WORD));
        emit(replay, CALL(task, SYS_rt_sigreturn));
        replay->expected.innocent_calls += 2;
    }
    if (dice_below(&replay->dice, 2)) {
        emit(replay, FUTEX(task, FUTEX_WAIT, seat_of(thread)));
        replay->is_overtaken[thread] = false;
    }
}

static void end_turn(struct replay *replay, uint32_t turn)
{
    uint32_t thread = replay->turns[turn], next = replay->turns[turn + 1];
    uint32_t task = replay->tasks[thread];
    bool is_overtaken = dice_below(&replay->dice, 8) == 0;
    bool ends = !is_overtaken && is_last_turn(replay, turn) && dice_below(&replay->dice, 3);
    uint32_t mover = is_overtaken ? WATCHDOG : task;

    if (is_overtaken || ends)
        emit(replay, MARK(mover, ends ? MARK_END : MARK_OVERTAKE, thread, 0));
    replay->handoffs[turn] = replay->stream.count;
    emit(replay, next == THREAD_NONE && dice_below(&replay->dice, 2)
                     ? CALL(mover, SYS_exit_group)
                     : FUTEX(mover, FUTEX_WAKE_OP, seat_of(next)));
    replay->expected.handoffs++;
    replay->expected.overtakes += is_overtaken;
    replay->is_overtaken[thread] = is_overtaken;
    if (ends) {
        emit(replay, CALL(task, SYS_munmap));
        replay->tasks[thread] = 0;
    } else if (!is_overtaken) {
        emit(replay, FUTEX(task, FUTEX_WAIT, seat_of(thread)));
        replay->sleepers[turn] = task;
    }
}

static void take_turn(struct replay *replay, uint32_t turn)
{
    uint32_t thread = replay->turns[turn];

    if (!replay->tasks[thread])
        begin_thread(replay, thread);
    replay->is_overtaken[thread] = false;
    for (uint32_t calls = dice_below(&replay->dice, 3); calls; calls--) {
        emit(replay, CALL(replay->tasks[thread], SYS_write));
        replay->expected.calls++;
        add_noise(replay, thread);
    }
    if (dice_below(&replay->dice, 10) == 0) {
        emit(replay, MARK(WATCHDOG, MARK_OVERTAKE, thread, 0));
        emit(replay, FUTEX(WATCHDOG, FUTEX_WAKE_OP, seat_of(thread)));
    }
    end_turn(replay, turn);
}

static struct replay make_replay(void **state, uint64_t seed)
{
    struct replay replay = {.dice.seed = seed, .path = scratch_path(state, "a.rws")};

    replay.threads = 3 + dice_below(&replay.dice, MOST_THREADS - 2);
    replay.turn_count = 2 + dice_below(&replay.dice, MOST_TURNS - 1);
    for (uint32_t i = 1; i < replay.turn_count; i++)
        replay.turns[i] =
            (replay.turns[i - 1] + 1 + dice_below(&replay.dice, replay.threads - 1)) % replay.threads;
    replay.turns[replay.turn_count] = THREAD_NONE;
    write_schedule(&replay);

    emit(&replay, FORK(0, LAUNCHER));
    for (uint32_t i = 0; i < replay.threads; i++)
        emit(&replay, MARK(LAUNCHER, MARK_SEAT, i, seat_of(i)));
    emit(&replay, MARK(LAUNCHER, MARK_SEAT, THREAD_NONE, END_SEAT));
    emit(&replay, FUTEX(LAUNCHER, FUTEX_WAKE_OP, seat_of(THREAD_MAIN)));
    for (uint32_t turn = 0; turn < replay.turn_count; turn++)
        take_turn(&replay, turn);
    return replay;
}

static struct testimony judge(const struct replay *replay, struct agreement_counts *counts)
{
    struct error error;
    struct schedule_reader *reader = schedule_open(replay->path, &error);
    struct census census = {0};

    assert_works(reader);
    struct agreement *agreement = agreement_new(reader);

    for (size_t i = 0; i < replay->stream.count; i++)
        agreement_note(agreement, census_note(&census, &replay->stream.events[i]));
    struct testimony testimony = agreement_conclude(agreement, counts);

    agreement_free(agreement);
    census_free(&census);
    schedule_close(reader);
    return testimony;
}

static void sound_replays_agree_and_are_counted(void **state)
{
    uint64_t unordered_calls = 0;

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct replay replay = make_replay(state, seed);
        struct agreement_counts counts;
        struct testimony testimony = judge(&replay, &counts);

        if (testimony.verdict != KERNEL_AGREES)
            fail_msg("seed %d: %s", (int)seed, testimony.reason.message);
        assert_memory_equal(&counts, &replay.expected, sizeof counts);
        unordered_calls += counts.unordered_calls;
        free(replay.stream.events);
    }
    assert_true(unordered_calls > 0);
}

/* Faults. Each spoils the hand-off of a turn that is not the last, or returns false if it does not apply. */

static struct kernel_event *handoff_of(struct replay *replay, uint32_t turn)
{
    return &replay->stream.events[replay->handoffs[turn]];
}

static void insert(struct replay *replay, size_t at, struct kernel_event event)
{
    emit(replay, event);
    struct kernel_event *events = replay->stream.events;

    memmove(events + at + 1, events + at, (replay->stream.count - 1 - at) * sizeof event);
    events[at] = event;
}

static bool act_after_handoff(struct replay *replay, uint32_t turn, struct kernel_event event)
{
    event.task = replay->sleepers[turn];
    if (event.task)
        insert(replay, replay->handoffs[turn] + 1, event);
    return event.task;
}

static bool misdirect(struct replay *replay, uint32_t turn)
{
    uint32_t wrong = 0;

    while (wrong == replay->turns[turn] || wrong == replay->turns[turn + 1])
        wrong++;
    handoff_of(replay, turn)->address = seat_of(wrong);
    return true;
}

static bool hand_off_by_stranger(struct replay *replay, uint32_t turn)
{
    handoff_of(replay, turn)->task = COLLECTOR;
    return true;
}

static bool hand_off_twice(struct replay *replay, uint32_t turn)
{
    insert(replay, replay->handoffs[turn], *handoff_of(replay, turn));
    return true;
}

static bool hand_off_unseen(struct replay *replay, uint32_t turn)
{
    handoff_of(replay, turn)->detail = FUTEX_WAKE;
    /* Any thread may end the process, so a last turn that does only that is stop_early()'s case. */
    return handoff_of(replay, turn + 1)->kind == KERNEL_FUTEX;
}

static bool stop_early(struct replay *replay, uint32_t turn)
{
    replay->stream.count = replay->handoffs[turn];
    return true;
}

static bool exit_early(struct replay *replay, uint32_t turn)
{
    *handoff_of(replay, turn) = CALL(handoff_of(replay, turn)->task, SYS_exit_group);
    replay->stream.count = replay->handoffs[turn] + 1;
    return true;
}

static bool call_without_token(struct replay *replay, uint32_t turn)
{
    return act_after_handoff(replay, turn, CALL(0, SYS_openat));
}

static bool wait_elsewhere(struct replay *replay, uint32_t turn)
{
    return act_after_handoff(replay, turn, FUTEX(0, FUTEX_WAIT, seat_of(replay->turns[turn + 1])));
}

static bool end_without_token(struct replay *replay, uint32_t turn)
{
    return act_after_handoff(replay, turn, MARK(0, MARK_END, replay->turns[turn], 0));
}

static bool pose_as_watchdog(struct replay *replay, uint32_t turn)
{
    return act_after_handoff(replay, turn, MARK(0, MARK_OVERTAKE, replay->turns[turn + 1], 0));
}

static bool act_at_handoff(struct replay *replay, uint32_t turn, struct kernel_event event)
{
    insert(replay, replay->handoffs[turn], event);
    return true;
}

static bool end_too_soon(struct replay *replay, uint32_t turn)
{
    return replay->sleepers[turn] && !is_last_turn(replay, turn) &&
           act_at_handoff(replay, turn, MARK(replay->sleepers[turn], MARK_END, replay->turns[turn], 0));
}

static bool begin_twice(struct replay *replay, uint32_t turn)
{
    return act_at_handoff(replay, turn, MARK(COLLECTOR, MARK_BEGIN, replay->turns[turn], 0));
}

static bool move_seat(struct replay *replay, uint32_t turn)
{
    return act_at_handoff(replay, turn, MARK(COLLECTOR, MARK_SEAT, THREAD_MAIN, OTHER_WORD));
}

static bool name_unlisted_thread(struct replay *replay, uint32_t turn)
{
    return act_at_handoff(replay, turn, MARK(COLLECTOR, MARK_BEGIN, replay->threads, 0));
}

/* An overtaken thread is excused only until it waits for the token. */
static bool call_after_excuse(struct replay *replay, uint32_t turn)
{
    uint32_t task = replay->sleepers[turn];

    if (!task)
        return false;
    handoff_of(replay, turn)->task = WATCHDOG;
    insert(replay, replay->handoffs[turn] + 2, CALL(task, SYS_openat));
    return act_at_handoff(replay, turn, MARK(WATCHDOG, MARK_OVERTAKE, replay->turns[turn], 0));
}

static const struct fault {
    bool (*inject)(struct replay *replay, uint32_t turn);
    const char *reason;
} faults[] = {
    {misdirect, "but the schedule has thread"},
    {hand_off_by_stranger, "a thread that is not in the schedule made a hand-off without the token"},
    {hand_off_twice, "made a hand-off without the token"},
    {hand_off_unseen, "without the token"},
    {stop_early, "the run ended after"},
    {exit_early, "the run ended after"},
    {call_without_token, "made the system call openat without the token"},
    {wait_elsewhere, "made the system call futex without the token"},
    {end_without_token, "ended without the token"},
    {pose_as_watchdog, "claimed to act for the holder"},
    {end_too_soon, "the schedule has more turns for it"},
    {begin_twice, "began a second time"},
    {move_seat, "announced a seat"},
    {name_unlisted_thread, "does not list"},
    {call_after_excuse, "made the system call openat without the token"},
};

/* Returns whether the fault applied. */
static bool try_fault(const struct replay *sound, const struct fault *fault, uint32_t turn)
{
    struct replay replay = *sound;
    struct agreement_counts counts;

    replay.stream = (struct stream){0};
    for (size_t i = 0; i < sound->stream.count; i++)
        emit(&replay, sound->stream.events[i]);
    bool applies = fault->inject(&replay, turn);

    if (applies) {
        struct testimony testimony = judge(&replay, &counts);

        assert_int_equal(testimony.verdict, KERNEL_DISAGREES);
        assert_contains(testimony.reason.message, fault->reason);
        assert_in_range(counts.handoffs, turn, turn + 1);
    }
    free(replay.stream.events);
    return applies;
}

static void every_fault_is_found_where_it_happens(void **state)
{
    unsigned tried[COUNT_OF(faults)] = {0};

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct replay replay = make_replay(state, seed);

        for (size_t i = 0; i < COUNT_OF(faults); i++)
            tried[i] += try_fault(&replay, &faults[i], dice_below(&replay.dice, replay.turn_count - 1));
        free(replay.stream.events);
    }
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_true(tried[i] > SEEDS / 4);
}

static void a_process_without_marks_is_unavailable(void **state)
{
    struct replay replay = make_replay(state, 0);
    struct agreement_counts counts;

    for (size_t i = 0; i < replay.stream.count; i++)
        if (replay.stream.events[i].kind == KERNEL_MARK)
            replay.stream.events[i] = CALL(LAUNCHER, SYS_getpid);
    assert_int_equal(judge(&replay, &counts).verdict, KERNEL_UNAVAILABLE);
    free(replay.stream.events);
}

static void only_losses_that_matter_overrule_a_verdict(void **state)
{
    static const struct {
        uint64_t events;
        struct losses losses;
        bool overrules;
    } cases[] = {
        {1, {0}, false}, {1, {.diagnostic = 9}, false},   {1, {.for_verdict = 1}, true},
        {0, {0}, true},  {1, {.is_unknown = true}, true},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (enum kernel_verdict verdict = KERNEL_AGREES; verdict <= KERNEL_DISAGREES; verdict++) {
            struct testimony testimony = {.verdict = verdict};

            testimony_require_sight(&testimony, cases[i].events, &cases[i].losses);
            assert_int_equal(testimony.verdict, cases[i].overrules ? KERNEL_UNAVAILABLE : verdict);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(sound_replays_agree_and_are_counted),
        scratch_test(every_fault_is_found_where_it_happens),
        scratch_test(a_process_without_marks_is_unavailable),
        cmocka_unit_test(only_losses_that_matter_overrule_a_verdict),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
