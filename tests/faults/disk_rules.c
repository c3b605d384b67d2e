/* Ways in which shipped games have lost saves on the disk, each as the rule that prevents it. */
#include "faults/scenarios.h"
#include "support/random.h"
#include "text/printer.h"

#include <errno.h>
#include <zstd.h>

static int start_in(void **state, savekit_format format) {
    *state = must_allocate(1, sizeof(session));
    session_start(*state, (setting){GROUND_FILES, format}, NULL);
    return 0;
}

static int start_in_json(void **state) {
    return start_in(state, SAVEKIT_JSON);
}

static int start_in_binary(void **state) {
    return start_in(state, SAVEKIT_BINARY);
}

static int finish(void **state) {
    disk_free(session_end(*state));
    free(*state);
    return 0;
}

static outcome save(session *s, int score) {
    return game_save(s->kit, "a", score, s->length, &s->result);
}

static outcome load(session *s) {
    return game_load(s->kit, "a", &s->result);
}

static outcome load_file(session *s, const char *suffix) {
    return game_load_backup(s->kit, "a", session_file(s, suffix).text, &s->result);
}

/* The number of the first such call from `from` on. */
static size_t find_call(const char *name, size_t from) {
    while (from < machine.call_count && strcmp(machine.calls[from].name, name) != 0) {
        from++;
    }
    assert_true(from < machine.call_count);
    return from;
}

/* Leaves 2 in the slot and 1 behind it, and the calls of the second save on record. */
static void save_twice(session *s) {
    session_save(s, "a", 1, 1);
    machine.call_count = 0;
    session_save(s, "a", 2, 2);
}

static void strike(const fault_kind *fault, size_t number) {
    machine.call_count = 0;
    machine.fault = fault;
    machine.fault_at = number;
}

static void the_new_file_is_synced_before_the_old_is_touched(void **state) {
    save_twice(*state);
    size_t synced = find_call("sync", find_call("write", 0));
    assert_true(synced < find_call("link", 0));
    assert_true(synced < find_call("rename", 0));
}

static void a_save_syncs_then_renames_then_syncs_the_folder(void **state) {
    session *s = *state;
    save_twice(s);
    assert_true(find_call("sync", 0) < find_call("rename", 0));
    assert_true(find_call("rename", 0) < find_call("sync_folder", 0));
    assert_false(disk_file(machine.disk, session_file(s, "").text)->unsynced);
    assert_int_equal(machine.disk->pending_count, 0);
}

static void a_full_disk_is_reported_and_rotates_nothing(void **state) {
    session *s = *state;
    static const fault_kind full = {"full", 0, ENOSPC, false, 0};
    save_twice(s);
    const size_t calls[] = {find_call("write", 0), find_call("sync", 0),
                            find_call("close", find_call("sync", 0))};
    uint64_t before = disk_fingerprint(machine.disk);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        strike(&full, calls[i]);
        assert_int_equal(save(s, 3), FAILED(NO_SPACE));
        assert_contains(s->result.message, "No space left");
        assert_int_equal(disk_fingerprint(machine.disk), before);
    }
}

static void a_held_file_is_busy_not_damaged_and_never_deleted_first(void **state) {
    session *s = *state;
    static const fault_kind held = {"held", 0, EBUSY, false, 0};
    static const fault_kind held_for_good = {"held", 0, EBUSY, true, 0};
    save_twice(s);
    size_t rename = find_call("rename", 0);
    strike(&held, rename);
    assert_int_equal(save(s, 3), DONE);
    strike(&held_for_good, rename);
    assert_int_equal(save(s, 4), FAILED(BUSY));
    assert_int_equal(load(s), FAILED(BUSY));
    machine.fault = NULL;
    assert_int_equal(load(s), 3);
}

static void unreadable_is_not_empty(void **state) {
    session *s = *state;
    static const fault_kind denied = {"denied", 0, EACCES, true, 0};
    session_save(s, "a", 7, 7);
    strike(&denied, 0);
    assert_int_equal(load(s), FAILED(IO));
    assert_int_equal(savekit_exists(s->kit, "a", NULL), SAVEKIT_IO);
    machine.fault = NULL;
    /* The game starts afresh all the same. */
    session_save(s, "a", 1, 5);
    assert_int_equal(load_file(s, ".replaced"), 7);
}

static void a_file_that_changed_behind_the_game_is_kept(void **state) {
    session *s = *state;
    session_save(s, "a", 30, 30);
    disk_node cloud = *disk_file(machine.disk, session_file(s, "").text);
    session_reopen(s);
    session_save(s, "a", 1, 3);
    disk_put(machine.disk, session_file(s, "").text, cloud.data, cloud.size);
    session_save(s, "a", 4, 9);
    assert_int_equal(load_file(s, ".replaced"), 30);
}

