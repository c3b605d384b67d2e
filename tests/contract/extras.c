/* A struct's extras take any key, and so can hide one that has gone astray. */
#include "game_kits.h"

/* clang-format off */
typedef struct { int32_t gold, health; bool cursed; char *extras; } Foe;
#define REST SAVEKIT_FIELD(gold), SAVEKIT_EXTRAS(extras)
TABLE(Foe, Hp, REST, SAVEKIT_FIELD(health, SAVEKIT_KEY("hp")))
TABLE(Foe, Health, REST, SAVEKIT_FIELD(health))
TABLE(Foe, Renamed, REST, SAVEKIT_FIELD(health, SAVEKIT_WAS("hp", 1)))
TABLE(Foe, Cursed, REST, SAVEKIT_FIELD(cursed))

typedef struct { Foe foes[4]; int count; } Cave;
TABLE(Cave, HpCave, SAVEKIT_LIST_OF(foes, count, Hp))
TABLE(Cave, HealthCave, SAVEKIT_LIST_OF(foes, count, Health))

STEP(double_gold, GET("gold") && SET("gold", n * 2))
STEP(misspell, savekit_move(tree, "hp", "helth", result))
STEP(hand_to_scripts, GET("hp") && REMOVE("hp") && SET("hp", n) && SET("mood", 1))
STEP(hand_curse_to_scripts, (n = json_is_true(json_object_get(tree, "cursed")), REMOVE("cursed")) &&
                            savekit_set(tree, "cursed", json_boolean(n), result))
/* clang-format on */

void a_field_that_ends_among_extras_is_reported(void **state) {
    const savekit_type *health = SAVEKIT_TYPE(Health);
    start_history(*state, FIRST(Hp));
    expect_finding(*state, GAME(Health, {1, NULL, health, "hp", "helth"}),
                   "helth: a field of version 1 ends up among the extras");
    expect_finding(*state, GAME(Health, {1, misspell}), "helth: a field of version 1");
    expect_finding(*state, GAME(Health, {1, double_gold}), "hp: a field of version 1");
    expect_finding(*state, GAME(Health, {1, NULL, health, "hp", "health"}), NULL);
    expect_finding(*state, GAME(Renamed, {1, double_gold}), NULL);

    start_history(*state, FIRST(HpCave));
    savekit_config config = SAVEKIT_CONFIG(HealthCave, 2, NULL);
    config.format = SAVEKIT_BINARY;
    savekit *kit = must_open(&config);
    savekit_register_type_migration(kit, 1, health, double_gold);
    expect_finding(*state, kit, "foes.hp: a field of version 1");
}

void a_step_may_set_extras(void **state) {
    start_history(*state, FIRST(Hp));
    release_kit(*state, GAME(Hp, {1}));
    expect_finding(*state, GAME(Health, {1}, {2, hand_to_scripts}), NULL);

    start_history(*state, FIRST(Cursed));
    expect_finding(*state, GAME(Health, {1, double_gold}), "cursed: a field of version 1");
    expect_finding(*state, GAME(Health, {1, hand_curse_to_scripts}), NULL);
}

void the_search_for_extras_survives_failed_allocations(void **state) {
    start_history(*state, FIRST(Hp));
    expect_finding_despite_failures(*state, SAVEKIT_TYPE(Health),
                                    (game_step[]){{1, misspell}, {0}});
}
