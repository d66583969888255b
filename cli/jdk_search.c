#include "cli/jdk_search.h"

#include "cli/paths.h"
#include "common/memory.h"
#include "common/string_list.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VERSION_KEY "JAVA_VERSION=\""

enum {
    RELEASE_FILE_LIMIT = 64 * 1024
};

/* Where packages, version managers, IDEs and Gradle's toolchains put JDKs. */
static const char *const usual_homes[] = {
    "/usr/lib/jvm/*",
    "/usr/lib64/jvm/*",
    "/usr/java/*",
    "/opt/java/*",
    "/opt/*jdk*",
    "~/.sdkman/candidates/java/*",
    "~/.jdks/*",
    "~/.asdf/installs/java/*",
    "~/.local/share/mise/installs/java/*",
    "~/.gradle/jdks/*",
};

static bool agree_in(const char *version, const char *other, const char *characters)
{
    size_t length = strspn(version, characters);

    return length && length == strspn(other, characters) && strncmp(version, other, length) == 0;
}

bool jdk_is_same_release(const char *version, const char *other)
{
    return agree_in(version, other, "0123456789.");
}

enum fit {
    FIT_UNKNOWN,
    FIT_NONE,
    FIT_FEATURE,
    FIT_EXACT,
};

char *jdk_version_at(const char *home)
{
    char *path = memory_format("%s/release", home);
    struct error ignored;
    size_t size;
    char *release = path_is_regular(path) ? path_read_file(path, RELEASE_FILE_LIMIT, &size, &ignored) : NULL;
    const char *line = release ? strstr(release, VERSION_KEY) : NULL;
    const char *start = line ? line + strlen(VERSION_KEY) : NULL;
    char *version = start ? memory_format("%.*s", (int)strcspn(start, "\"\n"), start) : NULL;

    free(release);
    free(path);
    return version;
}

static enum fit judge(const char *launcher, const char *version)
{
    char *home = memory_format("%.*s..", (int)(basename(launcher) - launcher), launcher);
    char *found = jdk_version_at(home);
    enum fit fit = FIT_UNKNOWN;

    if (found && jdk_is_same_release(found, version))
        fit = FIT_EXACT;
    else if (found)
        fit = agree_in(found, version, "0123456789") ? FIT_FEATURE : FIT_NONE;
    free(found);
    free(home);
    return fit;
}

static void add_launcher(struct string_list *launchers, const char *folder, const char *rest)
{
    char *path = memory_format("%s/%s", folder, rest);
    char *real = access(path, X_OK) == 0 ? realpath(path, NULL) : NULL;

    if (real)
        string_list_take(launchers, real);
    free(path);
}

static struct string_list list_launchers(void)
{
    const char *java_home = getenv("JAVA_HOME"), *search_path = getenv("PATH");
    struct string_list launchers = {0}, folders = string_list_split(search_path ? search_path : "", ':');

    if (java_home)
        add_launcher(&launchers, java_home, "bin/java");
    for (size_t i = 0; i < folders.count; i++)
        add_launcher(&launchers, folders.items[i], "java");
    string_list_free(&folders);
    for (size_t i = 0; i < COUNT_OF(usual_homes); i++) {
        glob_t homes = {0};

        glob(usual_homes[i], GLOB_TILDE_CHECK, NULL, &homes);
        for (size_t home = 0; home < homes.gl_pathc; home++)
            add_launcher(&launchers, homes.gl_pathv[home], "bin/java");
        globfree(&homes);
    }
    return launchers;
}

char *jdk_search(const char *stored, const char *version)
{
    if (access(stored, F_OK) == 0 && judge(stored, version) != FIT_NONE)
        return NULL;
    struct string_list launchers = list_launchers();
    enum fit best_fit = FIT_NONE;
    char *best = NULL;

    for (size_t i = 0; i < launchers.count; i++) {
        enum fit fit = judge(launchers.items[i], version);

        if (fit > best_fit) {
            free(best);
            best = memory_string(launchers.items[i]);
            best_fit = fit;
        }
    }
    string_list_free(&launchers);
    return best;
}
