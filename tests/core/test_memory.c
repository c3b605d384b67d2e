/* Each allocation fails in turn, once and then for good: the kit's, which a static zstd's go
 * through, and jansson's. The call must give NO_MEMORY or succeed in full, and leave nothing
 * behind. */
#include "core/harness.h"
#include "core/suites.h"
#include "fixtures/world.h"

typedef struct attempt {
    savekit *kit;
    savekit_bytes save;
    Game *known;
    Game game;
} attempt;

/* Runs one call between arm() and disarm(), and checks what it did. */
typedef void operation(attempt *with);

static counted_heap *failing;
static size_t nth;
static bool for_good;

static void arm(void) {
    failing->fail_at = failing->requests + nth;
    failing->keep_failing = for_good;
}

/* Returns whether the call succeeded. */
static bool disarm(void) {
    failing->fail_at = 0;
    if (result.status != SAVEKIT_OK && (result.status != SAVEKIT_NO_MEMORY || !failing->refusals)) {
        fail_msg("allocation %u: %s: %s", (unsigned)nth, savekit_status_name(result.status),
                 result.message);
    }
    return result.status == SAVEKIT_OK;
}

static void assert_known(attempt *with) {
    difference found;
    if (!world_is_known(with->kit, &with->game.world, &found)) {
        fail_msg("allocation %u: %s", (unsigned)nth, found.text);
    }
}

static savekit *open_version(int version) {
    savekit_config config = world_config(test_format);
    config.version = version;
    config.allocator = counted_allocator(&kit_heap);
    return world_open(&config, &result);
}

static void fail_each(counted_heap *heap, operation *run, int version, savekit_step *step) {
    savekit *old = open_world(false);
    attempt with = {.known = known_game_make(old, &result)};
    with.save = encode(old, SAVEKIT_FROM(World, &with.known->world));
    failing = heap;
    for (int pass = 0; pass < 2; pass++) {
        for_good = pass;
        for (nth = 1, heap->refusals = 1; heap->refusals; nth++) {
            size_t blocks = kit_heap.blocks + jansson_heap.blocks;
            heap->refusals = 0;
            /* A kit keeps buffers between calls, so only a new one makes every allocation. */
            with.kit = open_version(version);
            if (version == 2) {
                savekit_register_migration(with.kit, 1, step);
            } else if (version == 3) {
                savekit_register_list_migration(with.kit, 1, "items", step);
                savekit_register_list_migration(with.kit, 2, "quests", step);
            }
            game_start(&with.game);
            run(&with);
            savekit_release(with.kit, SAVEKIT_INTO(World, &with.game.world));
            savekit_close(with.kit);
            assert_int_equal(kit_heap.blocks + jansson_heap.blocks, blocks);
        }
        assert_true(nth > 2);
    }
    known_game_free(old, with.known);
}

static void try_opening(attempt *with) {
    arm();
    savekit *kit = open_version(2);
    if (kit && savekit_register_list_migration(kit, 1, "items", keep_tree) != SAVEKIT_OK) {
        decode(kit, with->save, SAVEKIT_INTO(World, &with->game.world));
    }
    disarm();
    savekit_close(kit);
}

static void try_saving(attempt *with) {
    savekit_bytes bytes;
    arm();
    savekit_encode(with->kit, SAVEKIT_FROM(World, &with->known->world), &bytes, &result);
    if (disarm()) {
        assert_loads(with->kit, bytes, SAVEKIT_INTO(World, &with->game.world));
        assert_known(with);
    }
    savekit_free(with->kit, bytes.data);
}

static void try_loading(attempt *with) {
    Game before = with->game;
    arm();
    decode(with->kit, with->save, SAVEKIT_REPLACE(World, &with->game.world));
    if (disarm()) {
        assert_known(with);
    } else {
        assert_memory_equal(&before, &with->game, sizeof before);
    }
}

static void try_starting(attempt *with) {
    arm();
    savekit_init(with->kit, SAVEKIT_INTO(World, &with->game.world), &result);
    assert_string_equal(with->game.world.title, disarm() ? "New game" : "");
}

