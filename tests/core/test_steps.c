/* What a step sees and where it runs, in the cases that a random saga does not draw. */
#include "core/harness.h"
#include "core/suites.h"

typedef enum Ore { WOOD, IRON } Ore, Ore1;
typedef unsigned Marks, Marks1;

typedef struct Heap {
    Ore ore;
    int amount;
} Heap, Heap1;

typedef struct Loot {
    Ore ore;
    union {
        int logs;
        Ore alloy;
    } as;
} Loot, Loot1;

typedef struct Mine {
    Heap heaps[2];
    int heap_count;
    Loot loot[2];
    Marks marks;
} Mine, Mine1;

typedef struct Imp {
    int hp;
} Imp;

typedef struct Cave {
    char name[8];
    Imp imps[2];
    int imp_count;
} Cave;

typedef struct Maze {
    int gold;
    Cave caves[2];
    int cave_count;
    Imp grid[2][2], pet;
} Maze;

typedef struct Purse {
    int health, coins;
} Purse;

typedef struct Squire {
    int level;
    Purse purse;
    Imp *imps;
    int imp_count;
    savekit_areas areas;
    char *extras;
} Squire;

typedef struct Branch {
    int hp;
    struct Branch *twigs;
    int twig_count;
} Branch;

typedef struct Gate {
    int id, keys, coins;
} Gate, Gate1;

typedef struct Keep {
    Gate *gates;
    int gate_count;
} Keep, Keep1;

/* clang-format off */
static SAVEKIT_ENUM(Ore1) SAVEKIT_NAME(WOOD, "timber"), SAVEKIT_NAME(IRON, "iron"), SAVEKIT_END
static SAVEKIT_FLAGS(Marks1) SAVEKIT_NAME(1, "damp"), SAVEKIT_NAME(2, "old"), SAVEKIT_END
static SAVEKIT_TUPLE(Heap1) SAVEKIT_FIELD_OF(ore, Ore1), SAVEKIT_FIELD(amount), SAVEKIT_END
static SAVEKIT_STRUCT(Loot1)
    SAVEKIT_FIELD_OF(ore, Ore1),
    SAVEKIT_FIELD(as.logs, SAVEKIT_WHEN(ore, WOOD), SAVEKIT_KEY("with")),
    SAVEKIT_FIELD_OF(as.alloy, Ore1, SAVEKIT_WHEN(ore, IRON), SAVEKIT_KEY("with")),
SAVEKIT_END
static SAVEKIT_STRUCT(Mine1)
    SAVEKIT_MAP_OF(heaps, heap_count, Heap1), SAVEKIT_ARRAY_OF(loot, Loot1), SAVEKIT_FIELD_OF(marks, Marks1),
SAVEKIT_END

static SAVEKIT_ENUM(Ore)
    SAVEKIT_NAME(WOOD, "wood"), SAVEKIT_NAME_WAS(WOOD, "timber", 1), SAVEKIT_NAME(IRON, "iron"),
SAVEKIT_END
static SAVEKIT_FLAGS(Marks) SAVEKIT_NAME(1, "wet"), SAVEKIT_NAME_WAS(1, "damp", 1), SAVEKIT_END
static SAVEKIT_TUPLE(Heap) SAVEKIT_FIELD_OF(ore, Ore), SAVEKIT_FIELD(amount), SAVEKIT_END
static SAVEKIT_STRUCT(Loot)
    SAVEKIT_FIELD_OF(ore, Ore),
    SAVEKIT_FIELD(as.logs, SAVEKIT_WHEN(ore, WOOD), SAVEKIT_KEY("with")),
    SAVEKIT_FIELD_OF(as.alloy, Ore, SAVEKIT_WHEN(ore, IRON), SAVEKIT_KEY("with")),
SAVEKIT_END
static SAVEKIT_STRUCT(Mine)
    SAVEKIT_MAP_OF(heaps, heap_count, Heap), SAVEKIT_ARRAY_OF(loot, Loot), SAVEKIT_FIELD_OF(marks, Marks),
SAVEKIT_END

