#include "report/summary.h"

#include "common/memory.h"
#include "common/text.h"
#include "report/shell.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LABEL_WIDTH = 12,
    INDEX_WIDTH = 6,
    EVENTS_WIDTH = 12,
};

const char *summary_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static char *describe_exception(const struct manifest *manifest, const struct manifest_exception *exception)
{
    bool is_known = exception->thread < manifest->thread_count;

    return memory_format("in thread \"%s\": %s", is_known ? manifest->threads[exception->thread].name : "?",
                         exception->description);
}

static char *describe_first_exception(const struct manifest *manifest)
{
    if (manifest->exception_count == 0)
        return memory_string("an uncaught exception");
    char *exception = describe_exception(manifest, &manifest->exceptions[0]);
    char *text = memory_format("an uncaught exception %s", exception);

    free(exception);
    return text;
}

char *summary_ending(const struct manifest *manifest)
{
    switch (manifest->outcome) {
    case OUTCOME_EXCEPTION:
        return describe_first_exception(manifest);
    case OUTCOME_PASS:
    case OUTCOME_EXIT:
        return memory_format("exit status %d", manifest->exit_status);
    case OUTCOME_DEADLOCK:
        return memory_string("a deadlock");
    case OUTCOME_LIVELOCK:
        return memory_string("a livelock");
    default:
        return memory_string(outcome_name(manifest->outcome));
    }
}

static char *list_lacks(const struct manifest *manifest)
{
    char *text = memory_string("");

    for (size_t i = 0; i < manifest->lacks.count; i++) {
        char *longer = memory_format("%s%s%s", text, i ? ", " : "", manifest->lacks.items[i]);

        free(text);
        text = longer;
    }
    return text;
}

char *summary_lacks(const struct manifest *manifest)
{
    if (!manifest->lacks.count)
        return NULL;
    char *kinds = list_lacks(manifest);
    char *text = memory_format("the recorded run took input that a replay lacks, from: %s%s", kinds,
                               manifest->inputs ? "" : "; record --inputs stores more");

    free(kinds);
    return text;
}

const char *summary_origin(const struct manifest *manifest)
{
    return manifest->captured ? "captured" : manifest->explored ? "explored" : "recorded";
}

static void print_field(FILE *out, const char *label, const char *text)
{
    fprintf(out, "%-*s ", LABEL_WIDTH, label);
    text_print(out, text);
    fputc('\n', out);
}

static void print_and_free(FILE *out, const char *label, char *text)
{
    print_field(out, label, text);
    free(text);
}

static void print_words(FILE *out, const char *label, const struct string_list *words)
{
    if (words->count)
        print_and_free(out, label, shell_join(words));
}

static void print_threads(FILE *out, const struct manifest *manifest, size_t limit)
{
    fprintf(out, "\n%*s %*s %*s  %s\n", INDEX_WIDTH, "Thread", INDEX_WIDTH, "Parent", EVENTS_WIDTH, "Events",
            "Name");
    for (size_t i = 0; i < manifest->thread_count && i < limit; i++) {
        const struct manifest_thread *thread = &manifest->threads[i];

        fprintf(out, "%*zu ", INDEX_WIDTH, i);
        if (thread->parent == THREAD_NONE)
            fprintf(out, "%*s", INDEX_WIDTH, "-");
        else
            fprintf(out, "%*" PRIu32, INDEX_WIDTH, thread->parent);
        fprintf(out, " %*" PRIu64 "  ", EVENTS_WIDTH, thread->events);
        text_print(out, thread->name);
        fputc('\n', out);
    }
    if (manifest->thread_count > limit)
        fprintf(out, "and %zu more, which --summary lists\n", manifest->thread_count - limit);
}

static void print_duration(FILE *out, const struct manifest *manifest)
{
    print_and_free(out, "Duration:", memory_format("%.3f s", (double)manifest->milliseconds / 1e3));
}

