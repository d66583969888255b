/* Reads the notes of a capture, as the threads, locks and stacks that capture.c keeps track of. */
#pragma once

#include "common/table.h"
#include "schedules/varint.h"
#include "timeline/capture.h"

/* What a note lacks is 0 or "". */
struct note {
    uint64_t numbers[NOTE_NUMBER_LIMIT];
    size_t count;
    struct varint_reader texts;
};

/* Reads a note of a chain, and moves `id` on to the next. False at the end. */
bool capture_read_link(const struct capture_area *area, uint64_t *id, struct note *note);

struct captured_lock {
    /* Its label is settled before its first step. */
    struct timeline_label label;
    const char *stands_for;
    uint64_t class_key;
    struct timeline_object object;
    /* A park on it is a wait for a lock, and not for a signal. */
    bool can_be_owned;
    struct captured_thread *owner;
};

struct captured_stack {
    const struct timeline_frame *frame;
    /* The field that the innermost place loads its lock from, or "". */
    const char *field;
    bool has_program;
    bool tries_lock;
    /* The program calls one of the JDK's locks itself, so it will release that at some other line. */
    bool calls_lock;
};

struct captured_hold {
    struct captured_lock *lock;
    const struct captured_stack *stack;
    unsigned flags;
    uint32_t depth;
    /* The dumps show that it lasts from the beginning of the capture to the end. */
    bool is_steady;
};

struct captured_wait {
    /* OP_BLOCK, OP_WAIT, OP_PARK or OP_NONE. */
    enum timeline_op op;
    struct captured_lock *lock;
    const struct captured_stack *stack;
    /* Those of the step that will end it. */
    unsigned flags;
    /* The hold that an OP_WAIT has put aside, or 0. */
    uint32_t depth;
    bool is_on_condition;
    bool is_steady;
};

/* A thread as one dump shows it. */
struct dumped_thread {
    struct captured_thread *thread;
    enum captured_kind kind;
    bool is_timed;
    uint64_t waits;
    struct captured_thread *owner;
    struct captured_lock *lock;
    const struct captured_stack *stack;
    /* From the outermost. */
    struct captured_hold *holds;
    size_t hold_count;
};

struct captured_thread {
    char *name;
    /* THREAD_NONE until a step names it. */
    uint32_t index;
    /* One more than the position of its first event, or 0. */
    uint32_t first_event;
    /* Or NULL. */
    const struct dumped_thread *before, *after;

    struct captured_hold *holds;
    size_t hold_count;
    size_t hold_capacity;
    struct captured_wait wait;
    /* The traced methods that it has been seen to enter. */
    const struct timeline_text **calls;
    size_t call_count;
    size_t call_capacity;
    /* Not NULL from a CAPTURED_AWAIT until the release that follows it. */
    const struct captured_stack *awaits_at;
    /* Which search for a cycle came here first, or 0, and whether it found one. */
    size_t visit;
    bool is_stuck;
};

struct capture_names {
    const struct capture_area *area;
    struct timeline_writer *writer;
    struct table threads, types, locks, stacks, methods;
    /* By class: a type that has a size. */
    struct table sized;
};

/* These three give NULL for no note, or for one that makes no sense. */
struct captured_thread *capture_thread(struct capture_names *names, note_id id);
const struct timeline_text *capture_method(struct capture_names *names, note_id id);
struct captured_lock *capture_lock(struct capture_names *names, note_id type, uint32_t hash);

/* Never NULL, although its frame may be. */
const struct captured_stack *capture_stack(struct capture_names *names, note_id id);

struct timeline_object capture_object(struct capture_names *names, struct captured_lock *lock);

struct capture_dump {
    struct dumped_thread *threads;
    size_t count;
};

struct capture_dump capture_read_dump(struct capture_names *names, note_id first);
void capture_dump_free(struct capture_dump *dump);
void capture_names_free(struct capture_names *names);
