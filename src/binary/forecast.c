#include "binary/forecast.h"

#include "migrate/past.h"
#include "state/area_set.h"
#include "value/tree.h"

enum {
    CONVERSION_COST = 32, /* A value that is converted apart from the rest. */
    ALLOCATION_COST = 16, /* A value that is decoded into a block of its own. */
    ESCAPE_COST = 6,
    PUNCTUATION_COST = 4,
    DEEPEST_INDENT = 64,
    ONE_LINE_WEIGHT = 12 /* JSON puts a value with no more scalars on one line. */
};

/* In what follows, `from` is a node of the file's plan, and `to` that of the memory which the
 * values would go to: the game's, or `from` again, or NULL if they are dropped. */
typedef struct forecast {
    svk_decoder *decoder;
    uint64_t *work;      /* The budget's count to add to. */
    bool spelling;       /* The values would be spelled as JSON... */
    int64_t tree_memory; /* ...and take at least this much as a migration tree. */
} forecast;

static bool foresee(forecast *f, const svk_node *from, const svk_node *to, size_t count);

static bool add_work(forecast *f, uint64_t work) {
    return svk_budget_add(f->decoder->budget, f->work, work, f->decoder->pass->result);
}

static bool add_spelling(forecast *f, uint64_t size) {
    return !f->spelling || add_work(f, size);
}

static uint64_t indent_cost(const forecast *f) {
    return 1 + 2 * svk_min(f->decoder->pass->depth, DEEPEST_INDENT);
}

static uint64_t text_cost(svk_text text) {
    uint32_t special = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        special += (unsigned)((byte < ' ') | (byte > '~') | (byte == '"') | (byte == '\\'));
    }
    return text.length + (uint64_t)special * (ESCAPE_COST - 1);
}

/* `quoted` is empty for a key or a name that is long, or that needs escapes. */
static uint64_t word_cost(svk_text word, svk_text quoted) {
    return (quoted.length ? word.length : text_cost(word)) + PUNCTUATION_COST;
}

/* The least that the value takes in a migration tree, without what it holds. */
static int64_t tree_cost(const svk_node *node) {
    if (node->kind == SVK_OPTIONAL || node->kind == SVK_EXTRAS) {
        return 0;
    }
    if (node->kind == SVK_RECORD && !node->is_tuple) {
        return SVK_TREE_OBJECT_COST;
    }
    bool one_block = node->kind == SVK_BOOL || svk_is_number(node);
    return SVK_TREE_VALUE_COST + (one_block ? 0 : SVK_TREE_SECOND_BLOCK_COST);
}

static uint64_t sum_of(const svk_lanes *column, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += column->values[i];
    }
    return sum;
}

static size_t count_nonzero(const svk_lanes *column, size_t count) {
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++) {
        found += column->values[i] != 0;
    }
    return found;
}

/* The bits that the column just read has in use; for integers, in their magnitudes. */
static uint64_t bits_in_use(const svk_decoder *d, const svk_node *node, size_t count) {
    const uint32_t *top = node->size == 8 ? d->high->values : d->low->values;
    uint32_t signed_mask = node->kind == SVK_INT ? UINT32_MAX : 0;
    uint32_t low = 0;
    uint32_t high = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t negative = (0 - (top[i] >> 31)) & signed_mask;
        low |= d->low->values[i] ^ negative;
        high |= top[i] ^ negative;
    }
    return node->size == 8 ? (uint64_t)high << 32 | low : low;
}

/* ---- Values that hold no others ---- */

/* These judge the column that the decoder has just read. */
static uint64_t enums_cost(const svk_decoder *d, const svk_names *names, size_t count) {
    uint64_t cost = 0;
    for (size_t i = 0; i < count; i++) {
        if (d->low->values[i] < names->count) {
            const svk_name *name = &names->rows[d->low->values[i]];
            cost += word_cost(name->text, name->quoted);
        }
    }
    return cost;
}

static uint64_t flags_cost(const svk_decoder *d, const svk_names *names, size_t count) {
    uint64_t cost = count * PUNCTUATION_COST;
    for (size_t i = 0; i < count; i++) {
        uint64_t set = svk_wide_value(d, i);
        for (; set && svk_trailing_zeros(set) < names->count; set &= set - 1) {
            const svk_name *name = &names->rows[svk_trailing_zeros(set)];
            cost += word_cost(name->text, name->quoted);
        }
    }
    return cost;
}

