#include "rewriter/exception_table.h"

/* A landing's handler releases its monitor within this many instructions: astore, aload, monitorexit. */
enum {
    RELEASE_LENGTH = 3
};

struct table {
    const struct layout *layout;
    struct writer *out;
    size_t count;
    /* In order, the instructions whose `before` some ranges must leave out. */
    uint32_t *holes;
    uint32_t hole_count;
};

/* An entry of the new table. */
struct entry {
    uint32_t start;
    uint32_t end;
    uint32_t handler;
    uint16_t catch_type;
};

static void add_entry(struct table *table, struct entry entry)
{
    if (entry.start >= entry.end || ++table->count > UINT16_MAX)
        return;
    writer_u2(table->out, entry.start);
    writer_u2(table->out, entry.end);
    writer_u2(table->out, entry.handler);
    writer_u2(table->out, entry.catch_type);
}

/* Adds what lies ahead of a hole, and leaves in `entry` what lies behind it. */
static void cut_hole(struct table *table, struct entry *entry, uint32_t start, uint32_t end)
{
    if (end <= entry->start || start >= entry->end)
        return;
    add_entry(table, (struct entry){entry->start, start, entry->handler, entry->catch_type});
    entry->start = end;
}

static void add_snippet_entries(struct table *table, uint32_t index, const struct instruction_edit *edit)
{
    const uint32_t *starts = table->layout->starts;
    uint32_t position = table->layout->positions[index];

    if (edit->role == BEFORE_LANDING)
        add_entry(table, (struct entry){starts[index], position, position, CATCH_ANY});
    if (edit->before_range)
        add_entry(table,
                  (struct entry){starts[index], position, starts[edit->before_range->handler], CATCH_ANY});
    if (edit->after_range)
        add_entry(table, (struct entry){starts[index + 1] - (uint32_t)edit->after.size, starts[index + 1],
                                        starts[edit->after_range->handler], CATCH_ANY});
}

static void add_around_holes(struct table *table, const struct exception_range *range, struct entry entry)
{
    const struct layout *layout = table->layout;

    for (uint32_t i = 0; i < table->hole_count && table->holes[i] < range->end; i++) {
        uint32_t index = table->holes[i];

        if (layout->edits->instructions[index]->role == BEFORE_EPILOGUE)
            cut_hole(table, &entry, layout->starts[index], layout->starts[index + 1]);
        else if (range->start <= range->handler && range->handler <= index)
            cut_hole(table, &entry, layout->starts[index], layout->positions[index]);
    }
    add_entry(table, entry);
}

static void add_own_range(struct table *table, const struct exception_range *range)
{
    const struct layout *layout = table->layout;
    const struct instruction_edit *edit = layout->edits->instructions[range->handler];
    struct entry entry = {layout->starts[range->start], layout->starts[range->end],
                          layout->starts[range->handler], range->catch_type};

    /* Where a handler covers itself, it must not lead back to the landing, whose hook has run. */
    if (edit && edit->role == BEFORE_LANDING && range->end > range->handler &&
        range->start < range->handler + RELEASE_LENGTH) {
        uint32_t past_landing = layout->positions[range->handler];

        add_around_holes(table, range,
                         (struct entry){entry.start, entry.handler, entry.handler, entry.catch_type});
        entry.start = entry.start > past_landing ? entry.start : past_landing;
        entry.handler = past_landing;
    }
    add_around_holes(table, range, entry);
}

static void add_wrapping_entries(struct table *table)
{
    const struct layout *layout = table->layout;
    const struct code_edits *edits = layout->edits;
    struct entry entry = {layout->starts[edits->first_covered] - edits->covered_prologue_size,
                          layout->handler, layout->handler, CATCH_ANY};

    for (uint32_t i = 0; i < table->hole_count; i++) {
        uint32_t index = table->holes[i];
        const struct instruction_edit *edit = edits->instructions[index];

        if (edit->role == BEFORE_EPILOGUE)
            cut_hole(table, &entry, layout->starts[index] + edit->covered_size, layout->starts[index + 1]);
    }
    add_entry(table, entry);
    if (edits->last_handler.size)
        add_entry(table,
                  (struct entry){layout->handler, layout->last_handler, layout->last_handler, CATCH_ANY});
}

const char *exception_table_write(const struct layout *layout, struct writer *out)
{
    const struct code *code = layout->code;
    struct table table = {layout, out, 0, arena_take(code->arena, code->count * sizeof *table.holes), 0};
    size_t count_offset = out->size;

    writer_u2(out, 0);
    for (uint32_t i = 0; i < code->count; i++) {
        const struct instruction_edit *edit = layout->edits->instructions[i];
        if (!edit)
            continue;
        add_snippet_entries(&table, i, edit);
        if (edit->role == BEFORE_EPILOGUE || edit->role == BEFORE_NOT_RETRIED)
            table.holes[table.hole_count++] = i;
    }
    for (uint32_t i = 0; i < code->range_count && table.count <= UINT16_MAX; i++) {
        layout->range_entries[i] = (uint16_t)table.count;
        add_own_range(&table, &code->ranges[i]);
    }
    if (layout->edits->handler.size)
        add_wrapping_entries(&table);

    writer_patch_u2(out, count_offset, (uint32_t)table.count);
    return table.count > UINT16_MAX ? "its exception table would pass 65535 entries" : NULL;
}
