#include "cli/options.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
    HELP_NAME_WIDTH = 22,
    /* About three years, so that sums of such times in nanoseconds cannot overflow. */
    SECONDS_LIMIT = 100 * 1000 * 1000,
};

struct given_option {
    const struct option *option;
    struct string_list values;
    /* A flag that was set to false, or a list that was emptied. It still hides a default. */
    bool is_off;
    /* The file and line of a default, or NULL. */
    char *origin;
};

const struct option option_json = {"--json", NULL, OPTION_TEXT, "FILE",
                                   "write the result to FILE as one JSON object"};
const struct option option_help = {"--help", "-h", OPTION_FLAG, NULL, "show this help"};
const struct option option_config = {"--config", NULL, OPTION_TEXT, "FILE",
                                     "take defaults from FILE, and not from " CONFIG_NAME};
const struct option option_output = {"--output", "-o", OPTION_TEXT, "FILE", "where to write the result"};
const struct option option_trust = {"--trust", NULL, OPTION_FLAG, NULL,
                                    "run the stored command without asking, this once"};
const struct option option_near = {"--near", NULL, OPTION_TEXT, "FILE",
                                   "search around the schedule or capture in FILE"};
const struct option option_time = {"--time", NULL, OPTION_SECONDS, "SECONDS",
                                   "how long to search (default 10)"};
const struct option option_junit_xml = {"--junit-xml", NULL, OPTION_TEXT, "FILE",
                                        "write the results to FILE as JUnit XML"};
const struct option option_html = {"--html", NULL, OPTION_TEXT, "FILE",
                                   "write the timeline to FILE as a page for a browser"};
const struct option option_perfetto = {"--perfetto", NULL, OPTION_TEXT, "FILE",
                                       "write the timeline to FILE as a trace for Perfetto"};
const struct option option_include = {"--include", NULL, OPTION_LIST, "PATTERN",
                                      "hook monitors and accesses only in matching methods"};
const struct option option_exclude = {"--exclude", NULL, OPTION_LIST, "PATTERN",
                                      "do not hook them in matching methods"};
const struct option option_fields = {"--fields", NULL, OPTION_LIST, "PATTERN",
                                     "treat matching plain fields as volatile"};
const struct option option_trace = {"--trace", NULL, OPTION_LIST, "PATTERN",
                                    "time the calls of matching methods"};

bool syntax_takes_config(const struct syntax *syntax)
{
    /* The others take their settings from a schedule, which a project's defaults must not change. */
    static const char *const names[] = {"record", "explore", "test"};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(syntax->name, names[i]) == 0)
            return true;
    return false;
}

const struct option *const *syntax_common_options(const struct syntax *syntax)
{
    static const struct option *const options[] = {&option_config, &option_json, &option_help, NULL};

    return syntax_takes_config(syntax) ? options : options + 1;
}

static struct given_option *find_given(const struct arguments *arguments, const struct option *option)
{
    for (size_t i = 0; i < arguments->given_count; i++)
        if (arguments->given[i].option == option)
            return &arguments->given[i];
    return NULL;
}

/* Finds the option that a word names. `value` gets the value in "--name=VALUE" or "-nVALUE", or NULL. */
static const struct option *find_option(const struct option *const *options, const char *word,
                                        const char **value)
{
    size_t name_length = strcspn(word, "=");

    for (; *options; options++) {
        const struct option *option = *options;

        if (strlen(option->name) == name_length && strncmp(word, option->name, name_length) == 0) {
            *value = word[name_length] ? word + name_length + 1 : NULL;
            return option;
        }
        if (option->short_name && strncmp(word, option->short_name, strlen(option->short_name)) == 0) {
            const char *rest = word + strlen(option->short_name);

            *value = *rest ? rest : NULL;
            return option;
        }
    }
    return NULL;
}

/* Returns 0 unless the text is a count. */
static uint64_t parse_count(const char *text)
{
    uint64_t count;

    return text_parse_number(text, &count) ? count : 0;
}

