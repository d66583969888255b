#include "rewriter/stack_map.h"

#include "common/names.h"
#include "rewriter/descriptor.h"

enum frame_form {
    FORM_SAME = 0,
    FORM_ONE_ITEM = 64,
    FORM_RESERVED = 128,
    FORM_ONE_ITEM_EXTENDED = 247,
    /* The three forms below this one drop locals, and the three above it append them. */
    FORM_SAME_EXTENDED = 251,
    FORM_FULL = 255,
};

enum {
    MAX_SHORT_DELTA = 63,
    MAX_LOCALS_CHANGE = 3
};

static const struct frame_locals no_locals;
static const struct frame_type top_type = {.tag = FRAME_TOP};
static const struct frame_type object_type = {.tag = FRAME_OBJECT, .class_name = OBJECT_CLASS};
static const struct frame_type throwable_type = {.tag = FRAME_OBJECT, .class_name = THROWABLE_CLASS};

const struct frame frame_of_any_handler = {&no_locals, &throwable_type, 1};

static bool is_uninitialized(struct frame_type type)
{
    return type.tag == FRAME_UNINITIALIZED || type.tag == FRAME_UNINITIALIZED_THIS;
}

bool frame_has_uninitialized(const struct frame *frame)
{
    for (uint32_t i = 0; i < frame->stack_count; i++)
        if (is_uninitialized(frame->stack[i]))
            return true;
    return frame->locals->has_uninitialized;
}

static const struct frame_locals *append_local(const struct code *code, const struct frame_locals *previous,
                                               struct frame_type type)
{
    struct frame_locals *locals = arena_take(code->arena, sizeof *locals);

    *locals = (struct frame_locals){
        .type = type,
        .previous = previous,
        .count = previous->count + 1,
        .slots = previous->slots + (type.tag == FRAME_LONG || type.tag == FRAME_DOUBLE ? 2 : 1),
        .has_uninitialized_this = previous->has_uninitialized_this || type.tag == FRAME_UNINITIALIZED_THIS,
        .has_uninitialized = previous->has_uninitialized || is_uninitialized(type),
    };
    if (locals->slots > code->max_locals)
        damage_note(code->pool->damage, "a frame has more locals than the method declares");
    return locals;
}

/* Returns NULL if there are fewer than `count`. */
static const struct frame_locals *drop_locals(const struct frame_locals *locals, uint32_t count)
{
    for (; count && locals; count--)
        locals = locals->previous;
    return locals;
}

static struct frame_type type_of_argument(struct value_type argument)
{
    switch (argument.kind) {
    case VALUE_LONG:
        return (struct frame_type){.tag = FRAME_LONG};
    case VALUE_FLOAT:
        return (struct frame_type){.tag = FRAME_FLOAT};
    case VALUE_DOUBLE:
        return (struct frame_type){.tag = FRAME_DOUBLE};
    case VALUE_REFERENCE:
        return (struct frame_type){.tag = FRAME_OBJECT, .class_name = argument.class_name};
    default:
        return (struct frame_type){.tag = FRAME_INTEGER};
    }
}

static const struct frame_locals *initial_locals(const struct code *code, const struct class_file *file,
                                                 const struct class_member *method)
{
    struct method_type type = descriptor_of_method(method->descriptor, code->arena, code->pool->damage);
    const struct frame_locals *locals = &no_locals;

    if (name_equals(method->name, "<init>") && file->super_name)
        locals = append_local(code, locals, (struct frame_type){.tag = FRAME_UNINITIALIZED_THIS});
    else if (!(method->flags & ACC_STATIC) && !name_equals(method->name, "<clinit>"))
        locals = append_local(code, locals, (struct frame_type){FRAME_OBJECT, file->pool.this_class, NULL});
    for (size_t i = 0; i < type.argument_count; i++)
        locals = append_local(code, locals, type_of_argument(type.arguments[i]));
    return locals;
}

