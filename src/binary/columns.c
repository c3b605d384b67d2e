#include "binary/columns.h"

#include "base/vector.h"

/* A column's first byte. Its low four bits say which planes are not all zeros. */
enum { COLUMN_UNIFORM = 0x10, COLUMN_RUNS = 0x20 };

/* A plane's first byte is how many of its low bits vary, with this mark if they are in the raw
 * section. */
enum { PLANE_RAW = 0x80 };

/* Runs pay once they are this long on average. */
enum { RUN_LENGTH = 8, MOST_RUNS = SVK_ROWS / RUN_LENGTH };

SVK_INLINE size_t half_of(size_t size) {
    return (size + 1) / 2;
}

/* ---- Writing ---- */

/* Halves a plane whose bytes have `bits` bits, by putting its second half above its first. */
static size_t fold_plane(char *plane, size_t size, unsigned bits) {
    size_t half = half_of(size);
    uint64_t mask = UINT64_C(0x0101010101010101) * ((1U << bits) - 1);
    plane[size] = 0;
    for (size_t i = 0; i < half; i += 8) {
        svk_put64(plane + i, (svk_get64(plane + i) & mask) | (svk_get64(plane + half + i) & mask)
                                                                 << bits);
    }
    return half;
}

/* Whether a sample of the bytes looks random, so that compressing them would not pay. */
static bool is_noise(const char *bytes, size_t size) {
    enum { SAMPLE = 24, DISTINCT = 18 };
    uint64_t seen[4] = {0};
    unsigned distinct = 0;
    if (size < SAMPLE || (char)(bytes[2] - bytes[1]) == (char)(bytes[1] - bytes[0])) {
        return false;
    }
    for (size_t i = 0; i < SAMPLE; i++) {
        unsigned byte = (unsigned char)bytes[i];
        distinct += !(seen[byte / 64] >> (byte % 64) & 1);
        seen[byte / 64] |= UINT64_C(1) << (byte % 64);
    }
    return distinct >= DISTINCT;
}

SVK_INLINE void put_packed_byte(svk_outflow *out, uint32_t byte) {
    out->packed.data[out->packed.size++] = (char)(byte & 0xFF);
}

/* `noise` says that the plane is known not to be worth compressing. Returns whether it is not. */
static bool put_plane(svk_outflow *out, const uint32_t *values, size_t count, int shift,
                      uint32_t varying, bool noise) {
    unsigned bits = varying > 15 ? 8 : varying > 3 ? 4 : varying > 1 ? 2 : varying;
    char *form = out->packed.data + out->packed.size++;
    *form = (char)bits;
    if (bits < 8) {
        put_packed_byte(out, values[0] >> shift >> bits << bits);
    }
    if (!bits) {
        return noise;
    }
    char *plane = out->raw.data + out->raw.size;
    size_t size = count;
    svk_split_plane(plane, values, count, shift);
    for (unsigned folded = bits; folded < 8; folded *= 2) {
        size = fold_plane(plane, size, folded);
    }
    if (noise || is_noise(plane, size)) {
        *form = (char)(bits | PLANE_RAW);
        out->raw.size += size;
        return true;
    }
    memcpy(out->packed.data + out->packed.size, plane, size);
    out->packed.size += size;
    return false;
}

/* `values` has room for 16 more. `varying` has the bits in which any two of them differ. */
static void put_planes(svk_outflow *out, uint32_t *values, size_t count, uint32_t varying,
                       bool real) {
    char *head = out->packed.data + out->packed.size++;
    bool noise = false;
    *head = varying ? 0 : COLUMN_UNIFORM;
    memset(values + count, 0, 16 * sizeof *values);
    for (int shift = 0; shift < 32; shift += 8) {
        if (!((values[0] | varying) >> shift & 0xFF)) {
            continue;
        }
        *head = (char)(*head | 1 << shift / 8);
        if (varying) {
            /* A noisy float's exponent would shrink, but more slowly than a disk writes it. */
            noise = put_plane(out, values, count, shift, varying >> shift & 0xFF, real && noise);
        } else {
            put_packed_byte(out, values[0] >> shift);
        }
    }
}

static uint32_t varying_bits(const uint32_t *values, size_t count) {
    uint32_t varying = 0;
    SVK_UNROLL
    for (size_t i = 0; i < count; i++) {
        varying |= values[i] ^ values[0];
    }
    return varying;
}

/* Where each run of equal values ends. Returns how many there are, or 0 if too many to pay. */
static size_t find_runs(const uint32_t *values, size_t count, uint32_t *ends) {
    size_t runs = 0;
    size_t i = 1;
    /* The allowance grows with the values seen, so that a column without runs is given up early. */
    for (; i + 16 <= count && runs <= svk_min(i / RUN_LENGTH + 8, MOST_RUNS); i += 16) {
        unsigned changes = svk_mark_changes(values + i);
        do { /* Twice a round, since a single change or none is the usual case. */
            for (int j = 0; j < 2; j++, changes &= changes - 1) {
                ends[runs] = (uint32_t)i + svk_trailing_zeros(changes | 0x10000);
                runs += changes != 0;
            }
        } while (changes);
    }
    for (; i < count && (i % 16 != 1 || runs <= svk_min(i / RUN_LENGTH + 8, MOST_RUNS)); i++) {
        ends[runs] = (uint32_t)i;
        runs += values[i] != values[i - 1];
    }
    ends[runs++] = (uint32_t)count;
    return i == count && runs <= count / RUN_LENGTH ? runs : 0;
}

