#include "common/agent_options.h"

#include "common/memory.h"
#include "common/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum option_type {
    OPTION_TEXT,
    OPTION_FLAG,
    OPTION_LIST,
};

struct option {
    const char *key;
    enum option_type type;
    size_t offset;
};

static const struct option known_options[] = {
    {"out", OPTION_TEXT, offsetof(struct agent_options, out)},
    {"journal", OPTION_TEXT, offsetof(struct agent_options, journal)},
    {"max-size", OPTION_TEXT, offsetof(struct agent_options, max_size)},
    {"in", OPTION_TEXT, offsetof(struct agent_options, in)},
    {"timeline", OPTION_TEXT, offsetof(struct agent_options, timeline)},
    {"status", OPTION_TEXT, offsetof(struct agent_options, status)},
    {"hint", OPTION_TEXT, offsetof(struct agent_options, hint)},
    {"found", OPTION_TEXT, offsetof(struct agent_options, found)},
    {"timings", OPTION_TEXT, offsetof(struct agent_options, timings)},
    {"inputs", OPTION_FLAG, offsetof(struct agent_options, inputs)},
    {"chaos", OPTION_FLAG, offsetof(struct agent_options, chaos)},
    {"end-deadlock", OPTION_FLAG, offsetof(struct agent_options, end_deadlock)},
    {"debug", OPTION_TEXT, offsetof(struct agent_options, debug)},
    {"break-at", OPTION_TEXT, offsetof(struct agent_options, break_at)},
    {"allow-network", OPTION_FLAG, offsetof(struct agent_options, allow_network)},
    {"marks", OPTION_FLAG, offsetof(struct agent_options, marks)},
    {"include", OPTION_LIST, offsetof(struct agent_options, include)},
    {"exclude", OPTION_LIST, offsetof(struct agent_options, exclude)},
    {"fields", OPTION_LIST, offsetof(struct agent_options, fields)},
    {"trace", OPTION_LIST, offsetof(struct agent_options, trace)},
};

static const char *const mode_names[] = {
    [AGENT_RECORD] = "record",
    [AGENT_REPLAY] = "replay",
    [AGENT_EXPLORE] = "explore",
};

static void *option_place(const struct option *option, const struct agent_options *options)
{
    return (char *)options + option->offset;
}

/* Copies the text up to the next bare comma into `item`, without its backslashes, and moves past it. */
static bool take_item(const char **text, char *item, struct error *error)
{
    const char *at = *text;

    for (; *at && *at != ','; at++) {
        if (*at == '\\' && !*++at)
            return error_set(error, "the agent's options end in a backslash; write two to mean one");
        *item++ = *at;
    }
    *item = '\0';
    *text = *at ? at + 1 : at;
    return true;
}

static bool parse_mode(const char *item, struct agent_options *options, struct error *error)
{
    for (size_t mode = 0; mode < COUNT_OF(mode_names); mode++) {
        if (strcmp(item, mode_names[mode]) == 0) {
            options->mode = (enum agent_mode)mode;
            return true;
        }
    }
    return error_set(error, "the agent's options must begin with 'record' or 'replay', as in "
                            "-agentpath:libreweave.so=record,out=FILE");
}

static bool set_option(const struct option *option, const char *value, void *place, struct error *error)
{
    if (!*value)
        return error_set(error, "the agent option '%s' needs a value, as in %s=%s", option->key, option->key,
                         option->type == OPTION_FLAG ? "true" : "VALUE");

    switch (option->type) {
    case OPTION_TEXT:
        if (*(char **)place)
            return error_set(error, "the agent option '%s' is given twice", option->key);
        *(char **)place = memory_string(value);
        break;
    case OPTION_FLAG:
        if (strcmp(value, "true") != 0 && strcmp(value, "false") != 0)
            return error_set(error, "the agent option '%s' is true or false, not '%s'", option->key, value);
        *(bool *)place = strcmp(value, "true") == 0;
        break;
    case OPTION_LIST:
        string_list_add(place, value);
        break;
    }
    return true;
}

static bool refuse_key(const char *key, struct error *error)
{
    error_set(error, "unknown agent option '%.100s'; the options are", key);
    for (size_t i = 0; i < COUNT_OF(known_options); i++) {
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used, "%s %s", i ? "," : "",
                 known_options[i].key);
    }
    return false;
}

