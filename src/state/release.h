/* Freeing what a value owns. It cannot fail, and takes any value that a load has begun to fill. */
#ifndef SVK_RELEASE_H
#define SVK_RELEASE_H

#include "state/pass.h"

/* For a staged or temporary value. Its inline objects are left for whoever constructed them. */
void svk_discard(svk_pass *pass, const svk_node *node, char *at);

/* For the game's own value, which is left empty and usable. The rows of its tables keep their ids.
 * A load passes false for `with_objects`, since it has already replaced the inline ones. */
void svk_release(svk_pass *pass, const svk_node *node, char *at, bool with_objects);

#endif
