/* Writing journals, and the schedules that they convert to. */
#include "schedules/limits.h"
#include "tests/support/records.h"

#include "common/memory.h"
#include "schedules/journal_layout.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define JOURNAL_PATH scratch_path(state, "a.rws.journal")
#define SCHEDULE_PATH scratch_path(state, "a.rws")

/* Every event adds this, so a check follows from a count of events. */
#define STEP (UINT64_C(0x9e3779) << PROGRESS_EVENT_BITS | 1)

static struct journal *create(void **state)
{
    struct error error;
    struct journal *journal =
        journal_create(JOURNAL_PATH, &(struct manifest){.seed = 42, .directory = "/caf\xe9"}, &error);

    assert_works(journal);
    return journal;
}

static struct journal_thread *add_thread(struct journal *journal)
{
    return journal_add_thread(journal, THREAD_NONE, "thread");
}

static _Atomic uint64_t *progress_of(struct journal_thread *thread)
{
    return journal_thread_state(thread);
}

static void run_events(struct journal_thread *thread, uint64_t count)
{
    atomic_store_explicit(progress_of(thread), *progress_of(thread) + count * STEP, memory_order_release);
}

static bool take_turn(struct journal_thread *thread, uint64_t ticket, site_id site, uint64_t events)
{
    bool ok = journal_turn(thread, ticket, *progress_of(thread), site);

    run_events(thread, events);
    return ok;
}

static bool give_value(struct journal_thread *thread, site_id site, int64_t value)
{
    bool ok = journal_value(thread, *progress_of(thread), site, value);

    run_events(thread, 1);
    return ok;
}

static struct schedule_reader *convert(void **state, int exit_status)
{
    struct error error;

    assert_works(journal_convert(JOURNAL_PATH, SCHEDULE_PATH, exit_status, &error));
    struct schedule_reader *reader = schedule_open(SCHEDULE_PATH, &error);
    assert_works(reader);
    return reader;
}

static struct record next_record(struct schedule_reader *reader)
{
    struct record record;
    struct error error;

    assert_works(schedule_next(reader, &record, &error));
    if (record.has_check)
        assert_int_equal(record.check, progress_check(record.events * STEP));
    return record;
}

static void assert_converts_to(void **state, const struct record *records, size_t count)
{
    struct schedule_reader *reader = convert(state, 0);

    for (size_t i = 0; i < count; i++) {
        struct record record = next_record(reader);

        assert_int_equal(record.has_check, record.type == RECORD_SWITCH);
        record.has_check = false;
        records_assert_equal(&record, &records[i]);
    }
    schedule_close(reader);
}
#define ASSERT_CONVERTS_TO(...)                                                                              \
    assert_converts_to(state, (struct record[]){__VA_ARGS__}, COUNT_OF(((struct record[]){__VA_ARGS__})))

static void turns_merge_by_ticket(void **state)
{
    struct journal *journal = create(state);
    struct journal_thread *first = add_thread(journal), *idle = add_thread(journal),
                          *second = add_thread(journal);

    assert_int_equal(journal_thread_index(idle), THREAD_SHUTDOWN);
    take_turn(second, 30, SITE_THREAD_BEGIN, 0);
    give_value(second, SITE_NANO_TIME, INT64_MIN);
    take_turn(second, 90, SITE_WAKE, 4);
    journal_end_thread(second);
    take_turn(first, 10, SITE_READ, 2);
    take_turn(first, 20, SITE_WRITE, 1);
    give_value(first, SITE_THREAD_START, 2);
    take_turn(first, 50, SITE_UPDATE, 3);
    journal_close(journal);

    ASSERT_CONVERTS_TO(VALUE(0, 3, SITE_THREAD_START, 2), SWITCH(0, 4, SITE_UPDATE, 2),
                       VALUE(2, 0, SITE_NANO_TIME, INT64_MIN), SWITCH(2, 1, SITE_WAKE, 0),
                       SWITCH(0, 7, SITE_NONE, 2), SWITCH(2, 5, SITE_NONE, THREAD_NONE));
}

