#include "rewriter/code_edits.h"

#include "rewriter/debug_tables.h"
#include "rewriter/exception_table.h"
#include "rewriter/layout.h"

/* An unknown attribute may hold offsets that would now be wrong, so it is dropped. */
static const char *write_attributes(const struct layout *layout, struct writer *out)
{
    const struct code *code = layout->code;
    struct reader reader = reader_of(code->attributes.bytes);
    struct attribute attribute;
    struct frame_writer frames;
    size_t count_offset = out->size;
    uint32_t count = 0;

    writer_u2(out, 0);
    while (attribute_next(&reader, code->pool, &attribute)) {
        struct writer body = {.arena = code->arena};
        if (debug_table_relocate(layout, &attribute, &body)) {
            attribute_write(out, attribute.name_index, writer_since(&body, 0));
            count++;
        }
    }

    const char *limit = layout_write_frames(layout, &frames);
    if (frames.count) {
        attribute_write(out, pool_add_text(code->pool, STACK_MAP_ATTRIBUTE), writer_since(&frames.out, 0));
        count++;
    }
    writer_patch_u2(out, count_offset, count);
    return count > UINT16_MAX ? "its code would pass 65535 attributes" : limit;
}

const char *code_edits_apply(const struct code_edits *edits, const struct code *code,
                             const struct stack_map *map, struct writer *out)
{
    struct layout layout;

    if (edits->max_stack > UINT16_MAX)
        return "its operand stack would pass 65535 slots";
    if (edits->max_locals > UINT16_MAX)
        return "its locals would pass 65535 slots";

    const char *limit = layout_plan(&layout, edits, code, map);
    if (limit)
        return limit;
    writer_u2(out, edits->max_stack);
    writer_u2(out, edits->max_locals);
    writer_u4(out, layout.size);
    limit = layout_write_code(&layout, out);
    if (!limit)
        limit = exception_table_write(&layout, out);
    return limit ? limit : write_attributes(&layout, out);
}
