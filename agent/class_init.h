/*
 * Class initialisation while exploring, as in section 5.5 of the JVM specification.
 *
 * A guard before each use of a class makes the thread wait in the model, and not inside the JVM, while
 * another initialises it. In each later schedule of the same JVM, the first use zeroes the class's static
 * fields and runs its initialiser again. That is far cheaper than loading it anew, and keeps compiled code.
 *
 * Interfaces, whose fields must stay final, are initialised once. So are enums that hold nothing mutable,
 * if their initialiser takes no step and uses no other class of the program.
 */
#pragma once

#include "agent/mode.h"

void class_init_start(JNIEnv *env);

/* The mode's use_class. */
void class_init_guard(struct jvm_thread *thread, struct point point);

/* What a guard would do for this class, without an event. */
void class_init_ensure(struct jvm_thread *thread, jclass class);

/* To be told of each SITE_CLASS_INIT_BEGIN before its step, and of each SITE_CLASS_INIT_END after it. */
void class_init_entering(struct jvm_thread *thread, struct point point);
void class_init_leaving(struct jvm_thread *thread);

/* Whether a guard began the thread's innermost initialiser, so that the model knows its class. */
bool class_init_is_modelled(const struct jvm_thread *thread);

/* Whether the thread is in an initialiser that the JVM itself is running. */
bool class_init_is_real(const struct jvm_thread *thread);
