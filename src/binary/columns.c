#include "binary/columns.h"

/* How one byte of every value in a column is stored. */
enum { PLANE_ZERO, PLANE_SAME, PLANE_PACKED, PLANE_RAW };

/* A block is ended at about this size, which keeps it in the processor's cache. */
enum { PACKED_TARGET = 128 * 1024, RAW_TARGET = 256 * 1024, VECTOR_SLACK = 32 };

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
    return (section->data && section->capacity >= wanted + VECTOR_SLACK) ||
           svk_buffer_grow(out->env, section, wanted + VECTOR_SLACK - section->size) ||
           svk_no_memory(out->result);
}

/* Makes room for an item that must lie within one block. */
SVK_INLINE bool make_room(svk_outflow *out, size_t packed, size_t raw) {
    if (SVK_LIKELY(out->packed.size + packed + VECTOR_SLACK <= out->packed.capacity &&
                   out->raw.size + raw + VECTOR_SLACK <= out->raw.capacity)) {
        return true;
    }
    bool full = out->packed.size + packed > PACKED_TARGET || out->raw.size + raw > RAW_TARGET;
    return (!full || svk_outflow_flush(out)) &&
           grow_section(out, &out->packed, packed, PACKED_TARGET) &&
           grow_section(out, &out->raw, raw, RAW_TARGET);
}

bool svk_put_varint(svk_outflow *out, uint64_t value) {
    if (!make_room(out, 10, 0)) {
        return false;
    }
    do {
        out->packed.data[out->packed.size++] = (char)((value & 0x7F) | (value > 0x7F ? 0x80 : 0));
        value >>= 7;
    } while (value);
    return true;
}

bool svk_put_bytes(svk_outflow *out, const void *data, size_t size, bool raw) {
    svk_buffer *section = raw ? &out->raw : &out->packed;
    size_t target = raw ? RAW_TARGET : PACKED_TARGET;
    for (const char *from = data; size;) {
        size_t piece = svk_min(size, section->size < target ? target - section->size : target);
        if (!make_room(out, raw ? 0 : piece, raw ? piece : 0)) {
            return false;
        }
        memcpy(section->data + section->size, from, piece);
        section->size += piece;
        from += piece;
        size -= piece;
    }
    return true;
}

/* May write up to 15 bytes more. */
static void split_plane(char *out, const uint32_t *values, size_t count, int shift) {
#ifdef SVK_SSE2
    __m128i amount = _mm_cvtsi32_si128(shift);
    __m128i mask = _mm_set1_epi32(0xFF);
    for (size_t i = 0; i < count; i += 16) {
        __m128i part[4];
        for (size_t j = 0; j < 4; j++) {
            __m128i four = _mm_loadu_si128((const __m128i *)(const void *)(values + i + 4 * j));
            part[j] = _mm_and_si128(_mm_srl_epi32(four, amount), mask);
        }
        _mm_storeu_si128(
            (__m128i *)(void *)(out + i),
            _mm_packus_epi16(_mm_packs_epi32(part[0], part[1]), _mm_packs_epi32(part[2], part[3])));
    }
#else
    for (size_t i = 0; i < count; i++) {
        out[i] = (char)(values[i] >> shift & 0xFF);
    }
#endif
}

/* Whether a sample of one byte of the values looks random, so that compressing it would not pay. */
static bool is_noise(const uint32_t *values, size_t count, int shift) {
    enum { SAMPLE = 24, DISTINCT = 20 };
    uint64_t seen[4] = {0};
    unsigned distinct = 0;
    if (count < SAMPLE || values[2] - values[1] == values[1] - values[0]) {
        return false;
    }
    for (size_t i = 0; i < SAMPLE; i++) {
        unsigned byte = values[i] >> shift & 0xFF;
        distinct += !(seen[byte / 64] >> (byte % 64) & 1);
        seen[byte / 64] |= UINT64_C(1) << (byte % 64);
    }
    return distinct >= DISTINCT;
}

