/* Declared renames, for a step that comes after them. */
#ifndef SVK_RENAMES_H
#define SVK_RENAMES_H

#include "schema/plan.h"

#include <jansson.h>

/* Gives the keys and names in a tree, as far as it has the node's shape, the spelling that they had
 * in `version`. False without memory. */
bool svk_apply_renames(const svk_env *env, const svk_node *node, json_t *tree, int version);

#endif
