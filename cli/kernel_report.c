#include "cli/kernel_report.h"

#include "cli/kernel_timings.h"
#include "cli/say.h"

#include <inttypes.h>
#include <sys/utsname.h>

/* Opens the object "kernel". */
static void report_system(struct json *json, const char *java_version)
{
    const char *library = probes_library_version();
    struct utsname system;

    uname(&system);
    say("%s %s on %s, libbpf %s%s%s", system.sysname, system.release, system.machine,
        library ? library : "absent", java_version ? ", Java " : "", java_version ? java_version : "");
    json_begin_object(json, "kernel");
    json_string(json, "release", system.release);
    json_string(json, "architecture", system.machine);
    json_string(json, "libbpf", library);
    json_string(json, "java_version", java_version);
}

struct probes *kernel_attach_or_conclude(struct invocation *invocation, enum probes_purpose purpose)
{
    struct testimony refusal = {.verdict = KERNEL_UNAVAILABLE};
    struct probes *probes = probes_attach(purpose, &refusal.reason);

    if (probes)
        return probes;
    kernel_report_verdict(invocation->json, &refusal, "anything, so the program was not run");
    report_system(invocation->json, NULL);
    json_end(invocation->json);
    invocation->outcome = OUTCOME_ERROR;
    invocation->exit_status = EXIT_UNOBSERVED;
    return NULL;
}

void kernel_report_verdict(struct json *json, const struct testimony *testimony, const char *claim)
{
    static const char *const stances[] = {
        [KERNEL_AGREES] = "confirms",
        [KERNEL_DISAGREES] = "contradicts",
        [KERNEL_UNAVAILABLE] = "could not check",
    };
    const char *name = kernel_verdict_name(testimony->verdict);

    say("%s: the kernel %s %s", name, stances[testimony->verdict], claim);
    json_string(json, "verdict", name);
    if (testimony->verdict != KERNEL_AGREES) {
        say("  %s", testimony->reason.message);
        json_string(json, "reason", testimony->reason.message);
    }
}

static void report_events(struct json *json, const struct observation *observation)
{
    const struct losses *losses = &observation->losses;

    say("%" PRIu64 " events from %" PRIu32 " tasks; lost %s%" PRIu64 " for the verdict and %" PRIu64
        " for diagnostics",
        observation->census.event_count, observation->census.task_count,
        losses->is_unknown ? "at least " : "", losses->for_verdict, losses->diagnostic);
    json_unsigned(json, "events", observation->census.event_count);
    json_unsigned(json, "tasks", observation->census.task_count);
    if (losses->is_unknown) {
        json_string(json, "lost", NULL);
        return;
    }
    json_begin_object(json, "lost");
    json_unsigned(json, "verdict", losses->for_verdict);
    json_unsigned(json, "diagnostics", losses->diagnostic);
    json_end(json);
}

void kernel_report_observation(struct json *json, const struct observation *observation,
                               const struct manifest *manifest, const char *java_version, bool each_thread)
{
    report_system(json, java_version);
    report_events(json, observation);
    kernel_timings_say(observation, manifest, each_thread);
    kernel_timings_add(json, observation, manifest);
    json_end(json);
}
