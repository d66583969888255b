/* Writes schedules from lists of records and compares them. Whatever goes wrong here fails the test. */
#pragma once

#include "schedules/schedule.h"
#include "tests/support/test.h"

#define VALUE(thread_index, count, at, result)                                                               \
    ((struct record){                                                                                        \
        .type = RECORD_VALUE, .thread = thread_index, .events = count, .site = at, .value = result})
#define PAYLOAD(thread_index, count, input, size)                                                            \
    ((struct record){.type = RECORD_VALUE,                                                                   \
                     .thread = thread_index,                                                                 \
                     .events = count,                                                                        \
                     .site = SITE_PAYLOAD,                                                                   \
                     .value = size,                                                                          \
                     .bytes = (const uint8_t *)(input)})
#define SWITCH(thread_index, count, at, to)                                                                  \
    ((struct record){.type = RECORD_SWITCH, .thread = thread_index, .events = count, .site = at, .next = to})

/* For a call that fills a variable named `error`. */
#define assert_works(call)                                                                                   \
    do {                                                                                                     \
        if (!(call))                                                                                         \
            fail_msg("%s", error.message);                                                                   \
    } while (0)

void records_write(const char *path, const struct manifest *manifest, const struct record *records,
                   size_t count);

/* Compares the members that apply to the records' type. */
void records_assert_equal(const struct record *actual, const struct record *expected);

/* Checks that the file is refused, in a message that names it and has `cause` in it. */
void records_assert_refused(const char *path, const char *cause);
