/* Proxies in C: scratch memory, refusals and ownership. */
#include "core/harness.h"
#include "core/suites.h"

/* Saved as the list of the bits that are set. */
typedef struct Bits {
    uint32_t *word;
} Bits;

typedef struct BitList {
    uint8_t *positions;
    size_t count;
} BitList;

typedef struct Board {
    Bits main, *rows;
    size_t row_count;
    int after;
} Board;

enum { UNSAVABLE = 0xBAD, SILENT = 0xDEAD };

static bool save_bits(const Bits *bits, BitList *list, savekit_context *context) {
    uint32_t word = bits->word ? *bits->word : 0;
    if (word == UNSAVABLE || word == SILENT) {
        return word == UNSAVABLE && savekit_fail(context->result, "these bits are cursed");
    }
    list->positions = savekit_scratch(context, 32);
    for (uint8_t i = 0; list->positions && i < 32; i++) {
        assert_int_equal(list->positions[i], 0);
        if (word >> i & 1) {
            list->positions[list->count++] = i;
        }
    }
    return list->positions;
}

static bool load_bits(Bits *bits, const BitList *list, savekit_context *context) {
    assert_null(bits->word);
    bits->word = must_allocate(1, sizeof *bits->word);
    ++*(int *)context->user;
    for (size_t i = 0; i < list->count; i++) {
        if (list->positions[i] == 31) {
            return savekit_fail(context->result, "the top bit is reserved");
        }
        *bits->word |= UINT32_C(1) << list->positions[i];
    }
    return true;
}

static void release_bits(Bits *bits, void *user) {
    assert_non_null(bits->word);
    --*(int *)user;
    free(bits->word);
}

/* clang-format off */
static SAVEKIT_WRAPPER(BitList)
    SAVEKIT_LIST(positions, count, SAVEKIT_MAX(31)),
SAVEKIT_END

static SAVEKIT_OWNING_PROXY(Bits, BitList, save_bits, load_bits, release_bits)

static SAVEKIT_STRUCT(Board)
    SAVEKIT_FIELD_OF(main, Bits),
    SAVEKIT_LIST_OF(rows, row_count, Bits),
    SAVEKIT_FIELD(after),
SAVEKIT_END
/* clang-format on */

static int alive;
static uint32_t words[3];
static Bits rows[] = {{&words[1]}, {&words[2]}};
static const Board some_board = {{&words[0]}, rows, 2, 1};

static savekit *open_board(uint32_t last_word) {
    savekit_config config = test_config(savekit_type_Board(), 1);
    config.user = &alive;
    alive = 0;
    words[0] = 5;
    words[2] = last_word;
    return open_config(&config);
}

static void a_proxy_owns_what_it_loads(void **state) {
    (void)state;
    savekit *kit = open_board(0x7FFFFFFF);
    savekit_bytes bytes = encode(kit, SAVEKIT_FROM(Board, &some_board));
    Board board = {0};
    for (int again = 0; again < 2; again++) {
        assert_loads(kit, bytes, SAVEKIT_REPLACE(Board, &board));
        assert_int_equal(alive, 3);
    }
    assert_int_equal(*board.main.word, 5);
    assert_int_equal(*board.rows[1].word, 0x7FFFFFFF);
    savekit_release(kit, SAVEKIT_INTO(Board, &board));
    savekit_release(kit, SAVEKIT_INTO(Board, &board));
    assert_int_equal(alive, 0);
}

static void a_proxy_may_refuse_a_save(void **state) {
    (void)state;
    assert_save_fails(open_board(UNSAVABLE), SAVEKIT_FROM(Board, &some_board), SAVEKIT_INVALID,
                      "rows[1]", "cursed");
    assert_save_fails(open_board(SILENT), SAVEKIT_FROM(Board, &some_board), SAVEKIT_INVALID,
                      "rows[1]", "no reason");
}

static void a_refused_load_releases_every_proxied_value(void **state) {
    (void)state;
    savekit *kit = open_board(0x80000001);
    Board board = {0};
    assert_load_fails(kit, encode(kit, SAVEKIT_FROM(Board, &some_board)),
                      SAVEKIT_INTO(Board, &board), SAVEKIT_INVALID, "rows[1]", "reserved");
    assert_load_fails(kit, json_text("{'main': [1], 'rows': [[2], [3, 32]]}"),
                      SAVEKIT_INTO(Board, &board), SAVEKIT_INVALID, "rows[1][1]", "32");
    assert_load_fails(kit, json_text("{'main': [1], 'rows': [[2]], 'after': []}"),
                      SAVEKIT_INTO(Board, &board), SAVEKIT_INVALID, "after", NULL);
    assert_int_equal(alive, 0);
}

typedef int Probe, Probed;

typedef struct Bench {
    Probe probe;
} Bench;

static bool save_probe(const Probe *probe, Probed *misalignment, savekit_context *context) {
    for (size_t alignment = 1; alignment <= 256; alignment *= 2) {
        uintptr_t address = (uintptr_t)savekit_scratch(context, alignment * (size_t)*probe);
        *misalignment += (int)(address % alignment);
    }
    return true;
}

static bool load_probe(Probe *probe, const Probed *misalignment, savekit_context *context) {
    (void)context;
    *probe = *misalignment;
    return true;
}

/* clang-format off */
static SAVEKIT_TYPEDEF(Probed)
    SAVEKIT_FIELD(value),
SAVEKIT_END
static SAVEKIT_PROXY(Probe, Probed, save_probe, load_probe)
static SAVEKIT_STRUCT(Bench)
    SAVEKIT_FIELD_OF(probe, Probe),
SAVEKIT_END
/* clang-format on */

static void scratch_memory_suits_an_over_aligned_type(void **state) {
    (void)state;
    savekit *kit = OPEN(Bench, 1);
    Bench bench = {3};
    assert_loads(kit, encode(kit, SAVEKIT_FROM(Bench, &bench)), SAVEKIT_INTO(Bench, &bench));
    assert_int_equal(bench.probe, 0);
}

static void scratch_memory_can_run_out(void **state) {
    (void)state;
    savekit_status status = SAVEKIT_NO_MEMORY;
    for (size_t nth = 1; status == SAVEKIT_NO_MEMORY; nth++) {
        savekit *kit = open_board(1);
        kit_heap.fail_at = kit_heap.requests + nth;
        save_without_effect(kit, SAVEKIT_FROM(Board, &some_board));
        kit_heap.fail_at = 0;
        status = result.status;
    }
    assert_result(SAVEKIT_OK, NULL, NULL);
}

int run_proxy_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(a_proxy_owns_what_it_loads),
        TEST_BOTH_FORMATS(a_proxy_may_refuse_a_save),
        TEST_BOTH_FORMATS(a_refused_load_releases_every_proxied_value),
        TEST_BOTH_FORMATS(scratch_memory_can_run_out),
        TEST(scratch_memory_suits_an_over_aligned_type),
    };
    return cmocka_run_group_tests_name("proxies", tests, NULL, NULL);
}
