#include "cli/signature.h"

#include "common/memory.h"
#include "rewriter/rules.h"

#include <stdlib.h>
#include <string.h>

#define FRAME_START "at "

/* What follows "at" in a line of a stack trace, without the loader and module in front; or else NULL. */
static const char *frame_in(const char *line)
{
    line += strspn(line, " \t");
    if (strncmp(line, FRAME_START, strlen(FRAME_START)) != 0)
        return NULL;
    line += strlen(FRAME_START);

    const char *slash = memrchr(line, '/', strcspn(line, "("));
    return slash ? slash + 1 : line;
}

/* The JDK's lines differ between its releases, and a framework's say nothing of the fault. */
static bool is_programs(const char *frame)
{
    static const char *const JDK[] = {"java/", "jdk/", "sun/", "com/sun/"};
    char *name = class_name_to_slashed(memory_string(frame));
    bool is_other = rules_is_tool(name);

    for (size_t i = 0; i < COUNT_OF(JDK); i++)
        is_other |= strncmp(name, JDK[i], strlen(JDK[i])) == 0;
    free(name);
    return !is_other;
}

/* Adds the program's innermost frame from each stack in the text, up to `limit` of them. */
static void add_places(struct string_list *places, const char *text, size_t limit)
{
    struct string_list lines = string_list_split(text, '\n');
    bool is_stack_done = false;

    for (size_t i = 0; i < lines.count && places->count < limit; i++) {
        const char *frame = frame_in(lines.items[i]);

        if (frame && !is_stack_done && is_programs(frame)) {
            string_list_add(places, frame);
            is_stack_done = true;
        }
        is_stack_done &= frame != NULL;
    }
    string_list_free(&lines);
}

static int compare_texts(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

/* How many threads wait at a place, and in which order, varies with the schedule. */
static char *join_places(const char *start, struct string_list *places)
{
    struct string_list parts = {0};

    string_list_add(&parts, start);
    if (places->count)
        qsort(places->items, places->count, sizeof *places->items, compare_texts);
    for (size_t i = 0; i < places->count; i++)
        if (i == 0 || strcmp(places->items[i], places->items[i - 1]) != 0)
            string_list_add(&parts, places->items[i]);
    char *signature = string_list_join(&parts, " at ");

    string_list_free(&parts);
    return signature;
}

/* A program may have logged others of the same class before, so the JVM's own heading is the best guide. */
static const char *find_trace(const char *output, const char *class_name)
{
    char *heading = memory_format("\" %s", class_name);
    const char *trace = strstr(output, heading);

    free(heading);
    return trace ? trace : strstr(output, class_name);
}

char *signature_of(const struct manifest *manifest, const char *output, const char *report)
{
    struct string_list places = {0};
    char *start;

    if (manifest->outcome == OUTCOME_EXCEPTION && manifest->exception_count) {
        const char *description = manifest->exceptions[0].description;

        start = memory_format("%.*s", (int)strcspn(description, ":"), description);
        const char *trace = output ? find_trace(output, start) : NULL;
        add_places(&places, trace ? trace : "", 1);
    } else if (manifest->outcome == OUTCOME_EXIT) {
        start = memory_format("exit status %d", manifest->exit_status);
    } else {
        start = memory_string(outcome_name(manifest->outcome));
        /* Threads in a livelock stop at any line of their loops. */
        add_places(&places, report && manifest->outcome == OUTCOME_DEADLOCK ? report : "", SIZE_MAX);
    }
    char *signature = join_places(start, &places);

    string_list_free(&places);
    free(start);
    return signature;
}
