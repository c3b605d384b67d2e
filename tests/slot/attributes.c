/* A file's date, permissions and symbolic links. */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif

#include "kit/kit.h"
#include "slot/internal.h"
#include "slot/scene.h"

static bool write_bytes(void *bytes, const svk_stamp *stamp, svk_sink *sink,
                        savekit_result *result) {
    const savekit_bytes *content = bytes;
    (void)stamp;
    return sink->write(sink, content->data, content->size, result);
}

/* As a failing disk does, leaving the date. */
static void rot(scene *s, const char *name, savekit_bytes bytes) {
    const svk_folder *folder = &s->kit->slots->folder;
    svk_file_info info;
    assert_int_equal(svk_file_inspect(folder, named(s, name), &info).kind, SVK_ERROR_NONE);
    assert_true(svk_file_put(folder, named(s, name), "rot.tmp", &info,
                             (svk_content){write_bytes, &bytes}, NULL, &s->result));
}

static void json_that_changed_under_its_date_is_damaged(void **state) {
    scene *s = *state;
    s->config.format = SAVEKIT_JSON;
    restart(s);
    play(s, "a", 41, 42);
    savekit_bytes bytes = fetch(s, "a#");
    /* This makes other digits of digits, so much of the damage leaves good JSON. */
    for (size_t at = 0; at < bytes.size; at += 3) {
        bytes.data[at] ^= 1;
        rot(s, "a#", bytes);
        assert_load_fails(s, "a", SAVEKIT_DAMAGED);
        assert_true(s->result.has_backup);
        bytes.data[at] ^= 1;
    }
    strstr(bytes.data, "\"version\": 2")[11] = '3';
    rot(s, "a#", bytes);
    assert_load_fails(s, "a", SAVEKIT_DAMAGED);
    savekit_entries list;
    assert_ok(savekit_list(s->kit, &list, &s->result), &s->result);
    assert_int_equal(list.entries[0].status, SAVEKIT_DAMAGED);
    savekit_free(s->kit, list.entries);
    restart(s);
    play(s, "a", 1, 3);
    assert_backups(s, "a", "bak=2 damaged=DAMAGED lastgood=41");
    free(bytes.data);
}

static void a_backup_keeps_its_date_and_a_copy_of_an_edit_gets_none(void **state) {
    scene *s = *state;
    s->config.format = SAVEKIT_JSON;
    restart(s);
    play(s, "a", 41, 42);
    savekit_bytes bytes = fetch(s, "a#.bak");
    strstr(bytes.data, "\"score\": 41")[9] = '5';
    rot(s, "a#.bak", bytes);
    assert_backups(s, "a", "bak=DAMAGED");

    put_bytes(s, "b#", bytes);
    assert_ok(savekit_copy(s->kit, "b", "c", &s->result), &s->result);
    assert_int_equal(load_score(s, "c"), 51);
    assert_true(s->result.edited);
}

#ifndef _WIN32

#include <sys/stat.h>
#include <unistd.h>

/* It lasts until the next call. */
static const char *path_in_folder(const scene *s, const char *name) {
    static char path[1000];
    (void)snprintf(path, sizeof path, "%s/%s", s->folder, named(s, name));
    return path;
}

static struct stat status_of(const scene *s, const char *name) {
    struct stat status;
    assert_int_equal(lstat(path_in_folder(s, name), &status), 0);
    return status;
}

static void every_file_of_a_slot_keeps_the_saves_permissions(void **state) {
    scene *s = *state;
    const mode_t modes[] = {0600, 0666, 0440};
    for (size_t i = 0; i < SVK_COUNT(modes); i++) {
        play(s, "a", 1, 1);
        assert_int_equal(chmod(path_in_folder(s, "a#"), modes[i]), 0);
        switch_format(s);
        resume(s, "a");
        play(s, "a", 2, 3);
        assert_int_equal(try_save(s, "a", -1), SAVEKIT_INVALID);
        assert_int_equal(status_of(s, "a#").st_mode & 0777, modes[i]);
        assert_int_equal(status_of(s, "a#.bak").st_mode & 0777, modes[i]);
        assert_int_equal(status_of(s, "a#.rescue").st_mode & 0777, modes[i]);
    }
}

static void a_save_goes_through_a_link(void **state) {
    scene *s = *state;
    play(s, "a", 1, 1);
    assert_true(system_make_folder(path_in_folder(s, "../cloud")));
    put_bytes(s, "../cloud/mine", fetch(s, "a#"));
    discard(s, "a#");
    assert_int_equal(symlink("cloud/mine", path_in_folder(s, "../step")), 0);
    assert_int_equal(symlink("../step", path_in_folder(s, "a#")), 0);

    play(s, "a", 2, 3);
    assert_ok(savekit_restore(s->kit, "a", NULL, &s->result), &s->result);
    assert_true(S_ISLNK(status_of(s, "a#").st_mode));
    assert_int_equal(load_score(s, "a"), 2);
    assert_backups(s, "a", "replaced=3 bak=2");
    name_list beside = list_folder(path_in_folder(s, "../cloud"));
    assert_int_equal(beside.count, 1);
    name_list_free(&beside);
}

static void assert_absent_drive(scene *s) {
    assert_load_fails(s, "a", SAVEKIT_IO);
    assert_contains(s->result.message, "link");
    assert_int_equal(savekit_exists(s->kit, "a", NULL), SAVEKIT_IO);
    assert_int_equal(savekit_load_latest(s->kit, SAVEKIT_INTO(Game, &s->live), NULL), SAVEKIT_IO);
    assert_int_equal(try_save(s, "a", 1), SAVEKIT_IO);
}

static void a_link_to_an_absent_drive_is_not_empty(void **state) {
    scene *s = *state;
    char *above = must_format("%s/Zo\xC3\xAB's games", s->root);
    assert_int_equal(symlink("absent/games", above), 0);
    assert_absent_drive(s);

    assert_true(system_remove(above) && system_make_folder(above));
    assert_int_equal(symlink("absent/saves", s->folder), 0);
    assert_absent_drive(s);

    assert_true(system_remove(s->folder) && system_make_folder(s->folder));
    assert_int_equal(symlink("absent/save", path_in_folder(s, "a#")), 0);
    assert_absent_drive(s);
    assert_true(S_ISLNK(status_of(s, "a#").st_mode));
    free(above);
}

#endif

int run_attribute_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_that_changed_under_its_date_is_damaged),
        cmocka_unit_test(a_backup_keeps_its_date_and_a_copy_of_an_edit_gets_none),
#ifndef _WIN32
        cmocka_unit_test(every_file_of_a_slot_keeps_the_saves_permissions),
        cmocka_unit_test(a_save_goes_through_a_link),
        cmocka_unit_test(a_link_to_an_absent_drive_is_not_empty),
#endif
    };
    return SCENE_RUN(tests, GROUND_FILES, GROUND_NO_LINKS);
}
