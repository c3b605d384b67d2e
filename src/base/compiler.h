/* Hints to the compiler, assertions, and a few helpers that every file wants. */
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

SVK_INLINE size_t svk_count_bits(uint64_t bits) {
    bits -= bits >> 1 & UINT64_C(0x5555555555555555);
    bits = (bits & UINT64_C(0x3333333333333333)) + (bits >> 2 & UINT64_C(0x3333333333333333));
    return (size_t)(((bits + (bits >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F)) *
                        UINT64_C(0x0101010101010101) >>
                    56);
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
