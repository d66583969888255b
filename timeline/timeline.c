#include "timeline/timeline.h"

#include <string.h>
#include <xxhash.h>

const struct timeline_frame *timeline_user_frame(const struct timeline_frame *stack)
{
    const struct timeline_frame *best = stack;

    for (const struct timeline_frame *frame = stack; frame && best->place->origin != CODE_USER;
         frame = frame->caller) {
        if (frame->place->origin > best->place->origin)
            best = frame;
    }
    return best;
}

const struct timeline_frame *timeline_called_frame(const struct timeline_frame *stack)
{
    const struct timeline_frame *user = timeline_user_frame(stack);

    if (stack == user)
        return NULL;
    while (stack->caller != user)
        stack = stack->caller;
    return stack;
}

bool timeline_is_class(struct timeline_object object)
{
    return object.label &&
           strncmp(object.label->class_name, TIMELINE_CLASS_PREFIX, strlen(TIMELINE_CLASS_PREFIX)) == 0;
}

uint64_t timeline_location(struct timeline_object object, int32_t slot)
{
    const uint64_t words[] = {timeline_object_key(object), (uint32_t)slot};

    return XXH3_64bits(words, sizeof words) | UINT64_C(1) << 63;
}
