/*
 * The faulty build: the product's own objects, linked with wrappers that spoil one thing. It gives `verify`
 * its negative controls. The variable REWEAVE_FAULT names the fault, and without it nothing is spoilt.
 */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define FAULT_VARIABLE "REWEAVE_FAULT"

/* In the agent: one hand-off goes to the wrong thread. */
#define FAULT_SWAP "swap"
/* One thread is let run without having been given the token through the kernel. */
#define FAULT_NO_TOKEN "no-token"
/* One thread goes on to make a system call after its hand-off. */
#define FAULT_LINGER "linger"

/* In the command: the ring is tiny, and is not read until the JVM has ended. */
#define FAULT_OVERFLOW "overflow"
/* The probes look for the command in another PID namespace. */
#define FAULT_NO_MATCH "no-match"

static inline bool fault_is(const char *name)
{
    const char *chosen = getenv(FAULT_VARIABLE);

    return chosen && strcmp(chosen, name) == 0;
}
