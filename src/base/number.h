/* Numbers to and from JSON text: exact, shortest, and the same in every locale and rounding mode.
 */
#ifndef SVK_NUMBER_H
#define SVK_NUMBER_H

#include "base/number_digits.h"
#include "base/real.h"

/* A writer may scribble on this many bytes at `out`, whatever length it ends up with. */
#define SVK_NUMBER_ROOM 48

/* Each returns the end of the text, and writes no NUL. Reals must be finite. They get the fewest
 * digits that read back the same, and always a point or an exponent: 0.1, 3.0, -0.0, 1e16, 1.5e-7.
 * An exponent is used below 1e-5 and from 1e16 up. */
SVK_INLINE char *svk_write_uint(char *out, uint64_t value);
SVK_INLINE char *svk_write_int(char *out, int64_t value);
char *svk_write_float(char *out, float value);
char *svk_write_double(char *out, double value);

/* A reader may look this many bytes past the first byte that is not part of the number. */
#define SVK_NUMBER_PADDING 32

/* Each reads the longest number in JSON's grammar that `text` starts with, and returns its end; or
 * NULL if there is none. So of "01", "1." and "1e+" it reads one byte, and the rest is the caller's
 * to refuse. Reals are correctly rounded, and become infinite when too large. */
const char *svk_read_float(const char *text, float *value);
const char *svk_read_double(const char *text, double *value);

typedef struct svk_whole {
    uint64_t magnitude;
    bool negative;
    enum { SVK_WHOLE_EXACT, SVK_WHOLE_FRACTION, SVK_WHOLE_OVERFLOW } fit;
} svk_whole;

/* Between a whole number and its low 64 bits in two's complement. */
SVK_INLINE uint64_t svk_whole_bits(svk_whole whole) {
    return whole.negative ? 0 - whole.magnitude : whole.magnitude;
}

SVK_INLINE svk_whole svk_whole_of(uint64_t bits, bool is_signed) {
    bool negative = is_signed && bits >> 63;
    return (svk_whole){negative ? 0 - bits : bits, negative, SVK_WHOLE_EXACT};
}

/* Reads any spelling of a whole number (9, 9.0, 0.9e1) exactly. `fit` says if it is not one, or
 * if its magnitude needs more than 64 bits; the magnitude is then 0. "-0" is negative. */
SVK_INLINE const char *svk_read_whole(const char *text, svk_whole *value);

/* Reads up to seven digits with no sign and no leading zero, or returns NULL. The caller must see
 * that what follows ends the number. */
SVK_INLINE const char *svk_read_digits(const char *text, uint32_t *value) {
    uint64_t digits = svk_get64(text) ^ SVK_ZEROS;
    unsigned bits = svk_trailing_zeros(svk_mark_non_digits(digits) | UINT64_C(1) << 63) - 7;
    *value = svk_join_digits(digits << ((0U - bits) & 63));

    bool plain = (digits & 0xFF) - (bits > 8) <= 9; /* wraps for a leading zero */
    return SVK_LIKELY(plain) ? text + bits / 8 : NULL;
}

/* Writing and reading a real of either size, given by its bits as in real.h. */
SVK_INLINE char *svk_write_real(char *out, uint64_t bits, size_t size) {
    return size == sizeof(float) ? svk_write_float(out, svk_float_from_bits(bits))
                                 : svk_write_double(out, svk_double_from_bits(bits));
}

SVK_INLINE const char *svk_read_real(const char *text, uint64_t *bits, size_t size) {
    if (size == sizeof(float)) {
        float single;
        text = svk_read_float(text, &single);
        *bits = text ? svk_float_bits(single) : 0;
    } else {
        double value;
        text = svk_read_double(text, &value);
        *bits = text ? svk_double_bits(value) : 0;
    }
    return text;
}

/* The real of another size that is nearest to this one's shortest decimal, so that 0.1f and 0.1
 * give each other. Infinities and NaN are as for svk_real_resize. */
uint64_t svk_real_respell(uint64_t bits, size_t from_size, size_t to_size);

/* Short integers are converted in line, with no branch on their length or sign. */

char *svk_write_long_uint(char *out, uint64_t value);
const char *svk_read_any_whole(const char *text, svk_whole *value);

SVK_INLINE char *svk_write_uint(char *out, uint64_t value) {
    return SVK_LIKELY(value < SVK_EIGHT_DIGITS) ? svk_write_short_uint(out, (uint32_t)value)
                                                : svk_write_long_uint(out, value);
}

SVK_INLINE char *svk_write_int(char *out, int64_t value) {
    uint64_t negative = (uint64_t)value >> 63;
    *out = '-';
    return svk_write_uint(out + negative, ((uint64_t)value ^ (0 - negative)) + negative);
}

SVK_INLINE const char *svk_read_whole(const char *text, svk_whole *value) {
    /* By count of digits. Anything lower has a leading zero, or no digit. */
    static const uint32_t lowest[8] = {UINT32_MAX, 0, 10, 100, 1000, 10000, 100000, 1000000};
    unsigned negative = *text == '-';
    uint64_t digits = svk_get64(text) ^ SVK_ZEROS ^ ((0U - negative) & ('-' ^ '0'));
    unsigned length = svk_trailing_zeros(svk_mark_non_digits(digits) | UINT64_C(1) << 63) / 8;
    uint32_t magnitude = svk_join_digits(digits << 8 << (56 - 8 * length));
    unsigned char next = (unsigned char)text[length];
    /* The first test takes in the point and the digits, and the slash between them does no harm. */
    if (SVK_UNLIKELY((unsigned char)(next - '.') <= '9' - '.' || (next | 0x20) == 'e' ||
                     magnitude < lowest[length - negative])) {
        svk_whole any = {0, false, SVK_WHOLE_EXACT}; /* so that `*value` can stay in registers */
        text = svk_read_any_whole(text, &any);
        *value = any;
        return text;
    }
    *value = (svk_whole){magnitude, negative != 0, SVK_WHOLE_EXACT};
    return text + length;
}

#endif
