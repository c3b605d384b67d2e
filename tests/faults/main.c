/* The tests on the simulated machine. An argument is a pattern for the names of those to run. */
#include "faults/scenarios.h"

int main(int count, char **arguments) {
    if (count > 1) {
        cmocka_set_test_filter(arguments[1]);
    }
    return (run_fault_sweeps() + run_power_cuts() + run_disk_rules() + run_data_rules() +
            run_dungeon_sweeps()) != 0;
}
