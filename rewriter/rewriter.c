#include "rewriter/rewriter.h"

#include "common/memory.h"
#include "common/names.h"
#include "rewriter/class_shapes.h"
#include "rewriter/method_rewriter.h"
#include "rewriter/outline.h"
#include "rewriter/site_table.h"

#include <stdlib.h>

/* The new class file, as pieces that are joined once their total size is known. */
struct class_output {
    struct hooked_class class;
    struct rewritten_method *methods;
    uint32_t method_count;
    struct writer added_methods;
    /* The count and the fields. */
    struct writer fields;
    bool is_changed;
    bool filled_pool;
    /* The method in which damage was found, if it was in one. */
    const struct class_member *damaged_method;
};

static bool loses_final(struct hooked_class *class, const struct class_member *field)
{
    const struct rewrite_options *options = class->options;
    struct span value;

    /* The JVM insists that an interface's fields be final. */
    return options->serial && options->resettable && !options->is_jdk &&
           !(class->file.flags & ACC_INTERFACE) && field->flags & ACC_STATIC && field->flags & ACC_FINAL &&
           !attribute_find(field->attributes, &class->file.pool, "ConstantValue", &value);
}

/* Returns false if the class has no room for a field that a rule adds. */
static bool rewrite_fields(struct class_output *output)
{
    struct hooked_class *class = &output->class;
    const struct member_list *fields = &class->file.fields;
    struct writer *out = &output->fields;
    uint32_t count = fields->count;

    out->arena = &class->arena;
    writer_u2(out, count);
    for (const struct class_member *field = fields->items; field < fields->items + fields->count; field++) {
        size_t flags_offset = out->size;

        writer_span(out, field->whole);
        if (loses_final(class, field)) {
            writer_patch_u2(out, flags_offset, field->flags & ~ACC_FINAL);
            output->is_changed = true;
        }
    }
    for (size_t i = 0; i < class->rules.methods.count && !class->is_tracing; i++) {
        const struct rule *rule = class->rules.methods.rows[i];
        if (rule->action != RULE_ADD_FIELD || member_list_find(fields, rule->member_glob, rule->descriptor))
            continue;
        writer_u2(out, ACC_TRANSIENT | ACC_SYNTHETIC);
        writer_u2(out, pool_add_text(&class->file.pool, rule->member_glob));
        writer_u2(out, pool_add_text(&class->file.pool, rule->descriptor));
        writer_u2(out, 0); /* attributes */
        writer_patch_u2(out, 0, ++count);
        output->is_changed = true;
    }
    return count <= UINT16_MAX && !class->file.pool.overflowed;
}

static bool needs_method(const struct member_list *methods, const struct rule *rule)
{
    bool is_alias = rule->target && !name_equals(rule->target, rule->member_glob);

    return !member_list_find(methods, rule->member_glob, rule->descriptor) &&
           (!is_alias || member_list_find(methods, rule->target, rule->descriptor));
}

static void add_methods(struct class_output *output, struct arena *scratch)
{
    struct hooked_class *class = &output->class;

    output->added_methods.arena = &class->arena;
    for (size_t i = 0; i < class->rules.methods.count && output->method_count < UINT16_MAX; i++) {
        const struct rule *rule = class->rules.methods.rows[i];
        if (rule->action != RULE_ADD_METHOD || !needs_method(&class->file.methods, rule))
            continue;

        struct span method = method_add(class, rule, scratch);
        writer_span(&output->added_methods, method);
        output->method_count += method.size != 0;
        output->is_changed = true;
    }
}

static void rewrite_methods(struct class_output *output, bool allows_extras)
{
    struct hooked_class *class = &output->class;
    const struct member_list *methods = &class->file.methods;
    struct arena scratch = {0};

    output->methods = arena_take(&class->arena, methods->count * sizeof *output->methods);
    output->method_count = methods->count;
    for (unsigned i = 0; i < methods->count && !class->damage.found; i++) {
        struct rewritten_method *method = &output->methods[i];

        *method = method_rewrite(class, &methods->items[i], allows_extras, &scratch);
        if (method->moved_native.size && output->method_count == UINT16_MAX)
            *method = (struct rewritten_method){.bytes = methods->items[i].whole,
                                                .limit = "the class would pass 65535 methods",
                                                .lost_points = true};
        output->method_count += method->moved_native.size != 0;
        output->is_changed |= method->is_changed;
        output->filled_pool |= method->filled_pool;
        if (class->damage.found)
            output->damaged_method = &methods->items[i];
    }
    add_methods(output, &scratch);
    arena_free(&scratch);
}

