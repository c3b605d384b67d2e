#include "migrate/upgrade.h"

#include "migrate/catch_up.h"
#include "migrate/integers.h"
#include "migrate/splice.h"
#include "migrate/tree_steps.h"
#include "migrate/typed.h"
#include "state/kept.h"
#include "state/missing.h"
#include "state/objects.h"
#include "state/release.h"

#include <limits.h>

/* ---- UPGRADE nodes ---- */

static bool put_typed(svk_pass *pass, const svk_node *node, char *at, const svk_value *value) {
    svk_typed_batch batch;
    if (!svk_begin_typed(pass, svk_as_old(node)->step, 1, &batch)) {
        return false;
    }
    bool put = svk_put_value(pass, node->element, batch.olds.first, value) &&
               (pass->missing.in_element || svk_run_typed(pass, &batch, 0, node->upgraded, at));
    svk_end_typed(pass, &batch);
    return put;
}

static const json_t **place_of(const svk_pass *pass, const svk_node *node) {
    const svk_upgrade *upgrade = pass->upgrade;
    size_t number = svk_addresses_find(pass->env, &upgrade->placed, node);
    return number == SVK_NONE ? NULL : (const json_t **)(void *)upgrade->places.data + number;
}

/* Leaves out what only a JSON file has, so that the tree is the same as from a binary one. */
static bool remove_traces_of_json(svk_pass *pass, const svk_node *node, json_t **tree) {
    const svk_upgrade *upgrade = pass->upgrade;
    const json_t **place = place_of(pass, node);
    if (place && !svk_integers_restore(upgrade->place_table, *place, tree)) {
        return svk_no_memory(pass->result);
    }
    if (pass->depth == 0 && upgrade->version_key) {
        (void)json_object_del(*tree, SVK_HEADER_KEY);
        (void)json_object_del(*tree, SVK_CHECKSUM_KEY);
        (void)json_object_del(*tree, upgrade->version_key);
    }
    return true;
}

static bool run_steps_of(svk_pass *pass, const svk_node *node, json_t **tree) {
    const svk_node *to = svk_behind_upgrade(node->upgraded);
    if (!pass->missing.splicing || node != &pass->upgrade->whole.node) {
        return svk_run_steps(pass, node->element, to, tree);
    }
    return svk_splice_kept(pass, node->element, *tree) &&
           svk_run_steps_catching_up(pass, pass->upgrade->version, node->element, to, tree);
}

static bool runs_code(const svk_node *node) {
    const svk_node *to = svk_behind_upgrade(node->upgraded);
    for (const svk_node *shape = node->element; shape != to; shape = svk_as_old(shape)->newer) {
        if (svk_step_has_code(svk_as_old(shape)->step)) {
            return true;
        }
    }
    return false;
}

/* Whether the steps of this UPGRADE need what is kept to be back in its lists. */
static bool must_look_for_kept(const svk_pass *pass, const svk_node *node) {
    if (pass->missing.splicing) {
        return false;
    }
    /* A summary has no such list, but code may work out one of its fields from one. */
    if (pass->mode.summary) {
        return runs_code(node);
    }
    /* A step on the whole save may read and remove a list that today's tables lack. */
    return pass->depth == 0 || (pass->plan->root->holds & SVK_HOLDS_KEPT);
}

static bool put_through_tree(svk_pass *pass, const svk_node *node, char *at,
                             const svk_value *value) {
    svk_upgrade *upgrade = pass->upgrade;
    svk_tree_store *store = upgrade->store;
    svk_arena mark = pass->scratch;
    svk_value upgraded;
    if (must_look_for_kept(pass, node) && !svk_meet_kept_within(pass, value)) {
        return false;
    }
    bool is_outermost = !store->spelled.index.count;
    json_t *tree = svk_tree_from_value(pass->env, value, store, pass->result);
    bool put = tree && remove_traces_of_json(pass, node, &tree) && run_steps_of(pass, node, &tree);
    if (put && !pass->missing.in_element) {
        put = svk_tree_to_value(pass->env, tree, store, &pass->scratch, &upgraded, pass->result) &&
              svk_put_value(pass, node->upgraded, at, &upgraded);
    }
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    if (is_outermost && store->spelled.index.count) {
        svk_forget_spellings(pass->env, store);
    }
    if (put && pass->depth > 0) {
        svk_tree_recycle(store, tree);
    } else {
        json_decref(tree);
    }
    return put;
}

static bool put_upgraded(svk_pass *pass, const svk_node *node, char *at, const svk_value *value) {
    bool put = svk_is_typed_upgrade(node) ? put_typed(pass, node, at, value)
                                          : put_through_tree(pass, node, at, value);
    /* In an element that will be skipped, the steps may have stopped short of loading its ids. */
    return put && (!pass->missing.in_element || svk_excuse_possible_ids(pass, value));
}

/* Has the whole save made into one tree. */
static void upgrade_as_whole(svk_pass *pass) {
    svk_node *whole = &pass->upgrade->whole.node;
    *whole = (svk_node){.kind = SVK_UPGRADE,
                        .element = svk_unconst(svk_behind_upgrade(pass->old_root)),
                        .is_old = true,
                        .upgraded = pass->plan->root,
                        .put_upgraded = put_upgraded};
    pass->old_root = whole;
}

/* ---- Opening ---- */

static void survey_plan(svk_upgrade *upgrade, const svk_plan *plan) {
    if (plan->oldest_rename && plan->oldest_rename < upgrade->oldest_rename) {
        upgrade->oldest_rename = plan->oldest_rename;
    }
    upgrade->store->keeps_spellings |= plan->has_extras;
}

