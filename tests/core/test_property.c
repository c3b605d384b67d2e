/* Random tables and values. SAVEKIT_SEEDS sets how many; the highest seed is tried first. */
#include "core/random_games.h"
#include "core/suites.h"

static const savekit_format formats[] = {SAVEKIT_JSON, SAVEKIT_BINARY};

static savekit_bytes must_save(release *game, const void *values, savekit_format format) {
    savekit_bytes bytes = save_release(game, values, format);
    expect(bytes.data, game, "saving", result.message);
    return bytes;
}

static void expect_load(release *game, savekit_bytes bytes, int version, savekit_step *step,
                        const json_t *expected, const char *what) {
    json_t *loaded = load_release(game, bytes, version, step);
    expect(loaded, game, what, result.message);
    expect_same(game, expected, loaded, TREE_ORDERED, what);
    json_decref(loaded);
}

static void check_round_trips(release *game) {
    random_state values = values_for(game);
    json_t *expected = state_tree(game->type, values.root);
    json_t *seen[2];
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        savekit_bytes bytes = must_save(game, values.root, formats[i]);
        expect_load(game, bytes, 1, NULL, expected, i ? "binary" : "JSON");
        expect_load(game, bytes, 2, capture_tree, expected, i ? "binary step" : "JSON step");
        seen[i] = game->captured;
        game->captured = NULL;
        if (!draft_has_way_home(&game->tables->draft)) {
            game->typed_step_from = game->type;
            expect_load(game, bytes, 2, NULL, expected,
                        i ? "binary typed step" : "JSON typed step");
            game->typed_step_from = NULL;
        }
        free(bytes.data);
    }
    expect_same(game, seen[0], seen[1], TREE_ORDERED, "the steps' trees");
    json_object_del(expected, "areas");
    expect_same(game, expected, seen[0],
                TREE_SHARED_KEYS | TREE_BY_VALUE | (game->tables->draft.shapes ? TREE_NUMBERED : 0),
                "the step's tree");
    json_decref(seen[0]);
    json_decref(seen[1]);
    json_decref(expected);
    random_state_free(&values);
}

static void both_formats_round_trip_and_give_a_step_the_same_tree(void **state) {
    (void)state;
    for (uint64_t seed = random_seed_count(ROUND_TRIP_SEEDS); seed > 0; seed--) {
        release game = release_make(seed);
        check_round_trips(&game);
        release_free(&game);
    }
}

/* Returns whether the old save loaded. The JSON reader, with no step, is the reference. */
static bool check_evolution(release *old, release *changed, const char *change) {
    random_state values = values_for(old);
    savekit_bytes saves[] = {must_save(old, values.root, SAVEKIT_JSON),
                             must_save(old, values.root, SAVEKIT_BINARY)};
    json_t *expected = load_release(changed, saves[0], 2, NULL);
    savekit_result reference = result;
    for (size_t way = 1; way < 4; way++) {
        static const char *const ways[] = {"JSON", "binary", "JSON step", "binary step"};
        json_t *loaded = load_release(changed, saves[way % 2], 2, way / 2 ? keep_tree : NULL);
        char *what = must_format("%s: JSON gave <%s>, %s", change, reference.message, ways[way]);
        expect(!expected == !loaded, changed, what, result.message);
        if (loaded) {
            expect_same(changed, expected, loaded, TREE_ORDERED, what);
        }
        free(what);
        json_decref(loaded);
    }
    json_decref(expected);
    free(saves[0].data);
    free(saves[1].data);
    random_state_free(&values);
    return reference.status == SAVEKIT_OK;
}

static void after_any_change_both_formats_load_alike(void **state) {
    (void)state;
    uint64_t seeds = random_seed_count(400);
    uint64_t loaded = 0;
    for (uint64_t seed = seeds; seed > 0; seed--) {
        release old;
        release changed;
        const char *change = release_make_pair(seed, &old, &changed);
        loaded += check_evolution(&old, &changed, change);
        release_free(&old);
        release_free(&changed);
    }
    assert_in_range(loaded, seeds / 2, seeds - seeds / 20);
}

/* Finds by bisection the least of one limit under which the values save. */
static void tighten(release *game, const void *values, bool is_depth) {
    uint32_t low = 0;
    uint32_t high = is_depth ? 64 : 1 << 18;
    for (uint32_t tried = high; low < high; tried = (low + high + 1) / 2) {
        game->limits =
            is_depth ? (savekit_limits){.depth = tried} : (savekit_limits){.memory = tried};
        savekit_bytes bytes = save_release(game, values, test_format);
        expect(bytes.data || strstr(result.message, "limits."), game, "saving", result.message);
        free(bytes.data);
        if (bytes.data && tried == low + 1) {
            return;
        }
        *(bytes.data ? &high : &low) = tried;
    }
    expect(false, game, "saving", result.message);
}

static void whatever_saves_within_a_limit_loads_within_it(void **state) {
    (void)state;
    for (uint64_t seed = random_seed_count(60); seed > 0; seed--) {
        /* A binary list that may skip can go by way of values, which have the limit to themselves
         * and may need more of it than the state does. */
        release game = release_make_without(seed, DRAFT_SKIPPING);
        random_state values = random_state_make(game.type, seed, 10);
        json_t *expected = state_tree(game.type, values.root);
        for (int is_depth = 0; is_depth < 2; is_depth++) {
            tighten(&game, values.root, is_depth);
            savekit_bytes bytes = must_save(&game, values.root, test_format);
            expect_load(&game, bytes, 1, NULL, expected, "at the limit");
            free(bytes.data);
        }
        json_decref(expected);
        random_state_free(&values);
        release_free(&game);
    }
}

/* A call that gets by without the allocation must give the same save or state. */
static void check_each_allocation(release *old, release *changed) {
    random_state values = random_state_make(old->type, old->seed, 8);
    savekit_bytes save = must_save(old, values.root, test_format);
    savekit_step *step = old->seed % 2 ? keep_tree : NULL;
    json_t *expected = load_release(changed, save, 2, step);
    for (size_t nth = 1, refusals = 1; refusals; nth++) {
        kit_heap = (counted_heap){.fail_at = nth};
        savekit_bytes bytes = save_release(old, values.root, test_format);
        expect(bytes.data ? bytes.size == save.size : result.status == SAVEKIT_NO_MEMORY, old,
               "saving", result.message);
        free(bytes.data);
        refusals = kit_heap.refusals;

        kit_heap = (counted_heap){.fail_at = nth};
        json_t *loaded = load_release(changed, save, 2, step);
        if (loaded) {
            expect_same(changed, expected, loaded, TREE_ORDERED, "loading");
        }
        expect(loaded || !expected || result.status == SAVEKIT_NO_MEMORY, changed, "loading",
               result.message);
        json_decref(loaded);
        refusals += kit_heap.refusals;
    }
    kit_heap.fail_at = 0;
    json_decref(expected);
    free(save.data);
    random_state_free(&values);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    for (uint64_t seed = random_seed_count(25); seed > 0; seed--) {
        release old;
        release changed;
        release_make_pair(seed, &old, &changed);
        check_each_allocation(&old, &changed);
        release_free(&old);
        release_free(&changed);
    }
}

int run_property_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(both_formats_round_trip_and_give_a_step_the_same_tree),
        TEST(after_any_change_both_formats_load_alike),
        TEST_BOTH_FORMATS(whatever_saves_within_a_limit_loads_within_it),
        TEST_BOTH_FORMATS(any_allocation_may_fail),
    };
    return cmocka_run_group_tests_name("property", tests, NULL, NULL);
}
