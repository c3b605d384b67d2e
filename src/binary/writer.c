#include "binary/writer.h"

#include "binary/batch.h"
#include "state/area_set.h"
#include "state/ids.h"

typedef struct encoder {
    svk_pass *pass;
    svk_outflow out;
    svk_lanes *low, *high; /* The column that is being written. */
    svk_level *spare;
    uintptr_t ahead; /* See svk_gather. */
} encoder;

static bool encode_batch(encoder *e, const svk_node *node, const svk_batch *batch);

/* One value at a time: 64-bit numbers, and those that need a closer look. */
static bool encode_each_number(encoder *e, const svk_node *node, svk_batch batch) {
    for (size_t i = 0; i < batch.count; i++) {
        svk_scalar value = svk_number_at(node, svk_row(batch, i));
        if (node->ranged && !svk_in_range(node, value)) {
            svk_scalar settled = value; /* so that `value` can stay in a register */
            if (!svk_settle_range(e->pass, node, &settled)) {
                return svk_in_row(e->pass, i);
            }
            value = settled;
        }
        uint64_t bits = node->kind == SVK_INT ? svk_zigzag64(value.u) : value.u;
        e->low->values[i] = (uint32_t)bits;
        e->high->values[i] = (uint32_t)(bits >> 32);
    }
    bool real = node->kind == SVK_REAL;
    return svk_put_column(&e->out, e->low, batch.count, real) &&
           (node->size < 8 || svk_put_column(&e->out, e->high, batch.count, real));
}

static bool encode_numbers(encoder *e, const svk_node *node, const svk_batch *batch) {
    uint32_t *values = e->low->values;
    size_t count = batch->count;
    if (node->size == 8) {
        return encode_each_number(e, node, *batch);
    }
    svk_gather(e->low, batch, node->size, &e->ahead);
    if (node->kind == SVK_INT && node->size < 4) {
        uint32_t sign = 1U << (8 * node->size - 1);
        for (size_t i = 0; i < count; i++) {
            values[i] = (values[i] ^ sign) - sign;
        }
    }
    if (node->ranged && svk_any_out_of_range(e->low, count, node)) {
        return encode_each_number(e, node, *batch);
    }
    if (node->kind == SVK_INT) {
        for (size_t i = 0; i < count; i++) {
            values[i] = svk_zigzag32(values[i]);
        }
    } else if (node->kind == SVK_BOOL) {
        for (size_t i = 0; i < count; i++) {
            values[i] = values[i] != 0;
        }
    }
    return svk_put_column(&e->out, e->low, count, node->kind == SVK_REAL);
}

static bool encode_names(encoder *e, const svk_node *node, svk_batch batch) {
    bool direct = node->names->counting && node->size <= 4;
    if (direct) {
        svk_gather(e->low, &batch, node->size, &e->ahead);
        direct = !svk_any_outside(e->low, batch.count, 0, (uint32_t)node->names->count - 1);
    }
    for (size_t i = 0; !direct && i < batch.count; i++) {
        size_t position = svk_get_name(e->pass, node, svk_row(batch, i));
        if (position == SVK_NONE) {
            return svk_in_row(e->pass, i);
        }
        e->low->values[i] = (uint32_t)position;
    }
    return svk_put_column(&e->out, e->low, batch.count, false);
}

static bool encode_flags(encoder *e, const svk_node *node, svk_batch batch) {
    for (size_t i = 0; i < batch.count; i++) {
        uint64_t positions = 0;
        if (!svk_get_flags(e->pass, node, svk_row(batch, i), &positions)) {
            return svk_in_row(e->pass, i);
        }
        e->low->values[i] = (uint32_t)positions;
        e->high->values[i] = (uint32_t)(positions >> 32);
    }
    return svk_put_column(&e->out, e->low, batch.count, false) &&
           svk_put_column(&e->out, e->high, batch.count, false);
}

/* The lengths of text in arrays, unless one has no end. */
static bool measure_in_place(const svk_node *node, svk_batch batch, uint32_t *restrict lengths) {
    size_t capacity = node->capacity;
    if (node->storage != SVK_FIXED || capacity > UINT32_MAX) {
        return false;
    }
    bool ended = true;
    for (size_t i = 0; i < batch.count; i++) {
        size_t length = svk_bounded_length(svk_row(batch, i), capacity);
        lengths[i] = (uint32_t)length;
        ended &= length < capacity;
    }
    return ended;
}

