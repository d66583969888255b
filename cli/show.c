/* reweave show: explains a schedule. */
#include "cli/command.h"
#include "cli/detail.h"
#include "cli/show_files.h"
#include "cli/show_views.h"
#include "report/summary.h"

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
                               show_views_need_detail(arguments) || show_files_are_wanted(arguments), error);

    if (shown && invocation->outcome != OUTCOME_DIVERGED) {
        summary_add_result(invocation->json, manifest);
        summary_add_details(invocation->json, manifest);
        invocation->outcome = manifest->outcome;
        shown = show_views_print(invocation, &input, detail.path, error) &&
                show_files_write(invocation,
                                 &(struct view_input){arguments->operand, input.path, manifest, detail.path,
                                                      verdict_on_recording(manifest)},
                                 error);
    }
    detail_close(&detail);
    input_close(&input);
    return shown;
}

static const struct option *const options[] = {
    &option_events,        &option_thread,
    &option_lock,          &option_locks,
    &option_summary,       &option_records,
    &option_html,          &option_sources,
    &option_perfetto,      &option_replay,
    &option_trust,         &option_define,
    &option_allow_network, NULL,
};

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
