#include "rewriter/constant_hash.h"

#include "common/names.h"
#include "common/random.h"

#include <xxhash.h>

#define LAMBDA_PREFIX "lambda$"

/* Dynamic constants may nest, and in a malformed class they may form a cycle. */
enum {
    DEPTH_LIMIT = 16
};

struct constant_hashes {
    struct constant_pool *pool;
    /* By constant, or 0. */
    uint64_t *known;
    /* Each is a method handle, a count, and so many arguments. */
    struct span *bootstraps;
    uint16_t bootstrap_count;
    unsigned depth;
};

struct constant_hashes *constant_hashes_new(struct class_file *file)
{
    struct arena *arena = file->pool.arena;
    struct constant_hashes *hashes = arena_new(arena, 1, sizeof *hashes);
    struct span body;

    hashes->pool = &file->pool;
    hashes->known = arena_new(arena, file->pool.original_count, sizeof *hashes->known);
    if (!attribute_find(file->attributes, &file->pool, "BootstrapMethods", &body))
        return hashes;

    struct reader reader = reader_of(body);
    hashes->bootstrap_count = reader_u2(&reader);
    hashes->bootstraps = arena_new(arena, hashes->bootstrap_count, sizeof *hashes->bootstraps);
    for (unsigned i = 0; i < hashes->bootstrap_count && !reader.failed; i++) {
        const uint8_t *start = reader.next;

        reader_u2(&reader);
        reader_take(&reader, reader_u2(&reader) * sizeof(uint16_t));
        if (!reader.failed)
            hashes->bootstraps[i] = reader_since(&reader, start);
    }
    return hashes;
}

static uint64_t hash_bootstrap(struct constant_hashes *hashes, uint16_t index)
{
    if (index >= hashes->bootstrap_count)
        return 0;
    struct reader reader = reader_of(hashes->bootstraps[index]);
    uint64_t hash = constant_hash(hashes, reader_u2(&reader));

    for (unsigned count = reader_u2(&reader); count; count--)
        hash = random_mix(hash, constant_hash(hashes, reader_u2(&reader)));
    return hash;
}

static uint64_t hash_text(struct span text)
{
    if (text.size > strlen(LAMBDA_PREFIX) && memcmp(text.bytes, LAMBDA_PREFIX, strlen(LAMBDA_PREFIX)) == 0)
        text.size = (size_t)((const uint8_t *)memrchr(text.bytes, '$', text.size) - text.bytes);
    return XXH3_64bits(text.bytes, text.size);
}

static uint64_t hash_contents(struct constant_hashes *hashes, struct constant_view constant)
{
    switch (constant.tag) {
    case CONSTANT_UTF8:
        return hash_text(constant.bytes);
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE:
        return XXH3_64bits(constant.bytes.bytes, constant.bytes.size);
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT:
        return random_mix(constant.first, constant.second);
    case CONSTANT_METHOD_HANDLE:
        return random_mix(constant.first, constant_hash(hashes, constant.second));
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC:
        return random_mix(hash_bootstrap(hashes, constant.first), constant_hash(hashes, constant.second));
    default:
        return random_mix(constant_hash(hashes, constant.first), constant_hash(hashes, constant.second));
    }
}

uint64_t constant_hash(struct constant_hashes *hashes, uint16_t index)
{
    if (!index || index >= hashes->pool->original_count || hashes->depth == DEPTH_LIMIT)
        return 0;
    if (!hashes->known[index]) {
        struct constant_view constant = pool_view(hashes->pool, index);

        hashes->depth++;
        hashes->known[index] = random_mix(hash_contents(hashes, constant), constant.tag) | 1;
        hashes->depth--;
    }
    return hashes->known[index];
}

uint64_t constant_hash_of_name(struct constant_hashes *hashes, uint16_t index)
{
    uint8_t tag = pool_view(hashes->pool, index).tag;
    bool is_name = tag == CONSTANT_CLASS || (tag >= CONSTANT_FIELD && tag <= CONSTANT_INTERFACE_METHOD);

    return is_name ? constant_hash(hashes, index) : tag;
}
