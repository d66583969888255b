/* The words in which every view tells of a step. */
#include "timeline/reader.h"

#include "common/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    /* What a thread does, and what it is about to do. */
    const char *does;
    const char *to_do;
} WORDS[TIMELINE_OPS] = {
    [OP_NONE] = {"none", "runs on", "go on"},
    [OP_START] = {"start", "starts", "start"},
    [OP_INTERRUPT] = {"interrupt", "interrupts", "interrupt"},
    [OP_UNPARK] = {"unpark", "unparks", "unpark"},
    [OP_BEGIN] = {"begin", "begins", "begin"},
    [OP_END] = {"end", "ends", "end"},
    [OP_LOCK] = {"lock", "locks", "lock"},
    [OP_UNLOCK] = {"unlock", "unlocks", "unlock"},
    [OP_BLOCK] = {"block", "waits to lock", "lock"},
    [OP_WAIT] = {"wait", "waits on", "wait on"},
    [OP_JOIN] = {"join", "waits for the end of", "wait for the end of"},
    [OP_PARK] = {"park", "parks", "park"},
    [OP_SLEEP] = {"sleep", "sleeps", "sleep"},
    [OP_INPUT] = {"input", "waits for input", "wait for input"},
    [OP_WAKE] = {"wake", "wakes", "wake"},
    [OP_NOTIFY] = {"notify", "notifies", "notify"},
    [OP_NOTIFY_ALL] = {"notify-all", "notifies all on", "notify all on"},
    [OP_READ] = {"read", "reads", "read"},
    [OP_WRITE] = {"write", "writes", "write"},
    [OP_UPDATE] = {"update", "updates", "update"},
    [OP_INIT_BEGIN] = {"init-begin", "begins to initialise", "initialise"},
    [OP_INIT_END] = {"init-end", "has initialised", "finish initialising"},
    [OP_USE_CLASS] = {"use-class", "waits for the initialisation of", "use"},
    [OP_ENTER] = {"enter", "enters", "enter"},
    [OP_EXIT] = {"exit", "leaves", "leave"},
    [OP_YIELD] = {"yield", "yields", "yield"},
    [OP_OUTPUT] = {"output", "prints", "print"},
    [OP_OTHER] = {"other", "passes a point of kind", "pass a point of kind"},
    [OP_PREEMPT] = {"preempt", "", ""},
    [OP_FAIL] = {"fail", "throws", "throw"},
    [OP_STUCK] = {"stuck", "", ""},
};

const char *timeline_op_name(enum timeline_op op)
{
    return WORDS[op].name;
}

char *timeline_place_text(const struct timeline_place *place)
{
    if (!*place->source_file)
        return memory_format("%s.%s", timeline_short_name(place->class_name), place->method_name);
    return place->line ? memory_format("%s:%" PRIu32, place->source_file, place->line)
                       : memory_string(place->source_file);
}

const char *timeline_short_name(const char *class_name)
{
    const char *start = class_name;

    /* An anonymous class keeps the name of the one around it. */
    for (const char *at = class_name; *at && *at != ' '; at++) {
        if (*at == '.' || (*at == '$' && isupper((unsigned char)at[1])))
            start = at + 1;
    }
    return start;
}

/* "com.shop.Bank$Account.balance" gives "Account.balance". */
static char *member_text(const char *name)
{
    const char *dot = strrchr(name, '.');
    char *owner = memory_format("%.*s", dot ? (int)(dot - name) : 0, name);
    char *text = memory_format("%s%s", timeline_short_name(owner), dot ? dot : name);

    free(owner);
    return text;
}

static void print_rank(FILE *out, struct timeline_object object)
{
    if (object.rank > 1 || (object.label && object.label->count > 1))
        fprintf(out, "#%" PRIu32, object.rank);
}

static void print_and_free(FILE *out, char *text)
{
    fputs(text, out);
    free(text);
}

static void print_object(FILE *out, struct timeline_object object)
{
    const struct timeline_label *label = object.label;

    if (!label) {
        fputs("an object", out);
    } else if (timeline_is_class(object)) {
        fprintf(out, "%s.class", timeline_short_name(label->class_name + strlen(TIMELINE_CLASS_PREFIX)));
        print_rank(out, object);
    } else if (*label->field) {
        print_and_free(out, member_text(label->field));
        print_rank(out, object);
        fprintf(out, " (%s)", timeline_short_name(label->class_name));
    } else {
        fprintf(out, "%s#%" PRIu32, timeline_short_name(label->class_name), object.rank);
    }
}

char *timeline_object_text(struct timeline_object object)
{
    struct memory_text text;

    print_object(memory_text_open(&text), object);
    return memory_text_close(&text);
}

