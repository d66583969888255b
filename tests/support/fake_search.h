/*
 * The exploring side of the fake java (fake_java.h). It adds these arguments:
 *
 *   log                add a line to the file FAKE_SEARCH_LOG, with its request and its JVM options
 *   schedules=N        report N schedules; otherwise it is as many as were asked for
 *   ending=WHY         end the search as exhausted, new-jvm or leaks
 *   race=TEXT          report a data race           story=TEXT         describe a preemption
 *   coverage=TEXT      report coverage              preemptions=N      N after shrinking, N + 10 before
 *   shrinking          set is_shrinking             unfinished=N       a schedule was cut off after N ms
 *   until-stop         wait for request.stop        until-file=NAME    wait for a file
 *   touch=NAME         make a file                  hang               wait for ever, and ignore stop
 *
 * Any argument may have conditions in front, such as `search:job=1:verdict=deadlock`:
 *
 *   search:            a searching JVM              replay:            a replay
 *   confirm:, once:    that goal                    fresh:             either of the two
 *   job=N:             request.job is N             from=N:            request.first_schedule is N
 */
#pragma once

#include "common/agent_options.h"
#include "common/status.h"

#define FAKE_SEARCH_LOG "log"

/* What follows "name=" in the word, or NULL. */
const char *fake_value_of(const char *word, const char *name);

/* The word without its conditions, or NULL if one of them does not hold. */
const char *fake_search_select(const struct status_page *page, const struct agent_options *options,
                               const char *word);

/* Returns whether the word is one of those above. `arguments` are those after the agent's option. */
bool fake_search_act(struct status_page *page, const struct agent_options *options, char *const *arguments,
                     const char *word);

/* Counts the schedules, and writes the hint. */
void fake_search_finish(struct status_page *page, const struct agent_options *options);
