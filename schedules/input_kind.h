/* The kinds of input that a run can take from outside its process, files apart. */
#pragma once

/* A journal has a bit for each, so the order is part of the format. */
enum input_kind {
    INPUT_SOCKETS,
    INPUT_NAME_LOOKUPS,
    INPUT_STANDARD,
    INPUT_ENVIRONMENT,
    INPUT_SECURE_RANDOM,
    INPUT_CHILD_PROCESSES,
    INPUT_KIND_COUNT
};

/* As a manifest and the user know it. */
static inline const char *input_kind_name(enum input_kind kind)
{
    static const char *const NAMES[INPUT_KIND_COUNT] = {
        [INPUT_SOCKETS] = "sockets",
        [INPUT_NAME_LOOKUPS] = "name lookups",
        [INPUT_STANDARD] = "standard input",
        [INPUT_ENVIRONMENT] = "the environment",
        [INPUT_SECURE_RANDOM] = "SecureRandom",
        [INPUT_CHILD_PROCESSES] = "child processes",
    };

    return NAMES[kind];
}
