/* Sound histories of games that have every shape, which must pass the check. */
#include "fixtures/world.h"
#include "release.h"
#include "schema_check.h"

static bool raise_score(json_t *save, void *user, savekit_result *result) {
    (void)user;
    int64_t score = 0;
    return savekit_get_integer(save, "score", &score, result) &&
           savekit_set(save, "score", json_integer(score + 1), result);
}

static bool keep_world(const World *old, World *now, savekit_context *context) {
    (void)context;
    now->score = old->score + 1;
    return true;
}

SAVEKIT_TYPED_STEP(World, World, keep_world)

void the_world_passes_through_many_releases(void **state) {
    enum { RELEASES = 7 };
    char *path = must_format("%s/schema.json", (char *)*state);
    savekit_result result;
    for (int version = 1; version <= RELEASES; version++) {
        savekit_config config = world_config(SAVEKIT_JSON);
        config.version = version;
        savekit *kit = world_open(&config, &result);
        assert_non_null(kit);
        for (int from = 1; from < version; from++) {
            if (from == RELEASES - 1) {
                assert_int_equal(savekit_register_typed_step(kit, from, SAVEKIT_TYPE(World),
                                                             SAVEKIT_TYPED(keep_world)),
                                 0);
            } else {
                savekit_register_migration(kit, from, from % 3 ? raise_score : NULL);
            }
        }
        if (version == RELEASES) {
            assert_ok(savekit_check_schema(kit, path, NULL, NULL, &result), &result);
        }
        assert_ok(savekit_export_schema(kit, path, &result), &result);
        savekit_close(kit);
    }
    free(path);
}

static bool do_nothing(json_t *save, void *user, savekit_result *result) {
    (void)save;
    (void)user;
    (void)result;
    return true;
}

void random_games_pass_if_nothing_changes(void **state) {
    table_draft *draft = must_allocate(1, sizeof *draft);
    for (uint64_t seed = 0; seed < random_seed_count(60); seed++) {
        random_source random = {seed};
        draft_make(draft, &random, 1 + seed % 4);
        release first = release_make(draft, 1, SAVEKIT_JSON);
        char *path = export_to(first.kit, *state);
        release next = release_make(draft, 2, SAVEKIT_JSON);
        savekit_result result;
        if (seed / 4 % 2) {
            assert_int_equal(savekit_register_migration(next.kit, 1, do_nothing), SAVEKIT_OK);
        }
        if (savekit_check_schema(next.kit, path, NULL, NULL, &result)) {
            fail_msg("seed %lu: %s", (unsigned long)seed, result.message);
        }
        release_free(&first);
        release_free(&next);
        free(path);
    }
    free(draft);
}
