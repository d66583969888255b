/*
 * Sockets and selectors in a recording that stores no inputs, and in its replay.
 *
 * The replay's sockets are real, and so are the bytes. But what the kernel decides by timing is logged:
 * which channels were ready, whether a connection was waiting, how much a call moved, and ephemeral ports.
 * The replay takes that from the schedule, and then waits until the kernel can bear it out.
 */
#include "agent/repeated_sockets.h"

#include "agent/backlog.h"
#include "agent/bridge.h"
#include "agent/io_hooks.h"
#include "agent/jni_util.h"
#include "agent/mode.h"
#include "agent/outside.h"
#include "agent/sites.h"
#include "agent/stored.h"
#include "common/address.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/table.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

/* A connection within the process takes microseconds, unless its listener's queue is full. */
#define CONNECTING_NANOS (200 * NANOS_PER_MILLI)

static bool applies(void)
{
    return thread_active() && !serial_flags.is_explored;
}

static bool is_written_as_data(int file)
{
    return file != STDOUT_FILENO && file != STDERR_FILENO && applies();
}

/* Defines a hook that calls repeated_NAME if the condition holds, and otherwise the layer below. */
#define HOOK(condition, type, name, parameters, arguments)                                                   \
    static type repeated_##name parameters;                                                                  \
    IMPORT_HOOK(condition, repeated_##name, type, name, parameters, arguments)

/* clang-format off */
HOOK(applies(), int, bind, (int file, const struct sockaddr *address, socklen_t length), (file, address, length))
HOOK(applies(), int, connect, (int file, const struct sockaddr *to, socklen_t length), (file, to, length))
HOOK(applies(), int, accept, (int file, struct sockaddr *from, socklen_t *length), (file, from, length))
HOOK(applies(), int, getsockname, (int file, struct sockaddr *address, socklen_t *length), (file, address, length))
HOOK(applies(), int, getpeername, (int file, struct sockaddr *address, socklen_t *length), (file, address, length))
HOOK(applies(), int, shutdown, (int file, int how), (file, how))
HOOK(applies() && request == FIONREAD, int, ioctl, (int file, unsigned long request, void *count), (file, request, count))
HOOK(applies(), ssize_t, readv, (int file, const struct iovec *parts, int count), (file, parts, count))
HOOK(applies(), ssize_t, recv, (int file, void *bytes, size_t size, int flags), (file, bytes, size, flags))
HOOK(applies(), ssize_t, recvfrom, (int file, void *bytes, size_t size, int flags, struct sockaddr *from, socklen_t *length),
     (file, bytes, size, flags, from, length))
HOOK(is_written_as_data(file), ssize_t, write, (int file, const void *bytes, size_t size), (file, bytes, size))
HOOK(is_written_as_data(file), ssize_t, writev, (int file, const struct iovec *parts, int count), (file, parts, count))
HOOK(applies() && action == EPOLL_CTL_ADD, int, epoll_ctl, (int file, int action, int target, struct epoll_event *event),
     (file, action, target, event))
HOOK(applies(), int, epoll_wait, (int file, struct epoll_event *events, int count, int millis), (file, events, count, millis))

static const struct import IMPORTS[] = {
    HOOKED_IMPORT(bind), HOOKED_IMPORT(connect), HOOKED_IMPORT(accept), HOOKED_IMPORT(getsockname),
    HOOKED_IMPORT(getpeername), HOOKED_IMPORT(shutdown), HOOKED_IMPORT(ioctl), HOOKED_IMPORT(readv),
    HOOKED_IMPORT(recv), HOOKED_IMPORT(recvfrom), HOOKED_IMPORT(write), HOOKED_IMPORT(writev),
    HOOKED_IMPORT(epoll_ctl), HOOKED_IMPORT(epoll_wait),
};
/* clang-format on */

const struct import_table repeated_socket_imports = {IMPORTS, COUNT_OF(IMPORTS)};

/* If nothing comes, the watchdog reports that. */
static void await_input(int file)
{
    while (poll(&(struct pollfd){file, POLLIN, 0}, 1, -1) < 0 && errno == EINTR)
        ;
}

static size_t size_of(const struct iovec *parts, int count)
{
    size_t size = 0;

    for (int i = 0; i < count; i++)
        size += parts[i].iov_len;
    return size;
}

/* Ports */

/* Other processes may be told of this port, so it has to be real. If it is taken, any other must do. */
static int repeated_bind(int file, const struct sockaddr *address, socklen_t length)
{
    struct sockaddr_storage wanted = address_copy(address, length);

    if (!address_is_internet(&wanted) || address_port(&wanted) != 0)
        return next_bind(file, address, length);
    if (stored_is_replay()) {
        int64_t port = stored_result(0);
        if (port < 0)
            return -1;
        address_set_port(&wanted, (uint16_t)port);
        return next_bind(file, (struct sockaddr *)&wanted, length) == 0 ? 0
                                                                        : next_bind(file, address, length);
    }
    return stored_result(next_bind(file, address, length) == 0 ? address_bound_port(file) : -1) < 0 ? -1 : 0;
}

/* Nothing connects to the port that connect() chose, so a replay may simply claim the recorded one. */
static int with_recorded_port(int result, struct sockaddr *address, const socklen_t *length)
{
    if (result < 0 || !address)
        return result;
    struct sockaddr_storage seen = address_copy(address, *length);

    if (address_is_internet(&seen)) {
        uint16_t recorded = (uint16_t)stored_number(address_port(&seen));

        if (!outside_is_own(&seen))
            address_set_port(&seen, recorded);
        memcpy(address, &seen, *length);
    }
    return result;
}

static int repeated_getsockname(int file, struct sockaddr *address, socklen_t *length)
{
    return with_recorded_port(next_getsockname(file, address, length), address, length);
}

static int repeated_getpeername(int file, struct sockaddr *address, socklen_t *length)
{
    return with_recorded_port(next_getpeername(file, address, length), address, length);
}

/* Connections */

/* A listener gets connections in the order of these calls, so that has to be the order of their turns. */
static int repeated_connect(int file, const struct sockaddr *to, socklen_t length)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct sockaddr_storage address = address_copy(to, length);
    int64_t deadline = clock_nanos(CLOCK_REALTIME) + CONNECTING_NANOS;
    bool is_locked = !stored_is_replay() && outside_is_own(&address) &&
                     pthread_mutex_timedlock(&lock, &(struct timespec){deadline / NANOS_PER_SECOND,
                                                                       deadline % NANOS_PER_SECOND}) == 0;

    /* A value of this kind is always in the latest turn. */
    stored_number(0);
    int result = next_connect(file, to, length);
    if (is_locked)
        pthread_mutex_unlock(&lock);
    return result;
}