static SAVEKIT_STRUCT(Imp) SAVEKIT_FIELD(hp), SAVEKIT_END
static SAVEKIT_STRUCT(Cave) SAVEKIT_FIELD(name), SAVEKIT_LIST_OF(imps, imp_count, Imp), SAVEKIT_END
static SAVEKIT_STRUCT(Maze)
    SAVEKIT_FIELD(gold, SAVEKIT_SUMMARY), SAVEKIT_MAP_OF(caves, cave_count, Cave),
    SAVEKIT_GRID_OF(grid, 2, Imp), SAVEKIT_FIELD_OF(pet, Imp), SAVEKIT_DROPPED("bats"),
SAVEKIT_END

static SAVEKIT_STRUCT(Purse) SAVEKIT_FIELD(health, SAVEKIT_WAS("hp", 1)), SAVEKIT_FIELD(coins), SAVEKIT_END
static SAVEKIT_STRUCT(Squire)
    SAVEKIT_FIELD(level, SAVEKIT_SUMMARY, SAVEKIT_DEFAULT(3)), SAVEKIT_FIELD_OF(purse, Purse),
    SAVEKIT_LIST_OF(imps, imp_count, Imp), SAVEKIT_AREAS(areas), SAVEKIT_EXTRAS(extras),
SAVEKIT_END

SAVEKIT_DECLARE(Branch);
SAVEKIT_STRUCT(Branch) SAVEKIT_FIELD(hp), SAVEKIT_LIST_OF(twigs, twig_count, Branch), SAVEKIT_END

static SAVEKIT_STRUCT(Gate1) SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD(keys, SAVEKIT_OMIT_EMPTY), SAVEKIT_END
static SAVEKIT_STRUCT(Keep1) SAVEKIT_TABLE_OF(gates, gate_count, Gate1), SAVEKIT_END
static SAVEKIT_STRUCT(Gate)
    SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD(keys, SAVEKIT_OMIT_EMPTY), SAVEKIT_FIELD(coins, SAVEKIT_OMIT_EMPTY),
SAVEKIT_END
static SAVEKIT_STRUCT(Keep) SAVEKIT_TABLE_OF(gates, gate_count, Gate), SAVEKIT_END

typedef struct { char *label; } Label;
typedef struct { char **label; int count; } Labels;
static SAVEKIT_STRUCT(Label) SAVEKIT_FIELD(label, SAVEKIT_OMIT_EMPTY), SAVEKIT_END
static SAVEKIT_STRUCT(Labels) SAVEKIT_LIST(label, count, SAVEKIT_OMIT_EMPTY), SAVEKIT_END

typedef struct { int hp, level; } Page;
static SAVEKIT_STRUCT(Page) SAVEKIT_FIELD(hp), SAVEKIT_FIELD(level, SAVEKIT_OMIT_EMPTY), SAVEKIT_END

typedef struct { Purse purse; Imp *imps; int imp_count; } Page2;
static SAVEKIT_STRUCT(Page2)
    SAVEKIT_FIELD(purse.coins, SAVEKIT_KEY("rank")), SAVEKIT_LIST_OF(imps, imp_count, Imp, SAVEKIT_KEY("pets")),
SAVEKIT_END
/* clang-format on */

static const Maze some_maze = {
    9, {{"imps", {{1}, {2}}, 2}, {"pit", {{3}}, 1}}, 2, {{{4}, {5}}, {{6}, {7}}}, {8}};

static savekit *open_with_user(const savekit_type *type, int version, void *user) {
    savekit_config config = test_config(type, version);
    config.user = user;
    return open_config(&config);
}

static bool add_ten(json_t *imp, void *user, savekit_result *outcome) {
    int64_t hp = 0;
    (void)user;
    return savekit_get_integer(imp, "hp", &hp, outcome) &&
           savekit_set(imp, "hp", json_integer(hp + 10), outcome);
}

static bool add_ten_along(json_t *save, void *path, savekit_result *outcome) {
    return savekit_for_each(save, path, add_ten, NULL, outcome);
}

/* Each imp's hp in turn, with a + where a step has run on it once. */
static void assert_imps(savekit *kit, const char *expected) {
    Maze maze;
    assert_loads(kit, encode(OPEN(Maze, 1), SAVEKIT_FROM(Maze, &some_maze)),
                 SAVEKIT_INTO(Maze, &maze));
    const Imp imps[] = {
        maze.caves[0].imps[0], maze.caves[0].imps[1], maze.caves[1].imps[0], maze.grid[0][0],
        maze.grid[0][1],       maze.grid[1][0],       maze.grid[1][1],       maze.pet};
    for (int i = 0; i < (int)COUNT_OF(imps); i++) {
        assert_int_equal(imps[i].hp, i + 1 + (expected[i] == '+' ? 10 : 0));
    }
}

