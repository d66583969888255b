/*
 * Hooks at a method's entry and exits. Outermost are those of entry and return rules. Inside them
 * stands at most one wrap, which is undone on every way out: the monitor of a synchronized method,
 * a muted region, or the marks of a class's initialiser.
 */
#pragma once

#include "rewriter/hooks.h"

/* Chooses the wrap, and plans the prologue and the handlers. It comes ahead of all other planners. */
void hook_entry(struct hooked_method *method);

void hook_return(struct hooked_method *method, uint32_t index);
