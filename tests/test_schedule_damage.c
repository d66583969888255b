/* Files that are not sound schedules: each is refused, by name and with its cause. */
#include "tests/support/records.h"

#include "common/memory.h"
#include "schedules/archive.h"
#include "schedules/limits.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/jar.h"

#include <stdio.h>
#include <sys/stat.h>
#include <zstd.h>

/* The example in docs/format.md, spelled out here so that it does not depend on the writer. */
#define THREADS                                                                                              \
    "threads:\n  columns: [name, parent, events]\n  rows:\n  - [main, null, 3]\n  - [worker, 0, 2]\n"
#define MANIFEST "format_version: 1\nevents: 5\nswitches: 2\nvalues: 1\n" THREADS

enum {
    AT_TAGS = 7,
    AT_EVENTS = 10,
    AT_SITES = 13,
    AT_THREADS = 16,
    AT_VALUES = 20
};
static const uint8_t example_block[] = {
    6,    3,    3,    3, 1, 3, 1, /* header */
    0x00, 0x01, 0x19,             /* tags */
    1,    2,    2,                /* events */
    3,    0,    0,                /* sites */
    2,                            /* threads */
    0x56, 0x34, 0x12,             /* checks */
    13,                           /* values */
};

/* Makes a file whose checksums are right, so that what is inside it gets read. */
static const char *seal(void **state, const char *manifest, const void *frames, size_t size)
{
    static char path[4096];
    struct error error;

    snprintf(path, sizeof path, "%s", scratch_path(state, "sealed.rws"));
    struct archive_writer *writer = archive_create(path, &error);
    assert_works(writer && archive_write_records(writer, frames, size, &error) &&
                 archive_finish(writer, manifest, strlen(manifest), &error));
    archive_writer_free(writer);
    return path;
}

/* `extra` is how many bytes to add to the frame, or to take from its end. */
static const char *seal_block(void **state, const char *manifest, const void *block, size_t size, int extra)
{
    uint8_t frame[4096] = {0};
    size_t length = ZSTD_compress(frame, sizeof frame / 2, block, size, 1);

    assert_false(ZSTD_isError(length));
    return seal(state, manifest, frame, length + extra);
}

static const char *seal_manifest(void **state, const char *manifest)
{
    return seal_block(state, manifest, example_block, sizeof example_block, 0);
}

static void the_specified_example_reads_as_specified(void **state)
{
    struct record expected[] = {VALUE(0, 1, SITE_READ, -7), SWITCH(0, 3, 0, 1), SWITCH(1, 2, 0, THREAD_NONE)};
    struct error error;
    struct schedule_reader *reader = schedule_open(seal_manifest(state, MANIFEST), &error);

    assert_works(reader);
    assert_string_equal(schedule_manifest(reader)->directory, "");
    expected[2].has_check = true;
    expected[2].check = 0x123456;
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        struct record record;

        assert_works(schedule_next(reader, &record, &error));
        records_assert_equal(&record, &expected[i]);
    }
    schedule_close(reader);
}

static void unknown_keys_and_columns_are_skipped(void **state)
{
    struct error error;
    struct schedule_reader *reader = schedule_open(
        seal_manifest(state,
                      MANIFEST "later: {a: [1, {b: 2}]}\n"
                               "classes: {columns: [loader, hash], rows: [[[x, y], 0x10]]}\nprocessors: 3\n"),
        &error);

    assert_works(reader);
    assert_int_equal(schedule_manifest(reader)->classes[0].hash, 16);
    assert_string_equal(schedule_manifest(reader)->classes[0].name, "");
    assert_int_equal(schedule_manifest(reader)->processors, 3);
    schedule_close(reader);
}

