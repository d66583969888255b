/* Rewriting class files, folders and jars ahead of time. */
#include "common/input_file.h"
#include "common/memory.h"
#include "rewriter/offline.h"
#include "rewriter/original.h"
#include "tests/support/files.h"
#include "tests/support/jar.h"
#include "tests/support/jdk.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

static const char source[] =
    "class Account { volatile int state; int plain; synchronized void touch() { plain++; } }\n"
    "class UsesVolatile { int get(Account account) { return account.state; } }\n"
    "class UsesPlain { int get(Account account) { return account.plain; } }\n"
    "class UsesJdk { int get(java.io.StreamTokenizer tokens) { return tokens.ttype; } }\n";

/* Account comes last, so that its users are rewritten before it has been seen. */
enum sample_index {
    USES_PLAIN,
    USES_VOLATILE,
    USES_JDK,
    ACCOUNT
};

static struct sample {
    const char *file;
    bool has_point;
    uint8_t *bytes;
    size_t size;
} samples[] = {
    [USES_PLAIN] = {.file = "UsesPlain.class"},
    [USES_VOLATILE] = {.file = "UsesVolatile.class", .has_point = true},
    [USES_JDK] = {.file = "UsesJdk.class"},
    [ACCOUNT] = {.file = "Account.class", .has_point = true},
};

static int compile_samples(void **unused)
{
    char *javac = jdk_tool(jdk_list(), "javac");
    struct process compiler;
    void *state;

    (void)unused;
    assert_int_equal(scratch_setup(&state), 0);
    file_write_text(scratch_path(&state, "Samples.java"), source);
    compiler = PROCESS_RUN(javac, scratch_path(&state, "Samples.java"));
    process_assert_status(&compiler, 0);
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        samples[i].bytes = file_read(scratch_path(&state, "%s", samples[i].file), &samples[i].size);
    process_free(&compiler);
    free(javac);
    return scratch_teardown(&state);
}

static void write_sample(const char *path, enum sample_index index)
{
    file_write(path, samples[index].bytes, samples[index].size);
}

static zip_t *start_sample_jar(const char *path, const char *prefix)
{
    zip_t *jar = jar_create(path);

    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        char *name = memory_format("%s%s", prefix, samples[i].file);

        jar_add(jar, name, samples[i].bytes, samples[i].size, ZIP_CM_DEFLATE);
        free(name);
    }
    return jar;
}

static struct offline_result rewrite_with(void **state, const char *in, const char *out,
                                          const char *java_home)
{
    struct offline_options options = {.java_home = java_home};
    struct offline_result result;
    struct error error;

    if (!offline_rewrite(scratch_path(state, "%s", in), scratch_path(state, "%s", out), &options, &result,
                         &error))
        fail_msg("%s", error.message);
    return result;
}

static struct offline_result rewrite(void **state, const char *in, const char *out)
{
    return rewrite_with(state, in, out, jdk_list()->home);
}

/* Checks the counts of a result, and frees it. */
static void assert_counts(struct offline_result result, size_t rewritten, size_t copied, size_t warnings)
{
    assert_int_equal(result.rewritten, rewritten);
    assert_int_equal(result.copied, copied);
    assert_int_equal(result.warnings.count, warnings);
    assert_true(result.classes >= rewritten && result.sites >= rewritten);
    offline_result_free(&result);
}

static size_t count_files(void **state)
{
    glob_t found = {0};
    size_t count = glob(scratch_path(state, "*"), 0, NULL, &found) == 0 ? found.gl_pathc : 0;

    globfree(&found);
    return count;
}

/* A failure also leaves nothing behind. */
static void assert_refused(void **state, const char *in, const char *out, const char *message)
{
    struct offline_options options = {.java_home = scratch_path(state, "no-jdk")};
    size_t before = count_files(state);
    struct offline_result result;
    struct error error;

    assert_false(offline_rewrite(scratch_path(state, "%s", in), scratch_path(state, "%s", out), &options,
                                 &result, &error));
    assert_contains(error.message, message);
    assert_int_equal(count_files(state), before);
    offline_result_free(&result);
}

/* Checks what became of a sample, and frees the bytes. */
static void assert_output_of(const struct sample *sample, uint8_t *bytes, size_t size)
{
    size_t original_size = size;
    const uint8_t *original = original_find(bytes, size, &original_size);

    assert_int_equal(original != NULL, sample->has_point);
    assert_int_equal(memmem(bytes, size, REWRITER_BRIDGE, strlen(REWRITER_BRIDGE)) != NULL,
                     sample->has_point);
    assert_int_equal(original_size, sample->size);
    assert_memory_equal(original ? original : bytes, sample->bytes, sample->size);
    free(bytes);
}