static void what_never_completed_is_dropped(void **state)
{
    struct journal *journal = create(state);
    struct journal_thread *first = add_thread(journal), *second = add_thread(journal);

    take_turn(first, 1, SITE_READ, 1);
    take_turn(second, 2, SITE_READ, 0);
    take_turn(first, 3, SITE_READ, 1);
    take_turn(second, 4, SITE_READ, 1);
    take_turn(first, 5, SITE_VALUE, 0);
    journal_value(first, *progress_of(first), SITE_VALUE, 9);
    journal_close(journal);

    ASSERT_CONVERTS_TO(SWITCH(0, 2, SITE_NONE, 1), SWITCH(1, 1, SITE_NONE, THREAD_NONE));
}

static void a_schedule_always_starts_with_the_main_thread(void **state)
{
    struct journal *journal = create(state);

    ASSERT_CONVERTS_TO(SWITCH(0, 0, SITE_NONE, THREAD_NONE));
    struct journal_thread *first = add_thread(journal), *second = add_thread(journal);
    take_turn(second, 1, SITE_READ, 1);
    take_turn(first, 2, SITE_WRITE, 1);
    ASSERT_CONVERTS_TO(SWITCH(0, 0, SITE_WRITE, 1), SWITCH(1, 1, SITE_NONE, 0),
                       SWITCH(0, 1, SITE_NONE, THREAD_NONE));
    journal_close(journal);
}

static void notes_become_the_manifest(void **state)
{
    struct journal *journal = create(state);
    struct journal_thread *first = add_thread(journal);
    struct site site = site_builtin(SITE_IDENTITY_HASH);

    journal_add_thread(journal, THREAD_MAIN, "w\xc0\x80rker");
    site.class_name = "p/Bank";
    site.is_static = true;
    for (site.line = 1000; site.line < 3000; site.line++)
        assert_true(journal_site(journal, site.line, &site) && journal_site(journal, 1000, &site));
    journal_class(journal, "p/Bank", UINT64_MAX, "00000000000000ff0");
    journal_exception(journal, 1, "java.lang.Error");
    journal_set_milliseconds(journal, 77);
    take_turn(first, 1, 1500, 0);
    give_value(first, 2999, 1);
    give_value(first, 1000, 2);
    give_value(first, 2999, 3);
    journal_close(journal);

    ASSERT_CONVERTS_TO(VALUE(0, 0, 64, 1), VALUE(0, 1, 65, 2), VALUE(0, 2, 64, 3),
                       SWITCH(0, 3, 0, THREAD_NONE));
    struct schedule_reader *reader = convert(state, 0);
    const struct manifest *manifest = schedule_manifest(reader);
    assert_int_equal(manifest->seed, 42);
    assert_string_equal(manifest->directory, "/caf\xe9");
    assert_int_equal(manifest->milliseconds, 77);
    assert_string_equal(manifest->threads[1].name, "w\xc0\x80rker");
    assert_int_equal(manifest->threads[1].parent, THREAD_MAIN);
    assert_int_equal(manifest->site_count, SITE_FIRST_REWRITTEN + 2);
    assert_int_equal(manifest->sites[64].line, 2999);
    assert_int_equal(manifest->sites[65].line, 1000);
    assert_int_equal(manifest->sites[65].hash, site.hash);
    assert_string_equal(manifest->sites[65].class_name, "p/Bank");
    assert_true(manifest->sites[65].is_static);
    assert_int_equal(manifest->classes[0].hash, UINT64_MAX);
    assert_string_equal(manifest->exceptions[0].description, "java.lang.Error");
    schedule_close(reader);
}

static void an_endless_message_is_shortened(void **state)
{
    enum {
        LENGTH = 3 << 20
    };
    struct journal *journal = create(state);
    char *message = memset(memory_new(LENGTH + 1, 1), 'x', LENGTH);

    add_thread(journal);
    assert_true(journal_exception(journal, THREAD_MAIN, message));
    journal_close(journal);
    free(message);

    struct schedule_reader *reader = convert(state, 0);
    assert_int_equal(strlen(schedule_manifest(reader)->exceptions[0].description), 64 * 1024);
    schedule_close(reader);
}

