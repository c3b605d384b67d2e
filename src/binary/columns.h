/* The stream within the blocks: counts, runs of bytes, and columns of numbers. */
#ifndef SVK_COLUMNS_H
#define SVK_COLUMNS_H

#include "base/result.h"
#include "binary/blocks.h"

/* The most rows in a column. */
#define SVK_ROWS 1024

/* One 32-bit half of a column's values, with slack for whole vectors. */
typedef struct svk_lanes {
    uint32_t values[SVK_ROWS + 16];
} svk_lanes;

typedef struct svk_outflow {
    svk_buffer packed, raw;
    const svk_env *env;
    svk_block_sink *sink;
    savekit_result *result;
} svk_outflow;

/* Ends the block, if it has anything in it. */
bool svk_outflow_flush(svk_outflow *out);
void svk_outflow_free(svk_outflow *out);

bool svk_put_varint(svk_outflow *out, uint64_t value);
bool svk_put_bytes(svk_outflow *out, const void *data, size_t size, bool raw);

/* `count` values, from 1, that fit in `width` bytes, from 1 to 4. `real` says that they are part
 * of floating-point numbers. */
bool svk_put_column(svk_outflow *out, svk_lanes *column, size_t count, size_t width, bool real);

typedef struct svk_inflow {
    const char *packed, *packed_end, *raw, *raw_end;
    uint64_t taken; /* The bytes of every block so far. */
    svk_block_source *source;
    savekit_result *result;
} svk_inflow;

SVK_INLINE uint64_t svk_inflow_position(const svk_inflow *in) {
    return in->taken - (uint64_t)(in->packed_end - in->packed) - (uint64_t)(in->raw_end - in->raw);
}

void svk_inflow_start(svk_inflow *in, svk_block_source *source, savekit_result *result);

/* Checks that nothing is left. */
bool svk_inflow_finish(svk_inflow *in);

#define svk_malformed(in) \
    svk_fail((in)->result, SAVEKIT_DAMAGED, "its data does not follow its schema")

bool svk_get_varint(svk_inflow *in, uint64_t *value);
bool svk_get_bytes(svk_inflow *in, void *data, size_t size, bool raw);
/* Replaces the buffer's bytes. It grows only as they turn up. */
bool svk_get_buffer(svk_inflow *in, const svk_env *env, svk_buffer *buffer, uint64_t size);
bool svk_get_column(svk_inflow *in, svk_lanes *column, size_t count, size_t width);

/* Small numbers of either sign become small unsigned ones, and back. */
SVK_INLINE uint32_t svk_zigzag32(uint32_t value) {
    return value << 1 ^ (0 - (value >> 31));
}

SVK_INLINE uint32_t svk_unzigzag32(uint32_t value) {
    return value >> 1 ^ (0 - (value & 1));
}

SVK_INLINE uint64_t svk_zigzag64(uint64_t value) {
    return value << 1 ^ (0 - (value >> 63));
}

SVK_INLINE uint64_t svk_unzigzag64(uint64_t value) {
    return value >> 1 ^ (0 - (value & 1));
}

/* Whether any value is outside low..high, in wrapping arithmetic. */
SVK_INLINE bool svk_any_outside(const svk_lanes *column, size_t count, uint32_t low,
                                uint32_t high) {
    uint32_t outside = 0;
    for (size_t i = 0; i < count; i++) {
        outside |= column->values[i] - low > high - low;
    }
    return outside;
}

#endif
