#include "agent/harness.h"

#include "agent/class_init.h"
#include "agent/common_pool.h"
#include "agent/exploration.h"
#include "agent/jni_util.h"
#include "agent/sites.h"
#include "common/memory.h"
#include "common/names.h"
#include "rewriter/rules.h"
#include "schedules/manifest.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LOCAL_REFERENCES = 64
};

/* A library's assertion has frames of its own, so one is not enough to tell two failures apart. */
enum {
    PLACE_FRAMES = 4
};

static struct JNINativeInterface_ *real;
static void (*run_search)(JNIEnv *env);

static jclass main_class;
static jobjectArray arguments;
static jthread own_thread;

static struct {
    jclass hooks_class;
    jfieldID hooks;
    jmethodID run_hooks;
    jclass map_class;
    jmethodID new_map;
    jfieldID map_size;
    jmethodID dispatch;
} jdk;

/* The JDK's own state that programs commonly change, and that each schedule gets as the first did. */
static struct restored {
    const char *class_name;
    const char *name;
    const char *descriptor;
    /* Otherwise it is a field of the main thread. */
    bool is_static;
    jclass class;
    jfieldID field;
    jobject value;
} restored[] = {
    {"java/lang/Thread", "name", "Ljava/lang/String;", .is_static = false},
    {"java/lang/Thread", "contextClassLoader", "Ljava/lang/ClassLoader;", .is_static = false},
    {"java/lang/Thread", "threadLocals", "Ljava/lang/ThreadLocal$ThreadLocalMap;", .is_static = false},
    {"java/lang/Thread", "inheritableThreadLocals", "Ljava/lang/ThreadLocal$ThreadLocalMap;",
     .is_static = false},
    {"java/lang/Thread", "uncaughtExceptionHandler", "Ljava/lang/Thread$UncaughtExceptionHandler;",
     .is_static = false},
    {"java/lang/Thread", "defaultUncaughtExceptionHandler", "Ljava/lang/Thread$UncaughtExceptionHandler;",
     .is_static = true},
    {"java/util/Collections", "r", "Ljava/util/Random;", .is_static = true},
    {"java/lang/System", "in", "Ljava/io/InputStream;", .is_static = true},
    {"java/lang/System", "out", "Ljava/io/PrintStream;", .is_static = true},
    {"java/lang/System", "err", "Ljava/io/PrintStream;", .is_static = true},
};

static jclass global_class(JNIEnv *env, const char *name)
{
    return (*env)->NewGlobalRef(env, jni_class(env, name));
}

static void remember_jdk_state(JNIEnv *env)
{
    for (struct restored *row = restored; row < restored + COUNT_OF(restored); row++) {
        row->class = global_class(env, row->class_name);
        row->field = row->is_static ? (*env)->GetStaticFieldID(env, row->class, row->name, row->descriptor)
                                    : jni_field(env, row->class, row->name, row->descriptor);
        jobject value = row->is_static ? (*env)->GetStaticObjectField(env, row->class, row->field)
                                       : (*env)->GetObjectField(env, own_thread, row->field);
        /* A map of thread-locals would be shared, not restored. */
        row->value = strstr(row->descriptor, "ThreadLocalMap") ? NULL : (*env)->NewGlobalRef(env, value);
    }
}

static void restore_jdk_state(JNIEnv *env)
{
    for (const struct restored *row = restored; row < restored + COUNT_OF(restored); row++) {
        if (row->is_static)
            (*env)->SetStaticObjectField(env, row->class, row->field, row->value);
        else
            (*env)->SetObjectField(env, own_thread, row->field, row->value);
    }
}

static void prepare(JNIEnv *env)
{
    jthread thread;

    (*env)->EnsureLocalCapacity(env, LOCAL_REFERENCES);
    (*agent.jvmti)->GetCurrentThread(agent.jvmti, &thread);
    own_thread = (*env)->NewGlobalRef(env, thread);
    jdk.hooks_class = global_class(env, "java/lang/ApplicationShutdownHooks");
    jdk.hooks = (*env)->GetStaticFieldID(env, jdk.hooks_class, "hooks", "Ljava/util/IdentityHashMap;");
    jdk.run_hooks = jni_static_method(env, jdk.hooks_class, "runHooks", "()V");
    jdk.map_class = global_class(env, "java/util/IdentityHashMap");
    jdk.new_map = jni_method(env, jdk.map_class, "<init>", "()V");
    jdk.map_size = jni_field(env, jdk.map_class, "size", "I");
    jdk.dispatch = jni_method(env, jni_class(env, "java/lang/Thread"), "dispatchUncaughtException",
                              "(Ljava/lang/Throwable;)V");
    remember_jdk_state(env);

    /* Only the failing schedule's output matters, and another JVM will produce that. */
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
}

