/*
 * Sockets, and the epoll instances, event counters and pipes of selectors and channels.
 *
 * While recording, each such descriptor that an unmuted thread gets for a channel or socket is marked, and
 * every call on it is stored. In a replay it does not exist: it is the recorded number plus a high bit, which
 * the kernel would refuse. So a replay keeps no state, and its numbers collide in the JDK's hash tables as
 * the recorded ones did.
 */
#include "agent/stored.h"

#include "agent/agent.h"
#include "agent/jdk.h"
#include "agent/jni_util.h"
#include "agent/outside.h"
#include "agent/stack.h"
#include "agent/threads.h"
#include "common/address.h"
#include "common/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum {
    HIGHEST_IMAGINARY_BIT = 1 << 30,
    /* Four times what Linux lets a process open by default. Only the pages in use take memory. */
    MARK_LIMIT = 1 << 22,
};

static atomic_bool marks[MARK_LIMIT];

/* Natives that index a table by the descriptor size it by the process's limit on open files. */
static int imaginary_bit(void)
{
    static atomic_int known;
    struct rlimit limit = {.rlim_max = RLIM_INFINITY};
    int bit = HIGHEST_IMAGINARY_BIT;

    if (known)
        return known;
    if (jdk_traits()->has_socket_table && stored_is_replay())
        getrlimit(RLIMIT_NOFILE, &limit);
    while ((rlim_t)bit > limit.rlim_max / 2)
        bit /= 2;
    known = bit;
    return bit;
}

static bool is_marked(int file)
{
    return stored_is_replay() ? file >= imaginary_bit() : (unsigned)file < MARK_LIMIT && marks[file];
}

bool stored_is_imaginary(int file)
{
    return stored_is_replay() && is_marked(file);
}

static bool is_stored(int file)
{
    return is_marked(file) && stored_applies();
}

static int recorded_number(int file)
{
    return file & ~imaginary_bit();
}

/* Takes a new descriptor's recorded number, or -1, and returns what the program is to see. */
static int adopt(int64_t file)
{
    if (file >= MARK_LIMIT)
        agent_give_up("the program has more than %d files open", MARK_LIMIT);
    else if (file >= imaginary_bit())
        agent_fail("the recorded run had more than %d files open, so raise the hard limit (ulimit -Hn) to "
                   "four times as many",
                   imaginary_bit());
    else if (file >= 0 && stored_is_replay())
        return (int)file | imaginary_bit();
    else if (file >= 0)
        marks[file] = true;
    return (int)file;
}

static int plain_call(const char *name, int file, int actual)
{
    return (int)stored_call(&(struct stored_call){name, .subject = recorded_number(file)}, actual);
}

#define PLAIN_CALL(name, file, ...) plain_call(#name, file, IF_LIVE(name(file, ##__VA_ARGS__)))

/* Making and closing */

static int stored_socket(int family, int type, int protocol)
{
    return adopt(plain_call("socket", type, IF_LIVE(socket(family, type, protocol))));
}

/* libnet also makes sockets to ask about the network's interfaces, with calls that are not stored. */
static bool is_for_plain_socket(void)
{
    static const char PREFIX[] = "java/net/Plain";
    JNIEnv *env = thread_current()->env;
    jclass caller = stack_caller(env, "");
    char *name = jni_class_name(caller);
    bool is_plain = strncmp(name, PREFIX, sizeof PREFIX - 1) == 0;

    free(name);
    (*env)->DeleteLocalRef(env, caller);
    return is_plain;
}

static int stored_epoll_create(int size)
{
    return adopt(PLAIN_CALL(epoll_create, size));
}

static int stored_epoll_create1(int flags)
{
    return adopt(PLAIN_CALL(epoll_create1, flags));
}

static int stored_eventfd(unsigned count, int flags)
{
    return adopt(plain_call("eventfd", flags, IF_LIVE(eventfd(count, flags))));
}

static int stored_pipe(int ends[2])
{
    int result = plain_call("pipe", 0, IF_LIVE(pipe(ends)));

    for (int i = 0; result == 0 && i < 2; i++)
        ends[i] = adopt(stored_number(IF_LIVE(ends[i])));
    return result;
}

/* Gives back an address or an option's value, if the call succeeded. */
static int with_buffer(int result, void *bytes, socklen_t *length, socklen_t capacity)
{
    if (result >= 0)
        stored_buffer(bytes, length, capacity);
    return result;
}

static int stored_accept(int file, struct sockaddr *from, socklen_t *length)
{
    socklen_t capacity = from ? *length : 0;

    return with_buffer(adopt(PLAIN_CALL(accept, file, from, length)), from, length, capacity);
}

