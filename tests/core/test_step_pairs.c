/* Steps that are each right alone, and must stay so beside a later step or another feature. */
#include "core/harness.h"
#include "core/suites.h"

#include <stdlib.h>

static bool add_ten_hp(json_t *record, void *user, savekit_result *outcome) {
    int64_t hp = 0;
    (void)user;
    return savekit_get_integer(record, "hp", &hp, outcome) &&
           savekit_set(record, "hp", json_integer(hp + 10), outcome);
}

typedef struct Rat {
    int hp;
} Rat;

/* clang-format off */
static SAVEKIT_STRUCT(Rat) SAVEKIT_FIELD(hp), SAVEKIT_END
/* clang-format on */

/* ---- A path that later code gives another shape ---- */

typedef struct Nest {
    Rat rats[2];
} Nest;

typedef struct Den {
    Nest rats;
} Den;

/* clang-format off */
static SAVEKIT_STRUCT(Nest) SAVEKIT_ARRAY_OF(rats, Rat), SAVEKIT_END
static SAVEKIT_STRUCT(Den) SAVEKIT_FIELD_OF(rats, Nest), SAVEKIT_END
/* clang-format on */

static bool wrap_rats(json_t *save, void *user, savekit_result *outcome) {
    (void)user;
    return savekit_move(save, "rats", "rats.rats", outcome);
}

static bool repeat_first_rat(json_t *save, void *user, savekit_result *outcome) {
    json_t *rats = json_object_get(save, "rats");
    (void)user;
    (void)outcome;
    return json_array_set(rats, 1, json_array_get(rats, 0)) == 0;
}

static void a_list_that_code_makes_a_struct_gets_its_step_on_each_record(void **state) {
    (void)state;
    const Nest old = {{{1}, {2}}};
    savekit *kit = OPEN(Den, 4);
    savekit_register_migration(kit, 1, repeat_first_rat);
    savekit_register_list_migration(kit, 2, "rats", add_ten_hp);
    savekit_register_migration(kit, 3, wrap_rats);
    for (int version = 1; version <= 2; version++) {
        Den den;
        assert_loads(kit, encode(OPEN(Nest, version), SAVEKIT_FROM(Nest, &old)),
                     SAVEKIT_INTO(Den, &den));
        assert_int_equal(den.rats.rats[0].hp, 11);
        assert_int_equal(den.rats.rats[1].hp, 10 + version);
    }
}

typedef struct Sewer1 {
    Nest nest[1];
} Sewer1;

typedef struct Sewer {
    Nest nest;
} Sewer;

/* clang-format off */
static SAVEKIT_STRUCT(Sewer1) SAVEKIT_ARRAY_OF(nest, Nest), SAVEKIT_END
static SAVEKIT_STRUCT(Sewer) SAVEKIT_FIELD_OF(nest, Nest), SAVEKIT_END
/* clang-format on */

static bool keep_first_nest(json_t *save, void *user, savekit_result *outcome) {
    json_t *first = json_array_get(json_object_get(save, "nest"), 0);
    (void)user;
    return savekit_set(save, "nest", json_incref(first), outcome);
}

static void a_path_goes_through_a_list_that_code_later_removes(void **state) {
    (void)state;
    const Sewer1 old = {{{{{1}, {2}}}}};
    savekit_bytes save = encode(OPEN(Sewer1, 1), SAVEKIT_FROM(Sewer1, &old));
    Sewer sewer;
    savekit *kit = OPEN(Sewer, 3);
    savekit_register_list_migration(kit, 1, "nest.rats", add_ten_hp);
    savekit_register_migration(kit, 2, keep_first_nest);
    assert_loads(kit, save, SAVEKIT_INTO(Sewer, &sewer));
    assert_int_equal(sewer.nest.rats[1].hp, 12);

    /* A type's step cannot find them there. */
    kit = OPEN(Sewer, 3);
    savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Rat), add_ten_hp);
    savekit_register_migration(kit, 2, keep_first_nest);
    assert_load_fails(kit, save, SAVEKIT_INTO(Sewer, &sewer), SAVEKIT_MISUSE, NULL, "missed");
}

