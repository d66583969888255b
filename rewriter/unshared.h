/*
 * A constructor's accesses to its own object that no other thread can see yet, so that a recording need
 * not order them. This is decided from the one method, and so is the same in a replay.
 */
#pragma once

#include "rewriter/log_lines.h"

/*
 * By instruction, whether it is such a getfield or putfield. The constructor's code has been analysed.
 * `ignored` are the log lines that the recorded class did not have.
 */
const bool *unshared_find(const struct code *constructor, struct log_lines ignored);
