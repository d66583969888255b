#include "agent/class_init.h"

#include "agent/bridge.h"
#include "agent/class_facts.h"
#include "agent/exploration.h"
#include "agent/fields.h"
#include "agent/jni_util.h"
#include "agent/racing.h"
#include "agent/sites.h"
#include "common/clock.h"
#include "common/table.h"

#include <stdlib.h>
#include <string.h>

/* An initialiser may itself be waiting for the thread that uses reflection, so that wait has a limit. */
#define REFLECTION_PATIENCE_NANOS (10 * NANOS_PER_SECOND)

/* The beginning and the end of an initialiser. */
enum {
    BOUNDARY_STEPS = 2
};

/* Stands for every class, to the race detector. No object has this location. */
#define ANY_CLASS_LOCATION UINT64_C(0xffffffff)

/* For a site that uses nothing which the model initialises. */
static struct class_facts no_class;
static struct table classes_by_site;

/* Stands for every initialiser that is under way, for a use whose class is not known. */
static void *any_initialiser;
static unsigned initialisers_under_way;
static uint32_t initialisers_epoch;

static jclass error_class;
static jclass unusable_error_class;
static jclass initialiser_error_class;
static jmethodID initialiser_error_constructor;

void class_init_start(JNIEnv *env)
{
    error_class = (*env)->NewGlobalRef(env, jni_class(env, "java/lang/Error"));
    unusable_error_class = (*env)->NewGlobalRef(env, jni_class(env, "java/lang/NoClassDefFoundError"));
    initialiser_error_class =
        (*env)->NewGlobalRef(env, jni_class(env, "java/lang/ExceptionInInitializerError"));
    initialiser_error_constructor =
        jni_method(env, initialiser_error_class, "<init>", "(Ljava/lang/Throwable;)V");
    class_facts_start(env);
}

static bool is_ready(const struct class_facts *class)
{
    return !class || class->ready_epoch == serial_flags.epoch || (class->is_initialised && class->is_kept);
}

/* An owner from an earlier schedule was unwound in the middle. */
static struct jvm_thread *owner_of(const struct class_facts *class)
{
    return class->owned_epoch == serial_flags.epoch ? class->owner : NULL;
}

/* Tells the race detector that the thread comes after these initialisers. Returns false if none matters. */
static bool come_after(const struct jvm_thread *thread, const struct class_facts *class)
{
    bool matters = false;

    for (; class; class = class->super) {
        if (class->released_epoch == serial_flags.epoch) {
            racing_acquire(thread, class->location);
            matters = true;
        }
    }
    return matters;
}

static void finish(const struct jvm_thread *thread, struct class_facts *class)
{
    if (class->initialiser && racing_release(thread, class->location)) {
        racing_release(thread, ANY_CLASS_LOCATION);
        class->released_epoch = serial_flags.epoch;
    }
    class->owner = NULL;
    class->ready_epoch = serial_flags.epoch;
    class->is_initialised = true;
}

static bool has_work(const struct class_facts *class, const struct jvm_thread *thread)
{
    for (; !is_ready(class) && owner_of(class) != thread; class = class->super) {
        if (class->initialiser || owner_of(class))
            return true;
    }
    return false;
}

static bool await(struct jvm_thread *thread, struct point point, uint64_t location, void *const *busy,
                  int64_t nanos)
{
    struct scheduler_wait wait = {SITE_CLASS_USE, point, location, nanos, .busy = busy};

    if (scheduler_wait(exploration.scheduler, thread->state, &wait) == WAKE_TO_UNWIND) {
        exploration_throw(thread);
        return false;
    }
    exploration_count(thread, point);
    return true;
}

