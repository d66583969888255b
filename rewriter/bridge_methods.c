#include "rewriter/bridge_methods.h"

#include "rewriter/rewriter.h"

#define OBJECT_AND_SITE "(" OBJECT_DESCRIPTOR "I)"
#define READ_OF(type) "(" OBJECT_DESCRIPTOR type "I)" type
#define ADDRESS_AND_SITE "(L" UNSAFE_CLASS ";" OBJECT_DESCRIPTOR "JI)"

static const struct {
    const char *name;
    const char *descriptor;
} methods[BRIDGE_METHOD_COUNT] = {
    [BRIDGE_BEFORE_ENTER] = {"beforeEnter", OBJECT_AND_SITE "V"},
    [BRIDGE_AFTER_ENTER] = {"afterEnter", OBJECT_AND_SITE "V"},
    [BRIDGE_BEFORE_EXIT] = {"beforeExit", OBJECT_AND_SITE "V"},
    [BRIDGE_BEFORE] = {"before", OBJECT_AND_SITE "V"},
    [BRIDGE_BEFORE_UNSAFE] = {"beforeUnsafe", "(" OBJECT_DESCRIPTOR "JI)V"},
    [BRIDGE_BEFORE_ELEMENT] = {"beforeElement", "(" OBJECT_DESCRIPTOR "II)V"},
    [BRIDGE_BEFORE_COLLECTION] = {"beforeCollection", OBJECT_AND_SITE "V"},
    [BRIDGE_AFTER] = {"after", "()V"},
    [BRIDGE_USE_CLASS] = {"useClass", "(I)V"},
    [BRIDGE_MAY_OVERFLOW] = {"mayOverflow", "(I)V"},
    [BRIDGE_WATCH] = {"watch", OBJECT_AND_SITE "V"},
    [BRIDGE_WATCH_ELEMENT] = {"watchElement", "(" OBJECT_DESCRIPTOR "II)V"},
    [BRIDGE_CLASS_INIT_BEGIN] = {"classInitBegin", "(I)V"},
    [BRIDGE_CLASS_INIT_END] = {"classInitEnd", "(I)V"},
    [BRIDGE_ENTERED] = {"entered", "(" OBJECT_DESCRIPTOR OBJECT_DESCRIPTOR "I)V"},
    [BRIDGE_MUTE] = {"mute", "()V"},
    [BRIDGE_UNMUTE] = {"unmute", "()V"},

    [BRIDGE_READ + VALUE_BOOLEAN] = {"readBoolean", READ_OF("Z")},
    [BRIDGE_READ + VALUE_BYTE] = {"readByte", READ_OF("B")},
    [BRIDGE_READ + VALUE_CHAR] = {"readChar", READ_OF("C")},
    [BRIDGE_READ + VALUE_SHORT] = {"readShort", READ_OF("S")},
    [BRIDGE_READ + VALUE_INT] = {"readInt", READ_OF("I")},
    [BRIDGE_READ + VALUE_LONG] = {"readLong", READ_OF("J")},
    [BRIDGE_READ + VALUE_FLOAT] = {"readFloat", READ_OF("F")},
    [BRIDGE_READ + VALUE_DOUBLE] = {"readDouble", READ_OF("D")},
    [BRIDGE_READ + VALUE_REFERENCE] = {"readReference", READ_OF(OBJECT_DESCRIPTOR)},

    [BRIDGE_GET + VALUE_BOOLEAN] = {"getBoolean", ADDRESS_AND_SITE "Z"},
    [BRIDGE_GET + VALUE_BYTE] = {"getByte", ADDRESS_AND_SITE "B"},
    [BRIDGE_GET + VALUE_CHAR] = {"getChar", ADDRESS_AND_SITE "C"},
    [BRIDGE_GET + VALUE_SHORT] = {"getShort", ADDRESS_AND_SITE "S"},
    [BRIDGE_GET + VALUE_INT] = {"getInt", ADDRESS_AND_SITE "I"},
    [BRIDGE_GET + VALUE_LONG] = {"getLong", ADDRESS_AND_SITE "J"},
    [BRIDGE_GET + VALUE_FLOAT] = {"getFloat", ADDRESS_AND_SITE "F"},
    [BRIDGE_GET + VALUE_DOUBLE] = {"getDouble", ADDRESS_AND_SITE "D"},
    [BRIDGE_GET + VALUE_REFERENCE] = {"getReference", ADDRESS_AND_SITE OBJECT_DESCRIPTOR},
};

struct member_ref bridge_method_ref(enum bridge_method method)
{
    return (struct member_ref){REWRITER_BRIDGE, methods[method].name, methods[method].descriptor};
}

const char *bridge_stand_in_descriptor(const char *descriptor, bool is_static, struct arena *arena)
{
    if (is_static || *descriptor != '(')
        return descriptor;
    return arena_format(arena, "(" OBJECT_DESCRIPTOR "%s", descriptor + 1);
}
