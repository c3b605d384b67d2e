/* Text to numbers. As in Eisel and Lemire's algorithm, the first 19 digits times 128 bits of a
 * power of ten settle nearly every real. The rest lie so near the midpoint of two reals that they
 * are compared with it exactly. */
#include "base/number.h"
#include "base/number_powers.h"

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
    const char *at = *first == '0' ? first + 1 : scan_digit_run(first, &low_bits);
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

/* Cuts a long number down to its first WORD_DIGITS significant digits. Returns whether that made it
 * smaller. */
static bool shorten_number_text(number_text *number) {
    trim_number_text(number);
    int64_t used = number->count < WORD_DIGITS ? number->count : WORD_DIGITS;
    const char *at = number->digits;
    number->low_bits = 0;
    for (int64_t i = 0; i < used; i++) {
        number->low_bits = number->low_bits * 10 + take_digit(&at);
    }
    number->power += number->count - used;
    return used < number->count;
}

/* The bits of the nearest real, without its sign. */
SVK_INLINE uint64_t nearest_real(const number_text *number, svk_real_format format) {
    uint64_t infinity = ((UINT64_C(1) << format.exponent_bits) - 1) << format.fraction_bits;
    uint64_t digits = number->low_bits;
    int64_t power = number->power;
    bool cut = false;
    if (SVK_UNLIKELY(number->count > WORD_DIGITS)) {
        number_text shortened = *number;
        cut = shorten_number_text(&shortened);
        digits = shortened.low_bits;
        power = shortened.power;
    }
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
    if (SVK_UNLIKELY(half - rest <= 18) && (cut || (rest == half && product.low == 0) ||
                                            (rest == half - 1 && product.low >= UINT64_MAX - 1))) {
        up = rounds_up_exactly(*number, mantissa, exponent);
    }
    /* The mantissa's top bit, and any carry out of it, each add one to the exponent's field. */
    return ((uint64_t)(exponent - format.least_exponent) << format.fraction_bits) + mantissa + up;
}

const char *svk_read_double(const char *text, double *value) {
    number_text number;
    const char *end = scan_number_text(text, &number);
    if (end) {
        uint64_t bits = nearest_real(&number, SVK_DOUBLE_FORMAT) | (uint64_t)number.negative << 63;
        memcpy(value, &bits, sizeof bits);
    }
    return end;
}

static SVK_NOINLINE const char *read_any_float(const char *text, float *value) {
    number_text number;
    const char *end = scan_number_text(text, &number);
    if (end) {
        uint32_t bits = (uint32_t)nearest_real(&number, SVK_FLOAT_FORMAT);
        bits |= (uint32_t)number.negative << 31;
        memcpy(value, &bits, sizeof bits);
    }
    return end;
}

#ifdef SVK_SSE2

SVK_INLINE __m128i load_number_bytes(const void *at) {
    __m128i bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* Ones in the first `count` bytes, up to 16. */
SVK_INLINE __m128i first_bytes_mask(size_t count) {
    static const uint64_t window[4] = {UINT64_MAX, UINT64_MAX, 0, 0};
    return load_number_bytes((const char *)window + 16 - count);
}

/* Sixteen digits, `whole` of them (1 to 8) before the point, as the bits of a double that is at
 * most four steps from their value in any rounding mode. */
SVK_INLINE uint64_t approximate_digits(__m128i digits, size_t whole) {
    static const double scales[16] = {1e0,  1e-8,  1e-1, 1e-9,  1e-2, 1e-10, 1e-3, 1e-11,
                                      1e-4, 1e-12, 1e-5, 1e-13, 1e-6, 1e-14, 1e-7, 1e-15};
    __m128i twos = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(1 + (10 << 8))), 8);
    __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(100 + (1 << 16)));
    __m128i eights =
        _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(10000 + (1 << 16)));
    __m128d parts = _mm_mul_pd(_mm_cvtepi32_pd(eights), _mm_loadu_pd(scales + 16 - 2 * whole));
    __m128d sum = _mm_add_sd(parts, _mm_unpackhi_pd(parts, parts));
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    return bits;
}

/* Reads up to 16 bytes of the form -123.456 with no branch on their sign or lengths. A double has
 * 29 bits more than a float, so a rough one rounds to the right float unless it is by a midpoint.
 */
const char *svk_read_float(const char *text, float *value) {
    const __m128i zeros = _mm_set1_epi8('0');
    uint32_t negative = *text == '-';
    __m128i raised = _mm_add_epi8(load_number_bytes(text), _mm_set1_epi8(0x7f - '9'));
    uint32_t digit_bits = (uint32_t)_mm_movemask_epi8(_mm_cmpgt_epi8(raised, _mm_set1_epi8(0x75)));
    uint32_t others = ~digit_bits ^ negative;
    size_t point = svk_trailing_zeros(others);
    size_t end = svk_trailing_zeros(others & (others - 1));
    size_t whole = point - negative;
    const char *first = text + negative;
    /* The last test is for a zero with a digit after it. */
    if (SVK_UNLIKELY(whole - 1 >= 8 || text[point] != '.' || end == point + 1 ||
                     is_decimal_digit(text[end]) || (text[end] | 0x20) == 'e' ||
                     (svk_get32(first) & 0xf0ff) == 0x3030)) {
        return read_any_float(text, value);
    }

    __m128i before = first_bytes_mask(whole);
    __m128i joined = _mm_or_si128(_mm_and_si128(before, load_number_bytes(first)),
                                  _mm_andnot_si128(before, load_number_bytes(first + 1)));
    __m128i digits =
        _mm_and_si128(_mm_xor_si128(joined, zeros), first_bytes_mask(end - negative - 1));
    uint64_t rounded = approximate_digits(digits, whole) + (1U << 28) + 8;
    if (SVK_UNLIKELY((rounded & ((1U << 29) - 16)) == 0)) {
        return read_any_float(text, value);
    }
    uint64_t wide = rounded >> 29;
    uint64_t bias = (uint64_t)(1023 - 127) << 23;
    uint32_t bits = (uint32_t)((wide > bias ? wide : bias) - bias) | negative << 31;
    memcpy(value, &bits, sizeof bits);
    return text + end;
}

#else

const char *svk_read_float(const char *text, float *value) {
    return read_any_float(text, value);
}

#endif
