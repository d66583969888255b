/* reweave show: describes a schedule, and runs nothing. */
#include "cli/command.h"
#include "cli/input.h"
#include "cli/show_files.h"
#include "report/listing.h"
#include "report/summary.h"

static const struct option option_events = {"--events", NULL, OPTION_FLAG, NULL,
                                            "also list the records, one a line"};

static bool run(struct invocation *invocation, struct error *error)
{
    const char *name = invocation->arguments.operand;
    struct input input;
    bool shown = true;

    json_string(invocation->json, "file", name);
    if (!input_open(&input, name, error))
        return false;
    const struct manifest *manifest = schedule_manifest(input.reader);

    summary_print(stdout, name, manifest);
    summary_add_result(invocation->json, manifest);
    summary_add_details(invocation->json, manifest);
    invocation->outcome = manifest->outcome;
    if (arguments_has(&invocation->arguments, &option_events)) {
        putchar('\n');
        shown = listing_print(stdout, input.reader, error);
    }
    if (shown && show_files_are_wanted(&invocation->arguments))
        shown =
            show_files_write(invocation, &(struct view_input){name, input.path, manifest, input.path}, error);
    input_close(&input);
    return shown;
}

static const struct option *const options[] = {&option_events, &option_html, &option_sources,
                                               &option_perfetto, NULL};

const struct command command_show = {
    .syntax.name = "show",
    .syntax.synopsis = "FILE [OPTIONS]",
    .syntax.description =
        "Checks the schedule in FILE and describes it: the command, how the run ended, and\n"
        "its threads. Nothing is run.\n",
    .syntax.options = options,
    .syntax.operand = "a schedule file",
    .summary = "describe a schedule",
    .run = run,
};
