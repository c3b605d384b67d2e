/* Which saves are kept aside, and which are ordinary backups. */
#include "slot/scene.h"

static void a_new_game_keeps_the_one_that_it_replaces(void **state) {
    scene *s = *state;
    play(s, "a", 1, 5);
    uint64_t first = s->result.playthrough;
    resume(s, "a");
    assert_true(s->result.playthrough == first);
    new_game(s);
    play(s, "a", 100, 100);
    assert_true(s->result.playthrough != first);
    assert_string_equal(s->result.kept, named(s, "a#.replaced"));
    assert_false(s->result.diverged);
    play_on(s, "a");
    assert_int_equal(backup_score(s, "a", "a#.replaced"), 5);
    assert_int_equal(count_kept(s), 1);
}

static void a_game_from_another_slot_keeps_the_one_that_it_replaces(void **state) {
    scene *s = *state;
    play(s, "a", 1, 2);
    new_game(s);
    play(s, "b", 11, 19);
    resume(s, "a");
    resume(s, "b");
    play_on(s, "a");
    assert_true(has_score(s, "a", 2));
}

static void the_backup_of_a_vanished_save_is_kept(void **state) {
    scene *s = *state;
    s->config.backups = 2;
    for (int relaunch = 0; relaunch < 2; relaunch++) {
        const char *slot = relaunch ? "a" : "b";
        restart(s);
        play(s, slot, 1, 5);
        discard(s, relaunch ? "a#" : "b#");
        discard(s, relaunch ? "a#.alt" : "b#.alt");
        if (relaunch) {
            restart(s);
        }
        assert_int_equal(savekit_load(s->kit, slot, SAVEKIT_INTO(Game, &s->live), &s->result),
                         SAVEKIT_EMPTY);
        assert_true(s->result.has_backup);
        play_on(s, slot);
        assert_true(has_score(s, slot, s->ground == GROUND_TWO_COPIES ? 3 : 4));
    }
}

static void the_backup_of_a_save_that_sync_overwrote_is_kept(void **state) {
    scene *s = *state;
    scene *laptop = scene_open();
    s->config.backups = 2;
    restart(s);
    play(s, "a", 1, 5);
    play(laptop, "a", 11, 12);
    sync_slot(laptop, s, "a");
    restart(s);
    resume(s, "a");
    play_on(s, "a");
    assert_true(has_score(s, "a", s->ground == GROUND_TWO_COPIES ? 3 : 4));
    scene_close(laptop);
}

static void the_shortest_playthrough_goes_first(void **state) {
    scene *s = *state;
    const int lengths[] = {9, 2, 7, 1, 5, 3, 1};
    for (int i = 0; i < (int)SVK_COUNT(lengths); i++) {
        new_game(s);
        play(s, "a", 10 * i + 1, 10 * i + lengths[i]);
    }
    play(s, "a", 100, 103);
    assert_int_equal(count_kept(s), 3);
    assert_true(has_score(s, "a", 9) && has_score(s, "a", 27) && has_score(s, "a", 45));
}

static void a_copy_goes_before_anything_unique(void **state) {
    scene *s = *state;
    play(s, "long", 1, 9);
    assert_ok(savekit_copy(s->kit, "long", "a", &s->result), &s->result);
    for (int i = 1; i <= 4; i++) {
        new_game(s);
        play(s, "a", 10 * i, 10 * i);
    }
    play(s, "a", 100, 103);
    assert_true(has_score(s, "a", 10) && has_score(s, "a", 20) && has_score(s, "a", 30));
    assert_false(has_score(s, "a", 9));
}

static void a_damaged_file_does_not_vouch_for_its_copy(void **state) {
    scene *s = *state;
    save_scores(s, "long", 9, 9);
    save_scores(s, "other", 1, 9);
    assert_ok(savekit_copy(s->kit, "other", "b", &s->result), &s->result);
    assert_ok(savekit_copy(s->kit, "other", "a", &s->result), &s->result);
    assert_ok(savekit_delete(s->kit, "other", &s->result), &s->result);
    damage(s, "b#");
    for (int i = 1; i <= 5; i++) {
        new_game(s);
        play(s, "a", 10 * i, 10 * i);
    }
    assert_true(has_score(s, "a", 9));
}

static void trying_each_backup_keeps_the_newest_save(void **state) {
    scene *s = *state;
    s->config.backups = 7;
    restart(s);
    play(s, "a", 1, 8);
    for (int i = 2; i <= 6; i++) {
        char *name = must_format("a#.bak%d", i);
        assert_ok(savekit_restore(s->kit, "a", named(s, name), &s->result), &s->result);
        free(name);
    }
    resume(s, "a");
    play_on(s, "a");
    assert_true(has_score(s, "a", 8));
}

static void the_loaded_save_outlasts_a_new_game_that_was_not_told(void **state) {
    scene *s = *state;
    play(s, "a", 1, 5);
    restart(s);
    resume(s, "a");
    play(s, "a", 11, 19);
    resume(s, "a");
    play(s, "a", 21, 29);
    assert_true(has_score(s, "a", 5));
    assert_true(has_score(s, "a", 19));
    assert_int_equal(count_kept(s), 0);
}

