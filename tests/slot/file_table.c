/* The calls that the slot layer makes, and what it does with their answers. */
#include "kit/kit.h"
#include "slot/paths.h"
#include "slot/scene.h"

static struct {
    svk_files real;
    char calls[400];
    const char *failing; /* The call that fails, `failures` times. */
    svk_error_kind kind;
    unsigned failures, slept;
    unsigned tick; /* The shortest sleep. Like `slept`, in milliseconds. */
    uint64_t bytes_read;
} spy;

/* Notes the call, and says whether it is to fail. */
static bool intercept(const char *call) {
    size_t used = strlen(spy.calls);
    (void)snprintf(spy.calls + used, sizeof spy.calls - used, "%s%s", used ? " " : "", call);
    return spy.failures && strcmp(call, spy.failing) == 0 && spy.failures--;
}

#define SPY_ON(call, ...) \
    (intercept(#call) ? (svk_error){spy.kind, 0} : spy.real.call(files, __VA_ARGS__))

static svk_error spy_read(const svk_files *files, svk_handle file, uint64_t offset, void *data,
                          size_t size, size_t *done) {
    spy.bytes_read += size;
    return SPY_ON(read, file, offset, data, size, done);
}

static svk_error spy_sync(const svk_files *files, svk_handle file, int64_t date,
                          svk_file_info *info) {
    return SPY_ON(sync, file, date, info);
}

static svk_error spy_rename(const svk_files *files, const char *from, const char *to) {
    return SPY_ON(rename, from, to);
}

static svk_error spy_sync_folder(const svk_files *files, const char *path) {
    return intercept("sync_folder") ? (svk_error){spy.kind, 0}
           : spy.real.sync_folder   ? spy.real.sync_folder(files, path)
                                    : (svk_error){0};
}

static svk_error spy_list(const svk_files *files, const char *path, svk_name_visitor *visit,
                          void *context) {
    return SPY_ON(list, path, visit, context);
}

static svk_error spy_lock(const svk_files *files, const char *path, svk_handle *lock) {
    return SPY_ON(lock, path, lock);
}

static uint64_t spy_sleep(const svk_files *files, unsigned milliseconds) {
    (void)files;
    unsigned taken = milliseconds > spy.tick ? milliseconds : spy.tick;
    spy.slept += taken;
    return (uint64_t)taken * 1000;
}

static void start_spying(scene *s) {
    memset(&spy, 0, sizeof spy);
    svk_files *files = file_table(s);
    spy.real = *files;
    files->read = spy_read;
    files->sync = spy_sync;
    files->rename = spy_rename;
    files->sync_folder = spy_sync_folder;
    files->list = spy_list;
    files->lock = spy_lock;
    files->sleep = spy_sleep;
}

static void fail_next(const char *call, svk_error_kind kind, unsigned times) {
    spy.failing = call;
    spy.kind = kind;
    spy.failures = times;
}

static void a_save_makes_few_calls_in_a_safe_order(void **state) {
    scene *s = *state;
    start_spying(s);
    save_scores(s, "a", 1, 1);
    /* Two folders are new. Their names, and that of the one above, are synced from the top. */
    assert_string_equal(spy.calls, "lock list list sync_folder sync_folder lock sync_folder "
                                   "list sync rename sync_folder");
    for (int loaded = 0; loaded < 2; loaded++) {
        if (loaded) {
            save_scores(s, "a", 2, 2); /* A kit's first save also looks around. */
            save_scores(s, "a", 2, 2);
        }
        spy.calls[0] = '\0';
        save_scores(s, "a", 2, 2);
        assert_string_equal(spy.calls, "lock sync rename rename sync_folder");
        restart(s);
        start_spying(s);
        assert_int_equal(load_score(s, "a"), 2);
    }
}

static void a_save_does_not_read_the_file_that_the_kit_loaded_again(void **state) {
    scene *s = *state;
    s->echoes = 100000;
    save_scores(s, "a", 1, 2);
    restart(s);
    assert_int_equal(load_score(s, "a"), 2);
    start_spying(s);
    save_scores(s, "a", 3, 5);
    assert_in_range(spy.bytes_read, 0, 16384);
}

static void the_menu_reads_little_of_a_large_save(void **state) {
    scene *s = *state;
    s->echoes = 300000;
    save_scores(s, "a", 1, 1);
    start_spying(s);
    assert_non_null(save_file(s, "a"));
    assert_in_range(spy.bytes_read, 1, 16384);
    Game game;
    assert_ok(savekit_load_summary(s->kit, "a", SAVEKIT_INTO(Game, &game), &s->result), &s->result);
    assert_in_range(spy.bytes_read, 1, 300000);
}

static void a_failed_save_rotates_nothing(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 2);
    start_spying(s);
    fail_next("sync", SVK_ERROR_FULL, 1);
    assert_status(try_save(s, "a", 3), SAVEKIT_NO_SPACE, &s->result);
    fail_next("rename", SVK_ERROR_OTHER, 1);
    assert_status(try_save(s, "a", 3), SAVEKIT_IO, &s->result);
    assert_files(s, "a# a#.bak");
    assert_int_equal(load_score(s, "a"), 2);
    assert_backups(s, "a", "bak=1");
}

static void a_save_that_the_disk_does_not_confirm_says_so(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 1);
    start_spying(s);
    fail_next("sync_folder", SVK_ERROR_OTHER, 1);
    assert_status(try_save(s, "a", 2), SAVEKIT_UNCONFIRMED, &s->result);
    assert_int_equal(load_score(s, "a"), 2);
    fail_next("sync_folder", SVK_ERROR_UNSUPPORTED, 1);
    save_scores(s, "a", 3, 3);
}

