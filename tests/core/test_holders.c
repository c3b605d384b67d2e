/* Ways of holding data that the codecs know nothing of. */
#include "document/document.h"
#include "kit/kit.h"

#include "core/harness.h"
#include "core/suites.h"

/* ---- Doubly linked lists ---- */

typedef struct Car {
    struct Car *behind;
    int number;
    char *cargo;
    struct Car *ahead;
} Car;

typedef struct Train {
    Car *first;
    Car *guarded;
} Train;

typedef struct Yard {
    Train *trains;
    int train_count;
    Car *spare;
} Yard;

/* The same save, held in an array. */
typedef struct Depot {
    Train *trains;
    int train_count;
    Car *spare;
    int spare_count;
} Depot;

typedef Car ListedLink;

/* clang-format off */
static SAVEKIT_STRUCT(Car)
    SAVEKIT_FIELD(number, SAVEKIT_ID, SAVEKIT_MIN(0)), SAVEKIT_FIELD(cargo),
SAVEKIT_END

static SAVEKIT_STRUCT(Train)
    SAVEKIT_DOUBLY_LINKED_OF(first, Car, behind, ahead, SAVEKIT_KEY("cars")),
    SAVEKIT_REF(guarded, Car),
SAVEKIT_END

static SAVEKIT_STRUCT(Yard)
    SAVEKIT_LIST_OF(trains, train_count, Train), SAVEKIT_DOUBLY_LINKED_OF(spare, Car, behind, ahead),
SAVEKIT_END

static SAVEKIT_STRUCT(Depot)
    SAVEKIT_LIST_OF(trains, train_count, Train), SAVEKIT_LIST_OF(spare, spare_count, Car),
SAVEKIT_END

static SAVEKIT_STRUCT(ListedLink)
    SAVEKIT_FIELD(number, SAVEKIT_ID), SAVEKIT_REF(ahead, ListedLink),
    SAVEKIT_DOUBLY_LINKED_OF(behind, ListedLink, behind, ahead),
SAVEKIT_END
/* clang-format on */

/* One train is empty, and another runs across two batches of the binary format. */
static const int train_lengths[] = {3, 0, 1500, 1};
enum { TRAINS = COUNT_OF(train_lengths), SPARE_CARS = 2, ALL_CARS = 1504 + SPARE_CARS };

static Car *couple(Car *cars, int first, int count) {
    for (int i = first; i < first + count; i++) {
        cars[i] = (Car){i + 1 < first + count ? &cars[i + 1] : NULL, i, i % 2 ? "coal" : NULL,
                        i > first ? &cars[i - 1] : &cars[i]};
    }
    return count ? &cars[first] : NULL;
}

static Yard make_yard(void) {
    static Car cars[ALL_CARS];
    static Train trains[TRAINS];
    int used = 0;
    for (int i = 0; i < TRAINS; used += train_lengths[i++]) {
        trains[i].first = couple(cars, used, train_lengths[i]);
        trains[i].guarded = train_lengths[i] ? &cars[used + train_lengths[i] - 1] : NULL;
    }
    return (Yard){trains, TRAINS, couple(cars, used, SPARE_CARS)};
}

/* Returns the last car. */
static const Car *assert_coupled(const Car *car, int first, int count) {
    const Car *last = NULL;
    for (int i = first; i < first + count; i++, last = car, car = car->behind) {
        assert_non_null(car);
        assert_int_equal(car->number, i);
        assert_true(i % 2 ? strcmp(car->cargo, "coal") == 0 : !car->cargo);
        assert_ptr_equal(car->ahead, last);
    }
    assert_null(car);
    return last;
}

static void assert_yard(savekit *kit, savekit_bytes save) {
    Yard yard;
    int used = 0;
    assert_loads(kit, save, SAVEKIT_INTO(Yard, &yard));
    assert_int_equal(yard.train_count, TRAINS);
    for (int i = 0; i < TRAINS; used += train_lengths[i++]) {
        assert_ptr_equal(yard.trains[i].guarded,
                         assert_coupled(yard.trains[i].first, used, train_lengths[i]));
    }
    assert_coupled(yard.spare, used, SPARE_CARS);
    savekit_release(kit, SAVEKIT_INTO(Yard, &yard));
    assert_null(yard.spare);
}

static void a_doubly_linked_list_gets_both_its_links(void **state) {
    (void)state;
    Yard yard = make_yard();
    savekit_bytes save = encode(OPEN(Yard, 1), SAVEKIT_FROM(Yard, &yard));
    assert_yard(OPEN(Yard, 1), save);
    const char *lists[] = {NULL, "spare", "trains"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        savekit *kit = OPEN(Yard, 2);
        savekit_register_list_migration(kit, 1, lists[i], keep_tree);
        assert_yard(kit, save);
    }
}

static void a_save_does_not_show_how_a_list_was_held(void **state) {
    (void)state;
    Yard yard = make_yard();
    Depot depot = {yard.trains, yard.train_count, yard.spare, SPARE_CARS};
    assert_yard(OPEN(Yard, 1), encode(OPEN(Depot, 1), SAVEKIT_FROM(Depot, &depot)));
}

