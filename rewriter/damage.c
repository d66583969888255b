#include "rewriter/damage.h"

#include <stdarg.h>
#include <stdio.h>

bool damage_note(struct damage *damage, const char *format, ...)
{
    va_list args;

    if (damage->found)
        return false;
    damage->found = true;
    va_start(args, format);
    vsnprintf(damage->cause.message, sizeof damage->cause.message, format, args);
    va_end(args);
    return false;
}
