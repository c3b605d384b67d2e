/* Loading into a block that the game owns, by position: a pool behind a pointer, or a table whose
 * rows have no id. The elements are staged in a list of their own, as a table's rows are
 * (game_tables.h), and their saved members are then copied over the game's. */
#ifndef SVK_GAMES_ARRAYS_H
#define SVK_GAMES_ARRAYS_H

#include "state/ids.h"

/* Says that the save lacks the array at `staged`, which is not the same as its being empty. */
bool svk_note_lacking_array(svk_pass *pass, const char *staged);

/* For a value of a staged row that the save lacks. If the game's own row has a right to decide it,
 * this copies it from there and returns true. */
bool svk_keep_games_value(const svk_pass *pass, const svk_node *node, char *value);

/* Checks that the staged elements fit the game's block, and says where they will go. `staged` and
 * `target` are the addresses of the two pointers. */
bool svk_array_arrange(svk_pass *pass, const svk_node *array, char *staged, const char *target,
                       svk_relocation *move);

/* It cannot fail, and leaves the staged list empty. */
void svk_array_apply(svk_pass *pass, const svk_node *array, char *staged, char *target,
                     svk_relocation move);

#endif
