/* Finding class files. Nothing here parses them, so each "class" is a text that says where it lies. */
#include "common/memory.h"
#include "rewriter/class_path.h"
#include "rewriter/runtime_image.h"
#include "tests/support/files.h"
#include "tests/support/jar.h"
#include "tests/support/jdk.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#define MANIFEST "META-INF/MANIFEST.MF"

enum {
    MAJOR_VERSION_LOW_BYTE = 7,
    MAJOR_VERSION_OF_JDK_0 = 44,
    THREADS = 4,
    READS = 200
};

/* The class path of these files within the scratch folder. */
static struct class_path *open_path(void **state, const char *first, const char *second)
{
    char *entries =
        memory_format("%s:%s", scratch_path(state, "%s", first), scratch_path(state, "%s", second));
    struct class_path *path = class_path_new(NULL, entries);

    free(entries);
    return path;
}

static void assert_finds(struct class_path *path, const char *name, const char *expected)
{
    size_t size = 0;
    uint8_t *bytes = class_path_read_program(path, name, &size);

    assert_non_null(bytes);
    assert_int_equal(size, strlen(expected));
    assert_memory_equal(bytes, expected, size);
    free(bytes);
}

static void assert_lacks(struct class_path *path, const char *name)
{
    size_t size;

    assert_null(class_path_read_program(path, name, &size));
}

static void each_jdk_gives_its_own_classes(void **state)
{
    static const char *const names[] = {"java/lang/Thread", "java/util/Map$Entry", "java/sql/Driver"};

    (void)state;
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++) {
        struct class_path *path = class_path_new(jdk->home, NULL);
        size_t size;

        for (size_t i = 0; i < COUNT_OF(names); i++) {
            uint8_t *bytes = class_path_read_jdk(path, names[i], &size);

            assert_non_null(bytes);
            assert_int_equal(bytes[MAJOR_VERSION_LOW_BYTE], MAJOR_VERSION_OF_JDK_0 + jdk->version);
            assert_non_null(memmem(bytes, size, names[i], strlen(names[i])));
            free(bytes);
        }
        assert_null(class_path_read_jdk(path, "java/lang/Missing", &size));
        assert_null(class_path_read_jdk(path, "com/example/Missing", &size));
        assert_null(class_path_read_jdk(path, "Thread", &size));
        assert_lacks(path, "java/lang/Thread");
        class_path_free(path);
    }
}

static void odd_names_are_not_in_the_jdk(void **state)
{
    struct class_path *path = class_path_new(jdk_list()->home, NULL);
    size_t size;

    (void)state;
    assert_null(class_path_read_jdk(path, "", &size));
    assert_null(class_path_read_jdk(path, "/", &size));
    assert_null(class_path_read_jdk(path, "/Thread", &size));
    for (int length = 4000; length < 4200; length++) {
        char *long_package = memory_format("%0*d/A", length, 0);
        char *long_class = memory_format("java/lang/%0*d", length, 0);

        assert_null(class_path_read_jdk(path, long_package, &size));
        assert_null(class_path_read_jdk(path, long_class, &size));
        free(long_package);
        free(long_class);
    }
    class_path_free(path);
}

static void a_compressed_image_is_passed_over_outside_a_jvm(void **state)
{
    const struct jdk *jdk = jdk_list();
    const char *home = scratch_path(state, "runtime");
    struct process linker;
    char *jlink;

    while (jdk[1].home)
        jdk++;
    jlink = jdk_tool(jdk, "jlink");
    linker = PROCESS_RUN(jlink, "-J-XX:TieredStopAtLevel=1", "--add-modules", "java.base", "--compress", "2",
                         "--output", home);
    free(jlink);
    process_free(&linker);
    /* Some distributions leave out what jlink needs. */
    if (linker.status != 0)
        skip();
    assert_null(runtime_image_open(home));
}

static void nothing_is_found_without_a_jdk_or_a_class_path(void **state)
{
    const char *const homes[] = {NULL, scratch_path(state, "no-jdk")};

    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        struct class_path *path = class_path_new(homes[i], NULL);
        size_t size;

        assert_null(class_path_read_jdk(path, "java/lang/Object", &size));
        assert_lacks(path, "A");
        class_path_free(path);
    }
}

static void the_first_place_wins(void **state)
{
    struct class_path *path;

    file_write_text(scratch_path(state, "classes/p/Both.class"), "folder");
    file_write_text(scratch_path(state, "classes/Loose.class"), "loose");
    JAR_WRITE(scratch_path(state, "a.jar"), "p/Both.class", "jar", "p/Packed.class", "packed");

    path = open_path(state, "classes", "a.jar");
    assert_finds(path, "p/Both", "folder");
    assert_finds(path, "p/Packed", "packed");
    assert_lacks(path, "p/Missing");
    class_path_free(path);

    path = open_path(state, "a.jar", "classes");
    assert_finds(path, "p/Both", "jar");
    assert_finds(path, "Loose", "loose");
    class_path_free(path);
}

