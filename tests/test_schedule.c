/* Writing schedules and reading them back. */
#include "tests/support/records.h"

#include "common/memory.h"
#include "schedules/limits.h"
#include "schedules/manifest_fields.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"

#include <dirent.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define ONLY_RECORD SWITCH(THREAD_MAIN, 1, SITE_NONE, THREAD_NONE)

static struct manifest manifest_with(uint32_t threads, uint32_t sites)
{
    struct manifest manifest = {0};
    struct site site = site_builtin(SITE_READ);

    for (uint32_t i = 0; i < threads; i++)
        manifest_add_thread(&manifest, i ? i - 1 : THREAD_NONE, "worker");
    for (uint32_t i = 0; i < sites; i++)
        manifest_add_site(&manifest, &site);
    return manifest;
}

static void write_smallest(const char *path)
{
    struct manifest manifest = manifest_with(1, 0);

    records_write(path, &manifest, &ONLY_RECORD, 1);
    manifest_free(&manifest);
}

static struct stat status_of(const char *path)
{
    struct stat status;

    assert_int_equal(lstat(path, &status), 0);
    return status;
}

static int count_files(void **state)
{
    DIR *folder = opendir(scratch_path(state, "."));
    int count = 0;

    assert_non_null(folder);
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    if (folder)
        closedir(folder);
    return count;
}

static void every_field_survives(void **state)
{
    const char *path = scratch_path(state, "a.rws");
    const struct site site = {.kind = SITE_WRITE,
                              .hash = 0xfedcba98,
                              .line = 12,
                              .class_name = "p/Bank",
                              .method_name = "audit",
                              .source_file = "Bank.java",
                              .owner = "p/Account",
                              .member = "balance",
                              .descriptor = "J",
                              .is_static = true};
    struct manifest given = {
        .directory = memory_string("/srv/my app"),
        .java_version = memory_string("17.0.1"),
        .processors = 8,
        .seed = UINT64_MAX,
        .outcome = OUTCOME_DEADLOCK,
        .exit_status = -1,
        .cut_short = memory_string("null"),
        .milliseconds = 1234,
    };
    struct error error;

    string_list_add(&given.command, "/usr/bin/java");
    string_list_add(&given.command, "");
    string_list_add(&given.include, "a.*");
    string_list_add(&given.exclude, "*b");
    string_list_add(&given.fields, "c.D.e");
    manifest_add_thread(&given, THREAD_NONE, "main");
    manifest_add_thread(&given, THREAD_MAIN, "worker");
    manifest_add_class(&given, "p/Bank", 0x8000000000000001, "00000000000000ff0");
    manifest_add_exception(&given, 1, "java.lang.Error: two\nlines");
    site_id id = manifest_add_site(&given, &site);
    const struct record records[] = {VALUE(0, 2, id, 5), SWITCH(0, 3, id, 1), SWITCH(1, 4, 0, THREAD_NONE)};
    records_write(path, &given, records, COUNT_OF(records));
    manifest_free(&given);

    struct schedule_reader *reader = schedule_open(path, &error);
    assert_works(reader);
    const struct manifest *read = schedule_manifest(reader);
    assert_int_equal(read->command.count, 2);
    assert_string_equal(read->command.items[1], "");
    assert_string_equal(read->directory, "/srv/my app");
    assert_string_equal(read->java_version, "17.0.1");
    assert_int_equal(read->processors, 8);
    assert_int_equal(read->seed, UINT64_MAX);
    assert_string_equal(read->include.items[0], "a.*");
    assert_string_equal(read->exclude.items[0], "*b");
    assert_string_equal(read->fields.items[0], "c.D.e");
    assert_int_equal(read->outcome, OUTCOME_DEADLOCK);
    assert_int_equal(read->exit_status, -1);
    assert_string_equal(read->cut_short, "null");
    assert_int_equal(read->milliseconds, 1234);
    assert_int_equal(read->events, 7);
    assert_int_equal(read->switches, 2);
    assert_int_equal(read->values, 1);
    assert_int_equal(read->threads[0].parent, THREAD_NONE);
    assert_int_equal(read->threads[1].parent, THREAD_MAIN);
    assert_int_equal(read->threads[1].events, 4);
    assert_int_equal(read->classes[0].hash, 0x8000000000000001);
    assert_int_equal(read->exceptions[0].thread, 1);
    assert_string_equal(read->exceptions[0].description, "java.lang.Error: two\nlines");

    assert_int_equal(read->site_count, SITE_FIRST_REWRITTEN + 1);
    assert_int_equal(read->sites[SITE_PARK].hash, site_builtin(SITE_PARK).hash);
    char *description = site_describe(&read->sites[id]);
    assert_string_equal(description, "write of p.Account.balance at p.Bank.audit(Bank.java:12)");
    free(description);
    assert_int_equal(read->sites[id].hash, site.hash);
    assert_string_equal(read->sites[id].descriptor, "J");
    assert_true(read->sites[id].is_static);
    assert_false(read->sites[id].is_unresolved);
    schedule_close(reader);
}

