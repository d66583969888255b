/* reweave attach: lists the user's JVMs, or captures the locking of one for a while. */
#include "cli/attach_socket.h"
#include "cli/capture_file.h"
#include "cli/capture_link.h"
#include "cli/command.h"
#include "cli/jvm_listing.h"
#include "cli/say.h"
#include "cli/signals.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/schedule_name.h"
#include "common/text.h"
#include "report/summary.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RETRY_NANOS (50 * NANOS_PER_MILLI)

enum {
    DEFAULT_SECONDS = 10,
    DEFAULT_EVENTS = 1000 * 1000,
    LEAST_EVENTS = 1000,
};

static const struct option option_length = {"--time", NULL, OPTION_SECONDS, "SECONDS",
                                            "how long to capture (default 10)"};
static const struct option option_max_events = {
    "--max-events", NULL, OPTION_COUNT, "N",
    "note at most N events, spread over that time (default 1000000)"};

/* Nothing runs a capture's command, and any of a service's arguments may be a password, so none is kept. */
static void describe_jvm(struct manifest *manifest, const struct running_jvm *jvm,
                         const struct capture_request *request)
{
    char directory[PATH_MAX] = "";

    *manifest = (struct manifest){.captured = true};
    string_list_take(&manifest->command, jvm_listing_name(jvm));
    manifest->directory =
        memory_string(readlinkat(jvm->folder, "cwd", directory, sizeof directory - 1) > 0 ? directory : "");
    for (size_t i = 0; i < request->include->count; i++)
        string_list_add(&manifest->include, request->include->items[i]);
    for (size_t i = 0; i < request->exclude->count; i++)
        string_list_add(&manifest->exclude, request->exclude->items[i]);
}

static void announce(struct invocation *invocation, const char *name, const struct capture_area *area,
                     const struct manifest *manifest)
{
    say("captured %s (%" PRIu64 " event%s, %.1f s)%s%s", name, manifest->events,
        summary_plural(manifest->events), (double)manifest->milliseconds / 1000,
        manifest->cut_short ? "; it was cut short: " : "", manifest->cut_short ?: "");
    if (manifest->watched_milliseconds < manifest->milliseconds)
        say("the service is busy, so the events cover %.0f%% of that time, in bursts; --exclude or "
            "--max-events gives more",
            100.0 * (double)area->watched_nanos / (double)area->nanos);
    if (area->refused_classes)
        say("the JVM would not change %" PRIu32 " of its classes, whose locks show only where they block",
            area->refused_classes);
    if (*area->spared) {
        say("a thread is busy in %s, which hooks would leave interpreted until it returns", area->spared);
        say("so the locks in that class show only where they block; --include '*' hooks it all the same");
    }
    if (!area->first_dump)
        say("threads that were blocked already are missing: the JVM lacks java.management, or its heap is "
            "full");
    if (manifest->outcome == OUTCOME_DEADLOCK)
        say("threads are deadlocked; 'reweave show %s' draws the cycle", name);
    json_string(invocation->json, "file", name);
    json_unsigned(invocation->json, "events", manifest->events);
    json_unsigned(invocation->json, "classes", area->hooked_classes);
    json_seconds(invocation->json, "watched_seconds", manifest->watched_milliseconds);
    json_string(invocation->json, "cut_short", manifest->cut_short);
    invocation->outcome = manifest->outcome;
}

/* `lost` is why the agent was not seen to finish, or NULL. */
static bool keep(struct invocation *invocation, const struct destination *destination,
                 const struct capture_area *area, const char *lost, struct manifest *manifest,
                 struct error *error)
{
    const char *cut_short = area->phase < CAPTURE_RESTORING ? lost
                            : *area->trouble                ? area->trouble
                            : area->wants_stop              ? "reweave was interrupted"
                                                            : NULL;

    if (!area->began_at && !area->first_dump)
        return error_set(error, "nothing was captured: %s", cut_short ?: "the JVM gave no reason");
    manifest->java_version = memory_string(area->java_version);
    manifest->cut_short = cut_short ? memory_string(cut_short) : NULL;
    manifest->milliseconds = (uint64_t)area->nanos / NANOS_PER_MILLI;
    manifest->watched_milliseconds = (uint64_t)area->watched_nanos / NANOS_PER_MILLI;
    if (!capture_file_write(destination, area, arguments_list(&invocation->arguments, &option_trace),
                            manifest, error))
        return false;
    announce(invocation, destination->name, area, manifest);
    json_boolean(invocation->json, "restored", area->phase == CAPTURE_FINISHED && !area->unrestored_classes);
    if (area->unrestored_classes)
        return error_set(error,
                         "the JVM would not restore %" PRIu32
                         " of its classes; their hooks do nothing, and the next capture tries again",
                         area->unrestored_classes);
    if (!lost)
        say("the %" PRIu32 " classes that had hooks are restored", area->hooked_classes);
    return true;
}

