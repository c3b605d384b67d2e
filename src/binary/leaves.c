/* Reading columns of scalars, text, blobs and areas. */
#include "binary/costs.h"
#include "state/area_set.h"

SVK_INLINE uint64_t wide_value(const svk_decoder *d, size_t row) {
    return d->low->values[row] | (uint64_t)d->high->values[row] << 32;
}

void svk_keep_tags(const svk_decoder *d, const svk_node *tag, size_t count, uint64_t *tags) {
    for (size_t i = 0; i < count; i++) {
        tags[i] = tag->size == 8 ? wide_value(d, i) : d->low->values[i] & svk_width_mask(tag->size);
    }
}

bool svk_decode_column(svk_decoder *d, const svk_node *from, size_t count) {
    uint32_t *low = d->low->values;
    if (!svk_get_column(&d->in, d->low, count, svk_min(from->size, 4)) ||
        (from->size == 8 && !svk_get_column(&d->in, d->high, count, 4))) {
        return false;
    }
    for (size_t i = 0; from->kind == SVK_INT && from->size == 8 && i < count; i++) {
        uint64_t value = svk_unzigzag64(wide_value(d, i));
        low[i] = (uint32_t)value;
        d->high->values[i] = (uint32_t)(value >> 32);
    }
    if (from->kind == SVK_INT && from->size < 8) {
        for (size_t i = 0; i < count; i++) {
            low[i] = svk_unzigzag32(low[i]);
        }
    }
    return true;
}

/* One number into a member of another type, or of the same if it needs a closer look. */
static bool convert_number(svk_pass *pass, const svk_node *from, uint64_t bits, const svk_node *to,
                           char *at) {
    bool negative = from->kind == SVK_INT && bits >> 63;
    uint64_t magnitude = negative ? 0 - bits : bits;
    if (to->kind != SVK_REAL) {
        return svk_put_whole(pass, to, at, (svk_whole){magnitude, negative, SVK_WHOLE_EXACT});
    }
    if (from->kind != SVK_REAL) {
        bits = svk_real_from_whole(negative, magnitude, to->size);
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
            svk_store_bits(svk_row(rows, i), 8, wide_value(d, i));
        }
        return true;
    }
    for (size_t i = 0; i < rows.count; i++) {
        uint64_t bits = from->size == 8         ? wide_value(d, i)
                        : from->kind == SVK_INT ? svk_sign_extend(d->low->values[i], 4)
                                                : d->low->values[i];
        if (!convert_number(d->pass, from, bits, to, svk_row(rows, i))) {
            return svk_in_row(d->pass, i);
        }
    }
    return true;
}

/* Adds the game's value for the name at this position in the file. */
SVK_INLINE bool add_name(svk_decoder *d, const svk_node *from, const svk_match *match,
                         size_t position, uint64_t *bits) {
    if (SVK_UNLIKELY(position >= from->names->count)) {
        return svk_malformed(&d->in);
    }
    if (SVK_UNLIKELY(!match->known[position])) {
        svk_refuse_name(d->pass, match->to->names, from->names->rows[position].text);
        return false;
    }
    *bits |= match->values[position];
    return true;
}

static bool decode_names(svk_decoder *d, const svk_node *from, const svk_node *to,
                         const svk_batch *batch) {
    const svk_batch rows = *batch;
    const svk_match *match = svk_match_nodes(d->pass, &d->matches, &d->file, from, to, false);
    if (!match || !svk_decode_column(d, from, rows.count)) {
        return false;
    }
    size_t names = from->names->count;
    if (from->kind == SVK_ENUM && match->identical && names && to->size <= 4 &&
        !svk_any_outside(d->low, rows.count, 0, (uint32_t)names - 1)) {
        svk_scatter(batch, d->low, to->size);
        return true;
    }
    for (size_t i = 0; i < rows.count; i++) {
        uint64_t bits = 0;
        uint64_t set = from->kind == SVK_FLAGS ? wide_value(d, i) : 0;
        bool good = from->kind == SVK_FLAGS || add_name(d, from, match, d->low->values[i], &bits);
        if (from->kind == SVK_FLAGS && match->identical && (names == 64 || !(set >> names))) {
            bits = set;
            set = 0;
        }
        for (; good && set; set &= set - 1) {
            good = add_name(d, from, match, svk_trailing_zeros(set), &bits);
        }
        if (!good) {
            return svk_in_row(d->pass, i);
        }
        svk_store_bits(svk_row(rows, i), to->size, bits);
    }
    return true;
}

