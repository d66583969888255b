#include "agent/capture_classes.h"

#include "agent/capture_events.h"
#include "agent/hot_frames.h"
#include "agent/jni_util.h"
#include "agent/stack_place.h"
#include "common/memory.h"
#include "common/string_list.h"
#include "common/table.h"
#include "rewriter/opcodes.h"
#include "rewriter/patterns.h"
#include "rewriter/rules.h"
#include "rewriter/trace_hooks.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    BATCH_CLASSES = 64,
    LOCAL_REFERENCES = 16,
};

/* A class loader's tag. */
enum {
    LOADER_UNTRIED,
    LOADER_FINDS_BRIDGE,
    LOADER_HIDES_BRIDGE
};

/* Rewriting holds this for reading, so that the patterns last, and no class is hooked after the end. */
static pthread_rwlock_t hooking_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static bool is_hooking;
static struct string_list include, exclude, trace;

/* The hashes of the names of the classes that have hooks. */
static pthread_mutex_t hooked_lock = PTHREAD_MUTEX_INITIALIZER;
static struct table hooked;

/* By the hash of its class's name: a method that hot_frames.h has found. Then those that cost a class its
 * hooks. */
static struct table hot_methods;
static char spared[sizeof((struct capture_area *)0)->spared];

static uint64_t key_of(const char *name)
{
    return XXH3_64bits(name, strlen(name));
}

static jlong tag_of(JNIEnv *env, jobject loader)
{
    static const char BUILT_IN[] = "jdk.internal.loader.ClassLoaders$";
    jlong tag = LOADER_UNTRIED;

    if (!loader)
        return LOADER_FINDS_BRIDGE;
    char *type = jni_object_class_name(env, loader);
    if (strncmp(type, BUILT_IN, sizeof BUILT_IN - 1) == 0)
        tag = LOADER_FINDS_BRIDGE;
    else
        (*agent.jvmti)->GetTag(agent.jvmti, loader, &tag);
    free(type);
    return tag;
}

static bool finds_class(JNIEnv *env, jobject loader, jclass wanted)
{
    jclass class = (*env)->GetObjectClass(env, wanted);
    jmethodID for_name = (*env)->GetStaticMethodID(
        env, class, "forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;");
    char *text = class_name_to_dotted(jni_class_name(wanted));
    jstring name = for_name ? (*env)->NewStringUTF(env, text) : NULL;
    jobject found =
        name ? (*env)->CallStaticObjectMethod(env, class, for_name, name, JNI_FALSE, loader) : NULL;

    free(text);
    return !jni_clear_exception(env) && (*env)->IsSameObject(env, found, wanted);
}

/*
 * The JVM remembers the answers. Otherwise the first hook would call the loader with one of the service's
 * locks held, and would throw if the loader did not delegate.
 */
static bool finds_bridge(JNIEnv *env, jobject loader)
{
    jlong tag = tag_of(env, loader);
    bool finds = true;

    if (tag != LOADER_UNTRIED)
        return tag == LOADER_FINDS_BRIDGE;
    for (const jclass *bridge = capture_events_bridges(); *bridge && finds; bridge++)
        finds = finds_class(env, loader, *bridge);
    (*agent.jvmti)->SetTag(agent.jvmti, loader, finds ? LOADER_FINDS_BRIDGE : LOADER_HIDES_BRIDGE);
    return finds;
}

static void rewrite(const char *name, const uint8_t *bytes, jint size, jint *new_size,
                    unsigned char **new_bytes)
{
    struct rewrite_options options = agent.rewriting;
    struct rewrite_result result;
    struct error ignored;

    options.is_jdk = class_name_is_jdk(name);
    if (!rewrite_class(bytes, size, &options, &result, &ignored))
        return;
    if (result.bytes &&
        (*agent.jvmti)->Allocate(agent.jvmti, (jlong)result.size, new_bytes) == JVMTI_ERROR_NONE) {
        memcpy(*new_bytes, result.bytes, result.size);
        *new_size = (jint)result.size;
        pthread_mutex_lock(&hooked_lock);
        table_put(&hooked, key_of(name), &hooked);
        pthread_mutex_unlock(&hooked_lock);
    }
    rewrite_result_free(&result);
}

