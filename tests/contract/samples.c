/* The releases that an exported schema keeps, and the saves that are made up from them. */
#include "release.h"
#include "schema_check.h"

/* clang-format off */
typedef enum { SWORD, POTION, SCROLL } Sort;
typedef struct { Sort sort; int32_t damage, doses; } Loot;
typedef struct { int32_t health; Loot loot[8]; int count; } Rogue;
static SAVEKIT_ENUM(Sort)
    SAVEKIT_NAME(SWORD, "sword"), SAVEKIT_NAME(POTION, "potion"), SAVEKIT_NAME(SCROLL, "scroll"),
    SAVEKIT_NAME_WAS(SWORD, "blade", 2),
SAVEKIT_END
static SAVEKIT_STRUCT(Loot)
    SAVEKIT_FIELD_OF(sort, Sort),
    SAVEKIT_FIELD(damage, SAVEKIT_WHEN(sort, SWORD), SAVEKIT_RANGE(50, 60)),
    SAVEKIT_FIELD(doses, SAVEKIT_WHEN(sort, POTION)),
SAVEKIT_END
static SAVEKIT_STRUCT(Rogue)
    SAVEKIT_FIELD(health, SAVEKIT_WAS("hp", 1)), SAVEKIT_LIST_OF(loot, count, Loot),
SAVEKIT_END
/* clang-format on */

static savekit *open_rogue(int version) {
    savekit_config config = SAVEKIT_CONFIG(Rogue, version, NULL);
    savekit *kit = must_open(&config);
    for (int from = 1; from < version; from++) {
        assert_int_equal(savekit_register_migration(kit, from, NULL), SAVEKIT_OK);
    }
    return kit;
}

static savekit_status export_rogue(int version, const char *path) {
    savekit *kit = open_rogue(version);
    savekit_status status = savekit_export_schema(kit, path, NULL);
    savekit_close(kit);
    return status;
}

static size_t count_in_schema(const char *folder, const char *word) {
    savekit_bytes text = read_file(folder, "schema.json");
    size_t count = 0;
    for (const char *at = text.data; (at = strstr(at, word)); at++) {
        count++;
    }
    free(text.data);
    return count;
}

void an_export_keeps_every_release(void **state) {
    char *path = must_format("%s/schema.json", (char *)*state);
    static const int versions[] = {3, 3, 4, 4, 6, 6};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        assert_int_equal(export_rogue(versions[i], path), SAVEKIT_OK);
        assert_int_equal(count_in_schema(*state, "\"version_key\""), i / 2 + 1);
    }
    assert_int_equal(count_in_schema(*state, "\"format\": 1"), 1);
    free(path);
}

void a_file_that_cannot_be_kept_is_not_replaced(void **state) {
    char *path = must_format("%s/schema.json", (char *)*state);
    assert_true(write_file(*state, "schema.json", "<<<<<<<", 7));
    assert_int_equal(export_rogue(3, path), SAVEKIT_DAMAGED);
    assert_int_equal(count_in_schema(*state, "<<<<<<<"), 1);
    assert_true(write_file(*state, "schema.json", "", 0));
    assert_int_equal(export_rogue(4, path), SAVEKIT_OK);
    assert_int_equal(export_rogue(3, path), SAVEKIT_TOO_NEW);
    assert_int_equal(count_in_schema(*state, "\"version\": 4"), 1);
    free(path);
}

void samples_of_random_games_load(void **state) {
    table_draft *draft = must_allocate(1, sizeof *draft);
    for (uint64_t seed = 0; seed < random_seed_count(150); seed++) {
        random_source random = {seed};
        draft_make_with(draft, &random, 1 + seed % 4,
                        DRAFT_ALL_SHAPES & ~(unsigned)(DRAFT_NUMBERED | DRAFT_GAMES_ARRAYS));
        release game = release_make(draft, 1, SAVEKIT_JSON);
        char *path = export_to(game.kit, *state);
        random_state loaded = random_state_make(game.tables->root, 0, 0);
        savekit_target target = savekit_target_(game.tables->root, loaded.root, false);
        savekit_result result;
        savekit_bytes save;
        if (savekit_sample_save(game.kit, path, 1, (savekit_format)(seed / 4 % 2), &save,
                                &result) ||
            savekit_decode(game.kit, save.data, save.size, target, &result)) {
            fail_msg("seed %lu: %s", (unsigned long)seed, result.message);
        }
        savekit_release(game.kit, target);
        savekit_free(game.kit, save.data);
        random_state_free(&loaded);
        release_free(&game);
        free(path);
    }
    free(draft);
}

void a_sample_has_every_variant(void **state) {
    savekit *kit = open_rogue(3);
    char *path = export_to(kit, *state);
    for (int format = 0; format < 2; format++) {
        savekit_result result;
        savekit_bytes save;
        Rogue rogue;
        assert_ok(savekit_sample_save(kit, path, 3, (savekit_format)format, &save, &result),
                  &result);
        assert_ok(savekit_decode(kit, save.data, save.size, SAVEKIT_INTO(Rogue, &rogue), &result),
                  &result);
        assert_int_equal(result.format, format);
        assert_int_equal(result.defaults_used, 0);
        assert_int_equal(rogue.count, 3);
        for (int i = 0; i < 3; i++) {
            assert_int_equal(rogue.loot[i].sort, i);
        }
        assert_in_range(rogue.loot[SWORD].damage, 50, 60);
        assert_true(rogue.health && rogue.loot[POTION].doses &&
                    rogue.health != rogue.loot[POTION].doses);
        savekit_free(kit, save.data);
    }
    free(path);
    savekit_close(kit);
}

static void expect_sample(savekit *kit, const char *path, int version, const char *key,
                          const char *name) {
    savekit_result result;
    savekit_bytes save;
    assert_ok(savekit_sample_save(kit, path, version, SAVEKIT_JSON, &save, &result), &result);
    assert_contains(save.data, key);
    assert_contains(save.data, name);
    savekit_free(kit, save.data);
}

void a_sample_has_its_versions_keys(void **state) {
    savekit *kit = open_rogue(3);
    char *path = export_to(kit, *state);
    savekit_bytes save;
    expect_sample(kit, path, 1, "\"hp\"", "\"blade\"");
    expect_sample(kit, path, 2, "\"health\"", "\"blade\"");
    expect_sample(kit, path, 3, "\"health\"", "\"sword\"");
    assert_int_equal(savekit_sample_save(kit, path, 4, SAVEKIT_JSON, &save, NULL), SAVEKIT_EMPTY);
    assert_null(save.data);

    /* Release 1.0 did not say when a key ended. */
    savekit_bytes text = read_file(*state, "schema.json");
    for (char *at = text.data; (at = strstr(at, "\"until\"")); at++) {
        at[1] = '_';
    }
    assert_true(write_file(*state, "schema.json", text.data, text.size));
    expect_sample(kit, path, 1, "\"hp\"", "\"blade\"");
    free(text.data);
    free(path);
    savekit_close(kit);
}
