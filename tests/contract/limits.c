/* Values that an old release allowed must still load. */
#include "game_kits.h"

/* clang-format off */
typedef struct {
    int32_t xp, gold, health, most, scores[4]; int16_t short_xp, short_scores[4]; uint32_t unsigned_xp;
    float speed; char name[900], short_name[600]; int32_t *steps, few_steps[700]; int count;
} Hero;
#define AS(key, member) SAVEKIT_FIELD(member, SAVEKIT_KEY(key))
#define RANGED(member, low, high) SAVEKIT_FIELD(member, SAVEKIT_RANGE(low, high))
TABLE(Hero, Xp, SAVEKIT_FIELD(xp))
TABLE(Hero, ShortXp, AS("xp", short_xp))
TABLE(Hero, UnsignedXp, AS("xp", unsigned_xp))
TABLE(Hero, MovedXp, AS("points", short_xp))
TABLE(Hero, RangedXp, RANGED(xp, 0, 1000))
TABLE(Hero, Scores, SAVEKIT_ARRAY(scores))
TABLE(Hero, ShortScores, SAVEKIT_ARRAY(short_scores, SAVEKIT_KEY("scores")))
TABLE(Hero, Name, SAVEKIT_FIELD(name))
TABLE(Hero, ShortName, AS("name", short_name))
TABLE(Hero, Steps, SAVEKIT_LIST(steps, count))
TABLE(Hero, FewSteps, SAVEKIT_LIST(few_steps, count, SAVEKIT_KEY("steps")))
TABLE(Hero, Gold, RANGED(gold, 0, 50), RANGED(speed, -5, 5))
TABLE(Hero, MoreGold, RANGED(gold, 0, 500), RANGED(speed, -5, 5))
TABLE(Hero, SomeGold, RANGED(gold, 5, 50), RANGED(speed, -5, 5))
TABLE(Hero, ClampedGold, SAVEKIT_FIELD(gold, SAVEKIT_RANGE(0, 50), SAVEKIT_CLAMP), RANGED(speed, -5, 5))
TABLE(Hero, Health, RANGED(health, 0, 999), RANGED(most, 1, 999))
TABLE(Hero, Percent, RANGED(health, 0, 100), RANGED(most, 1, 999))

static bool slow_down(json_t *tree, void *user, savekit_result *result) {
    double speed = 0;
    (void)user;
    return savekit_get_real(tree, "speed", &speed, result) &&
           savekit_set(tree, "speed", savekit_real(speed - 1), result);
}

STEP(do_nothing, true)
STEP(cap_xp, GET("xp") && SET("xp", n > INT16_MAX ? INT16_MAX : n < INT16_MIN ? INT16_MIN : n))
STEP(divide_xp, GET("xp") && SET("xp", n / 60))
STEP(scale_xp, GET("xp") && SET("xp", n * 10))
STEP(scale_gold, GET("gold") && SET("gold", n * 10))
STEP(to_percent, GET("health") && SET("health", n * 100 / json_integer_value(json_object_get(tree, "most"))))
/* clang-format on */

void a_narrowing_that_a_step_ignores_is_reported(void **state) {
    static const char too_large[] = "xp: saves of version 1 no longer load if this is at its old";
    start_history(*state, FIRST(Xp));
    expect_finding(*state, GAME(ShortXp, {1, do_nothing}), too_large);
    expect_finding(*state, GAME(UnsignedXp, {1, do_nothing}), too_large);
    expect_finding(*state,
                   GAME(MovedXp, {1, NULL, SAVEKIT_TYPE(MovedXp), "xp", "points"}, {1, do_nothing}),
                   too_large);
    expect_finding(*state, GAME(ShortXp, {1, cap_xp}), NULL);
    expect_finding(*state, GAME(ShortXp, {1, divide_xp}), NULL);
    release_kit(*state, GAME(ShortXp, {1, do_nothing}));
    expect_finding(*state, GAME(ShortXp, {1, do_nothing}, {2}), too_large);

    start_history(*state, FIRST(Scores));
    expect_finding(*state, GAME(ShortScores, {1, do_nothing}), "scores: saves of version 1");
    start_history(*state, FIRST(Name));
    expect_finding(*state, GAME(ShortName, {1, do_nothing}), "name: saves of version 1");
    start_history(*state, FIRST(Steps));
    expect_finding(*state, GAME(FewSteps, {1, do_nothing}), "steps: saves of version 1");
    start_history(*state, FIRST(Gold));
    expect_finding(*state, GAME(SomeGold, {1, do_nothing}), "gold: saves of version 1");
}

void a_value_that_a_step_takes_out_of_range_is_reported(void **state) {
    start_history(*state, FIRST(Gold));
    expect_finding(*state, GAME(Gold, {1, scale_gold}),
                   "gold: saves of version 1 no longer load if this is at the top");
    expect_finding(*state, GAME(Gold, {1, slow_down}),
                   "speed: saves of version 1 no longer load if this is at the bottom");
    expect_finding(*state, GAME(MoreGold, {1, scale_gold}), NULL);
    expect_finding(*state, GAME(ClampedGold, {1, scale_gold}), NULL);

    start_history(*state, FIRST(Xp));
    expect_finding(*state, GAME(Xp, {1, scale_xp}), NULL);
    expect_finding(*state, GAME(RangedXp, {1, scale_xp}), NULL);

    /* No player's health is above its maximum. */
    start_history(*state, FIRST(Health));
    expect_finding(*state, GAME(Percent, {1, to_percent}), NULL);
}
