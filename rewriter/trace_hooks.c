#include "rewriter/trace_hooks.h"

#include "common/memory.h"
#include "common/names.h"
#include "rewriter/annotations.h"
#include "rewriter/method_policy.h"
#include "rewriter/patterns.h"

#include <stdio.h>
#include <stdlib.h>

/* A pattern such as "*.run" is meant for the program, so the JDK's classes must be named from their start. */
bool trace_names(const struct patterns *patterns, const char *class_name, bool is_jdk,
                 const char *method_name, struct arena *arena)
{
    for (const char *const *glob = patterns->globs; glob < patterns->globs + patterns->count; glob++)
        if ((!is_jdk || !strchr("*?[", **glob)) &&
            patterns_match(&(struct patterns){glob, 1}, class_name, method_name, arena))
            return true;
    return false;
}

bool trace_is_wanted(struct hooked_class *class, const struct class_member *method)
{
    if (method->flags & (ACC_NATIVE | ACC_BRIDGE) ||
        !trace_names(&class->options->trace, class->file.name, class->options->is_jdk, method->name,
                     &class->arena))
        return false;
    return !method_rule(class, method, RULE_SKIP) && !method_rule(class, method, RULE_NO_TRACE) &&
           !(class->options->is_jdk && annotations_mark_intrinsic(method, &class->file.pool));
}

static void call_tracer(struct hooked_method *method, struct writer *out, const char *name,
                        const char *descriptor)
{
    emit_indexed(out, OP_INVOKESTATIC,
                 pool_add_method(method->code.pool, (struct member_ref){REWRITER_TRACER, name, descriptor}));
}

static void call_enter(struct hooked_method *method, struct writer *out)
{
    struct site_subject subject = {
        .ref = {method->class->file.name, method->member->name, method->member->descriptor}};

    hook_push_site(method, out, hook_site(method, 0, SITE_NONE, &subject));
    call_tracer(method, out, "enter", "(I)" OBJECT_DESCRIPTOR);
    emit_store(out, VALUE_REFERENCE, (uint32_t)method->edits.extra_local);
}

static void call_exit(struct hooked_method *method, struct writer *out, bool throws)
{
    emit_load(out, VALUE_REFERENCE, (uint32_t)method->edits.extra_local);
    emit(out, throws ? OP_ICONST_1 : OP_ICONST_0);
    call_tracer(method, out, "exit", "(" OBJECT_DESCRIPTOR "Z)V");
}

/* No handler can cover both sides of the call that initialises `this`, so a constructor counts from there. */
static void enter_constructor(struct hooked_method *method, struct writer *prologue)
{
    emit(prologue, OP_ACONST_NULL);
    emit_store(prologue, VALUE_REFERENCE, (uint32_t)method->edits.extra_local);
    call_enter(method, &method->after);
    hook_commit(method, method->first_initialized - 1);
    method->edits.first_covered = method->first_initialized;
}

void hook_trace(struct hooked_method *method)
{
    bool is_constructor = name_equals(method->member->name, "<init>");
    struct writer prologue = {.arena = method->arena};
    struct writer handler = {.arena = method->arena};

    if (!hook_prepare(method) || (is_constructor && !method->has_one_super_call))
        return;
    method->edits.extra_local = (int32_t)method->edits.max_locals++;
    if (is_constructor)
        enter_constructor(method, &prologue);
    else
        call_enter(method, &prologue);
    for (uint32_t i = 0; i < method->code.count; i++) {
        uint8_t opcode = method->code.instructions[i].opcode;

        if (opcode >= OP_IRETURN && opcode <= OP_RETURN) {
            call_exit(method, &method->before, false);
            hook_commit(method, i)->role = BEFORE_EPILOGUE;
        }
    }
    call_exit(method, &handler, true);
    emit(&handler, OP_ATHROW);
    method->edits.prologue = writer_since(&prologue, 0);
    method->edits.handler = writer_since(&handler, 0);
    method->edits.lines_skip_prologue = method->class->options->is_debugged;
    method->is_edited = true;
}

/* Prints the type at the start of a descriptor without its package, and returns what follows it. */
static const char *print_type(FILE *out, const char *type)
{
    static const char LETTERS[] = "ZBCSIJFD";
    static const char *const PRIMITIVES[] = {"boolean", "byte", "char",  "short",
                                             "int",     "long", "float", "double"};
    size_t dimensions = strspn(type, "[");
    const char *start = type + dimensions;
    const char *primitive = memchr(LETTERS, *start, COUNT_OF(PRIMITIVES));
    const char *end = primitive ? start : strchrnul(start, ';');
    const char *slash = memrchr(start, '/', (size_t)(end - start));

    if (primitive)
        fputs(PRIMITIVES[primitive - LETTERS], out);
    for (const char *letter = (slash ? slash : start) + 1; letter < end; letter++)
        fputc(*letter, out);
    while (dimensions--)
        fputs("[]", out);
    return *end ? end + 1 : end;
}

char *trace_method_name(const struct site *site)
{
    char *class_name = class_name_to_dotted(memory_string(site->class_name));
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    if (!out)
        return class_name;
    fprintf(out, "%s.%s(", class_name, site->method_name);
    for (const char *type = site->descriptor + 1; *type && *type != ')';) {
        if (type > site->descriptor + 1)
            fputs(", ", out);
        type = print_type(out, type);
    }
    fputc(')', out);
    fclose(out);
    free(class_name);
    return text;
}