bool svk_put_column(svk_outflow *out, svk_lanes *column, size_t count, size_t width, bool real) {
    uint32_t *values = column->values;
    uint32_t first = values[0];
    uint32_t varying = 0;
    for (size_t i = 0; i < count; i++) {
        varying |= values[i] ^ first;
    }
    if (!make_room(out, 1 + width * count, width * count)) {
        return false;
    }
    memset(values + count, 0, 16 * sizeof *values);
    char *modes_at = out->packed.data + out->packed.size++;
    unsigned modes = 0;
    bool noise = false;
    for (int shift = 0; (size_t)shift < 8 * width; shift += 8) {
        unsigned mode = first >> shift & 0xFF ? PLANE_SAME : PLANE_ZERO;
        if (varying >> shift & 0xFF) {
            /* A noisy float's exponent would shrink, but more slowly than a disk writes it. */
            noise = (real && noise) || is_noise(values, count, shift);
            mode = noise ? PLANE_RAW : PLANE_PACKED;
            svk_buffer *section = noise ? &out->raw : &out->packed;
            split_plane(section->data + section->size, values, count, shift);
            section->size += count;
        } else if (mode == PLANE_SAME) {
            out->packed.data[out->packed.size++] = (char)(first >> shift & 0xFF);
        }
        modes |= mode << (shift / 4);
    }
    *modes_at = (char)modes;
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

/* Moves on to the next block if this section has no more. */
SVK_INLINE bool need_bytes(svk_inflow *in, bool raw) {
    if (SVK_LIKELY(raw ? in->raw < in->raw_end : in->packed < in->packed_end)) {
        return true;
    }
    int more = next_block(in);
    return more >= 0 && ((more && (raw ? in->raw < in->raw_end : in->packed < in->packed_end)) ||
                         svk_malformed(in));
}

bool svk_inflow_finish(svk_inflow *in) {
    int more = next_block(in);
    return more == 0 || (more > 0 && svk_malformed(in));
}

bool svk_get_varint(svk_inflow *in, uint64_t *value) {
    *value = 0;
    if (!need_bytes(in, false)) {
        return false;
    }
    for (unsigned shift = 0; shift < 64 && in->packed < in->packed_end; shift += 7) {
        unsigned char byte = (unsigned char)*in->packed++;
        *value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return true;
        }
    }
    return svk_malformed(in);
}

bool svk_get_bytes(svk_inflow *in, void *data, size_t size, bool raw) {
    const char **from = raw ? &in->raw : &in->packed;
    for (char *to = data; size;) {
        if (!need_bytes(in, raw)) {
            return false;
        }
        size_t piece = svk_min(size, (size_t)((raw ? in->raw_end : in->packed_end) - *from));
        svk_will_write(to, piece);
        memcpy(to, *from, piece);
        *from += piece;
        to += piece;
        size -= piece;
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

/* Each plane advances by its step: 1, or 0 over 16 copies of one byte. */
static void merge_planes(uint32_t *values, size_t count, const char *const planes[4],
                         const size_t steps[4]) {
#ifdef SVK_SSE2
    const char *at[4] = {planes[0], planes[1], planes[2], planes[3]};
    const size_t by[4] = {16 * steps[0], 16 * steps[1], 16 * steps[2], 16 * steps[3]};
    for (size_t i = 0; i < count; i += 16) {
        __m128i bytes[4];
        for (size_t j = 0; j < 4; j++) {
            bytes[j] = _mm_loadu_si128((const __m128i *)(const void *)at[j]);
            at[j] += by[j];
        }
        __m128i *out = (__m128i *)(void *)(values + i);
        __m128i low = _mm_unpacklo_epi8(bytes[0], bytes[1]);
        __m128i high = _mm_unpacklo_epi8(bytes[2], bytes[3]);
        _mm_storeu_si128(out, _mm_unpacklo_epi16(low, high));
        _mm_storeu_si128(out + 1, _mm_unpackhi_epi16(low, high));
        low = _mm_unpackhi_epi8(bytes[0], bytes[1]);
        high = _mm_unpackhi_epi8(bytes[2], bytes[3]);
        _mm_storeu_si128(out + 2, _mm_unpacklo_epi16(low, high));
        _mm_storeu_si128(out + 3, _mm_unpackhi_epi16(low, high));
    }
#else
    for (size_t i = 0; i < count; i++) {
        values[i] = 0;
        for (size_t j = 0; j < 4; j++) {
            values[i] |= (uint32_t)(unsigned char)planes[j][i * steps[j]] << (8 * j);
        }
    }
#endif
}

bool svk_get_column(svk_inflow *in, svk_lanes *column, size_t count, size_t width) {
    char same[4][16] = {{0}};
    const char *planes[4];
    size_t steps[4];
    if (!need_bytes(in, false)) {
        return false;
    }
    unsigned modes = (unsigned char)*in->packed++;
    if (modes >> (2 * width)) {
        return svk_malformed(in);
    }
    for (size_t i = 0; i < 4; i++, modes >>= 2) {
        unsigned mode = modes & 3;
        const char **from = mode == PLANE_RAW ? &in->raw : &in->packed;
        size_t size = mode >= PLANE_PACKED ? count : mode;
        if (size > (size_t)((mode == PLANE_RAW ? in->raw_end : in->packed_end) - *from)) {
            return svk_malformed(in);
        }
        if (mode == PLANE_SAME) {
            memset(same[i], **from, sizeof same[i]);
        }
        steps[i] = mode >= PLANE_PACKED;
        planes[i] = steps[i] ? *from : same[i];
        *from += size;
    }
    merge_planes(column->values, count, planes, steps);
    return true;
}
