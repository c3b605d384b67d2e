#include "slot/replaced.h"

#include "slot/eviction.h"
#include "slot/series.h"

/* ---- What this kit knows of a file ---- */

/* Whether a file is so plainly the good one last seen that it need not be read again. */
static bool is_untouched(const svk_last_seen *seen, const svk_slot_file *file) {
    return seen->known && seen->status == SAVEKIT_OK && svk_same_place(seen->place, file->place) &&
           file->info.modified && seen->info.modified == file->info.modified &&
           seen->info.id == file->info.id && seen->info.size == file->info.size;
}

/* Whether an examined file is the one last seen, though a cloud client may have rewritten it. */
static bool is_last_seen(const svk_last_seen *seen, const svk_slot_file *file) {
    const svk_stamp *known = &seen->header.stamp;
    const svk_stamp *stamp = &file->header.stamp;
    return seen->known && svk_same_place(seen->place, file->place) &&
           seen->info.size == file->info.size && known->generation == stamp->generation &&
           known->saved_at == stamp->saved_at && known->lineage.branch == stamp->lineage.branch;
}

bool svk_was_written_here(const svk_commit *commit, const svk_slot_file *file) {
    const svk_last_seen *seen = &commit->history->seen;
    return seen->written && is_last_seen(seen, file);
}

savekit_status svk_known_status(const svk_commit *commit, const svk_slot_file *file) {
    const svk_last_seen *seen = &commit->history->seen;
    if (!is_last_seen(seen, file)) {
        return file->status;
    }
    if (seen->status != SAVEKIT_OK) {
        return seen->status;
    }
    return commit->history->area_failed ? SAVEKIT_INVALID : file->status;
}

/* ---- Files that are not to be replaced ---- */

/* A version or a format under a checksum that fails may be the damage itself. So once a load or the
 * player has passed it over for another, such a file is kept like any other that is damaged. */
static bool may_be_damaged(const svk_commit *commit, const svk_slot_file *file) {
    const svk_request *request = commit->request;
    const svk_header *header = &file->header;
    if (header->format != SAVEKIT_JSON || header->plain || header->intact) {
        return false;
    }
    return file != &commit->old.files[0] || request->purpose == SVK_RESTORING ||
           commit->history->backup_chosen;
}

static bool check_may_replace(const svk_commit *commit, const svk_slot_file *file,
                              savekit_result *result) {
    int version = commit->slots->version;
    const char *name = file->name.text;
    if (may_be_damaged(commit, file)) {
        return true;
    }
    if (svk_is_whole(file) && commit->request->purpose != SVK_RESTORING &&
        !svk_is_of_kind(&file->header.stamp, commit->request->stamp.kind)) {
        return svk_fail(
            result, SAVEKIT_MISUSE,
            "%s is a file of another kind, so it was not overwritten; choose another name", name);
    }
    if (file->status == SAVEKIT_TOO_NEW) {
        return svk_fail(result, SAVEKIT_TOO_NEW,
                        "%s is in a newer file format, so it was not overwritten", name);
    }
    if (file->status == SAVEKIT_OK && version && file->header.version > version) {
        return svk_fail(result, SAVEKIT_TOO_NEW,
                        "%s is from a newer game (version %d, and this is %d), so it was not "
                        "overwritten",
                        name, file->header.version, version);
    }
    if (file->status == SAVEKIT_OK && svk_known_status(commit, file) == SAVEKIT_TOO_NEW) {
        return svk_fail(result, SAVEKIT_TOO_NEW,
                        "%s has a key that this build does not know, though it is of the same "
                        "version, so it was not overwritten",
                        name);
    }
    return true;
}

bool svk_examine_old_files(svk_commit *commit, savekit_result *result) {
    const svk_slots *slots = commit->slots;
    const svk_last_seen *seen = &commit->history->seen;
    if (!svk_find_candidates(slots, commit->lock->slot, &commit->old, result)) {
        return false;
    }
    for (size_t i = 0; i < commit->old.count; i++) {
        svk_slot_file *file = &commit->old.files[i];
        if (is_untouched(seen, file)) {
            file->header = seen->header;
            file->order = svk_order_of(&seen->header.stamp);
            file->verified = true;
        } else if (!svk_examine(slots, file, SVK_VERIFY, result)) {
            return false;
        }
    }
    svk_rank_candidates(slots, &commit->old, commit->request->format);
    for (size_t i = 0; i < commit->old.count; i++) {
        if (!check_may_replace(commit, &commit->old.files[i], result)) {
            return false;
        }
    }
    return true;
}

/* ---- Which series a file belongs in ---- */

