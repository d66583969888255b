#include "rewriter/descriptor.h"

#include <string.h>

/* JVMS 4.3.3 allows no more. */
enum {
    MAX_ARGUMENTS = 255
};

static const char *const descriptors[] = {
    [VALUE_BOOLEAN] = "Z", [VALUE_BYTE] = "B",   [VALUE_CHAR] = "C",
    [VALUE_SHORT] = "S",   [VALUE_INT] = "I",    [VALUE_LONG] = "J",
    [VALUE_FLOAT] = "F",   [VALUE_DOUBLE] = "D", [VALUE_REFERENCE] = OBJECT_DESCRIPTOR,
    [VALUE_VOID] = "V",
};

/* Returns what follows the type that `text` starts with, or NULL if it starts with none. */
static const char *read_type(const char *text, struct value_type *type, struct arena *arena)
{
    const char *element = text + strspn(text, "[");
    enum value_kind kind = 0;

    while (kind < VALUE_VOID && descriptors[kind][0] != *element)
        kind++;
    const char *last = kind == VALUE_REFERENCE ? strchr(element, ';') : element;
    if (kind == VALUE_VOID || !last)
        return NULL;

    if (element != text)
        *type = (struct value_type){VALUE_REFERENCE, arena_text(arena, text, (size_t)(last + 1 - text))};
    else if (kind == VALUE_REFERENCE)
        *type = (struct value_type){kind, arena_text(arena, text + 1, (size_t)(last - text - 1))};
    else
        *type = (struct value_type){kind, NULL};
    return last + 1;
}

struct value_type descriptor_of_field(const char *descriptor, struct arena *arena, struct damage *damage)
{
    struct value_type type;
    const char *rest = read_type(descriptor, &type, arena);

    if (rest && !*rest)
        return type;
    damage_note(damage, "\"%s\" is not the descriptor of a type", descriptor);
    return (struct value_type){VALUE_INT, NULL};
}

struct method_type descriptor_of_method(const char *descriptor, struct arena *arena, struct damage *damage)
{
    size_t capacity = strnlen(descriptor, MAX_ARGUMENTS);
    struct method_type type = {arena_take(arena, capacity * sizeof *type.arguments), 0, {VALUE_VOID, NULL}};
    const char *rest = *descriptor == '(' ? descriptor + 1 : NULL;

    while (rest && *rest != ')' && type.argument_count < capacity)
        rest = read_type(rest, &type.arguments[type.argument_count++], arena);
    if (!rest || *rest != ')') {
        damage_note(damage, "\"%s\" is not the descriptor of a method", descriptor);
        type.argument_count = 0;
    } else if (strcmp(rest + 1, descriptors[VALUE_VOID]) != 0) {
        type.result = descriptor_of_field(rest + 1, arena, damage);
    }
    return type;
}

unsigned value_kind_slots(enum value_kind kind)
{
    if (kind == VALUE_VOID)
        return 0;
    return kind == VALUE_LONG || kind == VALUE_DOUBLE ? 2 : 1;
}

const char *value_kind_descriptor(enum value_kind kind)
{
    return descriptors[kind];
}
