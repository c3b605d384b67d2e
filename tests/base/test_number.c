/* Number text, against libc. */
#include "base/number.h"
#include "base/number_powers.h"
#include "libc_oracle.h"

#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#ifndef ROUNDS
#define ROUNDS 30000
#endif

static uint64_t next_random(uint64_t *seed) {
    uint64_t mixed = *seed += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

static unsigned random_below(uint64_t *seed, unsigned limit) {
    return (unsigned)(next_random(seed) % limit);
}

static double from_bits(uint64_t bits, bool single) {
    uint32_t narrow_bits = (uint32_t)bits;
    float narrow;
    double wide;
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return single ? (double)narrow : wide;
}

/* A copy with just the padding that readers are promised. It is digits, which they must ignore. */
static char *padded(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = malloc(size + SVK_NUMBER_PADDING);
    assert_non_null(copy);
    memcpy(copy, text, size);
    memset(copy + size, '7', SVK_NUMBER_PADDING);
    return copy;
}

/* These return how many bytes were read, or -1. */
static ptrdiff_t read_real(const char *text, bool single, double *value) {
    char *copy = padded(text);
    float narrow = 0;
    const char *end = single ? svk_read_float(copy, &narrow) : svk_read_double(copy, value);
    *value = single ? (double)narrow : *value;
    ptrdiff_t length = end ? end - copy : -1;
    free(copy);
    return length;
}

static ptrdiff_t read_whole(const char *text, svk_whole *value) {
    char *copy = padded(text);
    const char *end = svk_read_whole(copy, value);
    ptrdiff_t length = end ? end - copy : -1;
    free(copy);
    return length;
}

static void write_real(char text[SVK_NUMBER_ROOM], double value, bool single) {
    memset(text, '#', SVK_NUMBER_ROOM);
    *(single ? svk_write_float(text, (float)value) : svk_write_double(text, value)) = '\0';
}

static void check_reading(const char *text) {
    for (int single = 0; single < 2; single++) {
        double value = 0;
        assert_int_equal(read_real(text, single, &value), strlen(text));
        if (!libc_reads_as(text, value, single)) {
            fail_msg("%.900s was read as the %s %a", text, single ? "float" : "double", value);
        }
    }
}

static void check_writing(double value, bool single) {
    char text[SVK_NUMBER_ROOM];
    if (!isfinite(value)) {
        return;
    }
    write_real(text, value, single);
    if (!libc_reads_as(text, value, single) || !libc_finds_no_better(text, value, single) ||
        !strpbrk(text, ".e")) {
        fail_msg("the %s %a was written as %s", single ? "float" : "double", value, text);
    }
    check_reading(text);
}

/* MinGW's strtod misreads some hard cases, such as this one, and so cannot judge them. */
static void skip_unless_libc_is_exact(void) {
    if (!libc_reads_as("3.839223843572815e-239", 0x1.fffffffffffffp-793, false)) {
        print_message("This C library's strtod is not exact.\n");
        skip();
    }
}

static void reals_are_laid_out_as_promised(void **state) {
    (void)state;
    static const char *const texts[] = {
        "0.0",     "-0.0",    "0.1",       "3.0",    "-400.0",   "1234567.0",
        "100.25",  "-0.0625", "8388607.5", "1.5e-7", "0.00001",  "0.000025",
        "9.99e-6", "1e16",    "-1.25e30",  "1e-45",  "120000.0", "9990000000000000.0",
    };
    for (size_t i = 0; i < 2 * SVK_COUNT(texts); i++) {
        char text[SVK_NUMBER_ROOM];
        write_real(text, strtod(texts[i / 2], NULL), i % 2);
        assert_string_equal(text, texts[i / 2]);
    }
}

static void random_reals_get_the_shortest_text(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < ROUNDS; i++) {
        check_writing(from_bits(next_random(&seed), i % 2), i % 2);
        /* Everyday sizes; few bits, so that digits tie; and few digits. */
        uint64_t mantissa = next_random(&seed) >> (11 + random_below(&seed, 53));
        double everyday = ldexp((double)mantissa, 10 - (int)random_below(&seed, 70));
        char text[64];
        (void)snprintf(text, sizeof text, "-%" PRIu64 "e-%u", mantissa, random_below(&seed, 20));
        check_writing(i % 2 ? (double)(float)everyday : everyday, i % 2);
        check_writing(i % 2 ? (double)strtof(text, NULL) : strtod(text, NULL), i % 2);
    }
}

