#include "rewriter/constant_pool.h"

#include "common/names.h"

enum {
    FIRST_SLOT_COUNT = 64
};

struct constant {
    uint8_t tag;
    bool is_terminated;
    /* The entries referred to; for a text or a wide number, `first` is its length. */
    uint16_t first;
    uint16_t second;
    /* Points into the class file until someone asks for it, and then at a copy that ends with a NUL. */
    const char *text;
};

/* Index 0 marks a free slot. */
struct added_constant {
    uint32_t hash;
    uint32_t offset;
    uint32_t size;
    uint16_t index;
};

/* Returns how many indexes the entry takes up, or 0 for an unknown tag. */
static unsigned read_constant(struct reader *reader, struct constant *constant)
{
    constant->tag = reader_u1(reader);
    switch (constant->tag) {
    case CONSTANT_UTF8:
        constant->first = reader_u2(reader);
        constant->text = (const char *)reader_take(reader, constant->first).bytes;
        return 1;
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE:
        constant->first = sizeof(uint64_t);
        constant->text = (const char *)reader_take(reader, constant->first).bytes;
        return 2;
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE:
    case CONSTANT_MODULE:
    case CONSTANT_PACKAGE:
        constant->first = reader_u2(reader);
        return 1;
    case CONSTANT_METHOD_HANDLE:
        constant->first = reader_u1(reader);
        constant->second = reader_u2(reader);
        return 1;
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT:
    case CONSTANT_FIELD:
    case CONSTANT_METHOD:
    case CONSTANT_INTERFACE_METHOD:
    case CONSTANT_NAME_AND_TYPE:
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        constant->first = reader_u2(reader);
        constant->second = reader_u2(reader);
        return 1;
    default:
        return 0;
    }
}

bool pool_read(struct constant_pool *pool, struct reader *reader, struct arena *arena, struct damage *damage)
{
    uint32_t count = reader_u2(reader);
    const uint8_t *start = reader->next;
    uint32_t index = 1;

    *pool = (struct constant_pool){
        .arena = arena,
        .damage = damage,
        .constants = arena_new(arena, count, sizeof(struct constant)),
        .original_count = count,
        .count = count,
        .added = {.arena = arena},
    };
    while (index < count && !reader->failed) {
        unsigned width = read_constant(reader, &pool->constants[index]);
        if (!width && !reader->failed)
            return damage_note(damage, "constant %u has the unknown tag %u", index,
                               pool->constants[index].tag);
        index += width;
    }
    if (reader->failed)
        return damage_note(damage, "it is cut short in the constant pool");
    if (index != count)
        return damage_note(damage, "the constant pool's entries do not add up to its count");
    pool->original = reader_since(reader, start);
    return true;
}

struct constant_view pool_view(const struct constant_pool *pool, uint16_t index)
{
    if (index >= pool->original_count)
        return (struct constant_view){0};
    const struct constant *constant = &pool->constants[index];

    return (struct constant_view){constant->tag,
                                  constant->first,
                                  constant->second,
                                  {(const uint8_t *)constant->text, constant->text ? constant->first : 0}};
}

static bool has_tag(const struct constant_pool *pool, uint16_t index, enum constant_tag tag)
{
    return index < pool->original_count && pool->constants[index].tag == tag;
}

static struct constant *expect(struct constant_pool *pool, uint16_t index, enum constant_tag tag,
                               const char *what)
{
    if (has_tag(pool, index, tag))
        return &pool->constants[index];
    damage_note(pool->damage, "constant %u is not %s", index, what);
    return NULL;
}

const char *pool_text(struct constant_pool *pool, uint16_t index)
{
    struct constant *constant = expect(pool, index, CONSTANT_UTF8, "a text");

    if (!constant)
        return "";
    if (!constant->is_terminated) {
        constant->text = arena_text(pool->arena, constant->text, constant->first);
        constant->is_terminated = true;
    }
    return constant->text;
}

const char *pool_class_name(struct constant_pool *pool, uint16_t index)
{
    const struct constant *constant = expect(pool, index, CONSTANT_CLASS, "a class");

    return constant ? pool_text(pool, constant->first) : "";
}

static const struct constant *typed_name_of(struct constant_pool *pool, const struct constant *member)
{
    return member ? expect(pool, member->second, CONSTANT_NAME_AND_TYPE, "a name and type") : NULL;
}

static struct member_ref read_member(struct constant_pool *pool, const struct constant *member)
{
    const struct constant *typed_name = typed_name_of(pool, member);

    if (!typed_name)
        return (struct member_ref){"", "", ""};
    return (struct member_ref){pool_class_name(pool, member->first), pool_text(pool, typed_name->first),
                               pool_text(pool, typed_name->second)};
}

