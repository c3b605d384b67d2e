/* Typed steps: what they start from, who owns what, and how they meet other steps and features. */
#include "core/harness.h"
#include "core/suites.h"
#include "fixtures/world.h"

typedef enum Job { SMITH, THIEF } Job;

typedef struct Tool {
    char *label;
    int wear;
} Tool;

typedef struct Serf1 {
    char id[8];
    char *title;
    int8_t age;
    int luck;
    Job job;
    union {
        int anvils;
        char *alias;
    } as;
    Tool *tools;
    int tool_count;
    struct Serf *friend;
} Serf1;

typedef struct Serf {
    struct Serf *friend;
    char id[8];
    char *name, *motto;
    int64_t age;
    int8_t luck;
    int rank;
    Job job;
    union {
        int anvils;
        char *alias;
    } as;
    int tool_count;
    Tool *tools;
} Serf;

typedef struct Manor {
    Serf serfs[2];
} Manor;

typedef struct Wear {
    int wear;
    char *rest;
} Wear;

/* The first version's serfs refer to each other by id, as today's do. */
typedef struct Saved1 {
    char id[8];
    char *title;
    int8_t age;
    int luck;
    Job job;
    union {
        int anvils;
        char *alias;
    } as;
    Tool *tools;
    int tool_count;
    char *friend;
} Saved1;

typedef struct SavedManor1 {
    Saved1 serfs[2];
} SavedManor1;

/* clang-format off */
#define SERF_ROWS \
    SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD(age), SAVEKIT_FIELD(luck), SAVEKIT_FIELD_OF(job, Job), \
    SAVEKIT_FIELD(as.anvils, SAVEKIT_WHEN(job, SMITH)), SAVEKIT_FIELD(as.alias, SAVEKIT_WHEN(job, THIEF)), \
    SAVEKIT_LIST_OF(tools, tool_count, Tool)

static SAVEKIT_ENUM(Job) SAVEKIT_NAME(SMITH, "smith"), SAVEKIT_NAME(THIEF, "thief"), SAVEKIT_END
static SAVEKIT_STRUCT(Tool) SAVEKIT_FIELD(label), SAVEKIT_FIELD(wear, SAVEKIT_MAX(100)), SAVEKIT_END
static SAVEKIT_STRUCT(Serf)
    SERF_ROWS, SAVEKIT_REF(friend, Serf), SAVEKIT_FIELD(name), SAVEKIT_FIELD(motto), SAVEKIT_FIELD(rank, SAVEKIT_DEFAULT(4)),
SAVEKIT_END
static SAVEKIT_STRUCT(Manor) SAVEKIT_ARRAY_OF(serfs, Serf), SAVEKIT_END
static SAVEKIT_STRUCT(Serf1) SERF_ROWS, SAVEKIT_REF(friend, Serf), SAVEKIT_FIELD(title), SAVEKIT_END
static SAVEKIT_STRUCT(Saved1) SERF_ROWS, SAVEKIT_FIELD(friend), SAVEKIT_FIELD(title), SAVEKIT_END
static SAVEKIT_STRUCT(SavedManor1) SAVEKIT_ARRAY_OF(serfs, Saved1), SAVEKIT_END
static SAVEKIT_STRUCT(Wear) SAVEKIT_FIELD(wear), SAVEKIT_EXTRAS(rest), SAVEKIT_END
/* clang-format on */

static char literal[] = "literal";

/* It points the new struct at the old one, at a literal and at scratch, even within what they
 * share. `user` may have a wear to give the first tool. */
static bool upgrade_serf(const Serf1 *old, Serf *now, savekit_context *context) {
    now->name = old->title;
    if (old->luck > INT8_MAX) {
        now->luck = 0;
    }
    now->motto = savekit_scratch(context, 2);
    if (!now->motto) {
        return false;
    }
    now->motto[0] = old->id[0];
    if (now->tool_count) {
        now->tools[0].label = literal;
        now->tools[0].wear = context->user ? *(int *)context->user : old->tools[0].wear;
    }
    if (now->tool_count && now->tools[0].wear < 0) {
        return savekit_fail(context->result, "worn out");
    }
    return true;
}

SAVEKIT_TYPED_STEP(Serf1, Serf, upgrade_serf)

static bool double_wear(const Wear *old, Wear *now, savekit_context *context) {
    (void)context;
    now->wear = 2 * old->wear;
    return true;
}

SAVEKIT_TYPED_STEP(Wear, Wear, double_wear)

