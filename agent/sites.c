#include "agent/sites.h"

#include "agent/fields.h"
#include "agent/jni_util.h"
#include "agent/mode.h"
#include "common/table.h"
#include "java_lang_SyncPointRecorder.h"
#include "rewriter/site_table.h"
#include "schedules/record.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct site_entry {
    /* What an event here adds to its thread's progress. Zero until the entry is filled in. */
    _Atomic uint64_t step;
    int32_t offset;
    /* For a static field, where the bridge keeps its class. */
    uint32_t base : 24;
    uint32_t flags : 8;
};
_Static_assert(sizeof(struct site_entry) == java_lang_SyncPointRecorder_SITE_SIZE, "the bridge's layout");
_Static_assert(offsetof(struct site_entry, offset) == java_lang_SyncPointRecorder_SITE_OFFSET, "likewise");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the bridge reads parts of words");

static struct site_entry *entries;
static struct table racing;
static jclass bridge_class;
static jmethodID add_base;

void *sites_start(JNIEnv *env, jclass bridge)
{
    entries = mmap(NULL, SITE_TABLE_LIMIT * sizeof *entries, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (entries == MAP_FAILED) {
        agent_give_up("cannot reserve memory for the table of sites: %m");
        return entries = NULL;
    }
    bridge_class = bridge;
    add_base = jni_static_method(env, bridge, "addBase", "(Ljava/lang/Class;)I");
    fields_start(env, bridge);
    return entries;
}

static bool accesses_field(const struct site *site)
{
    bool accesses = site->kind == SITE_READ || site->kind == SITE_WRITE || site->kind == SITE_PLAIN_READ ||
                    site->kind == SITE_PLAIN_WRITE;

    return accesses && *site->descriptor && *site->descriptor != '(';
}

static uint32_t racing_flag(const struct site *site)
{
    return site_is_racing(site->hash) ? java_lang_SyncPointRecorder_IS_RACING : 0;
}

bool site_is_racing(uint32_t hash)
{
    return table_get(&racing, hash);
}

void site_set_racing(uint32_t hash)
{
    if (table_put(&racing, hash, &racing) || !entries)
        return;
    for (site_id id = SITE_FIRST_REWRITTEN; id < site_table_size(agent.rewriting.sites); id++) {
        if (entries[id].step && site_table_get(agent.rewriting.sites, id)->hash == hash)
            entries[id].flags |= java_lang_SyncPointRecorder_IS_RACING;
    }
}

void site_stamp(site_id id, uint32_t epoch)
{
    entries[id].offset = (int32_t)epoch;
}

static void publish(struct point point, int32_t offset, uint32_t base, uint32_t flags)
{
    struct site_entry *entry = &entries[point.id];

    if (agent.mode->site_used)
        agent.mode->site_used(point);
    entry->offset = offset;
    entry->base = base;
    entry->flags = flags | racing_flag(point.site) |
                   (point.site->kind == SITE_READ ? java_lang_SyncPointRecorder_IS_READ : 0);
    atomic_store_explicit(&entry->step, progress_step(point.site), memory_order_release);
}

struct point site_point(site_id id)
{
    struct point point = {id, site_table_get(agent.rewriting.sites, id)};

    if (id >= SITE_FIRST_REWRITTEN && !entries[id].step && !accesses_field(point.site))
        publish(point, 0, 0, 0);
    return point;
}

static void resolve_field(JNIEnv *env, struct point point, jobject object)
{
    const struct site *site = point.site;
    struct field field;

    if (!field_find(env, site, object, &field)) {
        /* The access itself is about to fail in the same way. */
        if (!(*env)->ExceptionCheck(env))
            publish(point, 0, 0, java_lang_SyncPointRecorder_IS_PLAIN);
        return;
    }
    jint base = site->is_static ? (*env)->CallStaticIntMethod(env, bridge_class, add_base, field.owner) : 0;
    if (!(*env)->ExceptionCheck(env))
        publish(point, field.offset, base,
                site->is_unresolved && !field.is_ordered ? java_lang_SyncPointRecorder_IS_PLAIN : 0);
}

void site_resolve(JNIEnv *env, site_id id, jobject object)
{
    struct point point = site_point(id);

    if (!accesses_field(point.site) || (!object && !point.site->is_static))
        return;
    thread_mute(thread_current());
    resolve_field(env, point, object);
    thread_unmute(thread_current());
}
