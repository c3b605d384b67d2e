/* What a load menu needs: the listing, summaries, delete, copy and rename. */
#include "slot/scene.h"

static void slots_are_listed_newest_first(void **state) {
    scene *s = *state;
    savekit_entries list;
    assert_ok(savekit_list(s->kit, &list, &s->result), &s->result);
    assert_int_equal(list.count, 0);

    const char *slots[] = {"c", "a", "e", "b", "d", "a", "c"};
    for (size_t i = 0; i < SVK_COUNT(slots); i++) {
        save_scores(s, slots[i], 1, 1);
    }
    int64_t last = s->result.saved_at;
    assert_ok(savekit_list(s->kit, &list, &s->result), &s->result);
    assert_int_equal(list.count, 5);
    assert_int_equal(list.entries[0].saved_at, last);
    for (size_t i = 0; i < list.count; i++) {
        const savekit_entry *entry = &list.entries[i];
        savekit_bytes bytes = fetch(s, entry->file);
        free(bytes.data);
        assert_string_equal(entry->slot, slots[SVK_COUNT(slots) - 1 - i]);
        assert_int_equal(entry->size, bytes.size);
        assert_int_equal(entry->status, SAVEKIT_OK);
        assert_int_equal(entry->role, SAVEKIT_ROLE_SLOT);
        assert_int_equal(entry->format, s->config.format);
        assert_int_equal(entry->version, 2);
    }
    savekit_free(s->kit, list.entries);
}

static void each_slot_has_its_own_status(void **state) {
    scene *s = *state;
    const char *slots[] = {"OK", "TOO_OLD", "TOO_NEW"};
    const int versions[] = {2, 1, 3};
    for (size_t i = 0; i < SVK_COUNT(slots); i++) {
        s->config.version = versions[i];
        restart(s);
        save_scores(s, slots[i], 1, 1);
    }
    savekit_bytes cut = fetch(s, "OK#");
    cut.size -= 9;
    put_bytes(s, "DAMAGED by a cut#", cut);
    put_text(s, "DAMAGED and empty#", "");
    put_text(s, "screenshot.png", "no slot");
    put_text(s, "._OK#", "no slot");

    savekit_close(s->kit);
    s->config.version = 2;
    s->kit = must_open(&s->config);
    savekit_entries list;
    assert_ok(savekit_list(s->kit, &list, &s->result), &s->result);
    assert_int_equal(list.count, 5);
    for (size_t i = 0; i < list.count; i++) {
        assert_contains(list.entries[i].slot, savekit_status_name(list.entries[i].status));
    }
    savekit_free(s->kit, list.entries);
}

static void a_summary_has_only_its_rows(void **state) {
    scene *s = *state;
    save_scores(s, "a", 6, 7);
    Game game;
    assert_ok(savekit_load_summary(s->kit, "a", SAVEKIT_INTO(Game, &game), &s->result), &s->result);
    assert_int_equal(game.score, 7);
    assert_int_equal(game.echo_count, 0);
    assert_int_equal(savekit_load_summary(s->kit, "b", SAVEKIT_INTO(Game, &game), NULL),
                     SAVEKIT_EMPTY);
}

static void deleting_leaves_nothing_of_the_slot(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 3);
    switch_format(s);
    save_scores(s, "a", 4, 5);
    assert_int_equal(try_save(s, "a", -1), SAVEKIT_INVALID);
    save_scores(s, "a.json", 1, 1);
    assert_ok(savekit_delete(s->kit, "a", &s->result), &s->result);
    assert_files(s, "a.json#");
    assert_load_fails(s, "a", SAVEKIT_EMPTY);

    assert_ok(savekit_delete(s->kit, "a.json", &s->result), &s->result);
    assert_int_equal(savekit_delete(s->kit, "a", NULL), SAVEKIT_EMPTY);
    name_list left = list_folder(s->folder);
    assert_int_equal(left.count, 0);
    name_list_free(&left);
}

