#include "rewriter/collection_calls.h"

#include "common/memory.h"
#include "common/names.h"
#include "rewriter/operand_flow.h"

#define UTIL_PREFIX "Ljava/util/"

enum {
    MAX_ARGUMENT_SLOTS = 2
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
    struct operand_use use;

    if (!operand_find_use(code, load, &use))
        return false;
    *call = (struct collection_call){.index = use.index, .argument_slots = use.above};
    return is_simple_call(code, call);
}
