#include "rewriter/suspects.h"

#include "common/names.h"
#include "rewriter/collection_calls.h"
#include "rewriter/lock_contexts.h"

/* How the class uses a field, or the collection in it. The first two are sets of contexts. */
struct usage {
    unsigned reads;
    unsigned writes;
    bool is_ever_written;
    /* After construction it is given something other than null. */
    bool is_ever_set;
    /* Some of that is not a newly made object. */
    bool is_set_to_old;
    bool is_asked_about;
    bool is_read_by_task;
    bool is_written_outside_task;
};

struct field {
    struct member_ref ref;
    /* NULL if another class declares it. */
    const struct class_member *member;
    bool is_static;
    bool holds_collection;
    struct usage itself;
    struct usage contents;
};

struct access {
    struct access *next;
    const struct field *field;
    bool is_call;
    bool clears;
    bool sets_to_new;
    /* A method that only answers a question tests the field for null. */
    bool asks;
    unsigned context;
    unsigned method;
    uint32_t index;
    struct suspect_access suspect;
};

struct search {
    /* A copy whose pool keeps any damage to itself. */
    struct class_file file;
    struct arena arena;
    struct method_contexts *methods;
    /* By constant. */
    struct field **fields;
    struct access *accesses;
};

static struct field *field_of(struct search *search, uint16_t constant, bool is_static)
{
    struct class_file *file = &search->file;

    if (constant < file->pool.original_count && search->fields[constant])
        return search->fields[constant];

    struct field *field = arena_new(&search->arena, 1, sizeof *field);
    field->ref = pool_field(&file->pool, constant);
    field->is_static = is_static;
    if (name_equals(field->ref.owner, file->name))
        field->member = member_list_find(&file->fields, field->ref.name, field->ref.descriptor);
    field->holds_collection = field->member && collection_type_is_known(field->ref.descriptor);
    if (constant < file->pool.original_count)
        search->fields[constant] = field;
    return field;
}

/* The body of a Runnable, a Thread or a Callable, which some other thread is likely to steer. */
static bool is_task(const struct class_member *method)
{
    return name_starts_with(method->descriptor, "()") &&
           (name_equals(method->name, "run") || name_equals(method->name, "call"));
}

static void note_access(struct search *search, struct usage *usage, struct access access)
{
    bool in_task = is_task(&search->file.methods.items[access.method]);

    access.context = lock_context_at(&search->methods[access.method], access.index);
    /* No other thread has an object yet while it is constructed, but any may have the class. */
    if (access.context & CONTEXT_CONSTRUCTOR)
        access.context =
            (access.context & ~CONTEXT_CONSTRUCTOR) | (access.field->is_static ? CONTEXT_UNLOCKED : 0);
    usage->is_ever_written |= access.suspect.writes;
    if (!access.context)
        return;
    *(access.suspect.writes ? &usage->writes : &usage->reads) |= access.context;
    usage->is_ever_set |= access.suspect.writes && !access.clears;
    usage->is_set_to_old |= access.suspect.writes && !access.sets_to_new;
    usage->is_asked_about |= access.asks;
    usage->is_read_by_task |= in_task && !access.suspect.writes;
    usage->is_written_outside_task |= !in_task && access.suspect.writes;
    access.next = search->accesses;
    search->accesses = memcpy(arena_take(&search->arena, sizeof access), &access, sizeof access);
}

static bool makes_object(const struct code *code, const struct instruction *instruction)
{
    return instruction->opcode == OP_NEWARRAY || instruction->opcode == OP_ANEWARRAY ||
           (instruction->opcode == OP_INVOKESPECIAL &&
            name_equals(pool_method(code->pool, instruction->operand).name, "<init>"));
}

static bool is_null_test(const struct instruction *instruction)
{
    return instruction->opcode == OP_IFNULL || instruction->opcode == OP_IFNONNULL;
}

