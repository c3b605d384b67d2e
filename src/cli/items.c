#include "cli/items.h"

#include <inttypes.h>

/* 1, or 0 if the name is taken, or -1. */
static int add_name(items *all, svk_text name) {
    const svk_env *env = all->at.scanner.env;
    bool added = false;
    name.data = svk_arena_text(env, &all->texts, name.data, name.length);
    if (!name.data || svk_words_add(env, &all->names, name, &added) == SVK_NONE) {
        (void)svk_no_memory(all->at.scanner.result);
        return -1;
    }
    return added;
}

/* A map in a rescue file may repeat a key. Each repeat gets a name of its own, so that its value is
 * not passed over. `*repeats` counts those in the object so far. */
static bool add_key(items *all, svk_text key, uint64_t *repeats) {
    const svk_env *env = all->at.scanner.env;
    svk_buffer name = {0};
    int added = add_name(all, key);
    while (added == 0) {
        char suffix[32];
        (void)snprintf(suffix, sizeof suffix, " (repeat %" PRIu64 ")", ++*repeats);
        name.size = 0;
        if (!svk_buffer_append(env, &name, key.data, key.length) ||
            !svk_buffer_append(env, &name, suffix, strlen(suffix))) {
            svk_buffer_free(env, &name);
            return svk_no_memory(all->at.scanner.result);
        }
        added = add_name(all, (svk_text){name.data, name.size});
    }
    svk_buffer_free(env, &name);
    return added > 0;
}

bool items_read(items *all, const svk_env *env, part container, savekit_result *result) {
    *all = (items){0};
    bool is_root = container.size == container.source->size;
    item next;
    uint64_t repeats = 0;
    int more = cursor_open(&all->at, env, container, result) ? 1 : -1;
    while (more > 0 && (more = cursor_next(&all->at, &next)) > 0) {
        if ((is_root || container.is_area) && svk_json_is_reserved(next.key, SVK_HEADER_KEY)) {
            continue;
        }
        /* An item can be two bytes of JSON, and takes far more here. */
        if (!svk_budget_spend(env->budget, sizeof(part) / 2, result)) {
            return false;
        }
        if (container.kind == SVK_TOKEN_OBJECT && !add_key(all, next.key, &repeats)) {
            return false;
        }
        if (!svk_buffer_append(env, &all->list, &next.value, sizeof next.value)) {
            return svk_no_memory(result);
        }
    }
    all->values = (part *)(void *)all->list.data;
    all->count = all->list.size / sizeof(part);
    return more == 0;
}

void items_free(items *all) {
    const svk_env *env = all->at.scanner.env;
    svk_words_free(env, &all->names);
    svk_buffer_free(env, &all->list);
    svk_arena_free(env, &all->texts);
    cursor_close(&all->at);
}

int items_name_by_id(items *all, svk_text key) {
    const svk_env *env = all->at.scanner.env;
    svk_words_free(env, &all->names);
    all->names = (svk_words){0};
    svk_buffer id = {0};
    int named = 1;
    for (size_t i = 0; named > 0 && i < all->count; i++) {
        id.size = 0;
        named = part_id(env, all->values[i], key, &id, all->at.scanner.result);
        named = named > 0 ? add_name(all, (svk_text){id.data, id.size}) : named;
    }
    svk_buffer_free(env, &id);
    return named;
}
