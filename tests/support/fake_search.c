#include "tests/support/fake_search.h"

#include "common/clock.h"
#include "common/memory.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PREEMPTIONS_SHRUNK_AWAY = 10
};

static const char *const goal_names[] = {
    [GOAL_SEARCH] = "search", [GOAL_SEARCH_NEAR] = "near", [GOAL_SHRINK] = "shrink",
    [GOAL_ONCE] = "once",     [GOAL_CONFIRM] = "confirm",
};

static const char *const ending_names[] = {
    [SEARCH_STOPPED] = "stopped",
    [SEARCH_EXHAUSTED] = "exhausted",
    [SEARCH_NEEDS_NEW_JVM] = "new-jvm",
    [SEARCH_STATE_LEAKS] = "leaks",
};

static bool has_counted;

const char *fake_value_of(const char *word, const char *name)
{
    size_t length = strlen(name);

    return strncmp(word, name, length) == 0 && word[length] == '=' ? word + length + 1 : NULL;
}

static uint64_t number_in(const char *value)
{
    return strtoull(value, NULL, 10);
}

static bool starts_with(const char *word, const char *start)
{
    return strncmp(word, start, strlen(start)) == 0;
}

const char *fake_search_select(const struct status_page *page, const struct agent_options *options,
                               const char *word)
{
    const struct search_request *request = &page->request;
    bool explores = options->mode == AGENT_EXPLORE;
    bool is_fresh = request->goal == GOAL_ONCE || request->goal == GOAL_CONFIRM;
    const char *job = fake_value_of(word, "job");
    const char *from = fake_value_of(word, "from");
    const struct {
        const char *start;
        bool holds;
    } conditions[] = {
        {"search:", explores && !is_fresh},
        {"fresh:", is_fresh},
        {"once:", request->goal == GOAL_ONCE},
        {"confirm:", request->goal == GOAL_CONFIRM},
        {"replay:", options->mode == AGENT_REPLAY},
        {"job=", explores && job && number_in(job) == request->job},
        {"from=", explores && from && number_in(from) == request->first_schedule},
    };

    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        if (starts_with(word, conditions[i].start))
            return conditions[i].holds ? fake_search_select(page, options, strchr(word, ':') + 1) : NULL;
    return word;
}

static int open_to_append(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR);
}

static bool is_readable(const char *path)
{
    return path && access(path, R_OK) == 0;
}

/* One write, since several jobs share the file. */
static void log_request(const struct search_request *request, const struct agent_options *options,
                        char *const *arguments)
{
    char flags[1024] = "";

    for (; *arguments && **arguments == '-'; arguments++)
        snprintf(flags + strlen(flags), sizeof flags - strlen(flags), " %s", *arguments);
    dprintf(open_to_append(FAKE_SEARCH_LOG),
            "%s job=%" PRIu32 " from=%" PRIu64 " count=%" PRIu64 " hint=%d in=%d core=%" PRIu32
            " %s seed=%" PRIu64 " shard=%" PRIu32 " bound=%" PRIu32 " shrink=%" PRIu64 " jump=%" PRIu64
            " spurious=%d races=%d fields=%zu%s\n",
            options->mode == AGENT_REPLAY ? "replay" : goal_names[request->goal], request->job,
            request->first_schedule, request->schedules, is_readable(options->hint), is_readable(options->in),
            request->core, request->strategy, request->seed, request->shard, request->max_preemptions,
            request->shrink_milliseconds, request->jump_milliseconds, request->spurious_wakeups,
            request->races_fail, options->fields.count, flags);
}

static void add_line(char *text, size_t size, const char *line)
{
    snprintf(text + strlen(text), size - strlen(text), "%s\n", line);
}

static void set_ending(struct search_result *result, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(ending_names); i++)
        if (strcmp(name, ending_names[i]) == 0)
            result->ending = (enum search_ending)i;
}

static bool act_on_result(struct search_result *result, const char *word)
{
    const char *value;

    if ((value = fake_value_of(word, "schedules"))) {
        result->schedules = number_in(value);
        has_counted = true;
    } else if ((value = fake_value_of(word, "preemptions"))) {
        result->preemptions = number_in(value);
        result->first_preemptions = result->preemptions + PREEMPTIONS_SHRUNK_AWAY;
    } else if ((value = fake_value_of(word, "ending"))) {
        set_ending(result, value);
    } else if ((value = fake_value_of(word, "race"))) {
        add_line(result->races, sizeof result->races, value);
    } else if ((value = fake_value_of(word, "story"))) {
        add_line(result->story, sizeof result->story, value);
    } else if ((value = fake_value_of(word, "coverage"))) {
        snprintf(result->coverage, sizeof result->coverage, "%s", value);
    } else if ((value = fake_value_of(word, "unfinished"))) {
        result->unfinished_milliseconds = number_in(value);
    } else if (strcmp(word, "shrinking") == 0) {
        result->is_shrinking = true;
    } else {
        return false;
    }
    return true;
}

static void beat(struct status_page *page)
{
    page->heartbeat++;
    clock_sleep(NANOS_PER_MILLI);
}

bool fake_search_act(struct status_page *page, const struct agent_options *options, char *const *arguments,
                     const char *word)
{
    const char *value;

    if (strcmp(word, "log") == 0)
        log_request(&page->request, options, arguments);
    else if ((value = fake_value_of(word, "touch")))
        close(open_to_append(value));
    else if ((value = fake_value_of(word, "until-file")))
        while (!is_readable(value))
            beat(page);
    else if (strcmp(word, "until-stop") == 0)
        while (!page->request.stop)
            beat(page);
    else if (strcmp(word, "hang") == 0)
        for (;;)
            beat(page);
    else
        return act_on_result(&page->result, word);
    return true;
}

void fake_search_finish(struct status_page *page, const struct agent_options *options)
{
    if (!has_counted && page->phase >= STATUS_RUNNING)
        page->result.schedules = page->request.schedules;
    if (options->found)
        close(open_to_append(options->found));
}