static void try_importing(attempt *with) {
    savekit_bytes text = json_text("{'motto': 'Go', 'items': [{'kind': 'scroll', 'value': 'x'}], "
                                   "'oddities': [NaN, 1.5, 2, 3, 4, 5], 'mod': [true, null]}");
    arm();
    json_t *tree = savekit_parse(with->kit, text.data, text.size, &result);
    if (tree) {
        savekit_import(with->kit, tree, 1, SAVEKIT_INTO(World, &with->game.world), &result);
    }
    if (disarm()) {
        assert_string_equal(with->game.world.motto, "Go");
        assert_string_equal(with->game.world.items[0].as.words, "x");
        assert_contains(with->game.world.extras, "true");
    }
    json_decref(tree);
}

static bool shuffle_about(json_t *save, void *user, savekit_result *outcome) {
    (void)user;
    return savekit_move(save, "motto", "a.b.motto", outcome) &&
           savekit_set_default(save, "a.c.d", json_integer(1), outcome) &&
           savekit_move(save, "a.b.motto", "motto", outcome) && savekit_remove(save, "a", outcome);
}

/* Whichever call fails, the set must still hold every area, under one name or the other. */
static void try_travelling(attempt *with) {
    savekit *kit = with->kit;
    savekit_areas *areas = &with->game.world.areas;
    Level level = {0};
    assert_loads(kit, with->save, SAVEKIT_INTO(World, &with->game.world));
    arm();
    bool renamed =
        !savekit_area_enter(kit, areas, "town", SAVEKIT_REPLACE(Level, &level), &result) &&
        !savekit_area_enter(kit, areas, "cave", SAVEKIT_REPLACE(Level, &level), &result) &&
        !savekit_area_put(kit, areas, "copy", SAVEKIT_FROM(Level, &level), &result) &&
        !savekit_area_rename(kit, areas, "cave", "cavern", &result);
    if (renamed && savekit_area_enter(kit, areas, "new", SAVEKIT_REPLACE(Level, &level), &result) ==
                       SAVEKIT_EMPTY) {
        save_without_effect(kit, SAVEKIT_FROM(World, &with->game.world));
    }
    disarm();
    assert_ok(savekit_area_leave(kit, areas, &result), &result);
    savekit_area_remove(kit, areas, "copy", NULL);
    savekit_area_remove(kit, areas, "new", NULL);
    assert_int_equal(savekit_area_rename(kit, areas, "cavern", "cave", NULL),
                     renamed ? SAVEKIT_OK : SAVEKIT_EMPTY);
    assert_known(with);
    savekit_release(kit, SAVEKIT_INTO(Level, &level));
}

static void opening_and_starting(void **state) {
    (void)state;
    fail_each(&kit_heap, try_opening, 1, NULL);
    fail_each(&kit_heap, try_starting, 1, NULL);
}

static void saving(void **state) {
    (void)state;
    fail_each(&kit_heap, try_saving, 1, NULL);
}

static void loading(void **state) {
    (void)state;
    fail_each(&kit_heap, try_loading, 1, NULL);
}

static void migrating(void **state) {
    (void)state;
    fail_each(&kit_heap, try_loading, 2, shuffle_about);
    fail_each(&jansson_heap, try_loading, 2, shuffle_about);
    fail_each(&kit_heap, try_loading, 3, keep_tree);
    fail_each(&jansson_heap, try_loading, 3, keep_tree);
}

static void importing(void **state) {
    (void)state;
    fail_each(&kit_heap, try_importing, 2, shuffle_about);
    fail_each(&jansson_heap, try_importing, 2, shuffle_about);
}

static void travelling(void **state) {
    (void)state;
    fail_each(&kit_heap, try_travelling, 1, NULL);
}

int run_memory_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(opening_and_starting),   TEST_BOTH_FORMATS(saving), TEST_BOTH_FORMATS(loading),
        TEST_BOTH_FORMATS(migrating), TEST(importing),           TEST_BOTH_FORMATS(travelling),
    };
    return cmocka_run_group_tests_name("memory", tests, NULL, NULL);
}
