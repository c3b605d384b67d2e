#include "binary/writer.h"

#include "binary/batch.h"
#include "state/area_set.h"
#include "state/extras.h"
#include "state/ids.h"
#include "state/proxies.h"

typedef struct encoder {
    svk_pass *pass;
    svk_outflow out;
    svk_lanes *low, *high; /* The column that is being written. */
    svk_batch_work work;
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
                return svk_in_row(&e->work, i);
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
            return svk_in_row(&e->work, i);
        }
        e->low->values[i] = (uint32_t)position;
    }
    return svk_put_column(&e->out, e->low, batch.count, false);
}

static bool encode_flags(encoder *e, const svk_node *node, svk_batch batch) {
    for (size_t i = 0; i < batch.count; i++) {
        uint64_t positions = 0;
        if (!svk_get_flags(e->pass, node, svk_row(batch, i), &positions)) {
            return svk_in_row(&e->work, i);
        }
        e->low->values[i] = (uint32_t)positions;
        e->high->values[i] = (uint32_t)(positions >> 32);
    }
    return svk_put_column(&e->out, e->low, batch.count, false) &&
           svk_put_column(&e->out, e->high, batch.count, false);
}

/* The lengths of text in arrays, unless one has no end. */
static bool measure_in_place(const svk_node *node, svk_batch batch, uint32_t *restrict lengths) {
    size_t capacity = node->held.capacity;
    if (!node->held.shortcut || capacity > UINT32_MAX) {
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

/* Their lengths, which are in `low`, and then their bytes. Each row is a text, with `whole` bytes
 * that may be read if that is not 0. */
static bool put_texts(encoder *e, svk_batch texts, size_t whole) {
    const uint32_t *lengths = e->low->values;
    svk_buffer *section = &e->out.packed;
    if (!svk_put_column(&e->out, e->low, texts.count, false)) {
        return false;
    }
    for (size_t i = 0; i < texts.count; i++) {
        char *out = section->data + section->size;
        const char *end = section->data + section->capacity - SVK_OUTFLOW_SLACK;
        for (; i < texts.count && SVK_LIKELY(lengths[i] <= (size_t)(end - out)); i++) {
            svk_copy_bytes(out, svk_row(texts, i), whole ? whole : lengths[i]);
            out += lengths[i];
        }
        section->size = (size_t)(out - section->data);
        if (i < texts.count && !svk_put_bytes(&e->out, svk_row(texts, i), lengths[i], false)) {
            return false;
        }
    }
    return true;
}

/* Lists where each text is, with its length in `low`. */
static bool find_texts(encoder *e, const svk_node *node, svk_batch batch, const svk_node *owner,
                       svk_level *level) {
    for (size_t i = 0; i < batch.count; i++) {
        svk_text text;
        const char *at = svk_row(batch, i);
        if (SVK_UNLIKELY(owner ? !svk_get_extras(e->pass, owner, at, &text)
                               : !svk_get_text(e->pass, node, at, &text))) {
            return svk_in_row(&e->work, i);
        }
        level->rows[i] = svk_unconst(text.data ? text.data : "");
        e->low->values[i] = (uint32_t)text.length;
        if (SVK_UNLIKELY(e->low->values[i] != text.length)) {
            svk_set_failure(e->pass->result, SAVEKIT_TOO_BIG, "the text is longer than 4 GiB");
            return svk_in_row(&e->work, i);
        }
    }
    return true;
}

/* `owner` is the record if these are its extras. */
static bool encode_texts(encoder *e, const svk_node *node, svk_batch batch, const svk_node *owner) {
    if (measure_in_place(node, batch, e->low->values)) {
        /* A small array is copied whole, which needs no branch on the length. */
        return put_texts(e, batch,
                         node->held.capacity <= SVK_OUTFLOW_SLACK ? node->held.capacity : 0);
    }
    svk_level *level = svk_level_take(&e->work);
    bool encoded = level && find_texts(e, node, batch, owner, level) &&
                   put_texts(e, svk_listed(level, batch.count), 0);
    svk_level_return(&e->work, level);
    return encoded;
}

static bool encode_blobs(encoder *e, const svk_node *node, svk_batch batch) {
    for (size_t i = 0; i < batch.count; i++) {
        svk_text bytes;
        if (!svk_get_blob(e->pass, node, svk_row(batch, i), &bytes) ||
            !svk_put_varint(&e->out, bytes.length) ||
            !svk_put_bytes(&e->out, bytes.data, bytes.length, false)) {
            return svk_in_row(&e->work, i);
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
                !svk_put_varint(&e->out, (uint64_t)binary + area->needs_json) ||
                !svk_put_varint(&e->out, area->size) ||
                !svk_put_bytes(&e->out, area->bytes, area->size, binary)) {
                return false;
            }
        }
    }
    return true;
}

static bool encode_field(encoder *e, const svk_node *record, size_t position,
                         const svk_batch *rows) {
    const svk_field *field = &record->fields[position];
    svk_level *level = NULL;
    svk_batch values;
    bool encoded = svk_batch_of_field(&e->work, record, field, rows, false, &level, &values) &&
                   (position == record->extras ? encode_texts(e, field->node, values, record)
                                               : encode_batch(e, field->node, &values));
    svk_level_return(&e->work, level);
    if (!encoded) {
        return svk_in_field(e->pass, field);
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
        bool varies = level && field->when_count;
        if (varies) {
            svk_select_variant(level, batch, field, selected, &variant);
            selected = field;
        }
        if ((!varies || variant.count) && !encode_field(e, record, i, varies ? &variant : batch)) {
            if (varies) {
                return svk_in_listed_row(&e->work, level);
            }
            return false;
        }
        /* A menu reads the summary's blocks and no more. */
        if (svk_in_root(pass) && i + 1 == pass->plan->summary_count &&
            !svk_outflow_flush(&e->out)) {
            return false;
        }
    }
    return true;
}

static bool encode_records(encoder *e, const svk_node *record, const svk_batch *batch) {
    svk_level *level = NULL;
    if (!svk_enter(e->pass) || !svk_level_take_for_tags(&e->work, record, &level)) {
        return false;
    }
    bool encoded = encode_fields(e, record, batch, level);
    svk_level_return(&e->work, level);
    svk_leave(e->pass);
    return encoded;
}

/* Takes all the counts at once, unless any needs a closer look. */
static bool count_plainly(svk_pass *pass, svk_cursor *cursor) {
    const svk_node *list = cursor->list;
    const svk_batch lists = *cursor->lists;
    const svk_companion counter = list->held.count;
    uint32_t *counts = cursor->level->numbers.values;
    uint64_t most = svk_most_elements(pass->env, list);
    uint64_t total = 0;
    size_t filled = 0;
    bool in_place = list->held.placement == SVK_IN_PLACE;
    bool suspect = !svk_is_array(list) || !counter.width || list->is_map;
    for (size_t i = 0; i < lists.count && !suspect; i++) {
        const char *at = svk_row(lists, i);
        uint64_t count = svk_load_bits(at + counter.at, counter.width);
        suspect = (count > most) | (!in_place && (count != 0) & !svk_load_pointer(at));
        counts[i] = (uint32_t)count;
        total += count;
        filled += count != 0;
    }
    if (suspect || !svk_try_charge_lists(pass, list, total, filled)) {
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
                         !svk_check_map(pass, list, svk_row(lists, i), count, SAVEKIT_INVALID))) {
            return svk_in_row(&e->work, i);
        }
        level->numbers.values[i] = (uint32_t)count;
        cursor.left += count;
    }
    if (!list->length && !svk_put_column(&e->out, &level->numbers, lists.count, false)) {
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
            return svk_in_cursor(&e->work, &cursor);
        }
    }
    return true;
}

