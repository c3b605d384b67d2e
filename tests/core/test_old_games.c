/* Where the rows for older C games meet each other, and the habits of such games. */
#include "core/harness.h"
#include "core/suites.h"

static void assert_open_refused(const savekit_type *type, const char *part) {
    savekit_config config = test_config(type, 1);
    assert_null(savekit_open(&config, &result));
    assert_result(SAVEKIT_MISUSE, NULL, part);
}

/* ---- A level's own table ---- */

typedef struct Sector {
    int floor, light, secret;
    struct {
        int offsets[2];
        unsigned lit : 1;
    } wall;
    char *name;
} Sector, OldSector, PlainSector;

static struct {
    Sector store[2];
    Sector *sectors;
    int count;
} level;

typedef struct {
    Sector *sectors;
    int count;
} Level, OldLevel, PlainLevel;

#define LEVEL_GLOBALS(X) X(level)

/* clang-format off */
static SAVEKIT_STRUCT(OldSector) SAVEKIT_FIELD(floor), SAVEKIT_END
static SAVEKIT_STRUCT(OldLevel) SAVEKIT_TABLE_OF(sectors, count, OldSector), SAVEKIT_END
static SAVEKIT_STRUCT(Sector)
    SAVEKIT_FIELD(floor), SAVEKIT_FIELD(light), SAVEKIT_FIELD(secret, SAVEKIT_DEFAULT(0)),
    SAVEKIT_ARRAY(wall.offsets), SAVEKIT_BITS(wall.lit), SAVEKIT_FIELD(name),
SAVEKIT_END
static SAVEKIT_STRUCT(Level) SAVEKIT_TABLE_OF(sectors, count, Sector), SAVEKIT_END
static SAVEKIT_STRUCT(PlainSector) SAVEKIT_FIELD(floor), SAVEKIT_FIELD(light), SAVEKIT_END
static SAVEKIT_STRUCT(PlainLevel) SAVEKIT_TABLE_OF(sectors, count, PlainSector), SAVEKIT_END
static SAVEKIT_GLOBALS(Map, LEVEL_GLOBALS)
    SAVEKIT_TABLE_OF(level.sectors, level.count, Sector),
SAVEKIT_END
/* clang-format on */

static void a_new_field_keeps_the_levels_value(void **state) {
    (void)state;
    enum { COUNT = 700 };
    static Sector rows[COUNT];
    Level map = {rows, COUNT};
    for (int i = 0; i < COUNT; i++) {
        rows[i] = (Sector){.floor = i};
    }
    savekit_bytes saves[] = {encode(OPEN(OldLevel, 1), SAVEKIT_FROM(OldLevel, &map)),
                             json_text("{'version': 1}")};
    for (size_t way = 0; way < 2 * COUNT_OF(saves); way++) {
        savekit *kit = OPEN(Level, 2);
        savekit_register_migration(kit, 1, way % 2 ? keep_tree : NULL);
        for (int i = 0; i < COUNT; i++) {
            rows[i] = (Sector){-1, 160 + i, 1, {{i, 8}, 1}, NULL};
        }
        assert_loads(kit, saves[way / 2], SAVEKIT_INTO(Level, &map));
        for (int i = 0; i < COUNT; i++) {
            assert_int_equal(rows[i].floor, way / 2 ? -1 : i);
            assert_int_equal(rows[i].light, 160 + i);
            assert_true(rows[i].wall.offsets[0] == i && rows[i].wall.lit && !rows[i].secret);
        }
    }
    savekit *kit = OPEN(PlainLevel, 2);
    savekit_register_migration(kit, 1, NULL);
    assert_loads(kit, saves[0], SAVEKIT_INTO(PlainLevel, &map));
    assert_true(rows[0].light == 160 && rows[1].floor == 1);
}

typedef struct {
    int kind, count, ids[4], weights[4];
    union {
        int speed;
        float height;
    };
} Mover;

typedef struct {
    Mover *movers;
    int count;
} Movers;

/* clang-format off */
static SAVEKIT_STRUCT(Mover)
    SAVEKIT_FIELD(kind), SAVEKIT_LIST(ids, count), SAVEKIT_LIST(weights, count),
    SAVEKIT_FIELD(speed, SAVEKIT_WHEN(kind, 1)), SAVEKIT_FIELD(height, SAVEKIT_WHEN(kind, 2)),
