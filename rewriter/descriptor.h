/* Field and method descriptors (JVMS 4.3), taken apart. */
#pragma once

#include "rewriter/arena.h"
#include "rewriter/damage.h"

#define OBJECT_CLASS "java/lang/Object"
#define OBJECT_DESCRIPTOR "L" OBJECT_CLASS ";"
#define THROWABLE_CLASS "java/lang/Throwable"

enum value_kind {
    VALUE_BOOLEAN,
    VALUE_BYTE,
    VALUE_CHAR,
    VALUE_SHORT,
    VALUE_INT,
    VALUE_LONG,
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_REFERENCE,
    VALUE_VOID,
};

struct value_type {
    enum value_kind kind;
    /* For a reference, the name that a class constant would hold, which for an array is its descriptor. */
    const char *class_name;
};

struct method_type {
    struct value_type *arguments;
    size_t argument_count;
    struct value_type result;
};

/* For a malformed descriptor these note damage and return a harmless type. */
struct value_type descriptor_of_field(const char *descriptor, struct arena *arena, struct damage *damage);
struct method_type descriptor_of_method(const char *descriptor, struct arena *arena, struct damage *damage);

/* How many stack or local slots a value takes. */
unsigned value_kind_slots(enum value_kind kind);

/* Every reference counts as an Object. */
const char *value_kind_descriptor(enum value_kind kind);
