/*
 * Steps, which only the option `chaos` makes: events in the program's own code, ahead of whatever could
 * depend on another thread. A recording may delay a thread there, and its replay then finds an event at
 * which to switch. Delays would make data races come out in ways that no turn explains, so the fields that
 * have a step are ordered too.
 *
 * All of this depends on the class file alone, so that a recording and its replay agree.
 */
#pragma once

#include "rewriter/hooks.h"

/* Adds a step to `out`, if the method is to have steps. */
void hook_step_at(struct hooked_method *method, struct writer *out, uint32_t index);

/* Gives the instruction a step if it uses a field that can change or another of the program's classes, or
 * calls into the JDK's shared classes. */
void hook_step(struct hooked_method *method, uint32_t index);
bool instruction_has_step(struct hooked_method *method, uint32_t index);
