/* Areas: the set, the bound area, and areas that are older than their game. */
#include "core/harness.h"
#include "core/suites.h"
#include "kit/kit.h"

typedef struct Map {
    int *keys;
    size_t key_count;
} Map;

typedef struct Shop {
    int stock;
} Shop;

typedef struct Sign {
    char *text;
} Sign;

typedef struct Realm {
    int day;
    savekit_areas areas;
} Realm;

/* clang-format off */
static SAVEKIT_STRUCT(Map)
    SAVEKIT_LIST(keys, key_count, SAVEKIT_MIN(0)),
SAVEKIT_END

static SAVEKIT_STRUCT(Shop)
    SAVEKIT_FIELD(stock, SAVEKIT_DEFAULT(10)),
SAVEKIT_END

static SAVEKIT_STRUCT(Sign)
    SAVEKIT_FIELD(text),
SAVEKIT_END

static SAVEKIT_STRUCT(Realm)
    SAVEKIT_FIELD(day), SAVEKIT_AREAS(areas),
SAVEKIT_END
/* clang-format on */

static savekit *kit, *map_kit;
static Realm realm;
static int steps_taken;

static bool not_unlucky(const void *state, void *user, savekit_result *outcome) {
    const Map *map = state;
    assert_ptr_equal(user, &steps_taken);
    return !map->key_count || map->keys[0] != 13 || savekit_fail(outcome, "unlucky");
}

static savekit *open_realm(savekit_format format, int map_version) {
    savekit_config config = test_config(savekit_type_Realm(), 1);
    config.format = format;
    savekit *opened = open_config(&config);
    savekit_config map = SAVEKIT_CONFIG(Map, map_version, NULL);
    map.validate = not_unlucky;
    map.user = &steps_taken;
    map_kit = savekit_add_area_type(opened, "map", &map, &result);
    savekit_config shop = SAVEKIT_CONFIG(Shop, 1, NULL);
    assert_non_null(map_kit);
    assert_non_null(savekit_add_area_type(opened, "shop", &shop, &result));
    return opened;
}

static void start(void) {
    kit = open_realm(test_format, 1);
    realm = (Realm){0};
    steps_taken = 0;
}

static void finish(void) {
    savekit_release(kit, SAVEKIT_INTO(Realm, &realm));
}

/* Saves, quits, and loads in a game of this format and this version of maps. */
static void restart(savekit_format format, int map_version) {
    savekit_bytes bytes = encode(kit, SAVEKIT_FROM(Realm, &realm));
    finish();
    kit = open_realm(format, map_version);
    assert_loads(kit, bytes, SAVEKIT_INTO(Realm, &realm));
}

static savekit_status put(const char *name, int key) {
    Map map = {&key, 1};
    return savekit_area_put(kit, &realm.areas, name, SAVEKIT_FROM(Map, &map), &result);
}

/* The area's one key; 0 if it has none, or -1 if it does not load. */
static int key_in(const char *name) {
    Map map = {0};
    if (savekit_area_get(kit, &realm.areas, name, SAVEKIT_INTO(Map, &map), &result)) {
        return -1;
    }
    int key = map.key_count ? map.keys[0] : 0;
    savekit_release(kit, SAVEKIT_INTO(Map, &map));
    return key;
}

static savekit_status enter(const char *name, Map *map) {
    return savekit_area_enter(kit, &realm.areas, name, SAVEKIT_REPLACE(Map, map), &result);
}

static void assert_names(const char *expected) {
    json_t *tree = state_tree(savekit_type_Realm(), &realm);
    assert_tree_is(json_object_get(tree, "areas"), expected);
    json_decref(tree);
    assert_null(savekit_area_name(&realm.areas, savekit_area_count(&realm.areas)));
}

