/*
 * Starting a JVM with the agent, and watching it until it ends.
 *
 * The JVM is a child in the command's own process group, so the terminal treats the two as one job.
 * The agent reports through the status page. One JVM needs only jvm_start() and jvm_wait(); to watch
 * several, alternate between signals_next() and jvm_poll() on each.
 */
#pragma once

#include "cli/rerun.h"
#include "common/agent_options.h"
#include "common/status.h"

#include <sys/types.h>

#define JVM_PROCESSORS_OPTION "-XX:ActiveProcessorCount="

/* The agent finds stalls itself. This is for a JVM too stuck for that, so it is far beyond any pause. */
enum {
    JVM_PATIENCE_SECONDS = 30
};

struct jvm_launch {
    /* The launcher and its arguments. */
    const struct string_list *command;
    /* NULL for the current one. */
    const char *directory;
    /* Borrowed. jvm_start() supplies `status` and `allow_network`. */
    struct agent_options agent;
    struct rerun rerun;
    /* Leave the agent out. */
    bool is_plain;
    /* What an exploring agent finds on the status page. */
    struct search_request request;
    /* And a replaying one. */
    struct mending_request mending;
    /* The number of processors that the JVM sees, or 0 for the real one. */
    uint32_t processors;
    /* The schedule has a stack overflow, which must not come sooner than it says. */
    bool needs_stack_room;
    /* Keep standard output and error for jvm_output(), and give no input. Otherwise all are inherited. */
    bool capture;
    /*
     * The JVM is the user's own run: it gets the signals that would end the command, outlives it, and
     * is never killed. Otherwise an interruption or the command's death kills it, as does the watchdog.
     */
    bool independent;
    /* How long the watchdog lets the JVM show no sign of life, or 0 for ever. */
    int64_t patience_nanos;
    /* When, by the monotonic clock, the watchdog kills it however lively it is, or 0 for never. */
    int64_t deadline;
};

struct jvm {
    pid_t pid;
    struct status_page *page;
    /* From the launch. It may be changed while the JVM runs. */
    int64_t patience_nanos;

    /* Once it has ended: the status as a shell reports it, and the signal that ended it or 0. */
    int exit_status;
    int exit_signal;
    /* The watchdog killed it. */
    bool was_stuck;

    /* The rest is private. */
    bool independent;
    bool has_ended;
    bool is_stopped;
    char *page_path;
    int agent_file;
    int output_file;
    enum status_phase last_phase;
    uint64_t last_heartbeat;
    int64_t silent_nanos;
    int64_t last_poll;
    int64_t deadline;
};

/* Whether a word of a Java command loads JaCoCo. */
bool jvm_is_coverage_option(const char *word);

/* Calls signals_hold(). After a failure there is nothing to free. */
bool jvm_start(struct jvm *jvm, const struct jvm_launch *launch, struct error *error);

/* Runs the watchdog, and returns whether the JVM has ended. Call it several times a second. */
bool jvm_poll(struct jvm *jvm);

/* Waits for the JVM to end, passing signals on. See signals_interruption() afterwards. */
void jvm_wait(struct jvm *jvm);

/* Of an ended JVM: fails if the agent reported an error or never got the program under control. */
bool jvm_check_agent(const struct jvm *jvm, struct error *error);

/* The end of what a captured JVM printed, followed by a zero byte. The caller frees it. */
char *jvm_output(const struct jvm *jvm, size_t *size);

/* Kills the JVM if it has not ended. */
void jvm_free(struct jvm *jvm);
