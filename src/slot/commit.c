#include "slot/commit.h"

#include "slot/order.h"
#include "slot/replaced.h"
#include "storage/dates.h"

/* Where the slot's save is missing or unreadable, its side files still say how far it had come. */
static bool follow_side_files(svk_commit *commit, savekit_result *result) {
    svk_buffer files = {0};
    bool found = svk_find_side_files(commit->slots, commit->lock->slot, &files, result);
    for (size_t i = 0; found && i < svk_file_count(&files); i++) {
        svk_slot_file *file = svk_file_at(&files, i);
        savekit_result ignored;
        if (svk_examine(commit->slots, file, SVK_STAMP, &ignored)) {
            svk_order_follow_file(commit->slots, &commit->stamp, &file->header.stamp);
        }
    }
    svk_buffer_free(commit->slots->env, &files);
    return found;
}

/* The new file must rank after every save that there is, and every one that this slot has had. */
static bool choose_stamp(svk_commit *commit, savekit_result *result) {
    const svk_candidates *old = &commit->old;
    const svk_last_seen *seen = &commit->history->seen;
    commit->stamp = commit->request->stamp;
    commit->stamp.generation = 1;
    svk_order_follow_folder(commit->slots, &commit->stamp);
    for (size_t i = 0; i < old->count; i++) {
        svk_order_follow_file(commit->slots, &commit->stamp, &old->files[i].header.stamp);
    }
    if (seen->known) {
        svk_order_follow_file(commit->slots, &commit->stamp, &seen->header.stamp);
    }
    if (old->count && svk_is_whole(&old->files[0])) {
        return true;
    }
    return follow_side_files(commit, result);
}

/* The new file gets the old one's permissions. For a symbolic link, it replaces the target. */
static bool choose_place(svk_commit *commit, savekit_result *result) {
    const svk_request *request = commit->request;
    svk_candidates *old = &commit->old;
    commit->place = (svk_file_place){request->format, SVK_ROLE_MAIN, 1};
    if (old->count && svk_same_place(old->files[0].place, commit->place)) {
        commit->place.role = commit->protocol.role_after_main;
    }
    svk_name_file(&commit->name, commit->lock->slot, commit->place);

    const svk_slot_file *overwritten = NULL;
    for (size_t i = 0; i < old->count; i++) {
        if (svk_same_place(old->files[i].place, commit->place)) {
            overwritten = &old->files[i];
        }
    }
    if (old->count) {
        commit->info = (overwritten ? overwritten : &old->files[0])->info;
    }
    commit->info.linked = overwritten && commit->info.linked;
    commit->info.modified = request->edited ? 0 : svk_date_of_time(commit->stamp.saved_at);
    if (request->purpose == SVK_CONVERTING) {
        /* From here on, a file in the other format is none of this commit's business. */
        memmove(old->files, overwritten ? overwritten : old->files, sizeof *overwritten);
        old->count = overwritten != NULL;
    }
    return svk_location_find(&commit->location, &commit->slots->folder, commit->name.text,
                             &commit->info, result);
}

/* Puts the new save in the slot's history and in the result. */
static void record_commit(const svk_commit *commit, savekit_result *result) {
    const svk_request *request = commit->request;
    const svk_candidates *old = &commit->old;
    svk_history *history = commit->history;
    history->backup_chosen = history->load_failed = history->area_failed = false;
    history->seen = (svk_last_seen){
        .known = request->purpose == SVK_SAVING,
        .written = true,
        .place = commit->place,
        .info = commit->info,
        .header = {.format = request->format,
                   .version = commit->slots->version,
                   .stamp = commit->stamp,
                   .intact = true},
        .before = old->count ? svk_lineage_of(&old->files[0].header.stamp) : (svk_lineage){0},
    };
    result->format = request->format;
    result->saved_at = commit->stamp.saved_at;
    result->playthrough = commit->stamp.lineage.playthrough;
    result->diverged = commit->diverged;
    memcpy(result->kept, commit->kept.text, strlen(commit->kept.text) + 1);
}

static bool confirm_commit(const svk_commit *commit, savekit_result *result) {
    if (commit->location.behind_link && !svk_folder_confirm(&commit->location.folder, result)) {
        return false;
    }
    return svk_folder_confirm(&commit->slots->folder, result);
}

bool svk_commit_locked(const svk_slot_lock *lock, const svk_request *request,
                       savekit_result *result) {
    SVK_ASSERT(strcmp(lock->slot, request->history->slot) == 0);
    svk_commit commit = {
        .slots = lock->slots,
        .lock = lock,
        .request = request,
        .history = request->history,
        .protocol = svk_two_copies(lock->slots) ? svk_two_copy_protocol() : svk_rename_protocol(),
    };
    if (!svk_examine_old_files(&commit, result)) {
        return false;
    }
    if (!commit.old.count && !svk_sync_folder_name(commit.slots, result)) {
        return false;
    }
    if (!choose_stamp(&commit, result) || !choose_place(&commit, result) ||
        !commit.protocol.install(&commit, result)) {
        return false;
    }
    /* The new save is visible from here on, whatever fails, and durable once it is confirmed. The
     * exception is edited JSON in two copies, which a whole copy outranks until `clean_up`. */
    record_commit(&commit, result);
    return confirm_commit(&commit, result) && commit.protocol.clean_up(&commit, result);
}

bool svk_slots_commit(svk_slots *slots, const svk_request *request, savekit_result *result) {
    svk_slot_lock lock;
    bool done = svk_lock_slot(&lock, slots, request->history->slot, SVK_LOCK_CREATE, result) &&
                svk_commit_locked(&lock, request, result);
    svk_unlock_slot(&lock, false);
    return done;
}

svk_request svk_request_copy(svk_slots *slots, svk_history *to, svk_purpose purpose,
                             const svk_header *source, svk_content content) {
    svk_request request = {.history = to, .purpose = purpose, .content = content};
    request.format = source->format;
    request.edited = !source->intact;
    /* The kind stays. So does a rescue file's refusal, since the copy holds the same values. */
    request.stamp = source->stamp;
    svk_order_stamp(slots, &request.stamp);
    svk_lineage lineage = svk_lineage_of(&source->stamp);
    /* What was edited or refused is not the save that its header names. */
    if (!lineage.playthrough || request.edited || *source->stamp.refusal) {
        lineage = svk_branch_off(&slots->draws, lineage);
    }
    request.stamp.lineage = lineage;
    return request;
}
