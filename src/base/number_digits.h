/* Eight decimal digits at a time, one in each byte of a word. */
#ifndef SVK_NUMBER_DIGITS_H
#define SVK_NUMBER_DIGITS_H

#include "base/bytes.h"

/* XOR with this turns digits into their characters, and back. */
#define SVK_ZEROS UINT64_C(0x3030303030303030)
#define SVK_EIGHT_DIGITS 100000000U

/* The digits of a value below 10^8, the last in the lowest byte. Each step splits every lane. */
SVK_INLINE uint64_t svk_split_digits(uint32_t value) {
    uint64_t lanes = value + (value / 10000) * ((UINT64_C(1) << 32) - 10000);
    lanes += ((lanes * 10486 >> 20) & UINT64_C(0x0000007f0000007f)) * ((1 << 16) - 100);
    return lanes + ((lanes * 103 >> 10) & UINT64_C(0x000f000f000f000f)) * ((1 << 8) - 10);
}

/* Those digits as characters, the first in the lowest byte. Compilers see the byte swap. */
SVK_INLINE uint64_t svk_digit_text(uint64_t digits) {
    const uint64_t bytes = UINT64_C(0x00ff00ff00ff00ff);
    const uint64_t pairs = UINT64_C(0x0000ffff0000ffff);
    digits = (digits & bytes) << 8 | (digits >> 8 & bytes);
    digits = (digits & pairs) << 16 | (digits >> 16 & pairs);
    return (digits << 32 | digits >> 32) | SVK_ZEROS;
}

/* Writes a value below 10^8 without its leading zeros. */
SVK_INLINE char *svk_write_short_uint(char *out, uint32_t value) {
    uint64_t text = svk_digit_text(svk_split_digits(value));
    unsigned zero_bits = svk_trailing_zeros((text ^ SVK_ZEROS) | UINT64_C(1) << 56) & 56;
    svk_put64(out, text >> zero_bits);
    return out + 8 - zero_bits / 8;
}

/* The value of eight digits, the first in the lowest byte. */
SVK_INLINE uint32_t svk_join_digits(uint64_t digits) {
    uint64_t lanes = (digits * (1 + (10 << 8)) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    lanes = (lanes * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return (uint32_t)(lanes * (1 + (UINT64_C(10000) << 32)) >> 32);
}

/* Zero if every byte is below ten. If not, its lowest set bit tops the first byte that is not. */
SVK_INLINE uint64_t svk_mark_non_digits(uint64_t bytes) {
    return ((bytes + UINT64_C(0x7676767676767676)) | bytes) & UINT64_C(0x8080808080808080);
}

#endif
