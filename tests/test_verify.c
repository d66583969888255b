/*
 * The JVM's own verdict on the rewriter: rewritten classes pass its verifier.
 *
 * HotSpot never verifies Object, String, Class or Throwable, whoever loads them and whatever the flags.
 */
#include "common/input_file.h"
#include "common/memory.h"
#include "rewriter/offline.h"
#include "rewriter/runtime_image.h"
#include "tests/support/example.h"
#include "tests/support/files.h"
#include "tests/support/jar.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <glob.h>

#define JARS "/usr/share/java/"

/* Floors far below what is there today, which only a check that has stopped checking would miss. */
enum {
    JDK_CLASSES = 12000,
    LIBRARY_CLASSES = 10000,
    ECJ_CLASSES = 30
};

static const struct shape {
    const char *name;
    struct offline_options options;
} shapes[] = {
    {"record", {0}},
    {"serial", {.serial = true, .watch = true}},
};

/* The libraries of the examples, others known for their concurrency, and scalac's output. */
static const char *const libraries[] = {
    "caffeine.jar",       "commons-pool2.jar", "derby.jar",
    "disruptor.jar",      "guava.jar",         "h2.jar",
    "HikariCP.jar",       "jctools-core.jar",  "jetty9-http.jar",
    "jetty9-io.jar",      "jetty9-server.jar", "jetty9-util.jar",
    "log4j-1.2.jar",      "log4j-api.jar",     "log4j-core.jar",
    "lucene-core-8*.jar", "servlet-api.jar",   "slf4j-api.jar",
    "slf4j-nop.jar",      "scala-library.jar",
};

static void run_tool(const char *const *argv)
{
    struct process tool = process_run(argv, NULL);

    process_assert_status(&tool, 0);
    process_free(&tool);
}
#define RUN_TOOL(...) run_tool((const char *const[]){__VA_ARGS__, NULL})

static const char *rewrite(void **state, const char *in, const struct shape *shape, const struct jdk *jdk)
{
    const char *out = scratch_path(state, "%s-%s", shape->name, strrchr(in, '/') + 1);
    struct offline_options options = shape->options;
    struct offline_result result;
    struct error error;

    options.java_home = jdk->home;
    if (!offline_rewrite(in, out, &options, &result, &error))
        fail_msg("%s", error.message);
    assert_true(result.rewritten > 0);
    offline_result_free(&result);
    return out;
}

static struct process start_linking(const struct jdk *jdk, const char *kind, const char *original,
                                    const char *rewritten)
{
    char *class_path = example_class_path("LinkAll");
    const char *const argv[] = {jdk->java,
                                "-Xverify:all",
                                "-XX:+UnlockDiagnosticVMOptions",
                                "-XX:-CheckIntrinsics",
                                "-XX:TieredStopAtLevel=1",
                                "-XX:+UseSerialGC",
                                "--add-modules=java.se",
                                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                                "--add-opens=java.base/jdk.internal.loader=ALL-UNNAMED",
                                "-cp",
                                class_path,
                                "LinkAll",
                                kind,
                                original,
                                rewritten,
                                NULL};
    struct process linker = process_start(argv, NULL);

    free(class_path);
    return linker;
}

static void assert_links(struct process *linker, const struct jdk *jdk, const struct shape *shape,
                         long at_least)
{
    process_wait(linker);
    process_assert_status(linker, 0);
    print_message("JDK %d, %s shape: %s", jdk->version, shape->name, linker->out);
    assert_true(strtol(linker->out, NULL, 0) >= at_least);
    process_free(linker);
}

/* The shapes are linked side by side, each while the next is rewritten. */
static void assert_jar_verifies(void **state, const struct jdk *jdk, const char *kind, const char *jar,
                                long at_least)
{
    struct process linkers[COUNT_OF(shapes)];

    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        linkers[i] = start_linking(jdk, kind, jar, rewrite(state, jar, &shapes[i], jdk));
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        assert_links(&linkers[i], jdk, &shapes[i], at_least);
}

struct jdk_packer {
    struct runtime_image *image;
    zip_t *jar;
};

static void pack_jdk_class(void *context, const char *module, const char *class_name)
{
    struct jdk_packer *packer = context;
    uint8_t *bytes;
    size_t size;
    char *file;

    if (strncmp(module, "java.", strlen("java.")) != 0)
        return;
    bytes = runtime_image_read(packer->image, class_name, &size);
    assert_non_null(bytes);
    file = memory_format("%s.class", class_name);
    jar_add(packer->jar, file, bytes, size, ZIP_CM_STORE);
    free(file);
    free(bytes);
}

static void the_java_modules_verify(void **state)
{
    const char *jar = scratch_path(state, "jdk.jar");

    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++) {
        struct jdk_packer packer = {runtime_image_open(jdk->home), jar_create(jar)};

        assert_non_null(packer.image);
        runtime_image_visit(packer.image, pack_jdk_class, &packer);
        runtime_image_close(packer.image);
        jar_finish(packer.jar);
        assert_jar_verifies(state, jdk, "jdk", jar, JDK_CLASSES);
    }
}

