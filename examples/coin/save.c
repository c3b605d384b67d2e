#include "save.h"

/* clang-format off */
SAVEKIT_TUPLE(Coin) /* Saved as [x, y]. */
    SAVEKIT_FIELD(x, SAVEKIT_RANGE(0, WORLD_WIDTH)),
    SAVEKIT_FIELD(y, SAVEKIT_RANGE(0, WORLD_HEIGHT)),
SAVEKIT_END

SAVEKIT_STRUCT(World)
    SAVEKIT_FIELD(player_x, SAVEKIT_WAS("x", 1), SAVEKIT_DEFAULT(400), SAVEKIT_RANGE(0, WORLD_WIDTH)),
    SAVEKIT_FIELD(player_y, SAVEKIT_WAS("y", 1), SAVEKIT_DEFAULT(300), SAVEKIT_RANGE(0, WORLD_HEIGHT)),
    SAVEKIT_FIELD(score, SAVEKIT_MIN(0), SAVEKIT_SUMMARY),
    SAVEKIT_FIELD(best_score, SAVEKIT_MIN(0)),
    SAVEKIT_FIELD(play_time, SAVEKIT_MIN(0), SAVEKIT_SUMMARY),
    SAVEKIT_LIST_OF(coins, coin_count, Coin),
    SAVEKIT_BLOB(thumbnail, thumbnail_size, SAVEKIT_SUMMARY),
SAVEKIT_END
/* clang-format on */

static bool check(const void *state, void *user, savekit_result *result) {
    (void)user;
    const World *world = state;
    if (world->score > world->best_score) {
        return savekit_fail(result, "score %d is above best_score %d", world->score,
                            world->best_score);
    }
    return true;
}

/* The best that an old save knows of is its own score. */
static bool add_best_score(json_t *save, void *user, savekit_result *result) {
    (void)user;
    int64_t score = 0;
    return savekit_get_integer(save, "score", &score, result) &&
           savekit_set(save, "best_score", json_integer(score), result);
}

savekit *coin_open_saves(const char *folder, savekit_result *result) {
    savekit_config config = SAVEKIT_CONFIG(World, 4, folder);
    config.validate = check;
    savekit *kit = savekit_open(&config, result);
    if (kit) {
        savekit_register_migration(kit, 1, NULL); /* Renamed x and y; added play_time. */
        savekit_register_migration(kit, 2, NULL); /* Added coins. */
        savekit_register_migration(kit, 3, add_best_score);
    }
    return kit;
}
