#include "schedules/journal_space.h"

#include "common/file_limit.h"
#include "common/memory.h"
#include "schedules/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    /* The largest page size that Linux uses, since a mapping begins on a page. */
    SEGMENT_UNIT = 64 * 1024,
    /* Segments double up to this. The kernel allows a process about 65,000 mappings. */
    LARGEST_SEGMENT = 8 * 1024 * 1024,
    /* How many older segments are swept each time that one is added. */
    SWEEP_SEGMENTS = 16,
    /* A conversion holds its schedule twice, and a schedule is smaller than its journal. */
    FREE_SPACE_FACTOR = 2,
};

struct segment {
    uint8_t *bytes;
    size_t size;
};

struct journal_space {
    int fd;
    uint64_t size;
    uint64_t max_size;
    /* What has not been handed out, at the end of the last segment. */
    size_t left;
    struct segment *segments;
    size_t count;
    size_t capacity;
    size_t sweep_position;
};

static bool claim_file(int fd, struct error *error)
{
    struct stat status;

    if (fstat(fd, &status) != 0)
        return error_set(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode) || status.st_uid != geteuid() || status.st_nlink > 1)
        return error_set(error, "something else has that name; remove it or record to another file");
    /* A file system without locks can still hold a journal. */
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_set(error,
                         "another process is using it; record to another file, or put %%p in the name");
    /* Likewise one without modes. */
    (void)fchmod(fd, S_IRUSR | S_IWUSR);
    return status.st_size == 0 || ftruncate(fd, 0) == 0 || error_set(error, "%s", strerror(errno));
}

struct journal_space *journal_space_create(const char *path, struct error *error)
{
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NOCTTY, S_IRUSR | S_IWUSR);

    if (fd < 0) {
        error_set(error, "%s", strerror(errno));
        return NULL;
    }
    if (!claim_file(fd, error)) {
        close(fd);
        return NULL;
    }

    struct journal_space *space = memory_new(1, sizeof *space);
    space->fd = fd;
    space->max_size = UINT64_MAX;
    return space;
}

void journal_space_close(struct journal_space *space)
{
    for (size_t i = 0; i < space->count; i++)
        munmap(space->segments[i].bytes, space->segments[i].size);
    close(space->fd);
    free(space->segments);
    free(space);
}

bool journal_is_live(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return false;

    bool is_live = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(fd);
    return is_live;
}

/* In a shared mapping this loses nothing: a thread that still writes there faults its page back in. */
static void release_pages(const struct segment *segment)
{
    madvise(segment->bytes, segment->size, MADV_DONTNEED);
}

/* Releases the segment that has just been used up, and in rotation some whose pages have come back. */
static void release_old_segments(struct journal_space *space)
{
    if (space->size < LARGEST_SEGMENT)
        return;
    release_pages(&space->segments[space->count - 1]);
    for (size_t i = 0; i < SWEEP_SEGMENTS && i + 1 < space->count; i++)
        release_pages(&space->segments[space->sweep_position++ % (space->count - 1)]);
}

static bool reserve(struct journal_space *space, size_t size)
{
    if (!file_limit_allows(space->size + size))
        return false;
    do
        errno = posix_fallocate(space->fd, (off_t)space->size, (off_t)size);
    while (errno == EINTR);
    return errno == 0;
}

/* A file system that gives no size has no limit. */
static bool leaves_room(const struct journal_space *space, size_t size)
{
    struct statvfs disk;

    return fstatvfs(space->fd, &disk) != 0 || disk.f_blocks == 0 ||
           disk.f_bavail * disk.f_frsize >= size + FREE_SPACE_FACTOR * (space->size + size);
}

static bool add_segment(struct journal_space *space, size_t size, struct error *error)
{
    if (space->size + size > space->max_size)
        return error_set(error, "it has reached its max-size");
    if (!leaves_room(space, size))
        return error_set(error, "the disk is nearly full");
    if (!reserve(space, size))
        return error_set(error, "%s", strerror(errno));
    uint8_t *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, space->fd, (off_t)space->size);
    if (bytes == MAP_FAILED)
        return error_set(error, "%s", strerror(errno));

    release_old_segments(space);
    space->segments =
        memory_grow(space->segments, &space->capacity, space->count + 1, sizeof *space->segments);
    space->segments[space->count++] = (struct segment){bytes, size};
    space->size += size;
    space->left = size;
    return true;
}

static bool grow(struct journal_space *space, size_t needed, struct error *error)
{
    size_t least = (needed + SEGMENT_UNIT - 1) / SEGMENT_UNIT * SEGMENT_UNIT;
    size_t wanted = space->size < LARGEST_SEGMENT ? space->size : LARGEST_SEGMENT;

    /* Near a limit, a smaller segment may still fit. */
    for (; wanted > least; wanted = wanted / 2 / SEGMENT_UNIT * SEGMENT_UNIT)
        if (add_segment(space, wanted, error))
            return true;
    return add_segment(space, least, error);
}

void *journal_space_take(struct journal_space *space, size_t size, uint64_t *offset, struct error *error)
{
    if (size > space->left && !grow(space, size, error))
        return NULL;

    const struct segment *last = &space->segments[space->count - 1];
    uint8_t *piece = last->bytes + last->size - space->left;
    *offset = space->size - space->left;
    space->left -= size;
    return piece;
}

void journal_space_set_max_size(struct journal_space *space, uint64_t bytes)
{
    space->max_size = bytes;
}

uint64_t journal_space_size(const struct journal_space *space)
{
    return space->size;
}
