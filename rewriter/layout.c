#include "rewriter/layout.h"

/* Frames that spell out every local could otherwise take gigabytes. HotSpot refuses a table of this size. */
enum {
    STACK_MAP_LIMIT = 16 * 1024 * 1024
};

static const char limit_branch[] = "a branch would not reach its target";
static const char limit_frames[] = "its stack map would pass 16 MB";

static bool fits_short(int64_t offset)
{
    return offset >= INT16_MIN && offset <= INT16_MAX;
}

static uint32_t instruction_size(const struct layout *layout, uint32_t index, uint32_t position)
{
    const struct instruction *instruction = &layout->code->instructions[index];
    uint32_t size = (uint32_t)(instruction[1].pc - instruction->pc);

    if (opcode_is_switch(instruction->opcode))
        return size - switch_padding(instruction->pc) + switch_padding(position);
    if (layout->forms[index] == BRANCH_WIDE)
        return WIDE_BRANCH_SIZE;
    if (layout->forms[index] == BRANCH_INVERTED)
        return SHORT_BRANCH_SIZE + WIDE_BRANCH_SIZE;
    return size;
}

static void place(struct layout *layout)
{
    static const struct instruction_edit unedited;
    const struct code_edits *edits = layout->edits;

    layout->prologue =
        layout->head_trampolines ? SHORT_BRANCH_SIZE + layout->head_trampolines * WIDE_BRANCH_SIZE : 0;

    uint32_t pc = layout->prologue + (uint32_t)edits->prologue.size;
    for (uint32_t i = 0; i < layout->code->count; i++) {
        const struct instruction_edit *edit = edits->instructions[i] ? edits->instructions[i] : &unedited;

        layout->starts[i] = pc;
        pc += (uint32_t)edit->before.size;
        layout->positions[i] = pc;
        pc += (edit->is_removed ? 0 : instruction_size(layout, i, pc)) + (uint32_t)edit->after.size;
    }
    layout->starts[layout->code->count] = pc;
    layout->handler = pc;
    layout->last_handler = layout->handler + (uint32_t)edits->handler.size;
    layout->tail = layout->last_handler + (uint32_t)edits->last_handler.size;
    layout->size = layout->tail + layout->tail_trampolines * WIDE_BRANCH_SIZE;
}

static enum branch_form far_form(const struct layout *layout, uint32_t index, uint32_t target)
{
    if (!opcode_is_conditional(layout->code->instructions[index].opcode))
        return BRANCH_WIDE;
    if (!layout->map->frames[target])
        return BRANCH_INVERTED;
    return target > index ? BRANCH_VIA_HEAD : BRANCH_VIA_TAIL;
}

/* Returns true if any branch had to change its form, which moves the others. */
static bool widen_branches(struct layout *layout)
{
    bool changed = false;

    for (uint32_t i = 0; i < layout->code->count; i++) {
        uint8_t opcode = layout->code->instructions[i].opcode;
        if (!opcode_is_branch(opcode) || opcode_is_wide_branch(opcode) || layout->forms[i] != BRANCH_AS_IS)
            continue;

        uint32_t target = code_branch_target(layout->code, i);
        if (fits_short((int64_t)layout->starts[target] - layout->positions[i]))
            continue;
        layout->forms[i] = far_form(layout, i, target);
        layout->head_trampolines += layout->forms[i] == BRANCH_VIA_HEAD;
        layout->tail_trampolines += layout->forms[i] == BRANCH_VIA_TAIL;
        changed = true;
    }
    return changed;
}

const char *layout_plan(struct layout *layout, const struct code_edits *edits, const struct code *code,
                        const struct stack_map *map)
{
    *layout = (struct layout){
        .code = code,
        .edits = edits,
        .map = map,
        .starts = arena_take(code->arena, (code->count + 1) * sizeof *layout->starts),
        .positions = arena_take(code->arena, code->count * sizeof *layout->positions),
        .forms = arena_new(code->arena, code->count, sizeof *layout->forms),
        .range_entries = arena_new(code->arena, code->range_count, sizeof *layout->range_entries),
    };
    do {
        place(layout);
        if (layout->size > CODE_LIMIT)
            return LIMIT_CODE_SIZE;
    } while (layout->size > INT16_MAX && widen_branches(layout));
    return NULL;
}

