#include "agent/overflow.h"

#include "agent/hotspot.h"
#include "agent/jni_util.h"
#include "agent/sites.h"
#include "agent/stack.h"
#include "common/machine.h"
#include "common/memory.h"
#include "common/names.h"
#include "common/table.h"
#include "recorder/recorder.h"
#include "rewriter/constant_pool.h"
#include "rewriter/opcodes.h"
#include "rewriter/site_table.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <xxhash.h>

enum {
    /* The JVM probes the stack less far ahead of the stack pointer than this. */
    PROBE_REACH = 1 << 20,
    /* A compiled frame takes 16 bytes or more, and may hold a few inlined ones. */
    LEAST_FRAME_BYTES = 4,
    /* The most that a monitor's hook has on the stack as it first uses its site. */
    HOOK_FRAMES = 5,
};

/* HotSpot's interface for profilers, which is the one way to see a stack from a signal handler. */
struct async_frame {
    jint location;
    jmethodID method;
};

struct async_trace {
    JNIEnv *env;
    /* Negative if the stack cannot be walked from there. */
    jint count;
    struct async_frame *frames;
};

static void (*async_get_call_trace)(struct async_trace *trace, jint capacity, void *context);

/* A stack that overflowed: the methods that have an id, in the order of their topmost frames. */
struct overflow {
    struct overflow *next;
    bool is_in_monitor;
    /* The frame that made the call, whoever's it is. */
    jvmtiFrameInfo caller;
    size_t count;
    struct method_frames {
        jvmtiFrameInfo top;
        uint32_t count;
    } * methods;
};

static struct recorder *recorder;
static struct sigaction jvm_action;
/* An environment of its own, so that this file has its events and capabilities to itself. */
static jvmtiEnv *jvmti;
static jmethodID after_enter;

/* In the signal handler. Java code has faulted, so the thread holds no lock of libc's or of the agent's. */

static void add_frame(struct overflow *overflow, size_t *capacity, struct async_frame frame)
{
    size_t i = overflow->count;

    while (i > 0 && overflow->methods[i - 1].top.method != frame.method)
        i--;
    if (i > 0) {
        overflow->methods[i - 1].count++;
        return;
    }
    overflow->methods =
        memory_grow(overflow->methods, capacity, overflow->count + 1, sizeof *overflow->methods);
    overflow->methods[overflow->count++] = (struct method_frames){{frame.method, frame.location}, 1};
}

/*
 * A method probes the stack before its first instruction, so its own frame is left out. The interpreter has
 * built that frame by then. Compiled code has not, and the walk must start from the call that it returns to.
 */
static void read_stack(struct overflow *overflow, struct async_trace *trace, jint room, ucontext_t *context)
{
    size_t capacity = 0;

    async_get_call_trace(trace, room, context);
    bool has_own_frame = trace->count > 0;
    if (!has_own_frame) {
        machine_return_to_call(context);
        async_get_call_trace(trace, room, context);
    }
    if (trace->count > has_own_frame)
        overflow->caller =
            (jvmtiFrameInfo){trace->frames[has_own_frame].method, trace->frames[has_own_frame].location};
    for (jint i = 0; i < trace->count; i++) {
        overflow->is_in_monitor |= trace->frames[i].method == after_enter;
        if (trace->frames[i].method && (i > 0 || !has_own_frame))
            add_frame(overflow, &capacity, trace->frames[i]);
    }
}

