/* Typed steps and moves on the rows of docs/adopting.md. */
#include "core/harness.h"
#include "core/suites.h"

static savekit_bytes first_version(savekit_source state) {
    return encode(open_type(state.type, 1), state);
}

static savekit *open_with_step(const savekit_type *root, const savekit_type *type,
                               savekit_typed_step step) {
    savekit *kit = open_type(root, 2);
    assert_int_equal(savekit_register_typed_step(kit, 1, type, step), SAVEKIT_OK);
    return kit;
}

#define SAVED(T, state) first_version(SAVEKIT_FROM(T, state))
#define STEPPING(Root, T, step) \
    open_with_step(SAVEKIT_TYPE(Root), SAVEKIT_TYPE(T), SAVEKIT_TYPED(step))

/* ---- Bit-fields ---- */

typedef struct {
    unsigned level : 6, awake : 1;
    signed mood : 3;
} WideBits;

typedef struct {
    unsigned level : 4, awake : 1;
    signed mood : 1;
} NarrowBits;

static bool only_wake(const WideBits *old, NarrowBits *now, savekit_context *context) {
    (void)old, (void)context;
    now->awake = 1;
    return true;
}

static bool reset_bits(const WideBits *old, NarrowBits *now, savekit_context *context) {
    (void)old, (void)context;
    now->level = 0;
    now->mood = 0;
    return true;
}

/* clang-format off */
static SAVEKIT_STRUCT(WideBits) SAVEKIT_BITS(level), SAVEKIT_BITS(awake), SAVEKIT_BITS(mood), SAVEKIT_END
static SAVEKIT_STRUCT(NarrowBits) SAVEKIT_BITS(level), SAVEKIT_BITS(awake), SAVEKIT_BITS(mood), SAVEKIT_END
SAVEKIT_TYPED_STEP(WideBits, NarrowBits, only_wake)
SAVEKIT_TYPED_STEP(WideBits, NarrowBits, reset_bits)
/* clang-format on */

static void a_neighbour_does_not_convert_a_bit_field(void **state) {
    (void)state;
    for (unsigned awake = 0; awake < 2; awake++) {
        WideBits old = {50, awake & 1, 3};
        NarrowBits now = {0};
        assert_load_fails(STEPPING(NarrowBits, NarrowBits, only_wake), SAVED(WideBits, &old),
                          SAVEKIT_INTO(NarrowBits, &now), SAVEKIT_INVALID, "level", "must convert");
        assert_loads(STEPPING(NarrowBits, NarrowBits, reset_bits), SAVED(WideBits, &old),
                     SAVEKIT_INTO(NarrowBits, &now));
        assert_true(now.level == 0 && now.awake == awake && now.mood == 0);
    }
}

/* ---- A case that holds its own kind ---- */

typedef struct {
    int kind;
} Enchantment;

typedef struct {
    Enchantment charm;
    Enchantment *then;
} Blaze;

typedef struct {
    int charm;
} PlainWand;

typedef struct {
    Enchantment *charm;
} CharmedWand;

static bool drop_charm(const PlainWand *old, CharmedWand *now, savekit_context *context) {
    (void)context;
    if (old->charm < 0) {
        now->charm = NULL;
    }
    return true;
}

/* clang-format off */
SAVEKIT_DECLARE(Enchantment);
static SAVEKIT_STRUCT(Blaze) SAVEKIT_POINTER_OF(then, Enchantment), SAVEKIT_END
SAVEKIT_CASES(Enchantment) SAVEKIT_CASE(Blaze, "blaze", kind, 1), SAVEKIT_END
static SAVEKIT_STRUCT(PlainWand) SAVEKIT_FIELD(charm), SAVEKIT_END
static SAVEKIT_STRUCT(CharmedWand) SAVEKIT_POINTER_OF(charm, Enchantment), SAVEKIT_END
SAVEKIT_TYPED_STEP(PlainWand, CharmedWand, drop_charm)
/* clang-format on */

static void a_probe_ends_in_a_case_that_holds_itself(void **state) {
    (void)state;
    savekit *kit = STEPPING(CharmedWand, CharmedWand, drop_charm);
    PlainWand old = {-1};
    CharmedWand now = {0};
    assert_loads(kit, SAVED(PlainWand, &old), SAVEKIT_INTO(CharmedWand, &now));
    assert_null(now.charm);
    old.charm = 1;
    assert_load_fails(kit, SAVED(PlainWand, &old), SAVEKIT_INTO(CharmedWand, &now), SAVEKIT_INVALID,
                      "charm", "must convert");
}

/* ---- Lists that share a count ---- */