static void a_step_sees_its_names_in_keys_flags_and_every_variant(void **state) {
    (void)state;
    const Mine old = {{{WOOD, 5}, {IRON, 6}}, 2, {{WOOD, {7}}, {IRON, {WOOD}}}, 3};
    json_t *seen = NULL;
    savekit *kit = open_with_user(SAVEKIT_TYPE(Mine), 3, (void *)&seen);
    savekit_register_move(kit, 1, SAVEKIT_TYPE(Marks), "old", NULL);
    savekit_register_migration(kit, 2, capture_tree);
    Mine mine;
    assert_loads(kit, encode(OPEN(Mine1, 1), SAVEKIT_FROM(Mine1, &old)), SAVEKIT_INTO(Mine, &mine));
    assert_tree_is(seen, "{'heaps': {'wood': 5, 'iron': 6}, 'marks': ['wet'], 'loot': "
                         "[{'ore': 'wood', 'with': 7}, {'ore': 'iron', 'with': 'wood'}]}");
    assert_int_equal(mine.heaps[0].amount, 5);
    json_decref(seen);
}

static void names_that_merge_into_one_key_are_refused(void **state) {
    (void)state;
    const Mine old = {{{WOOD, 5}, {IRON, 6}}, 2, {{IRON, {WOOD}}, {IRON, {IRON}}}, 0};
    savekit_bytes save = encode(OPEN(Mine, 2), SAVEKIT_FROM(Mine, &old));
    savekit *kit = OPEN(Mine, 3);
    savekit_register_move(kit, 2, SAVEKIT_TYPE(Ore), "wood", "iron");
    Mine mine = {0};
    assert_load_fails(kit, save, SAVEKIT_INTO(Mine, &mine), SAVEKIT_INVALID, "heaps.iron",
                      "the move of \"wood\" to \"iron\"");
}

typedef int Tree1;
typedef struct {
    Tree1 tree;
    Imp hard, soft;
} Plank1, PlankBoth;
typedef struct {
    Ore tree;
    Imp hard;
    int rust;
} Plank, PlankCommon;

/* clang-format off */
static SAVEKIT_ENUM(Tree1) SAVEKIT_NAME(0, "wood"), SAVEKIT_NAME(1, "pine"), SAVEKIT_END
static SAVEKIT_STRUCT(Plank1)
    SAVEKIT_FIELD_OF(tree, Tree1),
    SAVEKIT_FIELD_OF(hard, Imp, SAVEKIT_WHEN(tree, 0)), SAVEKIT_FIELD_OF(soft, Imp, SAVEKIT_WHEN(tree, 1)),
SAVEKIT_END
static SAVEKIT_STRUCT(PlankBoth)
    SAVEKIT_FIELD_OF(tree, Tree1), SAVEKIT_FIELD_OF(hard, Imp), SAVEKIT_FIELD_OF(soft, Imp),
SAVEKIT_END
static SAVEKIT_STRUCT(Plank)
    SAVEKIT_FIELD_OF(tree, Ore),
    SAVEKIT_FIELD_OF(hard, Imp, SAVEKIT_WHEN(tree, WOOD)),
    SAVEKIT_FIELD(rust, SAVEKIT_WHEN(tree, IRON), SAVEKIT_KEY("hard")),
SAVEKIT_END
static SAVEKIT_STRUCT(PlankCommon)
    SAVEKIT_FIELD_OF(tree, Ore),
    SAVEKIT_FIELD_OF(hard, Imp, SAVEKIT_KEY("tough"), SAVEKIT_WAS("hard", 3)),
    SAVEKIT_FIELD(rust, SAVEKIT_WHEN(tree, IRON)),
SAVEKIT_END
typedef Plank PlankAlone;
static SAVEKIT_STRUCT(PlankAlone)
    SAVEKIT_FIELD_OF(tree, Ore), SAVEKIT_FIELD_OF(hard, Imp, SAVEKIT_WHEN(tree, WOOD)),
SAVEKIT_END
/* clang-format on */

static savekit *open_plank(const savekit_type *type, bool name_first) {
    savekit *kit = open_type(type, 4);
    savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Imp), add_ten);
    savekit_register_move(kit, name_first ? 2 : 3, SAVEKIT_TYPE(Ore), "pine", "wood");
    savekit_register_move(kit, name_first ? 3 : 2, type, "soft", "hard");
    return kit;
}

