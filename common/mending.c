#include "common/mending.h"

#include <stdio.h>
#include <string.h>

static void set_name(char name[MENDING_NAME_SIZE], const char *text)
{
    snprintf(name, MENDING_NAME_SIZE, "%s", text);
}

/* The JVM may have died halfway through writing it. */
static const char *get_name(const char name[MENDING_NAME_SIZE])
{
    return memchr(name, '\0', MENDING_NAME_SIZE) ? name : "";
}

void flat_site_set(struct flat_site *flat, const struct site *site)
{
    *flat = (struct flat_site){
        .kind = site->kind, .hash = site->hash, .line = site->line, .is_static = site->is_static};
    set_name(flat->class_name, site->class_name);
    set_name(flat->method_name, site->method_name);
    set_name(flat->source_file, site->source_file);
    set_name(flat->owner, site->owner);
    set_name(flat->member, site->member);
    set_name(flat->descriptor, site->descriptor);
}

struct site flat_site_get(const struct flat_site *flat)
{
    return (struct site){
        .kind = flat->kind,
        .hash = flat->hash,
        .line = flat->line,
        .class_name = get_name(flat->class_name),
        .method_name = get_name(flat->method_name),
        .source_file = get_name(flat->source_file),
        .owner = get_name(flat->owner),
        .member = get_name(flat->member),
        .descriptor = get_name(flat->descriptor),
        .is_static = flat->is_static,
    };
}
