/*
 * The one way to report a failure: a function that can fail returns false (or NULL) and fills a
 * struct error. The message says what happened, to which file or thread, and what to do next.
 */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

struct error {
    char message[1024];
};

/* For a function whose last parameters are `format, ...`. Only a macro can reach those. */
#define ERROR_SET_FROM_ARGUMENTS(error, format)                                                              \
    do {                                                                                                     \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        vsnprintf((error)->message, sizeof(error)->message, format, arguments);                              \
        va_end(arguments);                                                                                   \
    } while (0)

/* Fills in the message and returns false, so that a failure is one statement. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts "context: " in front of the message and returns false. */
bool error_prefix(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
