#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(struct error *error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(error->message, sizeof error->message, format, args);
    va_end(args);
    return false;
}

bool error_prefix(struct error *error, const char *format, ...)
{
    struct error cause = *error;
    struct error context;
    va_list args;

    va_start(args, format);
    vsnprintf(context.message, sizeof context.message, format, args);
    va_end(args);
    return error_set(error, "%s: %s", context.message, cause.message);
}
