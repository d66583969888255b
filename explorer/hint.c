#include "explorer/hint.h"

#include "common/memory.h"

#include <stdio.h>
#include <stdlib.h>

/* Far above what the limits on sites and plans allow. */
#define PART_LIMIT (UINT64_C(1) << 28)

struct header {
    uint64_t outcome;
    uint64_t seed;
    uint64_t racing_count;
    uint64_t plan_size;
};

void hint_add_racing(struct hint *hint, uint32_t site)
{
    hint->racing = memory_grow(hint->racing, &hint->racing_capacity, hint->racing_count + 1, sizeof site);
    hint->racing[hint->racing_count++] = site;
}

bool hint_write(const struct hint *hint, const char *path, struct error *error)
{
    FILE *file = fopen(path, "we");

    if (!file)
        return error_set(error, "cannot write %s: %m", path);

    size_t plan_size;
    uint8_t *plan = plan_encode(&hint->plan, &plan_size);
    struct header header = {hint->outcome, hint->seed, hint->racing_count, plan_size};
    fwrite(&header, sizeof header, 1, file);
    fwrite(plan, 1, plan_size, file);
    if (hint->racing_count)
        fwrite(hint->racing, sizeof *hint->racing, hint->racing_count, file);
    free(plan);

    bool failed = ferror(file);
    return (fclose(file) == 0 && !failed) || error_set(error, "cannot write %s: %m", path);
}

static bool read_parts(struct hint *hint, FILE *file, struct error *error)
{
    struct header header;

    if (fread(&header, sizeof header, 1, file) != 1 || header.outcome > OUTCOME_LIVELOCK ||
        header.plan_size > PART_LIMIT)
        return error_set(error, "it has no valid header");
    hint->outcome = (enum outcome)header.outcome;
    hint->seed = header.seed;

    uint8_t *plan = memory_new(header.plan_size, 1);
    bool whole = plan_decode(&hint->plan, plan, fread(plan, 1, header.plan_size, file), error);
    free(plan);
    for (uint32_t site; whole && fread(&site, sizeof site, 1, file) == 1;)
        hint_add_racing(hint, site);
    return whole && (hint->racing_count == header.racing_count || error_set(error, "it is cut short"));
}

bool hint_read(struct hint *hint, const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");

    if (!file)
        return error_set(error, "cannot read %s: %m", path);
    bool whole = read_parts(hint, file, error);
    fclose(file);
    return whole || error_prefix(error, "%s", path);
}

void hint_free(struct hint *hint)
{
    plan_free(&hint->plan);
    free(hint->racing);
    *hint = (struct hint){0};
}