SAVEKIT_END
static SAVEKIT_STRUCT(Movers) SAVEKIT_TABLE_OF(movers, count, Mover), SAVEKIT_END
/* clang-format on */

static void a_value_is_kept_only_where_it_means_the_same(void **state) {
    (void)state;
    Mover rows[] = {{.kind = 2, .count = 4, .height = 2.5F}, {.kind = 1, .speed = 8}};
    Movers movers = {rows, 2};
    assert_loads(OPEN(Movers, 1),
                 json_text("{'version': 1, 'movers': [{'kind': 1, 'ids': [7]}, {'kind': 1}]}"),
                 SAVEKIT_INTO(Movers, &movers));
    assert_true(rows[0].count == 1 && rows[0].speed == 0 && rows[1].speed == 8);
}

static void continue_does_not_pass_over_a_save_of_another_level(void **state) {
    (void)state;
    savekit_config config = test_config(SAVEKIT_TYPE(OldLevel), 1);
    savekit_storage *storage = savekit_memory_storage_open(NULL);
    config.storage = storage;
    savekit *kit = must_open(&config);
    Sector rows[2] = {{.floor = 1}, {.floor = 2}};
    Level map = {rows, 1};
    assert_ok(savekit_save(kit, "slot", SAVEKIT_FROM(OldLevel, &map), &result), &result);
    map.count = 2;
    assert_ok(savekit_save(kit, "slot", SAVEKIT_FROM(OldLevel, &map), &result), &result);
    map.count = 1;
    savekit_load_latest(kit, SAVEKIT_INTO(OldLevel, &map), &result);
    assert_result(SAVEKIT_MISUSE, "sectors", "set up the save's level");
    savekit_close(kit);
    savekit_memory_storage_close(storage);
}

static void a_table_can_lie_inside_a_global(void **state) {
    (void)state;
    savekit *kit = OPEN(Map, 1);
    level.sectors = level.store;
    level.count = 2;
    level.store[1] = (Sector){.floor = 42};
    savekit_bytes save = encode(kit, SAVEKIT_FROM(Map, SAVEKIT_THE_GLOBALS(Map)));
    level.store[1].floor = 7;
    assert_loads(kit, save, SAVEKIT_REPLACE(Map, SAVEKIT_THE_GLOBALS(Map)));
    assert_int_equal(level.store[1].floor, 42);
}

/* ---- Nodes ---- */

typedef struct {
    int marks[4];
} Slot;

typedef struct Thing {
    struct Thing *next, *next_in_room;
    int kind, alive;
    union {
        Slot near;
        struct {
            int gap;
            Slot far;
        };
    };
} Thing, Twice, Pooled, Mixed;

typedef struct {
    Thing *first, *last, *in_room;
    Slot *chosen;
    Thing pool[2];
} Things, TwoLists, Pool, MixedList;

typedef struct Link {
    struct Link *next;
} Link;

typedef struct {
    int value;
    Link link;
} Job;

typedef struct {
    Link *first, *last, *others, **end;
} Queues;

static Thing *first_thing, *player;
#define THING_GLOBALS(X) X(first_thing) X(player)

static bool is_alive(const void *thing) {
    return ((const Thing *)thing)->alive;
}

static bool is_dead(const void *thing) {
    return !is_alive(thing);
}

/* clang-format off */
static SAVEKIT_STRUCT(Slot) SAVEKIT_ARRAY(marks), SAVEKIT_END
static SAVEKIT_STRUCT(Thing)
    SAVEKIT_FIELD(kind),
    SAVEKIT_FIELD_OF(near, Slot, SAVEKIT_WHEN(kind, 0)), SAVEKIT_FIELD_OF(far, Slot, SAVEKIT_WHEN(kind, 1)),
SAVEKIT_END
static SAVEKIT_STRUCT(Things)
    SAVEKIT_LINKED_OF(first, Thing, next, SAVEKIT_TAIL(last)), SAVEKIT_REF(chosen, Slot),
SAVEKIT_END

static SAVEKIT_STRUCT(Twice) SAVEKIT_FIELD(kind), SAVEKIT_END
static SAVEKIT_STRUCT(TwoLists)
    SAVEKIT_LINKED_OF(first, Twice, next, SAVEKIT_TAIL(last)),
    SAVEKIT_LINKED_OF(in_room, Twice, next_in_room),
