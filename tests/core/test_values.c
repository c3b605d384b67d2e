/* How each shape is spelled in JSON, and the wrong values that a load refuses. */
#include "core/harness.h"
#include "core/suites.h"
#include "fixtures/world.h"

static const refusal wrong_values[] = {
    {"{'score': 'ten'}", SAVEKIT_INVALID, "score", NULL},
    {"{'score': null}", SAVEKIT_INVALID, "score", "null"},
    {"{'score': true}", SAVEKIT_INVALID, "score", NULL},
    {"{'score': [1]}", SAVEKIT_INVALID, "score", NULL},
    {"{'score': {}}", SAVEKIT_INVALID, "score", NULL},
    {"{'score': 1.5}", SAVEKIT_INVALID, "score", "1.5"},
    {"{'score': -1}", SAVEKIT_INVALID, "score", "-1"},
    {"{'score': NaN}", SAVEKIT_INVALID, "score", NULL},
    {"{'hard core?': 1}", SAVEKIT_INVALID, "hard core?", NULL},
    {"{'lowest': {'i8': -129}}", SAVEKIT_INVALID, "lowest.i8", "-129"},
    {"{'lowest': {'i16': 32768}}", SAVEKIT_INVALID, "lowest.i16", "32768"},
    {"{'lowest': {'i32': 2147483648}}", SAVEKIT_INVALID, "lowest.i32", NULL},
    {"{'lowest': {'i64': 9223372036854775808}}", SAVEKIT_INVALID, "lowest.i64", NULL},
    {"{'lowest': {'i64': -9223372036854775809}}", SAVEKIT_INVALID, "lowest.i64", NULL},
    {"{'lowest': {'u8': 256}}", SAVEKIT_INVALID, "lowest.u8", "256"},
    {"{'lowest': {'u32': -1}}", SAVEKIT_INVALID, "lowest.u32", "-1"},
    {"{'lowest': {'u64': -1}}", SAVEKIT_INVALID, "lowest.u64", "-1"},
    {"{'lowest': {'u64': 18446744073709551616}}", SAVEKIT_INVALID, "lowest.u64", NULL},
    {"{'lowest': {'u64': '18446744073709551616'}}", SAVEKIT_INVALID, "lowest.u64", NULL},
    {"{'lowest': {'f32': 1e39}}", SAVEKIT_INVALID, "lowest.f32", NULL},
    {"{'lowest': {'f64': '1,5'}}", SAVEKIT_INVALID, "lowest.f64", NULL},
    {"{'lowest': {'f64': false}}", SAVEKIT_INVALID, "lowest.f64", NULL},
    {"{'lowest': []}", SAVEKIT_INVALID, "lowest", NULL},
    {"{'title': 'sixteen letters!'}", SAVEKIT_INVALID, "title", "15"},
    {"{'title': null}", SAVEKIT_INVALID, "title", "null"},
    {"{'title': 5}", SAVEKIT_INVALID, "title", NULL},
    {"{'motto': 'a\\u0000b'}", SAVEKIT_INVALID, "motto", "NUL"},
    {"{'digest': 'AAAA'}", SAVEKIT_INVALID, "digest", NULL},
    {"{'digest': 'AAAAAAAA'}", SAVEKIT_INVALID, "digest", NULL},
    {"{'header': 'AAAAAAAAAAAA'}", SAVEKIT_INVALID, "header", "8"},
    {"{'thumbnail': 'A'}", SAVEKIT_INVALID, "thumbnail", "base64"},
    {"{'thumbnail': 'AA*A'}", SAVEKIT_INVALID, "thumbnail", "base64"},
    {"{'thumbnail': 'A=AA'}", SAVEKIT_INVALID, "thumbnail", "base64"},
    {"{'thumbnail': [1]}", SAVEKIT_INVALID, "thumbnail", NULL},
    {"{'facing': 'nroth'}", SAVEKIT_INVALID, "facing", "north"},
    {"{'facing': 0}", SAVEKIT_INVALID, "facing", NULL},
    {"{'effects': 'hasted'}", SAVEKIT_INVALID, "effects", NULL},
    {"{'effects': ['hasted', 'hiden']}", SAVEKIT_INVALID, NULL, "hidden"},
    {"{'effects': [4]}", SAVEKIT_INVALID, NULL, "effects"},
    {"{'pet': 'dog'}", SAVEKIT_INVALID, "pet", "dog"},
    {"{'behaviour': 4198400}", SAVEKIT_INVALID, "behaviour", NULL},
    {"{'oddities': [1, 2]}", SAVEKIT_INVALID, "oddities", "6"},
    {"{'grid': [[1, 2, 3], [4, 5, 6, 7]]}", SAVEKIT_INVALID, "grid[1]", "3"},
    {"{'grid': [[1, 2, 3], [4, 5, 600]]}", SAVEKIT_INVALID, "grid[1][2]", "600"},
    {"{'grid': [1, 2]}", SAVEKIT_INVALID, "grid[0]", NULL},
    {"{'recent': [1, 2, 3, 4, 5]}", SAVEKIT_INVALID, "recent", "4"},
    {"{'tiles': [[1, 2], [1, 2, 3]]}", SAVEKIT_INVALID, "tiles[1]", "found 3"},
    {"{'tiles': [[1, 2], [1, 'x']]}", SAVEKIT_INVALID, "tiles[1].y", NULL},
    {"{'tiles': [{'x': 1, 'y': 2}]}", SAVEKIT_INVALID, "tiles[0]", NULL},
    {"{'tiles': {}}", SAVEKIT_INVALID, "tiles", NULL},
    {"{'tiles': null}", SAVEKIT_INVALID, "tiles", NULL},
    {"{'paths': [[], [[1]]]}", SAVEKIT_INVALID, "paths[1][0]", "found 1"},
    {"{'items': [{'kind': 'sword'}]}", SAVEKIT_INVALID, "items[0].kind", "sword"},
    {"{'items': [{'value': 'x', 'kind': 'coin'}]}", SAVEKIT_INVALID, "items[0].value", NULL},
    {"{'pockets': [null, {'value': 1, 'kind': 'scroll'}]}", SAVEKIT_INVALID, "pockets[1].value",
     NULL},
    {"{'items': [{'value': 1, 'kind': 'sword'}]}", SAVEKIT_INVALID, "items[0].kind", "sword"},
    {"{'items': [{'weight': NaN}]}", SAVEKIT_INVALID, "items[0].weight", "NaN"},
    {"{'areas': {'a': {'type': 'level', 'json': []}}}", SAVEKIT_INVALID, NULL, "areas.a"},
    {"{'bonus': 'x'}", SAVEKIT_INVALID, "bonus", NULL},
    {"{'record': 0.5}", SAVEKIT_INVALID, "record", NULL},
    {"{'stats': []}", SAVEKIT_INVALID, "stats", NULL},
    {"{'stats': {'wins': 1, 'losses': 'x'}}", SAVEKIT_INVALID, "stats.losses.value", NULL},
    {"{'quests': {'first': {}}}", SAVEKIT_INVALID, NULL, "first"},
    {"{'quests': {'-1': {}}}", SAVEKIT_INVALID, NULL, "-1"},
    {"{'quests': {'1': {'done': 0}}}", SAVEKIT_INVALID, "quests.1.done", NULL},
    {"{'quests': {'1': 5}}", SAVEKIT_INVALID, "quests.1", NULL},
    {"{'quests': {'1': {}, '2': {}, '3': {}, '4': {}}}", SAVEKIT_INVALID, "quests", "3"},
    {"{'exits': {'up': [0, 0]}}", SAVEKIT_INVALID, NULL, "up"},
    {"{'notes': [{'text': 'a'}, {'text': 1}]}", SAVEKIT_INVALID, "notes[1].text", NULL},
    {"{'skill': {'unlocks': [{'mastery': {'name': 1}}]}}", SAVEKIT_INVALID,
     "skill.unlocks[0].mastery.name", NULL},
    {"{'trail': [1, 2, 40000]}", SAVEKIT_INVALID, "trail[2]", "40000"},
    {"{'leader': 'Ada'}", SAVEKIT_INVALID, "leader", NULL},
    {"{'actors': [{'id': 1, 'seat': 3}]}", SAVEKIT_INVALID, "actors[0].seat", NULL},
};

