/* Small conveniences over JNI and JVMTI. */
#pragma once

#include "agent/agent.h"

/* Members of the JDK that the agent cannot work without: if one is missing, it refuses the JVM. */
jclass jni_class(JNIEnv *env, const char *name);
jfieldID jni_field(JNIEnv *env, jclass class, const char *name, const char *descriptor);
jmethodID jni_method(JNIEnv *env, jclass class, const char *name, const char *descriptor);
jmethodID jni_static_method(JNIEnv *env, jclass class, const char *name, const char *descriptor);

/* The functions that return strings give "" for null, and the caller frees what they return. */
char *jni_string(JNIEnv *env, jstring string);

/* With slashes, as in a class file. */
char *jni_class_name(jclass class);

/* With dots, as users know it. */
char *jni_object_class_name(JNIEnv *env, jobject object);
char *jni_system_property(const char *name);

/* Its class's name, then its message if it has one. */
char *jni_describe_exception(JNIEnv *env, jthrowable exception);

/* Deletes the local reference that it is given. */
jclass jni_superclass(JNIEnv *env, jclass class);

/* Lets the current frame have this many local references and a few more, which only -Xcheck:jni cares about.
 */
void jni_allow_references(JNIEnv *env, jint count);

/* All live platform threads, in a new local frame. Unless it gives NULL, the caller releases and pops. */
jthread *jni_push_all_threads(JNIEnv *env, jint *count);

/* Frees what JVMTI allocated. */
void jni_release(void *memory);

/* Clears any pending exception, and says whether there was one. */
bool jni_clear_exception(JNIEnv *env);

/* Few JNI functions may be called with an exception pending. These put it aside meanwhile. */
jthrowable jni_suspend_exception(JNIEnv *env);
void jni_resume_exception(JNIEnv *env, jthrowable exception);

static inline void *jni_pointer(jlong address)
{
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}
