/* cmocka with the headers that it needs first, and what the tests add to it. Tests run from the root. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* The Makefile defines BUILD_DIR, which may be relative. */
#define TEST_COMMAND BUILD_DIR "/bin/reweave"
#define TEST_AGENT BUILD_DIR "/lib/libreweave.so"

#define assert_contains(text, part)                                                                          \
    do {                                                                                                     \
        if (!strstr(text, part))                                                                             \
            fail_msg("expected \"%s\" in: %s", part, text);                                                  \
    } while (0)
