#include "agent/tracing.h"

#include "agent/embedded_class.h"
#include "agent/jni_util.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/table.h"
#include "java_lang_SyncPointTracer.h"
#include "rewriter/site_table.h"
#include "rewriter/trace_hooks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    STRIPES = 1024,
    FILTER_SLOTS = 64,
    CACHE_LINE = 64
};

struct method {
    char *name;
    size_t index;
    _Atomic uint64_t calls;
    _Atomic uint64_t exceptions;
    _Atomic uint64_t total;
    _Atomic uint64_t self;
    _Atomic uint64_t longest;
};

struct call {
    struct method *method;
    int64_t started_at;
    /* In the traced calls that it has made and finished. */
    int64_t inner_nanos;
    bool is_recursive;
    bool has_span;
};

/* The calls that one thread is in. It exists only while there are some. */
struct call_stack {
    struct call_stack *next;
    jlong thread;
    struct call *calls;
    size_t depth;
    size_t capacity;
    /* How many of them are of methods with each remainder, which spares most searches for recursion. */
    uint32_t filter[FILTER_SLOTS];
};

/* Stacks are found by the thread's id, since a virtual thread may move between those of the system. */
static struct stripe {
    _Alignas(CACHE_LINE) pthread_mutex_t lock;
    struct call_stack *stacks;
} stripes[STRIPES];

static pthread_mutex_t methods_lock = PTHREAD_MUTEX_INITIALIZER;
static struct table methods;
static struct method *_Atomic *methods_by_site;

static jclass tracer_class;
static jfieldID thread_id_field;
static void (*_Atomic sink)(JNIEnv *env, const struct traced_step *step);
static _Atomic uint64_t spans;

/* A class that is loaded or rewritten twice has two sites for one method. */
static struct method *method_at(site_id site)
{
    if (methods_by_site[site])
        return methods_by_site[site];

    char *name = trace_method_name(site_table_get(agent.rewriting.sites, site));
    uint64_t key = XXH3_64bits(name, strlen(name));

    pthread_mutex_lock(&methods_lock);
    struct method *method = table_get(&methods, key);
    if (!method) {
        method = memory_aligned(CACHE_LINE, sizeof *method);
        method->name = memory_string(name);
        method->index = methods.count;
        table_put(&methods, key, method);
    }
    pthread_mutex_unlock(&methods_lock);
    free(name);
    methods_by_site[site] = method;
    return method;
}

static struct stripe *stripe_of(jlong thread)
{
    return &stripes[(uint64_t)thread % STRIPES];
}

/* Locks the thread's stripe, and returns the link to its stack, or the empty one at the end. */
static struct call_stack **lock_stack(jlong thread)
{
    struct call_stack **link = &stripe_of(thread)->stacks;

    pthread_mutex_lock(&stripe_of(thread)->lock);
    while (*link && (*link)->thread != thread)
        link = &(*link)->next;
    return link;
}

static bool is_in_progress(const struct call_stack *stack, const struct method *method)
{
    for (size_t i = stack->filter[method->index % FILTER_SLOTS] ? stack->depth : 0; i-- > 0;)
        if (stack->calls[i].method == method)
            return true;
    return false;
}

JNIEXPORT jint JNICALL Java_java_lang_SyncPointTracer_entered(JNIEnv *env, jclass tracer, jthread thread,
                                                              jint site)
{
    (void)tracer;
    if (!thread)
        return java_lang_SyncPointTracer_NOT_TRACED;

    jlong id = (*env)->GetLongField(env, thread, thread_id_field);
    struct call call = {
        .method = method_at(site),
        .has_span = sink && spans < METHOD_TIMES_SPANS && spans++ < METHOD_TIMES_SPANS,
        .started_at = clock_nanos(CLOCK_MONOTONIC),
    };
    struct call_stack **link = lock_stack(id);
    struct call_stack *stack = *link = *link ? *link : memory_new(1, sizeof *stack);
    size_t depth = stack->depth;

    stack->thread = id;
    call.is_recursive = is_in_progress(stack, call.method);
    call.method->calls++;
    stack->filter[call.method->index % FILTER_SLOTS]++;
    stack->calls = memory_grow(stack->calls, &stack->capacity, depth + 1, sizeof call);
    stack->calls[stack->depth++] = call;
    pthread_mutex_unlock(&stripe_of(id)->lock);

    if (call.has_span)
        sink(env, &(struct traced_step){thread, call.method->name, .is_outermost = !depth,
                                        .nanos = call.started_at});
    return (jint)depth;
}

