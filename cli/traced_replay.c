#include "cli/traced_replay.h"

#include "cli/detail.h"
#include "cli/say.h"
#include "cli/signals.h"
#include "cli/workspace.h"
#include "common/memory.h"
#include "report/method_times.h"
#include "timeline/writer.h"

#include <stdlib.h>

bool traced_replay_begin(struct traced_replay *traced, const struct arguments *arguments,
                         struct replay_request *request, struct error *error)
{
    bool is_detailed;

    *traced = (struct traced_replay){0};
    if (!arguments_has(arguments, &option_trace))
        return true;
    if (!detail_is_stored(request->path, &is_detailed, error))
        return false;
    /* From here on there are files to remove before the command may die. */
    signals_hold();
    traced->folder = workspace_create(error);
    if (!traced->folder)
        return false;
    request->trace = *arguments_list(arguments, &option_trace);
    request->timings = traced->times = memory_format("%s/timings", traced->folder);
    if (is_detailed && !request->debug)
        request->timeline = traced->timeline = memory_format("%s/timeline", traced->folder);
    return true;
}

void traced_replay_report(const struct traced_replay *traced, struct json *json, const char *keep_in)
{
    struct method_times times;
    struct error error;

    if (!traced->times)
        return;
    if (method_times_read(&times, traced->times, &error)) {
        method_times_print(stderr, &times, TIMED_REPLAY, METHOD_TIMES_SHOWN);
        method_times_add_json(json, &times, TIMED_REPLAY);
        if (keep_in && (!method_times_store(traced->times, keep_in, TIMED_REPLAY, &error) ||
                        (traced->timeline && !timeline_store(traced->timeline, keep_in, &error))))
            say("the timings were not stored in %s: %s", keep_in, error.message);
    } else {
        say("the JVM left no timings");
    }
    method_times_free(&times);
}

void traced_replay_free(struct traced_replay *traced)
{
    if (traced->folder)
        workspace_remove(traced->folder);
    free(traced->times);
    free(traced->timeline);
}
