/* Steps: their order, their trees, their failures, steps on one list, and importing. */
#include "core/harness.h"
#include "core/suites.h"
#include "fixtures/world.h"

#include <stdio.h>

typedef struct Foe {
    int health;
    float speed;
} Foe;

typedef struct Den {
    char name[8];
    Foe boss;
} Den;

typedef struct Zone {
    Foe *foes;
    size_t foe_count;
} Zone;

typedef struct Camp {
    int gold;
    Zone zone;
    Den *dens;
    size_t den_count;
    Foe pet, *herd;
    size_t herd_count;
} Camp;

/* clang-format off */
static SAVEKIT_STRUCT(Foe)
    SAVEKIT_FIELD(health, SAVEKIT_MAX(1000)), SAVEKIT_FIELD(speed),
SAVEKIT_END

static SAVEKIT_STRUCT(Den)
    SAVEKIT_FIELD(name), SAVEKIT_FIELD_OF(boss, Foe),
SAVEKIT_END

static SAVEKIT_STRUCT(Zone)
    SAVEKIT_LIST_OF(foes, foe_count, Foe),
SAVEKIT_END

static SAVEKIT_STRUCT(Camp)
    SAVEKIT_FIELD(gold, SAVEKIT_MIN(0)),
    SAVEKIT_FIELD_OF(zone, Zone),
    SAVEKIT_MAP_OF(dens, den_count, Den),
    SAVEKIT_FIELD_OF(pet, Foe),
    SAVEKIT_LIST_OF(herd, herd_count, Foe),
SAVEKIT_END
/* clang-format on */

static Foe some_foes[] = {{1, 0.1F}, {200, 2}};
static Den some_dens[] = {{"pit", {3, 0}}};
static const Camp some_camp = {5, {some_foes, 2}, some_dens, 1, {4, 0}, some_foes, 1};

static savekit_bytes camp_of_version(int version) {
    return encode(OPEN(Camp, version), SAVEKIT_FROM(Camp, &some_camp));
}

static bool adjust(json_t *tree, const char *path, int factor, int added, savekit_result *outcome) {
    int64_t value = 0;
    return savekit_get_integer(tree, path, &value, outcome) &&
           savekit_set(tree, path, json_integer(value * factor + added), outcome);
}

static bool add_gold(json_t *save, void *user, savekit_result *outcome) {
    (void)user;
    return adjust(save, "gold", 1, 1, outcome);
}

static bool scale_gold(json_t *save, void *user, savekit_result *outcome) {
    (void)user;
    return adjust(save, "gold", 10, 0, outcome);
}

static bool scale_health(json_t *foe, void *user, savekit_result *outcome) {
    (void)user;
    return adjust(foe, "health", 2, 0, outcome);
}

static bool strengthen_boss(json_t *den, void *user, savekit_result *outcome) {
    (void)user;
    return adjust(den, "boss.health", 1, 100, outcome);
}

static bool refuse(json_t *save, void *user, savekit_result *outcome) {
    (void)user;
    json_object_clear(save);
    return savekit_fail(outcome, "%d%% cursed", 100);
}

static bool refuse_silently(json_t *save, void *user, savekit_result *outcome) {
    (void)save;
    (void)user;
    (void)outcome;
    return false;
}

static void steps_run_in_order_from_the_files_version(void **state) {
    (void)state;
    savekit *kit = OPEN(Camp, 4);
    assert_int_equal(savekit_register_migration(kit, 3, scale_gold), SAVEKIT_OK);
    assert_int_equal(savekit_register_migration(kit, 1, add_gold), SAVEKIT_OK);
    assert_int_equal(savekit_register_migration(kit, 2, NULL), SAVEKIT_OK);
    const int golds[] = {60, 50, 50, 5};
    Camp camp = {0};
    for (int version = 1; version <= 4; version++) {
        assert_loads(kit, camp_of_version(version), SAVEKIT_REPLACE(Camp, &camp));
        assert_int_equal(camp.gold, golds[version - 1]);
        assert_int_equal(result.version, version);
        assert_int_equal(result.steps_run, 4 - version);
        assert_false(result.edited);
    }
    assert_loads(kit, json_text("{'gold': 1}"), SAVEKIT_REPLACE(Camp, &camp));
    assert_int_equal(camp.gold, 20);
    assert_loads(kit, json_text("{'gold': 1, 'version': 3}"), SAVEKIT_REPLACE(Camp, &camp));
    assert_int_equal(camp.gold, 10);
}

