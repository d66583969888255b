#include "tests/fuzz/targets.h"

#include "common/memory.h"
#include "rewriter/original.h"
#include "tests/support/rewriting.h"
#include "tests/support/test.h"

static const char *const EVERYTHING[] = {"*"};

static const struct rewrite_options MODES[] = {
    {.is_jdk = true},
    {.chaos = true, .fields = {EVERYTHING, 1}, .trace = {EVERYTHING, 1}},
    {.serial = true, .watch = true, .resettable = true},
    {.serial = true, .as_recorded = true, .checks_overflow = true, .observed = true},
    {.serial = true, .is_jdk = true, .observed = true},
    {.capture = true},
};

static bool rewrite_in_mode(struct rewriting *rewriting, struct span bytes, struct rewrite_options options)
{
    struct rewrite_result *result = &rewriting->result;
    struct error error;

    options.sites = rewriting->options.sites;
    options.shapes = rewriting->options.shapes;
    rewrite_result_free(result);
    if (!rewrite_class(bytes.bytes, bytes.size, &options, result, &error))
        return false;
    if (result->bytes && !class_file_read(&rewriting->file, (struct span){result->bytes, result->size},
                                          &rewriting->arena, &rewriting->damage))
        fail_msg("the result is malformed: %s", rewriting->damage.cause.message);
    return true;
}

static bool run_class(const uint8_t *bytes, size_t size)
{
    void *rewriting;
    size_t original_size;
    bool ok = true;

    rewriting_setup(&rewriting);
    original_find(bytes, size, &original_size);
    for (size_t i = 0; i < COUNT_OF(MODES); i++)
        ok &= rewrite_in_mode(rewriting, (struct span){bytes, size}, MODES[i]);
    rewriting_teardown(&rewriting);
    return ok;
}

static void seed_classes(void)
{
    static const struct {
        const char *class;
        unsigned flags;
        const char *name;
        const char *descriptor;
        const char *code;
    } METHODS[] = {
        {"p/A", ACC_SYNCHRONIZED | ACC_NATIVE, "n", "(J[I)D", NULL},
        {"java/lang/Object", ACC_NATIVE, "hashCode", "()I", NULL},
        {"p/A", 0, "<init>", "()V",
         "aload:0 putfield:p/A.x:J L: .frame:this| aload:0 invokespecial:java/lang/Object.<init>:()V "
         "aload:0 aload:0 getfield:p/A.x:J putfield:p/A.x:J return"},
        {"p/A", ACC_STATIC, "<clinit>", "()V", "new:p/B getstatic:p/B.s:I putstatic:p/A.s:I return"},
        {"p/A", ACC_SYNCHRONIZED, "m", "(Lp/A;)V",
         ".line:1 monitorenter S: N: .annotate new:p/B tableswitch:A,B A: .frame:J|@N "
         "lookupswitch:A,B B: .frame:top,I| jsr_w:A goto_w:B ifnull:S E: aload:1 monitorexit return "
         "H: .frame:|java/lang/Throwable aload:1 monitorexit athrow .catch:S,E,H"},
        {"java/util/concurrent/A", 0, "m", "()V",
         "L: .frame:| aload:0 invokevirtual:java/lang/Object.wait:()V "
         "invokevirtual:jdk/internal/misc/Unsafe.compareAndSetInt:(Ljava/lang/Object;JII)Z "
         "invokevirtual:java/lang/invoke/VarHandle.getAcquire:(Lp/A;)J "
         "invokestatic:java/lang/System.nanoTime:()J goto:L"},
        {"p/A", 0, "m", "()V",
         "aload:0 invokevirtual:java/util/concurrent/locks/ReentrantLock.lock:()V "
         "aload:0 invokevirtual:java/util/HashMap.clear:()V aload:0 getfield:p/A.plain:I return"},
    };
    void *state;

    rewriting_setup(&state);
    struct rewriting *rewriting = state;

    for (size_t i = 0; i < COUNT_OF(METHODS); i++) {
        struct class_builder *builder = class_builder_new(METHODS[i].class);

        class_builder_implement(builder, "p/I");
        class_builder_field(builder, ACC_VOLATILE, "x", "J");
        class_builder_field(builder, 0, "plain", "I");
        class_builder_mark_constant(builder);
        class_builder_field(builder, ACC_STATIC | ACC_FINAL, "s", "I");
        class_builder_mark_intrinsic(builder);
        class_builder_method(builder, METHODS[i].flags, METHODS[i].name, METHODS[i].descriptor,
                             METHODS[i].code);
        struct span bytes = class_builder_finish(builder, &rewriting->arena);

        fuzz_add_seed(bytes.bytes, bytes.size);
        rewriting_run_bytes(rewriting, bytes);
        fuzz_add_seed(rewriting->bytes.bytes, rewriting->bytes.size);
    }
    rewriting_teardown(&state);
}

const struct fuzz_target fuzz_class = {"class", run_class, seed_classes};