SAVEKIT_END

static SAVEKIT_GLOBALS(Zone, THING_GLOBALS)
    SAVEKIT_LINKED_OF(first_thing, Twice, next), SAVEKIT_REF(player, Twice),
SAVEKIT_END

static SAVEKIT_STRUCT(Pooled) SAVEKIT_FIELD(kind), SAVEKIT_END
static SAVEKIT_STRUCT(Pool) SAVEKIT_POOL_IF(pool, Pooled, is_alive), SAVEKIT_END
static SAVEKIT_CASES(Mixed)
    SAVEKIT_CASE_IF(Pooled, "corpse", is_dead), SAVEKIT_CASE_IF(Twice, "monster", is_alive),
SAVEKIT_END
static SAVEKIT_STRUCT(MixedList) SAVEKIT_LINKED_OF(first, Mixed, next), SAVEKIT_END

static SAVEKIT_STRUCT(Job) SAVEKIT_FIELD(value), SAVEKIT_END
static SAVEKIT_STRUCT(Queues)
    SAVEKIT_EMBEDDED_OF(first, Job, link, next, SAVEKIT_TAIL(last)),
    SAVEKIT_EMBEDDED_OF(others, Job, link, next, SAVEKIT_TAIL(end)),
SAVEKIT_END
/* clang-format on */

static void a_reference_can_lead_into_a_nodes_union(void **state) {
    (void)state;
    savekit *kit = OPEN(Things, 1);
    for (int kind = 0; kind < 2; kind++) {
        Thing thing = {.kind = kind};
        Things saved = {.first = &thing, .chosen = kind ? &thing.far : &thing.near};
        Things loaded;
        assert_loads(kit, encode(kit, SAVEKIT_FROM(Things, &saved)), SAVEKIT_INTO(Things, &loaded));
        assert_ptr_equal(loaded.chosen, kind ? &loaded.first->far : &loaded.first->near);
        savekit_release(kit, SAVEKIT_INTO(Things, &loaded));
    }
}

static void *take_from_zone(size_t size, void *user) {
    (void)user;
    return malloc(size);
}

static void return_to_zone(void *block, void *user) {
    (void)user;
    player = block == player ? NULL : player;
    free(block);
}

static void a_zone_may_clear_the_owner_of_what_it_frees(void **state) {
    (void)state;
    savekit_config config = test_config(SAVEKIT_TYPE(Zone), 1);
    config.state_allocator =
        (savekit_allocator){.allocate = take_from_zone, .release = return_to_zone};
    savekit *kit = open_config(&config);
    first_thing = player = calloc(1, sizeof(Thing));
    savekit_bytes save = encode(kit, SAVEKIT_FROM(Zone, SAVEKIT_THE_GLOBALS(Zone)));
    assert_loads(kit, save, SAVEKIT_REPLACE(Zone, SAVEKIT_THE_GLOBALS(Zone)));
    assert_true(player && player == first_thing);
    savekit_release(kit, SAVEKIT_INTO(Zone, SAVEKIT_THE_GLOBALS(Zone)));
}

static void what_would_not_load_as_it_is_is_not_saved(void **state) {
    (void)state;
    Thing thing = {.alive = 1};
    Things things = {.first = &thing, .in_room = &thing, .pool = {{.alive = 0}, {.alive = 1}}};
    assert_save_fails(OPEN(TwoLists, 1), SAVEKIT_FROM(TwoLists, &things), SAVEKIT_INVALID, NULL,
                      "in two places");
    assert_save_fails(OPEN(Pool, 1), SAVEKIT_FROM(Pool, &things), SAVEKIT_INVALID, "pool[1]",
                      "would load as a free slot");
    assert_save_fails(OPEN(MixedList, 1), SAVEKIT_FROM(MixedList, &things), SAVEKIT_INVALID,
                      "first[0]", "would load as \"corpse\"");
}

static void a_tail_is_known_by_its_type(void **state) {
    (void)state;
    Queues queues;
    assert_loads(OPEN(Queues, 1), json_text("{'version': 1}"), SAVEKIT_INTO(Queues, &queues));
    assert_null(queues.last);
    assert_ptr_equal(queues.end, &queues.others);
}

