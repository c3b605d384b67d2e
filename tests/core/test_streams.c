/* A save of many blocks and buffers: each read, write and allocation fails in turn, and its blocks
 * are damaged and moved. */
#include "core/harness.h"
#include "core/suites.h"
#include "kit/kit.h"
#include "support/forge.h"

enum { ENTRY_COUNT = 3000, IMAGE_SIZE = 200000 };

typedef struct Entry {
    uint64_t noise;
    char *words;
} Entry;

typedef struct Journal {
    Entry *entries;
    size_t entry_count;
    uint8_t *image;
    size_t image_size;
} Journal;

/* clang-format off */
static SAVEKIT_STRUCT(Entry)
    SAVEKIT_FIELD(noise), SAVEKIT_FIELD(words, SAVEKIT_OMIT_EMPTY),
SAVEKIT_END

static SAVEKIT_STRUCT(Journal)
    SAVEKIT_LIST_OF(entries, entry_count, Entry), SAVEKIT_BLOB(image, image_size),
SAVEKIT_END
/* clang-format on */

static const svk_stamp stamp = {.generation = 1, .saved_at = 1};

static savekit_source some_journal(void) {
    static Entry entries[ENTRY_COUNT];
    static uint8_t image[IMAGE_SIZE];
    static char words[30000];
    static const Journal journal = {entries, ENTRY_COUNT, image, IMAGE_SIZE};
    random_source random = {1};
    memset(words, 'w', sizeof words - 1);
    for (size_t i = 0; i < ENTRY_COUNT; i++) {
        entries[i] = (Entry){random_next(&random), i % 300 ? NULL : words};
        image[i * 60] = (uint8_t)i;
    }
    return SAVEKIT_FROM(Journal, &journal);
}

/* How many more reads and writes succeed. */
static size_t calls_left;

static bool may_call(savekit_result *outcome) {
    if (calls_left-- == 0) {
        savekit_fail(outcome, "the disk is on fire");
        outcome->status = SAVEKIT_IO;
        return false;
    }
    return true;
}

static bool read_flakily(const svk_source *source, uint64_t offset, void *data, size_t size,
                         savekit_result *outcome) {
    assert_true(offset + size <= source->size);
    memcpy(data, (const char *)source->context + offset, size);
    return may_call(outcome);
}

static bool write_flakily(svk_sink *sink, const void *data, size_t size, savekit_result *outcome) {
    (void)sink;
    (void)data;
    (void)size;
    return may_call(outcome);
}

typedef enum task { SAVE, SNAPSHOT, LOAD, UPGRADE, PEEK, VERIFY, RESTAMP, TASK_COUNT } task;

static bool perform(task chosen, savekit *kit, const svk_source *source) {
    svk_sink sink = {write_flakily, NULL};
    svk_snapshot snapshot = {0};
    svk_header header;
    Journal journal = {0};
    bool done = false;
    if (chosen == SAVE) {
        done = svk_document_save(&kit->model, some_journal(), SVK_STRICT, &stamp, &sink, &result);
    } else if (chosen == SNAPSHOT) {
        done = svk_snapshot_take(&kit->model, some_journal(), SVK_STRICT, &snapshot, &result) &&
               svk_snapshot_write(&kit->env, &snapshot, &stamp, &sink, NULL, &result);
    } else if (chosen == LOAD || chosen == UPGRADE) {
        done = svk_document_load(&kit->model, source, SAVEKIT_INTO(Journal, &journal), SVK_STRICT,
                                 &header, &result);
        assert_int_equal(journal.entry_count, done ? ENTRY_COUNT : 0);
    } else if (chosen == RESTAMP) {
        done = svk_document_restamp(&kit->env, NULL, source, &stamp, &sink, &result);
    } else {
        done = (chosen == PEEK ? svk_document_peek : svk_document_verify)(&kit->env, NULL, source,
                                                                          &header, &result);
    }
    svk_snapshot_free(&kit->env, &snapshot);
    savekit_release(kit, SAVEKIT_INTO(Journal, &journal));
    return done;
}

