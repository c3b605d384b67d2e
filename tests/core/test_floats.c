/* Reals, in each floating-point mode. The tests do no arithmetic of their own: what they expect is
 * constant, and is compared by its bytes. */
#include "core/float_mode.h"
#include "core/harness.h"
#include "core/suites.h"
#include "support/files.h"

#include <float.h>
#include <math.h>

#define assert_same(found, expected) assert_memory_equal(&(found), &(expected), sizeof(expected))

typedef struct Reals {
    float floats[6];
    double doubles[6];
} Reals;

/* The same memory, to spell a NaN. */
typedef struct RealBits {
    uint32_t floats[6];
    uint64_t doubles[6];
} RealBits;

typedef struct Bounded {
    float unit, tenth, speck, clamped;
    double wide;
} Bounded;

typedef struct Defaults {
    float tenth, below, speck, odd;
    double wide_speck, wide_odd;
} Defaults;

typedef struct Narrow {
    int32_t up, down;
    int64_t wide_up;
    uint64_t huge;
    float speck, tenth;
} Narrow;

typedef struct Widened {
    float up, down;
    double wide_up, huge, speck, tenth;
} Widened;

typedef struct Single {
    float value;
} Single;

typedef struct Double {
    double value;
} Double;

typedef struct Count {
    int value;
} Count;

typedef Double Speck, OtherDefault, OtherRange;

/* clang-format off */
static SAVEKIT_STRUCT(Reals)
    SAVEKIT_ARRAY(floats),
    SAVEKIT_ARRAY(doubles),
SAVEKIT_END

static SAVEKIT_STRUCT(Bounded)
    SAVEKIT_FIELD(unit, SAVEKIT_RANGE(0, 1)),
    SAVEKIT_FIELD(tenth, SAVEKIT_RANGE(-0.1, 0.1)),
    SAVEKIT_FIELD(speck, SAVEKIT_RANGE(0, 0x1p-140)),
    SAVEKIT_FIELD(clamped, SAVEKIT_RANGE(0x1p-140, 1), SAVEKIT_CLAMP, SAVEKIT_DEFAULT(1)),
    SAVEKIT_FIELD(wide, SAVEKIT_MIN(0)),
SAVEKIT_END

static SAVEKIT_STRUCT(Defaults)
    SAVEKIT_FIELD(tenth, SAVEKIT_DEFAULT(0.1)),
    SAVEKIT_FIELD(below, SAVEKIT_DEFAULT(0.7)),
    SAVEKIT_FIELD(speck, SAVEKIT_DEFAULT(0x1p-140)),
    SAVEKIT_FIELD(odd, SAVEKIT_DEFAULT(16777217)),
    SAVEKIT_FIELD(wide_speck, SAVEKIT_DEFAULT(0x1p-1060)),
    SAVEKIT_FIELD(wide_odd, SAVEKIT_DEFAULT(INT64_MAX)),
SAVEKIT_END

static SAVEKIT_STRUCT(Narrow)
    SAVEKIT_FIELD(up), SAVEKIT_FIELD(down), SAVEKIT_FIELD(wide_up), SAVEKIT_FIELD(huge),
    SAVEKIT_FIELD(speck), SAVEKIT_FIELD(tenth),
SAVEKIT_END

static SAVEKIT_STRUCT(Widened)
    SAVEKIT_FIELD(up), SAVEKIT_FIELD(down), SAVEKIT_FIELD(wide_up), SAVEKIT_FIELD(huge),
    SAVEKIT_FIELD(speck), SAVEKIT_FIELD(tenth),
SAVEKIT_END

static SAVEKIT_STRUCT(Single)
    SAVEKIT_FIELD(value),
SAVEKIT_END

static SAVEKIT_STRUCT(Double)
    SAVEKIT_FIELD(value),
SAVEKIT_END

static SAVEKIT_STRUCT(Count)
    SAVEKIT_FIELD(value, SAVEKIT_DEFAULT(0x1p-1060)),