static void each_way_to_fail_has_its_own_error(void **state) {
    (void)state;
    savekit *kit = OPEN(Camp, 5);
    savekit_register_migration(kit, 1, add_gold);
    savekit_register_migration(kit, 3, refuse_silently);
    savekit_register_migration(kit, 4, refuse);
    Camp camp = {0};
    savekit_target target = SAVEKIT_INTO(Camp, &camp);
    assert_load_fails(kit, camp_of_version(6), target, SAVEKIT_TOO_NEW, "", "6");
    assert_int_equal(result.version, 6);
    assert_load_fails(kit, camp_of_version(1), target, SAVEKIT_TOO_OLD, "", "2");
    assert_load_fails(kit, camp_of_version(3), target, SAVEKIT_INVALID, "", "no reason");
    assert_load_fails(kit, camp_of_version(4), target, SAVEKIT_INVALID, "", "100% cursed");
    assert_contains(result.message, "4");
    assert_load_fails(kit, json_text("{'version': 0}"), target, SAVEKIT_TOO_OLD, "", "0");
}

static void a_failed_registration_fails_every_load(void **state) {
    (void)state;
    static const struct {
        int from;
        const char *list;
    } mistakes[] = {{-1, NULL}, {3, NULL}, {1, NULL}, {1, "herd"}};
    Camp camp = {0};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        savekit *kit = OPEN(Camp, 3);
        savekit_register_migration(kit, 1, keep_tree);
        savekit_register_list_migration(kit, 1, "herd", keep_tree);
        int from = mistakes[i].from;
        const char *list = mistakes[i].list;
        assert_int_equal(list ? savekit_register_list_migration(kit, from, list, keep_tree)
                              : savekit_register_migration(kit, from, keep_tree),
                         SAVEKIT_MISUSE);
        assert_load_fails(kit, camp_of_version(3), SAVEKIT_INTO(Camp, &camp), SAVEKIT_MISUSE, "",
                          NULL);
    }
    assert_int_equal(savekit_register_migration(NULL, 1, NULL), SAVEKIT_MISUSE);
}

static void a_step_sees_the_save_without_its_header(void **state) {
    (void)state;
    json_t *seen = NULL;
    savekit_config config = test_config(savekit_type_Camp(), 2);
    config.user = &seen;
    savekit *kit = open_config(&config);
    savekit_register_migration(kit, 1, capture_tree);
    Camp camp;
    assert_loads(kit, camp_of_version(1), SAVEKIT_INTO(Camp, &camp));
    assert_tree_is(seen, "{'gold': 5, 'zone': {'foes': [{'health': 1, 'speed': 0.1}, "
                         "{'health': 200, 'speed': 2}]}, 'pet': {'health': 4, 'speed': 0}, "
                         "'dens': {'pit': {'boss': {'health': 3, 'speed': 0}}}, "
                         "'herd': [{'health': 1, 'speed': 0.1}]}");
    json_decref(seen);
    savekit_release(kit, SAVEKIT_INTO(Camp, &camp));
}

