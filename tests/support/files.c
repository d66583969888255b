#include "tests/support/files.h"

#include "common/memory.h"
#include "common/string_list.h"
#include "tests/support/test.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OPEN_FOLDER_LIMIT = 16
};

struct scratch {
    char *folder;
    struct string_list paths;
};

int scratch_setup(void **state)
{
    struct scratch *scratch = memory_new(1, sizeof(*scratch));
    const char *parent = getenv("TMPDIR");

    scratch->folder = memory_format("%s/reweave-test-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    *state = scratch;
    return mkdtemp(scratch->folder) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status;
    (void)type;
    (void)position;
    return remove(path);
}

int scratch_teardown(void **state)
{
    struct scratch *scratch = *state;
    int status = nftw(scratch->folder, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);

    string_list_free(&scratch->paths);
    free(scratch->folder);
    free(scratch);
    return status;
}

static int original_directory;

int scratch_enter(void **state)
{
    original_directory = open(".", O_PATH | O_CLOEXEC);
    return scratch_setup(state) || chdir(scratch_path(state, "."));
}

int scratch_leave(void **state)
{
    return fchdir(original_directory) || close(original_directory) || scratch_teardown(state);
}

const char *scratch_path(void **state, const char *format, ...)
{
    struct scratch *scratch = *state;
    char name[PATH_MAX];
    va_list arguments;
    char *path;

    va_start(arguments, format);
    vsnprintf(name, sizeof(name), format, arguments);
    va_end(arguments);
    path = memory_format("%s/%s", scratch->folder, name);
    string_list_add(&scratch->paths, path);
    free(path);
    return scratch->paths.items[scratch->paths.count - 1];
}

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);

    if (!file)
        fail_msg("%s: %s", path, strerror(errno));
    return file;
}

void *file_read(const char *path, size_t *size)
{
    FILE *file = open_file(path, "re");
    struct stat status;
    char *bytes;

    assert_int_equal(stat(path, &status), 0);
    bytes = memory_new(status.st_size + 1, 1);
    assert_int_equal(fread(bytes, 1, status.st_size, file), status.st_size);
    fclose(file);
    if (size)
        *size = status.st_size;
    return bytes;
}

static void make_parents(const char *path)
{
    char *folder = memory_string(path);

    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(folder, ACCESSPERMS);
        *slash = '/';
    }
    free(folder);
}

void file_write(const char *path, const void *bytes, size_t size)
{
    FILE *file;

    make_parents(path);
    file = open_file(path, "we");
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void file_write_text(const char *path, const char *text)
{
    file_write(path, text, strlen(text));
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

char *file_find_line(const char *path, const char *prefix)
{
    char *text = file_read(path, NULL);
    char *found = NULL, *rest;

    for (char *line = strtok_r(text, "\n", &rest); line && !found; line = strtok_r(NULL, "\n", &rest))
        if (strncmp(line, prefix, strlen(prefix)) == 0)
            found = memory_string(line + strlen(prefix));
    free(text);
    return found;
}
