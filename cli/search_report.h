/* The parts of a search's report that `explore`, `test` and `shrink` share, in words and as JSON. */
#pragma once

#include "cli/command.h"
#include "cli/search_run.h"

/* Of a run that kept a failure: what it is, its output, its threads and the preemptions that cause it. */
void search_report_failure(const struct search_run *run, struct json *json);

/* Gives the command that replays a schedule, whose own command may or may not be on the user's list. */
void search_report_replay(const char *name, bool is_trusted);

/* Of a run that kept none: the failure that it saw and lost, if there is one. */
void search_report_lost_failure(const struct search_run *run, struct json *json);

/* Lists the data races, and adds them and the totals to the JSON. */
void search_report_findings(const struct search_run *run, struct invocation *invocation);

/* Of a run that kept no failure: fails if it was interrupted or met trouble. */
bool search_report_check(const struct search_run *run, struct error *error);
