/* Folders as past releases left them, with every kind of file. tests/released/game.c made them. */
#include "slot/scene.h"

static void copy_frozen_folder(scene *s, const char *release) {
    const char *source = getenv("SAVEKIT_SOURCE");
    assert_non_null(source);
    char *folder = must_format("%s/tests/fixtures/%s/slots", source, release);
    name_list files = list_folder(folder);
    assert_true(files.count > 10);
    for (size_t i = 0; i < files.count; i++) {
        put_bytes(s, files.names[i], read_file(folder, files.names[i]));
    }
    name_list_free(&files);
    free(folder);
    s->config.backups = 2;
    restart(s);
}

static int rescued_score(scene *s, const char *slot) {
    assert_ok(savekit_load_rescue(s->kit, slot, SAVEKIT_INTO(Game, &s->live), &s->result),
              &s->result);
    return s->live.score;
}

/* The file of version 1 is the oldest, though its clock was a year ahead. */
static void a_folder_from_1_0_is_listed_in_order(void **state) {
    scene *s = *state;
    copy_frozen_folder(s, "1.0");
    assert_slots(s, "binary text");
    assert_backups(
        s, "text",
        "rescue=INVALID bak=19 bak2=18 edited=15 damaged=DAMAGED lastgood=12 replaced=10 old=1");
    assert_backups(s, "binary",
                   "rescue=INVALID bak=19 bak2=18 damaged=DAMAGED lastgood=12 replaced=10 old=1");
    assert_int_equal(rescued_score(s, "text"), -5);
    assert_int_equal(rescued_score(s, "binary"), -5);
}

static void a_folder_from_1_0_is_played_on(void **state) {
    scene *s = *state;
    const char *slot = s->config.format == SAVEKIT_JSON ? "text" : "binary";
    copy_frozen_folder(s, "1.0");
    assert_int_equal(backup_score(s, slot, NULL), 19);
    resume(s, slot);
    play(s, slot, 21, 21);
    assert_string_equal(s->result.kept, "");
    assert_int_equal(backup_score(s, slot, NULL), 20);

    /* Its length is that of the slot, so short new games do not push it out. */
    resume(s, slot);
    for (int game = 1; game <= 6; game++) {
        new_game(s);
        play(s, slot, 100, 102);
    }
    assert_true(has_score(s, slot, 21) && has_score(s, slot, 10) && has_score(s, slot, 1));

    assert_ok(savekit_rename(s->kit, "text", "moved", &s->result), &s->result);
    assert_true(has_score(s, "moved", 15));
    assert_ok(savekit_delete(s->kit, "moved", &s->result), &s->result);
    assert_ok(savekit_delete(s->kit, "binary", &s->result), &s->result);
    assert_files(s, "");
}

static void a_folder_from_1_1_is_listed_in_order(void **state) {
    scene *s = *state;
    copy_frozen_folder(s, "1.1");
    assert_slots(s, "binary text");
    assert_backups(s, "text",
                   "rescue=INVALID bak=19 bak2=18 loaded2=16 edited=15 damaged=DAMAGED lastgood=12 "
                   "replaced=10 old=1");
    assert_backups(s, "binary",
                   "rescue=INVALID bak=19 bak2=18 loaded2=16 loaded=15 damaged=DAMAGED lastgood=12 "
                   "replaced=10 old=1");
    assert_int_equal(rescued_score(s, "text"), -5);
    assert_int_equal(rescued_score(s, "binary"), -5);
    assert_contains(s->result.message, "score: expected");

    resume(s, "binary");
    play(s, "binary", 21, 21);
    assert_string_equal(s->result.kept, "");
}

int run_frozen_folder_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_from_1_0_is_listed_in_order),
        cmocka_unit_test(a_folder_from_1_0_is_played_on),
        cmocka_unit_test(a_folder_from_1_1_is_listed_in_order),
    };
    return SCENE_RUN(tests, GROUND_FILES, GROUND_TWO_COPIES);
}
