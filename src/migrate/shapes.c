#include "migrate/shapes.h"

#include "state/kept.h"

/* An older version's enum has today's names, so a name must first go through the later moves. */
static svk_text name_after_moves(const svk_node *node, svk_text name) {
    for (; node->is_old; node = svk_as_old(node)->newer) {
        const svk_step *step = svk_as_old(node)->step;
        if (step->kind == SVK_STEP_NAME && step->new_text && svk_text_is(name, step->old_text)) {
            name = svk_text_of(step->new_text);
        }
    }
    return name;
}

bool svk_tag_in_tree(const svk_env *env, const svk_node *record, json_t *object, uint64_t *tag) {
    if (record->tag == SVK_NONE) {
        return false;
    }
    const svk_field *field = &record->fields[record->tag];
    const svk_node *node = svk_shape_of(field->node);
    const json_t *value = json_object_getn(object, field->key.data, field->key.length);
    for (size_t i = 0; !value && i < field->former_count; i++) {
        value = json_object_getn(object, field->former[i].text.data, field->former[i].text.length);
    }
    if (node->names && json_is_string(value)) {
        size_t position =
            svk_match_name(env, node->names, name_after_moves(node, svk_tree_text(value)));
        *tag = position == SVK_NONE ? 0 : node->names->rows[position].value;
        return position != SVK_NONE;
    }
    *tag = (value ? (uint64_t)json_integer_value(value) : node->initial.u) &
           svk_width_mask(node->size);
    return !value || (json_is_integer(value) && !node->names);
}

/* Such a value is of an older version than its shape: see catch_up.h. */
static bool has_missed_steps(const json_t *object, svk_text key) {
    const json_t *notes = json_object_get(object, SVK_MISSED_KEY);
    return json_object_getn(notes, key.data, key.length) != NULL;
}

const svk_node *svk_member_shape(const svk_env *env, const svk_node *shape, json_t *object,
                                 svk_text key) {
    if (!shape || shape->kind != SVK_RECORD || shape->is_tuple) {
        return shape && shape->kind == SVK_SEQUENCE ? svk_element_shape(shape, 0) : NULL;
    }
    if (shape->tag != SVK_NONE && has_missed_steps(object, key)) {
        return NULL;
    }
    size_t field = svk_field_with_key(env, shape, key);
    uint64_t tag = 0;
    if (field != SVK_NONE && shape->fields[field].same_key != SVK_NONE &&
        (!svk_tag_in_tree(env, shape, object, &tag) ||
         svk_match_key(env, shape, key, &tag, &field) != SVK_KEY_FIELD)) {
        return NULL;
    }
    return field == SVK_NONE ? NULL : svk_shape_of(shape->fields[field].node);
}

const svk_node *svk_element_shape(const svk_node *shape, size_t index) {
    if (shape && shape->kind == SVK_SEQUENCE) {
        return svk_shape_of(svk_item_of(shape));
    }
    bool is_field = shape && shape->is_tuple && index < shape->field_count;
    return is_field ? svk_shape_of(shape->fields[index].node) : NULL;
}

/* `*replacement` is what must take the part's place, even after a failure; or NULL. */
static bool visit_part(svk_pass *pass, const svk_node *shape, json_t *part, svk_tree_visitor *visit,
                       void *context, json_t **replacement) {
    bool is_shared = part->refcount > 1 && (json_is_object(part) || json_is_array(part));
    json_t *own = is_shared ? json_copy(part) : part;
    json_t *visited = own;
    *replacement = NULL;
    if (!own || json_object_size(own) != json_object_size(part) ||
        json_array_size(own) != json_array_size(part)) {
        json_decref(own);
        return svk_no_memory(pass->result);
    }
    bool done = visit(context, shape, &visited);
    if (is_shared && visited != own) {
        json_decref(own);
    }
    *replacement = visited == part ? NULL : visited;
    return done;
}

bool svk_visit_parts(svk_pass *pass, const svk_node *shape, json_t *tree, svk_tree_visitor *visit,
                     void *context) {
    json_t *replacement = NULL;
    if (!json_is_object(tree) && !json_is_array(tree)) {
        return true;
    }
    if (!svk_enter(pass)) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(tree); i++) {
        bool done = visit_part(pass, svk_element_shape(shape, i), json_array_get(tree, i), visit,
                               context, &replacement);
        if (replacement) {
            (void)json_array_set_new(tree, i, replacement);
        }
        if (!done) {
            return svk_in_index(pass->result, i);
        }
    }
    for (void *member = json_object_iter(tree); member;
         member = json_object_iter_next(tree, member)) {
        svk_text key = svk_tree_key(member);
        bool done = visit_part(pass, svk_member_shape(pass->env, shape, tree, key),
                               json_object_iter_value(member), visit, context, &replacement);
        if (replacement) {
            (void)json_object_iter_set_new(tree, member, replacement);
        }
        if (!done) {
            return svk_in_key(pass->result, key.data, key.length);
        }
    }
    svk_leave(pass);
    return true;
}

bool svk_replace_members(json_t *object, json_t *members) {
    bool replaced = json_object_clear(object) == 0 && svk_tree_add_members(object, members);
    json_decref(members);
    return replaced;
}
