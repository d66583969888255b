#include "agent/capture_notes.h"

#include "agent/jni_util.h"
#include "common/memory.h"
#include "common/random.h"
#include "rewriter/site_table.h"
#include "schedules/varint.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    SLOTS = 1 << 20,
    /* The table never fills, so a search always ends. */
    NOTE_LIMIT = SLOTS / 2,
    NOTE_MASK = (1 << CAPTURE_NOTE_BITS) - 1,
    TEXT_LIMIT = 1024,
    /* Enough to get from a park inside a queue to its caller. Each frame costs time while a lock is held. */
    WALKED_FRAMES = 16,
};

/* What a key is of. */
enum {
    KEY_CONTENTS,
    KEY_THREAD,
    KEY_TYPE,
    KEY_CLASS_OBJECT,
    KEY_SITE,
    KEY_FRAME,
    KEY_STACK
};

static uint8_t *notes;
static _Atomic size_t used;
static _Atomic uint32_t count_of_notes;
/* Each is 0, or the high bits of a key above its note. */
static _Atomic uint64_t *slots;

static jclass class_class;
static jfieldID thread_id_field;
static jfieldID thread_name_field;

static bool find_members(JNIEnv *env)
{
    jclass thread = (*env)->FindClass(env, "java/lang/Thread");

    thread_id_field = thread ? (*env)->GetFieldID(env, thread, "tid", "J") : NULL;
    thread_name_field =
        thread_id_field ? (*env)->GetFieldID(env, thread, "name", "Ljava/lang/String;") : NULL;
    class_class = thread_name_field ? (*env)->NewGlobalRef(env, (*env)->GetObjectClass(env, thread)) : NULL;
    return !jni_clear_exception(env) && class_class;
}

