/* reweave record: runs a program under the recorder, once or until it fails. */
#include "cli/record.h"

#include "cli/command.h"
#include "cli/destination.h"
#include "cli/jvm.h"
#include "cli/kernel_recording.h"
#include "cli/kernel_report.h"
#include "cli/launcher.h"
#include "cli/rerun.h"
#include "cli/say.h"
#include "cli/signals.h"
#include "cli/trust.h"
#include "cli/verdict.h"
#include "report/summary.h"
#include "report/trace_files.h"
#include "schedules/schedule.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static const struct option option_until_failure = {"--until-failure", NULL, OPTION_COUNT, "RUNS",
                                                   "run up to RUNS times, and keep the first failure"};
static const struct option option_kernel = {"--kernel", NULL, OPTION_FLAG, NULL,
                                            "watch with eBPF probes, and store the kernel's timings"};
static const struct option option_inputs = {"--inputs", NULL, OPTION_FLAG, NULL,
                                            "also store what the program receives, secrets and all"};
static const struct option option_chaos = {"--chaos", NULL, OPTION_FLAG, NULL,
                                           "delay threads at random, so that rare failures come more often"};
static const struct option option_max_size = {
    "--max-size", NULL, OPTION_TEXT, "SIZE",
    "stop recording when the journal reaches SIZE (default " AGENT_DEFAULT_MAX_SIZE ")"};

/* One recorded run. */
struct run {
    int exit_status;
    int exit_signal;
    /* Of the destination's draft. */
    struct schedule_reader *reader;
    /* Zeroed without --kernel. */
    struct observation observation;
};

static struct jvm_launch plan_launch(const struct arguments *arguments, const struct destination *destination)
{
    return (struct jvm_launch){
        .command = &arguments->java,
        .agent.mode = AGENT_RECORD,
        .agent.journal = destination->journal,
        .agent.max_size = (char *)arguments_text(arguments, &option_max_size),
        .agent.inputs = arguments_has(arguments, &option_inputs),
        .agent.chaos = arguments_has(arguments, &option_chaos),
        .agent.end_deadlock = arguments_has(arguments, &option_until_failure),
        .agent.marks = arguments_has(arguments, &option_kernel),
        .agent.include = *arguments_list(arguments, &option_include),
        .agent.exclude = *arguments_list(arguments, &option_exclude),
        .agent.fields = *arguments_list(arguments, &option_fields),
        .agent.trace = *arguments_list(arguments, &option_trace),
        .independent = true,
    };
}

static bool read_draft(const struct destination *destination, struct run *run, struct error *error)
{
    if (access(destination->journal, F_OK) != 0)
        return error_set(error, "%s was not written, since the run left no journal", destination->name);
    if (!destination_convert(destination, run->exit_status, error))
        return false;
    run->reader = schedule_open(destination->draft, error);
    if (!run->reader)
        return false;
    const struct manifest *manifest = schedule_manifest(run->reader);

    trust_remember(&manifest->command, manifest->directory);
    return true;
}

void record_announce(struct json *json, const char *name, const struct manifest *manifest)
{
    say("recorded %s (%" PRIu64 " event%s, %zu thread%s)%s%s", name, manifest->events,
        summary_plural(manifest->events), manifest->thread_count, summary_plural(manifest->thread_count),
        manifest->cut_short ? "; it was cut short: " : "", manifest->cut_short ? manifest->cut_short : "");
    if (manifest->inputs)
        say("it holds the program's inputs and environment, so keep it as secret as those");
    rerun_say_lacks(manifest);
    json_string(json, "file", name);
    summary_add_result(json, manifest);
}

static bool keep(struct json *json, const struct destination *destination, const struct run *run,
                 struct error *error)
{
    const struct manifest *manifest = schedule_manifest(run->reader);
    bool was_observed = run->observation.probes != NULL;

    /* The schedule is worth more than its timings. */
    if (was_observed && !spans_store(&run->observation.spans, destination->draft, manifest, error))
        say("the kernel's timings were not stored: %s", error->message);
    if (!trace_files_move(destination->journal, destination->draft, error))
        say("%s", error->message);
    if (!destination_keep(destination, error))
        return false;
    record_announce(json, destination->name, manifest);
    if (was_observed)
        kernel_recording_report(json, &run->observation, manifest);
    return true;
}

/* What the program did before the agent gave up may still be worth replaying. */
static void salvage(struct json *json, const struct destination *destination, struct run *run)
{
    struct error error;

    if (!read_draft(destination, run, &error) || !keep(json, destination, run, &error))
        say("%s", error.message);
}

static bool run_jvm(struct jvm *jvm, const struct jvm_launch *launch, struct probes *probes, struct run *run,
                    struct error *error)
{
    if (probes && !observation_start(&run->observation, probes, NULL, error))
        return false;
    bool started = jvm_start(jvm, launch, error);

    if (started)
        jvm_wait(jvm);
    if (probes)
        observation_stop(&run->observation);
    return started;
}

/* Runs the program, and leaves its schedule as the draft. The caller closes the run in any case. */
static bool record_run(struct invocation *invocation, const struct destination *destination,
                       struct probes *probes, struct run *run, struct error *error)
{
    struct jvm_launch launch = plan_launch(&invocation->arguments, destination);
    struct jvm jvm;

