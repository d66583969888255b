/* The verdict on a search for any failure, as `explore` and `test` give it. */
#pragma once

#include "cli/command.h"
#include "cli/search_run.h"

/*
 * Tells the user, concludes the invocation, and fills in the row but for its names, details and time.
 * Returns false if reweave could not do its job.
 */
bool explore_report(struct invocation *invocation, const struct search_run *run, struct test_result *row,
                    struct error *error);
