/*
 * Input and output, seen where the JDK's native libraries call libc, which varies less between JDKs
 * than their natives do.
 *
 * Whatever another thread could wait for, such as a write or a close, is an event. A call that can wait
 * is not, but the thread's next event begins a new turn. So data is sent before it is awaited.
 * How much a read or poll got is a value, and a replay waits for just that much. The bytes are not stored,
 * unless the hooks of stored.h lie on top of these. Those of repeated_sockets.h lie between.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Hooks the library that holds this function, if it is one of the JDK's and not yet hooked. */
void io_hooks_install(const void *function);

/* Waits for as many bytes as an earlier run read, and takes no more. Returns what read() would. */
ssize_t io_read_recorded(int file, void *bytes, size_t size, int64_t recorded);

/* Whether the program has started a process, or has had a peer other than itself. */
bool io_hooks_talk_to_outside(void);

/* The JVM is about to kill its threads. What they still write to standard output is lost, unless it is an
 * event. */
void io_hooks_drop_output(void);