bool svk_upgrade_open(svk_pass *pass, svk_upgrade *upgrade, svk_past *past, const svk_steps *steps,
                      int version) {
    *upgrade = (svk_upgrade){.version = version, .steps = steps, .oldest_rename = INT_MAX};
    pass->result->version = version;
    pass->mode.upgrading = version < steps->version;
    if (!svk_steps_reach(steps, version, pass->result)) {
        return false;
    }
    int skipped = pass->watcher ? pass->watcher->first_version : 0;
    size_t first = svk_steps_first(steps, version > skipped ? version : skipped);
    pass->old_root = svk_past_root(past, pass->plan, steps, first, put_upgraded, pass->result);
    if (!pass->old_root || (!pass->old_root->is_old && !pass->missing.splicing)) {
        return pass->old_root != NULL;
    }
    upgrade->store = svk_allocate_zeroed(pass->env, 1, sizeof *upgrade->store);
    if (!upgrade->store) {
        return svk_no_memory(pass->result);
    }
    upgrade->first_step = svk_step_at(steps, first);
    upgrade->first_type_step = svk_step_at(steps, svk_step_count(steps));
    survey_plan(upgrade, pass->plan);
    for (size_t i = svk_step_count(steps); i-- > first;) {
        const svk_step *step = svk_step_at(steps, i);
        if (step->type && step->type->uses > (step->type == pass->plan->root)) {
            upgrade->first_type_step = step;
        }
        if (step->typed) {
            survey_plan(upgrade, &step->typed->plan);
        }
    }
    pass->upgrade = upgrade;
    if (pass->missing.splicing) {
        /* What is kept may need older steps than those surveyed, whose structs may have extras. */
        upgrade->store->keeps_spellings = true;
        upgrade_as_whole(pass);
    }
    /* This gives the scratch a first block, which every record then reuses. */
    if (!svk_arena_bytes(pass->env, &pass->scratch, 0)) {
        return svk_no_memory(pass->result);
    }
    return true;
}

void svk_upgrade_close(const svk_env *env, svk_upgrade *upgrade) {
    if (upgrade->store) {
        svk_tree_store_free(env, upgrade->store);
        svk_free(env, upgrade->store);
    }
    json_decref(upgrade->place_table);
    svk_addresses_free(env, &upgrade->placed);
    svk_buffer_free(env, &upgrade->places);
}

/* ---- Where a JSON save has its large integers ---- */

/* Notes a node's place, and says whether it is the only one that the node has been given. Sets the
 * result without memory. */
static bool note_place(svk_pass *pass, const svk_node *node, const json_t *place) {
    svk_upgrade *upgrade = pass->upgrade;
    bool added = false;
    if (!place || !node->is_old) {
        return true;
    }
    if (!svk_buffer_reserve(pass->env, &upgrade->places, sizeof(json_t *)) ||
        svk_addresses_add(pass->env, &upgrade->placed, node, &added) == SVK_NONE) {
        return svk_no_memory(pass->result);
    }
    return added ? svk_buffer_append(pass->env, &upgrade->places, (const void *)&place,
                                     sizeof(json_t *))
                 : *place_of(pass, node) == place;
}

/* Like the reader, this takes any of the field's keys, whatever the save's version. */
static bool place_field(svk_pass *pass, const svk_node *record, size_t position,
                        const json_t *place) {
    const svk_field *field = &record->fields[position];
    char digits[SVK_NUMBER_ROOM];
    svk_text key = field->key;
    for (size_t i = 0; i < field->former_count && !svk_integers_has_member(place, key); i++) {
        key = field->former[i].text;
    }
    if (record->is_tuple) {
        key = (svk_text){digits, (size_t)(svk_write_uint(digits, position) - digits)};
    }
    if (field->node->is_old && svk_integers_need_tag(place, key)) {
        return false;
    }
    return note_place(pass, field->node,
                      svk_integers_member(pass->upgrade->place_table, place, key));
}

static bool place_parts(svk_pass *pass, const svk_node *node, const json_t *place) {
    if (node->kind == SVK_SEQUENCE) {
        return note_place(pass, svk_item_of(node),
                          svk_integers_element(pass->upgrade->place_table, place));
    }
    if (node->element) {
        bool makes_tree = node->kind == SVK_UPGRADE && !svk_is_typed_upgrade(node);
        return makes_tree || note_place(pass, node->element, place);
    }
    for (size_t i = 0; i < node->field_count; i++) {
        if (!place_field(pass, node, i, place)) {
            return false;
        }
    }
    return true;
}

bool svk_upgrade_json(svk_pass *pass, const char *version_key, json_t *place_table) {
    svk_upgrade *upgrade = pass->upgrade;
    const json_t *root = svk_integers_root(place_table);
    upgrade->version_key = version_key;
    upgrade->place_table = place_table;
    root = json_is_object(root) ? root : NULL;
    bool certain = note_place(pass, pass->old_root, root);
    for (size_t i = 0; certain && i < upgrade->placed.index.count; i++) {
        const svk_node *node = svk_address_at(&upgrade->placed, i);
        certain = place_parts(pass, node, *place_of(pass, node));
    }
    if (certain || pass->result->status) {
        return certain;
    }
    /* A tree of the whole save always knows where it is. */
    svk_addresses_free(pass->env, &upgrade->placed);
    upgrade->places.size = 0;
    upgrade_as_whole(pass);
    return note_place(pass, pass->old_root, root);
}

void svk_trim_summary(svk_pass *pass, char *root) {
    const svk_node *record = pass->plan->root;
    for (size_t i = pass->plan->summary_count; pass->upgrade && i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        if (!field->when_count) {
            svk_discard(pass, field->node, root + field->offset);
            svk_zero_saved_bytes(field->node, root + field->offset);
        }
    }
}
