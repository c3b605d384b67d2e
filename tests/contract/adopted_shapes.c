/* The check of the rows in docs/adopting.md. */
#include "game_kits.h"

/* clang-format off */
typedef void (*action)(void);
static int acted;
static void walk(void) { acted = 1; }
static void swing(void) { acted = 2; }
static SAVEKIT_FUNCTIONS(action) SAVEKIT_FUNCTION(walk), SAVEKIT_FUNCTION(swing), SAVEKIT_END

typedef struct Head { struct Head *next; action act; int kind; } Head;
typedef struct { Head head; int health; char *name; } Monster;
typedef struct { Head head; int height; } Door;
typedef struct { Head *first; } Level;
static bool walks(const void *node) { return ((const Head *)node)->act == walk; }
static bool swings(const void *node) { return ((const Head *)node)->act == swing; }
static bool is_odd_door(const void *node) { return swings(node) && ((const Head *)node)->kind == 7777; }
static bool is_any(const void *node) { return node != NULL; }

TABLE(Head, Common, SAVEKIT_FIELD_OF(act, action), SAVEKIT_FIELD(kind))
static SAVEKIT_STRUCT(Monster) SAVEKIT_FIELD_OF(head, Common), SAVEKIT_FIELD(health), SAVEKIT_FIELD(name), SAVEKIT_END
static SAVEKIT_STRUCT(Door) SAVEKIT_FIELD_OF(head.act, action), SAVEKIT_FIELD(head.kind), SAVEKIT_FIELD(height), SAVEKIT_END
#define LEVEL(T, ...) typedef Head T##Head; static SAVEKIT_CASES(T##Head) __VA_ARGS__, SAVEKIT_END \
    TABLE(Level, T, SAVEKIT_LINKED_OF(first, T##Head, next))
LEVEL(Tested, SAVEKIT_CASE_IF(Monster, "monster", walks), SAVEKIT_CASE_IF(Door, "door", swings))
LEVEL(Obscure, SAVEKIT_CASE_IF(Door, "door", is_odd_door), SAVEKIT_CASE_IF(Monster, "monster", is_any))
LEVEL(Tagged, SAVEKIT_CASE(Monster, "monster", kind, 1), SAVEKIT_CASE(Door, "door", kind, 5000))
LEVEL(Retagged, SAVEKIT_CASE(Monster, "monster", kind, 2), SAVEKIT_CASE(Door, "door", kind, 5000))

typedef struct { bool used; unsigned alive : 1; int health; } Slot;
typedef struct { Slot slots[3]; } Pool;
static bool is_alive(const void *slot) { return ((const Slot *)slot)->alive; }
static bool is_lucky(const void *slot) { return ((const Slot *)slot)->health == 777777; }
TABLE(Slot, Bare, SAVEKIT_FIELD(health))
TABLE(Slot, Flagged, SAVEKIT_FIELD(used), SAVEKIT_BITS(alive), SAVEKIT_FIELD(health))
TABLE(Slot, Unflagged, SAVEKIT_DROPPED("used"), SAVEKIT_BITS(alive), SAVEKIT_FIELD(health))
TABLE(Pool, BarePool, SAVEKIT_POOL_OF(slots, Bare, used))
TABLE(Pool, FlaggedPool, SAVEKIT_POOL_OF(slots, Flagged, used))
TABLE(Pool, UnflaggedPool, SAVEKIT_POOL_OF(slots, Unflagged, used))
TABLE(Pool, TestedPool, SAVEKIT_POOL_IF(slots, Flagged, is_alive))
TABLE(Pool, ObscurePool, SAVEKIT_POOL_IF(slots, Flagged, is_lucky))
TABLE(Pool, NoPool, SAVEKIT_ARRAY_OF(slots, Flagged))

typedef struct { int health; } Foe;
typedef struct { Foe foes[2], others[2], boss; Foe *target; } Room;
static SAVEKIT_STRUCT(Foe) SAVEKIT_FIELD(health), SAVEKIT_END
TABLE(Room, Calm, SAVEKIT_ARRAY_OF(foes, Foe))
TABLE(Room, Aimed, SAVEKIT_ARRAY_OF(foes, Foe), SAVEKIT_REF(target, Foe, SAVEKIT_WEAK))
TABLE(Room, Bossed, SAVEKIT_ARRAY_OF(foes, Foe), SAVEKIT_FIELD_OF(boss, Foe), SAVEKIT_REF(target, Foe, SAVEKIT_WEAK))
TABLE(Room, Renamed, SAVEKIT_ARRAY_OF(others, Foe), SAVEKIT_REF(target, Foe, SAVEKIT_WEAK))
TABLE(Room, Carried, SAVEKIT_ARRAY_OF(others, Foe, SAVEKIT_WAS("foes", 1)), SAVEKIT_REF(target, Foe, SAVEKIT_WEAK))
TABLE(Room, Calmed, SAVEKIT_ARRAY_OF(foes, Foe), SAVEKIT_DROPPED("target"))
typedef struct { Foe foes[4]; int count; Foe *target; } Crowd;
static SAVEKIT_STRUCT(Crowd) SAVEKIT_LIST_OF(foes, count, Foe), SAVEKIT_REF(target, Foe, SAVEKIT_WEAK), SAVEKIT_END

typedef int Color;
static SAVEKIT_ENUM(Color) SAVEKIT_NAME(0, "red"), SAVEKIT_NAME(1, "green"), SAVEKIT_NAME(2, "blue"), SAVEKIT_END
typedef struct { int *cells, count; } Line;
static SAVEKIT_TYPEDEF(Line) SAVEKIT_LIST(value.cells, value.count), SAVEKIT_END
typedef struct { int n, m, a[4], b[4], few[2], **grid; Color colors[4]; unsigned char *bytes; Line *lines; } Lists;
TABLE(Lists, Apart, SAVEKIT_LIST(a, n), SAVEKIT_LIST(b, m))
TABLE(Lists, Fixed, SAVEKIT_ARRAY(a), SAVEKIT_ARRAY(b))
TABLE(Lists, Together, SAVEKIT_LIST(a, n), SAVEKIT_LIST(b, n))
TABLE(Lists, Cramped, SAVEKIT_LIST(a, n), SAVEKIT_LIST(b, n), SAVEKIT_LIST(few, n))
TABLE(Lists, Ragged, SAVEKIT_LIST_OF(lines, n, Line, SAVEKIT_KEY("grid")))
TABLE(Lists, Grid, SAVEKIT_ROWS(grid, n, m))
TABLE(Lists, Square, SAVEKIT_ROWS(grid, n, n))
TABLE(Lists, Motley, SAVEKIT_LIST(a, n), SAVEKIT_LIST_OF(colors, n, Color), SAVEKIT_BLOB(bytes, n), SAVEKIT_ROWS(grid, m, n))

STEP(change_nothing, true)
STEP(reset_height, SET("height", 1))
STEP(reset_health, SET("health", 1))
STEP(reset_grid, SET("grid", 1))
STEP(lose_number, json_object_del(tree, "$id") == 0)
STEP(bury_all, json_array_clear(json_object_get(tree, "foes")) == 0)
/* clang-format on */

static bool free_unused(json_t *tree, void *user, savekit_result *result) {
    json_t *slots = json_object_get(tree, "slots");
    (void)user, (void)result;
    for (size_t i = 0; i < json_array_size(slots); i++) {
        if (!json_is_true(json_object_get(json_array_get(slots, i), "used"))) {
            (void)json_array_set_new(slots, i, json_null());
        }
    }
    return true;
}

static bool copy_foes(const Aimed *old, Renamed *now, savekit_context *context) {
    (void)context;
    memcpy(now->others, old->foes, sizeof now->others);
    return true;
}
SAVEKIT_TYPED_STEP(Aimed, Renamed, copy_foes)

static bool carry_foes(const Aimed *old, Carried *now, savekit_context *context) {
    return copy_foes(old, now, context);
}
SAVEKIT_TYPED_STEP(Aimed, Carried, carry_foes)

void made_up_nodes_are_of_their_cases(void **state) {
    static const char overwrites[] = "overwrites this value";
    start_history(*state, FIRST(Tested));
    expect_finding(*state, GAME(Tested, {1}), NULL);
    expect_finding(*state, GAME(Tested, {1, change_nothing, SAVEKIT_TYPE(Door)}), NULL);
    expect_finding(*state, GAME(Tested, {1, reset_height, SAVEKIT_TYPE(Door)}), overwrites);
    expect_finding(*state, GAME(Tested, {1, reset_health, SAVEKIT_TYPE(Monster)}), overwrites);
    start_history(*state, FIRST(Obscure));
    expect_finding(*state, GAME(Obscure, {1}), NULL);
    start_history(*state, FIRST(Tagged));
    expect_finding(*state, GAME(Tagged, {1}), NULL);
    expect_finding(*state, GAME(Retagged, {1}), "saves of version 1 no longer load");
    expect_finding_despite_failures(*state, SAVEKIT_TYPE(Retagged), (game_step[]){{1}, {0}});
}

void made_up_slots_are_in_use(void **state) {
    start_history(*state, FIRST(FlaggedPool));
    expect_finding(*state, GAME(FlaggedPool, {1}), NULL);
    start_history(*state, FIRST(TestedPool));
    expect_finding(*state, GAME(TestedPool, {1}), NULL);
    start_history(*state, FIRST(ObscurePool));
    expect_finding(*state, GAME(ObscurePool, {1}), NULL);
    start_history(*state, FIRST(BarePool));
    expect_finding(*state, GAME(FlaggedPool, {1}), "saves of version 1 no longer load");
}

void an_array_that_becomes_a_pool_needs_a_step(void **state) {
    start_history(*state, FIRST(NoPool));
    expect_finding(*state, GAME(UnflaggedPool, {1}), "slots[]: it is now a slot of a pool");
    expect_finding(*state, GAME(FlaggedPool, {1}), "slots[]: it is now a slot of a pool");
    expect_finding(*state, GAME(TestedPool, {1}), "slots[]: it is now a slot of a pool");
    expect_finding(*state, GAME(FlaggedPool, {1, change_nothing}), "no longer load");
    expect_finding(*state, GAME(FlaggedPool, {1, free_unused}), NULL);
}

void the_first_reference_needs_only_a_version(void **state) {
    start_history(*state, FIRST(Calm));
    expect_finding(*state, GAME(Aimed, {1}), NULL);
    expect_finding(*state, GAME(Bossed, {1}), NULL);
    expect_finding(*state, FIRST(Aimed), "harmless");
    release_kit(*state, GAME(Aimed, {1}));
    expect_finding(*state, GAME(Calmed, {1}, {2}), NULL);
}

void a_step_that_loses_numbers_is_reported(void **state) {
    start_history(*state, FIRST(Crowd));
    expect_finding(*state, GAME(Crowd, {1, lose_number, SAVEKIT_TYPE(Foe)}), "without its \"$id\"");
    expect_finding(*state, GAME(Crowd, {1, bury_all}), NULL);

    start_history(*state, FIRST(Aimed));
    savekit_config config = SAVEKIT_CONFIG(Renamed, 2, NULL);
    savekit *kit = must_open(&config);
    assert_int_equal(
        savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Renamed), SAVEKIT_TYPED(copy_foes)),
        SAVEKIT_OK);
    expect_finding(*state, kit, "cannot see this number");

    config = SAVEKIT_CONFIG(Carried, 2, NULL);
    kit = must_open(&config);
    assert_int_equal(
        savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Carried), SAVEKIT_TYPED(carry_foes)),
        SAVEKIT_OK);
    expect_finding(*state, kit, NULL);
}

void lists_that_begin_to_share_a_count_need_a_step(void **state) {
    start_history(*state, FIRST(Apart));
    expect_finding(*state, GAME(Together, {1}), "b: it now shares a count with \"a\"");
    start_history(*state, FIRST(Fixed));
    expect_finding(*state, GAME(Together, {1}), NULL);
    start_history(*state, FIRST(Together));
    expect_finding(*state, GAME(Apart, {1}), NULL);
    expect_finding(*state, FIRST(Apart), "harmless");
    expect_finding(*state, GAME(Cramped, {1}), "few: this new list has room for 2");
    start_history(*state, FIRST(Ragged));
    expect_finding(*state, GAME(Grid, {1}), "grid: its rows must now be of one length");
    start_history(*state, FIRST(Grid));
    expect_finding(*state, GAME(Square, {1}), "grid: its height and width are now one count");
}

void made_up_lists_agree_on_their_count(void **state) {
    start_history(*state, FIRST(Motley));
    expect_finding(*state, GAME(Motley, {1}), NULL);
    expect_finding(*state, GAME(Motley, {1, change_nothing}), NULL);
    expect_finding_despite_failures(*state, SAVEKIT_TYPE(Motley),
                                    (game_step[]){{1, reset_grid}, {0}});
}
