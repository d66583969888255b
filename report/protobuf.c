#include "report/protobuf.h"

#include "common/memory.h"
#include "schedules/varint.h"

#include <endian.h>

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_LENGTH = 2,
};

enum {
    WIRE_TYPE_BITS = 3
};

static void insert(struct protobuf *message, size_t at, const void *bytes, size_t size)
{
    message->bytes = memory_grow(message->bytes, &message->capacity, message->size + size, 1);
    memmove(message->bytes + at + size, message->bytes + at, message->size - at);
    memcpy(message->bytes + at, bytes, size);
    message->size += size;
}

static void insert_varint(struct protobuf *message, size_t at, uint64_t number)
{
    uint8_t bytes[VARINT_MAX_BYTES];

    insert(message, at, bytes, (size_t)(varint_put(bytes, number) - bytes));
}

static void put_tag(struct protobuf *message, uint32_t field, enum wire_type type)
{
    insert_varint(message, message->size, field << WIRE_TYPE_BITS | type);
}

void protobuf_number(struct protobuf *message, uint32_t field, uint64_t number)
{
    put_tag(message, field, WIRE_VARINT);
    insert_varint(message, message->size, number);
}

void protobuf_fixed64(struct protobuf *message, uint32_t field, uint64_t number)
{
    uint64_t little = htole64(number);

    put_tag(message, field, WIRE_FIXED64);
    insert(message, message->size, &little, sizeof little);
}

void protobuf_string(struct protobuf *message, uint32_t field, const char *text)
{
    size_t start = protobuf_begin(message, field);

    insert(message, start, text, strlen(text));
    protobuf_end(message, start);
}

size_t protobuf_begin(struct protobuf *message, uint32_t field)
{
    put_tag(message, field, WIRE_LENGTH);
    return message->size;
}

void protobuf_end(struct protobuf *message, size_t start)
{
    insert_varint(message, start, message->size - start);
}

void protobuf_flush(struct protobuf *message, FILE *out)
{
    fwrite(message->bytes, 1, message->size, out);
    message->size = 0;
}
