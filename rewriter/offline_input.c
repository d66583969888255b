#include "rewriter/offline_input.h"

#include "common/input_file.h"
#include "common/memory.h"
#include "common/names.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Class files deflate to about half their size and text to a tenth, but zeros to a thousandth. */
enum {
    EXPANSION_LIMIT = 100
};

static int compare_names(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static bool add_found(struct offline_input *input, const FTSENT *found, struct error *error)
{
    const char *name = found->fts_path + strlen(input->path);
    char *entry;

    switch (found->fts_info) {
    case FTS_DP:
        return true;
    case FTS_D:
    case FTS_F:
        if (found->fts_level == FTS_ROOTLEVEL)
            return true;
        entry = memory_format("%s%s", name + strspn(name, "/"), found->fts_info == FTS_D ? "/" : "");
        string_list_add(&input->entries, entry);
        free(entry);
        return true;
    case FTS_DC:
        return error_set(error, "%s: a link to a folder that holds it; remove the link", found->fts_path);
    case FTS_SLNONE:
        return error_set(error, "%s: a link to nothing; remove the link", found->fts_path);
    case FTS_DEFAULT:
        return error_set(error, "%s: neither a file nor a folder; move it out of the way", found->fts_path);
    default:
        return error_set(error, "%s: %s", found->fts_path, strerror(found->fts_errno));
    }
}

/* Links are followed, as the JVM follows them, so that no class behind one is left as it was. */
static bool list_folder(struct offline_input *input, struct error *error)
{
    FTS *walk = fts_open((char *const[]){(char *)input->path, NULL}, FTS_LOGICAL, compare_names);
    bool ok = true;

    if (!walk)
        return error_set(error, "%s: %s", input->path, strerror(errno));
    for (const FTSENT *found; ok && (found = fts_read(walk));)
        ok = add_found(input, found, error);
    if (ok && errno)
        ok = error_set(error, "%s: %s", input->path, strerror(errno));
    fts_close(walk);
    return ok;
}

/* The budget is for the whole jar, because the entries of a bomb can share their compressed bytes. */
static bool list_jar(struct offline_input *input, uint64_t jar_size, struct error *error)
{
    uint64_t budget = INPUT_FILE_LIMIT + jar_size * EXPANSION_LIMIT;
    zip_int64_t count = zip_get_num_entries(input->jar, 0);

    for (zip_int64_t i = 0; i < count; i++) {
        zip_stat_t entry;

        if (zip_stat_index(input->jar, i, ZIP_FL_ENC_RAW, &entry) != 0)
            return error_set(error, "%s: %s", input->path, zip_strerror(input->jar));
        if (input_file_leads_outside(entry.name))
            return error_set(error, "%s: the entry %s leads outside the jar, so the jar is refused",
                             input->path, entry.name);
        if (entry.size > budget)
            return error_set(error,
                             "%s: with the entry %s it expands to over %d times its size, so it is "
                             "refused as a decompression bomb",
                             input->path, entry.name, EXPANSION_LIMIT);
        budget -= entry.size;
        string_list_add(&input->entries, entry.name);
    }
    return true;
}

static bool open_jar(struct offline_input *input, uint64_t size, struct error *error)
{
    zip_error_t cause;
    int code;

    if (size == 0)
        return error_set(error, "%s: the file is empty", input->path);
    input->jar = zip_open(input->path, ZIP_RDONLY, &code);
    if (input->jar)
        return list_jar(input, size, error);
    zip_error_init_with_code(&cause, code);
    error_set(error, "%s: cannot be read as a class file or a jar: %s", input->path,
              zip_error_strerror(&cause));
    zip_error_fini(&cause);
    return false;
}

static bool starts_like_class(const char *path)
{
    static const uint8_t magic[] = {0xca, 0xfe, 0xba, 0xbe};
    uint8_t start[sizeof(magic)];
    FILE *file = fopen(path, "re");
    bool matches;

    if (!file)
        return false;
    matches = fread(start, sizeof(start), 1, file) == 1 && memcmp(start, magic, sizeof(magic)) == 0;
    fclose(file);
    return matches;
}

bool offline_input_open(struct offline_input *input, const char *path, struct error *error)
{
    struct stat status;

    *input = (struct offline_input){.path = path};
    if (stat(path, &status) != 0)
        return error_set(error, "%s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode)) {
        input->kind = OFFLINE_FOLDER;
        return list_folder(input, error);
    }
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s: not a class file, a folder or a jar", path);
    if (name_ends_with(path, ".class") || starts_like_class(path)) {
        input->kind = OFFLINE_CLASS;
        string_list_add(&input->entries, "");
        return true;
    }
    input->kind = OFFLINE_JAR;
    return open_jar(input, status.st_size, error);
}

void offline_input_close(struct offline_input *input)
{
    if (input->jar)
        zip_discard(input->jar);
    string_list_free(&input->entries);
}

bool offline_input_is_folder(const struct offline_input *input, size_t entry)
{
    return name_ends_with(input->entries.items[entry], "/");
}

bool offline_input_is_class(const struct offline_input *input, size_t entry)
{
    return input->kind == OFFLINE_CLASS || name_ends_with(input->entries.items[entry], ".class");
}

char *offline_input_locate(const struct offline_input *input, size_t entry)
{
    const char *separator = "";

    if (input->kind == OFFLINE_JAR)
        separator = "!/";
    else if (input->kind == OFFLINE_FOLDER && !name_ends_with(input->path, "/"))
        separator = "/";
    return memory_format("%s%s%s", input->path, separator, input->entries.items[entry]);
}

uint8_t *offline_input_read(const struct offline_input *input, size_t entry, size_t *size,
                            struct error *error)
{
    uint8_t *bytes;
    char *path;

    if (input->kind == OFFLINE_JAR)
        return input_file_read_entry(input->jar, entry, size, error);
    path = offline_input_locate(input, entry);
    bytes = input_file_read(path, size, error);
    free(path);
    return bytes;
}
