/* Numbers to text. The general case is Raffaello Giulietti's Schubfach algorithm: scale by the
 * power of ten that puts neighbouring reals 1 to 10 apart. At most one multiple of ten then reads
 * back as the value, and is the shortest text; failing that, the nearest integer is. */
#include "base/number.h"
#include "base/number_powers.h"

#include <math.h>

/* digits * 10^power */
typedef struct short_decimal {
    uint64_t digits;
    int power;
} short_decimal;

char *svk_write_long_uint(char *out, uint64_t value) {
    uint64_t upper = value / SVK_EIGHT_DIGITS;
    if (upper >= SVK_EIGHT_DIGITS) {
        uint64_t top = upper / SVK_EIGHT_DIGITS;
        out = svk_write_short_uint(out, (uint32_t)top);
        svk_put64(out, svk_split_digits((uint32_t)(upper % SVK_EIGHT_DIGITS)) ^ SVK_ZEROS);
        out += 8;
    } else {
        out = svk_write_short_uint(out, (uint32_t)upper);
    }
    svk_put64(out, svk_split_digits((uint32_t)(value % SVK_EIGHT_DIGITS)) ^ SVK_ZEROS);
    return out + 8;
}

/* floor(log10(2^exponent)), or of three quarters of that power. */
SVK_INLINE int log10_of_gap(int exponent, bool three_quarters) {
    return svk_floor_fixed(exponent * 315653 - (three_quarters ? 131008 : 0));
}

/* The product's whole part, made odd if there is a fraction, so that it compares with even numbers
 * as the exact product would. */
SVK_INLINE uint64_t scale_to_odd(svk_wide power, uint64_t factor) {
    svk_wide product = svk_multiply_power(power, factor);
    return product.high | (product.low > 1);
}

/* `bits` is a positive real that is not zero. The digits may end in zeros. */
SVK_INLINE short_decimal shortest_decimal(uint64_t bits, svk_real_format format) {
    uint64_t hidden = UINT64_C(1) << format.fraction_bits;
    int biased = (int)(bits >> format.fraction_bits);
    uint64_t mantissa = biased ? (bits & (hidden - 1)) | hidden : bits;
    int exponent = format.least_exponent + (biased ? biased - 1 : 0);
    bool nearer_below = mantissa == hidden && biased > 1;

    int power = log10_of_gap(exponent, nearer_below);
    int shift = exponent + svk_log2_of_power_of_ten(-power) + 1;
    svk_wide scale = svk_powers_of_ten[-power - SVK_LOWEST_POWER];
    scale.low++;

    /* In quarters. A text halfway to a neighbour reads as this value only if its mantissa is even.
     */
    uint64_t odd = mantissa & 1;
    uint64_t lowest = scale_to_odd(scale, (4 * mantissa - 2 + nearer_below) << shift) + odd;
    uint64_t exact = scale_to_odd(scale, 4 * mantissa << shift);
    uint64_t highest = scale_to_odd(scale, (4 * mantissa + 2) << shift) - odd;

    uint64_t round = highest / 40 * 10;
    uint64_t nearest = (exact + 1 + (exact >> 2 & 1)) >> 2;
    nearest += 4 * nearest < lowest;
    return (short_decimal){4 * round >= lowest && exact >= 40 ? round : nearest, power};
}

/* How many of eight digits are left without their trailing zeros. */
SVK_INLINE int significant_digits(uint64_t digits) {
    return (int)(svk_highest_bit(digits << 1 | 1) + 7) / 8;
}

/* The digits of a decimal as text, with zeros after them. */
typedef struct spelled_decimal {
    char text[40];
    int count; /* without trailing zeros */
    int point; /* how many digits come before the point: -2 for 0.005 */
} spelled_decimal;

SVK_INLINE void spell_decimal(spelled_decimal *spelled, short_decimal number) {
    /* Scaled to exactly 17 digits, every one has a fixed place. */
    while (number.digits < UINT64_C(1000000000000000)) {
        bool far = number.digits < UINT64_C(10000000000);
        number.digits *= far ? 1000000 : 10;
        number.power -= far ? 6 : 1;
    }
    uint64_t one_short = number.digits < UINT64_C(10000000000000000);
    uint64_t digits = number.digits * (1 + 9 * one_short);
    uint32_t upper = (uint32_t)(digits / SVK_EIGHT_DIGITS);
    uint64_t middle = svk_split_digits(upper % SVK_EIGHT_DIGITS);
    uint64_t last = svk_split_digits((uint32_t)(digits % SVK_EIGHT_DIGITS));
    spelled->text[0] = (char)('0' + upper / SVK_EIGHT_DIGITS);
    svk_put64(spelled->text + 1, middle ^ SVK_ZEROS);
    svk_put64(spelled->text + 9, last ^ SVK_ZEROS);
    memset(spelled->text + 17, '0', sizeof spelled->text - 17);
    spelled->count = last ? 9 + significant_digits(last) : 1 + significant_digits(middle);
    spelled->point = 17 - (int)one_short + number.power;
}