static struct call finish_call(struct call_stack *stack, int64_t now, bool throws)
{
    struct call call = stack->calls[--stack->depth];
    struct method *method = call.method;
    uint64_t nanos = now - call.started_at;
    uint64_t longest = method->longest;

    stack->filter[method->index % FILTER_SLOTS]--;
    if (stack->depth)
        stack->calls[stack->depth - 1].inner_nanos += (int64_t)nanos;
    if (throws)
        method->exceptions++;
    if (!call.is_recursive)
        method->total += nanos;
    method->self += nanos - call.inner_nanos;
    while (nanos > longest && !atomic_compare_exchange_weak(&method->longest, &longest, nanos))
        ;
    return call;
}

static void drop_stack(struct call_stack **link)
{
    struct call_stack *stack = *link;

    *link = stack->next;
    free(stack->calls);
    free(stack);
}

/* Ends the innermost call if it is at `depth` or deeper, and returns whether there may be another. */
static bool exit_one(JNIEnv *env, jthread thread, size_t depth, bool throws)
{
    jlong id = (*env)->GetLongField(env, thread, thread_id_field);
    struct traced_step step = {thread, .is_exit = true, .nanos = clock_nanos(CLOCK_MONOTONIC)};
    struct call_stack **link = lock_stack(id);
    struct call_stack *stack = *link;
    struct call call = {0};
    /* Only an exception can have skipped the exit of a deeper call. */
    bool is_deeper = stack && stack->depth > depth + 1;

    step.throws = throws || is_deeper;
    if (stack && stack->depth > depth)
        call = finish_call(stack, step.nanos, step.throws);
    if (stack && !stack->depth)
        drop_stack(link);
    pthread_mutex_unlock(&stripe_of(id)->lock);

    if (call.has_span) {
        step.method = call.method->name;
        sink(env, &step);
    }
    return is_deeper;
}

JNIEXPORT void JNICALL Java_java_lang_SyncPointTracer_exited(JNIEnv *env, jclass tracer, jthread thread,
                                                             jint depth, jboolean throws)
{
    (void)tracer;
    while (thread && exit_one(env, thread, depth, throws))
        ;
}

EMBED_CLASS(SyncPointTracer);

void tracing_define(JNIEnv *env)
{
    static const JNINativeMethod NATIVES[] = {
        {"entered", "(Ljava/lang/Thread;I)I", Java_java_lang_SyncPointTracer_entered},
        {"exited", "(Ljava/lang/Thread;IZ)V", Java_java_lang_SyncPointTracer_exited},
    };

    if (!agent.rewriting.trace.count)
        return;
    tracer_class =
        (*env)->NewGlobalRef(env, DEFINE_EMBEDDED(env, SyncPointTracer, NATIVES, COUNT_OF(NATIVES)));
}

/* Linking a native runs Java code, which might be traced, so each is called once beforehand. */
jclass tracing_define_late(JNIEnv *env)
{
    jclass class = (*env)->DefineClass(env, NULL, NULL, SyncPointTracer_start,
                                       (jsize)(SyncPointTracer_end - SyncPointTracer_start));
    jmethodID link = class ? (*env)->GetStaticMethodID(env, class, "link", "()V") : NULL;

    if (link)
        (*env)->CallStaticVoidMethod(env, class, link);
    return tracer_class = jni_clear_exception(env) ? NULL : (*env)->NewGlobalRef(env, class);
}

