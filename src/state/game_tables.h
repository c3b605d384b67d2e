/* The game's own tables (SAVEKIT_TABLE_OF), whose rows a load matches by id.
 *
 * A codec loads one as a list on the heap, in the save's order. Arranging then replaces that with a
 * list whose rows stand as the game's do, so that applying it need only move each row across. */
#ifndef SVK_GAME_TABLES_H
#define SVK_GAME_TABLES_H

#include "state/ids.h"
#include "state/objects.h"

/* Arranges a staged table as the target's, and says where its rows will go. */
bool svk_table_arrange(svk_pass *pass, const svk_node *table, char *staged, const char *target,
                       svk_relocation *move);

/* The two halves of applying it: the rows' objects, and then all else but their ids. The second
 * frees the staged rows. */
bool svk_table_hand_over(svk_pass *pass, svk_handover *handover, const svk_node *table,
                         char *staged, char *target);
void svk_table_apply(svk_pass *pass, const svk_node *table, char *staged, char *target);

#endif
