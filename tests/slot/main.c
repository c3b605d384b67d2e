#include "slot/scene.h"

int main(int count, char **arguments) {
    if (count > 1) {
        cmocka_set_test_filter(arguments[1]);
    }
    int failures = run_saving_tests();
    failures += run_keeping_tests();
    failures += run_playthrough_tests();
    failures += run_state_tests();
    failures += run_recovery_tests();
    failures += run_order_tests();
    failures += run_history_tests();
    failures += run_frozen_folder_tests();
    failures += run_attribute_tests();
    failures += run_menu_tests();
    failures += run_two_copy_tests();
    failures += run_file_table_tests();
    failures += run_argument_tests();
    failures += run_process_tests();
    return failures != 0;
}