static void JNICALL on_class(jvmtiEnv *jvmti, JNIEnv *env, jclass redefined, jobject loader, const char *name,
                             jobject domain, jint size, const unsigned char *bytes, jint *new_size,
                             unsigned char **new_bytes)
{
    (void)jvmti;
    (void)redefined;
    (void)domain;
    if (!name || tag_of(env, loader) != LOADER_FINDS_BRIDGE)
        return;
    pthread_rwlock_rdlock(&hooking_lock);
    if (is_hooking)
        rewrite(name, bytes, size, new_size, new_bytes);
    pthread_rwlock_unlock(&hooking_lock);
}

void capture_classes_subscribe(jvmtiEventCallbacks *callbacks)
{
    callbacks->ClassFileLoadHook = on_class;
}

/* An operand can look like either instruction, which costs only a needless retransformation. */
static bool may_use_monitor(jmethodID method)
{
    jint modifiers = 0;
    jint size;
    unsigned char *code;

    (*agent.jvmti)->GetMethodModifiers(agent.jvmti, method, &modifiers);
    if (modifiers & ACC_SYNCHRONIZED)
        return true;
    if ((*agent.jvmti)->GetBytecodes(agent.jvmti, method, &size, &code) != JVMTI_ERROR_NONE)
        return false;
    bool may = memchr(code, OP_MONITORENTER, size) && memchr(code, OP_MONITOREXIT, size);
    jni_release(code);
    return may;
}

static bool is_wanted(const char *class_name, jmethodID method, struct arena *arena)
{
    const struct rewrite_options *options = &agent.rewriting;
    bool uses_monitor = may_use_monitor(method);
    char *name;

    if ((!uses_monitor && !trace.count) ||
        (*agent.jvmti)->GetMethodName(agent.jvmti, method, &name, NULL, NULL) != JVMTI_ERROR_NONE)
        return false;
    bool wants = (uses_monitor && patterns_select(options, class_name, name, arena)) ||
                 trace_names(&options->trace, class_name, class_name_is_jdk(class_name), name, arena);
    jni_release(name);
    return wants;
}

/* A class that is not linked yet gives no methods, and so stays as it is. */
static bool has_wanted_method(jclass class, const char *name, struct arena *arena)
{
    jmethodID *methods;
    jint count;
    bool found = false;

    if ((*agent.jvmti)->GetClassMethods(agent.jvmti, class, &count, &methods) != JVMTI_ERROR_NONE)
        return false;
    for (jint i = 0; i < count && !found; i++)
        found = is_wanted(name, methods[i], arena);
    jni_release(methods);
    return found;
}

static bool wants_hooks(JNIEnv *env, jclass class, const char *name)
{
    struct arena arena = {0};
    struct class_rules rules = rules_for_capture(name, &arena);
    bool wants = !rule_set_find(&rules.methods, RULE_SKIP, name, "", "") &&
                 (rules.methods.count || has_wanted_method(class, name, &arena));
    jobject loader = NULL;

    arena_free(&arena);
    const char *hot_method = wants ? table_get(&hot_methods, key_of(name)) : NULL;

    if (hot_method) {
        size_t used = strlen(spared);

        snprintf(spared + used, sizeof spared - used, "%s%s", used ? ", " : "", hot_method);
        return false;
    }
    return wants && (*agent.jvmti)->GetClassLoader(agent.jvmti, class, &loader) == JVMTI_ERROR_NONE &&
           finds_bridge(env, loader);
}

static bool has_hooks(JNIEnv *env, jclass class, const char *name)
{
    (void)env;
    (void)class;
    return table_get(&hooked, key_of(name));
}

static bool is_chosen(JNIEnv *env, jclass class, bool (*chooses)(JNIEnv *, jclass, const char *))
{
    jboolean is_modifiable = JNI_FALSE;

    (*agent.jvmti)->IsModifiableClass(agent.jvmti, class, &is_modifiable);
    if (!is_modifiable || (*env)->PushLocalFrame(env, LOCAL_REFERENCES) != JNI_OK) {
        jni_clear_exception(env);
        return false;
    }
    char *name = jni_class_name(class);
    bool chosen = chooses(env, class, name);
    free(name);
    (*env)->PopLocalFrame(env, NULL);
    return chosen;
}

