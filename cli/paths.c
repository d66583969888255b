#include "cli/paths.h"

#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_current_directory(struct error *error)
{
    char *directory = getcwd(NULL, 0);

    if (!directory)
        error_set(error, "cannot find the current directory: %s", strerror(errno));
    return directory;
}

char *path_absolute(const char *path, struct error *error)
{
    if (path[0] == '/')
        return memory_string(path);
    char *directory = path_current_directory(error);
    char *absolute = directory ? memory_format("%s/%s", directory, path) : NULL;

    free(directory);
    return absolute;
}

bool path_is_same_file(const char *path, const char *other)
{
    struct stat a, b;

    if (!other)
        return false;
    return strcmp(path, other) == 0 ||
           (stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

bool path_is_regular(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

bool path_is_checkout(const char *folder)
{
    static const char *const marks[] = {".git", ".hg", ".svn"};
    bool found = false;

    for (size_t i = 0; !found && i < COUNT_OF(marks); i++) {
        char *mark = memory_format("%s/%s", folder, marks[i]);

        found = access(mark, F_OK) == 0;
        free(mark);
    }
    return found;
}

char *path_read_file(const char *path, size_t limit, size_t *size, struct error *error)
{
    FILE *file = fopen(path, "re");
    char *bytes = NULL;
    size_t capacity = 0;

    for (*size = 0; file && !feof(file) && !ferror(file) && *size <= limit;) {
        bytes = memory_grow(bytes, &capacity, *size + BUFSIZ + 1, 1);
        *size += fread(bytes + *size, 1, BUFSIZ, file);
    }
    bool is_read = (file && !ferror(file)) || error_set(error, "cannot read %s: %s", path, strerror(errno));

    if (file)
        fclose(file);
    if (is_read && (*size <= limit || error_set(error, "%s is over the limit of %zu bytes", path, limit)))
        return bytes;
    free(bytes);
    return NULL;
}

char *path_temporary_template(void)
{
    const char *folder = getenv("TMPDIR");

    return memory_format("%s/reweave-XXXXXX", folder && *folder ? folder : P_tmpdir);
}

char *path_hold_open(const char *path, int *descriptor, struct error *error)
{
    /* Inside a PID namespace, /proc may know this process by another number than getpid() gives. */
    char *process = realpath("/proc/self", NULL);
    char *name = NULL;

    *descriptor = process ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (*descriptor >= 0)
        name = memory_format("%s/fd/%d", process, *descriptor);
    else
        error_set(error, "cannot open %s through /proc: %s", path, strerror(errno));
    free(process);
    return name;
}

void path_make_parents(const char *path, mode_t mode)
{
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        char *parent = memory_format("%.*s", (int)(slash - path), path);

        mkdir(parent, mode);
        free(parent);
    }
}
