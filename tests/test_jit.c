/*
 * Rewritten monitors are still compiled by C1 and C2. With a hook in the wrong place a method stays
 * interpreted, and nothing shows it but its speed and the logs that are read here.
 */
#include "common/memory.h"
#include "rewriter/offline.h"
#include "tests/support/example.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/test.h"

#include <stdio.h>

#define SOURCE "tests/support/java/MonitorShapes.java"
#define BRIDGE_FOLDER "tests/support/bridge"

static const char *const methods[] = {
    "lockedMethod",          "lockedStaticMethod",   "lockedThrowingMethod", "lockedBlock",
    "lockedNestedBlocks",    "lockedBlockInMethod",  "lockedBlockInLoop",    "lockedBlockInTry",
    "lockedFinallyInMethod", "lockedFinallyInBlock",
};

static const struct offline_options shapes[] = {{0}, {.serial = true, .watch = true}};

/* Each flag leaves just one compiler: C1, then C2. */
static const char *const compilers[] = {"-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"};

static void assert_succeeds(struct process process)
{
    process_assert_status(&process, 0);
    process_free(&process);
}

static void compile_bridge(void **state)
{
    char *javac = jdk_tool(jdk_list(), "javac");

    assert_succeeds(PROCESS_RUN(javac, "--patch-module=java.base=" BRIDGE_FOLDER, "-d",
                                scratch_path(state, "bridge"),
                                BRIDGE_FOLDER "/java/lang/SyncPointRecorder.java"));
    free(javac);
}

static struct process run(void **state, const struct jdk *jdk, const char *compiler, const char *classes)
{
    char *patch = memory_format("--patch-module=java.base=%s", scratch_path(state, "bridge"));
    struct process process =
        PROCESS_RUN(jdk->java, patch, compiler, "-Xbatch", "-XX:CompileThresholdScaling=0.1",
                    "-XX:+PrintCompilation", "-Xlog:monitormismatch", "-XX:CompileCommand=quiet",
                    "-XX:CompileCommand=compileonly,MonitorShapes::locked*",
                    "-XX:CompileCommand=dontinline,MonitorShapes::*", "-cp", classes, "MonitorShapes");

    process_assert_status(&process, 0);
    free(patch);
    return process;
}

static bool has_complaint(const char *log)
{
    return strstr(log, "monitormismatch") || strstr(log, "SKIPPED") || strstr(log, "not compilable");
}

/* PrintCompilation names a method as it starts on it, and complains if it gives up. */
static bool all_were_compiled(const char *log)
{
    bool ok = !has_complaint(log);

    for (size_t i = 0; ok && i < COUNT_OF(methods); i++) {
        char *mention = memory_format("MonitorShapes::%s (", methods[i]);

        ok = strstr(log, mention) != NULL;
        free(mention);
    }
    return ok;
}

static char *result_of(const struct process *process)
{
    const char *line = strstr(process->out, "result ");

    assert_non_null(line);
    return memory_format("%.*s", (int)strcspn(line, "\n"), line);
}

static void assert_compiles_everywhere(void **state, const char *classes, const char *result)
{
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++) {
        for (size_t i = 0; i < COUNT_OF(compilers); i++) {
            struct process process = run(state, jdk, compilers[i], classes);

            assert_contains(process.err, "the bridge was called");
            assert_contains(process.out, result);
            if (!all_were_compiled(process.out)) {
                fputs(process.out, stderr);
                fail_msg("not every method was compiled in: %s", process.command);
            }
            process_free(&process);
        }
    }
}

static const char *rewrite(void **state, size_t shape)
{
    const char *out = scratch_path(state, "shape%zu", shape);
    struct offline_options options = shapes[shape];
    struct offline_result result;
    struct error error;

    options.java_home = jdk_list()->home;
    if (!offline_rewrite(scratch_path(state, "plain"), out, &options, &result, &error))
        fail_msg("%s", error.message);
    offline_result_free(&result);
    return out;
}

/* Takes the classes from the scratch folder "plain". */
static void assert_each_shape_compiles(void **state)
{
    struct process plain;
    char *result;

    compile_bridge(state);
    plain = run(state, jdk_list(), compilers[0], scratch_path(state, "plain"));
    result = result_of(&plain);
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        assert_compiles_everywhere(state, rewrite(state, i), result);
    free(result);
    process_free(&plain);
}

static void monitors_from_javac_are_compiled(void **state)
{
    size_t size;
    void *bytes = file_read(BUILD_DIR "/tests/java/MonitorShapes.class", &size);

    file_write(scratch_path(state, "plain/MonitorShapes.class"), bytes, size);
    free(bytes);
    assert_each_shape_compiles(state);
}

static void monitors_from_ecj_are_compiled(void **state)
{
    assert_succeeds(
        PROCESS_RUN("ecj", "-11", "-nowarn", "-proc:none", "-d", scratch_path(state, "plain"), SOURCE));
    assert_each_shape_compiles(state);
}

/* HotSpot also calls it a mismatch when one method locks the same object twice. */
static void a_monitor_mismatch_fails_the_check(void **state)
{
    char *javac = jdk_tool(jdk_list(), "javac");

    file_write_text(scratch_path(state, "MonitorShapes.java"),
                    "class MonitorShapes {\n"
                    "    static void lockedTwice(Object o) { synchronized (o) { synchronized (o) {} } }\n"
                    "    public static void main(String[] args) {\n"
                    "        for (int i = 0; i < 3000; i++) lockedTwice(args);\n"
                    "    }\n"
                    "}\n");
    assert_succeeds(PROCESS_RUN(javac, scratch_path(state, "MonitorShapes.java")));
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++) {
        struct process process = run(state, jdk, compilers[0], scratch_path(state, "."));

        assert_true(has_complaint(process.out));
        assert_contains(process.out, "monitormismatch");
        process_free(&process);
    }
    free(javac);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(monitors_from_javac_are_compiled),
        scratch_test(monitors_from_ecj_are_compiled),
        scratch_test(a_monitor_mismatch_fails_the_check),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
