/* The public calls that move a game's state to and from a slot. */
#include "slot/backups.h"
#include "slot/commit.h"
#include "slot/order.h"

savekit_status savekit_save(savekit *kit, const char *slot, savekit_source state,
                            savekit_result *result) {
    svk_call call;
    svk_request request;
    if (!svk_call_begin(&call, kit, slot, result)) {
        return svk_call_end(&call);
    }
    svk_run *run = svk_request_save(&request, kit, call.slot, state, call.result);
    if (!run) {
        return svk_call_end(&call);
    }
    svk_state_content content = {&kit->model, state, SVK_STRICT};
    request.content = svk_content_of_state(&content);
    if (svk_commit(call.slots, &request, call.result) ||
        call.result->status == SAVEKIT_UNCONFIRMED) {
        svk_run_advance(run);
    } else if (call.result->status == SAVEKIT_INVALID) {
        svk_rescue(kit, &request, state, call.result);
    }
    call.result->version = call.slots->version;
    return svk_call_end_change(&call);
}

/* One load of a whole state from one of a slot's files. */
typedef struct slot_load {
    savekit_target state;
    svk_mode mode;
    svk_memo *memo;
    svk_state_record *played;
    svk_header header; /* As far as it was read. */
} slot_load;

/* Takes what the load will need, because nothing may fail once the state has changed. */
static bool prepare_load(slot_load *load, const svk_call *call, savekit_target state,
                         svk_mode mode) {
    *load = (slot_load){.state = state, .mode = mode};
    load->memo = svk_memo_take(&call->slots->memos, call->slot, call->result);
    if (!load->memo) {
        return false;
    }
    load->played = svk_playthroughs_expect(&call->slots->playthroughs, state.data, call->result);
    if (!load->played) {
        return false;
    }
    load->played->takes_loads = true;
    return true;
}

/* The state goes on with the file's playthrough. */
static bool load_and_adopt(savekit *kit, slot_load *load, const svk_reader *reader,
                           savekit_result *result) {
    const svk_stamp *stamp = &load->header.stamp;
    if (!svk_document_load(&kit->model, &reader->source, load->state, load->mode, &load->header,
                           result)) {
        return false;
    }
    svk_playthroughs_fill(&kit->slots->playthroughs, load->played, stamp);
    svk_lineage lineage = load->played->run->ancestry.lineage;
    svk_order_note(kit->slots, svk_order_of(stamp));
    svk_memo_pin(load->memo, stamp, lineage.branch);
    svk_document_mark_areas(&kit->model, load->state.data, lineage.branch);
    result->playthrough = lineage.playthrough;
    return true;
}

static void load_slot_file(savekit *kit, const svk_call *call, slot_load *load) {
    svk_survey survey;
    svk_reader reader;
    svk_last_seen *seen = &load->memo->seen;
    if (!svk_survey_open(kit, call->slot, &survey, &reader, call->result)) {
        seen->known = false;
        return;
    }
    if (load_and_adopt(kit, load, &reader, call->result)) {
        load->memo->backup_chosen = false;
    }
    const svk_stamp *stamp = &load->header.stamp;
    *seen = (svk_last_seen){
        .known = svk_is_verdict(call->result->status),
        .written = seen->written && seen->header.stamp.order == stamp->order &&
                   svk_same_save(seen->header.stamp.lineage, stamp->lineage),
        .verdict = call->result->status,
        .place = survey.copies[0].place,
        .info = reader.info,
        .header = load->header,
        .before = seen->before,
    };
    svk_reader_close(&reader);
}

savekit_status savekit_load(savekit *kit, const char *slot, savekit_target state,
                            savekit_result *result) {
    svk_call call;
    slot_load load;
    if (!svk_call_begin(&call, kit, slot, result) ||
        !prepare_load(&load, &call, state, SVK_STRICT)) {
        return svk_call_end(&call);
    }
    load_slot_file(kit, &call, &load);
    savekit_status status = call.result->status;
    load.memo->load_failed = status != SAVEKIT_OK;
    if (status != SAVEKIT_OK && status != SAVEKIT_MISUSE && status != SAVEKIT_BUSY &&
        status != SAVEKIT_NO_MEMORY) {
        call.result->has_backup = svk_backups_offer(kit, call.slot, state);
    }
    return svk_call_end(&call);
}

savekit_status savekit_load_summary(savekit *kit, const char *slot, savekit_target state,
                                    savekit_result *result) {
    svk_call call;
    svk_survey survey;
    svk_reader reader;
    if (svk_call_begin(&call, kit, slot, result) &&
        svk_survey_open(kit, call.slot, &survey, &reader, call.result)) {
        svk_header header;
        if (svk_document_load(&kit->model, &reader.source, state, SVK_SUMMARY, &header,
                              call.result)) {
            call.result->playthrough = svk_lineage_of(&header.stamp).playthrough;
        }
        svk_reader_close(&reader);
    }
    return svk_call_end(&call);
}

/* An svk_backup_use, for a slot_load. */
static bool load_found_file(savekit *kit, svk_found *file, void *load, savekit_result *result) {
    svk_reader reader;
    bool loaded = svk_reader_open(&reader, &kit->slots->folder, file->name.text, result) &&
                  load_and_adopt(kit, load, &reader, result);
    svk_reader_close(&reader);
    return loaded;
}

savekit_status savekit_load_backup(savekit *kit, const char *slot, const char *file,
                                   savekit_target state, savekit_result *result) {
    svk_call call;
    slot_load load;
    if (svk_call_begin(&call, kit, slot, result) && prepare_load(&load, &call, state, SVK_STRICT) &&
        svk_backups_try(kit, call.slot, file, load_found_file, &load, call.result)) {
        load.memo->backup_chosen = true;
    }
    return svk_call_end(&call);
}

savekit_status savekit_load_rescue(savekit *kit, const char *slot, savekit_target state,
                                   savekit_result *result) {
    svk_call call;
    slot_load load;
    if (!svk_call_begin(&call, kit, slot, result) ||
        !prepare_load(&load, &call, state, SVK_RELAXED)) {
        return svk_call_end(&call);
    }
    svk_buffer files = {0};
    if (svk_backups_gather(kit, call.slot, SVK_PEEK, &files, call.result)) {
        size_t at = 0;
        while (at < svk_found_count(&files) &&
               svk_found_at(&files, at)->place.role != SVK_ROLE_RESCUE) {
            at++;
        }
        if (at < svk_found_count(&files)) {
            (void)load_found_file(kit, svk_found_at(&files, at), &load, call.result);
        } else {
            svk_set_failure(call.result, SAVEKIT_EMPTY, "there is no rescue file");
        }
    }
    svk_buffer_free(&kit->env, &files);
    return svk_call_end(&call);
}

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
        /* These say nothing against the save, so an older one must not take its place. */
        bool stops =
            status == SAVEKIT_BUSY || status == SAVEKIT_NO_MEMORY || status == SAVEKIT_MISUSE;
        if (status == SAVEKIT_OK || stops) {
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
