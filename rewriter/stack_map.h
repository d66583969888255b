/*
 * Stack map frames (JVMS 4.7.4), read into a form that can be moved, copied and written back.
 *
 * The rewriter infers no types, because that would take the class hierarchy. Every frame that it
 * writes is one of the method's own, or its initial frame, or one with no locals; each may gain
 * one extra local of type Object.
 */
#pragma once

#include "rewriter/code.h"

#define STACK_MAP_ATTRIBUTE "StackMapTable"

enum frame_tag {
    FRAME_TOP,
    FRAME_INTEGER,
    FRAME_FLOAT,
    FRAME_DOUBLE,
    FRAME_LONG,
    FRAME_NULL,
    FRAME_UNINITIALIZED_THIS,
    FRAME_OBJECT,
    FRAME_UNINITIALIZED,
};

struct frame_type {
    enum frame_tag tag;
    /* An object's class constant, or the index of the `new` that made an uninitialised one. */
    uint16_t value;
    /* Stands in for a class constant that the pool may not have yet. */
    const char *class_name;
};

/* A frame's last local, linked to those before it. Frames share these, so reading takes linear space. */
struct frame_locals {
    struct frame_type type;
    const struct frame_locals *previous;
    uint32_t count;
    uint32_t slots;
    bool has_uninitialized_this;
    bool has_uninitialized;
};

struct frame {
    const struct frame_locals *locals;
    const struct frame_type *stack;
    uint32_t stack_count;
};

struct stack_map {
    /* False for the class versions that have no frames. */
    bool is_used;
    struct frame initial;
    /* By instruction: its frame, or NULL. */
    const struct frame **frames;
};

/* No locals, and a Throwable on the stack. */
extern const struct frame frame_of_any_handler;

/* The code must be analysed. Notes damage in the pool when it fails. */
bool stack_map_read(struct stack_map *map, const struct code *code, const struct class_file *file,
                    const struct class_member *method);

/* True if it holds `this` or a new object whose constructor has not been called. */
bool frame_has_uninitialized(const struct frame *frame);

enum {
    NO_EXTRA_LOCAL = -1
};

/* Builds the body of a StackMapTable attribute. */
struct frame_writer {
    struct writer out;
    struct constant_pool *pool;
    /* By instruction: its new pc. */
    const uint32_t *positions;
    const struct frame_type **scratch;
    uint32_t count;
    /* Of the previous frame. */
    int32_t pc;
    const struct frame_locals *locals;
    int32_t extra_local;
};

void frame_writer_begin(struct frame_writer *writer, const struct stack_map *map, const struct code *code,
                        const uint32_t *positions);

/* Frames must come in order of pc. `extra_local` lies beyond the method's own locals. */
void frame_writer_add(struct frame_writer *writer, uint32_t pc, const struct frame *frame,
                      int32_t extra_local);
