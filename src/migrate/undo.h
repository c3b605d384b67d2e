/* What the files that undo a step share. Those functions that give a pointer give NULL on failure.
 *
 * A "shape" here is any node but an UPGRADE. A field or an element may point to either. */
#ifndef SVK_UNDO_H
#define SVK_UNDO_H

#include "base/result.h"
#include "migrate/past.h"

typedef struct svk_undo {
    svk_past *past;
    const svk_plan *plan; /* Today's. */
    const svk_step *step;
    svk_put_upgraded *put;
    savekit_result *result;
    svk_buffer copies; /* svk_old_node *: all that this step has made. */
    size_t shared;     /* How much of a move's paths leads to the records that it happens in. */
    bool is_part;      /* It is undone on a part of the save, where it need not run at all. */
} svk_undo;

/* The fields or the element that a shape holds. A reference does not hold its target. */
SVK_INLINE size_t svk_count_parts(const svk_node *shape) {
    return shape->kind == SVK_REF ? 0 : shape->field_count + (shape->element != NULL);
}

SVK_INLINE svk_node **svk_part_of(const svk_node *shape, size_t position) {
    svk_node *editable = svk_unconst(shape);
    return shape->element ? &editable->element : &editable->fields[position].node;
}

/* ---- old_nodes.c ---- */

/* Adds the nodes that a root leads to, each as a field or an element points to it. */
bool svk_gather_nodes(const svk_undo *undo, const svk_node *root, svk_addresses *nodes);

/* Zeroed memory that lasts as long as the past. */
void *svk_undo_take(const svk_undo *undo, size_t count, size_t size);

/* A copy of a shape, with fields of its own, as it was before the step. */
svk_old_node *svk_copy_shape(svk_undo *undo, const svk_node *shape);

/* After a copy's fields have changed, and before any key is looked up in it. */
bool svk_index_anew(const svk_undo *undo, svk_node *record);

/* What a save is loaded through in place of `newer`, whose shape `copy` is from. With `needs_tree`,
 * a codec cannot go by the copy alone. */
svk_node *svk_stand_for(svk_undo *undo, const svk_node *newer, svk_old_node *copy, bool needs_tree);

/* The same for a typed step's old struct. */
svk_node *svk_stand_for_typed(svk_undo *undo, const svk_node *newer, svk_old_node *copy);

/* Fails with MISUSE: "the step from version 2, for Hero: ...". */
SVK_COLD void svk_refuse_step(const svk_undo *undo, const char *format, ...) SAVEKIT_PRINTF_(2, 3);

/* ---- undo_typed.c ---- */

/* A copy of the step's old struct, to stand where `newer` does. */
svk_old_node *svk_copy_old_struct(svk_undo *undo, const svk_node *newer);
bool svk_add_carried_fields(svk_undo *undo, svk_old_node *copy, bool *needs_tree);

/* ---- undo_path.c ---- */

/* Undoes a tree step or a move that starts at this copy, and goes along the step's path if it has
 * one. Sets `*needs_tree` if the copy does. */
bool svk_undo_from(svk_undo *undo, svk_old_node *copy, bool *needs_tree);

/* ---- undo_move.c ---- */

/* The same for a move within this very struct. With `is_guess`, a later tree step may have changed
 * it beyond what its node says. */
bool svk_undo_move(svk_undo *undo, svk_old_node *record, bool is_guess, bool *needs_tree);

#endif
