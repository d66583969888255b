#include "rewriter/class_shapes.h"

#include "common/memory.h"
#include "common/names.h"
#include "rewriter/class_file.h"
#include "rewriter/rules.h"

#include <pthread.h>
#include <stdlib.h>

/* The JDK's classes are filed under this too, where every loader finds them. */
#define ANY_LOADER UINT64_MAX

enum {
    FIRST_BUCKET_COUNT = 1024,
    /* Ends the search of a hierarchy that is circular, which the JVM will refuse to load. */
    MAX_SUPERTYPES = 1024,
};

struct field_shape {
    uint32_t name_hash;
    uint16_t flags;
    const char *name;
    const char *descriptor;
};

/* Never changed or freed while the table lives, so it can be read without the lock. */
struct class_shape {
    const char *name;
    const char *super_name;
    const char **interfaces;
    struct field_shape *fields;
    uint16_t interface_count;
    uint16_t field_count;
};

struct entry {
    struct entry *next;
    uint32_t hash;
    uint64_t loader;
    const char *name;
    /* NULL if the source does not have the class. */
    const struct class_shape *shape;
    /* This loader has defined the class, as one of the program's. */
    bool is_program;
};

struct class_shapes {
    class_source_fn *source;
    void *context;
    /* Guards what follows. It is never held while the source runs. */
    pthread_mutex_t lock;
    struct arena arena;
    struct entry **buckets;
    size_t bucket_count;
    size_t entry_count;
};

struct class_shapes *class_shapes_new(class_source_fn *source, void *context)
{
    struct class_shapes *shapes = memory_new(1, sizeof *shapes);

    shapes->source = source;
    shapes->context = context;
    pthread_mutex_init(&shapes->lock, NULL);
    shapes->bucket_count = FIRST_BUCKET_COUNT;
    shapes->buckets = memory_new(shapes->bucket_count, sizeof *shapes->buckets);
    return shapes;
}

void class_shapes_free(struct class_shapes *shapes)
{
    if (!shapes)
        return;
    pthread_mutex_destroy(&shapes->lock);
    arena_free(&shapes->arena);
    free(shapes->buckets);
    free(shapes);
}

static const char *keep(struct class_shapes *shapes, const char *text)
{
    return text ? arena_text(&shapes->arena, text, strlen(text)) : NULL;
}

static uint32_t hash_key(uint64_t loader, const char *name)
{
    return name_hash(NAME_HASH_SEED ^ (uint32_t)(loader ^ loader >> 32), name);
}

static struct entry *find_entry(const struct class_shapes *shapes, uint64_t loader, const char *name)
{
    uint32_t hash = hash_key(loader, name);
    struct entry *entry = shapes->buckets[hash % shapes->bucket_count];

    while (entry && !(entry->hash == hash && entry->loader == loader && name_equals(entry->name, name)))
        entry = entry->next;
    return entry;
}

static void link_entry(struct class_shapes *shapes, struct entry *entry)
{
    struct entry **bucket = &shapes->buckets[entry->hash % shapes->bucket_count];

    entry->next = *bucket;
    *bucket = entry;
}

static void grow_buckets(struct class_shapes *shapes)
{
    struct entry **old = shapes->buckets;
    size_t old_count = shapes->bucket_count;

    shapes->bucket_count *= 2;
    shapes->buckets = memory_new(shapes->bucket_count, sizeof *shapes->buckets);
    for (size_t i = 0; i < old_count; i++) {
        for (struct entry *entry = old[i], *next; entry; entry = next) {
            next = entry->next;
            link_entry(shapes, entry);
        }
    }
    free(old);
}

static struct entry *find_or_add_entry(struct class_shapes *shapes, uint64_t loader, const char *name)
{
    struct entry *entry = find_entry(shapes, loader, name);

    if (entry)
        return entry;
    if (++shapes->entry_count > shapes->bucket_count)
        grow_buckets(shapes);
    entry = arena_take(&shapes->arena, sizeof *entry);
    *entry = (struct entry){.hash = hash_key(loader, name), .loader = loader, .name = keep(shapes, name)};
    link_entry(shapes, entry);
    return entry;
}

static const struct class_shape *make_shape(struct class_shapes *shapes, const char *name,
                                            const struct class_file *file)
{
    struct class_shape *shape = arena_take(&shapes->arena, sizeof *shape);

    *shape = (struct class_shape){
        .name = name,
        .super_name = keep(shapes, file->super_name),
        .interfaces = arena_take(&shapes->arena, file->interface_count * sizeof *shape->interfaces),
        .fields = arena_take(&shapes->arena, file->fields.count * sizeof *shape->fields),
        .interface_count = file->interface_count,
        .field_count = file->fields.count,
    };
    for (unsigned i = 0; i < shape->interface_count; i++)
        shape->interfaces[i] = keep(shapes, file->interfaces[i]);
    for (unsigned i = 0; i < shape->field_count; i++) {
        const struct class_member *field = &file->fields.items[i];
        shape->fields[i] = (struct field_shape){name_hash(NAME_HASH_SEED, field->name), field->flags,
                                                keep(shapes, field->name), keep(shapes, field->descriptor)};
    }
    return shape;
}

