/*
 * Keeps a rerun of a program from repeating what it did to other machines.
 *
 * A seccomp filter stops each system call that names a destination, and a thread of the agent's lets it
 * go on or fails it with ENETUNREACH. So the guard also covers native libraries, libc's resolver and
 * child processes, which hooks in the JDK would miss. It prevents accidents, and is no sandbox.
 */
#pragma once

enum network_reach {
    REACH_THIS_MACHINE,
    REACH_NOTHING,
};

/* Covers the calling thread, and all threads and processes that descend from it. */
void network_guard_start(enum network_reach allowed);
