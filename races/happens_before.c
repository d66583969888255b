#include "races/happens_before.h"

/* Things that threads synchronise on but that are no location. Locations are far larger numbers. */
enum {
    ALL_INPUT_AND_OUTPUT = 1,
    ALL_ENDS,
    FIRST_START
};

void happens_before_step(struct race_detector *detector, uint32_t thread, enum site_kind kind,
                         uint64_t location)
{
    switch (kind) {
    case SITE_MONITOR_ENTER:
    case SITE_READ:
    case SITE_WAKE:
    case SITE_THREAD_ALIVE:
    case SITE_THREAD_ENDED:
    case SITE_THREAD_STATE:
    case SITE_INTERRUPT_FLAG:
        race_acquire(detector, thread, location);
        break;
    case SITE_UPDATE:
        race_acquire(detector, thread, location);
        race_release(detector, thread, location);
        break;
    case SITE_THREAD_END:
        race_release(detector, thread, ALL_ENDS);
        race_release(detector, thread, location);
        break;
    case SITE_MONITOR_EXIT:
    case SITE_WRITE:
    case SITE_WAIT:
    case SITE_INTERRUPT:
    case SITE_UNPARK:
        race_release(detector, thread, location);
        break;
    case SITE_IO:
        race_release(detector, thread, ALL_INPUT_AND_OUTPUT);
        break;
    case SITE_INPUT:
        race_acquire(detector, thread, ALL_INPUT_AND_OUTPUT);
        break;
    default:
        break;
    }
}

void happens_before_start(struct race_detector *detector, uint32_t parent, uint32_t child)
{
    race_release(detector, parent, FIRST_START + (uint64_t)child);
}

void happens_before_begin(struct race_detector *detector, uint32_t thread, bool is_shutdown)
{
    race_acquire(detector, thread, is_shutdown ? ALL_ENDS : FIRST_START + (uint64_t)thread);
}
