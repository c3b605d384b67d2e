#include "migrate/upgrade.h"

#include "migrate/integers.h"
#include "value/tree.h"

bool svk_upgrade_open(svk_pass *pass, svk_upgrade *upgrade, const svk_steps *steps, int version) {
    *upgrade = (svk_upgrade){.steps = steps, .version = version};
    pass->result->version = version;
    pass->mode.upgrading = version < steps->version;
    if (!svk_steps_reach(steps, version, pass->result)) {
        return false;
    }
    if (!svk_steps_have_code(steps, version)) {
        return true;
    }
    /* Taking from the scratch also gives it a first block, which every record then reuses. */
    upgrade->marks = svk_arena_take(pass->env, &pass->scratch, svk_plan_size(pass->plan),
                                    sizeof *upgrade->marks);
    if (!upgrade->marks) {
        return svk_no_memory(pass->result);
    }
    upgrade->needs_tree = !svk_steps_mark_lists(steps, pass->plan, version, upgrade->marks);
    pass->upgrade = upgrade->needs_tree ? NULL : upgrade;
    return true;
}

void svk_upgrade_close(svk_upgrade *upgrade) {
    json_decref(upgrade->place_table);
    json_decref(upgrade->kept);
}

bool svk_upgrade_use_places(svk_pass *pass, json_t *table) {
    svk_upgrade *upgrade = pass->upgrade;
    upgrade->place_table = table;
    upgrade->places = (const json_t **)svk_arena_take(pass->env, &pass->lasting,
                                                      svk_plan_size(pass->plan), sizeof(json_t *));
    if (!upgrade->places) {
        return svk_no_memory(pass->result);
    }
    upgrade->needs_tree = !svk_steps_find_places(upgrade->steps, pass->plan, upgrade->version,
                                                 table, upgrade->places);
    pass->upgrade = upgrade->needs_tree ? NULL : upgrade;
    return true;
}

/* The tree of a list's record once its steps have run, or NULL. */
static json_t *upgrade_record(svk_pass *pass, const svk_node *list, const svk_value *record) {
    const svk_upgrade *upgrade = pass->upgrade;
    json_t *tree = svk_tree_from_value(pass->env, record, pass->result);
    if (!tree) {
        return NULL;
    }
    if (upgrade->places &&
        !svk_integers_restore(upgrade->place_table, upgrade->places[list->number], &tree)) {
        (void)svk_no_memory(pass->result);
    } else if (svk_steps_run(upgrade->steps, pass->plan, upgrade->version, list, tree,
                             pass->context.user, pass->result)) {
        return tree;
    }
    json_decref(tree);
    return NULL;
}

/* Frees the tree. */
static bool put_tree(svk_pass *pass, const svk_node *node, char *at, json_t *tree) {
    svk_arena mark = pass->scratch;
    svk_value value;
    bool put = svk_tree_to_value(pass->env, tree, &pass->scratch, &value, pass->result) &&
               svk_put_value(pass, node, at, &value);
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    json_decref(tree);
    return put;
}

bool svk_put_upgraded_record(svk_pass *pass, const svk_node *list, char *at,
                             const svk_value *record) {
    json_t *tree = upgrade_record(pass, list, record);
    return tree && put_tree(pass, list->element, at, tree);
}

static bool upgrade_in_place(svk_pass *pass, const svk_node *list, svk_value *record) {
    svk_upgrade *upgrade = pass->upgrade;
    json_t *tree = upgrade_record(pass, list, record);
    if (!tree) {
        return false;
    }
    upgrade->kept = upgrade->kept ? upgrade->kept : json_array();
    if (json_array_append_new(upgrade->kept, tree) != 0) {
        return svk_no_memory(pass->result);
    }
    return svk_tree_to_value(pass->env, tree, &pass->lasting, record, pass->result);
}

bool svk_upgrade_value(svk_pass *pass, const svk_node *node, svk_value *value) {
    node = node->kind == SVK_PROXY ? node->element : node;
    svk_step_mark mark = pass->upgrade ? pass->upgrade->marks[node->number] : SVK_NO_STEP;
    for (size_t i = 0; mark == SVK_HAS_STEP && value->kind == SVK_VALUE_LIST && i < value->count;
         i++) {
        if (!upgrade_in_place(pass, node, &value->items[i])) {
            return svk_in_index(pass->result, i);
        }
    }
    for (size_t i = 0;
         mark == SVK_LEADS_TO_STEP && value->kind == SVK_VALUE_OBJECT && i < value->count; i++) {
        size_t field = svk_field_with_key(pass->env, node, svk_key_at(value, i));
        if (field != SVK_NONE &&
            !svk_upgrade_value(pass, node->fields[field].node, svk_member_at(value, i))) {
            return svk_in_field(pass, &node->fields[field]);
        }
    }
    return true;
}

static bool upgrade_tree(svk_pass *pass, const svk_upgrade *upgrade, json_t *tree,
                         const char *version_key) {
    const char *reserved[] = {SVK_HEADER_KEY, SVK_CHECKSUM_KEY, version_key};
    if (!svk_integers_restore_save(tree)) {
        return svk_no_memory(pass->result);
    }
    for (size_t i = 0; i < SVK_COUNT(reserved); i++) {
        (void)json_object_del(tree, reserved[i]);
    }
    return svk_steps_run(upgrade->steps, pass->plan, upgrade->version, NULL, tree,
                         pass->context.user, pass->result);
}

bool svk_put_upgraded_save(svk_pass *pass, const svk_upgrade *upgrade, const svk_value *save,
                           svk_arena *arena, const char *version_key, char *root) {
    json_t *tree = svk_tree_from_value(pass->env, save, pass->result);
    svk_arena_free(pass->env, arena);
    if (!tree || !upgrade_tree(pass, upgrade, tree, version_key)) {
        json_decref(tree);
        return false;
    }
    return put_tree(pass, pass->plan->root, root, tree);
}
