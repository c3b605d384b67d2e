/* The commit on storage that can rename:
 *
 * 1. Write the new save to a temporary file, and sync it.
 * 2. Give each old file that must be kept a second name, as number 0 of its series. It is then
 *    "pending", and has displaced nothing.
 * 3. Rename the temporary file over the save. The new save is now visible, but not yet durable.
 * 4. Move each of those series down by one, so that number 0 becomes number 1.
 * 5. commit.c syncs the folder. Only then can a power cut no longer bring the old save back.
 *
 * So a save that fails rotates nothing. A number 0 that a crash left is listed like any other
 * member, and moves down when its series is next used. */
#include "slot/replaced.h"
#include "slot/series.h"
#include "slot/transfer.h"

/* Deals with a number 0 that a crash left. If that is `file` itself, it stays, with `*pending`. */
static bool clear_number_zero(svk_commit *commit, const svk_slot_file *file, svk_file_place series,
                              bool *pending, savekit_result *result) {
    const svk_slots *slots = commit->slots;
    svk_slot_file left = {.place = series};
    bool exists = false;
    svk_member_name(&left.name, commit, series, 0);
    if (!svk_file_look_up(&slots->folder, left.name.text, &left.info, &exists, result) ||
        (exists && !svk_has_same_bytes(slots, file, left.name.text, pending, result))) {
        return false;
    }
    if (!exists || *pending) {
        return true;
    }
    svk_series_entry entry = {.series = series};
    if (!svk_examine(slots, &left, SVK_STAMP, result) ||
        !svk_plan_entry(commit, &left, &entry, result) ||
        !svk_move_series_down(commit, &entry, 0, result)) {
        return false;
    }
    /* A rename between two links to one file leaves both, hence the removal. */
    return svk_remove(&slots->folder, left.name.text, result);
}

static bool add_pending_entry(svk_commit *commit, const svk_slot_file *file,
                              svk_series_entry *entry, savekit_result *result) {
    bool pending = false;
    if (!clear_number_zero(commit, file, entry->series, &pending, result)) {
        return false;
    }
    entry->admission = pending ? SVK_ALWAYS : entry->admission;
    if (!svk_plan_entry(commit, file, entry, result)) {
        return false;
    }
    if (entry->stays_out) {
        return true;
    }
    svk_filename name;
    svk_member_name(&name, commit, entry->series, 0);
    if (!pending && !svk_duplicate(commit->lock, file->name.text, name.text, result)) {
        return false;
    }
    SVK_ASSERT(commit->pending_count < SVK_COUNT(commit->pending));
    commit->pending[commit->pending_count++] = *entry;
    return true;
}

static bool name_old_files(svk_commit *commit, savekit_result *result) {
    if (!svk_keep_last_good_backup(commit, result)) {
        return false;
    }
    for (size_t rank = commit->old.count; rank-- > 0;) {
        const svk_slot_file *file = &commit->old.files[rank];
        svk_series_entry backup = {.series = {file->place.format, SVK_ROLE_BACKUP, 0}};
        bool aside = false;
        if (!svk_set_aside_if_needed(commit, file, &aside, result)) {
            return false;
        }
        if (!aside && commit->slots->backups && !add_pending_entry(commit, file, &backup, result)) {
            return false;
        }
    }
    return svk_sync_kept_files(commit, result);
}

/* A failure loses nothing, so it is not reported. The file then stays as number 0. */
static void finish_pending_entries(svk_commit *commit) {
    while (commit->pending_count) {
        const svk_series_entry *entry = &commit->pending[--commit->pending_count];
        svk_filename first;
        savekit_result ignored;
        if (!svk_move_series_down(commit, entry, 0, &ignored) &&
            strcmp(commit->kept.text, svk_member_name(&first, commit, entry->series, 1)) == 0) {
            svk_member_name(&commit->kept, commit, entry->series, 0);
        }
    }
}

static void cancel_pending_entries(svk_commit *commit) {
    while (commit->pending_count) {
        svk_filename name;
        svk_member_name(&name, commit, commit->pending[--commit->pending_count].series, 0);
        (void)svk_file_remove(&commit->slots->folder, name.text);
    }
}

/* Links from other folders, with other locks, may lead to the same target. So a temporary file
 * there is numbered after this lock's own file, and the next save still finds it after a crash. */
static uint32_t temporary_number(const svk_commit *commit) {
    if (!commit->location.behind_link || !commit->lock->held) {
        return commit->lock->temporary;
    }
    svk_filename name;
    svk_file_info lock = {0};
    (void)svk_file_inspect(&commit->slots->folder, svk_name_lock(&name, commit->lock->slot), &lock);
    return lock.id ? (uint32_t)lock.id | 1U << 31 : (uint32_t)svk_random(&(uint64_t){0});
}

static bool install_by_rename(svk_commit *commit, savekit_result *result) {
    const svk_folder *folder = &commit->location.folder;
    svk_filename temporary;
    svk_name_temporary(&temporary, commit->lock->slot, temporary_number(commit));
    if (!svk_file_write(folder, temporary.text, &commit->info, commit->request->content,
                        &commit->stamp, result)) {
        return false;
    }
    if (!name_old_files(commit, result) ||
        !svk_file_check(svk_file_rename(folder, temporary.text, commit->location.name), "replace",
                        commit->name.text, result)) {
        cancel_pending_entries(commit);
        (void)svk_file_remove(folder, temporary.text);
        return false;
    }
    finish_pending_entries(commit);
    return true;
}

/* A save in the other format does no harm if it has to stay, since the new one outranks it. */
static bool remove_other_format(svk_commit *commit, savekit_result *result) {
    (void)result;
    for (size_t rank = commit->old.count; rank-- > 0;) {
        (void)svk_remove_old_file(commit, &commit->old.files[rank]);
    }
    return true;
}

svk_protocol svk_rename_protocol(void) {
    return (svk_protocol){.role_after_main = SVK_ROLE_MAIN,
                          .install = install_by_rename,
                          .clean_up = remove_other_format,
                          .enter_series = add_pending_entry,
                          .spare_backup = svk_move};
}
