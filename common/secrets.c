#include "common/secrets.h"

#include "common/memory.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define DEFINE "-D"

/* Globs over a name's letters in lower case. The first that matches decides. */
static const struct {
    const char *glob;
    bool is_secret;
} NAMES[] = {
    {"*file", false},        {"*path", false},       {"*dir", false},
    {"*password*", true},    {"*passwd*", true},     {"*passphrase*", true},
    {"*secret*", true},      {"*credential*", true}, {"*authorization*", true},
    {"*apikey*", true},      {"*accesskey*", true},  {"*privatekey*", true},
    {"*tokeni[sz]*", false}, {"*token*", true},      {"*pwd", true},
    {"*pass", true},         {"*key", true},         {"*auth", true},
};

static bool is_secret_name(const char *name, size_t length)
{
    char *letters = memory_new(length + 1, 1);
    size_t count = 0;
    size_t row = 0;

    for (size_t i = 0; i < length; i++)
        if (isalpha((unsigned char)name[i]))
            letters[count++] = (char)tolower((unsigned char)name[i]);
    while (row < COUNT_OF(NAMES) && fnmatch(NAMES[row].glob, letters, 0) != 0)
        row++;
    free(letters);
    return row < COUNT_OF(NAMES) && NAMES[row].is_secret;
}

static bool is_harmless_value(const char *value)
{
    return !*value || strcasecmp(value, "true") == 0 || strcasecmp(value, "false") == 0;
}

static bool has_secret_setting(const char *text)
{
    for (const char *equals = text; (equals = strchr(equals, '=')); equals++) {
        const char *name = equals;

        while (name > text && !strchr("=?&;, \t\n", name[-1]))
            name--;
        if (is_secret_name(name, (size_t)(equals - name)) && !is_harmless_value(equals + 1))
            return true;
    }
    return false;
}

/* The second form is that of Oracle's driver, as in jdbc:oracle:thin:scott/tiger@host. */
static bool has_password_in_url(const char *text)
{
    return fnmatch("*://*:*@*", text, 0) == 0 || fnmatch("*jdbc:*:*/*@*", text, 0) == 0;
}

bool secrets_found_in(const char *text)
{
    return has_secret_setting(text) || has_password_in_url(text);
}

/* NULL unless the word defines a property with a value. */
static const char *value_of(const char *word)
{
    const char *equals = strchr(word, '=');

    return equals && strncmp(word, DEFINE, strlen(DEFINE)) == 0 ? equals + 1 : NULL;
}

struct string_list secrets_leave_out(const struct string_list *command)
{
    struct string_list stored = {0};

    for (size_t i = 0; i < command->count; i++) {
        const char *word = command->items[i];
        const char *value = value_of(word);
        char *kept = value && secrets_found_in(word + strlen(DEFINE))
                         ? memory_format("%.*s" SECRET_PLACEHOLDER, (int)(value - word), word)
                         : memory_string(word);

        string_list_add(&stored, kept);
        free(kept);
    }
    return stored;
}

char *secrets_lacking_name(const char *word)
{
    const char *value = value_of(word);

    if (!value || strcmp(value, SECRET_PLACEHOLDER) != 0)
        return NULL;
    const char *name = word + strlen(DEFINE);
    return memory_format("%.*s", (int)(value - 1 - name), name);
}
