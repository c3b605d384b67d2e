/* The keys of maps, and of extras, where they meet other features. */
#include "core/harness.h"
#include "core/suites.h"
#include "support/files.h"
#include "support/system.h"

typedef struct Tier {
    int level, gold;
} Tier;
typedef Tier Rank;

typedef struct Tool {
    char *name;
    int serial;
} Tool;

typedef struct Shed {
    Tier *tiers;
    int tier_count;
    Rank *ranks;
    int rank_count;
    Tool held, *rack, *favourite;
    int rack_count;
} Shed;

/* clang-format off */
static SAVEKIT_TUPLE(Tier)
    SAVEKIT_FIELD(level, SAVEKIT_RANGE(0, 9), SAVEKIT_CLAMP), SAVEKIT_FIELD(gold),
SAVEKIT_END

static SAVEKIT_STRUCT(Rank)
    SAVEKIT_FIELD(level, SAVEKIT_ID, SAVEKIT_RANGE(0, 9), SAVEKIT_CLAMP), SAVEKIT_FIELD(gold),
SAVEKIT_END

static SAVEKIT_STRUCT(Tool)
    SAVEKIT_FIELD(name), SAVEKIT_FIELD(serial, SAVEKIT_ID),
SAVEKIT_END

static SAVEKIT_STRUCT(Shed)
    SAVEKIT_MAP_OF(tiers, tier_count, Tier), SAVEKIT_LIST_OF(ranks, rank_count, Rank),
    SAVEKIT_FIELD_OF(held, Tool), SAVEKIT_MAP_OF(rack, rack_count, Tool), SAVEKIT_REF(favourite, Tool),
SAVEKIT_END
/* clang-format on */

static void keys_that_a_clamp_makes_equal_are_refused_by_the_save(void **state) {
    (void)state;
    savekit *kit = OPEN(Shed, 1);
    Tier colliding[][2] = {{{10, 1}, {11, 2}}, {{9, 1}, {12, 2}}, {{-4, 1}, {0, 2}}};
    for (size_t i = 0; i < COUNT_OF(colliding); i++) {
        Shed shed = {.tiers = colliding[i], .tier_count = 2};
        assert_save_fails(kit, SAVEKIT_FROM(Shed, &shed), SAVEKIT_INVALID, NULL, "twice");
        shed = (Shed){.ranks = colliding[i], .rank_count = 2};
        assert_save_fails(kit, SAVEKIT_FROM(Shed, &shed), SAVEKIT_INVALID, "ranks[1].level",
                          "another");
    }
    Tier apart[] = {{-4, 1}, {12, 2}};
    Shed shed = {apart, 2, apart, 2};
    assert_loads(kit, encode(kit, SAVEKIT_FROM(Shed, &shed)), SAVEKIT_INTO(Shed, &shed));
    assert_true(shed.tiers[1].level == 9 && shed.ranks[0].level == 0);
    savekit_release(kit, SAVEKIT_INTO(Shed, &shed));
}

typedef struct Ladder {
    Tier *tiers;
    int tier_count;
    Rank *ranks, *mine;
    int rank_count;
} Ladder;
typedef Rank FreeRank;
typedef Ladder EarlierLadder;

/* clang-format off */
static SAVEKIT_STRUCT(Ladder)
    SAVEKIT_MAP_OF(tiers, tier_count, Tier), SAVEKIT_REF(mine, Rank),
    SAVEKIT_LIST_OF(ranks, rank_count, Rank),
SAVEKIT_END

static SAVEKIT_STRUCT(FreeRank)
    SAVEKIT_FIELD(level, SAVEKIT_ID), SAVEKIT_FIELD(gold),
SAVEKIT_END

static SAVEKIT_STRUCT(EarlierLadder)
    SAVEKIT_REF(mine, FreeRank), SAVEKIT_LIST_OF(ranks, rank_count, FreeRank),
SAVEKIT_END
/* clang-format on */

