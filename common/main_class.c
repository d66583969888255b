#include "common/main_class.h"

#include "common/jar_manifest.h"
#include "common/memory.h"
#include "common/test_report.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    ARGUMENT_FILE_LIMIT = 16 * 1024 * 1024,
};

/* The launcher's options whose value is the next argument. */
static const char *const options_with_value[] = {
    "-cp",           "-classpath",     "--class-path",      "-p",
    "--module-path", "--add-modules",  "--limit-modules",   "--upgrade-module-path",
    "--add-exports", "--add-opens",    "--add-reads",       "--enable-native-access",
    "--source",      "--patch-module", "--describe-module", "-d",
};

bool java_option_takes_value(const char *option)
{
    for (size_t i = 0; i < COUNT_OF(options_with_value); i++)
        if (strcmp(option, options_with_value[i]) == 0)
            return true;
    return false;
}

/* Returns NULL for what is not a regular file: reading a pipe would take its text from the launcher. */
static char *read_argument_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > ARGUMENT_FILE_LIMIT)
        return NULL;

    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *text = memory_new((size_t)status.st_size + 1, 1);
    text[fread(text, 1, (size_t)status.st_size, file)] = '\0';
    fclose(file);
    return text;
}

/* Copies one argument without its quotes, and returns where it ends. */
static const char *take_argument(const char *at, char *argument)
{
    char quote = '\0';

    while (*at && *at != '\n' && *at != '\r' && (quote || !isspace((unsigned char)*at))) {
        char next = *at++;

        if (quote ? next == quote : next == '"' || next == '\'')
            quote = quote ? '\0' : next;
        else if (quote && next == '\\' && (*at == '\n' || *at == '\r'))
            at += strspn(at, " \t\f\r\n");
        else if (quote && next == '\\' && *at)
            *argument++ = *at++;
        else
            *argument++ = next;
    }
    *argument = '\0';
    return at;
}

static void add_file_arguments(struct string_list *arguments, const char *path)
{
    char *text = read_argument_file(path);
    if (!text)
        return;

    char *argument = memory_new(strlen(text) + 1, 1);
    for (const char *at = text; *at;) {
        if (isspace((unsigned char)*at)) {
            at++;
        } else if (*at == '#') {
            at += strcspn(at, "\r\n");
        } else {
            at = take_argument(at, argument);
            string_list_add(arguments, argument);
        }
    }
    free(argument);
    free(text);
}

static char *after_last(const char *text, char separator)
{
    const char *last = strrchr(text, separator);

    return memory_string(last ? last + 1 : text);
}

/* "lib/app.jar" gives "app". */
static char *file_stem(const char *path)
{
    char *stem = after_last(path, '/');
    char *dot = strrchr(stem, '.');

    if (dot)
        *dot = '\0';
    return stem;
}

/* The launcher takes slashes for dots, and a module's main class follows a slash. */
static char *simple_name(const char *name)
{
    char *last = after_last(name, '/');
    char *simple = after_last(last, '.');

    free(last);
    return simple;
}

static char *jar_main_class(const char *path)
{
    char *value = jar_manifest_attribute_of(path, "Main-Class");

    if (value)
        value[strcspn(value, " ")] = '\0';
    char *name = value && *value ? simple_name(value) : file_stem(path);
    free(value);
    return name;
}

bool java_is_source_file(const char *argument)
{
    const char *extension = strrchr(argument, '.');

    return extension && strcmp(extension, ".java") == 0;
}

static char *find_main_class(const struct string_list *arguments)
{
    static const char module_option[] = "--module=";
    bool is_jar = false;
    bool is_source = false;

    /* -jar and -m take no value: they say what the first argument that is no option means. */
    for (size_t i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i];

        if (strncmp(argument, module_option, strlen(module_option)) == 0)
            return simple_name(argument + strlen(module_option));
        if (argument[0] != '-' && is_jar)
            return jar_main_class(argument);
        if (argument[0] != '-')
            return is_source || java_is_source_file(argument) ? file_stem(argument) : simple_name(argument);
        is_jar |= strcmp(argument, "-jar") == 0;
        is_source |= strncmp(argument, "--source", strlen("--source")) == 0;
        i += java_option_takes_value(argument);
    }
    return NULL;
}

const char *const *test_arguments_of(const struct string_list *command)
{
    enum {
        TEST_ARGUMENTS = 3
    };

    if (command->count <= TEST_ARGUMENTS)
        return NULL;
    size_t first = command->count - TEST_ARGUMENTS;

    if (strcmp(command->items[first - 1], TEST_MAIN_CLASS) != 0)
        return NULL;
    return (const char *const *)&command->items[first];
}

char *main_class_of(const struct string_list *command)
{
    struct string_list arguments = {0};

    for (size_t i = 1; i < command->count; i++) {
        const char *argument = command->items[i];

        if (argument[0] == '@' && argument[1] != '@')
            add_file_arguments(&arguments, argument + 1);
        else
            string_list_add(&arguments, argument);
    }

    char *name = find_main_class(&arguments);
    const char *const *test = test_arguments_of(&arguments);

    if (test) {
        free(name);
        name = simple_name(test[1]);
    }
    string_list_free(&arguments);
    return name;
}
