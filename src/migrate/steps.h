/* The steps that a game has registered, one for each version, and running them on a tree. */
#ifndef SVK_STEPS_H
#define SVK_STEPS_H

#include "savekit/migrate.h"
#include "schema/match.h"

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

/* Whether any step from this version on has code. */
bool svk_steps_have_code(const svk_steps *steps, int version);

typedef enum svk_step_mark {
    SVK_NO_STEP,
    SVK_LEADS_TO_STEP, /* A struct on the path to such a list. */
    SVK_HAS_STEP       /* A list whose records a step is for. */
} svk_step_mark;

/* Marks the nodes, by their numbers. False if some step needs the whole save as a tree. */
bool svk_steps_mark_lists(const svk_steps *steps, const svk_plan *plan, int version,
                          svk_step_mark *marks);

/* For a JSON save with a table of places (integers.h): gives, by node number, the place of each
 * such sequence's records. False if only the whole tree can tell. */
bool svk_steps_find_places(const svk_steps *steps, const svk_plan *plan, int version,
                           const json_t *table, const json_t **places);

/* Runs them on the whole save or, given `list`, on one of its records. */
bool svk_steps_run(const svk_steps *steps, const svk_plan *plan, int version, const svk_node *list,
                   json_t *tree, void *user, savekit_result *result);

#endif