SAVEKIT_END

static SAVEKIT_STRUCT(Speck)
    SAVEKIT_FIELD(value, SAVEKIT_MAX(0x1p-1050), SAVEKIT_DEFAULT(0x1p-1070)),
SAVEKIT_END

static SAVEKIT_STRUCT(OtherDefault)
    SAVEKIT_FIELD(value, SAVEKIT_MAX(0x1p-1050), SAVEKIT_DEFAULT(0x1p-1071)),
SAVEKIT_END

static SAVEKIT_STRUCT(OtherRange)
    SAVEKIT_FIELD(value, SAVEKIT_MAX(0x1p-1051), SAVEKIT_DEFAULT(0x1p-1070)),
SAVEKIT_END
/* clang-format on */

static const Reals edges = {{0x1p-149F, -0x1p-127F, -0.0F, 0.1F, FLT_MAX, -INFINITY},
                            {0x1p-1074, -0x1p-1023, -0.0, 0.1, DBL_MAX, (double)INFINITY}};

/* Quiet and signalling, of both signs, with and without a payload. */
static const RealBits nans = {
    {0x7fc00000, 0xffc00000, 0x7fc12345, 0x7f800001, 0xff812345, 0xffffffff},
    {0x7ff8000000000000, 0xfff8000000000000, 0x7ff8000012345678, 0x7ff0000000000001,
     0xfff0000012345678, 0xffffffffffffffff}};

static const float_mode *mode;
static uint64_t entered_mode;

static void enter(const float_mode *next) {
    enter_float_mode(next);
    entered_mode = current_float_mode();
}

static int start_in_json(void **state) {
    enter(mode);
    return start_json_test(state);
}

static int start_in_binary(void **state) {
    enter(mode);
    return start_binary_test(state);
}

static int finish_in_the_same_mode(void **state) {
    bool same = current_float_mode() == entered_mode;
    enter(&float_modes[0]);
    return finish_test(state) || !same ? -1 : 0;
}

static void edges_come_back_from_the_same_bytes(void **state) {
    (void)state;
    Reals back = {0};
    savekit *kit = OPEN(Reals, 1);
    savekit_bytes bytes = encode(kit, SAVEKIT_FROM(Reals, &edges));
    assert_loads(kit, bytes, SAVEKIT_INTO(Reals, &back));
    assert_same(back, edges);

    enter(&float_modes[0]);
    savekit_bytes usual = encode(kit, SAVEKIT_FROM(Reals, &edges));
    assert_int_equal(bytes.size, usual.size);
    assert_memory_equal(bytes.data, usual.data, usual.size);
}

static void text_reads_as_the_nearest_real(void **state) {
    (void)state;
    static const Reals expected = {{0.1F, 0.7F, 0x1p-149F, 0x1p24F, 0.0F, -0.0F},
                                   {0.1, 0.7, 0x1p-1074, 0x1p53, 0.0, -0.0}};
    Reals back = {0};
    assert_loads(OPEN(Reals, 1),
                 json_text("{'floats': [0.1, 0.7, 1e-45, 16777217.0, 0.0, -1e-60],"
                           " 'doubles': [0.1, 0.7, 5e-324, 9007199254740993, 0.0, -1e-400]}"),
                 SAVEKIT_INTO(Reals, &back));
    assert_same(back, expected);
}

