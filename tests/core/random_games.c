#include "core/random_games.h"

#include "support/walk.h"

static counted_heap zone;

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

/* Some games have none of docs/adopting.md's shapes, which can keep a load off its fastest paths.
 */
static unsigned shapes_for(uint64_t seed) {
    unsigned ruled_out_by_extras = seed % 5 == 2 ? DRAFT_NUMBERED : 0;
    return seed % 5 == 3 ? 0 : DRAFT_ALL_SHAPES & ~ruled_out_by_extras;
}

static release release_from(const table_draft *draft, uint64_t seed) {
    draft_tables *tables = draft_tables_make(draft);
    return (release){seed,
                     tables,
                     tables->root,
                     random_state_make(tables->root, seed, 0),
                     .has_globals = seed % 3 == 1,
                     .has_zone = seed % 4 >= 2};
}

release release_make_without(uint64_t seed, unsigned shapes) {
    static table_draft draft;
    random_source random = {seed};
    draft_make_with(&draft, &random, 1 + (size_t)(seed % 7), shapes_for(seed) & ~shapes);
    return release_from(&draft, seed);
}

release release_make(uint64_t seed) {
    return release_make_without(seed, 0);
}

random_state values_for(const release *game) {
    /* These have small structs, and between them each kind of long list: see test_drafts.c. */
    static const uint64_t long_seeds[] = {35, 189, 259, 315, 546};
    size_t size = game->seed % 100 == 7 ? 3000 : 30;
    for (size_t i = 0; i < COUNT_OF(long_seeds); i++) {
        size = game->seed == long_seeds[i] ? SIZE_FOR_LONG_LISTS : size;
    }
    return random_state_make(game->type, game->seed, size);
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
    draft_make_with(&first, &random, 1 + (size_t)(seed % 4), shapes_for(seed));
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

/* What a call takes for this state. With globals, they are the members of `root`: a call works on a
 * copy of them, and so has to mend each pointer to them. Do this before opening the kit. */
static void *address_for(release *game, const void *root) {
    static savekit_global variable;
    static const savekit_whole_table globals = {NULL, &variable, 1};
    if (!game->has_globals) {
        return (void *)root;
    }
    savekit_type *type = &game->tables->types[game->tables->count - 1];
    variable = (savekit_global){root, 0, type->size};
    type->whole = &globals;
    return type;
}

static savekit *open_release(release *game, int version, savekit_format format) {
    savekit_config config = test_config(game->type, version);
    config.format = format;
    config.uncompressed = game->seed % 3 != 0;
    config.new_game = game->new_game.root;
    config.limits = game->limits;
    if (game->has_zone) {
        /* A heap of its own finds a block that goes back to the wrong one. Only the kit's fails. */
        config.state_allocator = counted_allocator(game->seed % 2 ? &zone : &kit_heap);
        config.state_allocator.reallocate = NULL;
    }
    config.user = &game->captured;
    return savekit_open(&config, &result);
}

savekit_bytes save_release(release *game, const void *values, savekit_format format) {
    savekit_source source = savekit_source_(game->type, address_for(game, values));
    savekit *kit = open_release(game, 1, format);
    savekit_bytes bytes = {NULL, 0};
    if (kit && !savekit_encode(kit, source, &bytes, &result)) {
        char *copy = must_copy(bytes.data, bytes.size);
        savekit_free(kit, bytes.data);
        bytes.data = copy;
    }
    savekit_close(kit);
    expect(kit_heap.blocks + zone.blocks == 0, game, "saving", "memory leaked");
    return bytes;
}

static bool keep_struct(const void *old, void *now, savekit_context *context) {
    (void)old;
    (void)now;
    (void)context;
    return true;
}

static void register_step(const release *game, savekit *kit, savekit_step *step) {
    if (game->typed_step_from) {
        savekit_typed_step typed = {game->typed_step_from, game->type, keep_struct};
        savekit_register_typed_step(kit, 1, game->type, typed);
    } else {
        savekit_register_migration(kit, 1, step);
    }
}

/* Below each drafted bit-field is a bit that has no row. */
static void expect_unlisted_bits_kept(const release *game, const char *before, const char *after) {
    const savekit_field *rows = game->type->rows;
    for (const savekit_field *row = rows; row < rows + game->type->count; row++) {
        if (row->shape == SAVEKIT_SHAPE_BITS && !row_option(row, SAVEKIT_OPTION_WHEN)) {
            uint64_t changed = load_bytes(before + row->offset, row->size) ^
                               load_bytes(after + row->offset, row->size);
            expect(!(changed >> (row->companion.offset - 1) & 1), game, row->name,
                   "the bit beside it changed");
        }
    }
}

json_t *load_release(release *game, savekit_bytes bytes, int version, savekit_step *step) {
    random_state target = random_state_make(game->type, game->seed + 1, 0);
    savekit_target into = savekit_target_(game->type, address_for(game, target.root), false);
    char *before = must_copy(target.root, game->type->size);
    savekit *kit = open_release(game, version, SAVEKIT_JSON);
    if (kit && version > 1) {
        register_step(game, kit, step);
    }
    json_t *tree = NULL;
    if (kit) {
        savekit_status status = decode(kit, bytes, into);
        assert_int_equal(status, result.status);
    }
    if (result.status == SAVEKIT_OK) {
        tree = state_tree(game->type, target.root);
        expect_unlisted_bits_kept(game, before, target.root);
        savekit_release(kit, into);
    } else {
        expect(memcmp(before, target.root, game->type->size) == 0, game, "a failed load",
               "it changed its target");
    }
    free(before);
    random_state_free(&target);
    savekit_close(kit);
    expect(kit_heap.blocks + zone.blocks == 0, game, "loading", "memory leaked");
    return tree;
}
