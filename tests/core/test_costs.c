/* A small file cannot cost much time or memory, and real saves that compress well still load.
 * The allocators are capped here, and the time by the test's timeout. */
#include "core/harness.h"
#include "kit/kit.h"
#include "state/pass.h"
#include "support/forge.h"
#include "support/repetition.h"

typedef struct Cell {
    uint8_t kind, x;
} Cell;

typedef struct Land {
    float *heights;
    size_t height_count;
    uint8_t *tiles;
    size_t tile_count;
    Cell *cells;
    size_t cell_count;
    char **signs;
    size_t sign_count;
    const char *motto;
    int32_t year;
} Land;

typedef struct Plot {
    uint8_t crop;
    char owner[4];
    char *extras;
} Plot;

typedef struct Farm {
    Plot *plots;
    size_t plot_count;
    savekit_areas areas;
} Farm;

typedef struct Sack {
    char label[4];
    uint8_t weight;
} Sack;

typedef struct Price {
    int32_t item, coins;
} Price;

/* An empty one is a few bytes of JSON, and far more of memory. */
typedef struct Crate {
    uint8_t full;
    int64_t top[16], middle[16], bottom[16];
} Crate;

typedef struct Cow {
    char *name;
} Cow;

typedef struct Rope {
    Cow *cow;
    char *extras;
} Rope;

typedef struct Pen {
    Cow *cows;
    size_t cow_count;
} Pen;

typedef struct Sign {
    uint8_t kind, x;
    char *text;
} Sign;

typedef struct Ranch {
    Sign *signs;
    size_t sign_count;
    uint8_t *grass;
    size_t grass_count;
    Pen *pens;
    size_t pen_count;
} Ranch;

typedef enum Soil { MUD, ROCK } Soil;

typedef struct Patch {
    Soil soil;
} Patch;

typedef struct Field {
    Patch *patches;
    size_t patch_count;
} Field;

typedef struct Barn {
    Sack *sacks;
    size_t sack_count;
    Price *prices;
    size_t price_count;
    Crate *crates;
    size_t crate_count;
    Cow cow;
    Rope *ropes;
    size_t rope_count;
} Barn;

/* clang-format off */
static SAVEKIT_STRUCT(Sack)
    SAVEKIT_FIELD(label), SAVEKIT_FIELD(weight),
SAVEKIT_END

static SAVEKIT_TUPLE(Price)
    SAVEKIT_FIELD(item), SAVEKIT_FIELD(coins),
SAVEKIT_END

static SAVEKIT_STRUCT(Crate)
    SAVEKIT_FIELD(full), SAVEKIT_ARRAY(top, SAVEKIT_WHEN(full, 1)),
    SAVEKIT_ARRAY(middle, SAVEKIT_WHEN(full, 1)), SAVEKIT_ARRAY(bottom, SAVEKIT_WHEN(full, 1)),
SAVEKIT_END

static SAVEKIT_STRUCT(Cow)
    SAVEKIT_FIELD(name, SAVEKIT_ID),
SAVEKIT_END

typedef Cow Calf;
static SAVEKIT_STRUCT(Calf)
    SAVEKIT_FIELD(name),
SAVEKIT_END

static SAVEKIT_STRUCT(Pen)
    SAVEKIT_LIST_OF(cows, cow_count, Calf),
SAVEKIT_END

static SAVEKIT_STRUCT(Sign)
    SAVEKIT_FIELD(kind), SAVEKIT_FIELD(x), SAVEKIT_FIELD(text, SAVEKIT_DEFAULT("Keep out")),
SAVEKIT_END

static SAVEKIT_STRUCT(Ranch)
    SAVEKIT_LIST_OF(signs, sign_count, Sign),
    SAVEKIT_BLOB(grass, grass_count), SAVEKIT_LIST_OF(pens, pen_count, Pen),
SAVEKIT_END

static SAVEKIT_ENUM(Soil)
    SAVEKIT_NAME(MUD, "mud"),
    SAVEKIT_NAME(ROCK, "a rock whose name is longer than all the rest of a patch, several times over, "
                       "and which this field has none of, so that it should count for nothing"),
