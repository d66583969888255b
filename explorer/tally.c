#include "explorer/tally.h"

#include "common/memory.h"

#include <stdlib.h>

/* Enough for a small program's schedule at a load where few keys collide. */
enum {
    FIRST_CAPACITY = 256
};

void tally_clear(struct tally *tally)
{
    tally->count = 0;
    /* Once the epoch wraps around, old slots would come back to life. */
    if (++tally->epoch == 0)
        tally_free(tally);
}

void tally_free(struct tally *tally)
{
    free(tally->slots);
    *tally = (struct tally){0};
}

void tally_grow(struct tally *tally)
{
    struct tally old = *tally;

    tally->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    tally->slots = memory_new(tally->capacity, sizeof *tally->slots);
    tally->epoch = old.epoch ? old.epoch : 1;
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].epoch == old.epoch)
            *tally_slot(tally, old.slots[i].key) = old.slots[i];
    }
    free(old.slots);
}
