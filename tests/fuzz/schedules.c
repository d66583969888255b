#include "tests/fuzz/targets.h"

#include "common/memory.h"
#include "locks/profile.h"
#include "page/page.h"
#include "report/perfetto.h"
#include "report/step_listing.h"
#include "schedules/archive.h"
#include "schedules/block.h"
#include "schedules/journal.h"
#include "schedules/limits.h"
#include "schedules/manifest_yaml.h"
#include "story/story.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/records.h"
#include "tests/support/sample_run.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#define INPUT "input"
#define OUTPUT "output.rws"
#define SAMPLE "sample.rws"

enum {
    /* The size of a new journal. Its seed leaves out the zeros at the end. */
    JOURNAL_BYTES = 64 << 10,
    SAMPLE_THREADS = 3,
    SAMPLE_TURNS = 24,
    SAMPLE_STEPS = 40,
};

/* That of SAMPLE, against which the other entries are read. */
static struct manifest sample;

/* ext4 flushes a file that is emptied and written again. */
static void write_input(const void *bytes, size_t size)
{
    unlink(INPUT);
    file_write(INPUT, bytes, size);
}

static void *compress_frame(const uint8_t *bytes, size_t *size)
{
    size_t room = ZSTD_compressBound(*size);
    void *frame = memory_new(room, 1);

    *size = ZSTD_compress(frame, room, bytes, *size, 1);
    return frame;
}

/* Seeds */

static void log_turns(struct journal *journal)
{
    const struct site site = {.kind = SITE_READ,
                              .class_name = "p/A",
                              .method_name = "m",
                              .source_file = "A.java",
                              .owner = "p/B",
                              .member = "x",
                              .descriptor = "I"};
    struct journal_thread *threads[SAMPLE_THREADS];
    struct dice dice = {0};

    journal_site(journal, SITE_FIRST_REWRITTEN, &site);
    for (uint32_t i = 0; i < SAMPLE_THREADS; i++)
        threads[i] = journal_add_thread(journal, i ? THREAD_MAIN : THREAD_NONE, "thread \xff");
    for (uint64_t ticket = 1; ticket <= SAMPLE_TURNS; ticket++) {
        struct journal_thread *thread = threads[dice_below(&dice, SAMPLE_THREADS)];
        uint64_t *progress = journal_thread_state(thread);

        journal_turn(thread, ticket, *progress, SITE_FIRST_REWRITTEN);
        journal_value(thread, (*progress)++, SITE_FIRST_REWRITTEN, dice_value(&dice));
        journal_payload(thread, (*progress)++, "in", 2);
    }
}

/* Leaves a journal as INPUT, and its schedule as SAMPLE. */
static void write_recording(void)
{
    char *words[] = {"/bin/java", "a: b", NULL};
    const struct manifest start = {
        .command = {.items = words, .count = 2}, .directory = "/", .java_version = "17"};
    struct error error;

    unlink(INPUT);
    struct journal *journal = journal_create(INPUT, &start, &error);

    assert_works(journal);
    log_turns(journal);
    journal_class(journal, "p/A", 1, "");
    journal_exception(journal, 1, "java.lang.Error: \"x\"\n");
    journal_set_complete(journal);
    journal_close(journal);
    assert_works(journal_convert(INPUT, SAMPLE, 0, &error));
}

static void write_views_sample(void)
{
    struct span spans[] = {{SPAN_ON_CPU, 1, 5, 7, 0, THREAD_NONE}, {SPAN_PARK, 2, 9, 4, 1, 1}};

    sample_run_write(SAMPLE, &(struct sample_run){.workers = SAMPLE_THREADS,
                                                  .steps = SAMPLE_STEPS,
                                                  .spans = {.items = spans, .count = COUNT_OF(spans)}});
}

/* Also reads `sample`. */
static void seed_entry(const char *name)
{
    struct error error;
    struct archive_reader *archive = archive_open(SAMPLE, &error);
    uint64_t version;
    size_t size;

    assert_works(archive);
    char *bytes = archive_read_manifest(archive, &size, &error);

    manifest_free(&sample);
    assert_works(bytes && manifest_from_yaml(bytes, size, &sample, &version, &error));
    if (strcmp(name, ARCHIVE_MANIFEST) != 0) {
        char *frames = archive_read_entry(archive, name, LIMIT_BLOCK_BYTES, &size, &error);

        assert_works(frames);
        bytes = memory_resize(bytes, LIMIT_BLOCK_BYTES, 1);
        size = ZSTD_decompress(bytes, LIMIT_BLOCK_BYTES, frames, size);
        assert_false(ZSTD_isError(size));
        free(frames);
    }
    fuzz_add_seed(bytes, size);
    free(bytes);
    archive_close(archive);
}

/* Manifests */

static bool read_manifest(const char *text, size_t size, struct manifest *manifest, struct error *error)
{
    uint64_t version;

    return manifest_from_yaml(text, size, manifest, &version, error) && manifest_check(manifest, error);
}

static bool run_manifest(const uint8_t *bytes, size_t size)
{
    struct manifest manifest = {0}, again = {0};
    struct error error;
    bool ok = read_manifest((const char *)bytes, size, &manifest, &error);

    if (ok) {
        char *text = manifest_to_yaml(&manifest, &size, &error);

        assert_works(text && read_manifest(text, size, &again, &error));
        free(text);
    }
    manifest_free(&again);
    manifest_free(&manifest);
    return ok;
}

static void seed_manifest(void)
{
    write_recording();
    seed_entry(ARCHIVE_MANIFEST);
}

