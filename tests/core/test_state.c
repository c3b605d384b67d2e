/* What a load, a new game and a release do to the game's memory, and what a save refuses. */
#include "core/harness.h"
#include "core/suites.h"
#include "fixtures/world.h"

#include <math.h>

typedef enum Class { MAGE = 1, ROGUE } Class;

typedef struct Gear {
    char *name;
    int32_t wear;
    int cached;
} Gear;

typedef struct Hero {
    int unlisted;
    char name[8];
    char *title;
    const char *home;
    int health;
    double luck;
    bool alive;
    Class role;
    uint8_t dice[2];
    Gear worn, *bag;
    size_t bag_count, bag_room;
    void *texture;
} Hero;

/* clang-format off */
static SAVEKIT_ENUM(Class)
    SAVEKIT_NAME(MAGE, "mage"), SAVEKIT_NAME(ROGUE, "rogue"),
SAVEKIT_END

static SAVEKIT_STRUCT(Gear)
    SAVEKIT_FIELD(name, SAVEKIT_DEFAULT("stick")),
    SAVEKIT_FIELD(wear, SAVEKIT_DEFAULT(3)),
SAVEKIT_END

static SAVEKIT_STRUCT(Hero)
    SAVEKIT_FIELD(name, SAVEKIT_DEFAULT("Ada")),
    SAVEKIT_FIELD(title, SAVEKIT_DEFAULT("novice")),
    SAVEKIT_FIELD(home, SAVEKIT_DEFAULT("town")),
    SAVEKIT_FIELD(health, SAVEKIT_DEFAULT(100), SAVEKIT_RANGE(0, 100)),
    SAVEKIT_FIELD(luck, SAVEKIT_DEFAULT(0.5), SAVEKIT_RANGE(0, 1), SAVEKIT_CLAMP),
    SAVEKIT_FIELD(alive, SAVEKIT_DEFAULT(true)),
    SAVEKIT_FIELD_OF(role, Class, SAVEKIT_DEFAULT(ROGUE)),
    SAVEKIT_ARRAY(dice, SAVEKIT_DEFAULT(6)),
    SAVEKIT_FIELD_OF(worn, Gear),
    SAVEKIT_LIST_OF(bag, bag_count, Gear, SAVEKIT_CAPACITY(bag_room)),
SAVEKIT_END
/* clang-format on */

static const char new_hero[] =
    "{'name': 'Ada', 'title': 'novice', 'home': 'town', 'health': 100, 'luck': 0.5, 'alive': true,"
    " 'role': 'rogue', 'dice': [6, 6], 'worn': {'name': 'stick', 'wear': 3}, 'bag': []}";

static Gear some_gear[] = {{"rope", 1, 77}, {NULL, 2, 77}};
static const Hero some_hero = {1,    "Bo",   "squire",      "hut",     40, 1, false,
                               MAGE, {1, 2}, {"hat", 0, 0}, some_gear, 2,  2, NULL};

static void every_shape_round_trips(void **state) {
    (void)state;
    savekit *kit = open_world(false);
    Game *known = known_game_make(kit, &result);
    Game game;
    game_start(&game);
    round_trip(kit, SAVEKIT_FROM(World, &known->world), SAVEKIT_INTO(World, &game.world));
    assert_int_equal(result.version, 1);
    assert_int_equal(result.steps_run, 0);
    difference found = {""};
    world_is_known(kit, &game.world, &found);
    assert_string_equal(found.text, "");

    game.world.actors[0].friends[1] = game.world.leader;
    assert_false(world_is_known(kit, &game.world, &found));
    assert_contains(found.text, "/actors/0/friends/1");
    savekit_release(kit, SAVEKIT_INTO(World, &game.world));
    known_game_free(kit, known);
}

static void a_new_game_and_an_empty_save_get_the_defaults(void **state) {
    (void)state;
    savekit *kit = OPEN(Hero, 1);
    Hero hero;
    memset(&hero, 0x5A, sizeof hero);
    assert_ok(savekit_init(kit, SAVEKIT_INTO(Hero, &hero), &result), &result);
    assert_state_is(SAVEKIT_FROM(Hero, &hero), new_hero);
    assert_loads(kit, json_text("{}"), SAVEKIT_REPLACE(Hero, &hero));
    assert_state_is(SAVEKIT_FROM(Hero, &hero), new_hero);
    assert_true(result.defaults_used >= 10);
    assert_int_equal(savekit_init(kit, SAVEKIT_REPLACE(Hero, &hero), NULL), SAVEKIT_OK);
    savekit_release(kit, SAVEKIT_INTO(Hero, &hero));
}

