/* The stream within the blocks: counts and runs of bytes. Each block has two sections, of which
 * only the packed one is compressed. A count or a column never crosses from one block to the next.
 */
#ifndef SVK_FLOWS_H
#define SVK_FLOWS_H

#include "base/index.h"
#include "base/result.h"
#include "binary/blocks.h"

typedef struct svk_outflow {
    svk_buffer packed, raw;
    const svk_env *env;
    svk_block_sink *sink;
    savekit_result *result;
} svk_outflow;

/* Ends the block, if it has anything in it. */
bool svk_outflow_flush(svk_outflow *out);
void svk_outflow_free(svk_outflow *out);

/* This many bytes may be written past the room that was asked for. */
enum { SVK_OUTFLOW_SLACK = 32 };

bool svk_outflow_grow(svk_outflow *out, size_t packed, size_t raw);

/* Makes room for an item that must lie within one block. */
SVK_INLINE bool svk_outflow_room(svk_outflow *out, size_t packed, size_t raw) {
    return (out->packed.size + packed + SVK_OUTFLOW_SLACK <= out->packed.capacity &&
            out->raw.size + raw + SVK_OUTFLOW_SLACK <= out->raw.capacity) ||
           svk_outflow_grow(out, packed, raw);
}

bool svk_put_varint(svk_outflow *out, uint64_t value);
bool svk_put_bytes(svk_outflow *out, const void *data, size_t size, bool raw);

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

bool svk_inflow_advance(svk_inflow *in, bool raw);

/* Moves on to the next block if this section has no more. */
SVK_INLINE bool svk_inflow_need(svk_inflow *in, bool raw) {
    return (raw ? in->raw < in->raw_end : in->packed < in->packed_end) ||
           svk_inflow_advance(in, raw);
}

/* Checks that nothing is left. */
bool svk_inflow_finish(svk_inflow *in);

#define svk_malformed(in) \
    svk_fail((in)->result, SAVEKIT_DAMAGED, "its data does not follow its schema")

bool svk_get_varint(svk_inflow *in, uint64_t *value);
/* As many of the next `size` bytes as one block has, in place. */
bool svk_get_piece(svk_inflow *in, uint64_t size, bool raw, svk_text *piece);
bool svk_get_bytes(svk_inflow *in, void *data, size_t size, bool raw);
/* Replaces the buffer's bytes. It grows only as they turn up. */
bool svk_get_buffer(svk_inflow *in, const svk_env *env, svk_buffer *buffer, uint64_t size);

#endif
