#include "rewriter/offline_output.h"

#include "common/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    COPY_BUFFER_SIZE = 64 << 10,
    OPEN_FOLDER_LIMIT = 16
};

struct offline_output {
    const struct offline_input *input;
    char *path;
    char *private_folder;
    /* The output until it is complete. */
    char *draft;
    zip_t *jar;
};

static bool cannot_write(const struct offline_output *output, const char *cause, struct error *error)
{
    return error_set(error, "cannot write %s: %s", output->path, cause);
}

static bool write_all(int fd, const uint8_t *bytes, size_t size)
{
    while (size > 0) {
        ssize_t count = write(fd, bytes, size);

        if (count < 0)
            return false;
        bytes += count;
        size -= count;
    }
    return true;
}

static bool copy_contents(int from, int to)
{
    uint8_t buffer[COPY_BUFFER_SIZE];
    ssize_t count;

    while ((count = read(from, buffer, sizeof(buffer))) > 0)
        if (!write_all(to, buffer, count))
            return false;
    return count == 0;
}

/* Makes a file with the permissions of `source`, holding `bytes` or, if that is NULL, what `source` does. */
static bool make_file(const struct offline_output *output, const char *path, const char *source,
                      const uint8_t *bytes, size_t size, struct error *error)
{
    int from = open(source, O_RDONLY | O_CLOEXEC);
    struct stat status;
    bool ok;
    int to;

    if (from < 0)
        return error_set(error, "%s: %s", source, strerror(errno));
    to = fstat(from, &status) != 0
             ? -1
             : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (status.st_mode & ACCESSPERMS) | S_IWUSR);
    ok = to >= 0 && (bytes ? write_all(to, bytes, size) : copy_contents(from, to));
    if (!ok)
        cannot_write(output, strerror(errno), error);
    if (to >= 0 && close(to) != 0 && ok)
        ok = cannot_write(output, strerror(errno), error);
    close(from);
    return ok;
}

static bool make_entry(struct offline_output *output, size_t entry, const uint8_t *bytes, size_t size,
                       struct error *error)
{
    const char *name = output->input->entries.items[entry];
    char *path = memory_format("%s%s%s", output->draft, *name ? "/" : "", name);
    char *source = offline_input_locate(output->input, entry);
    bool ok;

    if (offline_input_is_folder(output->input, entry))
        ok = mkdir(path, ACCESSPERMS) == 0 || cannot_write(output, strerror(errno), error);
    else
        ok = make_file(output, path, source, bytes, size, error);
    free(source);
    free(path);
    return ok;
}

static bool is_empty_folder(const char *path)
{
    DIR *folder = opendir(path);
    bool is_empty = true;

    if (!folder)
        return false;
    for (const struct dirent *entry; is_empty && (entry = readdir(folder));)
        is_empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
    closedir(folder);
    return is_empty;
}

/* Renaming would fail only after all the work, or would take the place of a device. */
static bool check_destination(const struct offline_output *output, struct error *error)
{
    struct stat status;

    if (stat(output->path, &status) != 0)
        return true;
    if (output->input->kind == OFFLINE_FOLDER)
        return is_empty_folder(output->path) ||
               cannot_write(output, "it exists and is not an empty folder; remove it or name another", error);
    return S_ISREG(status.st_mode) ||
           cannot_write(output, "it exists and is not a regular file; name a file to write", error);
}

static bool start_draft(struct offline_output *output, struct error *error)
{
    char *folder = memory_format("%s.XXXXXX", output->path);

    if (!mkdtemp(folder)) {
        cannot_write(output, strerror(errno), error);
        free(folder);
        return false;
    }
    output->private_folder = folder;
    output->draft = memory_format("%s/draft", folder);

    if (output->input->kind == OFFLINE_FOLDER)
        return mkdir(output->draft, ACCESSPERMS) == 0 || cannot_write(output, strerror(errno), error);
    if (output->input->kind == OFFLINE_CLASS)
        return true;
    if (!make_file(output, output->draft, output->input->path, NULL, 0, error))
        return false;
    output->jar = zip_open(output->draft, 0, NULL);
    return output->jar || error_set(error, "%s: it changed while it was being read", output->input->path);
}

struct offline_output *offline_output_open(const struct offline_input *input, const char *path,
                                           struct error *error)
{
    struct offline_output *output = memory_new(1, sizeof(*output));
    size_t length = strlen(path);

    /* With a slash at its end, the name of the private folder would lie inside the output. */
    while (input->kind == OFFLINE_FOLDER && length > 1 && path[length - 1] == '/')
        length--;
    output->input = input;
    output->path = memory_format("%.*s", (int)length, path);
    if (check_destination(output, error) && start_draft(output, error))
        return output;
    offline_output_close(output);
    return NULL;
}

bool offline_output_keep(struct offline_output *output, size_t entry, struct error *error)
{
    return output->jar || make_entry(output, entry, NULL, 0, error);
}

bool offline_output_drop(struct offline_output *output, size_t entry, struct error *error)
{
    return !output->jar || zip_delete(output->jar, entry) == 0 ||
           cannot_write(output, zip_strerror(output->jar), error);
}

/* The entry keeps its time, so that the same input always gives the same output. */
static bool replace_in_jar(zip_t *jar, size_t entry, uint8_t *bytes, size_t size)
{
    /* libzip's default, 9, takes several times as long to save a few bytes in a thousand. */
    enum {
        DEFLATE_LEVEL = 6
    };
    zip_source_t *source = zip_source_buffer(jar, bytes, size, true);
    zip_stat_t before;

    if (!source) {
        free(bytes);
        return false;
    }
    if (zip_stat_index(jar, entry, 0, &before) != 0 || zip_file_replace(jar, entry, source, 0) != 0) {
        zip_source_free(source);
        return false;
    }
    return zip_file_set_mtime(jar, entry, before.mtime, 0) == 0 &&
           zip_set_file_compression(jar, entry, before.comp_method, DEFLATE_LEVEL) == 0;
}

bool offline_output_replace(struct offline_output *output, size_t entry, uint8_t *bytes, size_t size,
                            struct error *error)
{
    bool ok;

    if (output->jar)
        return replace_in_jar(output->jar, entry, bytes, size) ||
               cannot_write(output, zip_strerror(output->jar), error);
    ok = make_entry(output, entry, bytes, size, error);
    free(bytes);
    return ok;
}

bool offline_output_commit(struct offline_output *output, struct error *error)
{
    if (output->jar && zip_close(output->jar) != 0)
        return cannot_write(output, zip_strerror(output->jar), error);
    output->jar = NULL;
    return rename(output->draft, output->path) == 0 || cannot_write(output, strerror(errno), error);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status;
    (void)type;
    (void)position;
    return remove(path);
}

void offline_output_close(struct offline_output *output)
{
    if (!output)
        return;
    if (output->jar)
        zip_discard(output->jar);
    if (output->private_folder)
        nftw(output->private_folder, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
    free(output->private_folder);
    free(output->draft);
    free(output->path);
    free(output);
}
