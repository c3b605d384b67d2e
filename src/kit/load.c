/* The public calls that load a game's state from a slot. */
#include "kit/call.h"
#include "slot/order.h"

/* One load of a whole state. */
typedef struct state_load {
    svk_call call;
    svk_load load;
    svk_tracked_state *tracked;
} state_load;

/* Begins the call, and allocates all that adopt_save needs: nothing may fail once the state has
 * changed. */
static bool begin_load(state_load *job, savekit *kit, const char *slot, savekit_target state,
                       svk_mode mode, savekit_result *result) {
    svk_call *call = &job->call;
    if (!svk_call_begin(call, kit, slot, result)) {
        return false;
    }
    job->load = (svk_load){.slot = call->slot, .state = state, .mode = mode};
    job->load.history = svk_history_of(&kit->histories, call->slot, call->result);
    if (!job->load.history) {
        return false;
    }
    job->tracked = svk_playthroughs_track(&kit->playthroughs, state.data, call->result);
    if (!job->tracked) {
        return false;
    }
    job->tracked->is_load_target = true;
    return true;
}

/* The loaded state goes on with the save's playthrough, on a new branch. */
static void adopt_save(state_load *job) {
    savekit *kit = job->call.kit;
    const svk_stamp *stamp = &job->load.header.stamp;
    svk_playthroughs_fill(&kit->playthroughs, job->tracked, stamp);
    svk_lineage lineage = job->tracked->branch->ancestry.lineage;
    svk_order_note(kit->slots, svk_order_of(stamp));
    svk_history_note_load(job->load.history, stamp, lineage.branch);
    svk_document_mark_areas(&kit->model, job->load.state.data, lineage.branch);
    job->call.result->playthrough = lineage.playthrough;
}

/* The hook may call the kit, so it comes after all that the call has to do. */
static savekit_status end_load(state_load *job) {
    savekit_status status = svk_call_end(&job->call);
    if (status == SAVEKIT_OK) {
        svk_document_after_load(&job->call.kit->model, job->load.state);
    }
    return status;
}

/* Whether a failure says nothing against the save, so that no older one should take its place. */
static bool is_no_fault_of_save(savekit_status status) {
    return status == SAVEKIT_BUSY || status == SAVEKIT_NO_MEMORY || status == SAVEKIT_MISUSE;
}

savekit_status savekit_load(savekit *kit, const char *slot, savekit_target state,
                            savekit_result *result) {
    state_load job;
    if (!begin_load(&job, kit, slot, state, SVK_STRICT, result)) {
        return svk_call_end(&job.call);
    }
    result = job.call.result;
    /* This finds the save, and has svk_document_load read, migrate and check it. */
    bool loaded = svk_slots_load(kit->slots, &job.load, result);
    job.load.history->load_failed = !loaded;
    if (loaded) {
        adopt_save(&job);
        job.load.history->backup_chosen = false;
        job.load.history->incomplete |= result->incomplete;
    } else if (!is_no_fault_of_save(result->status)) {
        result->has_backup = svk_slots_has_backup(kit->slots, &job.load);
    }
    return end_load(&job);
}

savekit_status savekit_load_backup(savekit *kit, const char *slot, const char *file,
                                   savekit_target state, savekit_result *result) {
    state_load job;
    if (begin_load(&job, kit, slot, state, SVK_STRICT, result) &&
        svk_slots_load_backup(kit->slots, &job.load, file, job.call.result)) {
        adopt_save(&job);
        job.load.history->backup_chosen = true;
    }
    return end_load(&job);
}

savekit_status savekit_load_rescue(savekit *kit, const char *slot, savekit_target state,
                                   savekit_result *result) {
    state_load job;
    if (begin_load(&job, kit, slot, state, SVK_RELAXED, result) &&
        svk_slots_load_rescue(kit->slots, &job.load, job.call.result)) {
        adopt_save(&job);
    }
    return end_load(&job);
}

savekit_status savekit_load_summary(savekit *kit, const char *slot, savekit_target state,
                                    savekit_result *result) {
    svk_call call;
    if (svk_call_begin(&call, kit, slot, result)) {
        svk_load load = {.slot = call.slot, .state = state, .mode = SVK_SUMMARY};
        if (svk_slots_load(kit->slots, &load, call.result)) {
            call.result->playthrough = svk_lineage_of(&load.header.stamp).playthrough;
        }
    }
    return svk_call_end(&call);
}

/* ---- The latest save ---- */

/* Whether an entry that will not load says too little for its place in the list to be trusted. */
static bool is_undated(const savekit_entry *entry) {
    return entry->status != SAVEKIT_OK && entry->saved_at == 0;
}

/* A folder with no saves may still have a backup to offer. */
static savekit_status look_for_vanished_slot(savekit *kit, savekit_target state,
                                             savekit_result *result) {
    savekit_entries backups;
    if (savekit_list_backups(kit, NULL, &backups, result) != SAVEKIT_OK) {
        return result->status;
    }
    if (backups.count) {
        (void)savekit_load(kit, backups.entries[0].slot, state, result);
    } else {
        svk_set_failure(result, SAVEKIT_EMPTY, "there are no saves");
    }
    savekit_free(kit, backups.entries);
    return result->status;
}

savekit_status savekit_load_latest(savekit *kit, savekit_target state, savekit_result *result) {
    savekit_result spare;
    savekit_entries list;
    result = result ? result : &spare;
    if (savekit_list(kit, &list, result) != SAVEKIT_OK) {
        return result->status;
    }
    if (list.count == 0) {
        return look_for_vanished_slot(kit, state, result);
    }
    svk_set_failure(result, SAVEKIT_EMPTY, "there are no saves");
    bool passed_over = false;
    for (size_t i = 0; i < list.count; i++) {
        passed_over |= is_undated(&list.entries[i]);
    }
    for (size_t i = 0; i < list.count; i++) {
        savekit_result attempt;
        savekit_status status = savekit_load(kit, list.entries[i].slot, state, &attempt);
        if (status == SAVEKIT_OK || is_no_fault_of_save(status)) {
            *result = attempt;
            result->fell_back |= status == SAVEKIT_OK && passed_over;
            break;
        }
        passed_over |= status != SAVEKIT_EMPTY;
        if (result->status == SAVEKIT_EMPTY && status != SAVEKIT_EMPTY) {
            *result = attempt;
        }
    }
    savekit_free(kit, list.entries);
    return result->status;
}
