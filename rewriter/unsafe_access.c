#include "rewriter/unsafe_access.h"

#include "common/memory.h"
#include "common/names.h"
#include "rewriter/bridge_methods.h"

#define WEAK_OPERATION "weakCompareAndSet"

/* A name is an operation, a type and an ordering. Longer operations come ahead of their prefixes. */
static const struct {
    const char *name;
    enum site_kind kind;
} operations[] = {
    {"compareAndSet", SITE_UPDATE},
    {"compareAndExchange", SITE_UPDATE},
    {WEAK_OPERATION, SITE_UPDATE},
    {"getAndAdd", SITE_UPDATE},
    {"getAndSet", SITE_UPDATE},
    {"getAndBitwiseOr", SITE_UPDATE},
    {"getAndBitwiseAnd", SITE_UPDATE},
    {"getAndBitwiseXor", SITE_UPDATE},
    {"get", SITE_READ},
    {"put", SITE_WRITE},
};

/* JDK 11 says Object where later ones say Reference. */
static const char *const types[] = {"Boolean", "Byte",  "Char",   "Short",     "Int",
                                    "Long",    "Float", "Double", "Reference", "Object"};

static const char *const orderings[] = {"", "Volatile", "Acquire", "Release", "Opaque", "Plain"};

static struct unsafe_access read_type_and_ordering(const char *rest, const char *operation,
                                                   enum site_kind kind)
{
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        if (!name_starts_with(rest, types[t]))
            continue;

        const char *ordering = rest + strlen(types[t]);
        for (size_t o = 0; o < COUNT_OF(orderings); o++)
            if (name_equals(ordering, orderings[o]))
                return (struct unsafe_access){kind, kind != SITE_UPDATE && !*ordering,
                                              name_equals(operation, WEAK_OPERATION) ? types[t] : NULL};
    }
    return (struct unsafe_access){.kind = SITE_NONE};
}

struct unsafe_access unsafe_access_of(const struct member_ref *method)
{
    if (name_equals(method->owner, UNSAFE_CLASS) &&
        name_starts_with(method->descriptor, "(" OBJECT_DESCRIPTOR "J"))
        for (size_t i = 0; i < COUNT_OF(operations); i++)
            if (name_starts_with(method->name, operations[i].name))
                return read_type_and_ordering(method->name + strlen(operations[i].name), operations[i].name,
                                              operations[i].kind);
    return (struct unsafe_access){.kind = SITE_NONE};
}