static bool report_damage(const struct class_output *output, struct error *error)
{
    const struct class_file *file = &output->class.file;
    const struct class_member *method = output->damaged_method;
    const char *cause = output->class.damage.cause.message;

    if (file->major_version > CLASS_VERSION_NEWEST)
        return error_set(
            error,
            "the class file has version %u (Java %u), but this reweave knows only versions up to "
            "%u (Java %u); compile with --release %u or use a newer reweave",
            file->major_version, file->major_version - CLASS_VERSION_JAVA_OFFSET, CLASS_VERSION_NEWEST,
            CLASS_VERSION_NEWEST - CLASS_VERSION_JAVA_OFFSET,
            CLASS_VERSION_NEWEST - CLASS_VERSION_JAVA_OFFSET);
    if (method)
        return error_set(error, "malformed class file: %s (in %s.%s%s)", cause, file->name, method->name,
                         method->descriptor);
    if (*file->name)
        return error_set(error, "malformed class file: %s (in %s)", cause, file->name);
    return error_set(error, "malformed class file: %s", cause);
}

static struct class_rules rules_of(struct hooked_class *class)
{
    const struct rewrite_options *options = class->options;
    unsigned conditions = (options->observed ? WHEN_OBSERVED : 0) |
                          (rewrite_is_recorded(options) ? WHEN_RECORDED : 0) |
                          (options->is_replay ? WHEN_REPLAYED : 0);

    return rules_for_class(class->file.name, options->is_jdk, conditions, &class->arena);
}

/* The caller frees the class's arena, whatever the outcome. */
static bool rewrite_members(struct class_output *output, struct span bytes,
                            const struct rewrite_options *options, bool allows_extras, struct error *error)
{
    struct hooked_class *class = &output->class;
    struct class_file *file = &class->file;

    *output = (struct class_output){.class.options = options};
    if (!class_file_read(file, bytes, &class->arena, &class->damage))
        return report_damage(output, error);
    if (options->capture) {
        class->rules = rules_for_capture(file->name, &class->arena);
    } else {
        class->shape = class_shapes_add(options->shapes, options->loader, file, options->is_jdk);
        class->rules = rules_of(class);
    }
    class->uses = arena_new(&class->arena, file->pool.original_count, sizeof *class->uses);
    if (!options->is_jdk && !options->capture && rewrite_is_recorded(options))
        class->suspects = suspects_find(file, options->edits ? options->edits->added : NULL, &class->arena);

    if (!rewrite_fields(output))
        return error_set(error, "%s has no room for the field that reweave must add to it", file->name);
    rewrite_methods(output, allows_extras);
    if (class->damage.found)
        return report_damage(output, error);
    if (class->site_table_full)
        return error_set(error,
                         "cannot rewrite %s: the program has more than %d sites; exclude some packages",
                         file->name, SITE_TABLE_LIMIT);
    return true;
}

static void write_class(const struct class_output *output, struct writer *out)
{
    const struct class_file *file = &output->class.file;

    writer_u4(out, CLASS_FILE_MAGIC);
    writer_u2(out, file->minor_version);
    writer_u2(out, file->major_version);
    writer_u2(out, file->pool.count);
    writer_span(out, file->pool.original);
    writer_span(out, writer_since(&file->pool.added, 0));
    writer_span(out, file->header);
    writer_span(out, writer_since(&output->fields, 0));
    writer_u2(out, output->method_count);
    for (unsigned i = 0; i < file->methods.count; i++)
        writer_span(out, output->methods[i].bytes);
    for (unsigned i = 0; i < file->methods.count; i++)
        writer_span(out, output->methods[i].moved_native);
    writer_span(out, writer_since(&output->added_methods, 0));
    writer_u2(out, file->attributes.count);
    writer_span(out, file->attributes.bytes);
}

