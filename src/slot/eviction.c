#include "slot/eviction.h"

#include "slot/lineage.h"

/* What failed to load, was edited or was refused cannot stand in for another file. */
static bool can_vouch(svk_role part) {
    return part != SVK_ROLE_DAMAGED && part != SVK_ROLE_EDITED && part != SVK_ROLE_RESCUE;
}

static bool is_slots_own(const svk_found *file, const char *slot) {
    svk_filename owner;
    svk_file_place place;
    return svk_name_parse_file(file->name.text, &owner, &place) && strcmp(owner.text, slot) == 0;
}

bool svk_neighbours_find(svk_neighbours *near, const svk_slots *slots, const char *slot,
                         bool whole_folder, savekit_result *result) {
    svk_buffer *files = &near->files;
    if (whole_folder) {
        (void)svk_survey_folder(slots, files);
    }
    size_t saves = svk_found_count(files);
    if (!svk_survey_extras(slots, slot, files, result)) {
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < svk_found_count(files); i++) {
        svk_found *file = svk_found_at(files, i);
        savekit_result ignored;
        bool useful = i < saves ? !is_slots_own(file, slot)
                                : can_vouch(file->place.role) &&
                                      svk_examine(slots, file, SVK_STAMP, &ignored);
        if (useful) {
            memmove(svk_found_at(files, count++), file, sizeof *file);
        }
    }
    files->size = count * sizeof(svk_found);
    return true;
}

bool svk_neighbours_add(svk_neighbours *near, const svk_slots *slots, const svk_found *file,
                        savekit_result *result) {
    return svk_buffer_append(slots->env, &near->files, file, sizeof *file) || svk_no_memory(result);
}

void svk_neighbours_drop(svk_neighbours *near, const char *name) {
    for (size_t i = 0; i < svk_found_count(&near->files); i++) {
        svk_found *file = svk_found_at(&near->files, i);
        if (strcmp(file->name.text, name) == 0) {
            file->header = (svk_header){0}; /* It is now of no playthrough. */
        }
    }
}

void svk_neighbours_free(svk_neighbours *near, const svk_slots *slots) {
    svk_buffer_free(slots->env, &near->files);
}

/* Whether a file is whole, and not too new for this game. It reads the file once at most. */
static bool is_sound(const svk_slots *slots, svk_found *file) {
    savekit_result ignored;
    if (!file->verified) {
        (void)svk_examine(slots, file, SVK_VERIFY, &ignored);
    }
    return svk_found_is_whole(file) && (!slots->version || file->header.version <= slots->version);
}

/* Whether a file that has a slot's name is that slot's save, and not a copy on its way out. */
static bool is_current_save(const svk_neighbours *near, const svk_found *file) {
    svk_filename slot;
    svk_file_place place;
    (void)svk_name_parse_file(file->name.text, &slot, &place);
    for (size_t i = 0; i < svk_found_count(&near->files); i++) {
        const svk_found *other = svk_found_at(&near->files, i);
        if (other != file && other->place.role <= SVK_ROLE_ALTERNATE &&
            other->order >= file->order &&
            strncmp(other->name.text, slot.text, strlen(slot.text)) == 0 &&
            is_slots_own(other, slot.text)) {
            return false;
        }
    }
    return true;
}

/* An ordinary backup will be rotated out, so nothing may go for its sake alone. */
static bool will_last(const svk_neighbours *near, const svk_found *file) {
    return file->place.role <= SVK_ROLE_ALTERNATE ? is_current_save(near, file)
                                                  : !svk_role_rotates(file->place.role);
}

/* What the other files of its playthrough say about one. */
enum { HAS_TWIN = 1, HAS_LASTING_TWIN = 2, HAS_LONGER = 4, HAS_AS_LONG = 8, HAS_LATER = 16 };

typedef struct comparison {
    unsigned facts;
    uint32_t longest;
} comparison;

static comparison compare_pair(const svk_found *file, const svk_found *other, bool lasting) {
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

static comparison compare_with_neighbours(const svk_slots *slots, svk_neighbours *near,
                                          const svk_found *file) {
    svk_lineage own = svk_lineage_of(&file->header.stamp);
    comparison all = {0, own.length};
    for (size_t i = 0; i < svk_found_count(&near->files); i++) {
        svk_found *other = svk_found_at(&near->files, i);
        if (!svk_same_playthrough(own, svk_lineage_of(&other->header.stamp)) ||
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

typedef struct worth {
    svk_standing standing;
    uint32_t length;
} worth;

static worth worth_of(const svk_slots *slots, svk_neighbours *near, const svk_found *file) {
    comparison found = compare_with_neighbours(slots, near, file);
    /* The last save of a playthrough that went back to an earlier one counts for all of it. */
    worth judged = {
        (found.facts & HAS_AS_LONG) && (found.facts & HAS_LATER) ? SVK_SUPERSEDED : SVK_UNIQUE,
        found.facts & HAS_LATER ? svk_lineage_of(&file->header.stamp).length : found.longest};
    if ((found.facts & HAS_LASTING_TWIN) ||
        ((found.facts & HAS_TWIN) && (found.facts & HAS_LONGER))) {
        /* An edited file still names the save that it was made from. */
        svk_found checked = *file;
        judged.standing = is_sound(slots, &checked) ? SVK_COPY : SVK_SUPERSEDED;
    }
    return judged;
}

svk_standing svk_standing_of(const svk_slots *slots, svk_neighbours *near, const svk_found *file) {
    return worth_of(slots, near, file).standing;
}

size_t svk_least_needed(const svk_slots *slots, svk_neighbours *near, const svk_found *files,
                        size_t count) {
    size_t chosen = 0;
    worth least = worth_of(slots, near, &files[0]);
    for (size_t i = 1; i < count; i++) {
        worth next = worth_of(slots, near, &files[i]);
        if (next.standing < least.standing ||
            (next.standing == least.standing && next.length <= least.length)) {
            chosen = i;
            least = next;
        }
    }
    return chosen;
}
