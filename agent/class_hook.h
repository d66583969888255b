/* Passes every class that the JVM defines through the rewriter. */
#pragma once

#include "agent/agent.h"

/* From Agent_OnLoad. */
void class_hook_load(void);

/* JVMTI's ClassFileLoadHook event. */
void JNICALL class_hook_on_load(jvmtiEnv *jvmti, JNIEnv *env, jclass redefined, jobject loader,
                                const char *name, jobject domain, jint size, const unsigned char *bytes,
                                jint *new_size, unsigned char **new_bytes);

/* Returns a hidden class's rewritten bytes, or NULL if it stays as it is. */
jbyteArray class_hook_hidden(JNIEnv *env, jobject loader, jstring name, jbyteArray bytes, jint offset,
                             jint size);
jbyteArray class_hook_anonymous(JNIEnv *env, jclass host, jbyteArray bytes);

/* A number for a class loader, the same each time. */
uint64_t class_hook_loader_id(JNIEnv *env, jobject loader);
bool class_hook_is_jdk(uint64_t loader, const char *name);
