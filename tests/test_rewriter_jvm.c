/*
 * Shapes of code that javac does not make, rewritten and then run: they verify, behave as before, are
 * still compiled, and let go of their monitors when a hook throws.
 */
#include "common/memory.h"
#include "tests/support/example.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/rewriting.h"
#include "tests/support/test.h"

#define SUPPORT "tests/support/rewriter"
#define CALLED "(Ljava/lang/Object;I)I"

/* Locals 0 to 2 are the receiver, the lock and n. Each body throws if n is 0. */
#define ARGUMENTS "Subject,java/lang/Object,I"
#define WITH_LOCK ARGUMENTS ",java/lang/Object"
#define CAUGHT(locals) " .frame:" locals "|java/lang/Throwable "
#define ENTER " aload:1 dup astore:3 monitorenter "
#define EXIT " aload:3 monitorexit "
#define BODY " sipush:10 iload:2 idiv "
#define JAVAC_HANDLER " H:" CAUGHT(WITH_LOCK) "astore:4" EXIT "HE: aload:4 athrow "
#define JAVAC_BLOCK "S:" BODY EXIT "E: ireturn" JAVAC_HANDLER ".catch:S,E,H .catch:H,HE,H"

struct shape {
    const char *name;
    unsigned flags;
    const char *code;
};

static const struct shape monitor_shapes[] = {
    {"javac", 0, ENTER JAVAC_BLOCK},
    {"javacEndingInThrow", 0, ENTER "S:" BODY "aconst_null athrow" JAVAC_HANDLER ".catch:S,HE,H"},
    {"javacStartingWithLoop", 0,
     ENTER "S: .frame:" WITH_LOCK "|" BODY "ifeq:S" EXIT "E: iconst_1 ireturn" JAVAC_HANDLER
           ".catch:S,E,H .catch:H,HE,H"},
    {"ecj", 0,
     ENTER "S:" BODY EXIT "E: ireturn H:" CAUGHT(WITH_LOCK) EXIT "HE: athrow .catch:S,E,H .catch:H,HE,H"},
    {"scalac", 0, ENTER "S:" BODY EXIT "ireturn H:" CAUGHT(WITH_LOCK) EXIT "athrow .catch:S,H,H"},
    {"kotlinc", 0,
     "aload:1 astore:3 aload:3 monitorenter nop S:" BODY "istore:5 E:" EXIT
     "iload:5 ireturn H:" CAUGHT(WITH_LOCK) "astore:4 HE:" EXIT "aload:4 athrow .catch:S,E,H .catch:H,HE,H"},
    {"method", ACC_SYNCHRONIZED, BODY "ireturn"},
    {"methodLockingItselfAgain", ACC_SYNCHRONIZED, "aload:0 dup astore:3 monitorenter " JAVAC_BLOCK},
    {"methodOverwritingThis", ACC_SYNCHRONIZED, BODY "istore:0 goto:L L: .frame:I| iload:0 ireturn"},
    {"methodStartingWithLoop", ACC_SYNCHRONIZED, "S: .frame:" ARGUMENTS "|" BODY "ifeq:S iconst_1 ireturn"},
    {"methodReturningOverOperands", ACC_SYNCHRONIZED, "aload:1 iconst_0" BODY "ireturn"},
    {"methodWithManyLocals", ACC_SYNCHRONIZED, ".locals:300 goto:L L: .frame:" ARGUMENTS "|" BODY "ireturn"},
    {"methodReturningInTry", ACC_SYNCHRONIZED,
     "S:" BODY "ireturn H: .frame:|java/lang/ArithmeticException iconst_0 ireturn "
     ".catch:S,H,H,java/lang/ArithmeticException"},
    {"staticMethod", ACC_SYNCHRONIZED | ACC_STATIC, "sipush:10 iload:1 idiv ireturn"},
};

/* The JIT gives up on these before they are rewritten, or has nothing to compile. */
static const struct shape irregular_shapes[] = {
    {"subroutine", 0,
     ENTER "S:" BODY "istore:5 jsr:F iload:5 ireturn H:" EXIT "athrow F: astore:4" EXIT "ret:4 .catch:S,H,H"},
    {"handlerOfUnknownShape", 0,
     ENTER "S:" BODY EXIT "E: ireturn H: astore:4 iconst_0 pop" EXIT
           "HE: aload:4 athrow .catch:S,E,H .catch:H,HE,H"},
    {"nativeMethod", ACC_SYNCHRONIZED | ACC_NATIVE, NULL},
    {"nativeStaticMethod", ACC_SYNCHRONIZED | ACC_NATIVE | ACC_STATIC, NULL},
};

/* The folder that holds the compiled driver and bridge, and under them the classes of each test. */
static void *scratch;

