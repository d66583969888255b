/*
 * The journal's file, handed out as zeroed pieces of mapped memory that never move.
 *
 * The file grows a segment at a time. Disk space is reserved before a segment is mapped, because a
 * store to a page that the disk has no room for raises SIGBUS. Older segments stay mapped, but their
 * pages are given back to the page cache, so a long recording does not swell the process.
 *
 * It never fills the disk: the program may need that room, and converting the journal does.
 *
 * The caller serialises these calls.
 */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

struct journal_space;

/* Replaces a file left by an earlier run, but not one that is live. Holds the lock until closed. */
struct journal_space *journal_space_create(const char *path, struct error *error);
void journal_space_close(struct journal_space *space);

/* `size` is a multiple of JOURNAL_ALIGNMENT. Offsets only rise. */
void *journal_space_take(struct journal_space *space, size_t size, uint64_t *offset, struct error *error);

void journal_space_set_max_size(struct journal_space *space, uint64_t bytes);

uint64_t journal_space_size(const struct journal_space *space);