static void a_held_file_is_retried_for_two_seconds(void **state) {
    scene *s = *state;
    start_spying(s);
    fail_next("rename", SVK_ERROR_HELD, 20);
    save_scores(s, "a", 1, 1);
    /* The longer tick is that of Windows. */
    for (spy.tick = 1; spy.tick <= 16; spy.tick += 15) {
        spy.slept = 0;
        fail_next("rename", SVK_ERROR_HELD, UINT32_MAX);
        assert_status(try_save(s, "a", 2), SAVEKIT_BUSY, &s->result);
        assert_in_range(spy.slept, 2000, 2016);
    }
    assert_int_equal(load_score(s, "a"), 1);
}

static void the_system_says_how_long_it_slept(void **state) {
    (void)state;
    svk_files files = svk_system_files();
    /* Wide enough for a busy machine and a coarse timer, but not for another unit. */
    assert_in_range(files.sleep(&files, 100), 50000, 90000000);
}

static void an_unreadable_save_is_neither_empty_nor_lost(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 1);
    start_spying(s);
    fail_next("read", SVK_ERROR_OTHER, UINT32_MAX);
    assert_load_fails(s, "a", SAVEKIT_IO);
    assert_status(try_save(s, "a", 0), SAVEKIT_IO, &s->result);
    spy.failures = 0;
    save_scores(s, "a", 10, 12);
    assert_backups(s, "a", "bak=11 replaced=1");
}

static void a_lock_stops_other_writers_of_that_slot_only(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 1);
    start_spying(s);
    char *path = must_format("%s/a.lock", s->folder);
    svk_handle lock;
    assert_int_equal(spy.real.lock(&spy.real, path, &lock).kind, SVK_ERROR_NONE);
    put_text(s, "a.savekit1.tmp", "being written");

    assert_status(try_save(s, "a", 2), SAVEKIT_BUSY, &s->result);
    assert_int_equal(savekit_delete(s->kit, "a", NULL), SAVEKIT_BUSY);
    assert_int_equal(savekit_rename(s->kit, "a", "c", NULL), SAVEKIT_BUSY);
    assert_int_equal(load_score(s, "a"), 1);
    save_scores(s, "b", 1, 1);
    assert_non_null(save_file(s, "a"));
    assert_files(s, "a# a.savekit1.tmp b#");

    spy.real.unlock(&spy.real, path, lock, false);
    free(path);
    save_scores(s, "a", 2, 2);
}

static void a_slot_whose_first_save_is_under_way_is_busy_not_empty(void **state) {
    scene *s = *state;
    put_text(s, "a.lock", "");
    start_spying(s);
    assert_load_fails(s, "a", SAVEKIT_EMPTY);
    fail_next("lock", SVK_ERROR_HELD, UINT32_MAX);
    assert_load_fails(s, "a", SAVEKIT_BUSY);
}

static svk_error list_locks_only(const svk_files *files, const char *path, svk_name_visitor *visit,
                                 void *context) {
    (void)files;
    (void)path;
    (void)visit("a.lock", context);
    return (svk_error){0};
}

