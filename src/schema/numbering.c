/* Giving an id to each struct that references point to, and that has no SAVEKIT_ID. */
#include "schema/compiler.h"

#include "schema/match.h"

static unsigned spacing_bits_of(const svk_node *record) {
    const svk_adapter *boxing = record->boxing;
    if (!boxing) {
        return svk_spacing_bits(record->size);
    }
    return svk_spacing_bits(boxing->kind == SVK_BOX ? boxing->box.head : boxing->stride);
}

/* The record has room for one more field. */
static bool add_number(svk_compiler *c, svk_node *record) {
    svk_site site = {.name = record->type_name};
    if (record->is_tuple) {
        return svk_fail(c->result, SAVEKIT_MISUSE,
                        "%s: a tuple has no key for the id that references to it need; make it a "
                        "SAVEKIT_STRUCT",
                        record->type_name);
    }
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

/* Marks, by identity, the records that a value is or owns. */
static void mark_records(const svk_plan *plan, const svk_node *node, bool *marks) {
    /* The count ends the look through a list that holds itself. */
    for (size_t left = svk_plan_size(plan);
         left && node && node->kind != SVK_RECORD && node->kind != SVK_REF; left--) {
        node = node->element;
    }
    if (!node || node->kind != SVK_RECORD || marks[node->identity]) {
        return;
    }
    marks[node->identity] = true;
    for (size_t i = 0; i < node->field_count; i++) {
        mark_records(plan, node->fields[i].node, marks);
    }
}

/* Such a struct has a place in each variant of a union, and those places can be close. */
static void narrow_spacing(const svk_node *record) {
    svk_adapter *numbering = record->fields[record->id].node->adapter;
    if (numbering && !record->boxing) {
        numbering->spacing_bits = svk_spacing_bits(record->alignment);
    }
}

/* The type of a list's nodes, and where in each the link to the next is; or NULL. */
static svk_node *nodes_of_list(const svk_node *list, size_t *link) {
    if (list->adapter && list->adapter->kind == SVK_CHAIN) {
        *link = list->adapter->chain.link + list->adapter->chain.next;
        return list->adapter->item->element;
    }
    *link = list->held.links[0];
    return list->kind == SVK_SEQUENCE && list->held.link_count ? list->element : NULL;
}

/* A struct with two links can be in two lists at once. With a number, a save can tell. */
static svk_node *nodes_in_two_lists(const svk_plan *plan, const svk_node *chain) {
    size_t link = 0;
    size_t other_link = 0;
    svk_node *record = chain->adapter ? nodes_of_list(chain, &link) : NULL;
    for (size_t i = 0; record && !record->is_tuple && i < svk_plan_size(plan); i++) {
        if (nodes_of_list(svk_plan_node(plan, i), &other_link) == record && other_link != link) {
            return record;
        }
    }
    return NULL;
}

/* A reference in what is carried unread would come back pointing to another struct. */
static bool check_nothing_is_carried(svk_compiler *c) {
    const svk_node *numbered = NULL;
    const svk_node *carrier = NULL;
    for (size_t i = 0; !c->plan->base && i < svk_plan_size(c->plan); i++) {
        const svk_node *node = svk_plan_node(c->plan, i);
        numbered = node->numbering ? node : numbered;
        carrier = node->keeps_unknown || node->kind == SVK_EXTRAS ? node : carrier;
    }
    if (numbered && carrier) {
        return svk_fail(c->result, SAVEKIT_MISUSE,
                        "%s: each save numbers structs anew, so with %s it needs a SAVEKIT_ID",
                        numbered->type_name,
                        carrier->keeps_unknown ? "SAVEKIT_KEEP_UNKNOWN" : "SAVEKIT_EXTRAS");
    }
    return true;
}

static bool number_records(svk_compiler *c, const bool *is_no_target, const bool *is_in_variant) {
    const svk_plan *plan = c->plan;
    size_t count = svk_plan_size(plan);
    for (size_t i = 0; i < count; i++) {
        svk_node *node = svk_plan_node(plan, i);
        /* It is not known yet which of today's types a typed step's own struct stands for. */
        bool may_be_target = node->is_frozen && !node->is_tuple && plan->base->has_numbers &&
                             !is_no_target[node->identity];
        svk_node *target = node->kind == SVK_REF ? node->element
                           : may_be_target       ? node
                                                 : nodes_in_two_lists(plan, node);
        if (target && target->id == SVK_NONE && svk_plan_owns(plan, target) &&
            !add_number(c, target)) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const svk_node *node = svk_plan_node(plan, i);
        if (node->numbering && is_in_variant[node->identity]) {
            narrow_spacing(node);
        }
    }
    return true;
}

bool svk_number_targets(svk_compiler *c) {
    const svk_plan *plan = c->plan;
    size_t count = svk_plan_size(plan);
    bool *is_no_target = svk_allocate_zeroed(plan->env, count + 1, 2 * sizeof(bool));
    if (!is_no_target) {
        return svk_no_memory(c->result);
    }
    bool *is_in_variant = is_no_target + count;
    for (size_t i = 0; i < count; i++) {
        const svk_node *node = svk_plan_node(plan, i);
        if (node->keeps_unknown || node->proxy) {
            mark_records(plan, node, is_no_target);
        }
        for (size_t j = 0; j < node->field_count; j++) {
            if (node->fields[j].when_count) {
                mark_records(plan, node->fields[j].node, is_in_variant);
            }
        }
    }
    bool numbered = number_records(c, is_no_target, is_in_variant);
    svk_free(plan->env, is_no_target);
    return numbered && check_nothing_is_carried(c);
}
