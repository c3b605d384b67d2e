/* The public calls for background saves. */
#include "kit/outcomes.h"
#include "kit/queue.h"

savekit_status savekit_save_background(savekit *kit, const char *slot, savekit_source state,
                                       savekit_result *result) {
    svk_call call;
    if (!svk_call_enter(&call, kit, slot, result)) {
        return svk_call_end(&call);
    }
    svk_request request;
    svk_run *run = svk_request_save(&request, kit, call.slot, state, call.result);
    if (run && svk_queue_add(kit, &request, state, call.result)) {
        svk_run_advance(run);
        svk_set_failure(call.result, SAVEKIT_PENDING, "saving in the background");
    } else if (call.result->status == SAVEKIT_INVALID) {
        /* Worth a stalled frame: the game learns at once whether the state is safe. */
        svk_queue_finish(call.slots, call.slot);
        svk_rescue(kit, &request, state, call.result);
    }
    return svk_call_end_change(&call);
}

bool savekit_poll(savekit *kit, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    return kit && kit->slots && svk_queue_collect(kit->slots, result);
}

savekit_status savekit_wait(savekit *kit, savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    if (!kit || !kit->slots) {
        svk_set_failure(result, SAVEKIT_MISUSE, "the kit is NULL, or an area type");
        return svk_result_end(result, NULL);
    }
    svk_queue_finish(kit->slots, NULL);
    /* Asked first, so that an answer which arrives meanwhile is not missed. */
    bool unconfirmed = savekit_saving(kit, NULL);
    savekit_result outcome;
    while (!svk_is_failure(result->status) && svk_queue_collect(kit->slots, &outcome)) {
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
    bool busy = kit && kit->slots && svk_queue_busy(kit->slots, &fraction);
    if (progress) {
        *progress = fraction;
    }
    return busy;
}
