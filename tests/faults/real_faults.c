/* Faults on real file systems. With a number, it makes that many power cuts and nothing else. */
#define _GNU_SOURCE

#include "faults/playthrough.h"
#include "faults/volume.h"
#include "support/files.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOBODY 65534

#define SKIPPED 77

static uint64_t cuts_on_each;
static bool any_cut;
static savekit_result result;

static savekit *open_in(const char *folder, savekit_format format) {
    savekit_config config = game_config(folder, format);
    savekit *kit = game_open(&config, &result);
    assert_non_null(kit);
    return kit;
}

/* ---- Power cuts and kills ---- */

/* This commits the journal, and with it any rename whose data has not been synced. */
static void sync_another_file(const char *root) {
    char *path = must_format("%s/other", root);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    assert_int_equal(write(file, "x", 1), 1);
    assert_int_equal(fsync(file), 0);
    (void)close(file);
    free(path);
}

/* The save that the last round made when it recovered must have survived this round's cut. */
static void check_and_remove_round(const char *root, uint64_t round) {
    char *top = must_format("%s/%d", root, (int)round);
    char *folder = must_format("%s/saves", top);
    savekit *kit = open_in(folder, SAVEKIT_JSON);
    assert_int_equal(game_load(kit, "a", &result), RECOVERED_SCORE);
    savekit_close(kit);
    assert_true(remove_tree(top));
    free(folder);
    free(top);
}

/* With no volume, the game is only killed. */
static void stop_games(const char *root, const volume *v, uint64_t rounds) {
    random_source random = {1};
    int in_a_call = 0;
    for (uint64_t round = 0; round < rounds; round++) {
        char *folder = must_format("%s/%d/saves", root, (int)round);
        playthrough game = playthrough_start(folder, &random);
        if (v) {
            if (random_one_in(&random, 3)) {
                sync_another_file(root);
            }
            volume_cut_power(v);
        }
        in_a_call += playthrough_kill(&game);
        if (v) {
            volume_restart(v);
        }
        if (round) {
            check_and_remove_round(root, round - 1);
        }
        playthrough_check(&game);
        free(folder);
    }
    print_message("%s: %d, of which %d stopped a call\n", v ? v->type : "kills", (int)rounds,
                  in_a_call);
}

static void cut_power_on(const char *folder, const char *type) {
    volume v = volume_make(folder, type);
    stop_games(v.root, &v, cuts_on_each);
    volume_remove(&v);
    any_cut = true;
}

static void acknowledged_saves_survive_power_cuts_on_ext4(void **state) {
    cut_power_on(*state, "ext4");
}

static void acknowledged_saves_survive_power_cuts_on_xfs(void **state) {
    cut_power_on(*state, "xfs");
}

static void acknowledged_saves_survive_sigkill(void **state) {
    stop_games(*state, NULL, random_seed_count(30));
}

/* ---- A full disk ---- */

static size_t count_files(const char *folder) {
    name_list files = list_folder(folder);
    size_t count = files.count;
    name_list_free(&files);
    return count;
}

/* Frees the disk a page at a time, until the save fits. */
static void save_while_full(const char *folder, savekit_format format) {
    static const char page[4096];
    savekit *kit = open_in(folder, format);
    size_t descriptors = count_files("/proc/self/fd");
    assert_int_equal(game_save(kit, "a", 1, 100000, &result), DONE);
    assert_int_equal(game_save(kit, "a", 2, 100000, &result), DONE);
    char *path = must_format("%s/filler", folder);
    int filler = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    off_t size = 0;
    while (write(filler, page, sizeof page) > 0) {
        size += (off_t)sizeof page;
    }
    size_t files = count_files(folder);
    assert_status(savekit_restore(kit, "a", NULL, &result), SAVEKIT_NO_SPACE, &result);
    assert_int_equal(game_save_by(savekit_save_background, kit, "a", 3, 100000, &result),
                     FAILED(PENDING));
    assert_status(savekit_wait(kit, &result), SAVEKIT_NO_SPACE, &result);
    int refusals = 0;
    for (; game_save(kit, "a", 3, 100000, &result) != DONE; refusals++) {
        assert_status(SAVEKIT_NO_SPACE, SAVEKIT_NO_SPACE, &result);
        assert_int_equal(count_files(folder), files);
        assert_int_equal(game_load(kit, "a", &result), 2);
        assert_int_equal(game_load_backup(kit, "a", NULL, &result), 1);
        size -= (off_t)sizeof page;
        assert_int_equal(ftruncate(filler, size), 0);
    }
    assert_true(refusals > 5);
    assert_int_equal(game_load(kit, "a", &result), 3);
    assert_ok(savekit_delete(kit, "a", &result), &result);
    assert_int_equal(close(filler) | unlink(path), 0);
    assert_int_equal(count_files("/proc/self/fd"), descriptors);
    free(path);
    savekit_close(kit);
}

static void a_full_tmpfs_costs_nothing(void **state) {
    private_mounts_or_skip();
    char *root = must_format("%s/root", (char *)*state);
    assert_int_equal(mkdir(root, 0700), 0);
    assert_int_equal(mount("tmpfs", root, "tmpfs", 0, "size=512k"), 0);
    save_while_full(root, SAVEKIT_JSON);
    save_while_full(root, SAVEKIT_BINARY);
    free(root);
}

/* ---- Permissions, and files that are not files ---- */