static void a_move_can_merge_the_keys_of_two_variants(void **state) {
    (void)state;
    const savekit_type *types[] = {SAVEKIT_TYPE(PlankAlone), SAVEKIT_TYPE(Plank),
                                   SAVEKIT_TYPE(PlankCommon)};
    const Plank1 old[] = {{0, {2}, {0}}, {1, {0}, {2}}};
    const savekit_bytes saves[] = {encode(OPEN(Plank1, 1), SAVEKIT_FROM(Plank1, &old[0])),
                                   encode(OPEN(Plank1, 1), SAVEKIT_FROM(Plank1, &old[1]))};
    savekit_bytes both = encode(OPEN(PlankBoth, 1), SAVEKIT_FROM(PlankBoth, &old[0]));
    for (size_t i = 0; i < 2 * COUNT_OF(types); i++) {
        savekit *kit = open_plank(types[i / 2], i % 2);
        Plank plank;
        savekit_target target = savekit_target_(types[i / 2], &plank, false);
        for (size_t j = 0; j < COUNT_OF(saves); j++) {
            assert_loads(kit, saves[j], target);
            assert_int_equal(plank.hard.hp, 12);
        }
        assert_load_fails(kit, both, target, SAVEKIT_INVALID, NULL, "already");
    }
}

static void paths_go_through_maps_grids_and_structs(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"caves.imps", "+++-----"}, {"caves.pit.imps", "--+-----"}, {"grid", "---++++-"}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        char path[32];
        memcpy(path, cases[i / 2][0], strlen(cases[i / 2][0]) + 1);
        savekit *kit = open_with_user(SAVEKIT_TYPE(Maze), 2, path);
        if (i % 2) {
            savekit_register_migration(kit, 1, add_ten_along);
        } else {
            savekit_register_list_migration(kit, 1, path, add_ten);
        }
        assert_imps(kit, cases[i / 2][1]);
    }
    savekit *kit = OPEN(Maze, 2);
    savekit_register_list_migration(kit, 1, "pet", add_ten);
    savekit_register_list_migration(kit, 1, "bats", add_ten);
    assert_imps(kit, "-------+");
    kit = OPEN(Maze, 2);
    savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Imp), add_ten);
    assert_imps(kit, "++++++++");
}

static void a_step_that_could_never_run_is_refused(void **state) {
    (void)state;
    static const char *const paths[] = {"cavs", "caves.ipms", "gold", "pet.hp", "caves.name", ""};
    static const char *const moves[][2] = {
        {"pet.life", "pet.ph"}, {"cavs.a", "cavs.b"}, {"hp", "grid.hp"}, {"caves.gold", "gold"}};
    savekit_bytes old = encode(OPEN(Maze, 1), SAVEKIT_FROM(Maze, &some_maze));
    savekit_bytes current = encode(OPEN(Maze, 2), SAVEKIT_FROM(Maze, &some_maze));
    Maze maze = {0};
    for (size_t i = 0; i < COUNT_OF(paths) + COUNT_OF(moves); i++) {
        savekit *kit = OPEN(Maze, 2);
        if (i < COUNT_OF(paths)) {
            savekit_register_list_migration(kit, 1, paths[i], add_ten);
        } else {
            const char *const *move = moves[i - COUNT_OF(paths)];
            savekit_register_move(kit, 1, SAVEKIT_TYPE(Maze), move[0], move[1]);
        }
        for (int twice = 0; twice < 2; twice++) {
            assert_load_fails(kit, old, SAVEKIT_INTO(Maze, &maze), SAVEKIT_MISUSE, "",
                              "from version 1");
        }
        assert_loads(kit, current, SAVEKIT_INTO(Maze, &maze));
    }
    savekit *kit = OPEN(Maze, 2);
    assert_int_equal(savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Purse), add_ten),
                     SAVEKIT_MISUSE);
    assert_int_equal(savekit_register_move(kit, 1, SAVEKIT_TYPE(Imp), "hp", "hp"), SAVEKIT_MISUSE);
    assert_int_equal(savekit_register_move(kit, 1, NULL, "a", "hp"), SAVEKIT_MISUSE);
}

