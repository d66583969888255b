#include "schedules/manifest.h"

#include "common/memory.h"
#include "schedules/limits.h"
#include "schedules/manifest_fields.h"
#include "schedules/record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void free_fields(const struct field *fields, void *owner)
{
    for (const struct field *field = fields; field->key; field++) {
        void *place = field_place(field, owner);

        if (field->type == FIELD_TEXT || field->type == FIELD_OPTIONAL_TEXT) {
            free(*(char **)place);
        } else if (field->type == FIELD_TEXT_LIST) {
            string_list_free(place);
        } else if (field->type == FIELD_TABLE) {
            for (size_t i = field->table->builtin_rows; i < field_row_count(field, owner); i++)
                free_fields(field->table->columns, field_row(field, owner, i));
            free(field_rows(field, owner));
        }
    }
}

void manifest_free(struct manifest *manifest)
{
    free_fields(manifest_fields, manifest);
    *manifest = (struct manifest){0};
}

/* Adds a copy of the row, and of its strings, to the table at this offset in the manifest. */
static size_t add_row(struct manifest *manifest, size_t offset, const void *row)
{
    const struct field *field = manifest_fields;
    while (field->offset != offset)
        field++;

    size_t index = field_row_count(field, manifest);
    void *copy = memcpy(field_add_row(field, manifest), row, field->table->row_size);
    for (const struct field *column = field->table->columns; column->key; column++) {
        char **text = field_place(column, copy);

        if (column->type == FIELD_TEXT && index >= field->table->builtin_rows)
            *text = memory_string(*text ? *text : "");
    }
    return index;
}

uint32_t manifest_add_thread(struct manifest *manifest, uint32_t parent, const char *name)
{
    struct manifest_thread row = {.name = (char *)name, .parent = parent};

    return (uint32_t)add_row(manifest, offsetof(struct manifest, threads), &row);
}

void manifest_add_builtin_sites(struct manifest *manifest)
{
    while (manifest->site_count < SITE_FIRST_REWRITTEN) {
        struct site row = site_builtin((enum site_kind)manifest->site_count);

        add_row(manifest, offsetof(struct manifest, sites), &row);
    }
}

site_id manifest_add_site(struct manifest *manifest, const struct site *site)
{
    manifest_add_builtin_sites(manifest);
    return (site_id)add_row(manifest, offsetof(struct manifest, sites), site);
}

size_t manifest_add_class(struct manifest *manifest, const char *name, uint64_t hash, const char *outline)
{
    struct manifest_class row = {.name = (char *)name, .hash = hash, .outline = (char *)outline};

    return add_row(manifest, offsetof(struct manifest, classes), &row);
}

size_t manifest_add_exception(struct manifest *manifest, uint32_t thread, const char *description)
{
    struct manifest_exception row = {.thread = thread, .description = (char *)description};

    return add_row(manifest, offsetof(struct manifest, exceptions), &row);
}

static bool check_threads(const struct manifest *manifest, struct error *error)
{
    uint64_t events = 0;

    if (manifest->thread_count == 0)
        return error_set(error, "the manifest has no main thread");
    for (size_t i = 0; i < manifest->thread_count; i++) {
        const struct manifest_thread *thread = &manifest->threads[i];

        /* This keeps a walk up the parents from going round in a circle. */
        if (thread->parent != THREAD_NONE && thread->parent >= i)
            return error_set(error, "thread %zu does not come after its parent", i);
        if (thread->events != progress_events(thread->events))
            return error_set(error, "thread %zu has more events than can be counted", i);
        events += thread->events;
    }
    if (events != manifest->events)
        return error_set(error, "the threads' events do not add up to the manifest's total");
    return true;
}

bool manifest_check(const struct manifest *manifest, struct error *error)
{
    if (!check_threads(manifest, error))
        return false;
    for (size_t i = 0; i < manifest->exception_count; i++)
        if (manifest->exceptions[i].thread >= manifest->thread_count)
            return error_set(error, "an exception is in a thread that the manifest does not list");
    if (manifest->switches > LIMIT_RECORDS || manifest->values > LIMIT_RECORDS - manifest->switches)
        return error_set(error, "there are more records than the limit of %" PRIu64, LIMIT_RECORDS);
    return true;
}

bool manifest_has_site(const struct manifest *manifest, enum site_kind kind)
{
    for (size_t i = SITE_FIRST_REWRITTEN; i < manifest->site_count; i++)
        if (manifest->sites[i].kind == kind)
            return true;
    return false;
}