static savekit_bytes first_manor(void) {
    static char lord[] = "lord";
    static char fox[] = "fox";
    static char bob[] = "bob";
    static Tool tools[] = {{fox, 7}, {lord, 8}};
    const SavedManor1 manor = {{{"ann", lord, 30, 5, SMITH, {2}, tools, 2, bob},
                                {"bob", NULL, -1, 999, THIEF, {.alias = fox}, NULL, 0, NULL}}};
    return encode(OPEN(SavedManor1, 1), SAVEKIT_FROM(SavedManor1, &manor));
}

static savekit *open_manor(int version, void *user) {
    savekit_config config = test_config(SAVEKIT_TYPE(Manor), version);
    config.user = user;
    return open_config(&config);
}

static void register_serf_step(savekit *kit, int from) {
    assert_int_equal(
        savekit_register_typed_step(kit, from, SAVEKIT_TYPE(Serf), SAVEKIT_TYPED(upgrade_serf)),
        SAVEKIT_OK);
}

static void the_new_struct_starts_with_what_fits_and_owns_nothing(void **state) {
    (void)state;
    savekit_bytes save = first_manor();
    /* Alone, and then within a tree. */
    for (int version = 2; version <= 3; version++) {
        savekit *kit = open_manor(version, NULL);
        register_serf_step(kit, 1);
        if (version == 3) {
            savekit_register_migration(kit, 2, keep_tree);
        }
        Manor manor;
        savekit_status status = SAVEKIT_NO_MEMORY;
        for (size_t request = 1; status == SAVEKIT_NO_MEMORY; request++) {
            kit_heap.fail_at = kit_heap.requests + request;
            status = decode(kit, save, SAVEKIT_INTO(Manor, &manor));
        }
        kit_heap.fail_at = 0;
        assert_ok(status, &result);
        assert_state_is(SAVEKIT_FROM(Manor, &manor),
                        "{'serfs': [{'id': 'ann', 'age': 30, 'luck': 5, 'job': 'smith', 'anvils': "
                        "2, 'friend': 'bob', "
                        "'tools': [{'label': 'literal', 'wear': 7}, {'label': 'lord', 'wear': 8}], "
                        "'name': 'lord', 'motto': 'a', 'rank': 4}, "
                        "{'id': 'bob', 'age': -1, 'luck': 0, 'job': 'thief', 'alias': 'fox', "
                        "'friend': null, 'tools': [], "
                        "'name': null, 'motto': 'b', 'rank': 4}]}");
        savekit_release(kit, SAVEKIT_INTO(Manor, &manor));
    }
}

static void what_a_typed_step_leaves_is_checked(void **state) {
    (void)state;
    int wear = 101;
    savekit *kit = open_manor(2, &wear);
    register_serf_step(kit, 1);
    Manor manor = {0};
    assert_load_fails(kit, first_manor(), SAVEKIT_INTO(Manor, &manor), SAVEKIT_INVALID,
                      "serfs[0].tools[0].wear", "101");
    wear = -1;
    assert_load_fails(kit, first_manor(), SAVEKIT_INTO(Manor, &manor), SAVEKIT_INVALID, "serfs[0]",
                      "from version 1 failed: worn out");
}

static void a_struct_that_a_later_step_changes_must_be_frozen(void **state) {
    (void)state;
    Manor manor = {0};
    savekit *kit = open_manor(3, NULL);
    register_serf_step(kit, 1);
    savekit_register_typed_step(kit, 2, SAVEKIT_TYPE(Tool), SAVEKIT_TYPED(double_wear));
    assert_load_fails(kit, first_manor(), SAVEKIT_INTO(Manor, &manor), SAVEKIT_MISUSE, "",
                      "copy of that table");

    /* An earlier one is no trouble, and extras carry what its structs leave out. */
    kit = open_manor(4, NULL);
    savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Tool), SAVEKIT_TYPED(double_wear));
    savekit_register_typed_step(kit, 2, SAVEKIT_TYPE(Tool), SAVEKIT_TYPED(double_wear));
    register_serf_step(kit, 3);
    assert_loads(kit, first_manor(), SAVEKIT_INTO(Manor, &manor));
    assert_int_equal(manor.serfs[0].tools[1].wear, 32);
    assert_string_equal(manor.serfs[0].tools[1].label, "lord");
    savekit_release(kit, SAVEKIT_INTO(Manor, &manor));
}

typedef Tool Tool1;
typedef struct {
    Tool1 spare;
} Shed1;
typedef struct {
    Tool tool;
} Shed;

