/* The code that each kind of point becomes, and the sites that it names. */
#include "common/memory.h"
#include "rewriter/annotations.h"
#include "rewriter/site_table.h"
#include "tests/support/rewriting.h"
#include "tests/support/test.h"

#define UNSAFE_CALL(name, rest)                                                                              \
    " invokevirtual:jdk/internal/misc/Unsafe." name ":(Ljava/lang/Object;J" rest " "
#define assert_listing(state, name, expected) assert_string_equal(rewriting_listing(*(state), name), expected)

static struct rewrite_options *options_of(void **state)
{
    return &((struct rewriting *)*state)->options;
}

static const struct rewrite_result *result_of(void **state)
{
    return &((struct rewriting *)*state)->result;
}

static struct class_builder *with_fields(const char *name)
{
    struct class_builder *builder = class_builder_new(name);

    class_builder_field(builder, ACC_VOLATILE, "count", "I");
    class_builder_field(builder, ACC_VOLATILE, "total", "J");
    class_builder_field(builder, ACC_VOLATILE, "list", "Ljava/util/List;");
    class_builder_field(builder, ACC_VOLATILE, "secret", "Lq/Secret;");
    class_builder_field(builder, ACC_VOLATILE | ACC_STATIC, "shared", "J");
    class_builder_field(builder, 0, "plain", "I");
    class_builder_field(builder, ACC_FINAL, "fixed", "I");
    return builder;
}

/* Rewrites a class with those fields and one method, `m`. */
static void rewrite_method(void **state, const char *class_name, unsigned flags, const char *code)
{
    struct class_builder *builder = with_fields(class_name);

    class_builder_method(builder, flags, "m", "()V", code);
    rewriting_run(*state, builder);
}

static void rewrite_code(void **state, const char *code)
{
    rewrite_method(state, "p/A", 0, code);
}

static void a_class_without_points_is_left_alone(void **state)
{
    rewrite_code(state, "getfield:p/A.plain:I getfield:p/A.fixed:I aaload invokestatic:p/B.f:()V return");
    assert_null(result_of(state)->bytes);
    assert_string_equal(result_of(state)->class_name, "p/A");
    assert_int_equal(site_table_size(options_of(state)->sites), SITE_FIRST_REWRITTEN);
}

#define JAVAC_BLOCK                                                                                          \
    "dup astore:1 monitorenter S: aload:1 monitorexit E: return "                                            \
    "H: .frame:p/A,p/A|java/lang/Throwable astore:2 aload:1 monitorexit HE: aload:2 athrow "                 \
    ".catch:S,E,H .catch:H,HE,H"

static void a_block_gets_a_landing_ahead_of_its_handler(void **state)
{
    rewrite_code(state, JAVAC_BLOCK);
    assert_listing(state, "m",
                   "dup astore:1 dup dup <monitor-enter> beforeEnter monitorenter <monitor-enter> afterEnter "
                   "aload:1 dup <monitor-exit> beforeExit monitorexit return "
                   "aload:1 <monitor-exit> beforeExit athrow astore:2 aload:1 monitorexit aload:2 athrow");
    assert_string_equal(rewriting_ranges(*state, "m"), "7-9>15 15-19>19 9-14>15 19-22>19");

    options_of(state)->serial = true;
    rewrite_code(state, JAVAC_BLOCK);
    assert_contains(rewriting_listing(*state, "m"),
                    "astore:1 dup <monitor-enter> beforeEnter monitorenter aload:1");
}

static void a_synchronized_method_locks_explicitly(void **state)
{
    rewrite_method(state, "p/A", ACC_PUBLIC | ACC_SYNCHRONIZED, ".locals:1 .line:7 nop .line:8 return");
    assert_listing(
        state, "m",
        "aload:0 dup astore:1 dup <monitor-enter> beforeEnter monitorenter aload:1 <monitor-enter> "
        "afterEnter nop aload:1 <monitor-exit> beforeExit aload:1 monitorexit return "
        "aload:1 <monitor-exit> beforeExit athrow aload:1 monitorexit athrow");
    assert_string_equal(rewriting_ranges(*state, "m"), "7-16>17 17-21>21");
    assert_int_equal(rewriting_code(*state, "m").lines[0], 7);
    assert_int_equal(rewriting_site(*state, SITE_MONITOR_ENTER)->line, 7);
    assert_int_equal(rewriting_method(*state, "m")->flags, ACC_PUBLIC);
    assert_int_equal(result_of(state)->changed_count, 1);
    assert_string_equal(result_of(state)->changed->name, "m");
    assert_string_equal(result_of(state)->changed->descriptor, "()V");
    assert_int_equal(result_of(state)->changed->original_flags, ACC_PUBLIC | ACC_SYNCHRONIZED);
}

