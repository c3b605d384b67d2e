/* Going through a tree beside its shape (past.h). A tree need not fit its shape: where it does
 * not, or has a key that the shape lacks, the shape is NULL from there on. */
#ifndef SVK_SHAPES_H
#define SVK_SHAPES_H

#include "migrate/past.h"
#include "state/pass.h"
#include "value/tree.h"

/* The value of a record's tag, if the object says or the tag has a default. */
bool svk_tag_in_tree(const svk_env *env, const svk_node *record, json_t *object, uint64_t *tag);

/* The shape of an object's member, or of any element of an array. `shape` may be NULL. */
const svk_node *svk_member_shape(const svk_env *env, const svk_node *shape, json_t *object,
                                 svk_text key);
const svk_node *svk_element_shape(const svk_node *shape, size_t index);

/* `*tree` is borrowed. To replace it, a visitor leaves a reference of its own there. */
typedef bool svk_tree_visitor(void *context, const svk_node *shape, json_t **tree);

/* Visits each member or element, and after a failure puts it in the path. One that the tree has in
 * two places first gets a copy in this one, so that no record is changed twice. */
bool svk_visit_parts(svk_pass *pass, const svk_node *shape, json_t *tree, svk_tree_visitor *visit,
                     void *context);

/* Gives an object the members of another, in that order, and frees that. */
bool svk_replace_members(json_t *object, json_t *members);

#endif
