/*
 * The page is a memfd, which the agent opens through the command's /proc/PID/fd. Unlike a temporary
 * file it needs no writable disk, and nothing is left behind when the command is killed.
 */
#include "common/status.h"

#include "common/file_limit.h"
#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The largest page size that Linux uses. */
enum {
    PAGE_ALIGNMENT = 64 * 1024
};

/* The shared page, and behind it private memory that the other process cannot overwrite. */
struct status_mapping {
    union {
        struct status_page page;
        char padding[(sizeof(struct status_page) / PAGE_ALIGNMENT + 1) * PAGE_ALIGNMENT];
    };
    /* The descriptor that keeps the path alive, or -1. */
    int fd;
};

static struct status_mapping *map_page(int fd)
{
    const int access = PROT_READ | PROT_WRITE;
    struct status_mapping *mapping = mmap(NULL, sizeof *mapping, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (mapping == MAP_FAILED)
        return NULL;
    if (mmap(mapping, sizeof mapping->page, access, MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED) {
        munmap(mapping, sizeof *mapping);
        return NULL;
    }
    mapping->fd = -1;
    return mapping;
}

struct status_page *status_create(char **path, struct error *error)
{
    /* Inside a PID namespace, /proc may know this process by another number than getpid() gives. */
    char pid[32] = "";
    if (readlink("/proc/self", pid, sizeof pid - 1) < 0) {
        error_set(error, "cannot read /proc/self: %s; reweave needs /proc to be mounted", strerror(errno));
        return NULL;
    }

    struct status_mapping *mapping = NULL;
    int fd = memfd_create("reweave-status", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && file_limit_allows(sizeof mapping->page) && ftruncate(fd, sizeof mapping->page) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0)
        mapping = map_page(fd);
    if (!mapping) {
        error_set(error, "cannot make the status page: %s", strerror(errno));
        if (fd >= 0)
            close(fd);
        return NULL;
    }
    mapping->fd = fd;
    *path = memory_format("/proc/%s/fd/%d", pid, fd);
    return &mapping->page;
}

struct status_page *status_map(const char *path, struct error *error)
{
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);
    if (fd < 0) {
        error_set(error, "cannot open the status page %s: %s", path, strerror(errno));
        return NULL;
    }

    struct status_mapping *mapping = NULL;
    struct stat file;
    if (fstat(fd, &file) != 0 || file.st_size != sizeof mapping->page)
        error_set(error, "%s is not a status page; the command and the agent must be of one version", path);
    else if (!(mapping = map_page(fd)))
        error_set(error, "cannot map the status page %s: %s", path, strerror(errno));
    close(fd);
    return mapping ? &mapping->page : NULL;
}

void status_unmap(struct status_page *page)
{
    struct status_mapping *mapping = (struct status_mapping *)page;

    if (!mapping)
        return;
    if (mapping->fd >= 0)
        close(mapping->fd);
    munmap(mapping, sizeof *mapping);
}
