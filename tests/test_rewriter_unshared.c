/* Which of a constructor's accesses a recording leaves out. */
#include "tests/support/rewriting.h"
#include "tests/support/test.h"

#define SUPER "aload:0 invokespecial:java/lang/Object.<init>:()V "
#define SET " aload:0 iconst_1 putfield:p/A.count:I "
#define ESCAPE " aload:0 invokestatic:p/B.register:(Ljava/lang/Object;)V "

static void assert_events(void **state, const char *code, int expected)
{
    struct rewriting *rewriting = *state;
    struct class_builder *builder = class_builder_new("p/A");
    int events = 0;

    class_builder_field(builder, ACC_VOLATILE, "count", "I");
    class_builder_field(builder, 0, "peer", "Lp/A;");
    class_builder_method(builder, 0, "<init>", "(Lp/A;)V",
                         arena_format(&rewriting->arena, "%s return", code));
    rewriting_run(rewriting, builder);

    const char *listing = rewriting_listing(rewriting, "<init>");
    for (const char *at = listing; (at = strchr(at, '<')); at++)
        events +=
            strncmp(at, "<read>", strlen("<read>")) == 0 || strncmp(at, "<write>", strlen("<write>")) == 0;
    if (events != expected)
        fail_msg("expected %d events in %s", expected, listing);
}

static void an_object_that_has_not_escaped_has_no_events(void **state)
{
    assert_events(state, SUPER SET "aload:0 getfield:p/A.count:I pop", 0);
    assert_events(state, SUPER "aload:1 ifnull:L" SET "L: .frame:p/A,p/A|" SET, 0);
    assert_events(state, SUPER SET ESCAPE, 0);
}

static void another_object_has(void **state)
{
    assert_events(state, SUPER "aload:0 aload:1 getfield:p/A.count:I putfield:p/A.count:I", 1);
    assert_events(state, SUPER "aload:1 astore:0" SET, 1);
    assert_events(
        state,
        SUPER "aload:1 dup ifnonnull:L pop aload:0 L: .frame:p/A,p/A|p/A iconst_1 putfield:p/A.count:I", 1);
}

static void any_other_use_is_an_escape(void **state)
{
    assert_events(state, SUPER ESCAPE SET, 1);
    assert_events(state, SUPER "aload:1 aload:0 putfield:p/A.peer:Lp/A;" SET, 1);
    assert_events(state, SUPER "aload:0 invokevirtual:p/A.start:()V" SET, 1);
    assert_events(state, SUPER "aload:0 astore:1" SET, 1);
    assert_events(state, "aload:0 invokespecial:java/lang/Thread.<init>:()V" SET, 1);
    assert_events(state, "aload:0 invokespecial:p/A.<init>:()V" SET, 1);
}

static void an_escape_counts_all_round_a_loop(void **state)
{
    assert_events(state, SUPER "L: .frame:p/A,p/A|" SET ESCAPE "aload:1 ifnull:L", 1);
}

static void a_replay_agrees_and_a_search_keeps_them(void **state)
{
    struct rewrite_options *options = &((struct rewriting *)*state)->options;

    options->serial = true;
    assert_events(state, SUPER SET, 1);
    options->as_recorded = true;
    assert_events(state, SUPER SET, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rewriting_test(an_object_that_has_not_escaped_has_no_events),
        rewriting_test(another_object_has),
        rewriting_test(any_other_use_is_an_escape),
        rewriting_test(an_escape_counts_all_round_a_loop),
        rewriting_test(a_replay_agrees_and_a_search_keeps_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
