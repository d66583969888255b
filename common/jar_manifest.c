#include "common/jar_manifest.h"

#include "common/input_file.h"
#include "common/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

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

/* One line for each attribute, or NULL. */
static char *read_main_section(zip_t *jar)
{
    zip_int64_t index = zip_name_locate(jar, "META-INF/MANIFEST.MF", ZIP_FL_NOCASE);
    struct error ignored;
    size_t size;
    char *text = index < 0 ? NULL : (char *)input_file_read_entry(jar, index, &size, &ignored);

    if (text)
        unfold_main_section(text);
    return text;
}

static char *find_attribute(char *section, const char *name)
{
    for (char *line = section; line && *line; line += strcspn(line, "\n"), line += *line == '\n') {
        char *rest = after(line, name);
        char *value = rest ? after(rest, ": ") : NULL;

        if (value)
            return memory_format("%.*s", (int)strcspn(value, "\n"), value);
    }
    return NULL;
}

void jar_manifest_read(zip_t *jar, const char *path, struct jar_manifest *manifest)
{
    char *section = read_main_section(jar);
    char *class_path = find_attribute(section, "Class-Path");
    char *multi_release = find_attribute(section, "Multi-Release");

    *manifest =
        (struct jar_manifest){.is_multi_release = multi_release && strcasecmp(multi_release, "true") == 0};
    if (class_path)
        add_class_path(manifest, path, class_path);
    free(multi_release);
    free(class_path);
    free(section);
}

char *jar_manifest_attribute_of(const char *path, const char *name)
{
    struct stat status;
    zip_t *jar =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? zip_open(path, ZIP_RDONLY, NULL) : NULL;

    if (!jar)
        return NULL;
    char *section = read_main_section(jar);
    char *value = find_attribute(section, name);

    free(section);
    zip_discard(jar);
    return value;
}

void jar_manifest_free(struct jar_manifest *manifest)
{
    string_list_free(&manifest->class_path);
}