SAVEKIT_END

static SAVEKIT_STRUCT(Patch)
    SAVEKIT_FIELD_OF(soil, Soil),
SAVEKIT_END

static SAVEKIT_STRUCT(Field)
    SAVEKIT_LIST_OF(patches, patch_count, Patch),
SAVEKIT_END

static SAVEKIT_STRUCT(Rope)
    SAVEKIT_REF(cow, Cow), SAVEKIT_DROPPED("knot"), SAVEKIT_EXTRAS(extras),
SAVEKIT_END

static SAVEKIT_STRUCT(Barn)
    SAVEKIT_LIST_OF(sacks, sack_count, Sack), SAVEKIT_MAP_OF(prices, price_count, Price),
    SAVEKIT_LIST_OF(crates, crate_count, Crate), SAVEKIT_FIELD_OF(cow, Cow),
    SAVEKIT_LIST_OF(ropes, rope_count, Rope),
SAVEKIT_END

static SAVEKIT_STRUCT(Plot)
    SAVEKIT_FIELD(crop), SAVEKIT_FIELD(owner), SAVEKIT_DROPPED("weeds"), SAVEKIT_EXTRAS(extras),
SAVEKIT_END

static SAVEKIT_STRUCT(Farm)
    SAVEKIT_LIST_OF(plots, plot_count, Plot), SAVEKIT_AREAS(areas),
SAVEKIT_END

static SAVEKIT_STRUCT(Cell)
    SAVEKIT_FIELD(kind), SAVEKIT_FIELD(x),
SAVEKIT_END

static SAVEKIT_STRUCT(Land)
    SAVEKIT_LIST(heights, height_count), SAVEKIT_LIST(tiles, tile_count),
    SAVEKIT_LIST_OF(cells, cell_count, Cell), SAVEKIT_LIST(signs, sign_count),
    SAVEKIT_FIELD(motto), SAVEKIT_FIELD(year), SAVEKIT_DROPPED("ruins"),
SAVEKIT_END
/* clang-format on */

enum { MEGABYTE = 1 << 20, LONG_TEXT = 8000 };

static int steps_taken;

static bool count_step(json_t *tree, void *user, savekit_result *outcome) {
    steps_taken++;
    return keep_tree(tree, user, outcome);
}

static savekit *open_land(int version, uint64_t work_limit, uint64_t memory) {
    savekit_config config = test_config(savekit_type_Land(), version);
    config.work_limit = work_limit;
    config.limits.memory = memory;
    kit_heap.cap = jansson_heap.cap = (size_t)256 * MEGABYTE;
    steps_taken = 0;
    return open_config(&config);
}

/* Loads and releases a forged save of version 1. */
static savekit_status load_repeated(savekit *kit, const char *key, repeated what, size_t length,
                                    uint32_t count) {
    forged_block block = {repeating_stream(key, what, length, count), {"", 0}, 0};
    savekit_bytes save = forge_save(1, &block, 1);
    Land land = {0};
    savekit_status status = decode(kit, save, SAVEKIT_INTO(Land, &land));
    savekit_release(kit, SAVEKIT_INTO(Land, &land));
    free(block.packed.data);
    free(save.data);
    return status;
}

/* It was refused from its counts, before any of its list was made. */
static void assert_refused_early(const char *setting) {
    assert_result(SAVEKIT_TOO_BIG, NULL, setting);
    assert_in_range(kit_heap.peak, 0, MEGABYTE);
    assert_in_range(jansson_heap.peak, 0, MEGABYTE);
    assert_int_equal(steps_taken, 0);
}

static void a_long_name_cannot_be_converted_without_end(void **state) {
    (void)state;
    savekit *kit = open_land(1, 0, 0);
    load_repeated(kit, "heights", REPEATED_NAME, LONG_TEXT, 20000000);
    assert_refused_early("work_limit");
}

static void nor_can_plain_numbers(void **state) {
    (void)state;
    savekit *kit = open_land(1, 0, 0);
    load_repeated(kit, "tiles", REPEATED_DOUBLE, 0, 200000000);
    assert_refused_early("work_limit");
    assert_int_equal(load_repeated(kit, "tiles", REPEATED_DOUBLE, 0, 100000), SAVEKIT_OK);
}

