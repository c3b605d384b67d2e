/* Which save is the newest, whatever the clock says: the menu, Continue and rotating autosaves. */
#include "slot/scene.h"

static int latest_score(scene *s) {
    s->live.score = -1;
    (void)savekit_load_latest(s->kit, SAVEKIT_INTO(Game, &s->live), &s->result);
    return s->live.score;
}

/* Gives the slot that it went to. */
static const char *autosave(scene *s, int score) {
    s->live.score = score;
    assert_status(savekit_autosave(s->kit, "auto", 3, SAVEKIT_FROM(Game, &s->live), &s->result),
                  SAVEKIT_PENDING, &s->result);
    return s->result.slot;
}

static void a_later_save_lists_first_after_the_clock_goes_back(void **state) {
    scene *s = *state;
    clock_error = 365;
    play(s, "a", 1, 1);
    clock_error = 0;
    play(s, "b", 1, 1);
    assert_in_range(s->result.saved_at, svk_now() - 60000, svk_now() + 60000);
    /* These launches never list the folder or load from it. */
    restart(s);
    play(s, "c", 1, 1);
    clock_error = -20000;
    restart(s);
    assert_int_equal(try_save_background(s, "d", 1), SAVEKIT_PENDING);
    assert_int_equal(try_save_background(s, "e", 1), SAVEKIT_PENDING);
    restart(s);
    assert_slots(s, "e d c b a");
}

static void saves_from_two_computers_list_by_time(void **state) {
    scene *s = *state;
    scene *laptop = scene_open();
    play(s, "a", 1, 20);
    clock_error = 1;
    play(laptop, "b", 1, 1);
    sync_slot(laptop, s, "b");
    assert_slots(s, "b a");
    scene_close(laptop);
}

static void the_backup_offered_is_the_latest_after_the_clock_goes_back(void **state) {
    scene *s = *state;
    clock_error = 365;
    play(s, "a", 1, 1);
    s->config.version = 3;
    s->config.backups = 2;
    for (clock_error = 0; clock_error < 5; clock_error++) {
        restart(s);
        resume(s, "a");
        play(s, "a", 10 + clock_error, 10 + clock_error);
    }
    put_text(s, "a#", "{");
    discard(s, "a#.alt");
    int newest = s->ground == GROUND_TWO_COPIES ? 12 : 13;
    assert_int_equal(backup_score(s, "a", NULL), newest);
    assert_ok(savekit_restore(s->kit, "a", NULL, &s->result), &s->result);
    assert_int_equal(load_score(s, "a"), newest);
}

static void a_forged_order_does_not_spread_through_the_folder(void **state) {
    scene *s = *state;
    put_text(s, "x.json",
             "{\"$savekit\": {\"format\": 1, \"generation\": 1, \"order\": 281474976710655, "
             "\"playthrough\": 1}, \"version\": 2}");
    assert_int_equal(load_score(s, "x"), 0);
    play(s, "a", 1, 1);
    play(s, "b", 1, 1);
    play(s, "a", 1, 1);
    assert_slots(s, "x a b");
}

static void continue_takes_the_latest_save_that_loads(void **state) {
    scene *s = *state;
    assert_int_equal(latest_score(s), -1);
    assert_int_equal(s->result.status, SAVEKIT_EMPTY);
    play(s, "b", UNLUCKY_SCORE - 1, UNLUCKY_SCORE);
    s->fussy = true;
    assert_int_equal(latest_score(s), -1);
    assert_int_equal(s->result.status, SAVEKIT_INVALID);
    assert_true(s->result.has_backup);
    assert_string_equal(s->result.slot, "b");

    play(s, "a", 1, 1);
    assert_int_equal(latest_score(s), 1);
    assert_string_equal(s->result.slot, "a");
    assert_false(s->result.fell_back);

    s->fussy = false;
    play(s, "c", UNLUCKY_SCORE, UNLUCKY_SCORE);
    s->fussy = true;
    assert_int_equal(latest_score(s), 1);
    assert_true(s->result.fell_back);

    play(s, "a", 2, 2);
    put_text(s, "d#", "");
    assert_int_equal(latest_score(s), 2);
    assert_true(s->result.fell_back);
}

static void continue_offers_the_backup_of_a_slot_that_has_vanished(void **state) {
    scene *s = *state;
    s->config.backups = 2;
    restart(s);
    play(s, "a", 1, 3);
    discard(s, "a#");
    discard(s, "a#.alt");
    assert_int_equal(latest_score(s), -1);
    assert_true(s->result.status == SAVEKIT_EMPTY && s->result.has_backup);
    assert_string_equal(s->result.slot, "a");
}