/* ---- Flexible members and shared counts ---- */

typedef struct {
    int id;
    char name[];
} Word;

typedef Word *WordPointer;

typedef struct {
    WordPointer words[3];
    Word *favourite;
} Words;

typedef struct {
    int count;
    int *left, *right;
} Pairs;

typedef struct {
    char *kept;
    int count;
    Pairs *all;
} PairLists;

/* clang-format off */
static SAVEKIT_STRUCT(Word) SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FLEXIBLE_TEXT(name), SAVEKIT_END
static SAVEKIT_TYPEDEF(WordPointer) SAVEKIT_POINTER_OF(value, Word), SAVEKIT_END
static SAVEKIT_STRUCT(Words) SAVEKIT_ARRAY_OF(words, WordPointer), SAVEKIT_REF(favourite, Word), SAVEKIT_END
static SAVEKIT_STRUCT(Pairs) SAVEKIT_LIST(left, count), SAVEKIT_LIST(right, count, SAVEKIT_MAX(9)), SAVEKIT_END
static SAVEKIT_STRUCT(PairLists) SAVEKIT_LIST_OF(all, count, Pairs, SAVEKIT_KEEP_UNKNOWN(kept)), SAVEKIT_END
/* clang-format on */

static void flexible_structs_can_be_packed_closely(void **state) {
    (void)state;
    savekit *kit = OPEN(Words, 1);
    for (size_t gap = 2; gap <= 4; gap++) {
        int arena[16] = {0};
        Words saved = {{(Word *)arena, (Word *)(arena + 2 * gap), (Word *)(arena + gap)}, NULL};
        Words loaded;
        for (int i = 0; i < 3; i++) {
            saved.words[i]->id = i + 1;
        }
        saved.favourite = saved.words[1];
        assert_loads(kit, encode(kit, SAVEKIT_FROM(Words, &saved)), SAVEKIT_INTO(Words, &loaded));
        assert_ptr_equal(loaded.favourite, loaded.words[1]);
        savekit_release(kit, SAVEKIT_INTO(Words, &loaded));
    }
}

#define KEPT(left, right) \
    "{\\'place\\':0,\\'value\\':{\\'left\\':" left ",\\'right\\':" right "}}\\n"
#define AFTER(first, second) "{'version': 1, 'all$kept': '" first second "', 'all': []}"

static void a_count_owes_nothing_to_an_element_that_was_held_back(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int count;
    } cases[] = {{AFTER(KEPT("[1]", "[50]"), KEPT("[1]", "[2]")), 1},
                 {AFTER(KEPT("[]", "[50]"), KEPT("[1]", "[2]")), 1},
                 {AFTER(KEPT("[1]", "[50]"), KEPT("[]", "[1,2]")), 0},
                 {AFTER(KEPT("[]", "[50]"), KEPT("[]", "[1,2]")), 0}};
    savekit *kit = OPEN(PairLists, 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        PairLists loaded;
        assert_loads(kit, json_text(cases[i].text), SAVEKIT_INTO(PairLists, &loaded));
        assert_int_equal(loaded.count, cases[i].count);
        savekit_release(kit, SAVEKIT_INTO(PairLists, &loaded));
    }
}

/* ---- Numbers ---- */

typedef struct {
    int x;
} Spot, TupleSpot;

typedef struct {
    Spot *spots, *chosen;
    int count;
    char *extras;
} Spots, ToTuple, WithExtras;

typedef struct {
    char *kept;
    int count;
    Spot spots[];
} Pile;

typedef struct {
    Pile *pile;
} Piles;

/* clang-format off */
static SAVEKIT_STRUCT(Spot) SAVEKIT_FIELD(x), SAVEKIT_END
static SAVEKIT_TUPLE(TupleSpot) SAVEKIT_FIELD(x), SAVEKIT_END
static SAVEKIT_STRUCT(Spots) SAVEKIT_LIST_OF(spots, count, Spot), SAVEKIT_REF(chosen, Spot), SAVEKIT_END
static SAVEKIT_STRUCT(ToTuple) SAVEKIT_LIST_OF(spots, count, TupleSpot), SAVEKIT_REF(chosen, TupleSpot), SAVEKIT_END
static SAVEKIT_STRUCT(WithExtras)
    SAVEKIT_LIST_OF(spots, count, Spot), SAVEKIT_REF(chosen, Spot), SAVEKIT_EXTRAS(extras),
