#include "slot/replaced.h"

/* ---- What this kit knows of a file ---- */

static bool is_untouched(const svk_last_seen *seen, const svk_found *file) {
    return seen->known && seen->verdict == SAVEKIT_OK && svk_same_place(seen->place, file->place) &&
           file->info.modified && seen->info.modified == file->info.modified &&
           seen->info.id == file->info.id && seen->info.size == file->info.size;
}

/* Whether an examined file is the one last seen, though a cloud client may have rewritten it. */
static bool is_familiar(const svk_last_seen *seen, const svk_found *file) {
    const svk_stamp *known = &seen->header.stamp;
    const svk_stamp *stamp = &file->header.stamp;
    return seen->known && svk_same_place(seen->place, file->place) &&
           seen->info.size == file->info.size && known->generation == stamp->generation &&
           known->saved_at == stamp->saved_at && known->lineage.branch == stamp->lineage.branch;
}

static bool was_written_here(const svk_replacement *old, const svk_found *file) {
    const svk_last_seen *seen = &old->request->memo->seen;
    return seen->written && is_familiar(seen, file);
}

static savekit_status verdict_on(const svk_replacement *old, const svk_found *file) {
    const svk_last_seen *seen = &old->request->memo->seen;
    if (!is_familiar(seen, file)) {
        return file->status;
    }
    if (seen->verdict != SAVEKIT_OK) {
        return seen->verdict;
    }
    return old->request->memo->area_failed ? SAVEKIT_INVALID : file->status;
}

/* ---- Files that are not to be replaced ---- */

/* A version or a format under a checksum that fails may be the damage itself. So once a load or the
 * player has passed it over for another, such a file is kept like any other that is spoiled. */
static bool may_be_spoiled(const svk_replacement *old, const svk_found *file) {
    const svk_request *request = old->request;
    const svk_header *header = &file->header;
    if (header->format != SAVEKIT_JSON || header->plain || header->intact) {
        return false;
    }
    return file != &old->survey.copies[0] || request->purpose == SVK_RESTORING ||
           request->memo->backup_chosen;
}

