#include "cli/say.h"

#include "common/text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define PREFIX "reweave: "
#define ERASE_LINE "\r\033[K"

enum {
    TAB_WIDTH = 4,
    /* For a terminal that does not tell. */
    DEFAULT_COLUMNS = 80,
};

static bool shows_progress;

static void erase_progress(void)
{
    if (shows_progress)
        fputs(ERASE_LINE, stderr);
    shows_progress = false;
}

void say(const char *format, ...)
{
    va_list args;
    char *line;

    va_start(args, format);
    if (vasprintf(&line, format, args) < 0)
        abort();
    va_end(args);

    char *escaped = text_escape(line);
    erase_progress();
    fprintf(stderr, PREFIX "%s\n", escaped);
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

void say_output(const char *output, size_t size)
{
    char *escaped;
    size_t escaped_size;
    /* Standard error has no buffer, and the output may be long. */
    FILE *out = open_memstream(&escaped, &escaped_size);

    if (!out)
        abort();
    for (const char *part = output; part < output + size; part++) {
        text_print_lines(out, part);
        part += strlen(part);
        if (part < output + size)
            fputs("\\x00", out);
    }
    if (size && output[size - 1] != '\n')
        fputc('\n', out);
    fclose(out);
    erase_progress();
    fwrite(escaped, 1, escaped_size, stderr);
    free(escaped);
}

/* A job in the background would write over what the user is typing. */
static bool can_rewrite_line(void)
{
    const char *terminal = getenv("TERM");

    return tcgetpgrp(STDERR_FILENO) == getpgrp() && !(terminal && strcmp(terminal, "dumb") == 0);
}

void say_progress(const char *line)
{
    struct winsize window = {0};

    if (!can_rewrite_line())
        return;
    /* A line that wrapped could not be erased. */
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    int room = (window.ws_col ? window.ws_col : DEFAULT_COLUMNS) - (int)sizeof PREFIX;

    fprintf(stderr, ERASE_LINE PREFIX "%.*s", room > 0 ? room : 0, line);
    shows_progress = true;
}