/* A capture has no turns, and its program goes on. */
static void print_capture(FILE *out, const struct manifest *manifest, size_t thread_limit)
{
    print_duration(out, manifest);
    if (manifest->watched_milliseconds < manifest->milliseconds)
        print_and_free(out, "Sampled:",
                       memory_format("in bursts, for %.3f s in all, so counts are of that time",
                                     (double)manifest->watched_milliseconds / 1e3));
    if (manifest->cut_short)
        print_field(out, "Cut short:", manifest->cut_short);
    print_and_free(out, "Threads:", memory_format("%zu", manifest->thread_count));
    for (size_t i = 0; thread_limit == SIZE_MAX && i < manifest->thread_count; i++)
        print_field(out, "", manifest->threads[i].name);
}

void summary_print(FILE *out, const char *path, const struct manifest *manifest, size_t thread_limit)
{
    print_field(out, "Schedule:", path);
    print_field(out, "Origin:", summary_origin(manifest));
    if (manifest->inputs)
        print_field(out, "Inputs:", "stored, so the file may hold secrets");
    print_words(out, "Command:", &manifest->command);
    print_field(out, "Directory:", manifest->directory);
    print_field(out, "JDK:", manifest->java_version);
    if (manifest->captured) {
        print_capture(out, manifest, thread_limit);
        return;
    }
    print_and_free(out, "Processors:", memory_format("%" PRIu32, manifest->processors));
    print_words(out, "Include:", &manifest->include);
    print_words(out, "Exclude:", &manifest->exclude);
    print_words(out, "Fields:", &manifest->fields);
    print_field(out, "Outcome:", outcome_name(manifest->outcome));
    print_and_free(out, "Exit status:", memory_format("%d", manifest->exit_status));
    for (size_t i = 0; i < manifest->exception_count; i++)
        print_and_free(out, "Exception:", describe_exception(manifest, &manifest->exceptions[i]));
    if (manifest->cut_short)
        print_field(out, "Cut short:", manifest->cut_short);
    if (manifest->lacks.count)
        print_and_free(out, "Lacks input:", list_lacks(manifest));
    print_duration(out, manifest);
    print_and_free(out, "Events:", memory_format("%" PRIu64, manifest->events));
    print_and_free(out, "Switches:", memory_format("%" PRIu64, manifest->switches));
    print_threads(out, manifest, thread_limit);
}

void summary_add_result(struct json *json, const struct manifest *manifest)
{
    json_unsigned(json, "events", manifest->events);
    json_unsigned(json, "switches", manifest->switches);
    json_signed(json, "exit_status", manifest->exit_status);
    json_string(json, "cut_short", manifest->cut_short);
    json_strings(json, "lacks", &manifest->lacks);
    json_begin_array(json, "exceptions");
    for (size_t i = 0; i < manifest->exception_count; i++) {
        json_begin_object(json, NULL);
        json_unsigned(json, "thread", manifest->exceptions[i].thread);
        json_string(json, "description", manifest->exceptions[i].description);
        json_end(json);
    }
    json_end(json);
}

void summary_add_details(struct json *json, const struct manifest *manifest)
{
    json_string(json, "origin", summary_origin(manifest));
    json_boolean(json, "inputs", manifest->inputs);
    json_strings(json, "command", &manifest->command);
    json_string(json, "directory", manifest->directory);
    json_string(json, "java_version", manifest->java_version);
    json_unsigned(json, "processors", manifest->processors);
    json_strings(json, "include", &manifest->include);
    json_strings(json, "exclude", &manifest->exclude);
    json_strings(json, "fields", &manifest->fields);
    json_seconds(json, "recorded_seconds", manifest->milliseconds);
    json_begin_array(json, "threads");
    for (size_t i = 0; i < manifest->thread_count; i++) {
        const struct manifest_thread *thread = &manifest->threads[i];

        json_begin_object(json, NULL);
        json_string(json, "name", thread->name);
        if (thread->parent != THREAD_NONE)
            json_unsigned(json, "parent", thread->parent);
        json_unsigned(json, "events", thread->events);
        json_end(json);
    }
    json_end(json);
}
