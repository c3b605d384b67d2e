/* Scattered globals as the root, and the hook after a load. */
#include "core/harness.h"
#include "core/suites.h"

typedef struct Node {
    struct Node *next, *previous;
    int value;
} Node;

typedef struct {
    int health, unsaved;
    unsigned cursed : 1, unsaved_bit : 1;
    Node *held;
} Player;

typedef struct {
    char name[8];
    int visits;
} Room;

typedef struct {
    int depth;
    Player *owner;
} Floor;

static int level;
static Player players[2];
static Node nodes;
static Player *turn;
static int *scores;
static Room all_rooms[2] = {{"hall", 0}, {"cellar", 0}};
static Room *rooms = all_rooms;
static int room_count = 2;
static size_t score_count;
static savekit_areas floors;

#define GLOBALS(X) \
    X(level) X(players) X(nodes) X(turn) X(scores) X(score_count) X(rooms) X(room_count) X(floors)

/* clang-format off */
static SAVEKIT_STRUCT(Node) SAVEKIT_FIELD(value), SAVEKIT_END
static SAVEKIT_STRUCT(Player) SAVEKIT_FIELD(health), SAVEKIT_BITS(cursed), SAVEKIT_REF(held, Node), SAVEKIT_END
static SAVEKIT_STRUCT(Room) SAVEKIT_FIELD(name, SAVEKIT_ID), SAVEKIT_FIELD(visits), SAVEKIT_END
static SAVEKIT_STRUCT(Floor) SAVEKIT_FIELD(depth), SAVEKIT_END

static SAVEKIT_GLOBALS(Game, GLOBALS)
    SAVEKIT_FIELD(level, SAVEKIT_SUMMARY, SAVEKIT_DEFAULT(1)),
    SAVEKIT_ARRAY_OF(players, Player),
    SAVEKIT_DOUBLY_LINKED_OF(nodes.next, Node, next, previous, SAVEKIT_SENTINEL),
    SAVEKIT_REF(turn, Player),
    SAVEKIT_LIST(scores, score_count),
    SAVEKIT_TABLE_OF(rooms, room_count, Room),
    SAVEKIT_AREAS(floors),
SAVEKIT_END
/* clang-format on */

#define THE_GAME SAVEKIT_THE_GLOBALS(Game)

static size_t hooks_run;
static savekit_storage *storage;

static bool check_level(const void *state, void *user, savekit_result *outcome) {
    (void)user;
    return ((const Game *)state)->level != 13 || savekit_fail(outcome, "unlucky");
}

static void count_hook(void *state, void *user) {
    (void)user;
    assert_null(state);
    assert_ptr_equal(nodes.next->previous, &nodes);
    hooks_run++;
}

static void give_floor_an_owner(void *state, void *user) {
    (void)user;
    ((Floor *)state)->owner = turn;
}

static savekit *open_game(void) {
    savekit_config config = test_config(SAVEKIT_TYPE(Game), 1);
    savekit_config floor_config = test_config(SAVEKIT_TYPE(Floor), 1);
    config.storage = storage = savekit_memory_storage_open(NULL);
    config.new_game = THE_GAME;
    all_rooms[1].visits = 0;
    hooks_run = 0;
    config.validate = check_level;
    config.after_load = count_hook;
    floor_config.after_load = give_floor_an_owner;
    savekit *kit = must_open(&config);
    assert_non_null(savekit_add_area_type(kit, "floor", &floor_config, &result));
    assert_ok(savekit_init(kit, SAVEKIT_INTO(Game, THE_GAME), &result), &result);
    assert_int_equal(hooks_run, 1);
    return kit;
}

static void close_game(savekit *kit) {
    savekit_release(kit, SAVEKIT_INTO(Game, THE_GAME));
    assert_true(nodes.next == &nodes && nodes.previous == &nodes && !scores);
    savekit_close(kit);
    savekit_memory_storage_close(storage);
}