/* The launcher: it makes the array of arguments, and then looks up main, or from JDK 25 a constructor. */

static bool is_launcher(void)
{
    jint frames = 1;

    (*agent.jvmti)->GetFrameCount(agent.jvmti, NULL, &frames);
    return frames == 0;
}

static jobjectArray JNICALL new_object_array(JNIEnv *env, jsize length, jclass type, jobject fill)
{
    jobjectArray array = real->NewObjectArray(env, length, type, fill);

    if (array && is_launcher())
        arguments = (*env)->NewGlobalRef(env, array);
    return array;
}

static void take_over_at(JNIEnv *env, jclass class, const char *name, const char *wanted)
{
    if (!arguments || strcmp(name, wanted) != 0 || !is_launcher())
        return;
    (*agent.jvmti)->SetJNIFunctionTable(agent.jvmti, real);
    main_class = (*env)->NewGlobalRef(env, class);
    prepare(env);
    run_search(env);
}

static jmethodID JNICALL get_static_method(JNIEnv *env, jclass class, const char *name,
                                           const char *descriptor)
{
    take_over_at(env, class, name, "main");
    return real->GetStaticMethodID(env, class, name, descriptor);
}

static jmethodID JNICALL get_method(JNIEnv *env, jclass class, const char *name, const char *descriptor)
{
    take_over_at(env, class, name, "<init>");
    return real->GetMethodID(env, class, name, descriptor);
}

void harness_take_over(JNIEnv *env, void (*run)(JNIEnv *env))
{
    struct JNINativeInterface_ *table;

    (void)env;
    run_search = run;
    /* A newer JVM's table is longer than this one's type, so it must not be copied here. */
    if ((*agent.jvmti)->GetJNIFunctionTable(agent.jvmti, &real) != JVMTI_ERROR_NONE ||
        (*agent.jvmti)->GetJNIFunctionTable(agent.jvmti, &table) != JVMTI_ERROR_NONE)
        agent_fail("this JVM is not supported: it does not show its JNI functions");
    table->NewObjectArray = new_object_array;
    table->GetStaticMethodID = get_static_method;
    table->GetMethodID = get_method;
    (*agent.jvmti)->SetJNIFunctionTable(agent.jvmti, table);
    jni_release(table);
}

/* A schedule */

/* The program may change the array. */
static jobjectArray copy_arguments(JNIEnv *env)
{
    jsize count = (*env)->GetArrayLength(env, arguments);
    static jclass string_class;

    if (!string_class)
        string_class = global_class(env, "java/lang/String");
    jobjectArray copy = (*env)->NewObjectArray(env, count, string_class, NULL);
    for (jsize i = 0; copy && i < count; i++) {
        jobject argument = (*env)->GetObjectArrayElement(env, arguments, i);
        (*env)->SetObjectArrayElement(env, copy, i, argument);
        (*env)->DeleteLocalRef(env, argument);
    }
    return copy;
}

/* In the launcher's order: one that takes the arguments comes first, static or not. */
static jmethodID find_main(struct jvm_thread *thread, bool *is_static)
{
    static const char *const DESCRIPTORS[] = {"([Ljava/lang/String;)V", "()V"};
    JNIEnv *env = thread->env;
    jmethodID method = NULL;

    thread_mute(thread);
    for (size_t i = 0; !method && i < 2 * COUNT_OF(DESCRIPTORS); i++) {
        *is_static = i % 2 == 0;
        method = (*is_static ? (*env)->GetStaticMethodID : (*env)->GetMethodID)(env, main_class, "main",
                                                                                DESCRIPTORS[i / 2]);
        jni_clear_exception(env);
    }
    thread_unmute(thread);
    if (!method)
        agent_fail("the main class has no main method that reweave can call");
    return method;
}