static void reals_at_the_edges_get_the_shortest_text(void **state) {
    (void)state;
    skip_unless_libc_is_exact();
    for (uint64_t i = 0; i < 2048; i++) {
        for (uint64_t step = 0; step < 3; step++) {
            check_writing(from_bits((i << 52) + step - 1, false), false);
            check_writing(from_bits((i << 23) + step - 1, true), true);
        }
        check_writing(from_bits(i, false), false);
        check_writing(from_bits(i, true), true);
    }
}

static char *append_digits(char *out, unsigned count, uint64_t *seed) {
    unsigned style = random_below(seed, 4); /* runs of zeros and of nines are the hard ones */
    while (count--) {
        bool random = style > 1 || random_below(seed, 12) == 0;
        *out++ = (char)('0' + (random ? random_below(seed, 10) : 9 * style));
    }
    return out;
}

static void random_text_is_read_as_libc_reads_it(void **state) {
    (void)state;
    static const unsigned lengths[] = {4, 9, 9, 9, 16, 19, 25, 900};
    uint64_t seed = 2;
    for (int i = 0; i < 2 * ROUNDS; i++) {
        char text[2000] = "-";
        char *out = text + random_below(&seed, 2);
        unsigned longest = lengths[random_below(&seed, SVK_COUNT(lengths))];
        char first = (char)(random_below(&seed, 3) ? '1' + random_below(&seed, 9) : '0');
        *out++ = first;
        out = append_digits(out, first == '0' ? 0 : random_below(&seed, longest), &seed);
        if (random_below(&seed, 8)) {
            *out++ = '.';
            out = append_digits(out, 1 + random_below(&seed, longest), &seed);
        }
        if (i % 2) {
            int reach = i % 4 == 1 ? 50 : 360;
            (void)snprintf(out, 16, i % 3 ? "e%d" : "E%+04d",
                           (int)random_below(&seed, 2 * (unsigned)reach) - reach);
        }
        check_reading(text);
    }
}

/* Spells odd * 2^exponent exactly, as digits and a power of ten. Returns the count of digits. */
static size_t spell_exactly(char *text, uint64_t odd, int exponent, int *power) {
    unsigned char digits[800];
    size_t count = 0;
    uint64_t carry = odd;
    for (int left = abs(exponent); left > 0 || carry;) {
        uint64_t factor = 1;
        for (; count && left > 0 && factor < UINT32_MAX; left--) {
            factor *= exponent < 0 ? 5 : 2;
        }
        for (size_t i = 0; i < count || carry; i++) {
            carry += i < count ? digits[i] * factor : 0;
            digits[i] = (unsigned char)(carry % 10);
            carry /= 10;
            count = svk_max(count, i + 1);
        }
    }
    for (size_t i = 0; i < count; i++) {
        text[i] = (char)('0' + digits[count - 1 - i]);
    }
    *power = exponent < 0 ? exponent : 0;
    return count;
}

/* The midpoint above mantissa * 2^exponent: itself, a hair above, and cut short at many lengths. */
static void check_midpoint(uint64_t mantissa, int exponent) {
    char digits[800];
    char text[2000];
    int power;
    int count = (int)spell_exactly(digits, 2 * mantissa + 1, exponent - 1, &power);
    for (int tail = 0; tail < 2; tail++) {
        (void)snprintf(text, sizeof text, "%.*s.%0900de%d", count, digits, tail, power);
        check_reading(text);
    }
    for (int cut = 0; cut < count; cut += cut == 0 || count - cut < 24 ? 1 : (count - cut) / 2) {
        (void)snprintf(text, sizeof text, "%.*se%d", count - cut, digits, power + cut);
        check_reading(text);
    }
}

static void halfway_cases_round_to_even(void **state) {
    (void)state;
    skip_unless_libc_is_exact();
    const svk_real_format formats[] = {SVK_FLOAT_FORMAT, SVK_DOUBLE_FORMAT};
    uint64_t seed = 3;
    for (size_t i = 0; i < SVK_COUNT(formats); i++) {
        uint64_t hidden = UINT64_C(1) << formats[i].fraction_bits;
        unsigned exponents = (1U << formats[i].exponent_bits) - 2;
        int least = formats[i].least_exponent;
        check_midpoint(0, least);
        check_midpoint(hidden - 1, least);
        check_midpoint(2 * hidden - 1, least);
        check_midpoint(2 * hidden - 1, least + (int)exponents - 1);
        for (int round = 0; round < ROUNDS / 200; round++) {
            uint64_t fraction = next_random(&seed) % hidden;
            check_midpoint(hidden + fraction, least + (int)random_below(&seed, exponents));
            check_midpoint(hidden + fraction, (int)random_below(&seed, 20) - 8);
            check_midpoint(fraction >> random_below(&seed, 24), least);
        }
    }
}

