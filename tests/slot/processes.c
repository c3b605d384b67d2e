/* What takes a second process, or the environment. */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif

#include "kit/kit.h"
#include "slot/internal.h"
#include "slot/scene.h"

#if defined(_WIN32) || defined(__EMSCRIPTEN__)

int run_process_tests(void) {
    return 0;
}

#else

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define HAMMER_BLOWS 100

/* Returns how many saves landed, or -1 after any bad load or unexpected status. */
static int hammer(scene *s, int first_score) {
    int landed = 0;
    for (int i = 0; i < HAMMER_BLOWS; i++) {
        savekit_status status = try_save(s, "a", first_score + i);
        landed += status == SAVEKIT_OK;
        for (int look = 0; look < 3; look++) {
            if ((status != SAVEKIT_OK && status != SAVEKIT_BUSY) ||
                (load_score(s, "a") < 0 && s->result.status != SAVEKIT_BUSY) || s->result.edited) {
                print_error("%s\n", s->result.message);
                return -1;
            }
        }
    }
    return landed;
}

static pid_t fork_quietly(void) {
    (void)fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        /* A failed assertion must end the child, not move it on to the next test. */
        (void)setenv("CMOCKA_TEST_ABORT", "1", 1);
    }
    return child;
}

/* Each save takes the next generation, so two that interleaved would show as one missing. */
static void hammer_from_two_processes(scene *s, bool mixed_formats) {
    save_scores(s, "a", 0, 0);
    pid_t child = fork_quietly();
    if (child == 0) {
        if (mixed_formats) {
            switch_format(s);
        }
        _exit(hammer(s, 1000) & 0xFF);
    }
    int landed = hammer(s, 2000);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_in_range(WEXITSTATUS(status), 1, HAMMER_BLOWS);
    assert_in_range(landed, 1, HAMMER_BLOWS);

    assert_true(load_score(s, "a") >= 1000);
    assert_int_equal(
        svk_history_of(&s->kit->histories, "a", &s->result)->seen.header.stamp.generation,
        1 + landed + WEXITSTATUS(status));
}

static void two_processes_share_a_slot(void **state) {
    hammer_from_two_processes(*state, false);
}

static void two_processes_share_a_slot_in_different_formats(void **state) {
    hammer_from_two_processes(*state, true);
}

/* One process saves, restores and changes format, while this one looks. */
static void nothing_is_missing_while_another_process_saves(void **state) {
    scene *s = *state;
    s->echoes = 3;
    save_scores(s, "a", 1, 2);
    pid_t child = fork_quietly();
    if (child == 0) {
        for (int i = 0; i < HAMMER_BLOWS; i++) {
            if (i % 3 == 0) {
                switch_format(s);
            }
            (void)load_score(s, "a");
            (void)try_save(s, "a", i);
            (void)savekit_restore(s->kit, "a", NULL, NULL);
        }
        _exit(0);
    }
    size_t misses = 0;
    while (waitpid(child, NULL, WNOHANG) == 0) {
        savekit_entries list;
        misses += backup_score(s, "a", NULL) < 0 && s->result.status != SAVEKIT_BUSY;
        misses += savekit_exists(s->kit, "a", NULL) == SAVEKIT_EMPTY;
        misses += savekit_list(s->kit, &list, NULL) == SAVEKIT_OK && list.count != 1;
        savekit_free(s->kit, list.entries);
        misses += savekit_list_backups(s->kit, "a", &list, NULL) == SAVEKIT_OK && list.count == 0;
        savekit_free(s->kit, list.entries);
    }
    assert_int_equal(misses, 0);
}

static svk_error die_in_rename(const svk_files *files, const char *from, const char *to) {
    (void)files;
    (void)from;
    (void)to;
    return (svk_error){SVK_ERROR_OTHER, raise(SIGKILL)};
}

static void the_lock_dies_with_its_process(void **state) {
    scene *s = *state;
    save_scores(s, "a", 1, 2);
    pid_t child = fork_quietly();
    if (child == 0) {
        file_table(s)->rename = die_in_rename;
        _exit((int)try_save(s, "a", 3));
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_files(s, "a# a#.bak a#.bak0 a.savekit1.tmp");
    assert_int_equal(load_score(s, "a"), 2);
    save_scores(s, "a", 4, 4);
    assert_files(s, "a# a#.bak");
    assert_backups(s, "a", "bak=2");
}

/* In a child, which may change its environment. */
static void check_user_folders(void) {
    char path[64];
    assert_int_equal(setenv("HOME", "/home/zoe/", 1), 0);
    assert_int_equal(setenv("XDG_DATA_HOME", "not/absolute", 1), 0);
    assert_int_equal(savekit_user_folder("Coins", path, sizeof path, NULL), SAVEKIT_OK);
#ifdef __APPLE__
    assert_string_equal(path, "/home/zoe/Library/Application Support/Coins");
#else
    assert_string_equal(path, "/home/zoe/.local/share/Coins");
    assert_int_equal(setenv("XDG_DATA_HOME", "/data", 1), 0);
    assert_int_equal(savekit_user_folder("Coins", path, 12, NULL), SAVEKIT_OK);
    assert_string_equal(path, "/data/Coins");
#endif
    for (size_t capacity = 0; capacity < 12; capacity++) {
        assert_int_equal(savekit_user_folder("Coins", path, capacity, NULL), SAVEKIT_MISUSE);
    }
    assert_string_equal(path, "");
    assert_int_equal(savekit_user_folder("../Coins", path, sizeof path, NULL), SAVEKIT_MISUSE);
    assert_int_equal(setenv("HOME", "/", 1) | unsetenv("XDG_DATA_HOME"), 0);
    assert_int_equal(savekit_user_folder("Coins", path, sizeof path, NULL), SAVEKIT_OK);
    assert_true(path[0] == '/' && path[1] != '/');
    assert_int_equal(setenv("HOME", "not/absolute", 1), 0);
    assert_int_equal(savekit_user_folder("Coins", path, sizeof path, NULL), SAVEKIT_IO);
    assert_int_equal(unsetenv("HOME"), 0);
    assert_int_equal(savekit_user_folder("Coins", path, sizeof path, NULL), SAVEKIT_IO);
}

static void the_user_folder_follows_the_platform(void **state) {
    (void)state;
    pid_t child = fork_quietly();
    if (child == 0) {
        check_user_folders();
        exit(0); /* Unlike _exit, this writes coverage. */
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int run_process_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_processes_share_a_slot),
        cmocka_unit_test(two_processes_share_a_slot_in_different_formats),
        cmocka_unit_test(nothing_is_missing_while_another_process_saves),
        cmocka_unit_test(the_lock_dies_with_its_process),
        cmocka_unit_test(the_user_folder_follows_the_platform),
    };
    return SCENE_RUN(tests, GROUND_FILES, GROUND_FILES);
}

#endif