static bool parse_option(char *item, struct agent_options *options, struct error *error)
{
    char *value = strchrnul(item, '=');

    if (*value)
        *value++ = '\0';
    for (const struct option *option = known_options; option < known_options + COUNT_OF(known_options);
         option++)
        if (strcmp(item, option->key) == 0)
            return set_option(option, value, option_place(option, options), error);
    return refuse_key(item, error);
}

bool agent_options_max_size(const char *text, uint64_t *bytes, struct error *error)
{
    static const char UNITS[] = "KMGT";
    enum {
        UNIT_BITS = 10,
        /* Room for the longest usual command, and a little of its run. */
        LEAST_KIBIBYTES = 128
    };
    const char *given = text ? text : AGENT_DEFAULT_MAX_SIZE;
    char *end;
    uint64_t number = strtoull(given, &end, 10);
    const char *unit = *end ? strchr(UNITS, toupper((unsigned char)*end)) : NULL;
    int shift = unit ? (int)(unit + 1 - UNITS) * UNIT_BITS : 0;

    *bytes = number << shift;
    if (!isdigit((unsigned char)*given) || end[unit != NULL] || number > (uint64_t)INT64_MAX >> shift ||
        *bytes < LEAST_KIBIBYTES << UNIT_BITS)
        return error_set(error, "max-size needs a size of %dK or more, such as 500M or 2G, not '%.100s'",
                         LEAST_KIBIBYTES, given);
    return true;
}

bool agent_options_check_port(const char *text, struct error *error)
{
    uint64_t port;

    return (text_parse_number(text, &port) && port <= UINT16_MAX) ||
           error_set(error, "debug needs a port from 0 to %d, not '%.100s'; the address is always 127.0.0.1",
                     UINT16_MAX, text);
}

static bool check_combination(const struct agent_options *options, struct error *error)
{
    if (options->debug && options->mode != AGENT_REPLAY)
        return error_set(error, "the agent option 'debug' is for replay");
    if (options->debug && !agent_options_check_port(options->debug, error))
        return false;
    if (options->break_at && !options->debug)
        return error_set(error, "the agent option 'break-at' needs debug=PORT");
    if (options->mode == AGENT_REPLAY && !options->in)
        return error_set(error, "the agent needs in=FILE to replay");
    if (options->mode == AGENT_EXPLORE && !options->status)
        return error_set(error, "the agent cannot explore by itself; use 'reweave explore'");
    if (options->mode == AGENT_RECORD && options->in)
        return error_set(error, "the agent option 'in' is for replay; name a recording with out=FILE");
    return agent_options_max_size(options->max_size, &(uint64_t){0}, error);
}

bool agent_options_parse(const char *text, struct agent_options *options, struct error *error)
{
    /* The JVM passes NULL when -agentpath has no options. */
    if (!text)
        text = "";
    *options = (struct agent_options){0};

    char *item = memory_new(strlen(text) + 1, 1);
    bool ok = take_item(&text, item, error) && parse_mode(item, options, error);
    while (ok && *text)
        ok = take_item(&text, item, error) && parse_option(item, options, error);
    free(item);

    if (ok && check_combination(options, error))
        return true;
    agent_options_free(options);
    return false;
}

static void append_option(char **text, const char *key, const char *value)
{
    size_t used = strlen(*text);

    *text = memory_resize(*text, used + sizeof ",=" + strlen(key) + 2 * strlen(value), 1);
    char *end = *text + used + sprintf(*text + used, ",%s=", key);
    for (; *value; value++) {
        if (*value == ',' || *value == '\\')
            *end++ = '\\';
        *end++ = *value;
    }
    *end = '\0';
}

char *agent_options_format(const struct agent_options *options)
{
    char *text = memory_string(mode_names[options->mode]);

    for (const struct option *option = known_options; option < known_options + COUNT_OF(known_options);
         option++) {
        const void *place = option_place(option, options);
        const struct string_list *list = place;

        if (option->type == OPTION_TEXT && *(char *const *)place)
            append_option(&text, option->key, *(char *const *)place);
        if (option->type == OPTION_FLAG && *(const bool *)place)
            append_option(&text, option->key, "true");
        for (size_t i = 0; option->type == OPTION_LIST && i < list->count; i++)
            append_option(&text, option->key, list->items[i]);
    }
    return text;
}

void agent_options_free(struct agent_options *options)
{
    for (const struct option *option = known_options; option < known_options + COUNT_OF(known_options);
         option++) {
        if (option->type == OPTION_TEXT)
            free(*(char **)option_place(option, options));
        if (option->type == OPTION_LIST)
            string_list_free(option_place(option, options));
    }
    *options = (struct agent_options){0};
}