static void other_files_are_not_schedules(void **state)
{
    const char *path = scratch_path(state, "a.rws");

    records_assert_refused(path, "No such file");
    records_assert_refused(scratch_path(state, "."), "directory");
    assert_int_equal(mkfifo(scratch_path(state, "pipe"), 0600), 0);
    records_assert_refused(scratch_path(state, "pipe"), "not a regular file");
    file_write_text(path, "");
    records_assert_refused(path, "empty");
    file_write_text(path, "public class Main {}\n");
    records_assert_refused(path, "not a schedule");
    JAR_WRITE(scratch_path(state, "a.jar"), "META-INF/MANIFEST.MF", "Manifest-Version: 1.0\n");
    records_assert_refused(scratch_path(state, "a.jar"), "not a schedule");
    JAR_WRITE(scratch_path(state, "b.zip"), "manifest.yaml", "kind: Deployment\n");
    records_assert_refused(scratch_path(state, "b.zip"), "not a schedule");
}

static void a_newer_version_is_named_whatever_else_changed(void **state)
{
    const char *path = scratch_path(state, "a.rws");

    records_assert_refused(seal_manifest(state, "format_version: 2\nthreads: elsewhere\n"),
                           "version is 2, newer");
    JAR_WRITE(path, "other", "first", "manifest.yaml", "format_version: 3\n");
    records_assert_refused(path, "version is 3, newer");
}

static void a_repacked_schedule_is_refused(void **state)
{
    const char *path = scratch_path(state, "a.rws");

    JAR_WRITE(path, "manifest.yaml", MANIFEST);
    records_assert_refused(path, "repacked");
}

/* ext4 flushes a file that is emptied and written again, which thousands of cases cannot wait for. */
static void write_anew(const char *path, const void *bytes, size_t size)
{
    remove(path);
    file_write(path, bytes, size);
}

static void every_truncation_is_noticed(void **state)
{
    const char *path = scratch_path(state, "a.rws");
    size_t size;
    char *bytes = file_read(seal_manifest(state, MANIFEST), &size);

    for (size_t kept = 1; kept < size; kept++) {
        write_anew(path, bytes, kept);
        records_assert_refused(path, "truncated");
    }
    file_write(path, bytes, size + 1);
    records_assert_refused(path, "damaged");
    free(bytes);
}

static void every_flipped_bit_is_noticed_on_opening(void **state)
{
    const char *path = scratch_path(state, "a.rws");
    size_t size;
    uint8_t *bytes = file_read(seal_manifest(state, MANIFEST), &size);

    for (size_t bit = 0; bit < size * 8; bit++) {
        struct error error;

        bytes[bit / 8] ^= 1 << bit % 8;
        write_anew(path, bytes, size);
        bytes[bit / 8] ^= 1 << bit % 8;
        assert_null(schedule_open(path, &error));
        assert_contains(error.message, path);
        assert_contains(error.message, "damaged");
    }
    free(bytes);
}

