#include "cli/workspace.h"

#include "cli/paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *workspace_create(struct error *error)
{
    char *template = path_temporary_template();
    char *folder = path_absolute(template, error);

    if (folder && !mkdtemp(folder)) {
        error_set(error, "cannot make the folder %s: %s; set TMPDIR to a writable one", template,
                  strerror(errno));
        free(folder);
        folder = NULL;
    }
    free(template);
    return folder;
}

void workspace_remove(char *folder)
{
    DIR *listing = opendir(folder);

    if (listing) {
        for (struct dirent *entry; (entry = readdir(listing));)
            unlinkat(dirfd(listing), entry->d_name, 0);
        closedir(listing);
    }
    rmdir(folder);
    free(folder);
}
