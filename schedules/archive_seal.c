#include "schedules/archive.h"

#include "common/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    BUFFER_BYTES = 128 * 1024
};

static bool hash_file(int fd, uint64_t length, XXH64_state_t *state, char *buffer)
{
    for (uint64_t done = 0; done < length;) {
        ssize_t count =
            pread(fd, buffer, length - done < BUFFER_BYTES ? length - done : BUFFER_BYTES, (off_t)done);

        if (count < 0 && errno == EINTR)
            continue;
        if (count == 0)
            errno = ENODATA;
        if (count <= 0)
            return false;
        XXH64_update(state, buffer, (size_t)count);
        done += (uint64_t)count;
    }
    return true;
}

bool archive_seal(int fd, uint64_t length, char digits[SEAL_DIGITS + 1])
{
    XXH64_state_t *state = XXH64_createState();
    if (!state)
        return false;

    char *buffer = memory_new(BUFFER_BYTES, 1);
    XXH64_reset(state, 0);
    bool ok = hash_file(fd, length, state, buffer);
    snprintf(digits, SEAL_DIGITS + 1, "%016" PRIx64, (uint64_t)XXH64_digest(state));
    free(buffer);
    XXH64_freeState(state);
    return ok;
}