static bool share_pet(json_t *save, void *user, savekit_result *outcome) {
    (void)user;
    json_t *row = json_array_get(json_object_get(save, "grid"), 0);
    return savekit_set(save, "pet", json_incref(json_array_get(row, 0)), outcome);
}

static void a_record_in_two_places_gets_a_step_once_in_each(void **state) {
    (void)state;
    savekit *kit = OPEN(Maze, 4);
    savekit_register_migration(kit, 1, share_pet);
    savekit_register_type_migration(kit, 2, SAVEKIT_TYPE(Imp), add_ten);
    savekit_register_migration(kit, 3, keep_tree);
    Maze maze;
    assert_loads(kit, encode(OPEN(Maze, 1), SAVEKIT_FROM(Maze, &some_maze)),
                 SAVEKIT_INTO(Maze, &maze));
    assert_int_equal(maze.pet.hp, 14);
    assert_int_equal(maze.grid[0][0].hp, 14);
}

static void a_type_that_holds_itself_gets_its_steps_at_every_depth(void **state) {
    (void)state;
    Branch leaf = {3, NULL, 0};
    Branch twig = {2, &leaf, 1};
    const Branch old = {1, &twig, 1};
    savekit *kit = OPEN(Branch, 3);
    savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Branch), add_ten);
    savekit_register_list_migration(kit, 2, "twigs", add_ten);
    Branch tree;
    assert_loads(kit, encode(OPEN(Branch, 1), SAVEKIT_FROM(Branch, &old)),
                 SAVEKIT_INTO(Branch, &tree));
    assert_state_is(SAVEKIT_FROM(Branch, &tree),
                    "{'hp': 11, 'twigs': [{'hp': 22, 'twigs': [{'hp': 13, 'twigs': []}]}]}");
    savekit_release(kit, SAVEKIT_INTO(Branch, &tree));
}

static bool keep_hp(json_t *imp, void *kept, savekit_result *outcome) {
    (void)outcome;
    return json_array_append(kept, json_object_get(imp, "hp")) == 0;
}

static void what_a_step_keeps_of_a_record_is_not_used_again(void **state) {
    (void)state;
    json_t *kept = json_array();
    savekit *kit = open_with_user(SAVEKIT_TYPE(Maze), 2, kept);
    savekit_register_list_migration(kit, 1, "grid", keep_hp);
    assert_imps(kit, "--------");
    assert_tree_is(kept, "[4, 5, 6, 7]");
    json_decref(kept);
}

static bool rename_cave(json_t *cave, void *user, savekit_result *outcome) {
    (void)user;
    const char *name = json_string_value(json_object_get(cave, "name"));
    return name && savekit_set(cave, "name", json_string(name + 1), outcome);
}

static void a_types_step_has_the_key_of_a_maps_entry(void **state) {
    (void)state;
    savekit *kit = OPEN(Maze, 2);
    savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Cave), rename_cave);
    Maze maze;
    assert_loads(kit, encode(OPEN(Maze, 1), SAVEKIT_FROM(Maze, &some_maze)),
                 SAVEKIT_INTO(Maze, &maze));
    assert_string_equal(maze.caves[0].name, "mps");
    assert_string_equal(maze.caves[1].name, "it");
    assert_int_equal(maze.caves[1].imps[0].hp, 3);
}

static bool move_health(json_t *save, void *user, savekit_result *outcome) {
    /* With `user`, it is written as a game had to when a step was not shown the renamed key. */
    return (!user || savekit_move(save, "hp", "health", outcome)) &&
           savekit_move(save, "health", "purse.health", outcome);
}

static void a_rename_outlives_the_move_of_its_row(void **state) {
    (void)state;
    const Page old = {62, 0};
    savekit_bytes save = encode(OPEN(Page, 1), SAVEKIT_FROM(Page, &old));
    for (int way = 0; way < 3; way++) {
        savekit *kit = open_with_user(SAVEKIT_TYPE(Squire), 4, way ? &way : NULL);
        savekit_register_migration(kit, 1, NULL);
        savekit_register_migration(kit, 2, way == 2 ? NULL : keep_tree);
        if (way == 2) {
            savekit_register_move(kit, 3, SAVEKIT_TYPE(Squire), "health", "purse.health");
        } else {
            savekit_register_migration(kit, 3, move_health);
        }
        Squire squire;
        assert_loads(kit, save, SAVEKIT_INTO(Squire, &squire));
        assert_int_equal(squire.purse.health, 62);
        assert_null(squire.extras);
        assert_int_equal(squire.level, 3); /* It was left out, in either format. */
    }
}

