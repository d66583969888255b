#include "agent/embedded_class.h"

#include "agent/agent.h"

jclass embedded_class_define(JNIEnv *env, const jbyte *start, const jbyte *end,
                             const JNINativeMethod *natives, size_t count)
{
    jclass class = (*env)->DefineClass(env, NULL, NULL, start, (jsize)(end - start));

    if (!class)
        agent_fail("this JVM is not supported: it refused reweave's bridge class");
    if (count && (*env)->RegisterNatives(env, class, natives, (jint)count) != JNI_OK)
        agent_fail("this JVM is not supported: it refused the bridge's native methods");
    return class;
}