/* Text that runs on into the next block, or that holds a NUL. */
static bool decode_awkward_text(svk_decoder *d, const svk_node *to, char *at, size_t length) {
    svk_pass *pass = d->pass;
    if (to->capacity && length >= to->capacity && !svk_may_fill_chars(pass, to, length)) {
        return svk_put_outer_text(pass, to, at, (svk_text){"", length});
    }
    if (length > pass->env->limits.memory - pass->memory) {
        svk_over_memory(pass);
        return false;
    }
    return svk_get_buffer(&d->in, pass->env, &d->text, length) &&
           svk_put_text(pass, to, at, (svk_text){d->text.data, length});
}

static bool decode_texts(svk_decoder *d, const svk_node *to, const svk_batch *batch) {
    const svk_batch rows = *batch;
    const uint32_t *lengths = d->low->values;
    size_t capacity = to->capacity;
    uint64_t left = 0;
    if (!svk_get_column(&d->in, d->low, rows.count, 4)) {
        return false;
    }
    for (size_t i = 0; i < rows.count; i++) {
        left += lengths[i];
    }
    if ((to->kind == SVK_REF && !svk_charge_long_ids(d, rows.count, left)) ||
        !svk_watch_costs(d, left)) {
        return svk_in_row(d->pass, 0);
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
                return svk_in_row(d->pass, i);
            }
        }
        left -= (uint64_t)(text - d->in.packed);
        d->in.packed = text;
        if (i < rows.count) {
            if (!decode_awkward_text(d, to, svk_row(rows, i), lengths[i])) {
                return svk_in_row(d->pass, i);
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
    if (!svk_get_varint(&d->in, &size) || !svk_watch_costs(d, size)) {
        return false;
    }
    if (size > d->pass->env->limits.memory - d->pass->memory) {
        svk_over_memory(d->pass);
        return false;
    }
    bool good = svk_get_buffer(&d->in, d->pass->env, &d->text, size);
    *label = (svk_text){d->text.data, d->text.size};
    return good;
}

static bool decode_area(svk_decoder *d, char *at) {
    svk_pass *pass = d->pass;
    svk_text label;
    uint64_t binary = 0;
    uint64_t size = 0;
    svk_area *area = decode_label(d, &label) ? svk_put_area(pass, at, label) : NULL;
    if (!area) {
        return false;
    }
    bool good = decode_label(d, &label) && svk_put_area_type(pass, area, label) &&
                svk_get_varint(&d->in, &binary) &&
                (binary <= 1U + d->trusted || svk_malformed(&d->in)) &&
                svk_get_varint(&d->in, &size) && svk_watch_costs(d, size) &&
                svk_put_area_bytes(pass, area, binary ? SAVEKIT_BINARY : SAVEKIT_JSON, size) &&
                svk_get_bytes(&d->in, area->bytes, area->size, binary) &&
                /* It may be copied into a JSON save as it stands. */
                (binary || d->trusted ||
                 pass->bridge->check(pass, NULL, (svk_text){area->bytes, area->size}));
    area->draft = binary == 2;
    return good || svk_in_key(pass->result, area->name, strlen(area->name));
}

static bool decode_areas(svk_decoder *d, char *at) {
    uint64_t count = 0;
    bool good = svk_get_varint(&d->in, &count);
    for (; good && count; count--) {
        good = decode_area(d, at);
    }
    return good;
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
            return svk_in_row(d->pass, i);
        }
    }
    return true;
}