/* clang-format off */
static SAVEKIT_STRUCT(Tool1) SAVEKIT_FIELD(label), SAVEKIT_FIELD(wear), SAVEKIT_END
static SAVEKIT_STRUCT(Shed1) SAVEKIT_FIELD_OF(spare, Tool1), SAVEKIT_END
static SAVEKIT_STRUCT(Shed) SAVEKIT_FIELD_OF(tool, Tool), SAVEKIT_END
/* clang-format on */

static bool take_spare(const Shed1 *old, Shed *now, savekit_context *context) {
    (void)context;
    now->tool = old->spare;
    return true;
}

SAVEKIT_TYPED_STEP(Shed1, Shed, take_spare)

static void an_earlier_step_finds_a_frozen_struct_that_a_typed_one_moves(void **state) {
    (void)state;
    const Shed1 old = {{NULL, 7}};
    savekit *kit = OPEN(Shed, 3);
    savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Tool), SAVEKIT_TYPED(double_wear));
    savekit_register_typed_step(kit, 2, SAVEKIT_TYPE(Shed), SAVEKIT_TYPED(take_spare));
    Shed shed;
    assert_loads(kit, encode(OPEN(Shed1, 1), SAVEKIT_FROM(Shed1, &old)), SAVEKIT_INTO(Shed, &shed));
    assert_int_equal(shed.tool.wear, 14);
}

/* ---- Members that do not fit ---- */

typedef int Rank1, Rank2;
typedef struct {
    int xp, hp;
} Record1;
typedef struct {
    int8_t xp;
    int hp;
} Record2;

typedef struct {
    int xp;
    char name[16];
    int *marks, mark_count;
    float gold;
    Rank1 rank;
    Record1 party[2];
    Tool *tools;
    int tool_count;
} Knight1;

typedef struct {
    int16_t xp;
    char name[4];
    int8_t *marks;
    int mark_count;
    int gold;
    Rank2 rank;
    Record2 party[2];
    Tool *tools;
    int tool_count;
} Knight2;

