#include "agent/reflection.h"

#include "agent/class_hook.h"
#include "agent/jni_util.h"
#include "common/memory.h"
#include "common/string_list.h"
#include "common/table.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct changed_class {
    struct changed_method *methods;
    size_t count;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table classes;

static uint64_t key_of(uint64_t loader, const char *name)
{
    return XXH3_64bits_withSeed(name, strlen(name), loader);
}

void reflection_remember(uint64_t loader, struct rewrite_result *result)
{
    if (!result->changed_count)
        return;

    uint64_t key = key_of(loader, result->class_name);
    pthread_mutex_lock(&lock);
    /* A redefinition cannot change modifiers, so the first list stays right. */
    if (!table_get(&classes, key)) {
        struct changed_class *class = memory_new(1, sizeof *class);
        *class = (struct changed_class){result->changed, result->changed_count};
        table_put(&classes, key, class);
        result->changed = NULL;
        result->changed_count = 0;
    }
    pthread_mutex_unlock(&lock);
}

static const struct changed_class *changes_of(JNIEnv *env, jclass class)
{
    jobject loader;

    if ((*agent.jvmti)->GetClassLoader(agent.jvmti, class, &loader) != JVMTI_ERROR_NONE)
        return NULL;
    char *name = jni_class_name(class);
    uint64_t key = key_of(class_hook_loader_id(env, loader), name);
    free(name);

    pthread_mutex_lock(&lock);
    const struct changed_class *changes = table_get(&classes, key);
    pthread_mutex_unlock(&lock);
    return changes;
}

/* A Method as the JVM made it. Its jmethodID is no use, since asking for that initialises its class. */
struct declared {
    jsize index;
    char *name;
    char *descriptor;
};

struct method_fields {
    jfieldID name, parameters, result, modifiers;
};

static void add_type(JNIEnv *env, jclass type, struct string_list *parts)
{
    char *signature = NULL;

    (*agent.jvmti)->GetClassSignature(agent.jvmti, type, &signature, NULL);
    string_list_add(parts, signature ? signature : "");
    jni_release(signature);
    (*env)->DeleteLocalRef(env, type);
}

static char *descriptor_of(JNIEnv *env, const struct method_fields *fields, jobject method)
{
    jobjectArray parameters = (*env)->GetObjectField(env, method, fields->parameters);
    jsize count = (*env)->GetArrayLength(env, parameters);
    struct string_list parts = {0};

    string_list_add(&parts, "(");
    for (jsize i = 0; i < count; i++)
        add_type(env, (*env)->GetObjectArrayElement(env, parameters, i), &parts);
    string_list_add(&parts, ")");
    add_type(env, (*env)->GetObjectField(env, method, fields->result), &parts);
    char *descriptor = string_list_join(&parts, "");

    string_list_free(&parts);
    (*env)->DeleteLocalRef(env, parameters);
    return descriptor;
}

static struct declared describe(JNIEnv *env, const struct method_fields *fields, jobject method, jsize index)
{
    jstring name = (*env)->GetObjectField(env, method, fields->name);
    struct declared declared = {index, jni_string(env, name), descriptor_of(env, fields, method)};

    (*env)->DeleteLocalRef(env, name);
    return declared;
}

static void restore_modifiers(JNIEnv *env, const struct method_fields *fields,
                              const struct changed_class *changes, const struct declared *declared,
                              jobject method)
{
    for (size_t i = 0; changes && i < changes->count; i++) {
        const struct changed_method *changed = &changes->methods[i];
        if (strcmp(changed->name, declared->name) == 0 &&
            strcmp(changed->descriptor, declared->descriptor) == 0)
            (*env)->SetIntField(env, method, fields->modifiers, changed->original_flags);
    }
}

static int compare_methods(const void *one, const void *other)
{
    const struct declared *a = one, *b = other;
    int order = strcmp(a->name, b->name);

    return order ? order : strcmp(a->descriptor, b->descriptor);
}

static void declared_free(struct declared *declared)
{
    free(declared->name);
    free(declared->descriptor);
}

/* Returns how many of the methods are not the rewriter's own. */
static jsize list_originals(JNIEnv *env, jclass class, jclass type, jobjectArray methods,
                            struct declared *originals)
{
    const struct changed_class *changes = changes_of(env, class);
    struct method_fields fields = {
        jni_field(env, type, "name", "Ljava/lang/String;"),
        jni_field(env, type, "parameterTypes", "[Ljava/lang/Class;"),
        jni_field(env, type, "returnType", "Ljava/lang/Class;"),
        jni_field(env, type, "modifiers", "I"),
    };
    jsize kept = 0;

    for (jsize i = 0, count = (*env)->GetArrayLength(env, methods); i < count; i++) {
        jobject method = (*env)->GetObjectArrayElement(env, methods, i);
        struct declared declared = describe(env, &fields, method, i);

        restore_modifiers(env, &fields, changes, &declared, method);
        if (strncmp(declared.name, REWRITER_NATIVE_PREFIX, strlen(REWRITER_NATIVE_PREFIX)) != 0)
            originals[kept++] = declared;
        else
            declared_free(&declared);
        (*env)->DeleteLocalRef(env, method);
    }
    return kept;
}

jobjectArray reflection_repair(JNIEnv *env, jclass class, jobjectArray methods)
{
    jclass type = jni_class(env, "java/lang/reflect/Method");
    struct declared *originals =
        memory_new((size_t)(*env)->GetArrayLength(env, methods) + 1, sizeof *originals);
    jsize count = list_originals(env, class, type, methods, originals);
    jobjectArray sorted = (*env)->NewObjectArray(env, count, type, NULL);

    qsort(originals, (size_t)count, sizeof *originals, compare_methods);
    for (jsize i = 0; i < count; i++) {
        jobject method = sorted ? (*env)->GetObjectArrayElement(env, methods, originals[i].index) : NULL;

        if (method)
            (*env)->SetObjectArrayElement(env, sorted, i, method);
        (*env)->DeleteLocalRef(env, method);
        declared_free(&originals[i]);
    }
    free(originals);
    return sorted;
}
