/*
 * What a schedule may hold. Each limit lies far above real use, and keeps a damaged or hostile file
 * from costing much time or memory. Writers obey them too, so whatever is written can be read.
 */
#pragma once

#include <stdint.h>

enum {
    LIMIT_THREADS = 1 << 20,
    /* The sites that records name, not all that were hooked. */
    LIMIT_SITES = 1 << 18,
    LIMIT_CLASSES = 1 << 18,
    LIMIT_EXCEPTIONS = 1 << 16,
    /* The items in a list of strings, such as the command. */
    LIMIT_LIST_ITEMS = 1 << 16,
    /* Twice the longest argument that Linux passes to a program. */
    LIMIT_STRING_BYTES = 256 << 10,
    LIMIT_MANIFEST_BYTES = 64 << 20,
    LIMIT_MANIFEST_DEPTH = 16,
    /* The keys of the manifest, or the columns of a table. */
    LIMIT_COLUMNS = 64,
    /* The YAML nodes within keys and columns that this version does not know. */
    LIMIT_SKIPPED_NODES = 1 << 21,
    /* One zstd frame of records, once decompressed. */
    LIMIT_BLOCK_BYTES = 4 << 20,
    /* The bytes of one record. Longer input takes several, so that it packs well into a journal's chunks. */
    LIMIT_PAYLOAD_BYTES = 4096,
    /* The kernel's spans: about as many as a timeline can show. */
    LIMIT_SPANS = 1 << 20,
    /* What is read of a zip to find and list its entries. */
    LIMIT_ZIP_CONTENTS_BYTES = 256 << 10,
};

/* Hours of the busiest program. */
#define LIMIT_RECORDS (UINT64_C(1) << 34)
