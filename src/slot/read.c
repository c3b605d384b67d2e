/* Choosing which of a slot's files a load reads. */
#include "slot/backups.h"

bool svk_slots_load(svk_slots *slots, svk_load *load, savekit_result *result) {
    svk_last_seen unused = {0};
    svk_last_seen *seen = load->history ? &load->history->seen : &unused;
    svk_candidates found;
    svk_reader reader;
    if (!svk_open_save(slots, load->slot, &found, &reader, result)) {
        seen->known = false;
        return false;
    }
    bool loaded = svk_document_load(slots->model, &reader.source, load->state, load->mode,
                                    &load->header, result);
    svk_reader_close(&reader);
    const svk_stamp *stamp = &load->header.stamp;
    *seen = (svk_last_seen){
        .known = svk_is_verdict(result->status),
        .written = seen->written && seen->header.stamp.order == stamp->order &&
                   svk_same_save(seen->header.stamp.lineage, stamp->lineage),
        .status = result->status,
        .place = found.files[0].place,
        .info = reader.info,
        .header = load->header,
        .before = seen->before,
    };
    return loaded;
}

/* These two are svk_attempts, on an svk_load. */
static bool attempt_load(svk_slots *slots, svk_slot_file *file, const svk_source *source,
                         void *context, savekit_result *result) {
    (void)file;
    svk_load *load = context;
    return svk_document_load(slots->model, source, load->state, load->mode, &load->header, result);
}

static bool attempt_trial_load(svk_slots *slots, svk_slot_file *file, const svk_source *source,
                               void *context, savekit_result *result) {
    (void)file;
    const svk_load *load = context;
    return svk_document_would_load(slots->model, source, &load->state, load->mode, result);
}

bool svk_slots_load_backup(svk_slots *slots, svk_load *load, const char *name,
                           savekit_result *result) {
    return svk_try_backups(slots, load->slot, name, (svk_attempt){attempt_load, load}, result);
}

bool svk_slots_has_backup(svk_slots *slots, svk_load *load) {
    savekit_result trial = {0};
    return svk_try_backups(slots, load->slot, NULL, (svk_attempt){attempt_trial_load, load},
                           &trial);
}

static bool load_rescue_among(svk_slots *slots, svk_load *load, const svk_buffer *files,
                              savekit_result *result) {
    for (size_t i = 0; i < svk_file_count(files); i++) {
        if (svk_file_at(files, i)->place.role == SVK_ROLE_RESCUE) {
            return svk_try_file(slots, svk_file_at(files, i), (svk_attempt){attempt_load, load},
                                result);
        }
    }
    return svk_fail(result, SAVEKIT_EMPTY, "there is no rescue file");
}

bool svk_slots_load_rescue(svk_slots *slots, svk_load *load, savekit_result *result) {
    svk_buffer files = {0};
    bool loaded = svk_gather_backups(slots, load->slot, SVK_PEEK, &files, result) &&
                  load_rescue_among(slots, load, &files, result);
    svk_buffer_free(slots->env, &files);
    return loaded;
}

bool svk_slots_exists(svk_slots *slots, const char *slot, savekit_result *result) {
    svk_candidates found;
    return svk_open_save(slots, slot, &found, NULL, result);
}

savekit_status svk_slots_peek(svk_slots *slots, const char *slot, svk_stamp *stamp) {
    svk_slot_file save;
    svk_peek_save(slots, slot, &save);
    *stamp = save.header.stamp;
    return svk_status_for_game(slots, &save);
}