static void a_synchronized_native_gets_a_wrapper_outside_the_jdk(void **state)
{
    rewrite_method(state, "p/A", ACC_SYNCHRONIZED | ACC_NATIVE | ACC_STATIC, NULL);
    assert_contains(rewriting_listing(*state, "m"),
                    "afterEnter invokestatic:$reweave$m aload:0 <monitor-exit>");
    assert_int_equal(rewriting_method(*state, "m")->flags, ACC_STATIC);
    assert_int_equal(rewriting_method(*state, "$reweave$m")->flags,
                     ACC_PRIVATE | ACC_STATIC | ACC_NATIVE | ACC_SYNTHETIC);
    assert_int_equal(result_of(state)->changed->original_flags, ACC_SYNCHRONIZED | ACC_NATIVE | ACC_STATIC);

    options_of(state)->is_jdk = true;
    rewrite_method(state, "p/A", ACC_SYNCHRONIZED | ACC_NATIVE, NULL);
    assert_null(result_of(state)->bytes);
}

static void only_a_synchronized_intrinsic_is_hooked(void **state)
{
    struct rewriting *rewriting = *state;
    struct class_builder *builder = with_fields("p/A");

    class_builder_mark_intrinsic(builder);
    class_builder_method(builder, 0, "plain", "()V", "getfield:p/A.count:I return");
    class_builder_mark_intrinsic(builder);
    class_builder_method(builder, ACC_SYNCHRONIZED, "locked", "()V", "getfield:p/A.count:I return");
    rewriting->options.is_jdk = true;
    rewriting_run(rewriting, builder);

    assert_listing(state, "plain", "getfield:count return");
    assert_contains(rewriting_listing(rewriting, "locked"), "readInt");
    assert_true(annotations_mark_intrinsic(rewriting_method(rewriting, "plain"), &rewriting->file.pool));
    assert_false(annotations_mark_intrinsic(rewriting_method(rewriting, "locked"), &rewriting->file.pool));
}

#define VOLATILE_ACCESSES                                                                                    \
    "getfield:p/A.count:I getstatic:p/A.shared:J putfield:p/A.count:I putfield:p/A.total:J "                 \
    "putstatic:p/A.shared:J return"

static void volatile_reads_are_validated_and_writes_bracketed(void **state)
{
    rewrite_code(state, VOLATILE_ACCESSES);
    assert_listing(state, "m",
                   "dup getfield:count <read> readInt aconst_null getstatic:shared <read> readLong "
                   "dup2 pop <write> before putfield:count after "
                   "dup2_x1 pop2 dup_x2 <write> before putfield:total after "
                   "getstatic:shared pop2 aconst_null <write> before putstatic:shared after return");
}

static void serial_accesses_are_only_announced(void **state)
{
    options_of(state)->serial = true;
    rewrite_code(state, VOLATILE_ACCESSES);
    assert_listing(
        state, "m",
        "dup <read> before getfield:count <class-use> useClass getstatic:shared pop2 aconst_null <read> "
        "before "
        "getstatic:shared dup2 pop <write> before putfield:count dup2_x1 pop2 dup_x2 <write> before "
        "putfield:total <class-use> useClass getstatic:shared pop2 aconst_null <write> before "
        "putstatic:shared "
        "return");
}

static void a_read_is_validated_only_if_its_type_is_accessible(void **state)
{
    rewriting_offer(*state, with_fields("q/B"));
    rewrite_code(state, "getfield:q/B.list:Ljava/util/List; getfield:q/B.secret:Lq/Secret; "
                        "getfield:p/A.secret:Lq/Secret; return");
    assert_listing(state, "m",
                   "dup getfield:list <read> readReference checkcast:java/util/List "
                   "dup <read> before getfield:secret after "
                   "dup getfield:secret <read> readReference checkcast:q/Secret return");
}

