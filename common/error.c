#include "common/error.h"

bool error_set(struct error *error, const char *format, ...)
{
    ERROR_SET_FROM_ARGUMENTS(error, format);
    return false;
}

bool error_prefix(struct error *error, const char *format, ...)
{
    struct error cause = *error;
    struct error context;

    ERROR_SET_FROM_ARGUMENTS(&context, format);
    return error_set(error, "%s: %s", context.message, cause.message);
}
