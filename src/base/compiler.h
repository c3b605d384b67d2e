/* Hints to the compiler, and little-endian access to bytes. */
#ifndef SVK_COMPILER_H
#define SVK_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define SVK_INLINE static inline __attribute__((always_inline))
#else
#define SVK_INLINE static inline
#endif

#ifdef __GNUC__
#define SVK_NOINLINE __attribute__((noinline))
#define SVK_UNROLL _Pragma("GCC unroll 8")
#define SVK_COLD __attribute__((cold))
#define SVK_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SVK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SVK_PREFETCH(address) __builtin_prefetch(address)
#else
#define SVK_NOINLINE
#define SVK_UNROLL
#define SVK_COLD
#define SVK_LIKELY(condition) (condition)
#define SVK_UNLIKELY(condition) (condition)
#define SVK_PREFETCH(address) ((void)(address))
#endif

#if (defined(__SSE2__) || defined(_M_X64)) && !defined(SVK_NO_VECTORS)
#define SVK_SSE2 1
#include <emmintrin.h>
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define SVK_LITTLE32(value) __builtin_bswap32(value)
#define SVK_LITTLE64(value) __builtin_bswap64(value)
#else
#define SVK_LITTLE32(value) (value)
#define SVK_LITTLE64(value) (value)
#endif

/* States what must hold. Only a debug build checks it, since the library itself never aborts. */
#ifdef SAVEKIT_ASSERTIONS
#include <assert.h>
#define SVK_ASSERT(condition) assert(condition)
#else
#define SVK_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

/* After a switch that has a case for every value. */
#define SVK_UNREACHABLE() SVK_ASSERT(0)

#define SVK_COUNT(array) (sizeof(array) / sizeof((array)[0]))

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

/* `value` must not be zero. */
SVK_INLINE unsigned svk_trailing_zeros(uint64_t value) {
#ifdef __GNUC__
    return (unsigned)__builtin_ctzll(value);
#else
    unsigned count = 0;
    for (; !(value & 1); value >>= 1) {
        count++;
    }
    return count;
#endif
}

/* For code that serves both readers and writers, and for libraries that lack a const. */
SVK_INLINE void *svk_unconst(const void *pointer) {
    void *plain = NULL;
    memcpy(&plain, &pointer, sizeof plain);
    return plain;
}

/* `size` must not be zero. */
SVK_INLINE bool svk_all_zeros(const char *at, size_t size) {
    return !at[0] && memcmp(at, at + 1, size - 1) == 0;
}

SVK_INLINE size_t svk_min(size_t a, size_t b) {
    return a < b ? a : b;
}

SVK_INLINE size_t svk_max(size_t a, size_t b) {
    return a > b ? a : b;
}

#endif
