/*
 * The one way to report a failure: a function that can fail returns false (or NULL) and fills a
 * struct error. The message says what happened, to which file or thread, and what to do next.
 */
#pragma once

#include <stdbool.h>

struct error {
    char message[1024];
};

/* Fills in the message and returns false, so that a failure is one statement. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts "context: " in front of the message and returns false. */
bool error_prefix(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
