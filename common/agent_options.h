/*
 * The agent's options, as in -agentpath:libreweave.so=record,out=FILE. Users type them, and the
 * command writes them. Within a value, a backslash makes the next character literal.
 */
#pragma once

#include "common/error.h"
#include "common/string_list.h"

#include <stdint.h>

#define AGENT_DEFAULT_MAX_SIZE "1G"
#define AGENT_BREAK_AT_END "end"

enum agent_mode {
    AGENT_RECORD,
    AGENT_REPLAY,
    /* For the command alone; see search.h. */
    AGENT_EXPLORE,
};

struct agent_options {
    enum agent_mode mode;
    /* out=: the schedule to write. NULL names it after the main class. */
    char *out;
    /* journal=: write only this journal, which the command will convert. */
    char *journal;
    /* max-size=: how large the journal may grow. */
    char *max_size;
    /* in=: the schedule to follow. */
    char *in;
    /* timeline=: the file in which a replay writes its timeline. */
    char *timeline;
    /* status=: the command's status page. */
    char *status;
    /* hint= and found=: see search.h. */
    char *hint;
    char *found;
    /* timings=: where a replay writes the table of its traced methods. */
    char *timings;
    /* inputs=true: store the inputs of a recorded run. */
    bool inputs;
    /* chaos=true: delay the threads of a recorded run. A search then has the same events. */
    bool chaos;
    /* end-deadlock=true: end a recorded run that has deadlocked. */
    bool end_deadlock;
    /* debug=: the port on which a replay waits for a debugger. break-at=: an event's number, or "end". */
    char *debug;
    char *break_at;
    /* allow-network=true: a rerun may reach other machines. */
    bool allow_network;
    /* marks=true: the command's probes are watching; see marks.h. */
    bool marks;
    /* include=, exclude=, fields= and trace= may each be given many times. */
    struct string_list include;
    struct string_list exclude;
    struct string_list fields;
    struct string_list trace;
};

bool agent_options_parse(const char *text, struct agent_options *options, struct error *error);

/* Reads a size such as "500M" as bytes. NULL gives the default. */
bool agent_options_max_size(const char *text, uint64_t *bytes, struct error *error);

/* 0 stands for any free port. */
bool agent_options_check_port(const char *text, struct error *error);

/* The text that parses back to these options. The caller frees it. */
char *agent_options_format(const struct agent_options *options);
void agent_options_free(struct agent_options *options);
