/* Real saves of other games go from JSON to binary and back, and keep every value. */
#include "core/harness.h"
#include "core/other_games.h"
#include "core/suites.h"
#include "support/files.h"

static savekit_bytes resave(savekit_config config, savekit_format format, savekit_bytes bytes) {
    config.format = format;
    savekit *kit = open_config(&config);
    savekit_target target =
        savekit_target_(config.type, must_allocate(1, config.type->size), false);
    assert_loads(kit, bytes, target);
    bytes = encode(kit, savekit_source_(config.type, target.data));
    savekit_release(kit, target);
    free(target.data);
    return bytes;
}

static void each_save_survives_both_formats(void **state) {
    (void)state;
    static const struct {
        const char *file;
        const savekit_type *(*type)(void);
        const char *version_key;
    } games[] = {
        {"py_2048.json", savekit_type_Puzzle, "schema"},
        {"pygame_monster_world.json", savekit_type_MonsterWorld, NULL},
        {"py_dnd_rpg.json", savekit_type_Campaign, "schema"},
        {"java_openfields2.json", savekit_type_Skirmish, "schema"},
        {"py_rogue.json", savekit_type_Roguelike, "schema"},
        {"unciv_autosave.json", savekit_type_Empire, "schema"},
    };
    char *folder = samples_or_skip("other-games");
    for (size_t i = 0; i < COUNT_OF(games); i++) {
        savekit_config config = test_config(games[i].type(), 1);
        config.version_key = games[i].version_key;
        savekit_bytes original = read_file(folder, games[i].file);
        savekit_bytes again =
            resave(config, SAVEKIT_JSON, resave(config, SAVEKIT_BINARY, original));
        json_t *before = json_loads(original.data, 0, NULL);
        json_t *after = json_loads(again.data, 0, NULL);
        json_object_del(after, "$savekit");
        json_object_del(after, "$checksum");
        json_object_del(after, "schema");
        difference found;
        if (!trees_equal(before, after, TREE_BY_VALUE, &found)) {
            fail_msg("%s: %s", games[i].file, found.text);
        }
        json_decref(before);
        json_decref(after);
        free(original.data);
    }
    free(folder);
}

int run_other_game_tests(void) {
    const struct CMUnitTest tests[] = {TEST(each_save_survives_both_formats)};
    return cmocka_run_group_tests_name("other games", tests, NULL, NULL);
}
