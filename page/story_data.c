#include "page/story_data.h"

#include "common/memory.h"
#include "report/summary.h"
#include "story/actions.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    STUCK_LIMIT = 8
};

static void write_line(struct json *json, const struct timeline_step *step, const char *text)
{
    json_begin_object(json, NULL);
    json_unsigned(json, "index", step->index);
    json_unsigned(json, "thread", step->thread);
    json_shown(json, "text", text);
    json_end(json);
}

static void write_step(struct json *json, const struct timeline_reader *reader,
                       const struct timeline_step *step)
{
    char *text = step_text_for_user(reader, step);
    char *line = memory_format("%s%s", step->op == OP_STUCK ? "is stuck: it " : "", text);

    write_line(json, step, line);
    free(line);
    free(text);
}

/* Returns how many it wrote. */
static int write_cycles(struct json *json, const struct timeline_reader *reader)
{
    int written = 0;

    for (uint32_t thread = 0; thread < timeline_thread_count(reader) && written < STUCK_LIMIT; thread++) {
        if (!timeline_is_in_cycle(reader, thread))
            continue;
        const struct timeline_step *stuck = timeline_stuck(reader, thread);
        size_t count;
        const struct timeline_step *holds = timeline_holds(reader, stuck->other, &count);

        for (size_t i = 0; i < count; i++)
            if (timeline_is_same_object(holds[i].object, stuck->object))
                write_step(json, reader, &holds[i]);
        write_step(json, reader, stuck);
        written++;
    }
    return written;
}

/* A thread that joins or has only the JDK's code on its stack is stuck because others are. */
static void write_waits(struct json *json, const struct timeline_reader *reader)
{
    int written = 0;

    for (uint32_t thread = 0; thread < timeline_thread_count(reader) && written < STUCK_LIMIT; thread++) {
        const struct timeline_step *stuck = timeline_stuck(reader, thread);

        if (stuck && stuck->pending != OP_JOIN && stuck->stack &&
            timeline_user_frame(stuck->stack)->place->origin != CODE_JDK) {
            write_step(json, reader, stuck);
            written++;
        }
    }
}

static char *headline_of(const struct view_input *input)
{
    const struct manifest *manifest = input->manifest;

    if (input->outcome == OUTCOME_PASS && manifest->captured)
        return memory_format("A capture that watched a running program for %" PRIu64 " of %" PRIu64 " ms",
                             manifest->watched_milliseconds, manifest->milliseconds);
    if (input->outcome == OUTCOME_PASS)
        return manifest->cut_short
                   ? memory_format("No failure up to where the recording stops: %s", manifest->cut_short)
                   : memory_string("The program passed");
    char *ending = summary_ending(manifest);
    char *headline = memory_format("Failed with %s", ending);

    free(ending);
    return headline;
}

bool story_data_write(struct json *json, const struct view_input *input, uint64_t *failure,
                      struct error *error)
{
    struct story story = {0};
    bool has_story = input->outcome != OUTCOME_PASS;
    bool is_read = !has_story || story_read(&story, input->timeline, input->manifest, input->outcome, error);

    char *headline = headline_of(input);

    *failure = story.failure_count ? story.failures->index : 0;
    json_shown(json, "headline", headline);
    json_boolean(json, "hasFailed", has_story);
    json_unsigned(json, "failure", *failure);
    json_begin_array(json, "story");
    for (size_t i = 0; i < story.line_count; i++)
        write_line(json, &story.lines[i].step, story.lines[i].text);
    for (size_t i = 0; i < story.failure_count; i++)
        write_step(json, story.reader, &story.failures[i]);
    if (has_story && is_read && !write_cycles(json, story.reader))
        write_waits(json, story.reader);
    json_end(json);
    story_free(&story);
    free(headline);
    return is_read;
}