const struct fuzz_target fuzz_manifest = {"manifest", run_manifest, seed_manifest};

/* Records */

static bool run_records(const uint8_t *bytes, size_t size)
{
    struct block_decoder *decoder = block_decoder_new(&sample);
    struct error error;
    struct record record;
    bool ok = block_load(decoder, bytes, size, &error);

    while (ok && !block_is_spent(decoder) && (ok = block_decode(decoder, &record, &error))) {
        assert_true(record.thread < sample.thread_count && record.site < sample.site_count);
        assert_true(record.events <= sample.threads[record.thread].events);
        if (record.bytes)
            assert_true(record.value > 0 && record.value <= bytes + size - record.bytes);
    }
    block_decoder_free(decoder);
    return ok;
}

static void seed_records(void)
{
    write_recording();
    seed_entry(ARCHIVE_RECORDS);
}

const struct fuzz_target fuzz_records = {"records", run_records, seed_records};

/* Whole files, without the digits of their seal */

static bool run_archive(const uint8_t *bytes, size_t size)
{
    struct error error;
    char digits[SEAL_DIGITS + 1];

    write_input(bytes, size);
    int fd = open(INPUT, O_RDWR | O_APPEND | O_CLOEXEC);

    assert_true(archive_seal(fd, size, digits) && write(fd, digits, SEAL_DIGITS) == SEAL_DIGITS);
    close(fd);
    return schedule_check(INPUT, &error);
}

static void seed_archive(void)
{
    size_t size;

    write_recording();
    void *bytes = file_read(SAMPLE, &size);

    fuzz_add_seed(bytes, size - SEAL_DIGITS);
    free(bytes);
}

const struct fuzz_target fuzz_archive = {"archive", run_archive, seed_archive};

/* The kernel's spans */

static bool run_spans(const uint8_t *bytes, size_t size)
{
    void *frame = compress_frame(bytes, &size);
    struct error error;
    struct spans spans;
    bool is_present;

    assert_works(archive_amend(SAMPLE, ARCHIVE_SPANS, frame, size, &error));
    bool ok = spans_load(&spans, &is_present, SAMPLE, &sample, &error);

    for (size_t i = 0; ok && i < spans.count; i++)
        assert_true(spans.items[i].thread < sample.thread_count && spans.items[i].kind < SPAN_KINDS);
    spans_free(&spans);
    free(frame);
    return ok;
}

static void seed_spans(void)
{
    write_views_sample();
    seed_entry(ARCHIVE_SPANS);
}

const struct fuzz_target fuzz_spans = {"spans", run_spans, seed_spans};

/* Timelines, and the views, which rely on what the reader lets through */

static void print_views(const struct terminal *terminal, enum outcome outcome)
{
    const struct view_input input = {
        .name = SAMPLE, .schedule = SAMPLE, .manifest = &sample, .timeline = INPUT, .outcome = outcome};
    const struct string_list none = {0};
    struct error error;
    struct json *json = json_embed(terminal->out);
    struct story story;
    struct lock_profile profile;
    struct page_contents contents = {0};

    if (story_read(&story, INPUT, &sample, outcome, &error)) {
        story_print(terminal, &story, &sample);
        story_add_json(json, &story);
    }
    story_free(&story);
    if (lock_profile_read(&profile, INPUT, &error)) {
        lock_profile_print(terminal, &profile);
        lock_profile_add_json(json, &profile);
    }
    lock_profile_free(&profile);
    step_listing_print(terminal, json, INPUT, (struct step_filter){&none, &none}, &error);
    json_finish(json, &error);
    perfetto_write(terminal->out, &input, &error);
    page_write(terminal->out, &input, &none, &contents, &error);
    sources_free(&contents.sources);
}

static bool is_sound_timeline(const char *path)
{
    struct error error;
    struct timeline_reader *reader = timeline_open(path, &error);

    while (reader && timeline_next(reader))
        continue;
    bool ok = reader && timeline_check(reader, &error);

    timeline_close(reader);
    return ok;
}

static bool run_timeline(const uint8_t *bytes, size_t size)
{
    enum outcome outcome = size % 2 ? OUTCOME_EXCEPTION : OUTCOME_DEADLOCK;
    void *frame = compress_frame(bytes, &size);

    write_input(frame, size);
    free(frame);
    if (!is_sound_timeline(INPUT))
        return false;

    struct terminal terminal = {.out = fopen("/dev/null", "we")};
    print_views(&terminal, outcome);
    fclose(terminal.out);
    return true;
}

static void seed_timeline(void)
{
    write_views_sample();
    seed_entry(ARCHIVE_TIMELINE);
}

const struct fuzz_target fuzz_timeline = {"timeline", run_timeline, seed_timeline};

/* Journals */

static bool run_journal(const uint8_t *bytes, size_t size)
{
    struct error error;

    write_input(bytes, size);
    assert_true(size >= JOURNAL_BYTES || truncate(INPUT, JOURNAL_BYTES) == 0);
    if (!journal_convert(INPUT, OUTPUT, 0, &error))
        return false;
    assert_works(schedule_check(OUTPUT, &error));
    return true;
}

static void seed_journal(void)
{
    size_t size;

    write_recording();
    uint8_t *bytes = file_read(INPUT, &size);

    while (size && !bytes[size - 1])
        size--;
    fuzz_add_seed(bytes, size);
    free(bytes);
}

const struct fuzz_target fuzz_journal = {"journal", run_journal, seed_journal};
