/* Where a file stands among the saves: its playthrough, and its order.
 *
 * Release 1.0 wrote neither, so each of its saves counts as a playthrough of its own, as long as
 * its slot's generation and in the order of its time. */
#ifndef SVK_LINEAGE_H
#define SVK_LINEAGE_H

#include "base/header.h"

/* The playthrough is 0 for a file that says nothing of itself, such as plain JSON. */
svk_lineage svk_lineage_of(const svk_stamp *stamp);
uint64_t svk_order_of(const svk_stamp *stamp);

bool svk_same_playthrough(svk_lineage a, svk_lineage b);
/* Whether the two are one saved state, or copies of it. */
bool svk_same_save(svk_lineage a, svk_lineage b);

/* Whether `later` is of the same playthrough as `earlier`, and both longer and newer. */
bool svk_supersedes(const svk_stamp *later, const svk_stamp *earlier);

/* What a running state descends from. */
typedef struct svk_ancestry {
    svk_lineage lineage; /* That of its last save; at first, with the parent's length. */
    svk_lineage parent;  /* The save that it was loaded from; for a new game, its own start. */
    uint64_t parent_order;
} svk_ancestry;

#endif
