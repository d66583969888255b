#include "agent/io_hooks.h"

#include "agent/bridge.h"
#include "agent/imports.h"
#include "agent/mode.h"
#include "agent/outside.h"
#include "agent/repeated_sockets.h"
#include "agent/sites.h"
#include "agent/stored.h"
#include "common/memory.h"

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* What a pipe takes without blocking once it has room, and a socket too. */
enum {
    SAFE_WRITE_SIZE = PIPE_BUF,
    LAYERS_WITHOUT_INPUTS = 2,
};

static atomic_bool drops_output;

bool io_hooks_talk_to_outside(void)
{
    return outside_kinds() & (1U << INPUT_SOCKETS | 1U << INPUT_CHILD_PROCESSES);
}

void io_hooks_drop_output(void)
{
    drops_output = true;
}

static bool output_is_dropped(void)
{
    return drops_output && thread_current() && thread_current()->state->muted >= MUTED_FOR_GOOD;
}

static enum file_verdict await_files(struct file_wait wait)
{
    struct jvm_thread *thread = thread_active();

    return thread ? agent.mode->await_files(thread, &wait) : FILE_CALL_AS_IS;
}

/* These return false if the call is to fail. */
static bool goes_ahead(enum file_verdict verdict)
{
    if (verdict == FILE_ABANDONED)
        errno = ECANCELED;
    return verdict != FILE_ABANDONED;
}

static bool before_input(int file)
{
    return goes_ahead(
        await_files((struct file_wait){SITE_INPUT, &(struct pollfd){file, POLLIN, 0}, 1, -1, true}));
}

/* Updates how long the real call is to wait. */
static bool before_poll(struct pollfd *files, size_t count, int *millis)
{
    enum file_verdict verdict = await_files((struct file_wait){SITE_INPUT, files, count, *millis, false});

    if (verdict == FILE_EXPIRED)
        *millis = 0;
    return goes_ahead(verdict);
}

static bool before_output(void)
{
    struct jvm_thread *thread = thread_active();

    if (thread)
        agent.mode->event(thread, site_point(SITE_IO), (struct subject){0});
    return true;
}

/* All in one event, since how much one call takes depends on who is reading. */
static ssize_t write_standard_output(struct jvm_thread *thread, const char *bytes, size_t size)
{
    size_t written = 0;

    if (thread)
        agent.mode->output(thread, bytes, size);
    if (output_is_dropped())
        return (ssize_t)size;
    while (written < size) {
        ssize_t count = write(STDOUT_FILENO, bytes + written, size - written);
        if (count < 0 && errno != EINTR)
            return written ? (ssize_t)written : count;
        written += count < 0 ? 0 : count;
    }
    return (ssize_t)written;
}

static enum file_verdict before_write(int file)
{
    enum file_verdict verdict =
        await_files((struct file_wait){SITE_PAUSE, &(struct pollfd){file, POLLOUT, 0}, 1, -1, true});

    before_output();
    return verdict;
}

/* TCP may hold a small write back for tens of milliseconds. Switching that off for a moment sends it. */
static ssize_t after_write(int file, ssize_t written)
{
    int sends_at_once = true;

    if (serial_flags.is_explored && written > 0 &&
        getsockopt(file, IPPROTO_TCP, TCP_NODELAY, &sends_at_once, &(socklen_t){sizeof(int)}) == 0 &&
        !sends_at_once) {
        setsockopt(file, IPPROTO_TCP, TCP_NODELAY, &(int){true}, sizeof(int));
        setsockopt(file, IPPROTO_TCP, TCP_NODELAY, &(int){false}, sizeof(int));
    }
    return written;
}

/* A blocking write takes everything, so it goes in pieces that cannot block, with other threads between. */
static ssize_t write_in_pieces(int file, const struct iovec *parts, int count, enum file_verdict verdict)
{
    ssize_t total = 0;

    for (const struct iovec *part = parts; part < parts + count; part++) {
        for (size_t done = 0; done < part->iov_len;) {
            size_t size = part->iov_len - done < SAFE_WRITE_SIZE ? part->iov_len - done : SAFE_WRITE_SIZE;
            ssize_t written = goes_ahead(total ? before_write(file) : verdict)
                                  ? after_write(file, write(file, (char *)part->iov_base + done, size))
                                  : -1;
            if (written <= 0)
                return total ? total : written;
            done += written;
            total += written;
        }
    }
    return total;
}