/* Takes the class and its superclasses, from the bottom up. Returns how many it took. */
static size_t claim(struct jvm_thread *thread, struct point point, struct class_facts *class)
{
    size_t count = 0;

    for (; class; class = class->super, count++) {
        if (owner_of(class) && owner_of(class) != thread &&
            !await(thread, point, class->location, &class->owner, -1))
            break;
        if (is_ready(class) || owner_of(class))
            break;
        class->owner = thread;
        class->owned_epoch = serial_flags.epoch;
    }
    return count;
}

/* What the JVM does with the exception, if any, of an initialiser that it runs itself. */
static void wrap_exception(JNIEnv *env)
{
    jthrowable cause = jni_suspend_exception(env);

    if (cause && !(*env)->IsInstanceOf(env, cause, error_class))
        cause = (*env)->NewObject(env, initialiser_error_class, initialiser_error_constructor, cause);
    jni_resume_exception(env, cause);
}

/* Runs again, from the top down, the initialisers that the JVM has run before. */
static void rerun(struct jvm_thread *thread, struct class_facts *class, size_t count)
{
    if (count > 1)
        rerun(thread, class->super, count - 1);
    if ((*thread->env)->ExceptionCheck(thread->env) || !class_facts_is_initialised(class) || is_ready(class))
        return;
    if (class->failed_epoch == serial_flags.epoch) {
        (*thread->env)->ThrowNew(thread->env, unusable_error_class, class->name);
        return;
    }
    class_facts_reset(thread->env, class);
    if (class->initialiser) {
        thread->rerunning = class;
        (*thread->env)->CallStaticVoidMethod(thread->env, class->class, class->initialiser);
        wrap_exception(thread->env);
    }
    if ((*thread->env)->ExceptionCheck(thread->env))
        class->failed_epoch = serial_flags.epoch;
    else
        finish(thread, class);
}

static void initialise(struct jvm_thread *thread, struct point point, struct class_facts *class)
{
    JNIEnv *env = thread->env;
    size_t count = claim(thread, point, class);

    come_after(thread, class);
    if (count && !(*env)->ExceptionCheck(env))
        rerun(thread, class, count);
    if (count && !(*env)->ExceptionCheck(env) && !is_ready(class)) {
        struct class_facts *outer = thread->initialising;
        thread->initialising = class;
        class_facts_initialise(env, class);
        thread->initialising = outer;
    }

    bool failed = (*env)->ExceptionCheck(env);
    for (; count > 0; count--, class = class->super) {
        if (owner_of(class) == thread && !failed)
            finish(thread, class);
        else if (owner_of(class) == thread)
            class->owner = NULL;
    }
}

static struct class_facts *class_of_site(JNIEnv *env, struct point point)
{
    struct class_facts *class = table_get(&classes_by_site, point.id);

    if (class)
        return class;
    thread_mute(thread_current());
    jclass named = field_find_class(env, point.site->owner);
    class = named ? class_facts_declaring(class_facts_of(env, named), point.site->member) : NULL;
    thread_unmute(thread_current());
    if (named)
        table_put(&classes_by_site, point.id, class ? class : &no_class);
    return class ? class : &no_class;
}

/* Reflection may be about to use any class, so it waits for every other thread's initialiser. */
static void guard_reflection(struct jvm_thread *thread, struct point point)
{
    if (initialisers_epoch == serial_flags.epoch && initialisers_under_way && !thread->initialiser_depth)
        await(thread, point, 0, &any_initialiser, REFLECTION_PATIENCE_NANOS);
    if (thread->initialiser_depth)
        racing_acquire(thread, ANY_CLASS_LOCATION);
}

/* An enum whose initialiser can meet another thread must run it in every schedule. */
static void stop_keeping(struct class_facts *class)
{
    if (class->is_enum)
        class->is_kept = false;
}

/* A constant with a body has a subclass, which counts as part of its enum. */
static void note_use(const struct jvm_thread *thread, const struct class_facts *class)
{
    struct class_facts *user =
        thread->initialiser_depth ? thread->initialisers[thread->initialiser_depth - 1].class : NULL;

    if (user && class != user && class->super != user)
        stop_keeping(user);
}