static bool move_pets(json_t *save, void *user, savekit_result *outcome) {
    (void)user;
    return savekit_move(save, "pets", "imps", outcome);
}

static bool fold_pets(json_t *save, void *user, savekit_result *outcome) {
    (void)user;
    json_t *hp = json_object_get(json_array_get(json_object_get(save, "pets"), 0), "hp");
    return savekit_set(save, "level", json_incref(hp), outcome) &&
           savekit_remove(save, "pets", outcome) && savekit_remove(save, "rank", outcome);
}

static void a_list_that_code_removes_gets_a_types_step_by_its_path(void **state) {
    (void)state;
    Imp imp = {1};
    const Page2 old = {{0, 5}, &imp, 1};
    savekit *kit = OPEN(Squire, 3);
    savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Imp), add_ten);
    savekit_register_list_migration(kit, 1, "pets", add_ten);
    savekit_register_migration(kit, 2, fold_pets);
    Squire squire;
    assert_loads(kit, encode(OPEN(Page2, 1), SAVEKIT_FROM(Page2, &old)),
                 SAVEKIT_INTO(Squire, &squire));
    assert_int_equal(squire.level, 11);
    savekit_release(kit, SAVEKIT_INTO(Squire, &squire));
}

static void a_record_that_code_moves_past_its_step_is_refused(void **state) {
    (void)state;
    Imp imp = {1};
    const Page2 old = {{0, 5}, &imp, 1};
    savekit_bytes save = encode(OPEN(Page2, 1), SAVEKIT_FROM(Page2, &old));
    Squire squire = {0};
    for (int declared = 0; declared < 2; declared++) {
        savekit *kit = OPEN(Squire, 3);
        savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Imp), add_ten);
        savekit_register_move(kit, 2, SAVEKIT_TYPE(Squire), "rank", "level");
        if (!declared) {
            savekit_register_migration(kit, 2, move_pets);
            assert_load_fails(kit, save, SAVEKIT_INTO(Squire, &squire), SAVEKIT_MISUSE, "imps[0]",
                              "savekit_register_move");
            continue;
        }
        savekit_register_move(kit, 2, SAVEKIT_TYPE(Squire), "pets", "imps");
        assert_loads(kit, save, SAVEKIT_INTO(Squire, &squire));
        assert_state_is(
            SAVEKIT_FROM(Squire, &squire),
            "{'level': 5, 'purse': {'health': 0, 'coins': 0}, 'imps': [{'hp': 11}], 'areas': []}");
        savekit_release(kit, SAVEKIT_INTO(Squire, &squire));
    }
}

static bool copy_area(json_t *save, void *user, savekit_result *outcome) {
    (void)user;
    const json_t *area = json_object_get(json_object_get(save, "areas"), "a");
    return savekit_set(save, "areas.b", json_deep_copy(area), outcome) &&
           savekit_set(save, "changed", json_real(2.5), outcome);
}

static savekit *open_squire(int version) {
    savekit *kit = OPEN(Squire, version);
    savekit_config config = test_config(SAVEKIT_TYPE(Maze), 1);
    config.format = SAVEKIT_JSON;
    assert_non_null(savekit_add_area_type(kit, "maze", &config, &result));
    return kit;
}

static void a_step_leaves_extras_and_areas_as_they_were(void **state) {
    (void)state;
    char extras[] =
        "{\"id\": 18446744073709551615, \"big\": 123456789012345678901234567890, "
        "\"spelled\": [1.50, 1e3, -0, 0.1000000000000000055], \"text\": \"9007199254740993\", "
        "\"like\": {\"type\": \"maze\", \"json\": {}}, \"changed\": 1.50}";
    Squire old = {.extras = extras};
    savekit *before = open_squire(1);
    assert_ok(savekit_area_put(before, &old.areas, "a", SAVEKIT_FROM(Maze, &some_maze), &result),
              &result);
    savekit_bytes save = encode(before, SAVEKIT_FROM(Squire, &old));
    old.extras = NULL;
    savekit_release(before, SAVEKIT_INTO(Squire, &old));

    savekit *kit = open_squire(2);
    savekit_register_migration(kit, 1, copy_area);
    Squire squire;
    Maze maze;
    size_t requests = jansson_heap.requests;
    assert_loads(kit, save, SAVEKIT_INTO(Squire, &squire));
    assert_in_range(jansson_heap.requests - requests, 1, 110); /* The maze alone takes 60 more. */
    assert_contains(
        squire.extras,
        "\"id\": 18446744073709551615, \"big\": 123456789012345678901234567890, "
        "\"spelled\": [1.50, 1e3, -0, 0.1000000000000000055], \"text\": \"9007199254740993\", "
        "\"like\": {\"type\": \"maze\", \"json\": {}}, \"changed\": 2.5}");
    for (int i = 0; i < 2; i++) {
        assert_ok(
            savekit_area_get(kit, &squire.areas, i ? "a" : "b", SAVEKIT_INTO(Maze, &maze), &result),
            &result);
        assert_states_equal(SAVEKIT_FROM(Maze, &some_maze), &maze);
    }
    savekit_release(kit, SAVEKIT_INTO(Squire, &squire));
}

