/* The public calls that save a game's state to a slot, at once or in the background. */
#include "kit/call.h"
#include "kit/outcomes.h"
#include "kit/queue.h"
#include "slot/order.h"

#include <stdio.h>

/* One save of a whole state. It must stay where it is, since the request points to it. */
typedef struct state_save {
    svk_model *model;
    savekit_source state;
    svk_mode mode;
    svk_branch *branch;
    svk_request request;
} state_save;

static bool write_game_state(void *context, const svk_stamp *stamp, svk_sink *sink,
                             savekit_result *result) {
    const state_save *save = context;
    return svk_document_save(save->model, save->state, save->mode, stamp, sink, result);
}

/* Decides which playthrough the state belongs to, and stamps the request. */
static bool prepare_save(state_save *save, const svk_call *call, savekit_source state) {
    savekit *kit = call->kit;
    svk_history *history = svk_history_of(&kit->histories, call->slot, call->result);
    if (!history) {
        return false;
    }
    svk_branch *branch = svk_playthroughs_identify(&kit->playthroughs, state.data, call->result);
    if (!branch) {
        return false;
    }
    *save =
        (state_save){.model = &kit->model, .state = state, .mode = SVK_STRICT, .branch = branch};
    save->request = (svk_request){.history = history,
                                  .purpose = SVK_SAVING,
                                  .format = kit->model.format,
                                  .content = {write_game_state, save},
                                  .stamp = {.lineage = svk_next_lineage(branch)},
                                  .ancestry = branch->ancestry};
    memcpy(save->request.stamp.kind, kit->model.kind, sizeof kit->model.kind);
    svk_order_stamp(kit->slots, &save->request.stamp);
    return true;
}

/* Keeps a state that was refused as INVALID, written without the checks that refused it. */
static void rescue_state(state_save *save, const svk_call *call) {
    save->mode = SVK_RELAXED;
    call->result->rescued = svk_slots_rescue(call->kit->slots, &save->request, call->result);
}

savekit_status savekit_save(savekit *kit, const char *slot, savekit_source state,
                            savekit_result *result) {
    svk_call call;
    state_save save;
    if (!svk_call_begin(&call, kit, slot, result) || !prepare_save(&save, &call, state)) {
        return svk_call_end(&call);
    }
    result = call.result;
    /* The commit checks and encodes the state, through write_game_state. */
    if (svk_slots_commit(kit->slots, &save.request, result) ||
        result->status == SAVEKIT_UNCONFIRMED) {
        svk_count_save(save.branch);
    } else if (result->status == SAVEKIT_INVALID) {
        rescue_state(&save, &call);
    }
    result->version = kit->model.steps.version;
    return svk_call_end_change(&call);
}

/* ---- In the background ---- */

savekit_status savekit_save_background(savekit *kit, const char *slot, savekit_source state,
                                       savekit_result *result) {
    svk_call call;
    state_save save;
    if (!svk_call_begin_at_once(&call, kit, slot, result) || !prepare_save(&save, &call, state)) {
        return svk_call_end(&call);
    }
    if (svk_queue_add(kit->queue, &save.request, &kit->model, state, call.result)) {
        svk_count_save(save.branch);
        svk_set_failure(call.result, SAVEKIT_PENDING, "saving in the background");
    } else if (call.result->status == SAVEKIT_INVALID) {
        /* Worth a stalled frame: the game learns at once whether the state is safe. */
        svk_queue_finish(kit->queue, call.slot);
        rescue_state(&save, &call);
    }
    return svk_call_end_change(&call);
}

bool savekit_poll(savekit *kit, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    return kit && kit->slots && svk_queue_collect(kit->queue, result);
}

