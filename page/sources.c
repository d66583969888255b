#include "page/sources.h"

#include "common/input_file.h"
#include "common/memory.h"

#include <fts.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

enum {
    /* A few seconds' worth, and more than the largest projects have. */
    ENTRY_LIMIT = 1 << 20,
    FILE_BYTES_LIMIT = 4 << 20,
};

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

static bool is_source_name(const char *name)
{
    static const char *const ENDINGS[] = {".java", ".kt", ".scala", ".groovy"};
    const char *dot = strrchr(name, '.');

    for (size_t i = 0; dot && i < COUNT_OF(ENDINGS); i++)
        if (strcmp(dot, ENDINGS[i]) == 0)
            return true;
    return false;
}

static uint64_t name_key(const char *file_name)
{
    return XXH3_64bits(file_name, strlen(file_name));
}

static uint64_t source_key(const char *file_name, const char *package, size_t package_length)
{
    return XXH3_64bits_withSeed(package, package_length, name_key(file_name));
}

static uint64_t place_key(const struct timeline_place *place)
{
    const char *dot = strrchr(place->class_name, '.');

    return source_key(place->source_file, place->class_name, dot ? (size_t)(dot - place->class_name) : 0);
}

void sources_want(struct sources *sources, const struct timeline_place *place)
{
    if (!place->line || place->origin == CODE_JDK || table_get(&sources->wanted, place_key(place)))
        return;
    table_put(&sources->wanted, place_key(place), memory_new(1, sizeof(struct source)));
    table_put(&sources->file_names, name_key(place->source_file), sources);
}

/* As in Java, a line ends at LF, CR or both. */
static struct string_list split_lines(const char *text)
{
    struct string_list lines = {0};

    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    while (*text) {
        size_t length = strcspn(text, "\r\n");

        string_list_take(&lines, memory_format("%.*s", (int)length, text));
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    return lines;
}

static uint64_t file_key(const char *file_name, const struct string_list *lines, const regex_t *declaration)
{
    regmatch_t match[3];

    for (size_t i = 0; i < lines->count; i++)
        if (regexec(declaration, lines->items[i], COUNT_OF(match), match, 0) == 0)
            return source_key(file_name, lines->items[i] + match[2].rm_so, match[2].rm_eo - match[2].rm_so);
    return source_key(file_name, "", 0);
}

static void consider(struct sources *sources, const FTSENT *entry, const char *path,
                     const regex_t *declaration)
{
    struct error unused;
    struct stat status;
    size_t size;

    if (!is_source_name(entry->fts_name) || !table_get(&sources->file_names, name_key(entry->fts_name)) ||
        lstat(entry->fts_path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > FILE_BYTES_LIMIT)
        return;
    char *text = (char *)input_file_read(entry->fts_path, &size, &unused);
    if (!text)
        return;
    struct string_list lines = split_lines(text);
    struct source *source = table_get(&sources->wanted, file_key(entry->fts_name, &lines, declaration));
    uint64_t hash = XXH3_64bits(text, size);

    free(text);
    if (source && !source->path) {
        sources->found = memory_grow(sources->found, &sources->found_capacity, sources->found_count + 1,
                                     sizeof *sources->found);
        sources->found[sources->found_count++] = source;
        *source = (struct source){sources->found_count, memory_string(path), lines, .hash = hash};
        return;
    }
    if (source && source->hash != hash && !source->is_ambiguous) {
        source->is_ambiguous = true;
        string_list_add(&sources->ambiguous, entry->fts_name);
    }
    string_list_free(&lines);
}

static void walk(struct sources *sources, char *folder, const regex_t *declaration)
{
    char *const roots[] = {folder, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);
    size_t entries = 0;

    for (FTSENT *entry; tree && entries < ENTRY_LIMIT && (entry = fts_read(tree)); entries++) {
        if (entry->fts_level == FTS_ROOTLEVEL)
            continue;
        const char *below = entry->fts_path + strlen(folder);

        if (entry->fts_name[0] == '.')
            fts_set(tree, entry, FTS_SKIP);
        else
            consider(sources, entry, below + (*below == '/'), declaration);
    }
    sources->is_incomplete |= entries == ENTRY_LIMIT;
    if (tree)
        fts_close(tree);
}

void sources_find(struct sources *sources, const struct string_list *folders)
{
    regex_t declaration;

    if (!sources->wanted.count ||
        regcomp(&declaration, "^(.*\\*/)?\\s*package\\s+([^ \t;/]+)\\s*(;|/[/*]|$)", REG_EXTENDED) != 0)
        return;
    for (size_t i = 0; i < folders->count; i++)
        walk(sources, folders->items[i], &declaration);
    regfree(&declaration);
}

const struct source *sources_get(const struct sources *sources, const struct timeline_place *place)
{
    const struct source *source = table_get(&sources->wanted, place_key(place));

    return source && !source->is_ambiguous && place->line && place->line <= source->lines.count ? source
                                                                                                : NULL;
}

static void free_source(void *value)
{
    struct source *source = value;

    free(source->path);
    string_list_free(&source->lines);
    free(source);
}

void sources_free(struct sources *sources)
{
    free(sources->found);
    string_list_free(&sources->ambiguous);
    table_free(&sources->wanted, free_source);
    table_free(&sources->file_names, NULL);
}
