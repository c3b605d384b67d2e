/* A "sharer" is a list, or a grid of row pointers, whose counts other members may have too.
 *
 * A load fills each of a struct's sharers once, and fails if they disagree. Readying a typed step's
 * new struct may instead try one, empty it and fill it again, while the others stay as they are. */
#ifndef SVK_SHARERS_H
#define SVK_SHARERS_H

#include "state/pass.h"

SVK_INLINE bool svk_is_sharer(const svk_node *node) {
    return node->adapter &&
           (node->adapter->kind == SVK_SHARED_COUNT || node->adapter->kind == SVK_ROW_POINTERS);
}

/* A list's length, or a grid's height and width. */
typedef struct svk_extent {
    uint64_t counts[2];
} svk_extent;

/* How many of those it has. */
SVK_INLINE size_t svk_sharer_rank(const svk_node *node) {
    return node->adapter->kind == SVK_ROW_POINTERS ? 2 : 1;
}

SVK_INLINE svk_companion svk_sharer_count(const svk_node *node, size_t which) {
    return which ? node->held.extra[0] : node->held.count;
}

svk_extent svk_extent_of(const svk_node *node, const char *at);
void svk_set_extent(const svk_node *node, char *at, svk_extent extent);

#endif
