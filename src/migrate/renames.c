#include "migrate/renames.h"

#include "schema/match.h"
#include "value/tree.h"

typedef struct renamer {
    const svk_env *env;
    int version;
} renamer;

static bool rename_value(const renamer *r, const svk_node *node, json_t *tree, size_t depth);

/* A name changes only if the version had stopped using it. */
static bool rename_name(const renamer *r, const svk_names *names, json_t *tree) {
    size_t position =
        json_is_string(tree) ? svk_match_name(r->env, names, svk_tree_text(tree)) : SVK_NONE;
    if (position == SVK_NONE || position < names->count ||
        names->rows[position].until >= r->version) {
        return true;
    }
    svk_text name = svk_name_in_version(r->env, names, names->rows[position].value, r->version);
    return json_string_setn_nocheck(tree, name.data, name.length) == 0;
}

/* Gives the member, if the object has it under any key that is no newer than the version. */
static bool rename_member(const renamer *r, const svk_field *field, json_t *object,
                          json_t **value) {
    svk_text key = svk_key_in_version(field, r->version);
    *value = json_object_getn(object, key.data, key.length);
    for (size_t i = 0; !*value && i < field->former_count; i++) {
        svk_text old = field->former[i].text;
        if (field->former[i].until < r->version) {
            *value = json_object_getn(object, old.data, old.length);
        }
        if (*value && (json_object_setn_nocheck(object, key.data, key.length, *value) != 0 ||
                       json_object_deln(object, old.data, old.length) != 0)) {
            return false;
        }
    }
    return true;
}

static bool rename_fields(const renamer *r, const svk_node *record, json_t *tree, size_t depth) {
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        json_t *value = json_array_get(tree, i);
        if (!record->is_tuple && !rename_member(r, field, tree, &value)) {
            return false;
        }
        /* Under a key that variants share, one walk is enough. */
        bool walked = field->when_count && svk_field_with_key(r->env, record, field->key) != i;
        if (!walked && !rename_value(r, field->node, value, depth)) {
            return false;
        }
    }
    return true;
}

static bool rename_elements(const renamer *r, const svk_node *node, json_t *tree, size_t depth) {
    const svk_node *element = node->names ? NULL : svk_item_of(node);
    for (size_t i = 0; i < json_array_size(tree); i++) {
        json_t *item = json_array_get(tree, i);
        if (element ? !rename_value(r, element, item, depth) : !rename_name(r, node->names, item)) {
            return false;
        }
    }
    for (void *member = node->is_map ? json_object_iter(tree) : NULL; member;
         member = json_object_iter_next(tree, member)) {
        if (!rename_value(r, element, json_object_iter_value(member), depth)) {
            return false;
        }
    }
    return true;
}

static bool rename_value(const renamer *r, const svk_node *node, json_t *tree, size_t depth) {
    if (!tree || depth > r->env->limits.depth) {
        return true;
    }
    node = svk_written_as(node);
    if (node->kind == SVK_ENUM) {
        return rename_name(r, node->names, tree);
    }
    if (node->kind == SVK_FLAGS || node->kind == SVK_SEQUENCE) {
        return rename_elements(r, node, tree, depth + 1);
    }
    return rename_fields(r, node, tree, depth + 1);
}

bool svk_apply_renames(const svk_env *env, const svk_node *node, json_t *tree, int version) {
    renamer r = {env, version};
    return rename_value(&r, node, tree, 0);
}
