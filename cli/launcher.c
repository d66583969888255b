#include "cli/launcher.h"

#include "cli/paths.h"
#include "common/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_SEARCH_PATH "/usr/local/bin:/usr/bin:/bin"
#define SCRIPT_MAGIC "#!"
/* Every JDK's launcher links to this library, whatever it has been renamed to. */
#define LAUNCHER_LIBRARY "libjli.so"

/* An executable names its libraries near its start, and a whole launcher is smaller than this. */
enum {
    HEAD_SIZE = 64 * 1024
};

/* These are scripts or link to LAUNCHER_LIBRARY, but do not take a JVM's options. */
static const char *const other_tools[] = {"ant",   "gradle", "gradlew", "jar",  "javac", "javadoc",
                                          "javap", "jshell", "mvn",     "mvnw", "sbt"};

static bool is_executable(const char *path)
{
    return path_is_regular(path) && access(path, X_OK) == 0;
}

static char *search_path(const char *name)
{
    const char *folders = getenv("PATH");

    for (const char *folder = folders ? folders : DEFAULT_SEARCH_PATH;; folder++) {
        int length = (int)strcspn(folder, ":");
        char *path = length ? memory_format("%.*s/%s", length, folder, name) : memory_string(name);

        if (is_executable(path))
            return path;
        free(path);
        folder += length;
        if (!*folder)
            return NULL;
    }
}

static char *find_program(const char *name, struct error *error)
{
    if (strchr(name, '/')) {
        if (is_executable(name))
            return memory_string(name);
        error_set(error, "cannot run %s: %s", name,
                  access(name, F_OK) == 0 ? "it is not an executable file" : strerror(errno));
        return NULL;
    }
    char *path = search_path(name);
    if (!path)
        error_set(error, "cannot run %s: it is not on the PATH; give the path of a JDK's bin/java", name);
    return path;
}

static bool starts_like_launcher(const char *path)
{
    FILE *file = fopen(path, "re");

    /* A program may be executable without being readable. */
    if (!file)
        return true;
    char *head = memory_new(HEAD_SIZE, 1);
    size_t size = fread(head, 1, HEAD_SIZE, file);
    bool plausible = memcmp(head, SCRIPT_MAGIC, strlen(SCRIPT_MAGIC)) == 0 ||
                     memmem(head, size, LAUNCHER_LIBRARY, strlen(LAUNCHER_LIBRARY));

    free(head);
    fclose(file);
    return plausible;
}

static bool may_be_launcher(const char *path)
{
    const char *name = basename(path);

    for (size_t i = 0; i < COUNT_OF(other_tools); i++)
        if (strcmp(name, other_tools[i]) == 0)
            return false;
    return strcmp(name, "java") == 0 || starts_like_launcher(path);
}

char *launcher_find(const char *name, struct error *error)
{
    char *path = find_program(name, error);
    char *absolute = NULL;

    if (!path)
        return NULL;
    if (may_be_launcher(path))
        absolute = path_absolute(path, error);
    else
        error_set(error,
                  "%s is not a Java launcher; the command must start with java, or with a script that "
                  "ends in: exec java \"$@\"",
                  name);
    free(path);
    return absolute;
}

char *launcher_find_library(const char *name, struct error *error)
{
    bool is_agent = strcmp(name, LAUNCHER_AGENT) == 0;
    char *command = realpath("/proc/self/exe", NULL);

    if (!command) {
        error_set(error, "cannot find the reweave command through /proc/self/exe: %s", strerror(errno));
        return NULL;
    }
    *strrchr(command, '/') = '\0';
    char *expected = memory_format("%s/../lib/%s", command, name);
    char *library = realpath(expected, NULL);

    if (!library)
        error_set(error, "cannot find %s %s: %s; %s", is_agent ? "the agent" : "the test glue", expected,
                  strerror(errno),
                  is_agent ? "keep reweave's bin and lib folders side by side" : "`make junit` builds it");
    free(expected);
    free(command);
    return library;
}