static void ranges_end_at_their_bounds(void **state) {
    (void)state;
    static const Bounded inside = {-0.0F, 0.1F, 0x1p-140F, 0x1p-139F, 0x1p-1074};
    static const struct {
        Bounded state;
        const char *path, *found;
    } outside[] = {
        {{.unit = -0x1p-149F}, "unit", "found -1e-45"},
        {{.unit = NAN}, "unit", "found NaN"},
        {{.tenth = 0x1.99999cp-4F}, "tenth", "-0.1 to 0.1, found 0.10000001"},
        {{.speck = 0x1.008p-140F}, "speck", "0 to 7.17e-43, found 7.19e-43"},
        {{.wide = -0x1p-1074}, "wide", "found -5e-324"},
    };
    Bounded back = {0};
    savekit *kit = OPEN(Bounded, 1);
    assert_loads(kit, encode(kit, SAVEKIT_FROM(Bounded, &inside)), SAVEKIT_INTO(Bounded, &back));
    assert_same(back, inside);

    /* The same rows without their ranges, to write what the game would not. */
    savekit_type unbounded = *savekit_type_Bounded();
    savekit_field rows[5];
    memcpy(rows, unbounded.rows, sizeof rows);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        memset(rows[i].options, 0, sizeof rows[i].options);
    }
    unbounded.rows = rows;
    savekit_config config = test_config(&unbounded, 1);
    savekit *lax = must_open(&config);
    for (size_t i = 0; i < COUNT_OF(outside); i++) {
        assert_save_fails(kit, SAVEKIT_FROM(Bounded, &outside[i].state), SAVEKIT_INVALID,
                          outside[i].path, outside[i].found);
        savekit_source source = {.type = &unbounded, .data = &outside[i].state};
        assert_load_fails(kit, encode(lax, source), SAVEKIT_INTO(Bounded, &back), SAVEKIT_INVALID,
                          outside[i].path, outside[i].found);
    }
    savekit_close(lax);
}

static void a_clamp_picks_the_nearer_bound(void **state) {
    (void)state;
    static const Bounded low = {.clamped = 0x1p-145F};
    static const Bounded raised = {.clamped = 0x1p-140F};
    Bounded back = {0};
    savekit *kit = OPEN(Bounded, 1);
    assert_loads(kit, encode(kit, SAVEKIT_FROM(Bounded, &low)), SAVEKIT_INTO(Bounded, &back));
    assert_same(back, raised);
}

static void defaults_are_the_nearest_reals(void **state) {
    (void)state;
    static const Defaults expected = {0.1F, 0.7F, 0x1p-140F, 0x1p24F, 0x1p-1060, 0x1p63};
    Defaults made = {0};
    assert_loads(OPEN(Defaults, 1), json_text("{}"), SAVEKIT_INTO(Defaults, &made));
    assert_same(made, expected);

    savekit_config config = test_config(savekit_type_Count(), 1);
    assert_null(savekit_open(&config, &result));
    assert_contains(result.message, "the default does not fit");
}

static void members_change_type_to_the_nearest_real(void **state) {
    (void)state;
    static const Narrow old = {16777219, -16777217, INT64_MAX, UINT64_MAX, 0x1p-149F, 0.1F};
    static const Widened expected = {16777220.0F, -0x1p24F, 0x1p63, 0x1p64, 1e-45, 0.1};
    savekit_bytes bytes = encode(OPEN(Narrow, 1), SAVEKIT_FROM(Narrow, &old));
    for (int version = 1; version <= 2; version++) {
        Widened back = {0};
        savekit *kit = OPEN(Widened, version);
        if (version == 2) {
            assert_int_equal(savekit_register_migration(kit, 1, keep_tree), SAVEKIT_OK);
        }
        assert_loads(kit, bytes, SAVEKIT_INTO(Widened, &back));
        assert_same(back, expected);
    }
}

static void a_double_narrows_to_the_nearest_float(void **state) {
    (void)state;
    static const Double old[] = {{0.1}, {0.7}, {0x1p-140}};
    static const Single expected[] = {{0.1F}, {0.7F}, {0x1p-140F}};
    for (size_t i = 0; i < COUNT_OF(old); i++) {
        Single back = {0};
        assert_loads(OPEN(Single, 1), encode(OPEN(Double, 1), SAVEKIT_FROM(Double, &old[i])),
                     SAVEKIT_INTO(Single, &back));
        assert_same(back, expected[i]);
    }
}

