/* Giving a step the keys and names of its own version, where the save is older than that and the
 * tables say with _WAS what has been renamed in between. */
#ifndef SVK_RENAMES_H
#define SVK_RENAMES_H

#include "migrate/shapes.h"

typedef struct svk_renamer {
    svk_pass *pass;
    int saved_version, version;
    /* A row that a tree step moves elsewhere takes its SAVEKIT_WAS along, so the key that it leaves
     * behind is unknown to its struct. With `lends_keys`, the step is shown such a value under the
     * row's key too. These are those keys. */
    bool lends_keys;
    svk_buffer lent;
} svk_renamer;

/* Whether or not it succeeds, the renaming must be ended. */
bool svk_begin_renaming(svk_renamer *renamer, const svk_node *shape, json_t *tree);

/* After the step: of a value's two keys, leaves the one that the step has used. */
void svk_end_renaming(svk_renamer *renamer);

#endif
