/* Fills a folder with the saves and schemas that the command's tests work on. */
#include "contract/release.h"
#include "fixtures/world.h"
#include "support/checks.h"
#include "support/files.h"

typedef struct {
    uint32_t id;
    float x, y, z;
    int32_t health;
    char name[24];
    uint16_t bag[12];
} Entity;

typedef struct {
    Entity *entities;
    size_t count;
} Crowd;

/* clang-format off */
static SAVEKIT_STRUCT(Entity)
    SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD(x), SAVEKIT_FIELD(y), SAVEKIT_FIELD(z),
    SAVEKIT_FIELD(health), SAVEKIT_FIELD(name), SAVEKIT_ARRAY(bag),
SAVEKIT_END

static SAVEKIT_STRUCT(Crowd)
    SAVEKIT_LIST_OF(entities, count, Entity),
SAVEKIT_END
/* clang-format on */

static void export_as(savekit *kit, const char *folder, const char *name) {
    savekit_result result;
    char *path = must_format("%s/%s.schema", folder, name);
    assert_ok(savekit_export_schema(kit, path, &result), &result);
    free(path);
}

static void save_worlds(const char *folder, savekit_format format) {
    savekit_result result;
    savekit_config config = world_config(format);
    config.folder = folder;
    savekit *kit = world_open(&config, &result);
    Game *game = known_game_make(kit, &result);
    assert_non_null(game);
    World *world = &game->world;
    assert_ok(savekit_save(kit, "world", SAVEKIT_FROM(World, world), &result), &result);
    assert_ok(savekit_save(kit, "later", SAVEKIT_FROM(World, world), &result), &result);

    Level cellar = {.visits = 1};
    assert_ok(savekit_area_put(kit, &world->areas, "cellar", SAVEKIT_FROM(Level, &cellar), &result),
              &result);
    world->score++;
    world->props[1].wear++;
    assert_ok(savekit_save(kit, "later", SAVEKIT_FROM(World, world), &result), &result);
    export_as(kit, folder, "world");
    known_game_free(kit, game);
    savekit_close(kit);
}

static void save_crowd(const char *folder, savekit_format format) {
    Crowd crowd = {must_allocate(100000, sizeof(Entity)), 100000};
    for (uint32_t i = 0; i < crowd.count; i++) {
        crowd.entities[i] =
            (Entity){i, (float)i / 8, 0.1F, -2.5F, (int32_t)(i % 100), "a wandering skeleton", {9}};
    }
    savekit_result result;
    savekit_config config = SAVEKIT_CONFIG(Crowd, 1, folder);
    config.format = format;
    savekit *kit = must_open(&config);
    assert_ok(savekit_save(kit, "crowd", SAVEKIT_FROM(Crowd, &crowd), &result), &result);
    savekit_close(kit);
    free(crowd.entities);
}

typedef enum { WHEAT, RYE } Crop;

typedef struct {
    Crop *barn, *field, favourite;
    int barn_count, field_count;
    char *barn_kept;
} Farm;

/* clang-format off */
static SAVEKIT_ENUM(Crop) SAVEKIT_NAME(WHEAT, "wheat"), SAVEKIT_NAME(RYE, "rye"), SAVEKIT_END
static SAVEKIT_STRUCT(Farm)
    SAVEKIT_LIST_OF(barn, barn_count, Crop, SAVEKIT_KEEP_UNKNOWN(barn_kept)),
    SAVEKIT_LIST_OF(field, field_count, Crop, SAVEKIT_SKIP_UNKNOWN),
    SAVEKIT_FIELD_OF(favourite, Crop, SAVEKIT_FALLBACK(RYE)),
SAVEKIT_END
/* clang-format on */

static void export_farm(const char *folder) {
    savekit_config config = SAVEKIT_CONFIG(Farm, 1, NULL);
    savekit *kit = must_open(&config);
    export_as(kit, folder, "farm");
    savekit_close(kit);
}

static void save_random_games(const char *folder) {
    table_draft *draft = must_allocate(1, sizeof *draft);
    for (uint64_t seed = 0; seed < random_seed_count(12); seed++) {
        random_source random = {seed};
        draft_make(draft, &random, 1 + seed % 4);
        release game = release_make(draft, 1, SAVEKIT_JSON);
        random_state state = random_state_make(game.tables->root, seed, 30);
        savekit_result result;
        savekit_bytes save;
        assert_ok(savekit_encode(game.kit, savekit_source_(game.tables->root, state.root), &save,
                                 &result),
                  &result);
        char *name = must_format("random-%u.json", (unsigned)seed);
        assert_true(write_file(folder, name, save.data, save.size));
        export_as(game.kit, folder, name);
        free(name);
        savekit_free(game.kit, save.data);
        random_state_free(&state);
        release_free(&game);
    }
    free(draft);
}

int main(int count, char **arguments) {
    if (count != 2) {
        (void)fputs("usage: make_saves FOLDER\n", stderr);
        return 2;
    }
    save_random_games(arguments[1]);
    export_farm(arguments[1]);
    for (int format = 0; format < 2; format++) {
        char *folder = must_format("%s/%s", arguments[1], format ? "binary" : "json");
        save_worlds(folder, (savekit_format)format);
        save_crowd(folder, (savekit_format)format);
        free(folder);
    }
    return 0;
}
