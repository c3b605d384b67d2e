/* What holds for saving and loading wherever the slots are kept. */
#include "slot/scene.h"

static void an_unused_slot_is_empty(void **state) {
    scene *s = *state;
    assert_load_fails(s, "a", SAVEKIT_EMPTY);
    assert_string_equal(s->result.message, "a: there is no such save");
    assert_false(s->result.has_backup);
    assert_status(savekit_exists(s->kit, "a", &s->result), SAVEKIT_EMPTY, &s->result);
    assert_status(savekit_delete(s->kit, "a", &s->result), SAVEKIT_EMPTY, &s->result);
    assert_status(savekit_restore(s->kit, "a", NULL, &s->result), SAVEKIT_EMPTY, &s->result);
    assert_int_equal(backup_score(s, "a", NULL), -1);
    assert_int_equal(s->result.status, SAVEKIT_EMPTY);

    name_list made = list_folder(s->root);
    assert_int_equal(made.count, 0);
    name_list_free(&made);
}

static void a_save_loads_in_the_next_run(void **state) {
    scene *s = *state;
    const char *slot = "Zo\xC3\xAB 100%s.json";
    int64_t before = svk_now();
    save_scores(s, slot, 1, 3);
    savekit_result saved = s->result;
    assert_string_equal(saved.slot, slot);
    assert_in_range(saved.saved_at, before, svk_now() + 3);

    restart(s);
    assert_ok(savekit_exists(s->kit, slot, &s->result), &s->result);
    assert_int_equal(load_score(s, slot), 3);
    assert_int_equal(s->result.saved_at, saved.saved_at);
    assert_int_equal(s->result.format, s->config.format);
    assert_int_equal(saved.version, 2);
}

static void a_large_save_loads(void **state) {
    scene *s = *state;
    s->echoes = 150000;
    save_scores(s, "a", 1, 2);
    assert_int_equal(load_score(s, "a"), 2);
    assert_int_equal(backup_score(s, "a", NULL), 1);
}

static void a_result_may_name_the_slot(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 1);
    assert_ok(try_save(s, s->result.slot, 2), &s->result);
    assert_int_equal(load_score(s, s->result.slot), 2);
}

static void names_that_some_platform_forbids_are_refused(void **state) {
    scene *s = *state;
    char longest[SAVEKIT_SLOT_MAX + 2] = "";
    memset(longest, 'x', SAVEKIT_SLOT_MAX + 1);
    const char *bad[] = {NULL,   "",     "..",  "../a",    "a/b",         "a\\b",    "c:",   "a*",
                         "a?",   "a\"",  "<a",  "a|b",     "a.",          "a ",      ".a",   "a\n",
                         "\xFF", "\x7F", "Nul", "con.txt", "COM\xC2\xB9", "lpt9 .x", longest};
    for (size_t i = 0; i < SVK_COUNT(bad); i++) {
        assert_status(try_save(s, bad[i], 1), SAVEKIT_MISUSE, &s->result);
        assert_contains(s->result.message, "a slot's name");
        assert_load_fails(s, bad[i], SAVEKIT_MISUSE);
        assert_status(savekit_copy(s->kit, "a", bad[i], &s->result), SAVEKIT_MISUSE, &s->result);
    }
    assert_files(s, "");

    const char *good[] = {"console", "com10", " a", "a.b", "a.json.bak", longest + 1};
    for (size_t i = 0; i < SVK_COUNT(good); i++) {
        save_scores(s, good[i], 1, 2);
        assert_int_equal(backup_score(s, good[i], NULL), 1);
        assert_non_null(save_file(s, good[i]));
    }
}

static void a_newer_save_is_not_overwritten_in_either_format(void **state) {
    scene *s = *state;
    s->config.version = 3;
    restart(s);
    save_scores(s, "a", 1, 1);
    s->config.version = 2;
    for (int round = 0; round < 2; round++) {
        switch_format(s);
        save_scores(s, "b", 5, 5);
        assert_status(try_save(s, "a", 2), SAVEKIT_TOO_NEW, &s->result);
        assert_contains(s->result.message, "version 3, and this is 2");
        assert_status(savekit_copy(s->kit, "b", "a", &s->result), SAVEKIT_TOO_NEW, &s->result);
        assert_status(try_save_background(s, "a", 2), SAVEKIT_PENDING, &s->result);
        assert_status(savekit_wait(s->kit, &s->result), SAVEKIT_TOO_NEW, &s->result);
        assert_load_fails(s, "a", SAVEKIT_TOO_NEW);
    }
    s->config.version = 3;
    restart(s);
    assert_int_equal(load_score(s, "a"), 1);
    assert_backups(s, "a", "");
}

static void a_newer_file_format_outranks_every_other_file(void **state) {
    scene *s = *state;
    s->config.format = SAVEKIT_BINARY;
    restart(s);
    save_scores(s, "a", 1, 2);
    put_text(s, "a.json", "{\"$savekit\": {\"format\": 2}, \"score\": 3}");
    assert_load_fails(s, "a", SAVEKIT_TOO_NEW);
    assert_status(try_save(s, "a", 4), SAVEKIT_TOO_NEW, &s->result);
}