static void areas_are_put_got_renamed_and_removed(void **state) {
    (void)state;
    start();
    assert_names("[]");
    assert_false(savekit_area_exists(&realm.areas, "town"));
    assert_int_equal(key_in("town"), -1);
    assert_result(SAVEKIT_EMPTY, NULL, "town");
    assert_int_equal(savekit_area_remove(kit, &realm.areas, "town", NULL), SAVEKIT_EMPTY);
    assert_ok(put("town", 1), &result);
    assert_ok(put("cave", 2), &result);
    assert_ok(put("h\xC3\xB6hle/../1.0", 3), &result);
    assert_ok(put("town", 4), &result);
    assert_int_equal(savekit_area_rename(kit, &realm.areas, "x", "y", NULL), SAVEKIT_EMPTY);
    assert_int_equal(savekit_area_rename(kit, &realm.areas, "cave", "town", NULL), SAVEKIT_MISUSE);
    assert_ok(savekit_area_rename(kit, &realm.areas, "cave", "mine", &result), &result);
    restart(test_format, 1);
    assert_names("['town', 'mine', 'h\xC3\xB6hle/../1.0']");
    assert_int_equal(key_in("town"), 4);
    assert_ok(savekit_area_remove(kit, &realm.areas, savekit_area_name(&realm.areas, 0), &result),
              &result);
    assert_false(savekit_area_exists(&realm.areas, "town"));
    assert_true(savekit_area_exists(&realm.areas, "mine"));
    assert_int_equal(key_in("mine"), 2);
    assert_int_equal(key_in("h\xC3\xB6hle/../1.0"), 3);
    assert_ok(savekit_init(kit, SAVEKIT_REPLACE(Realm, &realm), &result), &result);
    assert_names("[]");
}

static void many_areas_keep_their_names(void **state) {
    (void)state;
    start();
    for (int round = 0; round < 3; round++) {
        for (int i = 100; i < 400; i++) {
            char *name = must_format("chunk %d", i);
            if (round == 0) {
                assert_ok(put(name, i), &result);
            } else if (round == 1 && i % 3 == 0) {
                assert_ok(savekit_area_remove(kit, &realm.areas, name, &result), &result);
            } else {
                assert_int_equal(key_in(name), i % 3 ? i : -1);
            }
            free(name);
        }
        restart(test_format, 1);
    }
    finish();
}

static void the_bound_area_is_in_every_save_as_it_stands(void **state) {
    (void)state;
    start();
    put("dungeon", 7);
    Map map = {0};
    assert_ok(enter("dungeon", &map), &result);
    map.keys[0] = 8;
    assert_int_equal(key_in("dungeon"), 8);
    assert_int_equal(put("dungeon", 1), SAVEKIT_MISUSE);
    assert_int_equal(savekit_area_get(kit, &realm.areas, "dungeon", SAVEKIT_INTO(Map, &map), NULL),
                     SAVEKIT_MISUSE);
    assert_ok(enter("dungeon", &map), &result);
    assert_int_equal(map.keys[0], 8);
    assert_ok(savekit_area_rename(kit, &realm.areas, "dungeon", "crypt", &result), &result);
    map.key_count = 0;
    restart(test_format, 1);
    assert_int_equal(key_in("crypt"), 0);

    assert_ok(enter("crypt", &map), &result);
    assert_status(enter("town", &map), SAVEKIT_EMPTY, &result);
    assert_true(savekit_area_exists(&realm.areas, "town"));
    restart(test_format, 1);
    assert_names("['crypt', 'town']");
    assert_ok(enter("town", &map), &result);
    finish();
}

static void a_snapshot_leaves_the_bound_areas_format_to_the_writer(void **state) {
    (void)state;
    start();
    put("dungeon", 7);
    Map map = {0};
    assert_ok(enter("dungeon", &map), &result);
    map.keys[0] = 8;
    svk_snapshot snapshot = {0};
    svk_memory_sink later = svk_memory_sink_make(&kit->env);
    assert_true(svk_snapshot_take(&kit->model, SAVEKIT_FROM(Realm, &realm), SVK_STRICT, &snapshot,
                                  &result));
    savekit_bytes direct = encode(kit, SAVEKIT_FROM(Realm, &realm));
    map.keys[0] = 9;
    assert_true(
        svk_snapshot_write(&kit->env, &snapshot, &(svk_stamp){0}, &later.sink, NULL, &result));
    assert_int_equal(later.buffer.size, direct.size);
    assert_memory_equal(later.buffer.data, direct.data, direct.size);
    svk_snapshot_free(&kit->env, &snapshot);
    svk_buffer_free(&kit->env, &later.buffer);
    savekit_release(kit, SAVEKIT_INTO(Map, &map));
    finish();
}

