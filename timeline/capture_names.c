#include "timeline/capture_names.h"

#include "common/memory.h"
#include "common/names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

#define LOCKS "java.util.concurrent.locks."

static bool read_note(const struct capture_area *area, uint64_t id, struct note *note)
{
    const uint8_t *notes = area->notes;

    if (!id || id >= sizeof area->notes)
        return false;
    *note = (struct note){.texts = {.at = notes + id, .end = notes + sizeof area->notes}};
    note->count = varint_get(&note->texts);
    for (size_t i = 0; i < note->count && i < NOTE_NUMBER_LIMIT; i++)
        note->numbers[i] = varint_get(&note->texts);
    return note->count <= NOTE_NUMBER_LIMIT && !note->texts.failed;
}

bool capture_read_link(const struct capture_area *area, uint64_t *id, struct note *note)
{
    if (!read_note(area, *id, note) || note->numbers[CHAIN_NOTE_NEXT] >= *id)
        return false;
    *id = note->numbers[CHAIN_NOTE_NEXT];
    return true;
}

const struct timeline_text *capture_method(struct capture_names *names, note_id id)
{
    struct note note;

    if (!table_get(&names->methods, id) && read_note(names->area, id, &note)) {
        const struct timeline_text *text = timeline_add_text(names->writer, varint_get_string(&note.texts));

        if (text)
            table_put(&names->methods, id, (void *)text);
    }
    return table_get(&names->methods, id);
}

struct captured_thread *capture_thread(struct capture_names *names, note_id id)
{
    struct captured_thread *thread = table_get(&names->threads, id);
    struct note note;

    if (thread || !read_note(names->area, id, &note))
        return thread;
    const char *name = varint_get_string(&note.texts);

    thread = memory_new(1, sizeof *thread);
    thread->name = *name ? memory_string(name) : memory_format("#%" PRIu64, note.numbers[THREAD_NOTE_ID]);
    thread->index = THREAD_NONE;
    table_put(&names->threads, id, thread);
    return thread;
}

/* A type as events give it, or as a dump does, which knows less. */
struct captured_type {
    const char *name;
    const char *stands_for;
    uint32_t size;
    uint64_t key;
};

static const struct captured_type *type_of(struct capture_names *names, note_id id)
{
    struct captured_type *type = table_get(&names->types, id);
    struct note note;

    if (type || !read_note(names->area, id, &note))
        return type;
    type = memory_new(1, sizeof *type);
    type->name = varint_get_string(&note.texts);
    type->stands_for = varint_get_string(&note.texts);
    type->size = note.numbers[TYPE_NOTE_SIZE];
    type->key = XXH3_64bits(type->name, strlen(type->name));
    table_put(&names->types, id, type);
    if (type->size)
        table_put(&names->sized, type->key, type);
    return type;
}

struct captured_lock *capture_lock(struct capture_names *names, note_id type_note, uint32_t hash)
{
    const struct captured_type *type = type_of(names, type_note);

    if (!type)
        return NULL;
    struct captured_lock *lock = table_get(&names->locks, type->key + hash);
    if (!lock) {
        lock = memory_new(1, sizeof *lock);
        lock->label = (struct timeline_label){.class_name = type->name, .field = ""};
        lock->stands_for = "";
        lock->class_key = type->key;
        lock->can_be_owned = name_starts_with(type->name, LOCKS "Reentrant");
        table_put(&names->locks, type->key + hash, lock);
    }
    if (type->size) {
        lock->label.size = type->size;
        lock->stands_for = type->stands_for;
    }
    return lock;
}

/* The JDK's locks, latches and conditions are known by the synchronizers inside them. */
static char *name_for_users(const struct captured_lock *lock)
{
    const char *name = lock->label.class_name;

    if (*lock->stands_for)
        return memory_format("class %s", lock->stands_for);
    if (name_starts_with(name, LOCKS) && name_ends_with(name, "$ConditionObject"))
        return memory_string(LOCKS "Condition");
    if (name_starts_with(name, "java.util.concurrent.") && name_ends_with(name, "Sync"))
        return memory_format("%.*s", (int)strcspn(name, "$"), name);
    return memory_string(name);
}

struct timeline_object capture_object(struct capture_names *names, struct captured_lock *lock)
{
    if (lock && !lock->object.label) {
        struct timeline_label label = lock->label;
        const struct captured_type *sized = table_get(&names->sized, lock->class_key);
        char *name = name_for_users(lock);

        label.class_name = name;
        if (!label.size && sized)
            label.size = sized->size;
        lock->object = timeline_add_object(names->writer, label);
        free(name);
    }
    return lock ? lock->object : (struct timeline_object){0};
}

