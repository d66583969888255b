/* reweave show: explains a schedule. */
#include "cli/command.h"
#include "cli/detail.h"
#include "cli/show_files.h"
#include "report/listing.h"
#include "report/step_listing.h"
#include "report/summary.h"

static const struct option option_events = {"--events", NULL, OPTION_FLAG, NULL,
                                            "list what the threads did, a step a line"};
static const struct option option_thread = {"--thread", NULL, OPTION_LIST, "NAME",
                                            "list only the steps of this thread"};
static const struct option option_lock = {"--lock", NULL, OPTION_LIST, "NAME",
                                          "list only the steps on this lock"};
static const struct option option_summary = {"--summary", NULL, OPTION_FLAG, NULL,
                                             "describe the command, the outcome and the threads"};
static const struct option option_records = {"--records", NULL, OPTION_FLAG, NULL,
                                             "list the schedule's own records"};

static bool wants_steps(const struct arguments *arguments)
{
    return arguments_has(arguments, &option_events) || arguments_has(arguments, &option_thread) ||
           arguments_has(arguments, &option_lock);
}

static bool show(struct invocation *invocation, const struct input *input, const char *timeline,
                 struct error *error)
{
    const struct arguments *arguments = &invocation->arguments;
    const struct manifest *manifest = schedule_manifest(input->reader);
    struct terminal terminal = terminal_of(stdout);
    struct step_filter filter = {arguments_list(arguments, &option_thread),
                                 arguments_list(arguments, &option_lock)};

    if (!wants_steps(arguments) || arguments_has(arguments, &option_summary))
        summary_print(stdout, arguments->operand, manifest);
    return (!arguments_has(arguments, &option_records) || listing_print(stdout, input->reader, error)) &&
           (!wants_steps(arguments) ||
            step_listing_print(&terminal, invocation->json, timeline, filter, error)) &&
           show_files_write(invocation,
                            &(struct view_input){arguments->operand, input->path, manifest, timeline}, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
    const struct arguments *arguments = &invocation->arguments;
    struct input input;
    struct detail detail;

    json_string(invocation->json, "file", arguments->operand);
    if (!input_open(&input, arguments->operand, error))
        return false;
    const struct manifest *manifest = schedule_manifest(input.reader);
    bool shown = detail_obtain(&detail, invocation, &input,
                               wants_steps(arguments) || show_files_are_wanted(arguments), error);

    if (shown && invocation->outcome != OUTCOME_DIVERGED) {
        summary_add_result(invocation->json, manifest);
        summary_add_details(invocation->json, manifest);
        invocation->outcome = manifest->outcome;
        shown = show(invocation, &input, detail.path, error);
    }
    detail_close(&detail);
    input_close(&input);
    return shown;
}

static const struct option *const options[] = {&option_events,
                                               &option_thread,
                                               &option_lock,
                                               &option_summary,
                                               &option_records,
                                               &option_html,
                                               &option_sources,
                                               &option_perfetto,
                                               &option_replay,
                                               &option_trust,
                                               &option_define,
                                               &option_allow_network,
                                               NULL};

const struct command command_show = {
    .syntax.name = "show",
    .syntax.synopsis = "FILE [OPTIONS] [-- java ARGS...]",
    .syntax.description =
        "Tells the story of the failure in FILE: what went wrong, and the steps that led there.\n"
        "\n"
        "A schedule that a search found carries the detail for that, and nothing is run. A recording\n"
        "regains its detail by a replay, which repeats the program's side effects. That happens with\n"
        "--replay, --trust or a command after --, for an option that needs the detail, and for a failure\n"
        "that record --until-failure caught. The stored command runs only as it would for replay.\n"
        "\n"
        "A NAME is a glob. Exit status: 0, or 3 if a replay that was asked for diverged, or 125 if\n"
        "reweave could not do its job.\n",
    .syntax.options = options,
    .syntax.operand = "a schedule file",
    .syntax.java = JAVA_OPTIONAL,
    .summary = "explain a schedule: its failure, its steps and its locks",
    .run = run,
};