/* Any one number counts as long as the longest that has these bits. */
static uint64_t number_cost(const svk_node *node, uint64_t bits) {
    if (node->kind == SVK_BOOL) {
        return sizeof "false";
    }
    if (node->kind == SVK_REAL) {
        return bits ? 4 * node->size : sizeof "0.0";
    }
    uint64_t cost = node->kind == SVK_INT ? sizeof "-0" : sizeof "0";
    for (; bits >= 10; bits /= 10) {
        cost++;
    }
    return cost;
}

static bool foresee_scalars(forecast *f, const svk_node *from, size_t count) {
    svk_decoder *d = f->decoder;
    if (!svk_decode_column(d, from, count)) {
        return false;
    }
    if (!f->spelling) {
        return true;
    }
    if (from->kind == SVK_ENUM) {
        return add_work(f, enums_cost(d, from->names, count));
    }
    if (from->kind == SVK_FLAGS) {
        return add_work(f, flags_cost(d, from->names, count));
    }
    return add_work(f, count * number_cost(from, bits_in_use(d, from, count)));
}

/* Ends the forecast at a value that its member has no room for, which the load will explain. */
static bool stop_at_misfit(const forecast *f) {
    return svk_invalid(f->decoder->pass, "it does not fit");
}

typedef enum byte_kind { TEXT_BYTES, BLOB_BYTES, RAW_BLOB_BYTES } byte_kind;

static bool foresee_bytes(forecast *f, const svk_node *to, uint64_t size, byte_kind kind) {
    while (size) {
        svk_text piece;
        if (!svk_get_piece(&f->decoder->in, size, kind == RAW_BLOB_BYTES, &piece)) {
            return false;
        }
        uint64_t work = to ? 0 : piece.length;
        if (f->spelling) {
            work = kind == TEXT_BYTES ? text_cost(piece) : piece.length + piece.length / 3;
        }
        if (!add_work(f, work)) {
            return false;
        }
        size -= piece.length;
    }
    return true;
}

static bool foresee_texts(forecast *f, const svk_node *to, size_t count) {
    svk_decoder *d = f->decoder;
    if (!svk_get_column(&d->in, d->low, count, 4)) {
        return false;
    }
    uint64_t size = sum_of(d->low, count);
    if (to && to->held.capacity && size > (uint64_t)count * to->held.capacity) {
        return stop_at_misfit(f);
    }
    if (to && to->kind == SVK_REF) {
        if (!svk_charge_long_ids(d, count, size)) {
            return false;
        }
    } else if (to && !to->held.capacity) {
        size_t blocks = to->kind == SVK_EXTRAS ? count_nonzero(d->low, count) : count;
        if (!svk_charge(d->pass, size + blocks * (sizeof "" + SVK_BLOCK_OVERHEAD), 1)) {
            return false;
        }
    }
    return foresee_bytes(f, to, size, TEXT_BYTES);
}

/* A size, and that many bytes, which would be kept in a block on the heap if `on_heap`. */
static bool foresee_run(forecast *f, const svk_node *to, bool on_heap, byte_kind kind) {
    uint64_t size = 0;
    if (!svk_get_varint(&f->decoder->in, &size)) {
        return false;
    }
    if (to && to->held.capacity && size > to->held.capacity) {
        return stop_at_misfit(f);
    }
    if (on_heap && size && !svk_charge(f->decoder->pass, size, 1)) {
        return false;
    }
    return foresee_bytes(f, to, size, kind);
}

static bool foresee_blobs(forecast *f, const svk_node *to, size_t count) {
    /* Each has a size of its own to read, which is slower than a column. */
    if (!to && !add_work(f, count * ALLOCATION_COST)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!foresee_run(f, to, to && to->held.placement != SVK_IN_PLACE, BLOB_BYTES)) {
            return false;
        }
    }
    return true;
}

