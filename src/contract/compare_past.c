/* What the steps mean for the comparison.
 *
 * An old plan is compared not with today's, but with what the steps say that it was then
 * (migrate/past.h). A declared move is thus no change at all, and whatever a step with code is
 * given may have changed at will. */
#include "contract/changes.h"

#include "migrate/shapes.h"

int svk_oldest_version(const svk_steps *steps) {
    return svk_step_count(steps) ? svk_step_at(steps, 0)->from : steps->version;
}

bool svk_are_null_steps(const svk_steps *steps, int from, int to) {
    for (size_t i = svk_steps_first(steps, from); i < svk_steps_first(steps, to); i++) {
        if (svk_step_at(steps, i)->kind != SVK_STEP_NONE) {
            return false;
        }
    }
    return true;
}

const char *svk_step_subject(const svk_step *step) {
    if (step->type) {
        return step->type->type_name;
    }
    return step->path ? step->path : "";
}

svk_text svk_moved_word(const svk_step *step) {
    const char *dot = step->names ? NULL : strrchr(step->old_text, '.');
    return svk_text_of(dot ? dot + 1 : step->old_text);
}

bool svk_is_declared_before(const svk_steps *steps, int version, svk_text word) {
    for (size_t i = 0; i < svk_steps_first(steps, version); i++) {
        const svk_step *step = svk_step_at(steps, i);
        if (step->old_text && svk_text_equal(svk_moved_word(step), word)) {
            return true;
        }
    }
    return false;
}

/* ---- The old nodes ---- */

/* The comparison loads nothing, and so has no use for UPGRADE nodes. */
static bool bypass_upgrades(const svk_env *env, const svk_node *root) {
    svk_addresses nodes = {0};
    bool added = false;
    bool done = svk_addresses_add(env, &nodes, root, &added) != SVK_NONE;
    for (size_t i = 0; done && i < nodes.index.count; i++) {
        svk_node *node = svk_address_at(&nodes, i);
        size_t parts = node->is_old ? node->field_count + (node->element != NULL) : 0;
        for (size_t j = 0; done && j < parts; j++) {
            svk_node **part = node->element ? &node->element : &node->fields[j].node;
            *part = svk_unconst(svk_behind_upgrade(*part));
            done = svk_addresses_add(env, &nodes, *part, &added) != SVK_NONE;
        }
    }
    svk_addresses_free(env, &nodes);
    return done;
}

const svk_node *svk_root_to_compare(svk_past *past, const svk_model *model, int version,
                                    savekit_result *result) {
    const svk_node *root = svk_past_root(past, &model->plan, &model->steps,
                                         svk_steps_first(&model->steps, version), NULL, result);
    root = root ? svk_behind_upgrade(root) : NULL;
    if (root && !bypass_upgrades(model->env, root)) {
        (void)svk_no_memory(result);
        return NULL;
    }
    return root;
}

bool svk_is_given_to_code(const svk_node *node) {
    return node && node->is_old && svk_as_old(node)->is_guess;
}

svk_text svk_name_after_moves(const svk_node *node, svk_text name) {
    for (; name.data && node && node->is_old; node = svk_as_old(node)->newer) {
        const svk_step *step = svk_as_old(node)->step;
        if (step->names && svk_text_is(name, step->old_text)) {
            name = step->new_text ? svk_text_of(step->new_text) : (svk_text){0};
        }
    }
    return name;
}

/* ---- Values that are moved to where a step with code gets them ---- */

/* What is left of a move's old path once it has led from `start` to `path`: "" if it ends there or
 * on the way, and NULL if it leads elsewhere. */
static const char *tail_beyond(const char *tail, const svk_change_path *start,
                               const svk_change_path *path) {
    tail = path == start ? tail : tail_beyond(tail, start, path->outer);
    if (!tail || !*tail) {
        return tail;
    }
    const char *rest = NULL;
    svk_text key = svk_split_path(tail, &rest);
    if (!path->key_before ||
        !(svk_text_is(key, path->key_before) || svk_text_is(key, path->key_after))) {
        return NULL;
    }
    return rest ? rest : "";
}

/* Also where the nodes do not know the place, as among extras. */
static bool leads_to_code(const svk_env *env, const svk_node *shape, const char *path) {
    while (path && shape && !svk_is_given_to_code(shape)) {
        size_t field = svk_field_with_key(env, shape, svk_split_path(path, &path));
        shape = field == SVK_NONE ? NULL : svk_shape_of(shape->fields[field].node);
    }
    return !shape || svk_is_given_to_code(shape);
}

bool svk_is_moved_to_code(const svk_env *env, const svk_change_path *path) {
    for (const svk_change_path *start = path; start; start = start->outer) {
        for (const svk_node *node = start->record; node && node->is_old;
             node = svk_as_old(node)->newer) {
            const svk_old_node *old = svk_as_old(node);
            bool moves = old->is_target && old->step->kind == SVK_STEP_MOVE && old->new_tail;
            const char *rest = moves ? tail_beyond(old->old_tail, start, path) : NULL;
            if (rest && !*rest && leads_to_code(env, old->newer, old->new_tail)) {
                return true;
            }
        }
    }
    return false;
}
