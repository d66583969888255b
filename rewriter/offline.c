#include "rewriter/offline.h"

#include "common/memory.h"
#include "common/names.h"
#include "common/table.h"
#include "rewriter/class_file.h"
#include "rewriter/class_shapes.h"
#include "rewriter/java_home.h"
#include "rewriter/offline_input.h"
#include "rewriter/offline_output.h"
#include "rewriter/original.h"
#include "rewriter/rules.h"
#include "rewriter/runtime_image.h"
#include "rewriter/site_table.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct job {
    struct offline_input input;
    struct offline_output *output;
    struct offline_result *result;
    struct runtime_image *jdk;
    struct rewrite_options options;
    /* For each entry that is a class, the name that it declares. Its path may say otherwise. */
    char **class_names;
    /* From the hash of a name to its place in `class_names`. */
    struct table classes;
    bool dropped_signature;
};

static uint64_t hash_name(const char *name)
{
    return XXH3_64bits(name, strlen(name));
}

static bool fail_at(const struct job *job, size_t entry, struct error *error)
{
    char *location = offline_input_locate(&job->input, entry);

    error_prefix(error, "%s", location);
    free(location);
    return false;
}

static void warn(struct job *job, const char *subject, const char *text)
{
    char *line = memory_format("%s: %s", subject, text);

    string_list_add(&job->result->warnings, line);
    free(line);
}

static void warn_at(struct job *job, size_t entry, const char *text)
{
    char *location = offline_input_locate(&job->input, entry);

    warn(job, location, text);
    free(location);
}

/* Returns the class as it was before any offline rewriting, for the caller to free. */
static uint8_t *read_class(const struct job *job, size_t entry, size_t *size, struct error *error)
{
    uint8_t *bytes = offline_input_read(&job->input, entry, size, error);
    size_t original_size;
    const uint8_t *original = bytes ? original_find(bytes, *size, &original_size) : NULL;

    if (original) {
        memmove(bytes, original, original_size);
        *size = original_size;
    }
    return bytes;
}

/* What is wrong with a malformed class is for the rewriter to say, when its turn comes. */
static char *declared_name(const uint8_t *bytes, size_t size)
{
    struct arena arena = {0};
    struct damage damage = {0};
    struct class_file file;
    char *name =
        memory_string(class_file_read(&file, (struct span){bytes, size}, &arena, &damage) ? file.name : "");

    arena_free(&arena);
    return name;
}

static bool index_class(struct job *job, size_t entry, struct error *error)
{
    size_t size;
    uint8_t *bytes = read_class(job, entry, &size, error);
    char *name = bytes ? declared_name(bytes, size) : NULL;

    free(bytes);
    if (!name)
        return fail_at(job, entry, error);
    job->class_names[entry] = name;
    if (!table_get(&job->classes, hash_name(name)))
        table_put(&job->classes, hash_name(name), &job->class_names[entry]);
    return true;
}

static bool index_classes(struct job *job, struct error *error)
{
    job->class_names = memory_new(job->input.entries.count + 1, sizeof(char *));
    for (size_t entry = 0; entry < job->input.entries.count; entry++)
        if (offline_input_is_class(&job->input, entry) && !index_class(job, entry, error))
            return false;
    return true;
}

/* The input comes first, because it may be the classes of another JDK. */
static uint8_t *find_class(void *context, uint64_t loader, const char *name, size_t *size)
{
    struct job *job = context;
    char **found = table_get(&job->classes, hash_name(name));
    struct error ignored;

    (void)loader;
    if (found && strcmp(*found, name) == 0)
        return read_class(job, found - job->class_names, size, &ignored);
    return job->jdk ? runtime_image_read(job->jdk, name, size) : NULL;
}

static void open_jdk(struct job *job, const char *java_home)
{
    char *home = java_home ? memory_string(java_home) : java_home_find();

    job->jdk = home ? runtime_image_open(home) : NULL;
    if (!job->jdk)
        warn(job, home ? home : "PATH",
             "no JDK whose classes can be read is there, so any of their fields may be taken for "
             "volatile; set JAVA_HOME");
    free(home);
}

static bool is_jdk_class(const struct job *job, const char *name)
{
    return name_starts_with(name, "java/") || name_starts_with(name, "jdk/internal/") ||
           rules_is_tool(name) || (job->jdk && runtime_image_has_package_of(job->jdk, name));
}

