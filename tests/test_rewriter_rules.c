/* What each action of the table of rules does, shown on one of its rows. */
#include "rewriter/annotations.h"
#include "rewriter/rules.h"
#include "tests/support/rewriting.h"
#include "tests/support/test.h"

#define LOAD_CLASS "(Ljava/lang/String;)Ljava/lang/Class;"
#define NANO_TIME " invokestatic:java/lang/System.nanoTime:()J "
#define FREE_MEMORY " invokevirtual:java/lang/Runtime.freeMemory:()J "
#define assert_listing(state, name, expected) assert_string_equal(rewriting_listing(*(state), name), expected)

struct subject {
    const char *class_name;
    unsigned flags;
    const char *name;
    const char *descriptor;
    const char *code;
};

/* Classes in the package p are the program's. */
static const struct rewrite_result *rewrite(void **state, struct subject subject)
{
    struct rewriting *rewriting = *state;
    struct class_builder *builder = class_builder_new(subject.class_name);

    class_builder_method(builder, subject.flags, subject.name, subject.descriptor, subject.code);
    rewriting->options.is_jdk = strncmp(subject.class_name, "p/", strlen("p/")) != 0;
    rewriting_run(rewriting, builder);
    return &rewriting->result;
}

static const struct rule *find(void **state, enum rule_action action, struct subject subject)
{
    struct class_rules rules =
        rules_for_class(subject.class_name, true, 0, &((struct rewriting *)*state)->arena);

    return rule_set_find(action >= RULE_CALL_RESULT ? &rules.calls : &rules.methods, action,
                         subject.class_name, subject.name, subject.descriptor);
}

/* "<kind> hook", for the row that must exist. */
static const char *hook_of(void **state, enum rule_action action, struct subject subject)
{
    const struct rule *rule = find(state, action, subject);

    assert_non_null(rule);
    return arena_format(&((struct rewriting *)*state)->arena, "<%s> %s", site_kind_name(rule->site_kind),
                        rule->hook);
}

#define assert_listing_like(state, name, ...)                                                                \
    assert_listing(state, name, arena_format(&((struct rewriting *)*(state))->arena, __VA_ARGS__))

static void the_first_match_wins_and_keep_exempts(void **state)
{
    static const struct rule keep = {
        .class_glob = "a/*", .member_glob = "get*", .descriptor = "()I", .action = RULE_KEEP};
    static const struct rule narrow = {.class_glob = "a/*s$*", .member_glob = "*", .action = RULE_MUTE};
    static const struct rule wide = {.class_glob = "a/*", .member_glob = "*", .action = RULE_MUTE};
    const struct rule *rows[] = {&keep, &narrow, &wide};
    const struct rule_set set = {rows, 3};

    (void)state;
    assert_null(rule_set_find(&set, RULE_MUTE, "a/B", "getCount", "()I"));
    assert_ptr_equal(rule_set_find(&set, RULE_MUTE, "a/B", "getCount", "()J"), &wide);
    assert_ptr_equal(rule_set_find(&set, RULE_MUTE, "a/Classes$Inner", "run", "()V"), &narrow);
    assert_null(rule_set_find(&set, RULE_MUTE, "b/a/B", "run", "()V"));
    assert_null(rule_set_find(&set, RULE_SKIP, "a/B", "run", "()V"));
}

static void rows_have_a_hook_if_their_action_calls_one(void **state)
{
    (void)state;
    for (const struct rule *row = rewrite_rules; row < rewrite_rules + rewrite_rule_count; row++) {
        bool calls = row->action >= RULE_CALL_RESULT || row->action == RULE_ENTRY ||
                     row->action == RULE_ENTRY_ARGUMENTS || row->action == RULE_RETURN ||
                     row->action == RULE_RETURN_ARGUMENT || row->action == RULE_THROW ||
                     row->action == RULE_SWAP_SELF || row->action == RULE_NATIVE_BODY ||
                     (row->action == RULE_ADD_METHOD && !row->target);

        if (calls != (row->hook != NULL) || (row->action == RULE_ADD_FIELD && !row->descriptor))
            fail_msg("the row for %s.%s is incomplete", row->class_glob, row->member_glob);
    }
}

