/* reweave shrink: finds a schedule with fewer preemptions that fails in the same way. */
#include "cli/say.h"
#include "cli/search_report.h"
#include "cli/signals.h"

#include <inttypes.h>

static void report_kept(struct invocation *invocation, const struct search_run *run)
{
    json_string(invocation->json, "file", run->destination.name);
    search_report_failure(run, invocation->json);
    search_report_findings(run, invocation);
    if (run->first_was_hinted) {
        say("wrote %s; preemptions: %" PRIu64 " before, %" PRIu64 " after", run->destination.name,
            run->first_preemptions, run->failure.preemptions);
        json_unsigned(invocation->json, "preemptions_before", run->first_preemptions);
    } else {
        say("wrote %s, which a new search found; it may be no smaller", run->destination.name);
    }
    search_report_replay(run->destination.name, run->settings->is_trusted);
    invocation->outcome = run->failure.outcome;
}

static bool report_none_kept(struct invocation *invocation, const struct search_run *run, struct error *error)
{
    search_report_lost_failure(run, invocation->json);
    search_report_findings(run, invocation);
    if (!search_report_check(run, error))
        return false;
    say("the failure in %s could not be had again, so nothing was written; check that it still replays, "
        "or give more --time",
        invocation->arguments.operand);
    invocation_conclude(invocation, OUTCOME_DIVERGED);
    return true;
}

static bool shrink(struct invocation *invocation, const struct search_settings *settings, struct error *error)
{
    struct search_run run;

    if (!search_run(&run, settings, arguments_text(&invocation->arguments, &option_output), error))
        return false;
    if (run.failure.draft)
        report_kept(invocation, &run);
    bool is_sound = run.failure.draft || report_none_kept(invocation, &run, error);

    invocation->exit_signal = signals_interruption();
    search_run_free(&run);
    return is_sound;
}

static bool run(struct invocation *invocation, struct error *error)
{
    struct search_settings settings;
    struct input input;

    if (!input_open_to_run(&input, invocation->arguments.operand, error))
        return false;
    bool shrunk = search_settings_for_shrink(&settings, &invocation->arguments, &input, error) &&
                  shrink(invocation, &settings, error);

    search_settings_free(&settings);
    input_close(&input);
    return shrunk;
}

static const struct option *const options[] = {&option_output, &option_time,          &option_trust,
                                               &option_define, &option_allow_network, NULL};

const struct command command_shrink = {
    .syntax.name = "shrink",
    .syntax.synopsis = "FILE [OPTIONS] [-- java ARGS...]",
    .syntax.description =
        "Reduces the failing schedule in FILE, recorded or explored, to the fewest preemptions that can be\n"
        "found to give the same failure. Without -o, the result is a new file named after the main class.\n"
        "\n"
        "The command stored in FILE, or one after --, runs as under replay.\n"
        "\n"
        "Exit status: 0 if the smaller schedule was written, 3 if the failure could not be had again,\n"
        "125 if reweave could not do its job.\n",
    .syntax.options = options,
    .syntax.operand = "a schedule file",
    .syntax.java = JAVA_OPTIONAL,
    .summary = "reduce a failing schedule to a few preemptions",
    .run = run,
};
