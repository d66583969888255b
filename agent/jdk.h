/* Which JVMs the agent takes, and what it does differently on each. rewriter/rules.c has their libraries. */
#pragma once

#include <stdbool.h>

struct jdk_traits {
    /* The first version that is like this. */
    int version;
    bool is_refused;
    bool has_virtual_threads;
    /*
     * JVMTI names a virtual thread as a monitor's owner. Asked instead for such a thread's monitors, JDK 21
     * gives references that are not the caller's.
     */
    bool names_virtual_owners;
    /* A thread's interrupt flag is inside the JVM, and no field of java.lang.Thread. */
    bool hides_interrupt_flag;
    /* java.net.Socket has natives of its own, which index a table by the descriptor. */
    bool has_socket_table;
    /* However long a ForkJoinPool is idle, one of its workers stays. */
    bool keeps_last_worker;
    /* ForkJoinPool's field for its array of queues. */
    const char *pool_queues;
    /* Where SharedSecrets and JavaLangAccess are. */
    const char *secrets_package;
};

/* Refuses a JVM that is too old, too new or not HotSpot, and otherwise sets agent.jvmti. */
void jdk_check(void);

const struct jdk_traits *jdk_traits(void);
