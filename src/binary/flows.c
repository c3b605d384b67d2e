#include "binary/flows.h"

/* A block is ended at about this size, which keeps it in the processor's cache. */
enum { PACKED_TARGET = 128 * 1024, RAW_TARGET = 256 * 1024 };

bool svk_outflow_flush(svk_outflow *out) {
    svk_block block = {out->packed.data, out->raw.data, out->packed.size, out->raw.size};
    out->packed.size = out->raw.size = 0;
    return !(block.packed_size + block.raw_size) || out->sink->put(out->sink, &block, out->result);
}

void svk_outflow_free(svk_outflow *out) {
    svk_buffer_free(out->env, &out->packed);
    svk_buffer_free(out->env, &out->raw);
}

static bool grow_section(const svk_outflow *out, svk_buffer *section, size_t more, size_t target) {
    size_t wanted = section->size + more <= 2000 ? 2000 : target;
    bool has_room = section->data && section->capacity >= wanted + SVK_OUTFLOW_SLACK;
    if (!has_room &&
        !svk_buffer_grow(out->env, section, wanted + SVK_OUTFLOW_SLACK - section->size)) {
        return svk_no_memory(out->result);
    }
    return true;
}

bool svk_outflow_grow(svk_outflow *out, size_t packed, size_t raw) {
    bool full = out->packed.size + packed > PACKED_TARGET || out->raw.size + raw > RAW_TARGET;
    return (!full || svk_outflow_flush(out)) &&
           grow_section(out, &out->packed, packed, PACKED_TARGET) &&
           grow_section(out, &out->raw, raw, RAW_TARGET);
}

bool svk_put_varint(svk_outflow *out, uint64_t value) {
    if (!svk_outflow_room(out, SVK_VARINT_MAX, 0)) {
        return false;
    }
    char *end = svk_write_varint(out->packed.data + out->packed.size, value);
    out->packed.size = (size_t)(end - out->packed.data);
    return true;
}

bool svk_put_bytes(svk_outflow *out, const void *data, size_t size, bool raw) {
    svk_buffer *section = raw ? &out->raw : &out->packed;
    size_t target = raw ? RAW_TARGET : PACKED_TARGET;
    for (const char *from = data; size;) {
        size_t piece = svk_min(size, section->size < target ? target - section->size : target);
        if (!svk_outflow_room(out, raw ? 0 : piece, raw ? piece : 0)) {
            return false;
        }
        memcpy(section->data + section->size, from, piece);
        section->size += piece;
        from += piece;
        size -= piece;
    }
    return true;
}

void svk_inflow_start(svk_inflow *in, svk_block_source *source, savekit_result *result) {
    const char *nothing = "";
    *in = (svk_inflow){nothing, nothing, nothing, nothing, 0, source, result};
}

static int next_block(svk_inflow *in) {
    svk_block block;
    if (in->packed != in->packed_end || in->raw != in->raw_end) {
        (void)svk_malformed(in);
        return -1;
    }
    int more = in->source->get(in->source, &block, in->result);
    if (more > 0) {
        in->packed = block.packed;
        in->packed_end = block.packed + block.packed_size;
        in->raw = block.raw;
        in->raw_end = block.raw + block.raw_size;
        in->taken += block.packed_size + block.raw_size;
    }
    return more;
}

bool svk_inflow_advance(svk_inflow *in, bool raw) {
    int more = next_block(in);
    if (more == 0 || (more > 0 && (raw ? in->raw == in->raw_end : in->packed == in->packed_end))) {
        return svk_malformed(in);
    }
    return more > 0;
}

bool svk_inflow_finish(svk_inflow *in) {
    int more = next_block(in);
    if (more > 0) {
        return svk_malformed(in);
    }
    return more == 0;
}

bool svk_get_varint(svk_inflow *in, uint64_t *value) {
    *value = 0;
    if (!svk_inflow_need(in, false)) {
        return false;
    }
    if (!svk_read_varint(&in->packed, in->packed_end, value)) {
        return svk_malformed(in);
    }
    return true;
}

bool svk_get_piece(svk_inflow *in, uint64_t size, bool raw, svk_text *piece) {
    if (!svk_inflow_need(in, raw)) {
        return false;
    }
    const char **from = raw ? &in->raw : &in->packed;
    size_t left = (size_t)((raw ? in->raw_end : in->packed_end) - *from);
    *piece = (svk_text){*from, size < left ? (size_t)size : left};
    *from += piece->length;
    return true;
}

bool svk_get_bytes(svk_inflow *in, void *data, size_t size, bool raw) {
    for (char *to = data; size;) {
        svk_text piece;
        if (!svk_get_piece(in, size, raw, &piece)) {
            return false;
        }
        svk_will_write(to, piece.length);
        memcpy(to, piece.data, piece.length);
        to += piece.length;
        size -= piece.length;
    }
    return true;
}

bool svk_get_buffer(svk_inflow *in, const svk_env *env, svk_buffer *buffer, uint64_t size) {
    buffer->size = 0;
    do {
        size_t piece = size < PACKED_TARGET ? (size_t)size : PACKED_TARGET;
        if (!svk_buffer_reserve(env, buffer, piece)) {
            return svk_no_memory(in->result);
        }
        if (!svk_get_bytes(in, buffer->data + buffer->size, piece, false)) {
            return false;
        }
        buffer->size += piece;
        size -= piece;
    } while (size);
    return true;
}
