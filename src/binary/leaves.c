/* Reading columns of scalars, text, blobs and areas. */
#include "binary/forecast.h"
#include "binary/reader.h"
#include "state/area_set.h"
#include "state/missing.h"

/* One number into a member of another type, or of the same if it needs a closer look. */
static bool convert_number(svk_pass *pass, const svk_node *from, uint64_t bits, const svk_node *to,
                           char *at) {
    svk_whole whole = svk_whole_of(bits, from->kind == SVK_INT);
    if (to->kind != SVK_REAL) {
        return svk_put_whole(pass, to, at, whole);
    }
    if (from->kind != SVK_REAL) {
        bits = svk_real_from_whole(whole.negative, whole.magnitude, to->size);
    } else if (from->size != to->size) {
        bits = svk_real_respell(bits, from->size, to->size);
    }
    svk_store_bits(at, to->size, bits);
    return svk_check_number(pass, to, at);
}

static bool decode_numbers(svk_decoder *d, const svk_node *from, const svk_node *to,
                           const svk_batch *batch) {
    const svk_batch rows = *batch;
    if (!svk_decode_column(d, from, rows.count)) {
        return false;
    }
    if (from->kind == SVK_BOOL && svk_any_outside(d->low, rows.count, 0, 1)) {
        return svk_malformed(&d->in);
    }
    if (from->kind == to->kind && from->size <= to->size && to->size <= 4 &&
        !(to->ranged && svk_any_out_of_range(d->low, rows.count, to))) {
        svk_scatter(batch, d->low, to->size);
        return true;
    }
    if (from->kind == to->kind && from->size == 8 && to->size == 8 && !to->ranged) {
        for (size_t i = 0; i < rows.count; i++) {
            svk_store_bits(svk_row(rows, i), 8, svk_wide_value(d, i));
        }
        return true;
    }
    for (size_t i = 0; i < rows.count; i++) {
        uint64_t bits = from->size == 8         ? svk_wide_value(d, i)
                        : from->kind == SVK_INT ? svk_sign_extend(d->low->values[i], 4)
                                                : d->low->values[i];
        if (!convert_number(d->pass, from, bits, to, svk_row(rows, i))) {
            return svk_in_row(&d->work, i);
        }
    }
    return true;
}

/* Adds the game's value for the name at this position in the file. */
SVK_INLINE bool add_name(svk_decoder *d, const svk_node *from, const svk_pairing *pairing,
                         size_t position, uint64_t *bits) {
    if (SVK_UNLIKELY(position >= from->names->count)) {
        return svk_malformed(&d->in);
    }
    uint64_t value = pairing->values[position];
    if (SVK_UNLIKELY(!pairing->known[position]) &&
        !svk_load_unknown_name(d->pass, pairing->to, from->names->rows[position].text, &value)) {
        return false;
    }
    *bits |= value;
    return true;
}

static bool decode_names(svk_decoder *d, const svk_node *from, const svk_node *to,
                         const svk_batch *batch) {
    const svk_batch rows = *batch;
    const svk_pairing *pairing = svk_pair_nodes(&d->pairings, from, to, false);
    if (!pairing || !svk_decode_column(d, from, rows.count)) {
        return false;
    }
    size_t names = from->names->count;
    if (from->kind == SVK_ENUM && pairing->identical && names && to->size <= 4 &&
        !svk_any_outside(d->low, rows.count, 0, (uint32_t)names - 1)) {
        svk_scatter(batch, d->low, to->size);
        return true;
    }
    for (size_t i = 0; i < rows.count; i++) {
        uint64_t bits = 0;
        uint64_t set = from->kind == SVK_FLAGS ? svk_wide_value(d, i) : 0;
        bool known =
            from->kind == SVK_FLAGS || add_name(d, from, pairing, d->low->values[i], &bits);
        if (from->kind == SVK_FLAGS && pairing->identical && (names == 64 || !(set >> names))) {
            bits = set;
            set = 0;
        }
        for (; known && set; set &= set - 1) {
            known = add_name(d, from, pairing, svk_trailing_zeros(set), &bits);
        }
        if (!known) {
            return svk_in_row(&d->work, i);
        }
        svk_store_bits(svk_row(rows, i), to->size, bits);
    }
    return true;
}

/* Reads text that need not lie within one block into the decoder's buffer. */
static bool gather_text(svk_decoder *d, uint64_t length, svk_text *text) {
    if (length > svk_memory_left(d->pass)) {
        return svk_over_memory(d->pass->env, d->pass->result);
    }
    bool gathered = svk_get_buffer(&d->in, d->pass->env, &d->text, length);
    *text = (svk_text){d->text.data, d->text.size};
    return gathered;
}

/* Text that runs on into the next block, or that holds a NUL. */
static bool decode_awkward_text(svk_decoder *d, const svk_node *to, char *at, size_t length) {
    svk_text text;
    return svk_admit_text(d->pass, to, length) && gather_text(d, length, &text) &&
           svk_put_text(d->pass, to, at, text);
}