static bool add_ten_in_place(json_t *number, void *user, savekit_result *outcome) {
    (void)user;
    (void)outcome;
    (void)json_integer_set(number, json_integer_value(number) + 10);
    return true;
}

static bool take_hp_from_map(json_t *save, void *user, savekit_result *outcome) {
    (void)user;
    return savekit_move(save, "levels.hp", "hp", outcome) &&
           savekit_remove(save, "levels", outcome);
}

static void a_map_of_numbers_that_code_later_moves_gets_its_step_on_each(void **state) {
    (void)state;
    Rat rat;
    savekit *kit = OPEN(Rat, 3);
    savekit_register_list_migration(kit, 1, "levels", add_ten_in_place);
    savekit_register_migration(kit, 2, take_hp_from_map);
    assert_loads(kit, json_text("{'version': 1, 'levels': {'hp': 2}}"), SAVEKIT_INTO(Rat, &rat));
    assert_int_equal(rat.hp, 12);
}

typedef struct Lair {
    Sewer sewer;
} Lair;

/* clang-format off */
static SAVEKIT_STRUCT(Lair) SAVEKIT_FIELD_OF(sewer, Sewer), SAVEKIT_END
/* clang-format on */

static void a_struct_of_structs_is_not_taken_for_a_map(void **state) {
    (void)state;
    Lair lair = {{{{{1}, {2}}}}};
    json_t *seen = NULL;
    savekit_config config = test_config(SAVEKIT_TYPE(Lair), 3);
    config.user = (void *)&seen;
    savekit *kit = open_config(&config);
    savekit_register_list_migration(kit, 1, "sewer", capture_tree);
    savekit_register_migration(kit, 2, keep_tree);
    assert_loads(kit, encode(OPEN(Lair, 1), SAVEKIT_FROM(Lair, &lair)), SAVEKIT_INTO(Lair, &lair));
    assert_tree_is(seen, "{'nest': {'rats': [{'hp': 1}, {'hp': 2}]}}");
    json_decref(seen);
}

/* ---- Names after a typed step ---- */

typedef enum Wood { OAK, ASH } Wood, Wood1;

typedef struct Bow {
    Wood wood;
    int pull;
} Bow, Bow1, Bow2;

typedef struct Rack {
    Bow bow;
} Rack, Rack1;

/* clang-format off */
static SAVEKIT_ENUM(Wood1) SAVEKIT_NAME(OAK, "timber"), SAVEKIT_NAME(ASH, "ash"), SAVEKIT_END
static SAVEKIT_ENUM(Wood)
    SAVEKIT_NAME(OAK, "oak"), SAVEKIT_NAME_WAS(OAK, "timber", 3), SAVEKIT_NAME(ASH, "ash"),
SAVEKIT_END
static SAVEKIT_STRUCT(Bow1) SAVEKIT_FIELD_OF(wood, Wood1), SAVEKIT_FIELD(pull, SAVEKIT_KEY("draw")), SAVEKIT_END
static SAVEKIT_STRUCT(Bow2) SAVEKIT_FIELD_OF(wood, Wood), SAVEKIT_FIELD(pull, SAVEKIT_KEY("draw")), SAVEKIT_END
static SAVEKIT_STRUCT(Bow) SAVEKIT_FIELD_OF(wood, Wood), SAVEKIT_FIELD(pull, SAVEKIT_WAS("draw", 3)), SAVEKIT_END
static SAVEKIT_STRUCT(Rack1) SAVEKIT_FIELD_OF(bow, Bow1), SAVEKIT_END
static SAVEKIT_STRUCT(Rack) SAVEKIT_FIELD_OF(bow, Bow), SAVEKIT_END
/* clang-format on */

static bool double_pull(const Bow2 *old, Bow *now, savekit_context *context) {
    (void)context;
    now->pull = old->pull * 2;
    return true;
}

static bool keep_bow(const Bow2 *old, Bow2 *now, savekit_context *context) {
    (void)old;
    (void)now;
    (void)context;
    return true;
}

SAVEKIT_TYPED_STEP(Bow2, Bow, double_pull)
SAVEKIT_TYPED_STEP(Bow2, Bow2, keep_bow)

