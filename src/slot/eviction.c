#include "slot/eviction.h"

/* A file is judged by its "neighbours": the slot's side files, and perhaps the other slots' saves.
 * One that cannot be read is left out, which can only make the others count for more. */

/* What failed to load, was edited or was refused cannot stand in for another file. */
static bool can_stand_in(svk_role role) {
    return role != SVK_ROLE_DAMAGED && role != SVK_ROLE_EDITED && role != SVK_ROLE_RESCUE;
}

static bool is_being_evicted(const svk_commit *commit, svk_file_place place) {
    for (size_t i = 0; i < commit->pending_count; i++) {
        const svk_series_entry *entry = &commit->pending[i];
        svk_file_place evicted = {entry->series.format, entry->series.role, entry->evicted};
        if (entry->evicted && svk_same_place(place, evicted)) {
            return true;
        }
    }
    return false;
}

/* Drops the slot's own saves from `near`, and appends its side files: those that can stand in for
 * another, and those with `role`. `reading` gets why one of the latter could not be read. */
static bool find_neighbours(const svk_commit *commit, svk_role role, svk_buffer *near,
                            savekit_result *reading, savekit_result *result) {
    size_t saves = svk_file_count(near);
    if (!svk_find_side_files(commit->slots, commit->lock->slot, near, result)) {
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < svk_file_count(near); i++) {
        svk_slot_file *file = svk_file_at(near, i);
        svk_file_place place = file->place;
        savekit_result ignored;
        bool wanted = false;
        if (i < saves) {
            wanted = !svk_name_is_of_slot(file->name.text, commit->lock->slot, &place);
        } else if (place.role == role) {
            wanted = svk_examine(commit->slots, file, SVK_STAMP, reading);
        } else if (can_stand_in(place.role)) {
            wanted = svk_examine(commit->slots, file, SVK_STAMP, &ignored);
        }
        if (wanted && !is_being_evicted(commit, place)) {
            memmove(svk_file_at(near, count++), file, sizeof *file);
        }
    }
    near->size = count * sizeof(svk_slot_file);
    return true;
}

/* Whether a file is whole, and not too new for this game. It reads the file once at most. */
static bool is_sound(const svk_slots *slots, svk_slot_file *file) {
    if (!file->verified) {
        svk_stamp stamp = file->header.stamp;
        savekit_result ignored;
        if (!svk_examine(slots, file, SVK_VERIFY, &ignored) || !svk_is_whole(file)) {
            /* Or a long playthrough would count as none, and be the first to go. */
            file->header.stamp = stamp;
            file->order = svk_order_of(&stamp);
        }
    }
    return svk_is_whole(file) && (!slots->version || file->header.version <= slots->version);
}

/* Whether a file that has a slot's name is that slot's save, and not a copy on its way out. */
static bool is_current_save(const svk_buffer *near, const svk_slot_file *file) {
    svk_filename slot;
    svk_file_place place;
    (void)svk_name_parse_file(file->name.text, &slot, &place);
    for (size_t i = 0; i < svk_file_count(near); i++) {
        const svk_slot_file *other = svk_file_at(near, i);
        if (other != file && svk_role_is_save(other->place.role) && other->order >= file->order &&
            strncmp(other->name.text, slot.text, strlen(slot.text)) == 0 &&
            svk_name_is_of_slot(other->name.text, slot.text, &place)) {
            return false;
        }
    }
    return true;
}

/* An ordinary backup will be rotated out, so nothing may go for its sake alone. */
static bool will_last(const svk_buffer *near, const svk_slot_file *file) {
    return svk_role_is_save(file->place.role) ? is_current_save(near, file)
                                              : !svk_role_rotates(file->place.role);
}

/* What a file's playthrough has among its neighbours. A twin is a copy of the same save. */
enum { HAS_TWIN = 1, HAS_LASTING_TWIN = 2, HAS_LONGER = 4, HAS_AS_LONG = 8, HAS_LATER = 16 };

typedef struct comparison {
    unsigned facts;
    uint32_t longest;
} comparison;

static comparison compare_pair(const svk_slot_file *file, const svk_slot_file *other,
                               bool lasting) {
    svk_lineage own = svk_lineage_of(&file->header.stamp);
    svk_lineage theirs = svk_lineage_of(&other->header.stamp);
    comparison found = {svk_same_save(own, theirs) ? HAS_TWIN : 0, 0};
    if (lasting) {
        found.facts |= found.facts ? HAS_LASTING_TWIN : 0;
        found.facts |= theirs.length > own.length ? HAS_LONGER : 0;
        found.facts |= theirs.length >= own.length ? HAS_AS_LONG : 0;
        found.facts |= other->order > file->order ? HAS_LATER : 0;
        found.longest = theirs.length;
    }
    return found;
}

