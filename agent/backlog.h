/*
 * A replay's writes to descriptors that do not block.
 *
 * Such a write must take as many bytes as it did in the recording, although the kernel's buffer may be
 * smaller now, and the reader's turn is still to come. So what does not fit waits here, and a thread of
 * the agent passes it on.
 */
#pragma once

#include <sys/types.h>
#include <sys/uio.h>

/* Takes the first `size` bytes of the parts. Returns that, or -1 with errno set if the file has failed. */
ssize_t backlog_write(int file, const struct iovec *parts, size_t size);

/* Calls shutdown(), at once or when the socket's last byte has gone. */
int backlog_shutdown(int file, int how);