/* At least the size of the new class: it counts the original methods as well as those that replace them. */
static size_t size_bound(const struct class_output *output, size_t original_size)
{
    const struct class_file *file = &output->class.file;
    size_t size = original_size + file->pool.added.size + output->fields.size + output->added_methods.size;

    for (unsigned i = 0; i < file->methods.count; i++)
        if (output->methods[i].is_changed)
            size += output->methods[i].bytes.size + output->methods[i].moved_native.size;
    return size;
}

static void report_methods(const struct class_output *output, struct rewrite_result *result)
{
    const struct class_file *file = &output->class.file;
    bool is_tracing = output->class.is_tracing;
    size_t changed_capacity = result->changed_count;
    size_t warning_capacity = result->warning_count;

    for (unsigned i = 0; i < file->methods.count; i++) {
        const struct class_member *member = &file->methods.items[i];
        const struct rewritten_method *method = &output->methods[i];

        if (method->flags_changed) {
            result->changed = memory_grow(result->changed, &changed_capacity, result->changed_count + 1,
                                          sizeof *result->changed);
            result->changed[result->changed_count++] = (struct changed_method){
                memory_string(member->name), memory_string(member->descriptor), member->flags};
        }
        if (method->limit) {
            result->warnings = memory_grow(result->warnings, &warning_capacity, result->warning_count + 1,
                                           sizeof *result->warnings);
            result->warnings[result->warning_count++] =
                memory_format("%s.%s%s has no %s: %s", file->name, member->name, member->descriptor,
                              is_tracing            ? "hooks for --trace"
                              : method->lost_points ? "hooks"
                                                    : "class guards or watches",
                              method->limit);
        }
        result->lost_points |= method->lost_points && !is_tracing;
    }
}

static void replace_bytes(const struct class_output *output, size_t input_size, struct rewrite_result *result)
{
    if (!output->is_changed)
        return;
    size_t capacity = size_bound(output, input_size);
    struct writer out = {.bytes = memory_resize(NULL, capacity, 1), .capacity = capacity};

    write_class(output, &out);
    free(result->bytes);
    result->bytes = out.bytes;
    result->size = out.size;
}

bool rewrite_class(const uint8_t *bytes, size_t size, const struct rewrite_options *options,
                   struct rewrite_result *result, struct error *error)
{
    struct span input = {bytes, size};
    struct class_output output;

    *result = (struct rewrite_result){0};
    bool ok = rewrite_members(&output, input, options, true, error);
    /* The guards and watches of early methods must not crowd out the events of later ones. */
    if (ok && output.filled_pool && options->serial) {
        arena_free(&output.class.arena);
        ok = rewrite_members(&output, input, options, false, error);
    }
    if (ok) {
        result->class_name = memory_string(output.class.file.name);
        report_methods(&output, result);
    }
    if (ok)
        replace_bytes(&output, size, result);
    arena_free(&output.class.arena);
    if (ok && options->trace.count && !rewrite_traced(bytes, size, options, result, error)) {
        rewrite_result_free(result);
        return false;
    }
    return ok;
}

bool rewrite_traced(const uint8_t *bytes, size_t size, const struct rewrite_options *options,
                    struct rewrite_result *result, struct error *error)
{
    struct span input =
        result->bytes ? (struct span){result->bytes, result->size} : (struct span){bytes, size};
    struct class_output output = {.class = {.options = options, .is_tracing = true}};
    struct hooked_class *class = &output.class;
    bool ok = class_file_read(&class->file, input, &class->arena, &class->damage);

    if (ok) {
        class->rules = rules_of(class);
        rewrite_fields(&output);
        rewrite_methods(&output, false);
    }
    ok = (ok && !class->damage.found) || report_damage(&output, error);
    if (ok) {
        report_methods(&output, result);
        replace_bytes(&output, input.size, result);
    }
    arena_free(&class->arena);
    return ok;
}

void rewrite_result_free(struct rewrite_result *result)
{
    for (size_t i = 0; i < result->changed_count; i++) {
        free(result->changed[i].name);
        free(result->changed[i].descriptor);
    }
    for (size_t i = 0; i < result->warning_count; i++)
        free(result->warnings[i]);
    free(result->changed);
    free(result->warnings);
    free(result->class_name);
    free(result->bytes);
    *result = (struct rewrite_result){0};
}
