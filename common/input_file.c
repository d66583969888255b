#include "common/input_file.h"

#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool check_size(uint64_t size, struct error *error)
{
    return size <= INPUT_FILE_LIMIT ||
           error_set(error, "its size, %" PRIu64 " bytes, is over the limit of %d", size, INPUT_FILE_LIMIT);
}

static uint8_t *read_open_file(int fd, size_t *size, struct error *error)
{
    struct stat status;
    uint8_t *bytes;

    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        error_set(error, "not a regular file");
        return NULL;
    }
    if (!check_size(status.st_size, error))
        return NULL;

    bytes = memory_new(status.st_size + 1, 1);
    for (*size = 0; *size < (size_t)status.st_size;) {
        ssize_t count = read(fd, bytes + *size, status.st_size - *size);

        if (count > 0) {
            *size += count;
        } else if (count == 0 || errno != EINTR) {
            error_set(error, "%s", count ? strerror(errno) : "it changed while it was being read");
            free(bytes);
            return NULL;
        }
    }
    return bytes;
}

uint8_t *input_file_read(const char *path, size_t *size, struct error *error)
{
    /* Opening a pipe would otherwise wait for a writer. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    uint8_t *bytes;

    if (fd < 0) {
        error_set(error, "%s", strerror(errno));
        return NULL;
    }
    bytes = read_open_file(fd, size, error);
    close(fd);
    return bytes;
}

/* libzip compares the checksum when a read meets the end, so there is one read beyond the contents. */
static bool read_exactly(zip_file_t *file, uint8_t *bytes, size_t size, struct error *error)
{
    zip_int64_t count = zip_fread(file, bytes, size);
    uint8_t beyond;
    zip_int64_t excess = count < 0 ? count : zip_fread(file, &beyond, 1);

    if (excess < 0)
        return error_set(error, "the entry is damaged: %s", zip_file_strerror(file));
    if ((size_t)count != size || excess > 0)
        return error_set(error, "the entry is damaged: it does not hold the %zu bytes that it declares",
                         size);
    return true;
}

uint8_t *input_file_read_entry(zip_t *jar, uint64_t index, size_t *size, struct error *error)
{
    zip_file_t *file = NULL;
    zip_stat_t status;
    uint8_t *bytes = NULL;

    if (zip_stat_index(jar, index, 0, &status) == 0)
        file = zip_fopen_index(jar, index, 0);
    if (!file) {
        error_set(error, "the entry cannot be read: %s", zip_strerror(jar));
        return NULL;
    }
    if (check_size(status.size, error)) {
        *size = status.size;
        bytes = memory_new(*size + 1, 1);
        if (!read_exactly(file, bytes, *size, error)) {
            free(bytes);
            bytes = NULL;
        }
    }
    zip_fclose(file);
    return bytes;
}

/* Whoever unpacks the output may be on Windows, where a backslash separates folders too. */
bool input_file_leads_outside(const char *name)
{
    static const char separators[] = "/\\";

    if (strspn(name, separators) > 0)
        return true;
    while (*name) {
        size_t length = strcspn(name, separators);

        if (length == strlen("..") && strncmp(name, "..", length) == 0)
            return true;
        name += length;
        name += strspn(name, separators);
    }
    return false;
}