/* A folder's listing need not show a name that is replaced while it runs. */
static void a_slot_that_the_folders_listing_misses_is_found_by_its_lock(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 1);
    file_table(s)->list = list_locks_only;
    assert_slots(s, "a");

    /* It may be the game's own, and held for as long as that runs. */
    discard(s, "a#");
    start_spying(s);
    fail_next("lock", SVK_ERROR_HELD, UINT32_MAX);
    assert_slots(s, "");
    assert_int_equal(spy.slept, 0);
}

static svk_error spy_open(const svk_files *files, const char *path, svk_handle *file,
                          svk_file_info *info) {
    return SPY_ON(open, path, file, info);
}

static void a_file_that_moves_during_a_search_is_looked_for_again(void **state) {
    scene *s = *state;
    s->config.backups = 2;
    restart(s);
    save_scores(s, "a", 1, 3);
    start_spying(s);
    file_table(s)->open = spy_open;
    fail_next("open", SVK_ERROR_MISSING, 1);
    assert_slots(s, "a");
    fail_next("open", SVK_ERROR_MISSING, 1);
    assert_int_equal(backup_score(s, "a", NULL), 2);
    fail_next("open", SVK_ERROR_MISSING, 1);
    assert_int_equal(backup_score(s, "a", "a#.bak2"), 1);
}

static unsigned oldest_kept_opens;

static svk_error open_oldest_kept_once(const svk_files *files, const char *path, svk_handle *file,
                                       svk_file_info *info) {
    if (strstr(path, ".replaced3") && ++oldest_kept_opens > 1) {
        return (svk_error){SVK_ERROR_OTHER, 0};
    }
    return spy.real.open(files, path, file, info);
}

/* The longest is read again only to see whether it can stand in for the shorter save beside it. */
static void the_longest_kept_file_stays_when_it_cannot_be_verified(void **state) {
    scene *s = *state;
    play(s, "early", 1, 1);
    play(s, "a", 2, 9);
    resume(s, "early");
    play(s, "a", 11, 11);
    new_game(s);
    play(s, "a", 21, 23);
    new_game(s);
    save_scores(s, "a", 31, 35); /* Larger, so that no kept file is compared with it. */
    assert_int_equal(backup_score(s, "a", "a#.replaced3"), 9);
    start_spying(s);
    oldest_kept_opens = 0;
    file_table(s)->open = open_oldest_kept_once;
    new_game(s);
    play(s, "a", 41, 41);
    assert_int_equal(oldest_kept_opens, 2);
    assert_true(has_score(s, "a", 9));
}

static void without_locks_no_temporary_file_is_shared(void **state) {
    scene *s = *state;
    put_text(s, "a.savekit1.tmp", "being written");
    start_spying(s);
    fail_next("lock", SVK_ERROR_UNSUPPORTED, UINT32_MAX);
    save_scores(s, "a", 1, 1);
    assert_non_null(save_file(s, "a"));
    assert_files(s, "a# a.savekit1.tmp");
}

static svk_error_kind store_answer;

static svk_error ask_store(const svk_files *files) {
    (void)files;
    return (svk_error){store_answer, 0};
}

static uint32_t start_storing(const svk_files *files) {
    (void)ask_store(files);
    return 7;
}

static svk_error ask_ticket(const svk_files *files, uint32_t ticket) {
    assert_int_equal(ticket, 7);
    return ask_store(files);
}

static void an_asynchronous_store_confirms_later(void **state) {
    scene *s = *state;
    svk_files *files = file_table(s);
    files->ready = ask_store;
    store_answer = SVK_ERROR_HELD;
    assert_load_fails(s, "a", SAVEKIT_BUSY);
    assert_int_equal(try_save(s, "a", 1), SAVEKIT_BUSY);

    files->ready = NULL;
    files->persist = start_storing;
    files->persisted = ask_ticket;
    assert_status(try_save(s, "a", 1), SAVEKIT_PENDING, &s->result);
    assert_int_equal(try_save_background(s, "b", 2), SAVEKIT_PENDING);
    assert_int_equal(try_save(s, "b", -1), SAVEKIT_INVALID);
    assert_int_equal(savekit_wait(s->kit, NULL), SAVEKIT_PENDING);
    assert_true(savekit_saving(s->kit, NULL));
    assert_false(savekit_poll(s->kit, NULL));

    store_answer = SVK_ERROR_NONE;
    assert_true(savekit_poll(s->kit, &s->result));
    assert_string_equal(s->result.slot, "a");
    assert_ok(savekit_wait(s->kit, &s->result), &s->result);
    assert_string_equal(s->result.slot, "b");

    store_answer = SVK_ERROR_FULL;
    assert_int_equal(savekit_delete(s->kit, "a", NULL), SAVEKIT_PENDING);
    assert_status(savekit_wait(s->kit, &s->result), SAVEKIT_NO_SPACE, &s->result);
    assert_contains(s->result.message, "full");

    store_answer = SVK_ERROR_HELD;
    assert_int_equal(try_save(s, "a", 1), SAVEKIT_PENDING);
    assert_int_equal(savekit_close(s->kit), SAVEKIT_UNCONFIRMED);
    s->kit = NULL;
}

