/* What a commit is asked to write, and with which stamp. */
#include "slot/commit.h"
#include "slot/order.h"

static bool start_request(svk_request *request, svk_slots *slots, const char *slot,
                          savekit_result *result) {
    *request = (svk_request){.slot = slot, .memo = svk_memo_take(&slots->memos, slot, result)};
    svk_order_stamp(slots, &request->stamp);
    return request->memo != NULL;
}

svk_run *svk_request_save(svk_request *request, savekit *kit, const char *slot,
                          savekit_source state, savekit_result *result) {
    if (!start_request(request, kit->slots, slot, result)) {
        return NULL;
    }
    svk_run *run = svk_playthroughs_claim(&kit->slots->playthroughs, state.data, result);
    if (!run) {
        return NULL;
    }
    request->purpose = SVK_SAVING;
    request->format = kit->model.format;
    request->ancestry = run->ancestry;
    request->stamp.lineage = svk_run_next(run);
    memcpy(request->stamp.kind, kit->model.kind, sizeof request->stamp.kind);
    return run;
}

bool svk_request_duplicate(svk_request *request, svk_slots *slots, const char *slot,
                           svk_purpose purpose, const svk_header *source, savekit_result *result) {
    if (!start_request(request, slots, slot, result)) {
        return false;
    }
    request->purpose = purpose;
    request->format = source->format;
    request->edited = !source->intact;
    memcpy(request->stamp.kind, source->stamp.kind, sizeof request->stamp.kind);
    /* A copy of a rescue file holds the same refused values. */
    memcpy(request->stamp.refusal, source->stamp.refusal, sizeof request->stamp.refusal);
    svk_lineage *lineage = &request->stamp.lineage;
    *lineage = svk_lineage_of(&source->stamp);
    /* What was edited or refused is not the save that its header names. */
    if (!lineage->playthrough || request->edited || *source->stamp.refusal) {
        *lineage = svk_branch_off(&slots->playthroughs, *lineage);
    }
    return true;
}

static bool write_game_state(void *context, const svk_stamp *stamp, svk_sink *sink,
                             savekit_result *result) {
    const svk_state_content *content = context;
    return svk_document_save(content->model, content->state, content->mode, stamp, sink, result);
}

svk_content svk_content_of_state(svk_state_content *state) {
    return (svk_content){write_game_state, state};
}
