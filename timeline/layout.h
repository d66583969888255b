/* The bytes of a timeline, which docs/format.md specifies. */
#pragma once

#include "schedules/varint.h"

enum timeline_item {
    ITEM_START,
    ITEM_END,
    ITEM_THREAD,
    ITEM_STEP,
    /* Each of these adds a row to its own table. */
    ITEM_PLACE,
    ITEM_FRAME,
    ITEM_LABEL,
    ITEM_TEXT,
    ITEM_TYPES
};

enum {
    /* The rows of each table, and the bytes of all rows and thread names together. */
    TIMELINE_ROWS = 1 << 20,
    TIMELINE_TABLE_BYTES = 32 << 20,
    /* A longer string is cut. */
    TIMELINE_STRING_BYTES = 4096,
    /* Frames that would make a stack deeper are left out. */
    TIMELINE_STACK_DEPTH = 1024,
};