char *timeline_call_text(const struct timeline_place *called, struct timeline_object receiver)
{
    const char *class_name = timeline_short_name(
        receiver.label && !timeline_is_class(receiver) ? receiver.label->class_name : called->class_name);
    const char *field = receiver.label ? strrchr(receiver.label->field, '.') : NULL;
    struct memory_text text;
    FILE *out = memory_text_open(&text);

    if (strcmp(called->method_name, "<init>") == 0) {
        fprintf(out, "new %s()", class_name);
    } else {
        fputs(field ? field + 1 : class_name, out);
        print_rank(out, receiver);
        fprintf(out, ".%s()", called->method_name);
    }
    return memory_text_close(&text);
}

char *timeline_thread_text(const struct timeline_reader *reader, uint32_t thread)
{
    const char *name = timeline_thread_name(reader, thread);

    return *name ? memory_string(name) : memory_format("thread %" PRIu32, thread);
}

static void print_thread(FILE *out, const char *before, const struct timeline_reader *reader, uint32_t thread)
{
    fprintf(out, "%s \"", before);
    print_and_free(out, timeline_thread_text(reader, thread));
    fputc('"', out);
}

static void print_accessed(FILE *out, const struct timeline_step *step)
{
    struct timeline_object object = step->object;
    bool is_element = step->slot < 0;

    if (is_element)
        fprintf(out, "element %" PRId32 " of ", ~step->slot);
    if (!step->text) {
        print_object(out, object);
        return;
    }
    const char *field = strrchr(step->text->text, '.');
    if (field && object.label && !timeline_is_class(object) && !*object.label->field &&
        object.label->count > 1) {
        print_object(out, object);
        fputs(field, out);
        return;
    }
    print_and_free(out, member_text(step->text->text));
    if (object.label && *object.label->field) {
        fputs(" of ", out);
        print_object(out, object);
    }
}

static bool uses_condition(const struct timeline_step *step, enum timeline_op op)
{
    return (op == OP_WAIT || op == OP_NOTIFY || op == OP_NOTIFY_ALL) && step->receiver.label &&
           strcmp(step->receiver.label->class_name, TIMELINE_CONDITION) == 0;
}

static void print_operand(FILE *out, const struct timeline_reader *reader, const struct timeline_step *step,
                          enum timeline_op op)
{
    if (timeline_is_access(op)) {
        fputc(' ', out);
        print_accessed(out, step);
    } else if (op == OP_START || op == OP_INTERRUPT || op == OP_UNPARK || op == OP_JOIN) {
        if (step->other == THREAD_NONE)
            fputs(" a thread", out);
        else
            print_thread(out, "", reader, step->other);
    } else if (op == OP_ENTER || op == OP_EXIT) {
        fputc(' ', out);
        print_and_free(out, member_text(step->text ? step->text->text : "a method"));
    } else if (step->text) {
        fprintf(out, " %s", op == OP_FAIL ? step->text->text : timeline_short_name(step->text->text));
    } else if (step->object.label && op != OP_WAKE && op != OP_END) {
        fputs(op == OP_PARK ? " on " : " ", out);
        if (uses_condition(step, op) && !timeline_is_same_object(step->receiver, step->object)) {
            print_object(out, step->receiver);
            fputs(" of ", out);
        } else if (step->slot && op >= OP_WAIT) {
            fputs("a Condition of ", out);
        }
        print_object(out, step->object);
    }
}

static void print_remark(FILE *out, const struct timeline_reader *reader, const struct timeline_step *step,
                         enum timeline_op op)
{
    if (step->value)
        fprintf(out, " = %s", step->value->text);
    if (step->flags & STEP_SHARED)
        fputs(" for reading", out);
    if (op == OP_BLOCK && step->other != THREAD_NONE)
        print_thread(out, ", held by", reader, step->other);
    else if (op == OP_USE_CLASS && step->other != THREAD_NONE)
        print_thread(out, ", begun by", reader, step->other);
    else if (step->flags & STEP_THROWS)
        fputs(op == OP_WAKE ? ", interrupted" : " by an exception", out);
    else if (step->flags & STEP_UNHEARD)
        fputs(", but no thread is waiting", out);
    else if (step->flags & STEP_EXPIRED)
        fputs(", as its time is up", out);
    else if (step->flags & STEP_TIMED && op != OP_LOCK && op != OP_SLEEP && op != OP_WAKE)
        fputs(", with a time limit", out);
    else if (op == OP_WAKE && step->after.index)
        print_thread(out, ", by", reader, step->after.thread);
}

char *timeline_step_text(const struct timeline_reader *reader, const struct timeline_step *step)
{
    enum timeline_op op = timeline_operation(step);
    struct memory_text text;
    FILE *out = memory_text_open(&text);

    if (step->op == OP_STUCK && op == OP_LOCK && !(step->flags & STEP_LIVE))
        op = OP_BLOCK;
    if (step->op == OP_PREEMPT)
        fprintf(out, "is preempted before it can %s", WORDS[op].to_do);
    else
        fputs(WORDS[op].does, out);
    print_operand(out, reader, step, op);
    print_remark(out, reader, step, op);
    return memory_text_close(&text);
}
