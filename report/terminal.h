/* Text for a terminal: in colour where that is wanted, in columns, and with the program's own words escaped.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct terminal {
    FILE *out;
    bool has_colour;
};

enum style {
    STYLE_PLAIN,
    STYLE_HEADING,
    STYLE_FAINT,
    STYLE_FAILURE,
    STYLE_NOTABLE,
    STYLE_FIRST_THREAD
};

/* It has colour if it is a terminal that is not dumb, unless NO_COLOR is set. */
struct terminal terminal_of(FILE *out);

enum style terminal_thread_style(uint32_t thread);

/* Escapes all that the format gives, which is therefore one line. Pads it with spaces to the width. */
void terminal_print(const struct terminal *terminal, enum style style, int width, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Likewise, and ends the line. */
void terminal_line(const struct terminal *terminal, enum style style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Widens a column, up to the limit, to hold the text. */
void terminal_fit(int *width, const char *text, int limit);
