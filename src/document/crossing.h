/* The bridge that lets the lower layers reach JSON and migrations. */
#ifndef SVK_CROSSING_H
#define SVK_CROSSING_H

#include "migrate/steps.h"
#include "state/pass.h"
#include "text/printer.h"

typedef struct svk_crossing {
    svk_bridge bridge;
    svk_printer spelled, migrated; /* Opened when first wanted. */
    const svk_steps *steps;        /* Needed only if the pass has lists to migrate... */
    int version;                   /* ...from this version. */
    json_t *place_table;           /* Of a JSON save whose lists are migrated, or NULL... */
    const json_t **places;         /* ...and by node number, the places of their records. */
} svk_crossing;

void svk_crossing_start(svk_crossing *crossing, const svk_env *env);
void svk_crossing_end(svk_crossing *crossing);

/* A tree as padded text, which lasts until the next. */
bool svk_crossing_print(svk_crossing *crossing, svk_pass *pass, const json_t *tree, svk_text *text);

#endif
