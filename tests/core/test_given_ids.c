/* References among many structs that have no id, as lists grow, shrink and change their order. */
#include "core/harness.h"
#include "core/suites.h"

enum { SHELVES = 3, MOST = 400 };

typedef enum { PLAIN, MODDED } Origin, Unmodded;

typedef struct Crate {
    int label;
    Origin origin;
    struct Crate *partner;
} Crate, KnownCrate;

typedef struct {
    Crate *crates;
    size_t count;
} Shelf, KnownShelf;

typedef struct {
    Shelf shelves[SHELVES];
} Depot, KnownDepot;

/* clang-format off */
static SAVEKIT_ENUM(Origin) SAVEKIT_NAME(PLAIN, "plain"), SAVEKIT_NAME(MODDED, "modded"), SAVEKIT_END
static SAVEKIT_STRUCT(Crate)
    SAVEKIT_FIELD(label), SAVEKIT_FIELD_OF(origin, Origin), SAVEKIT_REF(partner, Crate),
SAVEKIT_END
static SAVEKIT_STRUCT(Shelf) SAVEKIT_LIST_OF(crates, count, Crate), SAVEKIT_END
static SAVEKIT_STRUCT(Depot) SAVEKIT_ARRAY_OF(shelves, Shelf), SAVEKIT_END

static SAVEKIT_ENUM(Unmodded) SAVEKIT_NAME(PLAIN, "plain"), SAVEKIT_END
static SAVEKIT_STRUCT(KnownCrate)
    SAVEKIT_FIELD(label), SAVEKIT_FIELD_OF(origin, Unmodded), SAVEKIT_REF(partner, KnownCrate),
SAVEKIT_END
static SAVEKIT_STRUCT(KnownShelf)
    SAVEKIT_LIST_OF(crates, count, KnownCrate, SAVEKIT_SKIP_UNKNOWN),
SAVEKIT_END
static SAVEKIT_STRUCT(KnownDepot) SAVEKIT_ARRAY_OF(shelves, KnownShelf), SAVEKIT_END

static Crate stock[SHELVES * MOST];
/* clang-format on */

/* A crate's label is its place in `stock`. Some shelves follow on from the last, and some do not.
 */
static Depot random_depot(random_source *random) {
    Depot depot;
    size_t used = 0;
    size_t odds = 1 + random_below(random, 300);
    for (size_t i = 0; i < SHELVES; i++) {
        used += random_below(random, 2);
        depot.shelves[i] = (Shelf){stock + used, 1 + random_below(random, MOST - 1)};
        used += depot.shelves[i].count;
    }
    for (size_t i = 0; i < COUNT_OF(stock); i++) {
        const Shelf *shelf = &RANDOM_PICK(random, depot.shelves);
        stock[i] = (Crate){(int)i, random_one_in(random, odds) ? MODDED : PLAIN,
                           &shelf->crates[random_below(random, shelf->count)]};
    }
    return depot;
}

static void assert_partners_hold(const Depot *loaded, const Depot *saved, bool skips) {
    const Crate *by_label[COUNT_OF(stock)] = {0};
    for (const Shelf *shelf = loaded->shelves; shelf < loaded->shelves + SHELVES; shelf++) {
        for (size_t i = 0; i < shelf->count; i++) {
            by_label[shelf->crates[i].label] = &shelf->crates[i];
        }
    }
    for (const Shelf *shelf = saved->shelves; shelf < saved->shelves + SHELVES; shelf++) {
        for (const Crate *crate = shelf->crates; crate < shelf->crates + shelf->count; crate++) {
            const Crate *now = by_label[crate->label];
            assert_int_equal(now == NULL, skips && crate->origin == MODDED);
            assert_true(!now || now->partner == by_label[crate->partner->label]);
        }
    }
}

static bool rotate_crates(json_t *shelf, void *user, savekit_result *outcome) {
    json_t *crates = json_object_get(shelf, "crates");
    (void)user;
    (void)outcome;
    for (size_t i = json_array_size(crates) / 3; i > 0; i--) {
        json_array_append(crates, json_array_get(crates, 0));
        json_array_remove(crates, 0);
    }
    return true;
}

static void many_references_keep_their_targets(void **state) {
    (void)state;
    savekit *first = OPEN(Depot, 1);
    savekit *kits[] = {first, OPEN(Depot, 2), OPEN(Depot, 2)};
    savekit *unmodded = OPEN(KnownDepot, 1);
    savekit_register_type_migration(kits[1], 1, SAVEKIT_TYPE(Shelf), rotate_crates);
    savekit_register_list_migration(kits[2], 1, "shelves.crates", keep_tree);
    for (uint64_t seed = 0; seed < random_seed_count(12); seed++) {
        random_source random = {seed};
        Depot saved = random_depot(&random);
        Depot loaded;
        savekit_bytes bytes = encode(first, SAVEKIT_FROM(Depot, &saved));
        for (size_t i = 0; i < COUNT_OF(kits); i++) {
            assert_loads(kits[i], bytes, SAVEKIT_INTO(Depot, &loaded));
            assert_partners_hold(&loaded, &saved, false);
            savekit_release(kits[i], SAVEKIT_INTO(Depot, &loaded));
        }
        assert_loads(unmodded, bytes, SAVEKIT_INTO(KnownDepot, &loaded));
        assert_partners_hold(&loaded, &saved, true);
        savekit_release(unmodded, SAVEKIT_INTO(KnownDepot, &loaded));
    }
}

static void a_long_list_is_checked_like_a_short_one(void **state) {
    (void)state;
    savekit *kit = OPEN(Depot, 1);
    Depot depot = {{{stock, MOST}}};
    memset(stock, 0, sizeof stock);
    stock[7].partner = &stock[MOST];
    assert_save_fails(kit, SAVEKIT_FROM(Depot, &depot), SAVEKIT_INVALID,
                      "shelves[0].crates[7].partner", "points to no Crate");
    stock[7].partner = (Crate *)(void *)&stock[9].partner;
    assert_save_fails(kit, SAVEKIT_FROM(Depot, &depot), SAVEKIT_INVALID,
                      "shelves[0].crates[7].partner", "points to no Crate");
    stock[7].partner = NULL;
    depot.shelves[1] = (Shelf){stock + MOST / 2, 1};
    assert_save_fails(kit, SAVEKIT_FROM(Depot, &depot), SAVEKIT_INVALID, NULL, "in two places");
}

int run_given_id_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(many_references_keep_their_targets),
        TEST_BOTH_FORMATS(a_long_list_is_checked_like_a_short_one),
    };
    return cmocka_run_group_tests_name("given ids", tests, NULL, NULL);
}
