/* What is kept, offered and restored after a save or one of its areas would not load. */
#include "slot/scene.h"

typedef struct Cave {
    int gold;
} Cave;

typedef struct Quest {
    int score;
    savekit_areas areas;
} Quest;

// clang-format off
static SAVEKIT_STRUCT(Cave)
    SAVEKIT_FIELD(gold),
SAVEKIT_END

static SAVEKIT_STRUCT(Quest)
    SAVEKIT_FIELD(score), SAVEKIT_AREAS(areas),
SAVEKIT_END
// clang-format on

static savekit *open_quest(const scene *s, int cave_version) {
    savekit_config config = s->config;
    config.type = savekit_type_Quest();
    config.validate = NULL;
    savekit *kit = must_open(&config);
    savekit_config caves = SAVEKIT_CONFIG(Cave, cave_version, NULL);
    assert_non_null(savekit_add_area_type(kit, "cave", &caves, NULL));
    return kit;
}

static void a_slot_whose_area_will_not_load_is_kept(void **state) {
    scene *s = *state;
    savekit_result *result = &s->result;
    Quest quest = {7};
    Cave cave = {1};
    savekit *kit = open_quest(s, 2);
    assert_ok(savekit_area_put(kit, &quest.areas, "c", SAVEKIT_FROM(Cave, &cave), result), result);
    assert_ok(savekit_save(kit, "a", SAVEKIT_FROM(Quest, &quest), result), result);
    savekit_release(kit, SAVEKIT_INTO(Quest, &quest));
    savekit_close(kit);

    /* One game gives up the load, and goes on with its own, which must not pass for the other. */
    kit = open_quest(s, 1);
    Quest running = {1};
    assert_ok(savekit_save(kit, "b", SAVEKIT_FROM(Quest, &running), result), result);
    assert_ok(savekit_load(kit, "a", SAVEKIT_INTO(Quest, &quest), result), result);
    uint64_t given_up = result->playthrough;
    assert_int_equal(savekit_area_get(kit, &quest.areas, "c", SAVEKIT_INTO(Cave, &cave), NULL),
                     SAVEKIT_TOO_NEW);
    savekit_release(kit, SAVEKIT_INTO(Quest, &quest));
    assert_ok(savekit_save(kit, "b", SAVEKIT_FROM(Quest, &running), result), result);
    assert_true(result->playthrough != given_up);
    assert_string_not_equal(result->kept, "");
    savekit_close(kit);

    /* Another plays on without the area. */
    kit = open_quest(s, 1);
    assert_ok(savekit_load(kit, "a", SAVEKIT_INTO(Quest, &quest), result), result);
    assert_int_equal(savekit_area_enter(kit, &quest.areas, "c", SAVEKIT_INTO(Cave, &cave), NULL),
                     SAVEKIT_TOO_NEW);
    assert_ok(savekit_area_remove(kit, &quest.areas, "c", result), result);
    assert_ok(savekit_save(kit, "a", SAVEKIT_FROM(Quest, &quest), result), result);
    assert_string_equal(result->kept, named(s, "a#.damaged"));
    savekit_release(kit, SAVEKIT_INTO(Quest, &quest));
    savekit_close(kit);
}

static void only_a_backup_that_loads_is_offered_or_restored(void **state) {
    scene *s = *state;
    s->config.backups = 2;
    restart(s);
    play(s, "a", UNLUCKY_SCORE, UNLUCKY_SCORE);
    play(s, "a", UNLUCKY_SCORE, UNLUCKY_SCORE);
    play(s, "b", UNLUCKY_SCORE - 1, UNLUCKY_SCORE);
    play(s, "b", UNLUCKY_SCORE, UNLUCKY_SCORE);
    s->fussy = true;
    assert_load_fails(s, "a", SAVEKIT_INVALID);
    assert_false(s->result.has_backup);
    assert_int_equal(savekit_restore(s->kit, "a", NULL, NULL), SAVEKIT_EMPTY);
    assert_load_fails(s, "b", SAVEKIT_INVALID);
    assert_true(s->result.has_backup);
    assert_ok(savekit_restore(s->kit, "b", NULL, &s->result), &s->result);
    assert_int_equal(load_score(s, "b"), UNLUCKY_SCORE - 1);
}

static void a_version_that_fails_its_checksum_does_not_block_recovery(void **state) {
    scene *s = *state;
    s->config.format = SAVEKIT_JSON;
    const char *const keys[] = {"\"version\": ", "\"format\": "};
    for (int way = 0; way < 4; way++) {
        restart(s);
        play(s, "a", 1, 2);
        const char *file = save_file(s, "a");
        savekit_bytes bytes = fetch(s, file);
        strstr(bytes.data, keys[way % 2])[strlen(keys[way % 2])] = '7';
        put_bytes(s, file, bytes);
        restart(s);
        /* Of two copies, a load passes over one that is not whole, unless its format is unknown. */
        if (s->ground != GROUND_TWO_COPIES || way % 2) {
            assert_int_equal(try_save(s, "a", 3), SAVEKIT_TOO_NEW);
            if (way / 2) {
                assert_ok(savekit_restore(s->kit, "a", NULL, &s->result), &s->result);
            } else {
                assert_int_equal(backup_score(s, "a", NULL), 1);
            }
        }
        play(s, "a", 3, 5);
        assert_int_equal(load_score(s, "a"), 5);
        assert_true(count_kept(s) > 0);
        assert_ok(savekit_delete(s->kit, "a", &s->result), &s->result);
    }
}

int run_recovery_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slot_whose_area_will_not_load_is_kept),
        cmocka_unit_test(only_a_backup_that_loads_is_offered_or_restored),
        cmocka_unit_test(a_version_that_fails_its_checksum_does_not_block_recovery),
    };
    return SCENE_RUN(tests, GROUND_FILES, GROUND_TWO_COPIES);
}
