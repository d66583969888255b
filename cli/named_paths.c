#include "cli/named_paths.h"

#include "common/main_class.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

#define WILDCARD "/*"
#define MENTION_SEPARATORS "=:,"

enum form {
    LIST,        /* a:b */
    MODULE_LIST, /* module=a:b */
    AGENT,       /* a=options */
};

/* The value follows a name that ends in `:` or `=` at once, and any other in the next word or after `=`. */
static const struct path_option {
    const char *name;
    enum form form;
} path_options[] = {
    {"-cp", LIST},
    {"-classpath", LIST},
    {"--class-path", LIST},
    {"-p", LIST},
    {"--module-path", LIST},
    {"--upgrade-module-path", LIST},
    {"-Djava.class.path=", LIST},
    {"-Xbootclasspath/a:", LIST},
    {"--patch-module", MODULE_LIST},
    {"-javaagent:", AGENT},
    {"-agentpath:", AGENT},
};

struct scan {
    struct named_paths paths;
    const struct string_list *command;
    size_t word;
};

static const char *current_word(const struct scan *scan)
{
    return scan->command->items[scan->word];
}

static void add(struct scan *scan, enum path_role role, const char *start, size_t length)
{
    struct named_paths *paths = &scan->paths;

    if (length > strlen(WILDCARD) &&
        strncmp(start + length - strlen(WILDCARD), WILDCARD, strlen(WILDCARD)) == 0)
        length -= strlen(WILDCARD);
    if (length == 0 || (length == 1 && *start == '*'))
        return;
    paths->items = memory_grow(paths->items, &paths->capacity, paths->count + 1, sizeof *paths->items);
    paths->items[paths->count++] =
        (struct named_path){role, memory_format("%.*s", (int)length, start), scan->word,
                            (size_t)(start - current_word(scan)), length};
}

static void add_each(struct scan *scan, enum path_role role, const char *text, const char *separators)
{
    for (; *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);

        if (role != PATH_MENTION || *text == '/')
            add(scan, role, text, length);
        text += length;
    }
}

static void add_value(struct scan *scan, enum form form, const char *value)
{
    const char *equals = strchrnul(value, '=');

    if (form == AGENT) {
        add(scan, PATH_TOOL, value, (size_t)(equals - value));
        add_each(scan, PATH_MENTION, equals, MENTION_SEPARATORS);
    } else {
        add_each(scan, PATH_PROGRAM, form == MODULE_LIST && *equals ? equals + 1 : value, ":");
    }
}

/* Moves on to the value's word, if it has its own. */
static const char *find_value(struct scan *scan, const char *name)
{
    const char *word = current_word(scan);
    size_t length = strlen(name);

    if (strncmp(word, name, length) != 0)
        return NULL;
    if (strchr(":=", name[length - 1]))
        return word + length;
    if (word[length] == '=')
        return word + length + 1;
    return !word[length] && scan->word + 1 < scan->command->count ? scan->command->items[++scan->word] : NULL;
}

static void scan_option(struct scan *scan)
{
    for (size_t i = 0; i < COUNT_OF(path_options); i++) {
        const char *value = find_value(scan, path_options[i].name);

        if (value) {
            add_value(scan, path_options[i].form, value);
            return;
        }
    }
    if (java_option_takes_value(current_word(scan)))
        scan->word++;
    else
        add_each(scan, PATH_MENTION, current_word(scan), MENTION_SEPARATORS);
}

/* Stops at the program's own arguments. */
static void scan_launcher_arguments(struct scan *scan)
{
    bool is_jar = false;

    for (; scan->word < scan->command->count; scan->word++) {
        const char *word = current_word(scan);

        is_jar |= strcmp(word, "-jar") == 0;
        if (word[0] == '-') {
            scan_option(scan);
        } else if (word[0] == '@' && word[1] != '@') {
            add(scan, PATH_TOOL, word + 1, strlen(word + 1));
        } else {
            if (is_jar || java_is_source_file(word))
                add(scan, PATH_PROGRAM, word, strlen(word));
            scan->word++;
            return;
        }
    }
}

struct named_paths named_paths_find(const struct string_list *command)
{
    struct scan scan = {.command = command, .word = 1};

    for (scan_launcher_arguments(&scan); scan.word < command->count; scan.word++)
        add_each(&scan, PATH_MENTION, current_word(&scan), MENTION_SEPARATORS);
    return scan.paths;
}

void named_paths_rebuild(const struct named_paths *paths, const struct string_list *command,
                         struct string_list *rebuilt)
{
    size_t next = 0;

    for (size_t i = 1; i < command->count; i++) {
        const char *word = command->items[i];
        struct string_list parts = {0};
        size_t done = 0;

        for (; next < paths->count && paths->items[next].word == i; next++) {
            const struct named_path *path = &paths->items[next];

            string_list_take(&parts,
                             memory_format("%.*s%s", (int)(path->start - done), word + done, path->text));
            done = path->start + path->length;
        }
        string_list_add(&parts, word + done);
        string_list_take(rebuilt, string_list_join(&parts, ""));
        string_list_free(&parts);
    }
}

void named_paths_free(struct named_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i].text);
    free(paths->items);
}