static void too_new_also_blocks_the_write(void **state) {
    session *s = *state;
    s->config.version++;
    session_reopen(s);
    session_save(s, "a", 7, 7);
    uint64_t before = disk_fingerprint(machine.disk);
    s->config.version--;
    session_reopen(s);
    assert_int_equal(save(s, 1), FAILED(TOO_NEW));
    assert_int_equal(load(s), FAILED(TOO_NEW));
    assert_int_equal(save(s, 1), FAILED(TOO_NEW));
    assert_int_equal(disk_fingerprint(machine.disk), before);
}

static void only_verified_files_become_backups(void **state) {
    session *s = *state;
    s->config.backups = 1;
    s->config.uncompressed = true;
    s->length = 3000;
    session_reopen(s);
    save_twice(s);
    session_flip_bit(s, "");
    session_save(s, "a", 3, 3);
    assert_int_equal(load_file(s, ".bak"), 1);
}

static void a_flipped_bit_is_never_loaded_unreported(void **state) {
    session *s = *state;
    s->config.uncompressed = true;
    s->length = 3000;
    session_reopen(s);
    save_twice(s);
    session_flip_bit(s, "");
    assert_int_equal(load(s), s->config.format == SAVEKIT_JSON ? GARBLED : FAILED(DAMAGED));
    assert_true(s->config.format == SAVEKIT_JSON ? s->result.edited : s->result.has_backup);
}

static void note_aftermath(const disk *aftermath, void *disks) {
    disk **next = disks;
    while (*next) {
        next++;
    }
    *next = disk_copy(aftermath);
}

static void the_player_and_every_area_have_one_commit_point(void **state) {
    session *s = *state;
    session_save(s, "a", 1, 1);
    machine.recording = true;
    session_save(s, "a", 2, 2);
    static disk *aftermaths[1000];
    for (size_t i = 0; i < machine.moment_count; i++) {
        disk_cut_power(machine.moments[i], note_aftermath, (void *)aftermaths);
        disk_free(machine.moments[i]);
    }
    uint64_t scores = 0;
    for (disk **next = aftermaths; *next; *next++ = NULL) {
        disk_free(session_end(s));
        session_start(s, s->setting, *next);
        outcome score = load(s);
        assert_in_range(score, 1, 2);
        scores |= (uint64_t)score;
        disk_free(*next);
    }
    assert_int_equal(scores, 3);
}

/* The linker sends the library's calls of these two through here. */
static size_t compressions, json_printers;

__typeof__(ZSTD_compress2) __real_ZSTD_compress2;
bool __real_svk_printer_open(svk_printer *printer, const svk_env *env, svk_sink *sink,
                             savekit_result *result);
__typeof__(ZSTD_compress2) __wrap_ZSTD_compress2;
__typeof__(__real_svk_printer_open) __wrap_svk_printer_open;

size_t __wrap_ZSTD_compress2(ZSTD_CCtx *context, void *out, size_t room, const void *in,
                             size_t size) {
    compressions++;
    return __real_ZSTD_compress2(context, out, room, in, size);
}

bool __wrap_svk_printer_open(svk_printer *printer, const svk_env *env, svk_sink *sink,
                             savekit_result *result) {
    json_printers++;
    return __real_svk_printer_open(printer, env, sink, result);
}

typedef struct held_job {
    void (*run)(void *argument);
    void *argument;
} held_job;

static void hold_job(void (*run)(void *argument), void *argument, void *held) {
    *(held_job *)held = (held_job){run, argument};
}

static savekit_status save_in_background_only(savekit *kit, const char *slot, savekit_source state,
                                              savekit_result *result) {
    machine.call_count = compressions = json_printers = 0;
    return savekit_save_background(kit, slot, state, result);
}

static void a_snapshot_needs_no_file_compression_or_json(void **state) {
    session *s = *state;
    held_job job = {0};
    s->config.executor = (savekit_executor){hold_job, &job};
    session_reopen(s);
    assert_int_equal(game_save_by(save_in_background_only, s->kit, "a", 5, 50000, &s->result),
                     FAILED(PENDING));
    size_t on_the_calling_thread = machine.call_count + compressions + json_printers;
    job.run(job.argument);
    assert_int_equal(on_the_calling_thread, 0);
    assert_true(machine.call_count > 0);
    assert_true((s->config.format == SAVEKIT_JSON ? json_printers : compressions) > 0);
    assert_ok(savekit_wait(s->kit, &s->result), &s->result);
    assert_int_equal(load(s), 5);
}

