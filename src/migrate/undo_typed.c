/* Undoing a typed step: its old struct takes the place of the type, and earlier steps must find
 * their own types within that. */
#include "migrate/typed.h"
#include "migrate/undo.h"

/* Whether a typed step's node is one of today's that a later step has changed, into `later`. */
static bool is_outdated(const svk_node *node, const svk_node *later) {
    const svk_step *step = svk_as_old(later)->step;
    if (later->kind != SVK_RECORD) {
        return step->names && node->names == step->names;
    }
    return (later->is_frozen || step->kind != SVK_STEP_TYPED) && node->kind == SVK_RECORD &&
           !node->is_frozen && node->identity == later->identity;
}

/* A typed step's tables must be as its two versions had them. */
static bool check_frozen(const svk_undo *undo, const svk_addresses *own,
                         const svk_addresses *later) {
    for (size_t i = 0; i < later->index.count; i++) {
        const svk_node *changed = svk_behind_upgrade(svk_address_at(later, i));
        for (size_t j = 0; changed->is_old && j < own->index.count; j++) {
            const svk_node *node = svk_address_at(own, j);
            if (is_outdated(node, changed)) {
                svk_refuse_step(undo,
                                "it uses today's %s, which a step that runs after it changes (from "
                                "version %d); give it a copy of that table as it was",
                                node->names ? node->names->type_name : node->type_name,
                                svk_as_old(changed)->step->from);
                return false;
            }
        }
    }
    return true;
}

/* The field of `newer` with an old field's key and, where variants share that, its tag's name. */
static size_t field_in_newer(const svk_env *env, const svk_node *old, const svk_field *field,
                             const svk_node *newer) {
    size_t position = svk_field_with_key(env, newer, field->key);
    if (position == SVK_NONE || newer->fields[position].same_key == SVK_NONE) {
        return position;
    }
    if (!field->when_count || newer->tag == SVK_NONE) {
        return SVK_NONE;
    }
    const svk_names *old_names = old->fields[old->tag].node->names;
    const svk_names *names = svk_shape_of(newer->fields[newer->tag].node)->names;
    uint64_t tag = field->when[0];
    if (old_names && names) {
        svk_text name = old_names->rows[svk_name_by_value(env, old_names, tag)].text;
        size_t row = svk_match_name(env, names, name);
        if (row == SVK_NONE) {
            return SVK_NONE;
        }
        tag = names->rows[row].value;
    }
    bool found = svk_match_key(env, newer, field->key, &tag, &position) == SVK_KEY_FIELD;
    return found ? position : SVK_NONE;
}

/* Earlier steps know a type by today's name. So a struct that only a typed step has counts as the
 * type that takes its place. */
static void identify_frozen(const svk_plan *plan, const svk_node *old, const svk_node *newer) {
    const svk_env *env = plan->env;
    for (int rank = 0;
         rank < SVK_MOST_LISTS && old->kind == SVK_SEQUENCE && newer->kind == SVK_SEQUENCE;
         rank++) {
        old = svk_shape_of(old->element);
        newer = svk_shape_of(newer->element);
    }
    if (old->names && newer->names && !svk_plan_find_names(plan, old->names->type)) {
        old->names->today = newer->names->today ? newer->names->today : newer->names;
    }
    if (!old->is_frozen || newer->kind != SVK_RECORD || old->identity != SVK_NONE) {
        return;
    }
    ((svk_node *)svk_unconst(old))->identity = newer->identity;
    for (size_t i = 0; i < old->field_count; i++) {
        size_t field = newer->is_tuple ? i : field_in_newer(env, old, &old->fields[i], newer);
        if (field < newer->field_count) {
            identify_frozen(plan, svk_shape_of(old->fields[i].node),
                            svk_shape_of(newer->fields[field].node));
        }
    }
}

static bool has_same_keys(const svk_env *env, const svk_node *old, const svk_node *newer) {
    /* The old struct may have a field for a number where no version has had one. */
    size_t count = old->field_count - (old->numbering != NULL);
    bool same = newer->kind == SVK_RECORD && newer->identity != SVK_NONE &&
                newer->is_tuple == old->is_tuple &&
                newer->field_count - (newer->numbering != NULL) == count;
    for (size_t i = 0; same && i < count; i++) {
        same = i == old->extras || svk_field_with_key(env, newer, old->fields[i].key) != SVK_NONE;
    }
    return same;
}

