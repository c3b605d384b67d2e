/* The `const char *` text that a kit has loaded. The game never frees such text, so the kit keeps
 * one copy of each until it closes. */
#ifndef SVK_POOL_H
#define SVK_POOL_H

#include "base/index.h"

/* All zeros is empty. */
typedef struct svk_pool {
    svk_words words;
    svk_arena arena;
    size_t loads_applied; /* How many loads have handed its text to the game. */
} svk_pool;

/* The pool's copy, or NULL without memory. */
const char *svk_pool_add(const svk_env *env, svk_pool *pool, svk_text text);
void svk_pool_free(const svk_env *env, svk_pool *pool);

/* Frees the text of a load that was not applied. `before` is the struct as that load found it. */
void svk_pool_rewind(const svk_env *env, svk_pool *pool, const svk_pool *before);

#endif
