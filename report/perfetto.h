/* A timeline, and the kernel's spans, as a trace for Perfetto. It is streamed, so a run may be of any length.
 */
#pragma once

#include "report/view_input.h"

bool perfetto_write(FILE *out, const struct view_input *input, struct error *error);