static void assert_same_files(const char *one, const char *other)
{
    struct process comparison = PROCESS_RUN("diff", "-r", one, other);

    process_assert_status(&comparison, 0);
    process_free(&comparison);
}

static void a_class_carries_its_original(void **state)
{
    char *javap = jdk_tool(jdk_list(), "javap");
    struct process listing;
    uint8_t *bytes;
    size_t size;

    write_sample(scratch_path(state, "Account.class"), ACCOUNT);
    assert_counts(rewrite(state, "Account.class", "Out.class"), 1, 0, 0);
    bytes = file_read(scratch_path(state, "Out.class"), &size);
    assert_output_of(&samples[ACCOUNT], bytes, size);
    assert_int_equal(count_files(state), 2);

    listing = PROCESS_RUN(javap, "-v", scratch_path(state, "Out.class"));
    process_assert_status(&listing, 0);
    assert_contains(listing.out, "reweave.Original: length");
    assert_contains(listing.out, "monitorenter");
    process_free(&listing);
    free(javap);
}

static void no_part_of_a_class_passes_for_one_with_an_original(void **state)
{
    size_t size, ignored;
    uint8_t *bytes;

    write_sample(scratch_path(state, "Account.class"), ACCOUNT);
    assert_counts(rewrite(state, "Account.class", "Account.class"), 1, 0, 0);
    bytes = file_read(scratch_path(state, "Account.class"), &size);
    for (size_t length = 0; length < size; length++)
        assert_null(original_find(bytes, length, &ignored));
    for (size_t length = 0; length <= samples[ACCOUNT].size; length++)
        assert_null(original_find(bytes + size - length, length, &ignored));
    free(bytes);
}

static void a_folder_keeps_its_layout(void **state)
{
    struct stat status;

    for (size_t i = 0; i < COUNT_OF(samples); i++)
        write_sample(scratch_path(state, "in/deep/%s", samples[i].file), i);
    file_write_text(scratch_path(state, "in/run.sh"), "text");
    assert_int_equal(chmod(scratch_path(state, "in/run.sh"), S_IRWXU), 0);
    assert_int_equal(mkdir(scratch_path(state, "in/empty"), S_IRWXU), 0);
    assert_int_equal(mkdir(scratch_path(state, "out"), S_IRWXU), 0);

    assert_counts(rewrite(state, "in/", "out/"), 2, 1, 0);
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        size_t size;
        uint8_t *bytes = file_read(scratch_path(state, "out/deep/%s", samples[i].file), &size);

        assert_output_of(&samples[i], bytes, size);
    }
    assert_same_files(scratch_path(state, "in/run.sh"), scratch_path(state, "out/run.sh"));
    assert_int_equal(stat(scratch_path(state, "out/run.sh"), &status), 0);
    assert_true(status.st_mode & S_IXUSR);
    assert_true(file_exists(scratch_path(state, "out/empty")));
}

static void the_output_may_lie_inside_the_input(void **state)
{
    write_sample(scratch_path(state, "in/Account.class"), ACCOUNT);
    assert_counts(rewrite(state, "in", "in/out"), 1, 0, 0);
    assert_true(file_exists(scratch_path(state, "in/out/Account.class")));
    assert_false(file_exists(scratch_path(state, "in/out/out")));
}

static void links_in_a_folder_are_followed(void **state)
{
    write_sample(scratch_path(state, "elsewhere/Account.class"), ACCOUNT);
    assert_int_equal(mkdir(scratch_path(state, "in"), S_IRWXU), 0);
    assert_int_equal(symlink("../elsewhere", scratch_path(state, "in/link")), 0);
    assert_counts(rewrite(state, "in", "out"), 1, 0, 0);

    assert_int_equal(symlink(".", scratch_path(state, "in/loop")), 0);
    assert_refused(state, "in", "again", "in/loop: a link to a folder that holds it");
}

static void a_jar_keeps_its_other_entries(void **state)
{
    zip_t *jar = start_sample_jar(scratch_path(state, "in.jar"), "BOOT-INF/classes/");
    char *text;

    jar_add_text(jar, "docs/", "");
    jar_add_text(jar, "docs/a..b.txt", "notes");
    jar_finish(jar);

    assert_counts(rewrite(state, "in.jar", "out.jar"), 2, 1, 0);
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        char *name = memory_format("BOOT-INF/classes/%s", samples[i].file);
        size_t size;
        uint8_t *bytes = jar_read(scratch_path(state, "out.jar"), name, &size);

        assert_output_of(&samples[i], bytes, size);
        free(name);
    }
    text = jar_read(scratch_path(state, "out.jar"), "docs/a..b.txt", NULL);
    assert_string_equal(text, "notes");
    free(text);
}

