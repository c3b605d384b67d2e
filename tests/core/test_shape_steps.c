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

/* ---- A case that holds its own kind ---- */

typedef struct {
    int kind;
} Enchantment;

typedef struct {
    Enchantment charm;
    Enchantment *then;
} Blaze;

typedef struct {
    int charm;
} PlainWand;

typedef struct {
    Enchantment *charm;
} CharmedWand;

static bool drop_charm(const PlainWand *old, CharmedWand *now, savekit_context *context) {
    (void)context;
    if (old->charm < 0) {
        now->charm = NULL;
    }
    return true;
}

/* clang-format off */
SAVEKIT_DECLARE(Enchantment);
static SAVEKIT_STRUCT(Blaze) SAVEKIT_POINTER_OF(then, Enchantment), SAVEKIT_END
SAVEKIT_CASES(Enchantment) SAVEKIT_CASE(Blaze, "blaze", kind, 1), SAVEKIT_END
static SAVEKIT_STRUCT(PlainWand) SAVEKIT_FIELD(charm), SAVEKIT_END
static SAVEKIT_STRUCT(CharmedWand) SAVEKIT_POINTER_OF(charm, Enchantment), SAVEKIT_END
SAVEKIT_TYPED_STEP(PlainWand, CharmedWand, drop_charm)
/* clang-format on */

static void a_probe_ends_in_a_case_that_holds_itself(void **state) {
    (void)state;
    savekit *kit = STEPPING(CharmedWand, CharmedWand, drop_charm);
    PlainWand old = {-1};
    CharmedWand now = {0};
    assert_loads(kit, SAVED(PlainWand, &old), SAVEKIT_INTO(CharmedWand, &now));
    assert_null(now.charm);
    old.charm = 1;
    assert_load_fails(kit, SAVED(PlainWand, &old), SAVEKIT_INTO(CharmedWand, &now), SAVEKIT_INVALID,
                      "charm", "must convert");
}

int run_shape_step_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(a_neighbour_does_not_convert_a_bit_field),
        TEST_BOTH_FORMATS(a_probe_ends_in_a_case_that_holds_itself),
    };
    return cmocka_run_group_tests_name("shape steps", tests, NULL, NULL);
}
