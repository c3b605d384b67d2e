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

/* A number that no other process or call is likely to get. `*draws` counts the caller's calls. */
uint64_t svk_random(uint64_t *draws);

/* The same lineage on a new branch; or, if it has no playthrough, a new one. */
svk_lineage svk_branch_off(uint64_t *draws, svk_lineage lineage);

/* What a running state descends from. */
typedef struct svk_ancestry {
    svk_lineage lineage; /* That of its last save; at first, with the parent's length. */
    svk_lineage parent;  /* The save that it was loaded from; for a new game, its own start. */
    uint64_t parent_order;
} svk_ancestry;

#endif
