/* Another process's side of stopping a recording: it sets a word in the header, which the recorder polls. */
#include "schedules/journal.h"

#include "common/clock.h"
#include "schedules/journal_layout.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define POLL_NANOS (5 * NANOS_PER_MILLI)

/* The recorder looks every few milliseconds, whatever the JVM is doing, unless it is suspended. */
enum {
    PATIENCE_SECONDS = 10
};

static bool read_marks(int file, uint32_t *marks, struct error *error)
{
    struct journal_header header;

    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.magic, JOURNAL_MAGIC, sizeof header.magic) != 0 || header.version != JOURNAL_VERSION)
        return error_set(error, "it is not a journal of this version of reweave");
    *marks = header.marks;
    return true;
}

static bool await_cut(int file, const char *path, struct error *error)
{
    int64_t deadline = clock_nanos(CLOCK_MONOTONIC) + PATIENCE_SECONDS * NANOS_PER_SECOND;
    uint32_t marks = 0;

    while (read_marks(file, &marks, error)) {
        if (marks & JOURNAL_COMPLETE || !journal_is_live(path))
            return error_set(error, "its JVM has ended, so there is nothing to stop");
        if (marks & JOURNAL_CUT_SHORT)
            return true;
        if (clock_nanos(CLOCK_MONOTONIC) > deadline)
            return error_set(error, "its JVM does not answer; the recording will stop once it runs again");
        clock_sleep(POLL_NANOS);
    }
    return false;
}

static bool ask(int file, struct error *error)
{
    const uint32_t yes = true;

    return pwrite(file, &yes, sizeof yes, offsetof(struct journal_header, is_asked_to_stop)) == sizeof yes ||
           error_set(error, "%s", strerror(errno));
}

bool journal_stop(const char *path, struct error *error)
{
    int file = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

    if (file < 0)
        return error_set(error, "cannot open %s: %s", path, strerror(errno));
    bool stopped =
        read_marks(file, &(uint32_t){0}, error) && ask(file, error) && await_cut(file, path, error);

    close(file);
    return stopped || error_prefix(error, "%s", path);
}
