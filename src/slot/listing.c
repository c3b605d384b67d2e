/* Listing the slots, or their backups, for the load menu. */
#include "slot/backups.h"
#include "slot/order.h"

/* The names in the folder, as sets. */
typedef struct folder_scan {
    bool backups; /* Also counts slots that have only side files left. */
    bool out_of_memory;
    svk_dictionary slots, locks; /* Slots' names */
    svk_dictionary temporaries;  /* Files' names */
} folder_scan;

static void note_name(folder_scan *scan, svk_dictionary *set, const char *name) {
    scan->out_of_memory |= !svk_dictionary_add(set, svk_text_of(name));
}

static bool note_file(const char *name, void *context) {
    folder_scan *scan = context;
    svk_filename slot;
    svk_file_place place;
    if (svk_name_parse_temporary(name, &slot)) {
        note_name(scan, &scan->temporaries, name);
    } else if (svk_name_parse_lock(name, &slot)) {
        note_name(scan, &scan->locks, slot.text);
    } else if (svk_name_parse_file(name, &slot, &place) &&
               (scan->backups || svk_role_is_save(place.role))) {
        note_name(scan, &scan->slots, slot.text);
    }
    return !scan->out_of_memory;
}

/* A listing can miss a name that another process is replacing, but not that process's lock. The
 * lock is not taken, since it may be some file of the game's own; a few looks outlast a rename. */
static void note_locked_slots(const svk_slots *slots, folder_scan *scan) {
    enum { LOOKS = 3 };
    for (size_t i = 0; i < svk_dictionary_count(&scan->locks); i++) {
        const char *slot = svk_dictionary_key(&scan->locks, i);
        for (int look = 0; look < LOOKS && !svk_dictionary_find(&scan->slots, svk_text_of(slot));
             look++) {
            svk_candidates found;
            savekit_result ignored;
            (void)svk_find_candidates(slots, slot, &found, &ignored);
            if (found.count) {
                note_name(scan, &scan->slots, slot);
            }
        }
    }
}

/* A temporary file whose slot nobody holds was left by a crash. */
static void sweep_temporaries(svk_slots *slots, const svk_dictionary *files) {
    for (size_t i = 0; i < svk_dictionary_count(files); i++) {
        const char *file = svk_dictionary_key(files, i);
        svk_filename slot;
        svk_slot_lock lock;
        savekit_result ignored;
        if (svk_name_parse_temporary(file, &slot) &&
            svk_lock_slot(&lock, slots, slot.text, SVK_LOCK_IF_FREE, &ignored)) {
            if (lock.held || !slots->folder.files.lock) {
                (void)svk_file_remove(&slots->folder, file);
            }
            svk_candidates found;
            bool unused =
                svk_find_candidates(slots, slot.text, &found, &ignored) && found.count == 0;
            svk_unlock_slot(&lock, unused);
        }
    }
}

/* Appends the slot's save. What goes wrong with one file is that file's status. */
static bool gather_save(svk_slots *slots, const char *slot, svk_buffer *files,
                        savekit_result *result) {
    svk_slot_file save;
    svk_peek_save(slots, slot, &save);
    /* With no name, it is a first save that is still being written. */
    if (save.status == SAVEKIT_EMPTY || (save.status == SAVEKIT_BUSY && !*save.name.text)) {
        return true;
    }
    if (save.status == SAVEKIT_NO_MEMORY ||
        !svk_buffer_append(slots->env, files, &save, sizeof save)) {
        return svk_no_memory(result);
    }
    return true;
}

/* The command has no kind of its own, and sees all. */
static void drop_other_kinds(const svk_slots *slots, svk_buffer *files) {
    size_t count = 0;
    for (size_t i = 0; i < svk_file_count(files); i++) {
        const svk_slot_file *file = svk_file_at(files, i);
        if (!slots->version || svk_is_of_kind(&file->header.stamp, slots->model->kind)) {
            memmove(svk_file_at(files, count++), file, sizeof *file);
        }
    }
    files->size = count * sizeof(svk_slot_file);
}