static void a_site_names_the_declaring_class(void **state)
{
    struct rewriting *rewriting = *state;
    struct class_builder *child = class_builder_new("q/Child");

    class_builder_extend(child, "q/Base");
    rewriting_offer(rewriting, child);
    rewriting_offer(rewriting, with_fields("q/Base"));
    rewrite_code(state, ".line:12 getstatic:q/Child.shared:J getfield:q/Child.plain:I return");

    const struct site *site = rewriting_site(rewriting, SITE_READ);
    assert_string_equal(site->class_name, "p/A");
    assert_string_equal(site->method_name, "m");
    assert_string_equal(site->owner, "q/Base");
    assert_string_equal(site->member, "shared");
    assert_string_equal(site->descriptor, "J");
    assert_int_equal(site->line, 12);
    assert_true(site->is_static);
    assert_false(site->is_unresolved);
    assert_int_equal(site_table_size(rewriting->options.sites), SITE_FIRST_REWRITTEN + 1);
    assert_int_equal(rewriting->source_requests, 2);
}

static void an_interfaces_field_hides_the_superclasss(void **state)
{
    struct class_builder *child = class_builder_new("q/Child");
    struct class_builder *interface = class_builder_new("q/Constants");

    class_builder_extend(child, "q/Base");
    class_builder_implement(child, "q/Constants");
    class_builder_field(interface, ACC_STATIC | ACC_FINAL, "shared", "J");
    rewriting_offer(*state, child);
    rewriting_offer(*state, interface);
    rewriting_offer(*state, with_fields("q/Base"));
    rewrite_code(state, "getstatic:q/Child.shared:J return");
    assert_null(result_of(state)->bytes);
}

static void an_unknown_owner_is_unresolved_until_its_loader_defines_it(void **state)
{
    static const char code[] = "getfield:q/B.plain:I return";

    rewrite_code(state, code);
    assert_listing(state, "m", "dup <read> before getfield:plain after return");
    assert_true(rewriting_site(*state, SITE_READ)->is_unresolved);
    assert_string_equal(rewriting_site(*state, SITE_READ)->owner, "q/B");

    rewriting_run(*state, with_fields("q/B"));
    rewrite_code(state, code);
    assert_null(result_of(state)->bytes);

    options_of(state)->loader++;
    rewrite_code(state, code);
    assert_non_null(result_of(state)->bytes);
}

static void a_circular_hierarchy_is_unresolved(void **state)
{
    struct class_builder *builder = class_builder_new("q/B");

    class_builder_extend(builder, "q/B");
    class_builder_implement(builder, "q/B");
    rewriting_offer(*state, builder);
    rewrite_code(state, "getstatic:q/B.x:I return");
    assert_true(rewriting_site(*state, SITE_READ)->is_unresolved);
}

static void an_uninitialised_receiver_is_not_hooked(void **state)
{
    struct class_builder *builder = with_fields("p/A");

    class_builder_method(builder, 0, "<init>", "()V",
                         "new:p/B invokespecial:p/B.<init>:()V putfield:p/A.count:I "
                         "invokespecial:java/lang/Object.<init>:()V putfield:p/A.count:I return");
    rewriting_run(*state, builder);
    assert_listing(state, "<init>",
                   "new:p/B invokespecial:<init> putfield:count invokespecial:<init> "
                   "dup2 pop <write> before putfield:count after return");
}

static void unsafe_is_hooked_at_its_callers(void **state)
{
    rewrite_code(state,
                 ".locals:1" UNSAFE_CALL("getObjectAcquire", ")Ljava/lang/Object;")
                     UNSAFE_CALL("putLongRelease", "J)V") UNSAFE_CALL("weakCompareAndSetIntPlain", "II)Z")
                         UNSAFE_CALL("getLongUnaligned", ")J") "return");
    assert_listing(state, "m",
                   "<read> getReference "
                   "lstore:3 lstore:1 dup lload:1 <write> beforeUnsafe lload:1 lload:3 "
                   "invokevirtual:putLongRelease after "
                   "istore:4 istore:3 lstore:1 dup lload:1 <update> beforeUnsafe lload:1 iload:3 iload:4 "
                   "invokevirtual:compareAndSetInt after invokevirtual:getLongUnaligned return");
    assert_int_equal(rewriting_code(*state, "m").max_locals, 5);

    options_of(state)->serial = true;
    rewrite_code(state, ".locals:1" UNSAFE_CALL("getIntVolatile", ")I") "return");
    assert_listing(state, "m",
                   "lstore:1 dup lload:1 <read> beforeUnsafe lload:1 invokevirtual:getIntVolatile return");
}

