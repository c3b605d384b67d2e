/* Choosing an adapter's operations, and the two adapters that have no parts. */
#include "state/adapters.h"

#include "state/ids.h"
#include "state/numbers.h"
#include "state/objects.h"
#include "state/scalars.h"

const svk_adapter_operations *svk_operations_of(const svk_node *node) {
    static const svk_adapter_operations *const by_kind[] = {
        [SVK_NUMBERING] = &svk_numbering_operations,
        [SVK_BIT_FIELD] = &svk_bit_field_operations,
        [SVK_BOX] = &svk_box_operations,
        [SVK_CASES] = &svk_cases_operations,
        [SVK_CHAIN] = &svk_chain_operations,
        [SVK_POOL_SLOT] = &svk_pool_slot_operations,
        [SVK_SHARED_COUNT] = &svk_shared_count_operations,
        [SVK_ROW_POINTERS] = &svk_row_pointers_operations,
    };
    return by_kind[node->adapter->kind];
}

bool svk_visit_adapted(svk_pass *pass, const svk_node *node, char *at, svk_part_visitor *visit,
                       void *context) {
    const svk_adapter_operations *operations = svk_operations_of(node);
    return !operations->visit || !node->adapter->item ||
           operations->visit(pass, node, at, visit, context);
}

void svk_clear_adapted(svk_pass *pass, const svk_node *node, char *at) {
    const svk_adapter_operations *operations = svk_operations_of(node);
    if (operations->clear) {
        operations->clear(pass, node, at);
    }
}

static void clear_lost_references(svk_pass *pass, const svk_node *record, char *at) {
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        char *value = at + field->offset;
        if (!(field->node->holds & SVK_HOLDS_REFS) ||
            !svk_exists_under(field, svk_tag_of(record, at))) {
            continue;
        }
        if (field->node->kind == SVK_RECORD) {
            clear_lost_references(pass, field->node, value);
        } else if (field->node->is_weak && svk_load_pointer(value) &&
                   !svk_is_rescuable(pass, field->node->element, value)) {
            svk_store_pointer(value, NULL);
        }
    }
}

char *svk_copy_as_loaded(svk_pass *pass, const svk_node *record, const char *at, size_t size) {
    char *copy = svk_arena_take_aligned(pass->env, &pass->scratch, 1, size, record->alignment);
    if (!copy) {
        (void)svk_no_memory(pass->result);
        return NULL;
    }
    svk_copy_saved_bytes(record, copy, at);
    clear_lost_references(pass, record, copy);
    return copy;
}

/* ---- The number of a struct, whose address is `at` ---- */

static bool save_number(svk_pass *pass, const svk_node *node, const char *at, char *stand_in) {
    svk_store_bits(stand_in, sizeof(uint32_t), svk_take_number(pass, node->adapter, at));
    return true;
}

static bool load_number(svk_pass *pass, const svk_node *node, char *at, char *stand_in) {
    uint32_t number = (uint32_t)svk_load_bits(stand_in, sizeof number);
    return svk_set_number(pass, node->adapter, at, number, SVK_OWN_NUMBER);
}

const svk_adapter_operations svk_numbering_operations = {.save = save_number, .load = load_number};

/* ---- A bit-field ---- */

static uint64_t read_bit_field(svk_bit_field bits, uint64_t span) {
    uint64_t value = (span & svk_bit_field_mask(bits)) >> bits.shift;
    uint64_t sign = (uint64_t)bits.is_signed << (bits.width - 1);
    return (value ^ sign) - sign;
}

static bool save_bit_field(svk_pass *pass, const svk_node *node, const char *at, char *stand_in) {
    const svk_node *value = node->element;
    svk_bit_field bits = node->adapter->bits;
    (void)pass;
    bits.is_signed = bits.is_signed && value->kind != SVK_FLAGS;
    uint64_t number = read_bit_field(bits, svk_load_span(at, node->size));
    svk_store_bits(stand_in, value->size, value->kind == SVK_BOOL ? number != 0 : number);
    return true;
}

static bool load_bit_field(svk_pass *pass, const svk_node *node, char *at, char *stand_in) {
    const svk_node *value = node->element;
    svk_bit_field bits = node->adapter->bits;
    uint64_t mask = svk_bit_field_mask(bits);
    uint64_t number = svk_load_bits(stand_in, value->size);
    uint64_t span = (svk_load_span(at, node->size) & ~mask) | (number << bits.shift & mask);
    bits.is_signed = bits.is_signed && value->kind != SVK_FLAGS;
    /* A number has had its range checked, but a name may stand for any value. */
    if ((read_bit_field(bits, span) & svk_width_mask(value->size)) != number &&
        !pass->missing.in_element) {
        return svk_invalid(pass, "its value does not fit in %u bits", bits.width);
    }
    svk_store_span(at, node->size, span);
    return true;
}

const svk_adapter_operations svk_bit_field_operations = {.save = save_bit_field,
                                                         .load = load_bit_field};
