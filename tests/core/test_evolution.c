/* Changes that the tables cover without code, and those that they refuse. */
#include "core/harness.h"
#include "core/suites.h"

typedef uint8_t OldJob;
typedef int32_t Job;
typedef uint8_t OldTraits;
typedef uint64_t Traits;

typedef struct OldSpot {
    int8_t x, y;
} OldSpot;

typedef struct Spot {
    double x, y, z;
} Spot;

typedef struct OldWorker {
    int16_t pay;
    float skill;
    char name[8];
    OldJob job;
    OldTraits traits;
    OldSpot spot, *route;
    size_t route_count;
    uint8_t tools[2];
    int bed;
} OldWorker;

typedef struct Worker {
    int *bed;
    int tools[4];
    Spot spot;
    Traits traits;
    Job job;
    char *name;
    double skill;
    int64_t wage;
    int morale;
} Worker;

typedef struct OldTown {
    OldWorker *workers;
    size_t count;
} OldTown;

typedef struct Town {
    Worker workers[2];
    int count;
} Town;

/* clang-format off */
static SAVEKIT_ENUM(OldJob)
    SAVEKIT_NAME(0, "idle"), SAVEKIT_NAME(1, "digger"), SAVEKIT_NAME(2, "jester"),
SAVEKIT_END

static SAVEKIT_ENUM(Job)
    SAVEKIT_NAME(-5, "miner"), SAVEKIT_NAME_WAS(-5, "digger", 2),
    SAVEKIT_NAME(1, "smith"), SAVEKIT_NAME(0, "idle"),
SAVEKIT_END

static SAVEKIT_FLAGS(OldTraits)
    SAVEKIT_NAME(1, "brave"), SAVEKIT_NAME(2, "quick"), SAVEKIT_NAME(4, "cursed"),
SAVEKIT_END

static SAVEKIT_FLAGS(Traits)
    SAVEKIT_NAME(1, "fast"), SAVEKIT_NAME_WAS(1, "quick", 1),
    SAVEKIT_NAME(UINT64_C(1) << 63, "brave"),
SAVEKIT_END

static SAVEKIT_TUPLE(OldSpot)
    SAVEKIT_FIELD(x), SAVEKIT_FIELD(y),
SAVEKIT_END

static SAVEKIT_TUPLE(Spot)
    SAVEKIT_FIELD(x), SAVEKIT_FIELD(y), SAVEKIT_FIELD(z, SAVEKIT_DEFAULT(1)),
SAVEKIT_END

static SAVEKIT_STRUCT(OldWorker)
    SAVEKIT_FIELD(pay), SAVEKIT_FIELD(skill), SAVEKIT_FIELD(name),
    SAVEKIT_FIELD_OF(job, OldJob), SAVEKIT_FIELD_OF(traits, OldTraits),
    SAVEKIT_FIELD_OF(spot, OldSpot), SAVEKIT_LIST_OF(route, route_count, OldSpot),
    SAVEKIT_ARRAY(tools), SAVEKIT_FIELD(bed),
SAVEKIT_END

static SAVEKIT_STRUCT(Worker)
    SAVEKIT_POINTER(bed),
    SAVEKIT_ARRAY(tools, SAVEKIT_DEFAULT(-1)),
    SAVEKIT_FIELD_OF(spot, Spot),
    SAVEKIT_FIELD_OF(traits, Traits),
    SAVEKIT_FIELD_OF(job, Job),
    SAVEKIT_FIELD(name),
    SAVEKIT_FIELD(skill),
    SAVEKIT_FIELD(wage, SAVEKIT_WAS("pay", 1), SAVEKIT_WAS("salary", 2), SAVEKIT_MIN(-10)),
    SAVEKIT_FIELD(morale, SAVEKIT_DEFAULT(50)),
    SAVEKIT_DROPPED("route"),
SAVEKIT_END

static SAVEKIT_STRUCT(OldTown)
    SAVEKIT_LIST_OF(workers, count, OldWorker),
SAVEKIT_END

static SAVEKIT_STRUCT(Town)
    SAVEKIT_LIST_OF(workers, count, Worker),
SAVEKIT_END
/* clang-format on */

static OldSpot some_route[] = {{1, 2}, {3, 4}};
static const OldWorker old_worker = {-3, 0.1F, "Bo", 1, 3, {5, -6}, some_route, 2, {7, 8}, 9};

static const char new_town[] =
    "{'workers': [{'bed': 9, 'tools': [7, 8, -1, -1], 'spot': [5, -6, 1], "
    "'traits': ['fast', 'brave'], 'job': 'miner', 'name': 'Bo', 'skill': 0.1, 'wage': -3, "
    "'morale': 50}]}";

static savekit_bytes save_old_town(int version, OldWorker last, size_t count) {
    OldWorker workers[3] = {old_worker, old_worker, old_worker};
    workers[count - 1] = last;
    OldTown town = {workers, count};
    return encode(OPEN(OldTown, version), SAVEKIT_FROM(OldTown, &town));
}

static savekit *open_town(void) {
    savekit *kit = OPEN(Town, 3);
    savekit_register_migration(kit, 1, NULL);
    savekit_register_migration(kit, 2, NULL);
    return kit;
}

