#include "timeline/spans.h"

#include "common/memory.h"
#include "timeline/reader.h"

enum timeline_span timeline_span_of(const struct timeline_step *step)
{
    if (timeline_acquires(step) && step->object.label)
        return TIMELINE_HOLD;
    switch (step->op) {
    case OP_BLOCK:
        return TIMELINE_BLOCKED;
    case OP_WAIT:
    case OP_JOIN:
    case OP_PARK:
    case OP_SLEEP:
    case OP_INPUT:
        return TIMELINE_WAIT;
    case OP_ENTER:
        return TIMELINE_METHOD;
    case OP_PREEMPT:
        return TIMELINE_PREEMPTED;
    default:
        return TIMELINE_NO_SPAN;
    }
}

const char *timeline_span_name(enum timeline_span span)
{
    static const char *const NAMES[TIMELINE_SPANS] = {"", "hold", "blocked", "wait", "method", "preempted"};

    return NAMES[span];
}

char *timeline_span_text(const struct timeline_reader *reader, const struct timeline_step *step)
{
    enum timeline_span span = timeline_span_of(step);

    if (span == TIMELINE_HOLD)
        return timeline_object_text(step->object);
    return span == TIMELINE_METHOD && step->text ? memory_string(step->text->text)
                                                 : timeline_step_text(reader, step);
}
