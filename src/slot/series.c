#include "slot/series.h"

#include "slot/transfer.h"

static const char *series_name(svk_filename *name, const svk_claim *claim, svk_file_place series,
                               unsigned number) {
    series.number = number;
    return svk_name_file(name, claim->slot, series);
}

/* The first number from 1 that has no file, or 0 if the series is full. */
static bool find_gap(const svk_claim *claim, svk_file_place series, unsigned *gap,
                     savekit_result *result) {
    unsigned bound = svk_series_bound(claim->slots, series.role);
    for (*gap = 1; *gap <= bound; ++*gap) {
        svk_filename name;
        svk_file_info info;
        svk_error error =
            svk_file_inspect(&claim->slots->folder, series_name(&name, claim, series, *gap), &info);
        if (error.kind == SVK_ERROR_MISSING) {
            return true;
        }
        if (!svk_file_check(error, "open", name.text, result)) {
            return false;
        }
    }
    *gap = 0;
    return true;
}

/* ---- What a full series lets go of ---- */

/* The pin that a backup may be. One that cannot be read is taken for the first that is set. */
static svk_pin *pin_of(const svk_keeping *keeping, svk_found *backup) {
    svk_memo *memo = keeping->memo;
    if (!memo->pins[0].set && !memo->pins[1].set) {
        return NULL;
    }
    savekit_result ignored;
    bool unread = !svk_examine(keeping->claim->slots, backup, SVK_STAMP, &ignored);
    for (size_t i = 0; i < SVK_COUNT(memo->pins); i++) {
        svk_pin *pin = &memo->pins[i];
        if (pin->set && (unread || svk_pin_holds(pin, &backup->header.stamp))) {
            return pin;
        }
    }
    return NULL;
}

/* The oldest backup is about to go. If the game loaded it, it stays under another name, because the
 * game may since have started anew without saying so. */
static bool spare_if_loaded(svk_keeping *keeping, svk_found oldest, savekit_result *result) {
    const svk_claim *claim = keeping->claim;
    svk_pin *pin = pin_of(keeping, &oldest);
    if (!pin) {
        return true;
    }
    svk_file_place place = {oldest.place.format, SVK_ROLE_LOADED,
                            1 + (unsigned)(pin - keeping->memo->pins)};
    svk_filename name;
    svk_name_file(&name, claim->slot, place);
    if (svk_two_copies(claim->slots)) {
        if (!svk_duplicate(claim, oldest.name.text, name.text, result)) {
            if (result->status != SAVEKIT_NO_SPACE) {
                return false;
            }
            svk_forgive(result); /* The room is better spent on the save. */
        }
    } else if (!svk_move(claim, oldest.name.text, name.text, result)) {
        return false;
    }
    pin->set = oldest.status != SAVEKIT_OK; /* If it could not be read, it may have been another. */
    return true;
}

bool svk_keep_neighbours(const svk_keeping *keeping, bool whole_folder, svk_neighbours *near,
                         savekit_result *result) {
    const svk_claim *claim = keeping->claim;
    if (!svk_neighbours_find(near, claim->slots, claim->slot, whole_folder, result)) {
        return false;
    }
    for (size_t i = 0; i < keeping->count; i++) {
        const svk_staged_file *staged = &keeping->staged[i];
        svk_filename name;
        if (staged->evicted) {
            svk_neighbours_drop(near, series_name(&name, claim, staged->series, staged->evicted));
        }
    }
    return true;
}

/* Chooses the member of a full series that makes room for `incoming`: its number, or 0 if
 * `incoming` stays out. */
