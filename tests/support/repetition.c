#include "support/repetition.h"

#include "support/allocator.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH_ROWS = 1024, SPARE_ROOM = 128 };

static void put_byte(savekit_bytes *out, uint32_t byte) {
    out->data[out->size++] = (char)(byte & 0xFF);
}

static void put_varint(savekit_bytes *out, size_t value) {
    for (; value > 0x7F; value >>= 7) {
        put_byte(out, (uint32_t)value | 0x80);
    }
    put_byte(out, (uint32_t)value);
}

static void put_raw(savekit_bytes *out, const char *bytes, size_t size) {
    memcpy(out->data + out->size, bytes, size);
    out->size += size;
}

#define PUT_LITERAL(out, literal) put_raw(out, literal, sizeof(literal) - 1)

/* Its length, then "0.000...". */
static void put_long_text(savekit_bytes *out, size_t length) {
    put_varint(out, length);
    for (size_t i = 0; i < length; i++) {
        put_byte(out, i == 1 ? '.' : '0');
    }
}

/* Node 2, and node 3 if it needs one. */
static void put_element_nodes(savekit_bytes *schema, repeated what, size_t length) {
    if (what == REPEATED_NAME) {
        PUT_LITERAL(schema, "\4\1");
        put_long_text(schema, length);
    } else if (what == REPEATED_KEY) {
        PUT_LITERAL(schema, "\10\0\1");
        put_long_text(schema, length);
        PUT_LITERAL(schema, "\3\0\0\0");
    } else if (what == REPEATED_VARIANTS) {
        PUT_LITERAL(schema, "\10\0\2\4kind\3\10\0\1x\3\0");
        put_long_text(schema, length); /* As a count and tags, of which no row has any. */
        PUT_LITERAL(schema, "\2\1");
    } else if (what == REPEATED_DOUBLE) {
        PUT_LITERAL(schema, "\3\10");
    } else {
        PUT_LITERAL(schema, "\6");
    }
}

savekit_bytes repeating_stream(const char *key, repeated what, size_t length, uint32_t count) {
    size_t room = strlen(key) + length + SPARE_ROOM;
    savekit_bytes schema = {must_allocate(room, 1), 0};
    PUT_LITERAL(&schema, "\7version\10\0\1");
    put_varint(&schema, strlen(key));
    put_raw(&schema, key, strlen(key));
    PUT_LITERAL(&schema, "\1\0\0\11\2\0\0");
    put_element_nodes(&schema, what, length);

    /* A column of zeros is one zero byte. */
    size_t batches = ((size_t)count + BATCH_ROWS - 1) / BATCH_ROWS;
    size_t columns = what == REPEATED_DOUBLE ? 2 * batches : batches;
    savekit_bytes stream = {must_allocate(room + columns, 1), 0};
    put_varint(&stream, schema.size);
    put_raw(&stream, schema.data, schema.size);
    put_byte(&stream, 0x1F); /* The list's length, as four planes of one byte. */
    for (int plane = 0; plane < 4; plane++) {
        put_byte(&stream, count >> 8 * plane);
    }
    stream.size += columns;
    free(schema.data);
    return stream;
}