/* The state of writing the code. */
struct emission {
    const struct layout *layout;
    struct writer *out;
    uint32_t next_head_trampoline;
    uint32_t next_tail_trampoline;
    bool out_of_reach;
};

static void write_short_branch(struct emission *emission, uint8_t opcode, uint32_t from, uint32_t to)
{
    emission->out_of_reach |= !fits_short((int64_t)to - from);
    writer_u1(emission->out, opcode);
    writer_u2(emission->out, to - from);
}

static void write_wide_branch(struct writer *out, uint8_t opcode, uint32_t from, uint32_t to)
{
    writer_u1(out, opcode == OP_JSR || opcode == OP_JSR_W ? OP_JSR_W : OP_GOTO_W);
    writer_u4(out, to - from);
}

/* Conditions come in pairs of opposites. */
static uint8_t inverse_of(uint8_t opcode)
{
    uint8_t first = opcode >= OP_IFNULL ? OP_IFNULL : OP_IFEQ;

    return (uint8_t)(first + ((opcode - first) ^ 1));
}

static void write_branch(struct emission *emission, uint32_t index)
{
    const struct layout *layout = emission->layout;
    uint8_t opcode = layout->code->instructions[index].opcode;
    uint32_t from = layout->positions[index];
    uint32_t target = code_branch_target(layout->code, index);

    switch (opcode_is_wide_branch(opcode) ? BRANCH_WIDE : (enum branch_form)layout->forms[index]) {
    case BRANCH_AS_IS:
        write_short_branch(emission, opcode, from, layout->starts[target]);
        break;
    case BRANCH_WIDE:
        write_wide_branch(emission->out, opcode, from, layout->starts[target]);
        break;
    case BRANCH_INVERTED:
        write_short_branch(emission, inverse_of(opcode), from, from + SHORT_BRANCH_SIZE + WIDE_BRANCH_SIZE);
        write_wide_branch(emission->out, OP_GOTO, from + SHORT_BRANCH_SIZE, layout->starts[target]);
        break;
    case BRANCH_VIA_HEAD:
        /* The verifier lets no uninitialised object travel backward. */
        emission->out_of_reach |= frame_has_uninitialized(layout->map->frames[target]);
        write_short_branch(emission, opcode, from, emission->next_head_trampoline);
        emission->next_head_trampoline += WIDE_BRANCH_SIZE;
        break;
    case BRANCH_VIA_TAIL:
        write_short_branch(emission, opcode, from, emission->next_tail_trampoline);
        emission->next_tail_trampoline += WIDE_BRANCH_SIZE;
        break;
    }
}

static void write_switch(const struct layout *layout, uint32_t index, struct writer *out)
{
    const struct code *code = layout->code;
    struct switch_table table = code_switch(code, index);
    uint32_t from = layout->positions[index];

    writer_u1(out, code->instructions[index].opcode);
    for (uint32_t padding = switch_padding(from); padding; padding--)
        writer_u1(out, 0);
    writer_u4(out, layout->starts[code_offset_target(code, index, table.default_offset)] - from);
    writer_span(out, table.head);
    while (table.cases.left) {
        if (table.has_keys)
            writer_u4(out, reader_u4(&table.cases));
        writer_u4(out,
                  layout->starts[code_offset_target(code, index, (int32_t)reader_u4(&table.cases))] - from);
    }
}

