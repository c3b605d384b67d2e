/* The binary format packs a column by what is in it: constants, runs, few bits or noise. Each
 * pattern must come back exactly, at every length around the edges of a vector and of a batch. */
#include "core/harness.h"
#include "core/suites.h"
#include "support/walk.h"

enum { MOST_ROWS = 2200 };

typedef struct Column {
    void *values;
    size_t count;
} Column;

static void fill_pattern(char *values, size_t count, size_t width, random_source *random) {
    static const size_t run_lengths[] = {1, 1, 3, 20, 300, MOST_ROWS};
    static const uint64_t byte_masks[] = {0, 0, 1, 3, 7, 15, 0x80, 0xFF};
    uint64_t mask = 0;
    for (size_t i = 0; i < width; i++) {
        mask = mask << 8 | RANDOM_PICK(random, byte_masks);
    }
    uint64_t base = random_one_in(random, 2) ? random_next(random) & ~mask : 0;
    uint64_t step = random_one_in(random, 4);
    size_t run_length = RANDOM_PICK(random, run_lengths);
    uint64_t value = base;
    for (size_t i = 0; i < count; i++) {
        value = random_one_in(random, run_length) ? base | (random_next(random) & mask) : value;
        store_integer(values + i * width, width, value + i * step);
    }
    if (random_one_in(random, 4)) {
        store_integer(values + (count - 1) * width, width, random_next(random));
    }
}

static void check_patterns(int kind, size_t width, random_source *random) {
    static const size_t edges[] = {0, 0, 16, 56, 248, 1016, 2040};
    static uint64_t values[MOST_ROWS];
    const savekit_field row = {
        .name = "values",
        .size = sizeof(void *),
        .kind = kind,
        .shape = SAVEKIT_SHAPE_HEAP,
        .element_size = width,
        .companion = {offsetof(Column, count), sizeof(size_t), SAVEKIT_KIND_UINT}};
    const savekit_type type = {"Column", sizeof(Column), SAVEKIT_FORM_STRUCT, 1, &row};
    savekit_config config = test_config(&type, 1);
    config.uncompressed = true;
    savekit *kit = must_open(&config);
    for (uint64_t left = random_seed_count(300); left > 0; left--) {
        size_t edge = RANDOM_PICK(random, edges);
        Column column = {values, edge + 1 + random_below(random, 18)};
        Column loaded;
        fill_pattern(column.values, column.count, width, random);
        assert_loads(kit, encode(kit, savekit_source_(&type, &column)),
                     savekit_target_(&type, &loaded, false));
        assert_int_equal(loaded.count, column.count);
        assert_memory_equal(loaded.values, values, column.count * width);
        savekit_release(kit, savekit_target_(&type, &loaded, false));
    }
    savekit_close(kit);
}

static void every_pattern_round_trips(void **state) {
    (void)state;
    random_source random = {1};
    for (size_t width = 1; width <= 8; width *= 2) {
        check_patterns(SAVEKIT_KIND_INT, width, &random);
        check_patterns(SAVEKIT_KIND_UINT, width, &random);
        if (width >= sizeof(float)) {
            check_patterns(SAVEKIT_KIND_REAL, width, &random);
        }
    }
}

int run_column_tests(void) {
    const struct CMUnitTest tests[] = {BINARY_TEST(every_pattern_round_trips)};
    return cmocka_run_group_tests_name("columns", tests, NULL, NULL);
}
