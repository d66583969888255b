#include "common/schedule_name.h"

#include "common/main_class.h"
#include "common/memory.h"
#include "common/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Leaves room within NAME_MAX for a number and every suffix. */
    STEM_LIMIT = 100,
    /* Characters from here on are letters, as far as a shell or a terminal cares. */
    FIRST_PLAIN_NON_ASCII = 0xc0,
    PID_DIGITS = 11,
};

/* The name, made safe to paste into a shell: Outer$Inner gives Outer_Inner. */
static char *choose_stem(const char *name)
{
    char *stem = memory_string(name && *name ? name : "schedule");
    char *at = stem;

    while (*at && at - stem < STEM_LIMIT) {
        uint32_t character;
        size_t length = text_decode(at, &character);
        bool is_plain = length == 1 ? isalnum((int)character) || (at > stem && strchr("-.", *at))
                                    : length && character >= FIRST_PLAIN_NON_ASCII;
        if (is_plain)
            at += length;
        else
            *at++ = '_';
    }
    *at = '\0';
    return stem;
}

/* Returns 0 or an errno. A journal without its schedule is a recording still to be recovered. */
static int claim(const char *path)
{
    char *journal = memory_format("%s" SCHEDULE_JOURNAL_SUFFIX, path);
    bool has_journal = access(journal, F_OK) == 0;

    free(journal);
    if (has_journal)
        return EEXIST;

    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

char *schedule_name_claim_in(const char *folder, const char *name, struct error *error)
{
    char *stem = choose_stem(name);
    char *path = memory_format("%s%s.rws", folder, stem);
    int problem;

    for (unsigned number = 2; (problem = claim(path)) == EEXIST; number++) {
        free(path);
        path = memory_format("%s%s-%u.rws", folder, stem, number);
    }
    free(stem);
    if (!problem)
        return path;
    error_set(error, "cannot create %s%s: %s; name a file elsewhere", path,
              *folder ? "" : " in the current directory", strerror(problem));
    free(path);
    return NULL;
}

char *schedule_name_claim(const struct string_list *command, struct error *error)
{
    char *main_class = main_class_of(command);
    char *path = schedule_name_claim_in("", main_class, error);

    free(main_class);
    return path;
}

void schedule_name_release(const char *path)
{
    struct stat file;

    if (lstat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size == 0)
        unlink(path);
}

char *schedule_name_expand(const char *pattern, pid_t pid)
{
    char *name = memory_new(strlen(pattern) + 1, PID_DIGITS);
    char *out = name;

    for (; *pattern; pattern++) {
        if (pattern[0] == '%' && pattern[1] == 'p') {
            out += sprintf(out, "%d", (int)pid);
            pattern++;
        } else {
            *out++ = *pattern;
            pattern += pattern[0] == '%' && pattern[1] == '%';
        }
    }
    return name;
}

char *schedule_name_quote(const char *name)
{
    struct string_list parts = string_list_split(name, '%');
    char *pattern = string_list_join(&parts, "%%");

    string_list_free(&parts);
    return pattern;
}
