/* A root that stands for scattered variables (SAVEKIT_GLOBALS). A call gathers them into one
 * struct, works on that as on any root, and scatters what it has changed. Only pointers to the
 * variables themselves can tell the difference: see svk_home_of. */
#ifndef SVK_GLOBALS_H
#define SVK_GLOBALS_H

#include "schema/plan.h"

/* All zeros is for a root that is an ordinary struct. */
typedef struct svk_globals {
    const savekit_whole_table *table;
    char *gathered;
    char *original; /* As they were gathered. */
    size_t size;
} svk_globals;

void svk_gather_globals(const svk_globals *globals);
void svk_scatter_globals(const svk_globals *globals);

/* Takes in what has happened to the variables since they were gathered, which scattering would
 * undo: they may hold a table's rows, or be changed by the game's allocator. */
void svk_refresh_globals(const svk_globals *globals);

/* Where the game has what lies at an offset in the gathered struct. */
char *svk_global_at(const svk_globals *globals, size_t offset);

#endif