static void a_copy_keeps_what_it_replaces(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 1);
    switch_format(s);
    save_scores(s, "b", 5, 8);
    assert_ok(savekit_copy(s->kit, "a", "b", &s->result), &s->result);
    assert_string_equal(s->result.slot, "b");
    assert_int_equal(load_score(s, "a"), 1);
    assert_int_equal(load_score(s, "b"), 1);
    assert_false(s->result.edited);
    save_scores(s, "b", 20, 23);
    assert_int_equal(backup_score(s, "b", "b#.replaced"), 8);
}

static void a_copy_needs_a_whole_save(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 1);
    save_scores(s, "b", 2, 2);
    damage(s, "a#");
    assert_status(savekit_copy(s->kit, "a", "b", &s->result), SAVEKIT_DAMAGED, &s->result);
    assert_string_equal(s->result.slot, "a");
    assert_int_equal(savekit_copy(s->kit, "c", "b", NULL), SAVEKIT_EMPTY);
    assert_int_equal(savekit_copy(s->kit, "b", "b", NULL), SAVEKIT_MISUSE);
    assert_files(s, "a# b#");
}

static void a_plain_file_can_be_copied_over_a_save(void **state) {
    scene *s = *state;
    put_text(s, "plain.json", "{\"score\": 4, \"version\": 2}");
    save_scores(s, "b", 1, 2);
    assert_ok(savekit_copy(s->kit, "plain", "b", &s->result), &s->result);
    assert_int_equal(load_score(s, "b"), 4);
    assert_int_equal(backup_score(s, "b", NULL), 2);
}

static void renaming_moves_every_file(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 2);
    int64_t saved_at = s->result.saved_at;
    assert_int_equal(try_save(s, "a", -1), SAVEKIT_INVALID);
    assert_ok(savekit_rename(s->kit, "a", "b", &s->result), &s->result);
    assert_files(s, s->ground == GROUND_TWO_COPIES ? "b# b#.alt b#.rescue" : "b# b#.bak b#.rescue");
    assert_int_equal(load_score(s, "b"), 2);
    assert_int_equal(s->result.saved_at, saved_at);
    assert_int_equal(backup_score(s, "b", NULL), 1);
}

static void renaming_replaces_nothing(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 1);
    save_scores(s, "b", 2, 2);
    assert_status(savekit_rename(s->kit, "a", "b", &s->result), SAVEKIT_MISUSE, &s->result);
    assert_int_equal(savekit_rename(s->kit, "x", "y", NULL), SAVEKIT_EMPTY);

    assert_int_equal(try_save(s, "a", -1), SAVEKIT_INVALID);
    assert_int_equal(try_save(s, "c", -2), SAVEKIT_INVALID);
    assert_ok(savekit_rename(s->kit, "a", "c", &s->result), &s->result);
    assert_files(s, "a#.rescue b# c# c#.rescue");
}

static void every_slots_backups_can_be_listed_at_once(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 2);
    assert_int_equal(try_save(s, "b", -1), SAVEKIT_INVALID);
    put_text(s, "c#.damaged", "");
    savekit_entries list;
    assert_ok(savekit_list_backups(s->kit, NULL, &list, &s->result), &s->result);
    assert_int_equal(list.count, 3);
    const savekit_role roles[] = {SAVEKIT_ROLE_BACKUP, SAVEKIT_ROLE_RESCUE, SAVEKIT_ROLE_KEPT};
    for (size_t i = 0; i < list.count; i++) {
        assert_int_equal(list.entries[i].role, roles[list.entries[i].slot[0] - 'a']);
    }
    savekit_free(s->kit, list.entries);
}

int run_menu_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slots_are_listed_newest_first),
        cmocka_unit_test(each_slot_has_its_own_status),
        cmocka_unit_test(a_summary_has_only_its_rows),
        cmocka_unit_test(deleting_leaves_nothing_of_the_slot),
        cmocka_unit_test(a_copy_keeps_what_it_replaces),
        cmocka_unit_test(a_copy_needs_a_whole_save),
        cmocka_unit_test(a_plain_file_can_be_copied_over_a_save),
        cmocka_unit_test(renaming_moves_every_file),
        cmocka_unit_test(renaming_replaces_nothing),
        cmocka_unit_test(every_slots_backups_can_be_listed_at_once),
    };
    return SCENE_RUN(tests, GROUND_FILES, GROUND_TWO_COPIES);
}
