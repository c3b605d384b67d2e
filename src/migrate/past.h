/* What the tables were at each older version, as far as the steps tell.
 *
 * A game has only today's tables. Undoing its steps on their plan, newest first, gives a graph of
 * nodes for each version. A step copies the nodes that it changes and those that lead to them, and
 * shares the rest. That graph serves twice:
 *
 * - A codec loads an old save through it, straight into today's structs. A declared move is just a
 *   field that has its old key and its new offset, so it costs nothing. Where more must be done, an
 *   UPGRADE node stands in front of the copy.
 * - It is the shape of a step's tree: it says which objects are maps, which are of some type, and
 *   what their keys once were. Each copy knows its step, and the node that that step turns it into.
 *
 * What a tree step does is unknown, so the shape before it is taken to be the shape after it. */
#ifndef SVK_PAST_H
#define SVK_PAST_H

#include "migrate/steps.h"

typedef struct svk_old_node {
    svk_node node;
    const svk_step *step;  /* The one that was undone to make it... */
    const svk_node *newer; /* ...and its shape after that step. */
    bool is_target;        /* The step runs on it, and not just on something within it... */
    const char *path;      /* ...or on what this leads to, which only a tree can tell. */
    const char *old_tail, *new_tail; /* A move's two paths, from there on. */
    bool is_guess;                   /* A tree step may have changed it, then or later. */
    bool is_gone;                    /* A struct that the moves out of it leave empty. */
    /* An UPGRADE that loads a typed step's old struct. Any other makes a tree, and runs the steps
     * from its `element` up to the shape of its `upgraded`. */
    bool is_typed;
} svk_old_node;

SVK_INLINE const svk_old_node *svk_as_old(const svk_node *node) {
    SVK_ASSERT(node->is_old);
    return (const svk_old_node *)(const void *)node;
}

SVK_INLINE bool svk_is_changed_by(const svk_node *node, const svk_step *step) {
    return node && node->is_old && svk_as_old(node)->step == step;
}

SVK_INLINE bool svk_is_typed_upgrade(const svk_node *node) {
    return node->kind == SVK_UPGRADE && svk_as_old(node)->is_typed;
}

/* The node behind an UPGRADE, or else the node itself. */
SVK_INLINE const svk_node *svk_behind_upgrade(const svk_node *node) {
    return node->kind == SVK_UPGRADE ? node->element : node;
}

/* The node as a tree has it: behind upgrades, proxies and optionals. `node` may be NULL. */
SVK_INLINE const svk_node *svk_shape_of(const svk_node *node) {
    while (node &&
           (node->kind == SVK_UPGRADE || node->kind == SVK_PROXY || node->kind == SVK_OPTIONAL)) {
        node = node->element;
    }
    return node;
}

/* How far a look through lists of lists goes, since a list may hold itself. */
enum { SVK_MOST_LISTS = 64 };

/* The record that the shape is or, through any lists and maps, holds; or NULL. */
const svk_node *svk_record_within(const svk_node *shape);

typedef bool svk_put_upgraded(struct svk_pass *pass, const svk_node *node, char *at,
                              const struct svk_value *value);

/* All zeros is empty. It is made as far back as a load has needed it. */
typedef struct svk_past {
    svk_plan nodes;     /* Only its arena is used. */
    svk_buffer indexes; /* svk_words: those that the copies do not share. */
    svk_buffer roots;   /* svk_node *: before the last step, before the last two, and so on. */
    bool has_tree_step; /* Among those undone. */
    /* Why the next step cannot be undone, if that is a mistake of the game's. */
    savekit_result stop;
} svk_past;

/* What a save is loaded through if it needs the steps from this position on. NULL on failure: a
 * step that could never run is MISUSE. `put` is for the UPGRADE nodes. */
const svk_node *svk_past_root(svk_past *past, const svk_plan *plan, const svk_steps *steps,
                              size_t first, svk_put_upgraded *put, savekit_result *result);

/* The shape in version `from` of a value that has the shape `part` in version `to`, going only by
 * the steps that belong to types. `past` must start empty. NULL on failure. */
const svk_node *svk_past_of_part(svk_past *past, const svk_plan *plan, const svk_steps *steps,
                                 int from, int to, const svk_node *part, savekit_result *result);

void svk_past_free(svk_past *past);

#endif