/* Whether the state that is being saved has gone on from this file. */
static bool is_ancestor(const svk_commit *commit, const svk_slot_file *file) {
    const svk_request *request = commit->request;
    const svk_ancestry *ancestry = &request->ancestry;
    svk_lineage own = request->stamp.lineage;
    svk_lineage parent = ancestry->parent;
    svk_lineage theirs = svk_lineage_of(&file->header.stamp);
    if (request->purpose != SVK_SAVING || !svk_same_playthrough(own, theirs)) {
        return false;
    }
    if (theirs.branch == own.branch) {
        return theirs.length < own.length;
    }
    if (theirs.branch == parent.branch && theirs.length <= parent.length) {
        return true;
    }
    if (svk_was_written_here(commit, file)) {
        /* The player has gone back to an earlier save. What they left counts until they pass it. */
        return theirs.length < own.length;
    }
    /* A save knows only its own branch, so for one from further back this is an inference. It is
     * not made for a file that has turned up in the slot while the game ran. */
    const svk_last_seen *seen = &commit->history->seen;
    bool turned_up = file == &commit->old.files[0] && seen->known && !is_last_seen(seen, file);
    return !turned_up && theirs.length < parent.length && file->order < ancestry->parent_order;
}

/* The same, unless the slot would not load: the game may then have started anew unannounced. */
static bool is_earlier_save(const svk_commit *commit, const svk_slot_file *file) {
    return !commit->history->load_failed && is_ancestor(commit, file);
}

bool svk_has_diverged(const svk_commit *commit, const svk_slot_file *file) {
    const svk_request *request = commit->request;
    svk_lineage parent = request->ancestry.parent;
    svk_lineage theirs = svk_lineage_of(&file->header.stamp);
    return request->purpose == SVK_SAVING && svk_same_playthrough(parent, theirs) &&
           theirs.length >= parent.length && !svk_same_save(parent, theirs) &&
           !svk_was_written_here(commit, file) && !is_ancestor(commit, file);
}

svk_role svk_flaw_of(const svk_commit *commit, const svk_slot_file *file) {
    savekit_status verdict = svk_known_status(commit, file);
    if (verdict != SAVEKIT_OK && verdict != SAVEKIT_TOO_OLD) {
        return SVK_ROLE_DAMAGED;
    }
    if (commit->history->incomplete && is_last_seen(&commit->history->seen, file)) {
        return SVK_ROLE_FULL;
    }
    if (file->header.version < commit->slots->version) {
        return SVK_ROLE_OLD;
    }
    return file->header.intact ? SVK_ROLE_BACKUP : SVK_ROLE_EDITED;
}

/* ---- The slot's own files ---- */

/* Keeps an examined file in a series other than the backups. `*name` becomes what it will be called
 * after the commit, or "" if it stays out. */
static bool keep_aside(svk_commit *commit, const svk_slot_file *file, svk_role role,
                       svk_admission admission, svk_filename *name, savekit_result *result) {
    SVK_ASSERT(role > SVK_ROLE_BACKUP);
    /* A file that is kept already must not push another out. */
    if (!svk_is_kept(commit, file, role, name)) {
        svk_series_entry entry = {.series = {file->place.format, role, 0}, .admission = admission};
        if (!commit->protocol.enter_series(commit, file, &entry, result)) {
            return false;
        }
        if (entry.stays_out) {
            return true;
        }
        svk_member_name(name, commit, entry.series, 1);
    }
    commit->kept_aside = true;
    return true;
}

/* The result names a file that has diverged, or else the slot's save. */
static void note_kept_file(svk_commit *commit, const svk_slot_file *file,
                           const svk_filename *kept) {
    bool diverged = file->status == SAVEKIT_OK && svk_has_diverged(commit, file);
    if (diverged || (file == &commit->old.files[0] && !commit->diverged)) {
        commit->kept = *kept;
        commit->reported = file;
        commit->diverged = diverged;
    }
    /* It no longer needs sparing from the rotation of backups. */
    for (size_t i = 0; i < SVK_COUNT(commit->history->loaded); i++) {
        svk_loaded_save *loaded = &commit->history->loaded[i];
        loaded->set &= !svk_is_loaded_save(loaded, &file->header.stamp);
    }
}

bool svk_set_aside_if_needed(svk_commit *commit, const svk_slot_file *file, bool *aside,
                             savekit_result *result) {
    svk_role role = svk_flaw_of(commit, file);
    svk_admission admission = SVK_ALWAYS;
    *aside = false;
    if (role == SVK_ROLE_BACKUP) {
        if (is_earlier_save(commit, file)) {
            return true;
        }
        role = SVK_ROLE_REPLACED;
        /* The command does not know how many backups the game has, so it makes none. */
        bool must = svk_has_diverged(commit, file) || commit->request->purpose == SVK_CONVERTING;
        admission = must ? SVK_ALWAYS : SVK_IF_NEEDED;
    }
    svk_filename kept;
    if (!keep_aside(commit, file, role, admission, &kept, result)) {
        return false;
    }
    *aside = *kept.text;
    if (*aside) {
        note_kept_file(commit, file, &kept);
    }
    return true;
}

