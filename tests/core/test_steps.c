#include "core/suites.h"
int run_step_tests(void) {
    return 0;
}
