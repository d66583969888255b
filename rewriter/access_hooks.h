/*
 * Hooks on field and array accesses. The operands are copied on the stack and stay where they are,
 * so no frame changes, and the message for a null receiver still names where it came from.
 */
#pragma once

#include "rewriter/hooks.h"

void hook_field_access(struct hooked_method *method, uint32_t index);
void hook_element_access(struct hooked_method *method, uint32_t index);

/* Returns false, having done nothing, unless the call is a suspect. */
bool hook_collection_call(struct hooked_method *method, uint32_t index);
