/* Folders and clocks as every platform must handle them. */
#include "platform/counter.h"
#include "support/files.h"

#include <time.h>

/* Saves twice, so that there is a backup, then finds the slot again by each route. */
static void use_folder(const char *folder) {
    savekit *kit = counter_open(folder);
    must_save_counter(kit, 1);
    must_save_counter(kit, 2);
    savekit_close(kit);

    kit = counter_open(folder);
    assert_int_equal(must_load_counter(kit), 2);
    savekit_result result;
    savekit_entries list;
    assert_ok(savekit_list(kit, &list, &result), &result);
    assert_int_equal(list.count, 1);
    assert_string_equal(list.entries[0].slot, COUNTER_SLOT);
    savekit_free(kit, list.entries);
    savekit_close(kit);

    savekit_bytes backup = read_file(folder, COUNTER_FILE ".bak");
    assert_non_null(backup.data);
    assert_contains(backup.data, "\"value\": 1");
    free(backup.data);
}

/* Latin, Japanese, and a character that UTF-16 needs a pair for: no code page has them all. */
static void a_user_name_need_not_be_ascii(void **state) {
    char *folder = must_format("%s/Zo\xC3\xAB \xE3\x82\xBB\xE3\x83\xBC\xE3\x83\x96 "
                               "\xF0\x9F\x8E\xAE/saves",
                               (char *)*state);
    use_folder(folder);
    free(folder);
}

static void a_folder_may_be_past_260_characters(void **state) {
    char name[101] = "";
    memset(name, 'x', sizeof name - 1);
    char *folder = must_format("%s/%s/%s/%s", (char *)*state, name, name, name);
    use_folder(folder);
    free(folder);
}

static void a_folder_may_have_dots_and_spare_separators(void **state) {
    char *folder = must_format("%s/./game//saves/", (char *)*state);
    use_folder(folder);
    free(folder);
}

static void a_name_too_long_for_the_system_is_an_error(void **state) {
    char *folder = must_format("%s/%0300d", (char *)*state, 0);
    savekit *kit = counter_open(folder);
    savekit_result result;
    assert_status(counter_save(kit, 1, &result), SAVEKIT_IO, &result);
    savekit_close(kit);
    free(folder);
}

static void a_save_is_dated_from_1970(void **state) {
    savekit *kit = counter_open(*state);
    savekit_result result;
    int value = 0;
    must_save_counter(kit, 1);
    assert_ok(counter_load(kit, &value, &result), &result);
    assert_in_range(result.saved_at / 1000, time(NULL) - 600, time(NULL) + 600);
    savekit_close(kit);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, folder_setup, folder_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_user_name_need_not_be_ascii),
        IN_FOLDER(a_folder_may_be_past_260_characters),
        IN_FOLDER(a_folder_may_have_dots_and_spare_separators),
        IN_FOLDER(a_name_too_long_for_the_system_is_an_error),
        IN_FOLDER(a_save_is_dated_from_1970),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
