/*
 * The process's limit on file sizes (ulimit -f). The kernel answers a write past it with SIGXFSZ,
 * which kills by default, and a library may not change how its host handles signals. So ask first.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* True if a file may grow to this size. Otherwise sets errno to EFBIG. */
bool file_limit_allows(uint64_t size);
