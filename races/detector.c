#include "races/detector.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

/* Threads beyond this many share clocks, and so count as one thread. */
enum {
    LANES = 256
};
enum {
    OBJECT_BITS = 14
};

/* A write is checked against this many readers' latest reads. */
enum {
    READERS = 2
};

#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

struct object_clock {
    uint32_t generation;
    uint32_t width;
    size_t capacity;
    uint32_t *times;
};

struct stamp {
    struct race_access access;
    /* Its thread's time. Zero for no access. */
    uint32_t time;
};

struct history {
    uint64_t location;
    uint32_t generation;
    struct stamp write;
    struct stamp reads[READERS];
};

struct race_detector {
    uint32_t generation;
    /* How many lanes are in use. */
    uint32_t width;
    unsigned location_bits;
    struct history *histories[RACE_TABLE_COUNT];
    struct object_clock objects[1 << OBJECT_BITS];
    /* How many of each lane's releases a lane has come after, counting its own. */
    uint32_t clocks[LANES][LANES];
};

struct race_detector *race_detector_new(unsigned location_bits)
{
    struct race_detector *detector = memory_new(1, sizeof *detector);

    detector->generation = 1;
    detector->location_bits = location_bits;
    for (size_t i = 0; i < RACE_TABLE_COUNT; i++)
        detector->histories[i] = memory_new((size_t)1 << location_bits, sizeof(struct history));
    return detector;
}

void race_detector_free(struct race_detector *detector)
{
    for (size_t i = 0; i < COUNT_OF(detector->objects); i++)
        free(detector->objects[i].times);
    for (size_t i = 0; i < RACE_TABLE_COUNT; i++)
        free(detector->histories[i]);
    free(detector);
}

void race_detector_reset(struct race_detector *detector)
{
    for (uint32_t lane = 0; lane < detector->width; lane++)
        memset(detector->clocks[lane], 0, detector->width * sizeof(uint32_t));
    detector->width = 0;
    detector->generation++;
}

static uint32_t *clock_of(struct race_detector *detector, uint32_t thread)
{
    uint32_t lane = thread % LANES;

    if (lane >= detector->width)
        detector->width = lane + 1;
    return detector->clocks[lane];
}

static size_t slot_of(uint64_t key, unsigned bits)
{
    return key * GOLDEN_RATIO >> (64 - bits);
}

static struct object_clock *object_clock(struct race_detector *detector, uint64_t object)
{
    struct object_clock *clock = &detector->objects[slot_of(object, OBJECT_BITS)];

    if (clock->generation != detector->generation) {
        clock->generation = detector->generation;
        clock->width = 0;
    }
    return clock;
}

static void join(uint32_t *into, const uint32_t *from, uint32_t width)
{
    for (uint32_t lane = 0; lane < width; lane++)
        into[lane] = from[lane] > into[lane] ? from[lane] : into[lane];
}

void race_release(struct race_detector *detector, uint32_t thread, uint64_t object)
{
    uint32_t *own = clock_of(detector, thread);
    struct object_clock *clock = object_clock(detector, object);

    own[thread % LANES]++;
    clock->times = memory_grow(clock->times, &clock->capacity, detector->width, sizeof *clock->times);
    memset(clock->times + clock->width, 0, (detector->width - clock->width) * sizeof *clock->times);
    clock->width = detector->width;
    join(clock->times, own, clock->width);
}

void race_acquire(struct race_detector *detector, uint32_t thread, uint64_t object)
{
    const struct object_clock *clock = object_clock(detector, object);

    join(clock_of(detector, thread), clock->times, clock->width);
}

/* An access is covered by its thread's next release. */
static bool is_unordered(const struct stamp *stamp, const uint32_t *clock, uint32_t thread)
{
    uint32_t lane = stamp->access.thread % LANES;

    return lane != thread % LANES && stamp->time > clock[lane];
}

static void note_read(struct history *history, struct stamp read)
{
    size_t older = 0;

    while (older < READERS - 1 && history->reads[older].access.thread != read.access.thread)
        older++;
    memmove(history->reads + 1, history->reads, older * sizeof read);
    history->reads[0] = read;
}

bool race_check(struct race_detector *detector, enum race_table table, uint64_t location, bool writes,
                struct race_access access, struct race_access *earlier)
{
    const uint32_t *clock = clock_of(detector, access.thread);
    struct history *history = &detector->histories[table][slot_of(location, detector->location_bits)];
    struct stamp stamp = {access, clock[access.thread % LANES] + 1};
    const struct stamp *rival = NULL;

    if (history->location != location || history->generation != detector->generation)
        *history = (struct history){.location = location, .generation = detector->generation};

    if (is_unordered(&history->write, clock, access.thread))
        rival = &history->write;
    for (size_t i = READERS; writes && i-- > 0;) {
        if (is_unordered(&history->reads[i], clock, access.thread))
            rival = &history->reads[i];
    }
    if (rival)
        *earlier = rival->access;

    if (writes) {
        history->write = stamp;
        memset(history->reads, 0, sizeof history->reads);
    } else {
        note_read(history, stamp);
    }
    return rival != NULL;
}
