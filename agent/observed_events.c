#include "agent/observer.h"

#include "agent/fields.h"
#include "agent/jni_util.h"
#include "agent/stack.h"
#include "agent/timeline_objects.h"
#include "common/memory.h"
#include "common/names.h"
#include "common/table.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /*
     * Small counts and states explain a failure. Any other number may be the user's data: a parser that keeps
     * its current byte or character in an int would spell out all that it read.
     */
    LEAST_NUMBER_SHOWN = -1,
    LARGEST_NUMBER_SHOWN = ' ' - 1
};

static const enum timeline_op OPS[SITE_KIND_COUNT] = {
    [SITE_MONITOR_ENTER] = OP_LOCK,
    [SITE_MONITOR_EXIT] = OP_UNLOCK,
    [SITE_READ] = OP_READ,
    [SITE_WRITE] = OP_WRITE,
    [SITE_UPDATE] = OP_UPDATE,
    [SITE_PLAIN_READ] = OP_READ,
    [SITE_PLAIN_WRITE] = OP_WRITE,
    [SITE_CLASS_USE] = OP_USE_CLASS,
    [SITE_CLASS_INIT_BEGIN] = OP_INIT_BEGIN,
    [SITE_CLASS_INIT_END] = OP_INIT_END,
    [SITE_THREAD_START] = OP_START,
    [SITE_THREAD_BEGIN] = OP_BEGIN,
    [SITE_THREAD_END] = OP_END,
    [SITE_INTERRUPT] = OP_INTERRUPT,
    [SITE_SLEEP] = OP_SLEEP,
    [SITE_YIELD] = OP_YIELD,
    [SITE_WAIT] = OP_WAIT,
    [SITE_WAKE] = OP_WAKE,
    [SITE_NOTIFY] = OP_NOTIFY,
    [SITE_NOTIFY_ALL] = OP_NOTIFY_ALL,
    [SITE_PARK] = OP_PARK,
    [SITE_UNPARK] = OP_UNPARK,
    [SITE_OUTPUT] = OP_OUTPUT,
};

enum timeline_op observed_op(const struct site *site)
{
    return OPS[site->kind] ? OPS[site->kind] : OP_OTHER;
}

static const struct timeline_text *dotted_text(char *name)
{
    const struct timeline_text *text = timeline_add_text(observer.writer, class_name_to_dotted(name));

    free(name);
    return text;
}

/* By the key of its object, since a thread that has ended has no state any more. */
static struct table children;

void observed_name_child(struct jvm_thread *parent, uint32_t child)
{
    struct timeline_object object = timeline_name_object(parent->env, observed(parent)->subject.object, NULL);

    table_put(&children, timeline_object_key(object), &observer.threads[child]);
}

uint32_t observed_thread_index(jthread object)
{
    const struct observed_thread *child =
        table_get(&children, timeline_object_key(timeline_known_object(object)));

    return child ? (uint32_t)(child - observer.threads) : THREAD_NONE;
}

static uint32_t index_of(JNIEnv *env, jthread object)
{
    const struct thread_state *state = object ? thread_state_of(env, object) : NULL;

    return state && state != &thread_ended ? state->index : observed_thread_index(object);
}

static void describe_access(struct jvm_thread *thread, const struct site *site, struct timeline_step *step)
{
    struct subject subject = observed(thread)->subject;
    bool is_field = *site->descriptor && *site->descriptor != '(';
    /* A field's name says enough of its object, and the fields of the JDK's classes are their own affair. */
    bool wants_field = !is_field && step->stack && step->stack->place->origin == CODE_USER;

    step->object = timeline_name_object(thread->env, subject.object, wants_field ? step->stack : NULL);
    step->slot = (int32_t)subject.offset;
    step->flags = site_kind_is_plain(site->kind) ? STEP_PLAIN : 0;
    if (is_field)
        step->text = dotted_text(memory_format("%s.%s", site->owner, site->member));
}

