/* The commit on storage that cannot rename. A slot has two copies, NAME.json and NAME.json.alt, and
 * its save is the newest that is whole.
 *
 * 1. Encode the new save in memory.
 * 2. Copy each old file that must be kept into its series, which moves down at once.
 * 3. Write the new save over the older copy. If that tears, the other copy is still the save.
 *
 * The save that was replaced stays where it is, and counts as the first backup. */
#include "slot/replaced.h"
#include "slot/series.h"
#include "slot/transfer.h"

static bool copy_into_series(svk_commit *commit, const svk_slot_file *file, svk_series_entry *entry,
                             savekit_result *result) {
    if (!svk_plan_entry(commit, file, entry, result)) {
        return false;
    }
    if (entry->stays_out) {
        return true;
    }
    svk_filename first;
    svk_member_name(&first, commit, entry->series, 1);
    return svk_move_series_down(commit, entry, 1, result) &&
           svk_duplicate(commit->lock, file->name.text, first.text, result);
}

static bool copy_if_there_is_room(const svk_slot_lock *lock, const char *from, const char *to,
                                  savekit_result *result) {
    if (svk_duplicate(lock, from, to, result)) {
        return true;
    }
    if (result->status != SAVEKIT_NO_SPACE) {
        return false;
    }
    svk_clear_failure(result); /* The room is better spent on the save. */
    return true;
}

static bool copy_into_backups(svk_commit *commit, const svk_slot_file *older,
                              savekit_result *result) {
    const svk_slots *slots = commit->slots;
    if (svk_series_bound(slots, SVK_ROLE_BACKUP) == 0) {
        /* With one backup, that is the older copy itself, which now goes. */
        return !slots->backups || svk_spare_if_loaded(commit, *older, result);
    }
    /* A save that failed may have copied it already. */
    svk_series_entry entry = {.series = {older->place.format, SVK_ROLE_BACKUP, 0}};
    svk_filename first;
    bool there = false;
    if (!svk_has_same_bytes(slots, older, svk_member_name(&first, commit, entry.series, 1), &there,
                            result)) {
        return false;
    }
    return there || copy_into_series(commit, older, &entry, result);
}

/* An older copy is the newest backup, and is about to be overwritten or removed. */
static bool keep_older_copy(svk_commit *commit, const svk_slot_file *older,
                            savekit_result *result) {
    const svk_slot_file *save = &commit->old.files[0];
    bool flawed = svk_flaw_of(commit, older) != SVK_ROLE_BACKUP;
    if (svk_was_written_here(commit, save) && svk_known_status(commit, save) == SAVEKIT_OK &&
        svk_is_whole(older) &&
        svk_same_save(commit->history->seen.before, svk_lineage_of(&older->header.stamp))) {
        /* Both are as this kit's last commit left them, which set this one aside if need be. */
        return flawed || copy_into_backups(commit, older, result);
    }
    svk_filename kept;
    bool newly_diverged =
        svk_has_diverged(commit, older) && !svk_is_kept(commit, older, SVK_ROLE_REPLACED, &kept);
    bool aside = false;
    if (flawed || newly_diverged) {
        if (!svk_set_aside_if_needed(commit, older, &aside, result)) {
            return false;
        }
    } else if (!svk_keep_if_last_good(commit, older, result)) {
        return false;
    }
    return aside || copy_into_backups(commit, older, result);
}

static bool copy_old_files(svk_commit *commit, savekit_result *result) {
    const svk_candidates *old = &commit->old;
    const svk_slot_file *save = &old->files[0];
    bool older_is_last_good = old->count > 1 && svk_is_whole(&old->files[1]) &&
                              svk_flaw_of(commit, save) == SVK_ROLE_DAMAGED;
    if (!older_is_last_good && !svk_keep_last_good_backup(commit, result)) {
        return false;
    }
    for (size_t rank = old->count; rank-- > 1;) {
        if (!keep_older_copy(commit, &old->files[rank], result)) {
            return false;
        }
    }
    bool aside = false;
    if (old->count && !svk_set_aside_if_needed(commit, save, &aside, result)) {
        return false;
    }
    /* The save may have pushed an older copy, which the result names, down its series. */
    if (commit->reported && commit->reported != save) {
        svk_file_place place;
        (void)svk_name_is_of_slot(commit->kept.text, commit->lock->slot, &place);
        commit->diverged = svk_is_kept(commit, commit->reported, place.role, &commit->kept);
    }
    return svk_sync_kept_files(commit, result);
}

/* A write that tears over old JSON can leave a well-formed mixture of two saves. That does no harm
 * while a whole copy outranks it. Otherwise the old file must go first. */
static bool prevent_mixture(const svk_commit *commit, savekit_result *result) {
    if (commit->old.count < 2 || svk_is_whole(&commit->old.files[0])) {
        return true;
    }
    return svk_remove(&commit->slots->folder, commit->name.text, result);
}

/* The storage sees nothing of the new file until the writer finishes. */
static bool install_over_older_copy(svk_commit *commit, savekit_result *result) {
    svk_content content = commit->request->content;
    svk_writer writer;
    if (!svk_writer_open(&writer, &commit->location.folder, commit->name.text, &commit->info,
                         result) ||
        !content.write(content.context, &commit->stamp, &writer.sink, result) ||
        !copy_old_files(commit, result) || !prevent_mixture(commit, result)) {
        svk_writer_abandon(&writer);
        return false;
    }
    return svk_writer_finish(&writer, result);
}

/* A whole save stays, as the first backup. Any other copy does no harm if it has to stay, except
 * that every whole copy would outrank a new one that is edited. */
static bool remove_spare_copies(svk_commit *commit, savekit_result *result) {
    for (size_t rank = commit->old.count; rank-- > 0;) {
        const svk_slot_file *file = &commit->old.files[rank];
        if (svk_is_whole(file) && commit->request->edited) {
            if (!svk_file_check(svk_remove_old_file(commit, file), "remove", file->name.text,
                                result)) {
                return false;
            }
        } else if (rank > 0 || !svk_is_whole(file)) {
            (void)svk_remove_old_file(commit, file);
        }
    }
    return true;
}

svk_protocol svk_two_copy_protocol(void) {
    return (svk_protocol){.role_after_main = SVK_ROLE_ALTERNATE,
                          .install = install_over_older_copy,
                          .clean_up = remove_spare_copies,
                          .enter_series = copy_into_series,
                          .spare_backup = copy_if_there_is_room};
}
