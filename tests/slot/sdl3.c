/* The adapter, over SDL3 itself. */
#include "slot/scene.h"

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

/* A back end like SDL's first for Steam: no listing, no removal, and size 0 for a missing file. */
static bool cloud_ready, cloud_full;

static bool SDLCALL cloud_is_ready(void *user) {
    (void)user;
    return cloud_ready;
}

static bool SDLCALL cloud_info(void *user, const char *path, SDL_PathInfo *info) {
    const savekit_storage *memory = user;
    uint64_t size = 0;
    (void)memory->measure(path, &size, memory->user);
    *info = (SDL_PathInfo){.type = SDL_PATHTYPE_FILE, .size = size};
    return true;
}

static bool SDLCALL cloud_read(void *user, const char *path, void *data, Uint64 size) {
    const savekit_storage *memory = user;
    return memory->read(path, 0, data, (size_t)size, memory->user) == SAVEKIT_OK;
}

static bool SDLCALL cloud_write(void *user, const char *path, const void *data, Uint64 size) {
    const savekit_storage *memory = user;
    return !cloud_full && memory->write(path, data, (size_t)size, memory->user) == SAVEKIT_OK;
}

static void slots_live_in_the_sparest_back_end(void **state) {
    scene *s = *state;
    s->storage = savekit_memory_storage_open(NULL);
    SDL_StorageInterface cloud;
    SDL_INIT_INTERFACE(&cloud);
    cloud.ready = cloud_is_ready;
    cloud.info = cloud_info;
    cloud.read_file = cloud_read;
    cloud.write_file = cloud_write;
    cloud_ready = cloud_full = false;
    use_sdl(s, SDL_OpenStorage(&cloud, s->storage));
    assert_load_fails(s, "a", SAVEKIT_BUSY);

    cloud_ready = true;
    assert_load_fails(s, "a", SAVEKIT_EMPTY);
    save_scores(s, "a", 1, 3);
    cloud_full = true;
    assert_status(try_save(s, "a", 4), SAVEKIT_NO_SPACE, &s->result);
    cloud_full = false;
    assert_int_equal(load_score(s, "a"), 3);
    assert_ok(savekit_delete(s->kit, "a", &s->result), &s->result);
    assert_load_fails(s, "a", SAVEKIT_EMPTY);
    close_sdl();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slots_live_in_sdls_file_storage),
        cmocka_unit_test(storage_that_is_missing_is_not_empty),
        cmocka_unit_test(slots_live_in_the_sparest_back_end),
    };
    int failures = SCENE_RUN(tests, GROUND_FILES, GROUND_FILES);
    SDL_Quit();
    return failures != 0;
}