static void write_instruction(struct emission *emission, uint32_t index)
{
    const struct layout *layout = emission->layout;
    const struct instruction_edit *edit = layout->edits->instructions[index];
    uint8_t opcode = layout->code->instructions[index].opcode;

    if (edit)
        writer_span(emission->out, edit->before);
    if (opcode_is_branch(opcode))
        write_branch(emission, index);
    else if (opcode_is_switch(opcode))
        write_switch(layout, index, emission->out);
    else if (!edit || !edit->is_removed)
        writer_span(emission->out, code_instruction_bytes(layout->code, index));
    if (edit)
        writer_span(emission->out, edit->after);
}

static void write_trampolines(const struct layout *layout, enum branch_form form, uint32_t pc,
                              struct writer *out)
{
    for (uint32_t i = 0; i < layout->code->count; i++) {
        if (layout->forms[i] == form) {
            write_wide_branch(out, OP_GOTO, pc, layout->starts[code_branch_target(layout->code, i)]);
            pc += WIDE_BRANCH_SIZE;
        }
    }
}

const char *layout_write_code(const struct layout *layout, struct writer *out)
{
    struct emission emission = {layout, out, SHORT_BRANCH_SIZE, layout->tail, false};

    if (layout->head_trampolines) {
        write_short_branch(&emission, OP_GOTO, 0, layout->prologue);
        write_trampolines(layout, BRANCH_VIA_HEAD, SHORT_BRANCH_SIZE, out);
    }
    writer_span(out, layout->edits->prologue);
    for (uint32_t i = 0; i < layout->code->count; i++)
        write_instruction(&emission, i);
    writer_span(out, layout->edits->handler);
    writer_span(out, layout->edits->last_handler);
    if (layout->tail_trampolines)
        write_trampolines(layout, BRANCH_VIA_TAIL, layout->tail, out);
    return emission.out_of_reach ? limit_branch : NULL;
}

static void add_frame(const struct layout *layout, struct frame_writer *frames, uint32_t pc,
                      const struct frame *frame)
{
    if (frames->out.size < STACK_MAP_LIMIT)
        frame_writer_add(frames, pc, frame, layout->edits->extra_local);
}

static void add_trampoline_frames(const struct layout *layout, enum branch_form form, uint32_t pc,
                                  struct frame_writer *frames)
{
    for (uint32_t i = 0; i < layout->code->count; i++) {
        if (layout->forms[i] == form) {
            add_frame(layout, frames, pc, layout->map->frames[code_branch_target(layout->code, i)]);
            pc += WIDE_BRANCH_SIZE;
        }
    }
}

static void add_body_frames(const struct layout *layout, struct frame_writer *frames)
{
    for (uint32_t i = 0; i < layout->code->count; i++) {
        const struct frame *frame = layout->map->frames[i];
        const struct instruction_edit *edit = layout->edits->instructions[i];

        if (frame)
            add_frame(layout, frames, layout->starts[i], frame);
        if (frame && edit && edit->role == BEFORE_LANDING)
            add_frame(layout, frames, layout->positions[i], frame);
    }
}

const char *layout_write_frames(const struct layout *layout, struct frame_writer *frames)
{
    frame_writer_begin(frames, layout->map, layout->code, layout->positions);
    if (!layout->map->is_used)
        return NULL;

    if (layout->head_trampolines) {
        add_trampoline_frames(layout, BRANCH_VIA_HEAD, SHORT_BRANCH_SIZE, frames);
        if (layout->edits->prologue.size || !layout->map->frames[0])
            frame_writer_add(frames, layout->prologue, &layout->map->initial, NO_EXTRA_LOCAL);
    }
    add_body_frames(layout, frames);
    if (layout->edits->handler.size)
        add_frame(layout, frames, layout->handler, &frame_of_any_handler);
    if (layout->edits->last_handler.size)
        add_frame(layout, frames, layout->last_handler, &frame_of_any_handler);
    if (layout->tail_trampolines)
        add_trampoline_frames(layout, BRANCH_VIA_TAIL, layout->tail, frames);
    return frames->out.size < STACK_MAP_LIMIT ? NULL : limit_frames;
}