static const refusal wrong_keys[] = {
    {"{'lowest': {'i61': 1}}", SAVEKIT_DAMAGED, NULL, "\"i16\""},
    {"{'items': [{'kind': 'coin', 'wieght': 1}]}", SAVEKIT_DAMAGED, NULL, "\"weight\""},
    {"{'items': [{'kind': 'coin', 'door': 'x'}]}", SAVEKIT_DAMAGED, NULL, "door"},
    {"{'quests': {'1': {'number': 2}}}", SAVEKIT_DAMAGED, NULL, "number"},
};

static const refusal repeated_keys[] = {
    {"{'score': 1, 'score': 1}", SAVEKIT_DAMAGED, NULL, "score"},
    {"{'items': [{'kind': 'coin', 'kind': 'key'}]}", SAVEKIT_DAMAGED, NULL, "kind"},
    {"{'stats': {'wins': 1, 'wins': 2}}", SAVEKIT_DAMAGED, NULL, "wins"},
    {"{'items': [{'value': 1, 'kind': 'coin', 'kind': 'coin'}]}", SAVEKIT_DAMAGED, NULL, "kind"},
    {"{'quests': {'1': {}, '1': {}}}", SAVEKIT_DAMAGED, "quests.1", "twice"},
    {"{'mod': 1, 'mod': 2}", SAVEKIT_DAMAGED, NULL, "mod"},
};

