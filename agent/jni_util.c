#include "agent/jni_util.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

static void *required(void *member, const char *name)
{
    if (!member)
        agent_fail("this JVM is not supported: its class library has no %s", name);
    return member;
}

jclass jni_class(JNIEnv *env, const char *name)
{
    return required((*env)->FindClass(env, name), name);
}

jfieldID jni_field(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return required((*env)->GetFieldID(env, class, name, descriptor), name);
}

jmethodID jni_method(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return required((*env)->GetMethodID(env, class, name, descriptor), name);
}

jmethodID jni_static_method(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    return required((*env)->GetStaticMethodID(env, class, name, descriptor), name);
}

char *jni_string(JNIEnv *env, jstring string)
{
    char *text = memory_new(string ? (*env)->GetStringUTFLength(env, string) + 1 : 1, 1);

    if (string)
        (*env)->GetStringUTFRegion(env, string, 0, (*env)->GetStringLength(env, string), text);
    return text;
}

char *jni_class_name(jclass class)
{
    char *signature;

    if ((*agent.jvmti)->GetClassSignature(agent.jvmti, class, &signature, NULL) != JVMTI_ERROR_NONE)
        return memory_string("");
    char *name = signature[0] == 'L' ? memory_format("%.*s", (int)strlen(signature) - 2, signature + 1)
                                     : memory_string(signature);
    jni_release(signature);
    return name;
}

char *jni_object_class_name(JNIEnv *env, jobject object)
{
    jclass class = (*env)->GetObjectClass(env, object);
    char *name = jni_class_name(class);

    (*env)->DeleteLocalRef(env, class);
    return class_name_to_dotted(name);
}

jclass jni_superclass(JNIEnv *env, jclass class)
{
    jclass superclass = (*env)->GetSuperclass(env, class);

    (*env)->DeleteLocalRef(env, class);
    return superclass;
}

char *jni_describe_exception(JNIEnv *env, jthrowable exception)
{
    /* The field, since getMessage() may be the program's own code. */
    jfieldID field =
        jni_field(env, jni_class(env, "java/lang/Throwable"), "detailMessage", "Ljava/lang/String;");
    char *message = jni_string(env, (*env)->GetObjectField(env, exception, field));
    char *class_name = jni_object_class_name(env, exception);
    char *description = memory_format("%s%s%s", class_name, *message ? ": " : "", message);

    free(class_name);
    free(message);
    return description;
}

char *jni_system_property(const char *name)
{
    char *value;

    if ((*agent.jvmti)->GetSystemProperty(agent.jvmti, name, &value) != JVMTI_ERROR_NONE)
        return memory_string("");
    char *copy = memory_string(value);
    jni_release(value);
    return copy;
}

void jni_allow_references(JNIEnv *env, jint count)
{
    enum {
        SPARE_REFERENCES = 32
    };

    if ((*env)->EnsureLocalCapacity(env, count + SPARE_REFERENCES) != JNI_OK)
        jni_clear_exception(env);
}

jthread *jni_push_all_threads(JNIEnv *env, jint *count)
{
    jthread *threads = NULL;

    if ((*env)->PushLocalFrame(env, 1) != JNI_OK)
        jni_clear_exception(env);
    else if ((*agent.jvmti)->GetAllThreads(agent.jvmti, count, &threads) == JVMTI_ERROR_NONE)
        jni_allow_references(env, *count);
    else
        (*env)->PopLocalFrame(env, NULL);
    return threads;
}

void jni_release(void *memory)
{
    (*agent.jvmti)->Deallocate(agent.jvmti, memory);
}

bool jni_clear_exception(JNIEnv *env)
{
    bool pending = (*env)->ExceptionCheck(env);

    if (pending)
        (*env)->ExceptionClear(env);
    return pending;
}

jthrowable jni_suspend_exception(JNIEnv *env)
{
    jthrowable exception = (*env)->ExceptionOccurred(env);

    if (exception)
        (*env)->ExceptionClear(env);
    return exception;
}

void jni_resume_exception(JNIEnv *env, jthrowable exception)
{
    if (exception)
        (*env)->Throw(env, exception);
}