static bool check_may_replace(const svk_replacement *old, const svk_found *file,
                              savekit_result *result) {
    int version = old->keeping.claim->slots->version;
    const char *name = file->name.text;
    if (may_be_spoiled(old, file)) {
        return true;
    }
    if (svk_found_is_whole(file) && old->request->purpose != SVK_RESTORING &&
        !svk_is_of_kind(&file->header.stamp, old->request->stamp.kind)) {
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
    if (file->status == SAVEKIT_OK && verdict_on(old, file) == SAVEKIT_TOO_NEW) {
        return svk_fail(result, SAVEKIT_TOO_NEW,
                        "%s has a key that this build does not know, though it is of the same "
                        "version, so it was not overwritten",
                        name);
    }
    return true;
}

bool svk_replacement_start(svk_replacement *old, const svk_claim *claim, const svk_request *request,
                           savekit_result *result) {
    const svk_slots *slots = claim->slots;
    const svk_last_seen *seen = &request->memo->seen;
    *old = (svk_replacement){.request = request, .keeping = {claim, request->memo}};
    if (!svk_survey_find(slots, request->slot, &old->survey, result)) {
        return false;
    }
    for (size_t i = 0; i < old->survey.count; i++) {
        svk_found *file = &old->survey.copies[i];
        if (is_untouched(seen, file)) {
            file->header = seen->header;
            file->order = svk_order_of(&seen->header.stamp);
            file->verified = true;
        } else if (!svk_examine(slots, file, SVK_VERIFY, result)) {
            return false;
        }
    }
    svk_survey_rank(slots, &old->survey, request->format);
    for (size_t i = 0; i < old->survey.count; i++) {
        if (!check_may_replace(old, &old->survey.copies[i], result)) {
            return false;
        }
    }
    return true;
}

/* ---- Which series a file belongs in ---- */

/* Whether the state that is being saved has gone on from this file. */
static bool is_ancestor(const svk_replacement *old, const svk_found *file) {
    const svk_request *request = old->request;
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
    if (was_written_here(old, file)) {
        /* The player has gone back to an earlier save. What they left counts until they pass it. */
        return theirs.length < own.length;
    }
    /* A save knows only its own branch, so for one from further back this is an inference. It is
     * not made for a file that has turned up in the slot while the game ran. */
    const svk_last_seen *seen = &request->memo->seen;
    bool turned_up = file == &old->survey.copies[0] && seen->known && !is_familiar(seen, file);
    return !turned_up && theirs.length < parent.length && file->order < ancestry->parent_order;
}

static bool is_earlier_save(const svk_replacement *old, const svk_found *file) {
    return !old->request->memo->load_failed && is_ancestor(old, file);
}

static bool has_diverged(const svk_replacement *old, const svk_found *file) {
    const svk_request *request = old->request;
    svk_lineage parent = request->ancestry.parent;
    svk_lineage theirs = svk_lineage_of(&file->header.stamp);
    return request->purpose == SVK_SAVING && svk_same_playthrough(parent, theirs) &&
           theirs.length >= parent.length && !svk_same_save(parent, theirs) &&
           !was_written_here(old, file) && !is_ancestor(old, file);
}

/* Why a file must be kept aside, whatever its playthrough; or SVK_ROLE_BACKUP if nothing is amiss.
 */
static svk_role flaw_of(const svk_replacement *old, const svk_found *file) {
    savekit_status verdict = verdict_on(old, file);
    if (verdict != SAVEKIT_OK && verdict != SAVEKIT_TOO_OLD) {
        return SVK_ROLE_DAMAGED;
    }
    if (file->header.version < old->keeping.claim->slots->version) {
        return SVK_ROLE_OLD;
    }
    return file->header.intact ? SVK_ROLE_BACKUP : SVK_ROLE_EDITED;
}

/* ---- The slot's own files ---- */

/* Keeps a file aside if it needs that. `*kept` is "" if it does not, or if there is no room. */
static bool set_aside(svk_replacement *old, const svk_found *file, svk_filename *kept,
                      savekit_result *result) {
    svk_role series = flaw_of(old, file);
    svk_admission admission = SVK_ALWAYS;
    kept->text[0] = '\0';
    if (series == SVK_ROLE_BACKUP) {
        if (is_earlier_save(old, file)) {
            return true;
        }
        series = SVK_ROLE_REPLACED;
        /* The command does not know how many backups the game has, so it makes none. */
        bool must = has_diverged(old, file) || old->request->purpose == SVK_CONVERTING;
        admission = must ? SVK_ALWAYS : SVK_IF_NEEDED;
    }
    if (!svk_keep_aside(&old->keeping, file, series, admission, kept, result)) {
        return false;
    }
    if (*kept->text) {
        svk_memo_unpin(old->request->memo, &file->header.stamp);
    }
    return true;
}

static bool keep_slot_file(svk_replacement *old, size_t rank, savekit_result *result) {
    const svk_found *file = &old->survey.copies[rank];
    svk_filename kept;
    if (!set_aside(old, file, &kept, result)) {
        return false;
    }
    if (!*kept.text) {
        /* The newer of two copies stays where it is, as the first backup. */
        bool stays = rank == 0 && svk_two_copies(old->keeping.claim->slots);
        return stays || svk_keep_as_backup(&old->keeping, file, result);
    }
    bool diverged = file->status == SAVEKIT_OK && has_diverged(old, file);
    if (diverged || (rank == 0 && !old->diverged)) {
        old->kept = kept;
        old->reported = file;
        old->diverged = diverged;
    }
    return true;
}

/* ---- The last good backup ---- */

/* Whether the slot's save, which is being kept, has all that this backup has. */
static bool is_carried_on(const svk_replacement *old, const svk_found *backup) {
    const svk_found *save = &old->survey.copies[0];
    if (!old->survey.count || flaw_of(old, save) == SVK_ROLE_DAMAGED) {
        return false;
    }
    /* Release 1.0 made backups only of the saves that it went on from. */
    if (!backup->header.stamp.lineage.playthrough) {
        return true;
    }
    return !is_earlier_save(old, save) &&
           svk_supersedes(&save->header.stamp, &backup->header.stamp);
}

/* Later saves will rotate a backup out. That is a loss if the save which followed it is damaged,
 * has vanished, or was overwritten by cloud sync. */
static bool needs_keeping(const svk_replacement *old, const svk_found *backup) {
    if (old->survey.count && flaw_of(old, &old->survey.copies[0]) == SVK_ROLE_DAMAGED) {
        return true;
    }
    return !is_earlier_save(old, backup) && !is_carried_on(old, backup);
}

static bool keep_as_last_good(svk_replacement *old, const svk_found *backup,
                              savekit_result *result) {
    const svk_slots *slots = old->keeping.claim->slots;
    svk_neighbours near = {0};
    bool done = svk_keep_neighbours(&old->keeping, false, &near, result);
    bool unique = done && svk_standing_of(slots, &near, backup) == SVK_UNIQUE;
    svk_neighbours_free(&near, slots);
    if (!unique) {
        return done;
    }
    svk_filename kept;
    if (!svk_keep_aside(&old->keeping, backup, SVK_ROLE_LAST_GOOD, SVK_ALWAYS, &kept, result)) {
        return false;
    }
    if (!old->survey.count) {
        old->kept = kept;
        old->diverged = has_diverged(old, backup);
    }
    return true;
}

/* Goes through the backups from the newest, as far as the first that is whole or not needed. */
static bool keep_newest_of(svk_replacement *old, svk_buffer *backups, savekit_result *result) {
    const svk_slots *slots = old->keeping.claim->slots;
    for (size_t i = 0; i < svk_found_count(backups); i++) {
        svk_found *backup = svk_found_at(backups, i);
        if (backup->order && !needs_keeping(old, backup)) {
            return true;
        }
        savekit_result reading = {0};
        if (!svk_examine(slots, backup, SVK_VERIFY, &reading)) {
            /* One bad sector must not stop all saving, so it is kept unseen, if it can be. */
            svk_filename kept;
            (void)svk_keep_aside(&old->keeping, backup, SVK_ROLE_LAST_GOOD, SVK_ALWAYS, &kept,
                                 &reading);
            return reading.status != SAVEKIT_NO_MEMORY || svk_no_memory(result);
        }
        if (svk_found_is_whole(backup)) {
            return !needs_keeping(old, backup) || keep_as_last_good(old, backup, result);
        }
    }
    return true;
}

static bool keep_last_good_backup(svk_replacement *old, savekit_result *result) {
    const svk_slots *slots = old->keeping.claim->slots;
    const svk_found *save = &old->survey.copies[0];
    bool sound = old->survey.count && flaw_of(old, save) != SVK_ROLE_DAMAGED;
    /* The commit that wrote the save has already looked behind it. */
    if (sound && (was_written_here(old, save) || !slots->backups)) {
        return true;
    }
    svk_buffer backups = {0};
    bool done = svk_survey_series(slots, old->request->slot, SVK_ROLE_BACKUP, &backups, result);
    for (size_t i = 0; done && i < svk_found_count(&backups); i++) {
        svk_found *backup = svk_found_at(&backups, i);
        savekit_result ignored;
        bool read = svk_examine(slots, backup, SVK_STAMP, &ignored);
        backup->order = read ? backup->order : SVK_MAX_48_BITS; /* It may be the newest. */
    }
    if (done) {
        svk_found_sort_slot(&backups, 0);
        done = keep_newest_of(old, &backups, result);
    }
    svk_buffer_free(slots->env, &backups);
    return done;
}

/* Among two copies, the older is the newest backup, and is about to be overwritten. */
static bool keep_older_copy(svk_replacement *old, const svk_found *older, savekit_result *result) {
    const svk_found *save = &old->survey.copies[0];
    bool as_left =
        was_written_here(old, save) && verdict_on(old, save) == SAVEKIT_OK &&
        svk_found_is_whole(older) &&
        svk_same_save(old->request->memo->seen.before, svk_lineage_of(&older->header.stamp));
    if (as_left) {
        /* The commit that wrote the save has already kept this one, if it needed that. */
        return flaw_of(old, older) != SVK_ROLE_BACKUP ||
               svk_keep_as_backup(&old->keeping, older, result);
    }
    svk_filename kept;
    bool is_news = has_diverged(old, older) &&
                   !svk_is_kept(old->keeping.claim, older, SVK_ROLE_REPLACED, &kept);
    if (flaw_of(old, older) != SVK_ROLE_BACKUP || is_news) {
        return keep_slot_file(old, (size_t)(older - save), result);
    }
    if (needs_keeping(old, older) && !keep_as_last_good(old, older, result)) {
        return false;
    }
    return svk_keep_as_backup(&old->keeping, older, result);
}

bool svk_replacement_keep(svk_replacement *old, savekit_result *result) {
    const svk_slots *slots = old->keeping.claim->slots;
    const svk_survey *survey = &old->survey;
    bool older_copy_is_last_good = svk_two_copies(slots) && survey->count > 1 &&
                                   svk_found_is_whole(&survey->copies[1]) &&
                                   flaw_of(old, &survey->copies[0]) == SVK_ROLE_DAMAGED;
    bool converting = old->request->purpose == SVK_CONVERTING;
    if (!older_copy_is_last_good && !converting && !keep_last_good_backup(old, result)) {
        return false;
    }
    for (size_t rank = survey->count; rank-- > 0;) {
        bool kept = rank > 0 && svk_two_copies(slots)
                        ? keep_older_copy(old, &survey->copies[rank], result)
                        : keep_slot_file(old, rank, result);
        if (!kept) {
            return false;
        }
    }
    /* Among two copies a series moves at once, so the newer may have pushed the older down it. */
    if (svk_two_copies(slots) && old->reported && old->reported != &survey->copies[0]) {
        svk_filename slot;
        svk_file_place place;
        (void)svk_name_parse_file(old->kept.text, &slot, &place);
        old->diverged = svk_is_kept(old->keeping.claim, old->reported, place.role, &old->kept);
    }
    /* What is kept aside may be the only copy anywhere, so its new name goes to the disk first. */
    return !old->keeping.aside || svk_folder_sync(&slots->folder, 0, result);
}
