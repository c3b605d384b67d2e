#include "slot/lock.h"

static void set_folder_name_synced(svk_slots *slots, bool synced) {
    svk_monitor_enter(slots->monitor);
    slots->folder_name_synced = synced;
    svk_monitor_leave(slots->monitor);
}

bool svk_sync_folder_name(svk_slots *slots, savekit_result *result) {
    svk_monitor_enter(slots->monitor);
    bool synced = slots->folder_name_synced;
    svk_monitor_leave(slots->monitor);
    if (!synced && !svk_folder_sync(&slots->folder, 1, result)) {
        return false;
    }
    set_folder_name_synced(slots, true);
    return true;
}

static bool make_slots_folder(svk_slots *slots, savekit_result *result) {
    set_folder_name_synced(slots, false);
    return svk_folder_make(&slots->folder, result);
}

bool svk_lock_slot(svk_slot_lock *lock, svk_slots *slots, const char *slot, svk_lock_mode mode,
                   savekit_result *result) {
    *lock = (svk_slot_lock){.slots = slots, .slot = slot, .temporary = 1};
    const svk_folder *folder = &slots->folder;
    if (!folder->files.lock) {
        return mode != SVK_LOCK_CREATE || make_slots_folder(slots, result);
    }
    svk_filename name;
    svk_name_lock(&name, slot);
    svk_error error = svk_file_lock(folder, name.text, mode != SVK_LOCK_IF_FREE, &lock->handle);
    if (error.kind == SVK_ERROR_MISSING) {
        if (mode != SVK_LOCK_CREATE) {
            return svk_fail(result, SAVEKIT_EMPTY, "there is no such save");
        }
        if (!make_slots_folder(slots, result)) {
            return false;
        }
        error = svk_file_lock(folder, name.text, true, &lock->handle);
    }
    lock->held = !error.kind;
    if (error.kind == SVK_ERROR_UNSUPPORTED) {
        lock->temporary = (uint32_t)svk_random(&(uint64_t){0});
        return true;
    }
    if (error.kind == SVK_ERROR_HELD) {
        return svk_fail(result, SAVEKIT_BUSY,
                        "another program is changing this slot; try again later");
    }
    return svk_file_check(error, "write in", folder->path, result);
}

void svk_unlock_slot(svk_slot_lock *lock, bool discard) {
    if (lock->held) {
        svk_filename name;
        svk_file_unlock(&lock->slots->folder, svk_name_lock(&name, lock->slot), lock->handle,
                        discard);
        lock->held = false;
    }
}

svk_search svk_search_begin(svk_slots *slots, const char *slot) {
    return (svk_search){.lock = {.slots = slots, .slot = slot}, .last = !slots->folder.files.lock};
}

bool svk_search_again(svk_search *search, bool found, savekit_result *result) {
    svk_slot_lock *lock = &search->lock;
    if (found || search->last || result->status != SAVEKIT_EMPTY) {
        svk_unlock_slot(lock, false);
        return false;
    }
    /* With no lock file there is no other process at work, and a reader must leave none behind. */
    svk_filename name;
    svk_file_info info;
    svk_error error =
        svk_file_inspect(&lock->slots->folder, svk_name_lock(&name, lock->slot), &info);
    if (error.kind != SVK_ERROR_MISSING &&
        !svk_lock_slot(lock, lock->slots, lock->slot, SVK_LOCK_EXISTING, result) &&
        result->status == SAVEKIT_BUSY) {
        return false;
    }
    svk_clear_failure(result);
    search->last = true;
    return true;
}
