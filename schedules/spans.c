#include "schedules/spans.h"

#include "common/memory.h"
#include "schedules/archive.h"
#include "schedules/limits.h"
#include "schedules/varint.h"

#include <stdlib.h>
#include <zstd.h>

enum {
    /* The user waits for this, and times hardly compress at any level. */
    COMPRESSION_LEVEL = 1,
    HEADER_BYTES = 2 * VARINT_MAX_BYTES,
    /* A kind, two threads and three wide numbers. */
    SPAN_BYTES = 4 * VARINT_MAX_BYTES,
    ENTRY_BYTES = HEADER_BYTES + LIMIT_SPANS * SPAN_BYTES,
};

const char *span_kind_text(enum span_kind kind)
{
    static const char *const TEXTS[SPAN_KINDS] = {
        "on a processor", "in the run queue", "in a futex wait", "parks", "waits", "sleeps"};

    return TEXTS[kind];
}

uint64_t spans_origin(const struct spans *spans)
{
    uint64_t origin = UINT64_MAX;

    for (size_t i = 0; i < spans->count; i++)
        if (spans->items[i].start < origin)
            origin = spans->items[i].start;
    return origin;
}

void spans_add(struct spans *spans, struct span span)
{
    if (spans->count == LIMIT_SPANS) {
        spans->left_out++;
        return;
    }
    spans->items = memory_grow(spans->items, &spans->capacity, spans->count + 1, sizeof span);
    spans->items[spans->count++] = span;
}

void spans_free(struct spans *spans)
{
    free(spans->items);
    *spans = (struct spans){0};
}

static uint8_t *encode(const struct spans *spans, size_t threads, uint8_t *out)
{
    uint64_t previous_end = 0;

    out = varint_put(varint_put(out, spans->left_out), spans->lost_events);
    for (size_t i = 0; i < spans->count; i++) {
        const struct span *span = &spans->items[i];

        if (span->thread >= threads)
            continue;
        out = varint_put(varint_put(out, span->kind), span->thread);
        out = varint_put(varint_put(out, zigzag(span->start + span->length - previous_end)), span->length);
        if (span->kind >= SPAN_PARK)
            out = varint_put(varint_put(out, span->events), span->waker < threads ? span->waker + 1 : 0);
        previous_end = span->start + span->length;
    }
    return out;
}

static bool store_compressed(const char *path, const uint8_t *bytes, size_t length, struct error *error)
{
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    if (!compressor)
        return error_set(error, "out of memory for compression");

    void *frame = memory_new(ZSTD_compressBound(length), 1);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, true);
    size_t size = ZSTD_compress2(compressor, frame, ZSTD_compressBound(length), bytes, length);
    bool ok = ZSTD_isError(size) ? error_set(error, "cannot compress the spans: %s", ZSTD_getErrorName(size))
                                 : archive_amend(path, ARCHIVE_SPANS, frame, size, error);
    free(frame);
    ZSTD_freeCCtx(compressor);
    return ok;
}

bool spans_store(const struct spans *spans, const char *path, const struct manifest *manifest,
                 struct error *error)
{
    uint8_t *bytes = memory_new(HEADER_BYTES + spans->count * SPAN_BYTES, 1);
    bool ok = store_compressed(path, bytes, encode(spans, manifest->thread_count, bytes) - bytes, error);

    free(bytes);
    return ok || error_prefix(error, "%s", path);
}

static bool decode(struct spans *spans, struct varint_reader in, size_t threads, struct error *error)
{
    uint64_t end = 0;

    spans->left_out = varint_get(&in);
    spans->lost_events = varint_get(&in);
    while (!in.failed && varint_left(&in)) {
        uint32_t kind = varint_get32(&in);
        struct span span = {.kind = kind, .thread = varint_get32(&in), .waker = THREAD_NONE};

        end += unzigzag(varint_get(&in));
        span.length = varint_get(&in);
        span.start = end - span.length;
        if (kind >= SPAN_PARK) {
            span.events = varint_get(&in);
            span.waker = varint_get32(&in) - 1;
        }
        if (kind >= SPAN_KINDS || span.thread >= threads || span.length > end ||
            (span.waker != THREAD_NONE && span.waker >= threads) || spans->count == LIMIT_SPANS)
            return error_set(error, "the schedule is damaged: span %zu is out of range", spans->count + 1);
        spans_add(spans, span);
    }
    return !in.failed || error_set(error, "the schedule is damaged: its spans stop short");
}

static bool decompress(struct spans *spans, const void *frame, size_t size, size_t threads,
                       struct error *error)
{
    /* Its two values for "unknown" and "not a frame" are past the limit as well. */
    unsigned long long length = ZSTD_getFrameContentSize(frame, size);
    if (length > ENTRY_BYTES)
        return error_set(error, "the schedule is damaged: its spans have no size within the limit");

    uint8_t *bytes = memory_new(length + 1, 1);
    size_t got = ZSTD_decompress(bytes, length, frame, size);
    bool ok = ZSTD_isError(got)
                  ? error_set(error, "the schedule is damaged: cannot decompress its spans: %s",
                              ZSTD_getErrorName(got))
                  : decode(spans, (struct varint_reader){.at = bytes, .end = bytes + got}, threads, error);
    free(bytes);
    return ok;
}

bool spans_load(struct spans *spans, bool *is_present, const char *path, const struct manifest *manifest,
                struct error *error)
{
    struct archive_reader *archive = archive_open(path, error);
    char *frame = NULL;
    size_t size;

    *spans = (struct spans){0};
    *is_present = archive && archive_has_entry(archive, ARCHIVE_SPANS);
    bool ok = archive != NULL;
    if (*is_present)
        ok = (frame = archive_read_entry(archive, ARCHIVE_SPANS, ZSTD_compressBound(ENTRY_BYTES), &size,
                                         error)) &&
             decompress(spans, frame, size, manifest->thread_count, error);
    free(frame);
    archive_close(archive);
    return ok || error_prefix(error, "%s", path);
}
