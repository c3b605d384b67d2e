/* Shorthand for tests that take a small game through several releases. */
#ifndef CONTRACT_GAME_KITS_H
#define CONTRACT_GAME_KITS_H

#include "schema_check.h"

/* Another table for the struct `Base`. */
#define TABLE(Base, T, ...)               \
    typedef Base T;                       \
    static SAVEKIT_STRUCT(T) __VA_ARGS__, \
    SAVEKIT_END

/* A tree step that returns `body`, which may use the variable `n`. */
#define STEP(name, body)                                                 \
    static bool name(json_t *tree, void *user, savekit_result *result) { \
        int64_t n = 0;                                                   \
        (void)tree, (void)user, (void)result, (void)n;                   \
        return (body);                                                   \
    }
#define GET(key) savekit_get_integer(tree, key, &n, result)
#define SET(key, value) savekit_set(tree, key, json_integer(value), result)
#define REMOVE(key) savekit_remove(tree, key, result)

/* One step, which is a NULL one if it has only `from`. */
typedef struct game_step {
    int from;
    savekit_step *run;
    const savekit_type *type;
    const char *path; /* Of a list or, with a type, of what a move takes... */
    const char *to;   /* ...and where that goes. */
} game_step;

/* The steps end with one from version 0. The kit's version is the one after the last step's. */
savekit *open_game(const savekit_type *type, const game_step *steps);

#define FIRST(T) open_game(SAVEKIT_TYPE(T), (game_step[]){{0}})
#define GAME(T, ...) open_game(SAVEKIT_TYPE(T), (game_step[]){__VA_ARGS__, {0}})

/* As release_kit, but forgets every earlier release. */
void start_history(const char *folder, savekit *kit);

/* Has each allocation of a check fail in turn, and then expects that check to find a problem. */
void expect_finding_despite_failures(const char *folder, const savekit_type *type,
                                     const game_step *steps);

#endif