bool capture_notes_begin(JNIEnv *env, struct capture_area *area)
{
    if (!class_class && !find_members(env))
        return false;
    notes = area->notes;
    used = 1;
    count_of_notes = 0;
    slots = mmap(NULL, SLOTS * sizeof *slots, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return slots != MAP_FAILED;
}

void capture_notes_end(void)
{
    munmap((void *)slots, SLOTS * sizeof *slots);
}

bool capture_notes_are_full(void)
{
    return used > NOTE_MASK || count_of_notes > NOTE_LIMIT;
}

static bool slot_has(uint64_t slot, uint64_t key)
{
    return (slot ^ key) >> CAPTURE_NOTE_BITS == 0;
}

static note_id find(uint64_t key)
{
    for (uint64_t i = key, slot; (slot = slots[i % SLOTS]); i++)
        if (slot_has(slot, key))
            return slot & NOTE_MASK;
    return 0;
}

/* Of two threads that describe the same thing at once, both go on with the first one's note. */
static note_id publish(uint64_t key, note_id note)
{
    if (!note || count_of_notes++ >= NOTE_LIMIT)
        return 0;
    for (uint64_t i = key;; i++) {
        uint64_t slot = 0;

        if (atomic_compare_exchange_strong(&slots[i % SLOTS], &slot, (key & ~(uint64_t)NOTE_MASK) | note))
            return note;
        if (slot_has(slot, key))
            return slot & NOTE_MASK;
    }
}

note_id capture_note(const uint64_t *numbers, size_t count, const char *const *texts)
{
    uint8_t head[(NOTE_NUMBER_LIMIT + 1) * VARINT_MAX_BYTES];
    uint8_t *end = varint_put(head, count);

    for (size_t i = 0; i < count; i++)
        end = varint_put(end, numbers[i]);
    size_t size = end - head;
    for (size_t i = 0; texts && texts[i]; i++)
        size += strnlen(texts[i], TEXT_LIMIT) + 1;

    size_t start = atomic_fetch_add(&used, size);
    if (start + size > NOTE_MASK)
        return 0;
    /* The memory is new, so each text's zero is there already. */
    end = mempcpy(notes + start, head, end - head);
    for (size_t i = 0; texts && texts[i]; i++)
        end = (uint8_t *)mempcpy(end, texts[i], strnlen(texts[i], TEXT_LIMIT)) + 1;
    return start;
}

note_id capture_note_once(const uint64_t *numbers, size_t count, const char *const *texts)
{
    uint64_t key = XXH3_64bits_withSeed(numbers, count * sizeof *numbers, KEY_CONTENTS);

    for (size_t i = 0; texts && texts[i]; i++)
        key = XXH3_64bits_withSeed(texts[i], strlen(texts[i]), key);
    return find(key) ?: publish(key, capture_note(numbers, count, texts));
}

note_id capture_note_thread_named(JNIEnv *env, jlong id, jstring name)
{
    uint64_t key = random_mix(KEY_THREAD, id);
    note_id note = find(key);

    if (note)
        return note;
    char *text = jni_string(env, name);
    note = publish(key, capture_note(&(uint64_t){id}, 1, (const char *[]){text, NULL}));
    free(text);
    return note;
}

note_id capture_note_thread(JNIEnv *env, jthread thread)
{
    jlong id = (*env)->GetLongField(env, thread, thread_id_field);

    return find(random_mix(KEY_THREAD, id))
               ?: capture_note_thread_named(env, id, (*env)->GetObjectField(env, thread, thread_name_field));
}

static note_id describe_type(JNIEnv *env, jobject object, bool is_class)
{
    char *name = jni_object_class_name(env, object);
    char *meaning = is_class ? class_name_to_dotted(jni_class_name(object)) : memory_string("");
    jlong size = 0;

    (*agent.jvmti)->GetObjectSize(agent.jvmti, object, &size);
    note_id note = capture_note(&(uint64_t){size}, 1, (const char *[]){name, meaning, NULL});
    free(meaning);
    free(name);
    return note;
}

note_id capture_note_type(JNIEnv *env, jobject object, jint hash)
{
    jclass class = (*env)->GetObjectClass(env, object);
    bool is_class = (*env)->IsSameObject(env, class, class_class);

    if (!is_class)
        (*agent.jvmti)->GetObjectHashCode(agent.jvmti, class, &hash);
    uint64_t key = random_mix(is_class ? KEY_CLASS_OBJECT : KEY_TYPE, hash);
    return find(key) ?: publish(key, describe_type(env, object, is_class));
}

static note_id describe_site(const struct site *site)
{
    char *class_name = class_name_to_dotted(memory_string(site->class_name));
    char *field =
        class_name_to_dotted(memory_format("%s%s%s", site->owner, *site->member ? "." : "", site->member));
    uint64_t place =
        capture_note(&(uint64_t){site->line}, 1,
                     (const char *[]){class_name, site->method_name, site->source_file, field, NULL});

    free(field);
    free(class_name);
    return place ? capture_note(&place, 1, NULL) : 0;
}

note_id capture_note_site(site_id id)
{
    uint64_t key = random_mix(KEY_SITE, id);

    return find(key) ?: publish(key, describe_site(site_table_get(agent.rewriting.sites, id)));
}

note_id capture_note_place(const struct stack_place *place)
{
    return capture_note_once(
        &(uint64_t){place->line > 0 ? place->line : 0}, 1,
        (const char *[]){place->class_name, place->method_name, place->source_file, "", NULL});
}

/* Gives 0 also for a frame that Java's own stack traces would lack. */
static note_id describe_frame(JNIEnv *env, const jvmtiFrameInfo *frame)
{
    struct stack_place place;

    if (!stack_place_of(env, frame, &place))
        return 0;
    note_id note = capture_note_place(&place);
    stack_place_free(&place);
    return note;
}

static note_id describe_stack(JNIEnv *env, const jvmtiFrameInfo *frames, jint depth)
{
    uint64_t places[WALKED_FRAMES];
    size_t count = 0;

    for (jint i = 0; i < depth; i++) {
        uint64_t key = XXH3_64bits_withSeed(&frames[i], sizeof *frames, KEY_FRAME);

        places[count] = find(key) ?: publish(key, describe_frame(env, &frames[i]));
        count += places[count] != 0;
    }
    return capture_note_once(places, count, NULL);
}

note_id capture_note_stack(JNIEnv *env, jthread thread)
{
    jvmtiFrameInfo frames[WALKED_FRAMES];
    jint depth = 0;

    /* Given no thread, JDK 21 would first stop every virtual thread from moving. */
    if ((*agent.jvmti)->GetStackTrace(agent.jvmti, thread, 0, WALKED_FRAMES, frames, &depth) !=
        JVMTI_ERROR_NONE)
        return 0;
    uint64_t key = XXH3_64bits_withSeed(frames, depth * sizeof *frames, KEY_STACK);
    return find(key) ?: publish(key, describe_stack(env, frames, depth));
}
