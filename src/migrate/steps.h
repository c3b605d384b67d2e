/* The steps that a game has registered, in the order in which they run. */
#ifndef SVK_STEPS_H
#define SVK_STEPS_H

#include "savekit/migrate.h"
#include "schema/match.h"

typedef enum svk_step_kind {
    SVK_STEP_NONE, /* The tables cover the change. */
    SVK_STEP_TREE,
    SVK_STEP_TYPED,
    SVK_STEP_MOVE, /* Of a key, to another path or to nowhere. */
    SVK_STEP_NAME  /* The same of an enum's name. */
} svk_step_kind;

typedef struct svk_step {
    svk_step_kind kind;
    int from;
    bool is_imported; /* From an exported schema, where all code looks alike. */

    /* Where it runs: on each record of a type, on each value that has these names, or with neither
     * on the save. Both are today's. With a path, a tree step goes on from there to what that leads
     * to. */
    const svk_node *type;
    const svk_names *names;
    const char *path;

    savekit_step *run;               /* TREE */
    struct svk_typed *typed;         /* TYPED */
    const char *old_text, *new_text; /* MOVE and NAME: as declared. `new_text` may be NULL. */
} svk_step;

/* All zeros is empty. */
typedef struct svk_steps {
    svk_buffer steps; /* svk_step: oldest first, and within a version as they were registered. */
    int version;      /* The game's. */
    svk_arena texts;
} svk_steps;

SVK_INLINE size_t svk_step_count(const svk_steps *steps) {
    return steps->steps.size / sizeof(svk_step);
}

SVK_INLINE const svk_step *svk_step_at(const svk_steps *steps, size_t position) {
    const svk_step *first = (const svk_step *)(const void *)steps->steps.data;
    return position ? first + position : first; /* With no steps, it is NULL. */
}

SVK_INLINE bool svk_step_has_code(const svk_step *step) {
    return step->kind == SVK_STEP_TREE || step->kind == SVK_STEP_TYPED;
}

/* Copies the step's texts and, if it succeeds, takes over `typed`. The past that was made of the
 * steps must be freed first. */
bool svk_steps_add(const svk_env *env, svk_steps *steps, svk_step step, savekit_result *result);
void svk_steps_free(const svk_env *env, svk_steps *steps);

/* The position of the first step that a save of this version needs, or else their count. */
size_t svk_steps_first(const svk_steps *steps, int version);

/* The first step from this version or, if one has code, that one. NULL if there is none. */
const svk_step *svk_steps_find(const svk_steps *steps, int from);

/* Whether a save of this version can be brought up to date: else TOO_NEW or TOO_OLD. */
bool svk_steps_reach(const svk_steps *steps, int version, savekit_result *result);

/* After a step's failure, says in the message which step it was. Always false. */
SVK_COLD bool svk_blame_step(const svk_step *step, savekit_result *result);

/* Judges what a step's code returned, and what it left in the result. */
bool svk_judge_step(const svk_step *step, bool accepted, savekit_result *result);

/* ---- Paths: keys joined by dots ---- */

/* The first key. `*rest` becomes what follows its dot, or NULL. */
SVK_INLINE svk_text svk_split_path(const char *path, const char **rest) {
    svk_text key = {path, strcspn(path, ".")};
    *rest = path[key.length] ? path + key.length + 1 : NULL;
    return key;
}

#endif