static ssize_t hooked_writev(int file, const struct iovec *parts, int count)
{
    if (!thread_active())
        return writev(file, parts, count);

    enum file_verdict verdict = before_write(file);
    if (verdict == FILE_CALL_AS_IS)
        return after_write(file, writev(file, parts, count));
    return write_in_pieces(file, parts, count, verdict);
}

static ssize_t hooked_write(int file, const void *bytes, size_t size)
{
    struct jvm_thread *thread = thread_active();

    if (file == STDOUT_FILENO && (thread || output_is_dropped()))
        return write_standard_output(thread, bytes, size);
    if (!thread || file == STDERR_FILENO)
        return write(file, bytes, size);
    return hooked_writev(file, &(struct iovec){(void *)bytes, size}, 1);
}

static int64_t or_errno(int64_t result)
{
    return result < 0 ? -errno : result;
}

static ssize_t receive(const struct reception *reception)
{
    int64_t result = agent.mode->receive(thread_current(), reception);

    if (result < 0)
        errno = (int)(-result & INT16_MAX);
    return result < 0 ? -1 : result;
}

static int64_t call_read(const struct reception *reception)
{
    return or_errno(read(reception->file.fd, reception->bytes, reception->size));
}

/* If it never comes, the watchdog reports that. */
ssize_t io_read_recorded(int file, void *bytes, size_t size, int64_t recorded)
{
    size_t wanted = (uint64_t)recorded < size ? (size_t)recorded : size;
    size_t done = 0;

    while (done < wanted) {
        ssize_t count = read(file, (char *)bytes + done, wanted - done);
        if (count > 0)
            done += count;
        else if (count < 0 && (errno == EAGAIN || errno == EINTR))
            poll(&(struct pollfd){file, POLLIN, 0}, 1, -1);
        else
            return done ? (ssize_t)done : count;
    }
    return (ssize_t)done;
}

static int64_t repeat_read(const struct reception *reception, int64_t recorded)
{
    return or_errno(io_read_recorded(reception->file.fd, reception->bytes, reception->size, recorded));
}

static ssize_t hooked_read(int file, void *bytes, size_t size)
{
    if (!thread_active())
        return read(file, bytes, size);
    if (!before_input(file))
        return -1;
    ssize_t count =
        receive(&(struct reception){call_read, repeat_read, {file, POLLIN, 0}, .bytes = bytes, .size = size});
    if (file == STDIN_FILENO && count > 0)
        outside_note(INPUT_STANDARD);
    return count;
}

/* The result is the file's events. */
static int64_t call_poll(const struct reception *reception)
{
    struct pollfd file = reception->file;

    return poll(&file, 1, reception->millis) < 0 ? -errno : file.revents;
}

static int64_t repeat_poll(const struct reception *reception, int64_t recorded)
{
    struct pollfd file = reception->file;

    poll(&file, 1, -1);
    return recorded;
}

static int hooked_poll(struct pollfd *files, nfds_t count, int millis)
{
    if (!before_poll(files, count, &millis))
        return -1;
    if (count != 1 || !thread_active())
        return poll(files, count, millis);

    ssize_t events = receive(&(struct reception){call_poll, repeat_poll, *files, .millis = millis});
    files->revents = (short)(events < 0 ? 0 : events);
    return events < 0 ? -1 : events > 0;
}

static bool before_child_ends(pid_t child)
{
    int file = thread_active() ? (int)syscall(SYS_pidfd_open, child, 0) : -1;
    int millis = file < 0 ? 0 : -1;

    outside_note(INPUT_CHILD_PROCESSES);
    bool waits = before_poll(&(struct pollfd){file, POLLIN, 0}, 1, &millis);
    if (file >= 0)
        close(file);
    return waits;
}

static int hooked_bind(int file, const struct sockaddr *address, socklen_t length)
{
    int result = bind(file, address, length);

    if (result == 0)
        outside_bound(file);
    return result;
}

static bool before_connect(const struct sockaddr *to, socklen_t length)
{
    outside_connecting(to, length);
    return before_output();
}

static int hooked_accept(int file, struct sockaddr *from, socklen_t *length)
{
    int accepted = before_input(file) ? accept(file, from, length) : -1;

    if (accepted >= 0)
        outside_accepted();
    return accepted;
}

static ssize_t hooked_recvfrom(int file, void *bytes, size_t size, int flags, struct sockaddr *from,
                               socklen_t *length)
{
    ssize_t count = before_input(file) ? recvfrom(file, bytes, size, flags, from, length) : -1;

    if (count >= 0 && from)
        outside_received_from(from, *length);
    return count;
}

