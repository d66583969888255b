/*
 * The environment as a stored input. The program sees the stored one through System.getenv, while the
 * process keeps its own: a schedule never sets the environment of a JVM.
 */
#pragma once

#include "common/string_list.h"

#include <jni.h>

/* Lists this process's variables for a manifest, as NAME=VALUE. The program will see them as they are now. */
void environment_capture(struct string_list *stored);

/* The program will see these in place of the process's. The list must outlive the JVM. */
void environment_substitute(const struct string_list *stored);

/* Stands in for the native ProcessEnvironment.environ, which is `real`. */
jobjectArray environment_for_program(JNIEnv *env, jclass class, jobjectArray (*real)(JNIEnv *, jclass));
