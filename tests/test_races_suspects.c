/* Which plain accesses and calls on collections the rewriter orders for a recording. */
#include "tests/support/rewriting.h"
#include "tests/support/test.h"

#define GET(field) " getfield:p/A." field " "
#define PUT(field) " putfield:p/A." field " "
#define LIST_CALL(method) " invokevirtual:java/util/ArrayList." method " "
#define COUNT "count:I"
#define FLAG "flag:Z"
#define NAME "name:Ljava/lang/String;"
#define LIST "list:Ljava/util/ArrayList;"
#define ADD GET(LIST) "aload:1" LIST_CALL("add:(Ljava/lang/Object;)Z")
#define SIZE GET(LIST) LIST_CALL("size:()I")

struct method {
    const char *name;
    unsigned flags;
    const char *code;
    /* Whether its access is to be ordered. */
    bool is_ordered;
};

static void check_methods(void **state, const struct method *methods)
{
    struct rewriting *rewriting = *state;
    struct class_builder *builder = class_builder_new("p/A");

    class_builder_field(builder, 0, "count", "I");
    class_builder_field(builder, 0, "flag", "Z");
    class_builder_field(builder, 0, "name", "Ljava/lang/String;");
    class_builder_field(builder, ACC_FINAL, "list", "Ljava/util/ArrayList;");
    class_builder_field(builder, ACC_STATIC, "shared", "I");
    for (const struct method *method = methods; method->name; method++)
        class_builder_method(builder, method->flags, method->name,
                             strncmp(method->name, "is", 2) == 0 ? "()Z" : "()V",
                             arena_format(&rewriting->arena, "%s return", method->code));
    rewriting_run(rewriting, builder);

    for (const struct method *method = methods; method->name; method++) {
        const char *listing = rewriting_listing(rewriting, method->name);
        if ((strstr(listing, "<read>") || strstr(listing, "<write>")) != method->is_ordered)
            fail_msg("%s should %sbe ordered: %s", method->name, method->is_ordered ? "" : "not ", listing);
    }
}
#define check(state, ...) check_methods(state, (const struct method[]){__VA_ARGS__, {0}})

static void a_field_written_under_a_lock_and_read_without_is_ordered(void **state)
{
    check(state, {"set", ACC_SYNCHRONIZED, PUT(COUNT), true}, {"peek", 0, GET(COUNT), true},
          {"get", ACC_SYNCHRONIZED, GET(COUNT), false},
          {"<init>", 0, "aload:0 invokespecial:java/lang/Object.<init>:()V" PUT(COUNT), false});
}

static void a_field_that_is_always_or_never_locked_is_not(void **state)
{
    check(state, {"set", ACC_SYNCHRONIZED, PUT(COUNT), false}, {"get", ACC_SYNCHRONIZED, GET(COUNT), false},
          {"rename", 0, PUT(NAME) GET(NAME), false});
}

static void a_block_guards_only_its_body(void **state)
{
    static const char block[] = "dup astore:1 monitorenter S:" PUT(
        COUNT) "aload:1 monitorexit E: return "
               "H: .frame:p/A,p/A|java/lang/Throwable astore:2 aload:1 monitorexit HE: aload:2 athrow "
               ".catch:S,E,H .catch:H,HE,H .frame:p/A|";

    check(state, {"set", 0, block, false});
    check(state,
          {"set", 0, arena_format(&((struct rewriting *)*state)->arena, GET(COUNT) "%s", block), true});
}

static void lock_calls_guard_what_lies_between_them(void **state)
{
#define LOCKED(code) "invokevirtual:p/Lock.lock:()V" code "invokevirtual:p/Lock.unlock:()V"
    check(state, {"set", 0, LOCKED(PUT(COUNT)), true}, {"get", 0, LOCKED(GET(COUNT)), false},
          {"peek", 0, LOCKED(" ") GET(COUNT), true});
}

static void a_private_method_inherits_the_lock_of_its_callers(void **state)
{
    const struct method set = {"set", ACC_SYNCHRONIZED, PUT(COUNT) "invokespecial:p/A.outer:()V", false};
    const struct method outer = {"outer", ACC_PRIVATE, "invokespecial:p/A.inner:()V", false};

    check(state, {"inner", ACC_PRIVATE, GET(COUNT), false}, outer, set);
    check(state, {"inner", ACC_PRIVATE, GET(COUNT), true}, outer, {set.name, set.flags, set.code, true},
          {"peek", 0, "invokespecial:p/A.outer:()V", false});
}

