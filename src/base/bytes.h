/* Reading and writing memory at any alignment. */
#ifndef SVK_BYTES_H
#define SVK_BYTES_H

#include "base/compiler.h"

/* ---- Little-endian, as files have numbers ---- */

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define SVK_LITTLE32(value) __builtin_bswap32(value)
#define SVK_LITTLE64(value) __builtin_bswap64(value)
#else
#define SVK_LITTLE32(value) (value)
#define SVK_LITTLE64(value) (value)
#endif

SVK_INLINE uint32_t svk_get32(const void *at) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return SVK_LITTLE32(value);
}

SVK_INLINE uint64_t svk_get64(const void *at) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return SVK_LITTLE64(value);
}

SVK_INLINE void svk_put32(void *at, uint32_t value) {
    value = SVK_LITTLE32(value);
    memcpy(at, &value, sizeof value);
}

SVK_INLINE void svk_put64(void *at, uint64_t value) {
    value = SVK_LITTLE64(value);
    memcpy(at, &value, sizeof value);
}

/* Seven bits to a byte, the lowest first. Writes SVK_VARINT_MAX bytes at most, and returns the end.
 */
enum { SVK_VARINT_MAX = 10 };

SVK_INLINE char *svk_write_varint(char *out, uint64_t value) {
    for (; value > 0x7F; value >>= 7) {
        *out++ = (char)(value | 0x80);
    }
    *out++ = (char)value;
    return out;
}

/* Moves `*at` past one. False if it has no end. */
SVK_INLINE bool svk_read_varint(const char **at, const char *end, uint64_t *value) {
    *value = 0;
    for (unsigned shift = 0; shift < 64 && *at < end; shift += 7) {
        unsigned char byte = (unsigned char)*(*at)++;
        *value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return true;
        }
    }
    return false;
}

/* ---- In the machine's own order, as a game has its members ---- */

SVK_INLINE uint64_t svk_width_mask(size_t width) {
    return width >= 8 ? UINT64_MAX : (UINT64_C(1) << (8 * width)) - 1;
}

SVK_INLINE bool svk_is_width(size_t size) {
    return size == 1 || size == 2 || size == 4 || size == 8;
}

/* An integer of 1, 2, 4 or 8 bytes, zero-extended. */
SVK_INLINE uint64_t svk_load_bits(const char *at, size_t width) {
    uint16_t half;
    uint32_t word;
    uint64_t wide;
    switch (width) {
    case 1:
        return (unsigned char)*at;
    case 2:
        memcpy(&half, at, 2);
        return half;
    case 4:
        memcpy(&word, at, 4);
        return word;
    default:
        memcpy(&wide, at, 8);
        return wide;
    }
}

SVK_INLINE void svk_store_bits(char *at, size_t width, uint64_t bits) {
    uint16_t half = (uint16_t)bits;
    uint32_t word = (uint32_t)bits;
    if (width == 4) {
        memcpy(at, &word, 4);
    } else if (width == 2) {
        memcpy(at, &half, 2);
    } else if (width == 1) {
        *(unsigned char *)at = (unsigned char)bits;
    } else {
        memcpy(at, &bits, 8);
    }
}

SVK_INLINE uint64_t svk_sign_extend(uint64_t bits, size_t width) {
    uint64_t sign = UINT64_C(1) << (8 * width - 1);
    return (bits ^ sign) - sign;
}

SVK_INLINE char *svk_load_pointer(const char *at) {
    char *pointer;
    memcpy(&pointer, at, sizeof pointer);
    return pointer;
}

SVK_INLINE void svk_store_pointer(char *at, const void *pointer) {
    memcpy(at, &pointer, sizeof pointer);
}

/* Copies without a call when there are few bytes. */
SVK_INLINE void svk_copy_bytes(char *to, const char *from, size_t size) {
    if (size > 32) {
        memcpy(to, from, size);
    } else if (size >= 16) {
        memcpy(to, from, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else if (size >= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size >= 4) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else if (size) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
    }
}

#endif