static void short_text_beside_a_midpoint_is_not_rounded_twice(void **state) {
    (void)state;
    uint64_t seed = 4;
    for (int i = 0; i < ROUNDS; i++) {
        uint64_t odd = (next_random(&seed) >> 39 | 1U << 24) | 1;
        char text[64];
        (void)snprintf(text, sizeof text, "%.15f", ldexp((double)odd, 1 - i % 30));
        text[12 + random_below(&seed, 6)] = '\0';
        check_reading(text);
    }
}

static void extreme_text_is_read(void **state) {
    (void)state;
    static const char *const texts[] = {"1e309",
                                        "-1e39",
                                        "1e-400",
                                        "-0.0",
                                        "0e999999999999999999999999",
                                        "1e18446744073709551616",
                                        "1e-18446744073709551616",
                                        "1e0000000000000000000000001",
                                        "18446744073709551616",
                                        "9999999999999999999e-342",
                                        "9999999999999999999e-343"};
    for (size_t i = 0; i < SVK_COUNT(texts); i++) {
        check_reading(texts[i]);
    }
    enum { ZEROS = 1000000 };
    static char text[ZEROS + 64];
    (void)snprintf(text, sizeof text, "0.%0*de%d", ZEROS, 25, ZEROS);
    double value = 0;
    svk_whole whole;
    assert_int_equal(read_real(text, false, &value), strlen(text));
    assert_true(value == 25);
    assert_int_equal(read_whole(text, &whole), strlen(text));
    assert_int_equal(whole.magnitude, 25);
    (void)snprintf(text, sizeof text, "9007199254740993.%0*d", ZEROS, 1);
    assert_int_equal(read_real(text, false, &value), strlen(text));
    assert_true(value == 9007199254740994.0);
}

static void readers_stop_where_the_grammar_does(void **state) {
    (void)state;
    static const struct {
        const char *text;
        ptrdiff_t length;
    } cases[] = {
        {"", -1},     {"-", -1},    {"+1", -1},    {".5", -1},     {"-.5", -1},   {"--1", -1},
        {" 1", -1},   {"e5", -1},   {"NaN", -1},   {"\xb1", -1},   {"01", 1},     {"-01", 2},
        {"00.5", 1},  {"01.5", 1},  {"1.", 1},     {"1.e5", 1},    {"1..5", 1},   {"1e", 1},
        {"1.5e", 3},  {"1.5e+", 3}, {"1.5E-x", 3}, {"1.5.5", 3},   {"1e5.5", 3},  {"0x10", 1},
        {"1,5", 1},   {"12/3", 2},  {"12:3", 2},   {"1.5\xb5", 3}, {"1-2", 1},    {"-1.5-2", 4},
        {"7\xb7", 1}, {"1.5/", 3},  {"1.5:", 3},   {"-0]", 2},     {"1.5E2,", 5},
    };
    for (size_t i = 0; i < SVK_COUNT(cases); i++) {
        double value = 0;
        svk_whole whole;
        if (read_real(cases[i].text, true, &value) != cases[i].length ||
            read_real(cases[i].text, false, &value) != cases[i].length ||
            read_whole(cases[i].text, &whole) != cases[i].length) {
            fail_msg("a reader did not stop at %d in \"%s\"", (int)cases[i].length, cases[i].text);
        }
    }
}

static void check_whole(const char *text, uint64_t magnitude, unsigned fit) {
    svk_whole whole;
    assert_int_equal(read_whole(text, &whole), strlen(text));
    if (whole.fit != fit || whole.magnitude != magnitude || whole.negative != (*text == '-')) {
        fail_msg("%s was read as %" PRIu64 ", with fit %d", text, whole.magnitude, (int)whole.fit);
    }
}

static void check_integer(uint64_t value) {
    char ours[SVK_NUMBER_ROOM];
    char theirs[SVK_NUMBER_ROOM];
    *svk_write_uint(ours, value) = '\0';
    (void)snprintf(theirs, sizeof theirs, "%" PRIu64, value);
    assert_string_equal(ours, theirs);
    check_whole(ours, value, SVK_WHOLE_EXACT);

    *svk_write_int(ours, (int64_t)value) = '\0';
    (void)snprintf(theirs, sizeof theirs, "%" PRId64, (int64_t)value);
    assert_string_equal(ours, theirs);
    check_whole(ours, value > INT64_MAX ? 0 - value : value, SVK_WHOLE_EXACT);
}

