/* Random histories, with every kind of step, which are sound and so must pass the check. */
#include "core/saga.h"
#include "schema_check.h"

/* The saga's kit as it was when `version` was today's. */
static savekit *open_saga(saga *game, int version) {
    savekit_config config = savekit_config_(game->released[version]->types[0], version, NULL);
    config.user = game;
    savekit *kit = must_open(&config);
    saga *then = must_allocate(1, sizeof *then);
    *then = *game;
    then->released[SAGA_VERSIONS] = game->released[version];
    while (then->change_count && then->changes[then->change_count - 1].from >= version) {
        then->change_count--;
    }
    saga_register(then, kit);
    free(then);
    return kit;
}

void random_histories_pass(void **state) {
    char *path = must_format("%s/schema.json", (char *)*state);
    for (uint64_t seed = 1; seed <= random_seed_count(20); seed++) {
        saga *game = saga_make(seed);
        savekit_result outcome;
        (void)remove(path);
        for (int version = 1; version <= SAGA_VERSIONS; version++) {
            savekit *kit = open_saga(game, version);
            if (version > 1 && savekit_check_schema(kit, path, NULL, NULL, &outcome)) {
                fail_msg("seed %lu, version %d: %s", (unsigned long)seed, version, outcome.message);
            }
            /* Every third game forgets to export one release. */
            if (seed % 3 || version != 2 + (int)(seed / 3 % 3)) {
                assert_ok(savekit_export_schema(kit, path, &outcome), &outcome);
            }
            savekit_close(kit);
        }
        saga_free(game);
    }
    free(path);
}
