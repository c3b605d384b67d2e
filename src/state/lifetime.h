/* Freeing and moving what a state owns. Neither can fail. */
#ifndef SVK_LIFETIME_H
#define SVK_LIFETIME_H

#include "state/pass.h"

/* Frees what a staged or temporary value owns. Its memory is not to be used again. */
void svk_discard(const svk_pass *pass, const svk_node *node, char *at);

/* Frees what the game's own value owns, and leaves it empty and usable. */
void svk_release(const svk_pass *pass, const svk_node *node, char *at);

/* Moves a staged value's listed members, and nothing else, to `to`. Game-owned tables stay behind,
 * for svk_tables_commit. */
void svk_transfer(const svk_pass *pass, const svk_node *node, char *to, char *from);

#endif
