/* Running steps of any kind on a jansson tree. */
#ifndef SVK_TREE_STEPS_H
#define SVK_TREE_STEPS_H

#include "migrate/shapes.h"

/* Runs the steps that lead from the shape `from` to the shape `to`. `*tree` is the caller's, even
 * after a failure, and may be replaced. */
bool svk_run_steps(svk_pass *pass, const svk_node *from, const svk_node *to, json_t **tree);

/* Runs a typed step on one record. If it succeeds, `*tree` is a new one; the caller frees both. */
bool svk_run_typed_on_tree(svk_pass *pass, const svk_step *step, json_t **tree);

#endif
