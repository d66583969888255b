#include "rewriter/java_home.h"

#include "common/memory.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The launcher on PATH is usually a link to HOME/bin/java. */
static char *home_of_launcher_in(const char *folder, size_t length)
{
    char *launcher = memory_format("%.*s%sjava", (int)length, folder, length ? "/" : "");
    char *target = access(launcher, X_OK) == 0 ? realpath(launcher, NULL) : NULL;
    char *home = target ? memory_string(dirname(dirname(target))) : NULL;

    free(target);
    free(launcher);
    return home;
}

char *java_home_find(void)
{
    const char *variable = getenv("JAVA_HOME");
    char *home = variable && *variable ? memory_string(variable) : NULL;

    for (const char *item = getenv("PATH"); item && !home;) {
        size_t length = strcspn(item, ":");

        home = home_of_launcher_in(item, length);
        item = item[length] ? item + length + 1 : NULL;
    }
    return home;
}