typedef struct {
    int count;
    float weights[4];
    int ids[4];
} OldPack;

typedef struct {
    int count;
    int ages[4];
    int *weights;
    int ids[4];
} Pack;

typedef struct {
    OldPack packs[3];
} OldTrain;

typedef struct {
    Pack packs[3];
} Train;

typedef struct {
    int id_count, weight_count;
    int ids[4], weights[4];
} LoosePack;

typedef struct {
    int count;
    float weights[4], ids[4];
} RealPack;

static bool weigh(const OldPack *old, Pack *now, savekit_context *context) {
    (void)context;
    for (int i = 0; i < old->count; i++) {
        now->weights[i] = (int)old->weights[i];
    }
    return true;
}

static bool weigh_all(const OldTrain *old, Train *now, savekit_context *context) {
    for (size_t i = 0; i < COUNT_OF(old->packs); i++) {
        weigh(&old->packs[i], &now->packs[i], context);
    }
    return true;
}

static bool only_shorten(const OldPack *old, Pack *now, savekit_context *context) {
    (void)context;
    now->count = old->count - 1;
    return true;
}

static bool leave_loose(const LoosePack *old, Pack *now, savekit_context *context) {
    (void)old, (void)now, (void)context;
    return true;
}

/* It sees to the ids only if the first is negative, and makes them all zero. */
static bool round_pack(const RealPack *old, Pack *now, savekit_context *context) {
    static int weights[] = {1, 2};
    (void)context;
    now->count = old->count;
    now->weights = weights;
    if (old->ids[0] < 0) {
        memset(now->ids, 0, sizeof now->ids);
    }
    return true;
}

/* clang-format off */
static SAVEKIT_STRUCT(OldPack) SAVEKIT_LIST(weights, count), SAVEKIT_LIST(ids, count), SAVEKIT_END
static SAVEKIT_STRUCT(RealPack) SAVEKIT_LIST(weights, count), SAVEKIT_LIST(ids, count), SAVEKIT_END
static SAVEKIT_STRUCT(LoosePack) SAVEKIT_LIST(weights, weight_count), SAVEKIT_LIST(ids, id_count), SAVEKIT_END
static SAVEKIT_STRUCT(Pack)
    SAVEKIT_LIST(ages, count), SAVEKIT_LIST(weights, count), SAVEKIT_LIST(ids, count),
SAVEKIT_END
static SAVEKIT_STRUCT(OldTrain) SAVEKIT_ARRAY_OF(packs, OldPack), SAVEKIT_END
static SAVEKIT_STRUCT(Train) SAVEKIT_ARRAY_OF(packs, Pack), SAVEKIT_END
SAVEKIT_TYPED_STEP(OldPack, Pack, weigh)
SAVEKIT_TYPED_STEP(OldTrain, Train, weigh_all)
SAVEKIT_TYPED_STEP(OldPack, Pack, only_shorten)
SAVEKIT_TYPED_STEP(LoosePack, Pack, leave_loose)
SAVEKIT_TYPED_STEP(RealPack, Pack, round_pack)
/* clang-format on */

static void lists_that_fit_set_a_shared_count(void **state) {
    (void)state;
    OldTrain old = {{{2, {1.5F, 2.5F}, {7, 8}}, {0, {0}, {0}}, {1, {0.5F}, {9}}}};
    savekit *kits[] = {STEPPING(Train, Pack, weigh), STEPPING(Train, Train, weigh_all)};
    for (size_t i = 0; i < COUNT_OF(kits); i++) {
        Train now = {0};
        assert_loads(kits[i], SAVED(OldTrain, &old), SAVEKIT_INTO(Train, &now));
        const Pack *packs = now.packs;
        assert_true(packs[0].count == 2 && packs[0].weights[1] == 2 && packs[0].ids[1] == 8);
        assert_int_equal(packs[1].count, 0);
        assert_true(packs[2].count == 1 && packs[2].weights[0] == 0 && packs[2].ids[0] == 9);
        savekit_release(kits[i], SAVEKIT_INTO(Train, &now));
    }
}

