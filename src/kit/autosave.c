/* Rotating autosaves: choosing the oldest of several slots. */
#include "kit/queue.h"
#include "slot/backups.h"
#include "slot/order.h"

#include <stdio.h>

#define AUTOSAVES_MAX 99

/* In place of an order, for a slot that a save would not or should not replace. */
#define LAST_RESORT UINT64_MAX

/* Reads a slot's order, unless this kit's own last autosave has settled that. An empty slot's is 0.
 */
static bool learn_order(savekit *kit, svk_memo *memo, savekit_result *result) {
    if (memo->order_known) {
        return true;
    }
    svk_found save;
    svk_queue_finish(kit->slots, memo->slot);
    svk_survey_peek(kit, memo->slot, &save);
    savekit_status status = svk_found_status(kit, &save);
    if (status == SAVEKIT_NO_MEMORY) {
        return svk_no_memory(result);
    }
    memo->order_known = status == SAVEKIT_EMPTY || svk_is_verdict(status);
    if (status == SAVEKIT_EMPTY) {
        memo->order = 0;
    } else if (!memo->order_known || status == SAVEKIT_TOO_NEW ||
               !svk_is_of_kind(&save.header.stamp, kit->model.kind)) {
        memo->order = LAST_RESORT;
    } else {
        svk_order_note(kit->slots, save.order);
        memo->order = save.order + 1;
    }
    return true;
}

/* NULL on failure. */
static svk_memo *choose_autosave(savekit *kit, const char *name, int count,
                                 savekit_result *result) {
    if (count < 1 || count > AUTOSAVES_MAX) {
        svk_set_failure(result, SAVEKIT_MISUSE, "there can be 1 to %d autosaves, not %d",
                        AUTOSAVES_MAX, count);
        return NULL;
    }
    svk_memo *oldest = NULL;
    for (int number = 1; number <= count; number++) {
        svk_filename slot;
        (void)snprintf(slot.text, sizeof slot.text, "%.127s_%d", name, number);
        if (!svk_name_check(slot.text, "slot", result)) {
            return NULL;
        }
        svk_memo *memo = svk_memo_take(&kit->slots->memos, slot.text, result);
        if (!memo || !learn_order(kit, memo, result)) {
            return NULL;
        }
        if (!oldest || memo->order < oldest->order) {
            oldest = memo;
        }
    }
    return oldest;
}

savekit_status savekit_autosave(savekit *kit, const char *name, int count, savekit_source state,
                                savekit_result *result) {
    svk_call call;
    if (!svk_call_enter(&call, kit, name, result)) {
        return svk_call_end(&call);
    }
    svk_memo *oldest = choose_autosave(kit, call.slot, count, call.result);
    if (!oldest) {
        return svk_call_end(&call);
    }
    savekit_status status = savekit_save_background(kit, oldest->slot, state, call.result);
    if (status == SAVEKIT_PENDING) {
        /* The save has yet to be written, so this stands for its order until the slot is next read.
         */
        svk_stamp now = {0};
        svk_order_stamp(kit->slots, &now);
        oldest->order = now.order + 1;
        oldest->order_known = true;
    }
    return status;
}