static void leaving_stores_and_removing_forgets(void **state) {
    (void)state;
    start();
    Shop shop;
    savekit_target target = SAVEKIT_INTO(Shop, &shop);
    assert_ok(savekit_area_leave(kit, &realm.areas, &result), &result);
    assert_status(savekit_area_enter(kit, &realm.areas, "a", target, &result), SAVEKIT_EMPTY,
                  &result);
    assert_int_equal(shop.stock, 10);
    shop.stock = 9;
    assert_ok(savekit_area_leave(kit, &realm.areas, &result), &result);
    shop.stock = 8;
    restart(test_format, 1);
    assert_ok(savekit_area_enter(kit, &realm.areas, "a", target, &result), &result);
    assert_int_equal(shop.stock, 9);
    assert_ok(savekit_area_remove(kit, &realm.areas, "a", &result), &result);
    restart(test_format, 1);
    assert_names("[]");
    finish();
}

static void a_refused_area_keeps_the_player_where_they_are(void **state) {
    (void)state;
    start();
    put("town", 1);
    put("cave", 2);
    assert_status(put("cave", 13), SAVEKIT_INVALID, &result);
    assert_status(put("mine", -1), SAVEKIT_INVALID, &result);
    assert_contains(result.message, "keys[0]");
    assert_names("['town', 'cave']");
    Map map = {0};
    enter("town", &map);
    map.keys[0] = -1;
    assert_status(enter("cave", &map), SAVEKIT_INVALID, &result);
    assert_status(savekit_area_leave(kit, &realm.areas, &result), SAVEKIT_INVALID, &result);
    assert_save_fails(kit, SAVEKIT_FROM(Realm, &realm), SAVEKIT_INVALID, NULL, "town");
    assert_contains(result.message, "keys[0]");
    map.keys[0] = 5;
    restart(test_format, 1);
    assert_int_equal(key_in("town"), 5);
    assert_int_equal(key_in("cave"), 2);
    savekit_release(kit, SAVEKIT_INTO(Map, &map));
    finish();
}

static bool double_the_key(json_t *map, void *user, savekit_result *outcome) {
    ++*(int *)user;
    json_t *key = json_array_get(json_object_get(map, "keys"), 0);
    json_integer_set(key, json_integer_value(key) * 2);
    return json_integer_value(key) < 100 || savekit_fail(outcome, "the key is too big");
}

static void an_old_area_migrates_on_its_first_visit(void **state) {
    (void)state;
    start();
    put("town", 1);
    put("cave", 60);
    for (int i = 0; i < 5; i++) {
        restart(i % 2 ? SAVEKIT_BINARY : SAVEKIT_JSON, 2);
        savekit_register_migration(map_kit, 1, double_the_key);
    }
    assert_int_equal(steps_taken, 0);
    Map map = {0};
    assert_ok(enter("town", &map), &result);
    assert_true(map.keys[0] == 2 && result.version == 1 && result.format == test_format);
    assert_status(enter("cave", &map), SAVEKIT_INVALID, &result);
    assert_contains(result.message, "too big");
    assert_int_equal(map.keys[0], 2);
    map.keys[0] = 3;

    restart(test_format, 2);
    assert_int_equal(key_in("town"), 3);
    assert_int_equal(key_in("cave"), -1);
    assert_result(SAVEKIT_TOO_OLD, NULL, "cave");
    restart(test_format, 1);
    assert_int_equal(key_in("cave"), 60);
    assert_int_equal(key_in("town"), -1);
    assert_result(SAVEKIT_TOO_NEW, NULL, "town");
    savekit_release(kit, SAVEKIT_INTO(Map, &map));
    finish();
}