static void a_jar_is_not_opened_before_it_is_needed(void **state)
{
    struct class_path *path = open_path(state, "first.jar", "second.jar");

    JAR_WRITE(scratch_path(state, "first.jar"), "A.class", "a");
    assert_finds(path, "A", "a");
    JAR_WRITE(scratch_path(state, "second.jar"), "B.class", "b");
    assert_finds(path, "B", "b");
    class_path_free(path);
}

static void unusable_places_are_passed_over(void **state)
{
    static const char *const unusable[] = {"missing.jar", "text.jar", "empty.jar", "pipe.jar"};

    JAR_WRITE(scratch_path(state, "good.jar"), "A.class", "a");
    file_write_text(scratch_path(state, "text.jar"), "not a jar");
    file_write_text(scratch_path(state, "empty.jar"), "");
    assert_int_equal(mkfifo(scratch_path(state, "pipe.jar"), S_IRWXU), 0);
    for (size_t i = 0; i < COUNT_OF(unusable); i++) {
        struct class_path *path = open_path(state, unusable[i], "good.jar");

        assert_finds(path, "A", "a");
        class_path_free(path);
    }
}

static void a_manifest_adds_places_right_after_its_jar(void **state)
{
    char *manifest = memory_format("Manifest-Version: 1.0\r\n"
                                   "class-path: with%%20space.jar ../cla\r\n sses/ file:%s a.jar\r\n"
                                   "\r\n"
                                   "Name: other\r\nClass-Path: unlisted.jar\r\n",
                                   scratch_path(state, "absolute.jar"));
    struct class_path *path = open_path(state, "link.jar", "last.jar");

    file_write_text(scratch_path(state, "classes/C.class"), "folder");
    assert_int_equal(mkdir(scratch_path(state, "lib"), S_IRWXU), 0);
    assert_int_equal(symlink("lib/a.jar", scratch_path(state, "link.jar")), 0);
    JAR_WRITE(scratch_path(state, "lib/a.jar"), MANIFEST, manifest);
    JAR_WRITE(scratch_path(state, "lib/with space.jar"), MANIFEST, "Class-Path: a.jar\n", "B.class",
              "listed");
    JAR_WRITE(scratch_path(state, "lib/unlisted.jar"), "E.class", "unlisted");
    JAR_WRITE(scratch_path(state, "absolute.jar"), "D.class", "absolute");
    JAR_WRITE(scratch_path(state, "last.jar"), "B.class", "last");

    assert_finds(path, "B", "listed");
    assert_finds(path, "C", "folder");
    assert_finds(path, "D", "absolute");
    assert_lacks(path, "E");
    class_path_free(path);
    free(manifest);
}

static void a_class_with_several_versions_has_no_answer(void **state)
{
    struct class_path *path = open_path(state, "multi.jar", "plain.jar");

    JAR_WRITE(scratch_path(state, "multi.jar"), MANIFEST, "Multi-Release: true\n", "A.class", "base",
              "B.class", "only", "META-INF/versions/9/Z.class", "9", "META-INF/versions/11/A.class", "11");
    JAR_WRITE(scratch_path(state, "plain.jar"), "A.class", "hidden", "C.class", "base",
              "META-INF/versions/11/C.class", "unused");
    assert_lacks(path, "A");
    assert_finds(path, "B", "only");
    assert_finds(path, "C", "base");
    class_path_free(path);
}

static void a_name_cannot_leave_its_folder(void **state)
{
    struct class_path *path = open_path(state, "classes", "classes");

    file_write_text(scratch_path(state, "classes/A.class"), "inside");
    file_write_text(scratch_path(state, "Outside.class"), "outside");
    assert_lacks(path, "../Outside");
    class_path_free(path);
}

/* Returns NULL if every read was right. cmocka's assertions work on the main thread only. */
static void *read_repeatedly(void *path)
{
    bool ok = true;

    for (int i = 0; ok && i < READS; i++) {
        size_t size;
        uint8_t *object = class_path_read_jdk(path, "java/lang/Object", &size);
        uint8_t *own = class_path_read_program(path, "A", &size);

        ok = object && own && size == strlen("shared") && memcmp(own, "shared", size) == 0;
        free(object);
        free(own);
    }
    return ok ? NULL : path;
}

static void threads_may_read_at_once(void **state)
{
    struct class_path *path = class_path_new(jdk_list()->home, scratch_path(state, "a.jar"));
    pthread_t threads[THREADS];
    void *failure;

    JAR_WRITE(scratch_path(state, "a.jar"), "A.class", "shared");
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_repeatedly, path), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], &failure);
        assert_null(failure);
    }
    class_path_free(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_jdk_gives_its_own_classes),
        cmocka_unit_test(odd_names_are_not_in_the_jdk),
        scratch_test(a_compressed_image_is_passed_over_outside_a_jvm),
        scratch_test(nothing_is_found_without_a_jdk_or_a_class_path),
        scratch_test(the_first_place_wins),
        scratch_test(a_jar_is_not_opened_before_it_is_needed),
        scratch_test(unusable_places_are_passed_over),
        scratch_test(a_manifest_adds_places_right_after_its_jar),
        scratch_test(a_class_with_several_versions_has_no_answer),
        scratch_test(a_name_cannot_leave_its_folder),
        scratch_test(threads_may_read_at_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