static void every_shape_survives_a_step(void **state) {
    (void)state;
    savekit *old = open_world(false);
    Game *known = known_game_make(old, &result);
    savekit_config config = world_config(test_format);
    config.version = 2;
    savekit *kit = world_open(&config, &result);
    savekit_register_migration(kit, 1, keep_tree);
    Game game;
    game_start(&game);
    assert_loads(kit, encode(old, SAVEKIT_FROM(World, &known->world)),
                 SAVEKIT_INTO(World, &game.world));
    difference found = {""};
    world_is_known(kit, &game.world, &found);
    assert_string_equal(found.text, "");
    savekit_release(kit, SAVEKIT_INTO(World, &game.world));
    savekit_close(kit);
    known_game_free(old, known);
}

static bool spoil(json_t *save, void *user, savekit_result *outcome) {
    return savekit_set(save, user, json_integer(-1), outcome);
}

static void what_a_step_leaves_is_checked(void **state) {
    (void)state;
    char path[16] = "gold";
    savekit_config config = test_config(savekit_type_Camp(), 2);
    config.user = path;
    savekit *kit = open_config(&config);
    savekit_register_migration(kit, 1, spoil);
    Camp camp = {0};
    assert_load_fails(kit, camp_of_version(1), SAVEKIT_INTO(Camp, &camp), SAVEKIT_INVALID, "gold",
                      "-1");
    assert_int_equal(result.line, 0);
    (void)snprintf(path, sizeof path, "glod");
    load_without_effect(kit, camp_of_version(1), SAVEKIT_INTO(Camp, &camp));
    assert_contains(result.message, "glod");
}

static void a_list_step_runs_on_that_list_alone(void **state) {
    (void)state;
    savekit *kit = OPEN(Camp, 5);
    savekit_register_migration(kit, 1, add_gold);
    savekit_register_list_migration(kit, 2, "zone.foes", scale_health);
    savekit_register_list_migration(kit, 3, "dens", strengthen_boss);
    savekit_register_list_migration(kit, 4, "zone.foes", scale_health);
    Camp camp = {0};
    for (int version = 1; version <= 4; version++) {
        assert_loads(kit, camp_of_version(version), SAVEKIT_REPLACE(Camp, &camp));
        assert_int_equal(camp.gold, version == 1 ? 6 : 5);
        assert_int_equal(camp.zone.foes[1].health, version <= 2 ? 800 : 400);
        assert_true(camp.zone.foes[0].speed == (float)0.1F);
        assert_int_equal(camp.dens[0].boss.health, version <= 3 ? 103 : 3);
        assert_string_equal(camp.dens[0].name, "pit");
        assert_int_equal(camp.pet.health, 4);
        assert_int_equal(camp.herd[0].health, 1);
    }
    assert_loads(kit, json_text("{'version': 2}"), SAVEKIT_REPLACE(Camp, &camp));
}

static void a_list_step_names_the_record_at_fault(void **state) {
    (void)state;
    savekit *kit = OPEN(Camp, 5);
    savekit_register_list_migration(kit, 1, "herd", refuse);
    for (int from = 2; from < 5; from++) {
        savekit_register_list_migration(kit, from, "zone.foes", scale_health);
    }
    Camp camp = {0};
    assert_load_fails(kit, camp_of_version(2), SAVEKIT_INTO(Camp, &camp), SAVEKIT_INVALID,
                      "zone.foes[1].health", "1600");
    kit = OPEN(Camp, 2);
    savekit_register_list_migration(kit, 1, "herd", refuse);
    assert_load_fails(kit, camp_of_version(1), SAVEKIT_INTO(Camp, &camp), SAVEKIT_INVALID,
                      "herd[0]", "cursed");
}