static void areas_survive_a_game_that_knows_no_area_types_and_has_a_step(void **state) {
    (void)state;
    start();
    put("town", 4);
    savekit *newer = OPEN(Realm, 2);
    savekit_register_migration(newer, 1, keep_tree);
    assert_loads(newer, encode(kit, SAVEKIT_FROM(Realm, &realm)), SAVEKIT_REPLACE(Realm, &realm));
    assert_loads(kit, encode(OPEN(Realm, 1), SAVEKIT_FROM(Realm, &realm)),
                 SAVEKIT_REPLACE(Realm, &realm));
    assert_int_equal(key_in("town"), 4);
    finish();
}

static void assert_saves_strict_json(void) {
    json_t *tree = json_loads(encode(kit, SAVEKIT_FROM(Realm, &realm)).data, 0, NULL);
    assert_non_null(tree);
    json_decref(tree);
}

static void no_text_hides_the_end_of_an_area(void **state) {
    (void)state;
    static const char traps[] = "\\\\\"}}{\\ ";
    char text[200];
    start();
    savekit_config config = SAVEKIT_CONFIG(Sign, 1, NULL);
    assert_non_null(savekit_add_area_type(kit, "sign", &config, &result));
    for (size_t length = 0; length < sizeof text; length++) {
        for (size_t i = 0; i < length; i++) {
            text[i] = traps[(i * i + length) % (sizeof traps - 1)];
        }
        text[length] = '\0';
        Sign sign = {text};
        assert_ok(savekit_area_put(kit, &realm.areas, text, SAVEKIT_FROM(Sign, &sign), &result),
                  &result);
    }
    savekit_bytes saved = encode(kit, SAVEKIT_FROM(Realm, &realm));
    assert_loads(kit, saved, SAVEKIT_REPLACE(Realm, &realm));
    assert_false(result.edited);
    assert_string_equal(encode(kit, SAVEKIT_FROM(Realm, &realm)).data, saved.data);
    finish();
}

static void an_edit_within_a_sealed_area_is_checked(void **state) {
    (void)state;
    start();
    put("first", 77);
    put("second", 1);
    savekit_bytes saved = encode(kit, SAVEKIT_FROM(Realm, &realm));
    char *key = strstr(saved.data, "[77]");
    key[2] = ',';
    assert_loads(kit, saved, SAVEKIT_REPLACE(Realm, &realm));
    assert_true(result.edited);
    assert_int_equal(key_in("first"), 7);
    assert_saves_strict_json();
    key[2] = '?';
    assert_load_fails(kit, saved, SAVEKIT_REPLACE(Realm, &realm), SAVEKIT_DAMAGED, "areas.first",
                      "line");
    finish();
}

static void an_area_can_be_edited_by_hand(void **state) {
    (void)state;
    static const refusal cases[] = {
        {"{'areas': []}", SAVEKIT_INVALID, "areas", NULL},
        {"{'areas': {'a': 1}}", SAVEKIT_INVALID, "areas.a", NULL},
        {"{'areas': {'a': {'json': {}}}}", SAVEKIT_INVALID, NULL, "type"},
        {"{'areas': {'a': {'type': 'map'}}}", SAVEKIT_INVALID, NULL, "json"},
        {"{'areas': {'a': {'type': 1, 'json': {}}}}", SAVEKIT_INVALID, NULL, "areas.a"},
        {"{'areas': {'a': {'type': 'map', 'binary': '*'}}}", SAVEKIT_INVALID, NULL, "base64"},
        {"{'areas': {'a': {'type': 'map', 'json': {]}}}", SAVEKIT_DAMAGED, NULL, NULL},
        {"{'areas': {'a': {'type': 'map', 'json': {}}, 'a': {'type': 'map', 'json': {}}}}",
         SAVEKIT_DAMAGED, "areas.a", "twice"},
    };
    start();
    assert_refusals(kit, SAVEKIT_INTO(Realm, &realm), cases, COUNT_OF(cases));
    assert_loads(kit,
                 json_text("{'areas': {'a': {'json': {'keys': [6,], // mine\n}, 'type': 'map'}, "
                           "'b': {'type': 'map', 'binary': 'AAAA'}}}"),
                 SAVEKIT_INTO(Realm, &realm));
    assert_saves_strict_json();
    restart(test_format, 1);
    assert_int_equal(key_in("a"), 6);
    assert_int_equal(key_in("b"), -1);
    assert_result(SAVEKIT_DAMAGED, NULL, NULL);
    finish();
}

