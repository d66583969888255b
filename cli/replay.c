/* reweave replay: runs a program again as its schedule says. */
#include "cli/replay.h"

#include "cli/adaptation.h"
#include "cli/debugged_replay.h"
#include "cli/jdk_search.h"
#include "cli/mend.h"
#include "cli/say.h"
#include "cli/signals.h"
#include "cli/traced_replay.h"
#include "common/clock.h"
#include "report/summary.h"

#include <inttypes.h>
#include <stdlib.h>

static void say_other_release(const char *name, const char *stored, const char *running)
{
    if (!*running || jdk_is_same_release(stored, running))
        return;
    say("the schedule is from JDK %s, and this is %s, whose own classes may differ", stored, running);
    say("install that release, or search for the failure on this one: reweave explore --near %s", name);
}

static void announce(const char *name, const struct manifest *manifest, const struct verdict *verdict)
{
    char *ending = summary_ending(manifest);

    if (verdict->outcome == OUTCOME_DIVERGED) {
        say("the run diverged from %s:", name);
    } else if (manifest->cut_short) {
        say("replayed %s as far as the recording goes; it was cut short: %s", name, manifest->cut_short);
        if (verdict->outcome == OUTCOME_DEADLOCK)
            say("reproduced %s", ending);
        else if (verdict->outcome != OUTCOME_PASS)
            say("the recorded run failed with %s", ending);
    } else if (verdict->outcome == OUTCOME_PASS) {
        say("replayed %s (%" PRIu64 " event%s); the program passed", name, manifest->events,
            summary_plural(manifest->events));
    } else {
        say("replayed %s, and reproduced %s", name, ending);
    }
    say_lines(verdict->report);
    if (verdict->outcome == OUTCOME_DIVERGED) {
        rerun_say_lacks(manifest);
        say_other_release(name, manifest->java_version, verdict->java_version);
    }
    free(ending);
}

static void add_verdict(struct json *json, const struct manifest *manifest, const struct verdict *verdict)
{
    if (verdict->outcome == OUTCOME_DIVERGED) {
        json_unsigned(json, "events", verdict->events);
        json_unsigned(json, "switches", verdict->switches);
    } else {
        summary_add_result(json, manifest);
    }
    if (*verdict->report)
        json_string(json, "message", verdict->report);
}

void replay_report(struct invocation *invocation, const struct manifest *manifest,
                   const struct verdict *verdict, bool obtained)
{
    say_output("the run's output:", verdict->output, verdict->output_size);
    if (verdict->remarks && *verdict->remarks) {
        say_lines(verdict->remarks);
        json_string(invocation->json, "remarks", verdict->remarks);
    }
    if (obtained) {
        announce(invocation->arguments.operand, manifest, verdict);
        add_verdict(invocation->json, manifest, verdict);
        invocation_conclude(invocation, verdict->outcome);
    }
    invocation->exit_signal = signals_interruption();
}

static void report_mending(struct json *json, const struct mending *mending)
{
    if (!mending->report)
        return;
    say_lines(mending->report);
    json_unsigned(json, "mended", mending->flips);
    json_strings(json, "racing_fields", &mending->fields);
}

bool replay_and_report(struct invocation *invocation, const struct replay_request *request,
                       const char *keep_as, struct verdict *verdict, struct error *error)
{
    int64_t started_at = clock_nanos(CLOCK_MONOTONIC);
    struct mending mending = {0};
    bool obtained = verdict_obtain(request, verdict, error);

    bool may_mend = obtained && verdict->outcome == OUTCOME_DIVERGED && verdict->divergence.may_be_race;

    if (may_mend && !request->debug)
        obtained =
            mend(request, keep_as, clock_nanos(CLOCK_MONOTONIC) - started_at, verdict, &mending, error);
    if (!obtained || request->debug || !adaptation_may_help(request->manifest, verdict))
        replay_report(invocation, request->manifest, verdict, obtained);
    else
        adaptation_try(invocation, request, verdict);
    if (may_mend && request->debug)
        say("if a data race is the cause, a replay without --debug can mend the schedule");
    report_mending(invocation->json, &mending);
    mending_free(&mending);
    return obtained;
}

bool replay_with(struct invocation *invocation, replay_job *job, struct error *error)
{
    const char *name = invocation->arguments.operand;
    struct input input;

    json_string(invocation->json, "file", name);
    if (!input_open_to_run(&input, name, error))
        return false;
    struct replay_request request = {.path = input.path, .manifest = schedule_manifest(input.reader)};
    bool worked = replay_request_choose_command(&request, name, &invocation->arguments, error) &&
                  rerun_settle(&request.rerun, &invocation->arguments, request.command, error) &&
                  job(invocation, &input, &request, error);

    input_close(&input);
    return worked;
}

static bool replay(struct invocation *invocation, const struct input *input, struct replay_request *request,
                   struct error *error)
{
    const char *keep_as = input->temporary < 0 ? invocation->arguments.operand : NULL;
    struct traced_replay traced;
    struct verdict verdict;

    if (!debugged_replay_settle(request, &invocation->arguments, error) ||
        !traced_replay_begin(&traced, &invocation->arguments, request, error))
        return false;
    bool obtained = replay_and_report(invocation, request, keep_as, &verdict, error);

    /* After an adaptation the verdict is that of another schedule. */
    bool is_exact = verdict.outcome != OUTCOME_DIVERGED && !verdict.is_adapted;

    if (obtained)
        traced_replay_report(&traced, invocation->json, is_exact ? keep_as : NULL);
    traced_replay_free(&traced);
    verdict_free(&verdict);
    return obtained;
}

static bool run(struct invocation *invocation, struct error *error)
{
    return replay_with(invocation, replay, error);
}

static const struct option *const options[] = {&option_trust, &option_define,   &option_allow_network,
                                               &option_debug, &option_break_at, &option_trace,
                                               NULL};

const struct command command_replay = {
    .syntax.name = "replay",
    .syntax.synopsis = "FILE [OPTIONS] [-- java ARGS...]",
    .syntax.description =
        "Runs a program again, with its threads interleaved as the schedule in FILE says.\n"
        "\n"
        "The command stored in FILE runs unasked only if you have run it through reweave before.\n"
        "A command after -- runs in its place, in the current directory.\n"
        "\n"
        "If a data race makes the run diverge, reweave searches for the order that the racing accesses\n"
        "had, and saves it in FILE. Log lines that you have added since run outside the schedule.\n"
        "\n"
        "Exit status: 0 if the program passed, 1 if a failure was reproduced, 3 if the run diverged\n"
        "from the schedule, 125 if reweave could not do its job.\n",
    .syntax.options = options,
    .syntax.operand = "a schedule file",
    .syntax.java = JAVA_OPTIONAL,
    .summary = "run a program again, exactly as a schedule says",
    .run = run,
};
