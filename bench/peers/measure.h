/* Takes one tool's figures for one program, one pinned command at a time. */
#pragma once

#include "bench/peers/figure.h"
#include "bench/peers/settings.h"
#include "bench/peers/tools.h"

/* The commands and their output go to this file. */
#define PEERS_LOG PEERS_FOLDER "/log"

struct figures measure(const struct settings *settings, enum tool_id tool, const char *program);