/* Returns what is to take the place of a class, which may be the same bytes. Takes over `bytes`. */
static uint8_t *transform(struct job *job, size_t entry, uint8_t *bytes, size_t *size, struct error *error)
{
    struct rewrite_result rewritten;
    uint8_t *output = bytes;

    job->options.is_jdk = is_jdk_class(job, job->class_names[entry]);
    if (!rewrite_class(bytes, *size, &job->options, &rewritten, error)) {
        free(bytes);
        return NULL;
    }
    for (size_t i = 0; i < rewritten.warning_count; i++)
        warn_at(job, entry, rewritten.warnings[i]);
    if (rewritten.bytes) {
        output = original_attach(rewritten.bytes, rewritten.size, bytes, *size, size, error);
        job->result->rewritten++;
        free(bytes);
    }
    rewrite_result_free(&rewritten);
    return output;
}

static bool write_class(struct job *job, size_t entry, struct error *error)
{
    size_t size;
    uint8_t *bytes = read_class(job, entry, &size, error);

    if (bytes)
        bytes = transform(job, entry, bytes, &size, error);
    if (!bytes)
        return fail_at(job, entry, error);
    job->result->classes++;
    return offline_output_replace(job->output, entry, bytes, size, error);
}

static bool is_signature(const char *name)
{
    static const char *const globs[] = {"META-INF/*.SF", "META-INF/*.RSA", "META-INF/*.DSA", "META-INF/*.EC",
                                        "META-INF/SIG-*"};

    for (size_t i = 0; i < COUNT_OF(globs); i++)
        if (fnmatch(globs[i], name, FNM_PATHNAME | FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static bool write_entry(struct job *job, size_t entry, struct error *error)
{
    const char *name = job->input.entries.items[entry];

    if (offline_input_is_class(&job->input, entry))
        return write_class(job, entry, error);
    if (offline_input_is_folder(&job->input, entry))
        return offline_output_keep(job->output, entry, error);
    if (job->input.kind == OFFLINE_JAR && is_signature(name)) {
        job->dropped_signature = true;
        return offline_output_drop(job->output, entry, error);
    }
    if (fnmatch("*.jar", name, FNM_CASEFOLD) == 0)
        warn_at(job, entry, "this jar was copied as it is; rewrite it separately");
    job->result->copied++;
    return offline_output_keep(job->output, entry, error);
}

static bool write_output(struct job *job, const char *out, struct error *error)
{
    job->output = offline_output_open(&job->input, out, error);
    if (!job->output)
        return false;
    for (size_t entry = 0; entry < job->input.entries.count; entry++)
        if (!write_entry(job, entry, error))
            return false;
    if (job->dropped_signature)
        warn(job, job->input.path,
             "its signature would no longer match, so it was dropped; sign the output again");
    job->result->sites = site_table_size(job->options.sites) - SITE_FIRST_REWRITTEN;
    return offline_output_commit(job->output, error);
}

static void job_free(struct job *job)
{
    for (size_t entry = 0; job->class_names && entry < job->input.entries.count; entry++)
        free(job->class_names[entry]);
    free(job->class_names);
    table_free(&job->classes, NULL);
    class_shapes_free(job->options.shapes);
    site_table_free(job->options.sites);
    runtime_image_close(job->jdk);
    offline_output_close(job->output);
    offline_input_close(&job->input);
}

bool offline_rewrite(const char *in, const char *out, const struct offline_options *options,
                     struct offline_result *result, struct error *error)
{
    struct job job = {.result = result};
    bool ok;

    *result = (struct offline_result){0};
    job.options = (struct rewrite_options){
        .sites = site_table_new(),
        .shapes = class_shapes_new(find_class, &job),
        .serial = options->serial,
        .watch = options->watch,
        .include = options->include,
        .exclude = options->exclude,
        .fields = options->fields,
    };
    ok = offline_input_open(&job.input, in, error) && index_classes(&job, error);
    if (ok) {
        open_jdk(&job, options->java_home);
        ok = write_output(&job, out, error);
    }
    job_free(&job);
    return ok;
}

void offline_result_free(struct offline_result *result)
{
    string_list_free(&result->warnings);
}