static int compile_support(void **state)
{
    char *javac = jdk_tool(jdk_list(), "javac");

    (void)state;
    scratch_setup(&scratch);

    char *patch = memory_format("--patch-module=java.base=%s", scratch_path(&scratch, "bridge"));
    struct process runs[] = {
        PROCESS_RUN(javac, "--patch-module=java.base=" SUPPORT "/bridge", "-d",
                    scratch_path(&scratch, "bridge"), SUPPORT "/bridge/java/lang/SyncPointRecorder.java"),
        PROCESS_RUN(javac, patch, "-d", scratch_path(&scratch, "classes"), SUPPORT "/CallAll.java"),
    };
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        process_assert_status(&runs[i], 0);
        process_free(&runs[i]);
    }
    free(patch);
    free(javac);
    return 0;
}

static int remove_support(void **state)
{
    (void)state;
    return scratch_teardown(&scratch);
}

static struct span build(struct rewriting *rewriting, unsigned version, const struct shape *shapes,
                         size_t count)
{
    struct class_builder *builder = class_builder_new("Subject");

    class_builder_set_version(builder, version);
    class_builder_field(builder, ACC_STATIC | ACC_VOLATILE, "v", "I");
    class_builder_method(builder, ACC_PUBLIC, "<init>", "()V",
                         "aload:0 invokespecial:java/lang/Object.<init>:()V return");
    for (size_t i = 0; i < count; i++)
        class_builder_method(builder, ACC_PUBLIC | shapes[i].flags, shapes[i].name, CALLED, shapes[i].code);
    return class_builder_finish(builder, &rewriting->arena);
}

/* `compiler` is NULL, or a flag that leaves one compiler, whose log is then part of the output. */
static const char *run(struct rewriting *rewriting, const struct jdk *jdk, struct span class,
                       const char *failing_hook, const char *compiler)
{
    file_write(scratch_path(&scratch, "classes/Subject.class"), class.bytes, class.size);

    const char *patch =
        arena_format(&rewriting->arena, "--patch-module=java.base=%s", scratch_path(&scratch, "bridge"));
    const char *classes = scratch_path(&scratch, "classes");
    struct process process =
        compiler ? PROCESS_RUN(jdk->java, patch, compiler, "-Xbatch", "-XX:CompileThresholdScaling=0.05",
                               "-XX:+PrintCompilation", "-Xlog:monitormismatch", "-XX:CompileCommand=quiet",
                               "-XX:CompileCommand=compileonly,Subject::*", "-cp", classes, "CallAll", "400",
                               failing_hook, "Subject")
                 : PROCESS_RUN(jdk->java, patch, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp",
                               classes, "CallAll", "1", failing_hook, "Subject");

    process_assert_status(&process, 0);
    assert_contains(process.err,
                    class.bytes == rewriting->result.bytes ? "the bridge was called" : "no hook ran");

    const char *out = arena_format(&rewriting->arena, "%s", process.out);
    process_free(&process);
    return out;
}

/* Leaves the class rewritten for recording, and returns what it prints. */
static const char *assert_same_behaviour(struct rewriting *rewriting, struct span class)
{
    const char *expected = run(rewriting, jdk_list(), class, "", NULL);

    for (int serial = 1; serial >= 0; serial--) {
        rewriting->options.serial = serial;
        rewriting_run_bytes(rewriting, class);
        assert_int_equal(rewriting->result.warning_count, 0);
        for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++)
            assert_string_equal(run(rewriting, jdk, rewriting->bytes, "", NULL), expected);
    }
    return expected;
}

static void monitors_behave_as_before_in_every_class_version(void **state)
{
    static const unsigned versions[] = {CLASS_VERSION_OLDEST, CLASS_VERSION_STACK_MAPS, BUILT_VERSION};

    for (size_t i = 0; i < COUNT_OF(versions); i++)
        assert_contains(assert_same_behaviour(
                            *state, build(*state, versions[i], monitor_shapes, COUNT_OF(monitor_shapes))),
                        "kotlinc: ArithmeticException 10 5\n");
}

static void every_compilers_monitors_are_still_compiled(void **state)
{
    static const char *const compilers[] = {"-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"};
    struct rewriting *rewriting = *state;

    rewriting_run_bytes(rewriting, build(rewriting, BUILT_VERSION, monitor_shapes, COUNT_OF(monitor_shapes)));
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++) {
        for (size_t c = 0; c < COUNT_OF(compilers); c++) {
            const char *log = run(rewriting, jdk, rewriting->bytes, "", compilers[c]);

            if (strstr(log, "monitormismatch") || strstr(log, "SKIPPED") || strstr(log, "not compilable"))
                fail_msg("JDK %d with %s: %s", jdk->version, compilers[c], log);
            for (size_t i = 0; i < COUNT_OF(monitor_shapes); i++)
                assert_contains(log,
                                arena_format(&rewriting->arena, "Subject::%s (", monitor_shapes[i].name));
            assert_null(strstr(log, "UNPAIRED"));
        }
    }
}