/* `owner` is the record if these are its extras. */
static bool encode_texts(encoder *e, const svk_node *node, svk_batch batch, const svk_node *owner) {
    uint32_t *lengths = e->low->values;
    bool measured = measure_in_place(node, batch, lengths);
    for (size_t i = 0; !measured && i < batch.count; i++) {
        svk_text text;
        const char *at = svk_row(batch, i);
        if (SVK_UNLIKELY(owner ? !svk_get_extras(e->pass, owner, at, &text)
                               : !svk_get_text(e->pass, node, at, &text))) {
            return svk_in_row(e->pass, i);
        }
        lengths[i] = (uint32_t)text.length;
        if (SVK_UNLIKELY(lengths[i] != text.length)) {
            e->pass->row = i;
            return svk_fail(e->pass->result, SAVEKIT_TOO_BIG, "the text is longer than 4 GiB");
        }
    }
    if (!svk_put_column(&e->out, e->low, batch.count, false)) {
        return false;
    }
    svk_buffer *section = &e->out.packed;
    bool in_place = node->storage == SVK_FIXED;
    /* A small array is copied whole, which needs no branch on the length. */
    size_t whole = in_place && node->capacity <= 32 ? node->capacity : 0;
    for (size_t i = 0; i < batch.count; i++) {
        char *out = section->data + section->size;
        const char *end = section->data + section->capacity - SVK_OUTFLOW_SLACK;
        const char *text = NULL;
        for (; i < batch.count; i++) {
            size_t length = lengths[i];
            text = in_place ? svk_row(batch, i) : svk_load_pointer(svk_row(batch, i));
            if (SVK_UNLIKELY(length > (size_t)(end - out))) {
                break;
            }
            svk_copy_bytes(out, text, whole ? whole : length);
            out += length;
        }
        section->size = (size_t)(out - section->data);
        if (i < batch.count && !svk_put_bytes(&e->out, text, lengths[i], false)) {
            return false;
        }
    }
    return true;
}

static bool encode_blobs(encoder *e, const svk_node *node, svk_batch batch) {
    for (size_t i = 0; i < batch.count; i++) {
        const char *at = svk_row(batch, i);
        size_t size = 0;
        if (!svk_get_count(e->pass, node, at, &size) || !svk_put_varint(&e->out, size) ||
            !svk_put_bytes(&e->out, svk_first_element(node, at), size, false)) {
            return svk_in_row(e->pass, i);
        }
    }
    return true;
}

static bool encode_label(encoder *e, const char *label) {
    return svk_put_varint(&e->out, strlen(label)) &&
           svk_put_bytes(&e->out, label, strlen(label), false);
}

static bool encode_areas(encoder *e, svk_batch batch) {
    for (size_t row = 0; row < batch.count; row++) {
        const svk_area_set *set = svk_areas_at(svk_row(batch, row));
        if (!svk_put_varint(&e->out, svk_area_count(set))) {
            return false;
        }
        for (size_t i = 0; i < svk_area_count(set); i++) {
            const svk_area *area = svk_area_at(set, i);
            bool binary = area->format == SAVEKIT_BINARY;
            if (!svk_charge_area(e->pass, area) || !encode_label(e, area->name) ||
                !encode_label(e, area->type) ||
                !svk_put_varint(&e->out, (uint64_t)binary + area->draft) ||
                !svk_put_varint(&e->out, area->size) ||
                !svk_put_bytes(&e->out, area->bytes, area->size, binary)) {
                return false;
            }
        }
    }
    return true;
}

