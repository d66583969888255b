/*
 * Guards ahead of the instructions that may initialise one of the program's classes (JVMS 5.5), so
 * that the serial scheduler learns of it before a thread can block inside the JVM.
 */
#pragma once

#include "rewriter/hooks.h"

/* For new, getstatic, putstatic and invokestatic. It comes ahead of the instruction's other hooks. */
void hook_class_use(struct hooked_method *method, uint32_t index);
