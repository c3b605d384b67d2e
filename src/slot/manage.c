/* The public calls that change slots without the game's state. */
#include "kit/queue.h"
#include "slot/backups.h"
#include "slot/commit.h"
#include "slot/transfer.h"

/* ---- Copy and restore ---- */

typedef struct duplicating {
    const svk_slots *slots;
    svk_reader *reader;
} duplicating;

static bool write_restamped(void *context, const svk_stamp *stamp, svk_sink *sink,
                            savekit_result *result) {
    const duplicating *from = context;
    bool written = svk_document_restamp(from->slots->env, from->slots->version_key,
                                        &from->reader->source, stamp, sink, result);
    /* The commit may go on to move this file, which Windows allows only once it is closed. */
    svk_reader_close(from->reader);
    return written;
}

/* `header` is from verifying the reader's file. */
static bool commit_duplicate(const svk_claim *claim, svk_purpose purpose, svk_reader *reader,
                             const svk_header *header, savekit_result *result) {
    duplicating source = {claim->slots, reader};
    svk_request request;
    if (!svk_request_duplicate(&request, claim->slots, claim->slot, purpose, header, result)) {
        return false;
    }
    request.content = (svk_content){write_restamped, &source};
    result->version = header->version;
    return svk_commit_claimed(claim, &request, result);
}

/* Starts a call that names two slots. `*to` becomes a checked copy, in `name`. */
static bool begin_pair(svk_call *call, savekit *kit, const char *from, const char **to,
                       svk_filename *name, savekit_result *result) {
    *to = svk_name_copy(name, *to);
    if (!svk_call_begin(call, kit, from, result) || !svk_name_check(*to, "slot", call->result)) {
        return false;
    }
    svk_queue_finish(call->slots, *to);
    svk_memo_doubt_order(&call->slots->memos, *to);
    return strcmp(call->slot, *to) != 0 ||
           svk_fail(call->result, SAVEKIT_MISUSE, "the two slots are the same");
}

savekit_status savekit_copy(savekit *kit, const char *from, const char *to,
                            savekit_result *result) {
    svk_call call;
    svk_filename name;
    svk_survey survey;
    svk_reader reader;
    if (begin_pair(&call, kit, from, &to, &name, result) &&
        svk_survey_open(kit, call.slot, &survey, &reader, call.result)) {
        svk_header header = {0};
        if (svk_document_verify(&kit->env, call.slots->version_key, &reader.source, &header,
                                call.result)) {
            /* From here on, the call is about the other slot. */
            call.slot = to;
            memcpy(call.result->slot, to, strlen(to) + 1);
            svk_claim claim;
            if (svk_claim_take(&claim, call.slots, to, SVK_CLAIM_CREATE, call.result)) {
                (void)commit_duplicate(&claim, SVK_COPYING, &reader, &header, call.result);
                svk_claim_drop(&claim, false);
            }
        }
        svk_reader_close(&reader);
    }
    return svk_call_end_change(&call);
}

savekit_status savekit_restore(savekit *kit, const char *slot, const char *file,
                               savekit_result *result) {
    svk_call call;
    svk_claim claim;
    if (!svk_call_begin(&call, kit, slot, result) ||
        !svk_claim_take(&claim, call.slots, call.slot, SVK_CLAIM_EXISTING, call.result)) {
        return svk_call_end(&call);
    }
    svk_found chosen;
    svk_reader reader;
    if (svk_backups_choose(kit, call.slot, file, &chosen, call.result) &&
        svk_reader_open(&reader, &call.slots->folder, chosen.name.text, call.result)) {
        (void)commit_duplicate(&claim, SVK_RESTORING, &reader, &chosen.header, call.result);
        svk_reader_close(&reader);
    }
    svk_claim_drop(&claim, call.result->status == SAVEKIT_EMPTY);
    return svk_call_end_change(&call);
}

/* ---- Delete ---- */

static bool remove_all(const svk_folder *folder, const svk_found *files, size_t count,
                       savekit_result *result) {
    for (size_t i = 0; i < count; i++) {
        if (!svk_remove(folder, files[i].name.text, result)) {
            return false;
        }
    }
    return true;
}

/* The save goes last, so that no crash can leave an older file standing in for it. */
static bool delete_claimed(savekit *kit, const svk_claim *claim, svk_buffer *extras,
                           savekit_result *result) {
    const svk_folder *folder = &kit->slots->folder;
    svk_survey survey;
    bool exists = svk_survey_take(kit, claim->slot, &survey, result);
    if ((!exists && result->status != SAVEKIT_EMPTY) ||
        !svk_survey_extras(kit->slots, claim->slot, extras, result)) {
        return false;
    }
    svk_filename name;
    for (uint32_t i = 0; i < 2; i++) {
        if (!svk_remove(folder, svk_name_temporary(&name, claim->slot, claim->temporary + i),
                        result)) {
            return false;
        }
    }
    if (!exists && extras->size == 0) {
        return false;
    }
    svk_forgive(result);
    if (extras->size &&
        !remove_all(folder, svk_found_at(extras, 0), svk_found_count(extras), result)) {
        return false;
    }
    if (survey.count > 1 && !(remove_all(folder, survey.copies + 1, survey.count - 1, result) &&
                              svk_folder_sync(folder, 0, result))) {
        return false;
    }
    return remove_all(folder, survey.copies, exists, result) && svk_folder_confirm(folder, result);
}