static void a_muted_method_keeps_its_flag_and_has_no_events(void **state)
{
    rewrite(state,
            (struct subject){"p/Loader", ACC_SYNCHRONIZED, "loadClass", LOAD_CLASS,
                             "getstatic:q/B.x:I" FREE_MEMORY
                             "invokestatic:java/lang/System.identityHashCode:(Ljava/lang/Object;)I areturn"});
    assert_listing(state, "loadClass",
                   "mute getstatic:x invokevirtual:freeMemory identityHashCode unmute areturn unmute athrow");
    assert_string_equal(rewriting_ranges(*state, "loadClass"), "1-4>6");
    assert_int_equal(rewriting_method(*state, "loadClass")->flags, ACC_SYNCHRONIZED);

    assert_null(
        rewrite(state, (struct subject){"p/Loader", 0, "loadClass", LOAD_CLASS, "getstatic:q/B.x:I areturn"})
            ->bytes);
}

static void a_constructor_is_muted_after_its_super_call(void **state)
{
    rewrite(state, (struct subject){"java/lang/invoke/MethodHandleNatives", 0, "<init>", "()V",
                                    "aload:0 invokespecial:java/lang/Object.<init>:()V nop return"});
    assert_listing(state, "<init>", "aload:0 invokespecial:<init> mute nop unmute return unmute athrow");
    assert_string_equal(rewriting_ranges(*state, "<init>"), "3-4>6");
}

static void initialisers_are_marked_or_muted(void **state)
{
    static const char code[] = "invokestatic:java/lang/B.f:()V return";

    rewrite(state, (struct subject){"p/A", ACC_STATIC, "<clinit>", "()V", code});
    assert_listing(state, "<clinit>",
                   "<class-init-begin> classInitBegin invokestatic:f <class-init-end> classInitEnd return "
                   "<class-init-end> classInitEnd athrow");
    assert_string_equal(rewriting_ranges(*state, "<clinit>"), "2-3>6");
    assert_string_equal(rewriting_site(*state, SITE_CLASS_INIT_END)->owner, "p/A");

    rewrite(state, (struct subject){"java/util/A", ACC_STATIC, "<clinit>", "()V", code});
    assert_listing(state, "<clinit>", "mute invokestatic:f unmute return unmute athrow");
    assert_null(
        rewrite(state, (struct subject){"java/lang/System", ACC_STATIC, "<clinit>", "()V", code})->bytes);
}

static void unsafe_and_the_bridge_get_no_hook(void **state)
{
    static const char code[] = NANO_TIME "return";

    assert_null(
        rewrite(state, (struct subject){"jdk/internal/misc/Unsafe", ACC_SYNCHRONIZED, "m", "()V", code})
            ->bytes);
    assert_null(rewrite(state, (struct subject){REWRITER_BRIDGE, ACC_SYNCHRONIZED, "m", "()V", code})->bytes);
}

static void a_clock_is_logged_or_fixed(void **state)
{
    static const struct subject clock = {"java/lang/System", 0, "nanoTime", "()J", NULL};

    rewrite(state, (struct subject){"p/A", 0, "m", "()J", NANO_TIME "lreturn"});
    assert_listing_like(state, "m", "%s lreturn", hook_of(state, RULE_CALL_REPLACE, clock));

    rewrite(state, (struct subject){"java/util/ImmutableCollections", ACC_STATIC, "<clinit>", "()V",
                                    NANO_TIME "return"});
    assert_listing(state, "<clinit>", "mute invokestatic:nanoTime fixedClock unmute return unmute athrow");
}

static void a_result_is_logged_after_the_call(void **state)
{
    static const struct subject memory = {"java/lang/Runtime", 0, "freeMemory", "()J", NULL};

    rewrite(state, (struct subject){"p/A", 0, "m", "()J", FREE_MEMORY "lreturn"});
    assert_listing_like(state, "m", "invokevirtual:freeMemory %s lreturn",
                        hook_of(state, RULE_CALL_RESULT, memory));
}

static void an_entry_hook_gets_the_receiver_and_first_argument(void **state)
{
    static const struct subject uncaught = {"java/lang/Thread", 0, "dispatchUncaughtException",
                                            "(Ljava/lang/Throwable;)V", "return"};
    static const struct subject shutdown = {"java/lang/Shutdown", ACC_STATIC, "shutdown", "(I)V", "return"};

    rewrite(state, uncaught);
    assert_listing_like(state, uncaught.name, "aload:0 aload:1 %s return",
                        hook_of(state, RULE_ENTRY, uncaught));
    rewrite(state, shutdown);
    assert_listing_like(state, shutdown.name, "aconst_null aconst_null %s return",
                        hook_of(state, RULE_ENTRY, shutdown));
}

