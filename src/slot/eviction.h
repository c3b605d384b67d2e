/* Which file goes when a series of kept files is full.
 *
 * First a copy of a save that is somewhere else too; then a save that is neither the furthest nor
 * the last of its playthrough; then the shortest playthrough. So the longest never goes. */
#ifndef SVK_EVICTION_H
#define SVK_EVICTION_H

#include "slot/find.h"

typedef enum svk_standing { SVK_COPY, SVK_SUPERSEDED, SVK_UNIQUE } svk_standing;

/* The files beside which a kept one is judged. All zeros is empty. */
typedef struct svk_neighbours {
    svk_buffer files; /* svk_found */
} svk_neighbours;

/* Finds the slot's backups and kept files and, with `whole_folder`, the other slots' saves. One
 * that cannot be read is left out, which can only make the others count for more. */
bool svk_neighbours_find(svk_neighbours *near, const svk_slots *slots, const char *slot,
                         bool whole_folder, savekit_result *result);
/* Adds a file that is about to be kept, or drops one that is about to go. */
bool svk_neighbours_add(svk_neighbours *near, const svk_slots *slots, const svk_found *file,
                        savekit_result *result);
void svk_neighbours_drop(svk_neighbours *near, const char *name);
void svk_neighbours_free(svk_neighbours *near, const svk_slots *slots);

svk_standing svk_standing_of(const svk_slots *slots, svk_neighbours *near, const svk_found *file);

/* The position of the one to go, among examined files that are in order from the newest. */
size_t svk_least_needed(const svk_slots *slots, svk_neighbours *near, const svk_found *files,
                        size_t count);

#endif
