/* Builds one message in the wire format of Protocol Buffers. A zeroed one is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct protobuf {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
};

/* For any field of an integer or enum type that is neither fixed nor zigzagged. */
void protobuf_number(struct protobuf *message, uint32_t field, uint64_t number);
void protobuf_fixed64(struct protobuf *message, uint32_t field, uint64_t number);
void protobuf_string(struct protobuf *message, uint32_t field, const char *text);

/* What is added between these two is a message within the message. The first gives the second's argument. */
size_t protobuf_begin(struct protobuf *message, uint32_t field);
void protobuf_end(struct protobuf *message, size_t start);

/* Writes the fields so far, and forgets them. Messages that follow each other in a file merge into one. */
void protobuf_flush(struct protobuf *message, FILE *out);