/* A failure of the storage or of memory must never be taken for damage, or overlooked. */
static void fail_each(savekit_status expected) {
    savekit *kits[] = {OPEN(Journal, 1), OPEN(Journal, 2)};
    savekit_register_migration(kits[1], 1, keep_tree);
    savekit_bytes bytes = encode(kits[0], some_journal());
    const svk_source source = {read_flakily, bytes.data, bytes.size};
    for (task chosen = 0; chosen < TASK_COUNT; chosen++) {
        for (size_t nth = 0;; nth++) {
            result = (savekit_result){0};
            calls_left = expected == SAVEKIT_IO ? nth : SIZE_MAX / 2;
            kit_heap.fail_at = expected == SAVEKIT_IO ? 0 : kit_heap.requests + nth + 1;
            kit_heap.refusals = 0;
            bool done = perform(chosen, kits[chosen == UPGRADE], &source);
            bool failed = calls_left > SIZE_MAX / 2 || kit_heap.refusals;
            assert_result(failed ? expected : SAVEKIT_OK, NULL, NULL);
            assert_true(done != failed);
            if (done) {
                break;
            }
        }
    }
}

static void any_read_or_write_may_fail(void **state) {
    (void)state;
    fail_each(SAVEKIT_IO);
}

static void any_buffer_may_fail_to_grow(void **state) {
    (void)state;
    fail_each(SAVEKIT_NO_MEMORY);
}

static size_t block_size(const char *head) {
    const unsigned char *sizes = (const unsigned char *)head + 12;
    size_t size = FORGED_BLOCK_HEAD_SIZE;
    for (size_t i = 0; i < 8; i++) {
        size += (size_t)sizes[i] << i % 4 * 8;
    }
    return size;
}

static void no_block_can_be_lost_or_moved(void **state) {
    (void)state;
    savekit *kit = OPEN(Journal, 1);
    Journal journal = {0};
    for (int swap = 0; swap < 2; swap++) {
        savekit_bytes bytes = encode(kit, some_journal());
        char *first = bytes.data + FORGED_HEADER_SIZE + block_size(bytes.data + FORGED_HEADER_SIZE);
        size_t size = block_size(first);
        size_t rest =
            swap ? block_size(first + size) : (size_t)(bytes.data + bytes.size - first) - size;
        char *moved = must_copy(first, size);
        memmove(first, first + size, rest);
        memcpy(first + rest, moved, size);
        free(moved);
        bytes.size -= swap ? 0 : size;
        assert_load_fails(kit, bytes, SAVEKIT_INTO(Journal, &journal), SAVEKIT_DAMAGED, NULL,
                          "checksum");
    }
}

static void a_fault_deep_in_a_long_list_has_its_exact_path(void **state) {
    (void)state;
    savekit_config config = test_config(savekit_type_Journal(), 1);
    config.limits.memory = ENTRY_COUNT * sizeof(Entry) + 8 * 30000 + 1000;
    savekit *kit = open_config(&config);
    assert_save_fails(kit, some_journal(), SAVEKIT_TOO_BIG, "entries[2400].words", NULL);
    Journal journal = {0};
    assert_load_fails(kit, encode(OPEN(Journal, 1), some_journal()),
                      SAVEKIT_INTO(Journal, &journal), SAVEKIT_TOO_BIG, "entries[2400].words",
                      NULL);
}

int run_stream_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(any_read_or_write_may_fail),
        TEST_BOTH_FORMATS(any_buffer_may_fail_to_grow),
        BINARY_TEST(no_block_can_be_lost_or_moved),
        TEST_BOTH_FORMATS(a_fault_deep_in_a_long_list_has_its_exact_path),
    };
    return cmocka_run_group_tests_name("streams", tests, NULL, NULL);
}
