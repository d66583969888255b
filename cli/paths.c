#include "cli/paths.h"

#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
