/* Tells a search that a capture steers where the program takes its locks; see common/hunches.h. */
#pragma once

#include "explorer/steering.h"

/* NULL if there are no hunches. Only the holder of the token uses the result. */
struct steering *lock_places_steering(const struct hunches *hunches);
