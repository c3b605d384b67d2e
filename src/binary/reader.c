#include "binary/reader.h"

#include "binary/forecast.h"

#include "migrate/typed.h"
#include "state/defaults.h"
#include "state/extras.h"
#include "state/get.h"
#include "state/kept.h"
#include "state/omitted.h"
#include "state/proxies.h"
#include "state/put.h"
#include "state/refusals.h"
#include "state/release.h"

/* ---- Values that the game's plan cannot take directly ---- */

bool svk_decode_foreign(svk_decoder *d, const svk_node *from, size_t count, svk_batch *values) {
    svk_pass *pass = d->pass;
    *values = svk_spaced(NULL, from->size, 0);
    /* Dropping the values does not give this back, so it bounds the time as well as the memory. */
    if (!svk_charge_foreign(d, (uint64_t)count * from->size)) {
        return false;
    }
    values->base = svk_allocate_zeroed(pass->env, count, from->size);
    if (!values->base) {
        return svk_no_memory(pass->result);
    }
    values->count = count;
    return svk_decode_as_saved(d, from, values);
}

bool svk_decode_as_saved(svk_decoder *d, const svk_node *from, const svk_batch *values) {
    uint64_t own_memory = d->pass->memory;
    const svk_env *heap_env = d->pass->heap.env;
    d->pass->memory = d->foreign_memory;
    d->pass->heap.env = d->pass->env; /* None of it goes into the state. */
    bool decoded = svk_decode(d, from, from, values);
    d->foreign_memory = d->pass->memory;
    d->pass->memory = own_memory;
    d->pass->heap.env = heap_env;
    return decoded;
}

void svk_decoder_drop(svk_decoder *d, const svk_node *from, const svk_batch *values) {
    const svk_env *heap_env = d->pass->heap.env;
    d->pass->heap.env = d->pass->env;
    for (size_t i = 0; (from->holds & SVK_HOLDS_MEMORY) && i < values->count; i++) {
        svk_discard(d->pass, from, svk_row(*values, i));
    }
    d->pass->heap.env = heap_env;
    svk_free(d->pass->env, values->base);
}

static bool convert_rows(svk_decoder *d, const svk_node *from, const svk_batch *saved,
                         const svk_node *to, const svk_batch *batch) {
    svk_pass *pass = d->pass;
    /* With a first block in it, the arena is rewound without being freed. */
    if (!svk_arena_bytes(pass->env, &d->values, 0)) {
        return svk_no_memory(pass->result);
    }
    svk_arena mark = d->values;
    for (size_t i = 0; i < batch->count; i++) {
        svk_value value;
        char *at = svk_row(*batch, i);
        bool put = svk_get_value(pass, from, svk_row(*saved, i), &d->values, &value) &&
                   svk_put_value(pass, to, at, &value);
        svk_arena_rewind(pass->env, &d->values, mark);
        if (!put) {
            return svk_in_row(&d->work, i);
        }
    }
    return true;
}

static bool decode_converted(svk_decoder *d, const svk_node *from, const svk_node *to,
                             const svk_batch *batch) {
    if (!svk_look_ahead(d)) {
        return false;
    }
    svk_batch saved;
    uint64_t memory_before = d->foreign_memory;
    bool converted = svk_decode_foreign(d, from, batch->count, &saved) &&
                     convert_rows(d, from, &saved, to, batch);
    svk_decoder_drop(d, from, &saved);
    d->foreign_memory = memory_before; /* The forecast has counted it as work. */
    return converted;
}

/* ---- Records ---- */

/* A batch of records, and what their fields need. */
typedef struct record_batch {
    const svk_node *from;
    const svk_pairing *pairing;
    const svk_batch *rows;
    svk_level *level; /* Has the rows' tags, as the file has them; NULL if there is no tag. */
} record_batch;

