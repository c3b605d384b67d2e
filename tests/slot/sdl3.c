/* The adapter, over SDL3 itself: any release from 3.2, whose back ends for Steam differ. */
#include "slot/scene.h"
#include "slot/steam.h"

#include <savekit/sdl3.h>

static savekit_sdl3 adapter;
static SDL_Storage *sdl;

static void use_sdl(scene *s, SDL_Storage *opened) {
    sdl = opened;
    savekit_sdl3_open(&adapter, sdl, &s->config);
    restart(s);
}

static void close_sdl(void) {
    savekit_sdl3_close(&adapter);
    assert_true(!sdl || SDL_CloseStorage(sdl));
}

static void slots_live_in_sdls_file_storage(void **state) {
    scene *s = *state;
    assert_true(SDL_CreateDirectory(s->folder));
    use_sdl(s, SDL_OpenFileStorage(s->folder));
    assert_load_fails(s, "a", SAVEKIT_EMPTY);
    s->echoes = 100000;
    save_scores(s, "a", 1, 2);
    assert_int_equal(try_save_background(s, "a", 3), SAVEKIT_PENDING);
    assert_int_equal(load_score(s, "a"), 3);
    assert_files(s, "a# a#.alt");

    damage(s, "a#");
    assert_int_equal(load_score(s, "a"), 2);
    save_scores(s, "a", 4, 4);
    assert_ok(savekit_rename(s->kit, "a", "b", &s->result), &s->result);
    assert_files(s, "b# b#.alt b#.damaged");
    assert_string_equal(save_file(s, "b"), named(s, "b#"));
    assert_ok(savekit_delete(s->kit, "b", &s->result), &s->result);
    assert_files(s, "");

    put_text(s, "c#", "");
    assert_load_fails(s, "c", SAVEKIT_DAMAGED);
    close_sdl();
}

static void storage_that_is_missing_is_not_empty(void **state) {
    scene *s = *state;
    for (int opened = 0; opened < 2; opened++) {
        use_sdl(s, opened ? SDL_OpenFileStorage(s->folder) : NULL);
        assert_load_fails(s, "a", SAVEKIT_IO);
        assert_int_equal(try_save(s, "a", 1), SAVEKIT_IO);
        close_sdl();
    }
}

static void slots_that_differ_in_case_are_apart_where_the_files_are(void **state) {
    scene *s = *state;
    assert_true(SDL_CreateDirectory(s->folder));
    use_sdl(s, SDL_OpenFileStorage(s->folder));
    save_scores(s, "a", 1, 1);
    Uint64 size = 0;
    if (!SDL_GetStorageFileSize(sdl, named(s, "A#"), &size)) {
        assert_load_fails(s, "A", SAVEKIT_EMPTY);
    }
    close_sdl();
}

/* ---- A back end that is slow to start, and whose writes reach only its cache ---- */

static bool console_ready;

static bool SDLCALL console_is_ready(void *user) {
    (void)user;
    return console_ready;
}

static bool SDLCALL console_info(void *user, const char *path, SDL_PathInfo *info) {
    return SDL_GetStoragePathInfo(user, path, info);
}

static bool SDLCALL console_list(void *user, const char *path, SDL_EnumerateDirectoryCallback visit,
                                 void *context) {
    return SDL_EnumerateStorageDirectory(user, path, visit, context);
}

static bool SDLCALL console_read(void *user, const char *path, void *data, Uint64 size) {
    return SDL_ReadStorageFile(user, path, data, size);
}

static bool SDLCALL console_write(void *user, const char *path, const void *data, Uint64 size) {
    return SDL_WriteStorageFile(user, path, data, size) && SDL_SetError("the commit failed");
}

static Uint64 SDLCALL console_room(void *user) {
    return SDL_GetStorageSpaceRemaining(user);
}

static void a_back_end_is_waited_for_and_its_failures_are_believed(void **state) {
    scene *s = *state;
    assert_true(SDL_CreateDirectory(s->folder));
    SDL_Storage *cache = SDL_OpenFileStorage(s->folder);
    SDL_StorageInterface console;
    SDL_INIT_INTERFACE(&console);
    console.ready = console_is_ready;
    console.info = console_info;
    console.enumerate = console_list;
    console.read_file = console_read;
    console.write_file = console_write;
    console.space_remaining = console_room;
    console_ready = false;
    use_sdl(s, SDL_OpenStorage(&console, cache));
    assert_load_fails(s, "a", SAVEKIT_BUSY);

    console_ready = true;
    assert_load_fails(s, "a", SAVEKIT_EMPTY);
    assert_status(try_save(s, "a", 1), SAVEKIT_IO, &s->result);
    close_sdl();
    assert_true(SDL_CloseStorage(cache));
}