static bool parks_with_limit(const struct timeline_frame *stack)
{
    for (; stack && stack->place->origin == CODE_JDK; stack = stack->caller) {
        if (name_equals(stack->place->method_name, "parkNanos") ||
            name_equals(stack->place->method_name, "parkUntil"))
            return true;
    }
    return false;
}

void observed_describe(struct jvm_thread *thread, const struct site *site, struct timeline_step *step)
{
    JNIEnv *env = thread->env;
    struct subject subject = observed(thread)->subject;

    if (timeline_is_access(step->op)) {
        describe_access(thread, site, step);
    } else if (step->op == OP_INTERRUPT || step->op == OP_UNPARK) {
        step->other = index_of(env, subject.object);
    } else if (step->op == OP_PARK) {
        step->object = timeline_name_object(env, thread_park_blocker(env, thread->object), step->stack);
        step->flags = parks_with_limit(step->stack) ? STEP_TIMED : 0;
    } else if (step->op >= OP_INIT_BEGIN && step->op <= OP_USE_CLASS) {
        step->text = *site->owner ? dotted_text(memory_string(site->owner)) : NULL;
    } else if (step->op == OP_OTHER) {
        step->text = timeline_add_text(observer.writer, site_kind_name(site->kind));
    } else if (step->op == OP_WAIT && subject.object &&
               (*env)->IsInstanceOf(env, subject.object, jni_class(env, "java/lang/Thread"))) {
        step->op = OP_JOIN;
        step->other = index_of(env, subject.object);
    } else if (step->op >= OP_LOCK) {
        step->object = timeline_name_object(env, subject.object, step->stack);
    }
    if (step->op == OP_SLEEP || (site->kind == SITE_WAIT && subject.content >= 0))
        step->flags = STEP_TIMED;
}

/* Values */

/* Naming one of the JDK's objects here would cost it the name of its field. */
static char *describe_reference(JNIEnv *env, jobject object)
{
    struct timeline_object named = timeline_known_object(object);

    if (!object)
        return memory_string("null");
    if (!stack_is_program_class(env, (*env)->GetObjectClass(env, object)))
        return NULL;
    return timeline_object_text(named.label ? named : timeline_name_object(env, object, NULL));
}

static char *describe_number(int64_t number)
{
    /* Even small ones can be the digits of a request, and a recording holds no input unless asked to. */
    if (agent.rewriting.as_recorded && !agent.has_inputs)
        return NULL;
    return number >= LEAST_NUMBER_SHOWN && number <= LARGEST_NUMBER_SHOWN ? memory_format("%" PRId64, number)
                                                                          : NULL;
}

static char *describe_field(JNIEnv *env, const struct site *site, jobject holder, jfieldID id)
{
#define GET(type)                                                                                            \
    (site->is_static ? (*env)->GetStatic##type##Field(env, holder, id)                                       \
                     : (*env)->Get##type##Field(env, holder, id))
    switch (*site->descriptor) {
    case 'Z':
        return memory_string(GET(Boolean) ? "true" : "false");
    case 'I':
        return describe_number(GET(Int));
    case 'J':
        return describe_number(GET(Long));
    case 'L':
    case '[':
        return describe_reference(env, GET(Object));
    default:
        return NULL;
    }
#undef GET
}

const struct timeline_text *observed_value(struct jvm_thread *thread, const struct site *site)
{
    static struct table ids;
    jobject holder = observed(thread)->subject.object;
    jfieldID id = table_get(&ids, (uintptr_t)site);

    if (!id && holder && (id = field_id(thread->env, site, holder)))
        table_put(&ids, (uintptr_t)site, id);
    char *value = id && holder ? describe_field(thread->env, site, holder, id) : NULL;
    const struct timeline_text *text = value ? timeline_add_text(observer.writer, value) : NULL;

    free(value);
    return text;
}
