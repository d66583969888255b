#include "report/text_ids.h"

#include "common/text.h"

#include <string.h>
#include <xxhash.h>

static uint64_t key_of(const char *text)
{
    return XXH3_64bits(text, strlen(text));
}

uint32_t text_ids_find(const struct text_ids *ids, const char *text)
{
    return (uint32_t)(uintptr_t)table_get(&ids->ids, key_of(text));
}

uint32_t text_ids_add(struct text_ids *ids, const char *text)
{
    uint32_t id = text_ids_find(ids, text);

    if (id)
        return id;
    char *escaped = text_escape(text);

    ids->bytes += strlen(escaped);
    string_list_take(&ids->texts, escaped);
    table_put(&ids->ids, key_of(text), (void *)(uintptr_t)ids->texts.count);
    return (uint32_t)ids->texts.count;
}

void text_ids_free(struct text_ids *ids)
{
    string_list_free(&ids->texts);
    table_free(&ids->ids, NULL);
}
