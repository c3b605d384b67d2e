/* All of the library's vector code. Each function has a plain form too, which gives the same
 * result; SVK_NO_VECTORS chooses it. Many touch bytes past the end of their data, and say how many.
 */
#ifndef SVK_VECTOR_H
#define SVK_VECTOR_H

#include "base/index.h"

#if (defined(__SSE2__) || defined(_M_X64)) && !defined(SVK_NO_VECTORS)
#define SVK_SSE2 1
#include <emmintrin.h>

SVK_INLINE __m128i svk_load16(const void *at) {
    return _mm_loadu_si128((const __m128i *)at);
}

SVK_INLINE void svk_store16(void *at, __m128i bytes) {
    _mm_storeu_si128((__m128i *)at, bytes);
}
#endif

/* ---- Text ---- */

/* How many of the `capacity` bytes at `at` come before a NUL. */
SVK_INLINE size_t svk_bounded_length(const char *at, size_t capacity) {
#ifdef SVK_SSE2
    if (capacity >= 16 && capacity <= 32) {
        __m128i zero = _mm_setzero_si128();
        __m128i head = svk_load16(at);
        __m128i tail = svk_load16(at + capacity - 16);
        return svk_trailing_zeros(
            (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(head, zero)) |
            ((uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(tail, zero)) | 1U << 16)
                << (capacity - 16));
    }
#endif
    const char *end = memchr(at, 0, capacity);
    return end ? (size_t)(end - at) : capacity;
}

/* Copies text that fits into a zeroed array. 32 bytes must be readable at its start. */
SVK_INLINE void svk_fill_chars(char *at, size_t capacity, svk_text text) {
#ifdef SVK_SSE2
    if (capacity >= 16 && capacity <= 32) { /* with no branch on the length */
        __m128i places = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        __m128i length = _mm_set1_epi8((char)text.length);
        size_t tail = capacity - 16;
        __m128i first = svk_load16(text.data);
        __m128i last = svk_load16(text.data + tail);
        svk_store16(at, _mm_and_si128(first, _mm_cmplt_epi8(places, length)));
        places = _mm_add_epi8(places, _mm_set1_epi8((char)tail));
        svk_store16(at + tail, _mm_and_si128(last, _mm_cmplt_epi8(places, length)));
        return;
    }
#endif
    (void)capacity;
    svk_copy_bytes(at, text.data, text.length);
}

/* Whether the first `length` bytes are equal. Never for 0. 16 bytes must be readable in each. */
SVK_INLINE bool svk_starts_with(const char *text, const char *start, size_t length) {
#ifdef SVK_SSE2
    if (SVK_LIKELY(length - 1 < 16)) {
        __m128i mine = svk_load16(text);
        __m128i theirs = svk_load16(start);
        return svk_trailing_zeros(~(unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(mine, theirs))) >=
               length;
    }
#endif
    return length && memcmp(text, start, length) == 0;
}

/* A bit for each of 64 bytes that is `byte`. */
SVK_INLINE uint64_t svk_mark_bytes(const char *at, char byte) {
    uint64_t marks = 0;
#ifdef SVK_SSE2
    for (int i = 0; i < 64; i += 16) {
        __m128i bytes = svk_load16(at + i);
        marks |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte))) << i;
    }
#else
    for (int i = 0; i < 64; i++) {
        marks |= (uint64_t)(at[i] == byte) << i;
    }
#endif
    return marks;
}

/* ---- The bytes of JSON strings ---- */

/* Whether a byte stands for itself in a string, with no further check. */
SVK_INLINE bool svk_json_is_plain(char byte) {
    return (unsigned char)byte >= 0x20 && (unsigned char)byte < 0x80 && byte != '"' && byte != '\\';
}

#ifdef SVK_SSE2
/* A bit for each of 16 bytes that is not plain. */
SVK_INLINE unsigned svk_json_special(__m128i bytes) {
    __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                 _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
    return (unsigned)_mm_movemask_epi8(
        _mm_or_si128(marks, _mm_cmplt_epi8(bytes, _mm_set1_epi8(' '))));
}
#endif

/* The first byte from `at` that is a quote, a backslash, a control character or not ASCII. It may
 * look 15 bytes further. */
SVK_INLINE const char *svk_scan_plain(const char *at) {
#ifdef SVK_SSE2
    for (;; at += 16) {
        unsigned mask = svk_json_special(svk_load16(at));
        if (mask) {
            return at + svk_trailing_zeros(mask);
        }
    }
#else
    while (svk_json_is_plain(*at)) {
        at++;
    }
    return at;
#endif
}

#ifdef SVK_SSE2
/* Up to 16 bytes, then zeros, without reading past them. */
SVK_INLINE __m128i svk_load_up_to_16(const char *in, size_t length) {
    if (length >= 16) {
        return svk_load16(in);
    }
    uint64_t low = 0;
    uint64_t high = 0;
    if (length >= 8) {
        low = svk_get64(in);
        high = svk_get64(in + length - 8) >> 8 >> (8 * (15 - length));
    } else if (length >= 4) {
        low = svk_get32(in) | (uint64_t)svk_get32(in + length - 4) << (8 * (length - 4));
    } else {
        for (size_t i = 0; i < length; i++) {
            low |= (uint64_t)(unsigned char)in[i] << (8 * i);
        }
    }
    return _mm_set_epi64x((long long)high, (long long)low);
}
#endif

/* Copies plain bytes from the start of `in`, at most `length` and at most 16, and counts them. */
SVK_INLINE size_t svk_copy_plain(char *out, const char *in, size_t length) {
#ifdef SVK_SSE2
    __m128i bytes = svk_load_up_to_16(in, length);
    unsigned deletes = (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(0x7F)));
    svk_store16(out, bytes);
    return svk_trailing_zeros(svk_json_special(bytes) | deletes | 0x10000);
