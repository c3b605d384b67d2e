/* From memory to memory, with the checks of a save and of a load. It is how what a typed step has
 * made, which may point anywhere, becomes part of a staged state that owns all it points to. */
#ifndef SVK_COPY_H
#define SVK_COPY_H

#include "state/pass.h"

/* `to` is empty. The references in `from` are still bound to their ids. */
bool svk_copy_value(svk_pass *pass, const svk_node *node, char *to, const char *from);

#endif