static void use_read_only_folder(const char *folder, savekit_format format) {
    savekit *kit = open_in(folder, format);
    assert_int_equal(game_save(kit, "a", 1, 200, &result), DONE);
    assert_int_equal(game_save(kit, "a", 2, 200, &result), DONE);
    assert_int_equal(chmod(folder, 0500), 0);

    assert_int_equal(game_save(kit, "a", 3, 200, &result), FAILED(IO));
    assert_contains(result.message, "Permission denied");
    assert_int_equal(game_save(kit, "b", 3, 200, &result), FAILED(IO));
    assert_int_equal(savekit_restore(kit, "a", NULL, NULL), SAVEKIT_IO);
    assert_int_equal(savekit_copy(kit, "a", "b", NULL), SAVEKIT_IO);
    assert_int_equal(savekit_rename(kit, "a", "b", NULL), SAVEKIT_IO);
    assert_int_equal(savekit_delete(kit, "a", NULL), SAVEKIT_IO);
    assert_int_equal(game_load(kit, "a", &result), 2);
    assert_int_equal(game_load(kit, "b", &result), FAILED(EMPTY));
    assert_int_equal(game_load_backup(kit, "a", NULL, &result), 1);

    assert_int_equal(chmod(folder, 0), 0);
    assert_int_equal(game_load(kit, "a", &result), FAILED(IO));

    /* A sandbox may let a game write in a folder, but not open it to sync it. */
    assert_int_equal(chmod(folder, 0300), 0);
    assert_int_equal(game_save(kit, "a", 4, 200, &result), DONE);
    assert_int_equal(chmod(folder, 0700), 0);

    /* As when another user's run of the game made the lock. */
    char *lock = must_format("%s/a.lock", folder);
    assert_int_equal(chmod(lock, 0400), 0);
    free(lock);
    assert_ok(savekit_delete(kit, "a", &result), &result);
    savekit_close(kit);
}

static void a_read_only_folder_loads_but_does_not_change(void **state) {
    bool root = geteuid() == 0;
    if (root && (chown(*state, NOBODY, NOBODY) != 0 || seteuid(NOBODY) != 0)) {
        print_message("skipped: root cannot become another user here\n");
        skip();
    }
    use_read_only_folder(*state, SAVEKIT_JSON);
    use_read_only_folder(*state, SAVEKIT_BINARY);
}

static int become_oneself_again(void **state) {
    return seteuid(getuid()) | chmod(*state, 0700) | folder_teardown(state);
}

static void a_pipe_in_place_of_a_save_blocks_nothing(void **state) {
    savekit *kit = open_in(*state, SAVEKIT_JSON);
    char *path = must_format("%s/a.json", (char *)*state);
    assert_int_equal(mkfifo(path, 0600), 0);
    free(path);
    assert_int_equal(game_load(kit, "a", &result), FAILED(IO));
    assert_int_equal(game_load_backup(kit, "a", "a.json", &result), FAILED(IO));
    assert_int_equal(game_save(kit, "a", 1, 200, &result), FAILED(IO));
    savekit_close(kit);
}

/* ---- Two games ---- */

/* A validator runs in the middle of a save. */
static bool stop_here(const void *state, void *user, savekit_result *outcome_so_far) {
    (void)state;
    (void)user;
    (void)outcome_so_far;
    return raise(SIGSTOP) == 0;
}

static void an_os_lock_keeps_two_instances_apart(void **state) {
    savekit *kit = open_in(*state, SAVEKIT_JSON);
    assert_int_equal(game_save(kit, "a", 1, 200, &result), DONE);
    pid_t other = fork_child();
    if (other == 0) {
        savekit_config config = game_config(*state, SAVEKIT_JSON);
        config.validate = stop_here;
        _exit(game_save(game_open(&config, &result), "a", 2, 200, &result));
    }
    int status = 0;
    assert_int_equal(waitpid(other, &status, WUNTRACED), other);
    assert_true(WIFSTOPPED(status));
    assert_int_equal(game_save(kit, "a", 3, 200, &result), FAILED(BUSY));
    assert_int_equal(game_load(kit, "a", &result), 1);
    assert_int_equal(kill(other, SIGKILL), 0);
    assert_int_equal(waitpid(other, NULL, 0), other);
    assert_int_equal(game_save(kit, "a", 3, 200, &result), DONE);
    savekit_close(kit);
}

static int unmount_and_remove(void **state) {
    char *root = must_format("%s/root", (char *)*state);
    (void)umount2(root, MNT_DETACH | UMOUNT_NOFOLLOW);
    free(root);
    return folder_teardown(state);
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, folder_setup, unmount_and_remove)

int main(int count, char **arguments) {
    const struct CMUnitTest cuts[] = {
        IN_A_FOLDER(acknowledged_saves_survive_power_cuts_on_ext4),
        IN_A_FOLDER(acknowledged_saves_survive_power_cuts_on_xfs),
    };
    const struct CMUnitTest others[] = {
        IN_A_FOLDER(acknowledged_saves_survive_sigkill),
        IN_A_FOLDER(a_full_tmpfs_costs_nothing),
        cmocka_unit_test_setup_teardown(a_read_only_folder_loads_but_does_not_change, folder_setup,
                                        become_oneself_again),
        IN_A_FOLDER(a_pipe_in_place_of_a_save_blocks_nothing),
        IN_A_FOLDER(an_os_lock_keeps_two_instances_apart),
    };
    if (count == 1) {
        return cmocka_run_group_tests(others, NULL, NULL);
    }
    cuts_on_each = (strtoull(arguments[1], NULL, 10) + 1) / 2;
    if (cuts_on_each == 0 || cmocka_run_group_tests(cuts, NULL, NULL) != 0) {
        return EXIT_FAILURE;
    }
    return any_cut ? EXIT_SUCCESS : SKIPPED;
}