static void a_list_step_is_not_started_on_too_much(void **state) {
    (void)state;
    savekit *kit = open_land(2, 0, 0);
    savekit_register_list_migration(kit, 1, "cells", count_step);
    load_repeated(kit, "cells", REPEATED_KEY, LONG_TEXT, 20000000);
    assert_refused_early("work_limit");
}

/* The limit has room for its first batch of 1,024, which must not be converted all the same. */
static void nor_on_a_list_of_two_batches(void **state) {
    (void)state;
    savekit *kit = open_land(2, (uint64_t)10 * MEGABYTE, 0);
    savekit_register_list_migration(kit, 1, "cells", count_step);
    load_repeated(kit, "cells", REPEATED_KEY, LONG_TEXT, 2000);
    assert_refused_early("work_limit");
}

static void a_tree_is_not_started_on_too_much(void **state) {
    (void)state;
    savekit *kit = open_land(2, 0, 0);
    savekit_register_migration(kit, 1, count_step);
    load_repeated(kit, "cells", REPEATED_KEY, LONG_TEXT, 1000000);
    assert_refused_early("work_limit");
    load_repeated(kit, "cells", REPEATED_KEY, 1, 30000000);
    assert_refused_early("limits.memory");
}

static void the_search_for_variants_is_bounded(void **state) {
    (void)state;
    savekit *kit = open_land(1, MEGABYTE, 0);
    const char *keys[] = {"cells", "ruins"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        assert_int_equal(load_repeated(kit, keys[i], REPEATED_VARIANTS, 2, 100000), SAVEKIT_OK);
        load_repeated(kit, keys[i], REPEATED_VARIANTS, LONG_TEXT, 100000);
        assert_result(SAVEKIT_TOO_BIG, NULL, "work_limit");
    }
}

static void the_work_limit_can_be_raised(void **state) {
    (void)state;
    load_repeated(open_land(1, MEGABYTE, 0), "tiles", REPEATED_DOUBLE, 0, 100000);
    assert_result(SAVEKIT_TOO_BIG, "tiles", "work_limit");
    load_repeated(open_land(1, UINT64_MAX, 0), "tiles", REPEATED_DOUBLE, 0, 100000);
    assert_result(SAVEKIT_OK, NULL, NULL);
}

/* So what a game can save, it can load, however well that compresses. */
static void a_save_of_the_same_tables_needs_no_work(void **state) {
    (void)state;
    enum { SIDE = 8192 };
    savekit *kit = open_land(1, 1, 0);
    Land empty = {.tiles = must_allocate(SIDE, SIDE), .tile_count = (size_t)SIDE * SIDE};
    savekit_bytes save = encode(kit, SAVEKIT_FROM(Land, &empty));
    free(empty.tiles);
    assert_in_range(save.size, 0, 2000);
    Land loaded;
    assert_loads(kit, save, SAVEKIT_INTO(Land, &loaded));
    assert_int_equal(loaded.tile_count, empty.tile_count);
    savekit_release(kit, SAVEKIT_INTO(Land, &loaded));
}

static void nor_does_one_that_is_bridged_for_its_extras(void **state) {
    (void)state;
    static Plot plots[20000];
    savekit_config config = test_config(savekit_type_Farm(), 1);
    config.work_limit = 1;
    savekit *kit = open_config(&config);
    Farm farm = {plots, COUNT_OF(plots)};
    Farm loaded;
    round_trip(kit, SAVEKIT_FROM(Farm, &farm), SAVEKIT_INTO(Farm, &loaded));
    savekit_release(kit, SAVEKIT_INTO(Farm, &loaded));
}

static savekit *open_barn(int version, uint64_t memory) {
    savekit_config config = test_config(savekit_type_Barn(), version);
    config.limits.memory = memory;
    return open_config(&config);
}

