/* From memory to a typed value, with the checks of a save. */
#ifndef SVK_GET_H
#define SVK_GET_H

#include "state/pass.h"
#include "value/value.h"

/* The value has the shape that a JSON save would give it, with extras unpacked and JSON areas
 * shelved. Its keys and names lie in the node's plan, and all the rest in `arena`, which is not the
 * pass's scratch. It has limits.memory to itself. */
bool svk_get_value(svk_pass *pass, const svk_node *node, const char *at, svk_arena *arena,
                   svk_value *value);

#endif
