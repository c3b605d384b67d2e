/* Floats and doubles, compared and converted by their IEEE 754 bits.
 *
 * A game may flush subnormals to zero, round in any direction or trap on NaN, and each of its
 * threads may differ. All of that changes what the processor's comparisons and conversions give.
 * So a real that is saved, loaded or checked never goes through them: it is only copied, or handled
 * here with integers. savekit then has no need to read or set the floating-point mode. (Reading a
 * float starts from the processor's estimate, but allows for its error in any mode.)
 *
 * `size` is 4 for a float, whose bits are the low 32, or 8 for a double. */
#ifndef SVK_REAL_H
#define SVK_REAL_H

#include "base/compiler.h"

/* Doubles still pass to and from the game and jansson. With these options a compiler may assume
 * that none of them is NaN or infinite, and drop even a test of their bits. */
#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "savekit cannot be compiled with fast math: add -fno-fast-math, or /fp:precise, to its files"
#endif

SVK_INLINE uint64_t svk_double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SVK_INLINE double svk_double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SVK_INLINE uint64_t svk_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SVK_INLINE float svk_float_from_bits(uint64_t bits) {
    uint32_t word = (uint32_t)bits;
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

SVK_INLINE uint64_t svk_real_sign_bit(size_t size) {
    return size == sizeof(float) ? UINT64_C(1) << 31 : UINT64_C(1) << 63;
}

SVK_INLINE uint64_t svk_real_infinity(size_t size) {
    return size == sizeof(float) ? UINT64_C(0x7f800000) : UINT64_C(0x7ff0000000000000);
}

/* The NaN that "NaN" loads as: quiet, with no sign and no payload. */
SVK_INLINE uint64_t svk_real_nan(size_t size) {
    return size == sizeof(float) ? UINT64_C(0x7fc00000) : UINT64_C(0x7ff8000000000000);
}

SVK_INLINE bool svk_real_is_finite(uint64_t bits, size_t size) {
    return (bits & svk_real_infinity(size)) != svk_real_infinity(size);
}

SVK_INLINE bool svk_real_is_nan(uint64_t bits, size_t size) {
    return (bits & ~svk_real_sign_bit(size)) > svk_real_infinity(size);
}

/* An integer that sorts as the real does. Both zeros give 0, and a NaN lies beyond an infinity. */
SVK_INLINE int64_t svk_real_rank(uint64_t bits, size_t size) {
    if (size == sizeof(float)) {
        int32_t word = (int32_t)(uint32_t)bits;
        return word < 0 ? INT32_MIN - word : word;
    }
    int64_t wide = (int64_t)bits;
    return wide < 0 ? INT64_MIN - wide : wide;
}

/* a <= b, which is false if either is NaN. */
bool svk_real_at_most(uint64_t a, uint64_t b, size_t size);
bool svk_double_at_most(double a, double b);

/* Conversions give the nearest real, and the even one of two that are as near. What is too large
 * becomes infinite. A NaN that changes size becomes quiet, and keeps its sign and the top of its
 * payload. */
uint64_t svk_real_resize(uint64_t bits, size_t from_size, size_t to_size);
uint64_t svk_real_from_whole(bool negative, uint64_t magnitude, size_t size);
double svk_double_from_whole(bool negative, uint64_t magnitude);
double svk_double_from_int(int64_t value);

/* Whether the double is a whole number whose magnitude fits 64 bits. -0.0 is not negative. */
bool svk_double_to_whole(double value, bool *negative, uint64_t *magnitude);

/* "NaN", "Infinity" or "-Infinity", for a real that is not finite. */
const char *svk_nonfinite_name(uint64_t bits, size_t size);

#endif