/* ---- Steam ---- */

static steam_conditions *steam;

static void open_user_storage(scene *s) {
    /* SDL's folder for when the cloud is off. */
    assert_int_equal(SDL_setenv_unsafe("XDG_DATA_HOME", s->root, 1), 0);
    use_sdl(s, SDL_OpenUserStorage("Studio", "Game", 0));
}

static void use_steam(scene *s) {
    steam = steam_reset();
    open_user_storage(s);
}

static bool steam_has(const char *name) {
    return SteamAPI_ISteamRemoteStorage_GetFileSize(SteamAPI_SteamRemoteStorage_v016(), name) > 0;
}

static bool steam_is_listed(void) {
    return SDL_GetVersion() >= SDL_VERSIONNUM(3, 4, 0);
}

static void slots_live_in_steams_cloud(void **state) {
    scene *s = *state;
    use_steam(s);
    assert_load_fails(s, "a", SAVEKIT_EMPTY);
    save_scores(s, "a", 1, 2);
    assert_int_equal(try_save_background(s, "a", 3), SAVEKIT_PENDING);
    assert_int_equal(load_score(s, "a"), 3);
    assert_true(steam_has(named(s, "a#")) && steam_has(named(s, "a#.alt")));

    assert_ok(savekit_rename(s->kit, "a", "b", &s->result), &s->result);
    assert_load_fails(s, "a", SAVEKIT_EMPTY);
    assert_int_equal(load_score(s, "b"), 3);
    assert_ok(savekit_delete(s->kit, "b", &s->result), &s->result);
    assert_load_fails(s, "b", SAVEKIT_EMPTY);
    close_sdl();
}

static void a_write_that_steam_refuses_fails_and_costs_no_save(void **state) {
    scene *s = *state;
    use_steam(s);
    save_scores(s, "a", 1, 3);
    steam->refuses_writes = true;
    assert_status(try_save(s, "a", 4), SAVEKIT_IO, &s->result);
    steam->refuses_writes = false;
    steam->quota = 1;
    s->echoes = 1000;
    assert_status(try_save(s, "a", 4), SAVEKIT_NO_SPACE, &s->result);
    assert_int_equal(load_score(s, "a"), 3);

    /* The old file's size is no proof of the new one. */
    const savekit_storage *storage = s->config.storage;
    steam->quota = 1 << 20;
    assert_int_equal(storage->write("file", "old", 3, storage->user), SAVEKIT_OK);
    steam->refuses_writes = true;
    assert_int_equal(storage->write("file", "new", 3, storage->user), SAVEKIT_IO);
    close_sdl();
}

static void steam_takes_100_megabytes_a_file(void **state) {
    scene *s = *state;
    use_steam(s);
    const savekit_storage *storage = s->config.storage;
    const size_t most = (size_t)100 << 20;
    char *zeros = SDL_calloc(most + 1, 1);
    assert_non_null(zeros);
    assert_int_equal(storage->write("file", zeros, most, storage->user), SAVEKIT_OK);
    assert_int_equal(storage->write("file", zeros, most + 1, storage->user), SAVEKIT_TOO_BIG);
    SDL_free(zeros);
    close_sdl();
}

static savekit_status write_too_big(const char *name, const void *data, size_t size, void *user) {
    (void)name;
    (void)data;
    (void)size;
    (void)user;
    return SAVEKIT_TOO_BIG;
}

static void a_save_too_big_for_steam_says_so(void **state) {
    scene *s = *state;
    use_steam(s);
    save_scores(s, "a", 1, 2);
    adapter.storage_.write = write_too_big;
    restart(s);
    assert_status(try_save(s, "a", 3), SAVEKIT_TOO_BIG, &s->result);
    assert_non_null(strstr(s->result.message, "larger than this storage allows"));
    assert_int_equal(load_score(s, "a"), 2);
    close_sdl();
}