/* ---- The last good backup ---- */

/* Whether the slot's save, which is being kept, has all that this backup has. */
static bool is_contained_in_save(const svk_commit *commit, const svk_slot_file *backup) {
    const svk_slot_file *save = &commit->old.files[0];
    if (!commit->old.count || svk_flaw_of(commit, save) == SVK_ROLE_DAMAGED) {
        return false;
    }
    /* Release 1.0 made backups only of the saves that it went on from. */
    if (!backup->header.stamp.lineage.playthrough) {
        return true;
    }
    svk_lineage later = svk_lineage_of(&save->header.stamp);
    svk_lineage earlier = svk_lineage_of(&backup->header.stamp);
    return !is_earlier_save(commit, save) && svk_same_playthrough(later, earlier) &&
           later.length > earlier.length &&
           svk_order_of(&save->header.stamp) > svk_order_of(&backup->header.stamp);
}

static bool needs_keeping(const svk_commit *commit, const svk_slot_file *backup) {
    if (commit->old.count && svk_flaw_of(commit, &commit->old.files[0]) == SVK_ROLE_DAMAGED) {
        return true;
    }
    return !is_earlier_save(commit, backup) && !is_contained_in_save(commit, backup);
}

bool svk_keep_if_last_good(svk_commit *commit, const svk_slot_file *backup,
                           savekit_result *result) {
    bool unique = false;
    if (needs_keeping(commit, backup) && !svk_check_unique(commit, backup, &unique, result)) {
        return false;
    }
    if (!unique) {
        return true;
    }
    svk_filename kept;
    if (!keep_aside(commit, backup, SVK_ROLE_LAST_GOOD, SVK_ALWAYS, &kept, result)) {
        return false;
    }
    if (!commit->old.count) {
        commit->kept = kept;
        commit->diverged = svk_has_diverged(commit, backup);
    }
    return true;
}

/* Goes through the backups from the newest, as far as the first that is whole or not needed. */
static bool keep_newest_of(svk_commit *commit, svk_buffer *backups, savekit_result *result) {
    const svk_slots *slots = commit->slots;
    for (size_t i = 0; i < svk_file_count(backups); i++) {
        svk_slot_file *backup = svk_file_at(backups, i);
        if (backup->order && !needs_keeping(commit, backup)) {
            return true;
        }
        savekit_result reading = {0};
        if (!svk_examine(slots, backup, SVK_VERIFY, &reading)) {
            /* One bad sector must not stop all saving, so it is kept unseen, if it can be. */
            svk_filename kept;
            (void)keep_aside(commit, backup, SVK_ROLE_LAST_GOOD, SVK_ALWAYS, &kept, &reading);
            if (reading.status == SAVEKIT_NO_MEMORY) {
                return svk_no_memory(result);
            }
            return true;
        }
        if (svk_is_whole(backup)) {
            return svk_keep_if_last_good(commit, backup, result);
        }
    }
    return true;
}

bool svk_keep_last_good_backup(svk_commit *commit, savekit_result *result) {
    const svk_slots *slots = commit->slots;
    const svk_slot_file *save = &commit->old.files[0];
    bool sound = commit->old.count && svk_flaw_of(commit, save) != SVK_ROLE_DAMAGED;
    /* If this kit wrote the save, that commit has already seen to the backups. */
    if (commit->request->purpose == SVK_CONVERTING ||
        (sound && (svk_was_written_here(commit, save) || !slots->backups))) {
        return true;
    }
    svk_buffer backups = {0};
    bool done = svk_find_role(slots, commit->lock->slot, SVK_ROLE_BACKUP, &backups, result);
    for (size_t i = 0; done && i < svk_file_count(&backups); i++) {
        svk_slot_file *backup = svk_file_at(&backups, i);
        savekit_result ignored;
        bool read = svk_examine(slots, backup, SVK_STAMP, &ignored);
        backup->order = read ? backup->order : SVK_MAX_48_BITS; /* It may be the newest. */
    }
    if (done) {
        svk_sort_slot_files(&backups, 0);
        done = keep_newest_of(commit, &backups, result);
    }
    svk_buffer_free(slots->env, &backups);
    return done;
}

/* ---- Before and after the new file takes its place ---- */

bool svk_sync_kept_files(const svk_commit *commit, savekit_result *result) {
    return !commit->kept_aside || svk_folder_sync(&commit->slots->folder, 0, result);
}

svk_error svk_remove_old_file(const svk_commit *commit, const svk_slot_file *file) {
    if (svk_same_place(file->place, commit->place)) {
        return (svk_error){0};
    }
    svk_error error = svk_file_remove(&commit->slots->folder, file->name.text);
    /* Without a sync, a power cut could bring it back to a slot that has since been deleted. */
    savekit_result ignored;
    (void)svk_folder_sync(&commit->slots->folder, 0, &ignored);
    return error;
}