static void the_rescue_file_keeps_keys_that_a_clamp_would_make_equal(void **state) {
    (void)state;
    char *folder = system_temporary_folder();
    savekit_config config = SAVEKIT_CONFIG(Ladder, 1, folder);
    config.format = test_format;
    savekit *kit = savekit_open(&config, &result);
    Tier colliding[] = {{50, 1}, {60, 2}};
    for (int ranks = 0; ranks <= 2; ranks += 2) {
        Ladder ladder = {colliding, 2, colliding, ranks ? &colliding[1] : NULL, ranks};
        (void)savekit_save(kit, "s", SAVEKIT_FROM(Ladder, &ladder), &result);
        assert_result(SAVEKIT_INVALID, NULL, "SAVEKIT_CLAMP turns both 50 and 60 into 9");
        assert_ok(savekit_load_rescue(kit, "s", SAVEKIT_INTO(Ladder, &ladder), &result), &result);
        assert_memory_equal(ranks ? ladder.ranks : ladder.tiers, colliding, sizeof colliding);
        assert_ptr_equal(ladder.mine, ranks ? &ladder.ranks[1] : NULL);
        savekit_release(kit, SAVEKIT_INTO(Ladder, &ladder));
    }
    savekit_close(kit);
    remove_tree(folder);
    free(folder);
}

static bool keep_rank(const FreeRank *old, Rank *now, savekit_context *context) {
    (void)old;
    (void)now;
    (void)context;
    return true;
}
SAVEKIT_TYPED_STEP(FreeRank, Rank, keep_rank)

static void a_reference_follows_a_clamped_id_but_is_not_clamped_itself(void **state) {
    (void)state;
    Rank ranks[] = {{2, 1}, {50, 2}};
    Ladder ladder = {.ranks = ranks, .mine = &ranks[1], .rank_count = 2};
    savekit_bytes save = encode(OPEN(EarlierLadder, 1), SAVEKIT_FROM(EarlierLadder, &ladder));
    for (int route = 1; route <= 3; route++) {
        savekit *kit = OPEN(Ladder, route > 1 ? 2 : 1);
        if (route == 2) {
            savekit_register_migration(kit, 1, keep_tree);
        } else if (route == 3) {
            savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Rank), SAVEKIT_TYPED(keep_rank));
        }
        assert_loads(kit, save, SAVEKIT_INTO(Ladder, &ladder));
        assert_true(ladder.mine == &ladder.ranks[1] && ladder.mine->level == 9);
        savekit_release(kit, SAVEKIT_INTO(Ladder, &ladder));
        static const refusal cases[] = {
            {"{'ranks': [{'level': 9}], 'mine': 50}", SAVEKIT_INVALID, "mine", "\"50\""},
            {"{'ranks': [{'level': 60}], 'mine': 50}", SAVEKIT_INVALID, "mine", "\"50\""},
            {"{'ranks': [{'level': 60}, {'level': 9}]}", SAVEKIT_INVALID, NULL, "SAVEKIT_CLAMP"}};
        assert_refusals(kit, SAVEKIT_INTO(Ladder, &ladder), cases, COUNT_OF(cases));
    }
}

static void only_as_a_maps_key_can_text_not_be_null(void **state) {
    (void)state;
    savekit *kit = OPEN(Shed, 1);
    Tool rack[] = {{"saw", 1}, {"axe", 2}};
    Shed shed = {.held = {NULL, 3}, .rack = rack, .favourite = &rack[1], .rack_count = 2};
    Shed loaded;
    assert_loads(kit, encode(kit, SAVEKIT_FROM(Shed, &shed)), SAVEKIT_INTO(Shed, &loaded));
    assert_null(loaded.held.name);
    assert_ptr_equal(loaded.favourite, &loaded.rack[1]);
    savekit_release(kit, SAVEKIT_INTO(Shed, &loaded));
    rack[1].serial = 3;
    assert_save_fails(kit, SAVEKIT_FROM(Shed, &shed), SAVEKIT_INVALID, NULL, "another Tool");
    rack[1] = (Tool){NULL, 2};
    assert_save_fails(kit, SAVEKIT_FROM(Shed, &shed), SAVEKIT_INVALID, "rack[1]", "NULL");
}

/* ---- Extras whose keys the game has since come to know ---- */

typedef struct Pouch {
    int gold, gems;
    Tier *tiers;
    int tier_count;
    char *extras;
} Pouch;
typedef Pouch EarlierPouch;

/* clang-format off */
static SAVEKIT_STRUCT(EarlierPouch)
    SAVEKIT_FIELD(gold), SAVEKIT_EXTRAS(extras),
SAVEKIT_END

static SAVEKIT_STRUCT(Pouch)
    SAVEKIT_FIELD(gold, SAVEKIT_WAS("coins", 1)), SAVEKIT_FIELD(gems, SAVEKIT_DEFAULT(4)),
    SAVEKIT_LIST_OF(tiers, tier_count, Tier), SAVEKIT_DROPPED("lint"), SAVEKIT_EXTRAS(extras),
