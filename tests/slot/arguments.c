/* Wrong arguments, and the contract of the storage in memory. */
#include "kit/kit.h"
#include "slot/paths.h"
#include "slot/scene.h"

static void calls_on_slots_need_a_kit(void **state) {
    scene *s = *state;
    savekit_entries list;
    Game game = {0};
    assert_int_equal(savekit_save_background(NULL, "a", SAVEKIT_FROM(Game, &game), NULL),
                     SAVEKIT_MISUSE);
    assert_int_equal(savekit_load_summary(NULL, "a", SAVEKIT_INTO(Game, &game), NULL),
                     SAVEKIT_MISUSE);
    assert_int_equal(savekit_load_backup(NULL, "a", NULL, SAVEKIT_INTO(Game, &game), NULL),
                     SAVEKIT_MISUSE);
    assert_int_equal(savekit_load_rescue(NULL, "a", SAVEKIT_INTO(Game, &game), NULL),
                     SAVEKIT_MISUSE);
    assert_int_equal(savekit_list(NULL, &list, NULL), SAVEKIT_MISUSE);
    assert_int_equal(list.count, 0);
    assert_int_equal(savekit_restore(NULL, "a", NULL, NULL), SAVEKIT_MISUSE);
    assert_int_equal(savekit_rename(NULL, "a", "b", NULL), SAVEKIT_MISUSE);
    assert_int_equal(savekit_delete(NULL, "a", NULL), SAVEKIT_MISUSE);
    assert_status(savekit_wait(NULL, &s->result), SAVEKIT_MISUSE, &s->result);
    assert_false(savekit_poll(NULL, NULL));
    assert_false(savekit_saving(NULL, NULL));
}

typedef struct Room {
    int doors;
} Room;

// clang-format off
static SAVEKIT_STRUCT(Room)
    SAVEKIT_FIELD(doors),
SAVEKIT_END
// clang-format on

static void an_area_type_has_no_slots(void **state) {
    scene *s = *state;
    savekit_config config = SAVEKIT_CONFIG(Room, 1, NULL);
    savekit *rooms = savekit_add_area_type(s->kit, "room", &config, NULL);
    assert_status(savekit_exists(rooms, "a", &s->result), SAVEKIT_MISUSE, &s->result);
    assert_contains(s->result.message, "an area type has no slots");
    assert_int_equal(savekit_wait(rooms, NULL), SAVEKIT_MISUSE);
    assert_false(savekit_poll(rooms, NULL));
    assert_false(savekit_saving(rooms, NULL));
}

static void a_storage_needs_each_of_its_functions(void **state) {
    scene *s = *state;
    savekit_storage lacking[] = {*s->storage, *s->storage, *s->storage, *s->storage};
    lacking[0].read = NULL;
    lacking[1].write = NULL;
    lacking[2].list = NULL;
    lacking[3].remove = NULL;
    savekit_config config = s->config;
    for (size_t i = 0; i < SVK_COUNT(lacking); i++) {
        config.storage = &lacking[i];
        assert_null(savekit_open(&config, &s->result));
        assert_contains(s->result.message, "config.storage needs");
    }
}

static void a_config_from_another_release_is_accepted_unless_it_asks_for_more(void **state) {
    scene *s = *state;
    struct {
        savekit_config config;
        void *later_member;
    } newer[] = {{s->config}, {SAVEKIT_CONFIG(Room, 1, NULL)}};
    newer[0].config.size = newer[1].config.size = sizeof newer[0];
    savekit *kit = must_open(&newer[0].config);
    assert_ok(savekit_save(kit, "a", SAVEKIT_FROM(Game, &s->live), &s->result), &s->result);
    assert_non_null(savekit_add_area_type(kit, "room", &newer[1].config, NULL));
    savekit_close(kit);

    newer[0].later_member = newer[1].later_member = s;
    assert_null(savekit_open(&newer[0].config, &s->result));
    assert_status(s->result.status, SAVEKIT_MISUSE, &s->result);
    assert_contains(s->result.message, "the config sets a member that this release");
    assert_null(savekit_add_area_type(s->kit, "room", &newer[1].config, &s->result));
    assert_contains(s->result.message, "the config sets a member that this release");

    /* The smallest ends with `storage_size`, whatever has been added since. */
    savekit_config config = s->config;
    size_t smallest = offsetof(savekit_config, storage_size) + sizeof config.storage_size;
    config.size = smallest;
    savekit_config *exact = must_copy(&config, smallest);
    savekit_close(must_open(exact));
    free(exact);
    const size_t wrong_sizes[] = {0, smallest - 1, SIZE_MAX};
    for (size_t i = 0; i < SVK_COUNT(wrong_sizes); i++) {
        config.size = wrong_sizes[i];
        assert_null(savekit_open(&config, &s->result));
        assert_contains(s->result.message, "must start as SAVEKIT_CONFIG");
    }
}