static void a_new_world_saves_and_loads(void **state) {
    (void)state;
    savekit *kit = open_world(false);
    Game first;
    Game second;
    game_start(&first);
    game_start(&second);
    first.props[1].wear = 99;
    first.props[1].inside = NULL;
    assert_ok(savekit_init(kit, SAVEKIT_INTO(World, &first.world), &result), &result);
    assert_int_equal(first.props[1].wear, 5);
    assert_ptr_equal(first.props[1].inside, &first.props[0]);
    round_trip(kit, SAVEKIT_FROM(World, &first.world), SAVEKIT_INTO(World, &second.world));
    savekit_release(kit, SAVEKIT_INTO(World, &first.world));
    savekit_release(kit, SAVEKIT_INTO(World, &second.world));
}

static void a_load_leaves_unlisted_members_alone(void **state) {
    (void)state;
    savekit *kit = OPEN(Hero, 1);
    Hero hero = {.unlisted = 7, .worn.cached = 8, .texture = &hero};
    round_trip(kit, SAVEKIT_FROM(Hero, &some_hero), SAVEKIT_INTO(Hero, &hero));
    assert_int_equal(result.defaults_used, 0);
    assert_int_equal(hero.bag[0].cached, 0);
    savekit_release(kit, SAVEKIT_INTO(Hero, &hero));
    assert_int_equal(hero.unlisted, 7);
    assert_int_equal(hero.worn.cached, 8);
    assert_ptr_equal(hero.texture, &hero);
}

static void the_game_may_grow_what_it_loaded(void **state) {
    (void)state;
    savekit *kit = OPEN(Hero, 1);
    savekit_allocator allocator = counted_allocator(&kit_heap);
    Hero hero;
    round_trip(kit, SAVEKIT_FROM(Hero, &some_hero), SAVEKIT_INTO(Hero, &hero));
    assert_true(hero.bag_room >= hero.bag_count);
    memset(hero.bag + hero.bag_count, 0, (hero.bag_room - hero.bag_count) * sizeof(Gear));
    hero.bag = allocator.reallocate(hero.bag, 100 * sizeof(Gear), allocator.user);
    hero.bag[0].name = allocator.reallocate(hero.bag[0].name, 100, allocator.user);
    savekit_release(kit, SAVEKIT_INTO(Hero, &hero));
}

static void release_zeroes_what_it_frees(void **state) {
    (void)state;
    savekit *kit = OPEN(Hero, 1);
    Hero hero;
    round_trip(kit, SAVEKIT_FROM(Hero, &some_hero), SAVEKIT_INTO(Hero, &hero));
    const char *home = hero.home;
    savekit_release(kit, SAVEKIT_INTO(Hero, &hero));
    assert_true(!hero.title && !hero.worn.name && !hero.bag && !hero.bag_count && !hero.bag_room);
    savekit_release(kit, SAVEKIT_INTO(Hero, &hero));
    assert_string_equal(home, "hut");
}

static void replacing_again_and_again_takes_no_more_memory(void **state) {
    (void)state;
    savekit *kit = open_world(false);
    Game *known = known_game_make(kit, &result);
    savekit_bytes bytes = encode(kit, SAVEKIT_FROM(World, &known->world));
    Game game;
    game_start(&game);
    size_t settled = 0;
    for (int i = 0; i < 10; i++) {
        assert_loads(kit, bytes, SAVEKIT_REPLACE(World, &game.world));
        settled = i == 1 ? kit_heap.bytes : settled;
    }
    assert_int_equal(kit_heap.bytes, settled);

    bytes.size /= 2;
    assert_load_fails(kit, bytes, SAVEKIT_REPLACE(World, &game.world), SAVEKIT_DAMAGED, NULL, NULL);
    assert_states_equal(SAVEKIT_FROM(World, &known->world), &game.world);
    savekit_release(kit, SAVEKIT_INTO(World, &game.world));
    known_game_free(kit, known);
}

