#include "agent/stack.h"

#include "agent/class_hook.h"
#include "agent/jni_util.h"
#include "agent/test_hooks.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    CALLER_FRAMES = 12,
    PRINTED_FRAMES = 48
};

bool stack_is_bridge(const char *class_name)
{
    static const char PREFIX[] = "java/lang/SyncPoint";

    return strncmp(class_name, PREFIX, sizeof PREFIX - 1) == 0;
}

/* Only a hidden class has a dot in its name, except on JDK 11. Java leaves its frames out too. */
static bool is_hidden(const char *class_name)
{
    return strchr(class_name, '.') || strstr(class_name, "$$Lambda$");
}

bool stack_shows_class(const char *class_name)
{
    return !stack_is_bridge(class_name) && !is_hidden(class_name);
}

jclass stack_caller(JNIEnv *env, const char *skip)
{
    jvmtiEnv *jvmti = agent.jvmti;
    jvmtiFrameInfo frames[CALLER_FRAMES];
    jint count = 0;

    (*jvmti)->GetStackTrace(jvmti, NULL, 0, CALLER_FRAMES, frames, &count);
    for (jint i = 0; i < count; i++) {
        jclass class;
        if ((*jvmti)->GetMethodDeclaringClass(jvmti, frames[i].method, &class) != JVMTI_ERROR_NONE)
            return NULL;
        char *name = jni_class_name(class);
        bool skipped = stack_is_bridge(name) || strcmp(name, skip) == 0;
        free(name);
        if (!skipped)
            return class;
        (*env)->DeleteLocalRef(env, class);
    }
    return NULL;
}

jint stack_line_of(const jvmtiFrameInfo *frame)
{
    jvmtiLineNumberEntry *lines;
    jint count;
    jvmtiLineNumberEntry best = {.start_location = -1};

    if ((*agent.jvmti)->GetLineNumberTable(agent.jvmti, frame->method, &count, &lines) != JVMTI_ERROR_NONE)
        return 0;
    for (jint i = 0; i < count; i++) {
        if (lines[i].start_location <= frame->location && lines[i].start_location > best.start_location)
            best = lines[i];
    }
    /* Under a debugger, the hooks at a method's entry have no line. */
    if (count && best.start_location < 0 && frame->location >= 0)
        best = lines[0];
    jni_release(lines);
    return best.line_number;
}

static void print_place(const jvmtiFrameInfo *frame, jclass class, FILE *out)
{
    char *file;

    if (frame->location < 0) {
        fputs("Native Method", out);
    } else if ((*agent.jvmti)->GetSourceFileName(agent.jvmti, class, &file) != JVMTI_ERROR_NONE) {
        fputs("Unknown Source", out);
    } else {
        jint line = stack_line_of(frame);
        fputs(file, out);
        if (line)
            fprintf(out, ":%d", line);
        jni_release(file);
    }
}

static void print_frame(JNIEnv *env, const jvmtiFrameInfo *frame, const char *before, const char *after,
                        FILE *out)
{
    jvmtiEnv *jvmti = agent.jvmti;
    jclass class;
    char *method;

    if ((*jvmti)->GetMethodDeclaringClass(jvmti, frame->method, &class) != JVMTI_ERROR_NONE ||
        (*jvmti)->GetMethodName(jvmti, frame->method, &method, NULL, NULL) != JVMTI_ERROR_NONE)
        return;

    char *name = jni_class_name(class);
    if (stack_shows_class(name)) {
        fprintf(out, "%s%s.%s(", before, class_name_to_dotted(name), method);
        print_place(frame, class, out);
        fprintf(out, ")%s", after);
    }
    free(name);
    jni_release(method);
    (*env)->DeleteLocalRef(env, class);
}

bool stack_is_program_class(JNIEnv *env, jclass class)
{
    char *name = jni_class_name(class);
    jobject loader = NULL;

    (*agent.jvmti)->GetClassLoader(agent.jvmti, class, &loader);
    bool is_program = !is_hidden(name) && !class_hook_is_jdk(class_hook_loader_id(env, loader), name);
    free(name);
    (*env)->DeleteLocalRef(env, loader);
    return is_program;
}

static bool is_program_frame(JNIEnv *env, const jvmtiFrameInfo *frame)
{
    jclass class;

    if ((*agent.jvmti)->GetMethodDeclaringClass(agent.jvmti, frame->method, &class) != JVMTI_ERROR_NONE)
        return false;
    bool is_program = stack_is_program_class(env, class);
    (*env)->DeleteLocalRef(env, class);
    return is_program;
}

void stack_print_program_frame(JNIEnv *env, FILE *out)
{
    jvmtiFrameInfo frames[PRINTED_FRAMES];
    jint count = 0;

    (*agent.jvmti)->GetStackTrace(agent.jvmti, NULL, 0, PRINTED_FRAMES, frames, &count);
    for (jint i = 0; i < count; i++) {
        if (is_program_frame(env, &frames[i])) {
            print_frame(env, &frames[i], " at ", "", out);
            return;
        }
    }
}

/* How a test came to be called takes dozens of frames, and explains nothing. */
static jint without_framework(JNIEnv *env, const jvmtiFrameInfo *frames, jint count)
{
    jint kept = count;

    while (kept > 0 && !is_program_frame(env, &frames[kept - 1]))
        kept--;
    return kept ? kept : count;
}

void stack_print(JNIEnv *env, jthread thread, FILE *out)
{
    jvmtiFrameInfo frames[PRINTED_FRAMES];
    jint count = 0;

    (*agent.jvmti)->GetStackTrace(agent.jvmti, thread, 0, PRINTED_FRAMES, frames, &count);
    jint shown = test_hooks_report()->has_begun ? without_framework(env, frames, count) : count;

    for (jint i = 0; i < shown; i++)
        print_frame(env, &frames[i], "    at ", "\n", out);
    if (shown < count || count == PRINTED_FRAMES)
        fputs("    ...\n", out);
}

char *stack_text(JNIEnv *env, jthread thread)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    if (!out)
        return memory_string("");
    stack_print(env, thread, out);
    fclose(out);
    return text;
}