typedef struct Sequel {
    int score, dragons;
} Sequel;

// clang-format off
static SAVEKIT_STRUCT(Sequel)
    SAVEKIT_FIELD(score), SAVEKIT_FIELD(dragons),
SAVEKIT_END
// clang-format on

static void a_save_with_unknown_keys_is_not_overwritten(void **state) {
    scene *s = *state;
    savekit_config config = s->config;
    config.type = savekit_type_Sequel();
    savekit *later = must_open(&config);
    Sequel sequel = {1, 2};
    assert_ok(savekit_save(later, "a", SAVEKIT_FROM(Sequel, &sequel), &s->result), &s->result);
    savekit_close(later);

    assert_load_fails(s, "a", SAVEKIT_TOO_NEW);
    assert_status(try_save(s, "a", 2), SAVEKIT_TOO_NEW, &s->result);
    assert_files(s, "a#");
}

static void refused_state_goes_to_one_rescue_file(void **state) {
    scene *s = *state;
    Game game = {0};
    savekit_target target = SAVEKIT_REPLACE(Game, &game);
    save_scores(s, "a", 1, 1);
    assert_status(savekit_load_rescue(s->kit, "a", target, &s->result), SAVEKIT_EMPTY, &s->result);

    assert_status(try_save(s, "a", -5), SAVEKIT_INVALID, &s->result);
    assert_true(s->result.rescued);
    assert_string_equal(s->result.path, "score");
    assert_files(s, "a# a#.rescue");
    assert_ok(savekit_load_rescue(s->kit, "a", target, &s->result), &s->result);
    assert_int_equal(game.score, -5);

    s->fussy = true;
    switch_format(s);
    assert_status(try_save_background(s, "a", UNLUCKY_SCORE), SAVEKIT_INVALID, &s->result);
    assert_true(s->result.rescued);
    assert_false(savekit_poll(s->kit, NULL));
    assert_backups(s, "a", "rescue=INVALID");
    assert_ok(savekit_load_rescue(s->kit, "a", target, &s->result), &s->result);
    assert_int_equal(game.score, UNLUCKY_SCORE);
    assert_int_equal(game.echo_count, s->echoes);
    savekit_release(s->kit, target);

    assert_int_equal(load_score(s, "a"), 1);
    s->fussy = false;
    assert_int_equal(backup_score(s, "a", NULL), -1);
    assert_ok(savekit_restore(s->kit, "a", named(s, "a#.rescue"), &s->result), &s->result);
    assert_int_equal(load_score(s, "a"), UNLUCKY_SCORE);
}

static void slots_survive_changes_of_format(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 1);
    for (int score = 1; score < 10; score += 3) {
        switch_format(s);
        assert_int_equal(load_score(s, "a"), score);
        assert_int_not_equal(s->result.format, s->config.format);
        save_scores(s, "a", score + 1, score + 1);
        assert_int_equal(load_score(s, "a"), score + 1);
        assert_int_equal(backup_score(s, "a", NULL), score);
        save_scores(s, "a", score + 2, score + 3);
    }
}

static void a_kit_with_nowhere_to_save_says_so(void **state) {
    scene *s = *state;
    s->config.storage = NULL;
    s->config.folder = NULL;
    restart(s);
    assert_status(try_save(s, "a", 1), SAVEKIT_MISUSE, &s->result);
    assert_contains(s->result.message, "config.folder");
    assert_int_equal(savekit_exists(NULL, "a", NULL), SAVEKIT_MISUSE);

    savekit_config wrong[] = {s->config, s->config, s->config, s->config};
    savekit_storage hollow = {0};
    wrong[0].folder = "";
    wrong[1].backups = -2;
    wrong[2].backups = 1000;
    wrong[3].storage = &hollow;
    for (size_t i = 0; i < SVK_COUNT(wrong); i++) {
        assert_null(savekit_open(&wrong[i], &s->result));
        assert_int_equal(s->result.status, SAVEKIT_MISUSE);
    }
}

int run_saving_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unused_slot_is_empty),
        cmocka_unit_test(a_save_loads_in_the_next_run),
        cmocka_unit_test(a_large_save_loads),
        cmocka_unit_test(a_result_may_name_the_slot),
        cmocka_unit_test(names_that_some_platform_forbids_are_refused),
        cmocka_unit_test(a_newer_save_is_not_overwritten_in_either_format),
        cmocka_unit_test(a_newer_file_format_outranks_every_other_file),
        cmocka_unit_test(a_save_with_unknown_keys_is_not_overwritten),
        cmocka_unit_test(refused_state_goes_to_one_rescue_file),
        cmocka_unit_test(slots_survive_changes_of_format),
        cmocka_unit_test(a_kit_with_nowhere_to_save_says_so),
    };
    return SCENE_RUN(tests, GROUND_FILES, GROUND_TWO_COPIES);
}
