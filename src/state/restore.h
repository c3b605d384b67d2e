/* Putting kept elements (kept.h) back into their lists, once a state is decoded and before it is
 * linked. One stays kept while it has an unknown name. It is "held back" if the game has meanwhile
 * taken its room, its key or one of its ids, or now refuses it. Neither fails the load. */
#ifndef SVK_RESTORE_H
#define SVK_RESTORE_H

#include "state/pass.h"

bool svk_restore_kept(svk_pass *pass, char *root);

#endif
