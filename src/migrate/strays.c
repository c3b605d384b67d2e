#include "migrate/strays.h"

/* A stray's reference makes it look shared, so svk_visit_parts, which would copy it, is no use. */
typedef bool stray_visitor(svk_strays *strays, const svk_node *shape, json_t *tree);

static bool walk_for_strays(svk_strays *strays, const svk_node *shape, json_t *tree,
                            stray_visitor *visit) {
    svk_pass *pass = strays->pass;
    if (!json_is_object(tree) && !json_is_array(tree)) {
        return true;
    }
    if (!svk_enter(pass) || !visit(strays, shape, tree)) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(tree); i++) {
        if (!walk_for_strays(strays, svk_element_shape(shape, i), json_array_get(tree, i), visit)) {
            return svk_in_index(pass->result, i);
        }
    }
    for (void *member = json_object_iter(tree); member;
         member = json_object_iter_next(tree, member)) {
        svk_text key = svk_tree_key(member);
        if (!walk_for_strays(strays, svk_member_shape(pass->env, shape, tree, key),
                             json_object_iter_value(member), visit)) {
            return svk_in_key(pass->result, key.data, key.length);
        }
    }
    svk_leave(pass);
    return true;
}

static bool note_stray(svk_strays *strays, const svk_node *shape, json_t *tree) {
    bool added = false;
    if (!shape && svk_addresses_add(strays->pass->env, &strays->trees, tree, &added) == SVK_NONE) {
        return svk_no_memory(strays->pass->result);
    }
    if (added) {
        (void)json_incref(tree);
    }
    return true;
}

static bool check_stray(svk_strays *strays, const svk_node *shape, json_t *tree) {
    if (!shape || shape->kind != SVK_RECORD ||
        svk_addresses_find(strays->pass->env, &strays->trees, tree) == SVK_NONE) {
        return true;
    }
    for (const svk_step *missed = strays->first; missed < strays->step; missed++) {
        if (missed->type && missed->type->identity == shape->identity) {
            return svk_fail(
                strays->pass->result, SAVEKIT_MISUSE,
                "this %s has missed its step from version %d, because code from version "
                "%d moves it here; declare that move with savekit_register_move",
                missed->type->type_name, missed->from, strays->step->from);
        }
    }
    return true;
}

bool svk_note_strays(svk_strays *strays, const svk_node *shape, json_t *tree) {
    return walk_for_strays(strays, shape, tree, note_stray);
}

bool svk_check_strays(svk_strays *strays, const svk_node *shape, json_t *tree) {
    return !strays->trees.index.count || walk_for_strays(strays, shape, tree, check_stray);
}

void svk_forget_strays(svk_strays *strays) {
    for (size_t i = 0; i < strays->trees.index.count; i++) {
        json_decref(svk_address_at(&strays->trees, i));
    }
    svk_addresses_free(strays->pass->env, &strays->trees);
}
