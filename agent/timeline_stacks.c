#include "agent/timeline_stacks.h"

#include "agent/jni_util.h"
#include "agent/stack.h"
#include "common/memory.h"
#include "common/names.h"
#include "common/table.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    FRAMES = 48,
    /* Past this many stacks the cache starts again. */
    CACHED_STACKS = 1 << 18,
    LOCAL_REFERENCES = 16,
    /* Such as "com.shop". */
    HOME_PACKAGE_PARTS = 2,
};

static struct timeline_writer *writer;
/* These two are by the hash of JVMTI's frames. The third is by that of a class's name. */
static struct table stacks;
static struct table places;
static struct table origins;
/* Stands for NULL in those tables. */
static char nothing;

/* The first class of the program that a stack shows is the main class or the test, and so the user's. */
static char *home_path;
static char *home_package;

static struct {
    jmethodID get_domain;
    jfieldID domain;
    jfieldID code_source;
    jfieldID location;
    jfieldID path;
} ids;

void timeline_stacks_start(JNIEnv *env, struct timeline_writer *opened)
{
    jclass class = jni_class(env, "java/lang/Class");

    writer = opened;
    /* JDK 24 moved it from the JVM into a field. */
    ids.domain = (*env)->GetFieldID(env, class, "protectionDomain", "Ljava/security/ProtectionDomain;");
    if (jni_clear_exception(env))
        ids.get_domain = jni_method(env, class, "getProtectionDomain0", "()Ljava/security/ProtectionDomain;");
}

/* Origins */

static jobject field_of(JNIEnv *env, jobject object, const char *name, const char *descriptor, jfieldID *id)
{
    if (object && !*id)
        *id = jni_field(env, (*env)->GetObjectClass(env, object), name, descriptor);
    return object ? (*env)->GetObjectField(env, object, *id) : NULL;
}

/* Where the class was loaded from, without running any Java code. */
static char *path_of(JNIEnv *env, jclass class)
{
    jobject domain = ids.domain ? (*env)->GetObjectField(env, class, ids.domain)
                                : (*env)->CallObjectMethod(env, class, ids.get_domain);

    if (jni_clear_exception(env))
        domain = NULL;
    jobject source = field_of(env, domain, "codesource", "Ljava/security/CodeSource;", &ids.code_source);
    jobject url = field_of(env, source, "location", "Ljava/net/URL;", &ids.location);
    return jni_string(env, field_of(env, url, "path", "Ljava/lang/String;", &ids.path));
}

/* The start of the name up to a dot, or nothing if it has too few. */
static char *home_package_of(const char *name)
{
    const char *end = name;

    for (int i = 0; end && i < HOME_PACKAGE_PARTS; i++)
        end = strchr(end, '.') ? strchr(end, '.') + 1 : NULL;
    return memory_format("%.*s", end ? (int)(end - name) : 0, name);
}

/* A library comes in a jar, which is not that of the home class, and has other packages than that. */
static enum code_origin find_origin(JNIEnv *env, jclass class, const char *name)
{
    if (!stack_is_program_class(env, class))
        return CODE_JDK;

    char *path = path_of(env, class);
    if (!home_path) {
        home_path = memory_string(path);
        home_package = home_package_of(name);
    }
    bool is_jar = name_ends_with(path, ".jar") || name_ends_with(path, ".jar!/");
    bool is_home = strcmp(path, home_path) == 0 || (*home_package && name_starts_with(name, home_package));
    free(path);
    return is_jar && !is_home ? CODE_LIBRARY : CODE_USER;
}

/* `class` may be NULL, and is then sought. */
static enum code_origin origin_of(JNIEnv *env, jclass class, const char *name)
{
    static const enum code_origin ORIGINS[] = {CODE_JDK, CODE_LIBRARY, CODE_USER};
    uint64_t key = XXH3_64bits(name, strlen(name));
    const enum code_origin *origin = table_get(&origins, key);

    if (!origin) {
        class = class ? class : timeline_find_class(env, name);
        origin = &ORIGINS[class ? find_origin(env, class, name) : CODE_JDK];
        table_put(&origins, key, (void *)origin);
    }
    return *origin;
}

jclass timeline_find_class(JNIEnv *env, const char *name)
{
    jclass *classes;
    jclass found = NULL;
    jint count;

    if ((*env)->PushLocalFrame(env, LOCAL_REFERENCES) != JNI_OK)
        return NULL;
    if ((*agent.jvmti)->GetLoadedClasses(agent.jvmti, &count, &classes) == JVMTI_ERROR_NONE) {
        for (jint i = 0; i < count && !found; i++) {
            char *other = class_name_to_dotted(jni_class_name(classes[i]));
            found = strcmp(other, name) == 0 ? classes[i] : NULL;
            free(other);
        }
        jni_release(classes);
    }
    return (*env)->PopLocalFrame(env, found);
}

/* Places */