static bool encode_short_arrays(encoder *e, const svk_node *array, const svk_batch *batch) {
    size_t count = 0;
    if (!svk_peek_count(e->pass, array, svk_row(*batch, 0), &count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        svk_batch values = svk_shifted(*batch, i * array->held.stride + array->held.shift);
        if (!encode_batch(e, array->element, &values)) {
            return svk_in_index(e->pass->result, i);
        }
    }
    return true;
}

static bool encode_optionals(encoder *e, const svk_node *node, svk_batch batch, svk_level *level) {
    svk_batch present = svk_listed(level, 0);
    for (size_t i = 0; i < batch.count; i++) {
        char *element = NULL;
        if (SVK_UNLIKELY(!svk_get_optional(e->pass, node, svk_row(batch, i), &element))) {
            return svk_in_row(&e->work, i);
        }
        e->low->values[i] = element != NULL;
        level->rows[present.count] = element;
        level->numbers.values[present.count] = (uint32_t)i;
        present.count += element != NULL;
    }
    if (!svk_put_column(&e->out, e->low, batch.count, false)) {
        return false;
    }
    if (present.count && !encode_batch(e, node->element, &present)) {
        return svk_in_listed_row(&e->work, level);
    }
    return true;
}

static bool encode_references(encoder *e, const svk_node *node, svk_batch batch, svk_level *level) {
    for (size_t i = 0; i < batch.count; i++) {
        const char *id = NULL;
        if (SVK_UNLIKELY(!svk_get_reference(e->pass, node, svk_row(batch, i),
                                            &level->numbers.values[i], &id))) {
            return svk_in_row(&e->work, i);
        }
        SVK_PREFETCH(id);
        level->rows[i] = svk_unconst(id);
    }
    svk_batch ids = svk_listed(level, batch.count);
    return encode_batch(e, svk_saved_as(node), &ids);
}

static bool encode_stand_ins(encoder *e, const svk_stand_ins *stand_ins, svk_batch batch) {
    const svk_node *proxy = stand_ins->proxy;
    for (size_t i = 0; i < batch.count; i++) {
        if (!svk_proxy_save(e->pass, stand_ins, i, svk_row(batch, i))) {
            return svk_in_row(&e->work, i);
        }
    }
    svk_batch values = svk_spaced(svk_stand_in(stand_ins, 0), proxy->held.stride, batch.count);
    return encode_batch(e, proxy->element, &values);
}

static bool encode_proxied(encoder *e, const svk_node *proxy, svk_batch batch) {
    svk_stand_ins stand_ins;
    if (!svk_begin_stand_ins(e->pass, proxy, batch.count, &stand_ins)) {
        return false;
    }
    bool encoded = encode_stand_ins(e, &stand_ins, batch);
    svk_end_stand_ins(e->pass, &stand_ins, false);
    return encoded;
}

static bool encode_sequences(encoder *e, const svk_node *node, const svk_batch *batch,
                             svk_level *level) {
    if (!svk_enter(e->pass)) {
        return false;
    }
    bool encoded = node->is_short_array ? encode_short_arrays(e, node, batch)
                                        : encode_elements(e, node, batch, level);
    svk_leave(e->pass);
    return encoded;
}

static bool encode_containers(encoder *e, const svk_node *node, const svk_batch *batch) {
    svk_level *level = svk_level_take(&e->work);
    if (!level) {
        return false;
    }
    bool encoded = node->kind == SVK_SEQUENCE ? encode_sequences(e, node, batch, level)
                   : node->kind == SVK_REF    ? encode_references(e, node, *batch, level)
                                              : encode_optionals(e, node, *batch, level);
    svk_level_return(&e->work, level);
    return encoded;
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
    case SVK_BOOL:
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
        return encode_numbers(e, node, batch);
    case SVK_EXTRAS: /* encode_field has seen to them. */
    case SVK_UPGRADE:
        break;
    }
    SVK_UNREACHABLE();
    return false;
}

bool svk_binary_write(svk_pass *pass, svk_text schema, const char *root, svk_block_sink *sink) {
    encoder e = {.pass = pass, .out = {.env = pass->env, .sink = sink, .result = pass->result}};
    e.work.pass = pass;
    svk_batch batch = svk_spaced(svk_unconst(root), 0, 1);
    e.low = svk_allocate(pass->env, 2 * sizeof *e.low);
    if (!e.low) {
        return svk_no_memory(pass->result);
    }
    e.high = e.low + 1;
    e.ahead = (uintptr_t)e.low;
    bool written = svk_put_varint(&e.out, schema.length) &&
                   svk_put_bytes(&e.out, schema.data, schema.length, false) &&
                   encode_batch(&e, pass->plan->root, &batch) && svk_outflow_flush(&e.out);
    svk_levels_free(&e.work);
    svk_outflow_free(&e.out);
    svk_free(pass->env, e.low);
    return written;
}