static void a_hook_that_throws_leaves_no_monitor_held(void **state)
{
    static const char *const hooks[] = {"afterEnter", "beforeExit"};
    struct rewriting *rewriting = *state;

    rewriting_run_bytes(rewriting, build(rewriting, BUILT_VERSION, monitor_shapes, COUNT_OF(monitor_shapes)));
    for (size_t h = 0; h < COUNT_OF(hooks); h++) {
        const char *out = run(rewriting, jdk_list(), rewriting->bytes, hooks[h], NULL);

        for (size_t i = 0; i < COUNT_OF(monitor_shapes); i++)
            assert_contains(out,
                            arena_format(&rewriting->arena,
                                         "%s: StackOverflowError StackOverflowError StackOverflowError\n",
                                         monitor_shapes[i].name));
    }
}

static void irregular_monitors_work_and_never_loop(void **state)
{
    struct rewriting *rewriting = *state;
    const char *out = assert_same_behaviour(
        rewriting, build(rewriting, CLASS_VERSION_OLDEST, irregular_shapes, COUNT_OF(irregular_shapes)));

    assert_contains(out, "subroutine: ArithmeticException 10 5\n");
    assert_contains(out, "nativeMethod: UnsatisfiedLinkError");
    assert_null(strstr(run(rewriting, jdk_list(), rewriting->bytes, "beforeExit", NULL), "LOCKED"));
}

/* Reads that take 12 KB as they are, and more than a branch can jump once they are hooked. */
static const char *around_long_stretch(struct rewriting *rewriting, const char *before, const char *after)
{
    return arena_format(&rewriting->arena, "%s %s %s", before,
                        repeated(&rewriting->arena, "getstatic:Subject.v:I pop", 3000), after);
}

#define PLAIN_FRAME " .frame:" ARGUMENTS "| "

static void far_branches_reach_their_targets(void **state)
{
    struct rewriting *rewriting = *state;
    const char *forward =
        around_long_stretch(rewriting, "iload:2 ifeq:END", "iinc:2,10 END:" PLAIN_FRAME "iload:2 ireturn");
    const char *both_ways =
        around_long_stretch(rewriting, "TOP:" PLAIN_FRAME "iload:2 ifeq:END",
                            "iinc:2,-1 iload:2 ifne:TOP iinc:2,7 END:" PLAIN_FRAME "iload:2 ireturn");
    const struct shape shapes[] = {
        {"forward", 0, forward},
        {"forwardSynchronized", ACC_SYNCHRONIZED, forward},
        {"bothWays", 0, both_ways},
        {"bothWaysSynchronized", ACC_SYNCHRONIZED, both_ways},
        {"jump", 0,
         around_long_stretch(rewriting, "goto:END BACK:" PLAIN_FRAME,
                             "iload:2 ireturn END:" PLAIN_FRAME "iinc:2,3 goto:BACK")},
        {"operandsInTry", 0,
         around_long_stretch(rewriting, "S: sipush:12 iload:2 ifeq:END",
                             "END: .frame:" ARGUMENTS "|I iload:2 idiv ireturn H:" CAUGHT(
                                 ARGUMENTS) "sipush:-1 ireturn .catch:S,H,H")},
        {"switches", 0,
         around_long_stretch(rewriting, "getstatic:Subject.v:I pop iload:2 tableswitch:A,B,B A:" PLAIN_FRAME,
                             "iinc:2,5 B:" PLAIN_FRAME "iload:2 lookupswitch:A,C,D C:" PLAIN_FRAME
                             "iinc:2,20 D:" PLAIN_FRAME "iload:2 ireturn")},
        {"subroutine", 0,
         around_long_stretch(rewriting, "jsr:F", "iload:2 ireturn F: astore:3 iinc:2,4 ret:3")},
    };

    const char *out =
        assert_same_behaviour(rewriting, build(rewriting, BUILT_VERSION, shapes, COUNT_OF(shapes) - 1));
    assert_contains(out, "forward: 0 11 12\n");
    assert_contains(rewriting_listing(rewriting, "jump"), "goto_w");

    out = assert_same_behaviour(rewriting, build(rewriting, CLASS_VERSION_OLDEST, shapes, COUNT_OF(shapes)));
    assert_contains(out, "subroutine: 4 5 6\n");
    assert_contains(rewriting_listing(rewriting, "subroutine"), "jsr_w");
}

static void frames_follow_a_guarded_new(void **state)
{
    static const struct shape shape = {
        "create", 0,
        "getstatic:Subject.v:I pop N: new:Subject dup iload:2 ifeq:L nop L: .frame:" ARGUMENTS
        "|@N,@N invokespecial:Subject.<init>:()V pop iload:2 ireturn"};
    struct rewriting *rewriting = *state;

    rewriting->options.resettable = true;
    assert_string_equal(assert_same_behaviour(rewriting, build(rewriting, BUILT_VERSION, &shape, 1)),
                        "create: 0 1 2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rewriting_test(monitors_behave_as_before_in_every_class_version),
        rewriting_test(every_compilers_monitors_are_still_compiled),
        rewriting_test(a_hook_that_throws_leaves_no_monitor_held),
        rewriting_test(irregular_monitors_work_and_never_loop),
        rewriting_test(far_branches_reach_their_targets),
        rewriting_test(frames_follow_a_guarded_new),
    };

    return cmocka_run_group_tests(tests, compile_support, remove_support);
}
