/* The shapes of docs/adopting.md, all in one state. */
#include "core/harness.h"
#include "core/suites.h"
#include "fixtures/dungeon.h"
#include "support/files.h"

#include <stdio.h>

#define INTO(game) SAVEKIT_INTO(Dungeon, &(game).dungeon)
#define FROM(game) SAVEKIT_FROM(Dungeon, &(game).dungeon)

static void assert_described(const dungeon_game *game, const char *part) {
    char *text = dungeon_describe(&game->dungeon);
    if (part) {
        assert_contains(text, part);
    } else {
        assert_string_equal(text, dungeon_description);
    }
    free(text);
}

static savekit_bytes save_of_dungeon(savekit *kit) {
    dungeon_game game;
    dungeon_fill(&game, counted_allocator(&kit_heap));
    assert_described(&game, NULL);
    savekit_bytes save = encode(kit, FROM(game));
    assert_int_equal(result.weak_cleared, 1);
    savekit_release(kit, INTO(game));
    return save;
}

static void assert_loads_whole(savekit *kit, savekit_bytes save) {
    dungeon_game game;
    dungeon_start(&game);
    assert_loads(kit, save, INTO(game));
    assert_described(&game, NULL);
    savekit_release(kit, INTO(game));
}

static void every_shape_survives_a_round_trip(void **state) {
    (void)state;
    savekit *kit = OPEN(Dungeon, 1);
    savekit_bytes save = save_of_dungeon(kit);
    dungeon_game game;
    dungeon_start(&game);
    int unsaved = game.sectors[1].unsaved_area;
    assert_loads(kit, save, INTO(game));
    assert_int_equal(result.defaults_used, 0);
    assert_described(&game, NULL);
    assert_int_equal(game.sectors[1].unsaved_area, unsaved);
    assert_ptr_equal(game.dungeon.sparks, game.sparks);

    savekit_bytes again = encode(kit, FROM(game));
    assert_int_equal(again.size, save.size);
    assert_memory_equal(again.data, save.data, save.size);
    assert_loads(kit, save, SAVEKIT_REPLACE(Dungeon, &game.dungeon));
    assert_described(&game, NULL);
    savekit_release(kit, INTO(game));
    savekit_release(kit, INTO(game));
}

static void released_and_new_lists_can_be_added_to(void **state) {
    (void)state;
    savekit *kit = OPEN(Dungeon, 1);
    dungeon_game game;
    Dungeon *d = &game.dungeon;
    for (int is_new = 0; is_new < 2; is_new++) {
        if (is_new) {
            dungeon_start(&game);
            game.sectors[2].floor = 24;
            assert_ok(savekit_init(kit, INTO(game), &result), &result);
            assert_described(&game, "sector 24 mover -1\n\nstairs 0,0 record -1 path");
        } else {
            dungeon_fill(&game, counted_allocator(&kit_heap));
            savekit_release(kit, INTO(game));
        }
        assert_true(d->actors.next == &d->actors && d->actors.previous == &d->actors);
        assert_true(d->pack.next == &d->pack && d->pack.previous == &d->pack);
        assert_true(!d->messages && d->last_message == &d->messages && !d->turn);
        assert_true(!d->score_count && !d->width && !d->height && !d->tiles && !d->scores);
    }
}

/* ---- Steps ---- */

static bool reverse_list(json_t *save, const char *key, savekit_result *outcome) {
    json_t *list = json_object_get(save, key);
    json_t *reversed = json_array();
    for (size_t i = json_array_size(list); i-- > 0;) {
        json_array_append(reversed, json_array_get(list, i));
    }
    return savekit_set(save, key, reversed, outcome);
}

static bool reverse_lists(json_t *save, void *user, savekit_result *outcome) {
    (void)user;
    return reverse_list(save, "actors", outcome) && reverse_list(save, "pack", outcome);
}

