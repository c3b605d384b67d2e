/* Following a path through a tree to each record at its end. A map and a struct are both objects
 * there, so this goes by the tree's shape where it has one, and otherwise by what the object holds.
 */
#ifndef SVK_TREE_PATHS_H
#define SVK_TREE_PATHS_H

#include "migrate/shapes.h"

/* A tree that a step has been given, and its shape. */
typedef struct svk_given_tree {
    const svk_env *env;
    const svk_node *shape; /* May be NULL. */
    const json_t *tree;
    svk_watcher *watcher; /* May be NULL. */
} svk_given_tree;

/* Tells any watcher of the step that has this result what a helper does with a value. The result
 * and the value may be NULL. */
void svk_note_use(const savekit_result *result, const json_t *value, svk_value_use use);

/* Calls a step. Meanwhile savekit_for_each, which is given no more than the tree and the result,
 * finds the shape in that. */
bool svk_call_step(savekit_step *step, const svk_given_tree *given, void *user,
                   savekit_result *result);

/* An object at a path's end is a map, whose values are visited, unless it is taken for a struct. */
typedef enum svk_path_target {
    SVK_TO_ELEMENTS,     /* It never is. */
    SVK_TO_KNOWN_STRUCT, /* Only if its shape is one. */
    SVK_TO_ANY_STRUCT    /* Also if it has no shape, but a value that is no record. */
} svk_path_target;

/* As savekit_for_each, but the path may also end at one struct. `visit` must not replace a tree. */
bool svk_for_each(const svk_given_tree *start, const char *path, svk_path_target target,
                  svk_tree_visitor *visit, void *context, savekit_result *result);

#endif