static void a_folder_in_the_way_is_an_error(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 1);
    char *path = must_format("%s/%s", s->folder, named(s, "b#"));
    assert_true(system_make_folder(path));
    free(path);
    assert_load_fails(s, "b", SAVEKIT_IO);
    assert_int_equal(try_save(s, "b", 1), SAVEKIT_IO);
    savekit_entries list;
    assert_ok(savekit_list(s->kit, &list, &s->result), &s->result);
    assert_int_equal(list.count, 2);
    assert_int_equal(list.entries[1].status, SAVEKIT_IO);
    savekit_free(s->kit, list.entries);
}

static void a_kit_without_a_game_judges_no_version(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 2);
    savekit *kit = svk_schemaless_open(s->folder, &s->result);
    savekit_entries list;
    assert_ok(savekit_list(kit, &list, &s->result), &s->result);
    assert_int_equal(list.entries[0].status, SAVEKIT_OK);
    assert_int_equal(list.entries[0].version, 2);
    savekit_free(kit, list.entries);
    assert_ok(savekit_restore(kit, "a", NULL, &s->result), &s->result);
    (void)savekit_close(kit);
    assert_int_equal(load_score(s, "a"), 1);
}

static bool write_unless_bad(void *text, const svk_stamp *stamp, svk_sink *sink,
                             savekit_result *result) {
    assert_null(stamp);
    return sink->write(sink, text, strlen(text), result) &&
           (strcmp(text, "bad") != 0 || savekit_fail(result, "bad"));
}

static void any_path_can_be_written_atomically(void **state) {
    scene *s = *state;
    put_text(s, "out.txt", "old");
    char *path = must_format("%s/out.txt", s->folder);
    assert_true(svk_write_path(path, NULL, (svk_content){write_unless_bad, "new"}, &s->result));
    assert_false(svk_write_path(path, NULL, (svk_content){write_unless_bad, "bad"}, &s->result));
    assert_files(s, "out.txt");

    svk_path_reader file;
    char text[4] = "";
    assert_true(svk_path_open(&file, path, &s->result));
    assert_true(file.reader.source.read(&file.reader.source, 0, text, 3, &s->result));
    svk_path_close(&file);
    assert_string_equal(text, "new");
    free(path);
}

int run_file_table_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_save_makes_few_calls_in_a_safe_order),
        cmocka_unit_test(a_save_does_not_read_the_file_that_the_kit_loaded_again),
        cmocka_unit_test(the_menu_reads_little_of_a_large_save),
        cmocka_unit_test(a_failed_save_rotates_nothing),
        cmocka_unit_test(a_save_that_the_disk_does_not_confirm_says_so),
        cmocka_unit_test(a_held_file_is_retried_for_two_seconds),
        cmocka_unit_test(the_system_says_how_long_it_slept),
        cmocka_unit_test(an_unreadable_save_is_neither_empty_nor_lost),
        cmocka_unit_test(a_lock_stops_other_writers_of_that_slot_only),
        cmocka_unit_test(a_slot_whose_first_save_is_under_way_is_busy_not_empty),
        cmocka_unit_test(a_slot_that_the_folders_listing_misses_is_found_by_its_lock),
        cmocka_unit_test(a_file_that_moves_during_a_search_is_looked_for_again),
        cmocka_unit_test(the_longest_kept_file_stays_when_it_cannot_be_verified),
        cmocka_unit_test(without_locks_no_temporary_file_is_shared),
        cmocka_unit_test(an_asynchronous_store_confirms_later),
        cmocka_unit_test(a_folder_in_the_way_is_an_error),
        cmocka_unit_test(a_kit_without_a_game_judges_no_version),
        cmocka_unit_test(any_path_can_be_written_atomically),
    };
    return SCENE_RUN(tests, GROUND_FILES, GROUND_FILES);
}