static void a_faulty_linked_list_is_refused(void **state) {
    (void)state;
    Yard yard = make_yard();
    Car *second = yard.spare->behind;
    second->number = -1;
    assert_save_fails(OPEN(Yard, 1), SAVEKIT_FROM(Yard, &yard), SAVEKIT_INVALID, "spare[1].number",
                      NULL);
    second->behind = yard.spare;
    assert_save_fails(OPEN(Yard, 1), SAVEKIT_FROM(Yard, &yard), SAVEKIT_INVALID, "spare", "loops");
    savekit_config config = test_config(savekit_type_ListedLink(), 1);
    assert_null(savekit_open(&config, &result));
    assert_result(SAVEKIT_MISUSE, NULL, "link");
}

/* ---- Linked nodes that are saved through a proxy ---- */

typedef struct Bead {
    int colour;
    struct Bead *next;
} Bead;

typedef int Colour;

typedef struct Necklace {
    Bead *first;
} Necklace;

static bool save_bead(const Bead *bead, Colour *colour, savekit_context *context) {
    (void)context;
    *colour = bead->colour;
    return true;
}

static bool load_bead(Bead *bead, const Colour *colour, savekit_context *context) {
    (void)context;
    bead->colour = *colour;
    return true;
}

/* clang-format off */
static SAVEKIT_TYPEDEF(Colour)
    SAVEKIT_FIELD(value),
SAVEKIT_END
static SAVEKIT_PROXY(Bead, Colour, save_bead, load_bead)

static SAVEKIT_STRUCT(Necklace)
    SAVEKIT_LINKED_OF(first, Bead, next),
SAVEKIT_END
/* clang-format on */

static void every_proxied_node_is_released(void **state) {
    (void)state;
    savekit *kit = OPEN(Necklace, 1);
    Bead beads[] = {{1, &beads[1]}, {2, &beads[2]}, {3, NULL}};
    Necklace necklace = {beads};
    Necklace loaded;
    assert_loads(kit, encode(kit, SAVEKIT_FROM(Necklace, &necklace)),
                 SAVEKIT_INTO(Necklace, &loaded));
    assert_int_equal(loaded.first->next->next->colour, 3);
    savekit_release(kit, SAVEKIT_INTO(Necklace, &loaded));
    assert_null(loaded.first);
}

/* ---- A variant whose alternative is on the heap, as no row has it yet ---- */

typedef struct Gift {
    int kind;
    union {
        char *note;
        int64_t coins;
        char *box; /* Where the other two are while the kit has the holder below. */
    } as;
} Gift;

typedef struct Gifts {
    Gift *all;
    int count;
} Gifts;

/* clang-format off */
static SAVEKIT_STRUCT(Gift)
    SAVEKIT_FIELD(kind), SAVEKIT_FIELD(as.note, SAVEKIT_WHEN(kind, 1)),
    SAVEKIT_FIELD(as.coins, SAVEKIT_WHEN(kind, 2), SAVEKIT_DEFAULT(7)),
SAVEKIT_END

static SAVEKIT_STRUCT(Gifts)
    SAVEKIT_LIST_OF(all, count, Gift),
SAVEKIT_END
/* clang-format on */

static Gift *gift_at(const char *at) {
    return (Gift *)svk_unconst(at);
}

static uint64_t which_gift(const svk_holding *held, const char *at) {
    (void)held;
    return (uint64_t)gift_at(at)->kind;
}

static char *get_box(const svk_holding *held, const char *at) {
    (void)held;
    return gift_at(at)->as.box;
}

static char *emplace_box(const svk_heap *heap, const svk_holding *held, char *at) {
    if (!get_box(held, at)) {
        gift_at(at)->as.box = svk_allocate_zeroed(heap->env, 1, sizeof(Gift));
    }
    return get_box(held, at);
}

static void reset_box(const svk_heap *heap, const svk_holding *held, char *at) {
    svk_free(heap->env, get_box(held, at));
}

static savekit *open_boxing_kit(int version) {
    static const svk_variant_holder boxed = {SVK_ONE_BLOCK, which_gift, get_box, emplace_box,
                                             reset_box};
    savekit *kit = OPEN(Gifts, version);
    svk_node *gift = kit->model.plan.root->fields[0].node->element;
    gift->held.variant = &boxed;
    gift->held.shortcut = false;
    return kit;
}

