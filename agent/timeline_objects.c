#include "agent/timeline_objects.h"

#include "agent/jni_util.h"
#include "agent/stack.h"
#include "agent/timeline_stacks.h"
#include "common/memory.h"
#include "common/names.h"
#include "common/table.h"

#include <classfile_constants.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define LOCKS TIMELINE_LOCKS_PACKAGE

enum {
    /* Reading a local stops the JVM's threads, so a search is short, and a place is searched from this often.
     */
    FRAMES_SEARCHED = 3,
    LOCALS_SEARCHED = 8,
    SEARCHES = 12,
    FRUITLESS_SEARCHES = 2,
    FIELDS_SEARCHED = 400,
    FIRST_JDK_TO_CHECK_SLOTS = 12,
    LOCAL_REFERENCES = 32,
};

/* What the searches from one stack, for objects of one class, have found. */
struct habit {
    unsigned searches;
    /* NULL once they have disagreed. */
    char *field;
};

struct search {
    JNIEnv *env;
    jobject target;
    int fields_left;
    char *found;
};

static struct timeline_writer *writer;
static struct table habits;
static jclass class_class;
static bool reads_any_slot;

bool timeline_objects_load(void)
{
    jvmtiEnv *jvmti = agent.jvmti;
    jint version = 0;

    (*jvmti)->GetVersionNumber(jvmti, &version);
    reads_any_slot =
        (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR >= FIRST_JDK_TO_CHECK_SLOTS;
    (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_access_local_variables = 1});
    return (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_tag_objects = 1}) == JVMTI_ERROR_NONE;
}

void timeline_objects_start(JNIEnv *env, struct timeline_writer *opened)
{
    writer = opened;
    class_class = (*env)->NewGlobalRef(env, jni_class(env, "java/lang/Class"));
}

/* Locks */

/* The field that leads from each class towards the object which all uses of one lock have in common. */
static const struct {
    const char *class_name;
    const char *field;
    const char *descriptor;
} LOCK_PARTS[] = {
#define IN_LOCKS(name) "Ljava/util/concurrent/locks/" name ";"
    {LOCKS "ReentrantLock", "sync", IN_LOCKS("ReentrantLock$Sync")},
    {LOCKS "ReentrantReadWriteLock", "sync", IN_LOCKS("ReentrantReadWriteLock$Sync")},
    {LOCKS "ReentrantReadWriteLock$ReadLock", "sync", IN_LOCKS("ReentrantReadWriteLock$Sync")},
    {LOCKS "ReentrantReadWriteLock$WriteLock", "sync", IN_LOCKS("ReentrantReadWriteLock$Sync")},
    {LOCKS "AbstractQueuedSynchronizer$ConditionObject", "this$0", IN_LOCKS("AbstractQueuedSynchronizer")},
    {LOCKS "AbstractQueuedLongSynchronizer$ConditionObject", "this$0",
     IN_LOCKS("AbstractQueuedLongSynchronizer")},
    {"java.util.concurrent.Semaphore", "sync", "Ljava/util/concurrent/Semaphore$Sync;"},
    {"java.util.concurrent.CountDownLatch", "sync", "Ljava/util/concurrent/CountDownLatch$Sync;"},
};

static jfieldID find_lock_part(JNIEnv *env, jclass class)
{
    jfieldID part = NULL;

    for (class = (*env)->NewLocalRef(env, class); class && !part; class = jni_superclass(env, class)) {
        char *name = class_name_to_dotted(jni_class_name(class));

        for (size_t i = 0; i < COUNT_OF(LOCK_PARTS); i++) {
            if (strcmp(name, LOCK_PARTS[i].class_name) == 0)
                part = jni_field(env, class, LOCK_PARTS[i].field, LOCK_PARTS[i].descriptor);
        }
        free(name);
    }
    (*env)->DeleteLocalRef(env, class);
    return part;
}

jobject timeline_lock_behind(JNIEnv *env, jobject object)
{
    jclass class = (*env)->GetObjectClass(env, object);
    jfieldID part = find_lock_part(env, class);

    (*env)->DeleteLocalRef(env, class);
    return part ? (*env)->GetObjectField(env, object, part) : (*env)->NewLocalRef(env, object);
}

/* The search for a field */

static bool leads_to_target(const struct search *search, jobject value, const char *descriptor)
{
    JNIEnv *env = search->env;

    if ((*env)->IsSameObject(env, value, search->target))
        return true;
    /* A Condition's field is no name for its lock. */
    if (strstr(descriptor, "Condition") || *descriptor != 'L')
        return false;
    jobject lock = timeline_lock_behind(env, value);
    bool leads = (*env)->IsSameObject(env, lock, search->target);
    (*env)->DeleteLocalRef(env, lock);
    return leads;
}

static void search_object(struct search *search, jobject holder, int depth);