static void a_step_after_a_typed_one_sees_its_own_versions_names(void **state) {
    (void)state;
    Rack rack = {{OAK, 3}};
    json_t *seen = NULL;
    savekit_config config = test_config(SAVEKIT_TYPE(Rack), 4);
    config.user = (void *)&seen;
    savekit *kit = open_config(&config);
    savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Bow), SAVEKIT_TYPED(double_pull));
    savekit_register_migration(kit, 2, capture_tree);
    savekit_register_migration(kit, 3, NULL);
    assert_loads(kit, encode(OPEN(Rack1, 1), SAVEKIT_FROM(Rack1, &rack)),
                 SAVEKIT_INTO(Rack, &rack));
    assert_tree_is(seen, "{'bow': {'wood': 'timber', 'draw': 6}}");
    assert_int_equal(rack.bow.pull, 6);
    json_decref(seen);
}

static void an_enum_that_a_later_move_changes_must_be_frozen(void **state) {
    (void)state;
    Rack rack = {{OAK, 3}};
    savekit_bytes save = encode(OPEN(Rack1, 1), SAVEKIT_FROM(Rack1, &rack));
    savekit *kit = OPEN(Rack, 3);
    savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Bow), SAVEKIT_TYPED(keep_bow));
    savekit_register_move(kit, 2, SAVEKIT_TYPE(Wood), "elm", "ash");
    assert_load_fails(kit, save, SAVEKIT_INTO(Rack, &rack), SAVEKIT_MISUSE, NULL, "today's Wood");
}

/* ---- A typed step that has only the rows that change ---- */

typedef struct Barn {
    int hay;
    int64_t seed;
    Rat rat;
    savekit_areas areas;
} Barn;

typedef struct Farm {
    Barn barn;
    Rat stray;
} Farm;

typedef struct Loft {
    int hay;
    char *rest;
} Loft;

/* clang-format off */
static SAVEKIT_STRUCT(Barn)
    SAVEKIT_FIELD(hay), SAVEKIT_FIELD(seed), SAVEKIT_FIELD_OF(rat, Rat), SAVEKIT_AREAS(areas),
SAVEKIT_END
static SAVEKIT_STRUCT(Farm) SAVEKIT_FIELD_OF(barn, Barn), SAVEKIT_FIELD_OF(stray, Rat), SAVEKIT_END
static SAVEKIT_STRUCT(Loft) SAVEKIT_FIELD(hay), SAVEKIT_EXTRAS(rest), SAVEKIT_END
/* clang-format on */

static bool double_hay(const Loft *old, Loft *now, savekit_context *context) {
    (void)context;
    now->hay = old->hay * 2;
    return true;
}

static bool double_hay_in_barn(const Loft *old, Barn *now, savekit_context *context) {
    (void)context;
    now->hay = old->hay * 2;
    return true;
}

static bool double_hay_from_barn(const Barn *old, Loft *now, savekit_context *context) {
    (void)context;
    now->hay = old->hay * 2;
    return true;
}

SAVEKIT_TYPED_STEP(Loft, Loft, double_hay)
SAVEKIT_TYPED_STEP(Barn, Loft, double_hay_from_barn)
SAVEKIT_TYPED_STEP(Loft, Barn, double_hay_in_barn)

static savekit *open_farm(int version, void *user) {
    savekit_config config = test_config(SAVEKIT_TYPE(Farm), version);
    savekit_config area = test_config(SAVEKIT_TYPE(Rat), 1);
    config.user = user;
    savekit *kit = open_config(&config);
    assert_non_null(savekit_add_area_type(kit, "rat", &area, &result));
    return kit;
}

static savekit_bytes encode_farm(void) {
    Farm farm = {.barn = {.hay = 2, .seed = INT64_MAX, .rat = {1}}, .stray = {5}};
    savekit *kit = open_farm(1, NULL);
    assert_ok(
        savekit_area_put(kit, &farm.barn.areas, "hole", SAVEKIT_FROM(Rat, &farm.stray), &result),
        &result);
    savekit_bytes save = encode(kit, SAVEKIT_FROM(Farm, &farm));
    savekit_release(kit, SAVEKIT_INTO(Farm, &farm));
    return save;
}