/* Where the step itself moves such a struct, it counts as the type that has the same keys. Among
 * several, that is the one whose name its own begins with, as ItemV1's does with Item. */
static void identify_by_keys(const svk_plan *plan, const svk_node *old,
                             const svk_addresses *later) {
    const svk_node *found = NULL;
    bool is_ambiguous = false;
    for (size_t i = 0; old->is_frozen && old->identity == SVK_NONE && i < later->index.count; i++) {
        const svk_node *newer = svk_behind_upgrade(svk_address_at(later, i));
        if (!has_same_keys(plan->env, old, newer)) {
            continue;
        }
        const char *name = svk_plan_node(plan, newer->identity)->type_name;
        if (strncmp(old->type_name, name, strlen(name)) == 0) {
            identify_frozen(plan, old, newer);
            return;
        }
        is_ambiguous = is_ambiguous || (found && found->identity != newer->identity);
        found = newer;
    }
    if (found && !is_ambiguous) {
        identify_frozen(plan, old, found);
    }
}

/* Whether the next version has this field, and the step's new struct has no row for it. */
static bool is_passed_over(const svk_undo *undo, const svk_node *shape, size_t field) {
    const svk_node *now = undo->step->typed->now.element;
    return now->extras != SVK_NONE && field != shape->extras &&
           !svk_knows_key(undo->plan->env, now, shape->fields[field].key);
}

/* A step whose structs have only some rows carries the rest across in their extras. Earlier steps
 * must still find those, so the old struct's copy gets their fields, and serves only as a shape. */
bool svk_add_carried_fields(svk_undo *undo, svk_old_node *copy, bool *needs_tree) {
    const svk_node *old = undo->step->typed->old.element;
    const svk_node *shape = copy->newer;
    svk_node *node = &copy->node;
    svk_field *fields = svk_undo_take(undo, old->field_count + shape->field_count, sizeof *fields);
    if (!fields) {
        return false;
    }
    node->fields = memcpy(fields, node->fields, old->field_count * sizeof *fields);
    for (size_t i = 0; i < shape->field_count; i++) {
        svk_text key = shape->fields[i].key;
        if (!is_passed_over(undo, shape, i)) {
            continue;
        }
        if (svk_field_with_key(undo->plan->env, old, key) != SVK_NONE && old->extras == SVK_NONE) {
            svk_refuse_lost_key(undo->step, key, undo->result);
            return false;
        }
        if (old->extras != SVK_NONE && !svk_knows_key(undo->plan->env, old, key)) {
            node->tag = i == shape->tag ? node->field_count : node->tag;
            node->holds |= shape->fields[i].node->holds;
            fields[node->field_count++] = shape->fields[i];
        }
    }
    *needs_tree = node->field_count > old->field_count;
    copy->is_guess = *needs_tree && shape->is_old && svk_as_old(shape)->is_guess;
    return !*needs_tree || svk_index_anew(undo, node);
}

svk_old_node *svk_copy_old_struct(svk_undo *undo, const svk_node *newer) {
    const svk_env *env = undo->plan->env;
    const svk_typed *typed = undo->step->typed;
    const svk_node *shape = svk_behind_upgrade(newer);
    svk_addresses own = {0};
    svk_addresses later = {0};
    bool sound = svk_gather_nodes(undo, typed->old.element, &own) &&
                 svk_gather_nodes(undo, typed->now.element, &own) &&
                 svk_gather_nodes(undo, newer, &later) && check_frozen(undo, &own, &later);
    identify_frozen(undo->plan, typed->old.element, shape);
    for (size_t i = 0; sound && i < own.index.count; i++) {
        identify_by_keys(undo->plan, svk_address_at(&own, i), &later);
    }
    svk_addresses_free(env, &own);
    svk_addresses_free(env, &later);
    svk_old_node *copy = sound ? svk_copy_shape(undo, typed->old.element) : NULL;
    if (copy) {
        copy->newer = shape;
        copy->is_target = true;
        copy->node.identity = shape->identity;
        copy->node.is_table_row = shape->is_table_row;
        copy->node.is_map_entry = shape->is_map_entry;
    }
    return copy;
}