/* A Cleaner's thread may do this too. The mark goes first, since the number can be used again at once. */
static int stored_close(int file)
{
    if (!stored_is_replay())
        marks[file] = false;
    return stored_applies() ? PLAIN_CALL(close, file) : IF_LIVE(close(file));
}

static int stored_dup2(int from, int to)
{
    return plain_call("dup2", to, IF_LIVE(dup2(from, to))) < 0 ? -1 : to;
}

/* Settings */

static int stored_bind(int file, const struct sockaddr *address, socklen_t length)
{
    return PLAIN_CALL(bind, file, address, length);
}

static int stored_listen(int file, int backlog)
{
    return PLAIN_CALL(listen, file, backlog);
}

static int stored_shutdown(int file, int how)
{
    return PLAIN_CALL(shutdown, file, how);
}

static int stored_setsockopt(int file, int level, int option, const void *value, socklen_t length)
{
    return PLAIN_CALL(setsockopt, file, level, option, value, length);
}

static int stored_getsockopt(int file, int level, int option, void *value, socklen_t *length)
{
    socklen_t capacity = *length;

    return with_buffer(PLAIN_CALL(getsockopt, file, level, option, value, length), value, length, capacity);
}

static int stored_getsockname(int file, struct sockaddr *address, socklen_t *length)
{
    socklen_t capacity = *length;

    return with_buffer(PLAIN_CALL(getsockname, file, address, length), address, length, capacity);
}

static int stored_getpeername(int file, struct sockaddr *address, socklen_t *length)
{
    socklen_t capacity = *length;

    return with_buffer(PLAIN_CALL(getpeername, file, address, length), address, length, capacity);
}

static int stored_fcntl(int file, int command, void *argument)
{
    return PLAIN_CALL(fcntl, file, command, argument);
}

static int stored_ioctl(int file, unsigned long request, void *argument)
{
    int result = PLAIN_CALL(ioctl, file, request, argument);

    if (result >= 0 && request == FIONREAD)
        *(int *)argument = (int)stored_number(IF_LIVE(*(int *)argument));
    return result;
}

/* Transfers. libc's simpler calls are all cases of these two. */

static ssize_t send_message(const char *name, int file, const struct msghdr *message, ssize_t actual)
{
    int saved_errno = errno;
    struct sockaddr_storage to = address_copy(message->msg_name, message->msg_namelen);
    char *target = message->msg_name ? address_describe(&to) : NULL;

    errno = saved_errno;
    ssize_t result = stored_call(&(struct stored_call){name, recorded_number(file), target, FLOW_OUT,
                                                       message->msg_iov, message->msg_iovlen},
                                 actual);
    saved_errno = errno;
    free(target);
    errno = saved_errno;
    return result;
}

static ssize_t receive_parts(const char *name, int file, const struct iovec *parts, size_t count,
                             ssize_t actual)
{
    return stored_call(&(struct stored_call){name, recorded_number(file), NULL, FLOW_IN, parts, count},
                       actual);
}

static int stored_connect(int file, const struct sockaddr *to, socklen_t length)
{
    return (int)send_message("connect", file, &(struct msghdr){.msg_name = (void *)to, .msg_namelen = length},
                             IF_LIVE(connect(file, to, length)));
}

static ssize_t stored_sendmsg(int file, const struct msghdr *message, int flags)
{
    return send_message("send", file, message, IF_LIVE(sendmsg(file, message, flags)));
}

static ssize_t stored_sendto(int file, const void *bytes, size_t size, int flags, const struct sockaddr *to,
                             socklen_t length)
{
    struct iovec part = {(void *)bytes, size};

    return stored_sendmsg(
        file,
        &(struct msghdr){.msg_name = (void *)to, .msg_namelen = length, .msg_iov = &part, .msg_iovlen = 1},
        flags);
}

static ssize_t stored_send(int file, const void *bytes, size_t size, int flags)
{
    return stored_sendto(file, bytes, size, flags, NULL, 0);
}

static ssize_t stored_writev(int file, const struct iovec *parts, int count)
{
    return send_message("write", file,
                        &(struct msghdr){.msg_iov = (struct iovec *)parts, .msg_iovlen = count},
                        IF_LIVE(writev(file, parts, count)));
}

static ssize_t stored_write(int file, const void *bytes, size_t size)
{
    return stored_writev(file, &(struct iovec){(void *)bytes, size}, 1);
}

static ssize_t stored_recvmsg(int file, struct msghdr *message, int flags)
{
    socklen_t capacity = message->msg_namelen;
    ssize_t count = receive_parts("receive", file, message->msg_iov, message->msg_iovlen,
                                  IF_LIVE(recvmsg(file, message, flags)));

    if (count >= 0)
        stored_buffer(message->msg_name, &message->msg_namelen, capacity);
    return count;
}