static void references_follow_what_a_step_reorders(void **state) {
    (void)state;
    savekit *kit = OPEN(Dungeon, 2);
    savekit_register_migration(kit, 1, reverse_lists);
    dungeon_game game;
    dungeon_start(&game);
    assert_loads(kit, save_of_dungeon(OPEN(Dungeon, 1)), INTO(game));
    assert_described(&game, "door 72 sector 1\nmonster 1,2 to actor 1 ");
    assert_described(&game, "target 1 sector 2\n");
    assert_described(&game, "owner 1 watched\nitem 3, item 2 wielded, item 1");
    savekit_release(kit, INTO(game));
}

typedef struct spot Spot, OldSpot;
typedef Monster OldMonster;
static size_t steps_run;

static bool count_tree_step(json_t *tree, void *user, savekit_result *outcome) {
    steps_run++;
    return keep_tree(tree, user, outcome);
}

static bool keep_spot(const OldSpot *old, Spot *now, savekit_context *context) {
    (void)context;
    steps_run++;
    *now = *old;
    return true;
}

static bool keep_monster(const Monster *old, Monster *now, savekit_context *context) {
    (void)context;
    steps_run += old->level == now->level && old->luck == now->luck;
    return true;
}

/* clang-format off */
static SAVEKIT_STRUCT(OldSpot) SAVEKIT_FIELD(y), SAVEKIT_FIELD(x), SAVEKIT_END
static SAVEKIT_STRUCT(Spot) SAVEKIT_FIELD(x), SAVEKIT_FIELD(y), SAVEKIT_END
SAVEKIT_TYPED_STEP(OldSpot, Spot, keep_spot)
SAVEKIT_TYPED_STEP(Monster, Monster, keep_monster)
/* clang-format on */

static void each_kind_of_step_reaches_into_every_shape(void **state) {
    (void)state;
    enum { SPOTS = 2 + 1 + 2 + 6 };
    static const size_t expected[] = {1, SPOTS, SPOTS, 2, 2, 3, 2};
    savekit_bytes save = save_of_dungeon(OPEN(Dungeon, 1));
    for (size_t way = 0; way < COUNT_OF(expected); way++) {
        savekit *kit = OPEN(Dungeon, 2);
        const savekit_type *spot = SAVEKIT_TYPE(struct spot);
        savekit_status added[] = {
            way == 0 ? savekit_register_migration(kit, 1, count_tree_step) : SAVEKIT_OK,
            way == 1 ? savekit_register_type_migration(kit, 1, spot, count_tree_step) : SAVEKIT_OK,
            way == 2 ? savekit_register_typed_step(kit, 1, spot, SAVEKIT_TYPED(keep_spot))
                     : SAVEKIT_OK,
            way == 3 ? savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Monster),
                                                   SAVEKIT_TYPED(keep_monster))
                     : SAVEKIT_OK,
            way == 4 ? savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Spark), count_tree_step)
                     : SAVEKIT_OK,
            way == 5 ? savekit_register_list_migration(kit, 1, "pack", count_tree_step)
                     : SAVEKIT_OK,
            way == 6 ? savekit_register_list_migration(kit, 1, "actors.monster", count_tree_step)
                     : SAVEKIT_OK};
        assert_int_equal(added[way], SAVEKIT_OK);
        steps_run = 0;
        assert_loads_whole(kit, save);
        assert_int_equal(steps_run, expected[way]);
    }
}

static void the_schema_check_knows_every_shape(void **state) {
    void *folder = NULL;
    (void)state;
    assert_int_equal(folder_setup(&folder), 0);
    char *file = must_format("%s/schema.json", (char *)folder);
    assert_ok(savekit_export_schema(OPEN(Dungeon, 1), file, &result), &result);
    assert_ok(savekit_check_schema(OPEN(Dungeon, 1), file, NULL, NULL, &result), &result);
    savekit *kit = OPEN(Dungeon, 2);
    savekit_register_type_migration(kit, 1, SAVEKIT_TYPE(Monster), count_tree_step);
    steps_run = 0;
    assert_ok(savekit_check_schema(kit, file, NULL, NULL, &result), &result);
    assert_true(steps_run > 0);
    free(file);
    assert_int_equal(folder_teardown(&folder), 0);
}