/* A batch fails as a whole, so then its halves are tried. Returns how many classes the JVM refused. */
static uint32_t retransform(JNIEnv *env, const jclass *classes, jint count)
{
    jvmtiError status = (*agent.jvmti)->RetransformClasses(agent.jvmti, count, classes);

    jni_clear_exception(env);
    if (status == JVMTI_ERROR_NONE)
        return 0;
    if (count == 1 || status == JVMTI_ERROR_WRONG_PHASE)
        return count;
    return retransform(env, classes, count / 2) + retransform(env, classes + count / 2, count - count / 2);
}

/* Returns how many classes were refused. A NULL `goes_on` always agrees. */
static uint32_t retransform_chosen(JNIEnv *env, struct capture_area *area,
                                   bool (*chooses)(JNIEnv *, jclass, const char *), bool (*goes_on)(void))
{
    jclass *classes;
    jint count;
    jint chosen = 0;
    uint32_t refused = 0;

    if ((*agent.jvmti)->GetLoadedClasses(agent.jvmti, &count, &classes) != JVMTI_ERROR_NONE)
        return hooked.count;
    jni_allow_references(env, count);
    for (jint i = 0; i < count; i++, area->heartbeat++) {
        if (is_chosen(env, classes[i], chooses))
            classes[chosen++] = classes[i];
        else
            (*env)->DeleteLocalRef(env, classes[i]);
    }
    for (jint i = 0; i < chosen && (!goes_on || goes_on()); i += BATCH_CLASSES, area->heartbeat++)
        refused += retransform(env, classes + i, chosen - i < BATCH_CLASSES ? chosen - i : BATCH_CLASSES);
    for (jint i = 0; i < chosen; i++)
        (*env)->DeleteLocalRef(env, classes[i]);
    jni_release(classes);
    return refused;
}

static struct patterns read_patterns(struct string_list *list, const char *lines)
{
    char *text = memory_format("%.*s", CAPTURE_PATTERN_BYTES, lines);

    string_list_free(list);
    *list = *text ? string_list_split(text, '\n') : (struct string_list){0};
    free(text);
    return (struct patterns){(const char *const *)list->items, list->count};
}

static void set_hooking(bool hooks)
{
    pthread_rwlock_wrlock(&hooking_lock);
    is_hooking = hooks;
    pthread_rwlock_unlock(&hooking_lock);
    (*agent.jvmti)
        ->SetEventNotificationMode(agent.jvmti, hooks ? JVMTI_ENABLE : JVMTI_DISABLE,
                                   JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL);
}

/* The user can insist on a class by including its method. */
static void note_hot_frame(JNIEnv *env, const jvmtiFrameInfo *frame)
{
    struct stack_place place;
    struct arena arena = {0};

    if (!stack_place_of(env, frame, &place))
        return;
    if (!patterns_match(&agent.rewriting.include, place.class_name, place.method_name, &arena)) {
        char *method = memory_format("%s.%s", place.class_name, place.method_name);

        free(table_put(&hot_methods, key_of(class_name_to_slashed(place.class_name)), method));
    }
    arena_free(&arena);
    stack_place_free(&place);
}

void capture_classes_hook(JNIEnv *env, struct capture_area *area, bool (*goes_on)(void))
{
    agent.rewriting.include = read_patterns(&include, area->settings.include);
    agent.rewriting.exclude = read_patterns(&exclude, area->settings.exclude);
    agent.rewriting.trace = read_patterns(&trace, area->settings.trace);
    hot_frames_find(env, note_hot_frame);
    *spared = '\0';
    set_hooking(true);
    area->refused_classes = retransform_chosen(env, area, wants_hooks, goes_on);
    memcpy(area->spared, spared, sizeof spared);
    table_free(&hot_methods, free);
}

/* The JVM starts each retransformation from the class's bytes as they were before this agent saw them. */
void capture_classes_restore(JNIEnv *env, struct capture_area *area)
{
    set_hooking(false);
    area->hooked_classes = hooked.count;
    area->unrestored_classes = retransform_chosen(env, area, has_hooks, NULL);
    if (!area->unrestored_classes)
        table_free(&hooked, NULL);
}
