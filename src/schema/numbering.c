/* Giving an id to each struct that references point to, and that has no SAVEKIT_ID. */
#include "schema/compiler.h"

#include "schema/match.h"

/* The largest power of two that no two of these structs are closer than, up to 256. */
static unsigned spacing_bits_of(const svk_node *record) {
    const svk_adapter *boxing = record->boxing;
    size_t size = !boxing                   ? record->size
                  : boxing->kind == SVK_BOX ? boxing->box.head
                                            : boxing->stride;
    unsigned bits = 0;
    while (bits < 8 && size >> (bits + 1)) {
        bits++;
    }
    return bits;
}

/* The record has room for one more field. */
static bool add_number(svk_compiler *c, svk_node *record) {
    svk_site site = {.name = record->type_name};
    svk_node *number = svk_add_node(c, SVK_UINT, sizeof(uint32_t), record->type_name);
    svk_adapter adapter = {SVK_NUMBERING, .spacing_bits = spacing_bits_of(record)};
    svk_node *adapted = svk_add_adapter(c, site, adapter, 0, number);
    if (!adapted) {
        return false;
    }
    svk_set_natural_bounds(number);
    number->is_key = true;
    svk_field field = {.key = svk_text_of(SVK_NUMBER_KEY), .node = adapted};
    if (record->boxing && record->boxing->kind == SVK_CASES) {
        /* This record is only ever a stand-in, and has a member for it. */
        field.node = number;
        field.offset = offsetof(svk_case_holder, number);
    }
    record->numbering = adapted->adapter;
    record->id = record->field_count++;
    record->fields[record->id] = field;
    c->plan->has_numbers = true;
    return true;
}

bool svk_number_targets(svk_compiler *c) {
    const svk_plan *plan = c->plan;
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        svk_node *node = svk_plan_node(plan, i);
        /* It is not known yet which of today's types a typed step's own struct stands for. */
        bool may_be_target = node->is_frozen && !node->is_tuple && plan->base->has_numbers;
        svk_node *target = node->kind == SVK_REF ? node->element : may_be_target ? node : NULL;
        if (target && target->id == SVK_NONE && svk_plan_owns(plan, target) &&
            !add_number(c, target)) {
            return false;
        }
    }
    return true;
}
