#include "binary/reader.h"

#include "binary/costs.h"
#include "binary/description.h"
#include "binary/forecast.h"
#include "state/ids.h"
#include "state/lifetime.h"

bool svk_decoder_open(svk_decoder *decoder, svk_pass *pass, svk_block_source *source) {
    uint64_t size = 0;
    *decoder = (svk_decoder){.pass = pass, .trusted_cost = UINT64_MAX};
    decoder->own_budget = svk_budget_for(pass->env, source->file_size);
    decoder->budget = pass->budget ? pass->budget : &decoder->own_budget;
    svk_inflow_start(&decoder->in, source, pass->result);
    decoder->low = svk_allocate(pass->env, 2 * sizeof *decoder->low);
    if (!decoder->low) {
        return svk_no_memory(pass->result);
    }
    decoder->high = decoder->low + 1;
    return svk_get_varint(&decoder->in, &size) &&
           (size <= SVK_DESCRIPTION_MAX || svk_malformed(&decoder->in)) &&
           svk_spend_on_opening(decoder, size) &&
           svk_get_buffer(&decoder->in, pass->env, &decoder->text, size) &&
           svk_read_description(&decoder->file, pass->env,
                                (svk_text){decoder->text.data, decoder->text.size}, pass->result);
}

void svk_decoder_close(svk_decoder *decoder) {
    const svk_env *env = decoder->pass->env;
    svk_spend_on_memory(decoder);
    svk_levels_free(env, &decoder->spare);
    svk_arena_free(env, &decoder->matches.arena);
    svk_buffer_free(env, &decoder->text);
    svk_free(env, decoder->low);
    svk_plan_free(&decoder->file);
}

/* ---- Values that the game's plan cannot take directly ---- */

bool svk_decode_foreign(svk_decoder *d, const svk_node *from, size_t count, svk_batch *values) {
    svk_pass *pass = d->pass;
    uint64_t own_memory = pass->memory;
    *values = svk_spaced(NULL, from->size, 0);
    /* Dropping the values does not give this back, so it bounds the time as well as the memory. */
    pass->memory = d->foreign_memory;
    bool good = svk_charge(pass, count, from->size);
    if (good) {
        values->base = svk_allocate_zeroed(pass->env, count, from->size);
        values->count = values->base ? count : 0;
        good = values->base ? svk_decode(d, from, from, values) : svk_no_memory(pass->result);
    }
    d->foreign_memory = pass->memory;
    pass->memory = own_memory;
    return good;
}

void svk_decoder_drop(svk_decoder *d, const svk_node *from, const svk_batch *values) {
    for (size_t i = 0; (from->holds & SVK_HOLDS_MEMORY) && i < values->count; i++) {
        svk_discard(d->pass, from, svk_row(*values, i));
    }
    svk_free(d->pass->env, values->base);
}

/* `list` is given if these are its records, and need migrating. */
static bool decode_bridged(svk_decoder *d, const svk_node *from, const svk_node *to,
                           const svk_batch *batch, const svk_node *list) {
    svk_pass *pass = d->pass;
    svk_batch saved;
    uint64_t memory_before = d->foreign_memory;
    if (d->budget->allowed < UINT64_MAX && !svk_look_ahead(d)) {
        return false;
    }
    bool good = svk_decode_foreign(d, from, batch->count, &saved);
    for (size_t i = 0; good && i < batch->count; i++) {
        svk_text text;
        good = (pass->bridge->spell(pass, from, svk_row(saved, i), &text) &&
                svk_spend(d, text.length) &&
                pass->bridge->read(pass, to, svk_row(*batch, i), text, list)) ||
               svk_in_row(pass, i);
    }
    svk_decoder_drop(d, from, &saved);
    return good && (svk_give_back_memory(d, to, memory_before) || svk_in_row(pass, 0));
}

bool svk_decode_counts(svk_decoder *d, const svk_node *from, size_t count, svk_lanes *counts) {
    size_t fixed = svk_fixed_length(from);
    for (size_t i = 0; fixed && i < count; i++) {
        counts->values[i] = (uint32_t)fixed;
    }
    if (!fixed && !svk_get_column(&d->in, counts, count, 4)) {
        return false;
    }
    if (svk_any_outside(counts, count, 0, d->pass->env->limits.count)) {
        svk_node unbounded = {.kind = SVK_SEQUENCE};
        svk_refuse_count(d->pass, &unbounded, UINT64_MAX);
        return false;
    }
    return true;
}

