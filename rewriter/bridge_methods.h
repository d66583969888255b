/*
 * The static methods of the bridge that rewritten code calls, apart from those that rules name.
 * The last argument of most is the site.
 */
#pragma once

#include "rewriter/constant_pool.h"
#include "rewriter/descriptor.h"

#define UNSAFE_CLASS "jdk/internal/misc/Unsafe"

enum bridge_method {
    BRIDGE_BEFORE_ENTER,
    BRIDGE_AFTER_ENTER,
    BRIDGE_BEFORE_EXIT,
    BRIDGE_BEFORE,
    BRIDGE_BEFORE_UNSAFE,
    BRIDGE_BEFORE_ELEMENT,
    BRIDGE_BEFORE_COLLECTION,
    BRIDGE_AFTER,
    BRIDGE_USE_CLASS,
    BRIDGE_MAY_OVERFLOW,
    BRIDGE_WATCH,
    BRIDGE_WATCH_ELEMENT,
    BRIDGE_CLASS_INIT_BEGIN,
    BRIDGE_CLASS_INIT_END,
    BRIDGE_ENTERED,
    BRIDGE_MUTE,
    BRIDGE_UNMUTE,
    /* Add a value_kind to these two: the loads of a field, and those through Unsafe. */
    BRIDGE_READ,
    BRIDGE_GET = BRIDGE_READ + VALUE_VOID,
    BRIDGE_METHOD_COUNT = BRIDGE_GET + VALUE_VOID,
};

struct member_ref bridge_method_ref(enum bridge_method method);

/*
 * The descriptor of a bridge method that stands in for a method with this descriptor: the same,
 * with any receiver as a first argument of type Object.
 */
const char *bridge_stand_in_descriptor(const char *descriptor, bool is_static, struct arena *arena);