static const struct timeline_place *describe(JNIEnv *env, const jvmtiFrameInfo *frame)
{
    jvmtiEnv *jvmti = agent.jvmti;
    const struct timeline_place *place = NULL;
    jclass class;
    char *method;
    char *file = NULL;

    if ((*jvmti)->GetMethodDeclaringClass(jvmti, frame->method, &class) != JVMTI_ERROR_NONE ||
        (*jvmti)->GetMethodName(jvmti, frame->method, &method, NULL, NULL) != JVMTI_ERROR_NONE)
        return NULL;

    char *name = jni_class_name(class);
    if (stack_shows_class(name)) {
        (*jvmti)->GetSourceFileName(jvmti, class, &file);
        class_name_to_dotted(name);
        place = timeline_add_place(writer, (struct timeline_place){0, name, method, file ? file : "",
                                                                   stack_line_of(frame),
                                                                   origin_of(env, class, name)});
    }
    free(name);
    jni_release(file);
    jni_release(method);
    return place;
}

static const struct timeline_place *place_of(JNIEnv *env, const jvmtiFrameInfo *frame)
{
    uint64_t key = XXH3_64bits(frame, sizeof *frame);
    const void *place = table_get(&places, key);

    if (!place && (*env)->PushLocalFrame(env, LOCAL_REFERENCES) == JNI_OK) {
        place = describe(env, frame);
        table_put(&places, key, place ? (void *)place : &nothing);
        (*env)->PopLocalFrame(env, NULL);
    }
    return place == &nothing ? NULL : place;
}

/* Stacks */

/* The places are innermost first, and may be NULL. */
static const struct timeline_frame *chain(const struct timeline_place *const *found, jint count)
{
    const struct timeline_frame *stack = NULL;
    jint kept = count;

    while (kept > 0 && (!found[kept - 1] || found[kept - 1]->origin == CODE_JDK))
        kept--;
    for (jint i = kept ? kept : count; i-- > 0;)
        stack = timeline_add_frame(writer, found[i], stack);
    return stack;
}

const struct timeline_frame *timeline_stack_of(JNIEnv *env, jthread thread)
{
    jvmtiFrameInfo frames[FRAMES];
    const struct timeline_place *found[FRAMES];
    jint count = 0;

    (*agent.jvmti)->GetStackTrace(agent.jvmti, thread, 0, FRAMES, frames, &count);
    uint64_t key = XXH3_64bits(frames, (size_t)count * sizeof *frames);
    const struct timeline_frame *stack = table_get(&stacks, key);
    if (stack)
        return stack;

    for (jint i = count; i-- > 0;)
        found[i] = place_of(env, &frames[i]);
    stack = chain(found, count);
    if (stacks.count == CACHED_STACKS)
        table_free(&stacks, NULL);
    if (stack)
        table_put(&stacks, key, (void *)stack);
    return stack;
}

jint timeline_depth_of(JNIEnv *env, const struct timeline_place *place)
{
    jvmtiFrameInfo frames[FRAMES];
    jint count = 0;

    (*agent.jvmti)->GetStackTrace(agent.jvmti, NULL, 0, FRAMES, frames, &count);
    for (jint i = 0; i < count; i++) {
        if (place_of(env, &frames[i]) == place)
            return i;
    }
    return -1;
}

static char *element_text(JNIEnv *env, jobject element, const char *field)
{
    return jni_string(env, field_of(env, element, field, "Ljava/lang/String;", &(jfieldID){NULL}));
}

static const struct timeline_place *describe_element(JNIEnv *env, jobject element)
{
    char *name = class_name_to_slashed(element_text(env, element, "declaringClass"));
    char *method = element_text(env, element, "methodName");
    char *file = element_text(env, element, "fileName");
    char *module = element_text(env, element, "moduleName");
    jint line = (*env)->GetIntField(env, element,
                                    jni_field(env, (*env)->GetObjectClass(env, element), "lineNumber", "I"));
    const struct timeline_place *place = NULL;

    if (stack_shows_class(name)) {
        class_name_to_dotted(name);
        enum code_origin origin = strcmp(module, "java.base") == 0 ? CODE_JDK : origin_of(env, NULL, name);
        place = timeline_add_place(
            writer, (struct timeline_place){0, name, method, file, line > 0 ? line : 0, origin});
    }
    free(name);
    free(method);
    free(file);
    free(module);
    return place;
}

const struct timeline_frame *timeline_stack_from_trace(JNIEnv *env, jobjectArray trace)
{
    const struct timeline_place *found[FRAMES] = {0};
    jint count = trace ? (*env)->GetArrayLength(env, trace) : 0;

    count = count < FRAMES ? count : FRAMES;
    for (jint i = count; i-- > 0 && (*env)->PushLocalFrame(env, LOCAL_REFERENCES) == JNI_OK;) {
        jobject element = (*env)->GetObjectArrayElement(env, trace, i);

        found[i] = element ? describe_element(env, element) : NULL;
        (*env)->PopLocalFrame(env, NULL);
    }
    return chain(found, count);
}
