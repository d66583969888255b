#include "cli/search_report.h"

#include "cli/say.h"
#include "cli/signals.h"
#include "common/clock.h"
#include "common/memory.h"
#include "report/shell.h"
#include "report/summary.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void say_indented(const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");

        say("  %.*s", (int)length, text);
        text += length + (text[length] == '\n');
    }
}

static void say_story(const struct failure *failure)
{
    if (failure->preemptions)
        say("it takes %" PRIu64 " preemption%s%s", failure->preemptions, summary_plural(failure->preemptions),
            *failure->story ? ":" : "");
    else if (!*failure->story)
        say("it takes no preemption");
    say_indented(failure->story);
    if (failure->jumped_nanos >= NANOS_PER_MILLI / 2)
        say("in this schedule, threads stall for %.0f ms in all; --clock-jump sets the limit",
            (double)failure->jumped_nanos / NANOS_PER_MILLI);
}

/* Neither of these is a reason to withhold a failure that replays. */
static void say_other_problems(const struct search_run *run)
{
    if (run->first_description && run->first_outcome != run->failure.outcome)
        say("another failure was seen first, and would not replay: %s", run->first_description);
    if (run->findings.has_trouble)
        say_lines(run->findings.trouble.message);
}

void search_report_failure(const struct search_run *run, struct json *json)
{
    const struct manifest *manifest = schedule_manifest(run->failure.draft);

    say_other_problems(run);
    say("the program failed with %s", run->failure.description);
    if (manifest->cut_short)
        say("its schedule was cut short: %s", manifest->cut_short);
    say_output("the failing run's output:", run->verdict.output, run->verdict.output_size);
    say_lines(run->verdict.report);
    say_story(&run->failure);

    json_string(json, "failure", run->failure.description);
    if (*run->verdict.report)
        json_string(json, "message", run->verdict.report);
    json_unsigned(json, "preemptions", run->failure.preemptions);
    summary_add_result(json, manifest);
}

void search_report_replay(const char *name, bool is_trusted)
{
    char *operand = memory_format("%s%s", name[0] == '-' ? "./" : "", name);
    char *quoted_operand = shell_quote(operand);
    char *command = shell_quote(program_invocation_name);

    say("replay it with: %s replay %s%s", command, quoted_operand, is_trusted ? "" : " --trust");
    free(command);
    free(quoted_operand);
    free(operand);
}

void search_report_lost_failure(const struct search_run *run, struct json *json)
{
    bool was_given_up = signals_interruption() || run->findings.has_trouble;

    if (!run->first_description)
        return;
    say("a failure was seen %s: %s", was_given_up ? "but not kept" : "that would not replay",
        run->first_description);
    json_string(json, "failure", run->first_description);
    if (run->divergence) {
        say("the last replay diverged:");
        say_lines(run->divergence);
    }
}

void search_report_findings(const struct search_run *run, struct invocation *invocation)
{
    const struct findings *findings = &run->findings;
    struct json *json = invocation->json;

    if (findings->races.count)
        say("%zu data race%s:", findings->races.count, summary_plural(findings->races.count));
    for (size_t i = 0; i < findings->races.count; i++)
        say_indented(findings->races.items[i]);
    json_strings(json, "races", &findings->races);
    json_unsigned(json, "schedules", findings->schedules);
    if (findings->failure_seen_at)
        json_seconds(json, "search_seconds",
                     (findings->failure_seen_at - invocation->started_at) / NANOS_PER_MILLI);
}

/* An error is one line, so the others, such as the stack of a thread that escaped, come before it. */
static bool report_trouble(const struct findings *findings, struct error *error)
{
    const char *message = findings->trouble.message;
    size_t length = strcspn(message, "\n");

    say_output("the JVM's output:", findings->trouble_output, findings->trouble_output_size);
    if (message[length] && message[length + 1])
        say_lines(message);
    return error_set(error, "%.*s", (int)length, message);
}

bool search_report_check(const struct search_run *run, struct error *error)
{
    if (signals_interruption())
        return error_set(error, "the search was interrupted");
    return !run->findings.has_trouble || report_trouble(&run->findings, error);
}
