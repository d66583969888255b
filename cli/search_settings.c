#include "cli/search_settings.h"

#include "cli/jvm.h"
#include "cli/launcher.h"
#include "cli/paths.h"
#include "cli/say.h"
#include "cli/verdict.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"
#include "explorer/strategy.h"
#include "report/summary.h"
#include "timeline/hunches.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#define ENABLE_ASSERTIONS "-ea"
#define BOUNDED_STRATEGY "systematic"

enum {
    DEFAULT_SECONDS = 10,
    /* The same on every machine, and enough for the common pool to have several workers. */
    DEFAULT_PROCESSORS = 4,
    /* Short timeouts fire at awkward moments, while a test's generous ones raise no false alarm. */
    DEFAULT_JUMP_MILLISECONDS = 1000,
    /* Thousands of small schedules, and no long wait for someone who wants the failure. */
    EXPLORE_SHRINK_MILLISECONDS = 1000,
    /* As many as an affinity mask can name. */
    CORE_LIMIT = CPU_SETSIZE,
};

const struct option option_schedules = {"--schedules", NULL, OPTION_COUNT, "N",
                                        "run at most N schedules, over all jobs"};
const struct option option_seed = {"--seed", NULL, OPTION_NUMBER, "N",
                                   "the root of all choices (default: a random one)"};
const struct option option_jobs = {"--jobs", NULL, OPTION_COUNT, "N",
                                   "how many JVMs search at once (default: one a core)"};
const struct option option_strategy = {"--strategy", NULL, OPTION_TEXT, "NAME",
                                       "how to choose schedules (default: " STRATEGY_DEFAULT ")"};
const struct option option_max_preemptions = {"--max-preemptions", NULL, OPTION_NUMBER, "N",
                                              "where the " BOUNDED_STRATEGY " strategy stops"};
const struct option option_shard = {"--shard", NULL, OPTION_TEXT, "I/N",
                                    "be search I of N that share a seed, counting from 1"};
const struct option option_fail_on_race = {"--fail-on-race", NULL, OPTION_FLAG, NULL,
                                           "count a data race as a failure"};
const struct option option_clock_jump = {
    "--clock-jump", NULL, OPTION_NUMBER, "MILLIS",
    "how far time may skip while a thread can run (default 1000; test: 20)"};
const struct option option_no_spurious = {"--no-spurious-wakeups", NULL, OPTION_FLAG, NULL,
                                          "never end a wait or a park without a cause"};
const struct option option_no_shrink = {"--no-shrink", NULL, OPTION_FLAG, NULL,
                                        "keep a failing schedule as it was found"};
const struct option option_processors = {"--processors", NULL, OPTION_COUNT, "N",
                                         "how many processors the program sees (default 4)"};

static void set_defaults(struct search_settings *settings)
{
    static const struct string_list none;

    *settings = (struct search_settings){
        .is_trusted = true,
        .rerun.allows_network = true,
        .processors = DEFAULT_PROCESSORS,
        .include = &none,
        .exclude = &none,
        .fields = &none,
        .request.goal = GOAL_SEARCH,
        .request.strategy = STRATEGY_DEFAULT,
        .request.max_preemptions = STRATEGY_UNBOUNDED,
        .request.jump_milliseconds = DEFAULT_JUMP_MILLISECONDS,
        .request.spurious_wakeups = true,
        .jobs = 1,
        .nanos = DEFAULT_SECONDS * NANOS_PER_SECOND,
    };
}

/* The program */

/*
 * Copies the launcher and the words from `first` on. Assertions come first, so that the user's -da wins. A
 * coverage agent is left out: its counters would all race, and no searching JVM ends so that it could report.
 */
static void set_command(struct search_settings *settings, const struct string_list *command, size_t first,
                        bool enable_assertions)
{
    string_list_add(&settings->command, command->items[0]);
    if (enable_assertions &&
        !(first < command->count && strcmp(command->items[first], ENABLE_ASSERTIONS) == 0))
        string_list_add(&settings->command, ENABLE_ASSERTIONS);
    for (size_t i = first; i < command->count; i++)
        if (!jvm_is_coverage_option(command->items[i]))
            string_list_add(&settings->command, command->items[i]);
}

/* An explored schedule stores the option that jvm_start() adds, and it would override the next one. */
static bool starts_with_processors(const struct string_list *command)
{
    return command->count > 1 &&
           strncmp(command->items[1], JVM_PROCESSORS_OPTION, strlen(JVM_PROCESSORS_OPTION)) == 0;
}

/* Runs the program as this replay would. */
static bool adopt_request(struct search_settings *settings, const struct replay_request *request,
                          bool enable_assertions, struct error *error)
{
    const struct manifest *manifest = request->manifest;

    set_command(settings, request->command,
                request->directory && starts_with_processors(request->command) ? 2 : 1, enable_assertions);
    settings->directory = request->directory;
    settings->rerun = request->rerun;
    settings->processors = manifest->processors;
    settings->include = &manifest->include;
    settings->exclude = &manifest->exclude;
    settings->fields = &manifest->fields;
    settings->chaos = manifest->chaos;
    settings->in = path_absolute(request->path, error);
    return settings->in != NULL;
}

