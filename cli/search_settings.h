/* What a search is to do, as settled from a subcommand's arguments and perhaps from a schedule. */
#pragma once

#include "cli/input.h"
#include "cli/options.h"
#include "cli/rerun.h"
#include "cli/verdict.h"
#include "common/search.h"
#include "report/test_result.h"

/* With a short budget, a schedule that took most of it may only have been warming the JVM up. */
enum {
    LONG_SCHEDULE_MILLISECONDS = 2000
};

struct search_settings {
    /* The launcher and its arguments, and where they run; NULL is the current directory. */
    struct string_list command;
    const char *directory;
    /* False if the command came from a schedule under --trust, which is never remembered. */
    bool is_trusted;
    struct rerun rerun;
    uint32_t processors;
    const struct string_list *include;
    const struct string_list *exclude;
    const struct string_list *fields;
    /* The search starts from a recording made with --chaos, and must have the same events. */
    bool chaos;
    /* The absolute path of the schedule to search around or to shrink, or NULL. */
    char *in;
    /* If not NULL, only the failure of this schedule counts. */
    const struct manifest *wanted;

    /* For the searching JVMs, but for the members that differ between them. */
    struct search_request request;
    uint32_t jobs;
    /* The budget over all jobs. For either, 0 is no limit. */
    uint64_t schedules;
    int64_t nanos;
    /* How much longer a schedule may run if the search could give no verdict without its end. */
    int64_t overtime_nanos;
    /* The N of --shard I/N, or 0. */
    uint32_t shards;
};

/* The options that search_settings_for_explore() reads. */
extern const struct option option_schedules, option_seed, option_jobs, option_strategy,
    option_max_preemptions, option_shard, option_fail_on_race, option_clock_jump, option_no_spurious,
    option_no_shrink, option_processors;

#define SEARCH_OPTIONS                                                                                       \
    &option_output, &option_schedules, &option_time, &option_seed, &option_jobs, &option_strategy,           \
        &option_max_preemptions, &option_shard, &option_near, &option_trust, &option_define,                 \
        &option_allow_network, &option_fail_on_race, &option_clock_jump, &option_no_spurious,                \
        &option_no_shrink, &option_processors, &option_fields, &option_include, &option_exclude,             \
        &option_junit_xml

/*
 * The settings borrow from the arguments and the input, and must be freed even after a failure.
 * `near` is the schedule that --near names, or NULL.
 */
bool search_settings_for_explore(struct search_settings *settings, const struct arguments *arguments,
                                 const struct input *near, struct error *error);
bool search_settings_for_adapting(struct search_settings *settings, const struct replay_request *request,
                                  struct error *error);
bool search_settings_for_shrink(struct search_settings *settings, const struct arguments *arguments,
                                const struct input *input, struct error *error);

/* Gives reports the seed and the shard. */
void search_settings_label(const struct search_settings *settings, struct test_results *results);

void search_settings_free(struct search_settings *settings);