static bool decode_texts(svk_decoder *d, const svk_node *to, const svk_batch *batch) {
    const svk_batch rows = *batch;
    const uint32_t *lengths = d->low->values;
    size_t capacity = to->held.shortcut ? to->held.capacity : 0;
    uint64_t left = 0;
    if (!svk_get_column(&d->in, d->low, rows.count, 4)) {
        return false;
    }
    for (size_t i = 0; i < rows.count; i++) {
        left += lengths[i];
    }
    if ((to->kind == SVK_REF && !svk_charge_long_ids(d, rows.count, left)) ||
        !svk_watch_costs(d, left)) {
        return svk_in_row(&d->work, 0);
    }
    for (size_t i = 0; i < rows.count;) {
        /* One search clears all the text that this block holds. */
        const char *text = d->in.packed;
        size_t clean = (size_t)(d->in.packed_end - text);
        clean = left < clean ? (size_t)left : clean;
        const char *nul = memchr(text, 0, clean);
        const char *end = nul ? nul : text + clean;
        for (; i < rows.count && lengths[i] < capacity && lengths[i] <= (size_t)(end - text);
             text += lengths[i++]) {
            svk_fill_chars(svk_row(rows, i), capacity, (svk_text){text, lengths[i]});
        }
        for (; i < rows.count && lengths[i] <= (size_t)(end - text); text += lengths[i++]) {
            if ((lengths[i] || to->kind != SVK_EXTRAS) &&
                SVK_UNLIKELY(!svk_put_clean_text(d->pass, to, svk_row(rows, i),
                                                 (svk_text){text, lengths[i]}))) {
                return svk_in_row(&d->work, i);
            }
        }
        left -= (uint64_t)(text - d->in.packed);
        d->in.packed = text;
        if (i < rows.count) {
            if (!decode_awkward_text(d, to, svk_row(rows, i), lengths[i])) {
                return svk_in_row(&d->work, i);
            }
            left -= lengths[i++];
        }
    }
    return true;
}

static bool decode_blob(svk_decoder *d, const svk_node *to, char *at) {
    uint64_t size = 0;
    if (!svk_get_varint(&d->in, &size) || !svk_watch_costs(d, size)) {
        return false;
    }
    char *bytes = svk_put_blob(d->pass, to, at, size);
    return bytes && svk_get_bytes(&d->in, bytes, (size_t)size, false);
}

static bool decode_label(svk_decoder *d, svk_text *label) {
    uint64_t size = 0;
    return svk_get_varint(&d->in, &size) && svk_watch_costs(d, size) && gather_text(d, size, label);
}

/* All of an area but its name. */
static bool decode_area(svk_decoder *d, svk_area *area) {
    enum { JSON_AREA, BINARY_AREA, SNAPSHOT_AREA };
    svk_pass *pass = d->pass;
    svk_text type;
    uint64_t form = 0;
    uint64_t size = 0;
    if (!decode_label(d, &type) || !svk_put_area_type(pass, area, type) ||
        !svk_get_varint(&d->in, &form)) {
        return false;
    }
    if (form > (d->trusted ? SNAPSHOT_AREA : BINARY_AREA)) {
        return svk_malformed(&d->in);
    }
    bool binary = form != JSON_AREA;
    area->needs_json = form == SNAPSHOT_AREA;
    return svk_get_varint(&d->in, &size) && svk_watch_costs(d, size) &&
           svk_put_area_bytes(pass, area, binary ? SAVEKIT_BINARY : SAVEKIT_JSON, size) &&
           svk_get_bytes(&d->in, area->bytes, area->size, binary) &&
           (binary || d->trusted || svk_check_area_json(pass, area, false));
}

static bool decode_areas(svk_decoder *d, char *at) {
    uint64_t count = 0;
    if (!svk_get_varint(&d->in, &count)) {
        return false;
    }
    for (; count; count--) {
        svk_text name;
        svk_area *area = decode_label(d, &name) ? svk_put_area(d->pass, at, name) : NULL;
        if (!area) {
            return false;
        }
        if (!decode_area(d, area)) {
            return svk_in_key(d->pass->result, area->name, strlen(area->name));
        }
    }
    return true;
}

bool svk_decode_leaves(svk_decoder *d, const svk_node *from, const svk_node *to,
                       const svk_batch *batch) {
    if (from->names) {
        return decode_names(d, from, to, batch);
    }
    if (svk_is_scalar(from)) {
        return decode_numbers(d, from, to, batch);
    }
    if (from->kind == SVK_TEXT || from->kind == SVK_EXTRAS) {
        return decode_texts(d, to, batch);
    }
    for (size_t i = 0; i < batch->count; i++) {
        char *at = svk_row(*batch, i);
        if (!(from->kind == SVK_BLOB ? decode_blob(d, to, at) : decode_areas(d, at))) {
            return svk_in_row(&d->work, i);
        }
    }
    return true;
}