/* Returns 0 unless the text is a number of seconds. */
static int64_t parse_nanos(const char *text)
{
    char *end;
    double seconds = strtod(text, &end);

    if (*end || text[strspn(text, DIGITS ".")] || seconds > SECONDS_LIMIT)
        return 0;
    return (int64_t)(seconds * NANOS_PER_SECOND);
}

bool option_check_value(const struct option *option, const char *value, struct error *error)
{
    if (option->type == OPTION_FLAG)
        return !value || strcmp(value, "true") == 0 || strcmp(value, "false") == 0 ||
               error_set(error, "%s takes no value but true or false", option->name);
    if (option->type == OPTION_OPTIONAL && !value)
        return true;
    if (!value || !*value)
        return error_set(error, "%s needs a value: %s", option->name, option->value_name);
    if (option->type == OPTION_COUNT && parse_count(value) == 0)
        return error_set(error, "%s needs a whole number from 1 up, not '%s'", option->name, value);
    if (option->type == OPTION_NUMBER && !text_parse_number(value, &(uint64_t){0}))
        return error_set(error, "%s needs a whole number from 0 up, not '%s'", option->name, value);
    if (option->type == OPTION_SECONDS && parse_nanos(value) == 0)
        return error_set(error, "%s needs a number of seconds above 0 and up to %d, not '%s'", option->name,
                         SECONDS_LIMIT, value);
    return true;
}

static struct given_option *find_or_add_given(struct arguments *arguments, const struct option *option)
{
    struct given_option *given = find_given(arguments, option);

    if (!given) {
        arguments->given = memory_resize(arguments->given, arguments->given_count + 1, sizeof *given);
        given = &arguments->given[arguments->given_count++];
        *given = (struct given_option){.option = option};
    }
    return given;
}

static bool add_option(struct arguments *arguments, const struct option *option, const char *value,
                       struct error *error)
{
    if (find_given(arguments, option) && option->type != OPTION_LIST && option->type != OPTION_FLAG)
        return error_set(error, "%s is given twice", option->name);
    struct given_option *given = find_or_add_given(arguments, option);

    if (option->type == OPTION_FLAG)
        given->is_off = value && strcmp(value, "false") == 0;
    else
        string_list_add(&given->values, value ? value : "");
    return true;
}

/* Takes the option at `*cursor`, and moves the cursor past it and its value. */
static bool take_option(const struct syntax *syntax, char *const **cursor, struct arguments *arguments,
                        struct error *error)
{
    const char *word = *(*cursor)++;
    const char *value = NULL;
    const struct option *option = find_option(syntax->options, word, &value);

    if (!option)
        option = find_option(syntax_common_options(syntax), word, &value);
    if (!option)
        return error_set(error, "unknown option '%s'", word);
    if (option->type != OPTION_FLAG && option->type != OPTION_OPTIONAL && !value && **cursor &&
        strcmp(**cursor, "--") != 0)
        value = *(*cursor)++;
    return option_check_value(option, value, error) && add_option(arguments, option, value, error);
}

static bool take_operand(const struct syntax *syntax, const char *word, struct arguments *arguments,
                         struct error *error)
{
    if (!syntax->operand || (arguments->operand && !syntax->has_many_operands))
        return error_set(error, "unexpected argument '%s'%s", word,
                         syntax->java == JAVA_NEVER ? "" : "; put -- before the Java command");
    if (!arguments->operand)
        arguments->operand = word;
    string_list_add(&arguments->operands, word);
    return true;
}

/* Takes the words after "--". */
static bool take_rest(const struct syntax *syntax, char *const *words, struct arguments *arguments,
                      struct error *error)
{
    if (syntax->java != JAVA_NEVER && !*words)
        return error_set(error, "a Java command must follow --");
    for (; *words; words++) {
        if (syntax->java != JAVA_NEVER)
            string_list_add(&arguments->java, *words);
        else if (!take_operand(syntax, *words, arguments, error))
            return false;
    }
    return true;
}

static bool check_complete(const struct syntax *syntax, const struct arguments *arguments,
                           struct error *error)
{
    if (syntax->operand && !syntax->may_omit_operand && !arguments->operand)
        return error_set(error, "%s needs %s", syntax->name, syntax->operand);
    if (syntax->java == JAVA_REQUIRED && arguments->java.count == 0)
        return error_set(error, "%s needs a Java command: -- java ARGS...", syntax->name);
    return true;
}

