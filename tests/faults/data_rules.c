/* Ways in which shipped games have lost saves through their data, each as the rule that prevents
 * it. */
#include "faults/scenarios.h"

#include <locale.h>
#include <math.h>

typedef enum { OAK, ELM } Tree;
typedef enum { LATER_OAK, LATER_ASH, LATER_ELM } LaterTree;

typedef struct Unit {
    uint64_t id;
    struct Unit *target;
} Unit;

typedef struct {
    char name[12];
    int amount;
} Stock;

typedef struct {
    double speed;
    int64_t debt;
    Tree tree;
    Unit units[2];
    Stock stock[3];
    int stock_count;
    char *extras;
} Realm;

/* The same keys as a later build with a mod has them, in a struct that is laid out otherwise. */
typedef struct {
    char padded;
    LaterTree tree;
    void *unsaved;
    Stock stock[3];
    uint8_t stock_count;
    int mana;
    Unit units[2];
    int64_t debt;
    double speed;
} LaterRealm;

// clang-format off
static SAVEKIT_ENUM(Tree)
    SAVEKIT_NAME(OAK, "oak"), SAVEKIT_NAME(ELM, "elm"),
SAVEKIT_END

static SAVEKIT_ENUM(LaterTree)
    SAVEKIT_NAME(LATER_OAK, "oak"), SAVEKIT_NAME(LATER_ASH, "ash"), SAVEKIT_NAME(LATER_ELM, "elm"),
SAVEKIT_END

static SAVEKIT_STRUCT(Unit)
    SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_REF(target, Unit),
SAVEKIT_END

static SAVEKIT_TUPLE(Stock)
    SAVEKIT_FIELD(name), SAVEKIT_FIELD(amount),
SAVEKIT_END

#define REALM_ROWS(T)                                                                             \
    SAVEKIT_FIELD(speed), SAVEKIT_FIELD(debt), SAVEKIT_FIELD_OF(tree, T),                         \
    SAVEKIT_ARRAY_OF(units, Unit), SAVEKIT_MAP_OF(stock, stock_count, Stock)

static SAVEKIT_STRUCT(Realm)
    REALM_ROWS(Tree), SAVEKIT_EXTRAS(extras),
SAVEKIT_END

static SAVEKIT_STRUCT(LaterRealm)
    REALM_ROWS(LaterTree), SAVEKIT_FIELD(mana),
SAVEKIT_END
// clang-format on

typedef struct builds {
    savekit *kit, *later_kit; /* Both on one folder. */
    savekit_format format;
    Realm realm, loaded;
    LaterRealm later;
    savekit_result result;
} builds;

static int open_builds(void **state) {
    builds *b = must_allocate(1, sizeof *b);
    b->format = *(const savekit_format *)*state;
    *state = b;
    machine_start(NULL);
    savekit_config config = SAVEKIT_CONFIG(Realm, 1, SAVES_FOLDER);
    config.format = b->format;
    b->kit = must_open(&config);
    config.type = savekit_type_LaterRealm();
    b->later_kit = must_open(&config);
    b->realm = (Realm){.speed = 1.5, .units = {{1}, {2}}};
    return 0;
}

static int close_builds(void **state) {
    builds *b = *state;
    savekit_release(b->kit, SAVEKIT_INTO(Realm, &b->loaded));
    savekit_close(b->kit);
    savekit_close(b->later_kit);
    disk_free(machine_stop());
    free(b);
    return 0;
}

static savekit_status save_realm(builds *b, const Realm *realm) {
    return savekit_save(b->kit, "a", SAVEKIT_FROM(Realm, realm), &b->result);
}

static savekit_status load_realm(builds *b) {
    return savekit_load(b->kit, "a", SAVEKIT_REPLACE(Realm, &b->loaded), &b->result);
}

static void save_and_load(builds *b) {
    assert_ok(save_realm(b, &b->realm), &b->result);
    assert_ok(load_realm(b), &b->result);
}

static void load_later(builds *b) {
    assert_ok(savekit_load(b->later_kit, "a", SAVEKIT_INTO(LaterRealm, &b->later), &b->result),
              &b->result);
}

static void number_text_never_follows_the_locale(void **state) {
    builds *b = *state;
    if (!setlocale(LC_ALL, "de_DE")) {
        print_message("skipped: this system has no German locale\n");
        skip();
    }
    assert_string_equal(localeconv()->decimal_point, ",");
    save_and_load(b);
    assert_non_null(setlocale(LC_ALL, "C"));
    assert_true(b->loaded.speed == 1.5);
    load_later(b);
    assert_true(b->later.speed == 1.5);
}

static void whatever_saves_loads(void **state) {
    builds *b = *state;
    const double speeds[] = {INFINITY, -INFINITY, NAN, -0.0, 5e-324, 1.7976931348623157e308};
    for (size_t i = 0; i < sizeof speeds / sizeof *speeds; i++) {
        b->realm.speed = speeds[i];
        save_and_load(b);
        assert_memory_equal(&b->loaded.speed, &speeds[i], sizeof(double));
    }
    b->realm.tree = (Tree)7;
    assert_status(save_realm(b, &b->realm), SAVEKIT_INVALID, &b->result);
    assert_ok(load_realm(b), &b->result);
}

