/* References, and the tables that the game owns. */
#include "core/harness.h"
#include "core/suites.h"

typedef struct Unit {
    int64_t id;
    struct Unit *target;
    struct Unit *next;
} Unit;

typedef struct Army {
    Unit *chosen[2];
    uint8_t chosen_count;
    Unit general;
    Unit guards[2];
    size_t guard_count;
    Unit *troops;
    size_t troop_count;
    Unit *scout, *marching;
} Army;

typedef struct Thing {
    const char *tag;
    const char *description;
    struct Thing *location;
    int uses;
    char *note;
} Thing;

typedef struct Story {
    Thing *things;
    size_t count;
    Thing *held;
} Story;

/* clang-format off */
static SAVEKIT_STRUCT(Unit)
    SAVEKIT_REF(target, Unit),
    SAVEKIT_FIELD(id, SAVEKIT_ID),
SAVEKIT_END

static SAVEKIT_STRUCT(Army)
    SAVEKIT_REFS(chosen, chosen_count, Unit),
    SAVEKIT_FIELD_OF(general, Unit),
    SAVEKIT_LIST_OF(guards, guard_count, Unit),
    SAVEKIT_LIST_OF(troops, troop_count, Unit),
    SAVEKIT_POINTER_OF(scout, Unit),
    SAVEKIT_LINKED_OF(marching, Unit, next),
SAVEKIT_END

static SAVEKIT_STRUCT(Thing)
    SAVEKIT_FIELD(tag, SAVEKIT_ID),
    SAVEKIT_REF(location, Thing),
    SAVEKIT_FIELD(uses),
    SAVEKIT_FIELD(note),
SAVEKIT_END

static SAVEKIT_STRUCT(Story)
    SAVEKIT_REF(held, Thing),
    SAVEKIT_TABLE_OF(things, count, Thing),
SAVEKIT_END
/* clang-format on */

static bool general_sees_a_guard(const void *state, void *user, savekit_result *outcome) {
    (void)user;
    const Army *army = state;
    return army->general.target == &army->guards[1] ||
           savekit_fail(outcome, "the reference points outside the validator's copy");
}

static void references_reach_records_wherever_they_are_held(void **state) {
    (void)state;
    savekit_config config = test_config(savekit_type_Army(), 1);
    config.validate = general_sees_a_guard;
    savekit *kit = open_config(&config);
    Army army = {.chosen_count = 2, .guard_count = 2, .troop_count = 2};
    Unit scout = {INT64_MIN, &army.general, NULL};
    Unit last = {6, &scout, NULL};
    Unit first = {5, &last, &last};
    Unit troops[2] = {{3, &troops[0], NULL}, {4, &army.guards[0], NULL}};
    army.general = (Unit){0, &army.guards[1], NULL};
    army.guards[0] = (Unit){1, &troops[1], NULL};
    army.guards[1] = (Unit){2, &first, NULL};
    army.chosen[1] = &army.general;
    army.troops = troops;
    army.scout = &scout;
    army.marching = &first;

    Army loaded = {0};
    for (int again = 0; again < 2; again++) {
        round_trip(kit, SAVEKIT_FROM(Army, &army), SAVEKIT_REPLACE(Army, &loaded));
        assert_ptr_equal(loaded.general.target, &loaded.guards[1]);
        assert_ptr_equal(loaded.chosen[1], &loaded.general);
        assert_ptr_equal(loaded.scout->target, &loaded.general);
        assert_ptr_equal(loaded.troops[1].target, &loaded.guards[0]);
        assert_ptr_equal(loaded.marching->next->target, loaded.scout);
    }
    savekit_release(kit, SAVEKIT_INTO(Army, &loaded));
}

/* The list moves as it grows, and these ids would all collide in a table indexed by low bits. */
static void many_references_link_through_a_growing_list(void **state) {
    (void)state;
    enum { COUNT = 100000 };
    Army army = {.general.id = -1, .troop_count = COUNT};
    army.troops = must_allocate(COUNT, sizeof(Unit));
    for (size_t i = 0; i < COUNT; i++) {
        army.troops[i] = (Unit){(int64_t)i << 32, &army.troops[i * 7919 % COUNT], NULL};
    }
    savekit *kit = OPEN(Army, 1);
    Army loaded;
    assert_loads(kit, encode(kit, SAVEKIT_FROM(Army, &army)), SAVEKIT_INTO(Army, &loaded));
    for (size_t i = 0; i < COUNT; i++) {
        assert_ptr_equal(loaded.troops[i].target, &loaded.troops[i * 7919 % COUNT]);
    }
    savekit_release(kit, SAVEKIT_INTO(Army, &loaded));
    free(army.troops);
}