static void common_changes_need_no_code_and_no_tree(void **state) {
    (void)state;
    savekit *kit = open_town();
    Town town;
    assert_loads(kit, save_old_town(1, old_worker, 1), SAVEKIT_INTO(Town, &town));
    assert_int_equal(jansson_heap.requests, 0);
    assert_true(result.defaults_used >= 1);
    assert_state_is(SAVEKIT_FROM(Town, &town), new_town);
    savekit_release(kit, SAVEKIT_INTO(Town, &town));
}

static void old_values_that_no_longer_fit_are_refused(void **state) {
    (void)state;
    savekit *kit = open_town();
    Town town = {0};
    savekit_target target = SAVEKIT_INTO(Town, &town);
    OldWorker worker = old_worker;
    assert_load_fails(kit, save_old_town(1, worker, 3), target, SAVEKIT_INVALID, "workers", "2");
    worker.pay = -11;
    assert_load_fails(kit, save_old_town(1, worker, 2), target, SAVEKIT_INVALID, NULL, "-11");
    assert_contains(result.path, "workers[1].");
    worker = old_worker;
    worker.job = 2;
    assert_load_fails(kit, save_old_town(1, worker, 2), target, SAVEKIT_INVALID, "workers[1].job",
                      "jester");
    worker = old_worker;
    worker.traits = 4;
    assert_load_fails(kit, save_old_town(1, worker, 2), target, SAVEKIT_INVALID, NULL, "cursed");
}

static void an_unknown_key_under_a_good_checksum_is_from_a_newer_game(void **state) {
    (void)state;
    Town town = {0};
    savekit_bytes bytes = encode(OPEN(OldWorker, 3), SAVEKIT_FROM(OldWorker, &old_worker));
    assert_load_fails(open_town(), bytes, SAVEKIT_INTO(Town, &town), SAVEKIT_TOO_NEW, NULL, "pay");
}

static void a_key_and_its_former_name_cannot_both_be_given(void **state) {
    (void)state;
    Town town = {0};
    assert_load_fails(open_town(), json_text("{'workers': [{'pay': 1, 'wage': 2}]}"),
                      SAVEKIT_INTO(Town, &town), SAVEKIT_DAMAGED, NULL, "wage");
}

static void a_step_sees_the_keys_and_names_of_its_own_version(void **state) {
    (void)state;
    static const char *const expected[][3] = {
        {"pay", "digger", "quick"}, {"salary", "digger", "fast"}, {"wage", "miner", "fast"}};
    for (int from = 1; from <= 3; from++) {
        json_t *seen = NULL;
        savekit_config config = test_config(savekit_type_Town(), 4);
        config.user = &seen;
        savekit *kit = open_config(&config);
        for (int version = 1; version <= 3; version++) {
            savekit_register_migration(kit, version, version == from ? capture_tree : NULL);
        }
        Town town;
        assert_loads(kit, save_old_town(1, old_worker, 1), SAVEKIT_INTO(Town, &town));
        const json_t *worker = json_array_get(json_object_get(seen, "workers"), 0);
        assert_tree_is(json_object_get(worker, expected[from - 1][0]), "-3");
        assert_string_equal(json_string_value(json_object_get(worker, "job")),
                            expected[from - 1][1]);
        assert_string_equal(json_string_value(json_array_get(json_object_get(worker, "traits"), 1)),
                            expected[from - 1][2]);
        assert_null(json_object_get(worker, "morale"));
        assert_state_is(SAVEKIT_FROM(Town, &town), new_town);
        savekit_release(kit, SAVEKIT_INTO(Town, &town));
        json_decref(seen);
    }
}

typedef struct Vanilla {
    int16_t pay;
    char *extras;
} Vanilla;

/* clang-format off */
static SAVEKIT_STRUCT(Vanilla)
    SAVEKIT_FIELD(pay), SAVEKIT_EXTRAS(extras),
SAVEKIT_END
/* clang-format on */

static void extras_carry_a_mods_fields_through_a_game_without_it(void **state) {
    (void)state;
    savekit *modded = OPEN(OldWorker, 1);
    savekit *plain = OPEN(Vanilla, 1);
    Vanilla vanilla;
    assert_loads(plain, encode(modded, SAVEKIT_FROM(OldWorker, &old_worker)),
                 SAVEKIT_INTO(Vanilla, &vanilla));
    assert_contains(vanilla.extras, "digger");
    OldWorker worker;
    assert_loads(modded, encode(plain, SAVEKIT_FROM(Vanilla, &vanilla)),
                 SAVEKIT_INTO(OldWorker, &worker));
    assert_states_equal(SAVEKIT_FROM(OldWorker, &old_worker), &worker);
    savekit_release(modded, SAVEKIT_INTO(OldWorker, &worker));
    assert_loads(plain, json_text("{'pay': 1}"), SAVEKIT_REPLACE(Vanilla, &vanilla));
    assert_null(vanilla.extras);
}

int run_evolution_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(common_changes_need_no_code_and_no_tree),
        TEST_BOTH_FORMATS(old_values_that_no_longer_fit_are_refused),
        TEST_BOTH_FORMATS(an_unknown_key_under_a_good_checksum_is_from_a_newer_game),
        TEST(a_key_and_its_former_name_cannot_both_be_given),
        TEST_BOTH_FORMATS(a_step_sees_the_keys_and_names_of_its_own_version),
        TEST_BOTH_FORMATS(extras_carry_a_mods_fields_through_a_game_without_it),
    };
    return cmocka_run_group_tests_name("evolution", tests, NULL, NULL);
}
