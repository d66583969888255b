#include "story/story.h"

#include "common/memory.h"
#include "common/names.h"
#include "report/step_listing.h"
#include "report/summary.h"
#include "story/actions.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    FRAMES_SHOWN = 4,
    MESSAGE_BYTES = 400,
    CYCLES_SHOWN = 2,
    STUCK_SHOWN = 6,
    HOLDS_SHOWN = 3,
    CALLERS_SHOWN = 3,
    THREAD_WIDTH = 36,
    PLACE_WIDTH = 64,
};

#define WHERE "Where < called from"

/* Places */

/* javac names a lambda's body "lambda$main$0". */
static void print_method(FILE *out, const struct timeline_place *place)
{
    static const char LAMBDA[] = "lambda$";
    const char *name = place->method_name;

    if (name_starts_with(name, LAMBDA))
        fprintf(out, "%.*s/lambda", (int)strcspn(name + strlen(LAMBDA), "$"), name + strlen(LAMBDA));
    else
        fputs(name, out);
}

/* Such as "Bank.java:12 transfer, from Bank.java:40 main". */
static char *where(const struct timeline_frame *stack, int callers)
{
    const struct timeline_frame *user = timeline_user_frame(stack);
    struct memory_text text;
    FILE *out = memory_text_open(&text);

    for (const struct timeline_frame *frame = user; frame && callers >= 0; frame = frame->caller) {
        if (frame->place->origin < user->place->origin || (frame != user && user->place->origin == CODE_JDK))
            continue;
        char *place = timeline_place_text(frame->place);
        fprintf(out, "%s%s ", frame == user ? "" : ", from ", place);
        print_method(out, frame->place);
        free(place);
        callers--;
    }
    return memory_text_close(&text);
}

/* Such as "Bank.java:12 balance < 40". The fault is often in the caller of a small method. */
static char *where_briefly(const struct timeline_frame *stack)
{
    const struct timeline_frame *user = timeline_user_frame(stack);
    const struct timeline_frame *caller = user ? timeline_user_frame(user->caller) : NULL;
    char *place = where(stack, 0);

    if (!caller || caller->place->origin != CODE_USER)
        return place;
    bool is_same_file =
        name_equals(caller->place->source_file, user->place->source_file) && caller->place->line;
    if (is_same_file && caller->place->line == user->place->line)
        return place;
    char *from =
        is_same_file ? memory_format("%" PRIu32, caller->place->line) : timeline_place_text(caller->place);
    char *text = memory_format("%s < %s", place, from);
    free(from);
    free(place);
    return text;
}

/* Exceptions */

/* Where it was thrown, and the user's frames. */
static void print_stack(const struct terminal *terminal, const struct timeline_frame *stack)
{
    const struct timeline_frame *user = timeline_user_frame(stack);
    int shown = 0;

    for (const struct timeline_frame *frame = stack; frame && shown < FRAMES_SHOWN; frame = frame->caller) {
        const struct timeline_place *place = frame->place;

        if (frame->caller != user && place->origin < user->place->origin)
            continue;
        char *text = timeline_place_text(place);
        terminal_line(terminal, place->origin == CODE_USER ? STYLE_PLAIN : STYLE_FAINT, "    at %s.%s(%s)",
                      place->class_name, place->method_name, text);
        free(text);
        shown++;
    }
}

static void print_failure(const struct terminal *terminal, const struct story *story,
                          const struct manifest *manifest)
{
    for (const struct timeline_step *step = story->failures; step < story->failures + story->failure_count;
         step++) {
        char *thread = timeline_thread_text(story->reader, step->thread);
        const char *text = step->text ? step->text->text : "an exception";

        if (step->op != OP_FAIL)
            terminal_line(terminal, STYLE_FAILURE, "\"%s\" exits with status %d", thread,
                          manifest->exit_status);
        else if (step == story->failures)
            terminal_line(terminal, STYLE_FAILURE, "\"%s\" throws %.*s", thread, MESSAGE_BYTES, text);
        else
            terminal_line(terminal, STYLE_FAILURE, "Caused by %.*s", MESSAGE_BYTES, text);
        print_stack(terminal, step->stack);
        free(thread);
    }
}

/* Standstills */

static void print_hold(const struct terminal *terminal, const char *margin, const struct timeline_step *hold)
{
    const struct timeline_frame *called = step_call(hold);
    char *lock = timeline_object_text(hold->object);
    char *place = where(hold->stack, 0);
    char *call = called ? timeline_call_text(called->place, hold->receiver) : NULL;

    terminal_line(terminal, STYLE_PLAIN, "%sholds %s%s, taken at %s%s%s", margin, lock,
                  hold->flags & STEP_SHARED ? " for reading" : "", *place ? place : "an unknown place",
                  call ? ", in " : "", call ? call : "");
    free(call);
    free(place);
    free(lock);
}

