#include "fuzz/games.h"

#include "fixtures/world.h"
#include "support/allocator.h"
#include "support/draft.h"
#include "support/walk.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MEMORY_LIMIT = 1 << 20,
    /* Besides the state, a load can hold values as the file has them, their JSON and a tree. */
    MOST_BYTES = 16 * MEMORY_LIMIT,
    MOST_SECONDS = 2,
    /* Games from here on have the shapes of docs/adopting.md. */
    FIRST_ADOPTING_GAME = 8
};

static fuzz_game games[GAME_COUNT];
static counted_heap heap;

savekit_config fuzz_config(const savekit_type *type, int version) {
    savekit_config config = savekit_config_(type, version, NULL);
    /* The count is high, so that only the budget stands between a long name and a long wait. */
    config.limits = (savekit_limits){.memory = MEMORY_LIMIT, .count = 100000, .depth = 40};
    config.work_limit = MEMORY_LIMIT;
    config.allocator = counted_allocator(&heap);
    return config;
}

cost_meter start_meter(void) {
    heap.peak = heap.bytes;
    return (cost_meter){clock(), heap.bytes};
}

void demand_modest_cost(cost_meter meter) {
    demand(clock() - meter.started < MOST_SECONDS * CLOCKS_PER_SEC, "the time is modest", "");
    demand(heap.peak - meter.bytes <= MOST_BYTES, "the memory is modest", "");
}

void demand(bool holds, const char *claim, const char *detail) {
    if (!holds) {
        (void)fprintf(stderr, "expected that %s: %s\n", claim, detail);
        abort();
    }
}

void demand_same(const json_t *left, const json_t *right, const char *claim) {
    difference found;
    demand(trees_equal(left, right, TREE_ORDERED, &found), claim, found.text);
}

void demand_sound_result(const savekit_result *result) {
    const char *message = result->message;
    if (result->status == SAVEKIT_OK) {
        return;
    }
    bool blames_file = result->status >= SAVEKIT_DAMAGED && result->status <= SAVEKIT_TOO_BIG;
    /* A table with another count of rows is that of a level that the game has not set up. */
    bool is_other_level =
        result->status == SAVEKIT_MISUSE && strstr(message, "set up the save's level first");
    demand((blames_file || is_other_level) && *message, "the file is blamed", message);
    for (const char *at = message; *at; at++) {
        demand((unsigned char)*at >= ' ' && *at != 0x7F, "the message is printable", message);
    }
    json_t *text = json_string(message);
    demand(text, "the message is UTF-8", message);
    json_decref(text);
}

static void make_tables(fuzz_game *game, uint64_t seed) {
    game->types[0] = game->types[1] = savekit_type_World();
    if (seed) {
        static table_draft draft;
        random_source random = {seed};
        unsigned ruled_out_by_extras = seed % 4 ? 0 : DRAFT_NUMBERED;
        draft_make_with(&draft, &random, 2 + seed % 3,
                        seed < FIRST_ADOPTING_GAME ? 0 : DRAFT_ALL_SHAPES & ~ruled_out_by_extras);
        game->types[0] = draft_tables_make(&draft)->root;
        game->has_way_home = draft_has_way_home(&draft);
        for (int i = 0; i < 3; i++) {
            draft_change(&draft, &random);
        }
        game->types[1] = draft_tables_make(&draft)->root;
        game->has_way_home |= draft_has_way_home(&draft);
    }
    for (int i = 0; i < 2; i++) {
        game->new_games[i] = random_state_make(game->types[i], seed, 0);
    }
}

static bool keep_tree(json_t *tree, void *user, savekit_result *result) {
    (void)tree;
    (void)user;
    (void)result;
    return true;
}

static bool keep_struct(const void *old, void *now, savekit_context *context) {
    (void)old;
    (void)now;
    (void)context;
    return true;
}

/* The root's last list of records that kept its key. */
static const char *list_to_migrate(const savekit_type *root) {
    const char *key = NULL;
    for (size_t i = 0; i < root->count; i++) {
        const savekit_field *row = (const savekit_field *)root->rows + i;
        if (row->kind == SAVEKIT_KIND_TYPE && !row_option(row, SAVEKIT_OPTION_WAS) &&
            (row->shape == SAVEKIT_SHAPE_HEAP || row_is_map(row))) {
            key = row_key(row);
        }
    }
    return key;
}

