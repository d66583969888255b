#include "report/listing.h"

#include "common/memory.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    THREAD_WIDTH = 6,
    EVENTS_WIDTH = 12,
};

/* Records are many and sites few, so each site is described once, in `descriptions`. */
static const char *describe_site(const struct manifest *manifest, char **descriptions, site_id site)
{
    if (!descriptions[site]) {
        char *description = site_describe(&manifest->sites[site]);

        descriptions[site] = text_escape(description);
        free(description);
    }
    return descriptions[site];
}

static void print_record(FILE *out, const struct record *record, const char *site)
{
    fprintf(out, "%*" PRIu32 " %*" PRIu64 "  ", THREAD_WIDTH, record->thread, EVENTS_WIDTH, record->events);
    if (record->type == RECORD_VALUE) {
        fprintf(out, "%s gives %" PRId64 "%s\n", site, record->value, record->bytes ? " bytes" : "");
        return;
    }
    if (record->next == THREAD_NONE)
        fputs("end of the schedule", out);
    else
        fprintf(out, "switch to thread %" PRIu32, record->next);
    if (record->site == SITE_NONE)
        fputs(", after its last event\n", out);
    else
        fprintf(out, ", before %s\n", site);
}

bool listing_print(FILE *out, struct schedule_reader *reader, struct error *error)
{
    const struct manifest *manifest = schedule_manifest(reader);
    char **descriptions = memory_new(manifest->site_count, sizeof *descriptions);
    struct record record;
    bool read;

    fprintf(out, "%*s %*s  %s\n", THREAD_WIDTH, "Thread", EVENTS_WIDTH, "Events done", "Record");
    while ((read = schedule_next(reader, &record, error))) {
        print_record(out, &record, describe_site(manifest, descriptions, record.site));
        if ((record.type == RECORD_SWITCH && record.next == THREAD_NONE) || ferror(out))
            break;
    }
    for (size_t i = 0; i < manifest->site_count; i++)
        free(descriptions[i]);
    free(descriptions);
    return read;
}