static void integers_never_pass_through_a_double(void **state) {
    builds *b = *state;
    b->realm.debt = INT64_MIN + 1;
    b->realm.units[0] = (Unit){UINT64_MAX, &b->realm.units[1]};
    b->realm.units[1].id = UINT64_MAX - 1;
    save_and_load(b);
    assert_true(b->loaded.debt == INT64_MIN + 1);
    assert_true(b->loaded.units[0].id == UINT64_MAX);
    assert_ptr_equal(b->loaded.units[0].target, &b->loaded.units[1]);
}

static void enums_are_saved_by_name(void **state) {
    builds *b = *state;
    b->realm.tree = ELM;
    save_and_load(b);
    load_later(b);
    assert_int_equal(b->later.tree, LATER_ELM);
}

static void ids_are_names_and_unknown_data_can_be_kept(void **state) {
    builds *b = *state;
    b->later = (LaterRealm){
        .stock = {{"mod:wand", 1}, {"rope", 4}}, .stock_count = 2, .mana = 77, .units = {{1}, {2}}};
    assert_ok(savekit_save(b->later_kit, "a", SAVEKIT_FROM(LaterRealm, &b->later), &b->result),
              &b->result);
    assert_ok(load_realm(b), &b->result);
    assert_string_equal(b->loaded.stock[1].name, "rope");
    assert_ok(save_realm(b, &b->loaded), &b->result);
    b->later = (LaterRealm){0};
    load_later(b);
    assert_string_equal(b->later.stock[0].name, "mod:wand");
    assert_int_equal(b->later.mana, 77);
}

static void no_padding_pointer_or_layout_reaches_the_file(void **state) {
    builds *b = *state;
    LaterRealm twins[2];
    savekit_bytes bytes[2];
    for (int i = 0; i < 2; i++) {
        LaterRealm *twin = memset(&twins[i], 0x11 * (i + 1), sizeof *twin);
        twin->tree = LATER_ELM;
        twin->stock_count = 1;
        memcpy(twin->stock[0].name, "rope", sizeof "rope");
        twin->stock[0].amount = twin->mana = 4;
        twin->units[0] = (Unit){1, &twin->units[1]};
        twin->units[1] = (Unit){2, NULL};
        twin->debt = 5;
        twin->speed = 6;
        assert_ok(
            savekit_encode(b->later_kit, SAVEKIT_FROM(LaterRealm, twin), &bytes[i], &b->result),
            &b->result);
    }
    assert_int_equal(bytes[0].size, bytes[1].size);
    assert_memory_equal(bytes[0].data, bytes[1].data, bytes[0].size);
    assert_ok(savekit_decode(b->kit, bytes[0].data, bytes[0].size, SAVEKIT_INTO(Realm, &b->loaded),
                             &b->result),
              &b->result);
    assert_int_equal(b->loaded.debt, 5);
    savekit_free(b->later_kit, bytes[0].data);
    savekit_free(b->later_kit, bytes[1].data);
}

/* Its last reference is the only thing wrong with it. */
static void put_dangling_save(builds *b) {
    static const char text[] =
        "{\"speed\": 9, \"units\": [{\"id\": 5}, {\"id\": 6, \"target\": 8}]}";
    assert_ok(savekit_delete(b->kit, "a", &b->result), &b->result);
    disk_put(machine.disk, "a.json", text, strlen(text));
}

static void references_are_checked_on_save_and_on_load(void **state) {
    builds *b = *state;
    Unit stray = {3, NULL};
    b->realm.units[1].target = &stray;
    assert_status(save_realm(b, &b->realm), SAVEKIT_INVALID, &b->result);
    assert_string_equal(b->result.path, "units[1].target");
    put_dangling_save(b);
    assert_status(load_realm(b), SAVEKIT_INVALID, &b->result);
    assert_contains(b->result.message, "8");
}

static void a_load_stages_and_then_commits(void **state) {
    builds *b = *state;
    b->realm.extras = "{\"mana\": 1}";
    save_and_load(b);
    Realm running;
    memcpy(&running, &b->loaded, sizeof running);
    put_dangling_save(b);
    assert_status(load_realm(b), SAVEKIT_INVALID, &b->result);
    assert_memory_equal(&b->loaded, &running, sizeof running);
    assert_contains(b->loaded.extras, "mana");
}

static savekit_format formats[] = {SAVEKIT_JSON, SAVEKIT_BINARY};

#define WITH_BOTH_BUILDS(test)                                          \
    {#test " (JSON)", test, open_builds, close_builds, &formats[0]}, {  \
#test " (binary)", test, open_builds, close_builds, &formats[1] \
    }

int run_data_rules(void) {
    const struct CMUnitTest tests[] = {
        WITH_BOTH_BUILDS(number_text_never_follows_the_locale),
        WITH_BOTH_BUILDS(whatever_saves_loads),
        WITH_BOTH_BUILDS(integers_never_pass_through_a_double),
        WITH_BOTH_BUILDS(enums_are_saved_by_name),
        WITH_BOTH_BUILDS(ids_are_names_and_unknown_data_can_be_kept),
        WITH_BOTH_BUILDS(no_padding_pointer_or_layout_reaches_the_file),
        WITH_BOTH_BUILDS(references_are_checked_on_save_and_on_load),
        WITH_BOTH_BUILDS(a_load_stages_and_then_commits),
    };
    return cmocka_run_group_tests_name("data_rules", tests, NULL, NULL);
}
