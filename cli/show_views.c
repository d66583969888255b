#include "cli/show_views.h"

#include "cli/verdict.h"
#include "common/memory.h"
#include "locks/profile.h"
#include "report/listing.h"
#include "report/method_times.h"
#include "report/shell.h"
#include "report/step_listing.h"
#include "report/summary.h"
#include "story/story.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    THREADS_ON_A_SCREEN = 20
};

const struct option option_events = {"--events", NULL, OPTION_FLAG, NULL,
                                     "list what the threads did, a step a line"};
const struct option option_thread = {"--thread", NULL, OPTION_LIST, "NAME",
                                     "list only the steps of this thread"};
const struct option option_lock = {"--lock", NULL, OPTION_LIST, "NAME", "list only the steps on this lock"};
const struct option option_locks = {"--locks", NULL, OPTION_FLAG, NULL,
                                    "profile the locks, and find orders that could deadlock"};
const struct option option_summary = {"--summary", NULL, OPTION_FLAG, NULL,
                                      "describe the command, the outcome and every thread"};
const struct option option_records = {"--records", NULL, OPTION_FLAG, NULL,
                                      "list the schedule's own records"};

struct showing {
    struct invocation *invocation;
    const struct manifest *manifest;
    const char *timeline;
    struct terminal terminal;
    bool has_printed;
};

static bool wants_steps(const struct arguments *arguments)
{
    return arguments_has(arguments, &option_events) || arguments_has(arguments, &option_thread) ||
           arguments_has(arguments, &option_lock);
}

bool show_views_need_detail(const struct arguments *arguments)
{
    return wants_steps(arguments) || arguments_has(arguments, &option_locks);
}

static const struct terminal *next_view(struct showing *showing)
{
    if (showing->has_printed)
        fputc('\n', showing->terminal.out);
    showing->has_printed = true;
    return &showing->terminal;
}

static bool print_locks(struct showing *showing, struct error *error)
{
    struct lock_profile profile;
    bool was_read = lock_profile_read(&profile, showing->timeline, error);

    if (was_read) {
        lock_profile_print(next_view(showing), &profile);
        lock_profile_add_json(showing->invocation->json, &profile);
    }
    lock_profile_free(&profile);
    return was_read;
}

static bool print_story(struct showing *showing, enum outcome outcome, struct error *error)
{
    const struct manifest *manifest = showing->manifest;
    struct story story;
    bool was_read = story_read(&story, showing->timeline, manifest, outcome, error);

    if (was_read) {
        story_print(next_view(showing), &story, manifest);
        story_add_json(showing->invocation->json, &story);
        terminal_line(next_view(showing), STYLE_FAINT,
                      "%s, %" PRIu64 " event%s, JDK %s. For more: --events, --locks, --summary, --html FILE",
                      summary_origin(manifest), manifest->events, summary_plural(manifest->events),
                      manifest->java_version);
    }
    story_free(&story);
    return was_read;
}

static bool print_default(struct showing *showing, struct error *error)
{
    enum outcome outcome = verdict_on_recording(showing->manifest);
    const char *name = showing->invocation->arguments.operand;

    if (showing->timeline && outcome != OUTCOME_PASS)
        return print_story(showing, outcome, error);
    summary_print(next_view(showing)->out, name, showing->manifest, THREADS_ON_A_SCREEN);
    if (showing->timeline)
        return print_locks(showing, error);
    if (outcome != OUTCOME_PASS && !showing->manifest->captured) {
        char *quoted = shell_quote(name);
        terminal_line(next_view(showing), STYLE_NOTABLE,
                      "For the story of the failure, which runs the program again: reweave show --replay %s",
                      quoted);
        free(quoted);
    }
    return true;
}

/* They end the default view and the summary, and --json has them in any case. */
static bool print_timings(struct showing *showing, const char *schedule, bool is_shown, struct error *error)
{
    bool loaded = true;

    for (enum timed_run run = 0; run < TIMED_RUNS && loaded; run++) {
        struct method_times times;

        loaded = method_times_load(&times, schedule, run, error);
        if (loaded && is_shown && times.patterns.count)
            method_times_print(next_view(showing)->out, &times, run, METHOD_TIMES_SHOWN);
        method_times_add_json(showing->invocation->json, &times, run);
        method_times_free(&times);
    }
    return loaded;
}

bool show_views_print(struct invocation *invocation, const struct input *input, const char *timeline,
                      struct error *error)
{
    const struct arguments *arguments = &invocation->arguments;
    struct showing showing = {invocation, schedule_manifest(input->reader), timeline, terminal_of(stdout),
                              false};
    struct step_filter filter = {arguments_list(arguments, &option_thread),
                                 arguments_list(arguments, &option_lock)};

    if (arguments_has(arguments, &option_summary))
        summary_print(next_view(&showing)->out, arguments->operand, showing.manifest, SIZE_MAX);
    else if (showing.manifest->captured && arguments_has(arguments, &option_locks))
        summary_print(next_view(&showing)->out, arguments->operand, showing.manifest, 0);
    bool shows_timings = !show_views_need_detail(arguments) && !arguments_has(arguments, &option_records);

    return (!arguments_has(arguments, &option_records) ||
            listing_print(next_view(&showing)->out, input->reader, error)) &&
           (!wants_steps(arguments) ||
            step_listing_print(next_view(&showing), invocation->json, timeline, filter, error)) &&
           (!arguments_has(arguments, &option_locks) || print_locks(&showing, error)) &&
           (showing.has_printed || print_default(&showing, error)) &&
           print_timings(&showing, input->path, shows_timings, error);
}
