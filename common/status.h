/*
 * The status page: memory that the command shares with the agent, through which the agent tells how
 * a run went. It is a mapped file, so it outlives the JVM however that ends.
 */
#pragma once

#include "common/error.h"
#include "common/mending.h"
#include "common/outcome.h"
#include "common/search.h"
#include "common/test_report.h"

#include <stdint.h>

enum status_phase {
    /* The JVM never loaded the agent. */
    STATUS_ABSENT,
    STATUS_LOADED,
    /* The JVM has started, and the main thread is under control. */
    STATUS_RUNNING,
    /* The agent has a verdict in `outcome` and `message`. */
    STATUS_FINISHED,
};

struct status_page {
    _Atomic enum status_phase phase;
    /*
     * From a replay, OUTCOME_PASS means that every record was followed, whatever the program made of
     * it. OUTCOME_DIVERGED and OUTCOME_ERROR come with a message.
     */
    enum outcome outcome;
    /* The agent's watchdog keeps adding to this. If it stands still, the whole JVM is stuck. */
    _Atomic uint64_t heartbeat;
    /* How much of the schedule a replay followed. */
    uint64_t events;
    uint64_t switches;
    /* The JVM's own, which need not be the schedule's. */
    char java_version[64];
    /* These two hold lines of text that include the program's own names, unescaped. */
    char message[32768];
    /* What the user should know whatever the outcome, such as which classes have changed. */
    char remarks[8192];

    /* When exploring. The command fills in the request before the JVM starts. */
    struct search_request request;
    struct search_result result;

    /* When replaying, likewise. */
    struct mending_request mending_request;
    struct mending_result mending_result;

    struct test_report test;
};

/* For the command: makes a zeroed page, and a path (to free) by which a child can map it. */
struct status_page *status_create(char **path, struct error *error);

/* For the agent. */
struct status_page *status_map(const char *path, struct error *error);
void status_unmap(struct status_page *page);
