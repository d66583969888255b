#include "report/shell.h"

#include "common/memory.h"
#include "common/text.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_"

/* No byte grows to more than this. */
enum {
    LONGEST_ESCAPE = sizeof "\\xNN" - 1
};

static bool shows_as_itself(const char *word)
{
    char *escaped = text_escape(word);
    bool same = strcmp(escaped, word) == 0;

    free(escaped);
    return same;
}

/* The form $'...', in which any byte can be spelled out. */
static char *quote_with_escapes(const char *word)
{
    char *quoted = memory_new(strlen(word) + 1, LONGEST_ESCAPE);
    char *out = stpcpy(quoted, "$'");

    for (; *word; word++) {
        if (*word == '\'' || *word == '\\')
            out += sprintf(out, "\\%c", *word);
        else if (*word >= ' ' && *word <= '~')
            *out++ = *word;
        else
            out += sprintf(out, "\\x%02x", (unsigned char)*word);
    }
    *out = '\'';
    return quoted;
}

char *shell_quote(const char *word)
{
    if (*word && !word[strspn(word, PLAIN_CHARACTERS)])
        return memory_string(word);
    if (shows_as_itself(word) && !strchr(word, '\''))
        return memory_format("'%s'", word);
    return quote_with_escapes(word);
}

char *shell_join(const struct string_list *words)
{
    char *line = memory_string("");
    size_t capacity = 1, length = 0;

    for (size_t i = 0; i < words->count; i++) {
        char *quoted = shell_quote(words->items[i]);

        line = memory_grow(line, &capacity, length + strlen(quoted) + sizeof " ", 1);
        length += (size_t)sprintf(line + length, "%s%s", i ? " " : "", quoted);
        free(quoted);
    }
    return line;
}
