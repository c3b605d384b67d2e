/* Built against a past release and against this tree, to exchange exported schemas.
 *
 *   schemas export GAME FILE   exports that game's tables over the file
 *   schemas check GAME FILE    checks them against the file
 *
 * Each prints its status. GAME is a version of fixtures/tower.h, or a name from `open_game`. */
#include "fixtures/tower.h"

#include <stdio.h>
#include <string.h>

typedef struct Guest {
    char *name;
    int32_t id;
} Guest;

typedef struct Inn {
    Guest host, *guests, *favourite;
    size_t guest_count;
    Ore ore, ores[4];
    int32_t ore_count;
    char *kept;
} Inn;

// clang-format off
#define INN(T, ...) typedef Inn T; static SAVEKIT_STRUCT(T) __VA_ARGS__, SAVEKIT_END
static SAVEKIT_ENUM(Ore) SAVEKIT_NAME(TIN, "tin"), SAVEKIT_NAME(IRON, "iron"), SAVEKIT_END
static SAVEKIT_STRUCT(Guest) SAVEKIT_FIELD(name), SAVEKIT_FIELD(id, SAVEKIT_ID), SAVEKIT_END
INN(Mapped, SAVEKIT_FIELD_OF(host, Guest), SAVEKIT_MAP_OF(guests, guest_count, Guest),
    SAVEKIT_REF(favourite, Guest))
INN(Plain, SAVEKIT_FIELD_OF(ore, Ore), SAVEKIT_LIST_OF(ores, ore_count, Ore))
#ifdef SAVEKIT_FALLBACK
INN(Replacing, SAVEKIT_FIELD_OF(ore, Ore, SAVEKIT_FALLBACK(TIN)), SAVEKIT_LIST_OF(ores, ore_count, Ore))
INN(Skipping, SAVEKIT_FIELD_OF(ore, Ore), SAVEKIT_LIST_OF(ores, ore_count, Ore, SAVEKIT_SKIP_UNKNOWN))
INN(Keeping, SAVEKIT_FIELD_OF(ore, Ore), SAVEKIT_LIST_OF(ores, ore_count, Ore, SAVEKIT_KEEP_UNKNOWN(kept)))
#endif
// clang-format on

static savekit *open_game(const char *name, savekit_result *result) {
    const struct {
        const char *name;
        const savekit_type *type;
    } inns[] = {
        {"mapped", SAVEKIT_TYPE(Mapped)},       {"plain", SAVEKIT_TYPE(Plain)},
#ifdef SAVEKIT_FALLBACK
        {"replacing", SAVEKIT_TYPE(Replacing)}, {"skipping", SAVEKIT_TYPE(Skipping)},
        {"keeping", SAVEKIT_TYPE(Keeping)},
#endif
    };
    for (size_t i = 0; i < sizeof inns / sizeof *inns; i++) {
        if (strcmp(name, inns[i].name) == 0) {
            savekit_config config = SAVEKIT_CONFIG(Plain, 1, NULL);
            config.type = inns[i].type;
            return savekit_open(&config, result);
        }
    }
    int version = *name - '0';
    return version >= 1 && version <= TOWER_VERSIONS ? tower_open(version, result) : NULL;
}

int main(int count, char **arguments) {
    savekit_result result = {0};
    savekit *kit = count == 4 ? open_game(arguments[2], &result) : NULL;
    if (!kit) {
        (void)fprintf(stderr, "schemas: no such game. %s\n", result.message);
        return 1;
    }
    savekit_status status = strcmp(arguments[1], "export") == 0
                                ? savekit_export_schema(kit, arguments[3], &result)
                                : savekit_check_schema(kit, arguments[3], NULL, NULL, &result);
    printf("%s %s\n", savekit_status_name(status), result.message);
    return savekit_close(kit) != SAVEKIT_OK;
}
