/*
 * Option parsing for every subcommand. A subcommand declares its syntax as data, from which come both
 * the parse and the help. An option is known by the address of its description, so subcommands that
 * share one cannot drift apart.
 */
#pragma once

#include "common/error.h"
#include "common/string_list.h"

#include <stdint.h>
#include <stdio.h>

#define CONFIG_NAME "reweave.yaml"

enum option_type {
    OPTION_FLAG, /* "--name=false" undoes a default */
    OPTION_TEXT,
    OPTION_COUNT,    /* a whole number from 1 up */
    OPTION_NUMBER,   /* a whole number from 0 up */
    OPTION_SECONDS,  /* a time, perhaps with a fraction */
    OPTION_OPTIONAL, /* "--name=TEXT", or "--name" alone, which gives "" */
    OPTION_LIST,     /* text that may be given many times */
};

struct option {
    const char *name;       /* such as "--output"; always with two dashes */
    const char *short_name; /* such as "-o" or "-cp", or NULL */
    enum option_type type;
    /* For help, but FILE, DIR, FOLDER, PATH and CLASSPATH also tell config.c that the value has paths. */
    const char *value_name;
    const char *help;
};

/* Every subcommand takes these two without listing them. */
extern const struct option option_json, option_help;
/* And this one, if syntax_takes_config(). */
extern const struct option option_config;
extern const struct option option_output, option_trust, option_near, option_time;
/* A subcommand that lists this one fills in the results of its invocation; see command.h. */
extern const struct option option_junit_xml;
extern const struct option option_html, option_perfetto;
extern const struct option option_include, option_exclude, option_fields, option_trace;

/* Whether "-- java ARGS..." may follow. */
enum java_use {
    JAVA_NEVER,
    JAVA_OPTIONAL,
    JAVA_REQUIRED,
};

struct syntax {
    const char *name;
    /* What follows the name in the usage line. */
    const char *synopsis;
    const char *description;
    /* Ends with NULL. */
    const struct option *const *options;
    /* What the operand is, such as "a schedule file", or NULL if there is none. */
    const char *operand;
    bool may_omit_operand;
    /* More operands may follow the first. */
    bool has_many_operands;
    enum java_use java;
};

struct arguments {
    /* The first of the operands, or NULL. */
    const char *operand;
    struct string_list operands;
    /* The launcher and its arguments; empty if none was given. */
    struct string_list java;
    struct given_option *given;
    size_t given_count;
};

/*
 * Parses the words after the subcommand's name, which end with NULL and must outlive `arguments`.
 * Even on failure `arguments` holds the options that were understood, and must be freed.
 */
bool arguments_parse(const struct syntax *syntax, char *const *words, struct arguments *arguments,
                     struct error *error);
void arguments_free(struct arguments *arguments);

bool arguments_has(const struct arguments *arguments, const struct option *option);

/* For an option that was not given, these return NULL, 0 and an empty list. */
const char *arguments_text(const struct arguments *arguments, const struct option *option);
uint64_t arguments_count(const struct arguments *arguments, const struct option *option);
int64_t arguments_nanos(const struct arguments *arguments, const struct option *option);
const struct string_list *arguments_list(const struct arguments *arguments, const struct option *option);

/* The option with this long name, if it was given, even if only to switch it off. Otherwise NULL. */
const struct option *arguments_find(const struct arguments *arguments, const char *name);

/*
 * Puts values in front of any that the option has. A flag is set by any value, and switched off by none.
 * `origin` says where they came from.
 */
void arguments_add_default(struct arguments *arguments, const struct option *option,
                           const struct string_list *values, const char *origin);

/* If the message starts with the name of an option that is a default, says where that came from. */
void arguments_blame_default(const struct arguments *arguments, struct error *error);

/* The message of a failure starts with the option's name. `value` may be NULL. */
bool option_check_value(const struct option *option, const char *value, struct error *error);

bool syntax_takes_config(const struct syntax *syntax);
/* The options that it takes without listing them, up to a NULL. */
const struct option *const *syntax_common_options(const struct syntax *syntax);
void syntax_print_help(const struct syntax *syntax, FILE *out);