static void what_extras_carry_across_gets_its_earlier_steps(void **state) {
    (void)state;
    savekit *kit = open_farm(3, NULL);
    savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Rat), add_ten_hp);
    savekit_register_typed_step(kit, 2, SAVEKIT_TYPE(Barn), SAVEKIT_TYPED(double_hay));
    Farm farm;
    Rat rat;
    assert_loads(kit, encode_farm(), SAVEKIT_INTO(Farm, &farm));
    assert_ok(savekit_area_get(kit, &farm.barn.areas, "hole", SAVEKIT_INTO(Rat, &rat), &result),
              &result);
    savekit_release(kit, SAVEKIT_INTO(Farm, &farm));
    assert_false(result.edited);
    assert_int_equal(farm.barn.hay, 4);
    assert_int_equal(farm.stray.hp, 15);
    assert_int_equal(farm.barn.rat.hp, 11);
}

static void what_extras_carry_across_is_unchanged_for_later_steps(void **state) {
    (void)state;
    json_t *seen = NULL;
    savekit *kit = open_farm(3, (void *)&seen);
    savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Barn), SAVEKIT_TYPED(double_hay));
    savekit_register_type_migration(kit, 2, SAVEKIT_TYPE(Barn), capture_tree);
    Farm farm;
    assert_loads(kit, encode_farm(), SAVEKIT_INTO(Farm, &farm));
    savekit_release(kit, SAVEKIT_INTO(Farm, &farm));
    assert_true(json_integer_value(json_object_get(seen, "seed")) == INT64_MAX);
    json_decref(seen);
}

static void extras_in_just_one_struct_lose_nothing(void **state) {
    (void)state;
    const savekit_typed_step steps[] = {SAVEKIT_TYPED(double_hay_in_barn),
                                        SAVEKIT_TYPED(double_hay_from_barn)};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        savekit *kit = open_farm(2, NULL);
        savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Barn), steps[i]);
        Farm farm = {0};
        assert_load_fails(kit, encode_farm(), SAVEKIT_INTO(Farm, &farm), SAVEKIT_MISUSE, NULL,
                          "\"seed\" would be lost");
    }
}

/* ---- Moves ---- */

typedef enum Arm { SWORD, WAND } Arm;

typedef struct Weapon {
    Arm arm;
    union {
        int edge;
        Rat familiar;
    } as;
} Weapon, Weapon1;

/* clang-format off */
static SAVEKIT_ENUM(Arm) SAVEKIT_NAME(SWORD, "sword"), SAVEKIT_NAME(WAND, "wand"), SAVEKIT_END
static SAVEKIT_STRUCT(Weapon1)
    SAVEKIT_FIELD_OF(arm, Arm), SAVEKIT_FIELD(as.edge, SAVEKIT_WHEN(arm, SWORD)),
    SAVEKIT_FIELD_OF(as.familiar, Rat, SAVEKIT_WHEN(arm, WAND), SAVEKIT_KEY("power")),
SAVEKIT_END
static SAVEKIT_STRUCT(Weapon)
    SAVEKIT_FIELD_OF(arm, Arm), SAVEKIT_FIELD(as.edge, SAVEKIT_WHEN(arm, SWORD), SAVEKIT_KEY("power")),
    SAVEKIT_FIELD_OF(as.familiar, Rat, SAVEKIT_WHEN(arm, WAND), SAVEKIT_KEY("power")),
SAVEKIT_END
/* clang-format on */

static void one_variant_can_move_to_the_key_that_another_has(void **state) {
    (void)state;
    savekit *kit = OPEN(Weapon, 3);
    savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Rat), add_ten_hp);
    savekit_register_move(kit, 2, SAVEKIT_TYPE(Weapon), "edge", "power");
    for (int i = 0; i < 4; i++) {
        Weapon weapon = {i % 2 ? WAND : SWORD, {3}};
        assert_loads(kit, encode(OPEN(Weapon1, 1 + i / 2), SAVEKIT_FROM(Weapon1, &weapon)),
                     SAVEKIT_INTO(Weapon, &weapon));
        assert_int_equal(weapon.as.edge, i == 1 ? 13 : 3);
    }
}