static void a_wrong_manifest_says_what_is_wrong(void **state)
{
    static const char *const cases[][2] = {
        {"format_version: one\n", "version is not a positive number"},
        {"format_version: 1\n", "no main thread"},
        {MANIFEST "seed: [\n", "of the manifest"},
        {MANIFEST "events: 5\n", "'events' appears twice"},
        {MANIFEST "processors: 4294967296\n", "'processors' has a value"},
        {MANIFEST "seed: -1\n", "'seed' has a value"},
        {MANIFEST "outcome: fine\n", "'outcome' has a value"},
        {MANIFEST "directory: [a]\n", "must be text"},
        {MANIFEST "directory: \"a\\0b\"\n", "zero byte"},
        {MANIFEST "directory: !bytes a%00\n", "bad escape"},
        {MANIFEST "directory: !bytes a%4\n", "bad escape"},
        {MANIFEST "a: &a [1]\nb: *a\n", "aliases"},
        {MANIFEST "---\nseed: 1\n", "only one document"},
        {MANIFEST "  - [short, 0]\n", "too few columns"},
        {MANIFEST "  - [long, 0, 0, 0]\n", "the end of a row"},
        {MANIFEST "  - [orphan, 2, 0]\n", "after its parent"},
        {MANIFEST "  - [extra, 0, 1]\n", "do not add up"},
        {MANIFEST "sites: {columns: [kind], rows: [[teleport]]}\n", "'kind' has a value"},
        {MANIFEST "exceptions: {columns: [thread], rows: [[2]]}\n", "does not list"},
        {"format_version: 1\nevents: 5\nswitches: 1\nvalues: 1\n" THREADS, "more switches"},
        {"format_version: 1\nevents: 5\nswitches: 2\nvalues: 0\n" THREADS, "more values"},
        {"format_version: 1\nevents: 5\nswitches: 3\nvalues: 1\n" THREADS, "fewer records"},
        {"format_version: 1\nevents: 5\nswitches: 0xffffffffffffffff\nvalues: 2\n" THREADS, "limit"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        records_assert_refused(seal_manifest(state, cases[i][0]), cases[i][1]);
}

static void assert_refuses_repetition(void **state, const char *start, const char *item, size_t count,
                                      const char *cause)
{
    char *manifest = memory_new(strlen(start) + count * strlen(item) + 1, 1);
    char *end = stpcpy(manifest, start);

    while (count--)
        end = stpcpy(end, item);
    records_assert_refused(seal_manifest(state, manifest), cause);
    free(manifest);
}

static void a_manifest_past_a_limit_is_refused(void **state)
{
    assert_refuses_repetition(state, MANIFEST "a: ", "[", 100000, "nesting is past the limit");
    assert_refuses_repetition(state, MANIFEST, "a: 1\n", LIMIT_COLUMNS,
                              "more keys or columns than the limit");
    assert_refuses_repetition(state, MANIFEST "directory: ", "a", LIMIT_STRING_BYTES + 1,
                              "a string is past the limit");
    assert_refuses_repetition(state, MANIFEST "a: ", "aaaaaaaa", LIMIT_STRING_BYTES,
                              "a string is past the limit");
    assert_refuses_repetition(state, MANIFEST "command:\n", "- a\n", LIMIT_LIST_ITEMS + 1,
                              "'command' is past the limit");
    assert_refuses_repetition(state, MANIFEST "a:\n", "- a\n", LIMIT_SKIPPED_NODES,
                              "unknown fields are past the limit");
    assert_refuses_repetition(state, "format_version: 1\nthreads:\n  columns: []\n  rows:\n", "  - []\n",
                              LIMIT_THREADS + 1, "a table of the manifest is past the limit");
    assert_refuses_repetition(state, MANIFEST "exceptions:\n  columns: []\n  rows:\n", "  - []\n",
                              LIMIT_EXCEPTIONS + 1, "'exceptions' is past the limit");
    assert_refuses_repetition(state, MANIFEST, "# comment here \n", LIMIT_MANIFEST_BYTES / 16,
                              "manifest is past the limit");
}

static void a_zip_of_many_entries_is_refused(void **state)
{
    const char *path = scratch_path(state, "a.rws");
    zip_t *zip = jar_create(path);

    for (int i = 0; i < 2000; i++) {
        char *name = memory_format("../%0200d", i);

        jar_add(zip, name, "x", 1, ZIP_CM_STORE);
        free(name);
    }
    jar_finish(zip);
    records_assert_refused(path, "table of contents is past the limit");
}

static void an_entry_that_leads_outside_is_refused(void **state)
{
    const char *path = seal_manifest(state, MANIFEST);
    struct error error;

    assert_works(archive_amend(path, "later..x", "x", 1, &error) && schedule_check(path, &error));
    assert_works(archive_amend(path, "../x", "x", 1, &error));
    records_assert_refused(path, "leads outside");
}

static void a_wrong_record_says_what_is_wrong(void **state)
{
    static const struct {
        size_t at;
        uint8_t byte;
        const char *cause;
    } cases[] = {
        {0, 100, "unknown columns"},
        {1, 4, "does not match its header"},
        {AT_TAGS, 0x07, "unknown type"},
        {AT_TAGS, 0x78, "wrongly coded"},
        {AT_TAGS + 1, 0x11, "follows the last"},
        {AT_TAGS + 2, 0x11, "belong to no record"},
        {AT_EVENTS, 4, "thread 0 has more events"},
        {AT_EVENTS + 1, 0, "before the event that its last value is for"},
        {AT_EVENTS + 2, 1, "thread 1 has fewer events"},
        {AT_SITES, SITE_FIRST_REWRITTEN, "a site that the manifest lacks"},
        {AT_SITES, SITE_FIRST_REWRITTEN - 1, "a site that the manifest lacks"},
        {AT_THREADS, 4, "a thread that the manifest lacks"},
        {AT_THREADS, 1, "a thread that the manifest lacks"},
        {AT_VALUES, 0x80, "wrongly coded"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint8_t block[sizeof example_block];

        memcpy(block, example_block, sizeof block);
        block[cases[i].at] = cases[i].byte;
        records_assert_refused(seal_block(state, MANIFEST, block, sizeof block, 0), cases[i].cause);
    }
}

static void wrong_frames_are_refused(void **state)
{
    enum {
        BOMB_BYTES = 8 * LIMIT_BLOCK_BYTES
    };
    void *zeros = memory_new(BOMB_BYTES, 1);

    records_assert_refused(seal(state, MANIFEST, "not zstd", 8), "cannot decompress");
    records_assert_refused(seal_block(state, MANIFEST, example_block, sizeof example_block, -1),
                           "stop before their end");
    records_assert_refused(seal_block(state, MANIFEST, example_block, sizeof example_block, 1),
                           "bytes follow");
    records_assert_refused(seal_block(state, MANIFEST, zeros, 0, 0), "does not match its header");
    records_assert_refused(seal_block(state, MANIFEST, zeros, BOMB_BYTES, 0), "past the limit");
    free(zeros);
}

static void whatever_is_read_lies_within_the_tables(void **state)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct dice dice = {.seed = seed};
        uint8_t block[sizeof example_block];
        struct record record = {0};
        struct error error;

        memcpy(block, example_block, sizeof block);
        for (uint32_t i = dice_below(&dice, 3); i < 3; i++)
            block[dice_below(&dice, sizeof block)] =
                (uint8_t)(dice_word(&dice) >> (56 + dice_below(&dice, 8)));
        struct schedule_reader *reader =
            schedule_open(seal_block(state, MANIFEST, block, sizeof block, 0), &error);
        assert_works(reader);
        while (schedule_next(reader, &record, &error)) {
            assert_in_range(record.thread, 0, 1);
            assert_in_range(record.site, 0, SITE_KIND_COUNT - 1);
            assert_in_range(record.events, 0, 3);
        }
        assert_contains(error.message, "sealed.rws");
        schedule_close(reader);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(the_specified_example_reads_as_specified),
        scratch_test(unknown_keys_and_columns_are_skipped),
        scratch_test(other_files_are_not_schedules),
        scratch_test(a_newer_version_is_named_whatever_else_changed),
        scratch_test(a_repacked_schedule_is_refused),
        scratch_test(every_truncation_is_noticed),
        scratch_test(every_flipped_bit_is_noticed_on_opening),
        scratch_test(a_wrong_manifest_says_what_is_wrong),
        scratch_test(a_manifest_past_a_limit_is_refused),
        scratch_test(a_zip_of_many_entries_is_refused),
        scratch_test(an_entry_that_leads_outside_is_refused),
        scratch_test(a_wrong_record_says_what_is_wrong),
        scratch_test(wrong_frames_are_refused),
        scratch_test(whatever_is_read_lies_within_the_tables),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