/* `first` goes before the thread's name, and `margin` before its other lines. */
static void print_stuck(const struct terminal *terminal, const struct story *story,
                        const struct timeline_step *stuck, const char *first, const char *margin)
{
    char *thread = timeline_thread_text(story->reader, stuck->thread);
    char *text = step_text_for_user(story->reader, stuck);
    char *place = where(stuck->stack, CALLERS_SHOWN);
    size_t count;
    const struct timeline_step *holds = timeline_holds(story->reader, stuck->thread, &count);

    terminal_print(terminal, STYLE_PLAIN, 0, "%s", first);
    terminal_print(terminal, terminal_thread_style(stuck->thread), 0, "\"%s\"", thread);
    terminal_line(terminal, STYLE_NOTABLE, " %s", text);
    if (*place)
        terminal_line(terminal, STYLE_PLAIN, "%sat %s", margin, place);
    for (size_t i = count > HOLDS_SHOWN ? count - HOLDS_SHOWN : 0; i < count; i++)
        print_hold(terminal, margin, &holds[i]);
    free(place);
    free(text);
    free(thread);
}

/* Each cycle is found at its lowest thread. */
static bool leads_cycle(const struct story *story, uint32_t thread)
{
    if (!timeline_is_in_cycle(story->reader, thread))
        return false;
    uint32_t other = timeline_stuck(story->reader, thread)->other;
    while (other > thread)
        other = timeline_stuck(story->reader, other)->other;
    return other == thread;
}

static void print_cycle(const struct terminal *terminal, const struct story *story, uint32_t first)
{
    const struct timeline_step *stuck = timeline_stuck(story->reader, first);

    for (int shown = 0; shown < STUCK_SHOWN; shown++) {
        print_stuck(terminal, story, stuck, shown ? "  |   " : "  +-> ", "  |       ");
        if (stuck->other == first)
            break;
        terminal_line(terminal, STYLE_PLAIN, "  |   v%s", shown + 1 == STUCK_SHOWN ? "  and so on" : "");
        stuck = timeline_stuck(story->reader, stuck->other);
    }
    terminal_line(terminal, STYLE_PLAIN, "  +---+");
}

/* Lower is more telling. */
static int rank_of(const struct story *story, const struct timeline_step *stuck)
{
    const struct timeline_frame *user = timeline_user_frame(stuck->stack);

    if (!user || user->place->origin == CODE_JDK)
        return 3;
    if (stuck->pending == OP_JOIN)
        return 2;
    return !(stuck->flags & STEP_LIVE) != (story->outcome == OUTCOME_DEADLOCK);
}

static void print_other_stuck(const struct terminal *terminal, const struct story *story, int room)
{
    enum {
        RANK_IDLE = 3
    };
    uint32_t left_out = 0;

    for (int rank = 0; rank <= RANK_IDLE; rank++) {
        for (uint32_t i = 0; i < timeline_thread_count(story->reader); i++) {
            const struct timeline_step *stuck = timeline_stuck(story->reader, i);

            if (!stuck || rank_of(story, stuck) != rank || timeline_is_in_cycle(story->reader, i))
                continue;
            if (rank < RANK_IDLE && room-- > 0)
                print_stuck(terminal, story, stuck, "  ", "      ");
            else
                left_out++;
        }
    }
    if (left_out)
        terminal_line(
            terminal, STYLE_FAINT, "  and %" PRIu32 " more thread%s, %s", left_out, summary_plural(left_out),
            room >= 0 ? "with none of the program's code on the stack" : "which --events lists at its end");
}

static void print_standstill(const struct terminal *terminal, const struct story *story)
{
    int cycles = 0;

    for (uint32_t i = 0; i < timeline_thread_count(story->reader) && cycles < CYCLES_SHOWN; i++) {
        if (!leads_cycle(story, i))
            continue;
        terminal_line(terminal, STYLE_FAILURE,
                      cycles++ ? "And another cycle" : "Deadlock: each of these threads waits for the next");
        print_cycle(terminal, story, i);
    }
    if (!cycles)
        terminal_line(terminal, STYLE_FAILURE,
                      story->outcome == OUTCOME_DEADLOCK ? "Deadlock: no thread is left to end these waits"
                                                         : "Livelock: threads run on, and get nowhere");
    print_other_stuck(terminal, story, cycles ? CYCLES_SHOWN : STUCK_SHOWN);
    for (size_t i = 0; i < story->tallies.count; i++)
        terminal_line(terminal, STYLE_PLAIN, "  Calls in the whole run: %s", story->tallies.items[i]);
}

/* Lines */

struct columns {
    int event;
    int thread;
    int place;
};

