/*
 * Standard input, devices and the kernel's own files are stored. Other files are read for real, and what
 * each read got is compared with the recorded hash.
 */
#include "agent/stored.h"

#include "agent/agent.h"
#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    CHANGED_FILES_SHOWN = 10,
    /* As preadv2() takes it. */
    CURRENT_POSITION = -1,
};

static bool is_the_kernels(int file)
{
    struct statfs system;

    return fstatfs(file, &system) == 0 &&
           (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC ||
            system.f_type == CGROUP_SUPER_MAGIC || system.f_type == CGROUP2_SUPER_MAGIC);
}

/* FLOW_NONE leaves the file to io_hooks.c, as it does a child's pipe. */
static enum stored_flow flow_of(int file)
{
    struct stat status;

    if (!stored_applies())
        return FLOW_NONE;
    if (file == STDIN_FILENO)
        return FLOW_IN;
    if (fstat(file, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISCHR(status.st_mode)))
        return FLOW_NONE;
    return S_ISCHR(status.st_mode) || (status.st_blocks == 0 && is_the_kernels(file)) ? FLOW_IN
                                                                                      : FLOW_FROM_FILE;
}

/* Reads no more than the recorded run did, since one of its threads may have been adding to the file. */
static ssize_t read_again(int file, const struct iovec *parts, int count, off64_t offset, size_t size)
{
    size_t done = 0;

    for (int i = 0; i < count && done < size; i++) {
        struct iovec part = {parts[i].iov_base,
                             parts[i].iov_len < size - done ? parts[i].iov_len : size - done};
        ssize_t got =
            preadv64v2(file, &part, 1, offset == CURRENT_POSITION ? offset : offset + (off64_t)done, 0);

        done += got < 0 ? 0 : got;
        if (got != (ssize_t)part.iov_len)
            break;
    }
    return (ssize_t)done;
}

static ssize_t read_parts(enum stored_flow flow, int file, const struct iovec *parts, int count,
                          off64_t offset)
{
    struct stored_call call = {"read", .flow = flow, .parts = parts, .part_count = count};
    ssize_t size = stored_result(IF_LIVE(preadv64v2(file, parts, count, offset, 0)));

    if (flow == FLOW_FROM_FILE && stored_is_replay() && size > 0)
        size = read_again(file, parts, count, offset, size);
    return stored_check(&call, size, file);
}

static typeof(read) *next_read = read;
static typeof(readv) *next_readv = readv;

static ssize_t hooked_read(int file, void *bytes, size_t size)
{
    enum stored_flow flow = flow_of(file);

    return flow ? read_parts(flow, file, &(struct iovec){bytes, size}, 1, CURRENT_POSITION)
                : next_read(file, bytes, size);
}

static ssize_t hooked_readv(int file, const struct iovec *parts, int count)
{
    enum stored_flow flow = flow_of(file);

    return flow ? read_parts(flow, file, parts, count, CURRENT_POSITION) : next_readv(file, parts, count);
}

static ssize_t hooked_pread(int file, void *bytes, size_t size, off64_t offset)
{
    enum stored_flow flow = offset < 0 ? FLOW_NONE : flow_of(file);

    return flow ? read_parts(flow, file, &(struct iovec){bytes, size}, 1, offset)
                : pread64(file, bytes, size, offset);
}

/*
 * Finding and opening. A file that has come, gone or changed its size may take the program elsewhere
 * before any read. An outcome is minus errno, or else the size of a regular file opened for reading, or 0.
 */

static int64_t readable_size(int file, int flags)
{
    struct stat status;

    return (flags & O_ACCMODE) != O_WRONLY && fstat(file, &status) == 0 && S_ISREG(status.st_mode)
               ? status.st_size
               : 0;
}

static const char *describe_change(int64_t recorded, int64_t actual)
{
    if (recorded >= 0 && actual >= 0)
        return "it has another size";
    if (recorded == -ENOENT)
        return "it did not exist then";
    return actual == -ENOENT ? "it is missing" : "it has other permissions or another type";
}

/* A replay makes the call after the event, and so after whatever the recorded call came after. */
static int64_t before_looking(void)
{
    return stored_is_replay() ? stored_number(0) : 0;
}

static int after_looking(const char *path, int64_t recorded, int result, int64_t size)
{
    static atomic_int changes;
    int saved_errno = errno;
    int64_t actual = result < 0 ? -errno : size;

    if (!stored_is_replay()) {
        stored_number(actual);
    } else if (actual != recorded) {
        agent.knows_cause = true;
        if (changes++ < CHANGED_FILES_SHOWN)
            agent_remark("%s has changed since the recording: %s", path, describe_change(recorded, actual));
    }
    errno = saved_errno;
    return result;
}

static int hooked_open(const char *path, int flags, mode_t mode)
{
    if (!stored_applies())
        return open64(path, flags, mode);
    int64_t recorded = before_looking();
    int file = open64(path, flags, mode);

    return after_looking(path, recorded, file, file < 0 ? 0 : readable_size(file, flags));
}

#define LOOKING_HOOK(name, parameters, call)                                                                 \
    static int hooked_##name parameters                                                                      \
    {                                                                                                        \
        if (!stored_applies())                                                                               \
            return call;                                                                                     \
        int64_t recorded = before_looking();                                                                 \
        return after_looking(path, recorded, call, 0);                                                       \
    }

LOOKING_HOOK(access, (const char *path, int mode), access(path, mode))
LOOKING_HOOK(stat, (const char *path, struct stat *status), stat(path, status))
LOOKING_HOOK(statx, (int folder, const char *path, int flags, unsigned mask, struct statx *status),
             statx(folder, path, flags, mask, status))

/* A fortified library passes the buffer's size too, which the JDK makes PATH_MAX. */
static char *hooked_realpath(const char *path, char *buffer)
{
    if (!stored_applies())
        return realpath(path, buffer);
    int64_t recorded = before_looking();
    char *resolved = realpath(path, buffer);

    after_looking(path, recorded, resolved ? 0 : -1, 0);
    return resolved;
}

/* What a JDK calls that was built for glibc before 2.33. On x86-64 every version has one layout. */
static int hooked_old_stat(int version, const char *path, struct stat *status)
{
    (void)version;
    return hooked_stat(path, status);
}

/* What a fortified library calls when it passes no mode. */
static int hooked_open_existing(const char *path, int flags)
{
    return hooked_open(path, flags, 0);
}

static const struct import IMPORTS[] = {
    HOOKED_IMPORT(read),
    HOOKED_IMPORT(readv),
    {"pread", hooked_pread, NULL},
    {"pread64", hooked_pread, NULL},
    {"access", hooked_access, NULL},
    {"stat", hooked_stat, NULL},
    {"stat64", hooked_stat, NULL},
    {"__xstat64", hooked_old_stat, NULL},
    {"statx", hooked_statx, NULL},
    {"realpath", hooked_realpath, NULL},
    {"__realpath_chk", hooked_realpath, NULL},
    {"open", hooked_open, NULL},
    {"open64", hooked_open, NULL},
    {"__open_2", hooked_open_existing, NULL},
    {"__open64_2", hooked_open_existing, NULL},
};

const struct import_table stored_file_imports = {IMPORTS, COUNT_OF(IMPORTS)};