/* Its name, its type, its format and its bytes. */
static bool foresee_area(forecast *f, const svk_node *to) {
    uint64_t binary = 0;
    if (to ? !svk_charge(f->decoder->pass, 1, SVK_AREA_COST) : !add_work(f, SVK_VISIT_COST)) {
        return false;
    }
    for (int label = 0; label < 2; label++) {
        if (!foresee_run(f, to, to != NULL, TEXT_BYTES)) {
            return false;
        }
    }
    return svk_get_varint(&f->decoder->in, &binary) &&
           foresee_run(f, to, to != NULL, binary ? RAW_BLOB_BYTES : TEXT_BYTES);
}

static bool foresee_areas(forecast *f, const svk_node *to, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t areas = 0;
        if (!svk_get_varint(&f->decoder->in, &areas)) {
            return false;
        }
        for (; areas; areas--) {
            if (!foresee_area(f, to)) {
                return false;
            }
        }
    }
    return true;
}

/* ---- Values that hold others ---- */

static bool foresee_converted(forecast *f, const svk_node *from, size_t count, bool as_trees) {
    svk_decoder *d = f->decoder;
    f->tree_memory = 0;
    uint64_t own_memory = d->pass->memory;
    d->pass->memory = d->foreign_memory;
    f->spelling = true;
    if (!svk_charge(d->pass, count, from->size) || !foresee(f, from, from, count)) {
        return false;
    }
    if (as_trees && f->tree_memory / (int64_t)count > (int64_t)d->pass->env->limits.memory) {
        return svk_fail(d->pass->result, SAVEKIT_TOO_BIG,
                        "as a tree it needs more than limits.memory");
    }
    f->spelling = false;
    uint64_t freed = d->pass->memory - d->foreign_memory;
    d->pass->memory = own_memory;
    return add_work(f, count * CONVERSION_COST + freed / SVK_MEMORY_BYTES_PER_UNIT);
}

/* A typed step is given its whole struct, even for a summary. */
static bool foresee_old_structs(forecast *f, const svk_node *from, const svk_node *old,
                                size_t count) {
    svk_pass_mode *mode = &f->decoder->pass->mode;
    bool summary = mode->summary;
    mode->summary = false;
    bool done = foresee(f, from, old, count);
    mode->summary = summary;
    return done;
}

static size_t count_variant(const svk_level *level, size_t count, const svk_field *field) {
    size_t found = 0;
    if (field->when_count == 1) { /* so that the compiler uses vectors */
        for (size_t i = 0; i < count; i++) {
            found += level->tags[i] == field->when[0];
        }
        return found;
    }
    for (size_t i = 0; i < count; i++) {
        found += svk_exists_under(field, level->tags[i]);
    }
    return found;
}

/* Spelling a field's key, in each of the `count` records that have it. */
static bool foresee_keys(forecast *f, const svk_node *record, const svk_field *field,
                         size_t count) {
    uint64_t cost = record->weight > ONE_LINE_WEIGHT ? indent_cost(f) : 0;
    if (!record->is_tuple) {
        cost += word_cost(field->key, field->quoted);
    }
    if (field->omit_empty) {
        /* They may all be left out of a tree, so take back what their values will add. */
        f->tree_memory -= (int64_t)count * tree_cost(field->node);
    } else if (!record->is_tuple && field->node->kind != SVK_EXTRAS) {
        f->tree_memory += (int64_t)(count * (field->key.length + SVK_TREE_MEMBER_COST));
    }
    return add_work(f, count * cost);
}

/* `match` is NULL if the records are dropped. `level` is NULL if they have no tag. */
static bool foresee_fields(forecast *f, const svk_node *from, const svk_pairing *pairing,
                           size_t count, svk_level *level) {
    svk_decoder *d = f->decoder;
    bool summary = pairing && svk_reads_summary(d->pass, from, pairing);
    for (size_t i = 0; i < (summary ? pairing->summary_end : from->field_count); i++) {
        const svk_field *saved = &from->fields[i];
        size_t target = pairing ? svk_target_of(pairing, i, summary) : SVK_DROPPED;
        const svk_field *wanted = target < SVK_DROPPED ? &pairing->to->fields[target] : NULL;
        if (!add_work(f, svk_field_cost(saved, wanted, count))) {
            return false;
        }
        size_t rows = level && saved->when_count ? count_variant(level, count, saved) : count;
        int64_t tree_before = f->tree_memory;
        if (rows && f->spelling && !foresee_keys(f, from, saved, rows)) {
            return svk_in_field(d->pass, saved);
        }
        if (rows && !foresee(f, saved->node, wanted ? wanted->node : NULL, rows)) {
            return svk_in_field(d->pass, wanted ? wanted : saved);
        }
        if (pairing && pairing->as_entry && i == 0) {
            /* In a tree, a map's entry is a member that has this for its key. */
            int64_t wrapping = from->is_tuple ? tree_cost(from) : 0;
            f->tree_memory = tree_before + (int64_t)count * (SVK_TREE_MEMBER_COST - wrapping);
        }
        if (level && i == from->tag) {
            svk_keep_tags(d, saved->node, count, level->tags);
        }
    }
    return !pairing || summary || svk_charge(d->pass, count, pairing->defaults_memory);
}

