/* The story in a page: the terminal's lines, and at a standstill the waits and holds that make it one. */
#pragma once

#include "report/view_input.h"
#include "story/story.h"

/* `failure` becomes the index of the step that failed, or 0 if no one step did. */
bool story_data_write(struct json *json, const struct view_input *input, uint64_t *failure,
                      struct error *error);
