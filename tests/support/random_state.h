/* Random values for any tables, within their ranges, with unique ids and sound references. */
#ifndef SUPPORT_RANDOM_STATE_H
#define SUPPORT_RANDOM_STATE_H

#include "support/random.h"

#include <savekit.h>

typedef struct random_state {
    void *root;
    struct owned_block *blocks;
} random_state;

/* From this size on, each of the root's lists that has the room gets over 1,024 elements besides.
 */
enum { SIZE_FOR_LONG_LISTS = 4000 };

/* The same arguments give the same values. `size` is about how many list elements there are in
 * all; 0 gives the smallest state. Areas are left empty.
 *
 * A game-owned table has the same ids whatever the seed, so a state of size 0 serves as
 * savekit_config.new_game, and as a target for SAVEKIT_INTO. Release what a load put there with
 * savekit_release; the state's own memory goes only with random_state_free. */
random_state random_state_make(const savekit_type *type, uint64_t seed, size_t size);
void random_state_free(random_state *state);

/* How many elements a random state's block for a game-owned table or pool has room for. */
size_t games_room(const savekit_field *row);

/* Whether two rows of one struct have the same count member. */
bool rows_share_count(const savekit_field *left, const savekit_field *right);

#endif