static int repeated_accept(int file, struct sockaddr *from, socklen_t *length)
{
    int accepted = (int)stored_result(IF_LIVE(next_accept(file, from, length)));

    if (accepted >= 0 && stored_is_replay()) {
        await_input(file);
        accepted = accept(file, from, length);
    }
    return with_recorded_port(accepted, from, length);
}

static int repeated_shutdown(int file, int how)
{
    agent.mode->event(thread_current(), site_point(SITE_IO), (struct subject){0});
    return backlog_shutdown(file, how);
}

/* Receiving */

static int repeated_ioctl(int file, unsigned long request, void *count)
{
    int64_t available = stored_result(IF_LIVE(next_ioctl(file, request, count) < 0 ? -1 : *(int *)count));

    if (available >= 0)
        *(int *)count = (int)available;
    return available < 0 ? -1 : 0;
}

static ssize_t repeated_readv(int file, const struct iovec *parts, int count)
{
    int64_t recorded = stored_result(IF_LIVE(next_readv(file, parts, count)));

    if (recorded <= 0 || !stored_is_replay())
        return recorded;
    /* In one piece, since it may be a datagram. */
    size_t room = MIN(size_of(parts, count), (size_t)recorded);
    char *bytes = memory_new(1, room);
    ssize_t size = io_read_recorded(file, bytes, room, recorded);

    for (ssize_t done = 0; done < size; done += (ssize_t)parts++->iov_len)
        memcpy(parts->iov_base, bytes + done, MIN(parts->iov_len, (size_t)(size - done)));
    free(bytes);
    return size;
}

static ssize_t repeated_recv(int file, void *bytes, size_t size, int flags)
{
    int64_t recorded = stored_result(IF_LIVE(next_recv(file, bytes, size, flags)));

    if (recorded <= 0 || !stored_is_replay())
        return recorded;
    if (flags == 0)
        return io_read_recorded(file, bytes, size, recorded);
    await_input(file);
    return recv(file, bytes, MIN(size, (size_t)recorded), flags);
}

static ssize_t repeated_recvfrom(int file, void *bytes, size_t size, int flags, struct sockaddr *from,
                                 socklen_t *length)
{
    int64_t recorded = stored_result(IF_LIVE(next_recvfrom(file, bytes, size, flags, from, length)));

    if (recorded < 0 || !stored_is_replay())
        return recorded;
    await_input(file);
    return recvfrom(file, bytes, size, flags, from, length);
}

/* Sending */

/*
 * The event comes before the call, so that it is ahead of whatever receives the bytes. Its value is known
 * only afterwards: how many bytes the kernel did not take, or minus errno.
 */
static ssize_t repeated_writev(int file, const struct iovec *parts, int count)
{
    struct jvm_thread *thread = thread_current();
    size_t size = size_of(parts, count);
    int64_t left = agent.mode->value(thread, site_point(SITE_IO), NULL, 0);

    if (stored_is_replay()) {
        if (left >= 0)
            return backlog_write(file, parts, size - MIN(size, (size_t)left));
        errno = (int)(-(uint64_t)left & INT16_MAX);
        return -1;
    }
    ssize_t written = writev(file, parts, count);
    int saved_errno = errno;

    agent.mode->sent(thread, written < 0 ? -errno : (int64_t)size - written);
    errno = saved_errno;
    return written;
}

static ssize_t repeated_write(int file, const void *bytes, size_t size)
{
    return repeated_writev(file, &(struct iovec){(void *)bytes, size}, 1);
}

/* Selectors. A replay's descriptors have other numbers, so each registration logs the recorded one. */

/* The replay's descriptor plus one. Only the holder of the token uses this. */
static struct table registered;

static uint64_t registration(int selector, int64_t recorded_target)
{
    return (uint64_t)selector << 32 | (uint32_t)recorded_target;
}

static int repeated_epoll_ctl(int file, int action, int target, struct epoll_event *event)
{
    int64_t recorded = stored_number(target);

    if (stored_is_replay())
        table_put(&registered, registration(file, recorded), jni_pointer((jlong)target + 1));
    return next_epoll_ctl(file, action, target, event);
}

/* The JDK's only datum in an event is the descriptor. */
static int repeated_epoll_wait(int file, struct epoll_event *events, int count, int millis)
{
    int ready = (int)MIN(stored_result(IF_LIVE(next_epoll_wait(file, events, count, millis))), count);

    for (int i = 0; i < ready; i++) {
        events[i].events = (uint32_t)stored_number(IF_LIVE(events[i].events));
        int64_t target = stored_number(IF_LIVE(events[i].data.fd));

        if (stored_is_replay())
            events[i].data.fd = (int)(intptr_t)table_get(&registered, registration(file, target)) - 1;
    }
    return ready;
}
