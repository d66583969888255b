/*
 * Runs small concurrent programs under a chooser, as the serial scheduler would, with no JVM.
 *
 * A program is a list of labels ("name:") and instructions that end in semicolons. The first thread starts
 * at the top. An operand is a number, a register (r0 to r7), or a letter, which is the address of a
 * variable or a monitor; addresses go up to SIMULATOR_CELLS, and everything starts at 0.
 *
 *   load R A; store A V; cas R A OLD NEW    one event each; cas sets R to 1 if it succeeds
 *   enter A; exit A; wait A; timedwait A; notify A; notifyall A
 *   start LABEL V    V becomes the child's r0
 *   join             waits for the next of this thread's children
 *   sleep; yield; end; fail
 *   set R V; add R V; jump LABEL; jeq V V LABEL; jlt V V LABEL; call LABEL; return    not events
 *
 * As with real sites, a site's hash leaves positions out: it covers the last label, the operation and the
 * operands. A thread is idle at a yield, and when it repeats a load that would give the same value.
 */
#pragma once

#include "explorer/plan.h"
#include "explorer/strategy.h"

enum {
    SIMULATOR_CELLS = 256
};

enum simulated_outcome {
    SIMULATED_PASS,
    SIMULATED_FAILURE,
    SIMULATED_DEADLOCK,
    /* Still running after a million steps. */
    SIMULATED_ENDLESS,
};

struct simulated_run {
    enum simulated_outcome outcome;
    /* A hash of the variables and the threads; after a `fail`, of the failing thread alone. */
    uint64_t state;
    /* A hash of the steps in order. */
    uint64_t trace;
    size_t steps;
    size_t switches;
    size_t preemptions;
};

struct simulator;

/* Aborts if the program is malformed. */
struct simulator *simulator_new(const char *source);
void simulator_free(struct simulator *simulator);

/* Aborts if the chooser picks a blocked step. Locations differ in every run of the process. */
struct simulated_run simulator_run(struct simulator *simulator, struct chooser *chooser);

/* Runs schedules until one does not pass. Returns how many that took, or 0 if none of `most` failed. */
size_t simulator_search(struct simulator *simulator, struct strategy *strategy, size_t most,
                        struct plan *failing);