savekit_status savekit_delete(savekit *kit, const char *slot, savekit_result *result) {
    svk_call call;
    svk_claim claim;
    if (svk_call_begin(&call, kit, slot, result) &&
        svk_claim_take(&claim, call.slots, call.slot, SVK_CLAIM_EXISTING, call.result)) {
        svk_buffer extras = {0};
        bool gone = delete_claimed(kit, &claim, &extras, call.result);
        if (gone) {
            svk_memo_move(&call.slots->memos, call.slot, NULL);
        }
        svk_buffer_free(&kit->env, &extras);
        svk_claim_drop(&claim, gone || call.result->status == SAVEKIT_EMPTY);
    }
    return svk_call_end_change(&call);
}

/* ---- Rename ---- */

static bool require_free(const svk_slots *slots, const char *slot, savekit_result *result) {
    svk_survey survey;
    return svk_survey_find(slots, slot, &survey, result) &&
           (survey.count == 0 ||
            svk_fail(result, SAVEKIT_MISUSE, "there is already a slot called %s", slot));
}

/* Gives the save its new name. Where one rename cannot, the save is whole under the new name before
 * anything leaves the old, and it leaves last. */
static bool move_save(const svk_claim *to, const svk_survey *survey, savekit_result *result) {
    const svk_folder *folder = &to->slots->folder;
    const svk_found *save = &survey->copies[0];
    svk_filename target;
    svk_name_file(&target, to->slot, save->place);
    if (survey->count == 1) {
        return svk_move(to, save->name.text, target.text, result);
    }
    if (!svk_duplicate(to, save->name.text, target.text, result) ||
        !svk_folder_sync(folder, 0, result)) {
        return false;
    }
    for (size_t i = 1; i < survey->count; i++) {
        const svk_found *other = &survey->copies[i];
        if (!svk_move(to, other->name.text, svk_name_file(&target, to->slot, other->place),
                      result)) {
            return false;
        }
    }
    return svk_folder_sync(folder, 0, result) && svk_remove(folder, save->name.text, result);
}

/* A file that cannot follow the save stays under the old name, where it can still be listed. */
static void move_extras(const svk_claim *to, const svk_buffer *extras) {
    for (size_t i = 0; i < svk_found_count(extras); i++) {
        const svk_found *file = svk_found_at(extras, i);
        svk_filename target;
        svk_file_info info;
        savekit_result ignored;
        svk_name_file(&target, to->slot, file->place);
        if (svk_file_inspect(&to->slots->folder, target.text, &info).kind == SVK_ERROR_MISSING) {
            (void)svk_move(to, file->name.text, target.text, &ignored);
        }
    }
}

static bool rename_claimed(savekit *kit, const char *from, const svk_claim *to,
                           savekit_result *result) {
    svk_slots *slots = kit->slots;
    svk_survey survey;
    svk_buffer extras = {0};
    svk_memo *memo = svk_memo_take(&slots->memos, to->slot, result);
    bool moved = memo && require_free(slots, to->slot, result) &&
                 svk_survey_take(kit, from, &survey, result) &&
                 svk_survey_extras(slots, from, &extras, result) && move_save(to, &survey, result);
    if (moved) {
        svk_memo_move(&slots->memos, from, memo);
        move_extras(to, &extras);
    }
    svk_buffer_free(slots->env, &extras);
    return moved && svk_folder_confirm(&slots->folder, result);
}

savekit_status savekit_rename(savekit *kit, const char *from, const char *to,
                              savekit_result *result) {
    svk_call call;
    svk_filename name;
    /* Asked before locking too: where case is ignored, the two may be one slot with one lock. */
    if (!begin_pair(&call, kit, from, &to, &name, result) ||
        !require_free(call.slots, to, call.result)) {
        return svk_call_end(&call);
    }
    const char *names[] = {call.slot, to};
    svk_claim claims[2] = {{0}};
    /* In one order for everyone, so that two renames cannot wait for each other. */
    size_t first = strcmp(names[0], names[1]) > 0;
    bool renamed =
        svk_claim_take(&claims[first], call.slots, names[first], SVK_CLAIM_EXISTING, call.result) &&
        svk_claim_take(&claims[!first], call.slots, names[!first], SVK_CLAIM_EXISTING,
                       call.result) &&
        rename_claimed(kit, call.slot, &claims[1], call.result);
    svk_claim_drop(&claims[0], true);
    svk_claim_drop(&claims[1], !renamed);
    return svk_call_end_change(&call);
}
