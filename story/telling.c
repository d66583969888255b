#include "story/actions.h"

#include "common/memory.h"
#include "common/names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ATOMICS "java.util.concurrent.atomic."

static void print_and_free(FILE *out, const char *before, char *text)
{
    fprintf(out, "%s%s", before, text);
    free(text);
}

static void print_call(FILE *out, const char *before, const struct timeline_step *step)
{
    print_and_free(out, before,
                   timeline_call_text(timeline_called_frame(step->stack)->place, step->receiver));
}

/* Where in a library the call has got to. */
static void print_depth(FILE *out, const struct timeline_step *step)
{
    const struct timeline_frame *frame = step->stack;

    while (frame && frame->place->origin == CODE_JDK)
        frame = frame->caller;
    if (frame && frame != timeline_user_frame(step->stack))
        print_and_free(out, " at ", timeline_place_text(frame->place));
}

/* The lock or blocker of a wait inside a call is that library's own affair. */
static void print_step_in_call(FILE *out, const struct timeline_reader *reader,
                               const struct timeline_step *step)
{
    enum timeline_op op = step->op == OP_STUCK ? step->pending : step->op;

    if (op == OP_PARK || op == OP_WAIT) {
        print_call(out, "waits in ", step);
        fputs(step->flags & STEP_TIMED ? ", with a time limit" : "", out);
    } else {
        print_and_free(out, "", timeline_step_text(reader, step));
        print_call(out, ", in ", step);
        if (op == OP_LOCK || op == OP_BLOCK)
            print_depth(out, step);
    }
}

char *step_text_for_user(const struct timeline_reader *reader, const struct timeline_step *step)
{
    struct memory_text text;

    if (!step_call(step))
        return timeline_step_text(reader, step);
    print_step_in_call(memory_text_open(&text), reader, step);
    return memory_text_close(&text);
}

static void print_call_action(FILE *out, const struct timeline_reader *reader, const struct action *action)
{
    const struct timeline_step *step = action->step;

    if (step->op == OP_PREEMPT) {
        print_call(out,
                   action->begins_call ? "calls "
                   : action->goes_on   ? "is preempted inside "
                                       : "is preempted before it can call ",
                   step);
        if (action->begins_call)
            fputs(", and is preempted inside it", out);
        if (action->begins_call || action->goes_on)
            print_depth(out, step);
    } else if (action->interrupts > 1) {
        fprintf(out, "interrupts %" PRIu32 " threads", action->interrupts);
        print_call(out, ", in ", step);
    } else if (step_stands_out(step)) {
        print_step_in_call(out, reader, step);
    } else {
        print_call(out, action->goes_on ? "goes on in " : "calls ", step);
        /* The JDK's other fields mean nothing to its users. */
        if (action->steps == 1 && action->rounds == 1 &&
            name_starts_with(action->called->place->class_name, ATOMICS) && (step->value || action->written))
            fprintf(out, ", %s %s", step->value ? "which gives" : "after which it holds",
                    (step->value ? step->value : action->written)->text);
    }
}

static void print_own_action(FILE *out, const struct timeline_reader *reader, const struct action *action)
{
    struct timeline_step step = *action->step;

    step.value = action->has_varied ? NULL : step.value ? step.value : action->written;
    if (step.op == OP_FAIL && step.text) {
        const char *name = step.text->text;
        char *class_name = memory_format("%.*s", (int)strcspn(name, ":"), name);
        fprintf(out, "throws %s", timeline_short_name(class_name));
        free(class_name);
    } else if (action->has_varied && step.slot < 0 && timeline_is_access(step.op)) {
        fputs(step.op == OP_READ ? "reads" : "writes", out);
        print_and_free(out, " elements of ", timeline_object_text(step.object));
    } else {
        print_and_free(out, "", timeline_step_text(reader, &step));
    }
}

static void print_race(FILE *out, const struct timeline_place *own, const struct timeline_place *rival)
{
    if (rival->line && strcmp(own->source_file, rival->source_file) == 0)
        fprintf(out, " [data race with line %" PRIu32, rival->line);
    else
        print_and_free(out, " [data race with ", timeline_place_text(rival));
    fputc(']', out);
}

char *action_text(const struct timeline_reader *reader, const struct actions *actions,
                  const struct action *action)
{
    const struct action *rival = action->rival == NO_ACTION ? NULL : &actions->items[action->rival];
    struct memory_text text;
    FILE *out = memory_text_open(&text);

    if (action->previous != NO_ACTION && actions->items[action->previous].step->op == OP_PREEMPT &&
        action->step->op != OP_PREEMPT && !action->goes_on)
        fputs("resumes, and ", out);
    if (action->called)
        print_call_action(out, reader, action);
    else
        print_own_action(out, reader, action);
    if (action->outer != NO_ACTION)
        print_call(out, ", from inside ", actions->items[action->outer].step);
    /* A retry within a call can look like a second call. */
    if (action->rounds > (action->called ? 2 : 1))
        fprintf(out, ", %" PRIu32 " times", action->rounds);
    if (action->overwritten != NO_ACTION) {
        print_and_free(out, " [over a write by \"",
                       timeline_thread_text(reader, actions->items[action->overwritten].step->thread));
        fputs("\" that it has not seen]", out);
    } else if (rival && rival->user && action->user) {
        print_race(out, action->user->place, rival->user->place);
    }
    return memory_text_close(&text);
}
