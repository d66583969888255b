#include "agent/fields.h"

#include "agent/jni_util.h"
#include "agent/stack.h"
#include "common/memory.h"
#include "rewriter/patterns.h"

#include <classfile_constants.h>
#include <stdlib.h>
#include <string.h>

static jclass bridge_class;
static jclass class_class;
static jclass machine_error_class;
static jmethodID for_name;
static jmethodID offset_by_name;
static jmethodID offset_by_field;

void fields_start(JNIEnv *env, jclass bridge)
{
    bridge_class = bridge;
    class_class = (*env)->NewGlobalRef(env, jni_class(env, "java/lang/Class"));
    machine_error_class = (*env)->NewGlobalRef(env, jni_class(env, "java/lang/VirtualMachineError"));
    for_name = jni_static_method(env, class_class, "forName",
                                 "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;");
    offset_by_name = jni_static_method(env, bridge, "fieldOffset", "(Ljava/lang/Class;Ljava/lang/String;)J");
    offset_by_field = jni_static_method(env, bridge, "fieldOffset", "(Ljava/lang/reflect/Field;Z)J");
}

/* A hidden class has its address after the name by which it refers to itself. */
static bool has_name(jclass class, const char *wanted)
{
    char *name = jni_class_name(class);
    size_t length = strcspn(name, ".");
    bool same = length == strlen(wanted) && memcmp(name, wanted, length) == 0;

    free(name);
    return same;
}

jclass field_find_class(JNIEnv *env, const char *name)
{
    jclass caller = stack_caller(env, "");
    jobject loader;

    if (!caller || has_name(caller, name))
        return caller;
    if ((*agent.jvmti)->GetClassLoader(agent.jvmti, caller, &loader) != JVMTI_ERROR_NONE)
        return NULL;

    char *dotted = class_name_to_dotted(memory_string(name));
    jstring string = (*env)->NewStringUTF(env, dotted);
    free(dotted);
    return field_load_class(env, string, loader);
}

jclass field_load_class(JNIEnv *env, jstring name, jobject loader)
{
    jclass class =
        name ? (*env)->CallStaticObjectMethod(env, class_class, for_name, name, JNI_FALSE, loader) : NULL;
    jthrowable failure = jni_suspend_exception(env);
    if (failure && (*env)->IsInstanceOf(env, failure, machine_error_class))
        jni_resume_exception(env, failure);
    return failure ? NULL : class;
}

static jclass named_ancestor(JNIEnv *env, jobject object, const char *name)
{
    jclass class = (*env)->GetObjectClass(env, object);

    while (class && !has_name(class, name))
        class = jni_superclass(env, class);
    return class;
}

/* `namesakes` counts the class's fields of that name, of which an obfuscator may leave several. */
static jfieldID declared_field(jclass class, const struct site *site, int *namesakes)
{
    jvmtiEnv *jvmti = agent.jvmti;
    jfieldID *fields;
    jfieldID found = NULL;
    jint count;

    *namesakes = 0;
    if ((*jvmti)->GetClassFields(jvmti, class, &count, &fields) != JVMTI_ERROR_NONE)
        return NULL;
    for (jint i = 0; i < count; i++) {
        char *name;
        char *descriptor;
        if ((*jvmti)->GetFieldName(jvmti, class, fields[i], &name, &descriptor, NULL) != JVMTI_ERROR_NONE)
            continue;
        if (strcmp(name, site->member) == 0) {
            ++*namesakes;
            found = strcmp(descriptor, site->descriptor) == 0 ? fields[i] : found;
        }
        jni_release(name);
        jni_release(descriptor);
    }
    jni_release(fields);
    return found;
}

/* Asking by name loads no class, whereas a Field object needs the class of its type. */
static jlong offset_of(JNIEnv *env, jclass class, jfieldID id, const struct site *site, bool name_is_unique)
{
    jobject key = name_is_unique ? (*env)->NewStringUTF(env, site->member)
                                 : (*env)->ToReflectedField(env, class, id, site->is_static);

    if ((*env)->ExceptionCheck(env))
        return 0;
    if (name_is_unique)
        return (*env)->CallStaticLongMethod(env, bridge_class, offset_by_name, class, key);
    return (*env)->CallStaticLongMethod(env, bridge_class, offset_by_field, key, (jboolean)site->is_static);
}

static bool is_ordered(jclass class, jfieldID id, const char *member)
{
    jint modifiers = 0;
    char *owner = jni_class_name(class);

    (*agent.jvmti)->GetFieldModifiers(agent.jvmti, class, id, &modifiers);
    struct arena arena = {0};
    bool ordered =
        modifiers & JVM_ACC_VOLATILE ||
        (!(modifiers & JVM_ACC_FINAL) && patterns_match(&agent.rewriting.fields, owner, member, &arena));
    arena_free(&arena);
    free(owner);
    return ordered;
}

bool field_find(JNIEnv *env, const struct site *site, jobject object, struct field *field)
{
    jclass class =
        site->is_static ? field_find_class(env, site->owner) : named_ancestor(env, object, site->owner);

    /* Interfaces are passed over, since their fields are final. */
    for (; class; class = jni_superclass(env, class)) {
        int namesakes;
        jfieldID id = declared_field(class, site, &namesakes);
        if (id) {
            *field = (struct field){.owner = class, .is_ordered = is_ordered(class, id, site->member)};
            field->offset = (int32_t)offset_of(env, class, id, site, namesakes == 1);
            return !(*env)->ExceptionCheck(env);
        }
    }
    return false;
}

jfieldID field_id(JNIEnv *env, const struct site *site, jobject holder)
{
    jclass class =
        site->is_static ? (*env)->NewLocalRef(env, holder) : named_ancestor(env, holder, site->owner);
    jfieldID id = NULL;

    for (; class && !id; class = jni_superclass(env, class))
        id = declared_field(class, site, &(int){0});
    (*env)->DeleteLocalRef(env, class);
    return id;
}