#else
    size_t size = 0;
    for (; size < length && size < 16 && svk_json_is_plain(in[size]) && in[size] != 0x7F; size++) {
        out[size] = in[size];
    }
    return size;
#endif
}

/* ---- Columns of 32-bit values, and their planes of bytes ---- */

/* The byte at `shift` bits of each value. May write up to 15 bytes more. */
SVK_INLINE void svk_split_plane(char *out, const uint32_t *values, size_t count, int shift) {
#ifdef SVK_SSE2
    __m128i amount = _mm_cvtsi32_si128(shift);
    __m128i mask = _mm_set1_epi32(0xFF);
    for (size_t i = 0; i < count; i += 16) {
        __m128i part[4];
        for (size_t j = 0; j < 4; j++) {
            __m128i four = svk_load16(values + i + 4 * j);
            part[j] = _mm_and_si128(_mm_srl_epi32(four, amount), mask);
        }
        svk_store16(out + i, _mm_packus_epi16(_mm_packs_epi32(part[0], part[1]),
                                              _mm_packs_epi32(part[2], part[3])));
    }
#else
    for (size_t i = 0; i < count; i++) {
        out[i] = (char)(values[i] >> shift & 0xFF);
    }
#endif
}

/* Joins four planes, each of which advances by its step: 1, or 0 over 16 copies of one byte. */
SVK_INLINE void svk_merge_planes(uint32_t *values, size_t count, const char *const planes[4],
                                 const size_t steps[4]) {
#ifdef SVK_SSE2
    const char *at[4] = {planes[0], planes[1], planes[2], planes[3]};
    const size_t by[4] = {16 * steps[0], 16 * steps[1], 16 * steps[2], 16 * steps[3]};
    for (size_t i = 0; i < count; i += 16) {
        __m128i bytes[4];
        for (size_t j = 0; j < 4; j++) {
            bytes[j] = svk_load16(at[j]);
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

/* A bit for each of 16 values that differs from the one before it. */
SVK_INLINE unsigned svk_mark_changes(const uint32_t *values) {
#ifdef SVK_SSE2
    __m128i same[4];
    for (size_t i = 0; i < 4; i++) {
        same[i] = _mm_cmpeq_epi32(svk_load16(values + 4 * i), svk_load16(values + 4 * i - 1));
    }
    return 0xFFFF ^ (unsigned)_mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(same[0], same[1]),
                                                                _mm_packs_epi32(same[2], same[3])));
#else
    unsigned changes = 0;
    for (int i = 0; i < 16; i++) {
        changes |= (unsigned)(values[i] != values[i - 1]) << i;
    }
    return changes;
#endif
}

/* ---- Decimals. These have no plain form: without vectors, the general reader is as quick. ---- */

#ifdef SVK_SSE2
#define SVK_VECTOR_DECIMALS 1

/* A bit for each of 16 bytes that is a digit. */
SVK_INLINE uint64_t svk_mark_digits(const char *at) {
    __m128i raised = _mm_add_epi8(svk_load16(at), _mm_set1_epi8(0x7f - '9'));
    return (uint32_t)_mm_movemask_epi8(_mm_cmpgt_epi8(raised, _mm_set1_epi8(0x7f - 10)));
}

/* Ones in the first `count` bytes, which may be up to 32. */
SVK_INLINE __m128i svk_first_bytes(size_t count) {
    static const uint64_t window[6] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, 0, 0};
    return svk_load16((const char *)window + 32 - count);
}

/* Of `count` digits that have a point after the first `whole`: the first 16, filled out with
 * zeros, as two integers of eight digits in the low 32-bit lanes. */
SVK_INLINE __m128i svk_digit_lanes(const char *first, size_t whole, size_t count) {
    __m128i before = svk_first_bytes(whole);
    __m128i text = _mm_or_si128(_mm_and_si128(before, svk_load16(first)),
                                _mm_andnot_si128(before, svk_load16(first + 1)));
    __m128i ones = _mm_and_si128(_mm_xor_si128(text, _mm_set1_epi8('0')), svk_first_bytes(count));
    __m128i twos = _mm_srli_epi16(_mm_mullo_epi16(ones, _mm_set1_epi16(1 + (10 << 8))), 8);
    __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(100 + (1 << 16)));
    return _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(10000 + (1 << 16)));
}

/* Those two integers, the first in the low half. */
SVK_INLINE uint64_t svk_join_sixteen_digits(const char *first, size_t whole, size_t count) {
    __m128i lanes = svk_digit_lanes(first, whole, count);
    uint64_t eights;
    memcpy(&eights, &lanes, sizeof eights);
    return eights;
}

/* The bits of a double that is within a few steps of the decimal, in any rounding mode. */
SVK_INLINE uint64_t svk_estimate_decimal(const char *first, size_t whole, size_t count) {
    static const double scales[16] = {1e0,  1e-8,  1e-1, 1e-9,  1e-2, 1e-10, 1e-3, 1e-11,
                                      1e-4, 1e-12, 1e-5, 1e-13, 1e-6, 1e-14, 1e-7, 1e-15};
    __m128d parts = _mm_mul_pd(_mm_cvtepi32_pd(svk_digit_lanes(first, whole, count)),
                               _mm_loadu_pd(scales + 16 - 2 * whole));
    __m128d sum = _mm_add_sd(parts, _mm_unpackhi_pd(parts, parts));
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    return bits;
}
#endif

#endif
