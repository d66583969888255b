/*
 * Makes class files from text, for shapes that no compiler at hand would produce.
 *
 * Code is a list of words. An instruction's operand follows a colon: "aload:1", "goto:END",
 * "new:p/A", "getfield:p/A.x:I", "invokestatic:p/A.f:()V", "tableswitch:CASE0,CASE1,DEFAULT". The
 * other words are:
 *
 *     NAME:                       a label
 *     .catch:START,END,HANDLER    a catch-any range, or with a fourth item, one for that class
 *     .frame:LOCALS|STACK         a frame here; a type is I, J, top, this, @LABEL or a class name
 *     .line:N                     a line starts here
 *     .annotate                   a type annotation on the `new` that follows
 *     .locals:N                   max_locals, if the default will not do
 */
#pragma once

#include "rewriter/class_file.h"

enum {
    BUILT_VERSION = 52
};

struct class_builder;

/* A public subclass of Object, of BUILT_VERSION. */
struct class_builder *class_builder_new(const char *name);

void class_builder_set_version(struct class_builder *builder, unsigned major_version);
void class_builder_set_flags(struct class_builder *builder, unsigned flags);
void class_builder_extend(struct class_builder *builder, const char *super_name);
void class_builder_implement(struct class_builder *builder, const char *interface);

/* Gives the next member a ConstantValue, or the mark of an intrinsic. */
void class_builder_mark_constant(struct class_builder *builder);
void class_builder_mark_intrinsic(struct class_builder *builder);

void class_builder_field(struct class_builder *builder, unsigned flags, const char *name,
                         const char *descriptor);

/* `code` is NULL for a native method. */
void class_builder_method(struct class_builder *builder, unsigned flags, const char *name,
                          const char *descriptor, const char *code);

/* Adds constants until the pool has room for only this many more. */
void class_builder_fill_pool(struct class_builder *builder, unsigned room);

/* Frees the builder. The bytes live in `arena`. */
struct span class_builder_finish(struct class_builder *builder, struct arena *arena);

/* The words, `count` times over. */
const char *repeated(struct arena *arena, const char *words, size_t count);

/* The word for an opcode, or "?" if the builder has none. */
const char *mnemonic_of(unsigned opcode);
