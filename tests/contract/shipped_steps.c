/* A step that has shipped must go on running where it did, and nowhere else. */
#include "game_kits.h"

/* clang-format off */
typedef struct { int32_t weight; } Item;
static SAVEKIT_STRUCT(Item) SAVEKIT_FIELD(weight), SAVEKIT_END
TABLE(Item, Gem, SAVEKIT_FIELD(weight))
TABLE(Item, Thing, SAVEKIT_FIELD(weight))

typedef struct { Item hand, ring, bag[4]; int bags; int32_t total, gold; } Hero;
#define HAND SAVEKIT_FIELD_OF(hand, Item)
#define BAG(...) SAVEKIT_LIST_OF(bag, bags, __VA_ARGS__)
TABLE(Hero, Mixed, HAND, SAVEKIT_FIELD_OF(ring, Gem))
TABLE(Hero, Alike, HAND, SAVEKIT_FIELD_OF(ring, Item))
TABLE(Hero, Renamed, SAVEKIT_FIELD_OF(hand, Thing), SAVEKIT_FIELD_OF(ring, Gem))
TABLE(Hero, Ringless, HAND, SAVEKIT_DROPPED("ring"))
TABLE(Hero, Bagged, HAND, BAG(Item))
TABLE(Hero, Packed, HAND, BAG(Item, SAVEKIT_KEY("pack")))
TABLE(Hero, Summed, HAND, SAVEKIT_FIELD(total))
TABLE(Hero, Poor, SAVEKIT_FIELD(gold))
TABLE(Hero, Rich, SAVEKIT_FIELD(gold), SAVEKIT_FIELD(total))

static json_int_t weight_of(const json_t *bag) {
    json_int_t total = 0;
    for (size_t i = 0; i < json_array_size(bag); i++) {
        total += json_integer_value(json_object_get(json_array_get(bag, i), "weight"));
    }
    return total;
}

STEP(grams, GET("weight") && SET("weight", n * 1000))
STEP(do_nothing, true)
STEP(sum_bag, SET("total", weight_of(json_object_get(tree, "bag"))) && REMOVE("bag"))
STEP(count_bag, SET("total", (json_int_t)json_array_size(json_object_get(tree, "bag"))) && REMOVE("bag"))

static bool sum_typed(const Bagged *old, Summed *now, savekit_context *context) {
    (void)context;
    for (int i = 0; i < old->bags; i++) {
        now->total += old->bag[i].weight;
    }
    return true;
}
SAVEKIT_TYPED_STEP(Bagged, Summed, sum_typed)

#define GRAMS(from, T) {from, grams, SAVEKIT_TYPE(T)}
/* clang-format on */

void a_shipped_step_must_stay(void **state) {
    static const char missed[] = "ring: a step from version 1 shipped that ran on this";
    /* First with no export of version 1, and then with one. */
    for (int has_first = 0; has_first < 2; has_first++) {
        assert_true(write_file(*state, "schema.json", "", 0));
        if (has_first) {
            release_kit(*state, FIRST(Mixed));
        }
        release_kit(*state, GAME(Mixed, GRAMS(1, Item), GRAMS(1, Gem)));
        expect_finding(*state, GAME(Mixed, GRAMS(1, Item)), missed);
        expect_finding(*state, GAME(Mixed, GRAMS(1, Item), GRAMS(2, Gem)), missed);
        expect_finding(*state, GAME(Mixed, GRAMS(1, Gem), GRAMS(1, Item), {2}), NULL);
        expect_finding(*state, GAME(Renamed, GRAMS(1, Thing), GRAMS(1, Gem)), NULL);
        expect_finding(*state, GAME(Mixed, GRAMS(1, Item), {1, grams, .path = "ring"}), NULL);
        expect_finding(*state, GAME(Ringless, GRAMS(1, Item), {2}), NULL);
    }

    /* An export accepts a change, and the end of support for a version. */
    release_kit(*state, GAME(Mixed, GRAMS(1, Item), {2}));
    expect_finding(*state, GAME(Mixed, GRAMS(1, Item), {2}), NULL);
    release_kit(*state, GAME(Mixed, {2}));
    expect_finding(*state, GAME(Mixed, {2}), NULL);
}