static void a_clamp_applies_to_the_save_and_not_to_the_game(void **state) {
    (void)state;
    savekit *kit = OPEN(Hero, 1);
    const double lucks[][2] = {{7, 1}, {-INFINITY, 0}, {0.25, 0.25}};
    for (size_t i = 0; i < COUNT_OF(lucks); i++) {
        Hero hero = some_hero;
        Hero loaded;
        hero.luck = lucks[i][0];
        assert_loads(kit, encode(kit, SAVEKIT_FROM(Hero, &hero)), SAVEKIT_INTO(Hero, &loaded));
        assert_true(hero.luck == lucks[i][0] && loaded.luck == lucks[i][1]);
        savekit_release(kit, SAVEKIT_INTO(Hero, &loaded));
    }
}

static bool demand_a_title(const void *state, void *user, savekit_result *outcome) {
    const Hero *hero = state;
    ++*(int *)user;
    if (hero->health == 13) {
        return false;
    }
    return hero->title || savekit_fail(outcome, "%s has\nno title", hero->name);
}

static void the_validator_runs_before_a_save_and_after_a_load(void **state) {
    (void)state;
    int calls = 0;
    savekit_config config = test_config(savekit_type_Hero(), 1);
    config.validate = demand_a_title;
    config.user = &calls;
    savekit *kit = open_config(&config);
    Hero hero = some_hero;
    Hero loaded;
    round_trip(kit, SAVEKIT_FROM(Hero, &hero), SAVEKIT_INTO(Hero, &loaded));
    assert_int_equal(calls, 2);

    hero.title = NULL;
    assert_save_fails(kit, SAVEKIT_FROM(Hero, &hero), SAVEKIT_INVALID, "", "Bo has");
    assert_null(strchr(result.message, '\n'));
    assert_load_fails(kit, encode(OPEN(Hero, 1), SAVEKIT_FROM(Hero, &hero)),
                      SAVEKIT_REPLACE(Hero, &loaded), SAVEKIT_INVALID, "", "no title");
    hero.health = 13;
    assert_save_fails(kit, SAVEKIT_FROM(Hero, &hero), SAVEKIT_INVALID, "", "no reason");

    calls = 0;
    assert_ok(savekit_init(kit, SAVEKIT_REPLACE(Hero, &loaded), &result), &result);
    assert_int_equal(calls, 0);
    savekit_release(kit, SAVEKIT_INTO(Hero, &loaded));
}

/* Saves the known world with one thing wrong. */
#define ASSERT_SPOILT(change, path, part)                                                \
    do {                                                                                 \
        Game *game = known_game_make(kit, &result);                                      \
        World *world = &game->world;                                                     \
        change;                                                                          \
        assert_save_fails(kit, SAVEKIT_FROM(World, world), SAVEKIT_INVALID, path, part); \
        known_game_free(kit, game);                                                      \
    } while (0)

static void a_save_refuses_values_that_would_not_load(void **state) {
    (void)state;
    savekit *kit = open_world(false);
    static const Species stray = {2};
    ASSERT_SPOILT(world->score = -1, "score", "-1");
    ASSERT_SPOILT(memset(world->title, 'x', sizeof world->title), "title", NULL);
    ASSERT_SPOILT(memset(world->notes->next->text, 'x', 12), "notes[1].text", NULL);
    ASSERT_SPOILT(world->facing = (Facing)3, "facing", "3");
    ASSERT_SPOILT(world->effects = 2, "effects", NULL);
    ASSERT_SPOILT(world->pet = &stray, "pet", NULL);
    ASSERT_SPOILT(world->behaviour = abs, "behaviour", NULL);
    ASSERT_SPOILT(world->items[2].kind = (ItemKind)9, "items[2].kind", "9");
    ASSERT_SPOILT(world->extras = "[1]", NULL, "object");
    ASSERT_SPOILT(world->extras = "{\"a\": ", NULL, NULL);
    ASSERT_SPOILT(world->extras = "{\"score\": 1}", NULL, "score");
    ASSERT_SPOILT(world->extras = "{\"version\": 1}", NULL, "version");
    ASSERT_SPOILT(world->extras = "{\"a\": 1, \"a\": 2}", NULL, NULL);
}

