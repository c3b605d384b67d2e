/* A memory layout for a plan that no game's structs stand behind. Short arrays are inline, and all
 * else that varies in size is on the heap, so a forged schema cannot make one struct very large.
 * An imported plan has every array inline, as the game does, so that they get the same defaults. */
#include "base/result.h"
#include "schema/plan.h"

/* Far above any real table; they keep a forged schema from costing much. */
enum { MOST_RECORD_BYTES = 4 << 20, MOST_VARIANT_VALUES = 8192 };

SVK_INLINE size_t align_up(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static void lay_out_counted(svk_node *node) {
    svk_hold_sequence(node, &svk_heap_array);
    node->held.count = (svk_companion){8, 8, UINT64_MAX};
    node->size = 16;
    node->holds = SVK_HOLDS_MEMORY;
}

static bool lay_out_scalar(svk_node *node, savekit_result *result) {
    size_t size = node->size;
    if (node->kind == SVK_BOOL || node->names) {
        node->size = node->kind == SVK_BOOL ? 1 : node->kind == SVK_ENUM ? 4 : 8;
        if (node->kind == SVK_FLAGS && node->names->count > 64) {
            return svk_fail(result, SAVEKIT_DAMAGED, "a flag set has more than 64 names");
        }
        for (size_t i = 0; node->names && i < node->names->count; i++) {
            node->names->rows[i].value = node->kind == SVK_FLAGS ? UINT64_C(1) << i : i;
        }
        return true;
    }
    if (size != 4 && size != 8 && (node->kind == SVK_REAL || (size != 1 && size != 2))) {
        return svk_fail(result, SAVEKIT_DAMAGED, "a number has an impossible width");
    }
    if (!node->ranged) {
        svk_set_natural_bounds(node);
    }
    return true;
}

/* For a record or an inline array, whose size depends on those of its parts. */
static bool lay_out_parts(const svk_plan *plan, svk_node *node, unsigned depth,
                          savekit_result *result) {
    if (node->size) {
        return true;
    }
    if (depth > plan->env->limits.depth) {
        return svk_fail(result, SAVEKIT_DAMAGED, "a struct holds itself, or is nested too deeply");
    }
    if (node->element && !lay_out_parts(plan, node->element, depth + 1, result)) {
        return false;
    }
    uint64_t most = plan->imported ? INT32_MAX : MOST_RECORD_BYTES;
    uint64_t size = node->element ? (uint64_t)node->length * node->element->size : 0;
    size_t variant_values = 0;
    for (size_t i = 0; i < node->field_count && size <= most; i++) {
        svk_field *field = &node->fields[i];
        if (!lay_out_parts(plan, field->node, depth + 1, result)) {
            return false;
        }
        field->offset = align_up((size_t)size, svk_min(field->node->size, 8));
        size = (uint64_t)field->offset + field->node->size;
        variant_values += field->when_count;
        node->holds |= field->node->holds;
    }
    if (size > most || variant_values > MOST_VARIANT_VALUES) {
        return svk_fail(result, SAVEKIT_DAMAGED, "a struct has too many members");
    }
    node->size = align_up(svk_max((size_t)size, 1), 8);
    return true;
}

bool svk_plan_lay_out(svk_plan *plan, savekit_result *result) {
    size_t count = svk_plan_size(plan);
    plan->foreign = !plan->imported;
    for (size_t i = 0; i < count; i++) {
        svk_node *node = svk_plan_node(plan, i);
        if (svk_is_scalar(node) && !lay_out_scalar(node, result)) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        svk_node *node = svk_plan_node(plan, i);
        node->held.capacity = node->length ? node->length : node->held.capacity;
        if (svk_is_short_array(node) ||
            (plan->imported && node->kind == SVK_SEQUENCE && node->length)) {
            svk_hold_sequence(node, &svk_inline_array);
        } else if (node->kind == SVK_REF) {
            node->size = 8;
        } else if (node->kind == SVK_SEQUENCE || node->kind == SVK_BLOB) {
            lay_out_counted(node);
        } else if (node->kind == SVK_TEXT && node->held.capacity) {
            svk_hold_text(node, &svk_inline_text);
            node->size = align_up(node->held.capacity, 8);
        } else if (!svk_is_scalar(node) && node->kind != SVK_RECORD) {
            if (node->kind == SVK_OPTIONAL) {
                svk_hold_optional(node, node->element->kind == SVK_REF ? &svk_nullable_pointer
                                                                       : &svk_owning_pointer);
            } else if (node->kind != SVK_AREAS) {
                svk_hold_text(node, &svk_owned_text);
            }
            node->size = 8;
            node->holds = SVK_HOLDS_MEMORY;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!lay_out_parts(plan, svk_plan_node(plan, i), 0, result)) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        svk_node *node = svk_plan_node(plan, i);
        node->held.stride = node->element ? node->element->size : 1;
    }
    return svk_plan_finish(plan, SAVEKIT_DAMAGED, result);
}