/* `holder` is NULL for the static fields. */
static void search_field(struct search *search, jclass class, jfieldID field, jobject holder, int depth)
{
    JNIEnv *env = search->env;
    jint modifiers = 0;
    char *name;
    char *descriptor;

    (*agent.jvmti)->GetFieldModifiers(agent.jvmti, class, field, &modifiers);
    if (!(modifiers & JVM_ACC_STATIC) == !holder ||
        (*agent.jvmti)->GetFieldName(agent.jvmti, class, field, &name, &descriptor, NULL) != JVMTI_ERROR_NONE)
        return;
    jobject value = !strchr("L[", *descriptor) ? NULL
                    : holder                   ? (*env)->GetObjectField(env, holder, field)
                                               : (*env)->GetStaticObjectField(env, class, field);

    if (value && !(*env)->IsSameObject(env, value, holder)) {
        if (!(modifiers & JVM_ACC_SYNTHETIC) && leads_to_target(search, value, descriptor)) {
            char *owner = class_name_to_dotted(jni_class_name(class));
            search->found = memory_format("%s.%s", owner, name);
            free(owner);
        } else if (depth > 0) {
            search_object(search, value, depth - 1);
        }
    }
    (*env)->DeleteLocalRef(env, value);
    jni_release(name);
    jni_release(descriptor);
}

static void search_class(struct search *search, jclass class, jobject holder, int depth)
{
    jfieldID *fields;
    jint count;

    if ((*agent.jvmti)->GetClassFields(agent.jvmti, class, &count, &fields) != JVMTI_ERROR_NONE)
        return;
    for (jint i = 0; i < count && !search->found && search->fields_left-- > 0; i++)
        search_field(search, class, fields[i], holder, depth);
    jni_release(fields);
}

/* The JDK's own fields name nothing that the user knows, such as the node in which a map keeps a value. */
static void search_object(struct search *search, jobject holder, int depth)
{
    JNIEnv *env = search->env;
    jclass class = (*env)->GetObjectClass(env, holder);

    for (; class && !search->found && stack_is_program_class(env, class); class = jni_superclass(env, class))
        search_class(search, class, holder, depth);
    (*env)->DeleteLocalRef(env, class);
}

/* The class of a nested class's code is often not that of the static fields which it uses. */
static void search_statics(struct search *search, jclass class, const char *class_name, int depth)
{
    const char *dollar = strchr(class_name, '$');

    search_class(search, class, NULL, depth);
    if (search->found || !dollar || depth == 0)
        return;
    char *outer_name = memory_format("%.*s", (int)(dollar - class_name), class_name);
    jclass outer = timeline_find_class(search->env, outer_name);
    if (outer)
        search_class(search, outer, NULL, depth);
    free(outer_name);
}

/* Older JVMs would take any slot for a reference, unless the class says what its locals are. */
static bool checks_slots(jmethodID method)
{
    jvmtiLocalVariableEntry *locals;
    jint count;

    if (reads_any_slot ||
        (*agent.jvmti)->GetLocalVariableTable(agent.jvmti, method, &count, &locals) != JVMTI_ERROR_NONE)
        return reads_any_slot;
    for (jint i = 0; i < count; i++) {
        jni_release(locals[i].name);
        jni_release(locals[i].signature);
        jni_release(locals[i].generic_signature);
    }
    jni_release(locals);
    return count > 0;
}

static void search_frame(struct search *search, const struct timeline_place *place, int depth)
{
    jvmtiEnv *jvmti = agent.jvmti;
    jint frame = timeline_depth_of(search->env, place);
    jmethodID method;
    jclass class;
    jobject local;
    jint locals = 0;

    if ((*jvmti)->GetFrameLocation(jvmti, NULL, frame, &method, &(jlocation){0}) != JVMTI_ERROR_NONE ||
        (*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) != JVMTI_ERROR_NONE)
        return;
    if ((*jvmti)->GetLocalInstance(jvmti, NULL, frame, &local) == JVMTI_ERROR_NONE && local) {
        if (place->origin != CODE_JDK)
            search_object(search, local, depth);
        else if ((*search->env)->IsInstanceOf(search->env, local, class))
            search_class(search, class, local, 0);
    }
    if (place->origin == CODE_JDK)
        return;
    if (checks_slots(method))
        (*jvmti)->GetMaxLocals(jvmti, method, &locals);
    for (jint slot = 0; slot < locals && slot < LOCALS_SEARCHED && !search->found; slot++) {
        if ((*jvmti)->GetLocalObject(jvmti, NULL, frame, slot, &local) == JVMTI_ERROR_NONE && local)
            search_object(search, local, depth);
    }
    if (!search->found)
        search_statics(search, class, place->class_name, depth);
}

/* The program's fields come first. Failing those, a lock inside one of the JDK's classes has that one's. */
static char *find_field(JNIEnv *env, jobject object, const struct timeline_frame *stack)
{
    struct search search = {env, object, FIELDS_SEARCHED, NULL};
    const struct timeline_frame *frame;

    for (int depth = 0; depth <= 1; depth++) {
        int left = FRAMES_SEARCHED;
        for (frame = stack; frame && left > 0 && !search.found; frame = frame->caller) {
            if (frame->place->origin != CODE_JDK && left--)
                search_frame(&search, frame->place, depth);
        }
    }
    for (frame = stack; frame && name_starts_with(frame->place->class_name, LOCKS);)
        frame = frame->caller;
    search.fields_left = FIELDS_SEARCHED;
    if (!search.found && frame && frame != stack && frame->place->origin == CODE_JDK)
        search_frame(&search, frame->place, 0);
    return search.found ? search.found : memory_string("");
}

