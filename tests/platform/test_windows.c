/* What only Windows does: files that another process holds, and its own forms of path. */
#include "platform/counter.h"
#include "support/files.h"

#include <windows.h>

typedef struct {
    wchar_t text[1024];
} wide_path;

static wide_path counter_path(const char *folder) {
    wide_path wide;
    char *path = must_format("%s/%s", folder, COUNTER_FILE);
    assert_true(MultiByteToWideChar(CP_UTF8, 0, path, -1, wide.text, ARRAYSIZE(wide.text)));
    free(path);
    return wide;
}

/* As a virus scanner or a sync client would. Windows applies sharing by handle, not by process. */
static HANDLE hold_counter(const char *folder, DWORD sharing) {
    wide_path path = counter_path(folder);
    HANDLE file = CreateFileW(path.text, GENERIC_READ, sharing, NULL, OPEN_EXISTING, 0, NULL);
    assert_true(file != INVALID_HANDLE_VALUE);
    return file;
}

static DWORD WINAPI let_go_soon(void *file) {
    Sleep(200);
    return !CloseHandle(file);
}

static void a_file_held_for_a_moment_is_waited_for(void **state) {
    savekit *kit = counter_open(*state);
    must_save_counter(kit, 1);
    const DWORD sharings[] = {0, FILE_SHARE_READ, FILE_SHARE_READ | FILE_SHARE_DELETE};
    for (int i = 0; i < (int)ARRAYSIZE(sharings); i++) {
        HANDLE scanner =
            CreateThread(NULL, 0, let_go_soon, hold_counter(*state, sharings[i]), 0, NULL);
        must_save_counter(kit, 2 + i);
        assert_int_equal(WaitForSingleObject(scanner, INFINITE), WAIT_OBJECT_0);
        CloseHandle(scanner);
        assert_int_equal(must_load_counter(kit), 2 + i);
    }
    savekit_close(kit);
}

static void a_file_held_for_good_is_busy_and_unharmed(void **state) {
    savekit *kit = counter_open(*state);
    savekit_result result;
    must_save_counter(kit, 1);
    must_save_counter(kit, 2);

    HANDLE held = hold_counter(*state, FILE_SHARE_READ);
    assert_status(counter_save(kit, 3, &result), SAVEKIT_BUSY, &result);
    assert_int_equal(must_load_counter(kit), 2);
    CloseHandle(held);
    savekit_bytes backup = read_file(*state, COUNTER_FILE ".bak");
    assert_non_null(backup.data);
    assert_contains(backup.data, "\"value\": 1");
    free(backup.data);

    held = hold_counter(*state, 0);
    int value = -1;
    assert_status(counter_load(kit, &value, &result), SAVEKIT_BUSY, &result);
    assert_int_equal(value, -1);
    CloseHandle(held);

    must_save_counter(kit, 4);
    assert_int_equal(must_load_counter(kit), 4);
    savekit_close(kit);
}

static void backslashes_and_the_long_form_name_the_same_folder(void **state) {
    char *plain = must_format("%s/game/saves", (char *)*state);
    char *prefixed = must_format("\\\\?\\%s", plain);
    for (char *slash = prefixed; (slash = strchr(slash, '/')) != NULL;) {
        *slash = '\\';
    }
    const char *const spellings[] = {prefixed, prefixed + strlen("\\\\?\\"), plain};
    for (int i = 0; i < (int)ARRAYSIZE(spellings); i++) {
        savekit *kit = counter_open(spellings[i]);
        if (i > 0) {
            assert_int_equal(must_load_counter(kit), i - 1);
        }
        must_save_counter(kit, i);
        savekit_close(kit);
    }
    free(prefixed);
    free(plain);
}

static void a_folder_that_is_not_utf8_is_refused(void **state) {
    char *folder = must_format("%s/Zo\xEB", (char *)*state);
    savekit *kit = counter_open(folder);
    savekit_result result;
    assert_status(counter_save(kit, 1, &result), SAVEKIT_IO, &result);
    assert_contains(result.message, "Windows error 1113");
    savekit_close(kit);
    free(folder);
}

static void the_user_folder_is_in_saved_games(void **state) {
    (void)state;
    char path[512];
    savekit_result result;
    assert_ok(savekit_user_folder("Coins", path, sizeof path, &result), &result);
    assert_contains(path, "\\Saved Games");
    assert_contains(path, "Coins");
    assert_int_not_equal(savekit_user_folder("Coins", path, 8, &result), SAVEKIT_OK);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, folder_setup, folder_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_file_held_for_a_moment_is_waited_for),
        IN_FOLDER(a_file_held_for_good_is_busy_and_unharmed),
        IN_FOLDER(backslashes_and_the_long_form_name_the_same_folder),
        IN_FOLDER(a_folder_that_is_not_utf8_is_refused),
        cmocka_unit_test(the_user_folder_is_in_saved_games),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
