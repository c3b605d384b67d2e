/* Undoing the steps one by one, and finding where one that belongs to a type runs. */
#include "migrate/typed.h"
#include "migrate/undo.h"

/* ---- A step that belongs to a type ---- */

/* What becomes of one of those nodes. */
typedef struct node_fate {
    bool changes; /* It is of the type, or leads to one that is. */
    bool needs_tree;
    svk_old_node *copy;
    svk_node *older;
} node_fate;

typedef struct type_undo {
    svk_undo *undo;
    svk_addresses nodes;
    node_fate *fates; /* Numbered as those. */
} type_undo;

static node_fate *fate_of(const type_undo *t, const svk_node *node) {
    size_t number = svk_addresses_find(t->undo->plan->env, &t->nodes, node);
    return number == SVK_NONE ? NULL : &t->fates[number];
}

static bool is_of_type(const svk_step *step, const svk_node *node) {
    const svk_node *shape = svk_behind_upgrade(node);
    if (step->names) {
        const svk_names *names = shape->kind == SVK_PROXY ? NULL : svk_saved_as(shape)->names;
        return names && (names == step->names || names->today == step->names);
    }
    return shape->kind == SVK_RECORD && shape->identity == step->type->identity;
}

static bool has_changing_part(const type_undo *t, const svk_node *shape) {
    for (size_t i = 0; i < svk_count_parts(shape); i++) {
        if (fate_of(t, *svk_part_of(shape, i))->changes) {
            return true;
        }
    }
    return false;
}

/* Types can hold each other, so this goes round until it finds no more. */
static void mark_changing_nodes(const type_undo *t) {
    for (bool found = true; found;) {
        found = false;
        for (size_t i = t->nodes.index.count; i-- > 0;) {
            const svk_node *node = svk_address_at(&t->nodes, i);
            if (!t->fates[i].changes && (is_of_type(t->undo->step, node) ||
                                         has_changing_part(t, svk_behind_upgrade(node)))) {
                t->fates[i].changes = found = true;
            }
        }
    }
}

static bool copy_changing_node(const type_undo *t, const svk_node *node, node_fate *fate) {
    svk_undo *undo = t->undo;
    const svk_step *step = undo->step;
    const svk_node *shape = svk_behind_upgrade(node);
    bool is_target = is_of_type(step, node);
    if (is_target && step->typed && has_changing_part(t, shape)) {
        svk_refuse_step(undo, "a struct that holds itself takes a tree step, not a typed one");
        return false;
    }
    fate->copy =
        is_target && step->typed ? svk_copy_old_struct(undo, node) : svk_copy_shape(undo, shape);
    if (!fate->copy) {
        return false;
    }
    if (step->kind == SVK_STEP_NAME) {
        /* A codec needs a tag or a map's key as it stands, so its whole record becomes a tree. */
        fate->copy->is_target = is_target;
        fate->needs_tree =
            is_target ||
            (shape->tag != SVK_NONE && is_of_type(step, shape->fields[shape->tag].node)) ||
            (shape->is_map_entry && is_of_type(step, shape->fields[0].node));
        return true;
    }
    return !is_target || (step->typed ? svk_add_carried_fields(undo, fate->copy, &fate->needs_tree)
                                      : svk_undo_from(undo, fate->copy, &fate->needs_tree));
}

/* What stands for a map depends on what stands for its entries, so maps come second. */
static bool stand_for_copies(const type_undo *t, bool maps) {
    for (size_t i = 0; i < t->nodes.index.count; i++) {
        const svk_node *node = svk_address_at(&t->nodes, i);
        node_fate *fate = &t->fates[i];
        if (!fate->changes || fate->copy->node.is_map != maps) {
            continue;
        }
        if (maps) {
            fate->copy->node.element = fate_of(t, fate->copy->node.element)->older;
        }
        bool is_typed = t->undo->step->typed && fate->copy->is_target && !fate->needs_tree;
        fate->older = is_typed ? svk_stand_for_typed(t->undo, node, fate->copy)
                               : svk_stand_for(t->undo, node, fate->copy, fate->needs_tree);
        if (!fate->older) {
            return false;
        }
    }
    return true;
}

/* The copies still point to the newer nodes. */
static void link_copies(const type_undo *t) {
    const svk_buffer *copies = &t->undo->copies;
    for (size_t at = 0; at < copies->size; at += sizeof(svk_old_node *)) {
        const svk_node *copy = (const svk_node *)(const void *)svk_load_pointer(copies->data + at);
        for (size_t i = 0; i < svk_count_parts(copy); i++) {
            const node_fate *fate = fate_of(t, *svk_part_of(copy, i));
            if (fate && fate->changes) {
                *svk_part_of(copy, i) = copy->is_map ? &fate->copy->node : fate->older;
            }
        }
    }
}