/* Code that has many objects pass through one field would otherwise be searched for each. */
static char *field_by_habit(JNIEnv *env, jobject object, const char *class_name,
                            const struct timeline_frame *stack)
{
    uint64_t key =
        XXH3_64bits_withSeed(class_name, strlen(class_name), timeline_user_frame(stack)->place->id);
    struct habit *habit = table_get(&habits, key);

    if (!habit)
        table_put(&habits, key, habit = memory_new(1, sizeof *habit));
    if (habit->searches == (habit->field && !*habit->field ? FRUITLESS_SEARCHES : SEARCHES))
        return memory_string(habit->field ? habit->field : "");

    char *field = find_field(env, object, stack);
    if (habit->searches++ == 0) {
        habit->field = memory_string(field);
    } else if (habit->field && strcmp(habit->field, field) != 0) {
        free(habit->field);
        habit->field = NULL;
    }
    return field;
}

/* Names */

/* "[[I" gives "int[][]". */
static char *source_name(const char *name)
{
    static const char *const PRIMITIVES[] = {"Zboolean", "Bbyte", "Cchar",  "Sshort",
                                             "Iint",     "Jlong", "Ffloat", "Ddouble"};
    size_t dimensions = strspn(name, "[");
    struct memory_text text;
    FILE *out = memory_text_open(&text);

    if (!dimensions || name[dimensions] == 'L')
        fprintf(out, "%.*s", (int)strcspn(name + dimensions + !!dimensions, ";"),
                name + dimensions + !!dimensions);
    for (size_t i = 0; dimensions && i < COUNT_OF(PRIMITIVES); i++)
        fputs(*PRIMITIVES[i] == name[dimensions] ? PRIMITIVES[i] + 1 : "", out);
    while (dimensions--)
        fputs("[]", out);
    return memory_text_close(&text);
}

/* The synchronizer inside one of the JDK's classes goes by the name of that class. */
static char *class_name_of(JNIEnv *env, jobject object)
{
    bool is_class = (*env)->IsInstanceOf(env, object, class_class);
    char *name = is_class ? class_name_to_dotted(jni_class_name(object)) : jni_object_class_name(env, object);
    char *shown = is_class ? memory_format(TIMELINE_CLASS_PREFIX "%s", name) : source_name(name);

    if (name_starts_with(shown, "java.util.concurrent.") && name_ends_with(shown, "Sync") &&
        strchr(shown, '$'))
        *strrchr(shown, '$') = 0;
    if (name_starts_with(shown, LOCKS) && name_ends_with(shown, "$ConditionObject"))
        strcpy(shown, TIMELINE_CONDITION); // NOLINT(*.strcpy): it is shorter
    free(name);
    return shown;
}

struct timeline_object timeline_known_object(jobject object)
{
    jlong tag = 0;

    if (object)
        (*agent.jvmti)->GetTag(agent.jvmti, object, &tag);
    return timeline_object_of(writer, (uint64_t)tag);
}

struct timeline_object timeline_name_object(JNIEnv *env, jobject object, const struct timeline_frame *stack)
{
    struct timeline_object named = timeline_known_object(object);
    jlong size = 0;

    if (named.label || !object || (*env)->PushLocalFrame(env, LOCAL_REFERENCES) != JNI_OK)
        return named;
    char *class_name = class_name_of(env, object);
    char *field = stack && !name_starts_with(class_name, TIMELINE_CLASS_PREFIX)
                      ? field_by_habit(env, object, class_name, stack)
                      : memory_string("");

    (*agent.jvmti)->GetObjectSize(agent.jvmti, object, &size);
    named = timeline_add_object(
        writer, (struct timeline_label){0, class_name, field, .size = size < UINT32_MAX ? size : UINT32_MAX});
    (*agent.jvmti)->SetTag(agent.jvmti, object, (jlong)timeline_object_key(named));
    free(field);
    free(class_name);
    (*env)->PopLocalFrame(env, NULL);
    return named;
}

struct timeline_object timeline_name_receiver(JNIEnv *env, const struct timeline_frame *called)
{
    struct timeline_object named = {0};
    jobject receiver;

    if (strcmp(called->place->method_name, "<init>") == 0 ||
        (*agent.jvmti)
                ->GetLocalInstance(agent.jvmti, NULL, timeline_depth_of(env, called->place), &receiver) !=
            JVMTI_ERROR_NONE ||
        !receiver)
        return named;
    bool is_condition = name_ends_with(called->place->class_name, "$ConditionObject");
    jobject whole = is_condition ? (*env)->NewLocalRef(env, receiver) : timeline_lock_behind(env, receiver);

    named = timeline_name_object(env, whole, called->caller);
    (*env)->DeleteLocalRef(env, whole);
    (*env)->DeleteLocalRef(env, receiver);
    return named;
}
