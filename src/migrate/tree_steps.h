/* Running steps of any kind on a jansson tree. */
#ifndef SVK_TREE_STEPS_H
#define SVK_TREE_STEPS_H

#include "migrate/shapes.h"

/* Runs the steps that lead from the shape `from` to the shape `to`. `*tree` is the caller's, even
 * after a failure, and may be replaced. */
bool svk_run_steps(svk_pass *pass, const svk_node *from, const svk_node *to, json_t **tree);

#endif
