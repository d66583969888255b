#include "common/capture_area.h"

#include <fcntl.h>

static struct flock byte_of(enum capture_side side)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = side, .l_len = 1};
}

bool capture_join(int file, enum capture_side side)
{
    struct flock lock = byte_of(side);

    return fcntl(file, F_OFD_SETLK, &lock) == 0;
}

bool capture_is_present(int file, enum capture_side side)
{
    struct flock lock = byte_of(side);

    return fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
