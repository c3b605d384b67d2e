/* Releases of games whose tables are random. A failure names the seed. */
#ifndef CORE_RANDOM_GAMES_H
#define CORE_RANDOM_GAMES_H

#include "core/harness.h"
#include "support/draft.h"
#include "support/random_state.h"

typedef struct release {
    uint64_t seed;
    draft_tables *tables;
    const savekit_type *type;
    random_state new_game;
    savekit_limits limits;
    bool has_globals;                    /* Its root is saved and loaded as SAVEKIT_THE_GLOBALS. */
    bool has_zone;                       /* It has a state_allocator, with no `reallocate`. */
    const savekit_type *typed_step_from; /* If set, version 2 has a typed step that does nothing. */
    json_t *captured;                    /* What capture_tree saw. */
} release;

enum { ROUND_TRIP_SEEDS = 550 };

release release_make(uint64_t seed);
release release_make_without(uint64_t seed, unsigned shapes);

/* A state for the game. Now and then it has enough for several blocks. */
random_state values_for(const release *game);

/* A first release, and a second with somewhat different tables. Returns what changed. */
const char *release_make_pair(uint64_t seed, release *old, release *changed);

void release_free(release *game);

void expect(bool holds, const release *game, const char *what, const char *detail);
void expect_same(const release *game, const json_t *left, const json_t *right, int ways,
                 const char *what);

/* A save of version 1 for the caller to free; or no bytes, with the reason in the result. */
savekit_bytes save_release(release *game, const void *values, savekit_format format);

/* The loaded state as a tree, or NULL with the reason in the result. `step` is for version 2. */
json_t *load_release(release *game, savekit_bytes bytes, int version, savekit_step *step);

#endif