static void helpers_read_the_nearest_real(void **state) {
    (void)state;
    static const double expected[] = {0x1p53, 0x1p63, 0x1p64, 0x1p-1074};
    static const char *const keys[] = {"down", "up", "huge", "speck"};
    savekit_bytes text = json_text("{'down': 9007199254740993, 'up': 9223372036854775807,"
                                   " 'huge': 18446744073709551615, 'speck': 5e-324}");
    json_t *tree = savekit_parse(OPEN(Double, 1), text.data, text.size, &result);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        double found = 0;
        assert_true(savekit_get_real(tree, keys[i], &found, &result));
        assert_same(found, expected[i]);
    }
    int64_t whole = 0;
    assert_false(savekit_get_integer(tree, "speck", &whole, &result));
    json_decref(tree);
}

static bool note_mode_in_step(json_t *save, void *seen, savekit_result *outcome) {
    (void)save;
    (void)outcome;
    ((uint64_t *)seen)[0] = current_float_mode();
    return true;
}

static bool note_mode_in_validator(const void *state, void *seen, savekit_result *outcome) {
    (void)state;
    (void)outcome;
    ((uint64_t *)seen)[1] = current_float_mode();
    return true;
}

static void callbacks_run_in_the_games_mode(void **state) {
    (void)state;
    uint64_t seen[2] = {UINT64_MAX, UINT64_MAX};
    savekit_config config = test_config(savekit_type_Reals(), 2);
    config.validate = note_mode_in_validator;
    config.user = seen;
    savekit *kit = open_config(&config);
    assert_int_equal(savekit_register_migration(kit, 1, note_mode_in_step), SAVEKIT_OK);
    Reals back = {0};
    assert_loads(kit, encode(OPEN(Reals, 1), SAVEKIT_FROM(Reals, &edges)),
                 SAVEKIT_INTO(Reals, &back));
    assert_same(back, edges);
    assert_int_equal(seen[0], entered_mode);
    assert_int_equal(seen[1], entered_mode);
}

/* Stands for an engine's worker that is in the test's mode, while the game is in the usual one. */
static void run_in_the_tests_mode(void (*job)(void *argument), void *argument, void *user) {
    (void)user;
    enter(mode);
    job(argument);
    assert_int_equal(current_float_mode(), entered_mode);
    enter(&float_modes[0]);
}

static void a_worker_may_have_another_mode(void **state) {
    (void)state;
    enter(&float_modes[0]);
    savekit_storage *storage = savekit_memory_storage_open(NULL);
    savekit_config config = test_config(savekit_type_Reals(), 1);
    config.storage = storage;
    config.executor = (savekit_executor){run_in_the_tests_mode, NULL};
    savekit *kit = must_open(&config);
    Reals back = {0};
    assert_status(savekit_save_background(kit, "a", SAVEKIT_FROM(Reals, &edges), &result),
                  SAVEKIT_PENDING, &result);
    assert_ok(savekit_wait(kit, &result), &result);
    assert_ok(savekit_load(kit, "a", SAVEKIT_INTO(Reals, &back), &result), &result);
    assert_same(back, edges);
    savekit_close(kit);
    savekit_memory_storage_close(storage);
}

static savekit_bytes exported(const savekit_type *type, const char *folder, const char *path) {
    assert_ok(savekit_export_schema(open_type(type, 1), path, &result), &result);
    return read_file(folder, "schema.json");
}

static void the_schema_and_its_check_see_every_digit(void **state) {
    assert_int_equal(folder_setup(state), 0);
    char *path = must_format("%s/schema.json", (char *)*state);
    const savekit_type *types[] = {savekit_type_Bounded(), savekit_type_Defaults(),
                                   savekit_type_Speck()};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        enter(&float_modes[0]);
        savekit_bytes usual = exported(types[i], *state, path);
        enter(mode);
        savekit_bytes text = exported(types[i], *state, path);
        assert_string_equal(text.data, usual.data);
        assert_ok(savekit_check_schema(open_type(types[i], 1), path, NULL, NULL, &result), &result);
        free(usual.data);
        free(text.data);
    }
    (void)savekit_check_schema(OPEN(OtherDefault, 1), path, NULL, NULL, &result);
    assert_result(SAVEKIT_INVALID, NULL, "the default changed");
    (void)savekit_check_schema(OPEN(OtherRange, 1), path, NULL, NULL, &result);
    assert_result(SAVEKIT_INVALID, NULL, "the range narrowed");
    free(path);
    assert_int_equal(folder_teardown(state), 0);
}