static void autosaves_go_to_the_oldest_slot(void **state) {
    scene *s = *state;
    for (int score = 0; score < 11; score++) {
        if (score % 4 == 3) {
            clock_error -= 100;
            restart(s);
            assert_int_equal(latest_score(s), score - 1);
        }
        char expected[] = "auto_1";
        expected[5] = (char)('1' + score % 3);
        assert_string_equal(autosave(s, score), expected);
    }
    assert_slots(s, "auto_2 auto_1 auto_3");
    assert_ok(savekit_delete(s->kit, "auto_2", &s->result), &s->result);
    assert_string_equal(autosave(s, 20), "auto_2");
    play(s, "auto_3", 21, 21);
    assert_string_equal(autosave(s, 22), "auto_1");
}

static void autosaves_pass_over_a_newer_games_slot(void **state) {
    scene *s = *state;
    s->config.version = 3;
    restart(s);
    play(s, "auto_1", 1, 1);
    s->config.version = 2;
    restart(s);
    for (int score = 0; score < 4; score++) {
        assert_string_equal(autosave(s, score), score % 2 ? "auto_3" : "auto_2");
    }
    savekit_source live = SAVEKIT_FROM(Game, &s->live);
    char longest[SAVEKIT_SLOT_MAX + 1] = "";
    memset(longest, 'x', SAVEKIT_SLOT_MAX);
    assert_int_equal(savekit_autosave(s->kit, longest, 2, live, NULL), SAVEKIT_MISUSE);
    assert_int_equal(savekit_autosave(s->kit, "auto", 0, live, NULL), SAVEKIT_MISUSE);
    assert_int_equal(savekit_autosave(s->kit, "auto", 100, live, NULL), SAVEKIT_MISUSE);
    assert_int_equal(savekit_autosave(s->kit, NULL, 2, live, NULL), SAVEKIT_MISUSE);
}

static void a_listing_gives_each_slots_playthrough(void **state) {
    scene *s = *state;
    play(s, "a", 1, 2);
    play(s, "b", 3, 3);
    assert_ok(savekit_copy(s->kit, "a", "c", &s->result), &s->result);
    new_game(s);
    play(s, "d", 1, 1);
    uint64_t second = s->result.playthrough;
    savekit_entries list;
    assert_ok(savekit_list(s->kit, &list, &s->result), &s->result);
    const uint32_t lengths[] = {1, 2, 3, 2};
    for (size_t i = 0; i < SVK_COUNT(lengths); i++) {
        assert_int_equal(list.entries[i].length, lengths[i]);
        assert_true((list.entries[i].playthrough == second) == (i == 0));
        assert_true((list.entries[i].playthrough == list.entries[3].playthrough) == (i != 0));
    }
    savekit_free(s->kit, list.entries);
}

static void files_of_another_kind_are_no_slots(void **state) {
    scene *s = *state;
    play(s, "a", 1, 1);
    s->config.kind = "settings";
    restart(s);
    play(s, "options", 5, 6);
    assert_ok(savekit_copy(s->kit, "options", "defaults", &s->result), &s->result);
    assert_int_equal(load_score(s, "defaults"), 6);

    const char *const kinds[] = {NULL, "game"};
    for (size_t i = 0; i < SVK_COUNT(kinds); i++) {
        s->config.kind = kinds[i];
        restart(s);
        assert_slots(s, "a");
        assert_int_equal(latest_score(s), 1);
        assert_load_fails(s, "options", SAVEKIT_INVALID);
        assert_contains(s->result.message, "\"settings\"");
        assert_false(s->result.has_backup);
        assert_status(try_save(s, "options", 1), SAVEKIT_MISUSE, &s->result);
        assert_status(savekit_copy(s->kit, "a", "options", &s->result), SAVEKIT_MISUSE, &s->result);
    }
    s->config.kind = "a name that is longer than any kind can be";
    assert_null(savekit_open(&s->config, &s->result));
    assert_contains(s->result.message, "config.kind");
}

int run_order_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_later_save_lists_first_after_the_clock_goes_back),
        cmocka_unit_test(saves_from_two_computers_list_by_time),
        cmocka_unit_test(the_backup_offered_is_the_latest_after_the_clock_goes_back),
        cmocka_unit_test(a_forged_order_does_not_spread_through_the_folder),
        cmocka_unit_test(continue_takes_the_latest_save_that_loads),
        cmocka_unit_test(continue_offers_the_backup_of_a_slot_that_has_vanished),
        cmocka_unit_test(autosaves_go_to_the_oldest_slot),
        cmocka_unit_test(autosaves_pass_over_a_newer_games_slot),
        cmocka_unit_test(a_listing_gives_each_slots_playthrough),
        cmocka_unit_test(files_of_another_kind_are_no_slots),
    };
    return SCENE_RUN(tests, GROUND_FILES, GROUND_TWO_COPIES);
}
