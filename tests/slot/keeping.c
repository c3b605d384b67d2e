/* Backups, kept files and recovery, where the storage can rename. */
#include "slot/scene.h"

static void backups_rotate_up_to_their_number(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 3);
    assert_files(s, "a# a#.bak");

    s->config.backups = 5;
    restart(s);
    assert_int_equal(load_score(s, "a"), 3);
    save_scores(s, "a", 4, 9);
    assert_backups(s, "a", "bak=8 bak2=7 bak3=6 bak4=5 bak5=4 loaded=3");

    s->config.backups = SAVEKIT_NO_BACKUPS;
    restart(s);
    save_scores(s, "b", 1, 3);
    assert_backups(s, "b", "");
    assert_backups(s, "a", "bak=8 bak2=7 bak3=6 bak4=5 bak5=4 loaded=3");
}

static void a_damaged_slot_offers_its_newest_good_backup(void **state) {
    scene *s = *state;
    s->config.backups = 2;
    restart(s);
    save_scores(s, "a", 1, 3);
    damage(s, "a#");
    for (int score = 2; score > 0; score--) {
        assert_load_fails(s, "a", SAVEKIT_DAMAGED);
        assert_true(s->result.has_backup);
        assert_int_equal(backup_score(s, "a", NULL), score);
        damage(s, score == 2 ? "a#.bak" : "a#.bak2");
    }
    assert_load_fails(s, "a", SAVEKIT_DAMAGED);
    assert_false(s->result.has_backup);
    assert_int_equal(backup_score(s, "a", NULL), -1);
    assert_int_equal(s->result.status, SAVEKIT_EMPTY);
}

/* No load comes between, and the damage keeps the size, so only the file's date gives it away. */
static void a_damaged_file_is_kept_with_the_last_good_backup(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 2);
    damage(s, "a#");
    save_scores(s, "a", 3, 6);
    assert_files(s, "a# a#.bak a#.damaged a#.lastgood");
    assert_int_equal(backup_score(s, "a", "a#.lastgood"), 1);
    assert_int_equal(backup_score(s, "a", "a#.bak"), 5);
}

static void a_file_that_the_validator_refused_is_kept(void **state) {
    scene *s = *state;
    save_scores(s, "a", UNLUCKY_SCORE - 1, UNLUCKY_SCORE);
    s->fussy = true;
    assert_load_fails(s, "a", SAVEKIT_INVALID);
    save_scores(s, "a", 1, 3);
    s->fussy = false;
    assert_backups(s, "a", "bak=2 damaged=666 lastgood=665");
}

static void an_older_version_is_kept(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 1);
    s->config.version = 3;
    restart(s);
    assert_int_equal(load_score(s, "a"), 1);
    save_scores(s, "a", 2, 4);
    assert_backups(s, "a", "bak=3 old=1");
}

static void files_never_loaded_are_kept_up_to_a_bound(void **state) {
    scene *s = *state;
    for (int run = 1; run <= 5; run++) {
        restart(s);
        save_scores(s, "a", run * 10, run * 10 + 1);
    }
    assert_backups(s, "a", "bak=50 replaced=41 replaced2=31 replaced3=21");
}

static void a_file_that_changed_behind_the_kit_is_kept(void **state) {
    scene *s = *state;
    save_scores(s, "elsewhere", 7, 7);
    restart(s);
    save_scores(s, "a", 1, 1);
    put_bytes(s, "a#", fetch(s, "elsewhere#"));
    save_scores(s, "a", 2, 4);
    assert_backups(s, "a", "bak=3 replaced=7");
}

static void a_file_rewritten_with_the_same_bytes_is_still_ours(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 1);
    put_bytes(s, "a#", fetch(s, "a#"));
    save_scores(s, "a", 2, 2);
    assert_backups(s, "a", "bak=1");
}

static void an_edited_file_displaces_no_backup(void **state) {
    scene *s = *state;
    s->config.format = SAVEKIT_JSON;
    restart(s);
    save_scores(s, "a", 1, 2);
    savekit_bytes bytes = fetch(s, "a#");
    *strchr(strstr(bytes.data, "\"score\""), '2') = '9';
    put_bytes(s, "a#", bytes);
    assert_int_equal(load_score(s, "a"), 9);
    assert_true(s->result.edited);
    save_scores(s, "a", 3, 3);
    assert_backups(s, "a", "edited=9 bak=1");
}

static void a_plain_file_is_kept_byte_for_byte(void **state) {
    scene *s = *state;
    put_text(s, "a.json", "{\"score\": 4}");
    assert_int_equal(load_score(s, "a"), 4);
    save_scores(s, "a", 5, 7);
    savekit_bytes kept = fetch(s, "a.json.old");
    assert_string_equal(kept.data, "{\"score\": 4}");
    free(kept.data);
}

static void of_two_formats_the_later_loads(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 1);
    char *first = must_copy_text(named(s, "a#"));
    savekit_bytes stale = fetch(s, first);
    switch_format(s);
    assert_int_equal(load_score(s, "a"), 1);
    save_scores(s, "a", 2, 2);
    assert_backups(s, "a", "bak=1");

    put_bytes(s, first, stale);
    free(first);
    switch_format(s);
    assert_int_equal(load_score(s, "a"), 2);
    assert_string_not_equal(save_file(s, "a"), named(s, "a#"));
    save_scores(s, "a", 3, 4);
    assert_backups(s, "a", "bak=3 bak=2");
    assert_string_equal(save_file(s, "a"), named(s, "a#"));
}

