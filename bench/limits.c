/* What it costs to refuse a schedule or a jar that is past a limit, and whether that leaves any file. */
#include "schedules/limits.h"
#include "common/memory.h"
#include "schedules/archive.h"
#include "tests/support/bench.h"
#include "tests/support/files.h"
#include "tests/support/jar.h"
#include "tests/support/records.h"
#include "timeline/layout.h"

#include <glob.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zstd.h>

#define START "format_version: 1\nswitches: 1\n"
#define THREADS "threads:\n  columns: [name, parent, events]\n  rows:\n  - [main, null, 0]\n"
#define THREAD "  - [a-worker-thread-with-a-long-name, 0, 0]\n"

enum {
    REFUSED = 125,
    BOMB_BYTES = 512 << 20,
};

struct bytes {
    char *at;
    size_t size;
};

static void repeat_bytes(struct bytes *bytes, const void *piece, size_t size, size_t count)
{
    bytes->at = memory_resize(bytes->at, bytes->size + size * count, 1);
    for (; count; count--, bytes->size += size)
        memcpy(bytes->at + bytes->size, piece, size);
}

static void repeat(struct bytes *bytes, const char *text, size_t count)
{
    repeat_bytes(bytes, text, strlen(text), count);
}

static struct bytes text_of(const char *start, const char *item, size_t count)
{
    struct bytes text = {0};

    repeat(&text, start, 1);
    repeat(&text, item, count);
    return text;
}

static struct bytes frame_of(const void *bytes, size_t size)
{
    char *frame = memory_new(ZSTD_compressBound(size), 1);

    return (struct bytes){frame, ZSTD_compress(frame, ZSTD_compressBound(size), bytes, size, 1)};
}

static struct bytes bomb(void)
{
    return frame_of(memory_new(BOMB_BYTES, 1), BOMB_BYTES);
}

static void write_schedule(const char *path, struct bytes manifest, struct bytes records)
{
    struct error error;
    struct archive_writer *writer = archive_create(path, &error);

    assert_works(writer && archive_write_records(writer, records.at, records.size, &error) &&
                 archive_finish(writer, manifest.at, manifest.size, &error));
}

static void write_manifest(const char *path, struct bytes manifest)
{
    /* The main thread's last switch. */
    static const uint8_t BLOCK[] = {3, 1, 1, 1, 0x11, 0, 0};

    write_schedule(path, manifest, frame_of(BLOCK, sizeof BLOCK));
}

static void write_with_entry(const char *path, const char *name, struct bytes entry)
{
    struct error error;

    write_manifest(path, text_of(START, THREADS, 1));
    assert_works(archive_amend(path, name, entry.at, entry.size, &error));
}

static void threads(const char *path)
{
    write_manifest(path, text_of(START THREADS, THREAD, LIMIT_THREADS));
}

static void manifest_size(const char *path)
{
    write_manifest(path, text_of(START, "#", LIMIT_MANIFEST_BYTES));
}

static void nesting(const char *path)
{
    write_manifest(path, text_of(START "a: ", "[", LIMIT_MANIFEST_BYTES / 2));
}

/* The most work that a manifest can ask for before it passes a limit. */
static void every_table(const char *path)
{
    struct bytes manifest = text_of(START THREADS, "  - [a, 0, 0]\n", LIMIT_THREADS - 1);

    repeat(&manifest, "sites:\n  columns: [kind, class, method, file, owner, member, descriptor]\n  rows:\n",
           1);
    repeat(&manifest, "  - [read, a, a, a, a, a, a]\n", LIMIT_SITES - SITE_FIRST_REWRITTEN);
    repeat(&manifest, "classes:\n  columns: [name, hash]\n  rows:\n", 1);
    repeat(&manifest, "  - [a, 0]\n", LIMIT_CLASSES);
    repeat(&manifest, "unknown:\n", 1);
    repeat(&manifest, "- a\n", LIMIT_SKIPPED_NODES);
    write_manifest(path, manifest);
}

static void records_bomb(const char *path)
{
    write_schedule(path, text_of(START, THREADS, 1), bomb());
}

static void timeline_bomb(const char *path)
{
    write_with_entry(path, ARCHIVE_TIMELINE, bomb());
}

