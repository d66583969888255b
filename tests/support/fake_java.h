/*
 * A stand-in for a JVM with the agent in it, for testing the command alone. It is the test program
 * itself, started by a script named java. It speaks the agent's protocol, and in place of a program it
 * carries out its arguments in order:
 *
 *   absent, loaded     as the first: never reach STATUS_LOADED, or STATUS_RUNNING
 *   print=TEXT         print a line                 echo               copy input to output
 *   describe           print its arguments, its directory and its agent options
 *   thread=NAME        record a thread              exception=TEXT     record an uncaught exception
 *   cut=REASON         cut the recording short      deadlock           record a deadlock
 *   spoil              damage the journal           remark=TEXT        leave a remark
 *   verdict=OUTCOME    finish with it and with FAKE_JAVA_MESSAGE
 *   exit=N             end in good order            raise=N            die by a signal
 *   fail-run=N         exit with 9 if this is run N in this directory
 *   await              print "pid N" and "ready", then "got N" for each signal; exit with 7 at SIGTERM
 *   beat               the same, but keep the heartbeat going
 *
 * Other arguments are ignored, and the last is followed by exit=0. A replay that ends in good order
 * without a verdict has passed. fake_search.h has more arguments, for exploring.
 */
#pragma once

#define FAKE_JAVA_MESSAGE "what the agent says"
/* With this in its environment, it refuses to start with a second collector, as a JVM does. */
#define FAKE_JAVA_COLLECTOR "FAKE_JAVA_COLLECTOR"

enum {
    FAKE_JAVA_TERMINATED = 7,
    FAKE_JAVA_FAILED_RUN = 9,
    FAKE_JAVA_PROCESSORS = 5,
};

/* Writes the script. */
void fake_java_install(const char *path);

/* A test's main() calls this first. It does not return if the script started the process. */
void fake_java_take_over(char **argv);
