#include "rewriter/collection_calls.h"

#include "common/memory.h"
#include "rewriter/descriptor.h"
#include "rewriter/names.h"

#define UTIL_PREFIX "Ljava/util/"

enum {
    MAX_ARGUMENT_SLOTS = 2,
    /* Arguments are rarely longer than this many instructions, and the limit keeps the search linear. */
    MAX_DISTANCE = 64,
};

static const char *const types[] = {
    "Collection;",      "List;",       "Set;",           "SortedSet;", "NavigableSet;",
    "Queue;",           "Deque;",      "Map;",           "SortedMap;", "NavigableMap;",
    "ArrayList;",       "LinkedList;", "ArrayDeque;",    "HashMap;",   "TreeMap;",
    "LinkedHashMap;",   "HashSet;",    "LinkedHashSet;", "TreeSet;",   "PriorityQueue;",
    "IdentityHashMap;",
};

/* None takes a function or another collection, so the only callbacks are hashCode, equals and compare. */
static const char *const reading_methods[] = {
    "isEmpty",  "size",        "get",           "getOrDefault", "getFirst", "getLast",
    "contains", "containsKey", "containsValue", "indexOf",      "peek",     "peekFirst",
    "peekLast", "element",     "first",         "last",         "firstKey", "lastKey",
};
static const char *const writing_methods[] = {
    "add",        "addFirst",    "addLast",   "offer",    "offerFirst", "offerLast", "push",
    "put",        "putIfAbsent", "set",       "replace",  "clear",      "remove",    "removeFirst",
    "removeLast", "poll",        "pollFirst", "pollLast", "pop",
};

/* In stack slots. */
struct stack_effect {
    unsigned pops;
    unsigned pushes;
};

/* What commonly computes an argument, apart from fields and calls. Any other opcode ends the search. */
static const struct {
    uint8_t first;
    uint8_t last;
    struct stack_effect effect;
} fixed_effects[] = {
    {OP_ACONST_NULL, OP_ICONST_5, {0, 1}},
    {OP_LCONST_0, OP_LCONST_1, {0, 2}},
    {OP_BIPUSH, OP_LDC_W, {0, 1}},
    {OP_LDC2_W, OP_LDC2_W, {0, 2}},
    {OP_ILOAD, OP_ILOAD, {0, 1}},
    {OP_LLOAD, OP_LLOAD, {0, 2}},
    {OP_DLOAD, OP_DLOAD, {0, 2}},
    {OP_ALOAD, OP_ILOAD_3, {0, 1}},
    {OP_LLOAD_0, OP_LLOAD_3, {0, 2}},
    {OP_DLOAD_0, OP_DLOAD_3, {0, 2}},
    {OP_ALOAD_0, OP_ALOAD_3, {0, 1}},
    {OP_IALOAD, OP_IALOAD, {2, 1}},
    {OP_LALOAD, OP_LALOAD, {2, 2}},
    {OP_AALOAD, OP_SALOAD, {2, 1}},
    {OP_DUP, OP_DUP, {1, 2}},
    {OP_IADD, OP_IADD, {2, 1}},
    {OP_ISUB, OP_ISUB, {2, 1}},
    {OP_IMUL, OP_IMUL, {2, 1}},
    {OP_IDIV, OP_IDIV, {2, 1}},
    {OP_IREM, OP_IREM, {2, 1}},
    {OP_IAND, OP_IAND, {2, 1}},
    {OP_IINC, OP_IINC, {0, 0}},
    {OP_I2L, OP_I2L, {1, 2}},
    {OP_L2I, OP_L2I, {2, 1}},
    {OP_NEW, OP_NEW, {0, 1}},
    {OP_NEWARRAY, OP_ARRAYLENGTH, {1, 1}},
    {OP_CHECKCAST, OP_INSTANCEOF, {1, 1}},
};

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (name_equals(name, names[i]))
            return true;
    return false;
}

bool collection_type_is_known(const char *descriptor)
{
    return name_starts_with(descriptor, UTIL_PREFIX) &&
           is_among(descriptor + strlen(UTIL_PREFIX), types, COUNT_OF(types));
}

static struct stack_effect call_effect(const struct code *code, const char *descriptor, bool has_receiver)
{
    struct method_type type = descriptor_of_method(descriptor, code->arena, code->pool->damage);
    struct stack_effect effect = {has_receiver, value_kind_slots(type.result.kind)};

    for (size_t i = 0; i < type.argument_count; i++)
        effect.pops += value_kind_slots(type.arguments[i].kind);
    return effect;
}

static bool find_effect(const struct code *code, const struct instruction *instruction,
                        struct stack_effect *effect)
{
    uint8_t opcode = instruction->opcode;

    if (opcode == OP_GETFIELD || opcode == OP_GETSTATIC) {
        const char *descriptor = pool_field(code->pool, instruction->operand).descriptor;
        struct value_type type = descriptor_of_field(descriptor, code->arena, code->pool->damage);

        *effect = (struct stack_effect){opcode == OP_GETFIELD, value_kind_slots(type.kind)};
        return true;
    }
    if (opcode == OP_INVOKEDYNAMIC) {
        *effect = call_effect(code, pool_call_site_descriptor(code->pool, instruction->operand), false);
        return true;
    }
    if (opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEINTERFACE) {
        *effect = call_effect(code, pool_method(code->pool, instruction->operand).descriptor,
                              opcode != OP_INVOKESTATIC);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(fixed_effects); i++) {
        *effect = fixed_effects[i].effect;
        if (opcode >= fixed_effects[i].first && opcode <= fixed_effects[i].last)
            return true;
    }
    return false;
}

static bool is_simple_call(const struct code *code, struct collection_call *call)
{
    const struct instruction *instruction = &code->instructions[call->index];

    if ((instruction->opcode != OP_INVOKEVIRTUAL && instruction->opcode != OP_INVOKEINTERFACE) ||
        call->argument_slots > MAX_ARGUMENT_SLOTS)
        return false;

    const char *name = pool_method(code->pool, instruction->operand).name;
    call->writes = is_among(name, writing_methods, COUNT_OF(writing_methods));
    return call->writes || is_among(name, reading_methods, COUNT_OF(reading_methods));
}

bool collection_call_find(const struct code *code, uint32_t load, struct collection_call *call)
{
    unsigned above = 0;
    struct stack_effect effect;

    for (uint32_t i = load + 1; i < code->count && i <= load + MAX_DISTANCE; i++) {
        if (!find_effect(code, &code->instructions[i], &effect))
            return false;
        if (effect.pops > above) {
            *call = (struct collection_call){.index = i, .argument_slots = above};
            return effect.pops == above + 1 && is_simple_call(code, call);
        }
        above += effect.pushes - effect.pops;
    }
    return false;
}
