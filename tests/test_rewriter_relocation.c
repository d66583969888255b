/*
 * Whatever holds an offset still means the same place after rewriting, in every class of java.base.
 *
 * Places are compared by landmarks: the instructions that hooks neither add nor remove. A place is
 * the same if as many landmarks come before it.
 */
#include "common/memory.h"
#include "common/names.h"
#include "rewriter/class_shapes.h"
#include "rewriter/runtime_image.h"
#include "rewriter/site_table.h"
#include "tests/support/jdk.h"
#include "tests/support/rewriting.h"
#include "tests/support/test.h"

#include <pthread.h>

enum {
    FEWEST_METHODS = 10000,
    THREADS = 4
};

struct view {
    struct code code;
    struct stack_map map;
    /* By instruction, and for the end: the landmarks before it. */
    uint32_t *ranks;
};

static bool is_landmark(uint8_t opcode)
{
    switch (opcode) {
    case OP_ACONST_NULL:
    case OP_ICONST_0:
    case OP_ICONST_1:
    case OP_SIPUSH:
    case OP_LDC_W:
    case OP_ILOAD ... OP_ALOAD_3:
    case OP_AALOAD:
    case OP_ISTORE ... OP_ASTORE_3:
    case OP_AASTORE:
    case OP_POP ... OP_DUP2_X2:
    case OP_GETSTATIC:
    case OP_INVOKEVIRTUAL:
    case OP_INVOKESTATIC:
    case OP_ANEWARRAY:
    case OP_ATHROW:
    case OP_CHECKCAST:
    case OP_MONITORENTER:
    case OP_MONITOREXIT:
        return false;
    default:
        return true;
    }
}

static bool view_method(struct view *view, struct class_file *file, unsigned index)
{
    const struct class_member *method = &file->methods.items[index];
    struct code *code = &view->code;
    struct span body;

    if (!attribute_find(method->attributes, &file->pool, "Code", &body))
        return false;
    assert_true(code_read(code, body, &file->pool, file->pool.arena) && code_analyse(code) &&
                stack_map_read(&view->map, code, file, method));
    view->ranks = arena_new(code->arena, code->count + 1, sizeof *view->ranks);
    for (uint32_t i = 0; i < code->count; i++)
        view->ranks[i + 1] = view->ranks[i] + is_landmark(code->instructions[i].opcode);
    return true;
}

static void describe_targets(const struct view *view, uint32_t index, struct writer *out)
{
    const struct code *code = &view->code;

    if (opcode_is_branch(code->instructions[index].opcode)) {
        writer_u4(out, view->ranks[code_branch_target(code, index)]);
    } else if (opcode_is_switch(code->instructions[index].opcode)) {
        struct switch_table table = code_switch(code, index);

        writer_u4(out, view->ranks[code_offset_target(code, index, table.default_offset)]);
        while (table.cases.left) {
            writer_u4(out, table.has_keys ? reader_u4(&table.cases) : 0);
            writer_u4(out, view->ranks[code_offset_target(code, index, (int32_t)reader_u4(&table.cases))]);
        }
    } else {
        writer_u2(out, code->instructions[index].operand);
    }
}

/* A return has left the method's ranges on purpose, and catch-any ranges are added. */
static void describe_catches(const struct view *view, uint32_t index, struct writer *out)
{
    const struct code *code = &view->code;
    uint8_t opcode = code->instructions[index].opcode;

    for (const struct exception_range *range = code->ranges; range < code->ranges + code->range_count;
         range++) {
        if (range->catch_type != CATCH_ANY && range->start <= index && index < range->end &&
            (opcode < OP_IRETURN || opcode > OP_RETURN)) {
            writer_u2(out, range->catch_type);
            writer_u4(out, view->ranks[range->handler]);
        }
    }
}

static void describe_variables(const struct view *view, struct writer *out)
{
    const struct code *code = &view->code;
    struct span body = {0};

    attribute_find(code->attributes, code->pool, "LocalVariableTable", &body);

    struct reader reader = reader_of(body);
    for (unsigned count = reader_u2(&reader); count; count--) {
        uint32_t start = reader_u2(&reader);
        uint32_t end = start + reader_u2(&reader);

        writer_u4(out, view->ranks[code_index_of(code, start, "a variable")]);
        writer_u4(
            out, view->ranks[end == code->bytes.size ? code->count : code_index_of(code, end, "a variable")]);
        writer_span(out, reader_take(&reader, 3 * sizeof(uint16_t)));
    }
}

/* Bytes that are equal for two methods if their landmarks and places are. */
static struct span describe(const struct view *view)
{
    const struct code *code = &view->code;
    struct writer out = {.arena = code->arena};

    writer_u4(&out, view->ranks[code->count]);
    for (uint32_t i = 0; i < code->count; i++) {
        if (is_landmark(code->instructions[i].opcode)) {
            writer_u1(&out, code->instructions[i].opcode);
            writer_u2(&out, code->lines[i]);
            describe_targets(view, i, &out);
            describe_catches(view, i, &out);
        }
    }
    describe_variables(view, &out);
    return writer_since(&out, 0);
}

static bool has_frame_at_every_target(const struct view *view)
{
    for (uint32_t i = 0; i < view->code.count; i++)
        if (view->code.is_target[i] && !view->map.frames[i])
            return false;
    return true;
}