static void rewriting_twice_gives_the_same_jar(void **state)
{
    jar_finish(start_sample_jar(scratch_path(state, "in.jar"), ""));
    assert_counts(rewrite(state, "in.jar", "once.jar"), 2, 0, 0);
    assert_counts(rewrite(state, "once.jar", "twice.jar"), 2, 0, 0);
    assert_same_files(scratch_path(state, "once.jar"), scratch_path(state, "twice.jar"));
}

static void a_field_of_an_unknown_class_is_hooked_in_case(void **state)
{
    uint8_t *bytes;
    size_t size;

    write_sample(scratch_path(state, "in/UsesPlain.class"), USES_PLAIN);
    assert_counts(rewrite(state, "in", "alone"), 1, 0, 0);

    write_sample(scratch_path(state, "alone/Account.class"), ACCOUNT);
    assert_counts(rewrite(state, "alone", "together"), 1, 0, 0);
    bytes = file_read(scratch_path(state, "together/UsesPlain.class"), &size);
    assert_output_of(&samples[USES_PLAIN], bytes, size);
}

static void the_jdk_comes_from_the_environment(void **state)
{
    char *path = memory_string(getenv("PATH"));
    struct offline_result result;

    write_sample(scratch_path(state, "UsesJdk.class"), USES_JDK);
    setenv("PATH", scratch_path(state, "bin"), true);
    setenv("JAVA_HOME", jdk_list()->home, true);
    assert_counts(rewrite_with(state, "UsesJdk.class", "Out.class", NULL), 0, 0, 0);

    unsetenv("JAVA_HOME");
    result = rewrite_with(state, "UsesJdk.class", "Out.class", NULL);
    assert_int_equal(result.warnings.count, 1);
    assert_contains(result.warnings.items[0], "JAVA_HOME");
    offline_result_free(&result);

    assert_int_equal(mkdir(scratch_path(state, "bin"), S_IRWXU), 0);
    assert_int_equal(symlink(jdk_list()->java, scratch_path(state, "bin/java")), 0);
    assert_counts(rewrite_with(state, "UsesJdk.class", "Out.class", NULL), 0, 0, 0);
    setenv("PATH", path, true);
    free(path);
}

static void a_signature_is_dropped_with_a_warning(void **state)
{
    static const struct {
        const char *name;
        bool is_kept;
    } entries[] = {{"META-INF/MANIFEST.MF", true}, {"META-INF/KEY.SF", false},   {"META-INF/key.rsa", false},
                   {"META-INF/SIG-KEY", false},    {"META-INF/data/A.SF", true}, {"A.RSA", true}};
    zip_t *jar = start_sample_jar(scratch_path(state, "in.jar"), "");
    struct offline_result result;

    for (size_t i = 0; i < COUNT_OF(entries); i++)
        jar_add_text(jar, entries[i].name, "text");
    jar_finish(jar);

    result = rewrite(state, "in.jar", "out.jar");
    assert_int_equal(result.warnings.count, 1);
    assert_contains(result.warnings.items[0], "signature");
    assert_counts(result, 2, 3, 1);
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        char *text = jar_read(scratch_path(state, "out.jar"), entries[i].name, NULL);

        assert_int_equal(text != NULL, entries[i].is_kept);
        free(text);
    }
}

static void a_nested_jar_is_copied_with_a_warning(void **state)
{
    struct offline_result result;

    JAR_WRITE(scratch_path(state, "in.jar"), "lib/inner.jar", "contents");
    result = rewrite(state, "in.jar", "out.jar");
    assert_int_equal(result.warnings.count, 1);
    assert_contains(result.warnings.items[0], "in.jar!/lib/inner.jar");
    assert_counts(result, 0, 1, 1);
}

static void an_entry_that_leads_outside_is_refused(void **state)
{
    static const char *const names[] = {"../x", "a/../../x", "/x", "a\\..\\..\\x", "a/.."};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        JAR_WRITE(scratch_path(state, "in.jar"), names[i], "text");
        assert_refused(state, "in.jar", "out.jar", "leads outside the jar");
    }
}

static void a_decompression_bomb_is_refused(void **state)
{
    enum {
        PARTS = 5,
        PART_SIZE = INPUT_FILE_LIMIT / 4
    };
    zip_t *jar = jar_create(scratch_path(state, "in.jar"));
    void *zeros = memory_new(PART_SIZE, 1);

    for (int i = 0; i < PARTS; i++)
        jar_add(jar, (char[]){'a' + i, '\0'}, zeros, PART_SIZE, ZIP_CM_DEFLATE);
    jar_finish(jar);
    free(zeros);
    assert_refused(state, "in.jar", "out.jar", "decompression bomb");
}

