#include "cli/verdict.h"

#include "cli/jvm.h"
#include "cli/paths.h"
#include "cli/relocation.h"
#include "cli/say.h"
#include "cli/signals.h"
#include "cli/trust.h"
#include "common/clock.h"
#include "common/memory.h"

#include <stdlib.h>

bool replay_request_choose_command(struct replay_request *request, const char *name,
                                   const struct arguments *arguments, struct error *error)
{
    /* A process runs the command of one schedule, and its callers keep pointers into it to the end. */
    static struct relocation stored;

    if (arguments->java.count) {
        request->command = &arguments->java;
        request->directory = NULL;
        trust_remember_typed(request->command);
        return true;
    }
    relocation_free(&stored);
    bool works = relocation_find(&stored, request->manifest, name, error);

    for (size_t i = 0; i < stored.remarks.count; i++)
        say("%s", stored.remarks.items[i]);
    if (!works)
        return error_prefix(error, "give your own command after --, since the one in %s does not work here",
                            name);
    request->command = &stored.command;
    request->directory = stored.directory;
    return arguments_has(arguments, &option_trust) ||
           trust_check(name, request->command, request->directory, error);
}

static bool ends_at_a_standstill(const struct manifest *manifest)
{
    return manifest->outcome == OUTCOME_DEADLOCK || manifest->outcome == OUTCOME_LIVELOCK;
}

/* The agent ends the JVM itself in these cases, so its exit status says nothing about the program. */
static bool is_ended_by_agent(const struct manifest *manifest)
{
    return manifest->cut_short || ends_at_a_standstill(manifest) ||
           (manifest->explored && manifest->outcome == OUTCOME_EXCEPTION);
}

static char *describe_missing_verdict(const struct jvm *jvm)
{
    if (jvm->was_stuck)
        return memory_format("the JVM showed no sign of life for %d seconds, and was killed",
                             JVM_PATIENCE_SECONDS);
    return memory_format("the JVM ended with status %d before the end of the schedule", jvm->exit_status);
}

/* Returns how the run differs from the schedule, or NULL if it does not. */
static char *find_divergence(const struct jvm *jvm, const struct manifest *manifest)
{
    const struct status_page *page = jvm->page;
    enum outcome expected = ends_at_a_standstill(manifest) ? manifest->outcome : OUTCOME_PASS;

    if (page->phase != STATUS_FINISHED)
        return describe_missing_verdict(jvm);
    if (page->outcome == OUTCOME_DIVERGED)
        return memory_string(page->message);
    if (page->outcome != expected)
        return memory_format("the schedule's outcome is %s, but the replay's was %s\n%s",
                             outcome_name(manifest->outcome), outcome_name(page->outcome), page->message);
    if (is_ended_by_agent(manifest))
        return NULL;
    if (jvm->was_stuck)
        return memory_string("the JVM followed every record but then did not exit, and was killed");
    if (jvm->exit_status != manifest->exit_status)
        return memory_format("the program exited with status %d, but the schedule says %d", jvm->exit_status,
                             manifest->exit_status);
    return NULL;
}

static bool judge(const struct jvm *jvm, const struct manifest *manifest, struct verdict *verdict,
                  struct error *error)
{
    if (signals_interruption())
        return error_set(error, "the replay was interrupted");
    if (!jvm_check_agent(jvm, error))
        return false;
    char *divergence = find_divergence(jvm, manifest);

    verdict->outcome = divergence ? OUTCOME_DIVERGED : manifest->outcome;
    verdict->report = divergence ? divergence : memory_string(jvm->page->message);
    return true;
}

static void copy_mending_result(const struct replay_request *request, const struct mending_result *result,
                                struct verdict *verdict)
{
    verdict->outputs = result->outputs;
    verdict->divergence = result->divergence;
    if (request->mending.diagnoses) {
        verdict->diagnosis = memory_new(1, sizeof *verdict->diagnosis);
        *verdict->diagnosis = result->diagnosis;
    }
}

bool verdict_obtain(const struct replay_request *request, struct verdict *verdict, struct error *error)
{
    struct jvm_launch launch = {
        .command = request->command,
        .directory = request->directory,
        .rerun = request->rerun,
        .agent = {.mode = AGENT_REPLAY,
                  .in = path_absolute(request->path, error),
                  .marks = request->marks,
                  .timeline = request->timeline,
                  .debug = (char *)request->debug,
                  .break_at = (char *)request->break_at,
                  .trace = request->trace,
                  .timings = request->timings},
        .processors = request->manifest->processors,
        .needs_stack_room = manifest_has_site(request->manifest, SITE_OVERFLOW),
        .capture = request->capture,
        .patience_nanos = request->debug ? 0 : JVM_PATIENCE_SECONDS * NANOS_PER_SECOND,
        .mending = request->mending,
        .deadline = request->deadline,
    };
    struct jvm jvm;
    bool started = launch.agent.in && jvm_start(&jvm, &launch, error);

    free(launch.agent.in);
    *verdict = (struct verdict){.outcome = OUTCOME_ERROR};
    if (!started)
        return false;
    jvm_wait(&jvm);
    verdict->remarks = memory_string(jvm.page->remarks);
    verdict->events = jvm.page->events;
    verdict->switches = jvm.page->switches;
    verdict->exit_status = jvm.exit_status;
    verdict->java_version = memory_string(jvm.page->java_version);
    verdict->test_exception = memory_string(jvm.page->test.exception);
    copy_mending_result(request, &jvm.page->mending_result, verdict);
    if (request->capture)
        verdict->output = jvm_output(&jvm, &verdict->output_size);

    bool judged = judge(&jvm, request->manifest, verdict, error);
    jvm_free(&jvm);
    return judged;
}

void verdict_free(struct verdict *verdict)
{
    free(verdict->report);
    free(verdict->remarks);
    free(verdict->java_version);
    free(verdict->output);
    free(verdict->test_exception);
    free(verdict->diagnosis);
}

enum outcome verdict_on_recording(const struct manifest *manifest)
{
    if (manifest->outcome != OUTCOME_PASS && manifest->outcome != OUTCOME_EXIT)
        return manifest->outcome;
    return manifest->exit_status != 0 && !signals_interruption() ? OUTCOME_EXIT : OUTCOME_PASS;
}
