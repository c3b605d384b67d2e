/* The public calls of a load menu, which find, list and change slots without the game's state. */
#include "kit/call.h"

savekit_status savekit_user_folder(const char *game, char *path, size_t capacity,
                                   savekit_result *result) {
    savekit_result spare;
    result = svk_result_begin(result, &spare);
    if (!path || capacity == 0) {
        svk_set_failure(result, SAVEKIT_MISUSE, "there is no room for the path");
    } else if (!svk_name_check(game, "game", result) ||
               !svk_slots_user_folder(game, path, capacity, result)) {
        path[0] = '\0';
    }
    return svk_result_end(result, NULL);
}

static savekit_status list_slots(savekit *kit, const char *slot, bool backups,
                                 savekit_entries *list, savekit_result *result) {
    if (list) {
        *list = (savekit_entries){0};
    }
    svk_call call;
    bool begun =
        slot ? svk_call_begin(&call, kit, slot, result) : svk_call_begin_all(&call, kit, result);
    if (begun && !list) {
        svk_set_failure(call.result, SAVEKIT_MISUSE, "the list to fill is NULL");
    } else if (begun) {
        (void)svk_slots_list(kit->slots, call.slot, backups, list, call.result);
    }
    return svk_call_end(&call);
}

savekit_status savekit_list(savekit *kit, savekit_entries *list, savekit_result *result) {
    return list_slots(kit, NULL, false, list, result);
}

savekit_status savekit_list_backups(savekit *kit, const char *slot, savekit_entries *list,
                                    savekit_result *result) {
    return list_slots(kit, slot, true, list, result);
}

savekit_status savekit_exists(savekit *kit, const char *slot, savekit_result *result) {
    svk_call call;
    if (svk_call_begin(&call, kit, slot, result)) {
        (void)svk_slots_exists(kit->slots, call.slot, call.result);
    }
    return svk_call_end(&call);
}

savekit_status savekit_delete(savekit *kit, const char *slot, savekit_result *result) {
    svk_call call;
    if (svk_call_begin(&call, kit, slot, result) &&
        svk_slots_delete(kit->slots, call.slot, call.result)) {
        svk_history_move(&kit->histories, call.slot, NULL);
    }
    return svk_call_end_change(&call);
}

savekit_status savekit_copy(savekit *kit, const char *from, const char *to,
                            savekit_result *result) {
    svk_call call;
    svk_history *target = svk_call_begin_pair(&call, kit, from, to, result);
    if (target) {
        (void)svk_slots_copy(kit->slots, call.slot, target, call.result);
        call.slot = call.result->slot; /* The message names whichever slot it is about. */
    }
    return svk_call_end_change(&call);
}

savekit_status savekit_rename(savekit *kit, const char *from, const char *to,
                              savekit_result *result) {
    svk_call call;
    svk_history *target = svk_call_begin_pair(&call, kit, from, to, result);
    if (target && (svk_slots_rename(kit->slots, call.slot, target->slot, call.result) ||
                   call.result->status == SAVEKIT_UNCONFIRMED)) {
        svk_history_move(&kit->histories, call.slot, target);
    }
    return svk_call_end_change(&call);
}

savekit_status savekit_restore(savekit *kit, const char *slot, const char *file,
                               savekit_result *result) {
    svk_call call;
    if (!svk_call_begin(&call, kit, slot, result)) {
        return svk_call_end(&call);
    }
    svk_history *history = svk_history_of(&kit->histories, call.slot, call.result);
    if (history) {
        (void)svk_slots_restore(kit->slots, history, file, call.result);
    }
    return svk_call_end_change(&call);
}