static void a_save_refuses_a_dangling_pointer_or_a_repeated_id(void **state) {
    (void)state;
    savekit *kit = OPEN(Army, 1);
    Unit troops[3] = {{1, NULL, NULL}, {2, NULL, NULL}, {3, NULL, NULL}};
    Army army = {.troops = troops, .troop_count = 2};
    Unit twin = troops[0];
    Unit *freed = must_allocate(1, sizeof *freed);
    volatile uintptr_t address = (uintptr_t)freed; /* or gcc warns of the very use that is tested */
    free(freed);
    /* None may be read through: a sanitizer would see it. */
    Unit *strays[] = {&troops[2], &twin, &army.guards[0], (Unit *)address,
                      (Unit *)(void *)&troops[0].next};
    for (size_t i = 0; i < COUNT_OF(strays); i++) {
        troops[1].target = strays[i];
        assert_save_fails(kit, SAVEKIT_FROM(Army, &army), SAVEKIT_INVALID, "troops[1].target",
                          "Unit");
    }
    troops[1] = (Unit){77, NULL, NULL};
    army.general.id = 77;
    assert_save_fails(kit, SAVEKIT_FROM(Army, &army), SAVEKIT_INVALID, NULL, "77");
    assert_contains(result.path, "troops[1]");
}

static void a_load_refuses_an_unknown_or_repeated_id(void **state) {
    (void)state;
    static const refusal cases[] = {
        {"{'general': {'id': 1, 'target': 42}}", SAVEKIT_INVALID, "general.target", "42"},
        {"{'general': {'id': 1}, 'chosen': [1, -42]}", SAVEKIT_INVALID, "chosen[1]", "-42"},
        {"{'general': {'id': 1}, 'marching': [{'id': 2}, {'id': 3, 'target': 4}]}", SAVEKIT_INVALID,
         "marching[1].target", "4"},
        {"{'general': {'id': 42}, 'troops': [{'id': 2}, {'id': 42}]}", SAVEKIT_INVALID, NULL, "42"},
    };
    Army army = {0};
    assert_refusals(OPEN(Army, 1), SAVEKIT_INTO(Army, &army), cases, COUNT_OF(cases));
    assert_contains(result.path, "troops[1]");
}

static savekit *open_story(const Story *new_game, int version) {
    savekit_config config = test_config(savekit_type_Story(), version);
    config.new_game = new_game;
    savekit *kit = open_config(&config);
    if (version > 1) {
        savekit_register_migration(kit, 1, NULL);
    }
    return kit;
}

/* The first release: the player has carried the lamp into the cave. */
static savekit_bytes save_first_story(void) {
    Thing things[3] = {{.tag = "cave"}, {.tag = "player"}, {.tag = "lamp"}};
    Story story = {things, 3, NULL};
    savekit *kit = open_story(&story, 1);
    things[1].location = &things[0];
    things[2] = (Thing){"lamp", NULL, &things[1], 2, "dented"};
    story.held = &things[2];
    return encode(kit, SAVEKIT_FROM(Story, &story));
}

static void without_a_new_game_nothing_is_guessed(void **state) {
    (void)state;
    Thing things[4] = {{.tag = "lamp"}, {.tag = "player"}, {.tag = "cave"}, {.tag = "rope"}};
    Story story = {things, 3, NULL};
    savekit *kit = open_story(NULL, 1);
    assert_loads(kit, save_first_story(), SAVEKIT_REPLACE(Story, &story));
    assert_ptr_equal(things[0].location, &things[1]);

    assert_load_fails(kit, json_text("{'things': [{'tag': 'lamp'}]}"),
                      SAVEKIT_REPLACE(Story, &story), SAVEKIT_MISUSE, "things[0].location",
                      "new_game");
    story.count = 4;
    assert_load_fails(kit, save_first_story(), SAVEKIT_REPLACE(Story, &story), SAVEKIT_MISUSE,
                      "things[3]", "new_game");
    assert_int_equal(savekit_init(kit, SAVEKIT_REPLACE(Story, &story), NULL), SAVEKIT_MISUSE);
    assert_int_equal(savekit_export_schema(kit, "never written", NULL), SAVEKIT_MISUSE);
    savekit_release(kit, SAVEKIT_INTO(Story, &story));
}

