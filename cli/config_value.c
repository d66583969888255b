#include "cli/config_value.h"

#include "cli/spelling.h"
#include "common/memory.h"
#include "explorer/strategy.h"

#include <stdlib.h>
#include <string.h>

#define CLASS_PATH_VALUE "CLASSPATH"

static bool has_value_name(const struct option *option, const char *name)
{
    return option->value_name && strcmp(option->value_name, name) == 0;
}

/* Adds the choice as it is spelt in the list, which is freed. */
static bool choose(const char *text, const struct option *option, struct string_list *choices,
                   struct string_list *values, struct error *error)
{
    const char *nearest = spelling_nearest(text, choices);
    bool is_valid = spelling_is_same(text, nearest);

    if (is_valid) {
        string_list_add(values, nearest);
    } else {
        char *all = string_list_join(choices, ", ");

        error_set(error, "%s cannot be '%s'; did you mean '%s'? The choices are: %s", option->name, text,
                  nearest, all);
        free(all);
    }
    string_list_free(choices);
    return is_valid;
}

static bool convert_strategy(const char *text, const struct option *option, struct string_list *values,
                             struct error *error)
{
    struct string_list choices = {0};

    for (const struct strategy_type *type = strategy_types; type->name; type++)
        string_list_add(&choices, type->name);
    return choose(text, option, &choices, values, error);
}

static bool convert_flag(const char *text, const struct option *option, struct string_list *values,
                         struct error *error)
{
    struct string_list choices = {0};

    if (!*text)
        return error_set(error, "%s needs a value: true or false", option->name);
    string_list_add_words(&choices, "true false yes no on off");
    if (!choose(text, option, &choices, values, error))
        return false;
    if (spelling_is_same(text, "false") || spelling_is_same(text, "no") || spelling_is_same(text, "off"))
        string_list_free(values);
    return true;
}

/* No shell has seen the text, so "~/" is expanded here. */
static void add_path(struct string_list *values, const char *text, const char *file)
{
    const char *home = getenv("HOME");
    const char *slash = strrchr(file, '/');
    int folder_length = slash && text[0] != '/' ? (int)(slash + 1 - file) : 0;

    if (home && strncmp(text, "~/", strlen("~/")) == 0)
        string_list_take(values, memory_format("%s%s", home, text + 1));
    else
        string_list_take(values, memory_format("%.*s%s", folder_length, file, text));
}

static void add_class_path(struct string_list *values, const char *text, const char *file)
{
    struct string_list entries = string_list_split(text, ':');

    for (size_t i = 0; i < entries.count; i++)
        add_path(values, entries.items[i], file);
    string_list_free(&entries);
}

/* A PATH is a program's, and one without a slash is looked up as a shell would. */
static bool is_path(const struct option *option, const char *text)
{
    return has_value_name(option, "FILE") || has_value_name(option, "DIR") ||
           has_value_name(option, "FOLDER") || (has_value_name(option, "PATH") && strchr(text, '/'));
}

static bool convert_text(const char *text, const struct option *option, const char *file,
                         struct string_list *values, struct error *error)
{
    if (option->type == OPTION_FLAG)
        return convert_flag(text, option, values, error);
    if (!option_check_value(option, text, error))
        return false;
    if (strcmp(option->name, "--strategy") == 0)
        return convert_strategy(text, option, values, error);
    if (has_value_name(option, CLASS_PATH_VALUE))
        add_class_path(values, text, file);
    else if (is_path(option, text))
        add_path(values, text, file);
    else
        string_list_add(values, text);
    return true;
}

bool config_value_convert(const struct config_setting *setting, const struct option *option, const char *path,
                          struct string_list *values, struct error *error)
{
    bool is_class_path = has_value_name(option, CLASS_PATH_VALUE);

    if (setting->shape == CONFIG_SECTION)
        return error_set(error, "%s needs a value, not more keys", option->name);
    if (setting->shape == CONFIG_LIST && option->type != OPTION_LIST && !is_class_path)
        return error_set(error, "%s needs one value, not a list", option->name);
    for (size_t i = 0; i < setting->values.count; i++)
        if (!convert_text(setting->values.items[i], option, path, values, error))
            return false;
    if (is_class_path && values->count) {
        char *joined = string_list_join(values, ":");

        string_list_free(values);
        string_list_take(values, joined);
    }
    return true;
}
