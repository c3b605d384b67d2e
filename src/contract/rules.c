/* Gives an imported plan the ranges, capacities and required keys that its description states. */
#include "contract/rules.h"

#include "document/job.h"

const json_t *svk_rules_shape(const svk_rules *rules, const svk_node *node) {
    return ((const json_t *const *)(const void *)rules->shapes.data)[node->number];
}

static uint64_t bound_bits(svk_bound bound) {
    return bound.negative ? 0 - bound.magnitude : bound.magnitude;
}

/* The game refuses such a table, and the quick test of a range would let nearly anything in. */
static bool has_empty_range(const svk_node *node) {
    if (!node->ranged) {
        return false;
    }
    if (node->kind == SVK_REAL) {
        return !svk_real_at_most(node->low.u, node->high.u, node->size);
    }
    return node->kind == SVK_INT ? node->low.i > node->high.i : node->low.u > node->high.u;
}

static void rule_number(svk_node *node, const json_t *shape) {
    node->clamp = svk_json_flag(shape, "clamp");
    node->ranged = json_object_get(shape, "min") || json_object_get(shape, "max");
    svk_bounds bounds = svk_shape_bounds(shape);
    if (node->kind == SVK_REAL) {
        node->low.u = svk_real_respell(svk_double_bits(bounds.low), sizeof(double), node->size);
        node->high.u = svk_real_respell(svk_double_bits(bounds.high), sizeof(double), node->size);
        svk_rank_bounds(node);
        return;
    }
    node->low.u = bound_bits(bounds.least);
    node->high.u = bound_bits(bounds.most);
    node->initial.u = bound_bits(svk_json_whole_value(json_object_get(shape, "default")));
}

/* Of the defaults, only a tag's bears on a verdict: it picks the keys that may go with it. */
static void rule_enum(const svk_env *env, svk_node *node, const json_t *shape) {
    const char *name = svk_json_text(shape, json_object_get(shape, "default") ? "default" : "zero");
    size_t position = svk_match_name(env, node->names, svk_text_of(name));
    node->initial.u = position == SVK_NONE ? 0 : node->names->rows[position].value;
}

static void rule_extent(svk_node *node, const json_t *shape) {
    json_int_t capacity = svk_json_integer(shape, "capacity");
    json_int_t length = svk_json_integer(shape, "length");
    if (capacity > 0 && node->held.count.width) {
        node->held.count.max = (uint64_t)capacity;
    }
    if (node->kind == SVK_BLOB && length > 0 && length <= INT32_MAX) {
        node->length = node->held.capacity = (size_t)length;
    }
}

static void rule_fields(svk_node *record, const json_t *type) {
    for (size_t i = 0; i < record->field_count; i++) {
        svk_field *field = &record->fields[i];
        const json_t *shape = json_array_get(json_object_get(type, "fields"), i);
        field->required = svk_json_flag(shape, "required");
        if (svk_json_flag(type, "in_table") && i != record->id) {
            /* The new game's row supplies whatever is absent, so no absence is a fault. */
            field->omit_empty = true;
        }
    }
}

static void rule_node(const svk_rules *rules, svk_node *node) {
    const json_t *shape = svk_rules_shape(rules, node);
    if (svk_is_scalar(node)) {
        node->needs_value = svk_json_flag(shape, "required");
    }
    if (node->kind == SVK_RECORD) {
        rule_fields(node, shape);
    } else if (node->kind == SVK_SEQUENCE || node->kind == SVK_BLOB) {
        rule_extent(node, shape);
    } else if (node->kind == SVK_ENUM) {
        rule_enum(rules->model.env, node, shape);
    } else if (svk_is_number(node) && !svk_shape_is(shape, "reference")) {
        rule_number(node, shape);
    }
}

/* Whether the value has no default, going by the marks so far. */
static bool must_be_saved(const svk_node *node) {
    for (size_t i = 0; i < node->field_count; i++) {
        const svk_field *field = &node->fields[i];
        if (!field->when_count && !field->omit_empty &&
            (field->required || field->node->needs_value)) {
            return true;
        }
    }
    return node->needs_value ||
           (node->kind == SVK_SEQUENCE && node->length && node->element->needs_value);
}

/* An imported plan keeps most arrays on the heap, where an absent one gets no elements, and so no
 * complaint about theirs. Marks those whose elements have no default. */
static void rule_absent_arrays(const svk_plan *plan) {
    bool changed = true;
    for (size_t round = 0; changed && round < plan->env->limits.depth; round++) {
        changed = false;
        for (size_t i = 0; i < svk_plan_size(plan); i++) {
            svk_node *node = svk_plan_node(plan, i);
            if (!node->needs_value && must_be_saved(node)) {
                node->needs_value = changed = true;
            }
        }
    }
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        const svk_node *record = svk_plan_node(plan, i);
        for (size_t j = 0; j < record->field_count; j++) {
            svk_field *field = &record->fields[j];
            field->required |= field->node->kind == SVK_SEQUENCE && field->node->needs_value;
        }
    }
}

bool svk_rules_open(svk_rules *rules, const svk_env *env, const json_t *described,
                    savekit_result *result) {
    *rules = (svk_rules){.model.env = env, .described = described};
    svk_model *model = &rules->model;
    if (!svk_description_import(env, described, &model->plan, &rules->shapes, result)) {
        return false;
    }
    model->steps.version = (int)svk_json_integer(described, "version");
    model->plan.foreign = false; /* An absent key now gets a default, as in the game. */
    for (size_t i = 0; i < svk_plan_size(&model->plan); i++) {
        svk_node *node = svk_plan_node(&model->plan, i);
        rule_node(rules, node);
        if (has_empty_range(node)) {
            return svk_fail(result, SAVEKIT_DAMAGED,
                            "not a schema as savekit exports it: a range is empty");
        }
    }
    rule_absent_arrays(&model->plan);
    return true;
}

void svk_rules_close(svk_rules *rules) {
    if (rules->model.env) {
        svk_buffer_free(rules->model.env, &rules->shapes);
        svk_model_close(&rules->model);
    }
}
