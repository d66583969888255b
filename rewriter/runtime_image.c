#include "rewriter/runtime_image.h"

#include "common/memory.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* libjimage ignores the version of a module, but its interface has a place for one. */
#define MODULE_VERSION "9.0"

/* Longer paths are in no image, and libjimage copies a package's name into a buffer this long. */
enum {
    IMAGE_PATH_LIMIT = 4096 - sizeof("/packages/")
};

typedef bool resource_visitor(void *file, const char *module, const char *version, const char *package,
                              const char *name, const char *extension, void *context);

struct runtime_image {
    void *file;
    void *(*open)(const char *path, int32_t *error);
    void (*close)(void *file);
    const char *(*package_to_module)(void *file, const char *package);
    int64_t (*find)(void *file, const char *module, const char *version, const char *name, int64_t *size);
    int64_t (*get)(void *file, int64_t location, char *buffer, int64_t size);
    void (*iterate)(void *file, resource_visitor *visit, void *context);
};

struct visit {
    runtime_image_visitor *visitor;
    void *context;
};

struct size_sum {
    struct runtime_image *image;
    int64_t total;
};

static void *load_library(const char *java_home, const char *name, int flags)
{
    char *path = memory_format("%s/lib/%s", java_home, name);
    void *library = dlopen(path, RTLD_LAZY | flags);

    free(path);
    return library;
}

static bool runs_in_jvm(void)
{
    int32_t (*created_jvms)(void **jvms, int32_t capacity, int32_t *count);
    int32_t count = 0;
    void *jvm;

    /* A JVM counts as created only some way into its start-up, but by then its launcher is loaded. */
    if (dlsym(RTLD_DEFAULT, "JLI_Launch"))
        return true;
    created_jvms = dlsym(RTLD_DEFAULT, "JNI_GetCreatedJavaVMs");
    return created_jvms && created_jvms(&jvm, 1, &count) == 0 && count > 0;
}

/*
 * libjimage.so is linked against libjvm.so, which lies where the dynamic linker does not look. Loading
 * that starts no JVM. Neither is ever unloaded, because they were not written to be.
 */
static void *load_libjimage(const char *java_home, bool in_jvm)
{
    static const char *const jvms[] = {"server/libjvm.so", "client/libjvm.so", "zero/libjvm.so"};

    for (size_t i = 0; !in_jvm && i < COUNT_OF(jvms); i++)
        if (load_library(java_home, jvms[i], RTLD_GLOBAL))
            break;
    return load_library(java_home, "libjimage.so", RTLD_LOCAL);
}

static bool find_functions(struct runtime_image *image, void *library)
{
    image->open = dlsym(library, "JIMAGE_Open");
    image->close = dlsym(library, "JIMAGE_Close");
    image->package_to_module = dlsym(library, "JIMAGE_PackageToModule");
    image->find = dlsym(library, "JIMAGE_FindResource");
    image->get = dlsym(library, "JIMAGE_GetResource");
    image->iterate = dlsym(library, "JIMAGE_ResourceIterator");
    return image->open && image->close && image->package_to_module && image->find && image->get &&
           image->iterate;
}

static bool add_size(void *file, const char *module, const char *version, const char *package,
                     const char *name, const char *extension, void *context)
{
    struct size_sum *sum = context;
    char *path =
        memory_format("%s%s%s%s%s", package, *package ? "/" : "", name, *extension ? "." : "", extension);
    int64_t size;

    if (sum->image->find(file, module, version, path, &size))
        sum->total += size;
    free(path);
    return true;
}

/* The interface does not tell, but only a compressed image is smaller than what it holds. */
static bool is_compressed(struct runtime_image *image, const char *path)
{
    struct size_sum sum = {.image = image};
    struct stat status;

    image->iterate(image->file, add_size, &sum);
    return stat(path, &status) != 0 || status.st_size < sum.total;
}

struct runtime_image *runtime_image_open(const char *java_home)
{
    struct runtime_image *image = memory_new(1, sizeof(*image));
    char *path = memory_format("%s/lib/modules", java_home);
    bool in_jvm = runs_in_jvm();
    void *library = load_libjimage(java_home, in_jvm);
    int32_t error;
    bool ok = library && find_functions(image, library);

    if (ok)
        image->file = image->open(path, &error);
    /* To decompress, libjimage calls into the JVM, and crashes if none has started. */
    if (!ok || !image->file || (!in_jvm && is_compressed(image, path))) {
        runtime_image_close(image);
        image = NULL;
    }
    free(path);
    return image;
}

void runtime_image_close(struct runtime_image *image)
{
    if (image && image->file)
        image->close(image->file);
    free(image);
}

static const char *module_of(struct runtime_image *image, const char *class_name)
{
    const char *slash = strrchr(class_name, '/');
    const char *module;
    char *package;

    if (!slash || strlen(class_name) >= IMAGE_PATH_LIMIT)
        return NULL;
    package = memory_format("%.*s", (int)(slash - class_name), class_name);
    module = image->package_to_module(image->file, package);
    free(package);
    return module && *module ? module : NULL;
}

bool runtime_image_has_package_of(struct runtime_image *image, const char *class_name)
{
    return module_of(image, class_name) != NULL;
}

uint8_t *runtime_image_read(struct runtime_image *image, const char *class_name, size_t *size)
{
    const char *module = module_of(image, class_name);
    int64_t location, length;
    char *path, *bytes;

    if (!module)
        return NULL;
    path = memory_format("%s.class", class_name);
    location = image->find(image->file, module, MODULE_VERSION, path, &length);
    free(path);
    if (!location)
        return NULL;

    bytes = memory_resize(NULL, length, 1);
    image->get(image->file, location, bytes, length);
    *size = length;
    return (uint8_t *)bytes;
}

static bool visit_class(void *file, const char *module, const char *version, const char *package,
                        const char *name, const char *extension, void *context)
{
    struct visit *visit = context;

    (void)file;
    (void)version;
    if (*package && strcmp(extension, "class") == 0) {
        char *class_name = memory_format("%s/%s", package, name);

        visit->visitor(visit->context, module, class_name);
        free(class_name);
    }
    return true;
}

void runtime_image_visit(struct runtime_image *image, runtime_image_visitor *visit, void *context)
{
    image->iterate(image->file, visit_class, &(struct visit){visit, context});
}