/* ---- Records ---- */

static bool check_extras(svk_decoder *d, const svk_node *record, const svk_batch *extras) {
    for (size_t i = 0; i < extras->count; i++) {
        const char *text = svk_load_pointer(svk_row(*extras, i));
        if (text && !d->pass->bridge->check(d->pass, record, svk_text_of(text))) {
            return svk_in_row(d->pass, i);
        }
    }
    return true;
}

static bool decode_field(svk_decoder *d, const svk_field *saved, const svk_node *to, size_t target,
                         const svk_batch *rows) {
    svk_pass *pass = d->pass;
    if (target == SVK_UNKNOWN) {
        svk_refuse_key(pass, to, saved->key);
        return false;
    }
    if (target == SVK_DROPPED) {
        return svk_skip_values(d, saved->node, rows->count) || svk_in_field(pass, saved);
    }
    const svk_field *field = &to->fields[target];
    svk_batch values = svk_shifted(*rows, field->offset);
    return (svk_decode(d, saved->node, field->node, &values) &&
            (target != to->extras || saved == field || check_extras(d, to, &values))) ||
           svk_in_field(pass, field);
}

static bool fill_lacking_fields(svk_decoder *d, const svk_node *from, const svk_match *match,
                                const svk_batch *batch, const svk_level *level) {
    const svk_node *to = match->to;
    for (size_t field = 0; field < to->field_count; field++) {
        size_t source = match->sources[field];
        for (size_t i = 0; match->lacking[field] && i < batch->count; i++) {
            char *at = svk_row(*batch, i);
            bool had = source != SVK_NONE && level &&
                       svk_exists_under(&from->fields[source], level->tags[i]);
            if (!had && svk_exists_under(&to->fields[field], svk_tag_of(to, at)) &&
                !svk_fill_field(d->pass, to, field, at)) {
                return svk_in_row(d->pass, i);
            }
        }
    }
    return true;
}

static bool decode_fields(svk_decoder *d, const svk_node *from, const svk_match *match,
                          const svk_batch *batch, svk_level *level) {
    svk_pass *pass = d->pass;
    bool summary = svk_reads_summary(pass, from, match);
    const svk_field *selected = NULL;
    svk_batch variant = {0};
    if (level) {
        memset(level->tags, 0, batch->count * sizeof *level->tags);
    }
    for (size_t i = 0; i < (summary ? match->summary_end : from->field_count); i++) {
        const svk_field *saved = &from->fields[i];
        size_t target = svk_target_of(pass, match, i, summary);
        const svk_field *wanted = target < SVK_DROPPED ? &match->to->fields[target] : NULL;
        uint64_t cost = svk_field_cost(saved, wanted, batch->count);
        bool varies = level && saved->when_count;
        if (cost && !(svk_spend(d, cost) && svk_watch_costs(d, 0))) {
            return svk_in_row(pass, 0);
        }
        if (varies) {
            svk_select_variant(level, batch, saved, selected, &variant);
            selected = saved;
        }
        if ((!varies || variant.count) &&
            !decode_field(d, saved, match->to, target, varies ? &variant : batch)) {
            return svk_in_row(pass, varies ? level->numbers.values[pass->row] : pass->row);
        }
        if (level && i == from->tag) {
            svk_keep_tags(d, saved->node, batch->count, level->tags);
        }
    }
    return fill_lacking_fields(d, from, match, batch, level);
}

static bool decode_matched(svk_decoder *d, const svk_node *from, const svk_match *match,
                           const svk_batch *batch) {
    svk_level *level = NULL;
    if (!svk_enter(d->pass) || !svk_level_take_for_tags(d->pass, &d->spare, from, &level)) {
        return false;
    }
    bool good = decode_fields(d, from, match, batch, level);
    svk_level_return(&d->spare, level);
    d->pass->depth--;
    return good;
}

