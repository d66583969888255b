#include "rewriter/class_path.h"

#include "common/input_file.h"
#include "common/jar_manifest.h"
#include "common/memory.h"
#include "common/string_list.h"
#include "rewriter/runtime_image.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define VERSIONS_FOLDER "META-INF/versions/"

enum place_kind {
    PLACE_UNOPENED,
    /* Missing, unreadable or listed before. The JVM passes over these too. */
    PLACE_SKIPPED,
    PLACE_FOLDER,
    PLACE_JAR,
};

/* One jar or folder. They are linked in the order of search. */
struct place {
    struct place *next;
    char *path;
    enum place_kind kind;
    zip_t *jar;
    /* The folders of a multi-release jar, such as META-INF/versions/11/. */
    struct string_list versions;
};

struct class_path {
    pthread_mutex_t image_lock;
    /* Cleared once the image has been tried. */
    char *java_home;
    struct runtime_image *image;

    /* Held for a whole search, because libzip lets only one thread use a jar. */
    pthread_mutex_t places_lock;
    struct place *places;
};

/* Inserts a place at `link`, and returns the link that follows it. */
static struct place **insert_place(struct place **link, const char *path, size_t length)
{
    struct place *place = memory_new(1, sizeof(*place));

    place->path = length ? memory_format("%.*s", (int)length, path) : memory_string(".");
    place->next = *link;
    *link = place;
    return &place->next;
}

struct class_path *class_path_new(const char *java_home, const char *entries)
{
    struct class_path *path = memory_new(1, sizeof(*path));
    struct place **link = &path->places;

    pthread_mutex_init(&path->image_lock, NULL);
    pthread_mutex_init(&path->places_lock, NULL);
    path->java_home = java_home ? memory_string(java_home) : NULL;

    /* An empty item means the current folder, but the JVM gives an empty list when it runs a module. */
    for (const char *item = entries && *entries ? entries : NULL; item;) {
        size_t length = strcspn(item, ":");

        link = insert_place(link, item, length);
        item = item[length] ? item + length + 1 : NULL;
    }
    return path;
}

void class_path_free(struct class_path *path)
{
    if (!path)
        return;
    while (path->places) {
        struct place *place = path->places;

        path->places = place->next;
        if (place->jar)
            zip_discard(place->jar);
        string_list_free(&place->versions);
        free(place->path);
        free(place);
    }
    runtime_image_close(path->image);
    pthread_mutex_destroy(&path->image_lock);
    pthread_mutex_destroy(&path->places_lock);
    free(path->java_home);
    free(path);
}

uint8_t *class_path_read_jdk(struct class_path *path, const char *name, size_t *size)
{
    pthread_mutex_lock(&path->image_lock);
    if (path->java_home) {
        path->image = runtime_image_open(path->java_home);
        free(path->java_home);
        path->java_home = NULL;
    }
    pthread_mutex_unlock(&path->image_lock);
    return path->image ? runtime_image_read(path->image, name, size) : NULL;
}

static void add_version(struct place *place, const char *entry)
{
    const char *end = strchr(entry + strlen(VERSIONS_FOLDER), '/');
    char *folder;

    if (!end)
        return;
    for (size_t i = 0; i < place->versions.count; i++)
        if (strncmp(place->versions.items[i], entry, end + 1 - entry) == 0)
            return;
    folder = memory_format("%.*s", (int)(end + 1 - entry), entry);
    string_list_add(&place->versions, folder);
    free(folder);
}

static void find_versions(struct place *place)
{
    zip_int64_t count = zip_get_num_entries(place->jar, 0);

    for (zip_int64_t i = 0; i < count; i++) {
        const char *entry = zip_get_name(place->jar, i, ZIP_FL_ENC_RAW);

        if (entry && strncmp(entry, VERSIONS_FOLDER, strlen(VERSIONS_FOLDER)) == 0)
            add_version(place, entry);
    }
}

/* The JVM searches what a manifest lists right after the jar itself. */
static void open_jar(struct place *place)
{
    struct place **link = &place->next;
    struct jar_manifest manifest;

    place->jar = zip_open(place->path, ZIP_RDONLY, NULL);
    if (!place->jar)
        return;
    place->kind = PLACE_JAR;

    jar_manifest_read(place->jar, place->path, &manifest);
    for (size_t i = 0; i < manifest.class_path.count; i++)
        link = insert_place(link, manifest.class_path.items[i], strlen(manifest.class_path.items[i]));
    if (manifest.is_multi_release)
        find_versions(place);
    jar_manifest_free(&manifest);
}

/* Manifests may list each other in a circle. */
static bool is_listed_before(const struct class_path *path, const struct place *place)
{
    for (const struct place *other = path->places; other != place; other = other->next)
        if (strcmp(other->path, place->path) == 0)
            return true;
    return false;
}

static void open_place(const struct class_path *path, struct place *place)
{
    char *real_path = realpath(place->path, NULL);
    struct stat status;

    place->kind = PLACE_SKIPPED;
    if (!real_path)
        return;
    free(place->path);
    place->path = real_path;
    if (is_listed_before(path, place) || stat(place->path, &status) != 0)
        return;
    if (S_ISDIR(status.st_mode))
        place->kind = PLACE_FOLDER;
    else if (S_ISREG(status.st_mode))
        open_jar(place);
}

/* These two return whether the place has the file. If so, `bytes` may still be NULL. */
static bool search_folder(const struct place *place, const char *file, uint8_t **bytes, size_t *size)
{
    char *path = memory_format("%s/%s", place->path, file);
    bool found = access(path, F_OK) == 0;
    struct error ignored;

    if (found)
        *bytes = input_file_read(path, size, &ignored);
    free(path);
    return found;
}

static bool search_jar(const struct place *place, const char *file, uint8_t **bytes, size_t *size)
{
    struct error ignored;
    zip_int64_t index;

    /* Which version the JVM picks depends on its options, and no answer is better than a wrong one. */
    for (size_t i = 0; i < place->versions.count; i++) {
        char *versioned = memory_format("%s%s", place->versions.items[i], file);

        index = zip_name_locate(place->jar, versioned, 0);
        free(versioned);
        if (index >= 0)
            return true;
    }
    index = zip_name_locate(place->jar, file, 0);
    if (index >= 0)
        *bytes = input_file_read_entry(place->jar, index, size, &ignored);
    return index >= 0;
}

uint8_t *class_path_read_program(struct class_path *path, const char *name, size_t *size)
{
    uint8_t *bytes = NULL;
    bool found = false;
    char *file;

    /* The name comes from a class file. No legal one has a dot, so none leads out of a folder. */
    if (strchr(name, '.'))
        return NULL;

    file = memory_format("%s.class", name);
    pthread_mutex_lock(&path->places_lock);
    for (struct place *place = path->places; place && !found; place = place->next) {
        if (place->kind == PLACE_UNOPENED)
            open_place(path, place);
        if (place->kind == PLACE_FOLDER)
            found = search_folder(place, file, &bytes, size);
        else if (place->kind == PLACE_JAR)
            found = search_jar(place, file, &bytes, size);
    }
    pthread_mutex_unlock(&path->places_lock);
    free(file);
    return bytes;
}