static void any_bytes_survive_as_a_string(void **state)
{
    static const char *const awkward[] = {"null",
                                          "~",
                                          "- a: [",
                                          "100%",
                                          "%41\xff",
                                          "\xc0\x80",
                                          "\xed\xa0\xbe\xed\xb7\xb5",
                                          "\xef\xbb\xbf",
                                          "\xef\xbf\xbe",
                                          "\xf4\x8f\xbf\xbf",
                                          "\xf4\x90\x80\x80",
                                          " \xc2\x85 ",
                                          "\xe2\x80\xa8"};
    const char *path = scratch_path(state, "a.rws");
    struct manifest given = {0};
    struct dice dice = {.seed = 1};
    struct error error;
    char noise[30];

    for (size_t i = 0; i < 20000; i++)
        manifest_add_thread(&given, THREAD_NONE,
                            i < COUNT_OF(awkward) ? awkward[i] : dice_text(&dice, noise, sizeof noise));
    /* This has the most escapes that a string can. */
    char *longest = memset(memory_new(LIMIT_STRING_BYTES + 1, 1), '\1', LIMIT_STRING_BYTES);
    manifest_add_thread(&given, THREAD_NONE, longest);
    free(longest);
    records_write(path, &given, &ONLY_RECORD, 1);

    struct schedule_reader *reader = schedule_open(path, &error);
    assert_works(reader);
    assert_int_equal(schedule_manifest(reader)->thread_count, given.thread_count);
    assert_null(schedule_manifest(reader)->cut_short);
    for (size_t i = 0; i < given.thread_count; i++)
        assert_string_equal(schedule_manifest(reader)->threads[i].name, given.threads[i].name);
    schedule_close(reader);
    manifest_free(&given);
}

static struct record *random_records(struct dice *dice, size_t count, uint32_t threads, uint32_t sites)
{
    struct record *records = memory_new(count, sizeof *records);
    uint64_t *events = memory_new(threads, sizeof *events);
    uint32_t thread = THREAD_MAIN;

    for (size_t i = 0; i < count; i++) {
        site_id site = dice_below(dice, 2) ? dice_below(dice, SITE_KIND_COUNT)
                                           : SITE_FIRST_REWRITTEN + dice_below(dice, sites);

        events[thread] += dice_below(dice, 1U << dice_below(dice, 22));
        if (i + 1 < count && dice_below(dice, 2)) {
            records[i] = VALUE(thread, events[thread]++, site, dice_value(dice));
            continue;
        }
        records[i] =
            SWITCH(thread, events[thread], site, i + 1 < count ? dice_below(dice, threads) : THREAD_NONE);
        records[i].has_check = dice_below(dice, 2);
        records[i].check = progress_check(dice_word(dice));
        thread = records[i].next;
    }
    free(events);
    return records;
}