static ssize_t stored_recvfrom(int file, void *bytes, size_t size, int flags, struct sockaddr *from,
                               socklen_t *length)
{
    struct iovec part = {bytes, size};
    struct msghdr message = {
        .msg_name = from, .msg_namelen = from ? *length : 0, .msg_iov = &part, .msg_iovlen = 1};
    ssize_t count = stored_recvmsg(file, &message, flags);

    if (from)
        *length = message.msg_namelen;
    return count;
}

static ssize_t stored_recv(int file, void *bytes, size_t size, int flags)
{
    return stored_recvfrom(file, bytes, size, flags, NULL, NULL);
}

static ssize_t stored_readv(int file, const struct iovec *parts, int count)
{
    return receive_parts("read", file, parts, count, IF_LIVE(readv(file, parts, count)));
}

static ssize_t stored_read(int file, void *bytes, size_t size)
{
    return stored_readv(file, &(struct iovec){bytes, size}, 1);
}

/* Told that the kernel cannot copy from a file to this descriptor, the JDK writes the bytes itself. */
static ssize_t refuse_to_copy(void)
{
    errno = EINVAL;
    return -1;
}

static ssize_t hooked_sendfile64(int to, int from, off64_t *offset, size_t size)
{
    return is_stored(to) ? refuse_to_copy() : sendfile64(to, from, offset, size);
}

static ssize_t hooked_copy_file_range(int from, off64_t *from_offset, int to, off64_t *to_offset, size_t size,
                                      unsigned flags)
{
    return is_stored(to) ? refuse_to_copy() : copy_file_range(from, from_offset, to, to_offset, size, flags);
}

/* libnio looks libc's newer functions up, in place of importing them. */
static void *hooked_dlsym(void *library, const char *name)
{
    if (strcmp(name, "copy_file_range") == 0)
        return hooked_copy_file_range;
    return imports_find(&stored_file_imports, name) ?: dlsym(library, name);
}

/* Waiting */

static bool has_stored(const struct pollfd *files, nfds_t count)
{
    for (nfds_t i = 0; i < count; i++)
        if (is_stored(files[i].fd))
            return true;
    return false;
}

static int stored_poll(struct pollfd *files, nfds_t count, int millis)
{
    int ready = plain_call("poll", (int)count, IF_LIVE(poll(files, count, millis)));

    for (nfds_t i = 0; ready >= 0 && i < count; i++)
        files[i].revents = (short)stored_number(IF_LIVE(files[i].revents));
    return ready;
}

/* Any other caller is the JDK's own poller, which watches the socket for a virtual thread. */
static int stored_epoll_ctl(int file, int action, int target, struct epoll_event *event)
{
    if (!stored_applies())
        return IF_LIVE(epoll_ctl(file, action, target, event));
    if (!is_marked(file) || !is_marked(target))
        outside_note(INPUT_SOCKETS);
    return plain_call("epoll_ctl", action, IF_LIVE(epoll_ctl(file, action, target, event)));
}

/* The JDK's only datum in an event is the descriptor. */
static int stored_epoll_wait(int file, struct epoll_event *events, int count, int millis)
{
    int ready = PLAIN_CALL(epoll_wait, file, events, count, millis);

    if (ready > count)
        ready = count;
    for (int i = 0; i < ready; i++) {
        events[i].events = (uint32_t)stored_number(IF_LIVE(events[i].events));
        events[i].data.fd =
            (int)stored_number(IF_LIVE(events[i].data.fd)) | (stored_is_replay() ? imaginary_bit() : 0);
    }
    return ready;
}

/* clang-format off */
#define HOOK(type, name, parameters, arguments) STORED_HOOK(is_stored(file), type, name, parameters, arguments)

HOOK(int, accept, (int file, struct sockaddr *from, socklen_t *length), (file, from, length))
HOOK(int, dup2, (int from, int file), (from, file))
HOOK(int, bind, (int file, const struct sockaddr *address, socklen_t length), (file, address, length))
HOOK(int, connect, (int file, const struct sockaddr *to, socklen_t length), (file, to, length))
HOOK(int, listen, (int file, int backlog), (file, backlog))
HOOK(int, shutdown, (int file, int how), (file, how))
HOOK(int, setsockopt, (int file, int level, int option, const void *value, socklen_t length),
     (file, level, option, value, length))
HOOK(int, getsockopt, (int file, int level, int option, void *value, socklen_t *length),
     (file, level, option, value, length))
