#include "base/real.h"

#include "base/number_powers.h"

/* A finite real without its sign: mantissa * 2^exponent. */
typedef struct real_parts {
    uint64_t mantissa;
    int exponent;
} real_parts;

static svk_real_format format_of_size(size_t size) {
    return size == sizeof(float) ? SVK_FLOAT_FORMAT : SVK_DOUBLE_FORMAT;
}

static real_parts split_real(uint64_t bits, size_t size) {
    svk_real_format format = format_of_size(size);
    uint64_t hidden = UINT64_C(1) << format.fraction_bits;
    uint64_t fraction = bits & (hidden - 1);
    int biased = (int)((bits & svk_real_infinity(size)) >> format.fraction_bits);
    if (biased == 0) {
        return (real_parts){fraction, format.least_exponent};
    }
    return (real_parts){fraction | hidden, format.least_exponent + biased - 1};
}

/* value / 2^count, to the nearest integer and ties to even. `count` is from 1 to 63. */
static uint64_t shift_to_nearest(uint64_t value, int count) {
    uint64_t half = UINT64_C(1) << (count - 1);
    uint64_t rest = value & (2 * half - 1);
    uint64_t kept = value >> count;
    return kept + (rest > half || (rest == half && (kept & 1)));
}

/* The bits of the real that is nearest to a whole number or to another real. */
static uint64_t join_real(real_parts parts, size_t size) {
    svk_real_format format = format_of_size(size);
    if (parts.mantissa == 0) {
        return 0;
    }
    int exponent = parts.exponent + (int)svk_highest_bit(parts.mantissa) - format.fraction_bits;
    if (exponent < format.least_exponent) {
        exponent = format.least_exponent;
    }
    int steps = exponent - format.least_exponent;
    if (steps >= (1 << format.exponent_bits) - 2) {
        return svk_real_infinity(size);
    }
    int dropped = exponent - parts.exponent;
    if (dropped > 63) {
        return 0; /* Only a double drops so many, and it has just 53. */
    }
    uint64_t mantissa =
        dropped > 0 ? shift_to_nearest(parts.mantissa, dropped) : parts.mantissa << -dropped;
    /* The mantissa's top bit, and any carry out of it, each add one to the exponent's field. */
    return ((uint64_t)steps << format.fraction_bits) + mantissa;
}

bool svk_real_at_most(uint64_t a, uint64_t b, size_t size) {
    return !svk_real_is_nan(a, size) && !svk_real_is_nan(b, size) &&
           svk_real_rank(a, size) <= svk_real_rank(b, size);
}

bool svk_double_at_most(double a, double b) {
    return svk_real_at_most(svk_double_bits(a), svk_double_bits(b), sizeof a);
}

uint64_t svk_real_resize(uint64_t bits, size_t from_size, size_t to_size) {
    if (from_size == to_size) {
        return bits;
    }
    /* Most doubles are well within a float's range, where only the mantissa needs rounding. */
    uint64_t magnitude = bits & ~svk_real_sign_bit(sizeof(double));
    if (from_size == sizeof(double) && (magnitude >> 52) - (1023 - 126) < 253) {
        uint64_t rebiased = magnitude - ((uint64_t)(1023 - 127) << 52);
        uint64_t rounded = (rebiased + (UINT64_C(1) << 28) - 1 + (rebiased >> 29 & 1)) >> 29;
        return rounded | bits >> 63 << 31;
    }
    uint64_t sign = bits & svk_real_sign_bit(from_size) ? svk_real_sign_bit(to_size) : 0;
    /* Most doubles become a normal float by moving the exponent's bias and rounding. */
    uint64_t rebiased = (bits & ~svk_real_sign_bit(from_size)) - ((uint64_t)(1023 - 127) << 52);
    if (from_size > to_size && (rebiased >> 52) - 1 < 254) {
        return sign | shift_to_nearest(rebiased, 52 - 23);
    }
    if (svk_real_is_nan(bits, from_size)) {
        uint64_t payload = bits << (64 - format_of_size(from_size).fraction_bits);
        payload >>= 64 - format_of_size(to_size).fraction_bits;
        return sign | svk_real_nan(to_size) | payload;
    }
    if (!svk_real_is_finite(bits, from_size)) {
        return sign | svk_real_infinity(to_size);
    }
    return sign | join_real(split_real(bits, from_size), to_size);
}

uint64_t svk_real_from_whole(bool negative, uint64_t magnitude, size_t size) {
    return (negative ? svk_real_sign_bit(size) : 0) | join_real((real_parts){magnitude, 0}, size);
}

double svk_double_from_whole(bool negative, uint64_t magnitude) {
    return svk_double_from_bits(svk_real_from_whole(negative, magnitude, sizeof(double)));
}

double svk_double_from_int(int64_t value) {
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    return svk_double_from_whole(value < 0, magnitude);
}

bool svk_double_to_whole(double value, bool *negative, uint64_t *magnitude) {
    uint64_t bits = svk_double_bits(value);
    real_parts parts = split_real(bits, sizeof value);
    *negative = svk_real_rank(bits, sizeof value) < 0;
    *magnitude = 0;
    if (parts.mantissa == 0) {
        return true;
    }
    /* The exponent of NaN and the infinities is too high, like that of any huge number. */
    if (parts.exponent + (int)svk_trailing_zeros(parts.mantissa) < 0 ||
        parts.exponent + (int)svk_highest_bit(parts.mantissa) > 63) {
        return false;
    }
    *magnitude =
        parts.exponent < 0 ? parts.mantissa >> -parts.exponent : parts.mantissa << parts.exponent;
    return true;
}

const char *svk_nonfinite_name(uint64_t bits, size_t size) {
    if (svk_real_is_nan(bits, size)) {
        return "NaN";
    }
    return bits & svk_real_sign_bit(size) ? "-Infinity" : "Infinity";
}