static void only_a_whole_step_builds_the_whole_tree(void **state) {
    (void)state;
    enum { COUNT = 5000 };
    Camp camp = {.zone = {must_allocate(COUNT, sizeof(Foe)), COUNT}};
    camp.zone.foes[COUNT - 1].health = 7;
    savekit *kit = OPEN(Camp, 3);
    savekit_register_list_migration(kit, 1, "zone.foes", scale_health);
    savekit_register_migration(kit, 2, NULL);
    Camp loaded = {0};
    assert_loads(kit, encode(OPEN(Camp, 2), SAVEKIT_FROM(Camp, &camp)),
                 SAVEKIT_REPLACE(Camp, &loaded));
    assert_int_equal(jansson_heap.requests, 0);
    assert_loads(kit, encode(OPEN(Camp, 1), SAVEKIT_FROM(Camp, &camp)),
                 SAVEKIT_REPLACE(Camp, &loaded));
    assert_int_equal(loaded.zone.foes[COUNT - 1].health, 14);
    assert_in_range(jansson_heap.peak, 1, 4000);
    savekit_release(kit, SAVEKIT_INTO(Camp, &loaded));
    free(camp.zone.foes);
}

static void an_import_takes_the_same_steps_and_checks(void **state) {
    (void)state;
    savekit *kit = OPEN(Camp, 3);
    savekit_register_migration(kit, 1, add_gold);
    savekit_register_list_migration(kit, 2, "herd", scale_health);
    json_t *tree = json_pack("{s:i, s:[{s:f}]}", "gold", 1, "herd", "health", 4.0);
    Camp camp = {0};
    savekit_target target = SAVEKIT_REPLACE(Camp, &camp);
    for (int version = 1; version <= 3; version++) {
        assert_ok(savekit_import(kit, tree, version, target, &result), &result);
        assert_int_equal(result.steps_run, 3 - version);
        assert_int_equal(camp.gold, version == 1 ? 2 : 1);
        assert_int_equal(camp.herd[0].health, version == 3 ? 4 : 8);
        assert_tree_is(tree, "{'gold': 1, 'herd': [{'health': 4}]}");
    }
    assert_int_equal(savekit_import(kit, tree, 4, target, NULL), SAVEKIT_TOO_NEW);
    assert_int_equal(savekit_import(kit, tree, 0, target, NULL), SAVEKIT_TOO_OLD);
    assert_int_equal(savekit_import(kit, NULL, 1, target, NULL), SAVEKIT_MISUSE);
    assert_int_not_equal(savekit_import(kit, json_null(), 1, target, NULL), SAVEKIT_OK);
    json_object_set_new(tree, "gold", json_integer(-5));
    savekit_import(kit, tree, 1, target, &result);
    assert_result(SAVEKIT_INVALID, "gold", "-4");
    assert_int_equal(camp.gold, 1);
    json_decref(tree);
    savekit_release(kit, target);
}

static void a_tree_that_holds_itself_is_refused(void **state) {
    (void)state;
    savekit *kit = OPEN(Camp, 2);
    savekit_register_migration(kit, 1, keep_tree);
    json_t *tree = json_pack("{s:[]}", "herd");
    json_array_append(json_object_get(tree, "herd"), tree);
    Camp camp = {0};
    for (int version = 1; version <= 2; version++) {
        assert_int_not_equal(savekit_import(kit, tree, version, SAVEKIT_INTO(Camp, &camp), NULL),
                             SAVEKIT_OK);
    }
    json_object_clear(tree);
    json_decref(tree);
}

int run_migration_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(steps_run_in_order_from_the_files_version),
        TEST_BOTH_FORMATS(each_way_to_fail_has_its_own_error),
        TEST(a_failed_registration_fails_every_load),
        TEST_BOTH_FORMATS(a_step_sees_the_save_without_its_header),
        TEST_BOTH_FORMATS(every_shape_survives_a_step),
        TEST_BOTH_FORMATS(what_a_step_leaves_is_checked),
        TEST_BOTH_FORMATS(a_list_step_runs_on_that_list_alone),
        TEST_BOTH_FORMATS(a_list_step_names_the_record_at_fault),
        TEST_BOTH_FORMATS(only_a_whole_step_builds_the_whole_tree),
        TEST(an_import_takes_the_same_steps_and_checks),
        TEST(a_tree_that_holds_itself_is_refused),
    };
    return cmocka_run_group_tests_name("migration", tests, NULL, NULL);
}
