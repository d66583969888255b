/* A class that would pass a limit of the JVM loses as few hooks as it can, and says which. */
#include "rewriter/site_table.h"
#include "tests/support/rewriting.h"
#include "tests/support/test.h"

#define READ "getfield:q/B.x:I"

static struct class_builder *with_method(unsigned flags, const char *code)
{
    struct class_builder *builder = class_builder_new("p/A");

    class_builder_method(builder, flags, "m", "()V", code);
    return builder;
}

static const char *long_code(struct rewriting *rewriting, const char *first, const char *words, size_t count,
                             const char *last)
{
    return arena_format(&rewriting->arena, "%s %s %s", first, repeated(&rewriting->arena, words, count),
                        last);
}

static void assert_one_warning(const struct rewriting *rewriting, const char *warning, bool lost_points)
{
    assert_int_equal(rewriting->result.warning_count, 1);
    assert_string_equal(rewriting->result.warnings[0], warning);
    assert_int_equal(rewriting->result.lost_points, lost_points);
}

/* Uses up the numbers that fit into an instruction, so that each further site takes a constant. */
static void use_up_small_sites(struct rewriting *rewriting)
{
    struct site site = site_builtin(SITE_NONE);

    while (site_table_size(rewriting->options.sites) <= INT16_MAX)
        site_table_add(rewriting->options.sites, &site);
}

static void guards_and_watches_go_first(void **state)
{
    struct rewriting *rewriting = *state;

    rewriting->options.serial = rewriting->options.watch = true;
    rewriting_run(rewriting, with_method(0, long_code(rewriting, READ, "iaload new:p/B", 5000, "return")));
    assert_one_warning(rewriting, "p/A.m()V has no class guards or watches: its code would pass 65535 bytes",
                       false);
    assert_contains(rewriting_listing(rewriting, "m"), "dup <read> before getfield:x iaload new:p/B iaload");
}

static void a_method_that_cannot_grow_stays_as_it_is(void **state)
{
    struct rewriting *rewriting = *state;
    struct class_builder *builder =
        with_method(ACC_SYNCHRONIZED, long_code(rewriting, "", READ, 6000, "return"));

    class_builder_method(builder, 0, "small", "()V", READ " return");
    rewriting_run(rewriting, builder);
    assert_one_warning(rewriting, "p/A.m()V has no hooks: its code would pass 65535 bytes", true);
    assert_int_equal(rewriting_code(rewriting, "m").count, 6001);
    assert_int_equal(rewriting_method(rewriting, "m")->flags, ACC_SYNCHRONIZED);
    assert_int_equal(rewriting->result.changed_count, 0);
    assert_contains(rewriting_listing(rewriting, "small"), "before");
}

static void the_last_byte_can_be_used(void **state)
{
    /* dup, sipush, invokestatic, getfield, invokestatic and return. */
    enum {
        HOOKED_SIZE = 14
    };
    struct rewriting *rewriting = *state;

    rewriting_run(rewriting,
                  with_method(0, long_code(rewriting, READ, "nop", CODE_LIMIT - HOOKED_SIZE, "return")));
    assert_int_equal(rewriting_code(rewriting, "m").bytes.size, CODE_LIMIT);
    assert_false(rewriting->result.lost_points);

    rewriting_run(rewriting,
                  with_method(0, long_code(rewriting, READ, "nop", CODE_LIMIT - HOOKED_SIZE + 1, "return")));
    assert_true(rewriting->result.lost_points);
    assert_null(rewriting->result.bytes);
}

static void locals_can_run_out(void **state)
{
    rewriting_run(*state, with_method(ACC_SYNCHRONIZED, ".locals:65535 return"));
    assert_one_warning(*state, "p/A.m()V has no hooks: its locals would pass 65535 slots", true);
}