SAVEKIT_END
/* clang-format on */

static int steps_taken;

static bool double_the_gold(json_t *tier, void *user, savekit_result *outcome) {
    (void)user;
    (void)outcome;
    steps_taken++;
    json_t *gold = json_array_get(tier, 1);
    return json_integer_set(gold, 2 * json_integer_value(gold)) == 0;
}

static savekit_bytes save_with_extras(const char *extras) {
    EarlierPouch earlier = {.gold = 5, .extras = json_text(extras).data};
    return encode(OPEN(EarlierPouch, 1), SAVEKIT_FROM(EarlierPouch, &earlier));
}

static void an_extra_that_the_game_now_knows_is_loaded(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{'mod': 1}", "{'gold': 5, 'gems': 4, 'tiers': [], 'mod': 1}"},
        {"{'gems': 9, 'lint': 0}", "{'gold': 5, 'gems': 9, 'tiers': []}"},
        {"{'mod': 1, 'tiers': [[1, 3]]}", "{'gold': 5, 'gems': 4, 'tiers': [[1, 6]], 'mod': 1}"}};
    savekit *kit = OPEN(Pouch, 2);
    savekit_register_list_migration(kit, 1, "tiers", double_the_gold);
    Pouch pouch = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_loads(kit, save_with_extras(cases[i][0]), SAVEKIT_INTO(Pouch, &pouch));
        assert_state_is(SAVEKIT_FROM(Pouch, &pouch), cases[i][1]);
        savekit_release(kit, SAVEKIT_INTO(Pouch, &pouch));
    }
    assert_load_fails(kit, save_with_extras("{'coins': 1}"), SAVEKIT_INTO(Pouch, &pouch),
                      SAVEKIT_DAMAGED, "gold", "twice");
}

static void a_root_with_extras_loads_within_the_memory_that_saved_it(void **state) {
    (void)state;
    static Tier tiers[100000];
    savekit_config config = test_config(savekit_type_Pouch(), 1);
    config.limits.memory = sizeof tiers + 1000;
    config.work_limit = 1;
    savekit *kit = open_config(&config);
    Pouch pouch = {.tiers = tiers, .tier_count = COUNT_OF(tiers), .extras = "{\"mod\": 1}"};
    Pouch loaded;
    round_trip(kit, SAVEKIT_FROM(Pouch, &pouch), SAVEKIT_INTO(Pouch, &loaded));
    savekit_release(kit, SAVEKIT_INTO(Pouch, &loaded));
}

/* ---- A step beside areas, in a save that has been edited ---- */

typedef struct Atlas {
    savekit_areas areas;
    Tier *tiers;
    int tier_count;
} Atlas;

/* clang-format off */
static SAVEKIT_STRUCT(Atlas)
    SAVEKIT_AREAS(areas), SAVEKIT_LIST_OF(tiers, tier_count, Tier),
SAVEKIT_END
/* clang-format on */

static void a_step_runs_once_though_the_checksum_fails(void **state) {
    (void)state;
    savekit *kit = OPEN(Atlas, 2);
    savekit_register_list_migration(kit, 1, "tiers", double_the_gold);
    Atlas atlas;
    steps_taken = 0;
    assert_loads(
        kit,
        json_text("{'$savekit': {'format': 1}, 'version': 1, 'areas': {'a': {'type': 't', "
                  "'json': {'x': 1,}}}, 'tiers': [[1, 3]], '$checksum': '0000000000000000'}"),
        SAVEKIT_INTO(Atlas, &atlas));
    assert_true(result.edited);
    assert_int_equal(steps_taken, 1);
    savekit_release(kit, SAVEKIT_INTO(Atlas, &atlas));
}

int run_key_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(keys_that_a_clamp_makes_equal_are_refused_by_the_save),
        TEST_BOTH_FORMATS(the_rescue_file_keeps_keys_that_a_clamp_would_make_equal),
        TEST_BOTH_FORMATS(a_reference_follows_a_clamped_id_but_is_not_clamped_itself),
        TEST_BOTH_FORMATS(only_as_a_maps_key_can_text_not_be_null),
        TEST_BOTH_FORMATS(an_extra_that_the_game_now_knows_is_loaded),
        TEST_BOTH_FORMATS(a_root_with_extras_loads_within_the_memory_that_saved_it),
        TEST(a_step_runs_once_though_the_checksum_fails),
    };
    return cmocka_run_group_tests_name("keys", tests, NULL, NULL);
}
