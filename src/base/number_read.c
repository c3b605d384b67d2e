/* Text to numbers. As in Eisel and Lemire's algorithm, the first 19 digits times 128 bits of a
 * power of ten settle nearly every real. The rest lie so near the midpoint of two reals that they
 * are compared with it exactly. */
#include "base/number.h"
#include "base/number_powers.h"
#include "base/vector.h"

enum {
    WORD_DIGITS = 19,      /* as many as always fit 64 bits */
    DECIDING_DIGITS = 770, /* no midpoint of two doubles has more */
    BIG_LIMBS = 88         /* those digits, or 54 bits times 5^(770 + 324), and some to spare */
};

/* A number's text, taken apart. Its value is the integer that its digits spell, times 10^power. */
typedef struct number_text {
    const char *digits; /* they may have a point among them */
    int64_t count;
    int64_t power;
    uint64_t low_bits; /* of that integer: all of it, for up to WORD_DIGITS digits */
    bool negative;
} number_text;

SVK_INLINE bool is_decimal_digit(char character) {
    return (unsigned char)(character - '0') < 10;
}

/* Whether a zero comes first and then a digit, which the grammar leaves out of the number. The six
 * characters after '9' count too, which does no harm and makes it a single test. */
SVK_INLINE bool has_lone_zero(const char *text) {
    return (svk_get32(text) & 0xf0ff) == 0x3030;
}

SVK_INLINE const char *scan_digit_run(const char *at, uint64_t *value) {
    static const uint32_t scales[8] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    for (;; at += 8) {
        uint64_t digits = svk_get64(at) ^ SVK_ZEROS;
        uint64_t marks = svk_mark_non_digits(digits);
        if (marks) {
            unsigned count = svk_trailing_zeros(marks) / 8;
            *value = *value * scales[count] + svk_join_digits(digits << 8 << (56 - 8 * count));
            return at + count;
        }
        *value = *value * SVK_EIGHT_DIGITS + svk_join_digits(digits);
    }
}

/* `at` is an 'e'. An exponent saturates far beyond the length of any text that could offset it. */
static const char *scan_exponent(const char *at, int64_t *power) {
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_decimal_digit(*digit)) {
        return at;
    }
    int64_t exponent = 0;
    for (; is_decimal_digit(*digit); digit++) {
        if (exponent < INT64_MAX / 100) {
            exponent = exponent * 10 + (*digit - '0');
        }
    }
    *power += at[1] == '-' ? -exponent : exponent;
    return digit;
}

SVK_INLINE const char *scan_number_text(const char *text, number_text *number) {
    bool negative = *text == '-';
    const char *first = text + negative;
    if (!is_decimal_digit(*first)) {
        return NULL;
    }
    uint64_t low_bits = 0;
    const char *at =
        SVK_UNLIKELY(has_lone_zero(first)) ? first + 1 : scan_digit_run(first, &low_bits);
    int64_t count = at - first;
    int64_t power = 0;
    if (*at == '.' && is_decimal_digit(at[1])) {
        const char *fraction = at + 1;
        at = scan_digit_run(fraction, &low_bits);
        power = fraction - at;
        count -= power;
    }
    if ((*at | 0x20) == 'e') {
        at = scan_exponent(at, &power);
    }
    *number = (number_text){first, count, power, low_bits, negative};
    return at;
}

SVK_INLINE uint32_t take_digit(const char **at) {
    *at += **at == '.';
    return (uint32_t)(*(*at)++ - '0');
}

/* Leaves the digits from the first that is not zero to the last; none, if the number is zero. */
static void trim_number_text(number_text *number) {
    const char *at = number->digits;
    int64_t kept = 0;
    int64_t zeros = 0;
    for (int64_t i = 0; i < number->count; i++) {
        if (take_digit(&at) == 0) {
            zeros++;
        } else {
            number->digits = kept ? number->digits : at - 1;
            kept += kept ? zeros + 1 : 1;
            zeros = 0;
        }
    }
    number->count = kept;
    number->power += zeros;
}

const char *svk_read_any_whole(const char *text, svk_whole *value) {
    number_text number;
    const char *end = scan_number_text(text, &number);
    if (!end) {
        return NULL;
    }
    *value = (svk_whole){0, number.negative, SVK_WHOLE_EXACT};
    if (number.power == 0 && number.count <= WORD_DIGITS) {
        value->magnitude = number.low_bits;
        return end;
    }
    trim_number_text(&number);
    if (number.count == 0) {
        return end;
    }
    if (number.power < 0) {
        value->fit = SVK_WHOLE_FRACTION;
        return end;
    }
    uint64_t magnitude = 0;
    for (int64_t i = 0; i < number.count + number.power; i++) {
        uint32_t digit = i < number.count ? take_digit(&number.digits) : 0;
        if (magnitude > (UINT64_MAX - digit) / 10) {
            value->fit = SVK_WHOLE_OVERFLOW;
            return end;
        }
        magnitude = magnitude * 10 + digit;
    }
    value->magnitude = magnitude;
    return end;
}

/* The lowest limb is first, and the highest is not zero. */
typedef struct big_number {
    uint32_t limbs[BIG_LIMBS];
    size_t count;
} big_number;