    *run = (struct run){0};
    if (!run_jvm(&jvm, &launch, probes, run, error))
        return false;
    say_lines(jvm.page->remarks);
    run->exit_status = jvm.exit_status;
    run->exit_signal = jvm.exit_signal;
    bool agent_worked = jvm_check_agent(&jvm, error);
    bool program_started = jvm.page->phase >= STATUS_RUNNING;

    jvm_free(&jvm);
    if (agent_worked)
        return read_draft(destination, run, error);
    if (!program_started)
        destination_discard(destination);
    else if (destination_has_journal(destination))
        salvage(invocation->json, destination, run);
    invocation->exit_signal = signals_interruption();
    return false;
}

static void close_run(struct run *run)
{
    if (run->reader)
        schedule_close(run->reader);
    observation_free(&run->observation);
}

static bool record_once(struct invocation *invocation, const struct destination *destination,
                        struct probes *probes, struct error *error)
{
    struct run run;
    bool recorded = record_run(invocation, destination, probes, &run, error) &&
                    keep(invocation->json, destination, &run, error);

    if (recorded) {
        invocation->outcome = schedule_manifest(run.reader)->outcome;
        invocation->exit_status = run.exit_status;
        invocation->exit_signal = run.exit_signal;
    }
    close_run(&run);
    return recorded;
}

/* Keeps the run and concludes the invocation if the run fails. */
static bool attempt(struct invocation *invocation, const struct destination *destination,
                    struct probes *probes, uint64_t number, struct error *error)
{
    struct run run;
    bool worked = record_run(invocation, destination, probes, &run, error);
    enum outcome outcome = worked ? verdict_on_recording(schedule_manifest(run.reader)) : OUTCOME_PASS;

    if (outcome != OUTCOME_PASS) {
        char *ending = summary_ending(schedule_manifest(run.reader));

        say("run %" PRIu64 " failed with %s", number, ending);
        free(ending);
        invocation_conclude(invocation, outcome);
        worked = keep(invocation->json, destination, &run, error);
    } else if (worked) {
        destination_discard(destination);
    }
    close_run(&run);
    return worked;
}

static bool record_until_failure(struct invocation *invocation, const struct destination *destination,
                                 struct probes *probes, uint64_t limit, struct error *error)
{
    uint64_t runs = 0;

    while (runs < limit && invocation->outcome == OUTCOME_PASS && !signals_interruption()) {
        if (!attempt(invocation, destination, probes, ++runs, error))
            return false;
        signals_drain();
    }
    json_unsigned(invocation->json, "schedules", runs);
    invocation->exit_signal = signals_interruption();
    if (invocation->outcome != OUTCOME_PASS)
        return true;
    if (signals_interruption())
        return error_set(error, "interrupted in run %" PRIu64 ", with no failure so far", runs);
    say("no failure in %" PRIu64 " run%s, so no schedule was kept", runs, summary_plural(runs));
    return true;
}

static bool record(struct invocation *invocation, struct probes *probes, struct error *error)
{
    const struct arguments *arguments = &invocation->arguments;
    uint64_t limit = arguments_count(arguments, &option_until_failure);
    struct destination destination;

    if (!agent_options_max_size(arguments_text(arguments, &option_max_size), &(uint64_t){0}, error) ||
        !destination_open(&destination, arguments_text(arguments, &option_output), &arguments->java, error))
        return false;
    bool recorded = limit ? record_until_failure(invocation, &destination, probes, limit, error)
                          : record_once(invocation, &destination, probes, error);

    destination_close(&destination);
    return recorded;
}

static bool run(struct invocation *invocation, struct error *error)
{
    char *launcher = launcher_find(invocation->arguments.java.items[0], error);
    struct probes *probes = NULL;

    /* A wrong command, or a lack of privilege, is refused before any file is touched. */
    if (!launcher)
        return false;
    free(launcher);
    if (arguments_has(&invocation->arguments, &option_kernel) &&
        !(probes = kernel_attach_or_conclude(invocation, PROBES_FOR_RECORDING)))
        return true;
    bool recorded = record(invocation, probes, error);

    probes_detach(probes);
    return recorded;
}

static const struct option *const options[] = {&option_output,
                                               &option_until_failure,
                                               &option_chaos,
                                               &option_inputs,
                                               &option_max_size,
                                               &option_fields,
                                               &option_include,
                                               &option_exclude,
                                               &option_trace,
                                               &option_kernel,
                                               NULL};

const struct command command_record = {
    .syntax.name = "record",
    .syntax.synopsis = "[OPTIONS] -- java ARGS...",
    .syntax.description =
        "Runs a Java program, with its threads in parallel, and writes a schedule that replays the run.\n"
        "\n"
        "Without -o, the schedule is a new file named after the main class. In a name given with -o,\n"
        "%p stands for the process id. A PATTERN is a glob over package.Class.member. Its options may\n"
        "be given many times.\n"
        "\n"
        "Exit status: the program's own. With --until-failure, 1 if a run failed and 0 if none did.\n"
        "4 if the probes of --kernel cannot be attached, and 125 if reweave could not do its job.\n",
    .syntax.options = options,
    .syntax.java = JAVA_REQUIRED,
    .summary = "run a Java program and write its schedule",
    .run = run,
};
