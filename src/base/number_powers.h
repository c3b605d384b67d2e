/* Powers of ten in binary, and the wide arithmetic that number conversion does with them. */
#ifndef SVK_NUMBER_POWERS_H
#define SVK_NUMBER_POWERS_H

#include "base/compiler.h"

typedef struct svk_wide {
    uint64_t high, low;
} svk_wide;

/* The first 128 bits of each power of ten, rounded down. */
enum { SVK_LOWEST_POWER = -342, SVK_HIGHEST_POWER = 324 };
extern const svk_wide svk_powers_of_ten[SVK_HIGHEST_POWER - SVK_LOWEST_POWER + 1];

/* For each power of two from 2^-39 to 2^-1, its decimal digits as an exact 32-bit fraction in
 * [0.1, 1): 2^-4, which is 0.0625, gives 0.625. */
enum { SVK_FLOAT_SCALE_COUNT = 39 };
extern const uint32_t svk_float_scales[SVK_FLOAT_SCALE_COUNT];

/* An IEEE 754 format. A subnormal is its fraction times 2^least_exponent. */
typedef struct svk_real_format {
    int fraction_bits, exponent_bits, least_exponent;
} svk_real_format;

#define SVK_FLOAT_FORMAT ((svk_real_format){23, 8, -149})
#define SVK_DOUBLE_FORMAT ((svk_real_format){52, 11, -1074})

/* floor(scaled / 2^20), without shifting a negative number. The result must be within 2048. */
SVK_INLINE int svk_floor_fixed(int32_t scaled) {
    return (int)(((uint32_t)scaled + 0x80000000U) >> 20) - 2048;
}

SVK_INLINE int svk_log2_of_power_of_ten(int power) {
    return svk_floor_fixed(power * 3483294);
}

SVK_INLINE svk_wide svk_multiply_wide(uint64_t a, uint64_t b) {
#if defined(__SIZEOF_INT128__) && !defined(SVK_NO_VECTORS)
    __uint128_t product = (__uint128_t)a * b;
    return (svk_wide){(uint64_t)(product >> 64), (uint64_t)product};
#else
    uint64_t a_low = (uint32_t)a;
    uint64_t b_low = (uint32_t)b;
    uint64_t first = (a >> 32) * b_low + (a_low * b_low >> 32);
    uint64_t second = a_low * (b >> 32) + (uint32_t)first;
    return (svk_wide){(a >> 32) * (b >> 32) + (first >> 32) + (second >> 32), a * b};
#endif
}

/* The top 128 bits of the 192-bit product. */
SVK_INLINE svk_wide svk_multiply_power(svk_wide power, uint64_t factor) {
    svk_wide product = svk_multiply_wide(power.high, factor);
    uint64_t carried = svk_multiply_wide(power.low, factor).high;
    product.low += carried;
    product.high += product.low < carried;
    return product;
}

/* `value` must not be zero. */
SVK_INLINE unsigned svk_highest_bit(uint64_t value) {
#if defined(__GNUC__) && !defined(SVK_NO_VECTORS)
    return 63U ^ (unsigned)__builtin_clzll(value);
#else
    unsigned bit = 0;
    for (unsigned step = 32; step; step /= 2) {
        bit += value >> (bit + step) ? step : 0;
    }
    return bit;
#endif
}

#endif