/* ---- What is refused ---- */

static void a_save_that_disagrees_with_itself_is_refused(void **state) {
    (void)state;
#define SAVE(members) "{'version': 1, " members "}"
#define ACTOR(members) SAVE("'actors': [{" members "}]")
#define MONSTER(members) ACTOR("'type': 'monster', 'monster': {'act': 'dungeon_hunt', " members "}")
    static const refusal cases[] = {
        {MONSTER("'level': 1024"), SAVEKIT_INVALID, "actors[0].monster.level", "1023"},
        {MONSTER("'luck': -9"), SAVEKIT_INVALID, "actors[0].monster.luck", "-8"},
        {MONSTER("'letter': 256"), SAVEKIT_INVALID, "actors[0].monster.letter", "255"},
        {MONSTER("'mood': 128"), SAVEKIT_INVALID, "actors[0].monster.mood", "127"},
        {MONSTER("'sprite': 'TROLL'"), SAVEKIT_INVALID, "actors[0].monster.sprite", "4 bytes"},
        {MONSTER("'frame': 'dungeon_frames[300]'"), SAVEKIT_INVALID, "actors[0].monster.frame",
         NULL},
        {MONSTER("'goal': 5"), SAVEKIT_INVALID, "actors[0].monster.goal", "has the id \"5\""},
        {MONSTER("'goal': 0"), SAVEKIT_INVALID, "actors[0].monster.goal", "has the id \"0\""},
        {ACTOR("'type': 'ghost'"), SAVEKIT_INVALID, "actors[0].type", "ghost"},
        {ACTOR("'door': {}"), SAVEKIT_INVALID, NULL, NULL},
        {SAVE("'pack': [{'$id': 4}, {'$id': 4}]"), SAVEKIT_INVALID, "pack[1].$id", "another Item"},
        {SAVE("'sectors': [{}]"), SAVEKIT_MISUSE, "sectors", "the game has 3 of these"},
        {SAVE("'sectors': []"), SAVEKIT_MISUSE, "sectors", "the game has 3 of these"},
        {SAVE("'sparks': [null, null, null, null, null, null, {'label': 'x'}]"), SAVEKIT_INVALID,
         "sparks", "room for 6"},
        {SAVE("'sounds': [[-1, 5], null, null, null]"), SAVEKIT_INVALID, "sounds[0]", "is free"},
        {SAVE("'scores': [1], 'names': ['a', 'b']"), SAVEKIT_INVALID, "names", "shares its count"},
        {SAVE("'names': ['a', 'b'], 'scores': [1]"), SAVEKIT_INVALID, "scores", "shares its count"},
        {SAVE("'scores': [], 'names': ['a']"), SAVEKIT_INVALID, "names", "shares its count"},
        {SAVE("'names': ['a', 'b', 'c', 'd', 'e']"), SAVEKIT_INVALID, "names", "at most 4"},
        {SAVE("'tiles': [[1, 2], [3]]"), SAVEKIT_INVALID, "tiles[1]", "first row"},
        {SAVE("'tiles': [[1, 2]], 'exits': [[{}]]"), SAVEKIT_INVALID, "exits", "shares its count"},
        {SAVE("'tiles': [[1]], 'exits': [[{}], [{}]]"), SAVEKIT_INVALID, "exits", "1 rows"},
    };
    dungeon_game game;
    dungeon_start(&game);
    assert_refusals(OPEN(Dungeon, 1), INTO(game), cases, COUNT_OF(cases));
}

static void what_a_save_lacks_gets_defaults(void **state) {
    (void)state;
    savekit *kit = OPEN(Dungeon, 1);
    dungeon_game game;
    dungeon_start(&game);
    assert_loads(
        kit,
        json_text("{'version': 1, 'names': ['a', 'b'], 'exits': [[{'x': 4}, {}]], 'actors':"
                  "[{'monster': {'act': 'dungeon_hunt', 'target': 8}, 'type': 'monster'}]}"),
        INTO(game));
    assert_int_equal(result.weak_cleared, 1);
    assert_described(&game, "bits 0 1 0 0");
    assert_described(&game, " a=0 b=0\n0/4 0/0");
    savekit_release(kit, INTO(game));
}

