/* Random tables and values. SAVEKIT_SEEDS sets how many; the highest seed is tried first. */
#include "core/harness.h"
#include "core/suites.h"
#include "support/draft.h"
#include "support/random_state.h"

static const savekit_format formats[] = {SAVEKIT_JSON, SAVEKIT_BINARY};

/* One release of a random game. */
typedef struct release {
    uint64_t seed;
    draft_tables *tables;
    const savekit_type *type;
    random_state new_game;
    json_t *captured;
} release;

static void expect(bool holds, const release *game, const char *what, const char *detail) {
    if (!holds) {
        fail_msg("seed %lu: %s: %s", (unsigned long)game->seed, what, detail);
    }
}

static release release_make(const table_draft *draft, uint64_t seed) {
    draft_tables *tables = draft_tables_make(draft);
    return (release){seed, tables, tables->root, random_state_make(tables->root, seed, 0), NULL};
}

static void release_free(release *game) {
    random_state_free(&game->new_game);
    free(game->tables);
}

static savekit *open_release(release *game, int version, savekit_format format) {
    savekit_config config = test_config(game->type, version);
    config.format = format;
    config.uncompressed = game->seed % 3 != 0;
    config.new_game = game->new_game.root;
    config.user = &game->captured;
    savekit *kit = savekit_open(&config, &result);
    expect(kit, game, "opening", result.message);
    return kit;
}

static savekit_bytes save_release(release *game, const void *values, savekit_format format) {
    savekit *kit = open_release(game, 1, format);
    savekit_bytes bytes;
    savekit_encode(kit, savekit_source_(game->type, values), &bytes, &result);
    expect(bytes.data, game, "saving", result.message);
    savekit_bytes copy = {must_copy(bytes.data, bytes.size), bytes.size};
    savekit_free(kit, bytes.data);
    savekit_close(kit);
    return copy;
}

/* The loaded state as a tree, or NULL with the reason in the result. */
static json_t *load_release(release *game, savekit_bytes bytes, int version, savekit_step *step) {
    savekit *kit = open_release(game, version, SAVEKIT_JSON);
    if (version > 1) {
        savekit_register_migration(kit, 1, step);
    }
    random_state target = random_state_make(game->type, game->seed + 1, 0);
    savekit_target into = savekit_target_(game->type, target.root, false);
    json_t *tree = NULL;
    load_without_effect(kit, bytes, into);
    if (result.status == SAVEKIT_OK) {
        tree = state_tree(game->type, target.root);
        savekit_release(kit, into);
    }
    random_state_free(&target);
    savekit_close(kit);
    expect(kit_heap.blocks == 0, game, "loading", "memory leaked");
    return tree;
}

static void expect_same(const release *game, const json_t *left, const json_t *right, int ways,
                        const char *what) {
    difference found;
    expect(trees_equal(left, right, ways, &found), game, what, found.text);
}

static void expect_load(release *game, savekit_bytes bytes, int version, savekit_step *step,
                        const json_t *expected, const char *what) {
    json_t *loaded = load_release(game, bytes, version, step);
    expect(loaded, game, what, result.message);
    expect_same(game, expected, loaded, TREE_ORDERED, what);
    json_decref(loaded);
}

/* Now and then, enough for several blocks. */
static random_state values_for(const release *game) {
    return random_state_make(game->type, game->seed, game->seed % 50 == 7 ? 3000 : 30);
}

static void check_round_trips(release *game) {
    random_state values = values_for(game);
    json_t *expected = state_tree(game->type, values.root);
    json_t *seen[2];
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        savekit_bytes bytes = save_release(game, values.root, formats[i]);
        expect_load(game, bytes, 1, NULL, expected, i ? "binary" : "JSON");
        expect_load(game, bytes, 2, capture_tree, expected, i ? "binary step" : "JSON step");
        seen[i] = game->captured;
        game->captured = NULL;
        free(bytes.data);
    }
    expect_same(game, seen[0], seen[1], TREE_ORDERED, "the steps' trees");
    json_object_del(expected, "areas");
    expect_same(game, expected, seen[0], TREE_SHARED_KEYS | TREE_BY_VALUE, "the step's tree");
    json_decref(seen[0]);
    json_decref(seen[1]);
    json_decref(expected);
    random_state_free(&values);
}

static void both_formats_round_trip_and_give_a_step_the_same_tree(void **state) {
    (void)state;
    table_draft *draft = must_allocate(1, sizeof *draft);
    for (uint64_t seed = random_seed_count(200); seed > 0; seed--) {
        random_source random = {seed};
        draft_make(draft, &random, 1 + (size_t)(seed % 7));
        release game = release_make(draft, seed);
        check_round_trips(&game);
        release_free(&game);
    }
    free(draft);
}

/* Returns whether the old save loaded. The JSON reader, with no step, is the reference. */
static bool check_evolution(release *old, release *changed, const char *change) {
    random_state values = values_for(old);
    savekit_bytes saves[] = {save_release(old, values.root, SAVEKIT_JSON),
                             save_release(old, values.root, SAVEKIT_BINARY)};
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

static bool is_still_omitted(const draft_row *old, const draft_type *changed) {
    for (const draft_row *row = changed->rows; row < changed->rows + changed->count; row++) {
        if (strcmp(row->key.text, old->key.text) == 0 && row->variants == old->variants) {
            return row->omit_empty && row->kind == old->kind && row->shape == old->shape;
        }
    }
    return false;
}

/* JSON holds no trace of an empty value that it omitted, and binary does. So the formats can only
 * agree about such a field while it stays as it was. */
static void omit_only_what_stays(table_draft *old, const table_draft *changed) {
    for (size_t i = 0; i < old->count; i++) {
        for (size_t j = 0; j < DRAFT_ROWS_MAX; j++) {
            draft_row *row = &old->types[i].rows[j];
            row->omit_empty = row->omit_empty && is_still_omitted(row, &changed->types[i]);
        }
    }
}

static void after_any_change_both_formats_load_alike(void **state) {
    (void)state;
    table_draft *draft = must_allocate(2, sizeof *draft);
    uint64_t seeds = random_seed_count(400);
    uint64_t loaded = 0;
    for (uint64_t seed = seeds; seed > 0; seed--) {
        random_source random = {seed};
        draft_make(draft, &random, 1 + (size_t)(seed % 4));
        draft[1] = draft[0];
        const char *change = draft_change(draft, &random);
        for (size_t more = random_below(&random, 2) * random_below(&random, 5); more; more--) {
            draft_change(draft, &random);
            change = "several changes";
        }
        omit_only_what_stays(&draft[1], draft);
        release old = release_make(&draft[1], seed);
        release changed = release_make(draft, seed);
        loaded += check_evolution(&old, &changed, change);
        release_free(&old);
        release_free(&changed);
    }
    assert_in_range(loaded, seeds / 2, seeds - seeds / 20);
    free(draft);
}

int run_property_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(both_formats_round_trip_and_give_a_step_the_same_tree),
        TEST(after_any_change_both_formats_load_alike),
    };
    return cmocka_run_group_tests_name("property", tests, NULL, NULL);
}