savekit_status savekit_wait(savekit *kit, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    if (!kit || kit->parent) {
        svk_set_failure(result, SAVEKIT_MISUSE, "the kit is NULL, or an area type");
        return svk_result_end(result, NULL);
    }
    if (!kit->slots) {
        return SAVEKIT_OK;
    }
    svk_queue_finish(kit->queue, NULL);
    /* Asked first, so that an answer which arrives meanwhile is not missed. */
    bool unconfirmed = savekit_saving(kit, NULL);
    savekit_result outcome;
    while (!svk_is_failure(result->status) && svk_queue_collect(kit->queue, &outcome)) {
        /* Plain good news must not hide what the player should be told. */
        if (svk_is_failure(outcome.status) || (outcome.status == SAVEKIT_OK && !result->diverged)) {
            *result = outcome;
        }
    }
    if (result->status == SAVEKIT_OK && unconfirmed) {
        svk_set_failure(result, SAVEKIT_PENDING, "a change is still being stored");
    }
    return result->status;
}

bool savekit_saving(savekit *kit, float *progress) {
    float fraction = 1;
    bool busy = kit && kit->slots && svk_queue_busy(kit->queue, &fraction);
    if (progress) {
        *progress = fraction;
    }
    return busy;
}

/* ---- Autosaves, which go to the oldest of several slots ---- */

#define AUTOSAVES_MAX 99

/* In place of an order, for a slot that a save would not or should not replace. */
#define LAST_RESORT UINT64_MAX

/* Reads a slot's order, unless this kit knows it already. An empty slot's is 0. */
static bool learn_order(savekit *kit, svk_history *history, savekit_result *result) {
    if (history->order_known) {
        return true;
    }
    svk_stamp stamp;
    svk_queue_finish(kit->queue, history->slot);
    savekit_status status = svk_slots_peek(kit->slots, history->slot, &stamp);
    if (status == SAVEKIT_NO_MEMORY) {
        return svk_no_memory(result);
    }
    history->order_known = status == SAVEKIT_EMPTY || svk_is_verdict(status);
    if (status == SAVEKIT_EMPTY) {
        history->order = 0;
    } else if (!history->order_known || status == SAVEKIT_TOO_NEW ||
               !svk_is_of_kind(&stamp, kit->model.kind)) {
        history->order = LAST_RESORT;
    } else {
        svk_order_note(kit->slots, svk_order_of(&stamp));
        history->order = svk_order_of(&stamp) + 1;
    }
    return true;
}

/* NULL on failure. */
static svk_history *choose_autosave(savekit *kit, const char *name, int count,
                                    savekit_result *result) {
    if (count < 1 || count > AUTOSAVES_MAX) {
        svk_set_failure(result, SAVEKIT_MISUSE, "there can be 1 to %d autosaves, not %d",
                        AUTOSAVES_MAX, count);
        return NULL;
    }
    svk_history *oldest = NULL;
    for (int number = 1; number <= count; number++) {
        svk_filename slot;
        (void)snprintf(slot.text, sizeof slot.text, "%.127s_%d", name, number);
        if (!svk_name_check(slot.text, "slot", result)) {
            return NULL;
        }
        svk_history *history = svk_history_of(&kit->histories, slot.text, result);
        if (!history || !learn_order(kit, history, result)) {
            return NULL;
        }
        if (!oldest || history->order < oldest->order) {
            oldest = history;
        }
    }
    return oldest;
}

savekit_status savekit_autosave(savekit *kit, const char *name, int count, savekit_source state,
                                savekit_result *result) {
    svk_call call;
    if (!svk_call_begin_at_once(&call, kit, name, result)) {
        return svk_call_end(&call);
    }
    svk_history *oldest = choose_autosave(kit, call.slot, count, call.result);
    if (!oldest) {
        return svk_call_end(&call);
    }
    savekit_status status = savekit_save_background(kit, oldest->slot, state, call.result);
    if (status == SAVEKIT_PENDING) {
        /* The save is not written yet. This stands for its order until the slot is next read. */
        svk_stamp now = {0};
        svk_order_stamp(kit->slots, &now);
        oldest->order = now.order + 1;
        oldest->order_known = true;
    }
    return status;
}