static char *write_decimal(char *out, short_decimal number) {
    spelled_decimal spelled;
    spell_decimal(&spelled, number);
    int count = spelled.count;
    int point = spelled.point;
    if (point < -4 || point > 16) {
        out[0] = spelled.text[0];
        out[1] = '.';
        memcpy(out + 2, spelled.text + 1, 16);
        out += count + (count > 1);
        *out = 'e';
        return svk_write_int(out + 1, point - 1);
    }
    if (point <= 0) {
        svk_put64(out, SVK_ZEROS);
        out[1] = '.';
        memcpy(out + 2 - point, spelled.text, 17);
        return out + 2 - point + count;
    }
    memcpy(out, spelled.text, 16);
    out[point] = '.';
    memcpy(out + point + 1, spelled.text + point, 16);
    return out + 1 + (count > point ? count : point + 1);
}

SVK_INLINE char *write_real(char *out, uint64_t bits, svk_real_format format) {
    int sign_bit = format.fraction_bits + format.exponent_bits;
    *out = '-';
    out += bits >> sign_bit;
    bits &= (UINT64_C(1) << sign_bit) - 1;
    if (bits == 0) {
        svk_put32(out, '0' | '.' << 8 | '0' << 16);
        return out + 3;
    }
    return write_decimal(out, shortest_decimal(bits, format));
}

char *svk_write_double(char *out, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return write_real(out, bits, SVK_DOUBLE_FORMAT);
}

static SVK_NOINLINE char *write_any_float(char *out, uint32_t bits) {
    return write_real(out, bits, SVK_FLOAT_FORMAT);
}

/* From 2^-16 to 2^23, where nearly all of a game's floats lie, one 64-bit product scales a float
 * exactly, no exponent is written, and nothing branches. In that range no candidate lies halfway
 * between two floats, and a power of two's nearer neighbour changes no result. */
char *svk_write_float(char *out, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t row = (bits >> 23 & 0xff) - (150 - SVK_FLOAT_SCALE_COUNT);
    if (SVK_UNLIKELY(row >= SVK_FLOAT_SCALE_COUNT)) {
        return write_any_float(out, bits);
    }
    *out = '-';
    out += bits >> 31;

    /* Whole tens, with 32 bits of fraction; `gap` is the distance between floats. */
    uint32_t gap = svk_float_scales[row];
    uint64_t exact = (uint64_t)((bits & 0x7fffff) | 0x800000) * gap;
    uint64_t highest = exact + gap / 2;
    uint64_t units = (uint64_t)(uint32_t)exact * 10;
    uint32_t needs_last = 0U - ((uint32_t)highest >= gap);
    uint32_t last = (uint32_t)((units + 0x7fffffff + (units >> 32 & 1)) >> 32) & needs_last;

    uint64_t digits = svk_split_digits((uint32_t)(highest >> 32));
    unsigned zero_bits = svk_trailing_zeros(digits) & 56;
    int skipped = (int)zero_bits / 8;
    int point = 9 + log10_of_gap((int)row - SVK_FLOAT_SCALE_COUNT, false) - skipped;
    int count = (int)((svk_highest_bit(digits) | (needs_last & 63)) / 8 + 1 - needs_last) - skipped;
    uint64_t head = digits >> zero_bits;

    /* Below 1, the text starts with zeros and all the digits follow the point. */
    int below_one = -(point <= 0);
    int whole = point & ~below_one;
    char *shifted = out + 1 + ((1 - point) & below_one);
    svk_put64(out, (head & ~(uint64_t)(int64_t)below_one) ^ SVK_ZEROS);
    svk_put64(shifted + whole, (head >> 8 * whole) ^ SVK_ZEROS);
    shifted[8 - skipped] = (char)('0' + last);
    out[whole - below_one] = '.';
    return shifted + (count > whole ? count : whole + 1);
}

double svk_widen_float(float value) {
    double wide = value;
    if (isfinite(value)) {
        char text[SVK_NUMBER_ROOM + SVK_NUMBER_PADDING] = {0};
        *svk_write_float(text, value) = '\0';
        svk_read_double(text, &wide);
    }
    return wide;
}
