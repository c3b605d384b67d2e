/* Numbers to text. The general case is Raffaello Giulietti's Schubfach algorithm: scale by the
 * power of ten that puts neighbouring reals 1 to 10 apart. At most one multiple of ten then reads
 * back as the value, and is the shortest text; failing that, the nearest integer is. */
#include "base/number.h"
#include "base/number_powers.h"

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
        svk_put64(out, svk_digit_text(svk_split_digits((uint32_t)(upper % SVK_EIGHT_DIGITS))));
        out += 8;
    } else {
        out = svk_write_short_uint(out, (uint32_t)upper);
    }
    svk_put64(out, svk_digit_text(svk_split_digits((uint32_t)(value % SVK_EIGHT_DIGITS))));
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
    uint64_t shorter = 0 - (uint64_t)((4 * round >= lowest) & (exact >= 40));
    return (short_decimal){nearest ^ ((nearest ^ round) & shorter), power};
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
    uint64_t digits = number.digits + (9 * number.digits & (0 - one_short));
    uint32_t upper = (uint32_t)(digits / SVK_EIGHT_DIGITS);
    uint64_t middle = svk_split_digits(upper % SVK_EIGHT_DIGITS);
    uint64_t last = svk_split_digits((uint32_t)(digits % SVK_EIGHT_DIGITS));
    spelled->text[0] = (char)('0' + upper / SVK_EIGHT_DIGITS);
    svk_put64(spelled->text + 1, svk_digit_text(middle));
    svk_put64(spelled->text + 9, svk_digit_text(last));
    memset(spelled->text + 17, '0', sizeof spelled->text - 17);
    spelled->count = last     ? 17 - (int)svk_trailing_zeros(last) / 8
                     : middle ? 9 - (int)svk_trailing_zeros(middle) / 8
                              : 1;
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

/* Where the parts of a float's nine digits go. */
typedef struct float_layout {
    uint64_t whole_mask; /* picks the digits before the point */
    uint8_t whole_bits;
    uint8_t fraction, last; /* the places of the digit after those, and of the ninth */
    uint8_t least_length;   /* up to one digit past the point */
} float_layout;

#define BELOW_ONE(zeros) \
    { 0, 0, 2 + (zeros), 10 + (zeros), 3 }
#define FROM_ONE(whole) \
    { UINT64_MAX, 8 * (whole), 1 + (whole), 9, 2 + (whole) }

/* From 0.0000d to ddddddd.d */
static const float_layout float_layouts[] = {BELOW_ONE(4), BELOW_ONE(3), BELOW_ONE(2), BELOW_ONE(1),
                                             BELOW_ONE(0), FROM_ONE(1),  FROM_ONE(2),  FROM_ONE(3),
                                             FROM_ONE(4),  FROM_ONE(5),  FROM_ONE(6),  FROM_ONE(7)};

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
    uint32_t tens = (uint32_t)(highest >> 32);
    uint32_t fraction = (uint32_t)exact;
    /* The only ties are 2.5 and 7.5, so the top bit rounds them to even. */
    uint64_t last = ((uint64_t)fraction * 10 + (fraction >> 31) + 0x7fffffff) >> 32;
    last &= 0 - (uint64_t)((uint32_t)highest >= gap);

    size_t skipped = (size_t)(tens < 10000000) + (tens < 1000000);
    /* (row * 77 + 70) / 256 is log10_of_gap + 12, in fewer steps. */
    const float_layout *layout = &float_layouts[((row * 77 + 70) >> 8) + 1 - skipped];
    uint64_t digits = svk_split_digits(tens);
    size_t trailing = (svk_trailing_zeros(digits << 4 | last) + 4) / 8;
    uint64_t head = svk_digit_text(digits) >> 8 * skipped;
    size_t last_at = layout->last - skipped;
    size_t length = svk_max(last_at + 1 - trailing, layout->least_length);
    svk_put64(out, (head & layout->whole_mask) | SVK_ZEROS);
    svk_put64(out + layout->fraction, head >> layout->whole_bits);
    out[last_at] = (char)('0' + last);
    out[layout->least_length - 2] = '.';
    return out + length;
}

uint64_t svk_real_respell(uint64_t bits, size_t from_size, size_t to_size) {
    /* A double's decimal lies on its own side of every other double, and so of every midpoint
     * between two floats. Only a double that may be a midpoint itself needs spelling. */
    bool rounds_alike = from_size > to_size && (bits & ((UINT64_C(1) << 28) - 1)) != 0;
    if (from_size == to_size || rounds_alike || !svk_real_is_finite(bits, from_size)) {
        return svk_real_resize(bits, from_size, to_size);
    }
    char text[SVK_NUMBER_ROOM + SVK_NUMBER_PADDING] = {0};
    *svk_write_real(text, bits, from_size) = '\0';
    (void)svk_read_real(text, &bits, to_size);
    return bits;
}
