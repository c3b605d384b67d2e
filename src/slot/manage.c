/* Copying, restoring, deleting and renaming whole slots. */
#include "slot/backups.h"
#include "slot/commit.h"
#include "slot/transfer.h"

/* ---- Copy and restore ---- */

typedef struct copy_source {
    const svk_slots *slots;
    svk_reader *reader;
} copy_source;

static bool write_restamped(void *context, const svk_stamp *stamp, svk_sink *sink,
                            savekit_result *result) {
    const copy_source *from = context;
    bool written = svk_document_restamp(from->slots->env, from->slots->version_key,
                                        &from->reader->source, stamp, sink, result);
    /* The commit may go on to move this file, which Windows allows only once it is closed. */
    svk_reader_close(from->reader);
    return written;
}

/* `header` is from verifying the reader's file. */
static bool commit_copy(const svk_slot_lock *lock, svk_history *to, svk_purpose purpose,
                        svk_reader *reader, const svk_header *header, savekit_result *result) {
    copy_source source = {lock->slots, reader};
    svk_request request =
        svk_request_copy(lock->slots, to, purpose, header, (svk_content){write_restamped, &source});
    result->version = header->version;
    return svk_commit_locked(lock, &request, result);
}

static bool copy_open_save(svk_slots *slots, svk_reader *reader, svk_history *to,
                           savekit_result *result) {
    svk_header header = {0};
    if (!svk_document_verify(slots->env, slots->version_key, &reader->source, &header, result)) {
        return false;
    }
    memcpy(result->slot, to->slot, strlen(to->slot) + 1);
    svk_slot_lock lock;
    bool done = svk_lock_slot(&lock, slots, to->slot, SVK_LOCK_CREATE, result) &&
                commit_copy(&lock, to, SVK_COPYING, reader, &header, result);
    svk_unlock_slot(&lock, false);
    return done;
}

bool svk_slots_copy(svk_slots *slots, const char *from, svk_history *to, savekit_result *result) {
    svk_candidates found;
    svk_reader reader = {0};
    bool done = svk_open_save(slots, from, &found, &reader, result) &&
                copy_open_save(slots, &reader, to, result);
    svk_reader_close(&reader);
    return done;
}

bool svk_slots_restore(svk_slots *slots, svk_history *to, const char *name,
                       savekit_result *result) {
    svk_slot_lock lock;
    svk_slot_file chosen;
    svk_reader reader = {0};
    bool done = svk_lock_slot(&lock, slots, to->slot, SVK_LOCK_EXISTING, result) &&
                svk_choose_backup(slots, to->slot, name, &chosen, result) &&
                svk_reader_open(&reader, &slots->folder, chosen.name.text, result) &&
                commit_copy(&lock, to, SVK_RESTORING, &reader, &chosen.header, result);
    svk_reader_close(&reader);
    svk_unlock_slot(&lock, result->status == SAVEKIT_EMPTY);
    return done;
}

/* ---- Delete ---- */

static bool remove_all(const svk_folder *folder, const svk_slot_file *files, size_t count,
                       savekit_result *result) {
    for (size_t i = 0; i < count; i++) {
        if (!svk_remove(folder, files[i].name.text, result)) {
            return false;
        }
    }
    return true;
}

/* The save goes last, so that no crash can leave an older file standing in for it. */
static bool delete_locked(const svk_slot_lock *lock, svk_buffer *side_files,
                          savekit_result *result) {
    const svk_folder *folder = &lock->slots->folder;
    svk_candidates found;
    bool exists = svk_find_save(lock->slots, lock->slot, &found, result);
    if ((!exists && result->status != SAVEKIT_EMPTY) ||
        !svk_find_side_files(lock->slots, lock->slot, side_files, result)) {
        return false;
    }
    svk_filename name;
    for (uint32_t i = 0; i < 2; i++) {
        if (!svk_remove(folder, svk_name_temporary(&name, lock->slot, lock->temporary + i),
                        result)) {
            return false;
        }
    }
    if (!exists && side_files->size == 0) {
        return false; /* With the EMPTY from above. */
    }
    svk_clear_failure(result);
    if (side_files->size &&
        !remove_all(folder, svk_file_at(side_files, 0), svk_file_count(side_files), result)) {
        return false;
    }
    if (found.count > 1 && !(remove_all(folder, found.files + 1, found.count - 1, result) &&
                             svk_folder_sync(folder, 0, result))) {
        return false;
    }
    return remove_all(folder, found.files, exists, result) && svk_folder_confirm(folder, result);
}