/* Returns how many methods had changed. */
static size_t compare_classes(struct span original, struct span rewritten)
{
    struct arena arena = {0};
    struct damage damage = {0};
    struct class_file before, after;
    struct view old, new;
    size_t changed = 0;

    assert_true(class_file_read(&before, original, &arena, &damage));
    assert_true(class_file_read(&after, rewritten, &arena, &damage));
    assert_memory_equal(before.pool.original.bytes, after.pool.original.bytes, before.pool.original.size);
    for (unsigned i = 0; i < before.methods.count; i++) {
        const struct class_member *method = &before.methods.items[i];
        if (method->whole.size == after.methods.items[i].whole.size || !view_method(&old, &before, i) ||
            !view_method(&new, &after, i))
            continue;

        struct span expected = describe(&old);
        struct span found = describe(&new);
        /* Beyond this size, branches may have been widened. */
        if (new.code.bytes.size <= INT16_MAX &&
            (found.size != expected.size || memcmp(found.bytes, expected.bytes, found.size) != 0))
            fail_msg("something has moved in %s.%s%s", before.name, method->name, method->descriptor);
        assert_true(!new.map.is_used || has_frame_at_every_target(&new));
        changed++;
    }
    assert_false(damage.found);
    arena_free(&arena);
    return changed;
}

struct survey {
    struct runtime_image *image;
    struct rewrite_options options;
    bool compares;
    size_t changed;
    size_t failures;
};

static uint8_t *read_from_image(void *context, uint64_t loader, const char *name, size_t *size)
{
    (void)loader;
    return runtime_image_read(context, name, size);
}

static void survey_class(void *context, const char *module, const char *class_name)
{
    struct survey *survey = context;
    struct rewrite_result result;
    struct error error;
    size_t size = 0;

    if (!name_equals(module, "java.base") ||
        (!survey->compares && !name_starts_with(class_name, "java/util/")))
        return;

    uint8_t *bytes = runtime_image_read(survey->image, class_name, &size);
    if (!rewrite_class(bytes, size, &survey->options, &result, &error) || result.lost_points)
        survey->failures++;
    else if (result.bytes && survey->compares)
        survey->changed +=
            compare_classes((struct span){bytes, size}, (struct span){result.bytes, result.size});
    rewrite_result_free(&result);
    free(bytes);
}

static void *run_survey(void *context)
{
    struct survey *survey = context;

    runtime_image_visit(survey->image, survey_class, survey);
    return NULL;
}

static struct survey begin_survey(const struct jdk *jdk)
{
    struct runtime_image *image = runtime_image_open(jdk->home);

    assert_non_null(image);
    return (struct survey){
        .image = image,
        .options = {.sites = site_table_new(),
                    .shapes = class_shapes_new(read_from_image, image),
                    .is_jdk = true},
    };
}

static void end_survey(struct survey *survey)
{
    class_shapes_free(survey->options.shapes);
    site_table_free(survey->options.sites);
    runtime_image_close(survey->image);
}

static void places_are_kept_throughout_java_base(void **state)
{
    (void)state;
    for (const struct jdk *jdk = jdk_list(); jdk->home; jdk++) {
        struct survey survey = begin_survey(jdk);

        survey.compares = true;
        run_survey(&survey);
        /* As if they were the program's, the classes get guards and watches all over. */
        survey.options.is_jdk = false;
        survey.options.serial = survey.options.watch = survey.options.resettable = true;
        run_survey(&survey);
        assert_int_equal(survey.failures, 0);
        assert_true(survey.changed > FEWEST_METHODS);
        end_survey(&survey);
    }
}

static void threads_can_share_the_tables(void **state)
{
    struct survey alone = begin_survey(jdk_list());
    struct survey shared = begin_survey(jdk_list());
    struct survey copies[THREADS];
    pthread_t threads[THREADS];

    (void)state;
    run_survey(&alone);
    for (size_t i = 0; i < THREADS; i++) {
        copies[i] = shared;
        assert_int_equal(pthread_create(&threads[i], NULL, run_survey, &copies[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_true(site_table_size(alone.options.sites) > SITE_FIRST_REWRITTEN);
    assert_int_equal(site_table_size(shared.options.sites) - SITE_FIRST_REWRITTEN,
                     (site_table_size(alone.options.sites) - SITE_FIRST_REWRITTEN) * THREADS);
    end_survey(&alone);
    end_survey(&shared);
}

static void a_type_annotation_follows_its_instruction(void **state)
{
    struct rewriting *rewriting = *state;
    struct class_builder *builder = class_builder_new("p/A");
    struct span body = {0};

    class_builder_method(builder, ACC_SYNCHRONIZED, "m", "()V", "new:p/B .annotate new:p/C return");
    rewriting->options.serial = true;
    rewriting_run(rewriting, builder);

    struct code code = rewriting_code(rewriting, "m");
    assert_true(attribute_find(code.attributes, code.pool, "RuntimeVisibleTypeAnnotations", &body));

    struct reader reader = reader_of(body);
    assert_int_equal(reader_u2(&reader), 1);
    reader_u1(&reader);
    const struct instruction *annotated = &code.instructions[code_index_of(&code, reader_u2(&reader), "")];
    assert_int_equal(annotated->opcode, OP_NEW);
    assert_string_equal(pool_class_name(code.pool, annotated->operand), "p/C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(places_are_kept_throughout_java_base),
        cmocka_unit_test(threads_can_share_the_tables),
        rewriting_test(a_type_annotation_follows_its_instruction),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