/* Stored, because deflating what was rewritten would take longer than all the rest. */
static void pack_library(zip_t *pack, const char *path)
{
    zip_t *library = zip_open(path, ZIP_RDONLY, NULL);

    assert_non_null(library);
    for (zip_int64_t i = 0; i < zip_get_num_entries(library, 0); i++) {
        const char *name = zip_get_name(library, i, 0);
        struct error error;
        uint8_t *bytes;
        size_t size;

        if (!strstr(name, ".class") || zip_name_locate(pack, name, 0) >= 0)
            continue;
        bytes = input_file_read_entry(library, i, &size, &error);
        assert_non_null(bytes);
        jar_add(pack, name, bytes, size, ZIP_CM_STORE);
        free(bytes);
    }
    zip_discard(library);
}

static void the_libraries_verify(void **state)
{
    const char *jar = scratch_path(state, "libraries.jar");
    zip_t *pack = jar_create(jar);

    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        char *pattern = memory_format(JARS "%s", libraries[i]);
        glob_t found;

        if (glob(pattern, 0, NULL, &found) != 0)
            fail_msg("there is no %s; run scripts/install-packages", pattern);
        pack_library(pack, found.gl_pathv[0]);
        globfree(&found);
        free(pattern);
    }
    jar_finish(pack);
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
        assert_jar_verifies(state, jdk, "library", jar, LIBRARY_CLASSES);
}

/* Packs the scratch folder "classes". */
static const char *pack_classes(void **state)
{
    const char *jar = scratch_path(state, "classes.jar");
    char *tool = jdk_tool(jdk_list(), "jar");

    RUN_TOOL(tool, "cf", jar, "-C", scratch_path(state, "classes"), ".");
    free(tool);
    return jar;
}

static void code_from_ecj_verifies(void **state)
{
    const char *jar;

    RUN_TOOL("ecj", "-11", "-g", "-nowarn", "-proc:none", "-d", scratch_path(state, "classes"),
             "examples/java/stress", "examples/java/bugs", "tests/support/java/MonitorShapes.java", "-cp",
             JARS "disruptor.jar:" JARS "guava.jar:" JARS "log4j-1.2.jar");
    jar = pack_classes(state);
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
        assert_jar_verifies(state, jdk, "library", jar, ECJ_CLASSES);
}

static void code_from_before_java_6_verifies(void **state)
{
    const char *jar;
    char *javap = jdk_tool(jdk_list(), "javap");
    struct process listing;

    RUN_TOOL("ecj", "-1.3", "-g", "-nowarn", "-d", scratch_path(state, "classes"),
             "tests/support/java/MonitorShapes.java");
    jar = pack_classes(state);
    listing = PROCESS_RUN(javap, "-v", "-cp", jar, "MonitorShapes");
    assert_contains(listing.out, "major version: 45");
    assert_contains(listing.out, ": jsr ");
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
        assert_jar_verifies(state, jdk, "library", jar, 1);
    process_free(&listing);
    free(javap);
}

/* Renaming the attribute leaves a class that parses, but that has no stack maps. */
static void assert_fails_without_stack_maps(void **state, const struct jdk *jdk, const char *kind,
                                            const char *file, const uint8_t *bytes, size_t size)
{
    const char *original = scratch_path(state, "original.jar");
    const char *damaged = scratch_path(state, "damaged.jar");
    zip_t *jar = jar_create(original);
    struct process linker;
    char *rewritten, *name;

    jar_add(jar, file, bytes, size, ZIP_CM_STORE);
    jar_finish(jar);
    rewritten = jar_read(rewrite(state, original, &shapes[0], jdk), file, &size);
    /* The rewriter appends a constant of its own with that name. */
    while ((name = memmem(rewritten, size, "StackMapTable", strlen("StackMapTable"))))
        *name = 'X';
    jar = jar_create(damaged);
    jar_add(jar, file, rewritten, size, ZIP_CM_STORE);
    jar_finish(jar);

    linker = start_linking(jdk, kind, original, damaged);
    process_wait(&linker);
    process_assert_status(&linker, 1);
    assert_contains(linker.err, "java.lang.VerifyError");
    assert_string_equal(linker.out, "0 linked, 0 unlinkable, 1 faults\n");
    process_free(&linker);
    free(rewritten);
}

static void a_damaged_class_fails_the_check(void **state)
{
    size_t own_size, jdk_size;
    uint8_t *own = file_read(BUILD_DIR "/tests/java/MonitorShapes.class", &own_size);

    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++) {
        struct runtime_image *image = runtime_image_open(jdk->home);
        uint8_t *boot = runtime_image_read(image, "java/util/Vector", &jdk_size);

        assert_fails_without_stack_maps(state, jdk, "jdk", "java/util/Vector.class", boot, jdk_size);
        assert_fails_without_stack_maps(state, jdk, "library", "MonitorShapes.class", own, own_size);
        free(boot);
        runtime_image_close(image);
    }
    free(own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_damaged_class_fails_the_check),
        scratch_test(the_java_modules_verify),
        scratch_test(the_libraries_verify),
        scratch_test(code_from_ecj_verifies),
        scratch_test(code_from_before_java_6_verifies),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
