#include "cli/show_files.h"

#include "cli/say.h"
#include "common/memory.h"
#include "page/page.h"
#include "report/perfetto.h"
#include "report/summary.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAMED_SOURCES = 5
};

const struct option option_sources = {"--sources", NULL, OPTION_LIST, "FOLDER",
                                      "take the page's source lines from there (default: .)"};

bool show_files_are_wanted(const struct arguments *arguments)
{
    return arguments_has(arguments, &option_html) || arguments_has(arguments, &option_perfetto);
}

/* A file that replaces an older one only once it is complete. */
struct output {
    const char *path;
    /* NULL for a link or a device, which is written through. */
    char *draft;
    FILE *file;
};

static bool output_open(struct output *output, const char *path, struct error *error)
{
    struct stat status;
    bool is_special = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);

    *output = (struct output){path, is_special ? NULL : memory_format("%s.%d.draft", path, getpid()), NULL};
    output->file = fopen(output->draft ?: path, "we");
    if (output->file)
        return true;
    error_set(error, "cannot write %s: %s", path, strerror(errno));
    free(output->draft);
    return false;
}

static bool output_close(struct output *output, bool is_written, struct error *error)
{
    bool has_failed = ferror(output->file);

    has_failed |= fclose(output->file) != 0;
    if (is_written && (has_failed || (output->draft && rename(output->draft, output->path) != 0)))
        is_written = error_set(error, "cannot write %s: %s", output->path, strerror(errno));
    if (!is_written && output->draft)
        remove(output->draft);
    free(output->draft);
    return is_written;
}

static bool check_folders(const struct string_list *folders, struct error *error)
{
    struct stat status;

    for (size_t i = 0; i < folders->count; i++)
        if (stat(folders->items[i], &status) != 0 || !S_ISDIR(status.st_mode))
            return error_set(error, "%s: %s is not a folder", option_sources.name, folders->items[i]);
    return true;
}

/* Whoever passes the page on should know what is in it. */
static void describe_sources(const struct sources *sources)
{
    struct string_list names = {0};
    size_t count = 0;

    for (size_t i = 0; i < sources->found_count; i++)
        if (!sources->found[i]->is_ambiguous && count++ < NAMED_SOURCES)
            string_list_add(&names, sources->found[i]->path);
    if (count > NAMED_SOURCES)
        string_list_take(&names, memory_format("and %zu more", count - NAMED_SOURCES));
    char *list = string_list_join(&names, ", ");

    if (count)
        say("it has source lines from %s", list);
    else if (!sources->ambiguous.count && sources->wanted.count)
        say("no source file was found; name their folder with --sources");
    for (size_t i = 0; i < sources->ambiguous.count; i++)
        say("several files could be %s, so the page has none; name the right folder with --sources",
            sources->ambiguous.items[i]);
    if (sources->is_incomplete)
        say("there were too many files to look through; name the folder of the sources with --sources");
    free(list);
    string_list_free(&names);
}

static bool write_page(const char *path, const struct string_list *given, const struct view_input *input,
                       struct error *error)
{
    const struct string_list here = {(char *[]){".", NULL}, 1};
    struct page_contents contents = {0};
    struct output output;
    bool is_written =
        check_folders(given, error) && output_open(&output, path, error) &&
        output_close(&output, page_write(output.file, input, given->count ? given : &here, &contents, error),
                     error);

    if (is_written) {
        say("wrote %s, a page of %" PRIu64 " step%s", path, contents.steps, summary_plural(contents.steps));
        if (contents.steps_left_out)
            say("%" PRIu64 " more would not fit; --perfetto writes them all", contents.steps_left_out);
        describe_sources(&contents.sources);
    }
    sources_free(&contents.sources);
    return is_written;
}

static bool write_trace(const char *path, const struct view_input *input, struct error *error)
{
    struct output output;

    if (!output_open(&output, path, error) ||
        !output_close(&output, perfetto_write(output.file, input, error), error))
        return false;
    say("wrote %s, a trace for Perfetto", path);
    return true;
}

bool show_files_write(struct invocation *invocation, const struct view_input *input, struct error *error)
{
    const struct arguments *arguments = &invocation->arguments;
    const char *page = arguments_text(arguments, &option_html);
    const char *trace = arguments_text(arguments, &option_perfetto);

    return (!page || write_page(page, arguments_list(arguments, &option_sources), input, error)) &&
           (!trace || write_trace(trace, input, error));
}