/* ---- Sequences ---- */

static bool decode_spread(svk_decoder *d, const svk_node *from, const svk_node *to,
                          const svk_batch *batch) {
    for (size_t i = 0; i < from->capacity; i++) {
        svk_batch values = svk_shifted(*batch, i * to->stride + to->shift);
        if (!svk_decode(d, from->element, to->element, &values)) {
            return svk_in_index(d->pass->result, i);
        }
    }
    return true;
}

static bool admit_counts(svk_pass *pass, svk_cursor *cursor) {
    const svk_node *list = cursor->list;
    const svk_batch lists = *cursor->lists;
    const svk_lanes *counts = &cursor->level->numbers;
    size_t filled = 0;
    for (size_t i = 0; i < lists.count; i++) {
        cursor->left += counts->values[i];
        filled += counts->values[i] != 0;
    }
    if (!svk_any_outside(counts, lists.count, 0, (uint32_t)svk_most_elements(pass->env, list)) &&
        !svk_fixed_length(list) &&
        (list->storage == SVK_BOUNDED || svk_try_charge_lists(pass, list, cursor->left, filled))) {
        return true;
    }
    for (size_t i = 0; i < lists.count; i++) {
        size_t count = counts->values[i];
        if (SVK_UNLIKELY(!svk_admit_count(pass, list, count) ||
                         (list->storage == SVK_FIXED &&
                          !svk_pad_array(pass, list, svk_row(lists, i), count)))) {
            return svk_in_row(pass, i);
        }
    }
    return true;
}

static bool decode_elements(svk_decoder *d, const svk_node *from, svk_cursor *cursor,
                            const svk_route *route) {
    const svk_match *match = route->match;
    bool migrating = route->migrates;
    svk_pass *pass = d->pass;
    const svk_node *to = cursor->list;
    const svk_node *element = to->element;
    bool overwritten = !migrating && element->size == to->stride &&
                       (match ? match->overwrites
                              : svk_is_number(element) && svk_is_direct(from->element, element));
    if (!svk_decode_counts(d, from, cursor->lists->count, &cursor->level->numbers) ||
        !admit_counts(pass, cursor)) {
        return false;
    }
    while (cursor->left) {
        svk_batch elements;
        if (!svk_watch_costs(d, 0) ||
            !svk_cursor_make(pass, cursor, !overwritten || to->is_map, &elements)) {
            return false;
        }
        if (!(migrating ? decode_bridged(d, from->element, element, &elements, to)
              : match   ? decode_matched(d, from->element, match, &elements)
                        : svk_decode(d, from->element, element, &elements))) {
            svk_cursor_blame(pass, cursor);
            return false;
        }
    }
    for (size_t i = 0; to->is_map && from != to && i < cursor->lists->count; i++) {
        if (!svk_check_map(pass, to, svk_row(*cursor->lists, i), cursor->level->numbers.values[i],
                           SAVEKIT_DAMAGED)) {
            return svk_in_row(pass, i);
        }
    }
    return true;
}

static bool decode_sequences(svk_decoder *d, const svk_node *from, const svk_node *to,
                             const svk_route *route, const svk_batch *batch) {
    svk_pass *pass = d->pass;
    svk_cursor cursor = {.list = to, .lists = batch, .level = svk_level_take(pass, &d->spare)};
    bool good = cursor.level && svk_enter(pass) &&
                (from->spread ? decode_spread(d, from, to, batch)
                              : decode_elements(d, from, &cursor, route));
    svk_level_return(&d->spare, cursor.level);
    pass->depth--;
    return good;
}

/* ---- Optionals, references and proxies ---- */

