#include "cli/config_search.h"

#include "cli/options.h"
#include "cli/paths.h"
#include "cli/say.h"
#include "common/memory.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ROOT_USER = 0,
    SHARED_FOLDER = S_ISVTX | S_IWOTH,
};

static const char *const file_names[] = {CONFIG_NAME, "reweave.yml"};

/* In a container, a checkout often belongs to another user than the one who works in it. */
static bool is_stranger(uid_t owner, const struct stat *current)
{
    return owner != geteuid() && owner != current->st_uid;
}

/* In all of these, `folder` is empty or ends with a slash. */
static char *find_in(const char *folder, const struct stat *current)
{
    for (size_t i = 0; i < COUNT_OF(file_names); i++) {
        char *path = memory_format("%s%s", folder, file_names[i]);
        struct stat file;

        if (lstat(path, &file) == 0) {
            if (file.st_uid == ROOT_USER || !is_stranger(file.st_uid, current))
                return path;
            say("ignoring %s, which belongs to another user; name it with --config to use it", path);
        }
        free(path);
    }
    return NULL;
}

static bool is_top(const char *folder)
{
    char *itself = memory_format("%s.", folder);
    bool found = path_is_same_file(itself, "/") || path_is_same_file(itself, getenv("HOME")) ||
                 path_is_checkout(itself);

    free(itself);
    return found;
}

static bool may_go_up_into(const char *folder, const struct stat *current)
{
    struct stat status;

    return stat(folder, &status) == 0 && (status.st_mode & SHARED_FOLDER) != SHARED_FOLDER &&
           !is_stranger(status.st_uid, current);
}

static char *search_from(const char *folder, const struct stat *current)
{
    char *path = find_in(folder, current);

    if (path || is_top(folder))
        return path;
    char *parent = memory_format("%s../", folder);

    path = may_go_up_into(parent, current) ? search_from(parent, current) : NULL;
    free(parent);
    return path;
}

char *config_search(void)
{
    struct stat current;

    return stat(".", &current) == 0 ? search_from("", &current) : NULL;
}
