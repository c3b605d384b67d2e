#include "core/suites.h"
int run_typed_step_tests(void) {
    return 0;
}