static struct frame_type read_type(struct reader *reader, const struct code *code)
{
    struct frame_type type = {.tag = reader_u1(reader)};

    if (type.tag == FRAME_OBJECT)
        type.value = reader_u2(reader);
    else if (type.tag == FRAME_UNINITIALIZED)
        type.value = (uint16_t)code_index_of(code, reader_u2(reader), "a stack map frame");
    else if (type.tag > FRAME_UNINITIALIZED)
        reader->failed = true;
    return type;
}

static void read_locals(struct reader *reader, const struct code *code, struct frame *frame, uint32_t count)
{
    for (; count && !reader->failed; count--)
        frame->locals = append_local(code, frame->locals, read_type(reader, code));
}

static void read_stack(struct reader *reader, const struct code *code, struct frame *frame, uint32_t count)
{
    struct frame_type *stack = arena_take(code->arena, count * sizeof *stack);

    frame->stack = stack;
    while (frame->stack_count < count && !reader->failed)
        stack[frame->stack_count++] = read_type(reader, code);
}

/* `frame` starts out with the previous frame's locals. Returns the offset delta. */
static uint32_t read_frame(struct reader *reader, const struct code *code, struct frame *frame)
{
    uint8_t form = reader_u1(reader);

    if (form < FORM_ONE_ITEM)
        return form - FORM_SAME;
    if (form < FORM_RESERVED) {
        read_stack(reader, code, frame, 1);
        return form - FORM_ONE_ITEM;
    }

    uint32_t delta = reader_u2(reader);
    if (form < FORM_ONE_ITEM_EXTENDED) {
        reader->failed = true;
    } else if (form == FORM_ONE_ITEM_EXTENDED) {
        read_stack(reader, code, frame, 1);
    } else if (form < FORM_SAME_EXTENDED) {
        frame->locals = drop_locals(frame->locals, FORM_SAME_EXTENDED - form);
        reader->failed |= !frame->locals;
    } else if (form < FORM_FULL) {
        read_locals(reader, code, frame, form - FORM_SAME_EXTENDED);
    } else {
        frame->locals = &no_locals;
        read_locals(reader, code, frame, reader_u2(reader));
        read_stack(reader, code, frame, reader_u2(reader));
    }
    return delta;
}

static void read_frames(struct stack_map *map, const struct code *code, struct span body)
{
    struct reader reader = reader_of(body);
    const struct frame_locals *locals = map->initial.locals;
    int64_t pc = -1;

    for (unsigned count = reader_u2(&reader); count; count--) {
        struct frame *frame = arena_new(code->arena, 1, sizeof *frame);

        frame->locals = locals;
        pc += read_frame(&reader, code, frame) + 1;
        if (reader.failed)
            break;
        map->frames[code_index_of(code, pc, "a stack map frame")] = frame;
        locals = frame->locals;
    }
    if (!reader_finished(&reader))
        damage_note(code->pool->damage, "the StackMapTable is malformed");
}

bool stack_map_read(struct stack_map *map, const struct code *code, const struct class_file *file,
                    const struct class_member *method)
{
    struct span body;

    *map = (struct stack_map){
        .is_used = file->major_version >= CLASS_VERSION_STACK_MAPS,
        .initial = {.locals = initial_locals(code, file, method)},
        .frames = arena_new(code->arena, code->count, sizeof *map->frames),
    };
    if (map->is_used && attribute_find(code->attributes, code->pool, STACK_MAP_ATTRIBUTE, &body))
        read_frames(map, code, body);
    return !code->pool->damage->found;
}

void frame_writer_begin(struct frame_writer *writer, const struct stack_map *map, const struct code *code,
                        const uint32_t *positions)
{
    *writer = (struct frame_writer){
        .out = {.arena = code->arena},
        .pool = code->pool,
        .positions = positions,
        .scratch = arena_take(code->arena, code->max_locals * sizeof *writer->scratch),
        .pc = -1,
        .locals = map->initial.locals,
        .extra_local = NO_EXTRA_LOCAL,
    };
    writer_u2(&writer->out, 0);
}

