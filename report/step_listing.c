#include "report/step_listing.h"

#include "common/memory.h"
#include "common/text.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    EVENT_WIDTH = 9,
    THREAD_WIDTH = 18,
    PLACE_WIDTH = 34,
};

void place_add_json(struct json *json, const char *key, const struct timeline_place *place)
{
    if (!place)
        return;
    json_begin_object(json, key);
    json_string(json, "class", place->class_name);
    json_string(json, "method", place->method_name);
    json_string(json, "file", place->source_file);
    json_unsigned(json, "line", place->line);
    json_end(json);
}

void step_add_json(struct json *json, const struct timeline_reader *reader, const struct timeline_step *step,
                   const char *text)
{
    json_unsigned(json, "event", step->event);
    json_unsigned(json, "thread", step->thread);
    json_string(json, "thread_name", timeline_thread_name(reader, step->thread));
    json_string(json, "operation", timeline_op_name(step->op));
    json_string(json, "text", text);
    if (step->object.label) {
        char *object = timeline_object_text(step->object);
        json_string(json, "object", object);
        free(object);
    }
    if (step->text && (timeline_is_access(step->op) || timeline_is_access(step->pending)))
        json_string(json, "field", step->text->text);
    if (step->other != THREAD_NONE)
        json_unsigned(json, "other_thread", step->other);
    place_add_json(json, "place", step->stack ? timeline_user_frame(step->stack)->place : NULL);
}

const char *step_moment_heading(const struct timeline_reader *reader)
{
    return timeline_source(reader) == TIMELINE_FROM_REPLAY ? "Event" : "Seconds";
}

char *step_moment_text(const struct timeline_reader *reader, const struct timeline_step *step, uint64_t began)
{
    if (timeline_source(reader) == TIMELINE_FROM_REPLAY)
        return memory_format("%" PRIu64, step->event);
    return memory_format("%.6f", (double)(int64_t)(step->nanos - began) / 1e9);
}

/* Filters */

/* Names hold brackets, so a pattern also matches itself. */
static bool matches(const char *pattern, const char *name)
{
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}

static bool thread_matches(const char *pattern, const struct timeline_reader *reader, uint32_t thread)
{
    uint64_t index;

    return matches(pattern, timeline_thread_name(reader, thread)) ||
           (text_parse_number(pattern, &index) && index == thread);
}

static bool lock_matches(const char *pattern, struct timeline_object lock)
{
    const struct timeline_label *label = lock.label;
    const char *member = strrchr(label->field, '.');
    char *name = timeline_object_text(lock);
    bool found = matches(pattern, name) || matches(pattern, label->class_name) ||
                 matches(pattern, timeline_short_name(label->class_name)) ||
                 (member && (matches(pattern, label->field) || matches(pattern, member + 1)));

    /* That leaves out the class. */
    name[strcspn(name, " ")] = 0;
    found |= matches(pattern, name);
    free(name);
    return found;
}

static bool is_about_a_lock(const struct timeline_step *step)
{
    enum timeline_op op = timeline_operation(step);

    return step->object.label && op >= OP_LOCK && op <= OP_NOTIFY_ALL;
}

static bool passes(struct step_filter filter, const struct timeline_reader *reader,
                   const struct timeline_step *step)
{
    bool has_thread = !filter.threads->count;
    bool has_lock = !filter.locks->count;

    for (size_t i = 0; i < filter.threads->count && !has_thread; i++)
        has_thread = thread_matches(filter.threads->items[i], reader, step->thread);
    for (size_t i = 0; i < filter.locks->count && has_thread && !has_lock && is_about_a_lock(step); i++)
        has_lock = lock_matches(filter.locks->items[i], step->object);
    return has_thread && has_lock;
}

/* Printing */

static char *describe(const struct timeline_reader *reader, const struct timeline_step *step)
{
    const struct timeline_frame *called = step->op == OP_FAIL ? NULL : timeline_called_frame(step->stack);
    char *text = timeline_step_text(reader, step);
    char *call = called ? timeline_call_text(called->place, step->receiver) : NULL;
    char *whole = memory_format("%s%s%s%s", text, step->flags & STEP_RACES ? ", a data race" : "",
                                call ? ", in " : "", call ? call : "");

    free(call);
    free(text);
    return whole;
}

static void print_step(const struct terminal *terminal, struct json *json,
                       const struct timeline_reader *reader, const struct timeline_step *step, uint64_t began)
{
    char *place =
        step->stack ? timeline_place_text(timeline_user_frame(step->stack)->place) : memory_string("");
    char *thread = timeline_thread_text(reader, step->thread);
    char *text = describe(reader, step);
    char *moment = step_moment_text(reader, step, began);

    terminal_print(terminal, STYLE_FAINT, 0, "%*s  ", EVENT_WIDTH, moment);
    terminal_print(terminal, terminal_thread_style(step->thread), THREAD_WIDTH, "%s ", thread);
    terminal_print(terminal, STYLE_PLAIN, PLACE_WIDTH, "%s ", place);
    terminal_line(terminal,
                  step->op == OP_FAIL      ? STYLE_FAILURE
                  : step->op >= OP_PREEMPT ? STYLE_NOTABLE
                                           : STYLE_PLAIN,
                  "%s", text);
    json_begin_object(json, NULL);
    step_add_json(json, reader, step, text);
    json_end(json);
    free(moment);
    free(text);
    free(thread);
    free(place);
}

bool step_listing_print(const struct terminal *terminal, struct json *json, const char *timeline,
                        struct step_filter filter, struct error *error)
{
    struct timeline_reader *reader = timeline_open(timeline, error);
    const struct timeline_step *step;
    uint64_t began = 0;
    uint64_t printed = 0;

    if (!reader)
        return false;
    json_begin_array(json, "steps");
    while (!ferror(terminal->out) && (step = timeline_next(reader))) {
        began = step->index == 1 ? step->nanos : began;
        if (!passes(filter, reader, step))
            continue;
        if (!printed++)
            terminal_line(terminal, STYLE_HEADING, "%*s  %-*s%-*s%s", EVENT_WIDTH,
                          step_moment_heading(reader), THREAD_WIDTH, "Thread", PLACE_WIDTH, "Where", "What");
        print_step(terminal, json, reader, step, began);
    }
    json_end(json);
    bool ok = timeline_check(reader, error) &&
              (printed || !(filter.threads->count + filter.locks->count) ||
               error_set(error, "no step matches; --summary lists the threads, and --locks the locks"));
    timeline_close(reader);
    return ok;
}
