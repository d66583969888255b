#include "agent/jdk.h"

#include "agent/hotspot.h"
#include "agent/jni_util.h"
#include "common/memory.h"

#include <stdlib.h>

enum {
    NEWEST_JDK = 25
};

/* The versions between 11 and 17 change their threads, sockets and lambdas one by one, and are left out. */
static const struct jdk_traits JDKS[] = {
    {11, .hides_interrupt_flag = true, .has_socket_table = true, .keeps_last_worker = true,
     .pool_queues = "workQueues", .secrets_package = "jdk/internal/misc"},
    {12, .is_refused = true},
    {17, .pool_queues = "queues", .secrets_package = "jdk/internal/access"},
    {21, .has_virtual_threads = true, .names_virtual_owners = true, .pool_queues = "queues",
     .secrets_package = "jdk/internal/access"},
    {23, .has_virtual_threads = true, .pool_queues = "queues", .secrets_package = "jdk/internal/access"},
    {NEWEST_JDK + 1, .is_refused = true},
};

static const struct jdk_traits *traits;

void jdk_check(void)
{
    if ((*agent.vm)->GetEnv(agent.vm, (void **)&agent.jvmti, JVMTI_VERSION_1_0) != JNI_OK)
        agent_fail("this JVM is not supported: it has no JVMTI");

    char *name = jni_system_property("java.vm.name");
    char *version = jni_system_property("java.vm.specification.version");

    if (!hotspot_symbol("gHotSpotVMStructs"))
        agent_fail("this JVM is not supported: it is %s, and reweave needs HotSpot", name);
    for (size_t i = 0; i < COUNT_OF(JDKS) && JDKS[i].version <= strtol(version, NULL, 10); i++)
        traits = &JDKS[i];
    if (!traits || traits->is_refused)
        agent_fail("this JVM is not supported: it is Java %s, and reweave needs 11, or 17 to %d", version,
                   NEWEST_JDK);
    if ((*agent.vm)->GetEnv(agent.vm, (void **)&agent.jvmti, JVMTI_VERSION_9) != JNI_OK)
        agent_fail("this JVM is not supported: it lacks version 9 of JVMTI");
    free(version);
    free(name);
}

const struct jdk_traits *jdk_traits(void)
{
    return traits;
}
