/*
 * The first thing found wrong with a class file.
 *
 * Most of a class is checked only when it is needed. An accessor that meets bad data notes it here
 * and returns a harmless value, and the rewriter looks once after each method.
 */
#pragma once

#include "common/error.h"

struct damage {
    bool found;
    struct error cause;
};

/* Returns false, so that a failure is one statement. */
bool damage_note(struct damage *damage, const char *format, ...) __attribute__((format(printf, 2, 3)));