/* Writes a jar of one class, and changes one byte of the entry's header in both of its copies. */
static void write_jar_with_false_header(const char *path, size_t local_offset)
{
    enum {
        CENTRAL_SHIFT = 2
    };
    zip_t *jar = jar_create(path);
    uint8_t *bytes, *central;
    size_t size;

    jar_add(jar, "Account.class", samples[ACCOUNT].bytes, samples[ACCOUNT].size, ZIP_CM_DEFLATE);
    jar_finish(jar);
    bytes = file_read(path, &size);
    central = memmem(bytes, size, "PK\1\2", strlen("PK\1\2"));
    assert_non_null(central);
    central[local_offset + CENTRAL_SHIFT] = --bytes[local_offset];
    file_write(path, bytes, size);
    free(bytes);
}

static void an_entry_that_belies_its_header_is_refused(void **state)
{
    enum {
        CHECKSUM_OFFSET = 14,
        SIZE_OFFSET = 22
    };

    write_jar_with_false_header(scratch_path(state, "in.jar"), CHECKSUM_OFFSET);
    assert_refused(state, "in.jar", "out.jar", "in.jar!/Account.class: the entry is damaged");
    write_jar_with_false_header(scratch_path(state, "in.jar"), SIZE_OFFSET);
    assert_refused(state, "in.jar", "out.jar", "in.jar!/Account.class: the entry is damaged");
}

static void a_malformed_class_is_named_and_the_old_output_stays(void **state)
{
    zip_t *jar = start_sample_jar(scratch_path(state, "in.jar"), "");
    char *text;

    jar_add(jar, "p/Broken.class", samples[ACCOUNT].bytes, samples[ACCOUNT].size / 2, ZIP_CM_DEFLATE);
    jar_finish(jar);
    file_write_text(scratch_path(state, "out.jar"), "old");
    assert_refused(state, "in.jar", "out.jar", "in.jar!/p/Broken.class: ");
    text = file_read(scratch_path(state, "out.jar"), NULL);
    assert_string_equal(text, "old");
    free(text);

    for (size_t size = 0; size < samples[ACCOUNT].size; size++) {
        file_write(scratch_path(state, "in/Cut.class"), samples[ACCOUNT].bytes, size);
        assert_refused(state, "in", "out", "in/Cut.class: ");
    }
}

static void unusable_inputs_are_refused(void **state)
{
    file_write_text(scratch_path(state, "empty.jar"), "");
    file_write_text(scratch_path(state, "text.jar"), "neither a class file nor a jar");
    assert_int_equal(mkfifo(scratch_path(state, "pipe"), S_IRWXU), 0);
    assert_refused(state, "missing.jar", "out", "missing.jar: No such file");
    assert_refused(state, "empty.jar", "out", "empty.jar: the file is empty");
    assert_refused(state, "text.jar", "out", "text.jar: cannot be read as a class file or a jar");
    assert_refused(state, "pipe", "out", "pipe: not a class file");
    assert_refused(state, ".", "out", "pipe: neither a file nor a folder");
}

static void unusable_outputs_are_refused(void **state)
{
    write_sample(scratch_path(state, "in/Account.class"), ACCOUNT);
    assert_int_equal(mkfifo(scratch_path(state, "pipe"), S_IRWXU), 0);
    assert_refused(state, "in", "in", "not an empty folder");
    assert_refused(state, "in/Account.class", "in", "not a regular file");
    assert_refused(state, "in/Account.class", "pipe", "not a regular file");
    assert_refused(state, "in/Account.class", "missing/Out.class", "missing/Out.class: No such file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_class_carries_its_original),
        scratch_test(no_part_of_a_class_passes_for_one_with_an_original),
        scratch_test(a_folder_keeps_its_layout),
        scratch_test(the_output_may_lie_inside_the_input),
        scratch_test(links_in_a_folder_are_followed),
        scratch_test(a_jar_keeps_its_other_entries),
        scratch_test(rewriting_twice_gives_the_same_jar),
        scratch_test(a_field_of_an_unknown_class_is_hooked_in_case),
        scratch_test(the_jdk_comes_from_the_environment),
        scratch_test(a_signature_is_dropped_with_a_warning),
        scratch_test(a_nested_jar_is_copied_with_a_warning),
        scratch_test(an_entry_that_leads_outside_is_refused),
        scratch_test(a_decompression_bomb_is_refused),
        scratch_test(an_entry_that_belies_its_header_is_refused),
        scratch_test(a_malformed_class_is_named_and_the_old_output_stays),
        scratch_test(unusable_inputs_are_refused),
        scratch_test(unusable_outputs_are_refused),
    };

    return cmocka_run_group_tests(tests, compile_samples, NULL);
}
