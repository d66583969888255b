/*
 * Simple calls on the JDK's collections: those that are short enough to be one event.
 *
 * A type here is only what a field is declared as. The bridge looks at the receiver itself, and makes
 * no event for one that is synchronized, concurrent or the program's own.
 */
#pragma once

#include "rewriter/code.h"

struct collection_call {
    /* The call instruction. */
    uint32_t index;
    /* Of the arguments that lie above the receiver: at most two. */
    unsigned argument_slots;
    bool writes;
};

/* Whether a field of this type may hold one of the JDK's unsynchronized collections. */
bool collection_type_is_known(const char *descriptor);

/* Follows the value that instruction `load` pushes. Returns true if it is the receiver of a simple call. */
bool collection_call_find(const struct code *code, uint32_t load, struct collection_call *call);
