/* Making room in a series of backups or kept files, whose members are numbered from the newest. */
#ifndef SVK_SERIES_H
#define SVK_SERIES_H

#include "slot/commit.h"

/* Returns `name->text`. */
const char *svk_member_name(svk_filename *name, const svk_commit *commit, svk_file_place series,
                            unsigned number);

/* Whether a series of kept files has one with this file's bytes. `*name` is that one, or "". A
 * member that cannot be read is taken to differ. */
bool svk_is_kept(const svk_commit *commit, const svk_slot_file *file, svk_role role,
                 svk_filename *name);

/* Decides what an examined file will push out of its series, or that it stays out. */
bool svk_plan_entry(const svk_commit *commit, const svk_slot_file *file, svk_series_entry *entry,
                    savekit_result *result);

/* Frees the number `first`. Files move down only as far as the first gap, so finishing a rotation
 * that was cut short costs no second file. With no gap, the evicted or oldest file goes. */
bool svk_move_series_down(svk_commit *commit, const svk_series_entry *entry, unsigned first,
                          savekit_result *result);

/* The oldest backup is about to go. If the game loaded it, it stays under another name, because the
 * game may since have started anew without saying so. */
bool svk_spare_if_loaded(svk_commit *commit, svk_slot_file oldest, savekit_result *result);

#endif