static void plain_unsafe_accesses_are_points_in_some_classes(void **state)
{
    static const struct {
        const char *name;
        bool is_point;
    } classes[] = {
        {"java/util/concurrent/Example", true},
        {"java/lang/invoke/VarHandleInts$FieldInstanceReadOnly", true},
        {"java/lang/invoke/VarHandleInts$Array", true},
        {"java/lang/invoke/VarHandleByteArrayAsInts$ArrayHandle", false},
        {"java/nio/Example", false},
    };

    options_of(state)->is_jdk = true;
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        rewrite_method(state, classes[i].name, 0, UNSAFE_CALL("getInt", ")I") "return");
        assert_int_equal(result_of(state)->bytes != NULL, classes[i].is_point);
    }
}

static void concurrent_classes_order_plain_fields_and_elements(void **state)
{
    options_of(state)->is_jdk = true;
    rewrite_method(state, "java/util/concurrent/A", 0,
                   "getfield:java/util/concurrent/A.plain:I getfield:java/util/concurrent/A.fixed:I "
                   "aaload aastore iaload return");
    assert_listing(state, "m",
                   "dup getfield:plain <read> readInt getfield:fixed dup2 <read> beforeElement aaload after "
                   "dup_x2 pop dup2_x1 <write> beforeElement aastore after iaload return");

    rewrite_method(state, "java/util/concurrent/TimeUnit", 0,
                   "getfield:java/util/concurrent/TimeUnit.plain:I aaload return");
    assert_null(result_of(state)->bytes);
}

static void uses_of_the_programs_classes_are_guarded(void **state)
{
    static const char code[] = "new:p/B new:java/lang/Object new:p/A new:javax/Own new:javax/Builtin "
                               "invokestatic:p/A.m:()V invokestatic:p/A.inherited:()V return";

    options_of(state)->is_jdk = true;
    rewriting_run(*state, class_builder_new("javax/Builtin"));
    options_of(state)->is_jdk = false;
    options_of(state)->loader++;
    options_of(state)->serial = true;
    rewrite_method(state, "p/A", ACC_STATIC, code);
    assert_listing(
        state, "m",
        "<class-use> useClass new:p/B new:java/lang/Object new:p/A <class-use> useClass new:javax/Own "
        "new:javax/Builtin invokestatic:m <class-use> useClass invokestatic:inherited return");
    assert_string_equal(rewriting_site(*state, SITE_CLASS_USE)->owner, "p/B");
    assert_string_equal(rewriting_site(*state, SITE_CLASS_USE)->member, "");

    options_of(state)->resettable = true;
    rewrite_code(state, "getstatic:p/A.shared:J return");
    assert_listing(
        state, "m",
        "<class-use> useClass getstatic:shared pop2 aconst_null <read> before getstatic:shared return");
}

static void plain_accesses_are_watched(void **state)
{
    options_of(state)->serial = options_of(state)->watch = true;
    rewrite_code(state,
                 "getfield:p/A.plain:I putfield:p/A.plain:I getfield:p/A.fixed:I iaload lastore return");
    assert_listing(
        state, "m",
        "dup <plain-read> watch getfield:plain dup2 pop <plain-write> watch putfield:plain getfield:fixed "
        "dup2 <plain-read> watchElement iaload "
        "dup2_x2 pop2 dup2_x2 <plain-write> watchElement lastore return");

    options_of(state)->is_jdk = true;
    rewrite_method(state, "java/util/HashMap$Node", 0, "iaload return");
    assert_listing(state, "m", "dup2 <plain-read> watchElement iaload return");
    rewrite_method(state, "java/lang/AbstractStringBuilder", 0,
                   "getfield:java/lang/AbstractStringBuilder.plain:I iaload return");
    assert_listing(state, "m", "dup <plain-read> watch getfield:plain iaload return");
    rewrite_method(state, "java/util/Example", 0, "getfield:java/util/Example.plain:I iaload return");
    assert_null(result_of(state)->bytes);
}

