/* What becomes of the files that a commit replaces, under either protocol.
 *
 * An earlier save of the same playthrough becomes an ordinary backup. A save from a newer game
 * stops the commit. Anything else is set aside, in the series of kept files that says why. When in
 * doubt a file is kept, since that costs only disk. */
#ifndef SVK_REPLACED_H
#define SVK_REPLACED_H

#include "slot/commit.h"

/* Fills in `commit->old`, and fails if one of those files must not be replaced. */
bool svk_examine_old_files(svk_commit *commit, savekit_result *result);

/* ---- Judging an examined file ---- */

/* Whether it is the one that this kit last wrote to the slot. */
bool svk_was_written_here(const svk_commit *commit, const svk_slot_file *file);
/* Its status, or the worse one that the game got when it loaded the file or one of its areas. */
savekit_status svk_known_status(const svk_commit *commit, const svk_slot_file *file);
/* The series that it belongs in whatever its playthrough; SVK_ROLE_BACKUP if nothing is amiss. */
svk_role svk_flaw_of(const svk_commit *commit, const svk_slot_file *file);
/* Whether another game went on to it from the save that this game loaded. */
bool svk_has_diverged(const svk_commit *commit, const svk_slot_file *file);

/* ---- Keeping ---- */

/* Sets one of `commit->old` aside. If `*aside` is false, it is to be an ordinary backup instead. */
bool svk_set_aside_if_needed(svk_commit *commit, const svk_slot_file *file, bool *aside,
                             savekit_result *result);

/* Later saves will rotate a backup out. That is a loss if the save which followed it is damaged,
 * has vanished, or was overwritten by cloud sync, so it is then kept as the last good one. The
 * first of these sees to one whole backup, and the second to the newest whole one in the series. */
bool svk_keep_if_last_good(svk_commit *commit, const svk_slot_file *backup, savekit_result *result);
bool svk_keep_last_good_backup(svk_commit *commit, savekit_result *result);

/* What was set aside may be the only copy anywhere, so this must come before any is overwritten. */
bool svk_sync_kept_files(const svk_commit *commit, savekit_result *result);

/* Removes one of `commit->old`, unless the new file has taken its name. */
svk_error svk_remove_old_file(const svk_commit *commit, const svk_slot_file *file);

#endif