static void play(savekit *kit) {
    savekit_allocator allocator = counted_allocator(&kit_heap);
    Node *node = allocator.allocate(sizeof *node, allocator.user);
    *node = (Node){&nodes, &nodes, 42};
    nodes.next = nodes.previous = node;
    level = 7;
    players[1] = (Player){.health = 62, .cursed = 1, .held = node};
    turn = &players[1];
    all_rooms[1].visits = 3;
    assert_ok(
        savekit_area_put(kit, &floors, "one", SAVEKIT_FROM(Floor, &(Floor){.depth = 5}), &result),
        &result);
}

static void globals_are_saved_and_loaded_where_they_are(void **state) {
    (void)state;
    savekit *kit = open_game();
    assert_int_equal(level, 1);
    play(kit);
    assert_ok(savekit_save(kit, "a", SAVEKIT_FROM(Game, THE_GAME), &result), &result);
    assert_ok(savekit_init(kit, SAVEKIT_REPLACE(Game, THE_GAME), &result), &result);
    assert_true(level == 1 && !turn && nodes.next == &nodes && !all_rooms[1].visits);

    players[1].unsaved = 9;
    players[1].unsaved_bit = 1;
    assert_ok(savekit_load(kit, "a", SAVEKIT_REPLACE(Game, THE_GAME), &result), &result);
    assert_int_equal(hooks_run, 3);
    assert_true(level == 7 && turn == &players[1] && turn->health == 62 && turn->cursed);
    assert_true(turn->unsaved == 9 && turn->unsaved_bit && all_rooms[1].visits == 3);
    assert_true(turn->held == nodes.next && turn->held->value == 42);
    assert_true(turn->held->next == &nodes && nodes.previous == turn->held);

    Floor floor = {0};
    assert_ok(savekit_area_get(kit, &floors, "one", SAVEKIT_INTO(Floor, &floor), &result), &result);
    assert_true(floor.depth == 5 && floor.owner == turn);
    close_game(kit);
}

static void a_failed_load_changes_no_global_and_runs_no_hook(void **state) {
    (void)state;
    savekit *kit = open_game();
    play(kit);
    const Node *node = nodes.next;
    assert_status(decode(kit,
                         json_text("{'version': 1, 'level': 13, 'nodes': [{}], 'scores': [1]}"),
                         SAVEKIT_REPLACE(Game, THE_GAME)),
                  SAVEKIT_INVALID, &result);
    assert_status(savekit_load(kit, "none", SAVEKIT_REPLACE(Game, THE_GAME), &result),
                  SAVEKIT_EMPTY, &result);
    assert_true(level == 7 && nodes.next == node && !scores && turn == &players[1]);
    assert_int_equal(hooks_run, 1);
    level = 13;
    assert_save_fails(kit, SAVEKIT_FROM(Game, THE_GAME), SAVEKIT_INVALID, NULL, "unlucky");
    close_game(kit);
}

static void a_summary_goes_into_a_struct_of_its_own(void **state) {
    (void)state;
    savekit *kit = open_game();
    play(kit);
    assert_ok(savekit_save(kit, "a", SAVEKIT_FROM(Game, THE_GAME), &result), &result);
    level = 8;
    Game summary = {0};
    assert_ok(savekit_load_summary(kit, "a", SAVEKIT_INTO(Game, &summary), &result), &result);
    assert_true(summary.level == 7 && level == 8 && hooks_run == 1);
    assert_status(savekit_load_summary(kit, "a", SAVEKIT_INTO(Game, THE_GAME), &result),
                  SAVEKIT_MISUSE, &result);
    close_game(kit);
}

int run_global_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(globals_are_saved_and_loaded_where_they_are),
        TEST(a_failed_load_changes_no_global_and_runs_no_hook),
        TEST_BOTH_FORMATS(a_summary_goes_into_a_struct_of_its_own),
    };
    return cmocka_run_group_tests_name("globals", tests, NULL, NULL);
}
