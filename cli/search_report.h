/* The parts of a search's report that `explore` and `shrink` share, in words and as JSON. */
#pragma once

#include "cli/command.h"
#include "cli/search_run.h"

/* How a subcommand reports a search and concludes its invocation. */
struct search_reporter {
    void (*kept)(struct invocation *invocation, const struct search_run *run);
    /* Returns false if reweave could not do its job. */
    bool (*none_kept)(struct invocation *invocation, const struct search_run *run, struct error *error);
};

/* Runs a search into the file that -o names. After an interruption the invocation dies by its signal. */
bool search_and_report(struct invocation *invocation, const struct search_settings *settings,
                       const struct search_reporter *reporter, struct error *error);

/* Of a run that kept a failure: what it is, its output, its threads and the preemptions that cause it. */
void search_report_failure(const struct search_run *run, struct json *json);

/* Of such a run: the command that replays it. */
void search_report_replay(const struct search_run *run);

/* Of a run that kept none: the failure that it saw and lost, if there is one. */
void search_report_lost_failure(const struct search_run *run, struct json *json);

/* Lists the data races, and adds them and the totals to the JSON. */
void search_report_findings(const struct search_run *run, struct invocation *invocation);

/* Of a run that kept no failure: fails if it was interrupted or met trouble. */
bool search_report_check(const struct search_run *run, struct error *error);
