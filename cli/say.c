#include "cli/say.h"

#include "common/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    TAB_WIDTH = 4
};

void say(const char *format, ...)
{
    va_list args;
    char *line;

    va_start(args, format);
    if (vasprintf(&line, format, args) < 0)
        abort();
    va_end(args);

    char *escaped = text_escape(line);
    fprintf(stderr, "reweave: %s\n", escaped);
    free(escaped);
    free(line);
}

void say_lines(const char *text)
{
    while (*text) {
        size_t indent = strspn(text, "\t");
        size_t length = strcspn(text, "\n");

        /* Stack traces are indented with tabs, which say() would show as escapes. */
        say("%*s%.*s", (int)indent * TAB_WIDTH, "", (int)(length - indent), text + indent);
        text += length + (text[length] == '\n');
    }
}