static bool count_call(json_t *tree, void *calls, savekit_result *outcome) {
    (void)tree;
    (void)outcome;
    ++*(int *)calls;
    return true;
}

static savekit *open_in_memory(savekit_storage *storage, const savekit_type *type, int version,
                               void *user) {
    savekit_config config = test_config(type, version);
    config.storage = storage;
    config.user = user;
    return savekit_open(&config, NULL);
}

static void a_summary_runs_only_the_steps_that_it_needs(void **state) {
    (void)state;
    savekit_storage *storage = savekit_memory_storage_open(NULL);
    Imp imp = {1};
    const Squire old = {5, {7, 8}, &imp, 1, {0}, NULL};
    savekit *kit = open_in_memory(storage, SAVEKIT_TYPE(Squire), 1, NULL);
    assert_ok(savekit_save(kit, "s", SAVEKIT_FROM(Squire, &old), &result), &result);
    savekit_close(kit);
    int calls = 0;
    kit = open_in_memory(storage, SAVEKIT_TYPE(Squire), 2, &calls);
    savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Imp), count_call);
    savekit_register_move(kit, 1, SAVEKIT_TYPE(Squire), "purse.coins", NULL);
    savekit_register_move(kit, 1, SAVEKIT_TYPE(Squire), "level", "purse.coins");
    savekit_register_move(kit, 1, SAVEKIT_TYPE(Squire), "purse.health", "level");
    Squire squire = {0};
    assert_ok(savekit_load_summary(kit, "s", SAVEKIT_INTO(Squire, &squire), &result), &result);
    assert_state_is(SAVEKIT_FROM(Squire, &squire),
                    "{'level': 7, 'purse': {'health': 0, 'coins': 0}, 'imps': [], 'areas': []}");
    assert_int_equal(calls, 0);
    savekit_close(kit);
    savekit_memory_storage_close(storage);
}

typedef struct {
    Heap *heaps;
    int heap_count;
    char *kept;
    int worth;
} Store, Ledger;

/* clang-format off */
static SAVEKIT_STRUCT(Store)
    SAVEKIT_FIELD(worth, SAVEKIT_SUMMARY), SAVEKIT_LIST_OF(heaps, heap_count, Heap, SAVEKIT_KEEP_UNKNOWN(kept)),
SAVEKIT_END
static SAVEKIT_STRUCT(Ledger) SAVEKIT_FIELD(worth, SAVEKIT_SUMMARY), SAVEKIT_DROPPED("heaps"), SAVEKIT_END
/* clang-format on */

static bool add_up_heaps(json_t *store, void *user, savekit_result *outcome) {
    (void)user;
    const json_t *heaps = json_object_get(store, "heaps");
    json_int_t worth = 0;
    for (size_t i = 0; i < json_array_size(heaps); i++) {
        worth += json_integer_value(json_array_get(json_array_get(heaps, i), 1));
    }
    return savekit_set(store, "worth", json_integer(worth), outcome);
}

