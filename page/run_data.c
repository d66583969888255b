#include "page/run_data.h"

#include "common/memory.h"
#include "page/code_data.h"
#include "page/kernel_data.h"
#include "page/story_data.h"
#include "report/text_ids.h"
#include "timeline/reader.h"
#include "timeline/spans.h"

#include <stdlib.h>
#include <string.h>

enum {
    STEPS_AFTER_FAILURE = PAGE_STEP_LIMIT / 10
};

/* The steps that a page has. */
struct window {
    uint64_t first;
    uint64_t last;
    uint64_t total;
};

struct writing {
    struct json *json;
    struct timeline_reader *reader;
    struct text_ids texts;
    struct code_data code;
    uint64_t first_nanos;
};

static bool choose_window(const char *timeline, uint64_t failure, struct window *window, struct error *error)
{
    struct timeline_reader *reader = timeline_open(timeline, error);

    if (!reader)
        return false;
    while (timeline_next(reader))
        window->total++;
    uint64_t last = failure && failure + STEPS_AFTER_FAILURE < window->total ? failure + STEPS_AFTER_FAILURE
                                                                             : window->total;
    window->first = last > PAGE_STEP_LIMIT ? last - PAGE_STEP_LIMIT + 1 : 1;
    window->last = window->total > PAGE_STEP_LIMIT ? window->first + PAGE_STEP_LIMIT - 1 : window->total;

    bool is_read = timeline_check(reader, error);
    timeline_close(reader);
    return is_read;
}

/* Frees the text. */
static uint32_t take_text(struct writing *writing, char *text)
{
    uint32_t id = text_ids_add(&writing->texts, text);

    free(text);
    return id;
}

static uint32_t object_id(struct writing *writing, struct timeline_object object)
{
    return object.label ? take_text(writing, timeline_object_text(object)) : 0;
}

static void write_earlier_holds(struct writing *writing)
{
    json_begin_array(writing->json, "held");
    for (uint32_t thread = 0; thread < timeline_thread_count(writing->reader); thread++) {
        size_t count;
        const struct timeline_step *holds = timeline_holds(writing->reader, thread, &count);

        for (size_t i = 0; i < count; i++) {
            const int64_t row[] = {thread, object_id(writing, holds[i].object), holds[i].index};

            json_numbers(writing->json, NULL, row, COUNT_OF(row));
        }
    }
    json_end(writing->json);
}

static void write_step(struct writing *writing, const struct timeline_step *step)
{
    enum timeline_span span = timeline_span_of(step);
    const int64_t row[] = {
        step->thread,
        step->op,
        step->event,
        step->nanos - writing->first_nanos,
        take_text(writing, timeline_step_text(writing->reader, step)),
        code_data_add(&writing->code, step->stack),
        code_data_add(&writing->code, timeline_user_frame(step->stack)),
        object_id(writing, step->object),
        span,
        span ? take_text(writing, timeline_span_text(writing->reader, step)) : 0,
        step->since.index,
        step->after.index,
        (step->flags & STEP_RACES) != 0,
        (uint32_t)(step->other + 1),
    };

    json_numbers(writing->json, NULL, row, COUNT_OF(row));
}

static bool write_steps(struct writing *writing, const struct window *window, struct error *error)
{
    const struct timeline_step *step;

    for (uint64_t index = 1; index < window->first; index++)
        timeline_next(writing->reader);
    write_earlier_holds(writing);
    json_begin_array(writing->json, "steps");
    while ((step = timeline_next(writing->reader))) {
        if (step->index == window->first)
            writing->first_nanos = step->nanos;
        if (step->index <= window->last)
            write_step(writing, step);
        if (writing->texts.bytes > PAGE_TEXT_BYTES_LIMIT)
            return error_set(
                error,
                "the steps have more than %d MiB of text, which is too much for a page; use --perfetto",
                PAGE_TEXT_BYTES_LIMIT >> 20);
    }
    json_end(writing->json);
    return timeline_check(writing->reader, error);
}

static void write_threads(struct json *json, const struct timeline_reader *reader,
                          const struct manifest *manifest)
{
    uint32_t count = timeline_thread_count(reader);

    json_begin_array(json, "threads");
    for (uint32_t thread = 0; thread < count || thread < manifest->thread_count; thread++) {
        char *name = thread < count ? timeline_thread_text(reader, thread)
                                    : memory_string(manifest->threads[thread].name);

        json_shown(json, NULL, name);
        free(name);
    }
    json_end(json);
    json_begin_array(json, "cycle");
    for (uint32_t thread = 0; thread < count; thread++)
        if (timeline_is_in_cycle(reader, thread))
            json_unsigned(json, NULL, thread);
    json_end(json);
}

static void write_names(struct json *json)
{
    json_begin_array(json, "ops");
    for (int op = 0; op < TIMELINE_OPS; op++)
        json_string(json, NULL, timeline_op_name(op));
    json_end(json);
    json_begin_array(json, "spanKinds");
    for (int span = 0; span < TIMELINE_SPANS; span++)
        json_string(json, NULL, timeline_span_name(span));
    json_end(json);
}

static void write_facts(struct json *json, const struct view_input *input,
                        const struct timeline_reader *reader, const struct window *window)
{
    json_shown(json, "name", basename(input->name));

    json_boolean(json, "isReplay", timeline_source(reader) == TIMELINE_FROM_REPLAY);
    json_boolean(json, "isWhole", timeline_is_whole(reader));
    json_unsigned(json, "first", window->first);
    json_unsigned(json, "total", window->total);
}

bool run_data_write(struct json *json, const struct view_input *input, const struct string_list *folders,
                    struct page_contents *contents, struct error *error)
{
    struct window window = {0};
    struct writing writing = {.json = json};
    uint64_t failure;
    bool is_written = story_data_write(json, input, &failure, error) &&
                      choose_window(input->timeline, failure, &window, error) &&
                      (writing.reader = timeline_open(input->timeline, error)) &&
                      write_steps(&writing, &window, error) && kernel_data_write(json, input, error);

    if (is_written) {
        write_facts(json, input, writing.reader, &window);
        write_names(json);
        write_threads(json, writing.reader, input->manifest);
        json_strings(json, "texts", &writing.texts.texts);
        code_data_write(&writing.code, json, folders, &contents->sources);
        contents->steps = window.last + 1 - window.first;
        contents->steps_left_out = window.total - contents->steps;
    }
    code_data_free(&writing.code);
    text_ids_free(&writing.texts);
    timeline_close(writing.reader);
    return is_written;
}
