#include "cli/detail.h"

#include "cli/mend.h"
#include "cli/paths.h"
#include "cli/replay.h"
#include "cli/say.h"
#include "cli/signals.h"
#include "cli/workspace.h"
#include "common/clock.h"
#include "common/memory.h"
#include "report/method_times.h"
#include "timeline/reader.h"
#include "timeline/writer.h"

#include <stdlib.h>
#include <sys/stat.h>

enum {
    /* A schedule is passed around, and must stay small enough for that. */
    STORED_BYTES = 16 << 20,
    /* Such a replay takes a few seconds. */
    UNASKED_EVENTS = 2000000,
};

const struct option option_replay = {"--replay", NULL, OPTION_FLAG, NULL,
                                     "run the program again for detail; with =false, never"};

void detail_close(struct detail *detail)
{
    if (detail->workspace)
        workspace_remove(detail->workspace);
    free(detail->path);
    *detail = (struct detail){0};
}

static bool make_room(struct detail *detail, struct error *error)
{
    /* From here on there are files to remove before the command may die. */
    signals_hold();
    detail->workspace = workspace_create(error);
    if (detail->workspace)
        detail->path = memory_format("%s/timeline.zst", detail->workspace);
    return detail->workspace;
}

static bool store(const struct detail *detail, const char *schedule)
{
    struct stat status;
    struct error unused;

    return stat(detail->path, &status) == 0 && status.st_size > 0 && status.st_size <= STORED_BYTES &&
           timeline_store(detail->path, schedule, &unused);
}

/* Observing changes the code, if not its events, so a replay that it spoils must not cost a failure. */
bool detail_replay_draft(const struct replay_request *request, struct verdict *verdict, struct error *error)
{
    struct replay_request observed = *request;
    struct detail detail = {0};
    bool has_followed = false;
    /* A livelock's timeline ends soon after the livelock begins. */
    bool is_short =
        request->manifest->events <= UNASKED_EVENTS || request->manifest->outcome == OUTCOME_LIVELOCK;

    if (is_short && make_room(&detail, error)) {
        observed.timeline = detail.path;
        has_followed = verdict_obtain(&observed, verdict, error) && verdict->outcome != OUTCOME_DIVERGED;
        if (has_followed)
            store(&detail, request->path);
        else
            verdict_free(verdict);
    }
    detail_close(&detail);
    if (has_followed)
        return true;
    *verdict = (struct verdict){.outcome = OUTCOME_ERROR};
    return !signals_interruption() && verdict_obtain(request, verdict, error);
}

static bool follow(struct invocation *invocation, const struct replay_request *request, const char *keep_as,
                   bool is_asked, bool *has_followed, struct error *error)
{
    int64_t started_at = clock_nanos(CLOCK_MONOTONIC);
    struct mending mending = {0};
    struct verdict verdict;
    bool obtained = verdict_obtain(request, &verdict, error);

    if (obtained && verdict.outcome == OUTCOME_DIVERGED && verdict.divergence.may_be_race)
        obtained =
            mend(request, keep_as, clock_nanos(CLOCK_MONOTONIC) - started_at, &verdict, &mending, error);
    *has_followed = obtained && verdict.outcome != OUTCOME_DIVERGED;
    if (*has_followed)
        say_lines(verdict.remarks);
    else if (is_asked)
        replay_report(invocation, request->manifest, &verdict, obtained);
    else if (obtained)
        say("the replay diverged; reweave replay says where");
    if (mending.report)
        say_lines(mending.report);
    invocation->exit_signal = signals_interruption();
    mending_free(&mending);
    verdict_free(&verdict);
    return obtained;
}

static bool regain(struct detail *detail, struct invocation *invocation, const struct input *input,
                   bool is_asked, struct error *error)
{
    const struct arguments *arguments = &invocation->arguments;
    const char *name = arguments->operand;
    const char *keep_as = input->temporary < 0 ? name : NULL;
    struct replay_request request = {
        .path = input->path, .manifest = schedule_manifest(input->reader), .capture = true};
    bool has_followed = false;

    if (!replay_request_choose_command(&request, name, arguments, error) ||
        !rerun_settle(&request.rerun, arguments, request.command, error) || !make_room(detail, error))
        return false;
    request.timeline = detail->path;
    say("replaying %s for its detail", name);
    bool obtained = method_times_patterns(&request.trace, input->path, error) &&
                    follow(invocation, &request, keep_as, is_asked, &has_followed, error);

    string_list_free(&request.trace);
    if (has_followed && !path_is_regular(detail->path))
        obtained = has_followed = error_set(error, "the replay wrote no timeline");
    /* A timeline of traced methods has the recorded times, which no replay could give back. */
    if (has_followed && keep_as && !timeline_is_stored(keep_as) && store(detail, keep_as))
        say("the detail is now saved in %s", name);
    if (!has_followed)
        detail_close(detail);
    return obtained;
}

bool detail_is_stored(const char *schedule, bool *is_detailed, struct error *error)
{
    struct timeline_reader *reader = NULL;

    if (timeline_is_stored(schedule) && !(reader = timeline_open(schedule, error)))
        return false;
    *is_detailed = reader && timeline_source(reader) != TIMELINE_FROM_RECORDING;
    timeline_close(reader);
    return true;
}

bool detail_obtain(struct detail *detail, struct invocation *invocation, const struct input *input,
                   bool is_needed, struct error *error)
{
    const struct arguments *arguments = &invocation->arguments;
    const struct manifest *manifest = schedule_manifest(input->reader);
    bool is_asked = arguments_has(arguments, &option_replay);
    bool is_forbidden = !is_asked && arguments_find(arguments, option_replay.name);
    bool is_detailed;

    *detail = (struct detail){0};
    if (!detail_is_stored(input->path, &is_detailed, error))
        return false;
    if (is_detailed || (is_needed && is_forbidden && timeline_is_stored(input->path))) {
        detail->path = memory_string(input->path);
        return true;
    }
    if (is_forbidden || manifest->captured)
        return !is_needed ||
               error_set(error, "%s holds no detail, and only a replay could regain it", arguments->operand);
    if (is_asked || is_needed || arguments_has(arguments, &option_trust) || arguments->java.count)
        return regain(detail, invocation, input, true, error);

    bool is_repeatable = manifest->repeatable || manifest->explored;
    if (is_repeatable && verdict_on_recording(manifest) != OUTCOME_PASS &&
        manifest->events <= UNASKED_EVENTS && !regain(detail, invocation, input, false, error))
        say_lines(error->message);
    return true;
}