static void integers_agree_with_printf(void **state) {
    (void)state;
    uint64_t seed = 5;
    uint64_t power = 1;
    for (int i = 0; i < 20; i++, power *= 10) {
        check_integer(power);
        check_integer(power - 1);
        check_integer(0 - power);
        check_integer(1 - power);
    }
    check_integer(INT64_MAX);
    check_integer((uint64_t)INT64_MIN);
    for (unsigned i = 0; i < ROUNDS; i++) {
        uint64_t value = next_random(&seed) >> i % 64;
        check_integer(i % 3 ? value : 0 - value);
        check_integer(i);
    }
}

static void whole_numbers_may_be_spelled_as_reals(void **state) {
    (void)state;
    static const char *const nines[] = {"9.0",    "0.9e1",     "-9E0",
                                        "900e-2", "0.0090e+3", "9.000000000000000000000000000000"};
    static const char *const zeros[] = {"-0", "0.000", "0e-99", "0e99999999999999999999"};
    static const char *const greatest[] = {"18446744073709551615.0", "1.8446744073709551615e19",
                                           "-184467440737095516150e-1"};
    static const char *const fractions[] = {"0.5", "-9.000000000000000000000001", "901e-2",
                                            "1e-99999999999999999999", "18446744073709551616.5"};
    static const char *const overflows[] = {"18446744073709551616", "-2e19", "1e20",
                                            "36893488147419103232", "1e99999999999999999999"};
    const struct {
        const char *const *texts;
        size_t count;
        uint64_t magnitude;
        unsigned fit;
    } groups[] = {{nines, SVK_COUNT(nines), 9, SVK_WHOLE_EXACT},
                  {zeros, SVK_COUNT(zeros), 0, SVK_WHOLE_EXACT},
                  {greatest, SVK_COUNT(greatest), UINT64_MAX, SVK_WHOLE_EXACT},
                  {fractions, SVK_COUNT(fractions), 0, SVK_WHOLE_FRACTION},
                  {overflows, SVK_COUNT(overflows), 0, SVK_WHOLE_OVERFLOW}};
    for (size_t group = 0; group < SVK_COUNT(groups); group++) {
        for (size_t i = 0; i < groups[group].count; i++) {
            check_whole(groups[group].texts[i], groups[group].magnitude, groups[group].fit);
        }
    }
}

static double widened(float value) {
    return svk_double_from_bits(svk_real_respell(svk_float_bits(value), 4, 8));
}

static void floats_widen_through_their_shortest_text(void **state) {
    (void)state;
    assert_true(libc_reads_as("0.1", widened(0.1F), false));
    assert_true(libc_reads_as("-0.0", widened(-0.0F), false));
    assert_true(libc_reads_as("3.4028235e38", widened(FLT_MAX), false));
    assert_true(libc_reads_as("-inf", widened(-INFINITY), false));
    assert_true(isnan(widened(NAN)));
}

static void the_rounding_mode_changes_nothing(void **state) {
    (void)state;
#ifdef FE_UPWARD
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    uint64_t seed = 6;
    for (int i = 0; i < 3000; i++) {
        char text[64];
        double value = 0;
        (void)snprintf(text, sizeof text, "%u.%u", random_below(&seed, 9999),
                       random_below(&seed, 999999));
        assert_int_equal(fesetround(modes[i % 3]), 0);
        read_real(text, i % 2, &value);
        assert_int_equal(fesetround(FE_TONEAREST), 0);
        assert_true(libc_reads_as(text, value, i % 2));
    }
#else
    skip();
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_are_laid_out_as_promised),
        cmocka_unit_test(random_reals_get_the_shortest_text),
        cmocka_unit_test(reals_at_the_edges_get_the_shortest_text),
        cmocka_unit_test(random_text_is_read_as_libc_reads_it),
        cmocka_unit_test(halfway_cases_round_to_even),
        cmocka_unit_test(short_text_beside_a_midpoint_is_not_rounded_twice),
        cmocka_unit_test(extreme_text_is_read),
        cmocka_unit_test(readers_stop_where_the_grammar_does),
        cmocka_unit_test(integers_agree_with_printf),
        cmocka_unit_test(whole_numbers_may_be_spelled_as_reals),
        cmocka_unit_test(floats_widen_through_their_shortest_text),
        cmocka_unit_test(the_rounding_mode_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