/* Fails, unless it is what a list keeps and no row has any, as JSON would then lack the key. */
static SVK_COLD bool decode_unknown_field(svk_decoder *d, const svk_field *saved,
                                          const svk_node *to, size_t count) {
    bool is_kept = svk_is_kept_key(saved->key) && saved->node->kind == SVK_OPTIONAL;
    if (is_kept && !svk_get_column(&d->in, d->low, count, 1)) {
        return false;
    }
    if (is_kept && !svk_any_outside(d->low, count, 0, 0)) {
        return true;
    }
    if (!is_kept || svk_meet_kept(d->pass)) {
        svk_refuse_key(d->pass, to, saved->key);
    }
    return svk_in_row(&d->work, 0);
}

static bool decode_field(svk_decoder *d, const svk_field *saved, const svk_node *to, size_t target,
                         const svk_batch *rows) {
    svk_pass *pass = d->pass;
    if (target == SVK_UNKNOWN) {
        return decode_unknown_field(d, saved, to, rows->count);
    }
    if (target == SVK_DROPPED) {
        if (!svk_skip_values(d, saved->node, rows->count)) {
            return svk_in_field(pass, saved);
        }
        return true;
    }
    const svk_field *field = &to->fields[target];
    svk_level *level = NULL;
    svk_batch values;
    bool decoded = svk_batch_of_field(&d->work, to, field, rows, true, &level, &values) &&
                   svk_decode(d, saved->node, field->node, &values);
    svk_level_return(&d->work, level);
    if (!decoded) {
        return svk_in_field(pass, field);
    }
    return true;
}

static bool row_has_field(const record_batch *records, size_t row, size_t field) {
    size_t source = records->pairing->sources[field];
    return source != SVK_NONE &&
           (!records->level ||
            svk_exists_under(&records->from->fields[source], records->level->tags[row]));
}

static bool fill_lacking_fields(svk_decoder *d, const record_batch *records) {
    const svk_node *to = records->pairing->to;
    for (size_t field = 0; field < to->field_count; field++) {
        for (size_t i = 0; records->pairing->lacking[field] && i < records->rows->count; i++) {
            char *at = svk_row(*records->rows, i);
            if (!row_has_field(records, i, field) &&
                svk_exists_under(&to->fields[field], svk_tag_of(to, at)) &&
                !svk_fill_field(d->pass, to, field, at)) {
                return svk_in_row(&d->work, i);
            }
        }
    }
    return true;
}

/* Checks the extras that a record has loaded. If the game has come to know some of their keys, they
 * are all loaded anew as members, as they would be from JSON. */
static bool settle_extras(svk_pass *pass, svk_members *members) {
    const svk_node *record = members->record;
    const svk_field *field = &record->fields[record->extras];
    svk_text text = svk_text_at(field->node, members->at + field->offset);
    svk_value extras;
    if (!text.data) {
        return true;
    }
    if (!svk_parse_extras(pass, text, &pass->scratch, &extras)) {
        return svk_in_field(pass, field);
    }
    for (size_t i = 0; i < extras.count; i++) {
        if (svk_knows_key(pass->env, record, svk_key_at(&extras, i))) {
            svk_discard(pass, field->node, members->at + field->offset);
            pass->memory -= text.length + 1 + SVK_BLOCK_OVERHEAD;
            return svk_put_members(pass, members, &extras);
        }
    }
    if (!svk_check_extra_keys(pass, record, &extras)) {
        return svk_in_field(pass, field);
    }
    return true;
}

static bool finish_row_with_extras(svk_pass *pass, const record_batch *records, size_t row) {
    const svk_node *to = records->pairing->to;
    svk_arena mark = pass->scratch;
    svk_members members;
    bool opened = svk_members_open(pass, &members, to, svk_row(*records->rows, row),
                                   records->pairing->as_entry);
    for (size_t field = 0; opened && field < to->field_count; field++) {
        if (row_has_field(records, row, field)) {
            svk_mark_come(&members, field);
        }
    }
    bool finished = opened && settle_extras(pass, &members) && svk_finish_members(pass, &members);
    svk_members_close(pass, &members);
    svk_arena_rewind(pass->env, &pass->scratch, mark);
    return finished;
}

