/*
 * Namespaces of the test's own, in which nothing leads to another machine and a disk can be filled. Only
 * the loopback device exists there. It answers for SANDBOX_STRANGER, which is no interface's address, and
 * that is also the name server.
 */
#pragma once

#include <stdbool.h>

#define SANDBOX_OWN_ADDRESS "192.0.2.1"
#define SANDBOX_STRANGER "192.0.2.2"

/* Moves the whole process, for good. Skips the test where that is not allowed. */
void sandbox_enter(void **scratch);

/* How many packets have been sent in it. */
long sandbox_packets(void);

/* Makes the folder a disk of its own, of a size such as "1m". */
void sandbox_mount_disk(const char *folder, const char *size);
