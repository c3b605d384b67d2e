/* Paths within a save: `hero.bag[2].name`, `actors[id=7]`, `stats["max.hp"]`. show reads them, and
 * diff and salvage write them. No other file of the command knows their syntax. */
#ifndef CLI_PATH_H
#define CLI_PATH_H

#include "cli/cli.h"

typedef struct path_step {
    enum { STEP_KEY, STEP_INDEX, STEP_ID } kind;
    svk_text key; /* For an id, the key that holds it. */
    svk_text id;
    uint64_t index;
    const struct path_step *outer; /* For writing: the step before, or NULL. */
} path_step;

/* Whether a path, or what is left of one, has no step. */
bool path_is_empty(const char *path);

/* Reads the step that `*path` starts with, and moves past it. Its texts are in `texts`. */
bool path_read(const svk_env *env, const char **path, path_step *step, svk_arena *texts,
               savekit_result *result);

void path_print(const path_step *last, svk_printer *printer);

#endif