/* Runs the program as the schedule did, or with the user's own command. */
static bool adopt_schedule(struct search_settings *settings, const struct arguments *arguments,
                           const char *name, const struct input *input, bool enable_assertions,
                           struct error *error)
{
    struct replay_request chosen = {.path = input->path, .manifest = schedule_manifest(input->reader)};
    bool is_stored = arguments->java.count == 0;

    if (!replay_request_choose_command(&chosen, name, arguments, error) ||
        !rerun_settle(&chosen.rerun, arguments, chosen.command, error))
        return false;
    /* To explore a command of one's own is to run it, and not to repeat another's run. */
    chosen.rerun.allows_network |= !is_stored && settings->request.goal == GOAL_SEARCH_NEAR;
    settings->is_trusted = !is_stored || !arguments_has(arguments, &option_trust);
    return adopt_request(settings, &chosen, enable_assertions, error);
}

/* The captured command is the service's own, which is nothing to explore. */
static bool adopt_capture(struct search_request *request, const struct arguments *arguments,
                          const struct input *capture, struct error *error)
{
    const char *name = arguments_text(arguments, &option_near);

    if (arguments->java.count == 0)
        return error_set(
            error, "%s is a capture, so it can only steer a program of your own: -- java ARGS...", name);
    if (strcmp(request->strategy, STRATEGY_DEFAULT) != 0)
        return error_set(error, "--strategy must be " STRATEGY_DEFAULT " for a capture to steer it");
    if (!timeline_find_hunches(capture->path, &request->hunches, error))
        return false;
    if (request->hunches.count)
        say("steering toward %" PRIu32 " lock order%s seen in %s", request->hunches.count,
            summary_plural(request->hunches.count), name);
    else
        say("no threads met at a lock of the program's in %s, so the search is not steered", name);
    return true;
}

static bool choose_program(struct search_settings *settings, const struct arguments *arguments,
                           const struct input *near, struct error *error)
{
    if (near && schedule_manifest(near->reader)->captured) {
        if (!adopt_capture(&settings->request, arguments, near, error))
            return false;
    } else if (near) {
        settings->request.goal = GOAL_SEARCH_NEAR;
        return adopt_schedule(settings, arguments, arguments_text(arguments, &option_near), near, true,
                              error);
    }
    if (arguments->java.count == 0)
        return error_set(error, "explore needs a Java command: -- java ARGS...");
    set_command(settings, &arguments->java, 1, true);
    return true;
}

/* A wrong command is refused before any file is touched. */
static bool check_launcher(const struct search_settings *settings, struct error *error)
{
    char *launcher = launcher_find(settings->command.items[0], error);
    bool found = launcher != NULL;

    free(launcher);
    return found;
}

/* The options. Each of these leaves its setting alone if the option was not given. */

static bool read_number(const struct arguments *arguments, const struct option *option, uint32_t limit,
                        uint32_t *number, struct error *error)
{
    if (arguments_count(arguments, option) > limit)
        return error_set(error, "%s can be at most %" PRIu32, option->name, limit);
    if (arguments_has(arguments, option))
        *number = (uint32_t)arguments_count(arguments, option);
    return true;
}

static void read_patterns(const struct arguments *arguments, const struct option *option,
                          const struct string_list **patterns)
{
    if (arguments_has(arguments, option))
        *patterns = arguments_list(arguments, option);
}

static bool read_shard(const struct arguments *arguments, struct search_settings *settings,
                       struct error *error)
{
    const char *text = arguments_text(arguments, &option_shard);

    if (!text)
        return true;
    const char *slash = strchrnul(text, '/');
    char *first = memory_format("%.*s", (int)(slash - text), text);
    uint64_t index, count;
    bool is_valid = *slash && text_parse_number(first, &index) && text_parse_number(slash + 1, &count) &&
                    index >= 1 && index <= count && count <= UINT32_MAX;

    free(first);
    if (!is_valid)
        return error_set(error, "--shard needs I/N with I from 1 to N, such as 2/8, not '%s'", text);
    settings->request.shard = (uint32_t)index - 1;
    settings->shards = (uint32_t)count;
    return true;
}

/* A random seed is short, since people type it and JSON readers round large numbers. */
static bool choose_seed(const struct arguments *arguments, uint64_t *seed, struct error *error)
{
    uint32_t drawn;

    if (arguments_has(arguments, &option_seed))
        *seed = arguments_count(arguments, &option_seed);
    else if (getrandom(&drawn, sizeof drawn, 0) == sizeof drawn)
        *seed = drawn;
    else
        return error_set(error, "cannot draw a seed: %s; give one with --seed", strerror(errno));
    return true;
}