static void assert_ending(void **state, int exit_status, enum outcome outcome, const char *cut_short)
{
    struct schedule_reader *reader = convert(state, exit_status);
    const struct manifest *manifest = schedule_manifest(reader);

    assert_int_equal(manifest->outcome, outcome);
    assert_int_equal(manifest->exit_status, exit_status);
    assert_string_equal(manifest->cut_short ? manifest->cut_short : "whole", cut_short);
    schedule_close(reader);
}

static void the_outcome_is_the_worst_that_happened(void **state)
{
    struct journal *journal = create(state);

    add_thread(journal);
    assert_ending(state, 137, OUTCOME_PASS, "the JVM was killed or crashed");
    journal_set_complete(journal);
    assert_ending(state, 0, OUTCOME_PASS, "whole");
    assert_ending(state, 2, OUTCOME_EXIT, "whole");
    journal_exception(journal, THREAD_MAIN, "java.lang.Error");
    assert_ending(state, 2, OUTCOME_EXCEPTION, "whole");
    journal_set_deadlocked(journal);
    assert_ending(state, 2, OUTCOME_DEADLOCK, "whole");
    journal_cut_short(journal, "first");
    journal_cut_short(journal, "second");
    assert_ending(state, 2, OUTCOME_DEADLOCK, "first");
    journal_close(journal);
}

static void nothing_after_a_cut_counts(void **state)
{
    struct journal *journal = create(state);
    struct journal_thread *first = add_thread(journal);

    take_turn(first, 1, SITE_READ, 2);
    journal_cut_short(journal, "asked to stop");
    give_value(first, SITE_VALUE, 1);
    take_turn(add_thread(journal), 2, SITE_READ, 5);
    take_turn(first, 3, SITE_READ, 5);
    assert_null(journal_problem(journal));
    journal_close(journal);

    ASSERT_CONVERTS_TO(SWITCH(0, 2, SITE_NONE, THREAD_NONE));
}

/* Logs some bytes, of any length that a record can have, and makes the record stand for them. */
static void give_payload(struct journal_thread *thread, struct dice *dice, struct record *record)
{
    static uint8_t bytes[2 * LIMIT_PAYLOAD_BYTES];

    for (size_t i = 0; !bytes[sizeof bytes - 1]; i++)
        bytes[i] = (uint8_t)(1 + dice_below(dice, UINT8_MAX));
    record->bytes = bytes + dice_below(dice, LIMIT_PAYLOAD_BYTES);
    record->value = dice_below(dice, 2) ? LIMIT_PAYLOAD_BYTES : 1 + dice_below(dice, LIMIT_PAYLOAD_BYTES);
    assert_true(journal_payload(thread, *progress_of(thread), record->bytes, record->value));
    run_events(thread, 1);
}

/* Logs a random serial run, and returns the records that describe it. */
static struct record *log_random_run(struct journal *journal, struct dice *dice, uint32_t thread_count,
                                     size_t count)
{
    struct journal_thread **threads = memory_new(thread_count, sizeof *threads);
    struct record **last_switches = memory_new(thread_count, sizeof *last_switches);
    struct record *records = memory_new(count, sizeof *records);
    uint32_t current = THREAD_MAIN;
    uint64_t ticket = 0;

    for (uint32_t i = 0; i < thread_count; i++)
        threads[i] = add_thread(journal);
    for (struct record *record = records; record < records + count; record++) {
        struct journal_thread *thread = threads[current];
        site_id site = 1 + dice_below(dice, SITE_KIND_COUNT - 1);

        if (last_switches[current])
            last_switches[current]->site = site;
        do
            take_turn(thread, ticket += 1 + dice_below(dice, 1U << dice_below(dice, 30)), site,
                      dice_below(dice, 300));
        while (!dice_below(dice, 4));
        for (; record + 1 < records + count && dice_below(dice, 2); record++) {
            *record = VALUE(current, progress_events(*progress_of(thread)), site, dice_value(dice));
            if (site == SITE_PAYLOAD)
                give_payload(thread, dice, record);
            else
                give_value(thread, site, record->value);
        }
        run_events(thread, 1);

        uint32_t next = (current + 1 + dice_below(dice, thread_count - 1)) % thread_count;
        *record = SWITCH(current, progress_events(*progress_of(thread)), SITE_NONE,
                         record + 1 < records + count ? next : THREAD_NONE);
        last_switches[current] = record;
        current = next;
    }
    free(last_switches);
    free(threads);
    return records;
}