static void note_instruction(struct search *search, unsigned method, uint32_t index)
{
    const struct code *code = &search->methods[method].code;
    uint8_t opcode = code->instructions[index].opcode;

    if (opcode < OP_GETSTATIC || opcode > OP_PUTFIELD)
        return;

    struct field *field = field_of(search, code->instructions[index].operand, opcode <= OP_PUTSTATIC);
    bool writes = opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD;
    struct access access = {.field = field, .method = method, .index = index, .suspect = {true, writes, 0}};
    struct collection_call call;

    access.clears = writes && index > 0 && code->instructions[index - 1].opcode == OP_ACONST_NULL;
    access.sets_to_new = writes && index > 0 && makes_object(code, &code->instructions[index - 1]);
    access.asks = !writes && index + 1 < code->count && is_null_test(&code->instructions[index + 1]) &&
                  !code->has_invoke && name_equals(search->file.methods.items[method].descriptor, "()Z");
    if (field->member ? !(field->member->flags & (ACC_FINAL | ACC_VOLATILE)) : field->is_static)
        note_access(search, &field->itself, access);
    if (field->holds_collection && !writes && collection_call_find(code, index, &call)) {
        access.is_call = true;
        access.index = call.index;
        access.suspect = (struct suspect_access){true, call.writes, (uint8_t)call.argument_slots};
        note_access(search, &field->contents, access);
    }
}

static bool is_primitive(const struct field *field)
{
    return !strchr("L[", *field->ref.descriptor);
}

static bool share_outer_class(const char *a, const char *b)
{
    size_t length = strcspn(a, "$");

    return length == strcspn(b, "$") && strncmp(a, b, length) == 0;
}

/*
 * A static field that is only read here may be written by a class nested with this one. It is unlikely
 * to be final if it is primitive, since compilers inline constants; their own fields start with '$'.
 */
static bool is_written_nearby(const struct search *search, const struct field *field)
{
    return field->is_static && !field->itself.is_ever_written && is_primitive(field) &&
           *field->ref.name != '$' && share_outer_class(field->ref.owner, search->file.name);
}

/*
 * A field that is written with no lock mostly belongs to one thread at a time, and meets a lock by chance.
 * Flags are the exception. One that is only ever cleared races at most once, which a replay can mend.
 */
static bool is_shared_instance_field(const struct field *field)
{
    const struct usage *usage = &field->itself;

    if (name_equals(field->ref.descriptor, "Z") &&
        (usage->reads == CONTEXT_LOCKED || (usage->is_read_by_task && usage->is_written_outside_task)))
        return true;
    return usage->writes == CONTEXT_LOCKED && usage->is_ever_set;
}

static bool is_suspect(const struct search *search, const struct access *access)
{
    const struct field *field = access->field;
    const struct usage *usage = access->is_call ? &field->contents : &field->itself;
    unsigned uses = usage->reads | usage->writes;

    /* The class may know nothing of the lock under which its caller makes the object, and others ask. */
    if (!access->is_call && usage->is_asked_about && usage->is_ever_set && !usage->is_set_to_old &&
        (access->asks || access->suspect.writes) && uses & CONTEXT_UNLOCKED)
        return true;
    /* A read under the lock can race only with a write that is not. */
    if (!(uses & CONTEXT_UNLOCKED) ||
        (!access->suspect.writes && !((access->context | usage->writes) & CONTEXT_UNLOCKED)))
        return false;
    if (!usage->writes)
        return !access->is_call && is_written_nearby(search, field);
    return field->is_static || (access->is_call ? uses & CONTEXT_LOCKED : is_shared_instance_field(field));
}

static struct suspect_access **collect(const struct search *search, struct arena *arena)
{
    struct suspect_access **suspects = arena_new(arena, search->file.methods.count, sizeof(void *));

    for (const struct access *access = search->accesses; access; access = access->next) {
        if (!is_suspect(search, access))
            continue;
        if (!suspects[access->method])
            suspects[access->method] =
                arena_new(arena, search->methods[access->method].code.count, sizeof **suspects);
        suspects[access->method][access->index] = access->suspect;
    }
    return suspects;
}

struct suspect_access **suspects_find(const struct class_file *file, const struct log_lines *ignored,
                                      struct arena *arena)
{
    struct search search = {.file = *file};
    struct damage damage = {0};

    search.file.pool.damage = &damage;
    search.methods = lock_contexts_find(&search.file, ignored, &search.arena);
    search.fields = arena_new(&search.arena, file->pool.original_count, sizeof(void *));
    for (unsigned method = 0; method < file->methods.count && !damage.found; method++)
        for (uint32_t index = 0; index < search.methods[method].code.count; index++)
            note_instruction(&search, method, index);

    struct suspect_access **suspects = damage.found ? NULL : collect(&search, arena);
    arena_free(&search.arena);
    return suspects;
}