static void check_refusals(savekit *kit) {
    Game game;
    game_start(&game);
    savekit_target target = SAVEKIT_INTO(World, &game.world);
    assert_refusals(kit, target, wrong_values, COUNT_OF(wrong_values));
    assert_refusals(kit, target, wrong_keys, COUNT_OF(wrong_keys));
    assert_refusals(kit, target, repeated_keys, COUNT_OF(repeated_keys));
}

static void wrong_values_are_refused_with_their_path(void **state) {
    (void)state;
    check_refusals(open_world(false));
}

/* Short arrays and tuples are left out: in an old save, they have grown since. */
static void an_old_save_passes_the_same_checks(void **state) {
    (void)state;
    savekit_config config = world_config(SAVEKIT_JSON);
    config.version = 2;
    config.allocator = counted_allocator(&kit_heap);
    savekit *kit = open_config(&config);
    savekit_register_migration(kit, 1, keep_tree);
    Game game;
    game_start(&game);
    savekit_target target = SAVEKIT_INTO(World, &game.world);
    for (const refusal *each = wrong_values; each < wrong_values + COUNT_OF(wrong_values); each++) {
        const char *path = each->path ? each->path : "";
        if (strcmp(path, "oddities") != 0 && strcmp(path, "paths[1][0]") != 0 &&
            strcmp(path, "digest") != 0) {
            assert_refusals(kit, target, each, 1);
        }
    }
    assert_refusals(kit, target, repeated_keys, COUNT_OF(repeated_keys));
}

/* Loads a world that has just this key, and checks the value that it gets. */
static void assert_reads_as(savekit *kit, const char *key, const char *text, const char *expected) {
    Game game;
    game_start(&game);
    char *save = must_format("{'%s': %s}", key, text);
    assert_loads(kit, json_text(save), SAVEKIT_INTO(World, &game.world));
    json_t *tree = state_tree(savekit_type_World(), &game.world);
    assert_tree_is(json_object_get(tree, key), expected);
    json_decref(tree);
    savekit_release(kit, SAVEKIT_INTO(World, &game.world));
    free(save);
}

static void other_spellings_give_the_same_values(void **state) {
    (void)state;
    static const char *const spellings[][3] = {
        {"score", "9.0", "9"},
        {"score", "1.2E+3", "1200"},
        {"score", "1200e-2", "12"},
        {"score", "-0", "0"},
        {"record", "9007199254740993", "9007199254740993"},
        {"record", "9007199254740993.0", "9007199254740993"},
        {"oddities", "[NaN, Infinity, -Infinity, -0, 1e-999, 'NaN']",
         "['NaN', 'Infinity', '-Infinity', -0.0, 0, 'NaN']"},
        {"bonus", "0.10000000149011612", "0.1"},
        {"bonus", "null", "null"},
        {"motto", "'\\u00e9\\ud83c\\udfae\\/\\b\\f\\r'", "'\xC3\xA9\xF0\x9F\x8E\xAE/\\b\\f\\r'"},
        {"title", "'fifteen letters'", "'fifteen letters'"},
        {"effects", "['hidden', 'poisoned', 'hidden']", "['poisoned', 'hidden']"},
        {"items", "[{'weight': 99, 'used': true, 'door': 'a', 'kind': 'key'}]",
         "[{'kind': 'key', 'door': 'a', 'used': true, 'weight': 50}]"},
        {"items", "[{'value': 'hi', 'kind': 'scroll'}, {'value': 4}]",
         "[{'kind': 'scroll', 'value': 'hi', 'weight': 1}, {'kind': 'coin', 'value': 4, "
         "'weight': 1}]"},
        {"quests", "{'7': {}}", "{'7': {'done': false, 'giver': ''}}"},
        {"a mod", "[1, /* two */ {'b': 2.5,},]", "[1, {'b': 2.5}]"},
    };
    savekit *kit = open_world(false);
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        assert_reads_as(kit, spellings[i][0], spellings[i][1], spellings[i][2]);
    }
}