/* An entry that is a tuple is just a key and a value, with no array around them. */
static void a_map_is_judged_by_the_tree_that_it_makes(void **state) {
    (void)state;
    static Price prices[7000];
    for (size_t i = 0; i < COUNT_OF(prices); i++) {
        prices[i].item = (int32_t)i;
    }
    Barn barn = {.prices = prices, .price_count = COUNT_OF(prices), .cow = {"Bess"}};
    savekit_bytes save = encode(open_barn(1, MEGABYTE), SAVEKIT_FROM(Barn, &barn));
    savekit *kit = open_barn(2, MEGABYTE);
    savekit_register_migration(kit, 1, count_step);
    Barn loaded;
    assert_loads(kit, save, SAVEKIT_INTO(Barn, &loaded));
    assert_int_equal(loaded.price_count, barn.price_count);
    savekit_release(kit, SAVEKIT_INTO(Barn, &loaded));
}

/* On its way to JSON, each label has a block of its own for a moment. */
static void a_list_step_needs_memory_for_one_batch(void **state) {
    (void)state;
    static Sack sacks[40000];
    Barn barn = {.sacks = sacks, .sack_count = COUNT_OF(sacks), .cow = {"Bess"}};
    savekit_bytes save = encode(open_barn(1, MEGABYTE), SAVEKIT_FROM(Barn, &barn));
    savekit *kit = open_barn(2, MEGABYTE);
    savekit_register_list_migration(kit, 1, "sacks", count_step);
    Barn loaded;
    assert_loads(kit, save, SAVEKIT_INTO(Barn, &loaded));
    assert_int_equal(loaded.sack_count, barn.sack_count);
    savekit_release(kit, SAVEKIT_INTO(Barn, &loaded));
}

static void but_the_memory_of_every_batch_is_work(void **state) {
    (void)state;
    static Crate crates[40000];
    Barn barn = {.crates = crates, .crate_count = COUNT_OF(crates), .cow = {"Bess"}};
    savekit_bytes save = encode(open_barn(1, 0), SAVEKIT_FROM(Barn, &barn));
    savekit_config config = test_config(savekit_type_Barn(), 2);
    config.work_limit = (uint64_t)3 * MEGABYTE;
    savekit *kit = open_config(&config);
    savekit_register_list_migration(kit, 1, "crates", count_step);
    Barn loaded = {0};
    assert_load_fails(kit, save, SAVEKIT_INTO(Barn, &loaded), SAVEKIT_TOO_BIG, NULL, "work_limit");
}

/* No work limit applies to this save, and a load keeps each reference's id until its end. */
static void long_ids_count_beyond_their_batch(void **state) {
    (void)state;
    static Rope ropes[20000];
    Barn barn = {.cow = {must_format("%0*d", 200, 7)}, .ropes = ropes};
    for (; barn.rope_count < COUNT_OF(ropes); barn.rope_count++) {
        ropes[barn.rope_count].cow = &barn.cow;
    }
    savekit_bytes save = encode(open_barn(1, 0), SAVEKIT_FROM(Barn, &barn));
    free(barn.cow.name);
    Barn loaded = {0};
    assert_load_fails(open_barn(1, MEGABYTE), save, SAVEKIT_INTO(Barn, &loaded), SAVEKIT_TOO_BIG,
                      NULL, "limits.memory");
}

static void records_with_extras_load_within_the_memory_that_saved_them(void **state) {
    (void)state;
    static Plot plots[20000];
    savekit_config config = test_config(savekit_type_Farm(), 1);
    config.limits.memory = MEGABYTE;
    savekit *kit = open_config(&config);
    Farm farm = {plots, COUNT_OF(plots)};
    Farm loaded;
    round_trip(kit, SAVEKIT_FROM(Farm, &farm), SAVEKIT_INTO(Farm, &loaded));
    savekit_release(kit, SAVEKIT_INTO(Farm, &loaded));
}

