/* Reals handled by their bits must give what the processor gives in its usual mode. */
#include "base/real.h"
#include "support/checks.h"
#include "support/random.h"

#include <math.h>

enum { ROUNDS = 200000 };

/* Runs of zeros and of ones at the low end make ties, carries and whole numbers common. */
static uint64_t awkward_bits(random_source *random) {
    uint64_t bits = random_next(random);
    uint64_t run = UINT64_MAX >> random_below(random, 64);
    return (random_one_in(random, 2) ? bits | run : bits & ~run) + random_below(random, 3) - 1;
}

/* Half of them are within a float's reach, or just outside it. */
static uint64_t awkward_double(random_source *random) {
    uint64_t bits = awkward_bits(random);
    if (random_one_in(random, 2)) {
        return bits;
    }
    uint64_t exponent = 1023 - 170 + random_below(random, 310);
    return (bits & ~svk_real_infinity(8)) | exponent << 52;
}

static void resizing_matches_a_cast(void **state) {
    (void)state;
    random_source random = {1};
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t wide = awkward_double(&random);
        volatile float narrowed = (float)svk_double_from_bits(wide);
        assert_int_equal(svk_real_resize(wide, 8, 4), svk_float_bits(narrowed));

        uint64_t narrow = awkward_bits(&random) >> 32;
        volatile double widened = (double)svk_float_from_bits(narrow);
        assert_int_equal(svk_real_resize(narrow, 4, 8), svk_double_bits(widened));
    }
}

static void whole_numbers_round_as_in_a_cast(void **state) {
    (void)state;
    random_source random = {2};
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t whole = awkward_bits(&random);
        whole >>= random_below(&random, 64);
        volatile float single = (float)whole;
        volatile double wide = (double)whole;
        volatile double with_sign = (double)(int64_t)(0 - whole);
        assert_int_equal(svk_real_from_whole(false, whole, 4), svk_float_bits(single));
        assert_int_equal(svk_real_from_whole(false, whole, 8), svk_double_bits(wide));
        assert_int_equal(svk_double_bits(svk_double_from_int((int64_t)(0 - whole))),
                         svk_double_bits(with_sign));
    }
}

static void only_whole_doubles_become_integers(void **state) {
    (void)state;
    random_source random = {3};
    for (int round = 0; round < ROUNDS; round++) {
        double value = svk_double_from_bits(awkward_double(&random));
        bool whole = fabs(value) < 0x1p64 && floor(value) >= value;
        bool negative = false;
        uint64_t magnitude = 0;
        assert_int_equal(svk_double_to_whole(value, &negative, &magnitude), whole);
        if (whole) {
            assert_int_equal(negative, value < 0);
            assert_int_equal(magnitude, (uint64_t)fabs(value));
        }
    }
}

static void order_matches_a_comparison(void **state) {
    (void)state;
    random_source random = {4};
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t a = awkward_bits(&random);
        uint64_t b = random_one_in(&random, 4) ? a ^ svk_real_sign_bit(8) : awkward_bits(&random);
        assert_int_equal(svk_real_at_most(a, b, 8),
                         svk_double_from_bits(a) <= svk_double_from_bits(b));
        assert_int_equal(svk_real_at_most(a >> 32, b >> 32, 4),
                         svk_float_from_bits(a >> 32) <= svk_float_from_bits(b >> 32));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resizing_matches_a_cast),
        cmocka_unit_test(whole_numbers_round_as_in_a_cast),
        cmocka_unit_test(only_whole_doubles_become_integers),
        cmocka_unit_test(order_matches_a_comparison),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
