/* Typed steps and moves on the rows of docs/adopting.md. */
#include "core/harness.h"
#include "core/suites.h"

static savekit_bytes first_version(savekit_source state) {
    return encode(open_type(state.type, 1), state);
}

static savekit *open_with_step(const savekit_type *root, const savekit_type *type,
                               savekit_typed_step step) {
    savekit *kit = open_type(root, 2);
    assert_int_equal(savekit_register_typed_step(kit, 1, type, step), SAVEKIT_OK);
    return kit;
}

#define SAVED(T, state) first_version(SAVEKIT_FROM(T, state))
#define STEPPING(Root, T, step) \
    open_with_step(SAVEKIT_TYPE(Root), SAVEKIT_TYPE(T), SAVEKIT_TYPED(step))

/* ---- Bit-fields ---- */

typedef struct {
    unsigned level : 6, awake : 1;
    signed mood : 3;
} WideBits;

typedef struct {
    unsigned level : 4, awake : 1;
    signed mood : 1;
} NarrowBits;

static bool only_wake(const WideBits *old, NarrowBits *now, savekit_context *context) {
    (void)old, (void)context;
    now->awake = 1;
    return true;
}

static bool reset_bits(const WideBits *old, NarrowBits *now, savekit_context *context) {
    (void)old, (void)context;
    now->level = 0;
    now->mood = 0;
    return true;
}

/* clang-format off */
static SAVEKIT_STRUCT(WideBits) SAVEKIT_BITS(level), SAVEKIT_BITS(awake), SAVEKIT_BITS(mood), SAVEKIT_END
static SAVEKIT_STRUCT(NarrowBits) SAVEKIT_BITS(level), SAVEKIT_BITS(awake), SAVEKIT_BITS(mood), SAVEKIT_END
SAVEKIT_TYPED_STEP(WideBits, NarrowBits, only_wake)
SAVEKIT_TYPED_STEP(WideBits, NarrowBits, reset_bits)
/* clang-format on */

static void a_neighbour_does_not_convert_a_bit_field(void **state) {
    (void)state;
    for (unsigned awake = 0; awake < 2; awake++) {
        WideBits old = {50, awake & 1, 3};
        NarrowBits now = {0};
        assert_load_fails(STEPPING(NarrowBits, NarrowBits, only_wake), SAVED(WideBits, &old),
                          SAVEKIT_INTO(NarrowBits, &now), SAVEKIT_INVALID, "level", "must convert");
        assert_loads(STEPPING(NarrowBits, NarrowBits, reset_bits), SAVED(WideBits, &old),
                     SAVEKIT_INTO(NarrowBits, &now));
        assert_true(now.level == 0 && now.awake == awake && now.mood == 0);
    }
}

int run_shape_step_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(a_neighbour_does_not_convert_a_bit_field),
    };
    return cmocka_run_group_tests_name("shape steps", tests, NULL, NULL);
}
