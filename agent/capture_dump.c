#include "agent/capture_dump.h"

#include "agent/capture_notes.h"
#include "agent/deadlock.h"
#include "agent/jni_util.h"
#include "common/table.h"

#include <stdlib.h>
#include <string.h>

#define MANAGEMENT "java/lang/management/"
#define GIVES(class) "()L" class ";"
#define GIVES_TEXT GIVES("java/lang/String")

enum {
    /* Monitors that deeper frames hold are missed. All threads stand still while their frames are read. */
    DUMPED_FRAMES = 128,
    LOCAL_REFERENCES = 32,
};

/* The constants of Thread.State, by their ordinals. */
enum {
    STATE_BLOCKED = 2,
    STATE_TIMED_WAITING = 4
};

/* These call a getter. After an exception they do nothing, so one check at the end is enough. */

static jmethodID getter(JNIEnv *env, jobject object, const char *name, const char *descriptor)
{
    if (!object || (*env)->ExceptionCheck(env))
        return NULL;
    jclass class = (*env)->GetObjectClass(env, object);
    jmethodID method = (*env)->GetMethodID(env, class, name, descriptor);

    (*env)->DeleteLocalRef(env, class);
    return method;
}

static jobject get_object(JNIEnv *env, jobject object, const char *name, const char *descriptor)
{
    jmethodID method = getter(env, object, name, descriptor);
    jobject result = method ? (*env)->CallObjectMethod(env, object, method) : NULL;

    return (*env)->ExceptionCheck(env) ? NULL : result;
}

static jlong get_number(JNIEnv *env, jobject object, const char *name, bool is_long)
{
    jmethodID method = getter(env, object, name, is_long ? "()J" : "()I");

    if (!method)
        return 0;
    jlong result =
        is_long ? (*env)->CallLongMethod(env, object, method) : (*env)->CallIntMethod(env, object, method);
    return (*env)->ExceptionCheck(env) ? 0 : result;
}

static char *get_text(JNIEnv *env, jobject object, const char *name)
{
    jstring string = get_object(env, object, name, GIVES_TEXT);
    char *text = jni_string(env, string);

    (*env)->DeleteLocalRef(env, string);
    return text;
}

static jobject element(JNIEnv *env, jobjectArray array, jsize index)
{
    bool exists =
        array && !(*env)->ExceptionCheck(env) && index >= 0 && index < (*env)->GetArrayLength(env, array);

    return exists ? (*env)->GetObjectArrayElement(env, array, index) : NULL;
}

/* One thread's stack. */
struct trace {
    jobjectArray elements;
    /* The same frames by JVMTI, of a thread that is blocked. */
    jvmtiFrameInfo frames[DUMPED_FRAMES];
    jint depth;
};

/* Java forgets the lines of a frame whose class has been retransformed under it, but JVMTI does not. */
static void recover_line(JNIEnv *env, const jvmtiFrameInfo *frame, struct stack_place *place)
{
    struct stack_place known;

    if (!stack_place_of(env, frame, &known))
        return;
    bool is_same = strcmp(known.class_name, place->class_name) == 0 &&
                   strcmp(known.method_name, place->method_name) == 0;
    stack_place_free(is_same ? place : &known);
    if (is_same)
        *place = known;
}

/* Gives 0 for the frames of a lambda's class, whose name has a slash, as Java's stack traces leave those out.
 */
static note_id note_place(JNIEnv *env, jobject element, const jvmtiFrameInfo *frame)
{
    struct stack_place place = {
        get_text(env, element, "getClassName"), get_text(env, element, "getMethodName"),
        get_text(env, element, "getFileName"), (jint)get_number(env, element, "getLineNumber", false)};

    if (frame && !*place.source_file && !(*env)->ExceptionCheck(env))
        recover_line(env, frame, &place);
    note_id note = strchr(place.class_name, '/') ? 0 : capture_note_place(&place);
    stack_place_free(&place);
    return note;
}

static note_id note_stack(JNIEnv *env, const struct trace *trace, jsize first)
{
    uint64_t places[CAPTURE_FRAMES];
    size_t count = 0;

    for (jobject item; count < CAPTURE_FRAMES && (item = element(env, trace->elements, first)); first++) {
        places[count] = note_place(env, item, first < trace->depth ? &trace->frames[first] : NULL);
        count += places[count] != 0;
        (*env)->DeleteLocalRef(env, item);
    }
    return capture_note_once(places, count, NULL);
}

/* Fills in a type, a hash and a stack. */
static void describe_lock(JNIEnv *env, jobject lock, const struct trace *trace, jsize depth,
                          uint64_t *numbers)
{
    char *name = get_text(env, lock, "getClassName");

    *numbers++ = lock ? capture_note_once(&(uint64_t){0}, 1, (const char *[]){name, "", NULL}) : 0;
    *numbers++ = (uint32_t)get_number(env, lock, "getIdentityHashCode", false);
    *numbers = note_stack(env, trace, depth);
    free(name);
}