static void any_records_survive(void **state)
{
    /* Those about 65,536 end at the edge of a block. */
    static const size_t counts[] = {1, 2, 100, 5000, 65535, 65536, 65537, 200000};
    const char *path = scratch_path(state, "a.rws");

    for (size_t run = 0; run < COUNT_OF(counts); run++) {
        struct dice dice = {.seed = run};
        uint32_t threads = 1 + dice_below(&dice, 1 << 2 * run), sites = 1 + dice_below(&dice, 1000);
        struct manifest manifest = manifest_with(threads, sites);
        struct record *records = random_records(&dice, counts[run], threads, sites), record;
        struct error error;

        records_write(path, &manifest, records, counts[run]);
        struct schedule_reader *reader = schedule_open(path, &error);
        assert_works(reader);
        for (size_t i = 0; i < counts[run]; i++) {
            assert_works(schedule_next(reader, &record, &error));
            records_assert_equal(&record, &records[i]);
        }
        assert_false(schedule_next(reader, &record, &error));
        schedule_close(reader);
        manifest_free(&manifest);
        free(records);
    }
}

static void clocks_and_repeated_hashes_are_small(void **state)
{
    enum {
        COUNT = 90000,
        OBJECTS = 200
    };
    const char *path = scratch_path(state, "a.rws");
    struct manifest manifest = manifest_with(1, 0);
    struct record *records = memory_new(COUNT + 1, sizeof *records);
    int64_t nanos = INT64_C(1) << 50, millis = INT64_C(1800000000000);
    struct dice dice = {.seed = 1};

    for (uint64_t i = 0; i < COUNT; i += 3) {
        records[i] = VALUE(0, i, SITE_NANO_TIME, nanos += dice_below(&dice, 1000));
        records[i + 1] = VALUE(0, i + 1, SITE_WALL_TIME, millis += dice_below(&dice, 2));
        records[i + 2] =
            VALUE(0, i + 2, SITE_IDENTITY_HASH, (int64_t)(random_mix(0, dice_below(&dice, OBJECTS)) >> 33));
    }
    records[COUNT] = SWITCH(0, COUNT, 0, THREAD_NONE);
    records_write(path, &manifest, records, COUNT + 1);
    assert_in_range(status_of(path).st_size, 1, COUNT * 3 / 2);
    manifest_free(&manifest);
    free(records);
}

static void records_that_could_not_be_read_are_not_written(void **state)
{
    const struct {
        struct record records[2];
        const char *cause;
    } cases[] = {
        {{SWITCH(1, 1, 0, 0), ONLY_RECORD}, "comes in the turn of thread 0"},
        {{SWITCH(0, 2, 0, 0), ONLY_RECORD}, "go from 2 to 1"},
        {{VALUE(0, 1, SITE_VALUE, 0), ONLY_RECORD}, "before the event that its last value is for"},
        {{ONLY_RECORD, ONLY_RECORD}, "follows the last"},
        {{SWITCH(0, 1, 0, 1), SWITCH(1, 1, 0, 0)}, "do not end"},
        {{SWITCH(0, 1, 0, 2), SWITCH(2, 1, 0, THREAD_NONE)}, "thread 2, which the manifest lacks"},
        {{SWITCH(0, 1, 0, LIMIT_THREADS), ONLY_RECORD}, "past the limit"},
        {{VALUE(0, 0, SITE_FIRST_REWRITTEN, 0), ONLY_RECORD}, "site 64, which the manifest lacks"},
        {{VALUE(0, 0, SITE_FIRST_REWRITTEN - 1, 0), ONLY_RECORD}, "reserved"},
    };
    const char *path = scratch_path(state, "a.rws");
    struct manifest manifest = manifest_with(2, 0);

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error, later;
        struct schedule_writer *writer = schedule_create(path, &error);

        assert_works(writer);
        bool is_appended = schedule_append(writer, &cases[i].records[0], &error) &&
                           schedule_append(writer, &cases[i].records[1], &error);
        assert_false(schedule_finish(writer, &manifest, is_appended ? &error : &later));
        assert_contains(error.message, path);
        assert_contains(error.message, cases[i].cause);
        assert_int_equal(count_files(state), 0);
    }
    manifest_free(&manifest);
}