static void the_exception_table_can_overflow(void **state)
{
    struct rewriting *rewriting = *state;
    const char *ranges = long_code(rewriting, "H: athrow", ".catch:S,H,H", 300, "");

    rewriting_run(rewriting,
                  with_method(ACC_SYNCHRONIZED, long_code(rewriting, "S:", "nop return", 300, ranges)));
    assert_one_warning(rewriting, "p/A.m()V has no hooks: its exception table would pass 65535 entries",
                       true);
}

static void the_stack_map_can_overflow(void **state)
{
    struct rewriting *rewriting = *state;

    rewriting_run(rewriting, with_method(ACC_SYNCHRONIZED, long_code(rewriting, ".locals:60000",
                                                                     "nop .frame:I|", 300, "return")));
    assert_one_warning(rewriting, "p/A.m()V has no hooks: its stack map would pass 16 MB", true);
}

static void an_uninitialised_object_cannot_take_a_trampoline(void **state)
{
    struct rewriting *rewriting = *state;

    rewriting_run(rewriting, with_method(0, long_code(rewriting, "N: new:p/B ifeq:L", READ, 3000,
                                                      "L: .frame:|@N return")));
    assert_one_warning(rewriting, "p/A.m()V has no hooks: a branch would not reach its target", true);
}

static void a_full_pool_is_reported(void **state)
{
    struct rewriting *rewriting = *state;
    bool has_fitted = false;

    for (unsigned room = 0; !has_fitted; room++) {
        struct class_builder *builder = with_method(ACC_SYNCHRONIZED | ACC_NATIVE, NULL);

        class_builder_fill_pool(builder, room);
        rewriting_run(rewriting, builder);
        has_fitted = rewriting->result.bytes != NULL;
        if (!has_fitted)
            assert_one_warning(rewriting, "p/A.m()V has no hooks: the constant pool would pass 65535 entries",
                               true);
    }
    assert_int_equal(rewriting->file.pool.count, UINT16_MAX);
    assert_contains(rewriting_listing(rewriting, "m"), "invokespecial:$reweave$m");
}

static void watches_do_not_crowd_events_out_of_the_pool(void **state)
{
    struct rewriting *rewriting = *state;
    struct class_builder *builder = with_method(0, long_code(rewriting, "", "iaload", 90, "return"));

    class_builder_method(builder, 0, "later", "()V", long_code(rewriting, "", READ, 50, "return"));
    class_builder_fill_pool(builder, 100);
    use_up_small_sites(rewriting);
    rewriting->options.serial = rewriting->options.watch = true;
    rewriting_run(rewriting, builder);
    assert_one_warning(rewriting,
                       "p/A.m()V has no class guards or watches: the constant pool would pass 65535 entries",
                       false);
    assert_contains(rewriting_listing(rewriting, "later"), "dup ldc_w before getfield:x return");
}

static void sites_do_not_move_as_the_table_grows(void **state)
{
    struct rewriting *rewriting = *state;
    const struct site *site = site_table_get(rewriting->options.sites, SITE_PARK);

    use_up_small_sites(rewriting);
    assert_ptr_equal(site_table_get(rewriting->options.sites, SITE_PARK), site);
    assert_int_equal(site->kind, SITE_PARK);
    assert_int_equal(site_table_get(rewriting->options.sites, SITE_TABLE_LIMIT)->kind, SITE_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rewriting_test(guards_and_watches_go_first),
        rewriting_test(a_method_that_cannot_grow_stays_as_it_is),
        rewriting_test(the_last_byte_can_be_used),
        rewriting_test(locals_can_run_out),
        rewriting_test(the_exception_table_can_overflow),
        rewriting_test(the_stack_map_can_overflow),
        rewriting_test(an_uninitialised_object_cannot_take_a_trampoline),
        rewriting_test(a_full_pool_is_reported),
        rewriting_test(watches_do_not_crowd_events_out_of_the_pool),
        rewriting_test(sites_do_not_move_as_the_table_grows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