static bool read_request(const struct arguments *arguments, struct search_request *request,
                         struct error *error)
{
    uint32_t jump = DEFAULT_JUMP_MILLISECONDS;
    bool is_valid = read_number(arguments, &option_clock_jump, UINT32_MAX, &jump, error) &&
                    read_number(arguments, &option_max_preemptions, STRATEGY_UNBOUNDED,
                                &request->max_preemptions, error) &&
                    choose_seed(arguments, &request->seed, error);

    request->jump_milliseconds = jump;
    request->shrink_milliseconds =
        arguments_has(arguments, &option_no_shrink) ? 0 : EXPLORE_SHRINK_MILLISECONDS;
    request->spurious_wakeups = !arguments_has(arguments, &option_no_spurious);
    request->races_fail = arguments_has(arguments, &option_fail_on_race);
    return is_valid;
}

static void read_budget(struct search_settings *settings, const struct arguments *arguments)
{
    settings->schedules = arguments_count(arguments, &option_schedules);
    if (settings->schedules || arguments_has(arguments, &option_time))
        settings->nanos = arguments_nanos(arguments, &option_time);
}

static uint32_t usable_cores(void)
{
    cpu_set_t cores;

    /* The call fails only on a machine with more cores than the mask holds. */
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : CORE_LIMIT;
}

static bool read_jobs(struct search_settings *settings, const struct arguments *arguments,
                      struct error *error)
{
    settings->jobs = usable_cores();
    if (!read_number(arguments, &option_jobs, CORE_LIMIT, &settings->jobs, error))
        return false;
    if (settings->schedules && settings->schedules < settings->jobs)
        settings->jobs = (uint32_t)settings->schedules;
    return true;
}

static bool read_strategy(struct search_settings *settings, const struct arguments *arguments,
                          struct error *error)
{
    const char *name = arguments_text(arguments, &option_strategy);
    const struct strategy_type *type = strategy_find(name ? name : STRATEGY_DEFAULT, error);

    if (!type)
        return false;
    if (arguments_has(arguments, &option_max_preemptions) && strcmp(type->name, BOUNDED_STRATEGY) != 0)
        return error_set(error, "--max-preemptions needs --strategy " BOUNDED_STRATEGY);
    snprintf(settings->request.strategy, sizeof settings->request.strategy, "%s", type->name);
    if (type->single_job) {
        settings->jobs = 1;
        if (arguments_count(arguments, &option_jobs) > 1 || arguments_has(arguments, &option_shard))
            say("the %s strategy runs as one job, and every shard runs the same schedules", type->name);
    }
    return true;
}

bool search_settings_for_explore(struct search_settings *settings, const struct arguments *arguments,
                                 const struct input *near, struct error *error)
{
    set_defaults(settings);
    read_budget(settings, arguments);
    if (!read_request(arguments, &settings->request, error) || !read_shard(arguments, settings, error) ||
        !read_jobs(settings, arguments, error) || !read_strategy(settings, arguments, error) ||
        !choose_program(settings, arguments, near, error))
        return false;
    read_patterns(arguments, &option_include, &settings->include);
    read_patterns(arguments, &option_exclude, &settings->exclude);
    read_patterns(arguments, &option_fields, &settings->fields);
    return read_number(arguments, &option_processors, CORE_LIMIT, &settings->processors, error) &&
           check_launcher(settings, error);
}

static void aim_at(struct search_settings *settings, const struct manifest *wanted)
{
    set_defaults(settings);
    settings->wanted = wanted;
    settings->request.goal = GOAL_SHRINK;
    settings->request.seed = wanted->seed;
}

bool search_settings_for_adapting(struct search_settings *settings, const struct replay_request *request,
                                  struct error *error)
{
    aim_at(settings, request->manifest);
    settings->request.shrink_milliseconds = EXPLORE_SHRINK_MILLISECONDS;
    return adopt_request(settings, request, false, error);
}

bool search_settings_for_shrink(struct search_settings *settings, const struct arguments *arguments,
                                const struct input *input, struct error *error)
{
    aim_at(settings, schedule_manifest(input->reader));
    read_budget(settings, arguments);
    /* The other half is for getting the failure again. */
    settings->request.shrink_milliseconds = settings->nanos / NANOS_PER_MILLI / 2;
    if (settings->wanted->outcome == OUTCOME_PASS)
        return error_set(error, "%s passes, so it has no failure to shrink", arguments->operand);
    return adopt_schedule(settings, arguments, arguments->operand, input, false, error) &&
           check_launcher(settings, error);
}

void search_settings_label(const struct search_settings *settings, struct test_results *results)
{
    results->seed = settings->request.seed;
    results->shard = settings->shards ? settings->request.shard + 1 : 0;
    results->shards = settings->shards;
}

void search_settings_free(struct search_settings *settings)
{
    string_list_free(&settings->command);
    free(settings->in);
}