/* clang-format off */
#define KNIGHT(V) \
    static SAVEKIT_STRUCT(Record##V) SAVEKIT_FIELD(xp), SAVEKIT_FIELD(hp), SAVEKIT_END \
    static SAVEKIT_STRUCT(Knight##V) \
        SAVEKIT_FIELD(xp), SAVEKIT_FIELD(name), SAVEKIT_LIST(marks, mark_count), SAVEKIT_FIELD(gold), \
        SAVEKIT_FIELD_OF(rank, Rank##V), SAVEKIT_ARRAY_OF(party, Record##V), \
        SAVEKIT_LIST_OF(tools, tool_count, Tool), \
    SAVEKIT_END

static SAVEKIT_ENUM(Rank1) SAVEKIT_NAME(0, "page"), SAVEKIT_NAME(1, "squire"), SAVEKIT_END
static SAVEKIT_ENUM(Rank2) SAVEKIT_NAME(0, "page"), SAVEKIT_END
KNIGHT(1)
KNIGHT(2)
/* clang-format on */

typedef struct knight_plan {
    const char *forgotten; /* The path of a member that the step leaves alone. */
    int value;             /* For all the others; 0 is their default. */
    int calls;
} knight_plan;

static bool narrow_knight(const Knight1 *old, Knight2 *now, savekit_context *context) {
    static int8_t marks[1];
    knight_plan *plan = context->user;
    plan->calls++;
    if (strcmp(plan->forgotten, "xp") != 0) {
        now->xp = (int16_t)plan->value;
    }
    if (strcmp(plan->forgotten, "name") != 0) {
        now->name[0] = plan->value ? 'R' : 0;
    }
    if (strcmp(plan->forgotten, "marks") != 0) {
        now->marks = marks;
        now->mark_count = plan->value;
    }
    if (strcmp(plan->forgotten, "gold") != 0) {
        now->gold = plan->value;
    }
    if (strcmp(plan->forgotten, "rank") != 0 && old->rank) {
        now->rank = 0;
    }
    if (strcmp(plan->forgotten, "party[1].xp") != 0) {
        now->party[1].xp = (int8_t)plan->value;
    }
    now->tools[0].wear *= 2; /* This is shared with `old`, and must not be doubled twice. */
    return true;
}

SAVEKIT_TYPED_STEP(Knight1, Knight2, narrow_knight)

static savekit_bytes first_knight(Rank1 rank) {
    int marks[] = {1, 300};
    Tool tool = {NULL, 40};
    const Knight1 knight = {40000, "Reginald", marks, 2, 2.5F, rank, {{1, 2}, {300, 4}}, &tool, 1};
    return encode(OPEN(Knight1, 1), SAVEKIT_FROM(Knight1, &knight));
}

/* In version 3 the step runs within a tree. */
static savekit *open_knight(int version, knight_plan *plan) {
    savekit_config config = test_config(SAVEKIT_TYPE(Knight2), version);
    config.user = plan;
    savekit *kit = open_config(&config);
    savekit_typed_step step = SAVEKIT_TYPED(narrow_knight);
    if (version == 3) {
        static savekit_type frozen;
        frozen = *step.new_type;
        step.new_type = &frozen;
        savekit_register_migration(kit, 2, keep_tree);
    }
    savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Knight2), step);
    return kit;
}

static void a_member_that_does_not_fit_must_be_converted(void **state) {
    (void)state;
    const char *members[] = {"xp", "name", "marks", "gold", "rank", "party[1].xp"};
    savekit_bytes save = first_knight(1);
    for (int version = 2; version <= 3; version++) {
        knight_plan plan = {0};
        savekit *kit = open_knight(version, &plan);
        for (size_t i = 0; i < 2 * COUNT_OF(members); i++) {
            Knight2 knight = {0};
            plan = (knight_plan){members[i / 2], (int)(i % 2), 0};
            assert_load_fails(kit, save, SAVEKIT_INTO(Knight2, &knight), SAVEKIT_INVALID,
                              plan.forgotten, "must convert it");
        }
    }
}

static void a_step_may_convert_a_member_to_its_default(void **state) {
    (void)state;
    knight_plan plan = {"", 0, 0};
    savekit_bytes save = first_knight(1);
    for (int version = 2; version <= 3; version++) {
        savekit *kit = open_knight(version, &plan);
        Knight2 knight;
        savekit_status status = SAVEKIT_NO_MEMORY;
        for (size_t request = 1; status == SAVEKIT_NO_MEMORY; request++) {
            kit_heap.fail_at = kit_heap.requests + request;
            status = decode(kit, save, SAVEKIT_INTO(Knight2, &knight));
        }
        kit_heap.fail_at = 0;
        assert_ok(status, &result);
        assert_state_is(SAVEKIT_FROM(Knight2, &knight),
                        "{'xp': 0, 'name': '', 'marks': [], 'gold': 0, 'rank': 'page', "
                        "'party': [{'xp': 1, 'hp': 2}, {'xp': 0, 'hp': 4}], "
                        "'tools': [{'label': null, 'wear': 80}]}");
        savekit_release(kit, SAVEKIT_INTO(Knight2, &knight));
    }
}

static void a_step_that_changes_what_does_not_fit_runs_once(void **state) {
    (void)state;
    knight_plan plan = {"", 1, 0};
    savekit *kit = open_knight(2, &plan);
    Knight2 knight;
    assert_loads(kit, first_knight(0), SAVEKIT_INTO(Knight2, &knight));
    assert_int_equal(plan.calls, 1);
    savekit_release(kit, SAVEKIT_INTO(Knight2, &knight));
}

/* The other ways of holding a value, none of which a real number can become. */
typedef struct {
    int grams;
} Weight;
typedef struct {
    int grams;
} Grams;

typedef struct Cart {
    int id;
    int *load;
    char *label;
    uint8_t seal[4];
    Weight weight;
    Record2 record;
    int wheels[2];
    struct Cart *leader;
} Cart;

typedef struct {
    int id;
    float load, label, seal, weight, record, wheels, leader;
} Cart1;

static bool save_weight(const Weight *weight, Grams *grams, savekit_context *context) {
    (void)context;
    grams->grams = weight->grams;
    return true;
}

static bool load_weight(Weight *weight, const Grams *grams, savekit_context *context) {
    (void)context;
    weight->grams = grams->grams;
    return true;
}

/* clang-format off */
static SAVEKIT_STRUCT(Grams) SAVEKIT_FIELD(grams), SAVEKIT_END
static SAVEKIT_PROXY(Weight, Grams, save_weight, load_weight)
SAVEKIT_DECLARE(Cart);
SAVEKIT_STRUCT(Cart)
    SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_POINTER(load), SAVEKIT_FIELD(label), SAVEKIT_FIXED_BLOB(seal),
    SAVEKIT_FIELD_OF(weight, Weight), SAVEKIT_FIELD_OF(record, Record2), SAVEKIT_ARRAY(wheels),
    SAVEKIT_REF(leader, Cart),
SAVEKIT_END
static SAVEKIT_STRUCT(Cart1)
    SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_FIELD(load), SAVEKIT_FIELD(label), SAVEKIT_FIELD(seal),
    SAVEKIT_FIELD(weight), SAVEKIT_FIELD(record), SAVEKIT_FIELD(wheels), SAVEKIT_FIELD(leader),
SAVEKIT_END
/* clang-format on */

/* It empties each member but one, whose offset and size `user` points to. */
static bool empty_cart(const Cart1 *old, Cart *now, savekit_context *context) {
    const size_t *forgotten = context->user;
    const Cart before = *now;
    *now = (Cart){.id = old->id};
    memcpy((char *)now + forgotten[0], (const char *)&before + forgotten[0], forgotten[1]);
    return true;
}

SAVEKIT_TYPED_STEP(Cart1, Cart, empty_cart)

static void any_kind_of_member_is_seen_to_be_written_or_not(void **state) {
    (void)state;
#define CART_MEMBER(name)                                   \
    {                                                       \
#name, {                                            \
            offsetof(Cart, name), sizeof(((Cart *)0)->name) \
        }                                                   \
    }
    static const struct {
        const char *key;
        size_t bytes[2];
    } members[] = {CART_MEMBER(label),
                   CART_MEMBER(seal),
                   CART_MEMBER(weight),
                   CART_MEMBER(record),
                   CART_MEMBER(wheels),
                   {"load", {offsetof(Cart, load), sizeof(void *)}},
                   {"leader", {offsetof(Cart, leader), sizeof(void *)}}};
    const Cart1 old = {1, 0.5F, 0.5F, 0.5F, 0.5F, 0.5F, 0.5F, 0.5F};
    savekit_bytes save = encode(OPEN(Cart1, 1), SAVEKIT_FROM(Cart1, &old));
    size_t forgotten[2] = {0, 0};
    savekit_config config = test_config(SAVEKIT_TYPE(Cart), 2);
    config.user = forgotten;
    savekit *kit = open_config(&config);
    savekit_register_typed_step(kit, 1, SAVEKIT_TYPE(Cart), SAVEKIT_TYPED(empty_cart));
    Cart cart = {0};
    assert_loads(kit, save, SAVEKIT_INTO(Cart, &cart));
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        memcpy(forgotten, members[i].bytes, sizeof forgotten);
        assert_load_fails(kit, save, SAVEKIT_INTO(Cart, &cart), SAVEKIT_INVALID, members[i].key,
                          "must convert it");
    }
}