static bool finish_records(svk_decoder *d, const record_batch *records) {
    if (records->from->extras == SVK_NONE || records->from == records->pairing->to) {
        return fill_lacking_fields(d, records);
    }
    for (size_t i = 0; i < records->rows->count; i++) {
        if (!finish_row_with_extras(d->pass, records, i)) {
            return svk_in_row(&d->work, i);
        }
    }
    return true;
}

static bool decode_fields(svk_decoder *d, const record_batch *records) {
    const svk_node *from = records->from;
    const svk_pairing *pairing = records->pairing;
    svk_level *level = records->level;
    bool summary = svk_reads_summary(d->pass, from, pairing);
    const svk_field *selected = NULL;
    svk_batch variant = {0};
    if (level) {
        memset(level->tags, 0, records->rows->count * sizeof *level->tags);
    }
    for (size_t i = 0; i < (summary ? pairing->summary_end : from->field_count); i++) {
        const svk_field *saved = &from->fields[i];
        size_t target = svk_target_of(pairing, i, summary);
        const svk_field *wanted = target < SVK_DROPPED ? &pairing->to->fields[target] : NULL;
        uint64_t cost = svk_field_cost(saved, wanted, records->rows->count);
        bool varies = level && saved->when_count;
        if (cost && !(svk_spend(d, cost) && svk_watch_costs(d, 0))) {
            return svk_in_row(&d->work, 0);
        }
        if (varies) {
            svk_select_variant(level, records->rows, saved, selected, &variant);
            selected = saved;
        }
        if ((!varies || variant.count) &&
            !decode_field(d, saved, pairing->to, target, varies ? &variant : records->rows)) {
            if (varies) {
                return svk_in_listed_row(&d->work, level);
            }
            return false;
        }
        if (level && i == from->tag) {
            svk_keep_tags(d, saved->node, records->rows->count, level->tags);
        }
    }
    return finish_records(d, records);
}

static bool decode_records(svk_decoder *d, const svk_node *from, const svk_pairing *pairing,
                           const svk_batch *batch) {
    record_batch records = {from, pairing, batch, NULL};
    if (!svk_enter(d->pass) || !svk_level_take_for_tags(&d->work, from, &records.level)) {
        return false;
    }
    bool decoded = decode_fields(d, &records);
    svk_level_return(&d->work, records.level);
    svk_leave(d->pass);
    return decoded;
}

/* ---- Sequences ---- */

static bool decode_short_arrays(svk_decoder *d, const svk_node *from, const svk_node *to,
                                const svk_batch *batch) {
    for (size_t i = 0; i < from->length; i++) {
        svk_batch values = svk_shifted(*batch, i * to->held.stride + to->held.shift);
        if (!svk_decode(d, from->element, to->element, &values)) {
            return svk_in_index(d->pass->result, i);
        }
    }
    return true;
}

static bool admit_counts(svk_decoder *d, svk_cursor *cursor) {
    svk_pass *pass = d->pass;
    const svk_node *list = cursor->list;
    const svk_batch lists = *cursor->lists;
    const svk_lanes *counts = &cursor->level->numbers;
    size_t filled = 0;
    for (size_t i = 0; i < lists.count; i++) {
        cursor->left += counts->values[i];
        filled += counts->values[i] != 0;
    }
    if (!svk_any_outside(counts, lists.count, 0, (uint32_t)svk_most_elements(pass->env, list)) &&
        !list->length && svk_try_charge_lists(pass, list, cursor->left, filled)) {
        return true;
    }
    for (size_t i = 0; i < lists.count; i++) {
        size_t count = counts->values[i];
        if (SVK_UNLIKELY(!svk_admit_count(pass, list, count) ||
                         !svk_pad_array(pass, list, svk_row(lists, i), count))) {
            return svk_in_row(&d->work, i);
        }
    }
    return true;
}

