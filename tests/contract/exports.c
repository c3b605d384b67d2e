/* The exported file itself, and trouble in reading or writing it. */
#include "schema_check.h"

#include "fixtures/world.h"
#include "support/random.h"

static savekit *open_world(savekit_format format) {
    savekit_config config = world_config(format);
    savekit *kit = world_open(&config, NULL);
    assert_non_null(kit);
    return kit;
}

void an_export_is_stable_and_passes(void **state) {
    savekit_bytes texts[2];
    for (int format = 0; format < 2; format++) {
        savekit_result result;
        savekit *kit = open_world((savekit_format)format);
        char *path = export_to(kit, *state);
        assert_ok(savekit_check_schema(kit, path, NULL, NULL, &result), &result);
        texts[format] = read_file(*state, "schema.json");
        free(path);
        savekit_close(kit);
    }
    assert_string_equal(texts[0].data, texts[1].data);
    assert_contains(texts[0].data, "\"rows\": [\"");
    free(texts[0].data);
    free(texts[1].data);
}

void bad_schema_files_are_refused(void **state) {
    savekit_result result;
    savekit *kit = open_world(SAVEKIT_JSON);
    char *path = must_format("%s/schema.json", (char *)*state);
    transcript said = {0};
    assert_status(savekit_check_schema(kit, path, transcribe, &said, &result), SAVEKIT_EMPTY,
                  &result);
    assert_contains(said.text, "write it with savekit_export_schema");
    assert_status(savekit_check_schema(NULL, path, NULL, NULL, &result), SAVEKIT_MISUSE, &result);
    assert_status(savekit_export_schema(kit, NULL, &result), SAVEKIT_MISUSE, &result);

    static const char *const texts[] = {"", "{", "[]", "{}", "{\"x-savekit\": {\"format\": 1}}"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_true(write_file(*state, "schema.json", texts[i], strlen(texts[i])));
        assert_status(savekit_check_schema(kit, path, NULL, NULL, &result), SAVEKIT_DAMAGED,
                      &result);
    }

    /* Any one word of the contract spoiled: the check may say anything, but must end. */
    free(export_to(kit, *state));
    savekit_bytes text = read_file(*state, "schema.json");
    size_t span = (size_t)(strstr(text.data, "\"properties\"") - text.data);
    size_t refused = 0;
    random_source random = {1};
    for (uint64_t round = 0; round < random_seed_count(150); round++) {
        char *letter = strpbrk(text.data + random_below(&random, span), "aeiou12368");
        char kept = *letter;
        *letter = kept > '9' ? 'z' : '7';
        assert_true(write_file(*state, "schema.json", text.data, text.size));
        refused += savekit_check_schema(kit, path, NULL, NULL, NULL) != SAVEKIT_OK;
        *letter = kept;
    }
    assert_true(refused > random_seed_count(150) / 2);
    free(text.data);
    free(path);
    savekit_close(kit);
}

/* One allocation in every few fails, the kit's or jansson's, while the tables have lost a field. */
void failed_allocations_never_pass(void **state) {
    counted_heap heap = {0};
    savekit_config config = world_config(SAVEKIT_JSON);
    config.allocator = counted_allocator(&heap);
    savekit *kit = world_open(&config, NULL);
    assert_non_null(kit);
    char *path = export_to(kit, *state);
    savekit_bytes whole = read_file(*state, "schema.json");
    char *spoiled = must_copy_text(whole.data);
    strstr(spoiled, "\"key\": \"deaths\"")[8] = 'b';
    size_t blocks = heap.blocks;
    count_jansson(&heap);
    for (int checking = 0; checking < 2; checking++) {
        assert_true(!checking || write_file(*state, "schema.json", spoiled, whole.size));
        savekit_status status = SAVEKIT_NO_MEMORY;
        for (size_t skipped = 1; status == SAVEKIT_NO_MEMORY; skipped += 1 + skipped / 60) {
            heap.fail_at = heap.requests + skipped;
            status = checking ? savekit_check_schema(kit, path, NULL, NULL, NULL)
                              : savekit_export_schema(kit, path, NULL);
            assert_int_equal(heap.blocks, blocks);
            savekit_bytes now = read_file(*state, "schema.json");
            assert_string_equal(now.data, checking ? spoiled : whole.data);
            free(now.data);
        }
        assert_int_equal(status, checking ? SAVEKIT_INVALID : SAVEKIT_OK);
    }
    count_jansson(NULL);
    assert_true(heap.refusals > 100);
    free(spoiled);
    free(whole.data);
    free(path);
    savekit_close(kit);
}