static void resettable_statics_lose_final(void **state)
{
    struct rewriting *rewriting = *state;

    rewriting->options.serial = rewriting->options.resettable = true;
    for (int is_interface = 0; is_interface <= 1; is_interface++) {
        struct class_builder *builder = class_builder_new("p/A");

        class_builder_set_flags(builder, is_interface ? ACC_INTERFACE : 0);
        class_builder_field(builder, ACC_STATIC | ACC_FINAL, "computed", "I");
        class_builder_mark_constant(builder);
        class_builder_field(builder, ACC_STATIC | ACC_FINAL, "constant", "I");
        rewriting_run(rewriting, builder);
        assert_int_equal(rewriting->file.fields.items[0].flags,
                         is_interface ? ACC_STATIC | ACC_FINAL : ACC_STATIC);
        assert_int_equal(rewriting->file.fields.items[1].flags, ACC_STATIC | ACC_FINAL);
    }
}

static void patterns_choose_methods_and_fields(void **state)
{
    static const char code[] = "getfield:p/A.count:I return";
    static const char *const whole_class[] = {"p.A"};
    static const char *const one_method[] = {"q.*", "p.?.m"};
    static const char *const one_field[] = {"*.plain"};

    options_of(state)->include = (struct patterns){whole_class, 1};
    rewrite_code(state, code);
    assert_non_null(result_of(state)->bytes);
    rewrite_method(state, "p/Another", ACC_SYNCHRONIZED, code);
    assert_null(result_of(state)->bytes);

    options_of(state)->fields = (struct patterns){one_field, 1};
    rewrite_code(state, "getfield:p/A.plain:I return");
    assert_listing(state, "m", "dup getfield:plain <read> readInt return");

    options_of(state)->exclude = (struct patterns){one_method, 2};
    options_of(state)->serial = true;
    rewrite_code(state, "getfield:p/A.count:I new:p/B return");
    assert_listing(state, "m", "getfield:count <class-use> useClass new:p/B return");
}

static uint32_t hash_of_last_site(void **state, const char *class_name, const char *code)
{
    const struct site_table *sites = options_of(state)->sites;

    rewrite_method(state, class_name, 0, code);
    return site_table_get(sites, site_table_size(sites) - 1)->hash;
}

static void a_sites_hash_leaves_out_digits_lines_and_the_mode(void **state)
{
    uint32_t hash = hash_of_last_site(state, "p/Proxy1", ".line:1 getfield:q/B.x:I return");

    options_of(state)->serial = true;
    assert_int_equal(hash_of_last_site(state, "p/Proxy23", "nop .line:2 getfield:q/B.x:I return"), hash);
    assert_int_not_equal(hash_of_last_site(state, "p/Proxy1", "getfield:q/B.y:I return"), hash);
    assert_int_not_equal(hash_of_last_site(state, "p/Proxy1", "putfield:q/B.x:I return"), hash);
    assert_int_not_equal(hash_of_last_site(state, "p/Other1", "getfield:q/B.x:I return"), hash);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rewriting_test(a_class_without_points_is_left_alone),
        rewriting_test(a_block_gets_a_landing_ahead_of_its_handler),
        rewriting_test(a_synchronized_method_locks_explicitly),
        rewriting_test(a_synchronized_native_gets_a_wrapper_outside_the_jdk),
        rewriting_test(only_a_synchronized_intrinsic_is_hooked),
        rewriting_test(volatile_reads_are_validated_and_writes_bracketed),
        rewriting_test(serial_accesses_are_only_announced),
        rewriting_test(a_read_is_validated_only_if_its_type_is_accessible),
        rewriting_test(a_site_names_the_declaring_class),
        rewriting_test(an_interfaces_field_hides_the_superclasss),
        rewriting_test(an_unknown_owner_is_unresolved_until_its_loader_defines_it),
        rewriting_test(a_circular_hierarchy_is_unresolved),
        rewriting_test(an_uninitialised_receiver_is_not_hooked),
        rewriting_test(unsafe_is_hooked_at_its_callers),
        rewriting_test(plain_unsafe_accesses_are_points_in_some_classes),
        rewriting_test(concurrent_classes_order_plain_fields_and_elements),
        rewriting_test(uses_of_the_programs_classes_are_guarded),
        rewriting_test(plain_accesses_are_watched),
        rewriting_test(resettable_statics_lose_final),
        rewriting_test(patterns_choose_methods_and_fields),
        rewriting_test(a_sites_hash_leaves_out_digits_lines_and_the_mode),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