static void a_state_that_cannot_be_walked_is_refused(void **state) {
    (void)state;
    savekit *kit = OPEN(Dungeon, 1);
    dungeon_game game;
    Dungeon *d = &game.dungeon;
    dungeon_fill(&game, counted_allocator(&kit_heap));
    Actor *second = d->actors.next->next;

    second->kind = 77;
    assert_save_fails(kit, FROM(game), SAVEKIT_INVALID, "actors[1]", "no case of Actor");
    second->kind = DOOR;

    d->actors.previous->next = second;
    assert_save_fails(kit, FROM(game), SAVEKIT_INVALID, "actors", "loops");
    d->actors.previous->next = &d->actors;

    d->watched_heat = &game.sparks[2].heat;
    assert_save_fails(kit, FROM(game), SAVEKIT_INVALID, "watched_heat", "points to no Spark");
    d->watched_heat = NULL;

    d->wielded = (Item *)(void *)((char *)d->wielded + sizeof(void *));
    assert_save_fails(kit, FROM(game), SAVEKIT_INVALID, "wielded", "points to no Item");
    savekit_release(kit, INTO(game));
}

/* ---- Memory ---- */

static void any_allocation_may_fail(void **state) {
    (void)state;
    savekit_bytes save = save_of_dungeon(OPEN(Dungeon, 1));
    for (int version = 1; version <= 2; version++) {
        dungeon_game game;
        dungeon_fill(&game, counted_allocator(&kit_heap));
        savekit *kit = NULL;
        savekit_config config = test_config(SAVEKIT_TYPE(Dungeon), version);
        for (size_t request = 1; !kit; request++) {
            kit_heap.fail_at = kit_heap.requests + request;
            kit = savekit_open(&config, &result);
            assert_true(kit || result.status == SAVEKIT_NO_MEMORY);
        }
        kit_heap.fail_at = 0;
        if (version == 2) {
            savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Monster), SAVEKIT_TYPED(keep_monster));
        }
        savekit_status status = SAVEKIT_NO_MEMORY;
        for (size_t request = 1; status == SAVEKIT_NO_MEMORY; request++) {
            savekit_bytes bytes = {0};
            kit_heap.fail_at = kit_heap.requests + request;
            status = savekit_encode(kit, FROM(game), &bytes, &result);
            savekit_free(kit, bytes.data);
            status = status ? status : decode(kit, save, SAVEKIT_REPLACE(Dungeon, &game.dungeon));
            kit_heap.fail_at = 0;
            assert_described(&game, NULL);
        }
        assert_ok(status, &result);
        savekit_release(kit, INTO(game));
        savekit_close(kit);
    }
}

/* A zone cannot resize its blocks. Afterwards it has just what the state owns. */
static void a_state_can_come_from_a_zone(void **state) {
    (void)state;
    counted_heap zone = {0};
    dungeon_game game;
    dungeon_fill(&game, counted_allocator(&zone));
    size_t blocks = zone.blocks - 1; /* One actor is not saved. */
    for (int version = 1; version <= 2; version++) {
        savekit_config config = test_config(SAVEKIT_TYPE(Dungeon), version);
        config.state_allocator = counted_allocator(&zone);
        config.state_allocator.reallocate = NULL;
        savekit *kit = open_config(&config);
        if (version == 2) {
            savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Monster), SAVEKIT_TYPED(keep_monster));
            savekit_register_migration(kit, 1, keep_tree);
        }
        assert_loads(kit, save_of_dungeon(OPEN(Dungeon, 1)),
                     SAVEKIT_REPLACE(Dungeon, &game.dungeon));
        assert_described(&game, NULL);
        assert_int_equal(zone.blocks, blocks);
        size_t requests = zone.requests;
        (void)encode(kit, FROM(game));
        assert_int_equal(zone.requests, requests);
        if (version == 2) {
            savekit_release(kit, INTO(game));
        }
    }
    assert_int_equal(zone.blocks, 0);
}