struct member_ref pool_field(struct constant_pool *pool, uint16_t index)
{
    return read_member(pool, expect(pool, index, CONSTANT_FIELD, "a field"));
}

struct member_ref pool_method(struct constant_pool *pool, uint16_t index)
{
    if (has_tag(pool, index, CONSTANT_INTERFACE_METHOD))
        return read_member(pool, &pool->constants[index]);
    return read_member(pool, expect(pool, index, CONSTANT_METHOD, "a method"));
}

const char *pool_call_site_descriptor(struct constant_pool *pool, uint16_t index)
{
    const struct constant *typed_name =
        typed_name_of(pool, expect(pool, index, CONSTANT_INVOKE_DYNAMIC, "a call site"));

    return typed_name ? pool_text(pool, typed_name->second) : "";
}

/* The slot that holds these bytes, or else the free one where they belong. */
static struct added_constant *find_slot(struct constant_pool *pool, const struct added_constant *wanted)
{
    const uint8_t *bytes = pool->added.bytes;

    for (size_t i = wanted->hash;; i++) {
        struct added_constant *slot = &pool->slots[i & (pool->slot_count - 1)];
        if (!slot->index || (slot->hash == wanted->hash && slot->size == wanted->size &&
                             memcmp(bytes + slot->offset, bytes + wanted->offset, wanted->size) == 0))
            return slot;
    }
}

static void grow_slots(struct constant_pool *pool)
{
    const struct added_constant *old = pool->slots;
    size_t old_count = pool->slot_count;

    pool->slot_count = old_count ? old_count * 2 : FIRST_SLOT_COUNT;
    pool->slots = arena_new(pool->arena, pool->slot_count, sizeof *pool->slots);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].index)
            *find_slot(pool, &old[i]) = old[i];
}

/* Gives an index to the entry just written at `offset`, or takes it back if it is a repeat or too many. */
static uint16_t finish_entry(struct constant_pool *pool, size_t offset)
{
    struct added_constant entry = {NAME_HASH_SEED, (uint32_t)offset, (uint32_t)(pool->added.size - offset),
                                   0};

    for (size_t i = offset; i < pool->added.size; i++)
        entry.hash = name_hash_byte(entry.hash, pool->added.bytes[i]);
    if ((size_t)(pool->count - pool->original_count) * 2 >= pool->slot_count)
        grow_slots(pool);

    struct added_constant *slot = find_slot(pool, &entry);
    if (slot->index || pool->count == UINT16_MAX) {
        pool->added.size = offset;
        pool->overflowed |= !slot->index;
        return slot->index;
    }
    entry.index = (uint16_t)pool->count++;
    *slot = entry;
    return entry.index;
}

uint16_t pool_add_text(struct constant_pool *pool, const char *text)
{
    size_t offset = pool->added.size;
    size_t length = strlen(text);

    if (length > UINT16_MAX) {
        pool->overflowed = true;
        return 0;
    }
    writer_u1(&pool->added, CONSTANT_UTF8);
    writer_u2(&pool->added, (uint32_t)length);
    writer_span(&pool->added, (struct span){(const uint8_t *)text, length});
    return finish_entry(pool, offset);
}

uint16_t pool_add_integer(struct constant_pool *pool, uint32_t value)
{
    size_t offset = pool->added.size;

    writer_u1(&pool->added, CONSTANT_INTEGER);
    writer_u4(&pool->added, value);
    return finish_entry(pool, offset);
}

uint16_t pool_add_class(struct constant_pool *pool, const char *name)
{
    /* A hidden class cannot be found by name: only its this_class entry resolves to it. */
    if (name_equals(name, pool_class_name(pool, pool->this_class)))
        return pool->this_class;

    uint16_t text = pool_add_text(pool, name);
    size_t offset = pool->added.size;
    if (!text)
        return 0;
    writer_u1(&pool->added, CONSTANT_CLASS);
    writer_u2(&pool->added, text);
    return finish_entry(pool, offset);
}

static uint16_t add_pair(struct constant_pool *pool, enum constant_tag tag, uint16_t first, uint16_t second)
{
    size_t offset = pool->added.size;

    if (!first || !second)
        return 0;
    writer_u1(&pool->added, tag);
    writer_u2(&pool->added, first);
    writer_u2(&pool->added, second);
    return finish_entry(pool, offset);
}

uint16_t pool_add_method(struct constant_pool *pool, struct member_ref method)
{
    uint16_t owner = pool_add_class(pool, method.owner);
    uint16_t name = pool_add_text(pool, method.name);
    uint16_t descriptor = pool_add_text(pool, method.descriptor);

    return add_pair(pool, CONSTANT_METHOD, owner, add_pair(pool, CONSTANT_NAME_AND_TYPE, name, descriptor));
}
