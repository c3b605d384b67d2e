#include "support/checks.h"

void check_status(savekit_status returned, savekit_status expected, const savekit_result *result,
                  const char *file, int line) {
    if (returned != expected || result->status != expected) {
        print_error("expected %s, but the call gave %s and its result %s: %s\n",
                    savekit_status_name(expected), savekit_status_name(returned),
                    savekit_status_name(result->status), result->message);
        _fail(file, line);
    }
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (!text || !strstr(text, part)) {
        print_error("expected <%s> within <%s>\n", part, text ? text : "NULL");
        _fail(file, line);
    }
}

savekit *must_open(const savekit_config *config) {
    savekit_result result;
    savekit *kit = savekit_open(config, &result);
    assert_ok(result.status, &result);
    assert_non_null(kit);
    return kit;
}