static bool foresee_records(forecast *f, const svk_node *from, const svk_pairing *pairing,
                            size_t count) {
    svk_decoder *d = f->decoder;
    svk_level *level = NULL;
    if (!svk_enter(d->pass) || !svk_level_take_for_tags(&d->work, from, &level)) {
        return false;
    }
    bool done = foresee_fields(f, from, pairing, count, level);
    svk_level_return(&d->work, level);
    svk_leave(d->pass);
    return done;
}

/* What spelling these values costs apart from what they hold, or else what skipping them does. */
static bool foresee_visit(forecast *f, const svk_node *from, const svk_node *to, size_t count) {
    if (!f->spelling) {
        return to || add_work(f, SVK_VISIT_COST + count * (from->size < 8 ? 1 : 2));
    }
    uint64_t cost =
        from->kind == SVK_RECORD || from->is_short_array ? PUNCTUATION_COST : ALLOCATION_COST;
    f->tree_memory += (int64_t)count * tree_cost(from);
    return add_work(f, svk_is_scalar(from) ? 0 : count * cost);
}

static bool foresee_elements(forecast *f, const svk_node *from, const svk_node *to,
                             const svk_route *route, size_t count) {
    svk_decoder *d = f->decoder;
    if (!svk_decode_counts(d, from, count, d->low)) {
        return false;
    }
    if (to && svk_any_outside(d->low, count, 0, (uint32_t)svk_most_elements(d->pass->env, to))) {
        return stop_at_misfit(f);
    }
    uint64_t left = sum_of(d->low, count);
    if (to && !svk_try_charge_lists(d->pass, to, left, count_nonzero(d->low, count))) {
        return svk_over_memory(d->pass->env, d->pass->result);
    }
    if (!svk_is_scalar(from->element) && !add_spelling(f, left * indent_cost(f))) {
        return false;
    }
    while (left) {
        size_t rows = left < SVK_ROWS ? (size_t)left : SVK_ROWS;
        bool done = false;
        if (to && route->pairing) {
            done = foresee_visit(f, from->element, to->element, rows) &&
                   foresee_records(f, from->element, route->pairing, rows);
        } else {
            done = foresee(f, from->element, to ? to->element : NULL, rows);
        }
        if (!done) {
            return false;
        }
        left -= rows;
    }
    return true;
}

static bool foresee_sequences(forecast *f, const svk_node *from, const svk_node *to,
                              const svk_route *route, size_t count) {
    svk_pass *pass = f->decoder->pass;
    if (!svk_enter(pass)) {
        return false;
    }
    for (size_t i = 0; from->is_short_array && i < from->length; i++) {
        if (!foresee(f, from->element, to ? to->element : NULL, count)) {
            return false;
        }
    }
    if (!from->is_short_array && !foresee_elements(f, from, to, route, count)) {
        return false;
    }
    svk_leave(pass);
    return true;
}

/* Either may be the only one that is optional. */
static bool foresee_optionals(forecast *f, const svk_node *from, const svk_node *to, size_t count) {
    svk_decoder *d = f->decoder;
    if (from->kind == SVK_OPTIONAL) {
        if (!svk_get_column(&d->in, d->low, count, 1)) {
            return false;
        }
        count = count_nonzero(d->low, count);
        from = from->element;
    }
    if (to && to->held.placement != SVK_IN_PLACE &&
        !svk_charge(d->pass, count, to->held.stride + SVK_BLOCK_OVERHEAD)) {
        return false;
    }
    return !count || foresee(f, from, to ? to->element : NULL, count);
}

