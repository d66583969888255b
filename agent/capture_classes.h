/*
 * Puts hooks into the classes of a running JVM, and takes them out again.
 *
 * Only classes that use a monitor or that a rule names are retransformed, and a few at a time, since the
 * JVM stops all threads for each batch.
 */
#pragma once

#include "agent/agent.h"
#include "common/capture_area.h"

/* Adds the callback for classes, which capture_classes_hook() enables. */
void capture_classes_subscribe(jvmtiEventCallbacks *callbacks);

/* Also hooks the classes that are loaded from now on. It stops early unless `goes_on` agrees. */
void capture_classes_hook(JNIEnv *env, struct capture_area *area, bool (*goes_on)(void));
void capture_classes_restore(JNIEnv *env, struct capture_area *area);