void a_step_may_go_with_its_type(void **state) {
    start_history(*state, FIRST(Mixed));
    release_kit(*state, GAME(Mixed, GRAMS(1, Gem)));
    expect_finding(*state, GAME(Mixed, {1}), "ring: a step from version 1 shipped");
    expect_finding(*state, GAME(Ringless, {1}, {2}), NULL);
}

void a_shipped_version_takes_no_new_step(void **state) {
    start_history(*state, FIRST(Mixed));
    release_kit(*state, GAME(Mixed, GRAMS(1, Item)));
    expect_finding(*state, GAME(Mixed, GRAMS(1, Item), GRAMS(1, Gem), {2}),
                   "ring: a step from version 1 now runs on this");
    expect_finding(*state, GAME(Mixed, GRAMS(1, Item), {1, do_nothing}),
                   "now runs on the whole save");
    expect_finding(*state, GAME(Mixed, GRAMS(1, Item), GRAMS(2, Gem)), NULL);
}

void a_shipped_move_must_stay(void **state) {
    start_history(*state, FIRST(Poor));
    release_kit(*state, GAME(Rich, {1, NULL, SAVEKIT_TYPE(Rich), "gold", "total"}));
    expect_finding(*state, GAME(Rich, {1}), "gold: a move of this from version 1 shipped");
}

void a_member_keeps_the_steps_of_its_old_type(void **state) {
    start_history(*state, FIRST(Alike));
    release_kit(*state, GAME(Alike, GRAMS(1, Item)));
    expect_finding(*state, GAME(Mixed, GRAMS(1, Item), {2}), "ring: a step from version 1 shipped");
    expect_finding(*state, GAME(Mixed, GRAMS(1, Item), GRAMS(1, Gem), {2}), NULL);

    start_history(*state, FIRST(Mixed));
    release_kit(*state, GAME(Mixed, GRAMS(1, Item)));
    expect_finding(*state, GAME(Alike, GRAMS(1, Item), {2}), "ring: a step from version 1 now");
    expect_finding(*state, GAME(Alike, {1, grams, .path = "hand"}, {2}), NULL);
}

static savekit *summed_by_typed_step(void) {
    savekit *kit = GAME(Summed, GRAMS(1, Item), {2});
    savekit_register_typed_step(kit, 2, SAVEKIT_TYPE(Summed), SAVEKIT_TYPED(sum_typed));
    return kit;
}

void a_list_that_is_gone_keeps_its_steps(void **state) {
    start_history(*state, FIRST(Bagged));
    release_kit(*state, GAME(Bagged, GRAMS(1, Item)));
    expect_finding(*state, GAME(Summed, GRAMS(1, Item), {2, sum_bag}),
                   "bag: a step from version 1 shipped that ran on this");
    expect_finding(*state, GAME(Summed, GRAMS(1, Item), {1, grams, .path = "bag"}, {2, sum_bag}),
                   NULL);
    expect_finding(*state, GAME(Summed, GRAMS(1, Item), {2, count_bag}), NULL);

    /* A typed step's old struct still has the list. */
    expect_finding(*state, summed_by_typed_step(), NULL);
    release_kit(*state, summed_by_typed_step());
    expect_finding(*state, summed_by_typed_step(), NULL);
}

void later_code_does_not_unsettle_a_list_step(void **state) {
    const game_step move = {1, NULL, SAVEKIT_TYPE(Packed), "bag", "pack"};
    const game_step convert = {1, grams, .path = "pack"};
    start_history(*state, FIRST(Bagged));
    release_kit(*state, GAME(Packed, move, convert));
    expect_finding(*state, GAME(Packed, move, convert, {2, do_nothing}), NULL);
    expect_finding(*state, GAME(Packed, move, {2}), "bag: a step from version 1 shipped");
}

void comparing_shipped_steps_survives_failed_allocations(void **state) {
    start_history(*state, FIRST(Bagged));
    release_kit(*state, GAME(Bagged, GRAMS(1, Item)));
    expect_finding_despite_failures(*state, SAVEKIT_TYPE(Summed),
                                    (game_step[]){GRAMS(1, Item), {2, sum_bag}, {0}});
}
