#include "cli/attach_socket.h"

#include "cli/paths.h"
#include "cli/signals.h"
#include "common/clock.h"
#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_NAME "root/tmp/.java_pid%d"
#define TRIGGER_NAME "root/tmp/.attach_pid%d"
#define RESULT_PREFIX "return code: "
#define POLL_NANOS (5 * NANOS_PER_MILLI)

enum {
    /* A long collection can hold the JVM up. */
    PATIENCE_SECONDS = 30,
    /* HotSpot's limit for each argument of a request. */
    ARGUMENT_LIMIT = 1024,
    REPLY_LIMIT = 512,
};

static bool has_socket(const struct running_jvm *jvm)
{
    char *path = running_jvm_path(jvm, SOCKET_NAME, jvm->own_pid);
    struct stat file;
    bool has = lstat(path, &file) == 0 && S_ISSOCK(file.st_mode) && file.st_uid == jvm->user;

    free(path);
    return has;
}

bool attach_is_possible(const struct running_jvm *jvm, struct error *error)
{
    return running_jvm_check(jvm, error) && (has_socket(jvm) || running_jvm_takes_quit(jvm, error));
}

/* Waits a moment. Fails past the deadline, once the user has interrupted, or if the JVM has ended. */
static bool be_patient(const struct running_jvm *jvm, int64_t deadline, struct error *error)
{
    signals_next(POLL_NANOS);
    if (signals_interruption())
        return error_set(error, "interrupted before the capture began");
    if (faccessat(jvm->folder, "root", F_OK, 0) != 0)
        return error_set(error, "the JVM %d has ended", jvm->pid);
    return clock_nanos(CLOCK_MONOTONIC) < deadline ||
           error_set(error, "the JVM %d did not answer in %d seconds", jvm->pid, PATIENCE_SECONDS);
}

/* Through the folder, the signal cannot reach another process that has the id by now. */
static bool send_quit(const struct running_jvm *jvm, struct error *error)
{
    bool is_sent = syscall(SYS_pidfd_send_signal, jvm->folder, SIGQUIT, NULL, 0) == 0 ||
                   (errno == ENOSYS && kill(jvm->pid, SIGQUIT) == 0);

    return is_sent || error_set(error, "cannot signal the JVM %d: %s", jvm->pid, strerror(errno));
}

/* The JVM heeds a trigger only if it is its own user's, or root's. */
static int open_trigger(const struct running_jvm *jvm, const char *path, struct error *error)
{
    int trigger = open(path, O_RDONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct stat file;

    if (trigger < 0) {
        error_set(error, "cannot make a file in the /tmp of the JVM %d: %s", jvm->pid, strerror(errno));
    } else if (fstat(trigger, &file) != 0 || file.st_uid != geteuid()) {
        error_set(error, "another user's /tmp/.attach_pid%d is in the way; remove it", jvm->own_pid);
        close(trigger);
        trigger = -1;
    }
    return trigger;
}

/*
 * A JVM that listens already, or that finds no trigger, answers SIGQUIT by printing its threads. So commands
 * take turns, each sends at most one signal, and the trigger stays until the JVM has acted on it.
 */
static bool start_listener(const struct running_jvm *jvm, int64_t deadline, struct error *error)
{
    char *path = running_jvm_path(jvm, TRIGGER_NAME, jvm->own_pid);
    int trigger = open_trigger(jvm, path, error);
    bool ok = trigger >= 0;

    while (ok && flock(trigger, LOCK_EX | LOCK_NB) != 0)
        ok = be_patient(jvm, deadline, error);
    ok = ok && (has_socket(jvm) || (running_jvm_takes_quit(jvm, error) && send_quit(jvm, error)));
    while (ok && !has_socket(jvm))
        ok = be_patient(jvm, deadline, error);
    if (ok)
        unlink(path);
    if (trigger >= 0)
        close(trigger);
    free(path);
    return ok;
}

static bool connect_to(const struct running_jvm *jvm, int channel, struct error *error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    char *path = running_jvm_path(jvm, SOCKET_NAME, jvm->own_pid);
    struct ucred peer;

    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    free(path);
    if (connect(channel, (struct sockaddr *)&address, sizeof address) != 0)
        return error_set(error, "cannot reach the attach socket of the JVM %d: %s", jvm->pid,
                         strerror(errno));
    /* Containers that share a /tmp can each have a JVM with this id. */
    return (getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
            peer.pid == jvm->pid) ||
           error_set(error, "the attach socket /tmp/.java_pid%d belongs to another process", jvm->own_pid);
}

/* The protocol's version, the operation and three arguments, each ending in a zero. */
static bool send_load(int channel, const char *library, const char *options, struct error *error)
{
    const char *const words[] = {"1", "load", library, "true", options};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        ssize_t size = (ssize_t)strlen(words[i]) + 1;

        if (size > ARGUMENT_LIMIT)
            return error_set(error, "the JVM takes no path as long as %s", words[i]);
        if (send(channel, words[i], size, MSG_NOSIGNAL) != size)
            return error_set(error, "cannot write to the JVM's attach socket: %s", strerror(errno));
    }
    return true;
}

/* A line with the status, and then one with the agent's result or the JVM's complaint. */
static bool read_reply(const struct running_jvm *jvm, int channel, int64_t deadline, int *reply,
                       struct error *error)
{
    char text[REPLY_LIMIT + 1] = "";

    for (ssize_t size = 0, got;
         size < REPLY_LIMIT && (got = read(channel, text + size, REPLY_LIMIT - size));) {
        if (got > 0)
            size += got;
        else if (errno != EAGAIN)
            break;
        else if (!be_patient(jvm, deadline, error))
            return false;
    }
    const char *result = strstr(text, RESULT_PREFIX);
    if (result) {
        *reply = (int)strtol(result + strlen(RESULT_PREFIX), NULL, 10);
        return true;
    }
    for (char *newline = text; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    return error_set(error, "the JVM %d did not load the agent:%s", jvm->pid,
                     strchr(text, ' ') ?: " it gave no answer");
}

/* In a container, that name may be missing or lead to something else. */
static bool check_sees(const struct running_jvm *jvm, const char *library, struct error *error)
{
    char *as_seen = running_jvm_path(jvm, "root%s", library);
    bool sees = path_is_same_file(as_seen, library);

    free(as_seen);
    return sees ||
           error_set(error, "the JVM %d cannot see %s; run reweave inside its container", jvm->pid, library);
}

bool attach_load_agent(const struct running_jvm *jvm, const char *library, const char *options, int *reply,
                       struct error *error)
{
    int64_t deadline = clock_nanos(CLOCK_MONOTONIC) + PATIENCE_SECONDS * NANOS_PER_SECOND;

    if (!check_sees(jvm, library, error) || (!has_socket(jvm) && !start_listener(jvm, deadline, error)))
        return false;
    int channel = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (channel < 0)
        return error_set(error, "cannot make a socket: %s", strerror(errno));
    bool is_loaded = connect_to(jvm, channel, error) && send_load(channel, library, options, error) &&
                     read_reply(jvm, channel, deadline, reply, error);

    close(channel);
    return is_loaded;
}
