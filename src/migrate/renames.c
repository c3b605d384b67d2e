#include "migrate/renames.h"

#include "value/tree.h"

typedef struct renamer {
    const svk_env *env;
    int version;
} renamer;

static bool rename_value(const renamer *r, const svk_node *node, json_t *tree, size_t depth);

/* Of a current name and some former ones, the one in use in the version. Only former
 * names of `value` count. */
static svk_text name_in_version(const renamer *r, svk_text current, const svk_name *former,
                                size_t count, uint64_t value) {
    const svk_name *best = NULL;
    for (size_t i = 0; i < count; i++) {
        if (former[i].value == value && former[i].until >= r->version &&
            (!best || former[i].until < best->until)) {
            best = &former[i];
        }
    }
    return best ? best->text : current;
}

static bool rename_name(const renamer *r, const svk_names *names, json_t *tree) {
    size_t position =
        json_is_string(tree) ? svk_name_by_text(r->env, names, svk_tree_text(tree)) : SVK_NONE;
    if (position == SVK_NONE || position < names->count ||
        names->rows[position].until >= r->version) {
        return true;
    }
    uint64_t value = names->rows[position].value;
    svk_text name = name_in_version(r, names->rows[svk_name_by_value(r->env, names, value)].text,
                                    names->rows + names->count, names->total - names->count, value);
    return json_string_setn_nocheck(tree, name.data, name.length) == 0;
}

static bool rename_member(const renamer *r, const svk_field *field, json_t *object, size_t depth) {
    svk_text key = name_in_version(r, field->key, field->former, field->former_count, 0);
    json_t *value = json_object_getn(object, key.data, key.length);
    for (size_t i = 0; !value && i < field->former_count; i++) {
        svk_text old = field->former[i].text;
        value = field->former[i].until < r->version ? json_object_getn(object, old.data, old.length)
                                                    : NULL;
        if (value && (json_object_setn_nocheck(object, key.data, key.length, value) != 0 ||
                      json_object_deln(object, old.data, old.length) != 0)) {
            return false;
        }
    }
    return rename_value(r, field->node, value, depth);
}

static bool rename_elements(const renamer *r, const svk_node *node, json_t *tree, size_t depth) {
    const svk_node *element =
        node->is_map && node->element->is_tuple ? node->element->fields[1].node : node->element;
    bool good = true;
    for (size_t i = 0; good && i < json_array_size(tree); i++) {
        json_t *item = json_array_get(tree, i);
        good =
            node->names ? rename_name(r, node->names, item) : rename_value(r, element, item, depth);
    }
    for (void *member = node->is_map ? json_object_iter(tree) : NULL; good && member;
         member = json_object_iter_next(tree, member)) {
        good = rename_value(r, element, json_object_iter_value(member), depth);
    }
    return good;
}

static bool rename_value(const renamer *r, const svk_node *node, json_t *tree, size_t depth) {
    if (!tree || depth > r->env->limits.depth) {
        return true;
    }
    bool good = true;
    node = svk_saved_as(node);
    switch (node->kind) {
    case SVK_ENUM:
        return rename_name(r, node->names, tree);
    case SVK_OPTIONAL:
        return rename_value(r, node->element, tree, depth);
    case SVK_FLAGS:
    case SVK_SEQUENCE:
        return rename_elements(r, node, tree, depth + 1);
    default:
        for (size_t i = 0; good && i < node->field_count; i++) {
            const svk_field *field = &node->fields[i];
            /* Under a key that variants share, one walk is enough. */
            size_t first = SVK_NONE;
            bool later = svk_find_key(r->env, node, field->key, &first) && first != i;
            good = node->is_tuple ? rename_value(r, field->node, json_array_get(tree, i), depth + 1)
                                  : rename_member(r, field, tree, later ? SIZE_MAX : depth + 1);
        }
        return good;
    }
}

bool svk_apply_renames(const svk_env *env, const svk_node *node, json_t *tree, int version) {
    renamer r = {env, version};
    return rename_value(&r, node, tree, 0);
}
