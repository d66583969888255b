/*
 * A JVM that reweave did not start, as far as its files in /proc tell. Nothing here signals it.
 *
 * It is held by its folder in /proc, so another process that is given its id later is never taken for it.
 */
#pragma once

#include "common/error.h"
#include "common/string_list.h"

#include <stdint.h>
#include <sys/types.h>

struct running_jvm {
    pid_t pid;
    /* Its id in its own namespace, after which it names its files. */
    pid_t own_pid;
    uid_t user;
    /* An open descriptor of /proc/PID. */
    int folder;
    struct string_list command;
    /* From its counters or its JDK's release file, or "". */
    char *version;
    /* The names, as it sees them, of its file of performance counters or NULL, and of its JVM's library. */
    char *counters;
    char *library;
    /* The java launcher started it, and not some other program that embeds a JVM. */
    bool has_launcher;
};

/* Fails unless the process has loaded HotSpot. After a failure there is nothing to close. */
bool running_jvm_open(struct running_jvm *jvm, pid_t pid, struct error *error);
void running_jvm_close(struct running_jvm *jvm);

/* The ids of all processes, in rising order. The caller frees them. */
pid_t *running_processes(size_t *count);

/* A name by which this process reaches an entry of that folder, such as "root/tmp". The caller frees it. */
char *running_jvm_path(const struct running_jvm *jvm, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Fails if the JVM is too old or too new for a capture, is stopped, or is not this user's to attach to. */
bool running_jvm_check(const struct running_jvm *jvm, struct error *error);

/* Fails unless SIGQUIT is sure to start its attach listener, and to do nothing else. */
bool running_jvm_takes_quit(const struct running_jvm *jvm, struct error *error);

/* True for the first few seconds of a process, in which a failure above may mean only "not yet". */
bool running_process_is_young(pid_t pid);