static bool keep_world(const void *old, void *now, savekit_context *context) {
    (void)old;
    (void)now;
    (void)context;
    return true;
}

static void every_shape_survives_a_typed_step(void **state) {
    (void)state;
    savekit *old = open_world(false);
    Game *known = known_game_make(old, &result);
    for (int version = 2; version <= 4; version++) {
        savekit_config config = world_config(test_format);
        config.version = version;
        savekit *kit = world_open(&config, &result);
        const savekit_type frozen = *config.type;
        savekit_typed_step step = {.old_type = &frozen,
                                   .new_type = version == 2 ? config.type : &frozen,
                                   .run = keep_world};
        for (int from = 1; from < version; from++) {
            assert_int_equal(from == 3 ? savekit_register_migration(kit, from, keep_tree)
                                       : savekit_register_typed_step(kit, from, config.type, step),
                             SAVEKIT_OK);
        }
        Game game;
        game_start(&game);
        assert_loads(kit, encode(old, SAVEKIT_FROM(World, &known->world)),
                     SAVEKIT_INTO(World, &game.world));
        difference found = {""};
        world_is_known(kit, &game.world, &found);
        assert_string_equal(found.text, "");
        savekit_release(kit, SAVEKIT_INTO(World, &game.world));
        savekit_close(kit);
    }
    known_game_free(old, known);
}

int run_typed_step_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(the_new_struct_starts_with_what_fits_and_owns_nothing),
        TEST_BOTH_FORMATS(what_a_typed_step_leaves_is_checked),
        TEST_BOTH_FORMATS(a_struct_that_a_later_step_changes_must_be_frozen),
        TEST_BOTH_FORMATS(an_earlier_step_finds_a_frozen_struct_that_a_typed_one_moves),
        TEST_BOTH_FORMATS(a_member_that_does_not_fit_must_be_converted),
        TEST_BOTH_FORMATS(a_step_may_convert_a_member_to_its_default),
        TEST_BOTH_FORMATS(a_step_that_changes_what_does_not_fit_runs_once),
        TEST_BOTH_FORMATS(any_kind_of_member_is_seen_to_be_written_or_not),
        TEST_BOTH_FORMATS(every_shape_survives_a_typed_step),
    };
    return cmocka_run_group_tests_name("typed steps", tests, NULL, NULL);
}
