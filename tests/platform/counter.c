#include "platform/counter.h"

typedef struct {
    int value;
} Counter;

/* clang-format off */
SAVEKIT_STRUCT(Counter)
    SAVEKIT_FIELD(value),
SAVEKIT_END
/* clang-format on */

savekit *counter_open(const char *folder) {
    savekit_config config = SAVEKIT_CONFIG(Counter, 1, folder);
    return must_open(&config);
}

savekit_status counter_save(savekit *kit, int value, savekit_result *result) {
    Counter counter = {value};
    return savekit_save(kit, COUNTER_SLOT, SAVEKIT_FROM(Counter, &counter), result);
}

savekit_status counter_load(savekit *kit, int *value, savekit_result *result) {
    Counter counter = {*value};
    savekit_load(kit, COUNTER_SLOT, SAVEKIT_INTO(Counter, &counter), result);
    *value = counter.value;
    return result->status;
}

void must_save_counter(savekit *kit, int value) {
    savekit_result result;
    assert_ok(counter_save(kit, value, &result), &result);
}

int must_load_counter(savekit *kit) {
    savekit_result result;
    int value = 0;
    assert_ok(counter_load(kit, &value, &result), &result);
    return value;
}
