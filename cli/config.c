#include "cli/config.h"

#include "cli/config_search.h"
#include "cli/config_value.h"
#include "cli/paths.h"
#include "cli/say.h"
#include "cli/spelling.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    DASHES = sizeof "--" - 1
};

/* These concern one run, and some decide whether a stranger's command runs, or what it may reach. */
static const char *const command_line_only[] = {"trust", "allow-network", "define", "near", "replay",
                                                "glue",  "shard",         "config", "help"};

/* An option hides a default for itself, and these as well, which would otherwise work against it. */
static const struct {
    const char *given, *hidden;
} hiding[] = {
    {"--schedules", "--time"},    {"--time", "--schedules"},  {"--output", "--output-dir"},
    {"--output-dir", "--output"}, {"--near", "--processors"}, {"--near", "--fields"},
    {"--near", "--include"},      {"--near", "--exclude"},
};

struct config {
    struct config_file file;
    const struct syntax *syntaxes;
    size_t syntax_count;
};

/* Keys */

static bool is_command_line_only(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(command_line_only); i++)
        if (spelling_is_same(key, command_line_only[i]))
            return true;
    return false;
}

static const struct option *find_option(const struct syntax *syntax, const char *key)
{
    for (const struct option *const *option = syntax->options; *option; option++)
        if (spelling_is_same(key, (*option)->name + DASHES))
            return *option;
    return spelling_is_same(key, option_json.name + DASHES) ? &option_json : NULL;
}

static bool is_meant_for(const struct config_setting *setting, const struct syntax *syntax)
{
    return !setting->section || spelling_is_same(setting->section, syntax->name);
}

/* At the top, `record` is the section, although `test` has an option of that name. */
static bool is_section(const struct config *config, const struct config_setting *setting)
{
    for (size_t i = 0; !setting->section && i < config->syntax_count; i++)
        if (spelling_is_same(setting->key, config->syntaxes[i].name))
            return true;
    return false;
}

static void add_keys(struct string_list *keys, const struct syntax *syntax)
{
    for (const struct option *const *option = syntax->options; *option; option++)
        if (!is_command_line_only((*option)->name + DASHES))
            string_list_add(keys, (*option)->name + DASHES);
    string_list_add(keys, option_json.name + DASHES);
}

static bool refuse_key(const struct config *config, const struct config_setting *setting, struct error *error)
{
    struct string_list keys = {0};

    for (size_t i = 0; i < config->syntax_count; i++) {
        const struct syntax *syntax = &config->syntaxes[i];

        if (find_option(syntax, setting->key)) {
            string_list_free(&keys);
            return error_set(error, "'%s' is an option of %s, but not of %s", setting->key, syntax->name,
                             setting->section);
        }
        if (!setting->section)
            string_list_add(&keys, syntax->name);
        if (setting->shape != CONFIG_SECTION && is_meant_for(setting, syntax))
            add_keys(&keys, syntax);
    }
    error_set(error, "unknown %s '%s'; did you mean '%s'?",
              setting->shape == CONFIG_SECTION ? "section" : "key", setting->key,
              spelling_nearest(setting->key, &keys));
    string_list_free(&keys);
    return false;
}

/* Checking */

/* A section whose lines are all commented out reads as an empty text. */
static bool check_section(const struct config_setting *setting, struct error *error)
{
    return setting->shape == CONFIG_SECTION ||
           (setting->shape == CONFIG_TEXT && !*setting->values.items[0]) ||
           error_set(error, "'%s' is a section, so its keys go on the lines below it, indented",
                     setting->key);
}

static bool check_value(const struct config *config, const struct config_setting *setting,
                        const struct option *option, struct error *error)
{
    struct string_list values = {0};
    struct error cause;
    bool is_valid = config_value_convert(setting, option, config->file.path, &values, &cause) ||
                    error_set(error, "%s", cause.message + DASHES);

    string_list_free(&values);
    return is_valid;
}

static bool check_setting(const struct config *config, const struct config_setting *setting,
                          struct error *error)
{
    bool is_known = false;

