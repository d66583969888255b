#include "agent/muted_values.h"

#include "agent/hotspot.h"
#include "agent/jni_util.h"
#include "agent/stack.h"
#include "common/random.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Names that share a counter only make each other's values depend on their order. */
enum {
    COUNTERS = 4096
};

static _Atomic uint32_t counters[COUNTERS];

/* The values of one class. The name of a generated class ends in a number or address that varies. */
static uint64_t series_of(jclass class)
{
    char *name = jni_class_name(class);
    uint64_t series = XXH3_64bits(name, strcspn(name, "0123456789."));

    free(name);
    return series;
}

static uint64_t peek(uint64_t series)
{
    return random_mix((uint32_t)agent.seed ^ series, counters[series % COUNTERS]);
}

static uint64_t draw(uint64_t series)
{
    return random_mix((uint32_t)agent.seed ^ series, atomic_fetch_add(&counters[series % COUNTERS], 1));
}

jint muted_hash(JNIEnv *env, jobject object)
{
    jclass class = (*env)->GetObjectClass(env, object);
    uint64_t series = series_of(class);
    jint offer = (jint)(peek(series) % INT32_MAX + 1);
    jint hash = hotspot_offer_hash(env, object, offer);

    if (hash == offer)
        draw(series);
    (*env)->DeleteLocalRef(env, class);
    return hash;
}

jlong muted_seed(JNIEnv *env)
{
    jclass creator = stack_caller(env, "java/util/Random");

    return (jlong)draw(creator ? ~series_of(creator) : 0);
}
