#include "kit/call.h"

#include "kit/queue.h"

#include <stdio.h>

/* Copies enough of `text` to check it as a name. */
static const char *copy_slot_name(svk_filename *name, const char *text) {
    if (!text) {
        return NULL;
    }
    (void)snprintf(name->text, sizeof name->text, "%.*s", SAVEKIT_SLOT_MAX + 1, text);
    return name->text;
}

static bool reach_slots(svk_call *call, savekit *kit, const char *slot, savekit_result *result) {
    call->kit = kit;
    call->slot = copy_slot_name(&call->name, slot);
    result = call->result = svk_result_begin(result, &call->spare);
    if (call->slot && strlen(call->slot) <= SAVEKIT_SLOT_MAX) {
        memcpy(result->slot, call->slot, strlen(call->slot) + 1);
    }
    if (!svk_check_kit(kit, result)) {
        return false;
    }
    if (kit->parent) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "an area type has no slots; pass the kit that it was added to");
    }
    if (!kit->slots) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "this kit has no slots; set config.folder or config.storage");
    }
    return svk_slots_ready(kit->slots, result);
}

static bool use_slot(const svk_call *call, const char *slot) {
    if (!svk_name_check(slot, "slot", call->result)) {
        return false;
    }
    /* Any call may change the slot, so the next autosave must read its order again. */
    svk_history *history = svk_dictionary_find(&call->kit->histories, svk_text_of(slot));
    if (history) {
        history->order_known = false;
    }
    return true;
}

bool svk_call_begin_at_once(svk_call *call, savekit *kit, const char *slot,
                            savekit_result *result) {
    return reach_slots(call, kit, slot, result) && use_slot(call, call->slot);
}

bool svk_call_begin(svk_call *call, savekit *kit, const char *slot, savekit_result *result) {
    if (!svk_call_begin_at_once(call, kit, slot, result)) {
        return false;
    }
    svk_queue_finish(kit->queue, call->slot);
    return true;
}

svk_history *svk_call_begin_pair(svk_call *call, savekit *kit, const char *from, const char *to,
                                 savekit_result *result) {
    svk_filename name;
    to = copy_slot_name(&name, to);
    if (!svk_call_begin(call, kit, from, result) || !use_slot(call, to)) {
        return NULL;
    }
    if (strcmp(call->slot, to) == 0) {
        svk_set_failure(call->result, SAVEKIT_MISUSE, "the two slots are the same");
        return NULL;
    }
    svk_queue_finish(kit->queue, to);
    return svk_history_of(&kit->histories, to, call->result);
}

bool svk_call_begin_all(svk_call *call, savekit *kit, savekit_result *result) {
    if (!reach_slots(call, kit, NULL, result)) {
        return false;
    }
    svk_queue_finish(kit->queue, NULL);
    return true;
}

savekit_status svk_call_end(svk_call *call) {
    savekit_result *result = call->result;
    if (result->status == SAVEKIT_EMPTY) {
        svk_slots_verify_empty(call->kit->slots, result);
    }
    return svk_result_end(result, call->slot);
}

savekit_status svk_call_end_change(svk_call *call) {
    savekit_result *result = call->result;
    if ((result->status == SAVEKIT_OK || result->rescued) &&
        svk_slots_persist_later(call->kit->slots)) {
        svk_queue_persist(call->kit->queue, result);
    }
    return svk_call_end(call);
}
