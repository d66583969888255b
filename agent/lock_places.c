#include "agent/lock_places.h"

#include "agent/stack_place.h"
#include "agent/threads.h"
#include "common/names.h"

#define LOCKS "java.util.concurrent.locks."

enum {
    WALKED_FRAMES = 16,
    /* These are even, and so are no places. */
    NO_LOCK = 2,
    NEVER_A_LOCK = 4,
};

/* By the hash of a stack: its place, or one of those two. */
static struct tally stacks;
static struct tally sites_without_locks;

static bool only_lets_go(const struct stack_place *place)
{
    return name_starts_with(place->class_name, LOCKS) && (name_starts_with(place->method_name, "unlock") ||
                                                          name_starts_with(place->method_name, "signal") ||
                                                          name_starts_with(place->method_name, "release"));
}

/* The JDK's locks are made of atomic accesses, of which any that is not on the way out may take the lock. */
static uint32_t describe(const jvmtiFrameInfo *frames, jint depth, bool is_monitor)
{
    bool is_in_lock = is_monitor;
    bool is_shared_site = false;
    uint32_t found = 0;

    for (jint i = 0; i < depth && !found; i++) {
        struct stack_place place;

        if (!stack_place_of(thread_current()->env, &frames[i], &place))
            continue;
        is_in_lock |= name_starts_with(place.class_name, LOCKS);
        /* JDK 11's locks go through a VarHandle, whose one site serves every field. */
        if (!is_in_lock && name_starts_with(place.class_name, "java.lang.invoke."))
            is_shared_site = true;
        else if (!is_in_lock)
            found = is_shared_site ? NO_LOCK : NEVER_A_LOCK;
        else if (only_lets_go(&place))
            found = NO_LOCK;
        else if (!class_name_is_jdk(place.class_name))
            found = hunch_place(place.class_name, place.method_name);
        stack_place_free(&place);
    }
    return found ?: NO_LOCK;
}

static uint32_t place_of(const struct step *step)
{
    bool is_monitor = step->kind == SITE_MONITOR_ENTER || step->kind == SITE_WAKE;
    jvmtiFrameInfo frames[WALKED_FRAMES];
    jint depth = 0;

    if ((!is_monitor && step->kind != SITE_UPDATE) || tally_get(&sites_without_locks, step->site) ||
        !thread_current())
        return 0;
    (*agent.jvmti)->GetStackTrace(agent.jvmti, thread_current()->object, 0, WALKED_FRAMES, frames, &depth);
    uint32_t *place = tally_at(&stacks, XXH3_64bits(frames, depth * sizeof *frames));

    if (!*place)
        *place = describe(frames, depth, is_monitor);
    if (*place == NEVER_A_LOCK)
        *tally_at(&sites_without_locks, step->site) = true;
    return *place & 1 ? *place : 0;
}

struct steering *lock_places_steering(const struct hunches *hunches)
{
    static struct steering steering = {.place_of = place_of};

    steering.hunches = hunches;
    return hunches->count ? &steering : NULL;
}