static void changing_a_shared_count_converts_no_list(void **state) {
    (void)state;
    savekit *kit = STEPPING(Pack, Pack, only_shorten);
    OldPack old = {2, {1.5F, 2.5F}, {7, 8}};
    Pack now = {0};
    assert_load_fails(kit, SAVED(OldPack, &old), SAVEKIT_INTO(Pack, &now), SAVEKIT_INVALID,
                      "weights", "must convert");
    old.count = 1; /* To empty them all is a choice. */
    assert_loads(kit, SAVED(OldPack, &old), SAVEKIT_INTO(Pack, &now));
    assert_int_equal(now.count, 0);

    kit = STEPPING(Pack, Pack, round_pack);
    RealPack reals = {2, {1.5F, 2.5F}, {7.5F, 8.5F}};
    assert_load_fails(kit, SAVED(RealPack, &reals), SAVEKIT_INTO(Pack, &now), SAVEKIT_INVALID,
                      "ids", "must convert");
    reals.ids[0] = -1.5F;
    assert_loads(kit, SAVED(RealPack, &reals), SAVEKIT_INTO(Pack, &now));
    assert_true(now.count == 2 && now.weights[1] == 2);
    savekit_release(kit, SAVEKIT_INTO(Pack, &now));
}

static void lists_that_come_to_share_a_count_must_agree(void **state) {
    (void)state;
    savekit *kit = STEPPING(Pack, Pack, leave_loose);
    for (int weights = 0; weights < 4; weights++) {
        LoosePack old = {2, weights, {7, 8}, {1, 2, 3}};
        Pack now = {0};
        if (weights != old.id_count) {
            assert_load_fails(kit, SAVED(LoosePack, &old), SAVEKIT_INTO(Pack, &now),
                              SAVEKIT_INVALID, "ids", "must convert");
            continue;
        }
        assert_loads(kit, SAVED(LoosePack, &old), SAVEKIT_INTO(Pack, &now));
        assert_true(now.count == 2 && now.weights[1] == 2 && now.ids[1] == 8);
        savekit_release(kit, SAVEKIT_INTO(Pack, &now));
    }
}

typedef struct {
    int height, width;
    int **tiles;
    float **light;
} OldFloor;

typedef struct {
    int height, width;
    unsigned char **seen;
    int **tiles, **light;
} Floor;

/* It leaves alone light that is negative, and crops the floor instead. */
static bool relight(const OldFloor *old, Floor *now, savekit_context *context) {
    (void)context;
    if (old->light[0][0] < 0) {
        now->width--;
        return true;
    }
    for (int x = 0; x < old->width; x++) {
        now->light[0][x] = (int)old->light[0][x];
    }
    return true;
}

/* clang-format off */
static SAVEKIT_STRUCT(OldFloor)
    SAVEKIT_ROWS(tiles, height, width), SAVEKIT_ROWS(light, height, width),
SAVEKIT_END
static SAVEKIT_STRUCT(Floor)
    SAVEKIT_ROWS(seen, height, width), SAVEKIT_ROWS(tiles, height, width),
    SAVEKIT_ROWS(light, height, width),
SAVEKIT_END
SAVEKIT_TYPED_STEP(OldFloor, Floor, relight)
/* clang-format on */

static void grids_that_fit_set_a_shared_size(void **state) {
    (void)state;
    savekit *kit = STEPPING(Floor, Floor, relight);
    int tiles[] = {7, 8};
    float light[] = {1.5F, 2.5F};
    int *tile_rows[] = {tiles};
    float *light_rows[] = {light};
    OldFloor old = {1, 2, tile_rows, light_rows};
    Floor now = {0};
    assert_loads(kit, SAVED(OldFloor, &old), SAVEKIT_INTO(Floor, &now));
    assert_true(now.height == 1 && now.width == 2);
    assert_true(now.seen[0][1] == 0 && now.tiles[0][1] == 8 && now.light[0][1] == 2);
    savekit_release(kit, SAVEKIT_INTO(Floor, &now));
    light[0] = -1.5F;
    assert_load_fails(kit, SAVED(OldFloor, &old), SAVEKIT_INTO(Floor, &now), SAVEKIT_INVALID,
                      "light", "must convert");
}

/* ---- Moving such a list ---- */

typedef struct {
    int gold;
} Purse;

typedef struct {
    Purse bag;
    int count;
    int ids[4];
} OldPorter;

typedef struct {
    int gold, count;
    int ids[4], ages[4];
} Satchel;

typedef struct {
    Satchel bag;
} Porter;

/* clang-format off */
static SAVEKIT_STRUCT(Purse) SAVEKIT_FIELD(gold), SAVEKIT_END
static SAVEKIT_STRUCT(OldPorter) SAVEKIT_FIELD_OF(bag, Purse), SAVEKIT_LIST(ids, count), SAVEKIT_END
static SAVEKIT_STRUCT(Satchel)
    SAVEKIT_FIELD(gold), SAVEKIT_LIST(ids, count), SAVEKIT_LIST(ages, count),
SAVEKIT_END
static SAVEKIT_STRUCT(Porter) SAVEKIT_FIELD_OF(bag, Satchel), SAVEKIT_END
/* clang-format on */

