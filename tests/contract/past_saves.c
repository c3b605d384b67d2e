/* Loading a folder of old saves. */
#include "schema_check.h"

#include "fixtures/world.h"

static void save_world(const char *folder, const char *name, savekit_format format, int score) {
    savekit_result result;
    savekit_config config = world_config(format);
    savekit *kit = world_open(&config, &result);
    Game *game = known_game_make(kit, &result);
    assert_non_null(game);
    game->world.score = score;
    savekit_bytes bytes;
    assert_ok(savekit_encode(kit, SAVEKIT_FROM(World, &game->world), &bytes, &result), &result);
    assert_true(write_file(folder, name, bytes.data, bytes.size));
    savekit_free(kit, bytes.data);
    known_game_free(kit, game);
    savekit_close(kit);
}

void past_saves_and_their_areas_load(void **state) {
    savekit_result result;
    counted_heap heap = {0};
    savekit_config config = world_config(SAVEKIT_JSON);
    config.allocator = counted_allocator(&heap);
    savekit *kit = world_open(&config, &result);
    assert_true(write_file(*state, "README", "not a save", 10));
    assert_status(savekit_check_saves(kit, *state, NULL, NULL, &result), SAVEKIT_EMPTY, &result);

    save_world(*state, "a.json", SAVEKIT_JSON, 1);
    save_world(*state, "b.sav", SAVEKIT_BINARY, 2);
    assert_ok(savekit_check_saves(kit, *state, NULL, NULL, &result), &result);
    name_list names = list_folder(*state);
    assert_int_equal(names.count, 3);
    name_list_free(&names);
    savekit_close(kit);
    assert_int_equal(heap.blocks, 0);
}

/* clang-format off */
typedef enum { CLEAR, FOG } Sky;
typedef Sky PlainSky;
static SAVEKIT_ENUM(Sky) SAVEKIT_NAME(CLEAR, "clear"), SAVEKIT_NAME(FOG, "fog"), SAVEKIT_END
static SAVEKIT_ENUM(PlainSky) SAVEKIT_NAME(CLEAR, "clear"), SAVEKIT_END
typedef struct { Sky sky; } Day;
typedef Day PlainDay;
static SAVEKIT_STRUCT(Day) SAVEKIT_FIELD_OF(sky, Sky, SAVEKIT_FALLBACK(CLEAR)), SAVEKIT_END
static SAVEKIT_STRUCT(PlainDay) SAVEKIT_FIELD_OF(sky, PlainSky, SAVEKIT_FALLBACK(CLEAR)), SAVEKIT_END
/* clang-format on */

void a_past_save_must_load_whole(void **state) {
    static const char save[] = "{\"version\": 1, \"sky\": \"fog\"}";
    savekit_result result;
    savekit_config config = SAVEKIT_CONFIG(Day, 1, NULL);
    savekit_config plain_config = SAVEKIT_CONFIG(PlainDay, 1, NULL);
    savekit *kit = must_open(&config);
    savekit *plain = must_open(&plain_config);
    assert_true(write_file(*state, "a.json", save, strlen(save)));
    assert_ok(savekit_check_saves(kit, *state, NULL, NULL, &result), &result);
    assert_status(savekit_check_saves(plain, *state, NULL, NULL, &result), SAVEKIT_INVALID,
                  &result);
    assert_contains(result.message, "a.json: it loads only by leaving out or replacing PlainSky");
    savekit_close(kit);
    savekit_close(plain);
}

static bool refuse_thirteen(const void *state, void *user, savekit_result *result) {
    (void)user;
    return ((const World *)state)->score != 13 || savekit_fail(result, "unlucky");
}

static bool refuse_empty_levels(const void *state, void *user, savekit_result *result) {
    (void)user;
    return ((const Level *)state)->item_count || savekit_fail(result, "nothing here");
}

void each_failing_save_and_area_is_reported(void **state) {
    save_world(*state, "a.json", SAVEKIT_JSON, 13);
    save_world(*state, "b.sav", SAVEKIT_BINARY, 2);
    assert_true(write_file(*state, "c.json", "{\"score\"", 8));

    savekit_result result;
    transcript said = {0};
    savekit_config config = world_config(SAVEKIT_JSON);
    config.validate = refuse_thirteen;
    savekit *kit = must_open(&config);
    assert_status(savekit_check_saves(kit, *state, transcribe, &said, &result), SAVEKIT_INVALID,
                  &result);
    assert_contains(said.text, "b.sav: area town: the kit has no area type \"level\"");

    savekit_config level = SAVEKIT_CONFIG(Level, 1, NULL);
    level.validate = refuse_empty_levels;
    assert_non_null(savekit_add_area_type(kit, "level", &level, &result));
    said = (transcript){0};
    assert_status(savekit_check_saves(kit, *state, transcribe, &said, &result), SAVEKIT_INVALID,
                  &result);
    assert_string_equal(result.message, "a.json: unlucky (and 2 more)");
    assert_contains(said.text, "a.json: unlucky\nb.sav: area cellar: nothing here\nc.json: ");
    savekit_close(kit);
}