static void a_return_hook_filters_the_result(void **state)
{
    static const struct subject state_of = {"java/lang/Thread", 0, "getState", "()Ljava/lang/Thread$State;",
                                            ".locals:1 aconst_null areturn"};
    static const struct subject seed = {"java/util/Random", ACC_STATIC, "seedUniquifier", "()J",
                                        FREE_MEMORY "lreturn"};

    rewrite(state, state_of);
    assert_listing_like(state, state_of.name,
                        "aload:0 astore:1 aconst_null aload:1 %s checkcast:java/lang/Thread$State areturn",
                        hook_of(state, RULE_RETURN, state_of));
    rewrite(state, seed);
    assert_listing_like(state, seed.name,
                        "mute invokevirtual:freeMemory unmute aconst_null %s lreturn unmute athrow",
                        hook_of(state, RULE_RETURN, seed));
}

static void a_rule_on_an_intrinsic_is_reported(void **state)
{
    struct rewriting *rewriting = *state;
    struct class_builder *builder = class_builder_new("java/lang/Shutdown");

    class_builder_mark_intrinsic(builder);
    class_builder_method(builder, ACC_STATIC, "shutdown", "()V", "return");
    rewriting->options.is_jdk = true;
    rewriting_run(rewriting, builder);
    assert_true(rewriting->result.lost_points);
    assert_contains(rewriting->result.warnings[0], "intrinsic");
}

static void hash_code_gets_a_body(void **state)
{
    struct rewriting *rewriting = *state;
    struct class_builder *builder = class_builder_new("java/lang/Object");

    class_builder_mark_intrinsic(builder);
    class_builder_method(builder, ACC_PUBLIC | ACC_NATIVE, "hashCode", "()I", NULL);
    rewriting->options.is_jdk = true;
    rewriting_run(rewriting, builder);

    assert_listing(state, "hashCode", "aload:0 identityHashCode ireturn");
    assert_int_equal(rewriting_method(rewriting, "hashCode")->flags, ACC_PUBLIC);
    assert_false(annotations_mark_intrinsic(rewriting_method(rewriting, "hashCode"), &rewriting->file.pool));
    assert_int_equal(rewriting_method(rewriting, "$reweave$hashCode")->flags,
                     ACC_PRIVATE | ACC_FINAL | ACC_NATIVE);
    assert_int_equal(rewriting->result.changed->original_flags, ACC_PUBLIC | ACC_NATIVE);
}

static void thread_gains_a_field_and_its_status_is_no_point(void **state)
{
    struct rewriting *rewriting = *state;
    struct class_builder *builder = class_builder_new("java/lang/Thread");

    class_builder_field(builder, ACC_VOLATILE, "threadStatus", "I");
    class_builder_method(builder, 0, "m", "()I", "getfield:java/lang/Thread.threadStatus:I ireturn");
    rewriting->options.is_jdk = true;
    rewriting_run(rewriting, builder);

    const struct class_member *added = member_list_find(&rewriting->file.fields, "reweaveState", "J");
    assert_non_null(added);
    assert_int_equal(added->flags, ACC_TRANSIENT | ACC_SYNTHETIC);
    assert_listing(state, "m", "getfield:threadStatus ireturn");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rewriting_test(the_first_match_wins_and_keep_exempts),
        rewriting_test(rows_have_a_hook_if_their_action_calls_one),
        rewriting_test(a_muted_method_keeps_its_flag_and_has_no_events),
        rewriting_test(a_constructor_is_muted_after_its_super_call),
        rewriting_test(initialisers_are_marked_or_muted),
        rewriting_test(unsafe_and_the_bridge_get_no_hook),
        rewriting_test(a_clock_is_logged_or_fixed),
        rewriting_test(a_result_is_logged_after_the_call),
        rewriting_test(an_entry_hook_gets_the_receiver_and_first_argument),
        rewriting_test(a_return_hook_filters_the_result),
        rewriting_test(a_rule_on_an_intrinsic_is_reported),
        rewriting_test(hash_code_gets_a_body),
        rewriting_test(thread_gains_a_field_and_its_status_is_no_point),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