/* Returns true if later uses of the class in this schedule need no guard. */
static bool use(struct jvm_thread *thread, struct point point, struct class_facts *class)
{
    note_use(thread, class);
    if (has_work(class, thread)) {
        if (!exploration_step(thread, point, class->location))
            return false;
        exploration_count(thread, point);
    }
    if (!is_ready(class))
        initialise(thread, point, class);
    return !come_after(thread, class) && is_ready(class);
}

static struct class_facts *facts_of(struct jvm_thread *thread, jclass class)
{
    thread_mute(thread);
    struct class_facts *facts = class_facts_of(thread->env, class);
    thread_unmute(thread);
    return facts;
}

void class_init_guard(struct jvm_thread *thread, struct point point)
{
    if (!*point.site->owner) {
        jclass named = thread->named_class;
        /* The initialiser may use reflection too. */
        thread->named_class = NULL;

        struct class_facts *class = named ? facts_of(thread, named) : NULL;
        if (class)
            use(thread, point, class);
        else
            guard_reflection(thread, point);
        return;
    }

    struct class_facts *class = class_of_site(thread->env, point);
    if (!(*thread->env)->ExceptionCheck(thread->env) && (class == &no_class || use(thread, point, class)))
        site_stamp(point.id, serial_flags.epoch);
}

void class_init_ensure(struct jvm_thread *thread, jclass class)
{
    struct class_facts *facts = facts_of(thread, class);

    if (facts)
        initialise(thread, site_point(SITE_CLASS_USE), facts);
}

/* The class, among those that the thread has claimed, whose initialiser this is. */
static struct class_facts *claimed_class(const struct jvm_thread *thread, struct point point)
{
    struct class_facts *class = thread->initialising;

    while (class && (owner_of(class) != thread || strcmp(class->name, point.site->owner) != 0))
        class = class->super;
    return class;
}

/*
 * Other threads may run during an initialiser only if they would wait for it in the model, and if it can
 * be run again should it be unwound.
 */
void class_init_entering(struct jvm_thread *thread, struct point point)
{
    struct initialiser *entered = &thread->initialisers[thread->initialiser_depth - 1];
    struct class_facts *class = thread->rerunning ? NULL : claimed_class(thread, point);

    entered->is_real = !thread->rerunning;
    entered->holds_on = entered->is_real && (!class || !exploration.is_once);
    entered->class = class;
    entered->position = scheduler_position(exploration.scheduler);
    thread->rerunning = NULL;
    scheduler_hold_on(thread->state, entered->holds_on);
    for (struct class_facts *super = class ? class->super : NULL; super; super = super->super) {
        if (owner_of(super) == thread && !super->initialiser)
            finish(thread, super);
    }

    initialisers_under_way = (initialisers_epoch == serial_flags.epoch ? initialisers_under_way : 0) + 1;
    initialisers_epoch = serial_flags.epoch;
    any_initialiser = &any_initialiser;
}

void class_init_leaving(struct jvm_thread *thread)
{
    const struct initialiser *left = &thread->initialisers[thread->initialiser_depth - 1];

    scheduler_hold_on(thread->state, -left->holds_on);
    if (left->class && scheduler_position(exploration.scheduler) - left->position > BOUNDARY_STEPS)
        stop_keeping(left->class);
    if (left->class)
        finish(thread, left->class);
    if (--initialisers_under_way == 0)
        any_initialiser = NULL;
}

bool class_init_is_modelled(const struct jvm_thread *thread)
{
    const struct initialiser *innermost = &thread->initialisers[thread->initialiser_depth - 1];

    return !innermost->is_real || innermost->class;
}

bool class_init_is_real(const struct jvm_thread *thread)
{
    for (size_t i = 0; i < thread->initialiser_depth; i++) {
        if (thread->initialisers[i].is_real)
            return true;
    }
    return false;
}