/* ---- Slots ---- */

static void a_background_save_and_a_rescue_file_have_every_shape(void **state) {
    (void)state;
    savekit_storage *storage = savekit_memory_storage_open(NULL);
    savekit_config config = test_config(SAVEKIT_TYPE(Dungeon), 1);
    config.storage = storage;
    savekit *kit = must_open(&config);
    dungeon_game game;
    dungeon_fill(&game, counted_allocator(&kit_heap));
    savekit_save_background(kit, "a", FROM(game), &result);
    assert_ok(savekit_wait(kit, &result), &result);
    assert_int_equal(result.weak_cleared, 1);
    assert_ok(savekit_load(kit, "a", SAVEKIT_REPLACE(Dungeon, &game.dungeon), &result), &result);
    assert_described(&game, NULL);

    game.dungeon.watched_heat = &game.dungeon.record;
    assert_status(savekit_save(kit, "a", FROM(game), &result), SAVEKIT_INVALID, &result);
    assert_true(result.rescued);
    assert_ok(savekit_load_rescue(kit, "a", SAVEKIT_REPLACE(Dungeon, &game.dungeon), &result),
              &result);
    assert_null(game.dungeon.watched_heat);
    game.dungeon.watched_heat = &game.sparks[3].heat;
    assert_described(&game, NULL);
    savekit_release(kit, INTO(game));
    savekit_close(kit);
    savekit_memory_storage_close(storage);
}

typedef struct {
    int in_use, number;
} Seat;

typedef struct {
    Seat *seats;
    int seat_count;
} Hall;

typedef struct {
    int id;
    Seat *seat;
    int dish_count;
    int *dishes;
} Guest;

typedef struct {
    Seat throne;
    Guest *guests;
    int guest_count;
} Feast;

/* clang-format off */
static SAVEKIT_STRUCT(Seat) SAVEKIT_FIELD(number), SAVEKIT_END
static SAVEKIT_STRUCT(Hall)
    SAVEKIT_POOL_OF(seats, Seat, in_use, SAVEKIT_COUNT(seat_count), SAVEKIT_SLOTS(500)),
SAVEKIT_END
static SAVEKIT_STRUCT(Guest)
    SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_REF(seat, Seat), SAVEKIT_LIST(dishes, dish_count),
SAVEKIT_END
static SAVEKIT_STRUCT(Feast)
    SAVEKIT_FIELD_OF(throne, Seat), SAVEKIT_TABLE_OF(guests, guest_count, Guest),
SAVEKIT_END
/* clang-format on */

static void the_spare_slots_of_a_games_pool_are_not_held_against_the_limit(void **state) {
    (void)state;
    savekit_config config = test_config(savekit_type_Hall(), 1);
    config.limits.memory = 1000;
    savekit *kit = open_config(&config);
    Seat seats[500] = {{1, 7}};
    Hall hall = {seats, 1};
    savekit_bytes save = encode(kit, SAVEKIT_FROM(Hall, &hall));
    seats[0].number = 0;
    seats[499].in_use = 1;
    assert_loads(kit, save, SAVEKIT_INTO(Hall, &hall));
    assert_int_equal(seats[0].number, 7);
    assert_int_equal(seats[499].in_use, 0);
}

typedef struct {
    int number; /* -1 in a free one. */
    char *label;
} Locker;

typedef struct {
    char *name;
    Locker lockers[2];
} Gym;

static bool is_rented(const void *locker) {
    return ((const Locker *)locker)->number >= 0;
}

/* clang-format off */
static SAVEKIT_STRUCT(Locker)
    SAVEKIT_FIELD(number, SAVEKIT_DEFAULT(-1)), SAVEKIT_FIELD(label, SAVEKIT_DEFAULT("vacant")),
SAVEKIT_END
static SAVEKIT_STRUCT(Gym) SAVEKIT_FIELD(name), SAVEKIT_POOL_IF(lockers, Locker, is_rented), SAVEKIT_END
/* clang-format on */

