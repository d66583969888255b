/* How large a stack a replay needs so that it overflows only where its schedule says; see agent/overflow.h.
 */
#pragma once

#include <stddef.h>

enum {
    /* An interpreted frame with hooks can be ten times the size of a compiled one. */
    STACK_ROOM_FACTOR = 32,
    /* Only the pages in use take memory. */
    STACK_ROOM_LIMIT = 256 << 20,
};

static inline size_t stack_room_for(size_t size)
{
    return size < STACK_ROOM_LIMIT / STACK_ROOM_FACTOR ? size * STACK_ROOM_FACTOR
           : size < STACK_ROOM_LIMIT                   ? STACK_ROOM_LIMIT
                                                       : size;
}
