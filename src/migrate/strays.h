/* Catching a record that has missed its type's step.
 *
 * Such a step runs wherever the shapes say that its type is. If a later tree step moves records
 * there from a key that the shapes lack, they have not had it. These "strays" are noted before each
 * tree step, and the load is refused if one then turns up as that type. */
#ifndef SVK_STRAYS_H
#define SVK_STRAYS_H

#include "migrate/shapes.h"

/* Start with the first three members. */
typedef struct svk_strays {
    svk_pass *pass;
    const svk_step *first, *step; /* The load's first step, and the tree step. */
    svk_addresses trees;          /* It has a reference to each. */
} svk_strays;

bool svk_note_strays(svk_strays *strays, const svk_node *shape, json_t *tree);
bool svk_check_strays(svk_strays *strays, const svk_node *shape, json_t *tree);
void svk_forget_strays(svk_strays *strays);

#endif
