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

static struct {
    struct transcript texts;
    /* NULL while no transcript is kept. */
    FILE *whole;
    FILE *own_words;
    size_t sizes[2];
} kept;

static FILE *open_text(char **text, size_t *size)
{
    FILE *out = open_memstream(text, size);

    if (!out)
        abort();
    return out;
}

void say_begin_transcript(void)
{
    kept.whole = open_text(&kept.texts.whole, &kept.sizes[0]);
    kept.own_words = open_text(&kept.texts.own_words, &kept.sizes[1]);
}

struct transcript say_end_transcript(void)
{
    fclose(kept.whole);
    fclose(kept.own_words);
    kept.whole = NULL;
    return kept.texts;
}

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
    if (kept.whole) {
        fprintf(kept.whole, "%s\n", escaped);
        fprintf(kept.own_words, "%s\n", escaped);
    }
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

void say_output(const char *heading, const char *output, size_t size)
{
    if (size == 0)
        return;

    char *escaped;
    size_t escaped_size;
    /* Standard error has no buffer, and the output may be long. */
    FILE *out = open_text(&escaped, &escaped_size);

    fprintf(out, PREFIX "%s\n", heading);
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
    if (kept.whole)
        fputs(escaped + strlen(PREFIX), kept.whole);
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
