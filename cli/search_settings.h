/* What a search is to do, as settled from a subcommand's arguments and perhaps from a schedule. */
#pragma once

#include "cli/input.h"
#include "cli/options.h"
#include "cli/rerun.h"
#include "common/search.h"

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
};

/* The options that search_settings_for_explore() reads. */
extern const struct option *const search_options[];

/*
 * The settings borrow from the arguments and the input, and must be freed even after a failure.
 * `near` is the schedule that --near names, or NULL.
 */
bool search_settings_for_explore(struct search_settings *settings, const struct arguments *arguments,
                                 const struct input *near, struct error *error);
bool search_settings_for_shrink(struct search_settings *settings, const struct arguments *arguments,
                                const struct input *input, struct error *error);
void search_settings_free(struct search_settings *settings);