static void assert_plain_nans(const Reals *reals) {
    for (size_t i = 0; i < COUNT_OF(reals->floats); i++) {
        assert_same(reals->floats[i], nans.floats[0]);
        assert_same(reals->doubles[i], nans.doubles[0]);
    }
}

static void only_binary_keeps_the_bits_of_a_nan(void **state) {
    (void)state;
    Reals saved;
    Reals back = {0};
    memcpy(&saved, &nans, sizeof saved);
    savekit_bytes bytes = encode(OPEN(Reals, 1), SAVEKIT_FROM(Reals, &saved));
    assert_loads(OPEN(Reals, 1), bytes, SAVEKIT_INTO(Reals, &back));
    if (test_format == SAVEKIT_BINARY) {
        assert_same(back, nans);
    } else {
        assert_plain_nans(&back);
    }

    savekit *next = OPEN(Reals, 2);
    assert_int_equal(savekit_register_migration(next, 1, keep_tree), SAVEKIT_OK);
    memset(&back, 0, sizeof back);
    assert_loads(next, bytes, SAVEKIT_INTO(Reals, &back));
    assert_plain_nans(&back);
}

static void a_nan_that_changes_size_is_still_one(void **state) {
    (void)state;
    Single single;
    Double wide = {0};
    memcpy(&single, &nans.floats[4], sizeof single);
    assert_loads(OPEN(Double, 1), encode(OPEN(Single, 1), SAVEKIT_FROM(Single, &single)),
                 SAVEKIT_INTO(Double, &wide));
    uint64_t expected = test_format == SAVEKIT_BINARY ? 0xfff82468a0000000 : nans.doubles[0];
    assert_same(wide, expected);

    assert_loads(OPEN(Single, 1), encode(OPEN(Double, 1), SAVEKIT_FROM(Double, &wide)),
                 SAVEKIT_INTO(Single, &single));
    assert_same(single, nans.floats[0]);
}

/* clang-format off */
#define IN_JSON(test) {#test " (JSON)", test, start_in_json, finish_in_the_same_mode, NULL}
#define IN_BOTH(test) IN_JSON(test), \
    {#test " (binary)", test, start_in_binary, finish_in_the_same_mode, NULL}
/* clang-format on */

int run_float_tests(void) {
    const struct CMUnitTest tests[] = {
        IN_BOTH(edges_come_back_from_the_same_bytes),
        IN_JSON(text_reads_as_the_nearest_real),
        IN_BOTH(ranges_end_at_their_bounds),
        IN_BOTH(a_clamp_picks_the_nearer_bound),
        IN_JSON(defaults_are_the_nearest_reals),
        IN_BOTH(members_change_type_to_the_nearest_real),
        IN_BOTH(a_double_narrows_to_the_nearest_float),
        IN_JSON(helpers_read_the_nearest_real),
        IN_BOTH(callbacks_run_in_the_games_mode),
        IN_BOTH(a_worker_may_have_another_mode),
        IN_JSON(the_schema_and_its_check_see_every_digit),
        IN_BOTH(only_binary_keeps_the_bits_of_a_nan),
        IN_BOTH(a_nan_that_changes_size_is_still_one),
    };
    int failures = 0;
    for (mode = float_modes; mode < float_modes + FLOAT_MODE_COUNT; mode++) {
        print_message("In the %s mode:\n", mode->name);
        failures += cmocka_run_group_tests_name(mode->name, tests, NULL, NULL);
    }
    return failures;
}
