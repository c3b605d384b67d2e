/* Running the steps for one load of an older save. A step works on a jansson tree, which is made
 * from a typed value and turned back into one, so it sees the same tree from either format.
 *
 * If every step with code is for one list, each record of those lists is upgraded as it is read,
 * and the rest of the save loads as usual. Otherwise the whole save becomes one tree. */
#ifndef SVK_UPGRADE_H
#define SVK_UPGRADE_H

#include "migrate/steps.h"
#include "state/put.h"

/* All zeros is closed. */
typedef struct svk_upgrade {
    const svk_steps *steps;
    int version;           /* The save's. */
    bool needs_tree;       /* Of the whole save. */
    svk_step_mark *marks;  /* If not, by node number. */
    json_t *place_table;   /* Of a JSON save (integers.h), or NULL... */
    const json_t **places; /* ...and by node number, the places of the marked lists' records. */
    json_t *kept;          /* Trees that values still point into. */
} svk_upgrade;

/* Refuses a version that no steps lead from, and tells the pass of any lists that have steps. */
bool svk_upgrade_open(svk_pass *pass, svk_upgrade *upgrade, const svk_steps *steps, int version);
void svk_upgrade_close(svk_upgrade *upgrade);

/* For such a pass over a JSON save, which takes over its table of places. This may find that the
 * whole tree is needed after all. */
bool svk_upgrade_use_places(svk_pass *pass, json_t *table);

SVK_INLINE bool svk_has_list_step(const svk_pass *pass, const svk_node *node) {
    return SVK_UNLIKELY(pass->upgrade) && pass->upgrade->marks[node->number] == SVK_HAS_STEP;
}

/* Loads one record of a list that has a step. */
bool svk_put_upgraded_record(svk_pass *pass, const svk_node *list, char *at,
                             const svk_value *record);

/* Upgrades any such lists within a value that is about to be loaded as `node`. */
bool svk_upgrade_value(svk_pass *pass, const svk_node *node, svk_value *value);

/* Runs every step on a whole save, and loads that. It frees `arena`, which holds the value, as soon
 * as it can. Keys that are the file's own, with this one for its version, are left out. */
bool svk_put_upgraded_save(svk_pass *pass, const svk_upgrade *upgrade, const svk_value *save,
                           svk_arena *arena, const char *version_key, char *root);

#endif
