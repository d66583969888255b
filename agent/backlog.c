#include "agent/backlog.h"

#include "common/memory.h"
#include "common/tasks.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

struct piece {
    struct piece *next;
    size_t size;
    size_t sent;
    char bytes[];
};

struct backlog {
    struct backlog *next;
    /* A copy, so that the peer sees no end of file if the program closes its own. */
    int file;
    struct stat identity;
    struct piece *first;
    struct piece **end;
    bool shuts_down;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct backlog *backlogs;

/* By inode, since the program may have closed a descriptor and got its number again. */
static struct backlog *find(int file)
{
    struct stat identity;
    struct backlog *backlog = backlogs && fstat(file, &identity) == 0 ? backlogs : NULL;

    while (backlog &&
           (backlog->identity.st_ino != identity.st_ino || backlog->identity.st_dev != identity.st_dev))
        backlog = backlog->next;
    return backlog;
}

/* Gives up if the reader has gone. */
static void send_piece(int file, struct piece *piece)
{
    while (piece->sent < piece->size) {
        poll(&(struct pollfd){file, POLLOUT, 0}, 1, -1);
        ssize_t count = write(file, piece->bytes + piece->sent, piece->size - piece->sent);

        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return;
        piece->sent += MAX(count, 0);
    }
}

static void *drain(void *argument)
{
    struct backlog *backlog = argument;
    struct backlog **link = &backlogs;

    pthread_mutex_lock(&lock);
    for (struct piece *piece; (piece = backlog->first); free(piece)) {
        pthread_mutex_unlock(&lock);
        send_piece(backlog->file, piece);
        pthread_mutex_lock(&lock);
        backlog->first = piece->next;
    }
    while (*link != backlog)
        link = &(*link)->next;
    *link = backlog->next;
    if (backlog->shuts_down)
        shutdown(backlog->file, SHUT_WR);
    pthread_mutex_unlock(&lock);
    close(backlog->file);
    free(backlog);
    return NULL;
}

/* Its thread waits for the lock, and so finds the first piece in place. */
static struct backlog *begin(int file)
{
    struct backlog *backlog = memory_new(1, sizeof *backlog);

    backlog->file = fcntl(file, F_DUPFD_CLOEXEC, 0);
    fstat(file, &backlog->identity);
    backlog->end = &backlog->first;
    backlog->next = backlogs;
    task_start("reweave backlog", drain, backlog);
    return backlogs = backlog;
}

/* Returns false if the file has no backlog, and is not to get one. */
static bool enqueue(int file, struct piece *piece, bool may_begin)
{
    pthread_mutex_lock(&lock);
    struct backlog *backlog = find(file);

    if (!backlog && may_begin)
        backlog = begin(file);
    if (backlog) {
        *backlog->end = piece;
        backlog->end = &piece->next;
    }
    pthread_mutex_unlock(&lock);
    return backlog;
}

ssize_t backlog_write(int file, const struct iovec *parts, size_t size)
{
    struct piece *piece = memory_new(1, sizeof *piece + size);

    for (; piece->size < size; parts++) {
        size_t length = MIN(parts->iov_len, size - piece->size);

        memcpy(piece->bytes + piece->size, parts->iov_base, length);
        piece->size += length;
    }
    if (enqueue(file, piece, false))
        return (ssize_t)size;

    ssize_t count;
    do {
        count = write(file, piece->bytes + piece->sent, size - piece->sent);
        piece->sent += MAX(count, 0);
    } while (piece->sent < size && (count > 0 || (count < 0 && errno == EINTR)));
    if (count < 0 && errno == EAGAIN && enqueue(file, piece, true))
        return (ssize_t)size;
    free(piece);
    return count < 0 ? -1 : (ssize_t)size;
}

int backlog_shutdown(int file, int how)
{
    pthread_mutex_lock(&lock);
    struct backlog *backlog = how == SHUT_RD ? NULL : find(file);

    if (backlog)
        backlog->shuts_down = true;
    pthread_mutex_unlock(&lock);
    if (!backlog)
        return shutdown(file, how);
    return how == SHUT_RDWR ? shutdown(file, SHUT_RD) : 0;
}
