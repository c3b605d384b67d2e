#include "schema/plan.h"

#include "base/real.h"

void svk_plan_start(svk_plan *plan, const svk_env *env) {
    *plan = (svk_plan){.env = env, .version_key = "version"};
}

svk_node *svk_plan_add(svk_plan *plan, svk_kind kind) {
    svk_node *node = svk_arena_take(plan->env, &plan->arena, 1, sizeof *node);
    if (!node || !svk_buffer_append(plan->env, &plan->nodes, &node, sizeof(svk_node *))) {
        return NULL;
    }
    node->kind = kind;
    node->number = node->identity = svk_plan_size(plan) - 1;
    node->tag = node->id = node->extras = SVK_NONE;
    node->held.identity = kind == SVK_REF ? &svk_plain_pointer : NULL;
    node->held.shortcut = kind == SVK_REF;
    node->held.plain_elements = true;
    node->type_name = "a struct";
    return node;
}

void svk_hold_sequence(svk_node *node, const svk_sequence_holder *holder) {
    node->held.sequence = holder;
    node->held.placement = holder->placement;
    node->held.shortcut = holder == &svk_inline_array || holder == &svk_heap_array;
}

void svk_hold_text(svk_node *node, const svk_text_holder *holder) {
    node->held.text = holder;
    node->held.placement = holder->placement;
    node->held.shortcut = holder == &svk_inline_text;
}

void svk_hold_optional(svk_node *node, const svk_optional_holder *holder) {
    node->held.optional = holder;
    node->held.placement = holder->placement;
    node->held.shortcut = holder == &svk_nullable_pointer;
}

svk_names *svk_plan_add_names(svk_plan *plan, size_t total) {
    svk_names *names = svk_arena_take(plan->env, &plan->arena, 1, sizeof *names);
    svk_name *rows = svk_arena_take(plan->env, &plan->arena, total, sizeof *rows);
    if (!names || !rows) {
        return NULL;
    }
    *names = (svk_names){
        .type_name = "the enum", .rows = rows, .count = total, .total = total, .next = plan->names};
    plan->names = names;
    return names;
}

void svk_plan_free(svk_plan *plan) {
    const svk_env *env = plan->env;
    if (!env) {
        return;
    }
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        svk_words_free(env, &svk_plan_node(plan, i)->keys);
        svk_words_free(env, &svk_plan_node(plan, i)->row_ids);
    }
    for (svk_names *names = plan->names; names; names = names->next) {
        svk_words_free(env, &names->by_text);
        svk_index_free(env, &names->by_value);
    }
    svk_buffer_free(env, &plan->renamed);
    svk_buffer_free(env, &plan->nodes);
    svk_arena_free(env, &plan->arena);
    *plan = (svk_plan){0};
}

svk_node *svk_plan_find_type(const svk_plan *plan, const savekit_type *type) {
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        if (svk_plan_node(plan, i)->type == type) {
            return svk_plan_node(plan, i);
        }
    }
    return NULL;
}

svk_names *svk_plan_find_names(const svk_plan *plan, const savekit_type *type) {
    svk_names *names = plan->names;
    while (names && names->type != type) {
        names = names->next;
    }
    return names;
}

const svk_node *svk_saved_as(const svk_node *node) {
    if (node->kind == SVK_REF) {
        node = node->element->fields[node->element->id].node;
    }
    return node->kind == SVK_PROXY ? node->element : node;
}

size_t svk_name_search(const svk_env *env, const svk_names *names, uint64_t value) {
    svk_probe probe = svk_index_probe(&names->by_value, svk_hash(env, &value, sizeof value));
    size_t position = 0;
    while (svk_index_next(&names->by_value, &probe, &position)) {
        if (names->rows[position].value == value) {
            return position;
        }
    }
    return SVK_NONE;
}

void svk_set_natural_bounds(svk_node *node) {
    uint64_t all = svk_width_mask(node->size);
    if (node->kind == SVK_REAL) {
        node->high.u = svk_real_infinity(node->size);
        node->low.u = node->high.u | svk_real_sign_bit(node->size);
    } else if (node->kind == SVK_INT) {
        node->high.u = all >> 1;
        node->low.i = -node->high.i - 1;
    } else {
        node->low.u = 0;
        node->high.u = node->kind == SVK_BOOL ? 1 : all;
    }
}

bool svk_finish_range(svk_node *node) {
    svk_store_bits(node->bounds_in_memory[0], node->size, node->low.u);
    svk_store_bits(node->bounds_in_memory[1], node->size, node->high.u);
    if (node->kind != SVK_REAL) {
        return node->kind == SVK_INT ? node->low.i <= node->high.i : node->low.u <= node->high.u;
    }
    node->low_rank = (uint64_t)svk_real_rank(node->low.u, node->size);
    node->rank_span = (uint64_t)svk_real_rank(node->high.u, node->size) - node->low_rank;
    return svk_real_at_most(node->low.u, node->high.u, node->size);
}
