/* Which file goes when a series of kept files is full.
 *
 * First a copy of a save that is somewhere else too; then a save that is neither the furthest nor
 * the last of its playthrough; then the shortest playthrough. So the longest never goes. */
#ifndef SVK_EVICTION_H
#define SVK_EVICTION_H

#include "slot/commit.h"

/* For a full series: sets the entry's `evicted`, or `stays_out`. */
bool svk_choose_evicted(const svk_commit *commit, const svk_slot_file *incoming,
                        svk_series_entry *entry, savekit_result *result);

/* Sets `*unique` unless another of the slot's side files is a copy of it, or supersedes it. */
bool svk_check_unique(const svk_commit *commit, const svk_slot_file *file, bool *unique,
                      savekit_result *result);

#endif