static bool choose_evicted(const svk_keeping *keeping, const svk_found *incoming,
                           svk_file_place series, svk_admission admission, unsigned *evicted,
                           savekit_result *result) {
    const svk_claim *claim = keeping->claim;
    const svk_slots *slots = claim->slots;
    svk_found rivals[1 + SVK_KEPT_FILES_MAX];
    size_t count = 0;
    if (admission == SVK_IF_NEEDED) {
        rivals[count] = *incoming;
        rivals[count++].place.number = 0;
    }
    /* One that cannot be read could be the longest, so it stays. */
    savekit_result reading = {0};
    for (series.number = 1; series.number <= SVK_KEPT_FILES_MAX; series.number++) {
        rivals[count] = (svk_found){.place = series};
        svk_name_file(&rivals[count].name, claim->slot, series);
        count += svk_examine(slots, &rivals[count], SVK_STAMP, &reading);
    }
    if (count < 2) {
        return svk_fail(result, reading.status, "%s", reading.message);
    }
    svk_neighbours near = {0};
    bool found = svk_keep_neighbours(keeping, true, &near, result);
    if (found && series.role != SVK_ROLE_DAMAGED) {
        svk_found arriving = *incoming;
        arriving.place = series;
        found = svk_neighbours_add(&near, slots, &arriving, result);
    }
    if (found) {
        *evicted = rivals[svk_least_needed(slots, &near, rivals, count)].place.number;
    }
    svk_neighbours_free(&near, slots);
    return found;
}

/* ---- Moving a series ---- */

/* Frees the number `first`. Files move down only as far as the first gap, so finishing a rotation
 * that was cut short costs no second file. Where there is none, the evicted member is lost. */
static bool move_series_down(svk_keeping *keeping, svk_staged_file move, unsigned first,
                             savekit_result *result) {
    const svk_claim *claim = keeping->claim;
    svk_file_place series = move.series;
    unsigned gap = move.evicted;
    if (!gap && !find_gap(claim, series, &gap, result)) {
        return false;
    }
    if (!gap) {
        gap = svk_series_bound(claim->slots, series.role);
        svk_found oldest = {.place = series};
        series_name(&oldest.name, claim, series, gap);
        if (!spare_if_loaded(keeping, oldest, result)) {
            return false;
        }
    }
    for (; gap > first; gap--) {
        svk_filename from;
        svk_filename to;
        if (!svk_move(claim, series_name(&from, claim, series, gap - 1),
                      series_name(&to, claim, series, gap), result)) {
            return false;
        }
    }
    return true;
}

/* Sets `move->evicted` for a series other than the backups, and says whether `incoming` enters. */
static bool plan_move(const svk_keeping *keeping, const svk_found *incoming,
                      svk_admission admission, svk_staged_file *move, bool *enters,
                      savekit_result *result) {
    unsigned gap = 0;
    *enters = true;
    if (move->series.role == SVK_ROLE_BACKUP) {
        return true;
    }
    if (!find_gap(keeping->claim, move->series, &gap, result)) {
        return false;
    }
    if (gap) {
        return true;
    }
    if (!choose_evicted(keeping, incoming, move->series, admission, &move->evicted, result)) {
        return false;
    }
    *enters = move->evicted != 0;
    return true;
}

/* Deals with a number 0 that a crash left. If that is `file` itself, it stays, with `*staged`. */
static bool clear_stage(svk_keeping *keeping, const svk_found *file, svk_file_place series,
                        bool *staged, savekit_result *result) {
    const svk_claim *claim = keeping->claim;
    const svk_slots *slots = claim->slots;
    svk_found left = {.place = series};
    svk_error error =
        svk_file_inspect(&slots->folder, series_name(&left.name, claim, series, 0), &left.info);
    *staged = false;
    if (error.kind) {
        return error.kind == SVK_ERROR_MISSING ||
               svk_file_check(error, "open", left.name.text, result);
    }
    if (!svk_has_same_bytes(slots, file, left.name.text, staged, result)) {
        return false;
    }
    if (*staged) {
        return true;
    }
    svk_staged_file move = {series, 0};
    bool enters = true;
    if (!svk_examine(slots, &left, SVK_STAMP, result) ||
        !plan_move(keeping, &left, SVK_ALWAYS, &move, &enters, result) ||
        !move_series_down(keeping, move, 0, result)) {
        return false;
    }
    /* A rename between two links to one file leaves both, hence the removal. */
    return svk_remove(&slots->folder, left.name.text, result);
}

