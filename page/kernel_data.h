/* The kernel's spans in a page. */
#pragma once

#include "report/json.h"
#include "report/view_input.h"

/* Writes nothing if the schedule has none. */
bool kernel_data_write(struct json *json, const struct view_input *input, struct error *error);