    if (is_section(config, setting))
        return check_section(setting, error);
    if (is_command_line_only(setting->key))
        return error_set(error, "'%s' cannot be set in a file; give it on the command line", setting->key);
    for (size_t i = 0; i < config->syntax_count; i++) {
        const struct syntax *syntax = &config->syntaxes[i];
        const struct option *option =
            is_meant_for(setting, syntax) ? find_option(syntax, setting->key) : NULL;

        if (option && !check_value(config, setting, option, error))
            return false;
        is_known |= option != NULL;
    }
    return is_known || refuse_key(config, setting, error);
}

static bool check_settings(const struct config *config, struct error *error)
{
    for (size_t i = 0; i < config->file.count; i++)
        if (!check_setting(config, &config->file.settings[i], error))
            return error_prefix(error, "%s:%zu", config->file.path, config->file.settings[i].line);
    return true;
}

/* Applying */

/* Of two options that say different things, a JVM obeys the later, so these lists add up. */
static bool adds_up(const struct option *option)
{
    return option->short_name && strcmp(option->short_name, "-J") == 0;
}

static bool is_hidden(const struct option *option, const struct arguments *higher)
{
    for (size_t i = 0; i < COUNT_OF(hiding); i++)
        if (strcmp(option->name, hiding[i].hidden) == 0 && arguments_find(higher, hiding[i].given))
            return true;
    return arguments_find(higher, option->name) && !adds_up(option);
}

static bool is_bound(const struct option *option)
{
    return strcmp(option->name, "--max-preemptions") == 0;
}

/* Any other strategy refuses a bound. */
static bool is_systematic(const struct arguments *arguments)
{
    const char *strategy = arguments_text(arguments, arguments_find(arguments, "--strategy"));

    return strategy && strcmp(strategy, "systematic") == 0;
}

static void add_default(const struct config_file *file, const struct config_setting *setting,
                        const struct option *option, struct arguments *arguments)
{
    char *origin = memory_format("%s:%zu", file->path, setting->line);
    struct string_list values = {0};
    struct error ruled_out;

    config_value_convert(setting, option, file->path, &values, &ruled_out);
    arguments_add_default(arguments, option, &values, origin);
    string_list_free(&values);
    free(origin);
}

/* Adds the defaults of one layer: either the bound alone, or all but that. */
static void add_layer(const struct config *config, const struct syntax *running, bool in_section, bool bound,
                      struct arguments *arguments)
{
    const struct config_file *file = &config->file;
    /* Options of one layer do not hide each other. */
    size_t higher_count = arguments->given_count;

    for (size_t i = 0; i < file->count; i++) {
        const struct config_setting *setting = &file->settings[i];
        const struct option *option = is_section(config, setting) ? NULL : find_option(running, setting->key);
        struct arguments higher = {.given = arguments->given, .given_count = higher_count};

        if (option && (setting->section != NULL) == in_section && is_meant_for(setting, running) &&
            is_bound(option) == bound && !is_hidden(option, &higher))
            add_default(file, setting, option, arguments);
    }
}

static void add_defaults(const struct config *config, const struct syntax *running,
                         struct arguments *arguments)
{
    size_t given_count = arguments->given_count;

    add_layer(config, running, true, false, arguments);
    add_layer(config, running, false, false, arguments);
    if (is_systematic(arguments)) {
        add_layer(config, running, true, true, arguments);
        add_layer(config, running, false, true, arguments);
    }
    if (arguments->given_count > given_count)
        say("using defaults from %s", config->file.path);
}

/* Nobody asked for this file, so it must not be a pipe that keeps the command waiting. */
static bool check_found(const char *path, struct error *error)
{
    return path_is_regular(path) || error_set(error, "cannot read %s: it is not a regular file", path);
}

bool config_apply(const struct syntax *syntaxes, size_t count, const struct syntax *running,
                  struct arguments *arguments, struct error *error)
{
    const char *named = arguments_text(arguments, &option_config);
    char *path = named ? memory_string(named) : config_search();
    struct config config = {.syntaxes = syntaxes, .syntax_count = count};

    if (!path)
        return true;
    bool is_valid = (named || check_found(path, error)) && config_file_read(&config.file, path, error) &&
                    check_settings(&config, error);

    if (is_valid)
        add_defaults(&config, running, arguments);
    config_file_free(&config.file);
    free(path);
    return is_valid;
}
