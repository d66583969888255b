/* A class file that is malformed gets an error that says how, and never a crash. */
#include "common/memory.h"
#include "rewriter/class_path.h"
#include "tests/support/jdk.h"
#include "tests/support/rewriting.h"
#include "tests/support/test.h"

enum {
    DEFAULT_MUTATIONS = 1500,
    MAX_CHANGED_BYTES = 4
};

/* Between them they have every kind of hook, and every attribute that is relocated. */
static const char *const samples[] = {
    "java/lang/Object",
    "java/lang/Shutdown",
    "java/io/PipedReader",
    "java/util/concurrent/FutureTask",
    "java/util/concurrent/atomic/AtomicLong",
};

static struct span built_sample(struct rewriting *rewriting)
{
    struct class_builder *builder = class_builder_new("p/A");

    class_builder_field(builder, ACC_VOLATILE, "x", "J");
    class_builder_method(builder, ACC_SYNCHRONIZED | ACC_NATIVE, "n", "(J[I)D", NULL);
    class_builder_method(
        builder, 0, "<init>", "()V",
        "putfield:p/A.x:J L: .frame:this| invokespecial:p/B.<init>:()V putfield:p/A.x:J return");
    class_builder_mark_intrinsic(builder);
    class_builder_method(
        builder, ACC_SYNCHRONIZED, "m", "(Lp/A;)V",
        ".line:1 monitorenter S: N: .annotate new:p/B tableswitch:A,B A: .frame:J|@N "
        "lookupswitch:A,B B: .frame:top,I| jsr_w:A goto_w:B ifnull:S E: aload:1 monitorexit return "
        "H: .frame:|java/lang/Throwable aload:1 monitorexit athrow .catch:S,E,H");
    return class_builder_finish(builder, &rewriting->arena);
}

/* The copy is a block of its own, so that a sanitizer sees a read past its end. */
static bool try_rewrite(struct rewriting *rewriting, struct span bytes, struct error *error)
{
    uint8_t *copy = memory_new(bytes.size, 1);

    if (bytes.bytes)
        memcpy(copy, bytes.bytes, bytes.size);
    rewrite_result_free(&rewriting->result);
    bool ok = rewrite_class(copy, bytes.size, &rewriting->options, &rewriting->result, error);
    free(copy);
    if (!ok)
        assert_null(rewriting->result.bytes);
    return ok;
}

static void assert_refused(struct rewriting *rewriting, struct span bytes, const char *cause)
{
    struct error error;

    assert_false(try_rewrite(rewriting, bytes, &error));
    assert_contains(error.message, cause);
}

static struct span with_byte(struct rewriting *rewriting, struct span bytes, size_t offset, uint8_t value)
{
    uint8_t *copy = memcpy(arena_take(&rewriting->arena, bytes.size), bytes.bytes, bytes.size);

    copy[offset] = value;
    return (struct span){copy, bytes.size};
}

static void every_truncation_is_an_error(void **state)
{
    struct span whole = built_sample(*state);

    for (size_t size = 0; size < whole.size; size++)
        assert_refused(*state, (struct span){whole.bytes, size},
                       size < sizeof(uint32_t) ? "magic number" : "cut short");
}

static void a_bad_outline_is_named(void **state)
{
    enum {
        MAJOR_VERSION_OFFSET = 7,
        FIRST_TAG_OFFSET = 10,
        UNUSED_TAG = 2
    };
    struct rewriting *rewriting = *state;
    struct span whole = built_sample(rewriting);
    struct writer longer = {.arena = &rewriting->arena};

    assert_refused(rewriting, with_byte(rewriting, whole, 0, 'P'), "magic number");
    assert_refused(rewriting, with_byte(rewriting, whole, MAJOR_VERSION_OFFSET, 44),
                   "version, 44, is unknown");
    assert_refused(rewriting, with_byte(rewriting, whole, MAJOR_VERSION_OFFSET, 70), "version 70 (Java 26)");
    assert_refused(rewriting, with_byte(rewriting, whole, FIRST_TAG_OFFSET, UNUSED_TAG),
                   "constant 1 has the unknown tag 2");
    writer_span(&longer, whole);
    writer_u2(&longer, 0);
    assert_refused(rewriting, writer_since(&longer, 0), "2 bytes after its end");

    for (unsigned version = CLASS_VERSION_OLDEST; version <= CLASS_VERSION_NEWEST; version++) {
        rewriting_run_bytes(rewriting, with_byte(rewriting, whole, MAJOR_VERSION_OFFSET, version));
        assert_non_null(rewriting->result.bytes);
    }
}

