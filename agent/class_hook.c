#include "agent/class_hook.h"

#include "agent/edits.h"
#include "agent/jni_util.h"
#include "agent/mode.h"
#include "agent/muted_values.h"
#include "agent/reflection.h"
#include "common/memory.h"
#include "rewriter/class_path.h"
#include "rewriter/class_shapes.h"
#include "rewriter/original.h"
#include "rewriter/rules.h"
#include "rewriter/site_table.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Other loaders are numbered by their identity hashes, above these. */
enum {
    LOADER_BOOT,
    LOADER_PLATFORM,
    LOADER_APPLICATION,
    LOADER_FIRST_OTHER
};

static struct class_path *class_path;

/* What other loaders will find is unknown without running them, so the rewriter must do without. */
static uint8_t *find_class_file(void *context, uint64_t loader, const char *name, size_t *size)
{
    uint8_t *bytes = class_path_read_jdk(context, name, size);

    return bytes || loader != LOADER_APPLICATION ? bytes : class_path_read_program(context, name, size);
}

void class_hook_load(void)
{
    char *home = jni_system_property("java.home");
    char *entries = jni_system_property("java.class.path");

    class_path = class_path_new(home, entries);
    agent.rewriting.sites = site_table_new();
    agent.rewriting.shapes = class_shapes_new(find_class_file, class_path);
    free(entries);
    free(home);
}

uint64_t class_hook_loader_id(JNIEnv *env, jobject loader)
{
    if (!loader)
        return LOADER_BOOT;

    char *type = jni_object_class_name(env, loader);
    uint64_t id = strcmp(type, "jdk.internal.loader.ClassLoaders$PlatformClassLoader") == 0 ? LOADER_PLATFORM
                  : strcmp(type, "jdk.internal.loader.ClassLoaders$AppClassLoader") == 0
                      ? LOADER_APPLICATION
                      : LOADER_FIRST_OTHER + (uint64_t)muted_hash(env, loader);
    free(type);
    return id;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The JDK generates proxies and reflection's accessors in loaders that are not its own. */
bool class_hook_is_jdk(uint64_t loader, const char *name)
{
    const char *slash = strrchr(name, '/');

    return loader <= LOADER_PLATFORM || rules_is_tool(name) || starts_with(name, "jdk/internal/reflect/") ||
           starts_with(slash ? slash + 1 : name, "$Proxy");
}

/* Returns false if the class stays as it is. */
static bool rewrite(uint64_t loader, const char *name, bool is_hidden, const struct class_edits *edits,
                    const uint8_t *bytes, size_t size, struct rewrite_result *result)
{
    struct rewrite_options options = agent.rewriting;
    struct error error;

    options.loader = loader;
    options.is_jdk = class_hook_is_jdk(loader, name);
    options.edits = edits;
    if (is_hidden)
        options.trace.count = 0;
    if (!rewrite_class(bytes, size, &options, result, &error)) {
        /* The JVM is likely to refuse the class too, and the program may expect that. */
        agent_remark("%s is not instrumented: %s", *name ? name : "a class", error.message);
        *result = (struct rewrite_result){0};
        return false;
    }
    for (size_t i = 0; i < result->warning_count; i++)
        agent_remark("%s", result->warnings[i]);
    /* A replay notices what was missed, but a search would just pass. */
    if (result->lost_points && agent.options.mode == AGENT_EXPLORE)
        agent_fail(
            "%s has points that cannot be controlled; to explore without them, name the method in --exclude",
            result->class_name);
    return result->bytes != NULL;
}

static struct class_edits note_program_class(const char *name, struct span bytes, struct arena *arena)
{
    uint64_t hash = XXH3_64bits(bytes.bytes, bytes.size);

    if (agent.mode->class_loaded) {
        char *outline = outline_of(bytes.bytes, bytes.size);

        agent.mode->class_loaded(name, hash, outline);
        free(outline);
    }
    return edits_find(name, hash, bytes, arena);
}

void JNICALL class_hook_on_load(jvmtiEnv *jvmti, JNIEnv *env, jclass redefined, jobject loader,
                                const char *name, jobject domain, jint size, const unsigned char *bytes,
                                jint *new_size, unsigned char **new_bytes)
{
    uint64_t loader_id = class_hook_loader_id(env, loader);
    struct rewrite_result result;
    struct class_edits edits = {0};
    struct arena arena = {0};
    size_t original_size;
    const uint8_t *original = original_find(bytes, size, &original_size);

    (void)domain;
    if (!original) {
        original = bytes;
        original_size = size;
    }
    /* A debugger redefines a class that the user has edited. Other tools do so in the recorded run too. */
    if (name && (!redefined || agent.options.debug) && !class_hook_is_jdk(loader_id, name))
        edits = note_program_class(name, (struct span){original, original_size}, &arena);

    bool changed = rewrite(loader_id, name ? name : "", false, &edits, original, original_size, &result);
    arena_free(&arena);
    if (changed || original != bytes) {
        size_t length = changed ? result.size : original_size;
        if ((*jvmti)->Allocate(jvmti, (jlong)length, new_bytes) == JVMTI_ERROR_NONE) {
            memcpy(*new_bytes, changed ? result.bytes : original, length);
            *new_size = (jint)length;
            reflection_remember(loader_id, &result);
        } else {
            agent_give_up("out of memory while rewriting %s", name ? name : "a class");
        }
    }
    rewrite_result_free(&result);
}

static jbyteArray rewrite_array(JNIEnv *env, jobject loader, const char *name, jbyteArray array, jint offset,
                                jint size)
{
    /* Method handles are made of many small classes, none of which has a point. */
    if (starts_with(name, "java/lang/invoke/") || !array || size <= 0)
        return NULL;

    jbyte *bytes = memory_new(size, 1);
    struct rewrite_result result = {0};
    jbyteArray rewritten = NULL;

    (*env)->GetByteArrayRegion(env, array, offset, size, bytes);
    if (!(*env)->ExceptionCheck(env) &&
        rewrite(class_hook_loader_id(env, loader), name, true, NULL, (uint8_t *)bytes, size, &result))
        rewritten = (*env)->NewByteArray(env, (jsize)result.size);
    if (rewritten)
        (*env)->SetByteArrayRegion(env, rewritten, 0, (jsize)result.size, (jbyte *)result.bytes);
    rewrite_result_free(&result);
    free(bytes);
    return rewritten;
}

jbyteArray class_hook_hidden(JNIEnv *env, jobject loader, jstring name, jbyteArray bytes, jint offset,
                             jint size)
{
    char *text = class_name_to_slashed(jni_string(env, name));
    jbyteArray rewritten = rewrite_array(env, loader, text, bytes, offset, size);

    free(text);
    return rewritten;
}

jbyteArray class_hook_anonymous(JNIEnv *env, jclass host, jbyteArray bytes)
{
    char *name = jni_class_name(host);
    jobject loader = NULL;

    (*agent.jvmti)->GetClassLoader(agent.jvmti, host, &loader);
    jbyteArray rewritten = rewrite_array(env, loader, name, bytes, 0, (*env)->GetArrayLength(env, bytes));
    free(name);
    return rewritten;
}
