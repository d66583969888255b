/* Finds the choice that someone most likely meant. */
#pragma once

#include "common/string_list.h"

#include <stdbool.h>

/* True if two names differ at most in letter case, and in `_` for `-`. */
bool spelling_is_same(const char *name, const char *other);

/* The choice that needs the fewest edits, for its length, to become the word. There must be one. */
const char *spelling_nearest(const char *word, const struct string_list *choices);
