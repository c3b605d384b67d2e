/* The public calls that move a game's state to and from a slot. */
#include "slot/backups.h"
#include "slot/commit.h"

savekit_status savekit_save(savekit *kit, const char *slot, savekit_source state,
                            savekit_result *result) {
    svk_call call;
    if (!svk_call_begin(&call, kit, slot, result)) {
        return svk_call_end(&call);
    }
    svk_state_content content = {&kit->model, state, SVK_STRICT};
    svk_request request = {.slot = call.slot,
                           .format = kit->model.format,
                           .content = svk_content_of_state(&content),
                           .saved_at = svk_slots_time(call.slots, 0),
                           .memo = svk_memo_take(call.slots, call.slot, call.result)};
    if (request.memo && !svk_commit(call.slots, &request, call.result) &&
        call.result->status == SAVEKIT_INVALID) {
        svk_rescue(kit, call.slot, state, call.result);
    }
    call.result->version = call.slots->version;
    return svk_call_end_change(&call);
}

static void load_and_remember(savekit *kit, svk_call *call, savekit_target state) {
    svk_survey survey;
    svk_reader reader;
    /* Whatever the game saves after a failed read is no successor to the file. */
    if (!svk_survey_open(kit, call->slot, &survey, &reader, call->result)) {
        svk_memo_forget(call->slots, call->slot);
        return;
    }
    /* Taken first, because nothing may fail once the state has changed. */
    svk_memo *memo = svk_memo_take(call->slots, call->slot, call->result);
    if (memo) {
        svk_header header = {0};
        (void)svk_document_load(&kit->model, &reader.source, state, SVK_STRICT, &header,
                                call->result);
        *memo = (svk_memo){
            .known = svk_is_verdict(call->result->status),
            .verdict = call->result->status,
            .place = survey.copies[0].place,
            .info = reader.info,
            .header = header,
            .other_saved_at = survey.count > 1 ? survey.copies[1].header.stamp.saved_at : 0,
        };
    }
    svk_reader_close(&reader);
}

static void look_for_backup(savekit *kit, svk_call *call) {
    savekit_status status = call->result->status;
    if (status != SAVEKIT_OK && status != SAVEKIT_MISUSE && status != SAVEKIT_BUSY &&
        status != SAVEKIT_NO_MEMORY) {
        savekit_result search = {0};
        call->result->has_backup =
            svk_backups_try(kit, call->slot, NULL, svk_backup_verify, NULL, &search);
    }
}

savekit_status savekit_load(savekit *kit, const char *slot, savekit_target state,
                            savekit_result *result) {
    svk_call call;
    if (svk_call_begin(&call, kit, slot, result)) {
        load_and_remember(kit, &call, state);
        look_for_backup(kit, &call);
    }
    return svk_call_end(&call);
}

typedef struct load_order {
    savekit_target state;
    svk_mode mode;
} load_order;

static bool load_and_close(savekit *kit, svk_reader *reader, const load_order *order,
                           savekit_result *result) {
    svk_header header = {0};
    bool loaded =
        svk_document_load(&kit->model, &reader->source, order->state, order->mode, &header, result);
    svk_reader_close(reader);
    return loaded;
}

static bool load_found_file(savekit *kit, svk_found *file, void *order, savekit_result *result) {
    svk_reader reader;
    return svk_reader_open(&reader, &kit->slots->folder, file->name.text, result) &&
           load_and_close(kit, &reader, order, result);
}

savekit_status savekit_load_summary(savekit *kit, const char *slot, savekit_target state,
                                    savekit_result *result) {
    svk_call call;
    svk_survey survey;
    svk_reader reader;
    if (svk_call_begin(&call, kit, slot, result) &&
        svk_survey_open(kit, call.slot, &survey, &reader, call.result)) {
        (void)load_and_close(kit, &reader, &(load_order){state, SVK_SUMMARY}, call.result);
    }
    return svk_call_end(&call);
}

savekit_status savekit_load_backup(savekit *kit, const char *slot, const char *file,
                                   savekit_target state, savekit_result *result) {
    svk_call call;
    if (svk_call_begin(&call, kit, slot, result)) {
        load_order order = {state, SVK_STRICT};
        (void)svk_backups_try(kit, call.slot, file, load_found_file, &order, call.result);
    }
    return svk_call_end(&call);
}

savekit_status savekit_load_rescue(savekit *kit, const char *slot, savekit_target state,
                                   savekit_result *result) {
    svk_call call;
    svk_buffer files = {0};
    if (!svk_call_begin(&call, kit, slot, result)) {
        return svk_call_end(&call);
    }
    if (svk_backups_gather(kit, call.slot, SVK_PEEK, &files, call.result)) {
        size_t at = 0;
        while (at < svk_found_count(&files) &&
               svk_found_at(&files, at)->place.part != SVK_PART_RESCUE) {
            at++;
        }
        if (at < svk_found_count(&files)) {
            (void)load_found_file(kit, svk_found_at(&files, at), &(load_order){state, SVK_RELAXED},
                                  call.result);
        } else {
            svk_set_failure(call.result, SAVEKIT_EMPTY, "there is no rescue file");
        }
    }
    svk_buffer_free(&kit->env, &files);
    return svk_call_end(&call);
}
