/* The bridge's class files, which are built into the library. */
#pragma once

#include <jni.h>
#include <stddef.h>

#define EMBED_CLASS(name)                                                                                    \
    __asm__(".pushsection .rodata\n" #name "_start: .incbin \"java/lang/" #name ".class\"\n" #name           \
            "_end:\n.popsection");                                                                           \
    extern const jbyte name##_start[] __attribute__((visibility("hidden")));                                 \
    extern const jbyte name##_end[] __attribute__((visibility("hidden")))

/* Defines the class in java.base, and binds its natives. A JVM that will not is refused. */
#define DEFINE_EMBEDDED(env, name, natives, count)                                                           \
    embedded_class_define(env, name##_start, name##_end, natives, count)

jclass embedded_class_define(JNIEnv *env, const jbyte *start, const jbyte *end,
                             const JNINativeMethod *natives, size_t count);
