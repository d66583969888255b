#include "cli/debugged_replay.h"

#include "common/agent_options.h"
#include "common/text.h"

#include <inttypes.h>
#include <string.h>

/* The one that IntelliJ proposes. */
#define DEFAULT_PORT "5005"

const struct option option_debug = {"--debug", NULL, OPTION_OPTIONAL, "[=PORT]",
                                    "wait for a debugger on 127.0.0.1 (default " DEFAULT_PORT ")"};
const struct option option_break_at = {"--break-at", NULL, OPTION_TEXT, "EVENT",
                                       "debug, and stop at an event that show numbered, or at `end`"};

static bool check_event(const char *text, uint64_t events, struct error *error)
{
    uint64_t event;

    if (strcmp(text, AGENT_BREAK_AT_END) == 0 ||
        (text_parse_number(text, &event) && event >= 1 && event <= events))
        return true;
    return error_set(error,
                     "--break-at needs the number of an event, from 1 to %" PRIu64 ", or `end`, not '%s'",
                     events, text);
}

bool debugged_replay_settle(struct replay_request *request, const struct arguments *arguments,
                            struct error *error)
{
    const char *port = arguments_text(arguments, &option_debug);

    request->break_at = arguments_text(arguments, &option_break_at);
    if (!port && !request->break_at)
        return true;
    request->debug = port && *port ? port : DEFAULT_PORT;
    return agent_options_check_port(request->debug, error) &&
           (!request->break_at || check_event(request->break_at, request->manifest->events, error));
}
