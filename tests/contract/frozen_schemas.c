/* The schemas that releases have exported, as they are frozen in tests/fixtures. */
#include "fixtures/tower.h"
#include "fixtures/world.h"
#include "schema_check.h"

static char *frozen_path(const char *name) {
    const char *source = getenv("SAVEKIT_SOURCE");
    assert_non_null(source);
    return must_format("%s/tests/fixtures/%s", source, name);
}

/* The target must be ready for a load, and is released afterwards. */
static void expect_samples_to_load(savekit *kit, const char *path, int version,
                                   savekit_target target) {
    for (int format = SAVEKIT_JSON; format <= SAVEKIT_BINARY; format++) {
        savekit_result result;
        savekit_bytes save;
        assert_ok(savekit_sample_save(kit, path, version, (savekit_format)format, &save, &result),
                  &result);
        assert_ok(savekit_decode(kit, save.data, save.size, target, &result), &result);
        assert_int_equal(result.version, version);
        assert_int_equal(result.defaults_used, 0);
        savekit_release(kit, target);
        savekit_free(kit, save.data);
    }
}

/* The file describes the versions from `first` to `last`. */
static void expect_tower_to_pass(const char *name, int first, int last) {
    char *path = frozen_path(name);
    for (int today = last; today <= TOWER_VERSIONS; today++) {
        savekit_result result;
        savekit *kit = tower_open(today, &result);
        assert_non_null(kit);
        assert_ok(savekit_check_schema(kit, path, NULL, NULL, &result), &result);
        for (int version = first; version <= last; version++) {
            Tower tower;
            expect_samples_to_load(kit, path, version,
                                   savekit_target_(tower_type(today), &tower, false));
        }
        savekit_close(kit);
    }
    free(path);
}

void frozen_schemas_pass_and_give_samples(void **state) {
    (void)state;
    expect_tower_to_pass("1.0/tower-schema.json", 3, 3);
    expect_tower_to_pass("1.1/tower-schema.json", 1, 5);

    savekit_result result;
    savekit_config config = world_config(SAVEKIT_JSON);
    savekit *kit = world_open(&config, &result);
    char *path = frozen_path("1.0/world-schema.json");
    Game game;
    game_start(&game);
    assert_ok(savekit_check_schema(kit, path, NULL, NULL, &result), &result);
    expect_samples_to_load(kit, path, 1, SAVEKIT_INTO(World, &game.world));
    free(path);
    savekit_close(kit);
}
