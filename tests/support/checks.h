/* cmocka, and assertions that show a result's message when they fail. */
#ifndef SUPPORT_CHECKS_H
#define SUPPORT_CHECKS_H

#include "support/allocator.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

SAVEKIT_BEGIN_C_

#include <cmocka.h>

/* The call returned `expected`, and the result that it filled in says the same. */
#define assert_status(call, expected, result) \
    check_status(call, expected, result, __FILE__, __LINE__)
#define assert_ok(call, result) assert_status(call, SAVEKIT_OK, result)

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_status(savekit_status returned, savekit_status expected, const savekit_result *result,
                  const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* savekit_open, failing the test if that fails. */
savekit *must_open(const savekit_config *config);

SAVEKIT_END_C_

#endif