static void the_codecs_reach_a_variant_through_its_holder(void **state) {
    (void)state;
    static const char text[] = "{'all': [{'kind': 1, 'note': 'hi'}, {'coins': 5, 'kind': 2}, "
                               "{'kind': 0}, {'kind': 2}]}";
    savekit *plain = OPEN(Gifts, 1);
    savekit *boxing = open_boxing_kit(1);
    savekit *migrating = open_boxing_kit(2);
    savekit_register_migration(migrating, 1, keep_tree);
    Gifts unboxed;
    assert_loads(plain, json_text(text), SAVEKIT_INTO(Gifts, &unboxed));
    savekit_bytes saves[] = {json_text(text), encode(plain, SAVEKIT_FROM(Gifts, &unboxed))};
    for (size_t i = 0; i < 2 * COUNT_OF(saves); i++) {
        Gifts gifts;
        assert_loads(i < 2 ? boxing : migrating, saves[i % 2], SAVEKIT_INTO(Gifts, &gifts));
        assert_string_equal(gift_at(gifts.all[0].as.box)->as.note, "hi");
        assert_int_equal(gift_at(gifts.all[3].as.box)->as.coins, 7);
        savekit_bytes again = encode(boxing, SAVEKIT_FROM(Gifts, &gifts));
        assert_int_equal(again.size, saves[1].size);
        assert_memory_equal(again.data, saves[1].data, again.size);
        savekit_release(boxing, SAVEKIT_INTO(Gifts, &gifts));
    }
    savekit_release(plain, SAVEKIT_INTO(Gifts, &unboxed));
}

/* ---- Alignment ---- */

typedef struct Matrix {
    _Alignas(128) float cells[2];
    struct Matrix *next;
} Matrix;

typedef struct Scene {
    Matrix camera;
    Matrix *list, *one, *chain;
    int count;
} Scene;

/* clang-format off */
static SAVEKIT_STRUCT(Matrix)
    SAVEKIT_ARRAY(cells),
SAVEKIT_END

static SAVEKIT_STRUCT(Scene)
    SAVEKIT_FIELD_OF(camera, Matrix), SAVEKIT_LIST_OF(list, count, Matrix),
    SAVEKIT_POINTER_OF(one, Matrix), SAVEKIT_LINKED_OF(chain, Matrix, next),
SAVEKIT_END
/* clang-format on */

static bool check_alignment(const void *state, void *user, savekit_result *outcome) {
    const Scene *scene = state;
    uintptr_t all = (uintptr_t)scene | (uintptr_t)scene->list | (uintptr_t)scene->one |
                    (uintptr_t)scene->chain | (uintptr_t)scene->chain->next;
    (void)user;
    return all % _Alignof(Matrix) == 0 || savekit_fail(outcome, "misaligned");
}

static void loaded_memory_has_the_alignment_of_its_type(void **state) {
    (void)state;
    static Matrix matrices[70];
    savekit_config config = test_config(savekit_type_Scene(), 1);
    config.validate = check_alignment;
    assert_null(savekit_open(&config, &result));
    assert_result(SAVEKIT_MISUSE, NULL, "allocate_aligned");
#ifndef _WIN32
    config.allocator = (savekit_allocator){0};
    savekit *kit = savekit_open(&config, &result);
    matrices[0].next = &matrices[1];
    for (int count = 1; count <= (int)COUNT_OF(matrices); count++) {
        Scene scene = {.list = matrices, .one = matrices, .chain = matrices, .count = count};
        Scene loaded;
        savekit_bytes save;
        matrices[count - 1].cells[1] = (float)count;
        assert_ok(savekit_encode(kit, SAVEKIT_FROM(Scene, &scene), &save, &result), &result);
        assert_loads(kit, save, SAVEKIT_INTO(Scene, &loaded));
        assert_states_equal(SAVEKIT_FROM(Scene, &scene), &loaded);
        savekit_release(kit, SAVEKIT_INTO(Scene, &loaded));
        savekit_free(kit, save.data);
    }
    savekit_close(kit);
#endif
}

/* ---- Tables from another release's header ---- */

typedef struct wider_field {
    savekit_field field;
    uint64_t later_member;
} wider_field;

static void a_table_may_have_rows_of_another_size(void **state) {
    (void)state;
    savekit_type type = *savekit_type_Gift();
    wider_field rows[3];
    memset(rows, 0, sizeof rows);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        rows[i].field = ((const savekit_field *)type.rows)[i];
    }
    type.rows = rows;
    type.sizes.field = sizeof rows[0];
    Gift gift;
    assert_loads(open_type(&type, 1), json_text("{'kind': 2}"),
                 ((savekit_target){&type, &gift, false}));
    assert_int_equal(gift.as.coins, 7);

    /* A table made by hand has the sizes of its config. */
    savekit_config config = test_config(&type, 1);
    config.table_sizes = type.sizes;
    type.sizes = (savekit_sizes){0};
    rows[2].later_member = 1;
    assert_null(savekit_open(&config, &result));
    assert_result(SAVEKIT_MISUSE, NULL, "newer release");
}

int run_holder_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(a_doubly_linked_list_gets_both_its_links),
        TEST_BOTH_FORMATS(a_save_does_not_show_how_a_list_was_held),
        TEST_BOTH_FORMATS(a_faulty_linked_list_is_refused),
        TEST_BOTH_FORMATS(every_proxied_node_is_released),
        TEST_BOTH_FORMATS(the_codecs_reach_a_variant_through_its_holder),
        TEST_BOTH_FORMATS(loaded_memory_has_the_alignment_of_its_type),
        TEST(a_table_may_have_rows_of_another_size),
    };
    return cmocka_run_group_tests_name("holders", tests, NULL, NULL);
}