SAVEKIT_END
static SAVEKIT_STRUCT(Pile) SAVEKIT_FLEXIBLE_OF(spots, count, Spot, SAVEKIT_KEEP_UNKNOWN(kept)), SAVEKIT_END
static SAVEKIT_STRUCT(Piles) SAVEKIT_POINTER_OF(pile, Pile), SAVEKIT_END
/* clang-format on */

static void what_could_not_be_kept_right_is_refused_at_open(void **state) {
    (void)state;
    assert_open_refused(SAVEKIT_TYPE(ToTuple), "make it a SAVEKIT_STRUCT");
    assert_open_refused(SAVEKIT_TYPE(WithExtras), "with SAVEKIT_EXTRAS it needs a SAVEKIT_ID");
    assert_open_refused(SAVEKIT_TYPE(Piles), "cannot keep it");
}

typedef struct Nest {
    struct Nest *inner;
    int count;
} Nest;

typedef struct {
    int kind;
    Nest nest;
} Tree;

/* clang-format off */
SAVEKIT_DECLARE(Nest);
SAVEKIT_TYPEDEF(Nest) SAVEKIT_LIST_OF(value.inner, value.count, Nest), SAVEKIT_END
static SAVEKIT_STRUCT(Tree) SAVEKIT_FIELD(kind), SAVEKIT_FIELD_OF(nest, Nest, SAVEKIT_WHEN(kind, 1)), SAVEKIT_END
/* clang-format on */

static void a_variant_can_be_a_list_that_holds_itself(void **state) {
    (void)state;
    savekit *kit = OPEN(Tree, 1);
    Tree tree;
    assert_loads(kit, json_text("{'version': 1, 'kind': 1, 'nest': [[], [[]]]}"),
                 SAVEKIT_INTO(Tree, &tree));
    assert_int_equal(tree.nest.inner[1].count, 1);
    savekit_release(kit, SAVEKIT_INTO(Tree, &tree));
}

static void scattered_numbers_cannot_take_much_memory(void **state) {
    (void)state;
    savekit_config config = test_config(SAVEKIT_TYPE(Spots), 1);
    config.limits.memory = 200000;
    savekit *kit = open_config(&config);
    for (json_int_t spread = 1; spread <= 64; spread *= 64) {
        json_t *spots = json_array();
        for (json_int_t i = 0; i < 5000; i++) {
            json_array_append_new(spots, json_pack("{sI}", "$id", (5000 - i) * spread));
        }
        json_t *save = json_pack("{siso}", "version", 1, "spots", spots);
        static char text[100000];
        savekit_bytes bytes = {text, json_dumpb(save, text, sizeof text, JSON_COMPACT)};
        Spots loaded = {0};
        json_decref(save);
        assert_int_equal(decode(kit, bytes, SAVEKIT_INTO(Spots, &loaded)),
                         spread == 1 ? SAVEKIT_OK : SAVEKIT_TOO_BIG);
        savekit_release(kit, SAVEKIT_INTO(Spots, &loaded));
    }
}

int run_old_game_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(a_new_field_keeps_the_levels_value),
        TEST(a_value_is_kept_only_where_it_means_the_same),
        TEST(continue_does_not_pass_over_a_save_of_another_level),
        TEST_BOTH_FORMATS(a_table_can_lie_inside_a_global),
        TEST_BOTH_FORMATS(a_reference_can_lead_into_a_nodes_union),
        TEST_BOTH_FORMATS(what_would_not_load_as_it_is_is_not_saved),
        TEST(a_zone_may_clear_the_owner_of_what_it_frees),
        TEST(a_tail_is_known_by_its_type),
        TEST_BOTH_FORMATS(flexible_structs_can_be_packed_closely),
        TEST(a_count_owes_nothing_to_an_element_that_was_held_back),
        TEST(what_could_not_be_kept_right_is_refused_at_open),
        TEST(a_variant_can_be_a_list_that_holds_itself),
        TEST(scattered_numbers_cannot_take_much_memory),
    };
    return cmocka_run_group_tests_name("old games", tests, NULL, NULL);
}