static void one_playthrough_leaves_no_kept_files(void **state) {
    scene *s = *state;
    const char *const slots[] = {"a", "b", "c"};
    for (int backups = SAVEKIT_NO_BACKUPS; backups <= 1; backups += 2) {
        s->config.backups = backups;
        for (int launch = 0; launch < 6; launch++) {
            restart(s);
            if (launch || backups > 0) {
                assert_ok(savekit_load_latest(s->kit, SAVEKIT_INTO(Game, &s->live), &s->result),
                          &s->result);
            }
            /* So that a slot is sometimes passed over for a whole launch. */
            for (int i = 0; i < 2; i++) {
                play(s, slots[(2 * launch + i) % 3], 1, 3);
                assert_string_equal(s->result.kept, "");
            }
        }
        assert_int_equal(count_kept(s), 0);
        if (backups < 0 && s->ground != GROUND_TWO_COPIES) {
            assert_files(s, "a# b# c#");
        }
    }
}

static void a_save_that_another_computer_carried_further_is_kept_and_named(void **state) {
    scene *s = *state;
    scene *laptop = scene_open();
    /* Whether or not this computer has meanwhile made more saves than the other. */
    for (int own_saves = 0; own_saves <= 6; own_saves += 6) {
        const char *slot = own_saves ? "a" : "b";
        play(s, slot, 1, 3);
        sync_slot(s, laptop, slot);
        restart(s);
        resume(s, slot);
        resume(laptop, slot);
        play(laptop, slot, 21, 23);
        play(s, "quick", 31, 30 + own_saves);
        sync_slot(laptop, s, slot);

        queue_save(s, slot, 4);
        queue_save(s, "quick", 4); /* Its outcome must not hide the first. */
        savekit_result told;
        assert_ok(savekit_wait(s->kit, &told), &told);
        assert_true(told.diverged);
        play(s, slot, 5, 9);
        assert_false(s->result.diverged);
        assert_int_equal(backup_score(s, slot, told.kept), 23);
    }
    scene_close(laptop);
}

static void going_back_to_an_earlier_save_keeps_the_furthest(void **state) {
    scene *s = *state;
    play(s, "quick", 1, 1);
    play(s, "a", 2, 9);
    resume(s, "quick");
    play(s, "a", 11, 11);
    assert_false(s->result.diverged);
    play_on(s, "a");
    assert_true(has_score(s, "a", 9));
}

static void dying_and_retrying_pushes_out_no_other_playthrough(void **state) {
    scene *s = *state;
    play(s, "auto", 1, 2);
    new_game(s);
    play(s, "checkpoint", 11, 19);
    for (int length = 7; length > 0; length--) {
        resume(s, "checkpoint");
        play(s, "auto", 100, 100 + length / 2);
    }
    assert_true(has_score(s, "auto", 2));
}

typedef struct held_work {
    void (*job)(void *argument);
    void *argument;
} held_work;

static void hold_work(void (*job)(void *argument), void *argument, void *held) {
    *(held_work *)held = (held_work){job, argument};
}

static void a_queued_save_gives_way_only_to_one_that_went_on_from_it(void **state) {
    scene *s = *state;
    held_work held = {0};
    s->config.executor = (savekit_executor){hold_work, &held};
    restart(s);
    queue_save(s, "a", 1);
    queue_save(s, "a", 2);
    new_game(s);
    queue_save(s, "a", 11);
    queue_save(s, "a", 12);
    held.job(held.argument);
    assert_int_equal(load_score(s, "a"), 12);
    assert_int_equal(backup_score(s, "a", "a#.replaced"), 2);
    assert_false(has_score(s, "a", 11));
}

int run_playthrough_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_game_keeps_the_one_that_it_replaces),
        cmocka_unit_test(a_game_from_another_slot_keeps_the_one_that_it_replaces),
        cmocka_unit_test(the_backup_of_a_vanished_save_is_kept),
        cmocka_unit_test(the_backup_of_a_save_that_sync_overwrote_is_kept),
        cmocka_unit_test(the_shortest_playthrough_goes_first),
        cmocka_unit_test(a_copy_goes_before_anything_unique),
        cmocka_unit_test(a_damaged_file_does_not_vouch_for_its_copy),
        cmocka_unit_test(trying_each_backup_keeps_the_newest_save),
        cmocka_unit_test(the_loaded_save_outlasts_a_new_game_that_was_not_told),
        cmocka_unit_test(one_playthrough_leaves_no_kept_files),
        cmocka_unit_test(a_save_that_another_computer_carried_further_is_kept_and_named),
        cmocka_unit_test(going_back_to_an_earlier_save_keeps_the_furthest),
        cmocka_unit_test(dying_and_retrying_pushes_out_no_other_playthrough),
        cmocka_unit_test(a_queued_save_gives_way_only_to_one_that_went_on_from_it),
    };
    return SCENE_RUN(tests, GROUND_FILES, GROUND_TWO_COPIES);
}