/* ---- What a typed step's new struct is given, and that owns memory ---- */

typedef struct Scroll {
    int *rune;
} Scroll;

typedef struct Mage1 {
    int hp;
    Scroll scroll;
} Mage1;

typedef struct Mage {
    Scroll scroll, spare;
} Mage;

typedef struct Guild1 {
    Mage1 *mage;
    Scroll *shelf;
    int shelf_count;
} Guild1;

typedef struct Guild {
    Mage *mage;
    Scroll *shelf, charter;
    int shelf_count;
} Guild;

typedef struct Tower {
    Scroll scroll;
    Rat rat;
} Tower;

static int runes_alive;

static bool save_scroll(const Scroll *scroll, Rat *saved, savekit_context *context) {
    (void)context;
    saved->hp = *scroll->rune;
    return true;
}

static bool load_scroll(Scroll *scroll, const Rat *saved, savekit_context *context) {
    (void)context;
    scroll->rune = malloc(sizeof *scroll->rune);
    assert_non_null(scroll->rune);
    *scroll->rune = saved->hp;
    runes_alive++;
    return true;
}

static void release_scroll(Scroll *scroll, void *user) {
    (void)user;
    runes_alive -= scroll->rune != NULL;
    free(scroll->rune);
}

/* clang-format off */
static SAVEKIT_OWNING_PROXY(Scroll, Rat, save_scroll, load_scroll, release_scroll)
static SAVEKIT_STRUCT(Mage1) SAVEKIT_FIELD(hp), SAVEKIT_FIELD_OF(scroll, Scroll), SAVEKIT_END
static SAVEKIT_STRUCT(Mage) SAVEKIT_DROPPED("hp"), SAVEKIT_FIELD_OF(scroll, Scroll), SAVEKIT_FIELD_OF(spare, Scroll), SAVEKIT_END
static SAVEKIT_STRUCT(Tower) SAVEKIT_FIELD_OF(scroll, Scroll), SAVEKIT_FIELD_OF(rat, Rat), SAVEKIT_END
static SAVEKIT_STRUCT(Guild1) SAVEKIT_POINTER_OF(mage, Mage1), SAVEKIT_LIST_OF(shelf, shelf_count, Scroll), SAVEKIT_END
static SAVEKIT_STRUCT(Guild)
    SAVEKIT_POINTER_OF(mage, Mage), SAVEKIT_LIST_OF(shelf, shelf_count, Scroll), SAVEKIT_FIELD_OF(charter, Scroll),
SAVEKIT_END
/* clang-format on */

static bool copy_scroll(const Guild1 *old, Guild *now, savekit_context *context) {
    (void)context;
    if (old->mage->hp) {
        now->mage->spare = now->shelf[0] = old->mage->scroll;
    }
    return true;
}

SAVEKIT_TYPED_STEP(Guild1, Guild, copy_scroll)

static void what_proxies_load_for_a_typed_step_is_released_once(void **state) {
    (void)state;
    int rune = 4;
    savekit *kit = OPEN(Guild, 2);
    savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Guild), SAVEKIT_TYPED(copy_scroll));
    for (int hp = 0; hp < 2; hp++) {
        Guild guild;
        runes_alive = 0;
        Mage1 mage = {hp, {&rune}};
        const Guild1 old = {&mage, &mage.scroll, 1};
        assert_loads(kit, encode(OPEN(Guild1, 1), SAVEKIT_FROM(Guild1, &old)),
                     SAVEKIT_INTO(Guild, &guild));
        assert_int_equal(*guild.mage->spare.rune, hp ? 4 : 0);
        savekit_release(kit, SAVEKIT_INTO(Guild, &guild));
        assert_int_equal(runes_alive, 0);
    }
}

static void a_proxy_cannot_name_a_stand_in_that_is_used_elsewhere(void **state) {
    (void)state;
    assert_int_equal(
        savekit_register_type_migration(OPEN(Mage, 2), 1, SAVEKIT_TYPE(Scroll), add_ten_hp),
        SAVEKIT_OK);
    assert_int_equal(
        savekit_register_type_migration(OPEN(Tower, 2), 1, SAVEKIT_TYPE(Scroll), add_ten_hp),
        SAVEKIT_MISUSE);
}