static enum captured_kind kind_of_wait(JNIEnv *env, jlong state, jobjectArray frames)
{
    char *method = get_text(env, element(env, frames, 0), "getMethodName");
    bool is_parked = strcmp(method, "park") == 0;
    bool is_waiting = strncmp(method, "wait", strlen("wait")) == 0;

    free(method);
    if (state <= STATE_BLOCKED)
        return state == STATE_BLOCKED ? CAPTURED_BLOCK : CAPTURED_NOTHING;
    return is_parked ? CAPTURED_PARK : is_waiting ? CAPTURED_WAIT : CAPTURED_NOTHING;
}

static note_id note_thread(JNIEnv *env, jobject info, const char *id_getter, const char *name_getter)
{
    jlong id = get_number(env, info, id_getter, true);
    jstring name = get_object(env, info, name_getter, GIVES_TEXT);

    return id > 0 ? capture_note_thread_named(env, id, name) : 0;
}

static note_id describe_thread(JNIEnv *env, jobject info, const struct table *threads, note_id next)
{
    jobjectArray frames = get_object(env, info, "getStackTrace", "()[Ljava/lang/StackTraceElement;");
    jobjectArray monitors = get_object(env, info, "getLockedMonitors", "()[L" MANAGEMENT "MonitorInfo;");
    jlong state = get_number(env, get_object(env, info, "getThreadState", GIVES("java/lang/Thread$State")),
                             "ordinal", false);
    uint64_t numbers[NOTE_NUMBER_LIMIT] = {
        [CHAIN_NOTE_NEXT] = next,
        [DUMP_NOTE_THREAD] = note_thread(env, info, "getThreadId", "getThreadName"),
        [DUMP_NOTE_KIND] = kind_of_wait(env, state, frames),
        [DUMP_NOTE_IS_TIMED] = state == STATE_TIMED_WAITING,
        [DUMP_NOTE_WAITS] =
            get_number(env, info, "getBlockedCount", true) + get_number(env, info, "getWaitedCount", true),
        [DUMP_NOTE_OWNER] = note_thread(env, info, "getLockOwnerId", "getLockOwnerName"),
    };
    size_t count = DUMP_NOTE_HOLDS;
    struct trace trace = {.elements = frames};
    jthread blocked = numbers[DUMP_NOTE_OWNER] ? table_get(threads, numbers[DUMP_NOTE_THREAD]) : NULL;
    jobject monitor;

    if (blocked)
        (*agent.jvmti)->GetStackTrace(agent.jvmti, blocked, 0, DUMPED_FRAMES, trace.frames, &trace.depth);
    describe_lock(env, get_object(env, info, "getLockInfo", GIVES(MANAGEMENT "LockInfo")), &trace, 0,
                  numbers + DUMP_NOTE_TYPE);
    for (jsize i = 0; i < DUMP_HOLD_LIMIT && (monitor = element(env, monitors, i)); i++) {
        describe_lock(env, monitor, &trace, (jsize)get_number(env, monitor, "getLockedStackDepth", false),
                      numbers + count);
        count += DUMP_HOLD_NUMBERS;
        (*env)->DeleteLocalRef(env, monitor);
    }
    return (*env)->ExceptionCheck(env) ? 0 : capture_note(numbers, count, NULL);
}

/* It does not ask for the synchronizers that each thread owns, which would stop the JVM to search its heap.
 */
static jobjectArray dump_threads(JNIEnv *env)
{
    jobject bean = deadlock_thread_bean(env);
    jmethodID dump = getter(env, bean, "dumpAllThreads", "(ZZI)[L" MANAGEMENT "ThreadInfo;");

    return dump ? (*env)->CallObjectMethod(env, bean, dump, JNI_TRUE, JNI_FALSE, DUMPED_FRAMES) : NULL;
}

static note_id describe_threads(JNIEnv *env, const struct table *threads)
{
    jobjectArray dump = dump_threads(env);
    note_id chain = 0;

    for (jsize i = dump && !(*env)->ExceptionCheck(env) ? (*env)->GetArrayLength(env, dump) : 0; i-- > 0;) {
        if ((*env)->PushLocalFrame(env, LOCAL_REFERENCES) != JNI_OK)
            break;
        chain = describe_thread(env, element(env, dump, i), threads, chain);
        (*env)->PopLocalFrame(env, NULL);
        if (!chain)
            break;
    }
    return jni_clear_exception(env) ? 0 : chain;
}

note_id capture_dump(JNIEnv *env)
{
    struct table by_note = {0};
    jint count;
    jthread *threads = jni_push_all_threads(env, &count);

    if (!threads)
        return 0;
    jni_allow_references(env, 2 * count);
    for (jint i = 0; i < count; i++)
        table_put(&by_note, capture_note_thread(env, threads[i]), threads[i]);
    note_id chain = describe_threads(env, &by_note);

    table_free(&by_note, NULL);
    jni_release(threads);
    (*env)->PopLocalFrame(env, NULL);
    return chain;
}
