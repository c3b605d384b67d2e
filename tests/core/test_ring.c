/* A ring buffer, added by the steps in docs/architecture.md and no others. This program has its own
 * registry of holders, so the linker leaves the library's out. */
#include "holders/arrays.h"

#include "core/harness.h"

/* ---- The holder ---- */

enum { SHAPE_RING = 100, OPTION_HEAD = 100 };

static const char *fit_ring(svk_holding *held, const savekit_field *row) {
    return svk_inline_array.fit(held, row);
}

static size_t head_of(const svk_holding *held, const char *at) {
    return (size_t)svk_load_bits(at + held->extra[0].at, held->extra[0].width);
}

static bool count_ring(const svk_holding *held, const char *at, uint64_t *count,
                       savekit_result *outcome) {
    if (head_of(held, at) >= held->capacity) {
        return svk_fail(outcome, SAVEKIT_INVALID, "its head is outside it");
    }
    return svk_inline_array.count(held, at, count, outcome);
}

static void next_in_ring(const svk_holding *held, const char *at, svk_element_run *run,
                         size_t most) {
    size_t index = run->index + run->count;
    size_t position = (head_of(held, at) + index) % held->capacity;
    *run = (svk_element_run){(char *)svk_unconst(at) + position * held->stride,
                             svk_min(most, held->capacity - position), index};
}

static bool resize_ring(const svk_heap *heap, const svk_holding *held, char *at, size_t count,
                        size_t capacity) {
    return svk_inline_array.resize(heap, held, at, count, capacity);
}

/* A load starts from zeros, so its head is 0. */
static bool grow_ring(const svk_heap *heap, const svk_holding *held, char *at, svk_element_run *run,
                      size_t most) {
    return svk_inline_array.grow(heap, held, at, run, most);
}

static const svk_sequence_holder ring = {
    .placement = SVK_IN_PLACE,
    .extra_options = {OPTION_HEAD},
    .fit = fit_ring,
    .count = count_ring,
    .next = next_in_ring,
    .resize = resize_ring,
    .grow = grow_ring,
};

const svk_sequence_holder *svk_sequence_holder_for(int shape) {
    return shape == SHAPE_RING ? &ring : NULL;
}

const svk_optional_holder *svk_optional_holder_for(int shape) {
    (void)shape;
    return NULL;
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are members' names. */
#define RING(m, count, head) \
    { SAVEKIT_HEAD_(m, m[0], SAVEKIT_PLAIN_(m[0]), SHAPE_RING, NULL), SAVEKIT_COUNT_(count), \
      { { OPTION_HEAD, SAVEKIT_INTEGER_(head), offsetof(savekit_self_, head), \
          sizeof SAVEKIT_M_(head), 0, NULL } }, NULL, NULL }
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* ---- Its tests ---- */

typedef struct Log {
    char *lines[4];
    int count;
    uint8_t head;
} Log;
typedef Log ListedHead;

typedef struct Ship {
    Log log;
} Ship;

/* clang-format off */
static SAVEKIT_WRAPPER(Log)
    RING(lines, count, head),
SAVEKIT_END

static SAVEKIT_STRUCT(Ship)
    SAVEKIT_FIELD_OF(log, Log),
SAVEKIT_END

static SAVEKIT_STRUCT(ListedHead)
    RING(lines, count, head), SAVEKIT_FIELD(head),
SAVEKIT_END
/* clang-format on */

static void a_ring_loads_in_order_whatever_its_head_was(void **state) {
    (void)state;
    Ship ship = {{{"b", "c", "stale", "a"}, 3, 3}};
    savekit_bytes save = encode(OPEN(Ship, 1), SAVEKIT_FROM(Ship, &ship));
    for (int version = 1; version <= 2; version++) {
        savekit *kit = OPEN(Ship, version);
        if (version > 1) {
            savekit_register_migration(kit, 1, keep_tree);
        }
        ship.log.head = 2;
        assert_loads(kit, save, SAVEKIT_INTO(Ship, &ship));
        assert_int_equal(ship.log.count, 3);
        assert_string_equal(ship.log.lines[ship.log.head], "a");
        assert_string_equal(ship.log.lines[(ship.log.head + 2) % 4], "c");
        savekit_release(kit, SAVEKIT_INTO(Ship, &ship));
    }
}

static void a_rings_head_is_checked(void **state) {
    (void)state;
    Ship ship = {{.count = 1, .head = 4}};
    assert_save_fails(OPEN(Ship, 1), SAVEKIT_FROM(Ship, &ship), SAVEKIT_INVALID, "log", "head");
    savekit_config config = test_config(savekit_type_ListedHead(), 1);
    assert_null(savekit_open(&config, &result));
    assert_result(SAVEKIT_MISUSE, NULL, "shares memory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(a_ring_loads_in_order_whatever_its_head_was),
        TEST_BOTH_FORMATS(a_rings_head_is_checked),
    };
    return cmocka_run_group_tests_name("ring", tests, NULL, NULL) != 0;
}
