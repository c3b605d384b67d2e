#include "slot/history.h"

svk_history *svk_history_of(svk_dictionary *all, const char *slot, savekit_result *result) {
    svk_history *history = svk_dictionary_add(all, svk_text_of(slot));
    if (!history) {
        (void)svk_no_memory(result);
    } else if (!history->slot) {
        history->slot = svk_dictionary_key(all, svk_dictionary_count(all) - 1);
    }
    return history;
}

svk_history *svk_history_of_branch(const svk_dictionary *all, uint32_t branch) {
    for (size_t i = 0; i < svk_dictionary_count(all); i++) {
        svk_history *history = svk_dictionary_value(all, i);
        if (history->loaded_branch == branch) {
            return history;
        }
    }
    return NULL;
}

void svk_history_move(const svk_dictionary *all, const char *from, svk_history *to) {
    svk_history *former = svk_dictionary_find(all, svk_text_of(from));
    if (to) {
        const char *slot = to->slot;
        *to = former ? *former : (svk_history){0};
        to->slot = slot;
    }
    if (former) {
        *former = (svk_history){.slot = former->slot};
    }
}

void svk_history_note_load(svk_history *history, const svk_stamp *stamp, uint32_t branch) {
    SVK_ASSERT(branch != 0);
    if (!svk_is_loaded_save(&history->loaded[0], stamp)) {
        history->loaded[history->loaded_branch ? 1 : 0] =
            (svk_loaded_save){true, stamp->generation, stamp->saved_at};
    }
    history->loaded_branch = branch;
}
