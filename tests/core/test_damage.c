/* Saves that were cut, flipped, mangled in transfer, or forged under checksums that hold. */
#include "core/harness.h"
#include "core/suites.h"
#include "document/convert.h"
#include "fixtures/world.h"
#include "support/forge.h"

static savekit *kit;
static Game game;

static savekit_bytes save_known_world(bool uncompressed) {
    kit = open_world(uncompressed);
    game_start(&game);
    Game *known = known_game_make(kit, &result);
    savekit_bytes bytes = encode(kit, SAVEKIT_FROM(World, &known->world));
    known_game_free(kit, known);
    return bytes;
}

static savekit_status try_world(savekit_bytes bytes) {
    load_without_effect(kit, bytes, SAVEKIT_INTO(World, &game.world));
    savekit_release(kit, SAVEKIT_INTO(World, &game.world));
    return result.status;
}

static void assert_damaged(savekit_bytes bytes, const char *how, size_t at) {
    if (try_world(bytes) != SAVEKIT_DAMAGED) {
        fail_msg("%s at byte %u: %s: %s", how, (unsigned)at, savekit_status_name(result.status),
                 result.message);
    }
}

static void every_truncation_is_damage(void **state) {
    (void)state;
    for (int uncompressed = 0; uncompressed <= (test_format == SAVEKIT_BINARY); uncompressed++) {
        savekit_bytes bytes = save_known_world(uncompressed);
        /* JSON without its last line end is only edited. */
        for (size_t size = 0; size < bytes.size - (test_format == SAVEKIT_JSON); size++) {
            assert_damaged((savekit_bytes){bytes.data, size}, "cut", size);
        }
        bytes.size++;
        assert_damaged(bytes, "a zero added", bytes.size);
    }
}

static void every_flipped_byte_is_damage(void **state) {
    (void)state;
    for (int uncompressed = 0; uncompressed < 2; uncompressed++) {
        savekit_bytes bytes = save_known_world(uncompressed);
        for (size_t at = 0; at < bytes.size; at++) {
            const char flips[] = {(char)(1 << at % 8), (char)0xFF};
            for (size_t i = 0; i < COUNT_OF(flips); i++) {
                bytes.data[at] ^= flips[i];
                assert_damaged(bytes, "flipped", at);
                bytes.data[at] ^= flips[i];
            }
        }
        assert_int_equal(try_world(bytes), SAVEKIT_OK);
    }
}

static void no_flip_in_json_goes_unnoticed(void **state) {
    (void)state;
    savekit_bytes bytes = save_known_world(false);
    /* With another first key it is a plain file, and that key one of the world's extras. */
    for (size_t at = strcspn(bytes.data, ":"); at < bytes.size; at++) {
        bytes.data[at] ^= (char)(1 << at % 7);
        if (try_world(bytes) == SAVEKIT_OK && !result.edited) {
            fail_msg("a flip at byte %u was not noticed", (unsigned)at);
        }
        bytes.data[at] ^= (char)(1 << at % 7);
    }
}

static void a_transfer_in_text_mode_is_named(void **state) {
    (void)state;
    savekit_bytes bytes = save_known_world(false);
    char *carriage_return = memchr(bytes.data, '\r', 8);
    memmove(carriage_return, carriage_return + 1, --bytes.size - 8);
    try_world(bytes);
    assert_result(SAVEKIT_DAMAGED, NULL, "text mode");
}

static void a_newer_format_or_an_unknown_feature_is_too_new(void **state) {
    (void)state;
    enum { FORMAT_NUMBER = 8, FEATURES = 12 };
    const size_t places[] = {FORMAT_NUMBER, FEATURES, FEATURES + 3};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        savekit_bytes bytes = save_known_world(false);
        bytes.data[places[i]]++;
        forge_header_checksum(bytes);
        try_world(bytes);
        assert_result(SAVEKIT_TOO_NEW, NULL, "format");
    }
}

/* Loads the blocks, and has them read without the game too. */
static savekit_status try_forged(const forged_block *blocks, size_t count) {
    savekit_bytes bytes = forge_save(1, blocks, count);
    savekit_config config = test_config(NULL, 1);
    config.limits.memory = 1 << 20;
    svk_env env;
    svk_env_init(&env, &config);
    svk_source source = svk_memory_source(bytes.data, bytes.size);
    svk_memory_sink json = svk_memory_sink_make(&env);
    savekit_result converted = {0};
    if (svk_convert_to_json(&env, &source, &json.sink, &converted)) {
        json_t *tree = savekit_parse(kit, json.buffer.data, json.buffer.size, &converted);
        assert_true(tree || strstr(converted.message, "twice"));
        json_decref(tree);
    }
    svk_buffer_free(&env, &json.buffer);
    try_world(bytes);
    free(bytes.data);
    return result.status;
}