static bool encode_fields(encoder *e, const svk_node *record, const svk_batch *batch,
                          svk_level *level) {
    svk_pass *pass = e->pass;
    const svk_field *selected = NULL;
    svk_batch variant = {0};
    for (size_t i = 0; level && i < batch->count; i++) {
        level->tags[i] = svk_tag_of(record, svk_row(*batch, i));
    }
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        if (level && field->when_count) {
            svk_select_variant(level, batch, field, selected, &variant);
            selected = field;
        }
        svk_batch values = svk_shifted(field->when_count ? variant : *batch, field->offset);
        if (values.count && !(i == record->extras ? encode_texts(e, field->node, values, record)
                                                  : encode_batch(e, field->node, &values))) {
            pass->row = level && field->when_count ? level->numbers.values[pass->row] : pass->row;
            return svk_in_field(pass, field);
        }
        /* A menu reads the summary's blocks and no more. */
        if (pass->depth == 1 && i + 1 == pass->plan->summary_count && !svk_outflow_flush(&e->out)) {
            return false;
        }
    }
    return true;
}

static bool encode_records(encoder *e, const svk_node *record, const svk_batch *batch) {
    svk_level *level = NULL;
    if (!svk_enter(e->pass) || !svk_level_take_for_tags(e->pass, &e->spare, record, &level)) {
        return false;
    }
    bool good = encode_fields(e, record, batch, level);
    svk_level_return(&e->spare, level);
    e->pass->depth--;
    return good;
}

/* Takes all the counts at once, unless any needs a closer look. */
static bool count_plainly(svk_pass *pass, svk_cursor *cursor) {
    const svk_node *list = cursor->list;
    const svk_batch lists = *cursor->lists;
    const svk_companion counter = list->count;
    uint32_t *counts = cursor->level->numbers.values;
    uint64_t most = svk_most_elements(pass->env, list);
    uint64_t total = 0;
    size_t filled = 0;
    bool in_place = list->storage <= SVK_BOUNDED;
    bool suspect = !counter.width || list->is_map;
    for (size_t i = 0; i < lists.count && !suspect; i++) {
        const char *at = svk_row(lists, i);
        uint64_t count = svk_load_bits(at + counter.at, counter.width);
        suspect = (count > most) | (!in_place && (count != 0) & !svk_load_pointer(at));
        counts[i] = (uint32_t)count;
        total += count;
        filled += count != 0;
    }
    if (suspect || (!in_place && !svk_try_charge_lists(pass, list, total, filled))) {
        return false;
    }
    cursor->left = total;
    return true;
}

static bool encode_elements(encoder *e, const svk_node *list, const svk_batch *batch,
                            svk_level *level) {
    svk_pass *pass = e->pass;
    svk_cursor cursor = {.list = list, .lists = batch, .level = level};
    const svk_batch lists = *batch;
    bool counted = count_plainly(pass, &cursor);
    for (size_t i = 0; !counted && i < lists.count; i++) {
        size_t count = 0;
        if (SVK_UNLIKELY(!svk_get_count(pass, list, svk_row(lists, i), &count) ||
                         (list->is_map &&
                          !svk_check_map(pass, list, svk_row(lists, i), count, SAVEKIT_INVALID)))) {
            return svk_in_row(pass, i);
        }
        level->numbers.values[i] = (uint32_t)count;
        cursor.left += count;
    }
    if (!svk_fixed_length(list) && !svk_put_column(&e->out, &level->numbers, lists.count, false)) {
        return false;
    }
    while (cursor.left) {
        svk_batch elements;
        svk_cursor_next(&cursor, &elements);
        if (!elements.rows) {
            e->ahead =
                (uintptr_t)elements.base + (cursor.left ? elements.count * elements.stride : 0);
        }
        if (!encode_batch(e, list->element, &elements)) {
            svk_cursor_blame(pass, &cursor);
            return false;
        }
    }
    return true;
}

