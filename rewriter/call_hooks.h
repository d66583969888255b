/*
 * Hooks on calls: Unsafe's accesses, and the calls that rules name. They stand in the caller
 * because the JIT replaces these callees by code of its own.
 */
#pragma once

#include "rewriter/hooks.h"

void hook_invocation(struct hooked_method *method, uint32_t index);