static void each_slot_has_a_status_of_its_own(void **state) {
    session *s = *state;
    session_save(s, "b", 1, 1);
    disk_put(machine.disk, session_file(s, "").text, "", 0);
    savekit_entries list;
    assert_ok(savekit_list(s->kit, &list, &s->result), &s->result);
    assert_int_equal(list.count, 2);
    assert_int_equal(list.entries[0].status, SAVEKIT_OK);
    assert_int_equal(list.entries[1].status, SAVEKIT_DAMAGED);
    savekit_free(s->kit, list.entries);
    assert_int_equal(game_load_summary(s->kit, "a", &s->result), FAILED(DAMAGED));
    assert_int_equal(game_load_summary(s->kit, "b", &s->result), 1);
}

static void a_file_system_may_lack_links_locks_and_folder_syncs(void **state) {
    session *s = *state;
    const int answers[][3] = {{EPERM, ENOLCK, EINVAL},
                              {EACCES, ENOSYS, ENOTSUP},
                              {EMLINK, ENOTSUP, ENOSYS},
                              {EXDEV, EINVAL, 0},
                              {ENOSYS, 0, 0}};
    session_save(s, "a", 1, 1);
    for (int i = 0; i < (int)COUNT_OF(answers); i++) {
        machine.link_error = answers[i][0];
        machine.lock_error = answers[i][1];
        machine.folder_error = answers[i][2];
        session_save(s, "a", i + 2, i + 2);
        assert_int_equal(load_file(s, ".bak"), i + 1);
        assert_int_equal(load(s), i + 2);
        disk_settle(machine.disk);
    }
}

static void a_sandbox_may_forbid_opening_the_folder(void **state) {
    session *s = *state;
    static const fault_kind forbidden = {"forbidden", 0, EPERM, false, 0};
    session_save(s, "a", 8, 8);
    save_twice(s);
    strike(&forbidden, find_call("sync_folder", 0) - 1);
    assert_int_equal(save(s, 3), DONE);
    assert_true(machine.disk->pending_count > 0);
}

static void each_error_has_its_status_and_endless_interruptions_end(void **state) {
    session *s = *state;
    const int errors[] = {EDQUOT, EFBIG, ENOMEM, EROFS, EINTR};
    const outcome statuses[] = {FAILED(NO_SPACE), FAILED(NO_SPACE), FAILED(NO_MEMORY), FAILED(IO),
                                FAILED(IO)};
    save_twice(s);
    size_t write = find_call("write", 0);
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        fault_kind fault = {"", CALL_TRANSFERS, errors[i], true, 0};
        strike(&fault, write);
        assert_int_equal(save(s, 3), statuses[i]);
        machine.fault = NULL;
    }
    assert_int_equal(load(s), 2);
}

#define IN_BOTH_FORMATS(test)                                  \
    {#test " (JSON)", test, start_in_json, finish, NULL}, {    \
#test " (binary)", test, start_in_binary, finish, NULL \
    }

int run_disk_rules(void) {
    const struct CMUnitTest tests[] = {
        IN_BOTH_FORMATS(the_new_file_is_synced_before_the_old_is_touched),
        IN_BOTH_FORMATS(a_save_syncs_then_renames_then_syncs_the_folder),
        IN_BOTH_FORMATS(a_full_disk_is_reported_and_rotates_nothing),
        IN_BOTH_FORMATS(a_held_file_is_busy_not_damaged_and_never_deleted_first),
        IN_BOTH_FORMATS(unreadable_is_not_empty),
        IN_BOTH_FORMATS(a_file_that_changed_behind_the_game_is_kept),
        IN_BOTH_FORMATS(too_new_also_blocks_the_write),
        IN_BOTH_FORMATS(only_verified_files_become_backups),
        IN_BOTH_FORMATS(a_flipped_bit_is_never_loaded_unreported),
        IN_BOTH_FORMATS(the_player_and_every_area_have_one_commit_point),
        IN_BOTH_FORMATS(a_snapshot_needs_no_file_compression_or_json),
        IN_BOTH_FORMATS(each_slot_has_a_status_of_its_own),
        IN_BOTH_FORMATS(a_file_system_may_lack_links_locks_and_folder_syncs),
        IN_BOTH_FORMATS(a_sandbox_may_forbid_opening_the_folder),
        IN_BOTH_FORMATS(each_error_has_its_status_and_endless_interruptions_end),
    };
    return cmocka_run_group_tests_name("disk_rules", tests, NULL, NULL);
}