static void an_older_format_never_stands_in_for_a_damaged_save(void **state) {
    scene *s = *state;
    save_scores(s, "b", 1, 1);
    put_bytes(s, "a#", fetch(s, "b#"));
    switch_format(s);
    put_text(s, "a#", "");
    assert_load_fails(s, "a", SAVEKIT_DAMAGED);
    assert_true(s->result.has_backup);
    assert_int_equal(backup_score(s, "a", NULL), 1);
}

static void restoring_keeps_what_it_replaces(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 2);
    assert_ok(savekit_restore(s->kit, "a", named(s, "a#.bak"), &s->result), &s->result);
    assert_int_equal(load_score(s, "a"), 1);
    assert_backups(s, "a", "replaced=2 bak=1");

    put_text(s, "a#", "{");
    assert_ok(savekit_restore(s->kit, "a", NULL, &s->result), &s->result);
    assert_int_equal(load_score(s, "a"), 2);
    assert_backups(s, "a", "replaced=2 bak=1 damaged=DAMAGED");

    assert_status(savekit_restore(s->kit, "a", named(s, "a#.damaged"), &s->result), SAVEKIT_DAMAGED,
                  &s->result);
    assert_int_equal(load_score(s, "a"), 2);
}

static void only_the_slots_own_files_can_be_named(void **state) {
    scene *s = *state;
    save_scores(s, "b", 1, 2);
    const char *names[] = {"b#.bak",  "../a#.bak", "a#.bak/x", "a#.bak01",
                           "a#.bak1", "a#2",       "a",        ""};
    for (size_t i = 0; i < SVK_COUNT(names); i++) {
        assert_int_equal(backup_score(s, "a", names[i]), -1);
        assert_int_equal(s->result.status, SAVEKIT_MISUSE);
    }
    assert_int_equal(backup_score(s, "a", "a#.bak"), -1);
    assert_int_equal(s->result.status, SAVEKIT_EMPTY);
}

static void a_rotation_cut_short_is_finished(void **state) {
    scene *s = *state;
    s->config.backups = 3;
    restart(s);
    save_scores(s, "a", 1, 2);
    /* As after a crash before the rename. */
    put_bytes(s, "a#.bak0", fetch(s, "a#"));
    save_scores(s, "a", 3, 3);
    assert_backups(s, "a", "bak=2 bak2=1");

    /* And after it. */
    assert_int_equal(savekit_copy(s->kit, "a", "b", NULL), SAVEKIT_OK);
    put_bytes(s, "b#.bak0", fetch(s, "a#.bak"));
    put_bytes(s, "b#.bak", fetch(s, "a#.bak2"));
    assert_int_equal(backup_score(s, "b", NULL), 2);
    assert_int_equal(load_score(s, "b"), 3);
    save_scores(s, "b", 4, 4);
    assert_backups(s, "b", "bak=3 bak2=2 bak3=1");
}

static void temporary_files_from_a_crash_are_swept(void **state) {
    scene *s = *state;
    put_text(s, "a.savekit1.tmp", "half a sa");
    put_text(s, "b.savekit1.tmp", "half a sa");
    put_text(s, "notes.tmp", "the game's own");
    save_scores(s, "a", 1, 1);
    assert_files(s, "a# b.savekit1.tmp notes.tmp");
    assert_int_equal(savekit_list(s->kit, NULL, NULL), SAVEKIT_MISUSE);
    assert_non_null(save_file(s, "a"));
    assert_files(s, "a# notes.tmp");
}

int run_keeping_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(backups_rotate_up_to_their_number),
        cmocka_unit_test(a_damaged_slot_offers_its_newest_good_backup),
        cmocka_unit_test(a_damaged_file_is_kept_with_the_last_good_backup),
        cmocka_unit_test(a_file_that_the_validator_refused_is_kept),
        cmocka_unit_test(an_older_version_is_kept),
        cmocka_unit_test(files_never_loaded_are_kept_up_to_a_bound),
        cmocka_unit_test(a_file_that_changed_behind_the_kit_is_kept),
        cmocka_unit_test(a_file_rewritten_with_the_same_bytes_is_still_ours),
        cmocka_unit_test(an_edited_file_displaces_no_backup),
        cmocka_unit_test(a_plain_file_is_kept_byte_for_byte),
        cmocka_unit_test(of_two_formats_the_later_loads),
        cmocka_unit_test(an_older_format_never_stands_in_for_a_damaged_save),
        cmocka_unit_test(restoring_keeps_what_it_replaces),
        cmocka_unit_test(only_the_slots_own_files_can_be_named),
        cmocka_unit_test(a_rotation_cut_short_is_finished),
        cmocka_unit_test(temporary_files_from_a_crash_are_swept),
    };
    return SCENE_RUN(tests, GROUND_FILES, GROUND_MEMORY);
}