static void big_multiply_add(big_number *big, uint32_t factor, uint64_t carry) {
    for (size_t i = 0; i < big->count; i++) {
        carry += (uint64_t)big->limbs[i] * factor;
        big->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    for (; carry; carry >>= 32) {
        big->limbs[big->count++] = (uint32_t)carry;
    }
}

/* Multiplies by base^power, if the power is positive. */
static void big_scale(big_number *big, uint32_t base, int power) {
    while (power > 0) {
        uint32_t factor = 1;
        for (; power > 0 && factor <= UINT32_MAX / 5; power--) {
            factor *= base;
        }
        big_multiply_add(big, factor, 0);
    }
}

static int big_compare(const big_number *a, const big_number *b) {
    if (a->count != b->count) {
        return a->count < b->count ? -1 : 1;
    }
    for (size_t i = a->count; i-- > 0;) {
        if (a->limbs[i] != b->limbs[i]) {
            return a->limbs[i] < b->limbs[i] ? -1 : 1;
        }
    }
    return 0;
}

/* Whether the number rounds up from mantissa * 2^exponent. It must be close to the midpoint between
 * that and the next real, which bounds the size of both sides. */
static SVK_COLD bool rounds_up_exactly(number_text number, uint64_t mantissa, int exponent) {
    trim_number_text(&number);
    int64_t used = number.count < DECIDING_DIGITS ? number.count : DECIDING_DIGITS;
    int power = (int)(number.power + number.count - used);
    big_number value = {{0}, 0};
    for (int64_t i = 0; i < used;) {
        uint32_t factor = 1;
        uint32_t digits = 0;
        for (; i < used && factor <= SVK_EIGHT_DIGITS; i++) {
            factor *= 10;
            digits = digits * 10 + take_digit(&number.digits);
        }
        big_multiply_add(&value, factor, digits);
    }
    big_number midpoint = {{0}, 0};
    big_multiply_add(&midpoint, 1, 2 * mantissa + 1);
    big_scale(&value, 5, power);
    big_scale(&midpoint, 5, -power);
    big_scale(&value, 2, power - (exponent - 1));
    big_scale(&midpoint, 2, (exponent - 1) - power);
    int order = big_compare(&value, &midpoint);
    return order ? order > 0 : used < number.count || (mantissa & 1);
}

/* digits * 10^power: a number, or a little less than it if further digits were `cut`. */
typedef struct scaled_word {
    uint64_t digits;
    int64_t power;
    bool cut;
} scaled_word;

/* The first WORD_DIGITS significant digits of a number that has more digits than that. */
static scaled_word shorten_number_text(number_text number) {
    const char *at = number.digits;
    for (int64_t left = number.count; take_digit(&at) == 0;) {
        if (--left == WORD_DIGITS) {
            /* Only its leading zeros made it long. */
            return (scaled_word){number.low_bits, number.power, false};
        }
    }
    trim_number_text(&number);
    int64_t used = number.count < WORD_DIGITS ? number.count : WORD_DIGITS;
    uint64_t digits = 0;
    for (int64_t i = 0; i < used; i++) {
        digits = digits * 10 + take_digit(&number.digits);
    }
    return (scaled_word){digits, number.power + number.count - used, used < number.count};
}

SVK_INLINE scaled_word leading_word(const number_text *number) {
    return SVK_LIKELY(number->count <= WORD_DIGITS)
               ? (scaled_word){number->low_bits, number->power, false}
               : shorten_number_text(*number);
}

/* The bits of the nearest real, without its sign. */
SVK_INLINE uint64_t nearest_real(const number_text *number, scaled_word word,
                                 svk_real_format format) {
    uint64_t infinity = ((UINT64_C(1) << format.exponent_bits) - 1) << format.fraction_bits;
    uint64_t digits = word.digits;
    int64_t power = word.power;
    if (digits == 0 || power < SVK_LOWEST_POWER) {
        return 0;
    }
    if (power > SVK_HIGHEST_POWER) {
        return infinity;
    }

    /* The number is product.high * 2^scale, and a little more. */
    int top = (int)svk_highest_bit(digits);
    svk_wide product =
        svk_multiply_power(svk_powers_of_ten[power - SVK_LOWEST_POWER], digits << (63 - top));
    int scale = svk_log2_of_power_of_ten((int)power) + top - 62;
    int dropped = 62 + (int)(product.high >> 63) - format.fraction_bits;
    if (SVK_UNLIKELY(scale + dropped < format.least_exponent)) {
        dropped = format.least_exponent - scale;
        if (dropped > 64) {
            /* Just under half of the least real is in doubt like any other midpoint. */
            return dropped == 65 && product.high > UINT64_MAX - 32 &&
                   rounds_up_exactly(*number, 0, format.least_exponent);
        }
    }
    int exponent = scale + dropped;
    if (exponent - format.least_exponent >= (1 << format.exponent_bits) - 2) {
        return infinity;
    }
    uint64_t half = UINT64_C(1) << (dropped - 1);
    uint64_t mantissa = product.high >> 1 >> (dropped - 1);
    uint64_t rest = product.high & (2 * half - 1);

    /* The product falls short by under 2 in its low word; or, where digits were cut, by under 18 in
     * its high one, since 19 digits are shifted by at most 4 bits. */
    bool up = rest >= half;
    if (SVK_UNLIKELY(half - rest <= 18) && (word.cut || (rest == half && product.low == 0) ||
                                            (rest == half - 1 && product.low >= UINT64_MAX - 1))) {
        up = rounds_up_exactly(*number, mantissa, exponent);
    }
    /* The mantissa's top bit, and any carry out of it, each add one to the exponent's field. */
    return ((uint64_t)(exponent - format.least_exponent) << format.fraction_bits) + mantissa + up;
}

SVK_INLINE void store_double(const number_text *number, scaled_word word, double *value) {
    uint64_t bits = nearest_real(number, word, SVK_DOUBLE_FORMAT) | (uint64_t)number->negative
                                                                        << 63;
    memcpy(value, &bits, sizeof bits);
}

static SVK_NOINLINE const char *read_any_double(const char *text, double *value) {
    number_text number;
    const char *end = scan_number_text(text, &number);
    if (end) {
        store_double(&number, leading_word(&number), value);
    }
    return end;
}

static SVK_NOINLINE const char *read_any_float(const char *text, float *value) {
    number_text number;
    const char *end = scan_number_text(text, &number);
    if (end) {
        uint32_t bits = (uint32_t)nearest_real(&number, leading_word(&number), SVK_FLOAT_FORMAT);
        bits |= (uint32_t)number.negative << 31;
        memcpy(value, &bits, sizeof bits);
    }
    return end;
}

#ifdef SVK_VECTOR_DECIMALS

/* Text of the usual form, -123.456, is read with no branch on its sign or its lengths. */
typedef struct plain_decimal {
    uint32_t negative;
    const char *first, *end;
    size_t whole, count; /* digits before the point (1 to 8), and in all */
} plain_decimal;

/* `digit_bytes` has a bit for each digit in the first 16 or 32 bytes. Longer text is not plain. */
SVK_INLINE bool scan_plain_decimal(const char *text, uint64_t digit_bytes, plain_decimal *plain) {
    uint32_t negative = *text == '-';
    uint64_t others = ~digit_bytes ^ negative;
    size_t point = svk_trailing_zeros(others);
    size_t end = svk_trailing_zeros(others & (others - 1));
    *plain = (plain_decimal){negative, text + negative, text + end, point - negative,
                             end - negative - 1};
    return plain->whole - 1 < 8 && text[point] == '.' && end != point + 1 &&
           !is_decimal_digit(text[end]) && (text[end] | 0x20) != 'e' &&
           !has_lone_zero(plain->first);
}

const char *svk_read_double(const char *text, double *value) {
    plain_decimal plain;
    uint64_t digit_bytes = svk_mark_digits(text) | svk_mark_digits(text + 16) << 16;
    if (SVK_UNLIKELY(!scan_plain_decimal(text, digit_bytes, &plain) || plain.count > WORD_DIGITS)) {
        return read_any_double(text, value);
    }
    /* Zeros fill it out to WORD_DIGITS, so that each digit has a fixed weight. */
    uint64_t eights = svk_join_sixteen_digits(plain.first, plain.whole, plain.count);
    uint64_t rest = (svk_get32(plain.first + 17) & 0x0f0f0f) &
                    (((UINT64_C(1) << 3 * 8) - 1) >> 8 * svk_min(WORD_DIGITS - plain.count, 3));
    uint64_t digits = (uint32_t)eights * UINT64_C(100000000000) + (eights >> 32) * 1000 +
                      svk_join_digits(rest << 40);
    number_text number = {plain.first, (int64_t)plain.count,
                          (int64_t)plain.whole - (int64_t)plain.count, 0, plain.negative != 0};
    store_double(&number, (scaled_word){digits, (int64_t)plain.whole - WORD_DIGITS, false}, value);
    return plain.end;
}

/* A double has 29 bits more than a float. So one that is a few steps off, as this one may be in any
 * rounding mode, still rounds to the right float unless it is that near a midpoint. */
const char *svk_read_float(const char *text, float *value) {
    plain_decimal plain;
    if (SVK_UNLIKELY(!scan_plain_decimal(text, svk_mark_digits(text), &plain))) {
        return read_any_float(text, value);
    }
    uint64_t rounded = svk_estimate_decimal(plain.first, plain.whole, plain.count) + (1U << 28) + 8;
    if (SVK_UNLIKELY((rounded & ((1U << 29) - 16)) == 0)) {
        return read_any_float(text, value);
    }
    uint64_t wide = rounded >> 29;
    uint64_t bias = (uint64_t)(1023 - 127) << 23;
    uint32_t bits = (uint32_t)((wide > bias ? wide : bias) - bias) | plain.negative << 31;
    memcpy(value, &bits, sizeof bits);
    return plain.end;
}

#else

const char *svk_read_double(const char *text, double *value) {
    return read_any_double(text, value);
}

const char *svk_read_float(const char *text, float *value) {
    return read_any_float(text, value);
}

#endif