/* Whether a load writes every byte of the elements, which then need no zeroing. */
static bool overwrites_elements(const svk_node *from, const svk_node *to, const svk_route *route) {
    const svk_node *element = to->element;
    if (to->is_map || element->size != to->held.stride) {
        return false;
    }
    return route->pairing ? route->pairing->overwrites
                          : svk_is_number(element) && svk_is_direct(from->element, element);
}

static bool decode_elements(svk_decoder *d, const svk_node *from, svk_cursor *cursor,
                            const svk_route *route) {
    const svk_node *to = cursor->list;
    const svk_lanes *counts = &cursor->level->numbers;
    bool zero = !overwrites_elements(from, to, route);
    if (!svk_decode_counts(d, from, cursor->lists->count, &cursor->level->numbers) ||
        !admit_counts(d, cursor)) {
        return false;
    }
    while (cursor->left) {
        svk_batch elements;
        if (!svk_watch_costs(d, 0) || !svk_cursor_make(&d->work, cursor, zero, &elements)) {
            return false;
        }
        bool decoded = route->pairing ? decode_records(d, from->element, route->pairing, &elements)
                                      : svk_decode(d, from->element, to->element, &elements);
        if (!decoded) {
            return svk_in_cursor(&d->work, cursor);
        }
    }
    for (size_t i = 0; to->is_map && from != to && i < cursor->lists->count; i++) {
        if (!svk_check_map(d->pass, to, svk_row(*cursor->lists, i), counts->values[i],
                           SAVEKIT_DAMAGED)) {
            return svk_in_row(&d->work, i);
        }
    }
    return true;
}

static bool decode_sequences(svk_decoder *d, const svk_node *from, const svk_node *to,
                             const svk_route *route, const svk_batch *batch, svk_level *level) {
    svk_cursor cursor = {.list = to, .lists = batch, .level = level};
    if (!svk_enter(d->pass)) {
        return false;
    }
    bool decoded = from->is_short_array ? decode_short_arrays(d, from, to, batch)
                                        : decode_elements(d, from, &cursor, route);
    svk_leave(d->pass);
    return decoded;
}

/* ---- Optionals, references and proxies ---- */

/* A value that has become optional is present in every row. */
static bool decode_optionals(svk_decoder *d, const svk_node *from, const svk_node *to,
                             const svk_batch *batch, svk_level *level) {
    const svk_batch rows = *batch;
    bool marked = from->kind == SVK_OPTIONAL;
    svk_batch present = svk_listed(level, 0);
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
        level->rows[i] = svk_put_optional(d->pass, to, svk_row(rows, level->numbers.values[i]));
        if (!level->rows[i]) {
            return svk_in_row(&d->work, level->numbers.values[i]);
        }
    }
    if (present.count && !svk_decode(d, marked ? from->element : from, to->element, &present)) {
        return svk_in_listed_row(&d->work, level);
    }
    return true;
}

static bool decode_references(svk_decoder *d, const svk_node *from, const svk_node *to,
                              const svk_batch *batch, svk_level *level) {
    const svk_node *id = svk_id_in_reference(to);
    if (id->kind == SVK_TEXT) {
        return svk_decode_leaves(d, from, to, batch);
    }
    for (size_t i = 0; i < batch->count; i++) {
        level->rows[i] = svk_put_id_room(d->pass, to, svk_row(*batch, i));
        if (!level->rows[i]) {
            return false;
        }
    }
    svk_batch ids = svk_listed(level, batch->count);
    d->pass->missing.in_reference = true;
    bool decoded = svk_decode_leaves(d, from, id, &ids);
    d->pass->missing.in_reference = false;
    return decoded;
}

static bool load_stand_ins(svk_decoder *d, const svk_stand_ins *stand_ins, const svk_batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        if (!svk_proxy_load(d->pass, stand_ins, i, svk_row(*batch, i))) {
            return svk_in_row(&d->work, i);
        }
    }
    return true;
}