static bool encode_spread(encoder *e, const svk_node *array, const svk_batch *batch) {
    size_t count = 0;
    if (!svk_peek_count(e->pass, array, svk_row(*batch, 0), &count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        svk_batch values = svk_shifted(*batch, i * array->stride + array->shift);
        if (!encode_batch(e, array->element, &values)) {
            return svk_in_index(e->pass->result, i);
        }
    }
    return true;
}

static bool encode_optionals(encoder *e, const svk_node *node, svk_batch batch, svk_level *level) {
    svk_batch present = {level->rows, NULL, 0, 0, 0};
    for (size_t i = 0; i < batch.count; i++) {
        char *element = NULL;
        if (SVK_UNLIKELY(!svk_get_optional(e->pass, node, svk_row(batch, i), &element))) {
            return svk_in_row(e->pass, i);
        }
        e->low->values[i] = element != NULL;
        level->rows[present.count] = element;
        level->numbers.values[present.count] = (uint32_t)i;
        present.count += element != NULL;
    }
    return svk_put_column(&e->out, e->low, batch.count, false) &&
           (!present.count || encode_batch(e, node->element, &present) ||
            svk_in_row(e->pass, level->numbers.values[e->pass->row]));
}

static bool encode_references(encoder *e, const svk_node *node, svk_batch batch, svk_level *level) {
    for (size_t i = 0; i < batch.count; i++) {
        const char *id = NULL;
        if (SVK_UNLIKELY(!svk_get_reference(e->pass, node, svk_row(batch, i), &id))) {
            return svk_in_row(e->pass, i);
        }
        SVK_PREFETCH(id);
        level->rows[i] = svk_unconst(id);
    }
    svk_batch ids = {level->rows, NULL, 0, 0, batch.count};
    return encode_batch(e, svk_saved_as(node), &ids);
}

static bool encode_proxied(encoder *e, const svk_node *proxy, svk_batch batch) {
    svk_pass *pass = e->pass;
    svk_arena mark = pass->scratch;
    svk_batch stand_ins =
        svk_spaced(svk_make_stand_ins(pass, proxy, batch.count), proxy->stride, batch.count);
    bool good = stand_ins.base != NULL;
    for (size_t i = 0; good && i < batch.count; i++) {
        good = svk_proxy_save(pass, proxy, svk_row(batch, i), svk_row(stand_ins, i)) ||
               svk_in_row(pass, i);
    }
    stand_ins.offset = proxy->shift;
    good = good && encode_batch(e, proxy->element, &stand_ins);
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    return good;
}

static bool encode_containers(encoder *e, const svk_node *node, const svk_batch *batch) {
    svk_level *level = svk_level_take(e->pass, &e->spare);
    bool good = false;
    if (level && node->kind == SVK_SEQUENCE) {
        good = svk_enter(e->pass) && (node->spread ? encode_spread(e, node, batch)
                                                   : encode_elements(e, node, batch, level));
        e->pass->depth--;
    } else if (level) {
        good = node->kind == SVK_REF ? encode_references(e, node, *batch, level)
                                     : encode_optionals(e, node, *batch, level);
    }
    svk_level_return(&e->spare, level);
    return good;
}

static bool encode_batch(encoder *e, const svk_node *node, const svk_batch *batch) {
    switch (node->kind) {
    case SVK_ENUM:
        return encode_names(e, node, *batch);
    case SVK_FLAGS:
        return encode_flags(e, node, *batch);
    case SVK_TEXT:
        return encode_texts(e, node, *batch, NULL);
    case SVK_BLOB:
        return encode_blobs(e, node, *batch);
    case SVK_RECORD:
        return encode_records(e, node, batch);
    case SVK_SEQUENCE:
    case SVK_OPTIONAL:
    case SVK_REF:
        return encode_containers(e, node, batch);
    case SVK_PROXY:
        return encode_proxied(e, node, *batch);
    case SVK_AREAS:
        return encode_areas(e, *batch);
    default:
        return encode_numbers(e, node, batch);
    }
}

bool svk_binary_write(svk_pass *pass, svk_text description, const char *root,
                      svk_block_sink *sink) {
    encoder e = {.pass = pass, .out = {.env = pass->env, .sink = sink, .result = pass->result}};
    svk_batch batch = svk_spaced(svk_unconst(root), 0, 1);
    e.low = svk_allocate(pass->env, 2 * sizeof *e.low);
    if (!e.low) {
        return svk_no_memory(pass->result);
    }
    e.high = e.low + 1;
    e.ahead = (uintptr_t)e.low;
    bool good = svk_put_varint(&e.out, description.length) &&
                svk_put_bytes(&e.out, description.data, description.length, false) &&
                encode_batch(&e, pass->plan->root, &batch) && svk_outflow_flush(&e.out);
    svk_levels_free(pass->env, &e.spare);
    svk_outflow_free(&e.out);
    svk_free(pass->env, e.low);
    return good;
}
