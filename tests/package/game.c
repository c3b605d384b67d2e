/* A game that needs all that a package must bring: jansson for its step, zstd for its binary save,
 * and a thread. It is both C and C++. */
#include <savekit.h>
#include <stdio.h>

typedef struct {
    int gold;
} Before;

typedef struct {
    int pennies;
} After;

/* clang-format off */
SAVEKIT_STRUCT(Before)
    SAVEKIT_FIELD(gold),
SAVEKIT_END

SAVEKIT_STRUCT(After)
    SAVEKIT_FIELD(pennies, SAVEKIT_MIN(0)),
SAVEKIT_END
/* clang-format on */

static bool gold_to_pennies(json_t *save, void *user, savekit_result *result) {
    (void)user;
    json_int_t gold = json_integer_value(json_object_get(save, "gold"));
    return savekit_set(save, "pennies", json_integer(gold * 100), result) &&
           savekit_remove(save, "gold", result);
}

static bool play_first_release(savekit_result *result) {
    savekit_config config = SAVEKIT_CONFIG(Before, 1, "saves");
    config.format = SAVEKIT_BINARY;
    savekit *kit = savekit_open(&config, result);
    Before state = {42};
    bool saved = kit &&
                 savekit_save_background(kit, "slot", SAVEKIT_FROM(Before, &state), result) ==
                     SAVEKIT_PENDING &&
                 savekit_wait(kit, result) == SAVEKIT_OK;
    savekit_close(kit);
    return saved;
}

static bool play_second_release(After *state, savekit_result *result) {
    savekit_config config = SAVEKIT_CONFIG(After, 2, "saves");
    savekit *kit = savekit_open(&config, result);
    bool loaded = kit && savekit_register_migration(kit, 1, gold_to_pennies) == SAVEKIT_OK &&
                  savekit_load(kit, "slot", SAVEKIT_INTO(After, state), result) == SAVEKIT_OK;
    savekit_close(kit);
    return loaded;
}

int main(void) {
    savekit_result result;
    After state = {0};
    if (!play_first_release(&result) || !play_second_release(&state, &result)) {
        puts(result.message);
        return 1;
    }
    printf("%d pennies\n", state.pennies);
    return 0;
}
