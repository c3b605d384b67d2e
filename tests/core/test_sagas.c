/* Random histories whose steps change values, against the model in saga.h. */
#include "core/saga.h"
#include "core/suites.h"

#include <inttypes.h>

static savekit *open_edition(saga *game, int version) {
    savekit_config config = test_config(game->released[version]->types[0], version);
    config.user = game;
    savekit *kit = savekit_open(&config, &result);
    assert_ok(result.status, &result);
    return kit;
}

static savekit_bytes save_edition(saga *game, int version, const saga_record *root) {
    const saga_edition *edition = game->released[version];
    savekit *kit = open_edition(game, version);
    savekit_source state = {edition->types[0], saga_make_state(game, edition, root)};
    savekit_bytes bytes;
    assert_ok(savekit_encode(kit, state, &bytes, &result), &result);
    savekit_bytes copy = {memcpy(saga_take(game, 1, bytes.size), bytes.data, bytes.size),
                          bytes.size};
    savekit_free(kit, bytes.data);
    savekit_close(kit);
    return copy;
}

static void print_changes(const saga *game) {
    for (int i = 0; i < game->change_count; i++) {
        const saga_change *change = &game->changes[i];
        print_message("from %d: way %d on type %d: %s, %s\n", change->from, change->way,
                      change->type, change->old_path, change->new_path);
    }
}

/* With `failing`, each allocation of the load fails in turn first. */
static bool upgrades_rightly(saga *game, savekit *kit, int version, bool failing) {
    const saga_edition *today = game->released[SAGA_VERSIONS];
    saga_record *model = saga_play(game, version);
    savekit_bytes save = save_edition(game, version, model);
    savekit_target state = {today->types[0], saga_take(game, 1, today->types[0]->size), true};
    for (int i = 0; failing && i < 2; i++) {
        counted_heap *heap = i ? &jansson_heap : &kit_heap;
        for (size_t request = 1, refusals = SIZE_MAX; refusals != heap->refusals;
             request += 1 + request / 16) {
            refusals = heap->refusals;
            heap->fail_at = heap->requests + request;
            savekit_status status = decode(kit, save, state);
            assert_true(status == SAVEKIT_OK || status == SAVEKIT_NO_MEMORY);
        }
        heap->fail_at = 0;
    }
    saga_upgrade(game, model, version);
    difference found = {""};
    bool right = decode(kit, save, state) == SAVEKIT_OK &&
                 states_equal(state.type, saga_make_state(game, today, model), state.data, &found);
    if (!right) {
        print_changes(game);
        print_error("from version %d: %s%s\n", version, result.message, found.text);
    }
    savekit_release(kit, state);
    return right;
}

static void check_sagas(uint64_t count, bool failing) {
    size_t ways[SAGA_TYPED + 1] = {0};
    for (uint64_t seed = 1; seed <= count; seed++) {
        saga *game = saga_make(seed);
        savekit *kit = open_edition(game, SAGA_VERSIONS);
        saga_register(game, kit);
        for (int i = 0; i < SAGA_VERSIONS; i++) {
            /* In either order, since what one version needs is kept for the next. */
            if (!upgrades_rightly(game, kit, seed % 2 ? 1 + i : SAGA_VERSIONS - i, failing)) {
                fail_msg("seed %" PRIu64, seed);
            }
        }
        for (int i = 0; i < game->change_count; i++) {
            ways[game->changes[i].way]++;
        }
        savekit_close(kit);
        saga_free(game);
    }
    for (size_t i = 0; !failing && i < COUNT_OF(ways); i++) {
        assert_true(ways[i] > 0);
    }
}

static void every_version_upgrades_as_the_model_does(void **state) {
    (void)state;
    check_sagas(random_seed_count(150), false);
}

static void any_allocation_of_an_upgrade_may_fail(void **state) {
    (void)state;
    check_sagas(random_seed_count(150) / 30, true);
}

int run_saga_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(every_version_upgrades_as_the_model_does),
        TEST_BOTH_FORMATS(any_allocation_of_an_upgrade_may_fail),
    };
    return cmocka_run_group_tests_name("sagas", tests, NULL, NULL);
}
