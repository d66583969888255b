/* The entry point: asks the JVM for what the agent needs, and routes its events. */
#include "agent/agent.h"

#include "agent/bridge.h"
#include "agent/class_hook.h"
#include "agent/debugger.h"
#include "agent/hotspot.h"
#include "agent/jdk.h"
#include "agent/jni_util.h"
#include "agent/mode.h"
#include "agent/natives.h"
#include "agent/network_guard.h"
#include "agent/tracing.h"
#include "common/memory.h"
#include "replayer/token.h"
#include "schedules/manifest.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

struct agent agent;

static const struct mode *const MODES[] = {
    [AGENT_RECORD] = &record_mode,
    [AGENT_REPLAY] = &replay_mode,
    [AGENT_EXPLORE] = &explore_mode,
};

static __thread bool is_main_awaiting_launch;

static void JNICALL on_init(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti;
    (void)thread;
    hotspot_start(env);
    threads_start(env);
    bridge_start(env, agent.mode->start(env));
    tracing_start(env);
    is_main_awaiting_launch = !agent.defers_main;
    if (agent.status)
        agent.status->phase = STATUS_RUNNING;
}

static void JNICALL on_death(jvmtiEnv *jvmti, JNIEnv *env)
{
    (void)jvmti;
    (void)env;
    thread_end();
    agent.mode->stop();
}

/*
 * The main thread has this event too, as the last step in creating the JVM. Control begins only then,
 * since what it does before, such as constructing the JVM's own threads, depends on the JVM's options.
 */
static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti;
    if (is_main_awaiting_launch)
        thread_adopt(env, THREAD_MAIN);
    is_main_awaiting_launch = false;
    thread_begin(env, thread);
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti;
    (void)env;
    (void)thread;
    thread_end();
}

static void JNICALL on_contention(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject monitor)
{
    (void)jvmti;
    (void)env;
    (void)thread;
    if (thread_current())
        agent.mode->contended(thread_current(), monitor);
}

static void require(jvmtiError status, const char *what)
{
    if (status != JVMTI_ERROR_NONE)
        agent_fail("this JVM is not supported: it refused %s (JVMTI error %d)", what, status);
}

/*
 * JDK 21 added a capability, and events that bound virtual threads have in place of the usual ones. They
 * are spelt out here so that an agent built with an older JDK's headers has them.
 */
enum {
    VIRTUAL_THREADS_CAPABILITY = 44,
    EVENT_VIRTUAL_THREAD_START = 87,
    EVENT_VIRTUAL_THREAD_END = 88
};

union callbacks {
    jvmtiEventCallbacks named;
    void *numbered[EVENT_VIRTUAL_THREAD_END - JVMTI_MIN_EVENT_TYPE_VAL + 1];
};

static void subscribe_to_virtual_threads(jvmtiEnv *jvmti, union callbacks *callbacks)
{
    jvmtiCapabilities capabilities = {0};

    ((uint8_t *)&capabilities)[VIRTUAL_THREADS_CAPABILITY / CHAR_BIT] =
        1 << VIRTUAL_THREADS_CAPABILITY % CHAR_BIT;
    require((*jvmti)->AddCapabilities(jvmti, &capabilities), "to tell of virtual threads");
    if (hotspot_has_continuations())
        return;
    callbacks->numbered[EVENT_VIRTUAL_THREAD_START - JVMTI_MIN_EVENT_TYPE_VAL] = on_thread_start;
    callbacks->numbered[EVENT_VIRTUAL_THREAD_END - JVMTI_MIN_EVENT_TYPE_VAL] = on_thread_end;
}

static void subscribe(jvmtiEnv *jvmti)
{
    jvmtiCapabilities capabilities = {
        .can_generate_all_class_hook_events = 1,
        .can_generate_early_class_hook_events = 1,
        .can_generate_early_vmstart = 1,
        .can_generate_native_method_bind_events = 1,
        .can_set_native_method_prefix = 1,
        .can_get_line_numbers = 1,
        .can_get_source_file_name = 1,
        .can_get_monitor_info = 1,
        .can_generate_monitor_events = agent.rewriting.serial,
        .can_get_owned_monitor_info = agent.options.mode == AGENT_REPLAY,
    };
    union callbacks callbacks = {.numbered = {0}};

    callbacks.named.VMInit = on_init;
    callbacks.named.VMDeath = on_death;
    callbacks.named.ThreadStart = on_thread_start;
    callbacks.named.ThreadEnd = on_thread_end;
    callbacks.named.MonitorContendedEnter = agent.rewriting.serial ? on_contention : NULL;
    callbacks.named.NativeMethodBind = natives_on_bind;
    callbacks.named.ClassFileLoadHook = class_hook_on_load;
    require((*jvmti)->AddCapabilities(jvmti, &capabilities), "the capabilities that reweave needs");
    if (jdk_traits()->has_virtual_threads)
        subscribe_to_virtual_threads(jvmti, &callbacks);
    require((*jvmti)->SetNativeMethodPrefix(jvmti, REWRITER_NATIVE_PREFIX), "a prefix for native methods");
    require((*jvmti)->SetEventCallbacks(jvmti, &callbacks.named, sizeof callbacks), "reweave's callbacks");
    for (size_t i = 0; i < COUNT_OF(callbacks.numbered); i++) {
        if (callbacks.numbered[i])
            require(
                (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_MIN_EVENT_TYPE_VAL + i, NULL),
                "an event");
    }
}

static void publish_version(void)
{
    char *version = jni_system_property("java.vm.version");

    if (agent.status)
        snprintf(agent.status->java_version, sizeof agent.status->java_version, "%s", version);
    free(version);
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
    jdk_check();
    publish_version();
    if (agent.options.marks)
        token_enable_marks();
    agent.mode = MODES[agent.options.mode];
    agent.binds_virtual_threads = agent.options.mode == AGENT_EXPLORE;
    agent.rewriting.chaos = agent.options.chaos;
    agent.mode->load();
    agent.rewriting.trace =
        (struct patterns){(const char *const *)agent.options.trace.items, agent.options.trace.count};
    if (agent.options.mode != AGENT_RECORD && !agent.options.allow_network)
        network_guard_start(agent.has_inputs ? REACH_NOTHING : REACH_THIS_MACHINE);
    hotspot_set_flags();
    class_hook_load();
    subscribe(agent.jvmti);
    if (agent.options.debug)
        debugger_load();
    return JNI_OK;
}
