#include "slot/history.h"

static svk_memo *memo_at(const svk_memos *all, size_t number) {
    return ((svk_memo **)(void *)all->memos.data)[number];
}

void svk_memos_close(svk_memos *all) {
    svk_buffer_free(all->env, &all->memos);
    svk_words_free(all->env, &all->slots);
    svk_arena_free(all->env, &all->arena);
}

svk_memo *svk_memo_find(const svk_memos *all, const char *slot) {
    size_t number = svk_words_find(all->env, &all->slots, svk_text_of(slot));
    return number == SVK_NONE ? NULL : memo_at(all, number);
}

svk_memo *svk_memo_of_branch(const svk_memos *all, uint32_t branch) {
    for (size_t i = 0; i < all->memos.size / sizeof(svk_memo *); i++) {
        if (memo_at(all, i)->loaded_branch == branch) {
            return memo_at(all, i);
        }
    }
    return NULL;
}

svk_memo *svk_memo_take(svk_memos *all, const char *slot, savekit_result *result) {
    svk_memo *memo = svk_memo_find(all, slot);
    if (memo) {
        return memo;
    }
    const svk_env *env = all->env;
    svk_text name = {svk_arena_text(env, &all->arena, slot, strlen(slot)), strlen(slot)};
    memo = svk_arena_take(env, &all->arena, 1, sizeof *memo);
    bool added = false;
    if (!name.data || !memo || !svk_buffer_reserve(env, &all->memos, sizeof(svk_memo *)) ||
        svk_words_add(env, &all->slots, name, &added) == SVK_NONE) {
        (void)svk_no_memory(result);
        return NULL;
    }
    memo->slot = name.data;
    (void)svk_buffer_append(env, &all->memos, (const void *)&memo, sizeof(svk_memo *));
    return memo;
}

void svk_memo_move(const svk_memos *all, const char *from, svk_memo *to) {
    svk_memo *former = svk_memo_find(all, from);
    if (to) {
        const char *slot = to->slot;
        *to = former ? *former : (svk_memo){0};
        to->slot = slot;
    }
    if (former) {
        *former = (svk_memo){.slot = former->slot};
    }
}

void svk_memo_doubt_order(const svk_memos *all, const char *slot) {
    svk_memo *memo = svk_memo_find(all, slot);
    if (memo) {
        memo->order_known = false;
    }
}

bool svk_pin_holds(const svk_pin *pin, const svk_stamp *stamp) {
    return pin->set && pin->generation == stamp->generation && pin->saved_at == stamp->saved_at;
}

void svk_memo_pin(svk_memo *memo, const svk_stamp *stamp, uint32_t branch) {
    if (!svk_pin_holds(&memo->pins[0], stamp)) {
        memo->pins[memo->loaded_branch ? 1 : 0] =
            (svk_pin){true, stamp->generation, stamp->saved_at};
    }
    memo->loaded_branch = branch;
}

void svk_memo_unpin(svk_memo *memo, const svk_stamp *stamp) {
    for (size_t i = 0; i < SVK_COUNT(memo->pins); i++) {
        memo->pins[i].set &= !svk_pin_holds(&memo->pins[i], stamp);
    }
}