static int hooked_getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                              struct addrinfo **found)
{
    if (name && strcmp(name, "localhost") != 0)
        outside_note(INPUT_NAME_LOOKUPS);
    return getaddrinfo(name, service, hints, found);
}

#define HOOK(before, type, name, parameters, arguments)                                                      \
    static type hooked_##name parameters                                                                     \
    {                                                                                                        \
        return (before) ? name arguments : -1;                                                               \
    }

/* clang-format off */
HOOK(before_output(), ssize_t, send, (int file, const void *bytes, size_t size, int flags), (file, bytes, size, flags))
HOOK(before_output(), ssize_t, sendto,
     (int file, const void *bytes, size_t size, int flags, const struct sockaddr *to, socklen_t length),
     (file, bytes, size, flags, to, length))
HOOK(before_output(), int, listen, (int file, int backlog), (file, backlog))
HOOK(before_connect(to, length), int, connect, (int file, const struct sockaddr *to, socklen_t length), (file, to, length))
HOOK(before_output(), int, shutdown, (int file, int how), (file, how))
HOOK(before_output(), int, dup2, (int from, int to), (from, to))
HOOK(before_output(), int, close, (int file), (file))
HOOK(before_output(), int, epoll_ctl, (int file, int action, int target, struct epoll_event *event),
     (file, action, target, event))

HOOK(before_input(file), ssize_t, readv, (int file, const struct iovec *parts, int count), (file, parts, count))
HOOK(before_input(file), ssize_t, recv, (int file, void *bytes, size_t size, int flags), (file, bytes, size, flags))
HOOK(before_poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, &millis), int, epoll_wait,
     (int file, struct epoll_event *events, int count, int millis), (file, events, count, millis))
HOOK(before_child_ends(child), pid_t, waitpid, (pid_t child, int *status, int options), (child, status, options))
HOOK(before_child_ends((pid_t)child), int, waitid, (idtype_t type, id_t child, siginfo_t *info, int options),
     (type, child, info, options))

#define IMPORT(name) {#name, hooked_##name, NULL}

static const struct import IMPORTS[] = {
    IMPORT(write), IMPORT(writev), IMPORT(send), IMPORT(sendto), IMPORT(listen), IMPORT(connect), IMPORT(shutdown),
    IMPORT(dup2), IMPORT(close), IMPORT(epoll_ctl), IMPORT(read), IMPORT(readv), IMPORT(recv), IMPORT(recvfrom),
    IMPORT(accept), IMPORT(poll), IMPORT(epoll_wait), IMPORT(waitpid), IMPORT(waitid), IMPORT(bind),
    IMPORT(getaddrinfo),
};
/* clang-format on */

static const struct import_table *const LAYERS[] = {
    &(struct import_table){IMPORTS, COUNT_OF(IMPORTS)},
    &repeated_socket_imports,
    /* The rest are for stored inputs. */
    &stored_file_imports,
    &stored_name_imports,
    &stored_socket_imports,
};

static void stack_layers(void)
{
    for (size_t upper = 1; upper < COUNT_OF(LAYERS); upper++)
        for (size_t lower = 0; lower < upper; lower++)
            imports_stack(LAYERS[upper], LAYERS[lower]);
}

static void hook_library(const struct library *library, const struct import_table *makers)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, stack_layers);
    for (size_t i = 0; i < (agent.has_inputs ? COUNT_OF(LAYERS) : LAYERS_WITHOUT_INPUTS); i++)
        library_redirect(library, LAYERS[i]);
    if (agent.has_inputs && makers)
        library_redirect(library, makers);
}

void io_hooks_install(const void *function)
{
    static const struct {
        const char *name;
        const struct import_table *makers;
    } LIBRARIES[] = {
        {"/libjava.so", NULL},
        {"/libnio.so", &stored_channel_imports},
        {"/libnet.so", &stored_plain_socket_imports},
        {"/libextnet.so", NULL},
    };
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool hooked[COUNT_OF(LIBRARIES)];
    struct library library;

    if (!library_find(function, &library))
        return;
    const char *name = strrchr(library.path, '/');
    pthread_mutex_lock(&lock);
    for (size_t i = 0; name && i < COUNT_OF(LIBRARIES); i++) {
        if (!hooked[i] && strcmp(name, LIBRARIES[i].name) == 0) {
            hook_library(&library, LIBRARIES[i].makers);
            hooked[i] = true;
        }
    }
    pthread_mutex_unlock(&lock);
}
