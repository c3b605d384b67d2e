#include "migrate/renames.h"

typedef struct lent_key {
    json_t *object, *value; /* It has a reference to each. */
    svk_text old_key, key;
} lent_key;

/* A name changes only if the version had stopped using it. */
static svk_text respelled_name(const svk_renamer *r, const svk_names *names, svk_text name) {
    size_t position = svk_match_name(r->pass->env, names, name);
    if (position == SVK_NONE || position < names->count ||
        names->rows[position].until >= r->version) {
        return name;
    }
    return svk_name_in_version(r->pass->env, names, names->rows[position].value, r->version);
}

static bool rename_name(const svk_renamer *r, const svk_names *names, json_t *tree) {
    if (!json_is_string(tree)) {
        return true;
    }
    svk_text name = respelled_name(r, names, svk_tree_text(tree));
    if (name.data != json_string_value(tree) &&
        json_string_setn_nocheck(tree, name.data, name.length) != 0) {
        return svk_no_memory(r->pass->result);
    }
    return true;
}

/* The members keep their order, which is that of the list that they are loaded into. */
static bool rename_map_keys(const svk_renamer *r, const svk_names *names, json_t *map) {
    json_t *renamed = json_object();
    for (void *member = json_object_iter(map); renamed && member;
         member = json_object_iter_next(map, member)) {
        svk_text key = respelled_name(r, names, svk_tree_key(member));
        if (!svk_tree_add_member(renamed, key, json_incref(json_object_iter_value(member)),
                                 r->pass->result)) {
            json_decref(renamed);
            return false;
        }
    }
    if (!renamed || !svk_replace_members(map, renamed)) {
        return svk_no_memory(r->pass->result);
    }
    return true;
}

static bool rename_member(const svk_renamer *r, const svk_field *field, json_t *object) {
    svk_text key = svk_key_in_version(field, r->version);
    for (size_t i = 0; i < field->former_count; i++) {
        svk_text old = field->former[i].text;
        json_t *value = json_object_getn(object, old.data, old.length);
        if (!value || field->former[i].until >= r->version ||
            json_object_getn(object, key.data, key.length)) {
            continue;
        }
        if (json_object_setn_nocheck(object, key.data, key.length, value) != 0) {
            return svk_no_memory(r->pass->result);
        }
        (void)json_object_deln(object, old.data, old.length);
    }
    return true;
}

/* The same for a row that may have been in this record, but is no longer. */
static bool lend_key(svk_renamer *r, const svk_node *record, const svk_field *field,
                     json_t *object) {
    const svk_env *env = r->pass->env;
    lent_key lent = {.object = object, .key = svk_key_in_version(field, r->version)};
    for (size_t i = 0; !lent.value && i < field->former_count; i++) {
        if (field->former[i].until >= r->saved_version && field->former[i].until < r->version) {
            lent.old_key = field->former[i].text;
            lent.value = json_object_getn(object, lent.old_key.data, lent.old_key.length);
        }
    }
    if (!lent.value || json_object_getn(object, lent.key.data, lent.key.length) ||
        svk_field_with_key(env, record, lent.old_key) != SVK_NONE ||
        svk_field_with_key(env, record, lent.key) != SVK_NONE) {
        return true;
    }
    if (!svk_buffer_reserve(env, &r->lent, sizeof lent) ||
        json_object_setn_nocheck(object, lent.key.data, lent.key.length, lent.value) != 0) {
        return svk_no_memory(r->pass->result);
    }
    (void)json_incref(object);
    (void)json_incref(lent.value);
    return svk_buffer_append(env, &r->lent, &lent, sizeof lent);
}

static bool has_unknown_key(const svk_renamer *r, const svk_node *record, json_t *object) {
    for (void *member = json_object_iter(object); member;
         member = json_object_iter_next(object, member)) {
        if (svk_field_with_key(r->pass->env, record, svk_tree_key(member)) == SVK_NONE) {
            return true;
        }
    }
    return false;
}

static bool lend_keys(svk_renamer *r, const svk_node *record, json_t *object) {
    const svk_plan *plan = r->pass->plan;
    if (!r->lends_keys || r->saved_version == r->version || !has_unknown_key(r, record, object)) {
        return true;
    }
    const svk_field *const *renamed = (const svk_field *const *)(const void *)plan->renamed.data;
    for (size_t i = 0; i < plan->renamed.size / sizeof(svk_field *); i++) {
        if (!lend_key(r, record, renamed[i], object)) {
            return false;
        }
    }
    return true;
}

static bool rename_members(const svk_renamer *r, const svk_node *record, json_t *object) {
    uint64_t tag = 0;
    bool has_tag = svk_tag_in_tree(r->pass->env, record, object, &tag);
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        if (field->former_count && (!has_tag || svk_exists_under(field, tag)) &&
            !rename_member(r, field, object)) {
            return false;
        }
    }
    return true;
}

static bool rename_within(void *context, const svk_node *shape, json_t **tree) {
    svk_renamer *r = context;
    if (!shape) {
        return true;
    }
    const svk_names *names = svk_saved_as(shape)->names;
    if (names) {
        for (size_t i = 0; i < json_array_size(*tree); i++) {
            if (!rename_name(r, names, json_array_get(*tree, i))) {
                return false;
            }
        }
        return rename_name(r, names, *tree);
    }
    bool is_object = json_is_object(*tree);
    bool is_struct = is_object && shape->kind == SVK_RECORD && !shape->is_tuple;
    names = is_object && shape->is_map && shape->element->field_count
                ? svk_shape_of(shape->element->fields[0].node)->names
                : NULL;
    if ((names && names->total > names->count && !rename_map_keys(r, names, *tree)) ||
        (is_struct && !rename_members(r, shape, *tree))) {
        return false;
    }
    return svk_visit_parts(r->pass, shape, *tree, rename_within, r) &&
           (!is_struct || lend_keys(r, shape, *tree));
}

bool svk_begin_renaming(svk_renamer *renamer, const svk_node *shape, json_t *tree) {
    return rename_within(renamer, shape, &tree);
}

void svk_end_renaming(svk_renamer *renamer) {
    const lent_key *all = (const lent_key *)(const void *)renamer->lent.data;
    for (size_t i = 0; i < renamer->lent.size / sizeof *all; i++) {
        const lent_key *lent = &all[i];
        bool unused =
            json_object_getn(lent->object, lent->key.data, lent->key.length) == lent->value;
        svk_text spare = unused ? lent->key : lent->old_key;
        if (json_object_getn(lent->object, spare.data, spare.length) == lent->value) {
            (void)json_object_deln(lent->object, spare.data, spare.length);
        }
        json_decref(lent->value);
        json_decref(lent->object);
    }
    svk_buffer_free(renamer->pass->env, &renamer->lent);
}