static bool enter_series(svk_keeping *keeping, const svk_found *file, svk_role part,
                         svk_admission admission, bool *enters, savekit_result *result) {
    const svk_claim *claim = keeping->claim;
    bool two_copies = svk_two_copies(claim->slots);
    svk_staged_file move = {{file->place.format, part, 0}, 0};
    svk_filename name;
    bool staged = false;
    if (!two_copies && !clear_stage(keeping, file, move.series, &staged, result)) {
        return false;
    }
    if (!plan_move(keeping, file, staged ? SVK_ALWAYS : admission, &move, enters, result)) {
        return false;
    }
    if (!*enters) {
        return true;
    }
    if (two_copies) {
        return move_series_down(keeping, move, 1, result) &&
               svk_duplicate(claim, file->name.text, series_name(&name, claim, move.series, 1),
                             result);
    }
    if (!staged &&
        !svk_duplicate(claim, file->name.text, series_name(&name, claim, move.series, 0), result)) {
        return false;
    }
    keeping->staged[keeping->count++] = move;
    return true;
}

/* Whether one of a series' first members has the file's bytes; if so, `*name` is that one. */
static bool find_in_series(const svk_claim *claim, const svk_found *file, svk_role part,
                           unsigned members, svk_filename *name, bool *found,
                           savekit_result *result) {
    svk_file_place series = {file->place.format, part, 0};
    *found = false;
    for (unsigned number = 1; number <= members && !*found; number++) {
        if (!svk_has_same_bytes(claim->slots, file, series_name(name, claim, series, number), found,
                                result)) {
            return false;
        }
    }
    return true;
}

bool svk_keep_as_backup(svk_keeping *keeping, const svk_found *file, savekit_result *result) {
    const svk_slots *slots = keeping->claim->slots;
    if (svk_series_bound(slots, SVK_ROLE_BACKUP) == 0) {
        /* The older of two copies may be the only backup. */
        return !slots->backups || spare_if_loaded(keeping, *file, result);
    }
    /* Among two copies, a save that failed may have rotated it in already. */
    svk_filename name;
    bool there = false;
    if (svk_two_copies(slots) &&
        !find_in_series(keeping->claim, file, SVK_ROLE_BACKUP, 1, &name, &there, result)) {
        return false;
    }
    return there || enter_series(keeping, file, SVK_ROLE_BACKUP, SVK_ALWAYS, &there, result);
}

bool svk_is_kept(const svk_claim *claim, const svk_found *file, svk_role series,
                 svk_filename *name) {
    savekit_result ignored;
    bool there = false;
    if (!find_in_series(claim, file, series, SVK_KEPT_FILES_MAX, name, &there, &ignored) ||
        !there) {
        name->text[0] = '\0';
    }
    return *name->text;
}

bool svk_keep_aside(svk_keeping *keeping, const svk_found *file, svk_role series,
                    svk_admission admission, svk_filename *name, savekit_result *result) {
    /* A file that is kept already must not push another out. */
    if (!svk_is_kept(keeping->claim, file, series, name)) {
        bool enters = false;
        if (!enter_series(keeping, file, series, admission, &enters, result)) {
            return false;
        }
        if (enters) {
            series_name(name, keeping->claim, (svk_file_place){file->place.format, series, 0}, 1);
        }
    }
    keeping->aside |= *name->text != '\0';
    return true;
}

void svk_keep_settle(svk_keeping *keeping, svk_filename *name) {
    while (keeping->count) {
        svk_staged_file move = keeping->staged[--keeping->count];
        svk_filename first;
        savekit_result ignored;
        if (!move_series_down(keeping, move, 0, &ignored) &&
            strcmp(name->text, series_name(&first, keeping->claim, move.series, 1)) == 0) {
            series_name(name, keeping->claim, move.series, 0);
        }
    }
}

void svk_keep_cancel(svk_keeping *keeping) {
    const svk_claim *claim = keeping->claim;
    svk_filename stage;
    while (keeping->count) {
        (void)svk_file_remove(
            &claim->slots->folder,
            series_name(&stage, claim, keeping->staged[--keeping->count].series, 0));
    }
}