bool arguments_parse(const struct syntax *syntax, char *const *words, struct arguments *arguments,
                     struct error *error)
{
    /* Parsing goes on after a bad option, so that a later --json still gets the first error. */
    struct error later_error;
    struct error *next_error = error;

    *arguments = (struct arguments){0};
    while (*words && strcmp(*words, "--") != 0) {
        if (**words == '-') {
            if (!take_option(syntax, &words, arguments, next_error))
                next_error = &later_error;
        } else if (!take_operand(syntax, *words++, arguments, next_error)) {
            /* What follows may be the program's own options. */
            return false;
        }
    }
    return next_error == error && (!*words || take_rest(syntax, words + 1, arguments, error)) &&
           check_complete(syntax, arguments, error);
}

void arguments_free(struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->given_count; i++) {
        string_list_free(&arguments->given[i].values);
        free(arguments->given[i].origin);
    }
    free(arguments->given);
    string_list_free(&arguments->operands);
    string_list_free(&arguments->java);
}

bool arguments_has(const struct arguments *arguments, const struct option *option)
{
    const struct given_option *given = find_given(arguments, option);

    return given && !given->is_off;
}

const struct option *arguments_find(const struct arguments *arguments, const char *name)
{
    for (size_t i = 0; i < arguments->given_count; i++)
        if (strcmp(arguments->given[i].option->name, name) == 0)
            return arguments->given[i].option;
    return NULL;
}

void arguments_add_default(struct arguments *arguments, const struct option *option,
                           const struct string_list *values, const char *origin)
{
    struct given_option *given = find_or_add_given(arguments, option);
    struct string_list later = given->values;

    given->values = (struct string_list){0};
    for (size_t i = 0; i < values->count + later.count; i++)
        string_list_add(&given->values,
                        i < values->count ? values->items[i] : later.items[i - values->count]);
    given->is_off = given->values.count == 0;
    if (later.count == 0) {
        free(given->origin);
        given->origin = memory_string(origin);
    }
    string_list_free(&later);
}

void arguments_blame_default(const struct arguments *arguments, struct error *error)
{
    char *first_word = memory_format("%.*s", (int)strcspn(error->message, " "), error->message);
    const struct given_option *given = find_given(arguments, arguments_find(arguments, first_word));

    if (given && given->origin)
        error_prefix(error, "%s", given->origin);
    free(first_word);
}

const struct string_list *arguments_list(const struct arguments *arguments, const struct option *option)
{
    static const struct string_list empty;
    const struct given_option *given = find_given(arguments, option);

    return given ? &given->values : &empty;
}

const char *arguments_text(const struct arguments *arguments, const struct option *option)
{
    const struct string_list *values = arguments_list(arguments, option);

    return values->count ? values->items[0] : NULL;
}

uint64_t arguments_count(const struct arguments *arguments, const struct option *option)
{
    const char *text = arguments_text(arguments, option);

    return text ? parse_count(text) : 0;
}

int64_t arguments_nanos(const struct arguments *arguments, const struct option *option)
{
    const char *text = arguments_text(arguments, option);

    return text ? parse_nanos(text) : 0;
}

static void print_options(const struct option *const *options, FILE *out)
{
    for (; *options; options++) {
        const struct option *option = *options;
        char *names = memory_format("%s%s%s%s%s", option->short_name ? option->short_name : "",
                                    option->short_name ? ", " : "", option->name,
                                    option->type == OPTION_OPTIONAL ? "" : " ",
                                    option->value_name ? option->value_name : "");

        fprintf(out, "  %-*s %s\n", HELP_NAME_WIDTH, names, option->help);
        free(names);
    }
}

void syntax_print_help(const struct syntax *syntax, FILE *out)
{
    fprintf(out, "Usage: reweave %s %s\n\n%s\nOptions:\n", syntax->name, syntax->synopsis,
            syntax->description);
    print_options(syntax->options, out);
    print_options(syntax_common_options(syntax), out);
}
