/* A tree step is not given the defaults of fields that a save is too old to have. */
#include "game_kits.h"

/* clang-format off */
typedef struct { int32_t gold; } Purse;
static SAVEKIT_STRUCT(Purse) SAVEKIT_FIELD(gold, SAVEKIT_DEFAULT(10)), SAVEKIT_END

typedef struct { int32_t level, gold, pennies; Purse purse; } Hero;
#define LEVEL SAVEKIT_FIELD(level)
TABLE(Hero, Bare, LEVEL)
TABLE(Hero, Gold, LEVEL, SAVEKIT_FIELD(gold, SAVEKIT_DEFAULT(10)))
TABLE(Hero, MoreGold, LEVEL, SAVEKIT_FIELD(gold, SAVEKIT_DEFAULT(1000)))
TABLE(Hero, Pennies, LEVEL, SAVEKIT_FIELD(pennies))
TABLE(Hero, Pursed, LEVEL, SAVEKIT_FIELD_OF(purse, Purse))

#define TO_PENNIES GET("gold") && REMOVE("gold") && SET("pennies", n * 100)
STEP(from_zero, TO_PENNIES)
STEP(from_ten, (n = 10) && TO_PENNIES)
STEP(after_default, savekit_set_default(tree, "gold", json_integer(10), result) && TO_PENNIES)
STEP(scale_if_there, !json_object_get(tree, "gold") || (GET("gold") && SET("gold", n * 100)))
STEP(raise_level, GET("level") && SET("level", n + 1))
STEP(open_purse, GET("purse.gold") && REMOVE("purse") && SET("pennies", n * 100))
/* clang-format on */

void a_step_that_overlooks_a_default_is_reported(void **state) {
    static const char lacks[] =
        "gold: saves of version 1 lack this key, so the step from version 2";
    start_history(*state, FIRST(Bare));
    release_kit(*state, GAME(Gold, {1}));
    expect_finding(*state, GAME(Pennies, {1}, {2, from_zero}), lacks);
    expect_finding(*state, GAME(Pennies, {1}, {2, from_zero, SAVEKIT_TYPE(Pennies)}), lacks);
    expect_finding(*state, GAME(Gold, {1}, {2, scale_if_there}), lacks);

    expect_finding(*state, GAME(Pennies, {1}, {2, from_ten}), NULL);
    expect_finding(*state, GAME(Pennies, {1}, {2, after_default}), NULL);
    expect_finding(*state, GAME(MoreGold, {1}, {2, scale_if_there}), NULL);
    expect_finding(*state, GAME(MoreGold, {1}, {2, raise_level}), NULL);

    /* Version 1 is given up. */
    release_kit(*state, GAME(Pennies, {2, from_zero}));
    expect_finding(*state, GAME(Pennies, {2, from_zero}), NULL);

    start_history(*state, FIRST(Bare));
    release_kit(*state, GAME(Pursed, {1}));
    expect_finding(*state, GAME(Pennies, {1}, {2, open_purse}), lacks);
}

void the_search_for_defaults_survives_failed_allocations(void **state) {
    start_history(*state, FIRST(Bare));
    release_kit(*state, GAME(Pursed, {1}));
    expect_finding_despite_failures(*state, SAVEKIT_TYPE(Pennies),
                                    (game_step[]){{1}, {2, open_purse}, {0}});
}
