/* Finds the field that a site accesses, as the JVM would, but without initialising any class. */
#pragma once

#include "agent/agent.h"

struct field {
    /* A local reference to the class that declares it. */
    jclass owner;
    int32_t offset;
    /* It is volatile, or the user asked for it to be treated so. */
    bool is_ordered;
};

void fields_start(JNIEnv *env, jclass bridge);

/* The caller is muted, and runs the site. `object` holds the field, unless it is static. */
bool field_find(JNIEnv *env, const struct site *site, jobject object, struct field *field);

/* Runs no Java code. `holder` is the object, or for a static field the class that declares it. May give NULL.
 */
jfieldID field_id(JNIEnv *env, const struct site *site, jobject holder);

/* The same as the next, for a name with dots and a given loader. */
jclass field_load_class(JNIEnv *env, jstring name, jobject loader);

/* The class that the code calling the bridge means by this name, or NULL. It is not initialised.
 * Only running out of stack or memory leaves an exception pending. */
jclass field_find_class(JNIEnv *env, const char *name);