static void the_writer_spells_values_for_people(void **state) {
    (void)state;
    static const char *const parts[] = {
        "'version': 1,\n",
        "'title': 'Zo\xC3\xAB",
        "'u64': '18446744073709551615'",
        "'i64': '-9223372036854775808'",
        "'oddities': ['NaN', 'Infinity', '-Infinity', -0",
        "'raw_bytes': 'caf\\udce9 \\udcff\\u0001'",
        "'digest': 'APv/AQ=='",
        "'effects': ['poisoned', 'hidden']",
        "{'kind': 'key', 'door': 'cellar', 'used': true, 'weight': 0.1}",
        "'recent': [70000, 0, 9]",
        "'friends': [0, null, 7]",
        "'colour': [255, 128, 1]",
    };
    savekit *kit = open_world(false);
    Game *known = known_game_make(kit, &result);
    const char *text = encode(kit, SAVEKIT_FROM(World, &known->world)).data;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_contains(text, json_text(parts[i]).data);
    }
    assert_null(strstr(text, "deaths"));
    known_game_free(kit, known);
}

typedef struct Needs {
    int asked, positive;
    uint64_t huge;
    float share;
    uint16_t *counted;
    uint8_t counted_count;
} Needs;

/* clang-format off */
static SAVEKIT_STRUCT(Needs)
    SAVEKIT_FIELD(asked, SAVEKIT_REQUIRED),
    SAVEKIT_FIELD(positive, SAVEKIT_MIN(1)),
    SAVEKIT_FIELD(huge, SAVEKIT_MAX(UINT64_MAX - 1)),
    SAVEKIT_FIELD(share, SAVEKIT_RANGE(0, 0.1)),
    SAVEKIT_LIST(counted, counted_count, SAVEKIT_RANGE(1, 9), SAVEKIT_CLAMP),
SAVEKIT_END
/* clang-format on */

static void required_keys_and_ranges_hold(void **state) {
    (void)state;
    static const refusal cases[] = {
        {"{'positive': 1}", SAVEKIT_INVALID, NULL, "asked"},
        {"{'asked': 0}", SAVEKIT_INVALID, NULL, "positive"},
        {"{'huge': 18446744073709551615}", SAVEKIT_INVALID, "huge", "18446744073709551614"},
        {"{'share': 0.11}", SAVEKIT_INVALID, "share", "0.11"},
        {"{'share': NaN}", SAVEKIT_INVALID, "share", "NaN"},
    };
    savekit *kit = OPEN(Needs, 1);
    Needs needs = {0};
    assert_refusals(kit, SAVEKIT_INTO(Needs, &needs), cases, COUNT_OF(cases));
    assert_loads(kit,
                 json_text("{'asked': 0, 'positive': 1, 'huge': 18446744073709551614, "
                           "'share': 0.1, 'counted': [-5, 5, 70000]}"),
                 SAVEKIT_INTO(Needs, &needs));
    assert_state_is(SAVEKIT_FROM(Needs, &needs),
                    "{'asked': 0, 'positive': 1, 'huge': '18446744073709551614', 'share': 0.1, "
                    "'counted': [1, 5, 9]}");
    savekit_release(kit, SAVEKIT_INTO(Needs, &needs));
}

static void a_list_cannot_outgrow_its_count_member(void **state) {
    (void)state;
    char text[600] = "{'counted': [";
    size_t length = strlen(text);
    for (int i = 0; i < 256; i++, length += 2) {
        memcpy(text + length, "1,", 3);
    }
    memcpy(text + length, "]}", 3);
    Needs needs = {0};
    assert_load_fails(OPEN(Needs, 1), json_text(text), SAVEKIT_INTO(Needs, &needs), SAVEKIT_INVALID,
                      "counted", "255");
}

int run_value_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(wrong_values_are_refused_with_their_path),
        TEST(an_old_save_passes_the_same_checks),
        TEST(other_spellings_give_the_same_values),
        TEST(the_writer_spells_values_for_people),
        TEST(required_keys_and_ranges_hold),
        TEST(a_list_cannot_outgrow_its_count_member),
    };
    return cmocka_run_group_tests_name("values", tests, NULL, NULL);
}
