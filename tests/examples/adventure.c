/* The adventure's tables and its import. programs.py plays the game itself. */
#include "adventure/import.h"
#include "adventure/save.h"
#include "helpers.h"

static savekit *kit;
static Object new_game[OBJECT_COUNT];

static int open_kit(void **state) {
    (void)state;
    memcpy(new_game, objects, sizeof objects);
    kit = adventure_open_saves(NULL, NULL);
    return kit ? 0 : -1;
}

static int close_kit(void **state) {
    (void)state;
    return savekit_close(kit);
}

static savekit_bytes start_with_old_save(void) {
    memcpy(objects, new_game, sizeof objects);
    char *samples = source_path("tests/examples/samples/adventure");
    savekit_bytes file = read_file(samples, "save.bin");
    assert_non_null(file.data);
    free(samples);
    return file;
}

static bool import(const char *folder, const char *data, size_t size, savekit_result *result) {
    assert_true(write_file(folder, "save.bin", data, size));
    char *path = must_format("%s/save.bin", folder);
    bool imported = adventure_import(kit, path, result);
    free(path);
    return imported;
}

static void the_old_save_imports(void **state) {
    savekit_bytes file = start_with_old_save();
    objects[CROWN].location = &objects[PLAYER];
    world.gate_open = true;
    savekit_result result;
    import(*state, file.data, file.size, &result);
    assert_ok(result.status, &result);
    assert_ptr_equal(objects[PLAYER].location, &objects[CAVE]);
    assert_ptr_equal(objects[LAMP].location, &objects[PLAYER]);
    assert_ptr_equal(objects[KEY].location, &objects[BOX]);
    assert_ptr_equal(objects[BOX].location, &objects[FIELD]);

    /* What the old game lacked is as in a new game, not as in the running one. */
    assert_ptr_equal(objects[CROWN].location, &objects[CHEST]);
    assert_false(world.gate_open);
    free(file.data);
}

static void an_old_save_of_any_other_length_is_refused(void **state) {
    savekit_bytes file = start_with_old_save();
    for (size_t size = 0; size <= file.size + 1; size++) {
        if (size != file.size) {
            assert_false(import(*state, file.data, size, NULL));
            assert_memory_equal(objects, new_game, sizeof objects);
        }
    }
    free(file.data);
}

static void an_unknown_location_is_named(void **state) {
    savekit_bytes file = start_with_old_save();
    file.data[file.size - 1] = 'd';
    savekit_result result;
    assert_false(import(*state, file.data, file.size, &result));
    assert_contains(result.message, "played");
    assert_memory_equal(objects, new_game, sizeof objects);
    free(file.data);
}

static void places_that_make_no_sense_are_refused(void **state) {
    (void)state;
    static const char *const wrong[][2] = {
        {"box", "\"box\""},  {"player", "null"},      {"player", "\"box\""},
        {"key", "\"lamp\""}, {"field", "\"forest\""}, {"chest", "\"player\""},
    };
    for (size_t i = 0; i < sizeof wrong / sizeof wrong[0]; i++) {
        char *text = must_format("{\"objects\": [{\"tag\": \"%s\", \"location\": %s}]}",
                                 wrong[i][0], wrong[i][1]);
        savekit_result result;
        assert_status(savekit_decode(kit, text, strlen(text), SAVEKIT_INTO(World, &world), &result),
                      SAVEKIT_INVALID, &result);
        assert_contains(result.message, "cannot have the location");
        assert_contains(result.message, wrong[i][0]);
        free(text);
    }
}

static void past_saves_still_load(void **state) {
    (void)state;
    check_against_past_releases(kit, "adventure");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_folder(the_old_save_imports),
        in_folder(an_old_save_of_any_other_length_is_refused),
        in_folder(an_unknown_location_is_named),
        cmocka_unit_test(places_that_make_no_sense_are_refused),
        cmocka_unit_test(past_saves_still_load),
    };
    return cmocka_run_group_tests(tests, open_kit, close_kit);
}