static bool foresee(forecast *f, const svk_node *from, const svk_node *to, size_t count) {
    svk_decoder *d = f->decoder;
    svk_route route = {0};
    if (to && to->adapter && to->adapter->kind == SVK_BOX &&
        !svk_charge(d->pass, count, to->adapter->box.size + SVK_BLOCK_OVERHEAD)) {
        return false;
    }
    if (to && to->kind == SVK_PROXY) {
        to = to->element;
    }
    if (to && svk_is_typed_upgrade(to)) {
        return foresee_old_structs(f, from, to->element, count);
    }
    if (!foresee_visit(f, from, to, count)) {
        return false;
    }
    if (to ? to->kind == SVK_OPTIONAL : from->kind == SVK_OPTIONAL) {
        return foresee_optionals(f, from, to, count);
    }
    if (to && !svk_find_route(&d->pairings, from, to, &route)) {
        return false;
    }
    if (route.converts) {
        return foresee_converted(f, from, count, to->kind == SVK_UPGRADE);
    }
    if (from->kind == SVK_RECORD) {
        return foresee_records(f, from, route.pairing, count);
    }
    if (from->kind == SVK_SEQUENCE) {
        return foresee_sequences(f, from, to, &route, count);
    }
    if (from->kind == SVK_BLOB) {
        return foresee_blobs(f, to, count);
    }
    if (from->kind == SVK_AREAS) {
        return foresee_areas(f, to, count);
    }
    return svk_is_scalar(from) ? foresee_scalars(f, from, count) : foresee_texts(f, to, count);
}

bool svk_skip_values(svk_decoder *decoder, const svk_node *from, size_t count) {
    forecast f = {.decoder = decoder, .work = &decoder->budget->spent};
    if (!foresee(&f, from, NULL, count)) {
        return svk_in_row(&decoder->work, 0);
    }
    return true;
}

static void foresee_file(svk_decoder *decoder, svk_destination destination) {
    svk_pass *pass = decoder->pass;
    const svk_node *root = decoder->file.root;
    forecast f = {.decoder = decoder, .work = &decoder->budget->foreseen};
    f.spelling = destination == SVK_FOR_JSON;
    if (destination != SVK_FOR_STATE) {
        pass->plan = &decoder->file;
        pass->old_root = NULL;
    }
    (void)foresee(&f, root, svk_root_to_load(pass), 1);
    pass->memory = decoder->foreign_memory = 0; /* None was really filled. */
}

bool svk_forecast_blocks(const svk_pass *like, svk_block_source *blocks,
                         svk_destination destination, svk_budget *budget, savekit_result *result) {
    savekit_result reason = {0};
    svk_pass pass;
    svk_pass_start(&pass, like->env, like->plan, &reason);
    pass.budget = budget;
    pass.mode = like->mode;
    pass.old_root = like->old_root;
    svk_decoder decoder;
    if (svk_decoder_open(&decoder, &pass, blocks)) {
        foresee_file(&decoder, destination);
    }
    svk_decoder_close(&decoder);
    if (reason.status < SAVEKIT_TOO_BIG) {
        return true;
    }
    svk_set_failure(result, reason.status, "%s", reason.message);
    memcpy(result->path, reason.path, sizeof result->path);
    return false;
}

bool svk_forecast(const svk_pass *like, const svk_source *file, svk_destination destination,
                  svk_budget *budget, savekit_result *result) {
    svk_block_reader reader;
    svk_header header;
    bool affordable = svk_block_reader_open(&reader, like->env, file, &header, result) &&
                      svk_forecast_blocks(like, &reader.blocks, destination, budget, result);
    svk_block_reader_close(&reader);
    return affordable;
}

bool svk_look_ahead(svk_decoder *d) {
    const svk_source *file = d->unforeseen;
    d->unforeseen = NULL;
    d->trusted_cost = UINT64_MAX;
    if (!file || svk_forecast(d->pass, file, SVK_FOR_STATE, d->budget, d->pass->result)) {
        return true;
    }
    /* The fault need not lie where the load has got to. */
    d->refused_path = svk_arena_text(d->pass->env, &d->pairings.arena, d->pass->result->path,
                                     strlen(d->pass->result->path));
    return svk_in_row(&d->work, 0);
}