static void note_overflow(struct jvm_thread *thread, ucontext_t *context)
{
    struct overflow *overflow = memory_new(1, sizeof *overflow);
    size_t room = (thread->state->stack_high - thread->state->stack_low) / LEAST_FRAME_BYTES;
    size_t size = room * sizeof(struct async_frame);
    /* Part of a virtual thread's stack may be in the heap. */
    void *frames = thread->is_virtual ? MAP_FAILED
                                      : mmap(NULL, size, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (frames != MAP_FAILED) {
        read_stack(overflow, &(struct async_trace){thread->env, 0, frames}, (jint)room, context);
        munmap(frames, size);
    }
    overflow->next = thread->overflows;
    thread->overflows = overflow;
    recorder_owe_events(recorder, thread->state);
}

/* The JVM has many faults of other kinds. It throws by sending the thread to other code. */
static void on_fault(int signal, siginfo_t *info, void *opaque)
{
    ucontext_t *context = opaque;
    uintptr_t address = (uintptr_t)info->si_addr;
    struct jvm_thread *thread = MACHINE_STACK(context) - address < PROBE_REACH ? thread_current() : NULL;

    if (!thread || address < thread->state->stack_low || thread->state->muted >= MUTED_FOR_GOOD ||
        thread->is_between_chores) {
        jvm_action.sa_sigaction(signal, info, context);
        return;
    }

    int saved_errno = errno;
    ucontext_t before = {.uc_mcontext = context->uc_mcontext};
    jvm_action.sa_sigaction(signal, info, context);
    if (MACHINE_INSTRUCTION(context) != MACHINE_INSTRUCTION(&before))
        note_overflow(thread, &before);
    errno = saved_errno;
}

/* Before the thread's next event, where JVMTI can be used. */

/* The constant that a call instruction names, or 0 for any other instruction and for invokedynamic. */
static uint16_t called_constant(const jvmtiFrameInfo *frame, bool *is_call)
{
    uint8_t *code;
    jint size;

    if ((*jvmti)->GetBytecodes(jvmti, frame->method, &size, &code) != JVMTI_ERROR_NONE)
        return 0;
    uint8_t opcode = frame->location >= 0 && frame->location + 2 < size ? code[frame->location] : OP_NOP;
    *is_call = opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEDYNAMIC;
    uint16_t constant = *is_call && opcode != OP_INVOKEDYNAMIC
                            ? code[frame->location + 1] << CHAR_BIT | code[frame->location + 2]
                            : 0;
    jni_release(code);
    return constant;
}

static const char *kept(const char *text)
{
    return site_table_keep_text(agent.rewriting.sites, text);
}

static enum overflow_place describe_call(const jvmtiFrameInfo *frame, jclass class, struct site *site)
{
    bool is_call = false;
    uint16_t constant = called_constant(frame, &is_call);
    uint8_t *entries;
    jint count, size;

    if (!constant || (*jvmti)->GetConstantPool(jvmti, class, &count, &size, &entries) != JVMTI_ERROR_NONE)
        return is_call ? OVERFLOW_AT_CALL : OVERFLOW_AT_EVENT;

    struct arena arena = {0};
    struct damage damage = {0};
    struct writer bytes = {.arena = &arena};
    struct constant_pool pool;
    writer_u2(&bytes, count);
    writer_span(&bytes, (struct span){entries, size});
    struct reader reader = reader_of(writer_since(&bytes, 0));
    struct member_ref callee = pool_read(&pool, &reader, &arena, &damage) ? pool_method(&pool, constant)
                                                                          : (struct member_ref){"", "", ""};
    enum overflow_place place = !name_equals(callee.owner, REWRITER_BRIDGE) ? OVERFLOW_AT_CALL
                                : name_equals(callee.name, "afterEnter")    ? OVERFLOW_IN_MONITOR
                                                                            : OVERFLOW_AT_EVENT;
    if (place == OVERFLOW_AT_CALL)
        site->member = kept(callee.name);
    arena_free(&arena);
    jni_release(entries);
    return place;
}

static enum overflow_place describe_frame(JNIEnv *env, const jvmtiFrameInfo *frame, struct site *site)
{
    jclass class;
    char *text;

    if ((*jvmti)->GetMethodDeclaringClass(jvmti, frame->method, &class) != JVMTI_ERROR_NONE)
        return OVERFLOW_AT_EVENT;
    site->class_name = kept(text = jni_class_name(class));
    free(text);
    if ((*jvmti)->GetMethodName(jvmti, frame->method, &text, NULL, NULL) == JVMTI_ERROR_NONE) {
        site->method_name = kept(text);
        jni_release(text);
    }
    if ((*agent.jvmti)->GetSourceFileName(agent.jvmti, class, &text) == JVMTI_ERROR_NONE) {
        site->source_file = kept(text);
        jni_release(text);
    }
    site->line = stack_line_of(frame);

    enum overflow_place place = describe_call(frame, class, site);
    (*env)->DeleteLocalRef(env, class);
    return place;
}

struct overflow_site {
    site_id id;
    enum overflow_place place;
};

/* A program may overflow at one place again and again. The frame's method is NULL if it is unknown. */
static struct overflow_site site_of(JNIEnv *env, jvmtiFrameInfo frame)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct table known;
    uint64_t key = XXH3_64bits(&frame, sizeof frame);

    pthread_mutex_lock(&lock);
    struct overflow_site *found = table_get(&known, key);
    if (!found) {
        struct site site = site_builtin(SITE_OVERFLOW);

        found = memory_new(1, sizeof *found);
        found->place = frame.method ? describe_frame(env, &frame, &site) : OVERFLOW_AT_EVENT;
        found->id = site_table_add(agent.rewriting.sites, &site) ?: SITE_OVERFLOW;
        table_put(&known, key, found);
    }
    pthread_mutex_unlock(&lock);
    return *found;
}