static void switch_to(JNIEnv *env, bool is_on)
{
    (*env)->SetStaticBooleanField(env, tracer_class, (*env)->GetStaticFieldID(env, tracer_class, "isOn", "Z"),
                                  is_on);
}

/* A call that is still in progress will find no stack of its own when it ends. */
static void forget_calls(void)
{
    for (struct stripe *stripe = stripes; stripe < stripes + STRIPES; stripe++) {
        pthread_mutex_lock(&stripe->lock);
        while (stripe->stacks)
            drop_stack(&stripe->stacks);
        pthread_mutex_unlock(&stripe->lock);
    }
    pthread_mutex_lock(&methods_lock);
    for (size_t i = 0; i < methods.capacity; i++) {
        struct method *method = methods.slots[i].value;

        if (method)
            method->calls = method->exceptions = method->total = method->self = method->longest = 0;
    }
    pthread_mutex_unlock(&methods_lock);
    spans = 0;
}

void tracing_start(JNIEnv *env)
{
    if (!agent.rewriting.trace.count)
        return;
    if (methods_by_site)
        forget_calls();
    else
        methods_by_site = memory_new(SITE_TABLE_LIMIT, sizeof *methods_by_site);
    thread_id_field = jni_field(env, jni_class(env, "java/lang/Thread"), "tid", "J");
    switch_to(env, true);
}

void tracing_stop(JNIEnv *env)
{
    switch_to(env, false);
}

void tracing_set_sink(void (*new_sink)(JNIEnv *env, const struct traced_step *step))
{
    sink = new_sink;
}

struct timeline_step tracing_timeline_step(struct timeline_writer *writer, const struct traced_step *step,
                                           uint32_t thread)
{
    return (struct timeline_step){
        .nanos = step->nanos,
        .thread = thread,
        .op = step->is_exit ? OP_EXIT : OP_ENTER,
        .flags = step->throws ? STEP_THROWS : 0,
        .other = THREAD_NONE,
        .text = timeline_add_text(writer, step->method),
    };
}

static void add_unfinished(struct method_times *times, const struct call_stack *stack)
{
    int64_t now = clock_nanos(CLOCK_MONOTONIC);

    for (size_t i = 0; i < stack->depth; i++) {
        const struct call *call = &stack->calls[i];
        struct method_time *row = &times->rows[call->method->index];
        uint64_t nanos = now - call->started_at;

        row->unfinished++;
        row->total_nanos += call->is_recursive ? 0 : nanos;
        row->self_nanos +=
            (i + 1 < stack->depth ? call[1].started_at : now) - call->started_at - call->inner_nanos;
        if (nanos > row->longest_nanos)
            row->longest_nanos = nanos;
    }
}

static void copy_methods(struct method_times *times)
{
    times->count = methods.count;
    times->rows = memory_new(times->count, sizeof *times->rows);
    for (size_t i = 0; i < methods.capacity; i++) {
        const struct method *method = methods.slots[i].value;

        if (method)
            times->rows[method->index] = (struct method_time){
                .method = memory_string(method->name),
                .calls = method->calls,
                .exceptions = method->exceptions,
                .total_nanos = method->total,
                .self_nanos = method->self,
                .longest_nanos = method->longest,
            };
    }
}

struct method_times tracing_snapshot(void)
{
    struct method_times times = {0};

    for (size_t i = 0; i < agent.rewriting.trace.count; i++)
        string_list_add(&times.patterns, agent.rewriting.trace.globs[i]);
    /* With every lock held, each call is either finished or on a stack. */
    pthread_mutex_lock(&methods_lock);
    for (size_t i = 0; i < STRIPES; i++)
        pthread_mutex_lock(&stripes[i].lock);
    copy_methods(&times);
    for (size_t i = 0; i < STRIPES; i++) {
        for (const struct call_stack *stack = stripes[i].stacks; stack; stack = stack->next)
            add_unfinished(&times, stack);
        pthread_mutex_unlock(&stripes[i].lock);
    }
    pthread_mutex_unlock(&methods_lock);
    return times;
}
