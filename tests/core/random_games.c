#include "core/random_games.h"

void expect(bool holds, const release *game, const char *what, const char *detail) {
    if (!holds) {
        fail_msg("seed %lu: %s: %s", (unsigned long)game->seed, what, detail);
    }
}

void expect_same(const release *game, const json_t *left, const json_t *right, int ways,
                 const char *what) {
    difference found;
    expect(trees_equal(left, right, ways, &found), game, what, found.text);
}

static release release_from(const table_draft *draft, uint64_t seed) {
    draft_tables *tables = draft_tables_make(draft);
    return (release){seed, tables, tables->root, random_state_make(tables->root, seed, 0)};
}

release release_make(uint64_t seed) {
    static table_draft draft;
    random_source random = {seed};
    draft_make(&draft, &random, 1 + (size_t)(seed % 7));
    return release_from(&draft, seed);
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

const char *release_make_pair(uint64_t seed, release *old, release *changed) {
    static table_draft first;
    static table_draft second;
    random_source random = {seed};
    draft_make(&first, &random, 1 + (size_t)(seed % 4));
    second = first;
    const char *change = draft_change(&second, &random);
    for (size_t more = random_one_in(&random, 2) ? random_below(&random, 5) : 0; more; more--) {
        draft_change(&second, &random);
        change = "several changes";
    }
    omit_only_what_stays(&first, &second);
    *old = release_from(&first, seed);
    *changed = release_from(&second, seed);
    return change;
}

void release_free(release *game) {
    random_state_free(&game->new_game);
    free(game->tables);
}

static savekit *open_release(release *game, int version, savekit_format format) {
    savekit_config config = test_config(game->type, version);
    config.format = format;
    config.uncompressed = game->seed % 3 != 0;
    config.new_game = game->new_game.root;
    config.limits = game->limits;
    config.user = &game->captured;
    return savekit_open(&config, &result);
}

savekit_bytes save_release(release *game, const void *values, savekit_format format) {
    savekit *kit = open_release(game, 1, format);
    savekit_bytes bytes = {NULL, 0};
    if (kit && !savekit_encode(kit, savekit_source_(game->type, values), &bytes, &result)) {
        char *copy = must_copy(bytes.data, bytes.size);
        savekit_free(kit, bytes.data);
        bytes.data = copy;
    }
    savekit_close(kit);
    expect(kit_heap.blocks == 0, game, "saving", "memory leaked");
    return bytes;
}

json_t *load_release(release *game, savekit_bytes bytes, int version, savekit_step *step) {
    savekit *kit = open_release(game, version, SAVEKIT_JSON);
    if (kit && version > 1) {
        savekit_register_migration(kit, 1, step);
    }
    random_state target = random_state_make(game->type, game->seed + 1, 0);
    savekit_target into = savekit_target_(game->type, target.root, false);
    json_t *tree = NULL;
    if (kit) {
        load_without_effect(kit, bytes, into);
    }
    if (result.status == SAVEKIT_OK) {
        tree = state_tree(game->type, target.root);
        savekit_release(kit, into);
    }
    random_state_free(&target);
    savekit_close(kit);
    expect(kit_heap.blocks == 0, game, "loading", "memory leaked");
    return tree;
}
