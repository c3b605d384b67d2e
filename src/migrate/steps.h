/* The registry of migrations, and running them. */
#ifndef SVK_STEPS_H
#define SVK_STEPS_H

#include "savekit/migrate.h"
#include "schema/plan.h"

typedef struct svk_step {
    int from;
    savekit_step *run; /* NULL if the tables cover the change. */
    char *list;        /* NULL for the whole save. */
} svk_step;

typedef struct svk_steps {
    svk_buffer steps; /* svk_step, in no order */
    int version;      /* The game's. */
} svk_steps;

bool svk_steps_add(const svk_env *env, svk_steps *steps, int from, const char *list,
                   savekit_step *run, savekit_result *result);
void svk_steps_free(const svk_env *env, svk_steps *steps);

/* The step from this version, or NULL. */
const svk_step *svk_steps_find(const svk_steps *steps, int from);

/* Whether a save of this version can be brought up to date: else TOO_NEW or TOO_OLD. */
bool svk_steps_reach(const svk_steps *steps, int version, savekit_result *result);

/* Whether the steps from this version need the whole save as a tree. */
bool svk_steps_need_tree(const svk_steps *steps, const svk_plan *plan, int version);

/* If not: marks, by node number, the sequences whose records they are for. False if there are none.
 */
bool svk_steps_mark_lists(const svk_steps *steps, const svk_plan *plan, int version, bool *lists);

/* For a JSON save with a table of places (integers.h): gives, by node number, the place of each
 * such sequence's records. False if only the whole tree can tell. */
bool svk_steps_find_places(const svk_steps *steps, const svk_plan *plan, int version,
                           const json_t *table, const json_t **places);

/* Runs them on the whole save or, given `list`, on one of its records. */
bool svk_steps_run(const svk_steps *steps, const svk_plan *plan, int version, const svk_node *list,
                   json_t *tree, void *user, savekit_result *result);

#endif