static void a_list_moves_to_where_it_shares_a_count(void **state) {
    (void)state;
    savekit *kit = OPEN(Porter, 2);
    assert_int_equal(savekit_register_move(kit, 1, SAVEKIT_TYPE(Porter), "ids", "bag.ids"),
                     SAVEKIT_OK);
    OldPorter old = {{1}, 2, {7, 8}};
    Porter now = {0};
    assert_loads(kit, SAVED(OldPorter, &old), SAVEKIT_INTO(Porter, &now));
    assert_true(now.bag.gold == 1 && now.bag.count == 2 && now.bag.ids[1] == 8);
}

/* ---- Structs with no id ---- */

typedef struct {
    int worth;
} Gem;

typedef struct {
    int count;
    Gem gems[4];
} OldMiner, Miner;

typedef struct {
    OldMiner *miners;
    size_t count;
    Gem *best;
} OldMine;

typedef struct {
    Miner *miners;
    size_t count;
    Gem *best;
} Mine;

static bool add_gem(const OldMiner *old, Miner *now, savekit_context *context) {
    (void)old, (void)context;
    now->gems[now->count++] = (Gem){99};
    return true;
}

typedef struct {
    int count;
    Gem *gems;
} HeapMiner;

/* It puts gems where the next step has had its old struct for an earlier record. */
static bool buy_gems(const OldMiner *old, HeapMiner *now, savekit_context *context) {
    enum { MANY = 3 };
    if (old->count == 0) {
        now->gems = savekit_scratch(context, MANY * sizeof *now->gems);
        now->count = MANY;
        return now->gems && memset(now->gems, 0, MANY * sizeof *now->gems);
    }
    return true;
}

/* clang-format off */
static SAVEKIT_STRUCT(Gem) SAVEKIT_FIELD(worth), SAVEKIT_END
static SAVEKIT_STRUCT(OldMiner) SAVEKIT_LIST_OF(gems, count, Gem), SAVEKIT_END
static SAVEKIT_STRUCT(Miner) SAVEKIT_LIST_OF(gems, count, Gem), SAVEKIT_END
static SAVEKIT_STRUCT(HeapMiner) SAVEKIT_LIST_OF(gems, count, Gem), SAVEKIT_END
static SAVEKIT_STRUCT(OldMine) SAVEKIT_LIST_OF(miners, count, OldMiner), SAVEKIT_REF(best, Gem), SAVEKIT_END
static SAVEKIT_STRUCT(Mine) SAVEKIT_LIST_OF(miners, count, Miner), SAVEKIT_REF(best, Gem), SAVEKIT_END
SAVEKIT_TYPED_STEP(OldMiner, Miner, add_gem)
SAVEKIT_TYPED_STEP(OldMiner, HeapMiner, buy_gems)
/* clang-format on */

static savekit_bytes saved_mine(void) {
    OldMiner miners[] = {{3, {{1}, {2}, {3}}}, {0, {{0}}}, {1, {{4}}}};
    OldMine old = {miners, COUNT_OF(miners), &miners[0].gems[1]};
    return SAVED(OldMine, &old);
}

static void a_new_struct_has_no_number_from_an_earlier_record(void **state) {
    (void)state;
    savekit *kit = STEPPING(Mine, Miner, add_gem);
    Mine now = {0};
    assert_loads(kit, saved_mine(), SAVEKIT_INTO(Mine, &now));
    assert_ptr_equal(now.best, &now.miners[0].gems[1]);
    assert_int_equal(now.miners[2].gems[1].worth, 99);
    savekit_release(kit, SAVEKIT_INTO(Mine, &now));
}

static void nor_has_one_from_a_later_step(void **state) {
    (void)state;
    savekit *kit = OPEN(Mine, 3);
    const savekit_type *type = SAVEKIT_TYPE(Miner);
    assert_int_equal(savekit_register_typed_step(kit, 1, type, SAVEKIT_TYPED(buy_gems)),
                     SAVEKIT_OK);
    assert_int_equal(savekit_register_typed_step(kit, 2, type, SAVEKIT_TYPED(add_gem)), SAVEKIT_OK);
    Mine now = {0};
    assert_loads(kit, saved_mine(), SAVEKIT_INTO(Mine, &now));
    assert_ptr_equal(now.best, &now.miners[0].gems[1]);
    savekit_release(kit, SAVEKIT_INTO(Mine, &now));
}

/* ---- A game's table that the save lacks ---- */

typedef struct {
    int height;
} Ledge;