static void a_field_that_is_written_without_the_lock_or_only_cleared_is_not(void **state)
{
    check(state, {"set", 0, PUT(COUNT), false}, {"get", ACC_SYNCHRONIZED, GET(COUNT), false},
          {"close", ACC_SYNCHRONIZED, "aconst_null" PUT(NAME), false}, {"peek", 0, GET(NAME), false});
}

static void flags_that_steer_another_thread_are_ordered(void **state)
{
    check(state, {"stop", 0, PUT(FLAG), true}, {"run", 0, GET(FLAG), true});
    check(state, {"stop", 0, PUT(FLAG), true}, {"work", ACC_SYNCHRONIZED, GET(FLAG), true});
    check(state, {"stop", 0, PUT(FLAG), false}, {"work", 0, GET(FLAG), false});
}

static void a_static_field_is_ordered_if_it_changes_after_initialisation(void **state)
{
    const struct method initialiser = {"<clinit>", ACC_STATIC, "putstatic:p/A.shared:I", false};

    check(state, initialiser, {"get", 0, "getstatic:p/A.shared:I", false});
    check(state, initialiser, {"get", 0, "getstatic:p/A.shared:I", true},
          {"set", 0, "putstatic:p/A.shared:I", true});
}

static void a_suspect_in_an_unknown_class_is_not_left_for_the_agent_to_decide(void **state)
{
    check(state, {"set", 0, "putstatic:q/Unknown.shared:I", true});
    assert_false(rewriting_site(*state, SITE_WRITE)->is_unresolved);
}

static void simple_calls_on_a_half_guarded_collection_are_events(void **state)
{
    check(state, {"add", ACC_SYNCHRONIZED, ADD, true}, {"peek", 0, SIZE, true},
          {"size", ACC_SYNCHRONIZED, SIZE, false},
          {"each", 0, GET(LIST) "aload:1" LIST_CALL("forEach:(Ljava/util/function/Consumer;)V"), false},
          {"pass", 0, "aload:1" GET(LIST) LIST_CALL("add:(Ljava/lang/Object;)Z"), false},
          {"set", 0, GET(LIST) "aload:0" GET(COUNT) "aload:1" LIST_CALL("get:(ILjava/lang/Object;)V"), true});
    assert_string_equal(rewriting_listing(*state, "peek"),
                        "getfield:list dup <read> beforeCollection invokevirtual:size after return");
}

static void a_collection_that_never_changes_or_has_no_lock_is_left_alone(void **state)
{
    check(state, {"size", ACC_SYNCHRONIZED, SIZE, false}, {"peek", 0, SIZE, false});
    check(state, {"add", 0, ADD, false}, {"peek", 0, SIZE, false});
}

static void asking_whether_a_field_has_been_made_is_ordered(void **state)
{
#define MAKE "invokespecial:java/lang/String.<init>:()V" PUT(NAME)
#define ASK GET(NAME) "ifnull:L L: .frame:p/A|"
    check(state, {"make", 0, MAKE, true}, {"isMade", 0, ASK, true}, {"use", 0, ASK, false});
    check(state, {"make", 0, MAKE, false}, {"isMade", 0, ASK, false}, {"set", 0, "aload:1" PUT(NAME), false});
    check(state, {"make", 0, MAKE, false}, {"use", 0, ASK, false});
}

static void a_replay_has_the_same_suspects_and_exploring_has_none(void **state)
{
    struct rewrite_options *options = &((struct rewriting *)*state)->options;

    options->serial = true;
    check(state, {"add", ACC_SYNCHRONIZED, ADD, false}, {"peek", 0, SIZE, false});
    options->as_recorded = true;
    check(state, {"add", ACC_SYNCHRONIZED, ADD, true}, {"peek", 0, SIZE, true});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rewriting_test(a_field_written_under_a_lock_and_read_without_is_ordered),
        rewriting_test(a_field_that_is_always_or_never_locked_is_not),
        rewriting_test(a_block_guards_only_its_body),
        rewriting_test(lock_calls_guard_what_lies_between_them),
        rewriting_test(a_private_method_inherits_the_lock_of_its_callers),
        rewriting_test(a_field_that_is_written_without_the_lock_or_only_cleared_is_not),
        rewriting_test(flags_that_steer_another_thread_are_ordered),
        rewriting_test(a_static_field_is_ordered_if_it_changes_after_initialisation),
        rewriting_test(a_suspect_in_an_unknown_class_is_not_left_for_the_agent_to_decide),
        rewriting_test(simple_calls_on_a_half_guarded_collection_are_events),
        rewriting_test(a_collection_that_never_changes_or_has_no_lock_is_left_alone),
        rewriting_test(asking_whether_a_field_has_been_made_is_ordered),
        rewriting_test(a_replay_has_the_same_suspects_and_exploring_has_none),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