static void any_serial_run_converts_to_itself(void **state)
{
    static const uint32_t thread_counts[] = {2, 3, 17, 500, 20000};
    enum {
        COUNT = 150000,
        ALWAYS_CHECKED = 4096
    };

    for (size_t run = 0; run < COUNT_OF(thread_counts); run++) {
        struct journal *journal = create(state);
        struct record *expected =
            log_random_run(journal, &(struct dice){.seed = run}, thread_counts[run], COUNT);
        size_t switches = 0, optional = 0, optional_checks = 0;

        journal_close(journal);
        struct schedule_reader *reader = convert(state, 0);
        for (size_t i = 0; i < COUNT; i++) {
            struct record record = next_record(reader);

            if (record.type == RECORD_SWITCH && (switches++ < ALWAYS_CHECKED || record.site == SITE_NONE)) {
                assert_true(record.has_check);
            } else if (record.type == RECORD_SWITCH) {
                optional++;
                optional_checks += record.has_check;
            }
            record.has_check = false;
            records_assert_equal(&record, &expected[i]);
        }
        assert_in_range(optional_checks, thread_counts[run] < 1000 ? optional / 20 : 0, optional / 15);
        schedule_close(reader);
        free(expected);
    }
}

/* Threads that each count under one lock, and log the count as a value. */
struct counting {
    struct journal *journal;
    pthread_mutex_t lock;
    _Atomic uint64_t count;
    uint64_t limit;
};

static void *count_in_turns(void *argument)
{
    enum {
        TURNS_IN_A_LIFE = 5000
    };
    struct counting *counting = argument;

    while (counting->count < counting->limit) {
        struct journal_thread *thread = add_thread(counting->journal);

        for (int turn = 0; turn < TURNS_IN_A_LIFE; turn++) {
            pthread_mutex_lock(&counting->lock);
            take_turn(thread, counting->count, SITE_VALUE, 0);
            give_value(thread, SITE_VALUE, (int64_t)counting->count);
            counting->count++;
            pthread_mutex_unlock(&counting->lock);
        }
        journal_end_thread(thread);
    }
    return NULL;
}

static void assert_counts_to_at_least(void **state, int64_t least)
{
    struct schedule_reader *reader = convert(state, 0);
    struct record record;
    int64_t count = 0;

    do {
        record = next_record(reader);
        if (record.type == RECORD_VALUE)
            assert_int_equal(record.value, count++);
    } while (record.type == RECORD_VALUE || record.next != THREAD_NONE);
    assert_in_range(count, least, INT64_MAX);
    schedule_close(reader);
}

static void a_killed_process_loses_nothing(void **state)
{
    enum {
        THREADS = 4
    };

    for (uint64_t least = 1; least < 2000000; least *= 11) {
        struct counting counting = {create(state), PTHREAD_MUTEX_INITIALIZER, 0, UINT64_MAX};
        pid_t child = fork();
        int status;

        if (child == 0) {
            for (int i = 0; i < THREADS; i++)
                pthread_create(&(pthread_t){0}, NULL, count_in_turns, &counting);
            while (counting.count < least)
                sched_yield();
            raise(SIGKILL);
        }
        journal_close(counting.journal);
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(WTERMSIG(status), SIGKILL);
        assert_counts_to_at_least(state, (int64_t)least);
    }
}

static void a_journal_converts_while_a_thread_still_writes(void **state)
{
    struct counting counting = {create(state), PTHREAD_MUTEX_INITIALIZER, 0, 2000000};
    pthread_t thread;

    assert_int_equal(pthread_create(&thread, NULL, count_in_turns, &counting), 0);
    for (bool is_done = false; !is_done;) {
        struct error error;

        is_done = counting.count >= counting.limit;
        assert_works(journal_convert(JOURNAL_PATH, SCHEDULE_PATH, 0, &error) &&
                     schedule_check(SCHEDULE_PATH, &error));
    }
    pthread_join(thread, NULL);
    assert_counts_to_at_least(state, (int64_t)counting.limit);
    journal_close(counting.journal);
}