typedef struct {
    int gold;
} BareCave;

typedef struct {
    int gold, count;
    Ledge *ledges;
} Cave, OldCave;

static bool furnish_cave(const BareCave *old, Cave *now, savekit_context *context) {
    (void)context;
    now->gold = old->gold * 2;
    return true;
}

static bool enrich_cave(const OldCave *old, Cave *now, savekit_context *context) {
    (void)context;
    now->gold = old->gold * 2;
    return true;
}

static bool keep_cave(const BareCave *old, OldCave *now, savekit_context *context) {
    (void)old, (void)now, (void)context;
    return true;
}

/* clang-format off */
static SAVEKIT_STRUCT(Ledge) SAVEKIT_FIELD(height), SAVEKIT_END
static SAVEKIT_STRUCT(BareCave) SAVEKIT_FIELD(gold), SAVEKIT_END
static SAVEKIT_STRUCT(OldCave) SAVEKIT_FIELD(gold), SAVEKIT_TABLE_OF(ledges, count, Ledge), SAVEKIT_END
static SAVEKIT_STRUCT(Cave) SAVEKIT_FIELD(gold), SAVEKIT_TABLE_OF(ledges, count, Ledge), SAVEKIT_END
SAVEKIT_TYPED_STEP(BareCave, Cave, furnish_cave)
SAVEKIT_TYPED_STEP(OldCave, Cave, enrich_cave)
SAVEKIT_TYPED_STEP(BareCave, OldCave, keep_cave)
/* clang-format on */

static void assert_keeps_ledges(savekit *kit) {
    Ledge ledges[] = {{5}, {6}};
    BareCave old = {1};
    Cave now = {0, 2, ledges};
    assert_loads(kit, SAVED(BareCave, &old), SAVEKIT_INTO(Cave, &now));
    assert_true(now.gold == 2 && now.count == 2 && now.ledges == ledges && ledges[1].height == 6);
}

static void a_table_that_the_save_lacks_stays_as_it_is(void **state) {
    (void)state;
    const savekit_type *type = SAVEKIT_TYPE(Cave);
    assert_keeps_ledges(STEPPING(Cave, Cave, furnish_cave));

    savekit *kit = OPEN(Cave, 3);
    savekit_register_migration(kit, 1, NULL);
    savekit_register_typed_step(kit, 2, type, SAVEKIT_TYPED(enrich_cave));
    assert_keeps_ledges(kit);

    kit = OPEN(Cave, 3);
    savekit_register_typed_step(kit, 1, type, SAVEKIT_TYPED(keep_cave));
    savekit_register_typed_step(kit, 2, type, SAVEKIT_TYPED(enrich_cave));
    assert_keeps_ledges(kit);

    kit = OPEN(Cave, 4);
    savekit_register_typed_step(kit, 1, type, SAVEKIT_TYPED(keep_cave));
    savekit_register_migration(kit, 2, keep_tree);
    savekit_register_typed_step(kit, 3, type, SAVEKIT_TYPED(enrich_cave));
    assert_keeps_ledges(kit);
}

static void a_table_that_was_saved_empty_is_not_lacking(void **state) {
    (void)state;
    Ledge ledges[] = {{5}, {6}};
    OldCave old = {1, 0, NULL};
    Cave now = {0, 2, ledges};
    load_without_effect(STEPPING(Cave, Cave, enrich_cave), SAVED(OldCave, &old),
                        SAVEKIT_INTO(Cave, &now));
    assert_non_null(strstr(result.message, "ledges: the game has 2"));
}

int run_shape_step_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(a_neighbour_does_not_convert_a_bit_field),
        TEST_BOTH_FORMATS(a_probe_ends_in_a_case_that_holds_itself),
        TEST_BOTH_FORMATS(lists_that_fit_set_a_shared_count),
        TEST_BOTH_FORMATS(changing_a_shared_count_converts_no_list),
        TEST_BOTH_FORMATS(lists_that_come_to_share_a_count_must_agree),
        TEST_BOTH_FORMATS(grids_that_fit_set_a_shared_size),
        TEST_BOTH_FORMATS(a_list_moves_to_where_it_shares_a_count),
        TEST_BOTH_FORMATS(a_new_struct_has_no_number_from_an_earlier_record),
        TEST_BOTH_FORMATS(nor_has_one_from_a_later_step),
        TEST_BOTH_FORMATS(a_table_that_the_save_lacks_stays_as_it_is),
        TEST_BOTH_FORMATS(a_table_that_was_saved_empty_is_not_lacking),
    };
    return cmocka_run_group_tests_name("shape steps", tests, NULL, NULL);
}