/* A value that has become optional is present in every row. */
static bool decode_optionals(svk_decoder *d, const svk_node *from, const svk_node *to,
                             const svk_batch *batch, svk_level *level) {
    const svk_batch rows = *batch;
    bool marked = from->kind == SVK_OPTIONAL;
    svk_batch present = {level->rows, NULL, 0, 0, 0};
    if (marked && !svk_get_column(&d->in, d->low, rows.count, 1)) {
        return false;
    }
    if (marked && svk_any_outside(d->low, rows.count, 0, 1)) {
        return svk_malformed(&d->in);
    }
    for (size_t i = 0; i < rows.count; i++) {
        level->numbers.values[present.count] = (uint32_t)i;
        present.count += !marked || d->low->values[i];
    }
    for (size_t i = 0; i < present.count; i++) {
        char *at = svk_row(rows, level->numbers.values[i]);
        level->rows[i] = to->storage == SVK_NULLABLE ? at : svk_put_optional(d->pass, to, at);
        if (!level->rows[i]) {
            return svk_in_row(d->pass, level->numbers.values[i]);
        }
    }
    return !present.count || svk_decode(d, marked ? from->element : from, to->element, &present) ||
           svk_in_row(d->pass, level->numbers.values[d->pass->row]);
}

static bool decode_references(svk_decoder *d, const svk_node *from, const svk_node *to,
                              const svk_batch *batch, svk_level *level) {
    const svk_node *id = svk_saved_as(to);
    if (id->kind == SVK_TEXT) {
        return svk_decode_leaves(d, from, to, batch);
    }
    for (size_t i = 0; i < batch->count; i++) {
        level->rows[i] = svk_pend_number(d->pass, svk_row(*batch, i));
        if (!level->rows[i]) {
            return false;
        }
    }
    svk_batch ids = {level->rows, NULL, 0, 0, batch->count};
    return svk_decode_leaves(d, from, id, &ids);
}

static bool decode_proxied(svk_decoder *d, const svk_node *from, const svk_node *proxy,
                           const svk_batch *batch) {
    svk_pass *pass = d->pass;
    svk_arena mark = pass->scratch;
    char *stand_ins = svk_make_stand_ins(pass, proxy, batch->count);
    if (!stand_ins) {
        return false;
    }
    svk_batch values =
        svk_shifted(svk_spaced(stand_ins, proxy->stride, batch->count), proxy->shift);
    bool good = svk_decode(d, from, proxy->element, &values);
    for (size_t i = 0; i < batch->count; i++) {
        good = good &&
               (svk_proxy_load(pass, proxy, svk_row(*batch, i), stand_ins + i * proxy->stride) ||
                svk_in_row(pass, i));
        svk_discard(pass, proxy->element, svk_row(values, i));
    }
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    return good;
}

bool svk_decode(svk_decoder *d, const svk_node *from, const svk_node *to, const svk_batch *batch) {
    svk_route route = {0};
    if (to->kind == SVK_PROXY) {
        return decode_proxied(d, from, to, batch);
    }
    if (to->kind != SVK_OPTIONAL &&
        !svk_find_route(d->pass, &d->matches, &d->file, from, to, &route)) {
        return false;
    }
    if (route.converts) {
        return decode_bridged(d, from, to, batch, NULL);
    }
    if (to->kind == SVK_OPTIONAL || to->kind == SVK_REF) {
        svk_level *level = svk_level_take(d->pass, &d->spare);
        bool good = level && (to->kind == SVK_REF ? decode_references(d, from, to, batch, level)
                                                  : decode_optionals(d, from, to, batch, level));
        svk_level_return(&d->spare, level);
        return good;
    }
    return to->kind == SVK_RECORD     ? decode_matched(d, from, route.match, batch)
           : to->kind == SVK_SEQUENCE ? decode_sequences(d, from, to, &route, batch)
                                      : svk_decode_leaves(d, from, to, batch);
}

bool svk_decode_root(svk_decoder *d, const svk_source *file, char *root) {
    /* Few real saves grow more than this, and filling this much takes little time. */
    enum { USUAL_GROWTH = 16, SMALL_COST = 32 << 20 };
    svk_pass *pass = d->pass;
    svk_batch batch = svk_spaced(root, 0, 1);
    d->unforeseen = file;
    d->trusted_cost = SMALL_COST + file->size * USUAL_GROWTH;
    if (svk_decode(d, d->file.root, pass->plan->root, &batch)) {
        return pass->summary || svk_inflow_finish(&d->in);
    }
    if (d->refused_path) {
        memcpy(pass->result->path, d->refused_path, strlen(d->refused_path) + 1);
    }
    return false;
}
