#include "report/terminal.h"

#include "common/memory.h"
#include "common/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ECMA-48's parameters. The threads' colours can be read on light and dark backgrounds. */
static const char *const RENDITIONS[] = {
    [STYLE_HEADING] = "1",
    [STYLE_FAINT] = "2",
    [STYLE_FAILURE] = "1;31",
    [STYLE_NOTABLE] = "1",
    [STYLE_FIRST_THREAD] = "34",
    "32",
    "35",
    "36",
    "33",
};

struct terminal terminal_of(FILE *out)
{
    const char *refusal = getenv("NO_COLOR");
    const char *type = getenv("TERM");

    return (struct terminal){out, isatty(fileno(out)) && !(refusal && *refusal) &&
                                      !(type && strcmp(type, "dumb") == 0)};
}

enum style terminal_thread_style(uint32_t thread)
{
    return STYLE_FIRST_THREAD + thread % (COUNT_OF(RENDITIONS) - STYLE_FIRST_THREAD);
}

static int count_characters(const char *escaped)
{
    int count = 0;

    for (uint32_t character; *escaped; count++)
        escaped += text_decode(escaped, &character);
    return count;
}

static void print(const struct terminal *terminal, enum style style, int width, const char *format,
                  va_list arguments)
{
    struct memory_text text;

    vfprintf(memory_text_open(&text), format, arguments);
    char *raw = memory_text_close(&text);
    char *escaped = text_escape(raw);
    int padding = width ? width - count_characters(escaped) : 0;

    if (terminal->has_colour && style != STYLE_PLAIN)
        fprintf(terminal->out, "\033[%sm%s\033[0m", RENDITIONS[style], escaped);
    else
        fputs(escaped, terminal->out);
    fprintf(terminal->out, "%*s", padding > 0 ? padding : 0, "");
    free(escaped);
    free(raw);
}

void terminal_print(const struct terminal *terminal, enum style style, int width, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print(terminal, style, width, format, arguments);
    va_end(arguments);
}

void terminal_line(const struct terminal *terminal, enum style style, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print(terminal, style, 0, format, arguments);
    va_end(arguments);
    fputc('\n', terminal->out);
}

void terminal_fit(int *width, const char *text, int limit)
{
    char *escaped = text_escape(text);
    int needed = count_characters(escaped);

    if (needed > *width)
        *width = needed < limit ? needed : limit;
    free(escaped);
}