static const svk_node *undo_on_nodes(const type_undo *t) {
    mark_changing_nodes(t);
    if (!t->fates[0].changes && t->undo->is_part) {
        return svk_address_at(&t->nodes, 0);
    }
    if (!t->fates[0].changes) {
        svk_refuse_step(t->undo, "that version has no such value, so the step would never run");
        return NULL;
    }
    for (size_t i = 0; i < t->nodes.index.count; i++) {
        if (t->fates[i].changes &&
            !copy_changing_node(t, svk_address_at(&t->nodes, i), &t->fates[i])) {
            return NULL;
        }
    }
    if (!stand_for_copies(t, false) || !stand_for_copies(t, true)) {
        return NULL;
    }
    link_copies(t);
    return t->fates[0].older;
}

static const svk_node *undo_on_type(svk_undo *undo, const svk_node *root) {
    const svk_env *env = undo->plan->env;
    const svk_node *older = NULL;
    type_undo t = {.undo = undo};
    if (svk_gather_nodes(undo, root, &t.nodes)) {
        t.fates = svk_allocate_zeroed(env, t.nodes.index.count, sizeof *t.fates);
        if (t.fates) {
            older = undo_on_nodes(&t);
        } else {
            (void)svk_no_memory(undo->result);
        }
    }
    svk_free(env, t.fates);
    svk_addresses_free(env, &t.nodes);
    return older;
}

/* ---- Any step ---- */

static const svk_node *undo_step(svk_undo *undo, const svk_node *root) {
    if (undo->step->kind == SVK_STEP_NONE) {
        return root;
    }
    if (undo->step->type || undo->step->names) {
        return undo_on_type(undo, root);
    }
    svk_old_node *copy = svk_copy_shape(undo, svk_behind_upgrade(root));
    bool needs_tree = false;
    if (!copy || !svk_undo_from(undo, copy, &needs_tree)) {
        return NULL;
    }
    return svk_stand_for(undo, root, copy, needs_tree);
}

static const svk_node *root_before(const svk_past *past, const svk_plan *plan, size_t undone) {
    const svk_node *const *roots = (const svk_node *const *)(const void *)past->roots.data;
    return undone ? roots[undone - 1] : plan->root;
}

const svk_node *svk_past_root(svk_past *past, const svk_plan *plan, const svk_steps *steps,
                              size_t first, svk_put_upgraded *put, savekit_result *result) {
    size_t count = svk_step_count(steps);
    past->nodes.env = plan->env;
    for (size_t undone = past->roots.size / sizeof(svk_node *); undone < count - first; undone++) {
        svk_undo undo = {.past = past,
                         .plan = plan,
                         .step = svk_step_at(steps, count - 1 - undone),
                         .put = put,
                         .result = &past->stop};
        const svk_node *root = past->stop.status == SAVEKIT_MISUSE
                                   ? NULL
                                   : undo_step(&undo, root_before(past, plan, undone));
        svk_buffer_free(plan->env, &undo.copies);
        if (!root) {
            svk_set_failure(result, past->stop.status, "%s", past->stop.message);
            return NULL;
        }
        if (!svk_buffer_append(plan->env, &past->roots, (const void *)&root, sizeof(svk_node *))) {
            (void)svk_no_memory(result);
            return NULL;
        }
        past->has_tree_step |= undo.step->kind == SVK_STEP_TREE;
    }
    return root_before(past, plan, count - first);
}

const svk_node *svk_past_of_part(svk_past *past, const svk_plan *plan, const svk_steps *steps,
                                 int from, int to, const svk_node *part, savekit_result *result) {
    size_t first = svk_steps_first(steps, from);
    past->nodes.env = plan->env;
    past->has_tree_step = true; /* Any step that is left out here may be one. */
    for (size_t i = svk_steps_first(steps, to); part && i-- > first;) {
        svk_undo undo = {.past = past,
                         .plan = plan,
                         .step = svk_step_at(steps, i),
                         .result = result,
                         .is_part = true};
        if (undo.step->type || undo.step->names) {
            part = undo_on_type(&undo, part);
        }
        svk_buffer_free(plan->env, &undo.copies);
    }
    return part ? svk_behind_upgrade(part) : NULL;
}

void svk_past_free(svk_past *past) {
    const svk_env *env = past->nodes.env;
    if (!env) {
        return;
    }
    for (size_t at = 0; at < past->indexes.size; at += sizeof(svk_words)) {
        svk_words_free(env, (svk_words *)(void *)(past->indexes.data + at));
    }
    svk_buffer_free(env, &past->indexes);
    svk_buffer_free(env, &past->roots);
    svk_plan_free(&past->nodes);
    *past = (svk_past){0};
}
