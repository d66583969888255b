/*
 * The memory through which the threads of a parallel run agree on a serial order.
 *
 * A thread's run is cut into turns, each with a ticket from one counter. The schedule claims that
 * running whole turns in ticket order gives the same result as the parallel run did. That holds if
 * each event conflicts only with earlier events of turns that have lower tickets. So a thread keeps
 * its turn for as long as that is true, and takes a new ticket when it is not. Nothing else is logged.
 *
 * Locations map to stripes; sharing one costs turns but never correctness.
 *
 *  - A memory stripe holds the ticket of its last write, a bit for each slot whose threads have read
 *    it since; or else just a lock. A reader needs the write to be no later than its own turn, and its slot's
 *    bit set. A writer locks, and needs the same of the write and of those slots' latest tickets.
 *  - A monitor stripe holds the latest ticket under which one of its monitors was released.
 *  - No event may join a turn below the floor. Raising it orders what has no stripe, such as the end
 *    of a class's initialisation.
 *
 * The bridge checks all this in bytecode (SyncPointStripes.java), and calls the recorder only for a
 * new turn. Tickets are stored as "turn words", above a stripe's low bits and with those bits set, so
 * that one comparison orders a turn against a stripe.
 */
#pragma once

#include <stdalign.h>
#include <stdint.h>

enum {
    ORDER_SLOTS = 24,
    ORDER_TICKET_SHIFT = ORDER_SLOTS + 1,
    ORDER_GROUPS = 16,
    ORDER_MEMORY_STRIPES = ORDER_GROUPS << 12,
    ORDER_MONITOR_STRIPES = ORDER_GROUPS << 10,
    ORDER_CACHE_LINE = 64,
};

/* A floor that no turn reaches: the recording has stopped. */
#define ORDER_STOPPED ((uint64_t)INT64_MAX)

struct order {
    /* Processors fetch cache lines in pairs, and every event reads the floor. */
    alignas(2 * ORDER_CACHE_LINE) _Atomic uint64_t floor;
    alignas(2 * ORDER_CACHE_LINE) _Atomic uint64_t last_ticket;
    alignas(2 * ORDER_CACHE_LINE) struct order_slot {
        alignas(ORDER_CACHE_LINE) _Atomic uint64_t latest_turn;
    } slots[ORDER_SLOTS];
    alignas(2048) _Atomic uint64_t memory[ORDER_MEMORY_STRIPES];
    _Atomic uint64_t monitors[ORDER_MONITOR_STRIPES];
};

static inline uint64_t order_turn_word(uint64_t ticket)
{
    return ((ticket + 1) << ORDER_TICKET_SHIFT) - 1;
}

static inline uint64_t order_reader_bit(unsigned slot)
{
    return UINT64_C(2) << slot;
}
