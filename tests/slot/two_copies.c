/* Storage that cannot rename. */
#include "slot/scene.h"

static void saves_alternate_between_two_copies(void **state) {
    scene *s = *state;
    for (int score = 1; score <= 5; score++) {
        save_scores(s, "a", score, score);
        restart(s);
        assert_int_equal(load_score(s, "a"), score);
        assert_string_equal(save_file(s, "a"), named(s, score % 2 ? "a#" : "a#.alt"));
    }
    assert_files(s, "a# a#.alt");
    assert_backups(s, "a", "copy=4");
}

static void further_backups_follow_the_older_copy(void **state) {
    scene *s = *state;
    s->config.backups = 3;
    restart(s);
    save_scores(s, "a", 1, 7);
    assert_backups(s, "a", "copy=6 bak=5 bak2=4");
}

/* A write over the older copy stops at any byte, with or without that copy's tail behind it. */
static void a_torn_write_leaves_the_last_save(void **state) {
    scene *s = *state;
    s->echoes = 3;
    save_scores(s, "a", 1, 2);
    savekit_bytes before = fetch(s, "a#");
    save_scores(s, "a", 3, 3);
    savekit_bytes after = fetch(s, "a#");
    char *mixed = must_allocate(before.size + after.size, 1);
    memcpy(mixed, before.data, before.size);
    for (size_t cut = 0; cut + 16 < after.size; cut++) {
        memcpy(mixed, after.data, cut);
        put(s, "a#", mixed, cut);
        assert_int_equal(load_score(s, "a"), 2);
        put(s, "a#", mixed, before.size);
        assert_int_equal(load_score(s, "a"), 2);
    }
    save_scores(s, "a", 4, 4);
    assert_int_equal(load_score(s, "a"), 4);
    assert_int_equal(backup_score(s, "a", "a#.alt"), 2);
    free(mixed);
    free(before.data);
    free(after.data);
}

static void falling_back_on_the_older_copy_is_reported(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 2);
    assert_int_equal(load_score(s, "a"), 2);
    assert_false(s->result.fell_back);
    damage(s, "a#.alt");
    assert_int_equal(load_score(s, "a"), 1);
    assert_true(s->result.fell_back);
    save_scores(s, "a", 3, 3);
    assert_int_equal(load_score(s, "a"), 3);
    assert_false(s->result.fell_back);

    /* A copy that was not whole is kept aside, and raises no alarm after the next save. */
    put_text(s, "b#", "{");
    save_scores(s, "b", 4, 4);
    assert_int_equal(load_score(s, "b"), 4);
    assert_false(s->result.fell_back);
    assert_backups(s, "b", "damaged=DAMAGED");
}

static savekit_storage whole_storage;

static savekit_status write_half(const char *name, const void *data, size_t size, void *user) {
    (void)whole_storage.write(name, data, size / 2, user);
    return SAVEKIT_NO_SPACE;
}

static void a_failed_write_leaves_the_slot_as_it_was(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 2);
    whole_storage = *s->storage;
    s->storage->write = write_half;
    restart(s);
    for (int attempt = 0; attempt < 3; attempt++) {
        assert_int_equal(load_score(s, "a"), 2);
        assert_status(try_save(s, "a", 3), SAVEKIT_NO_SPACE, &s->result);
    }
    assert_int_equal(try_save(s, "b", 1), SAVEKIT_NO_SPACE);
    assert_load_fails(s, "b", SAVEKIT_EMPTY);
}

static savekit_status fail_alternate(const char *name, uint64_t offset, void *data, size_t size,
                                     void *user) {
    return strstr(name, ".alt") ? SAVEKIT_IO : whole_storage.read(name, offset, data, size, user);
}

static void an_unreadable_copy_is_not_passed_over(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 2);
    whole_storage = *s->storage;
    s->storage->read = fail_alternate;
    restart(s);
    assert_load_fails(s, "a", SAVEKIT_IO);
    assert_int_equal(try_save(s, "a", 3), SAVEKIT_IO);
}

static void two_damaged_copies_are_reported_and_kept(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 2);
    damage(s, "a#");
    damage(s, "a#.alt");
    assert_load_fails(s, "a", SAVEKIT_DAMAGED);
    save_scores(s, "a", 3, 6);
    assert_backups(s, "a", "copy=5 damaged=DAMAGED damaged2=DAMAGED");
}

static void a_refused_copy_is_kept_with_the_one_before(void **state) {
    scene *s = *state;
    save_scores(s, "a", UNLUCKY_SCORE - 1, UNLUCKY_SCORE);
    s->fussy = true;
    assert_load_fails(s, "a", SAVEKIT_INVALID);
    assert_int_equal(backup_score(s, "a", NULL), UNLUCKY_SCORE - 1);
    save_scores(s, "a", 1, 4);
    s->fussy = false;
    assert_backups(s, "a", "copy=3 damaged=666 lastgood=665 loaded=665");
}

static void copies_from_elsewhere_are_kept(void **state) {
    scene *s = *state;
    save_scores(s, "elsewhere", 7, 7);
    restart(s);
    save_scores(s, "a", 1, 2);
    put_bytes(s, "a#", fetch(s, "elsewhere#"));
    save_scores(s, "a", 3, 5);
    restart(s);
    save_scores(s, "a", 10, 13);
    assert_backups(s, "a", "copy=12 replaced=5 lastgood=7");
}

static void the_older_copy_can_be_restored(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 2);
    assert_ok(savekit_restore(s->kit, "a", NULL, &s->result), &s->result);
    assert_int_equal(load_score(s, "a"), 1);
    save_scores(s, "a", 3, 5);
    assert_backups(s, "a", "copy=4 loaded=1 replaced=2");
}

int run_two_copy_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saves_alternate_between_two_copies),
        cmocka_unit_test(further_backups_follow_the_older_copy),
        cmocka_unit_test(a_torn_write_leaves_the_last_save),
        cmocka_unit_test(falling_back_on_the_older_copy_is_reported),
        cmocka_unit_test(a_failed_write_leaves_the_slot_as_it_was),
        cmocka_unit_test(an_unreadable_copy_is_not_passed_over),
        cmocka_unit_test(two_damaged_copies_are_reported_and_kept),
        cmocka_unit_test(a_refused_copy_is_kept_with_the_one_before),
        cmocka_unit_test(copies_from_elsewhere_are_kept),
        cmocka_unit_test(the_older_copy_can_be_restored),
    };
    return SCENE_RUN(tests, GROUND_TWO_COPIES, GROUND_TWO_COPIES);
}
