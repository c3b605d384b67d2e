#include "slot/series.h"

#include "slot/eviction.h"
#include "slot/transfer.h"

const char *svk_member_name(svk_filename *name, const svk_commit *commit, svk_file_place series,
                            unsigned number) {
    series.number = number;
    return svk_name_file(name, commit->lock->slot, series);
}

bool svk_is_kept(const svk_commit *commit, const svk_slot_file *file, svk_role role,
                 svk_filename *name) {
    svk_file_place series = {file->place.format, role, 0};
    savekit_result ignored;
    bool same = false;
    for (unsigned number = 1; number <= SVK_KEPT_FILES_MAX && !same; number++) {
        svk_member_name(name, commit, series, number);
        if (!svk_has_same_bytes(commit->slots, file, name->text, &same, &ignored)) {
            break;
        }
    }
    if (!same) {
        name->text[0] = '\0';
    }
    return same;
}

/* The first number from 1 that has no file, or 0 if the series is full. */
static bool find_gap(const svk_commit *commit, svk_file_place series, unsigned *gap,
                     savekit_result *result) {
    unsigned bound = svk_series_bound(commit->slots, series.role);
    for (*gap = 1; *gap <= bound; ++*gap) {
        svk_filename name;
        svk_file_info info;
        bool exists = false;
        svk_member_name(&name, commit, series, *gap);
        if (!svk_file_look_up(&commit->slots->folder, name.text, &info, &exists, result)) {
            return false;
        }
        if (!exists) {
            return true;
        }
    }
    *gap = 0;
    return true;
}

bool svk_plan_entry(const svk_commit *commit, const svk_slot_file *file, svk_series_entry *entry,
                    savekit_result *result) {
    if (entry->series.role == SVK_ROLE_BACKUP) {
        return true;
    }
    unsigned gap = 0;
    if (!find_gap(commit, entry->series, &gap, result)) {
        return false;
    }
    return gap || svk_choose_evicted(commit, file, entry, result);
}

bool svk_spare_if_loaded(svk_commit *commit, svk_slot_file oldest, savekit_result *result) {
    svk_loaded_save *loaded = commit->history->loaded;
    if (!loaded[0].set && !loaded[1].set) {
        return true;
    }
    /* A backup that cannot be read is taken for the first loaded save. */
    savekit_result ignored;
    bool unread = !svk_examine(commit->slots, &oldest, SVK_STAMP, &ignored);
    for (unsigned i = 0; i < SVK_COUNT(commit->history->loaded); i++) {
        if (loaded[i].set && (unread || svk_is_loaded_save(&loaded[i], &oldest.header.stamp))) {
            svk_filename name;
            svk_name_file(&name, commit->lock->slot,
                          (svk_file_place){oldest.place.format, SVK_ROLE_LOADED, 1 + i});
            if (!commit->protocol.spare_backup(commit->lock, oldest.name.text, name.text, result)) {
                return false;
            }
            loaded[i].set = oldest.status != SAVEKIT_OK; /* If unread, it may have been another. */
            break;
        }
    }
    return true;
}

bool svk_move_series_down(svk_commit *commit, const svk_series_entry *entry, unsigned first,
                          savekit_result *result) {
    SVK_ASSERT(!entry->stays_out);
    svk_file_place series = entry->series;
    unsigned gap = entry->evicted;
    if (!gap && !find_gap(commit, series, &gap, result)) {
        return false;
    }
    if (!gap) {
        gap = svk_series_bound(commit->slots, series.role);
        svk_slot_file oldest = {.place = series};
        svk_member_name(&oldest.name, commit, series, gap);
        if (!svk_spare_if_loaded(commit, oldest, result)) {
            return false;
        }
    }
    for (; gap > first; gap--) {
        svk_filename from;
        svk_filename to;
        if (!svk_move(commit->lock, svk_member_name(&from, commit, series, gap - 1),
                      svk_member_name(&to, commit, series, gap), result)) {
            return false;
        }
    }
    return true;
}