HOOK(int, getsockname, (int file, struct sockaddr *address, socklen_t *length), (file, address, length))
HOOK(int, getpeername, (int file, struct sockaddr *address, socklen_t *length), (file, address, length))
HOOK(int, fcntl, (int file, int command, void *argument), (file, command, argument))
HOOK(int, ioctl, (int file, unsigned long request, void *argument), (file, request, argument))
HOOK(ssize_t, write, (int file, const void *bytes, size_t size), (file, bytes, size))
HOOK(ssize_t, writev, (int file, const struct iovec *parts, int count), (file, parts, count))
HOOK(ssize_t, send, (int file, const void *bytes, size_t size, int flags), (file, bytes, size, flags))
HOOK(ssize_t, sendto, (int file, const void *bytes, size_t size, int flags, const struct sockaddr *to, socklen_t length),
     (file, bytes, size, flags, to, length))
HOOK(ssize_t, sendmsg, (int file, const struct msghdr *message, int flags), (file, message, flags))
HOOK(ssize_t, read, (int file, void *bytes, size_t size), (file, bytes, size))
HOOK(ssize_t, readv, (int file, const struct iovec *parts, int count), (file, parts, count))
HOOK(ssize_t, recv, (int file, void *bytes, size_t size, int flags), (file, bytes, size, flags))
HOOK(ssize_t, recvfrom, (int file, void *bytes, size_t size, int flags, struct sockaddr *from, socklen_t *length),
     (file, bytes, size, flags, from, length))
HOOK(ssize_t, recvmsg, (int file, struct msghdr *message, int flags), (file, message, flags))
HOOK(int, epoll_wait, (int file, struct epoll_event *events, int count, int millis), (file, events, count, millis))
STORED_HOOK(is_marked(file) || is_marked(target), int, epoll_ctl,
            (int file, int action, int target, struct epoll_event *event), (file, action, target, event))
STORED_HOOK(has_stored(files, count), int, poll, (struct pollfd *files, nfds_t count, int millis), (files, count, millis))
STORED_HOOK(is_marked(file), int, close, (int file), (file))

static const struct import SOCKET_IMPORTS[] = {
    HOOKED_IMPORT(accept), HOOKED_IMPORT(dup2), HOOKED_IMPORT(bind), HOOKED_IMPORT(connect), HOOKED_IMPORT(listen),
    HOOKED_IMPORT(shutdown), HOOKED_IMPORT(setsockopt), HOOKED_IMPORT(getsockopt), HOOKED_IMPORT(getsockname),
    HOOKED_IMPORT(getpeername), HOOKED_IMPORT(fcntl), {"fcntl64", hooked_fcntl, NULL}, HOOKED_IMPORT(ioctl),
    HOOKED_IMPORT(write), HOOKED_IMPORT(writev), HOOKED_IMPORT(send), HOOKED_IMPORT(sendto), HOOKED_IMPORT(sendmsg),
    HOOKED_IMPORT(read), HOOKED_IMPORT(readv), HOOKED_IMPORT(recv), HOOKED_IMPORT(recvfrom), HOOKED_IMPORT(recvmsg),
    HOOKED_IMPORT(epoll_wait), HOOKED_IMPORT(epoll_ctl), HOOKED_IMPORT(poll), HOOKED_IMPORT(close),
};

STORED_HOOK(stored_applies(), int, socket, (int family, int type, int protocol), (family, type, protocol))
STORED_HOOK(stored_applies(), int, epoll_create, (int size), (size))
STORED_HOOK(stored_applies(), int, epoll_create1, (int flags), (flags))
STORED_HOOK(stored_applies(), int, eventfd, (unsigned count, int flags), (count, flags))
STORED_HOOK(stored_applies(), int, pipe, (int ends[2]), (ends))

static const struct import CHANNEL_IMPORTS[] = {
    HOOKED_IMPORT(socket), HOOKED_IMPORT(epoll_create), HOOKED_IMPORT(epoll_create1), HOOKED_IMPORT(eventfd),
    HOOKED_IMPORT(pipe), {"sendfile64", hooked_sendfile64, NULL}, {"sendfile", hooked_sendfile64, NULL},
    {"dlsym", hooked_dlsym, NULL},
};
/* clang-format on */

static int hooked_plain_socket(int family, int type, int protocol)
{
    return (stored_applies() && is_for_plain_socket() ? stored_socket : socket)(family, type, protocol);
}

static const struct import PLAIN_IMPORT = {"socket", hooked_plain_socket, NULL};

const struct import_table stored_socket_imports = {SOCKET_IMPORTS, COUNT_OF(SOCKET_IMPORTS)};
const struct import_table stored_channel_imports = {CHANNEL_IMPORTS, COUNT_OF(CHANNEL_IMPORTS)};
const struct import_table stored_plain_socket_imports = {&PLAIN_IMPORT, 1};
