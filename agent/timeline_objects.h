/*
 * Java objects as a timeline's. An object is named when it is first seen, and a JVMTI tag keeps the name.
 * Callers take turns: these functions have no lock of their own.
 *
 * The field that names it is sought from the current thread's stack: among the fields of the objects in
 * its innermost frames, and the static fields of their classes.
 */
#pragma once

#include "agent/agent.h"
#include "timeline/writer.h"

/* Asks for the JVM's capabilities. Only Agent_OnLoad gets those without which some fields go unfound. */
bool timeline_objects_load(void);
void timeline_objects_start(JNIEnv *env, struct timeline_writer *opened);

/* Gives no object if it has not been named yet. */
struct timeline_object timeline_known_object(jobject object);

/* `stack` is the current thread's, or NULL to seek no field. */
struct timeline_object timeline_name_object(JNIEnv *env, jobject object, const struct timeline_frame *stack);

/*
 * The object that stands for a lock of java.util.concurrent, given the lock, one of its views or a
 * Condition. Any other object stands for itself. It is a new local reference.
 */
jobject timeline_lock_behind(JNIEnv *env, jobject object);

/* The receiver in one of the current thread's frames. A lock is named by what stands for it. */
struct timeline_object timeline_name_receiver(JNIEnv *env, const struct timeline_frame *called);