static void a_later_release_may_reorder_and_add_rows(void **state) {
    (void)state;
    Thing things[4] = {{"lamp", "brass", NULL, 0, NULL},
                       {"rope", "hemp", &things[3], 9, NULL},
                       {"player", "you", NULL, 0, NULL},
                       {"cave", "dark", NULL, 0, NULL}};
    Story story = {things, 4, NULL};
    savekit *kit = open_story(&story, 2);
    things[1].location = &things[2];
    things[1].uses = 0;

    assert_loads(kit, save_first_story(), SAVEKIT_REPLACE(Story, &story));
    assert_ptr_equal(story.things, things);
    assert_int_equal(story.count, 4);
    assert_ptr_equal(story.held, &things[0]);
    assert_ptr_equal(things[0].location, &things[2]);
    assert_ptr_equal(things[2].location, &things[3]);
    assert_string_equal(things[0].note, "dented");
    assert_string_equal(things[0].description, "brass");
    assert_ptr_equal(things[1].location, &things[3]);
    assert_int_equal(things[1].uses, 9);

    assert_ok(savekit_init(kit, SAVEKIT_REPLACE(Story, &story), &result), &result);
    assert_true(!story.held && !things[0].location && !things[0].note && !things[0].uses);
    savekit_release(kit, SAVEKIT_INTO(Story, &story));
    assert_ptr_equal(story.things, things);
    assert_string_equal(things[3].tag, "cave");
}

static void a_refused_load_leaves_the_games_rows_alone(void **state) {
    (void)state;
    static const refusal cases[] = {
        {"{'things': [{'tag': 'cave', 'uses': 1}, {'tag': 'cave'}]}", SAVEKIT_INVALID, NULL,
         "cave"},
        {"{'things': [{'tag': 'cave', 'note': 'x'}], 'held': 'lamp'}", SAVEKIT_INVALID, "held",
         "lamp"},
        {"{'things': [{'tag': null}]}", SAVEKIT_INVALID, NULL, "things[0]"},
        {"{'things': [{'uses': 1}]}", SAVEKIT_INVALID, NULL, "tag"},
    };
    Thing things[2] = {{.tag = "cave"}, {.tag = "player"}};
    Thing before[2];
    memcpy(before, things, sizeof things);
    Story story = {things, 2, NULL};
    savekit *kit = open_story(&story, 1);
    assert_load_fails(kit, save_first_story(), SAVEKIT_INTO(Story, &story), SAVEKIT_INVALID, NULL,
                      "lamp");
    assert_refusals(kit, SAVEKIT_INTO(Story, &story), cases, COUNT_OF(cases));
    assert_memory_equal(before, things, sizeof things);
}

static void the_game_must_supply_its_rows(void **state) {
    (void)state;
    Thing things[3] = {{.tag = "cave"}, {.tag = "player"}, {.tag = "lamp"}};
    Story story = {things, 3, NULL};
    savekit *kit = open_story(&story, 1);
    savekit_bytes bytes = save_first_story();
    story.things = NULL;
    assert_load_fails(kit, bytes, SAVEKIT_INTO(Story, &story), SAVEKIT_MISUSE, NULL, "things");
    story.things = things;
    things[2].tag = "cave";
    assert_load_fails(kit, bytes, SAVEKIT_INTO(Story, &story), SAVEKIT_MISUSE, "things", "repeats");

    savekit_config config = test_config(savekit_type_Story(), 1);
    config.new_game = &story;
    assert_null(savekit_open(&config, &result));
    assert_result(SAVEKIT_MISUSE, NULL, "cave");
}

int run_reference_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(references_reach_records_wherever_they_are_held),
        TEST_BOTH_FORMATS(many_references_link_through_a_growing_list),
        TEST_BOTH_FORMATS(a_save_refuses_a_dangling_pointer_or_a_repeated_id),
        TEST(a_load_refuses_an_unknown_or_repeated_id),
        TEST_BOTH_FORMATS(without_a_new_game_nothing_is_guessed),
        TEST_BOTH_FORMATS(a_later_release_may_reorder_and_add_rows),
        TEST_BOTH_FORMATS(a_refused_load_leaves_the_games_rows_alone),
        TEST_BOTH_FORMATS(the_game_must_supply_its_rows),
    };
    return cmocka_run_group_tests_name("references", tests, NULL, NULL);
}