static void fit_columns(struct columns *columns, const struct story *story, const struct story_line *lines,
                        size_t count)
{
    for (const struct story_line *line = lines; line < lines + count; line++) {
        char *thread = timeline_thread_text(story->reader, line->step.thread);
        char *place = where_briefly(line->step.stack);
        char *moment = step_moment_text(story->reader, &line->step, story->began);

        terminal_fit(&columns->event, moment, PLACE_WIDTH);
        free(moment);
        terminal_fit(&columns->thread, thread, THREAD_WIDTH);
        terminal_fit(&columns->place, place, PLACE_WIDTH);
        free(place);
        free(thread);
    }
}

static void print_lines(const struct terminal *terminal, const struct story *story, struct columns columns,
                        const struct story_line *lines, size_t count)
{
    for (const struct story_line *line = lines; line < lines + count; line++) {
        const struct timeline_step *step = &line->step;
        char *thread = timeline_thread_text(story->reader, step->thread);
        char *place = where_briefly(step->stack);
        char *moment = step_moment_text(story->reader, step, story->began);

        terminal_print(terminal, STYLE_FAINT, 0, "%3s %*s  ", line->follows_gap ? "..." : "", columns.event,
                       moment);
        free(moment);
        terminal_print(terminal, terminal_thread_style(step->thread), columns.thread, "%s", thread);
        terminal_print(terminal, STYLE_PLAIN, columns.place + 2, "  %s", place);
        terminal_line(terminal,
                      step->op == OP_FAIL      ? STYLE_FAILURE
                      : step->op == OP_PREEMPT ? STYLE_NOTABLE
                                               : STYLE_PLAIN,
                      "  %.*s", MESSAGE_BYTES, line->text);
        free(place);
        free(thread);
    }
}

void story_print(const struct terminal *terminal, const struct story *story, const struct manifest *manifest)
{
    struct columns columns = {(int)strlen(step_moment_heading(story->reader)), strlen("Thread"),
                              strlen(WHERE)};

    if (story->failure_count) {
        print_failure(terminal, story, manifest);
    } else if (story->outcome == OUTCOME_DEADLOCK || story->outcome == OUTCOME_LIVELOCK) {
        print_standstill(terminal, story);
    } else {
        char *ending = summary_ending(manifest);
        terminal_line(terminal, STYLE_FAILURE, "The run failed with %s", ending);
        free(ending);
    }
    fit_columns(&columns, story, story->lines, story->line_count);
    fit_columns(&columns, story, story->others, story->other_count);
    if (story->line_count) {
        fputc('\n', terminal->out);
        terminal_line(terminal, STYLE_HEADING, "    %*s  %-*s  %-*s  What", columns.event,
                      step_moment_heading(story->reader), columns.thread, "Thread", columns.place, WHERE);
        print_lines(terminal, story, columns, story->lines, story->line_count);
    }
    if (story->other_count) {
        terminal_line(terminal, STYLE_HEADING, "Other threads at that moment");
        print_lines(terminal, story, columns, story->others, story->other_count);
    }
}

/* JSON */

static void add_stack(struct json *json, const char *key, const struct timeline_frame *stack)
{
    json_begin_array(json, key);
    for (; stack; stack = stack->caller)
        place_add_json(json, NULL, stack->place);
    json_end(json);
}

static void add_lines(struct json *json, const char *key, const struct story *story,
                      const struct story_line *lines, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_begin_object(json, NULL);
        step_add_json(json, story->reader, &lines[i].step, lines[i].text);
        json_end(json);
    }
    json_end(json);
}

static void add_step(struct json *json, const struct story *story, const struct timeline_step *step)
{
    char *text = step_text_for_user(story->reader, step);

    step_add_json(json, story->reader, step, text);
    add_stack(json, "stack", step->stack);
    free(text);
}

static void add_steps(struct json *json, const char *key, const struct story *story,
                      const struct timeline_step *steps, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_begin_object(json, NULL);
        add_step(json, story, &steps[i]);
        json_end(json);
    }
    json_end(json);
}

void story_add_json(struct json *json, const struct story *story)
{
    add_steps(json, "failures", story, story->failures, story->failure_count);
    add_lines(json, "story", story, story->lines, story->line_count);
    add_lines(json, "meanwhile", story, story->others, story->other_count);
    json_strings(json, "calls", &story->tallies);
    json_begin_array(json, "stuck");
    for (uint32_t i = 0; i < timeline_thread_count(story->reader); i++) {
        size_t count;
        const struct timeline_step *holds = timeline_holds(story->reader, i, &count);

        if (!timeline_stuck(story->reader, i))
            continue;
        json_begin_object(json, NULL);
        add_step(json, story, timeline_stuck(story->reader, i));
        json_boolean(json, "in_cycle", timeline_is_in_cycle(story->reader, i));
        add_steps(json, "holds", story, holds, count);
        json_end(json);
    }
    json_end(json);
}