static void a_summary_counts_what_is_kept_as_a_load_does(void **state) {
    (void)state;
    savekit_storage *storage = savekit_memory_storage_open(NULL);
    savekit *kit = open_in_memory(storage, SAVEKIT_TYPE(Store), 1, NULL);
    Store store;
    assert_loads(kit, json_text("{'version': 1, 'heaps': [['wood', 1], ['mithril', 100]]}"),
                 SAVEKIT_INTO(Store, &store));
    assert_ok(savekit_save(kit, "s", SAVEKIT_FROM(Store, &store), &result), &result);
    savekit_release(kit, SAVEKIT_INTO(Store, &store));
    savekit_close(kit);
    for (int way = 0; way < 4; way++) {
        const savekit_type *type = way < 2 ? SAVEKIT_TYPE(Store) : SAVEKIT_TYPE(Ledger);
        savekit_target target = savekit_target_(type, &store, false);
        kit = open_in_memory(storage, type, 2, NULL);
        if (way % 2) {
            savekit_register_type_migration(kit, 1, type, add_up_heaps);
        } else {
            savekit_register_migration(kit, 1, add_up_heaps);
        }
        assert_ok(savekit_load_summary(kit, "s", target, &result), &result);
        assert_int_equal(store.worth, 101);
        assert_ok(savekit_load(kit, "s", target, &result), &result);
        assert_int_equal(store.worth, 101);
        savekit_release(kit, target);
        savekit_close(kit);
    }
    savekit_memory_storage_close(storage);
}

static void a_new_field_that_may_be_omitted_gets_the_new_games_value(void **state) {
    (void)state;
    for (int with_step = 0; with_step < 2; with_step++) {
        Gate gates[] = {{1, 4, 50}};
        Keep keep = {gates, 1};
        savekit_config config = test_config(SAVEKIT_TYPE(Keep), 2);
        config.new_game = &keep;
        savekit *kit = open_config(&config);
        savekit_register_migration(kit, 1, with_step ? keep_tree : NULL);
        gates[0] = (Gate){1, 0, 0};
        savekit_bytes save = encode(OPEN(Keep1, 1), SAVEKIT_FROM(Keep1, &keep));
        assert_loads(kit, save, SAVEKIT_INTO(Keep, &keep));
        assert_int_equal(gates[0].keys, 0);
        assert_int_equal(gates[0].coins, 50);
        /* A save that does not say what it omits may have had the field. */
        assert_loads(kit, json_text("{'version': 1, 'gates': [{'id': 1}]}"),
                     SAVEKIT_INTO(Keep, &keep));
        assert_int_equal(gates[0].coins, 0);
    }
}

static void an_omitted_value_is_not_converted_to_a_new_type(void **state) {
    (void)state;
    savekit *kit = OPEN(Labels, 2);
    savekit_register_migration(kit, 1, NULL);
    Labels labels;
    assert_loads(kit, encode(OPEN(Label, 1), SAVEKIT_FROM(Label, &(Label){NULL})),
                 SAVEKIT_INTO(Labels, &labels));
    assert_int_equal(labels.count, 0);
}

int run_step_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(a_step_sees_its_names_in_keys_flags_and_every_variant),
        TEST_BOTH_FORMATS(names_that_merge_into_one_key_are_refused),
        TEST_BOTH_FORMATS(paths_go_through_maps_grids_and_structs),
        TEST_BOTH_FORMATS(a_step_that_could_never_run_is_refused),
        TEST_BOTH_FORMATS(a_record_in_two_places_gets_a_step_once_in_each),
        TEST_BOTH_FORMATS(a_type_that_holds_itself_gets_its_steps_at_every_depth),
        TEST_BOTH_FORMATS(what_a_step_keeps_of_a_record_is_not_used_again),
        TEST_BOTH_FORMATS(a_types_step_has_the_key_of_a_maps_entry),
        TEST_BOTH_FORMATS(a_rename_outlives_the_move_of_its_row),
        TEST_BOTH_FORMATS(a_record_that_code_moves_past_its_step_is_refused),
        TEST_BOTH_FORMATS(a_summary_counts_what_is_kept_as_a_load_does),
        TEST_BOTH_FORMATS(a_move_can_merge_the_keys_of_two_variants),
        TEST_BOTH_FORMATS(a_list_that_code_removes_gets_a_types_step_by_its_path),
        TEST_BOTH_FORMATS(a_step_leaves_extras_and_areas_as_they_were),
        TEST_BOTH_FORMATS(a_summary_runs_only_the_steps_that_it_needs),
        TEST_BOTH_FORMATS(a_new_field_that_may_be_omitted_gets_the_new_games_value),
        TEST_BOTH_FORMATS(an_omitted_value_is_not_converted_to_a_new_type),
    };
    return cmocka_run_group_tests_name("steps", tests, NULL, NULL);
}