static savekit *open_kit(const fuzz_game *game, kit_role role) {
    int second = role >= SECOND_JSON;
    savekit_config config = fuzz_config(game->types[second], 1 + second);
    config.format = role == FIRST_BINARY || role == SECOND_BINARY ? SAVEKIT_BINARY : SAVEKIT_JSON;
    config.uncompressed = true;
    config.new_game = game->new_games[second].root;
    savekit_result result;
    savekit *kit = world_open(&config, &result);
    demand(kit, "the tables open", result.message);
    const char *list = list_to_migrate(config.type);
    if (role == SECOND_LIST_STEP && list) {
        savekit_register_list_migration(kit, 1, list, keep_tree);
    } else if (role == SECOND_TYPED_STEP && !game->has_way_home) {
        savekit_typed_step step = {
            .old_type = game->types[0], .new_type = config.type, .run = keep_struct};
        savekit_register_typed_step(kit, 1, config.type, step);
    } else if (second) {
        savekit_register_migration(kit, 1, role == SECOND_WHOLE_STEP ? keep_tree : NULL);
    }
    /* The first load of a version leaves its nodes with the kit, whatever the file. */
    static const char refused[] = "{\"version\": 1, ]";
    char *unused = must_allocate(1, config.type->size);
    savekit_decode(kit, refused, strlen(refused), savekit_target_(config.type, unused, false),
                   NULL);
    free(unused);
    return kit;
}

fuzz_game *pick_game(uint8_t choice) {
    fuzz_game *game = &games[choice % GAME_COUNT];
    if (!game->types[0]) {
        make_tables(game, choice % GAME_COUNT);
    }
    /* A kit keeps all the constant text that it loads, until it closes. */
    if (game->uses++ % 1000 == 0) {
        for (kit_role role = 0; role < ROLE_COUNT; role++) {
            savekit_close(game->kits[role]);
            game->kits[role] = open_kit(game, role);
        }
    }
    return game;
}

static bool is_games_own(const savekit_field *row) {
    return row->shape == SAVEKIT_SHAPE_TABLE || row->shape == SAVEKIT_SHAPE_GAMES_POOL;
}

/* A state to load into: zeros, but for the game's own tables and pools. */
static char *make_target(const savekit_type *type, const char *new_game) {
    char *root = must_allocate(1, type->size);
    for (size_t i = 0; i < type->count; i++) {
        const savekit_field *row = (const savekit_field *)type->rows + i;
        if (is_games_own(row)) {
            savekit_companion members[] = {count_member(row),
                                           option_member(row, SAVEKIT_OPTION_CAPACITY)};
            store_pointer(root + row->offset, must_copy(load_pointer(new_game + row->offset),
                                                        games_room(row) * row->element_size));
            for (size_t j = 0; j < COUNT_OF(members); j++) {
                memcpy(root + members[j].offset, new_game + members[j].offset, members[j].size);
            }
        }
    }
    return root;
}

static void free_target(const savekit_type *type, char *root) {
    for (size_t i = 0; i < type->count; i++) {
        const savekit_field *row = (const savekit_field *)type->rows + i;
        if (is_games_own(row)) {
            free(load_pointer(root + row->offset));
        }
    }
    free(root);
}

static json_t *load(fuzz_game *game, kit_role role, savekit_bytes save, savekit_bytes *resaved,
                    savekit_result *result) {
    int second = role >= SECOND_JSON;
    const savekit_type *type = game->types[second];
    char *root = make_target(type, game->new_games[second].root);
    char *before = must_copy(root, type->size);
    savekit_target target = savekit_target_(type, root, false);
    json_t *tree = NULL;
    cost_meter meter = start_meter();
    savekit_status status = savekit_decode(game->kits[role], save.data, save.size, target, result);
    demand_modest_cost(meter);
    if (status == SAVEKIT_OK) {
        tree = state_tree(type, root);
        for (int i = 0; resaved && i < 2; i++) {
            savekit_encode(game->kits[2 * second + i], savekit_source_(type, root), &resaved[i],
                           result);
            demand(resaved[i].data, "what loads also saves", result->message);
        }
        savekit_release(game->kits[role], target);
    } else {
        demand_sound_result(result);
        demand(memcmp(before, root, type->size) == 0, "a failed load changes nothing", "");
        demand(heap.bytes <= meter.bytes, "a failed load keeps no memory", result->message);
    }
    free(before);
    free_target(type, root);
    return tree;
}

json_t *load_tree(fuzz_game *game, kit_role role, savekit_bytes save, savekit_result *result) {
    return load(game, role, save, NULL, result);
}

json_t *load_and_resave(fuzz_game *game, kit_role role, savekit_bytes save,
                        savekit_bytes *resaved) {
    savekit_bytes again[2] = {{NULL, 0}, {NULL, 0}};
    savekit_result result;
    json_t *tree = load(game, role, save, again, &result);
    for (int i = 0; tree && i < 2; i++) {
        json_t *reloaded =
            load_tree(game, role >= SECOND_JSON ? SECOND_JSON : FIRST_JSON, again[i], &result);
        demand(reloaded, "what saves also loads", result.message);
        demand_same(tree, reloaded, i ? "binary round-trips" : "JSON round-trips");
        json_decref(reloaded);
        if (resaved) {
            resaved[i] = again[i];
        } else {
            savekit_free(game->kits[role], again[i].data);
        }
    }
    return tree;
}