static bool has_shape(const struct class_file *file, const struct class_shape *shape)
{
    if (shape->interface_count != file->interface_count || shape->field_count != file->fields.count ||
        !name_equals(shape->super_name ? shape->super_name : "", file->super_name ? file->super_name : ""))
        return false;
    for (unsigned i = 0; i < shape->interface_count; i++)
        if (!name_equals(shape->interfaces[i], file->interfaces[i]))
            return false;
    for (unsigned i = 0; i < shape->field_count; i++) {
        const struct class_member *field = &file->fields.items[i];
        if (shape->fields[i].flags != field->flags || !name_equals(shape->fields[i].name, field->name) ||
            !name_equals(shape->fields[i].descriptor, field->descriptor))
            return false;
    }
    return true;
}

/* Only the JDK may define a class in java/, so all loaders share one shape for it. */
static uint64_t key_loader(uint64_t loader, const char *name)
{
    return name_starts_with(name, "java/") ? ANY_LOADER : loader;
}

const struct class_shape *class_shapes_add(struct class_shapes *shapes, uint64_t loader,
                                           const struct class_file *file, bool is_jdk)
{
    pthread_mutex_lock(&shapes->lock);
    struct entry *entry = find_or_add_entry(shapes, key_loader(loader, file->name), file->name);
    if (!entry->shape || !has_shape(file, entry->shape))
        entry->shape = make_shape(shapes, entry->name, file);

    const struct class_shape *shape = entry->shape;
    entry->is_program = !is_jdk;
    if (is_jdk)
        find_or_add_entry(shapes, ANY_LOADER, file->name)->shape = shape;
    pthread_mutex_unlock(&shapes->lock);
    return shape;
}

bool class_shapes_is_jdk(struct class_shapes *shapes, uint64_t loader, const char *name)
{
    if (name_starts_with(name, "java/") || name_starts_with(name, "jdk/") || name_starts_with(name, "sun/") ||
        rules_is_tool(name))
        return true;

    pthread_mutex_lock(&shapes->lock);
    const struct entry *own = find_entry(shapes, loader, name);
    bool is_jdk = !(own && own->is_program) && find_entry(shapes, ANY_LOADER, name);
    pthread_mutex_unlock(&shapes->lock);
    return is_jdk;
}

/* Asks the source, and remembers its answer even if that is "no". */
static const struct class_shape *fetch_shape(struct class_shapes *shapes, uint64_t loader, const char *name)
{
    size_t size = 0;
    uint8_t *bytes = shapes->source ? shapes->source(shapes->context, loader, name, &size) : NULL;
    struct arena arena = {0};
    struct damage damage = {0};
    struct class_file file;
    bool is_usable = bytes && class_file_read(&file, (struct span){bytes, size}, &arena, &damage) &&
                     name_equals(file.name, name);

    pthread_mutex_lock(&shapes->lock);
    struct entry *entry = find_or_add_entry(shapes, key_loader(loader, name), name);
    if (!entry->shape && is_usable)
        entry->shape = make_shape(shapes, entry->name, &file);
    const struct class_shape *shape = entry->shape;
    pthread_mutex_unlock(&shapes->lock);

    arena_free(&arena);
    free(bytes);
    return shape;
}

static const struct class_shape *find_shape(struct class_shapes *shapes, uint64_t loader, const char *name)
{
    pthread_mutex_lock(&shapes->lock);
    const struct entry *entry = find_entry(shapes, key_loader(loader, name), name);
    const struct class_shape *shape = entry ? entry->shape : NULL;
    pthread_mutex_unlock(&shapes->lock);

    if (!entry)
        shape = fetch_shape(shapes, loader, name);
    if (shape)
        return shape;

    pthread_mutex_lock(&shapes->lock);
    entry = find_entry(shapes, ANY_LOADER, name);
    shape = entry ? entry->shape : NULL;
    pthread_mutex_unlock(&shapes->lock);
    return shape;
}

struct field_search {
    struct class_shapes *shapes;
    uint64_t loader;
    const struct member_ref *field;
    uint32_t name_hash;
    bool is_static;
    unsigned visited;
    struct resolved_field *found;
};

static bool search_class(struct field_search *search, const struct class_shape *shape);

static bool search_named(struct field_search *search, const char *name)
{
    return name && ++search->visited <= MAX_SUPERTYPES &&
           search_class(search, find_shape(search->shapes, search->loader, name));
}

static bool search_class(struct field_search *search, const struct class_shape *shape)
{
    if (!shape)
        return false;
    for (unsigned i = 0; i < shape->field_count; i++) {
        const struct field_shape *field = &shape->fields[i];
        if (field->name_hash == search->name_hash && name_equals(field->name, search->field->name) &&
            name_equals(field->descriptor, search->field->descriptor)) {
            *search->found = (struct resolved_field){shape->name, field->flags};
            return true;
        }
    }
    /* Interfaces have only static fields, so other searches need not read them. */
    for (unsigned i = 0; search->is_static && i < shape->interface_count; i++)
        if (search_named(search, shape->interfaces[i]))
            return true;
    return search_named(search, shape->super_name);
}

bool class_shapes_resolve_field(struct class_shapes *shapes, uint64_t loader, const struct class_shape *user,
                                const struct member_ref *field, bool is_static, struct resolved_field *found)
{
    struct field_search search = {shapes,    loader, field, name_hash(NAME_HASH_SEED, field->name),
                                  is_static, 0,      found};

    /* Hidden classes share names, so the table's entry for this one may be another's by now. */
    if (name_equals(field->owner, user->name))
        return search_class(&search, user);
    return search_named(&search, field->owner);
}