static void a_storage_from_another_release_is_accepted_unless_it_asks_for_more(void **state) {
    scene *s = *state;
    struct {
        savekit_storage storage;
        void *later_member;
    } newer = {*s->storage};
    /* The library's own storage must pass for the larger struct too. */
    s->config.storage_size = sizeof newer;
    restart(s);
    save_scores(s, "a", 1, 1);
    s->config.storage = &newer.storage;
    restart(s);
    assert_int_equal(load_score(s, "a"), 1);

    newer.later_member = s;
    assert_null(savekit_open(&s->config, &s->result));
    assert_status(s->result.status, SAVEKIT_MISUSE, &s->result);
    assert_contains(s->result.message, "config.storage sets a member that this release");
    const size_t wrong_sizes[] = {0, offsetof(savekit_storage, user)};
    for (size_t i = 0; i < SVK_COUNT(wrong_sizes); i++) {
        s->config.storage_size = wrong_sizes[i];
        assert_null(savekit_open(&s->config, &s->result));
        assert_contains(s->result.message, "config.storage_size");
    }
}

static void a_path_that_is_too_long_is_refused(void **state) {
    scene *s = *state;
    char *path = must_format("%0*d/a", SVK_FOLDER_MAX + 1, 0);
    assert_null(svk_schemaless_open(path, &s->result));
    assert_contains(s->result.message, "config.folder");
    assert_false(svk_write_path(path, NULL, (svk_content){0}, &s->result));
    assert_contains(s->result.message, "too long");
    assert_false(svk_write_path(s->root, NULL, (svk_content){0}, &s->result));
    assert_contains(s->result.message, "cannot replace");
    free(path);
}

static bool count_one_name(const char *name, void *count) {
    (void)name;
    ++*(int *)count;
    return false;
}

static void the_storage_in_memory_keeps_its_contract(void **state) {
    (void)state;
    savekit_storage *storage = savekit_memory_storage_open(NULL);
    void *user = storage->user;
    char bytes[4] = "";
    assert_int_equal(storage->read("a", 0, bytes, 1, user), SAVEKIT_EMPTY);
    assert_int_equal(storage->rename("a", "b", user), SAVEKIT_EMPTY);
    assert_int_equal(storage->write("a", "abc", 3, user), SAVEKIT_OK);
    assert_int_equal(storage->write("b", NULL, 0, user), SAVEKIT_OK);
    assert_int_equal(storage->rename("a", "a", user), SAVEKIT_OK);
    assert_int_equal(storage->read("a", 4, bytes, 0, user), SAVEKIT_IO);
    assert_int_equal(storage->read("a", 1, bytes, 3, user), SAVEKIT_IO);
    assert_int_equal(storage->read("a", 1, bytes, 2, user), SAVEKIT_OK);
    assert_string_equal(bytes, "bc");
    int count = 0;
    assert_int_equal(storage->list(count_one_name, &count, user), SAVEKIT_OK);
    assert_int_equal(count, 1);
    savekit_memory_storage_close(storage);
}

static void the_storage_in_memory_survives_each_failed_allocation(void **state) {
    (void)state;
    counted_heap heap = {.refusals = 1};
    for (size_t number = 1; heap.refusals; number++) {
        heap = (counted_heap){.fail_at = number};
        savekit_allocator allocator = counted_allocator(&heap);
        savekit_storage *storage = savekit_memory_storage_open(&allocator);
        char name[12] = "0";
        bool held = storage && storage->write(name, "abc", 3, storage->user) == SAVEKIT_OK;
        for (int i = 1; held && i < 100; i++) {
            char next[sizeof name];
            (void)snprintf(next, sizeof next, "%d", i);
            if (storage->rename(name, next, storage->user) == SAVEKIT_OK) {
                memcpy(name, next, sizeof name);
            }
            uint64_t size = 0;
            assert_int_equal(storage->measure(name, &size, storage->user), SAVEKIT_OK);
            assert_int_equal(size, 3);
        }
        assert_true(held || heap.refusals);
        savekit_memory_storage_close(storage);
        assert_int_equal(heap.blocks, 0);
    }
}

int run_argument_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_on_slots_need_a_kit),
        cmocka_unit_test(an_area_type_has_no_slots),
        cmocka_unit_test(a_storage_needs_each_of_its_functions),
        cmocka_unit_test(a_config_from_another_release_is_accepted_unless_it_asks_for_more),
        cmocka_unit_test(a_storage_from_another_release_is_accepted_unless_it_asks_for_more),
        cmocka_unit_test(a_path_that_is_too_long_is_refused),
        cmocka_unit_test(the_storage_in_memory_keeps_its_contract),
        cmocka_unit_test(the_storage_in_memory_survives_each_failed_allocation),
    };
    return SCENE_RUN(tests, GROUND_MEMORY, GROUND_MEMORY);
}