static bool gather_scanned(svk_slots *slots, folder_scan *scan, svk_buffer *files,
                           savekit_result *result) {
    if (!svk_folder_list(&slots->folder, note_file, scan, result)) {
        return false;
    }
    note_locked_slots(slots, scan);
    if (scan->out_of_memory) {
        return svk_no_memory(result);
    }
    for (size_t i = 0; i < svk_dictionary_count(&scan->slots); i++) {
        const char *slot = svk_dictionary_key(&scan->slots, i);
        if (scan->backups ? !svk_gather_backups(slots, slot, SVK_VERIFY, files, result)
                          : !gather_save(slots, slot, files, result)) {
            return false;
        }
    }
    if (files->size == 0 && !svk_folder_check_links(&slots->folder, result)) {
        return false;
    }
    drop_other_kinds(slots, files);
    if (slots->version) {
        sweep_temporaries(slots, &scan->temporaries);
    }
    return true;
}

static bool gather_folder(svk_slots *slots, bool backups, svk_buffer *files,
                          savekit_result *result) {
    const svk_dictionary empty = {.env = slots->env};
    folder_scan scan = {backups, false, empty, empty, empty};
    bool done = gather_scanned(slots, &scan, files, result);
    svk_dictionary_free(&scan.slots);
    svk_dictionary_free(&scan.locks);
    svk_dictionary_free(&scan.temporaries);
    return done;
}

static savekit_role role_among_backups(svk_role role) {
    if (role == SVK_ROLE_RESCUE) {
        return SAVEKIT_ROLE_RESCUE;
    }
    return role > SVK_ROLE_BACKUP ? SAVEKIT_ROLE_KEPT : SAVEKIT_ROLE_BACKUP;
}

static bool make_entries(svk_slots *slots, svk_buffer *files, bool backups, savekit_entries *list,
                         savekit_result *result) {
    size_t count = svk_file_count(files);
    if (count == 0) {
        return true;
    }
    list->entries = svk_allocate_zeroed(slots->env, count, sizeof *list->entries);
    if (!list->entries) {
        return svk_no_memory(result);
    }
    list->count = count;
    svk_sort_files(files);
    svk_order_note(slots, svk_file_at(files, 0)->order);
    for (size_t i = 0; i < count; i++) {
        const svk_slot_file *file = svk_file_at(files, i);
        savekit_entry *entry = &list->entries[i];
        svk_filename slot;
        svk_file_place place;
        (void)svk_name_parse_file(file->name.text, &slot, &place);
        memcpy(entry->slot, slot.text, strlen(slot.text));
        memcpy(entry->file, file->name.text, strlen(file->name.text));
        entry->role = backups ? role_among_backups(place.role) : SAVEKIT_ROLE_SLOT;
        entry->status = svk_status_for_game(slots, file);
        entry->format = file->header.format;
        entry->version = file->header.version;
        entry->saved_at = file->header.stamp.saved_at;
        entry->size = file->info.size;
        /* A header that is cut short still counts as plain, and has only some of its numbers. */
        if (!file->header.plain) {
            svk_lineage lineage = svk_lineage_of(&file->header.stamp);
            entry->playthrough = lineage.playthrough;
            entry->length = lineage.length;
        }
    }
    return true;
}

bool svk_slots_list(svk_slots *slots, const char *slot, bool backups, savekit_entries *list,
                    savekit_result *result) {
    SVK_ASSERT(backups || !slot);
    svk_buffer files = {0};
    bool gathered = slot ? svk_gather_backups(slots, slot, SVK_VERIFY, &files, result)
                         : gather_folder(slots, backups, &files, result);
    bool listed = gathered && make_entries(slots, &files, backups, list, result);
    svk_buffer_free(slots->env, &files);
    return listed;
}