/* A load checks each area of a file that says it is a rescue file. */
static savekit_status load_rescue_file(size_t area_count) {
    savekit_config config = test_config(savekit_type_Farm(), 1);
    savekit_config land_config = test_config(savekit_type_Land(), 1);
    config.work_limit = MEGABYTE;
    savekit *kit = open_config(&config);
    assert_non_null(savekit_add_area_type(kit, "land", &land_config, &result));
    static uint8_t tiles[4 * MEGABYTE];
    Land land = {.tiles = tiles, .tile_count = COUNT_OF(tiles)};
    Farm farm = {0};
    for (size_t i = 0; i < area_count; i++) {
        char name[] = {(char)('a' + i), '\0'};
        assert_ok(savekit_area_put(kit, &farm.areas, name, SAVEKIT_FROM(Land, &land), &result),
                  &result);
    }
    svk_memory_sink file = svk_memory_sink_make(&kit->env);
    svk_stamp stamp = {.refusal = "a reason"};
    assert_true(svk_document_save(&kit->model, SAVEKIT_FROM(Farm, &farm), SVK_RELAXED, &stamp,
                                  &file.sink, &result));
    Farm loaded = {0};
    savekit_status status = decode(kit, (savekit_bytes){file.buffer.data, file.buffer.size},
                                   SAVEKIT_INTO(Farm, &loaded));
    savekit_release(kit, SAVEKIT_INTO(Farm, &loaded));
    savekit_release(kit, SAVEKIT_INTO(Farm, &farm));
    svk_buffer_free(&kit->env, &file.buffer);
    return status;
}

static void the_areas_of_a_rescue_file_share_one_budget(void **state) {
    (void)state;
    assert_int_equal(load_rescue_file(1), SAVEKIT_OK);
    assert_int_equal(load_rescue_file(10), SAVEKIT_TOO_BIG);
}

/* glibc gives no block of less than 32 bytes. */
static void tiny_strings_count_as_the_blocks_that_they_take(void **state) {
    (void)state;
    enum { FEW = 20000, MANY = MEGABYTE / 32 };
    static char *signs[MANY];
    for (size_t i = 0; i < MANY; i++) {
        signs[i] = "";
    }
    Land land = {.signs = signs, .sign_count = MANY};
    Land loaded = {0};
    savekit *kit = open_land(1, 0, MEGABYTE);
    savekit_bytes save = encode(open_land(1, 0, 0), SAVEKIT_FROM(Land, &land));
    assert_load_fails(kit, save, SAVEKIT_INTO(Land, &loaded), SAVEKIT_TOO_BIG, NULL,
                      "limits.memory");
    assert_save_fails(kit, SAVEKIT_FROM(Land, &land), SAVEKIT_TOO_BIG, NULL, "limits.memory");
    land.sign_count = FEW;
    round_trip(kit, SAVEKIT_FROM(Land, &land), SAVEKIT_INTO(Land, &loaded));
    savekit_release(kit, SAVEKIT_INTO(Land, &loaded));
}

/* The pointers alone are within the limit. */
static void too_many_strings_are_refused_from_their_count(void **state) {
    (void)state;
    load_repeated(open_land(1, 0, 0), "signs", REPEATED_TEXT, 0, 120000000);
    assert_refused_early("limits.memory");
    savekit *kit = open_land(
        1, 0, 20000 * (sizeof(char *) + sizeof "" + SVK_BLOCK_OVERHEAD) + SVK_BLOCK_OVERHEAD);
    assert_int_equal(load_repeated(kit, "signs", REPEATED_TEXT, 0, 20000), SAVEKIT_OK);
    assert_int_equal(load_repeated(kit, "signs", REPEATED_TEXT, 0, 20001), SAVEKIT_TOO_BIG);
}

static savekit *open_ranch(uint64_t memory) {
    savekit_config config = test_config(savekit_type_Ranch(), 1);
    config.limits.memory = memory;
    return open_config(&config);
}

