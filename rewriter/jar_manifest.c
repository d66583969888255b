#include "rewriter/jar_manifest.h"

#include "common/memory.h"
#include "rewriter/input_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    HEXADECIMAL = 16
};

/* Joins continuation lines, ends each line with a newline alone, and keeps only the main section. */
static void unfold_main_section(char *text)
{
    const char *from = text;
    char *to = text;

    while (*from) {
        if (*from != '\r' && *from != '\n') {
            *to++ = *from++;
            continue;
        }
        from += from[0] == '\r' && from[1] == '\n' ? 2 : 1;
        if (*from == '\r' || *from == '\n')
            break;
        if (*from == ' ')
            from++;
        else
            *to++ = '\n';
    }
    *to = '\0';
}

/* What follows the prefix, or NULL if the text starts otherwise. */
static char *after(char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static void decode_percents(char *text)
{
    char *to = text;

    for (const char *from = text; *from; from++) {
        if (*from == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2])) {
            *to++ = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, HEXADECIMAL);
            from += 2;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
}

/* The value lists URLs, which are relative to the jar. */
static void add_class_path(struct jar_manifest *manifest, const char *jar_path, char *value)
{
    const char *slash = strrchr(jar_path, '/');
    int folder_length = slash ? (int)(slash + 1 - jar_path) : 0;
    char *rest;

    for (char *url = strtok_r(value, " \t", &rest); url; url = strtok_r(NULL, " \t", &rest)) {
        char *without_scheme = after(url, "file:");
        char *name = without_scheme ? without_scheme : url;
        char *path;

        decode_percents(name);
        path = memory_format("%.*s%s", *name == '/' ? 0 : folder_length, jar_path, name);
        string_list_add(&manifest->class_path, path);
        free(path);
    }
}

void jar_manifest_read(zip_t *jar, const char *path, struct jar_manifest *manifest)
{
    zip_int64_t index = zip_name_locate(jar, "META-INF/MANIFEST.MF", ZIP_FL_NOCASE);
    struct error ignored;
    char *text, *rest;
    size_t size;

    *manifest = (struct jar_manifest){0};
    text = index < 0 ? NULL : (char *)input_file_read_entry(jar, index, &size, &ignored);
    if (!text)
        return;

    unfold_main_section(text);
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *class_path = after(line, "Class-Path: ");

        if (class_path)
            add_class_path(manifest, path, class_path);
        else if (strcasecmp(line, "Multi-Release: true") == 0)
            manifest->is_multi_release = true;
    }
    free(text);
}

void jar_manifest_free(struct jar_manifest *manifest)
{
    string_list_free(&manifest->class_path);
}