static comparison compare_with_neighbours(const svk_slots *slots, svk_buffer *near,
                                          const svk_slot_file *file) {
    svk_lineage own = svk_lineage_of(&file->header.stamp);
    comparison all = {0, own.length};
    for (size_t i = 0; i < svk_file_count(near); i++) {
        svk_slot_file *other = svk_file_at(near, i);
        if (!can_stand_in(other->place.role) ||
            !svk_same_playthrough(own, svk_lineage_of(&other->header.stamp)) ||
            strcmp(other->name.text, file->name.text) == 0) {
            continue;
        }
        /* Only a file that has something to add is worth verifying. */
        comparison one = compare_pair(file, other, will_last(near, other));
        if (((one.facts & ~all.facts) || one.longest > all.longest) && is_sound(slots, other)) {
            all.facts |= one.facts;
            all.longest = one.longest > all.longest ? one.longest : all.longest;
        }
    }
    return all;
}

/* From the least needed. */
typedef enum file_standing { FILE_IS_COPY, FILE_IS_SUPERSEDED, FILE_IS_UNIQUE } file_standing;

typedef struct worth {
    file_standing standing;
    uint32_t length;
} worth;

static worth worth_of(const svk_slots *slots, svk_buffer *near, const svk_slot_file *file) {
    comparison found = compare_with_neighbours(slots, near, file);
    /* The last save of a playthrough that went back to an earlier one counts for all of it. */
    worth judged = {(found.facts & HAS_AS_LONG) && (found.facts & HAS_LATER) ? FILE_IS_SUPERSEDED
                                                                             : FILE_IS_UNIQUE,
                    found.facts & HAS_LATER ? svk_lineage_of(&file->header.stamp).length
                                            : found.longest};
    if ((found.facts & HAS_LASTING_TWIN) ||
        ((found.facts & HAS_TWIN) && (found.facts & HAS_LONGER))) {
        /* An edited file still names the save that it was made from. */
        svk_slot_file checked = *file;
        judged.standing = is_sound(slots, &checked) ? FILE_IS_COPY : FILE_IS_SUPERSEDED;
    }
    return judged;
}

/* The number of the member to go, or 0 for `incoming`; -1 if fewer than two can be compared. */
static int least_needed(const svk_slots *slots, svk_buffer *near, const svk_slot_file *incoming,
                        const svk_series_entry *entry) {
    int chosen = 0;
    size_t compared = entry->admission == SVK_IF_NEEDED;
    worth least = compared ? worth_of(slots, near, incoming) : (worth){FILE_IS_UNIQUE, UINT32_MAX};
    /* The members come from the newest, so the oldest of equals goes. */
    for (size_t i = 0; i < svk_file_count(near); i++) {
        const svk_slot_file *file = svk_file_at(near, i);
        if (file->place.role != entry->series.role || file->place.format != entry->series.format ||
            !file->place.number) {
            continue;
        }
        worth next = worth_of(slots, near, file);
        if (next.standing < least.standing ||
            (next.standing == least.standing && next.length <= least.length)) {
            chosen = (int)file->place.number;
            least = next;
        }
        compared++;
    }
    return compared < 2 ? -1 : chosen;
}

static bool choose_among(const svk_commit *commit, const svk_slot_file *incoming,
                         svk_series_entry *entry, svk_buffer *near, savekit_result *result) {
    /* The failure if members have gone since the series was found full. */
    savekit_result reading = {.status = SAVEKIT_BUSY, .message = "the slot's files are changing"};
    svk_slot_file arriving = *incoming;
    arriving.place = (svk_file_place){entry->series.format, entry->series.role, 0};
    (void)svk_find_all_saves(commit->slots, near);
    if (!find_neighbours(commit, entry->series.role, near, &reading, result)) {
        return false;
    }
    if (!svk_buffer_append(commit->slots->env, near, &arriving, sizeof arriving)) {
        return svk_no_memory(result);
    }
    /* A member that cannot be read could be the longest, so it stays. */
    int chosen = least_needed(commit->slots, near, incoming, entry);
    if (chosen < 0) {
        return svk_fail(result, reading.status, "%s", reading.message);
    }
    entry->evicted = (unsigned)chosen;
    entry->stays_out = chosen == 0;
    return true;
}

bool svk_choose_evicted(const svk_commit *commit, const svk_slot_file *incoming,
                        svk_series_entry *entry, savekit_result *result) {
    svk_buffer near = {0};
    bool chosen = choose_among(commit, incoming, entry, &near, result);
    svk_buffer_free(commit->slots->env, &near);
    return chosen;
}

bool svk_check_unique(const svk_commit *commit, const svk_slot_file *file, bool *unique,
                      savekit_result *result) {
    svk_buffer near = {0};
    savekit_result ignored;
    bool found = find_neighbours(commit, SVK_ROLE_LAST_GOOD, &near, &ignored, result);
    *unique = found && worth_of(commit->slots, &near, file).standing == FILE_IS_UNIQUE;
    svk_buffer_free(commit->slots->env, &near);
    return found;
}