static void mistakes_with_areas_are_explained(void **state) {
    (void)state;
    start();
    savekit_config config = SAVEKIT_CONFIG(Shop, 1, NULL);
    assert_null(savekit_add_area_type(kit, "store", &config, &result));
    assert_result(SAVEKIT_MISUSE, NULL, "Shop");
    savekit *bare = OPEN(Realm, 1);
    assert_non_null(savekit_add_area_type(bare, "map", &config, NULL));
    config = SAVEKIT_CONFIG(Map, 1, NULL);
    assert_null(savekit_add_area_type(bare, "map", &config, &result));
    assert_result(SAVEKIT_MISUSE, NULL, "map");
    assert_null(savekit_add_area_type(bare, NULL, &config, NULL));
    assert_null(savekit_add_area_type(bare, "other", NULL, NULL));
    assert_null(savekit_add_area_type(map_kit, "inner", &config, NULL));
    savekit_config nested = SAVEKIT_CONFIG(Realm, 1, NULL);
    assert_null(savekit_add_area_type(OPEN(Shop, 1), "realm", &nested, &result));
    assert_result(SAVEKIT_MISUSE, NULL, "cannot hold areas");
    config.version = 0;
    assert_null(savekit_add_area_type(bare, "other", &config, NULL));

    put("town", 1);
    Shop shop = {0};
    Map map = {0};
    savekit_area_get(kit, &realm.areas, "town", SAVEKIT_INTO(Shop, &shop), &result);
    assert_result(SAVEKIT_INVALID, NULL, "map");
    savekit_area_put(bare, &realm.areas, "x", SAVEKIT_FROM(Map, &map), &result);
    assert_result(SAVEKIT_MISUSE, NULL, "savekit_add_area_type");
    assert_int_equal(savekit_area_put(kit, &realm.areas, "x", SAVEKIT_FROM(Realm, &realm), NULL),
                     SAVEKIT_MISUSE);
    assert_int_equal(put(NULL, 1), SAVEKIT_MISUSE);
    assert_int_equal(savekit_area_leave(kit, NULL, NULL), SAVEKIT_MISUSE);
    assert_int_equal(savekit_area_rename(kit, &realm.areas, "town", NULL, NULL), SAVEKIT_MISUSE);
    assert_names("['town']");
    finish();
}

int run_area_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(areas_are_put_got_renamed_and_removed),
        TEST_BOTH_FORMATS(many_areas_keep_their_names),
        TEST_BOTH_FORMATS(the_bound_area_is_in_every_save_as_it_stands),
        TEST_BOTH_FORMATS(a_snapshot_leaves_the_bound_areas_format_to_the_writer),
        TEST_BOTH_FORMATS(leaving_stores_and_removing_forgets),
        TEST_BOTH_FORMATS(a_refused_area_keeps_the_player_where_they_are),
        TEST_BOTH_FORMATS(an_old_area_migrates_on_its_first_visit),
        TEST_BOTH_FORMATS(areas_survive_a_game_that_knows_no_area_types_and_has_a_step),
        TEST(an_area_can_be_edited_by_hand),
        TEST(no_text_hides_the_end_of_an_area),
        TEST(an_edit_within_a_sealed_area_is_checked),
        TEST(mistakes_with_areas_are_explained),
    };
    return cmocka_run_group_tests_name("areas", tests, NULL, NULL);
}