static void the_defaults_of_a_free_slot_are_not_held_against_the_limit(void **state) {
    (void)state;
    char name[] = "Al"; /* It takes all of the limit, and less than a label would. */
    savekit_config config = test_config(savekit_type_Gym(), 1);
    config.limits.memory = sizeof name + 32;
    savekit *kit = open_config(&config);
    Gym gym = {name, {{-1, NULL}, {-1, NULL}}};
    Gym loaded;
    assert_loads(kit, encode(kit, SAVEKIT_FROM(Gym, &gym)), SAVEKIT_INTO(Gym, &loaded));
    assert_int_equal(loaded.lockers[1].number, -1);
    savekit_release(kit, SAVEKIT_INTO(Gym, &loaded));
}

static void a_new_games_table_may_point_to_a_struct_with_no_id(void **state) {
    (void)state;
    Feast feast = {.guest_count = 2};
    Guest guests[] = {{1, &feast.throne}, {2, &feast.throne}};
    feast.guests = guests;
    savekit_config config = test_config(savekit_type_Feast(), 1);
    config.new_game = &feast;
    savekit *kit = open_config(&config);
    feast.guest_count = 1;
    savekit_bytes save = encode(kit, SAVEKIT_FROM(Feast, &feast));
    feast.guest_count = 2;
    assert_loads(kit, save, SAVEKIT_INTO(Feast, &feast));
    assert_ptr_equal(guests[0].seat, &feast.throne);
    assert_null(guests[1].seat);
}

/* It takes UBSan to see this go wrong. */
static void a_tables_row_may_have_a_count_before_its_list(void **state) {
    (void)state;
    savekit *kit = OPEN(Feast, 1);
    Guest guest = {1, NULL, 2, (int[]){5, 6}};
    Feast feast = {.guests = &guest, .guest_count = 1};
    savekit_bytes save = encode(kit, SAVEKIT_FROM(Feast, &feast));
    guest.dish_count = 0;
    assert_loads(kit, save, SAVEKIT_INTO(Feast, &feast));
    assert_int_equal(guest.dish_count, 2);
    savekit_release(kit, SAVEKIT_INTO(Feast, &feast));
}

static void frozen_dungeons_load(void **state) {
    (void)state;
    const char *source = getenv("SAVEKIT_SOURCE");
    assert_non_null(source);
    const char *name = test_format == SAVEKIT_JSON ? "tests/fixtures/1.1/dungeon.json"
                                                   : "tests/fixtures/1.1/dungeon.sav";
    savekit_bytes save = read_file(source, name);
    assert_loads_whole(OPEN(Dungeon, 1), save);
    free(save.data);
}

int run_dungeon_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(every_shape_survives_a_round_trip),
        TEST(released_and_new_lists_can_be_added_to),
        TEST_BOTH_FORMATS(references_follow_what_a_step_reorders),
        TEST_BOTH_FORMATS(each_kind_of_step_reaches_into_every_shape),
        TEST(the_schema_check_knows_every_shape),
        TEST(a_save_that_disagrees_with_itself_is_refused),
        TEST(what_a_save_lacks_gets_defaults),
        TEST_BOTH_FORMATS(a_state_that_cannot_be_walked_is_refused),
        TEST_BOTH_FORMATS(any_allocation_may_fail),
        TEST_BOTH_FORMATS(a_state_can_come_from_a_zone),
        TEST_BOTH_FORMATS(a_background_save_and_a_rescue_file_have_every_shape),
        TEST_BOTH_FORMATS(the_spare_slots_of_a_games_pool_are_not_held_against_the_limit),
        TEST_BOTH_FORMATS(the_defaults_of_a_free_slot_are_not_held_against_the_limit),
        TEST_BOTH_FORMATS(a_new_games_table_may_point_to_a_struct_with_no_id),
        TEST_BOTH_FORMATS(a_tables_row_may_have_a_count_before_its_list),
        TEST_BOTH_FORMATS(frozen_dungeons_load),
    };
    return cmocka_run_group_tests_name("dungeon", tests, NULL, NULL);
}
