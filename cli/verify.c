/* reweave verify: replays a schedule under the probes, and says whether the kernel saw it. */
#include "cli/command.h"
#include "cli/kernel_report.h"
#include "cli/replay.h"
#include "cli/say.h"
#include "common/memory.h"
#include "report/summary.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct option option_timings = {"--timings", NULL, OPTION_FLAG, NULL,
                                             "show each thread's timings, with histograms"};

static void report_coverage(struct json *json, const struct agreement_counts *counts, bool agrees)
{
    json_unsigned(json, "handoffs", counts->handoffs);
    json_begin_object(json, "checked");
    json_unsigned(json, "threads", counts->threads);
    json_unsigned(json, "calls", counts->calls);
    json_unsigned(json, "innocent_calls", counts->innocent_calls);
    json_unsigned(json, "overtakes", counts->overtakes);
    json_unsigned(json, "unordered_calls", counts->unordered_calls);
    json_end(json);
    if (!agrees)
        return;
    say("  %" PRIu64 " hand-off%s among %" PRIu64 " thread%s, in order; %" PRIu64
        " other system calls with the token, and %" PRIu64 " by signal handlers without it",
        counts->handoffs, summary_plural(counts->handoffs), counts->threads, summary_plural(counts->threads),
        counts->calls, counts->innocent_calls);
    if (counts->overtakes)
        say("  not covered: the watchdog made %" PRIu64 " of them for a thread that was blocked or busy, "
            "which ran on without the token until its next event (%" PRIu64 " system call%s in all)",
            counts->overtakes, counts->unordered_calls, summary_plural(counts->unordered_calls));
}

/* A failure that the program reproduces is no concern of this command, but a divergence is. */
static int choose_exit_status(enum kernel_verdict verdict, enum outcome outcome)
{
    if (verdict == KERNEL_DISAGREES || outcome == OUTCOME_DIVERGED)
        return EXIT_DIVERGED;
    return verdict == KERNEL_AGREES ? EXIT_PASSED : EXIT_UNOBSERVED;
}

static void conclude(struct invocation *invocation, const struct observation *observation,
                     const struct manifest *manifest, const char *java_version)
{
    struct agreement_counts counts;
    struct testimony testimony = observation_judge_replay(observation, &counts);
    char *claim = memory_format("the schedule in %s", invocation->arguments.operand);

    kernel_report_verdict(invocation->json, &testimony, claim);
    free(claim);
    if (testimony.verdict != KERNEL_UNAVAILABLE)
        report_coverage(invocation->json, &counts, testimony.verdict == KERNEL_AGREES);
    kernel_report_observation(invocation->json, observation, manifest, java_version,
                              arguments_has(&invocation->arguments, &option_timings));
    invocation->exit_status = choose_exit_status(testimony.verdict, invocation->outcome);
}

static bool observe(struct invocation *invocation, struct probes *probes, struct schedule_reader *reader,
                    const struct replay_request *request, struct error *error)
{
    struct observation observation;
    struct verdict verdict;

    if (!observation_start(&observation, probes, reader, error))
        return false;
    bool obtained = verdict_obtain(request, &verdict, error);

    observation_stop(&observation);
    replay_report(invocation, request->manifest, &verdict, obtained);
    if (obtained && verdict.outcome == OUTCOME_DIVERGED && verdict.divergence.may_be_race)
        say("if a data race is the cause, 'reweave replay' may mend the schedule; then verify it again");
    if (obtained)
        conclude(invocation, &observation, request->manifest, verdict.java_version);
    verdict_free(&verdict);
    observation_free(&observation);
    return obtained;
}

static bool verify(struct invocation *invocation, const struct input *input, struct replay_request *request,
                   struct error *error)
{
    struct probes *probes = kernel_attach_or_conclude(invocation, PROBES_FOR_REPLAY);

    request->marks = true;
    bool worked = !probes || observe(invocation, probes, input->reader, request, error);

    probes_detach(probes);
    return worked;
}

static bool run(struct invocation *invocation, struct error *error)
{
    return replay_with(invocation, verify, error);
}

static const struct option *const options[] = {&option_trust, &option_define, &option_allow_network,
                                               &option_timings, NULL};

const struct command command_verify = {
    .syntax.name = "verify",
    .syntax.synopsis = "FILE [OPTIONS] [-- java ARGS...]",
    .syntax.description =
        "Replays the schedule in FILE under eBPF probes, and checks that the kernel saw the threads\n"
        "take their turns as it says. This needs CAP_BPF and CAP_PERFMON, which the JVM does not get.\n"
        "\n"
        "The command to run is chosen as for 'reweave replay'.\n"
        "\n"
        "Exit status: 0 if the kernel agrees, even if the program fails; 3 if it disagrees or the run\n"
        "diverged; 4 if it could not observe; 125 if reweave could not do its job.\n",
    .syntax.options = options,
    .syntax.operand = "a schedule file",
    .syntax.java = JAVA_OPTIONAL,
    .summary = "replay a schedule, and check that the kernel saw it",
    .run = run,
};
