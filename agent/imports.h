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
};

/* `address` is anywhere in the library. */
bool library_find(const void *address, struct library *library);
void library_redirect(const struct library *library, const struct import *imports, size_t count);
