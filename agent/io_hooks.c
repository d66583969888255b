#include "agent/io_hooks.h"

#include "agent/imports.h"
#include "agent/mode.h"
#include "agent/sites.h"
#include "common/memory.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static void before_input(void)
{
    struct jvm_thread *thread = thread_active();

    if (thread)
        agent.mode->await_input(thread);
}

static void before_output(void)
{
    struct jvm_thread *thread = thread_active();

    if (thread)
        agent.mode->event(thread, site_point(SITE_IO), NULL, 0);
}

/* All in one event, since how much one call takes depends on who is reading. */
static ssize_t write_standard_output(struct jvm_thread *thread, const char *bytes, size_t size)
{
    size_t written = 0;

    agent.mode->output(thread, bytes, size);
    while (written < size) {
        ssize_t count = write(STDOUT_FILENO, bytes + written, size - written);
        if (count < 0 && errno != EINTR)
            return written ? (ssize_t)written : count;
        written += count < 0 ? 0 : count;
    }
    return (ssize_t)written;
}

static ssize_t hooked_write(int file, const void *bytes, size_t size)
{
    struct jvm_thread *thread = thread_active();

    if (thread && file == STDOUT_FILENO)
        return write_standard_output(thread, bytes, size);
    before_output();
    return write(file, bytes, size);
}

#define HOOK(before, type, name, parameters, arguments)                                                      \
    static type hooked_##name parameters                                                                     \
    {                                                                                                        \
        before();                                                                                            \
        return name arguments;                                                                               \
    }

/* clang-format off */
HOOK(before_output, ssize_t, writev, (int file, const struct iovec *parts, int count), (file, parts, count))
HOOK(before_output, ssize_t, send, (int file, const void *bytes, size_t size, int flags), (file, bytes, size, flags))
HOOK(before_output, ssize_t, sendto,
     (int file, const void *bytes, size_t size, int flags, const struct sockaddr *to, socklen_t length),
     (file, bytes, size, flags, to, length))
HOOK(before_output, int, connect, (int file, const struct sockaddr *to, socklen_t length), (file, to, length))
HOOK(before_output, int, shutdown, (int file, int how), (file, how))
HOOK(before_output, int, dup2, (int from, int to), (from, to))
HOOK(before_output, int, close, (int file), (file))

HOOK(before_input, ssize_t, read, (int file, void *bytes, size_t size), (file, bytes, size))
HOOK(before_input, ssize_t, readv, (int file, const struct iovec *parts, int count), (file, parts, count))
HOOK(before_input, ssize_t, recv, (int file, void *bytes, size_t size, int flags), (file, bytes, size, flags))
HOOK(before_input, ssize_t, recvfrom,
     (int file, void *bytes, size_t size, int flags, struct sockaddr *from, socklen_t *length),
     (file, bytes, size, flags, from, length))
HOOK(before_input, int, accept, (int file, struct sockaddr *from, socklen_t *length), (file, from, length))
HOOK(before_input, int, poll, (struct pollfd *files, nfds_t count, int millis), (files, count, millis))
HOOK(before_input, int, epoll_wait, (int file, struct epoll_event *events, int count, int millis),
     (file, events, count, millis))
HOOK(before_input, pid_t, waitpid, (pid_t child, int *status, int options), (child, status, options))
HOOK(before_input, int, waitid, (idtype_t type, id_t child, siginfo_t *info, int options),
     (type, child, info, options))
/* clang-format on */

static const struct import IMPORTS[] = {
    {"write", hooked_write},     {"writev", hooked_writev},   {"send", hooked_send},
    {"sendto", hooked_sendto},   {"connect", hooked_connect}, {"shutdown", hooked_shutdown},
    {"dup2", hooked_dup2},       {"close", hooked_close},     {"read", hooked_read},
    {"readv", hooked_readv},     {"recv", hooked_recv},       {"recvfrom", hooked_recvfrom},
    {"accept", hooked_accept},   {"poll", hooked_poll},       {"epoll_wait", hooked_epoll_wait},
    {"waitpid", hooked_waitpid}, {"waitid", hooked_waitid},
};

void io_hooks_install(const void *function)
{
    static const char *const LIBRARIES[] = {"/libjava.so", "/libnio.so", "/libnet.so"};
    static atomic_bool hooked[COUNT_OF(LIBRARIES)];
    struct library library;

    if (!library_find(function, &library))
        return;
    const char *name = strrchr(library.path, '/');
    for (size_t i = 0; name && i < COUNT_OF(LIBRARIES); i++) {
        if (!hooked[i] && strcmp(name, LIBRARIES[i]) == 0) {
            library_redirect(&library, IMPORTS, COUNT_OF(IMPORTS));
            hooked[i] = true;
        }
    }
}
