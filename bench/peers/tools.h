/* The tools that are compared: how each is started, and how it tells of a failure. */
#pragma once

#include "common/outcome.h"
#include "common/string_list.h"
#include "tests/support/process.h"

/* What bench/peers/set-up has made, and the files that the runs write. */
#define PEERS_FOLDER BUILD_DIR "/peers"
#define PEERS_TALLY PEERS_FOLDER "/tally"
#define PEERS_JSON PEERS_FOLDER "/explore.json"

enum tool_id {
    TOOL_REWEAVE,
    TOOL_FRAY,
    TOOL_LINCHECK,
    TOOL_FLOOR,
    TOOL_RERUN,
    TOOL_COUNT
};

struct task {
    const char *program;
    bool is_fixed;
    /* Only reweave takes these two. The others draw their own seeds, and run until they are ended. */
    const char *seed;
    double seconds;
    /* Only Fray takes these two. Its command is fastest, on most programs, with neither. */
    bool reloads_classes;
    bool walks_randomly;
};

const char *tool_name(enum tool_id tool);

/* Except for reweave and a single rerun, the command adds a byte to PEERS_TALLY after each schedule. */
struct string_list tool_command(enum tool_id tool, const struct task *task);

/* OUTCOME_PASS if the process told of no failure before it ended, or was ended. */
enum outcome tool_outcome(enum tool_id tool, const struct process *ended);

/* A number from the JSON of reweave's last run. */
double tool_json_number(const char *key);