/* Only the columns tell which names are NULL, and the blob before them is within the limit. */
static void a_load_looks_ahead_before_it_fills_much_memory(void **state) {
    (void)state;
    static Cow cows[2000];
    static Pen pens[1000];
    for (size_t i = 0; i < COUNT_OF(cows); i++) {
        cows[i].name = i % 2 ? "Bess" : NULL;
        pens[i / 2] = (Pen){cows, COUNT_OF(cows)};
    }
    size_t grass = (size_t)40 * MEGABYTE;
    size_t names = COUNT_OF(cows) / 2 * (sizeof "Bess" + SVK_BLOCK_OVERHEAD);
    size_t need = grass + sizeof pens + (size_t)2 * SVK_BLOCK_OVERHEAD +
                  COUNT_OF(pens) * (sizeof cows + SVK_BLOCK_OVERHEAD + names);
    Ranch ranch = {NULL, 0, must_allocate(grass, 1), grass, pens, COUNT_OF(pens)};
    savekit_bytes save = encode(open_ranch(need), SAVEKIT_FROM(Ranch, &ranch));
    free(ranch.grass);

    Ranch loaded = {0};
    kit_heap.peak = 0;
    assert_load_fails(open_ranch(need - 1000), save, SAVEKIT_INTO(Ranch, &loaded), SAVEKIT_TOO_BIG,
                      "pens.cows.name", "limits.memory");
    assert_in_range(kit_heap.peak, 0, 2 * MEGABYTE);
    savekit *kit = open_ranch(need);
    assert_loads(kit, save, SAVEKIT_INTO(Ranch, &loaded));
    savekit_release(kit, SAVEKIT_INTO(Ranch, &loaded));
}

static void the_defaults_that_a_file_calls_for_are_foreseen(void **state) {
    (void)state;
    forged_block block = {repeating_stream("signs", REPEATED_VARIANTS, 2, 100000000), {"", 0}, 0};
    savekit_bytes save = forge_save(1, &block, 1);
    Ranch loaded = {0};
    kit_heap.cap = (size_t)256 * MEGABYTE;
    steps_taken = 0;
    decode(open_ranch(0), save, SAVEKIT_INTO(Ranch, &loaded));
    assert_refused_early("limits.memory");
    free(block.packed.data);
    free(save.data);
}

static void only_the_names_that_a_save_uses_count(void **state) {
    (void)state;
    static Patch patches[10000];
    for (Soil soil = MUD; soil <= ROCK; soil++) {
        for (size_t i = 0; i < COUNT_OF(patches); i++) {
            patches[i].soil = soil;
        }
        Field field = {patches, COUNT_OF(patches)};
        savekit_bytes save = encode(OPEN(Field, 1), SAVEKIT_FROM(Field, &field));
        savekit_config config = test_config(savekit_type_Field(), 2);
        config.work_limit = MEGABYTE;
        savekit *kit = open_config(&config);
        savekit_register_list_migration(kit, 1, "patches", count_step);
        Field loaded = {0};
        steps_taken = 0;
        assert_int_equal(decode(kit, save, SAVEKIT_INTO(Field, &loaded)),
                         soil == MUD ? SAVEKIT_OK : SAVEKIT_TOO_BIG);
        assert_int_equal(steps_taken, soil == MUD ? COUNT_OF(patches) : 0);
        savekit_release(kit, SAVEKIT_INTO(Field, &loaded));
    }
}

/* A snapshot holds the area in binary, at less than half the size that it has in the file. */
static void a_background_save_counts_its_bound_area_as_written(void **state) {
    (void)state;
    static uint8_t tiles[100000];
    memset(tiles, 200, sizeof tiles);
    for (uint64_t limit = 200000; limit <= 440000; limit += 240000) {
        savekit_storage *storage = savekit_memory_storage_open(NULL);
        savekit_config config = test_config(savekit_type_Farm(), 1);
        savekit_config land_config = test_config(savekit_type_Land(), 1);
        config.limits.memory = limit;
        config.storage = storage;
        config.allocator = (savekit_allocator){0};
        savekit *kit = savekit_open(&config, &result);
        assert_non_null(savekit_add_area_type(kit, "land", &land_config, &result));
        Farm farm = {0};
        Farm loaded = {0};
        Land land;
        savekit_area_enter(kit, &farm.areas, "a", SAVEKIT_INTO(Land, &land), &result);
        land = (Land){.tiles = tiles, .tile_count = COUNT_OF(tiles)};
        savekit_save_background(kit, "slot", SAVEKIT_FROM(Farm, &farm), &result);
        bool fits = limit > 200000;
        assert_status(savekit_wait(kit, &result), fits ? SAVEKIT_OK : SAVEKIT_TOO_BIG, &result);
        assert_status(savekit_load(kit, "slot", SAVEKIT_INTO(Farm, &loaded), &result),
                      fits ? SAVEKIT_OK : SAVEKIT_EMPTY, &result);
        savekit_release(kit, SAVEKIT_INTO(Farm, &loaded));
        savekit_release(kit, SAVEKIT_INTO(Farm, &farm));
        savekit_close(kit);
        savekit_memory_storage_close(storage);
    }
}

