#include "agent/reflection.h"

#include "agent/class_hook.h"
#include "agent/jni_util.h"
#include "common/memory.h"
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

/* Returns false for a method that the rewriter added. */
static bool repair_method(JNIEnv *env, const struct changed_class *changes, jobject method)
{
    char *name;
    char *descriptor;

    if ((*agent.jvmti)
            ->GetMethodName(agent.jvmti, (*env)->FromReflectedMethod(env, method), &name, &descriptor, NULL))
        return true;
    for (size_t i = 0; i < changes->count; i++) {
        const struct changed_method *changed = &changes->methods[i];
        if (strcmp(changed->name, name) != 0 || strcmp(changed->descriptor, descriptor) != 0)
            continue;
        jclass type = (*env)->GetObjectClass(env, method);
        (*env)->SetIntField(env, method, jni_field(env, type, "modifiers", "I"), changed->original_flags);
        (*env)->DeleteLocalRef(env, type);
    }
    bool is_original = strncmp(name, REWRITER_NATIVE_PREFIX, strlen(REWRITER_NATIVE_PREFIX)) != 0;
    jni_release(name);
    jni_release(descriptor);
    return is_original;
}

static jobjectArray shorten(JNIEnv *env, jobjectArray methods, jsize count)
{
    jobjectArray shorter =
        (*env)->NewObjectArray(env, count, jni_class(env, "java/lang/reflect/Method"), NULL);

    for (jsize i = 0; shorter && i < count; i++) {
        jobject method = (*env)->GetObjectArrayElement(env, methods, i);
        (*env)->SetObjectArrayElement(env, shorter, i, method);
        (*env)->DeleteLocalRef(env, method);
    }
    return shorter;
}

jobjectArray reflection_repair(JNIEnv *env, jclass class, jobjectArray methods)
{
    const struct changed_class *changes = changes_of(env, class);

    if (!changes)
        return methods;

    jsize count = (*env)->GetArrayLength(env, methods);
    jsize kept = 0;
    for (jsize i = 0; i < count; i++) {
        jobject method = (*env)->GetObjectArrayElement(env, methods, i);
        if (repair_method(env, changes, method))
            (*env)->SetObjectArrayElement(env, methods, kept++, method);
        (*env)->DeleteLocalRef(env, method);
    }
    return kept == count ? methods : shorten(env, methods, kept);
}
