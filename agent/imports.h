/* Redirects the calls that one loaded library makes into others, by editing its table of imports. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct library {
    const char *path;
    uintptr_t base;
    const void *dynamic;
};

struct import {
    const char *name;
    void *replacement;
    /* If not NULL, a pointer to the function that the replacement passes calls on to. */
    void *next;
};

struct import_table {
    const struct import *imports;
    size_t count;
};

/* Defines a hook that calls `handler` if the condition holds, and otherwise next_NAME, the layer below. */
#define IMPORT_HOOK(condition, handler, type, name, parameters, arguments)                                   \
    static typeof(name) *next_##name = name;                                                                 \
    static type hooked_##name parameters                                                                     \
    {                                                                                                        \
        return (condition) ? handler arguments : next_##name arguments;                                      \
    }

/* clang-format off */
#define HOOKED_IMPORT(name) {#name, hooked_##name, &next_##name}
/* clang-format on */

/* The replacement, or NULL. */
void *imports_find(const struct import_table *hooks, const char *name);

/* Makes the upper table's hooks pass their calls on to those of the lower that have the same names. */
void imports_stack(const struct import_table *upper, const struct import_table *lower);

/* `address` is anywhere in the library. */
bool library_find(const void *address, struct library *library);
void library_redirect(const struct library *library, const struct import_table *hooks);