static void no_byte_past_the_checksums_is_trusted(void **state) {
    (void)state;
    forged_block block = join_blocks(save_known_world(true));
    savekit_config config = world_config(SAVEKIT_BINARY);
    config.allocator = counted_allocator(&kit_heap);
    config.limits.memory = 1 << 20;
    kit = open_config(&config);
    kit_heap.cap = 16 << 20;
    assert_int_equal(try_forged(&block, 1), SAVEKIT_OK);
    size_t refused = 0;
    for (char *at = block.packed.data; at < block.packed.data + block.packed.size; at++) {
        char original = *at;
        const char patches[] = {(char)(original + 1), (char)(original ? 0 : 0xFF)};
        for (size_t i = 0; i < COUNT_OF(patches); i++) {
            *at = patches[i];
            assert_in_range(try_forged(&block, 1), SAVEKIT_OK, SAVEKIT_TOO_BIG);
            refused += result.status != SAVEKIT_OK;
        }
        *at = original;
    }
    assert_true(refused > block.packed.size / 2);
    for (block.packed.size--; block.packed.size; block.packed.size -= 1 + block.packed.size / 200) {
        assert_int_equal(try_forged(&block, 1), SAVEKIT_DAMAGED);
    }
    free(block.packed.data);
    free(block.raw.data);
}

/* clang-format off */
#define SECTION(text) {text, sizeof(text) - 1}

/* The schema {"tiles": [[int16, int16]]}: its length, the version's key, and four nodes. */
#define TILES_SCHEMA "\x27" "\x07version" \
    "\x08\x00\x01" "\x05tiles\x01\x00\x00" \
    "\x09\x02\x00\x00" \
    "\x08\x01\x02" "\x01x\x03\x00\x00" "\x01y\x03\x00\x00" \
    "\x01\x02"
/* clang-format on */

static void a_tiny_file_cannot_claim_a_huge_list(void **state) {
    (void)state;
    save_known_world(true);
    forged_block two = {SECTION(TILES_SCHEMA "\x11\x02"
                                             "\x00\x00")};
    assert_int_equal(try_forged(&two, 1), SAVEKIT_OK);

    kit_heap.cap = 8 << 20;
    forged_block billion = {SECTION(TILES_SCHEMA "\x1E\xCA\x9A\x3B")};
    try_forged(&billion, 1);
    assert_result(SAVEKIT_TOO_BIG, "tiles", "limits.count");
    forged_block millions = {SECTION(TILES_SCHEMA "\x18\x10")};
    try_forged(&millions, 1);
    assert_true(result.status == SAVEKIT_DAMAGED || result.status == SAVEKIT_NO_MEMORY);
}

static void blocks_must_be_whole_and_well_formed(void **state) {
    (void)state;
    save_known_world(true);
    const forged_block good = {SECTION(TILES_SCHEMA "\x00")};
    const forged_block pairs[][2] = {
        {{SECTION(TILES_SCHEMA "\x00\x00")}},
        {{SECTION(TILES_SCHEMA "\x00"), SECTION("x")}},
        {good, {SECTION("\x00")}},
        {{SECTION(TILES_SCHEMA)}, {SECTION(""), SECTION("x")}},
        {{SECTION("not zstd"), SECTION(""), 600}},
        {{SECTION("\x28\xB5\x2F\xFD\x20\x01\x09\x00\x00x"), SECTION(""), 600}},
        {{SECTION("x"), SECTION(""), 1 << 30}},
        {{SECTION("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF")}},
        {{SECTION("\xFF\xFF\xFF\xFF\x0F")}},
    };
    assert_int_equal(try_forged(&good, 1), SAVEKIT_OK);
    assert_int_equal(try_forged(&good, 0), SAVEKIT_DAMAGED);
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        assert_int_equal(try_forged(pairs[i], pairs[i][1].packed.data ? 2 : 1), SAVEKIT_DAMAGED);
    }
}

int run_damage_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST_BOTH_FORMATS(every_truncation_is_damage),
        BINARY_TEST(every_flipped_byte_is_damage),
        TEST(no_flip_in_json_goes_unnoticed),
        BINARY_TEST(a_transfer_in_text_mode_is_named),
        BINARY_TEST(a_newer_format_or_an_unknown_feature_is_too_new),
        BINARY_TEST(no_byte_past_the_checksums_is_trusted),
        BINARY_TEST(a_tiny_file_cannot_claim_a_huge_list),
        BINARY_TEST(blocks_must_be_whole_and_well_formed),
    };
    return cmocka_run_group_tests_name("damage", tests, NULL, NULL);
}
