#include "cli/trust.h"

#include "cli/launcher.h"
#include "cli/paths.h"
#include "cli/say.h"
#include "common/memory.h"
#include "common/secrets.h"
#include "report/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST_IN_STATE_HOME "reweave/trusted"
#define STATE_HOME_IN_HOME ".local/state"

enum {
    ANSWER_LIMIT = 16
};

/* A relative path would let a folder of downloaded files bring its own list. */
static const char *absolute_from_environment(const char *name)
{
    const char *value = getenv(name);

    return value && value[0] == '/' ? value : NULL;
}

/* NULL if this user has no place for it. */
static char *list_path(void)
{
    const char *state_home = absolute_from_environment("XDG_STATE_HOME");
    const char *home = absolute_from_environment("HOME");

    if (state_home)
        return memory_format("%s/" LIST_IN_STATE_HOME, state_home);
    return home ? memory_format("%s/" STATE_HOME_IN_HOME "/" LIST_IN_STATE_HOME, home) : NULL;
}

/* The newline is part of the entry, so that a line cut short by a full disk matches nothing. */
static char *format_entry(const struct string_list *command, const char *directory)
{
    char *quoted = shell_quote(directory);
    char *words = shell_join(command);
    char *entry = memory_format("cd %s && %s\n", quoted, words);

    free(words);
    free(quoted);
    return entry;
}

static bool list_contains(const char *entry)
{
    char *path = list_path();
    FILE *list = path ? fopen(path, "re") : NULL;
    char *line = NULL;
    size_t capacity = 0;
    bool found = false;

    free(path);
    if (!list)
        return false;
    while (!found && getline(&line, &capacity, list) > 0)
        found = strcmp(line, entry) == 0;
    free(line);
    fclose(list);
    return found;
}

/* One write in append mode, so that concurrent runs do not mix their lines. */
static bool list_append(const char *entry, struct error *error)
{
    char *path = list_path();

    if (!path)
        return error_set(error, "neither XDG_STATE_HOME nor HOME is an absolute path");
    path_make_parents(path, S_IRWXU);
    int list = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool written = (list >= 0 && write(list, entry, strlen(entry)) == (ssize_t)strlen(entry)) ||
                   error_set(error, "cannot write %s: %s", path, strerror(errno));

    if (list >= 0)
        close(list);
    free(path);
    return written;
}

void trust_remember(const struct string_list *command, const char *directory)
{
    struct string_list stored = secrets_leave_out(command);
    char *entry = format_entry(&stored, directory);
    struct error error;

    string_list_free(&stored);
    if (!list_contains(entry) && !list_append(entry, &error))
        say("this command is not remembered, so its schedules will need --trust: %s", error.message);
    free(entry);
}

void trust_remember_typed(const struct string_list *command)
{
    struct error ignored;
    char *launcher = launcher_find(command->items[0], &ignored);
    char *real_launcher = launcher ? realpath(launcher, NULL) : NULL;
    char *directory = path_current_directory(&ignored);

    if (real_launcher && directory) {
        struct string_list stored = {0};

        for (size_t i = 0; i < command->count; i++)
            string_list_add(&stored, i == 0 ? real_launcher : command->items[i]);
        trust_remember(&stored, directory);
        string_list_free(&stored);
    }
    free(directory);
    free(real_launcher);
    free(launcher);
}

/* Reads a byte at a time, since what follows the answer is the program's input. */
static bool user_agrees(void)
{
    char answer[ANSWER_LIMIT] = "";
    size_t length = 0;
    char byte;

    fputs("reweave: run it, now and from now on? [y/N] ", stderr);
    while (read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n')
        if (length < sizeof answer - 1)
            answer[length++] = byte;
    return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
}

bool trust_check(const char *path, const struct string_list *command, const char *directory,
                 struct error *error)
{
    char *entry = format_entry(command, directory);
    bool is_listed = list_contains(entry);

    if (!is_listed) {
        say("%s stores a command that you have not run through reweave:", path);
        say("  %.*s", (int)strcspn(entry, "\n"), entry);
    }
    free(entry);
    if (is_listed)
        return true;
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO) || !user_agrees())
        return error_set(
            error, "the command in %s was not run; pass --trust to run it, or give your own after --", path);
    trust_remember(command, directory);
    return true;
}
