/* The tables that fuzzed saves are loaded into, and what must hold after any load. An input's
 * first byte picks the game. */
#ifndef FUZZ_GAMES_H
#define FUZZ_GAMES_H

#include "support/random_state.h"

#include <time.h>

enum { GAME_COUNT = 20 };

/* Version 2 of a game has somewhat different tables, and one kit for each way of getting there. */
typedef enum kit_role {
    FIRST_JSON,
    FIRST_BINARY,
    SECOND_JSON, /* With a NULL step. */
    SECOND_BINARY,
    SECOND_WHOLE_STEP,
    SECOND_LIST_STEP,
    SECOND_TYPED_STEP,
    ROLE_COUNT
} kit_role;

typedef struct fuzz_game {
    const savekit_type *types[2];
    random_state new_games[2];
    savekit *kits[ROLE_COUNT];
    bool has_way_home; /* That rules out a typed step, so SECOND_TYPED_STEP has a NULL one. */
    unsigned uses;
} fuzz_game;

fuzz_game *pick_game(uint8_t choice);

/* With limits low enough that no input should take long, and an allocator that a meter can read. */
savekit_config fuzz_config(const savekit_type *type, int version);

typedef struct cost_meter {
    clock_t started;
    size_t bytes;
} cost_meter;

cost_meter start_meter(void);

/* The processor time and the memory since the meter started are in proportion to the limits. */
void demand_modest_cost(cost_meter meter);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, with the reason, unless the claim holds. */
void demand(bool holds, const char *claim, const char *detail);

/* A failure has a status that a file can cause, and a message that is safe to print. */
void demand_sound_result(const savekit_result *result);

/* Loads a save, and returns the state as a tree or NULL. A failure must leave the target alone. */
json_t *load_tree(fuzz_game *game, kit_role role, savekit_bytes save, savekit_result *result);

/* The same, and whatever loads must also save in both formats and load back the same. If `resaved`
 * is given it gets those two saves, JSON first, for savekit_free. */
json_t *load_and_resave(fuzz_game *game, kit_role role, savekit_bytes save, savekit_bytes *resaved);

void demand_same(const json_t *left, const json_t *right, const char *claim);

#endif