static void call_main(struct jvm_thread *thread)
{
    static jmethodID main_method;
    static bool is_static;
    JNIEnv *env = thread->env;

    class_init_ensure(thread, main_class);
    if ((*env)->ExceptionCheck(env))
        return;
    if (!main_method)
        main_method = find_main(thread, &is_static);

    jobjectArray copy = copy_arguments(env);
    if (is_static) {
        (*env)->CallStaticVoidMethod(env, main_class, main_method, copy);
        return;
    }
    jobject instance = (*env)->NewObject(env, main_class, jni_method(env, main_class, "<init>", "()V"));
    if (instance)
        (*env)->CallVoidMethod(env, instance, main_method, copy);
}

static bool has_shutdown_hooks(JNIEnv *env)
{
    jobject hooks = (*env)->GetStaticObjectField(env, jdk.hooks_class, jdk.hooks);

    return hooks && (*env)->GetIntField(env, hooks, jdk.map_size) > 0;
}

/* The JDK holds a lock meanwhile, on which a second call of System.exit waits for good. */
void harness_run_shutdown_hooks(struct jvm_thread *thread)
{
    enum {
        SHUTDOWN_LOCK = UINT16_MAX
    };

    if (exploration_step(thread, site_point(SITE_MONITOR_ENTER), SHUTDOWN_LOCK) &&
        has_shutdown_hooks(thread->env))
        (*thread->env)->CallStaticVoidMethod(thread->env, jdk.hooks_class, jdk.run_hooks);
    jni_clear_exception(thread->env);
}

/* Running the hooks leaves null, and a schedule that fails leaves its hooks. */
static void forget_shutdown_hooks(JNIEnv *env)
{
    if (has_shutdown_hooks(env) || !(*env)->GetStaticObjectField(env, jdk.hooks_class, jdk.hooks))
        (*env)->SetStaticObjectField(env, jdk.hooks_class, jdk.hooks,
                                     (*env)->NewObject(env, jdk.map_class, jdk.new_map));
}

static void play_main_thread(JNIEnv *env)
{
    thread_adopt(env, THREAD_MAIN);
    thread_set_interrupted(thread_current(), false);
    call_main(thread_current());

    jthrowable exception = jni_suspend_exception(env);
    if (exception && !scheduler_is_unwinding(exploration.scheduler))
        (*env)->CallVoidMethod(env, own_thread, jdk.dispatch, exception);
    jni_clear_exception(env);
    thread_end();
}

static bool play_shutdown_thread(JNIEnv *env)
{
    thread_adopt(env, THREAD_SHUTDOWN);
    if (!scheduler_is_unwinding(exploration.scheduler))
        harness_run_shutdown_hooks(thread_current());

    bool is_clean = scheduler_finish(exploration.scheduler);
    exploration.is_running = false;
    thread_release(thread_current());
    return is_clean;
}

bool harness_run(JNIEnv *env)
{
    (*env)->PushLocalFrame(env, LOCAL_REFERENCES);
    restore_jdk_state(env);
    play_main_thread(env);
    bool is_clean = play_shutdown_thread(env);
    forget_shutdown_hooks(env);
    if (is_clean)
        common_pool_reset(env);
    (*env)->PopLocalFrame(env, NULL);
    return is_clean && !exploration.is_spoiled;
}

/* Reflection's frames change as it warms up, and a test framework's are the same for every failure. */
static bool tells_place(JNIEnv *env, jclass element_class, jobject element)
{
    jfieldID field = jni_field(env, element_class, "declaringClass", "Ljava/lang/String;");
    jstring owner = (*env)->GetObjectField(env, element, field);
    char *name = class_name_to_slashed(jni_string(env, owner));
    bool tells = !rules_is_tool(name) && !name_starts_with(name, "jdk/internal/reflect/");

    free(name);
    (*env)->DeleteLocalRef(env, owner);
    return tells;
}

uint64_t harness_place_of(struct jvm_thread *thread, jthrowable exception)
{
    JNIEnv *env = thread->env;
    jclass element_class = jni_class(env, "java/lang/StackTraceElement");
    jfieldID line = jni_field(env, element_class, "lineNumber", "I");
    jobjectArray trace = thread_trace_of(thread, exception);
    jsize count = trace ? (*env)->GetArrayLength(env, trace) : 0;
    uint64_t place = 0;

    for (jsize i = 0, used = 0; i < count && used < PLACE_FRAMES; i++) {
        jobject element = (*env)->GetObjectArrayElement(env, trace, i);

        if (tells_place(env, element_class, element)) {
            place = random_mix(place, (*env)->GetIntField(env, element, line));
            used++;
        }
        (*env)->DeleteLocalRef(env, element);
    }
    return place;
}
