/* The entry point: asks the JVM for what the agent needs, and routes its events. */
#include "agent/agent.h"

#include "agent/bridge.h"
#include "agent/class_hook.h"
#include "agent/hotspot.h"
#include "agent/jni_util.h"
#include "agent/mode.h"
#include "agent/natives.h"
#include "common/memory.h"
#include "schedules/manifest.h"

#include <stdlib.h>

enum {
    OLDEST_JDK = 17,
    NEWEST_JDK = 25
};

struct agent agent;

static void JNICALL on_init(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti;
    (void)thread;
    hotspot_start(env);
    threads_start(env);
    bridge_start(env, agent.mode->start(env));
    thread_adopt(env, THREAD_MAIN);
    if (agent.status)
        agent.status->phase = STATUS_RUNNING;
}

static void JNICALL on_death(jvmtiEnv *jvmti, JNIEnv *env)
{
    (void)jvmti;
    thread_end(env);
    agent.mode->stop();
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti;
    thread_begin(env, thread);
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti;
    (void)thread;
    thread_end(env);
}

static void require(jvmtiError status, const char *what)
{
    if (status != JVMTI_ERROR_NONE)
        agent_fail("this JVM is not supported: it refused %s (JVMTI error %d)", what, status);
}

static void check_version(void)
{
    char *text = jni_system_property("java.vm.specification.version");
    long version = strtol(text, NULL, 10);

    if (version < OLDEST_JDK || version > NEWEST_JDK)
        agent_fail("this is Java %s, and reweave needs a version from %d to %d", text, OLDEST_JDK,
                   NEWEST_JDK);
    free(text);
}

static void subscribe(jvmtiEnv *jvmti)
{
    static const jvmtiEvent EVENTS[] = {
        JVMTI_EVENT_VM_INIT,    JVMTI_EVENT_VM_DEATH,           JVMTI_EVENT_THREAD_START,
        JVMTI_EVENT_THREAD_END, JVMTI_EVENT_NATIVE_METHOD_BIND, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
    };
    jvmtiCapabilities capabilities = {
        .can_generate_all_class_hook_events = 1,
        .can_generate_early_class_hook_events = 1,
        .can_generate_early_vmstart = 1,
        .can_generate_native_method_bind_events = 1,
        .can_set_native_method_prefix = 1,
        .can_get_line_numbers = 1,
        .can_get_source_file_name = 1,
        .can_get_monitor_info = 1,
    };
    jvmtiEventCallbacks callbacks = {
        .VMInit = on_init,
        .VMDeath = on_death,
        .ThreadStart = on_thread_start,
        .ThreadEnd = on_thread_end,
        .NativeMethodBind = natives_on_bind,
        .ClassFileLoadHook = class_hook_on_load,
    };

    require((*jvmti)->AddCapabilities(jvmti, &capabilities), "the capabilities that reweave needs");
    require((*jvmti)->SetNativeMethodPrefix(jvmti, REWRITER_NATIVE_PREFIX), "a prefix for native methods");
    require((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks), "reweave's callbacks");
    for (size_t i = 0; i < COUNT_OF(EVENTS); i++)
        require((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, EVENTS[i], NULL), "an event");
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    struct error error;

    (void)reserved;
    if (agent.vm)
        agent_fail("the agent is loaded twice; look for a second -agentpath, also in JAVA_TOOL_OPTIONS");
    agent.vm = vm;
    if (!agent_options_parse(options ? options : "", &agent.options, &error))
        agent_fail("%s", error.message);
    if (agent.options.status && !(agent.status = status_map(agent.options.status, &error)))
        agent_fail("%s", error.message);
    if (agent.status)
        agent.status->phase = STATUS_LOADED;
    if ((*vm)->GetEnv(vm, (void **)&agent.jvmti, JVMTI_VERSION_9) != JNI_OK)
        agent_fail("this JVM is too old: reweave needs Java %d or later", OLDEST_JDK);
    check_version();

    agent.mode = agent.options.mode == AGENT_RECORD ? &record_mode : &replay_mode;
    agent.mode->load();
    hotspot_set_flags();
    class_hook_load();
    subscribe(agent.jvmti);
    return JNI_OK;
}