static void a_failed_load_keeps_no_text(void **state) {
    (void)state;
    savekit *kit = open_land(1, 0, 0);
    Land first;
    Land later = {0};
    assert_loads(kit, json_text("{'motto': 'onward'}"), SAVEKIT_INTO(Land, &first));
    char *text = must_format("{'motto': '%0*d', 'year': []}", LONG_TEXT, 7);
    savekit_bytes bad = json_text(text);
    free(text);
    size_t before = kit_heap.bytes;
    assert_load_fails(kit, bad, SAVEKIT_INTO(Land, &later), SAVEKIT_INVALID, "year", NULL);
    assert_int_equal(kit_heap.bytes, before);
    assert_loads(kit, json_text("{'motto': 'onward'}"), SAVEKIT_INTO(Land, &later));
    assert_ptr_equal(later.motto, first.motto);
    assert_string_equal(first.motto, "onward");
}

static savekit *nesting_kit;
static Land nested;

static bool load_another_and_refuse(json_t *tree, void *user, savekit_result *outcome) {
    (void)tree;
    (void)user;
    savekit_bytes save = json_text("{'version': 2, 'motto': 'from within'}");
    (void)savekit_decode(nesting_kit, save.data, save.size, SAVEKIT_INTO(Land, &nested), NULL);
    return savekit_fail(outcome, "no");
}

static void but_a_load_within_it_keeps_its_own(void **state) {
    (void)state;
    nesting_kit = open_land(2, 0, 0);
    savekit_register_migration(nesting_kit, 1, load_another_and_refuse);
    Land land = {0};
    size_t before = kit_heap.bytes;
    decode(nesting_kit, json_text("{'version': 1}"), SAVEKIT_INTO(Land, &land));
    assert_result(SAVEKIT_INVALID, NULL, NULL);
    assert_true(kit_heap.bytes > before);
    assert_string_equal(nested.motto, "from within");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_long_name_cannot_be_converted_without_end),
        TEST(nor_can_plain_numbers),
        TEST(a_list_step_is_not_started_on_too_much),
        TEST(nor_on_a_list_of_two_batches),
        TEST(a_tree_is_not_started_on_too_much),
        TEST(the_search_for_variants_is_bounded),
        TEST(the_work_limit_can_be_raised),
        BINARY_TEST(a_save_of_the_same_tables_needs_no_work),
        BINARY_TEST(nor_does_one_that_is_bridged_for_its_extras),
        TEST_BOTH_FORMATS(a_map_is_judged_by_the_tree_that_it_makes),
        TEST_BOTH_FORMATS(a_list_step_needs_memory_for_one_batch),
        BINARY_TEST(but_the_memory_of_every_batch_is_work),
        BINARY_TEST(long_ids_count_beyond_their_batch),
        TEST_BOTH_FORMATS(records_with_extras_load_within_the_memory_that_saved_them),
        BINARY_TEST(the_areas_of_a_rescue_file_share_one_budget),
        TEST_BOTH_FORMATS(tiny_strings_count_as_the_blocks_that_they_take),
        TEST(too_many_strings_are_refused_from_their_count),
        BINARY_TEST(a_load_looks_ahead_before_it_fills_much_memory),
        TEST(the_defaults_that_a_file_calls_for_are_foreseen),
        BINARY_TEST(only_the_names_that_a_save_uses_count),
        TEST(a_background_save_counts_its_bound_area_as_written),
        TEST(a_failed_load_keeps_no_text),
        TEST(but_a_load_within_it_keeps_its_own),
    };
    return cmocka_run_group_tests_name("costs", tests, NULL, NULL) != 0;
}