static bool decode_proxied(svk_decoder *d, const svk_node *from, const svk_node *proxy,
                           const svk_batch *batch) {
    svk_stand_ins stand_ins;
    if (!svk_begin_stand_ins(d->pass, proxy, batch->count, &stand_ins)) {
        return false;
    }
    svk_batch values = svk_spaced(svk_stand_in(&stand_ins, 0), proxy->held.stride, batch->count);
    bool decoded =
        svk_decode(d, from, proxy->element, &values) && load_stand_ins(d, &stand_ins, batch);
    svk_end_stand_ins(d->pass, &stand_ins, true);
    return decoded;
}

static bool run_typed_steps(svk_decoder *d, svk_typed_batch *typed, const svk_node *upgraded,
                            const svk_batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        if (!svk_run_typed(d->pass, typed, i, upgraded, svk_row(*batch, i))) {
            return svk_in_row(&d->work, i);
        }
    }
    return true;
}

static bool decode_old_structs(svk_decoder *d, const svk_node *from, const svk_node *upgrade,
                               const svk_batch *batch) {
    svk_typed_batch typed;
    if (!svk_begin_typed(d->pass, svk_as_old(upgrade)->step, batch->count, &typed)) {
        return false;
    }
    svk_batch olds = svk_spaced(typed.olds.first, upgrade->element->size, batch->count);
    bool decoded = svk_decode(d, from, upgrade->element, &olds) &&
                   run_typed_steps(d, &typed, upgrade->upgraded, batch);
    svk_end_typed(d->pass, &typed);
    return decoded;
}

bool svk_decode(svk_decoder *d, const svk_node *from, const svk_node *to, const svk_batch *batch) {
    svk_route route = {0};
    SVK_ASSERT(batch->count > 0 && batch->count <= SVK_ROWS);
    if (to->kind == SVK_PROXY) {
        return decode_proxied(d, from, to, batch);
    }
    if (svk_is_typed_upgrade(to)) {
        return decode_old_structs(d, from, to, batch);
    }
    if (to->kind != SVK_OPTIONAL && !svk_find_route(&d->pairings, from, to, &route)) {
        return false;
    }
    if (route.converts) {
        return decode_converted(d, from, to, batch);
    }
    if (to->kind == SVK_RECORD) {
        return decode_records(d, from, route.pairing, batch);
    }
    if (!to->element) {
        return svk_decode_leaves(d, from, to, batch);
    }
    svk_level *level = svk_level_take(&d->work);
    if (!level) {
        return false;
    }
    bool decoded = to->kind == SVK_SEQUENCE ? decode_sequences(d, from, to, &route, batch, level)
                   : to->kind == SVK_REF    ? decode_references(d, from, to, batch, level)
                                            : decode_optionals(d, from, to, batch, level);
    svk_level_return(&d->work, level);
    return decoded;
}

static bool note_omitted_keys(const svk_decoder *d) {
    svk_omitted_cursor cursor = {0, 0};
    svk_text key;
    if (!svk_wants_omitted_keys(d->pass) || !svk_plan_has_ids(&d->file)) {
        return true;
    }
    svk_expect_omitted_keys(d->pass);
    while (svk_next_omitted_key(&d->file, &cursor, &key)) {
        if (!svk_note_omitted_key(d->pass, key)) {
            return false;
        }
    }
    return true;
}

bool svk_decode_root(svk_decoder *d, const svk_source *file, char *root) {
    /* Few real saves grow more than this, and filling this much takes little time. */
    enum { USUAL_GROWTH = 16, SMALL_COST = 32 << 20 };
    svk_pass *pass = d->pass;
    svk_batch batch = svk_spaced(root, 0, 1);
    if (!note_omitted_keys(d)) {
        return false;
    }
    d->unforeseen = file;
    d->trusted_cost = SMALL_COST + file->size * USUAL_GROWTH;
    if (svk_decode(d, d->file.root, svk_root_to_load(pass), &batch)) {
        return pass->mode.summary || svk_inflow_finish(&d->in);
    }
    if (d->refused_path) {
        memcpy(pass->result->path, d->refused_path, strlen(d->refused_path) + 1);
    }
    return false;
}