bool svk_slots_delete(svk_slots *slots, const char *slot, savekit_result *result) {
    svk_slot_lock lock;
    svk_buffer side_files = {0};
    bool gone = svk_lock_slot(&lock, slots, slot, SVK_LOCK_EXISTING, result) &&
                delete_locked(&lock, &side_files, result);
    svk_buffer_free(slots->env, &side_files);
    svk_unlock_slot(&lock, gone || result->status == SAVEKIT_EMPTY);
    return gone;
}

/* ---- Rename ---- */

static bool require_free(const svk_slots *slots, const char *slot, savekit_result *result) {
    svk_candidates found;
    if (!svk_find_candidates(slots, slot, &found, result)) {
        return false;
    }
    if (found.count) {
        return svk_fail(result, SAVEKIT_MISUSE, "there is already a slot called %s", slot);
    }
    return true;
}

/* Gives the save its new name. Where one rename cannot, the save is whole under the new name before
 * anything leaves the old, and it leaves last. */
static bool move_save(const svk_slot_lock *to, const svk_candidates *found,
                      savekit_result *result) {
    const svk_folder *folder = &to->slots->folder;
    const svk_slot_file *save = &found->files[0];
    svk_filename target;
    svk_name_file(&target, to->slot, save->place);
    if (found->count == 1) {
        return svk_move(to, save->name.text, target.text, result);
    }
    if (!svk_duplicate(to, save->name.text, target.text, result) ||
        !svk_folder_sync(folder, 0, result)) {
        return false;
    }
    for (size_t i = 1; i < found->count; i++) {
        const svk_slot_file *other = &found->files[i];
        if (!svk_move(to, other->name.text, svk_name_file(&target, to->slot, other->place),
                      result)) {
            return false;
        }
    }
    return svk_folder_sync(folder, 0, result) && svk_remove(folder, save->name.text, result);
}

/* A file that cannot follow the save stays under the old name, where it can still be listed. */
static void move_side_files(const svk_slot_lock *to, const svk_buffer *side_files) {
    for (size_t i = 0; i < svk_file_count(side_files); i++) {
        const svk_slot_file *file = svk_file_at(side_files, i);
        svk_filename target;
        svk_file_info info;
        savekit_result ignored;
        svk_name_file(&target, to->slot, file->place);
        if (svk_file_inspect(&to->slots->folder, target.text, &info).kind == SVK_ERROR_MISSING) {
            (void)svk_move(to, file->name.text, target.text, &ignored);
        }
    }
}

static bool rename_locked(const char *from, const svk_slot_lock *to, svk_buffer *side_files,
                          savekit_result *result) {
    const svk_slots *slots = to->slots;
    svk_candidates found;
    if (!require_free(slots, to->slot, result) || !svk_find_save(slots, from, &found, result) ||
        !svk_find_side_files(slots, from, side_files, result) || !move_save(to, &found, result)) {
        return false;
    }
    move_side_files(to, side_files);
    return svk_folder_confirm(&slots->folder, result);
}

bool svk_slots_rename(svk_slots *slots, const char *from, const char *to, savekit_result *result) {
    /* Asked before locking too: where case is ignored, the two may be one slot with one lock. */
    if (!require_free(slots, to, result)) {
        return false;
    }
    const char *names[] = {from, to};
    svk_slot_lock locks[2] = {{0}};
    svk_buffer side_files = {0};
    /* In one order for everyone, so that two renames cannot wait for each other. */
    size_t first = strcmp(from, to) > 0;
    bool renamed = svk_lock_slot(&locks[first], slots, names[first], SVK_LOCK_EXISTING, result) &&
                   svk_lock_slot(&locks[!first], slots, names[!first], SVK_LOCK_EXISTING, result) &&
                   rename_locked(from, &locks[1], &side_files, result);
    svk_buffer_free(slots->env, &side_files);
    svk_unlock_slot(&locks[0], true);
    svk_unlock_slot(&locks[1], !renamed);
    return renamed;
}
