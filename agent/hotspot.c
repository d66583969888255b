#include "agent/hotspot.h"

#include "agent/jni_util.h"
#include "common/memory.h"

#include <dlfcn.h>
#include <string.h>

static jboolean (*holds_lock)(JNIEnv *env, jclass unused, jobject object);

void *hotspot_symbol(const char *name)
{
    static void *library;
    Dl_info info;

    if (!library && dladdr((void *)(*agent.jvmti)->GetPhase, &info))
        library = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    return library ? dlsym(library, name) : NULL;
}

static void *required_symbol(const char *name)
{
    void *symbol = hotspot_symbol(name);

    if (!symbol)
        agent_fail("this JVM is not supported: reweave needs HotSpot, and found no %s", name);
    return symbol;
}

/* Flags. HotSpot describes its own structures for debuggers, in two exported tables of rows. */

static uint64_t layout(const char *name)
{
    return *(uint64_t *)required_symbol(name);
}

#define COLUMN(type, row, name) (*(type *)((row) + layout(name)))

static const char *flag_member(const char *member)
{
    const char *row = *(const char **)required_symbol("gHotSpotVMStructs");
    uint64_t stride = layout("gHotSpotVMStructEntryArrayStride");
    uint64_t type_column = layout("gHotSpotVMStructEntryTypeNameOffset");

    for (const char *type; (type = *(const char **)(row + type_column)); row += stride) {
        if (strcmp(type, "JVMFlag") == 0 &&
            strcmp(COLUMN(const char *, row, "gHotSpotVMStructEntryFieldNameOffset"), member) == 0)
            return row;
    }
    agent_fail("this JVM is not supported: it does not describe JVMFlag::%s", member);
}

static uint64_t flag_size(void)
{
    const char *row = *(const char **)required_symbol("gHotSpotVMTypes");
    uint64_t stride = layout("gHotSpotVMTypeEntryArrayStride");
    uint64_t type_column = layout("gHotSpotVMTypeEntryTypeNameOffset");

    for (const char *type; (type = *(const char **)(row + type_column)); row += stride) {
        if (strcmp(type, "JVMFlag") == 0)
            return COLUMN(uint64_t, row, "gHotSpotVMTypeEntrySizeOffset");
    }
    agent_fail("this JVM is not supported: it does not describe JVMFlag");
}

/* Where a flag's value is kept, or NULL if this JVM has no such flag. */
static void *flag_value(const char *name)
{
    const char *flag = *COLUMN(const char **, flag_member("flags"), "gHotSpotVMStructEntryAddressOffset");
    size_t count = *COLUMN(size_t *, flag_member("numFlags"), "gHotSpotVMStructEntryAddressOffset");
    uint64_t name_offset = COLUMN(uint64_t, flag_member("_name"), "gHotSpotVMStructEntryOffsetOffset");
    uint64_t value_offset = COLUMN(uint64_t, flag_member("_addr"), "gHotSpotVMStructEntryOffsetOffset");
    uint64_t size = flag_size();

    for (size_t i = 0; i < count; i++, flag += size) {
        const char *flag_name = *(const char **)(flag + name_offset);
        if (flag_name && strcmp(flag_name, name) == 0)
            return *(void **)(flag + value_offset);
    }
    return NULL;
}

static void clear_flag(const char *name)
{
    bool *value = flag_value(name);

    if (value)
        *value = false;
}

void hotspot_set_flags(void)
{
    /* Object.hashCode has a Java body now, which compiled code must not bypass nor the JVM remark on. */
    const char **disabled = flag_value("DisableIntrinsic");
    if (!disabled)
        agent_fail("this JVM is not supported: it has no DisableIntrinsic flag");
    *disabled = *disabled && **disabled ? memory_format("%s,_hashCode", *disabled) : "_hashCode";
    clear_flag("CheckIntrinsics");

    if (agent.binds_virtual_threads)
        clear_flag("VMContinuations");

    /* With this table, a frame remembers the monitor that hotspot_release_monitor() lets the JVM free. */
    bool *monitor_table = flag_value("UseObjectMonitorTable");
    if (agent.rewriting.serial && monitor_table && *monitor_table) {
        *(intptr_t *)flag_value("GuaranteedAsyncDeflationInterval") = 0;
        *(int *)flag_value("MonitorUsedDeflationThreshold") = 0;
    }
}

static bool is_set(const char *name)
{
    const bool *value = flag_value(name);

    return value && *value;
}

bool hotspot_has_continuations(void)
{
    return is_set("VMContinuations");
}

bool hotspot_checks_jni(void)
{
    return is_set("CheckJNICalls");
}

void hotspot_set_processors(uint32_t count)
{
    *(int *)flag_value("ActiveProcessorCount") = (int)count;
}

uint32_t hotspot_processors(void)
{
    return ((jint(*)(void))required_symbol("JVM_ActiveProcessorCount"))();
}

/*
 * Identity hashes. Each thread draws them from four words W, X, Y and Z of Marsaglia's xorshift, which
 * lie a little before its JNIEnv. With X zero, the next hash is W ^ W >> 19.
 */

enum {
    GENERATOR_WORDS = 4,
    GENERATOR_SEARCH_WORDS = 1024,
    GENERATOR_SHIFT = 19
};

/* How many words before the JNIEnv the generator begins. */
static size_t generator_distance;

jint hotspot_hash(JNIEnv *env, jobject object)
{
    static jint (*identity_hash)(JNIEnv * env, jobject object);

    if (!identity_hash)
        identity_hash = required_symbol("JVM_IHashCode");
    return identity_hash(env, object);
}

jint hotspot_offer_hash(JNIEnv *env, jobject object, jint offer)
{
    if (!generator_distance)
        return hotspot_hash(env, object);

    uint32_t *generator = (uint32_t *)env - generator_distance;
    uint32_t saved[GENERATOR_WORDS];
    memcpy(saved, generator, sizeof saved);
    generator[0] = (uint32_t)offer ^ (uint32_t)offer >> GENERATOR_SHIFT;
    generator[1] = 0;
    jint hash = hotspot_hash(env, object);
    memcpy(generator, saved, sizeof saved);
    return hash;
}

static void find_generator(JNIEnv *env)
{
    static const jint TRIAL = 0x5eed1e55;
    jclass class = jni_class(env, "java/lang/Object");
    jint drawn = hotspot_hash(env, (*env)->AllocObject(env, class));

    for (size_t words = 1; words < GENERATOR_SEARCH_WORDS && !generator_distance; words++) {
        if ((jint)(*((uint32_t *)env - words) & INT32_MAX) == drawn)
            generator_distance = words;
    }
    if (hotspot_offer_hash(env, (*env)->AllocObject(env, class), TRIAL) != TRIAL)
        agent_fail("cannot control this JVM's identity hashes; if -XX:hashCode is set, leave it out");
}

void hotspot_start(JNIEnv *env)
{
    holds_lock = required_symbol("JVM_HoldsLock");
    find_generator(env);
}

/* Monitors. HotSpot does not tell a monitor that bytecode entered from one that JNI did. */

bool hotspot_holds_lock(JNIEnv *env, jobject object)
{
    return holds_lock(env, NULL, object);
}

unsigned hotspot_release_monitor(JNIEnv *env, jobject object)
{
    unsigned count = 0;

    while (hotspot_holds_lock(env, object) && (*env)->MonitorExit(env, object) == JNI_OK)
        count++;
    return count;
}

void hotspot_retake_monitor(JNIEnv *env, jobject object, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        (*env)->MonitorEnter(env, object);
}
