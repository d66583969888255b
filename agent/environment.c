#include "agent/environment.h"

#include "agent/outside.h"
#include "common/memory.h"
#include "common/secrets.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct string_list *variables;

void environment_capture(struct string_list *stored)
{
    static struct string_list captured;

    for (char **variable = environ; *variable; variable++) {
        const char *equals = strchr(*variable, '=');

        /* The JDK skips these too. */
        if (!equals)
            continue;
        /* A variable such as JAVA_TOOL_OPTIONS is part of a command. */
        char *kept = strstr(equals, "-D") && secrets_found_in(equals + 1)
                         ? memory_format("%.*s=" SECRET_PLACEHOLDER, (int)(equals - *variable), *variable)
                         : memory_string(*variable);
        string_list_add(stored, kept);
        string_list_add(&captured, *variable);
        free(kept);
    }
    variables = &captured;
}

void environment_substitute(const struct string_list *stored)
{
    variables = stored;
}

static bool set_text(JNIEnv *env, jobjectArray texts, size_t index, const char *text, size_t length)
{
    jbyteArray bytes = (*env)->NewByteArray(env, (jsize)length);

    if (!bytes)
        return false;
    (*env)->SetByteArrayRegion(env, bytes, 0, (jsize)length, (const jbyte *)text);
    (*env)->SetObjectArrayElement(env, texts, (jsize)index, bytes);
    (*env)->DeleteLocalRef(env, bytes);
    return true;
}

/* The result has each name and then its value. */
jobjectArray environment_for_program(JNIEnv *env, jclass class, jobjectArray (*real)(JNIEnv *, jclass))
{
    if (!variables) {
        outside_note(INPUT_ENVIRONMENT);
        return real(env, class);
    }
    jclass type = (*env)->FindClass(env, "[B");
    jobjectArray texts = type ? (*env)->NewObjectArray(env, (jsize)(2 * variables->count), type, NULL) : NULL;

    for (size_t i = 0; texts && i < variables->count; i++) {
        const char *name = variables->items[i];
        size_t length = strcspn(name, "=");
        const char *value = name + length + (name[length] != '\0');

        if (!set_text(env, texts, 2 * i, name, length) ||
            !set_text(env, texts, 2 * i + 1, value, strlen(value)))
            return NULL;
    }
    return texts;
}