/* Returns false at a call of one of the JDK's locks, whose insides explain nothing. */
static bool add_frame(struct capture_names *names, struct captured_stack *stack, uint64_t id)
{
    struct timeline_place place = {0};
    struct note note;

    if (!read_note(names->area, id, &note))
        return true;
    place.line = note.numbers[PLACE_NOTE_LINE];
    place.class_name = varint_get_string(&note.texts);
    place.method_name = varint_get_string(&note.texts);
    place.source_file = varint_get_string(&note.texts);
    place.origin = class_name_is_jdk(place.class_name) ? CODE_JDK : CODE_USER;

    bool is_lock = name_starts_with(place.class_name, LOCKS);
    stack->field = varint_get_string(&note.texts);
    stack->calls_lock = is_lock && stack->frame && stack->frame->place->origin != CODE_JDK;
    stack->tries_lock = is_lock && strcmp(place.method_name, "tryLock") == 0;
    stack->has_program |= place.origin != CODE_JDK;
    stack->frame = timeline_add_frame(names->writer, timeline_add_place(names->writer, place), stack->frame);
    return !is_lock;
}

const struct captured_stack *capture_stack(struct capture_names *names, note_id id)
{
    struct captured_stack *stack = table_get(&names->stacks, id);
    struct note note;

    if (stack)
        return stack;
    stack = memory_new(1, sizeof *stack);
    stack->field = "";
    for (size_t i = read_note(names->area, id, &note) ? note.count : 0; i-- > 0;)
        if (!add_frame(names, stack, note.numbers[i]))
            break;
    table_put(&names->stacks, id, stack);
    return stack;
}

/* The numbers are a type, a hash and a stack. */
static struct captured_hold read_hold(struct capture_names *names, const uint64_t *numbers)
{
    return (struct captured_hold){.lock = capture_lock(names, numbers[0], numbers[1]),
                                  .stack = capture_stack(names, numbers[2])};
}

static struct dumped_thread read_dumped(struct capture_names *names, const struct note *note)
{
    struct captured_hold awaited = read_hold(names, note->numbers + DUMP_NOTE_TYPE);
    size_t holds = note->count > DUMP_NOTE_HOLDS ? (note->count - DUMP_NOTE_HOLDS) / DUMP_HOLD_NUMBERS : 0;
    struct dumped_thread dumped = {
        .thread = capture_thread(names, note->numbers[DUMP_NOTE_THREAD]),
        .kind = note->numbers[DUMP_NOTE_KIND],
        .is_timed = note->numbers[DUMP_NOTE_IS_TIMED],
        .waits = note->numbers[DUMP_NOTE_WAITS],
        .lock = awaited.lock,
        .stack = awaited.stack,
        .holds = memory_new(holds, sizeof *dumped.holds),
    };

    /* The JVM also names the owner of a monitor on which a thread merely waits. */
    if (dumped.lock && (dumped.kind == CAPTURED_BLOCK || dumped.kind == CAPTURED_PARK))
        dumped.owner = capture_thread(names, note->numbers[DUMP_NOTE_OWNER]);
    if (dumped.kind == CAPTURED_PARK && dumped.lock && (dumped.owner || dumped.lock->can_be_owned))
        dumped.kind = CAPTURED_BLOCK;
    while (holds-- > 0) {
        dumped.holds[dumped.hold_count] =
            read_hold(names, note->numbers + DUMP_NOTE_HOLDS + holds * DUMP_HOLD_NUMBERS);
        dumped.hold_count += dumped.holds[dumped.hold_count].lock != NULL;
    }
    return dumped;
}

struct capture_dump capture_read_dump(struct capture_names *names, note_id first)
{
    struct capture_dump dump = {0};
    size_t capacity = 0;
    struct note note;

    for (uint64_t id = first; capture_read_link(names->area, &id, &note) &&
                              capture_thread(names, note.numbers[DUMP_NOTE_THREAD]);) {
        dump.threads = memory_grow(dump.threads, &capacity, dump.count + 1, sizeof *dump.threads);
        dump.threads[dump.count++] = read_dumped(names, &note);
    }
    return dump;
}

void capture_dump_free(struct capture_dump *dump)
{
    for (size_t i = 0; i < dump->count; i++)
        free(dump->threads[i].holds);
    free(dump->threads);
}

static void free_thread(void *value)
{
    struct captured_thread *thread = value;

    free(thread->name);
    free(thread->holds);
    free(thread->calls);
    free(thread);
}

void capture_names_free(struct capture_names *names)
{
    table_free(&names->threads, free_thread);
    table_free(&names->sized, NULL);
    table_free(&names->types, free);
    table_free(&names->locks, free);
    table_free(&names->stacks, free);
    table_free(&names->methods, NULL);
}