static void write_type(struct frame_writer *writer, const struct frame_type *type)
{
    writer_u1(&writer->out, type->tag);
    if (type->tag == FRAME_OBJECT)
        writer_u2(&writer->out,
                  type->class_name ? pool_add_class(writer->pool, type->class_name) : type->value);
    else if (type->tag == FRAME_UNINITIALIZED)
        writer_u2(&writer->out, writer->positions[type->value]);
}

static void write_last_locals(struct frame_writer *writer, const struct frame_locals *locals, uint32_t count)
{
    for (uint32_t i = count; i > 0; i--, locals = locals->previous)
        writer->scratch[i - 1] = &locals->type;
    for (uint32_t i = 0; i < count; i++)
        write_type(writer, writer->scratch[i]);
}

static void write_full(struct frame_writer *writer, uint32_t delta, const struct frame *frame,
                       int32_t extra_local)
{
    uint32_t added = extra_local == NO_EXTRA_LOCAL ? 0 : (uint32_t)extra_local + 1 - frame->locals->slots;

    writer_u1(&writer->out, FORM_FULL);
    writer_u2(&writer->out, delta);
    writer_u2(&writer->out, frame->locals->count + added);
    write_last_locals(writer, frame->locals, frame->locals->count);
    for (; added; added--)
        write_type(writer, added == 1 ? &object_type : &top_type);
    writer_u2(&writer->out, frame->stack_count);
    for (uint32_t i = 0; i < frame->stack_count; i++)
        write_type(writer, &frame->stack[i]);
}

static void write_same_locals(struct frame_writer *writer, uint32_t delta, const struct frame *frame)
{
    if (delta <= MAX_SHORT_DELTA) {
        writer_u1(&writer->out, (frame->stack_count ? FORM_ONE_ITEM : FORM_SAME) + delta);
    } else {
        writer_u1(&writer->out, frame->stack_count ? FORM_ONE_ITEM_EXTENDED : FORM_SAME_EXTENDED);
        writer_u2(&writer->out, delta);
    }
    if (frame->stack_count)
        write_type(writer, frame->stack);
}

/* Writes the frame as a few locals more or fewer than the previous one, if that is what it is. */
static bool write_change(struct frame_writer *writer, uint32_t delta, const struct frame *frame)
{
    int32_t change = (int32_t)frame->locals->count - (int32_t)writer->locals->count;

    if (frame->stack_count || change > MAX_LOCALS_CHANGE || change < -MAX_LOCALS_CHANGE)
        return false;
    if (change > 0 ? drop_locals(frame->locals, (uint32_t)change) != writer->locals
                   : drop_locals(writer->locals, (uint32_t)-change) != frame->locals)
        return false;
    writer_u1(&writer->out, (uint32_t)(FORM_SAME_EXTENDED + change));
    writer_u2(&writer->out, delta);
    write_last_locals(writer, frame->locals, change > 0 ? (uint32_t)change : 0);
    return true;
}

void frame_writer_add(struct frame_writer *writer, uint32_t pc, const struct frame *frame,
                      int32_t extra_local)
{
    uint32_t delta = (uint32_t)((int32_t)pc - writer->pc - 1);
    bool has_no_extra = extra_local == NO_EXTRA_LOCAL && writer->extra_local == NO_EXTRA_LOCAL;

    if (frame->locals == writer->locals && extra_local == writer->extra_local && frame->stack_count <= 1)
        write_same_locals(writer, delta, frame);
    else if (!has_no_extra || !write_change(writer, delta, frame))
        write_full(writer, delta, frame, extra_local);

    writer->pc = (int32_t)pc;
    writer->locals = frame->locals;
    writer->extra_local = extra_local;
    writer_patch_u2(&writer->out, 0, ++writer->count);
}
