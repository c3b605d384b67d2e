/* A plain walk over the parts of a staged value that hold ids, references or kept content. It is
 * for the rare load that has something missing; ids.c has the quick walk that every load takes. */
#ifndef SVK_VISIT_H
#define SVK_VISIT_H

#include "state/pass.h"

typedef struct svk_visitor {
    unsigned wanted; /* SVK_HOLDS_... */
    /* Is given each node that holds those, before its parts, and may change it. */
    bool (*visit)(svk_pass *pass, const svk_node *node, char *at, void *context);
    void *context;
} svk_visitor;

bool svk_visit(svk_pass *pass, const svk_node *node, char *at, const svk_visitor *visitor);

#endif
