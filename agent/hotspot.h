/*
 * What the agent needs of HotSpot beyond JVMTI and JNI. Each use is checked when the JVM starts, and
 * a JVM that fails a check is refused.
 */
#pragma once

#include "agent/agent.h"

/* Sets the JVM flags that the agent depends on, so that -agentpath alone is enough. */
void hotspot_set_flags(void);
bool hotspot_has_continuations(void);
bool hotspot_checks_jni(void);
void hotspot_set_processors(uint32_t count);
uint32_t hotspot_processors(void);

void hotspot_start(JNIEnv *env);

/* These return the object's identity hash, which is `offer` if it had none. Any thread may call them. */
jint hotspot_hash(JNIEnv *env, jobject object);
jint hotspot_offer_hash(JNIEnv *env, jobject object, jint offer);

bool hotspot_holds_lock(JNIEnv *env, jobject object);

/*
 * Lets go of a monitor that the current thread holds, as Object.wait does, and returns how often to
 * enter it again. A real wait would need another thread to take the monitor in order to end it.
 */
unsigned hotspot_release_monitor(JNIEnv *env, jobject object);
void hotspot_retake_monitor(JNIEnv *env, jobject object, unsigned count);

/* The address of one of the JVM's exported symbols, or NULL. */
void *hotspot_symbol(const char *name);
