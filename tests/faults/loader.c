/* The faults of the command. */
#include "tests/faults/fault.h"

#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

struct bpf_map;
struct ring_buffer;

int __real_bpf_map__set_max_entries(struct bpf_map *map, uint32_t size);
int __real_ring_buffer__consume(struct ring_buffer *ring);
int __real_stat(const char *path, struct stat *status);

int __wrap_bpf_map__set_max_entries(struct bpf_map *map, uint32_t size)
{
    return __real_bpf_map__set_max_entries(map, fault_is(FAULT_OVERFLOW) ? (uint32_t)getpagesize() : size);
}

int __wrap_ring_buffer__consume(struct ring_buffer *ring)
{
    bool is_reader_thread = gettid() != getpid();

    return fault_is(FAULT_OVERFLOW) && is_reader_thread ? 0 : __real_ring_buffer__consume(ring);
}

int __wrap_stat(const char *path, struct stat *status)
{
    int result = __real_stat(path, status);

    if (result == 0 && fault_is(FAULT_NO_MATCH) && strcmp(path, "/proc/self/ns/pid") == 0)
        status->st_ino = 0;
    return result;
}