static void steam_ignores_case_and_lists_in_lower_case_if_at_all(void **state) {
    scene *s = *state;
    use_steam(s);
    new_game(s);
    play(s, "Hero", 1, 3);
    resume(s, "hero");
    play(s, "Hero", 4, 5);
    assert_string_equal(s->result.kept, "");
    assert_int_equal(load_score(s, "HERO"), 5);
    assert_status(savekit_rename(s->kit, "Hero", "hero", &s->result), SAVEKIT_MISUSE, &s->result);
    if (steam_is_listed()) {
        assert_slots(s, "hero");
        assert_true(SDL_WriteStorageFile(sdl, named(s, "Torn#"), "", 0));
        assert_load_fails(s, "Torn", SAVEKIT_DAMAGED);
    } else {
        savekit_entries list;
        assert_status(savekit_list(s->kit, &list, &s->result), SAVEKIT_IO, &s->result);
        assert_non_null(strstr(s->result.message, "savekit_exists"));
    }
    assert_ok(savekit_delete(s->kit, "Hero", &s->result), &s->result);
    assert_load_fails(s, "hero", SAVEKIT_EMPTY);
    close_sdl();
}

static void a_save_that_steam_cannot_reach_is_not_empty(void **state) {
    scene *s = *state;
    use_steam(s);
    save_scores(s, "Hero", 1, 1);
    assert_load_fails(s, "other", SAVEKIT_EMPTY); /* The adapter now has a listing. */
    steam->unreachable = true;
    assert_load_fails(s, "Hero", SAVEKIT_IO);
    steam->unreachable = false;
    assert_int_equal(load_score(s, "Hero"), 1);
    close_sdl();
}

static void with_the_cloud_off_sdl_has_other_slots_unless_held_to_steam(void **state) {
    scene *s = *state;
    use_steam(s);
    save_scores(s, "a", 1, 1);
    close_sdl();

    steam->cloud_off = true;
    open_user_storage(s);
    assert_load_fails(s, "a", SAVEKIT_EMPTY);
    close_sdl();

    assert_true(SDL_SetHint(SDL_HINT_STORAGE_USER_DRIVER, "steam"));
    open_user_storage(s);
    assert_true(SDL_ResetHint(SDL_HINT_STORAGE_USER_DRIVER));
    assert_null(sdl);
    assert_load_fails(s, "a", SAVEKIT_IO);
    close_sdl();
}

/* Steam allows one batch of writes at a time. SDL 3.2 needs one for each open storage, and falls
 * back to its own folder without it. */
static void a_second_storage_open_at_once_is_steams_only_from_3_4(void **state) {
    scene *s = *state;
    use_steam(s);
    save_scores(s, "a", 1, 1);
    SDL_Storage *first = sdl;
    savekit_sdl3_close(&adapter);

    open_user_storage(s);
    if (SDL_GetVersion() >= SDL_VERSIONNUM(3, 4, 0)) {
        assert_int_equal(load_score(s, "a"), 1);
    } else {
        assert_load_fails(s, "a", SAVEKIT_EMPTY);
    }
    close_sdl();

    use_sdl(s, first);
    assert_int_equal(load_score(s, "a"), 1);
    close_sdl();
}

static bool sdl_is(const char *series) {
    char running[32];
    SDL_snprintf(running, sizeof running, "%d.%d", SDL_VERSIONNUM_MAJOR(SDL_GetVersion()),
                 SDL_VERSIONNUM_MINOR(SDL_GetVersion()));
    return strcmp(running, series) == 0;
}

/* An argument such as 3.2 names the SDL that must be running: a failed LD_PRELOAD only warns. */
int main(int argc, char **argv) {
    if (argc > 1 && !sdl_is(argv[1])) {
        print_error("This is not SDL %s, but %d.\n", argv[1], SDL_GetVersion());
        return 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slots_live_in_sdls_file_storage),
        cmocka_unit_test(storage_that_is_missing_is_not_empty),
        cmocka_unit_test(slots_that_differ_in_case_are_apart_where_the_files_are),
        cmocka_unit_test(a_back_end_is_waited_for_and_its_failures_are_believed),
        cmocka_unit_test(slots_live_in_steams_cloud),
        cmocka_unit_test(a_write_that_steam_refuses_fails_and_costs_no_save),
        cmocka_unit_test(steam_takes_100_megabytes_a_file),
        cmocka_unit_test(a_save_too_big_for_steam_says_so),
        cmocka_unit_test(steam_ignores_case_and_lists_in_lower_case_if_at_all),
        cmocka_unit_test(a_save_that_steam_cannot_reach_is_not_empty),
        cmocka_unit_test(with_the_cloud_off_sdl_has_other_slots_unless_held_to_steam),
        cmocka_unit_test(a_second_storage_open_at_once_is_steams_only_from_3_4),
    };
    int failures = SCENE_RUN(tests, GROUND_FILES, GROUND_FILES);
    (void)steam_reset();
    SDL_Quit();
    return failures != 0;
}
