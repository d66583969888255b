/*
 * Subcommands. Each is one file that defines a struct command, which main.c lists. What they all have
 * in common is here: parsing, --help, the reports, reporting an error, and the exit statuses.
 */
#pragma once

#include "cli/options.h"
#include "common/outcome.h"
#include "report/json.h"
#include "report/test_result.h"

/* One run of a subcommand. */
struct invocation {
    struct arguments arguments;
    /* The open --json object, to which the subcommand adds any key but "outcome" and "seconds". */
    struct json *json;
    /*
     * A subcommand that takes --junit-xml only adds its rows, seed and shard here. They are written
     * for it, to that file and to the --json object, with one more row if it fails or is interrupted.
     */
    struct test_results results;
    /* On the monotonic clock. */
    int64_t started_at;
    /* Starts as OUTCOME_PASS. */
    enum outcome outcome;
    int exit_status;
    /* If not 0, the process dies by this signal in place of exiting. */
    int exit_signal;
};

#define VERSION "0.1.0"

struct command {
    struct syntax syntax;
    /* Its line in the list of subcommands. */
    const char *summary;
    /* Returns false if reweave could not do its job. */
    bool (*run)(struct invocation *invocation, struct error *error);
};

extern const struct command command_record, command_replay, command_explore, command_shrink, command_show,
    command_test, command_rewrite, command_verify, command_merge, command_stop, command_attach,
    command_doctor;

struct command_list {
    const struct command *const *items;
    size_t count;
};

/* Runs one of `all` the subcommands on the words after its name, and returns the exit status. */
int command_run(const struct command *command, const struct command_list *all, char *const *words);

/* Returns `status`, unless what was printed on standard output could not be written. */
int command_flush_output(int status);

/* Sets the outcome, and the exit status that stands for it. */
void invocation_conclude(struct invocation *invocation, enum outcome outcome);