static bool capture(struct invocation *invocation, const struct running_jvm *jvm,
                    const struct capture_request *request, const struct destination *destination,
                    struct error *error)
{
    struct capture_link link;
    struct manifest manifest;

    if (!capture_link_open(&link, jvm, request, error))
        return false;
    describe_jvm(&manifest, jvm, request);
    const char *lost = capture_link_await(&link, CAPTURE_WATCHING);

    if (link.area->phase == CAPTURE_WATCHING)
        say("capturing the JVM %d for %g s; Ctrl-C ends it sooner", jvm->pid,
            (double)request->nanos / NANOS_PER_SECOND);
    lost = lost ?: capture_link_await(&link, CAPTURE_FINISHED);
    if (lost && capture_is_present(link.file, CAPTURE_AGENT))
        say("%s; the agent restores its classes as soon as it can", lost);
    struct capture_area *area = capture_link_copy(&link, error);

    capture_link_close(&link);
    bool is_kept = area && keep(invocation, destination, area, lost, &manifest, error);
    free(area);
    manifest_free(&manifest);
    return is_kept;
}

static bool read_request(const struct arguments *arguments, struct capture_request *request,
                         struct error *error)
{
    uint64_t events = arguments_count(arguments, &option_max_events) ?: DEFAULT_EVENTS;

    *request = (struct capture_request){
        .nanos = arguments_nanos(arguments, &option_length) ?: DEFAULT_SECONDS * NANOS_PER_SECOND,
        .max_events = (uint32_t)events,
        .include = arguments_list(arguments, &option_include),
        .exclude = arguments_list(arguments, &option_exclude),
        .trace = arguments_list(arguments, &option_trace),
    };
    if (request->nanos > CAPTURE_SECONDS_LIMIT * NANOS_PER_SECOND)
        return error_set(error, "--time can be at most %d", CAPTURE_SECONDS_LIMIT);
    return (events >= LEAST_EVENTS && events <= CAPTURE_EVENT_LIMIT) ||
           error_set(error, "--max-events must be from %d to %d", LEAST_EVENTS, CAPTURE_EVENT_LIMIT);
}

/* A script may name a process that it has only just started. */
static bool open_jvm(struct running_jvm *jvm, const char *operand, struct error *error)
{
    uint64_t pid;

    if (!text_parse_number(operand, &pid) || pid == 0 || pid > INT_MAX)
        return error_set(error, "'%s' is no process id; 'reweave attach' lists your JVMs", operand);
    for (;; clock_sleep(RETRY_NANOS)) {
        if (running_jvm_open(jvm, (pid_t)pid, error)) {
            if (attach_is_possible(jvm, error))
                return true;
            running_jvm_close(jvm);
        }
        if (!running_process_is_young((pid_t)pid))
            return false;
    }
}

static bool open_destination(struct destination *destination, const char *pattern,
                             const struct running_jvm *jvm, struct error *error)
{
    char *main_class = jvm_listing_name(jvm);
    char *name =
        pattern ? schedule_name_expand(pattern, jvm->pid) : schedule_name_claim_in("", main_class, error);

    free(main_class);
    return destination_open_named(destination, name, !pattern, error);
}

static bool run(struct invocation *invocation, struct error *error)
{
    const struct arguments *arguments = &invocation->arguments;
    struct capture_request request;
    struct running_jvm jvm = {0};
    struct destination destination;

    if (!arguments->operand) {
        if (arguments->given_count > arguments_has(arguments, &option_json))
            return error_set(error,
                             "attach needs a process id to capture; without options it lists your JVMs");
        jvm_listing_print(invocation->json);
        return true;
    }
    if (!read_request(arguments, &request, error) || !open_jvm(&jvm, arguments->operand, error))
        return false;
    signals_hold();
    bool is_captured = open_destination(&destination, arguments_text(arguments, &option_output), &jvm, error);

    if (is_captured) {
        is_captured = capture(invocation, &jvm, &request, &destination, error);
        destination_close(&destination);
    }
    running_jvm_close(&jvm);
    return is_captured;
}

static const struct option *const options[] = {
    &option_length,  &option_trace, &option_output, &option_max_events, &option_include,
    &option_exclude, NULL};

const struct command command_attach = {
    .syntax.name = "attach",
    .syntax.synopsis = "[PID] [OPTIONS]",
    .syntax.description =
        "Captures the locks and waits of a running JVM for a while, and then restores its classes.\n"
        "Without a PID, lists your JVMs and touches none.\n"
        "\n"
        "A capture has no starting state, so it cannot be replayed. 'reweave show' explains it, and\n"
        "'reweave explore --near' steers a local test toward the lock orders in it.\n",
    .syntax.options = options,
    .syntax.operand = "a process id",
    .syntax.may_omit_operand = true,
    .summary = "capture the locks and waits of a running JVM",
    .run = run,
};