static bool put_runs(svk_outflow *out, const uint32_t *values, size_t count, bool real) {
    uint32_t lengths[MOST_RUNS + 32];
    uint32_t firsts[MOST_RUNS + 16];
    size_t runs = count < 4 * RUN_LENGTH ? 0 : find_runs(values, count, lengths);
    if (runs < 2) {
        return false;
    }
    for (uint32_t i = 0, start = 0; i < runs; i++) {
        firsts[i] = values[start];
        lengths[i] -= start;
        start += lengths[i];
    }
    put_packed_byte(out, COLUMN_RUNS);
    put_packed_byte(out, (uint32_t)runs);
    put_planes(out, lengths, runs, varying_bits(lengths, runs), false);
    put_planes(out, firsts, runs, varying_bits(firsts, runs), real);
    return true;
}

bool svk_put_column(svk_outflow *out, svk_lanes *column, size_t count, bool real) {
    enum { MOST_MARKS = 20 };
    SVK_ASSERT(count > 0 && count <= SVK_ROWS);
    if (!svk_outflow_room(out, MOST_MARKS + 4 * count, 4 * count)) {
        return false;
    }
    if (!put_runs(out, column->values, count, real)) {
        put_planes(out, column->values, count, varying_bits(column->values, count), real);
    }
    return true;
}

/* ---- Reading ---- */

/* Undoes the folds into `plane`, which has room for 16 bytes more, and adds the high bits. */
static void unfold_plane(char *plane, const char *folded, size_t count, unsigned bits,
                         unsigned char high) {
    const uint64_t each = UINT64_C(0x0101010101010101);
    char half_way[SVK_ROWS / 2 + 16];
    size_t half = half_of(count);
    uint64_t mask = each * ((1U << bits) - 1);
    if (bits < 4) {
        unfold_plane(half_way, folded, half, 2 * bits, 0);
        folded = half_way;
    }
    for (size_t i = 0; i < half; i += 8) {
        svk_put64(plane + i, (svk_get64(folded + i) & mask) | each * high);
    }
    for (size_t i = 0; i < half; i += 8) {
        svk_put64(plane + half + i, (svk_get64(folded + i) >> bits & mask) | each * high);
    }
    memset(plane + count, 0, 16);
}

/* The next `size` bytes of a section, or NULL. */
SVK_INLINE const char *take_section(svk_inflow *in, size_t size, bool raw) {
    const char **from = raw ? &in->raw : &in->packed;
    if (size > (size_t)((raw ? in->raw_end : in->packed_end) - *from)) {
        return NULL;
    }
    *from += size;
    return *from - size;
}

/* Gives a plane, which may be put together in `room`, and its step; or NULL. */
static const char *get_plane(svk_inflow *in, size_t count, bool uniform, char *room, size_t *step) {
    const char *form = uniform ? "" : take_section(in, 1, false);
    unsigned bits = form ? (unsigned char)*form & ~(unsigned)PLANE_RAW : 0;
    const char *high = form && bits < 8 ? take_section(in, 1, false) : form;
    if (!high || bits > 8 || (bits & (bits - 1))) {
        return NULL;
    }
    *step = bits != 0;
    if (!bits) {
        return memset(room, *high, 16);
    }
    const char *bytes = take_section(in, (count * bits + 7) / 8, (unsigned char)*form & PLANE_RAW);
    if (!bytes || bits == 8) {
        return bytes;
    }
    unfold_plane(room, bytes, count, bits, (unsigned char)*high);
    return room;
}

static bool get_planes(svk_inflow *in, uint32_t *values, size_t count, size_t width) {
    static const char zeros[16] = {0};
    char room[4][SVK_ROWS + 16];
    const char *planes[4] = {zeros, zeros, zeros, zeros};
    size_t steps[4] = {0};
    const char *head = take_section(in, 1, false);
    if (!head || ((unsigned char)*head & ~(unsigned)COLUMN_UNIFORM) >> width) {
        return false;
    }
    for (size_t i = 0; i < width; i++) {
        if (*head >> i & 1) {
            planes[i] = get_plane(in, count, *head & COLUMN_UNIFORM, room[i], &steps[i]);
        }
        if (!planes[i]) {
            return false;
        }
    }
    svk_merge_planes(values, count, planes, steps);
    return true;
}

static bool get_runs(svk_inflow *in, uint32_t *values, size_t count, size_t width) {
    uint32_t lengths[MOST_RUNS + 16];
    uint32_t firsts[MOST_RUNS + 16];
    const char *head = take_section(in, 2, false);
    size_t runs = head ? (unsigned char)head[1] : 0;
    if (!runs || runs > MOST_RUNS || !get_planes(in, lengths, runs, 2) ||
        !get_planes(in, firsts, runs, width)) {
        return false;
    }
    for (size_t i = 0; i < runs; i++) {
        uint32_t value = firsts[i];
        if (lengths[i] > count) {
            return false;
        }
        for (size_t done = 0; done < lengths[i]; done += 32) {
            for (size_t j = 0; j < 32; j++) {
                values[done + j] = value;
            }
        }
        values += lengths[i];
        count -= lengths[i];
    }
    return count == 0;
}

bool svk_get_column(svk_inflow *in, svk_lanes *column, size_t count, size_t width) {
    SVK_ASSERT(count > 0 && count <= SVK_ROWS && width > 0 && width <= 4);
    if (!svk_inflow_need(in, false)) {
        return false;
    }
    if (*in->packed == COLUMN_RUNS ? !get_runs(in, column->values, count, width)
                                   : !get_planes(in, column->values, count, width)) {
        return svk_malformed(in);
    }
    return true;
}
