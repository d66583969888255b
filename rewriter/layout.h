/*
 * Where everything goes in a method's new code, and the bytes of that code.
 *
 * A goto or jsr that no longer reaches its target takes its wide form. A conditional branch has
 * none, and the usual cure, an inverted branch around a goto_w, needs a frame that only type
 * inference could supply. So it goes instead to a trampoline: a goto_w that borrows the target's
 * frame. Forward branches have theirs ahead of the code, and backward branches after it. That is
 * always in reach, since code is at most twice as long as a branch can jump.
 */
#pragma once

#include "rewriter/code_edits.h"

enum branch_form {
    BRANCH_AS_IS,
    BRANCH_WIDE,
    /* For a target that has no frame. */
    BRANCH_INVERTED,
    BRANCH_VIA_HEAD,
    BRANCH_VIA_TAIL,
};

enum {
    SHORT_BRANCH_SIZE = 3,
    WIDE_BRANCH_SIZE = 5
};

struct layout {
    const struct code *code;
    const struct code_edits *edits;
    const struct stack_map *map;
    /* By instruction, and one more for the end: where its `before` starts. */
    uint32_t *starts;
    /* By instruction: where it starts itself. */
    uint32_t *positions;
    /* By instruction: an enum branch_form. */
    uint8_t *forms;
    /* By exception range: its first entry in the new table, once that is written. */
    uint16_t *range_entries;
    uint32_t head_trampolines;
    uint32_t tail_trampolines;
    uint32_t prologue;
    uint32_t handler;
    uint32_t last_handler;
    uint32_t tail;
    uint32_t size;
};

#define LIMIT_CODE_SIZE "its code would pass 65535 bytes"

/* These return NULL, or else the limit that the code would pass. */
const char *layout_plan(struct layout *layout, const struct code_edits *edits, const struct code *code,
                        const struct stack_map *map);
const char *layout_write_code(const struct layout *layout, struct writer *out);
const char *layout_write_frames(const struct layout *layout, struct frame_writer *frames);
