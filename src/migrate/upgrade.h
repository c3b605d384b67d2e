/* One load of an older save. It gives the pass that version's nodes to load through (past.h),
 * and sees to the UPGRADE nodes among them. Those get a typed value, so a step sees the same from
 * either format. */
#ifndef SVK_UPGRADE_H
#define SVK_UPGRADE_H

#include "migrate/past.h"
#include "state/put.h"
#include "value/tree.h"

/* All zeros is closed. It must stay where it is while open. */
typedef struct svk_upgrade {
    int version;                     /* The save's. */
    const svk_steps *steps;          /* The game's. */
    const svk_step *first_step;      /* That it needs. */
    const svk_step *first_type_step; /* Among those; or else past the last. */
    int oldest_rename;               /* The least version that a _WAS names; or else INT_MAX. */
    const char *version_key;         /* For a value that has a JSON save's own keys; or NULL. */
    svk_tree_store *store;

    json_t *place_table;  /* Of a JSON save (integers.h), or NULL. */
    svk_addresses placed; /* The nodes whose place in it is known... */
    svk_buffer places;    /* ...and those: const json_t * */
    svk_old_node whole;   /* An UPGRADE of the whole save, for when they are not all known. */
} svk_upgrade;

/* Refuses a version that no steps lead from. */
bool svk_upgrade_open(svk_pass *pass, svk_upgrade *upgrade, svk_past *past, const svk_steps *steps,
                      int version);
void svk_upgrade_close(const svk_env *env, svk_upgrade *upgrade);

/* For a pass that has an upgrade, over a JSON save. It takes over the save's table of places, which
 * may be NULL. */
bool svk_upgrade_json(svk_pass *pass, const char *version_key, json_t *place_table);

/* Empties what was loaded for a summary only because it once lay in, or beside, a summary field. */
void svk_trim_summary(svk_pass *pass, char *root);

/* ---- helpers.c: the two halves of savekit_move ---- */

/* `*value` is NULL if there is none, and else the caller's. */
bool svk_take_out(json_t *tree, const char *path, json_t **value, savekit_result *result);
/* Takes over `value`, and fails if the path is taken. */
bool svk_put_in(json_t *tree, const char *path, json_t *value, savekit_result *result);

#endif