static void a_file_is_replaced_only_by_a_whole_and_private_one(void **state)
{
    const char *path = scratch_path(state, "a.rws");
    struct error error;

    file_write_text(path, "old");
    assert_int_equal(chmod(path, 0644), 0);
    struct schedule_writer *writer = schedule_create(path, &error);
    assert_works(writer && schedule_append(writer, &ONLY_RECORD, &error));
    assert_int_equal(count_files(state), 1);
    schedule_abandon(writer);
    assert_int_equal(status_of(path).st_size, strlen("old"));

    write_smallest(path);
    assert_works(schedule_check(path, &error));
    assert_int_equal(status_of(path).st_mode, S_IFREG | 0600);
    assert_int_equal(count_files(state), 1);
}

static void only_regular_files_are_replaced(void **state)
{
    const char *pipe = scratch_path(state, "pipe"), *link = scratch_path(state, "link");
    const char *target = scratch_path(state, "target");
    struct error error;

    assert_int_equal(mkfifo(pipe, 0600), 0);
    assert_null(schedule_create(pipe, &error));
    assert_contains(error.message, "not a regular file");
    assert_null(schedule_create(scratch_path(state, "missing/a.rws"), &error));
    assert_contains(error.message, "missing/a.rws: cannot write");

    file_write_text(target, "old");
    assert_int_equal(symlink(target, link), 0);
    write_smallest(link);
    assert_true(S_ISLNK(status_of(link).st_mode));
    assert_works(schedule_check(target, &error));
}

static void a_limit_on_file_size_is_an_error_and_not_a_signal(void **state)
{
    enum {
        COUNT = 100000
    };
    struct manifest manifest = manifest_with(2, 1);
    struct record *records = random_records(&(struct dice){0}, COUNT, 2, 1);
    struct rlimit usual;

    records_write(scratch_path(state, "a.rws"), &manifest, records, COUNT);
    rlim_t size = (rlim_t)status_of(scratch_path(state, "a.rws")).st_size;
    getrlimit(RLIMIT_FSIZE, &usual);
    for (rlim_t lack = 1; lack <= size; lack *= 8) {
        struct error error;
        struct schedule_writer *writer = schedule_create(scratch_path(state, "a.rws"), &error);
        size_t count = 0;

        setrlimit(RLIMIT_FSIZE, &(struct rlimit){size - lack, usual.rlim_max});
        while (count < COUNT && schedule_append(writer, &records[count], &error))
            count++;
        bool is_finished = schedule_finish(writer, &manifest, count == COUNT ? &error : &(struct error){0});
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_false(is_finished);
        assert_contains(error.message, "File too large");
        assert_int_equal(count_files(state), 1);
    }
    manifest_free(&manifest);
    free(records);
}

static void assert_specifies_fields(const char *specification, const struct field *fields)
{
    for (; fields->key; fields++) {
        char *key = memory_format("`%s`", fields->key);

        if (!strstr(specification, key))
            fail_msg("docs/format.md lacks the manifest's %s", key);
        free(key);
        if (fields->table)
            assert_specifies_fields(specification, fields->table->columns);
    }
}

/* Records store the built-in sites by number, so renumbering the kinds changes the format. */
static void the_specification_lists_every_field_and_kind(void **state)
{
    char *specification = file_read("docs/format.md", NULL);

    (void)state;
    assert_specifies_fields(specification, manifest_fields);
    for (enum site_kind kind = 0; kind < SITE_KIND_COUNT; kind++) {
        char *cells = memory_format("| %u | `%s` |", kind, site_kind_name(kind));

        if (!strstr(specification, cells))
            fail_msg("docs/format.md lacks the built-in site %s", cells);
        free(cells);
    }
    free(specification);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(every_field_survives),
        scratch_test(any_bytes_survive_as_a_string),
        scratch_test(any_records_survive),
        scratch_test(clocks_and_repeated_hashes_are_small),
        scratch_test(records_that_could_not_be_read_are_not_written),
        scratch_test(a_file_is_replaced_only_by_a_whole_and_private_one),
        scratch_test(only_regular_files_are_replaced),
        scratch_test(a_limit_on_file_size_is_an_error_and_not_a_signal),
        cmocka_unit_test(the_specification_lists_every_field_and_kind),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