static void a_journal_that_cannot_grow_keeps_what_it_has(void **state)
{
    struct journal *journal = create(state);
    struct journal_thread *thread = add_thread(journal);
    struct rlimit usual;
    struct error error;
    int64_t count = 0;

    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){300000, usual.rlim_max});
    take_turn(thread, 1, SITE_VALUE, 0);
    while (give_value(thread, SITE_VALUE, count))
        count++;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    struct journal *second = journal_create(scratch_path(state, "second"), &(struct manifest){0}, &error);
    setrlimit(RLIMIT_FSIZE, &usual);

    assert_null(second);
    assert_contains(error.message, "File too large");
    assert_false(file_exists(scratch_path(state, "second")));
    assert_contains(journal_problem(journal), "File too large");
    assert_null(add_thread(journal));
    run_events(thread, 1000);
    journal_set_complete(journal);
    assert_ending(state, 0, OUTCOME_PASS, journal_problem(journal));
    journal_close(journal);

    assert_counts_to_at_least(state, count);
    struct schedule_reader *reader = convert(state, 0);
    assert_int_equal(schedule_manifest(reader)->events, count);
    schedule_close(reader);
}

static void states_are_zeroed_aligned_and_stay(void **state)
{
    static const uint8_t zeros[JOURNAL_STATE_SIZE];
    enum {
        THREADS = 50000
    };
    struct journal *journal = create(state);
    uint8_t **states = memory_new(THREADS, sizeof *states);
    struct stat file;

    for (size_t i = 0; i < THREADS; i++) {
        struct journal_thread *thread = add_thread(journal);

        states[i] = journal_thread_state(thread);
        assert_int_equal((uintptr_t)states[i] % JOURNAL_STATE_SIZE, 0);
        assert_memory_equal(states[i], zeros, sizeof zeros);
        states[i][JOURNAL_STATE_SIZE - 1] = (uint8_t)i;
        take_turn(thread, i, SITE_THREAD_BEGIN, 1);
        journal_end_thread(thread);
    }
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(states[i][JOURNAL_STATE_SIZE - 1], (uint8_t)i);
    assert_int_equal(stat(JOURNAL_PATH, &file), 0);
    assert_in_range(file.st_size, 0, THREADS * 400);
    journal_close(journal);
    free(states);
}

static long resident_file_kilobytes(void)
{
    FILE *statm = fopen("/proc/self/statm", "r");
    long pages = 0;

    assert_true(statm && fscanf(statm, "%*d %*d %ld", &pages) == 1 && fclose(statm) == 0);
    return pages * (sysconf(_SC_PAGESIZE) / 1024);
}

static void written_chunks_do_not_stay_resident(void **state)
{
    enum {
        VALUES = 6000000,
        ALLOWED_KILOBYTES = 24 * 1024
    };
    struct journal *journal = create(state);
    struct journal_thread *thread = add_thread(journal);
    long before = resident_file_kilobytes();

    /* Each of these takes about twelve bytes. */
    for (uint64_t i = 0; i < VALUES; i++)
        assert_true(give_value(thread, SITE_VALUE, (int64_t)random_mix(0, i)));
    assert_true(resident_file_kilobytes() - before < ALLOWED_KILOBYTES);
    journal_close(journal);
}

static void a_live_journal_is_private_and_locked(void **state)
{
    struct error error;
    struct stat file;

    assert_false(journal_is_live(JOURNAL_PATH));
    file_write_text(JOURNAL_PATH, "left by an earlier run");
    struct journal *journal = create(state);
    assert_int_equal(stat(JOURNAL_PATH, &file), 0);
    assert_int_equal(file.st_mode, S_IFREG | 0600);
    assert_true(journal_is_live(JOURNAL_PATH));
    assert_null(journal_create(JOURNAL_PATH, &(struct manifest){0}, &error));
    assert_contains(error.message, "another process");
    records_assert_refused(JOURNAL_PATH, "not a schedule but the journal");
    journal_close(journal);
    assert_false(journal_is_live(JOURNAL_PATH));

    assert_int_equal(symlink(JOURNAL_PATH, scratch_path(state, "link")), 0);
    assert_null(journal_create(scratch_path(state, "link"), &(struct manifest){0}, &error));
    assert_ending(state, 0, OUTCOME_PASS, "the JVM was killed or crashed");
}