static void bad_code_is_named_with_its_method(void **state)
{
    /* An operand of `ret` is written as it is, so "ret:0,X" puts any bytes X into the code. */
    static const struct {
        const char *descriptor;
        const char *code;
        const char *cause;
    } cases[] = {
        {"()V", "", "the code is 0 bytes long"},
        {"()V", "ret:0,250", "the opcode at offset 2 is not valid"},
        {"()V", "ret:0,196,0,0,0", "the opcode at offset 2 is not valid"},
        {"()V", "sipush", "an instruction runs past the end"},
        {"()V", "tableswitch ret:0,0,0,0,0,0,128,0,0,0,127,255,255,255", "an instruction runs past the end"},
        {"()V", "goto:END END:", "a branch names offset 3, where no instruction starts"},
        {"()V", "ret:0,180,255,255", "constant 65535, which does not exist"},
        {"()V", "ret:0,180,0,1", "constant 1 is not a field"},
        {"()V", "ret:0,184,0,0", "constant 0 is not a method"},
        {"()V", "S: return .catch:S,S,S", "a range that covers nothing"},
        {"()V", "return .frame:|", "a stack map frame names offset 1"},
        {"()V", ".locals:1 .frame:J| return", "more locals than the method declares"},
        {"()V", "return .line:1", "the LineNumberTable is malformed"},
        {"()V", "getfield:q/B.x:Lq/B return", "\"Lq/B\" is not the descriptor of a type"},
        {"(X)V", "return", "\"(X)V\" is not the descriptor of a method"},
    };
    struct rewriting *rewriting = *state;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct class_builder *builder = class_builder_new("p/A");

        class_builder_method(builder, ACC_SYNCHRONIZED, "m", cases[i].descriptor, cases[i].code);
        struct span bytes = class_builder_finish(builder, &rewriting->arena);
        assert_refused(rewriting, bytes, cases[i].cause);
        assert_refused(rewriting, bytes, "(in p/A.m(");
    }
}

static void mutate(uint8_t *bytes, size_t size, unsigned *seed)
{
    static const uint8_t extremes[] = {0, 1, INT8_MAX, INT8_MAX + 1, UINT8_MAX};

    for (int count = 1 + rand_r(seed) % MAX_CHANGED_BYTES; count; count--) {
        uint8_t *byte = &bytes[rand_r(seed) % size];
        int choice = rand_r(seed) % 3;

        if (choice == 0)
            *byte = rand_r(seed);
        else if (choice == 1)
            *byte = extremes[rand_r(seed) % COUNT_OF(extremes)];
        else
            *byte += rand_r(seed) % 2 ? 1 : -1;
    }
}

/* Whatever is accepted must come out as a class file whose outline can be read. */
static bool survives(struct rewriting *rewriting, struct span bytes, unsigned round)
{
    const struct rewrite_result *result = &rewriting->result;
    struct error error = {""};
    struct arena arena = {0};
    struct damage damage = {0};
    struct class_file file;

    rewriting->options.is_jdk = round & 1;
    rewriting->options.serial = rewriting->options.watch = rewriting->options.resettable = round & 2;
    if (!try_rewrite(rewriting, bytes, &error)) {
        assert_contains(error.message, "class file");
        return false;
    }
    if (result->bytes && !class_file_read(&file, (struct span){result->bytes, result->size}, &arena, &damage))
        fail_msg("round %u: %s", round, damage.cause.message);
    arena_free(&arena);
    return true;
}

static void try_mutants(struct rewriting *rewriting, struct span sample)
{
    const char *setting = getenv("REWEAVE_MUTATIONS");
    unsigned rounds = setting ? strtoul(setting, NULL, 0) : DEFAULT_MUTATIONS;
    uint8_t *mutant = arena_take(&rewriting->arena, sample.size);
    unsigned accepted = 0;

    for (unsigned round = 0; round < rounds; round++) {
        unsigned seed = round;

        mutate(memcpy(mutant, sample.bytes, sample.size), sample.size, &seed);
        accepted += survives(rewriting, (struct span){mutant, sample.size}, round);
    }
    assert_in_range(accepted, 1, rounds - 1);
}

static void mutated_classes_never_crash(void **state)
{
    struct class_path *path = class_path_new(jdk_list()->home, NULL);

    try_mutants(*state, built_sample(*state));
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        size_t size = 0;
        uint8_t *bytes = class_path_read_jdk(path, samples[i], &size);

        assert_non_null(bytes);
        try_mutants(*state, (struct span){bytes, size});
        free(bytes);
    }
    class_path_free(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rewriting_test(every_truncation_is_an_error),
        rewriting_test(a_bad_outline_is_named),
        rewriting_test(bad_code_is_named_with_its_method),
        rewriting_test(mutated_classes_never_crash),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
