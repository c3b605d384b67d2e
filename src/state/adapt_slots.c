/* The adapter of one slot of a pool. Of a free one, only the flag is read, or what the test reads.
 */
#include "state/adapters.h"
#include "state/defaults.h"
#include "state/numbers.h"
#include "state/release.h"
#include "state/watcher.h"

static bool is_in_use(const svk_node *node, const char *at) {
    const svk_companion *flag = &node->held.count;
    return flag->width ? svk_load_bits(at + flag->at, flag->width) != 0
                       : node->adapter->slot.test(at);
}

/* A load will ask the test about the saved members alone. */
static bool check_test_agrees(svk_pass *pass, const svk_node *node, const char *at) {
    const svk_adapter *adapter = node->adapter;
    svk_arena mark = pass->scratch;
    char *as_loaded = svk_copy_as_loaded(pass, adapter->item, at, adapter->stride);
    bool agrees = as_loaded && is_in_use(node, as_loaded);
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    if (as_loaded && !agrees) {
        return svk_invalid(
            pass,
            "it would load as a free slot; give a row to each member that the pool's test reads");
    }
    return agrees;
}

static bool save_slot(svk_pass *pass, const svk_node *node, const char *at, char *stand_in) {
    bool is_live = is_in_use(node, at);
    svk_store_pointer(stand_in, is_live ? at : NULL);
    return !is_live || node->held.count.width || pass->mode.relaxed ||
           check_test_agrees(pass, node, at);
}

/* Where zeros do not say that a slot is free, its rows' defaults must, as an id of -1 does. */
static bool make_slot_free(svk_pass *pass, const svk_node *node, char *at) {
    if (!is_in_use(node, at)) {
        return true;
    }
    svk_pass_mode mode = pass->mode;
    uint64_t defaults_used = pass->result->defaults_used;
    uint64_t memory = pass->memory;
    /* A save counts nothing for a free slot, and the tables alone say how large its defaults are.
     */
    const svk_env *env = pass->env;
    svk_env unlimited = *env;
    unlimited.limits.memory = UINT64_MAX;
    unlimited.limits.depth = UINT32_MAX;
    pass->env = &unlimited;
    pass->mode.initialising = true;
    bool made = svk_put_default(pass, node->adapter->item, at);
    svk_discard(pass, node->adapter->item, at);
    pass->mode = mode;
    pass->result->defaults_used = defaults_used;
    pass->memory = memory;
    pass->env = env;
    if (made && is_in_use(node, at)) {
        return svk_fail(pass->result, SAVEKIT_MISUSE,
                        "%s: its test must take a slot of zeros, or of defaults, for a free one",
                        node->type_name);
    }
    return made;
}

static bool load_slot(svk_pass *pass, const svk_node *node, char *at, char *stand_in) {
    const svk_adapter *adapter = node->adapter;
    const svk_companion *flag = &node->held.count;
    char *loaded = svk_load_pointer(stand_in);
    if (!loaded) {
        return make_slot_free(pass, node, at);
    }
    if (flag->width && !adapter->slot.is_flag_saved) {
        svk_store_bits(loaded + flag->at, flag->width, 1);
    }
    if (!is_in_use(node, loaded)) {
        if (pass->watcher && !flag->width) {
            /* A test may want what no made-up slot has, so this load proves nothing. */
            pass->watcher->proxy_refused = true;
            pass->watcher->excuses_proxies = false;
        }
        return svk_invalid(pass, "its members say that this slot is free; a free one is null");
    }
    if (!svk_move_numbers(pass, adapter->item, at, loaded, 1, 0)) {
        return false;
    }
    memcpy(at, loaded, adapter->stride);
    svk_store_pointer(stand_in, NULL);
    return true;
}

static bool visit_slot(svk_pass *pass, const svk_node *node, char *at, svk_part_visitor *visit,
                       void *context) {
    return !is_in_use(node, at) || visit(pass, node->adapter->item, at, context);
}

static void clear_slot(svk_pass *pass, const svk_node *node, char *at) {
    if (is_in_use(node, at)) {
        svk_discard(pass, node->adapter->item, at);
    }
}

const svk_adapter_operations svk_pool_slot_operations = {.save = save_slot,
                                                         .load = load_slot,
                                                         .visit = visit_slot,
                                                         .clear = clear_slot,
                                                         .needs_known_values = true};
