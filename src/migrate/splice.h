/* Putting what a save has kept (state/kept.h) back into its tree, before the first step. Those
 * elements then get every step just as their neighbours do, and go wherever their list is moved.
 *
 * This needs no shapes: the text for the key "bag" is under "bag$kept". Each element that is an
 * object is marked with the key "$kept", so that after the last step it returns as a kept one does,
 * without displacing anything that the game has made since. */
#ifndef SVK_SPLICE_H
#define SVK_SPLICE_H

#include "migrate/shapes.h"

bool svk_splice_kept(svk_pass *pass, const svk_node *shape, json_t *save);

/* Kept text has no table of places, so this finds its large integers by their shapes. `*tree` is
 * the caller's, and may be replaced. */
bool svk_unquote_integers(svk_pass *pass, const svk_node *shape, json_t **tree);

#endif