static void log_overflow(struct jvm_thread *thread, const struct overflow *overflow)
{
    jvmtiFrameInfo top = {0};
    int64_t depth = 0;

    for (const struct method_frames *row = overflow->methods; row < overflow->methods + overflow->count;
         row++) {
        if (overflow_counts_method(thread->env, row->top.method)) {
            top = depth ? top : row->top;
            depth += row->count;
        }
    }

    struct overflow_site site = site_of(thread->env, top);
    if (overflow->is_in_monitor || site_of(thread->env, overflow->caller).place == OVERFLOW_IN_MONITOR)
        site.place = OVERFLOW_IN_MONITOR;
    recorder_pay_event(thread->state, site_point(site.id), depth * OVERFLOW_PLACES + site.place);
}

static void log_overflows(struct thread_state *state)
{
    struct jvm_thread *thread = state->jvm;
    jthrowable pending = jni_suspend_exception(thread->env);
    struct overflow *oldest = NULL;

    for (struct overflow *overflow; (overflow = thread->overflows); oldest = overflow) {
        thread->overflows = overflow->next;
        overflow->next = oldest;
    }
    for (struct overflow *overflow; (overflow = oldest); free(overflow)) {
        log_overflow(thread, overflow);
        oldest = overflow->next;
        free(overflow->methods);
    }
    jni_resume_exception(thread->env, pending);
}

/* Starting */

/* A stack walk shows only those methods that have been given an id, which asking for them does. */
static void JNICALL on_prepare(jvmtiEnv *unused, JNIEnv *env, jthread thread, jclass class)
{
    jobject loader = NULL;
    jmethodID *methods;
    jint count;

    (void)unused;
    (void)env;
    (void)thread;
    (*jvmti)->GetClassLoader(jvmti, class, &loader);
    if (loader && (*jvmti)->GetClassMethods(jvmti, class, &count, &methods) == JVMTI_ERROR_NONE)
        jni_release(methods);
}

/* So does a stack trace. That spares the JDK's many other methods. */
void overflow_note_monitor(void)
{
    jvmtiFrameInfo frames[HOOK_FRAMES + 1];
    jint count;

    (*agent.jvmti)->GetStackTrace(agent.jvmti, NULL, 0, COUNT_OF(frames), frames, &count);
}

/* The JVM walks no stack unless someone takes this event. */
static void JNICALL on_load(jvmtiEnv *unused, JNIEnv *env, jthread thread, jclass class)
{
    (void)unused;
    (void)env;
    (void)thread;
    (void)class;
}

static bool subscribe(void)
{
    jvmtiCapabilities capabilities = {.can_get_bytecodes = 1, .can_get_constant_pool = 1};
    jvmtiEventCallbacks callbacks = {.ClassLoad = on_load, .ClassPrepare = on_prepare};

    return (*agent.vm)->GetEnv(agent.vm, (void **)&jvmti, JVMTI_VERSION_9) == JNI_OK &&
           (*jvmti)->AddCapabilities(jvmti, &capabilities) == JVMTI_ERROR_NONE &&
           (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE &&
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_CLASS_LOAD, NULL) ==
               JVMTI_ERROR_NONE &&
           (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, NULL) ==
               JVMTI_ERROR_NONE;
}

void overflow_listen(JNIEnv *env, struct recorder *own_recorder)
{
    recorder = own_recorder;
    async_get_call_trace = hotspot_symbol("AsyncGetCallTrace");
    /* With -Xcheck:jni the JVM would complain of the handler on the program's standard output. */
    if (!async_get_call_trace || hotspot_checks_jni() || sigaction(SIGSEGV, NULL, &jvm_action) != 0 ||
        !(jvm_action.sa_flags & SA_SIGINFO) || !subscribe())
        return;
    after_enter =
        jni_static_method(env, jni_class(env, REWRITER_BRIDGE), "afterEnter", "(Ljava/lang/Object;I)V");
    recorder_on_debt(recorder, log_overflows);

    struct sigaction action = jvm_action;
    action.sa_sigaction = on_fault;
    sigaction(SIGSEGV, &action, NULL);
}