static void assert_does_not_convert(void **state, const void *bytes, size_t size, const char *cause)
{
    struct error error;

    file_write(JOURNAL_PATH, bytes, size);
    assert_false(journal_convert(JOURNAL_PATH, SCHEDULE_PATH, 0, &error));
    assert_contains(error.message, JOURNAL_PATH);
    assert_contains(error.message, cause);
    assert_false(file_exists(SCHEDULE_PATH));
}

static uint8_t *small_journal(void **state, size_t *size)
{
    struct journal *journal = create(state);
    struct site site = site_builtin(SITE_READ);

    free(log_random_run(journal, &(struct dice){0}, 3, 100));
    journal_site(journal, 100, &site);
    journal_class(journal, "p/Bank", 1, "");
    journal_exception(journal, 2, "java.lang.Error");
    journal_close(journal);
    return file_read(JOURNAL_PATH, size);
}

static void a_damaged_journal_says_what_is_wrong(void **state)
{
    size_t size;
    uint8_t *bytes = small_journal(state, &size);
    struct journal_header *header = (struct journal_header *)bytes;
    struct journal_chunk *notes = (struct journal_chunk *)(bytes + header->notes.next);

    assert_does_not_convert(state, "", 0, "empty");
    assert_does_not_convert(state, "some text", 9, "not a journal");
    assert_does_not_convert(state, bytes, 5, "truncated");
    assert_does_not_convert(state, bytes, size - 1, "truncated");
    notes->next = header->notes.next;
    assert_does_not_convert(state, bytes, size, "runs backwards");
    notes->next = size;
    assert_does_not_convert(state, bytes, size, "beyond its end");
    header->version++;
    assert_does_not_convert(state, bytes, size, "version 2");
    free(bytes);

    struct journal *journal = create(state);
    struct journal_thread *thread = add_thread(journal);
    take_turn(thread, 1, SITE_READ, 0);
    give_value(thread, 100, 0);
    journal_close(journal);
    bytes = file_read(JOURNAL_PATH, &size);
    assert_does_not_convert(state, bytes, size, "a site that it does not describe");
    free(bytes);
}

static void any_damage_gives_an_error_or_a_sound_schedule(void **state)
{
    size_t size, refusals = 0;
    uint8_t *sound = small_journal(state, &size), *bytes = memory_new(size, 1);
    size_t used = size;

    while (!sound[used - 1])
        used--;
    for (uint64_t seed = 0; seed < 500; seed++) {
        struct dice dice = {.seed = seed};
        struct error error;

        memcpy(bytes, sound, size);
        for (uint32_t i = dice_below(&dice, 8); i < 8; i++)
            bytes[dice_below(&dice, (uint32_t)used)] = (uint8_t)dice_word(&dice);
        unlink(JOURNAL_PATH);
        file_write(JOURNAL_PATH, bytes, size);
        if (journal_convert(JOURNAL_PATH, SCHEDULE_PATH, 0, &error)) {
            assert_works(schedule_check(SCHEDULE_PATH, &error));
        } else {
            assert_contains(error.message, JOURNAL_PATH);
            refusals++;
        }
    }
    assert_int_not_equal(refusals, 0);
    free(sound);
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(turns_merge_by_ticket),
        scratch_test(what_never_completed_is_dropped),
        scratch_test(a_schedule_always_starts_with_the_main_thread),
        scratch_test(notes_become_the_manifest),
        scratch_test(an_endless_message_is_shortened),
        scratch_test(the_outcome_is_the_worst_that_happened),
        scratch_test(nothing_after_a_cut_counts),
        scratch_test(any_serial_run_converts_to_itself),
        scratch_test(a_killed_process_loses_nothing),
        scratch_test(a_journal_converts_while_a_thread_still_writes),
        scratch_test(a_journal_that_cannot_grow_keeps_what_it_has),
        scratch_test(states_are_zeroed_aligned_and_stay),
        scratch_test(written_chunks_do_not_stay_resident),
        scratch_test(a_live_journal_is_private_and_locked),
        scratch_test(a_damaged_journal_says_what_is_wrong),
        scratch_test(any_damage_gives_an_error_or_a_sound_schedule),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