/* ---- Copies of the structs that variants hold under one key ---- */

typedef Rat Bat, Rat1, Bat1;

typedef struct Cage {
    Arm arm;
    union {
        Rat rat;
        Bat bat;
    } as;
} Cage, Cage1;

/* clang-format off */
static SAVEKIT_STRUCT(Bat) SAVEKIT_FIELD(hp), SAVEKIT_END
static SAVEKIT_STRUCT(Rat1) SAVEKIT_FIELD(hp), SAVEKIT_END
static SAVEKIT_STRUCT(Bat1) SAVEKIT_FIELD(hp), SAVEKIT_END
static SAVEKIT_STRUCT(Cage1)
    SAVEKIT_FIELD_OF(arm, Arm), SAVEKIT_FIELD_OF(as.rat, Rat1, SAVEKIT_WHEN(arm, SWORD), SAVEKIT_KEY("pet")),
    SAVEKIT_FIELD_OF(as.bat, Bat1, SAVEKIT_WHEN(arm, WAND), SAVEKIT_KEY("pet")),
SAVEKIT_END
static SAVEKIT_STRUCT(Cage)
    SAVEKIT_FIELD_OF(arm, Arm), SAVEKIT_FIELD_OF(as.rat, Rat, SAVEKIT_WHEN(arm, SWORD), SAVEKIT_KEY("pet")),
    SAVEKIT_FIELD_OF(as.bat, Bat, SAVEKIT_WHEN(arm, WAND), SAVEKIT_KEY("pet")),
SAVEKIT_END
/* clang-format on */

static bool keep_cage(const Cage1 *old, Cage *now, savekit_context *context) {
    (void)old;
    (void)now;
    (void)context;
    return true;
}

SAVEKIT_TYPED_STEP(Cage1, Cage, keep_cage)

static void an_earlier_step_finds_its_own_variant_in_an_old_struct(void **state) {
    (void)state;
    savekit *kit = OPEN(Cage, 3);
    savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Rat), add_ten_hp);
    savekit_register_typed_step(kit, 2, SAVEKIT_TYPE(Cage), SAVEKIT_TYPED(keep_cage));
    for (int is_bat = 0; is_bat < 2; is_bat++) {
        Cage cage = {is_bat ? WAND : SWORD, {{3}}};
        assert_loads(kit, encode(OPEN(Cage1, 1), SAVEKIT_FROM(Cage1, &cage)),
                     SAVEKIT_INTO(Cage, &cage));
        assert_int_equal(cage.as.rat.hp, is_bat ? 3 : 13);
    }
}

int run_step_pair_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(a_list_that_code_makes_a_struct_gets_its_step_on_each_record),
        TEST_BOTH_FORMATS(a_path_goes_through_a_list_that_code_later_removes),
        TEST(a_map_of_numbers_that_code_later_moves_gets_its_step_on_each),
        TEST_BOTH_FORMATS(a_struct_of_structs_is_not_taken_for_a_map),
        TEST_BOTH_FORMATS(a_step_after_a_typed_one_sees_its_own_versions_names),
        TEST_BOTH_FORMATS(an_enum_that_a_later_move_changes_must_be_frozen),
        TEST_BOTH_FORMATS(what_extras_carry_across_gets_its_earlier_steps),
        TEST_BOTH_FORMATS(what_extras_carry_across_is_unchanged_for_later_steps),
        TEST_BOTH_FORMATS(extras_in_just_one_struct_lose_nothing),
        TEST_BOTH_FORMATS(one_variant_can_move_to_the_key_that_another_has),
        TEST_BOTH_FORMATS(what_proxies_load_for_a_typed_step_is_released_once),
        TEST(a_proxy_cannot_name_a_stand_in_that_is_used_elsewhere),
        TEST_BOTH_FORMATS(an_earlier_step_finds_its_own_variant_in_an_old_struct),
    };
    return cmocka_run_group_tests_name("step pairs", tests, NULL, NULL);
}