static void a_save_refuses_containers_that_would_not_load(void **state) {
    (void)state;
    savekit *kit = open_world(false);
    ASSERT_SPOILT(world->recent_count = 5, "recent", "5");
    ASSERT_SPOILT(world->recent_count = -1, "recent", NULL);
    ASSERT_SPOILT(world->header_size = 9, "header", "9");
    ASSERT_SPOILT(world->thumbnail = NULL, "thumbnail", "NULL");
    ASSERT_SPOILT(world->items = NULL, "items", "NULL");
    ASSERT_SPOILT(world->paths[1].count = -2, "paths[1]", NULL);
    ASSERT_SPOILT(world->stats[2].name = "wins", NULL, "wins");
    ASSERT_SPOILT(world->stats[2].name = NULL, NULL, "stats");
    ASSERT_SPOILT(world->quests[1].number = 12, NULL, "12");
    ASSERT_SPOILT(world->exits[1].way = SOUTH, NULL, "south");
    ASSERT_SPOILT(world->notes->next->next = world->notes, "notes", NULL);
}

static void calls_refuse_the_wrong_type_or_no_state(void **state) {
    (void)state;
    savekit *kit = OPEN(Hero, 1);
    Gear gear = {0};
    Hero *nobody = NULL;
    assert_save_fails(kit, SAVEKIT_FROM(Gear, &gear), SAVEKIT_MISUSE, "", "Gear");
    assert_save_fails(kit, SAVEKIT_FROM(Hero, nobody), SAVEKIT_MISUSE, "", NULL);
    assert_load_fails(kit, json_text("{}"), SAVEKIT_INTO(Gear, &gear), SAVEKIT_MISUSE, "", "Gear");
    assert_status(decode(kit, json_text("{}"), SAVEKIT_INTO(Hero, nobody)), SAVEKIT_MISUSE,
                  &result);
    assert_int_equal(savekit_init(kit, SAVEKIT_INTO(Gear, &gear), NULL), SAVEKIT_MISUSE);
    assert_int_equal(savekit_encode(kit, SAVEKIT_FROM(Hero, &some_hero), NULL, NULL),
                     SAVEKIT_MISUSE);
    Hero hero;
    assert_int_equal(savekit_decode(kit, NULL, 2, SAVEKIT_INTO(Hero, &hero), NULL), SAVEKIT_MISUSE);
    assert_int_equal(savekit_decode(NULL, "{}", 2, SAVEKIT_INTO(Hero, &hero), NULL),
                     SAVEKIT_MISUSE);
    savekit_release(kit, SAVEKIT_INTO(Hero, nobody));
    savekit_free(kit, NULL);
    assert_int_equal(savekit_close(NULL), SAVEKIT_OK);
    assert_string_equal(savekit_status_name(SAVEKIT_SUPERSEDED), "SUPERSEDED");
    assert_string_equal(savekit_status_name((savekit_status)99), "UNKNOWN");
}

int run_state_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(every_shape_round_trips),
        TEST(a_new_game_and_an_empty_save_get_the_defaults),
        TEST_BOTH_FORMATS(a_new_world_saves_and_loads),
        TEST_BOTH_FORMATS(a_load_leaves_unlisted_members_alone),
        TEST_BOTH_FORMATS(the_game_may_grow_what_it_loaded),
        TEST_BOTH_FORMATS(release_zeroes_what_it_frees),
        TEST_BOTH_FORMATS(replacing_again_and_again_takes_no_more_memory),
        TEST_BOTH_FORMATS(a_clamp_applies_to_the_save_and_not_to_the_game),
        TEST_BOTH_FORMATS(the_validator_runs_before_a_save_and_after_a_load),
        TEST_BOTH_FORMATS(a_save_refuses_values_that_would_not_load),
        TEST_BOTH_FORMATS(a_save_refuses_containers_that_would_not_load),
        TEST(calls_refuse_the_wrong_type_or_no_state),
    };
    return cmocka_run_group_tests_name("state", tests, NULL, NULL);
}
