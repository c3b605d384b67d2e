#include "logbook.h"

typedef struct {
    int descents, returns;
} Logbook;

/* clang-format off */
static SAVEKIT_STRUCT(Logbook)
    SAVEKIT_FIELD(descents, SAVEKIT_RANGE(0, 9999), SAVEKIT_CLAMP),
    SAVEKIT_FIELD(returns, SAVEKIT_RANGE(0, 9999), SAVEKIT_CLAMP),
SAVEKIT_END
/* clang-format on */

static const char area_name[] = "mod.logbook";

bool logbook_install(savekit *kit, savekit_result *result) {
    savekit_config config = SAVEKIT_CONFIG(Logbook, 2, NULL);
    savekit *logbooks = savekit_add_area_type(kit, "logbook", &config, result);
    if (logbooks) {
        savekit_register_move(logbooks, 1, SAVEKIT_TYPE(Logbook), "trips", "descents");
    }
    return logbooks != NULL;
}

bool logbook_arrive(savekit *kit, Quest *quest, savekit_result *result) {
    Logbook book = {0};
    savekit_area_get(kit, &quest->areas, area_name, SAVEKIT_INTO(Logbook, &book), result);
    if (result->status != SAVEKIT_OK && result->status != SAVEKIT_EMPTY) {
        return false; /* Such as a newer release of the mod wrote. It is left as it is. */
    }
    book.descents += quest->place == DUNGEON;
    book.returns += quest->place == TOWN;
    return savekit_area_put(kit, &quest->areas, area_name, SAVEKIT_FROM(Logbook, &book), result) ==
           SAVEKIT_OK;
}