static void spans_bomb(const char *path)
{
    static const uint8_t EMPTY[] = {ITEM_START, 0, ITEM_END};
    struct bytes timeline = frame_of(EMPTY, sizeof EMPTY);
    struct error error;

    write_with_entry(path, ARCHIVE_SPANS, bomb());
    assert_works(archive_amend(path, ARCHIVE_TIMELINE, timeline.at, timeline.size, &error));
}

static void timeline_tables(const char *path)
{
    static const uint8_t LAST_THREAD[] = {ITEM_START, 0, ITEM_THREAD, 0xff, 0xff, 0x3f, 0};
    static const uint8_t TEXT[] = {ITEM_TEXT, 0};
    struct bytes items = {0};

    repeat_bytes(&items, LAST_THREAD, sizeof LAST_THREAD, 1);
    repeat_bytes(&items, TEXT, sizeof TEXT, TIMELINE_ROWS + 1);
    write_with_entry(path, ARCHIVE_TIMELINE, frame_of(items.at, items.size));
}

static void schedule_escape(const char *path)
{
    write_with_entry(path, "../x", text_of("x", "", 0));
}

static void write_jar(const char *path, const char *name, struct bytes entry)
{
    zip_t *jar = jar_create(path);

    jar_add(jar, name, entry.at, entry.size, ZIP_CM_DEFLATE);
    jar_finish(jar);
}

static void jar_bomb(const char *path)
{
    write_jar(path, "B.class", (struct bytes){memory_new(BOMB_BYTES / 4, 1), BOMB_BYTES / 4});
}

static void jar_escape(const char *path)
{
    write_jar(path, "../x", text_of("x", "", 0));
}

static const struct {
    const char *name;
    void (*write)(const char *path);
    const char *subcommand;
} CASES[] = {
    {"one thread too many", threads, "show"},
    {"a manifest too large", manifest_size, "show"},
    {"a manifest too deep", nesting, "show"},
    {"every table full, then too much", every_table, "show"},
    {"a bomb as the records", records_bomb, "replay"},
    {"a bomb as the timeline", timeline_bomb, "show"},
    {"a bomb as the kernel's spans", spans_bomb, "show --perfetto out"},
    {"a timeline with too many rows", timeline_tables, "show"},
    {"a schedule with ../x", schedule_escape, "show"},
    {"a bomb in a jar", jar_bomb, "rewrite -o out"},
    {"a jar with ../x", jar_escape, "rewrite -o out"},
};

/* In a process of its own, since the command's peak size would otherwise start from ours. */
static void write_apart(void (*write)(const char *path), const char *path)
{
    pid_t child = fork();
    int status;

    if (child == 0) {
        write(path);
        _exit(EXIT_SUCCESS);
    }
    assert_true(waitpid(child, &status, 0) == child && status == 0);
}

static bool is_only_file(const char *path)
{
    glob_t found;
    bool is_only =
        glob("{..,.}/*", GLOB_BRACE, NULL, &found) == 0 && found.gl_pathc == 2 && file_exists(path);

    globfree(&found);
    return is_only;
}

int main(void)
{
    char *command = realpath(TEST_COMMAND, NULL);
    bool all_refused = true;

    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%-33s %6s %6s %6s %6s  %s\n", "Input", "status", "s", "CPU s", "MB", "files left");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        void *scratch;

        assert_int_equal(scratch_setup(&scratch), 0);
        file_write_text(scratch_path(&scratch, "inner/input"), "");
        assert_int_equal(chdir(scratch_path(&scratch, "inner")) || unlink("input"), 0);
        write_apart(CASES[i].write, "input");

        struct bench_run run = bench_run(true, "%s %s input", command, CASES[i].subcommand);
        bool is_clean = is_only_file("input");

        printf("%-33s %6d %6.2f %6.2f %6.0f  %s\n", CASES[i].name, run.status, run.seconds, run.cpu_seconds,
               run.megabytes, is_clean ? "none" : "SOME");
        all_refused &= run.status == REFUSED && is_clean;
        free(run.out);
        scratch_teardown(&scratch);
    }
    free(command);
    return all_refused ? EXIT_SUCCESS : EXIT_FAILURE;
}
