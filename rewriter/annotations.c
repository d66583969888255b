#include "rewriter/annotations.h"

#include "common/names.h"

/* Far beyond what source code nests, and far within the stack of a thread that is loading a class. */
enum {
    MAX_NESTING = 128
};

enum element_tag {
    ELEMENT_ENUM = 'e',
    ELEMENT_ANNOTATION = '@',
    ELEMENT_ARRAY = '[',
};

/* The tags of the values that consist of one constant's index. */
static const char constant_tags[] = "BCDFIJSZsc";

static void skip_annotation(struct reader *reader, unsigned depth);

static void skip_value(struct reader *reader, unsigned depth)
{
    uint8_t tag = reader_u1(reader);

    if (tag == ELEMENT_ENUM) {
        reader_take(reader, 2 * sizeof(uint16_t));
    } else if (tag == ELEMENT_ANNOTATION && depth < MAX_NESTING) {
        skip_annotation(reader, depth + 1);
    } else if (tag == ELEMENT_ARRAY && depth < MAX_NESTING) {
        for (unsigned count = reader_u2(reader); count && !reader->failed; count--)
            skip_value(reader, depth + 1);
    } else if (tag && strchr(constant_tags, tag)) {
        reader_u2(reader);
    } else {
        reader->failed = true;
    }
}

static void skip_annotation(struct reader *reader, unsigned depth)
{
    reader_u2(reader);
    for (unsigned pairs = reader_u2(reader); pairs && !reader->failed; pairs--) {
        reader_u2(reader);
        skip_value(reader, depth);
    }
}

void annotation_skip(struct reader *reader)
{
    skip_annotation(reader, 0);
}

/* Steps over one annotation, and tells whether it is the mark of an intrinsic. */
static bool read_is_intrinsic(struct reader *reader, struct constant_pool *pool)
{
    struct reader head = *reader;

    annotation_skip(reader);
    if (reader->failed)
        return damage_note(pool->damage, "an annotation is malformed");

    const char *type = pool_text(pool, reader_u2(&head));
    return name_equals(type, "Ljdk/internal/vm/annotation/IntrinsicCandidate;") ||
           name_equals(type, "Ljdk/internal/HotSpotIntrinsicCandidate;");
}

bool annotations_mark_intrinsic(const struct class_member *method, struct constant_pool *pool)
{
    struct span body;

    if (!attribute_find(method->attributes, pool, ANNOTATIONS_ATTRIBUTE, &body))
        return false;

    struct reader reader = reader_of(body);
    for (unsigned count = reader_u2(&reader); count && !reader.failed; count--)
        if (read_is_intrinsic(&reader, pool))
            return true;
    return false;
}

struct span annotations_without_intrinsic(struct span body, struct constant_pool *pool)
{
    struct reader reader = reader_of(body);
    struct writer out = {.arena = pool->arena};
    unsigned kept = 0;

    writer_u2(&out, 0);
    for (unsigned count = reader_u2(&reader); count && !reader.failed; count--) {
        const uint8_t *start = reader.next;
        if (!read_is_intrinsic(&reader, pool)) {
            writer_span(&out, reader_since(&reader, start));
            kept++;
        }
    }
    writer_patch_u2(&out, 0, kept);
    return writer_since(&out, 0);
}
