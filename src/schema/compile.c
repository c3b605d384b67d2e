/* From a game's tables to a plan's nodes. Each function gives NULL, with the reason in the result,
 * on failure. */
#include "schema/compiler.h"

static svk_node *compile_row(svk_compiler *c, svk_site site, const savekit_type *wrapper,
                             bool bare);

svk_node *svk_add_node(svk_compiler *c, svk_kind kind, size_t size, const char *name) {
    svk_node *node = svk_plan_add(c->plan, kind);
    if (!node) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    node->size = size;
    node->type_name = name;
    return node;
}

svk_node *svk_refuse_row(svk_compiler *c, svk_site site, const char *fault) {
    (void)svk_bad_row(c, site, fault);
    return NULL;
}

const savekit_type *svk_type_of_row(svk_compiler *c, svk_site site) {
    const savekit_type *type = site.row->get_type ? site.row->get_type() : site.row->type;
    if (!type || !type->name || !type->size || (type->count && !type->rows)) {
        (void)svk_bad_row(c, site, "its type is missing, or is not of the element's size");
        return NULL;
    }
    return svk_admit_type(c, type);
}

/* How far into one of the row's elements its node's address is. Only a wrapper's is not zero. The
 * element must have been compiled. */
static size_t shift_of(svk_compiler *c, const savekit_field *row) {
    size_t shift = 0;
    do {
        const savekit_type *type = row->kind == SAVEKIT_KIND_TYPE
                                       ? svk_type_of_row(c, (svk_site){.row = row, .name = ""})
                                       : NULL;
        if (!type || type->form != SAVEKIT_FORM_WRAPPER) {
            break;
        }
        row = type->rows;
        shift += row->offset;
    } while (row->shape == SAVEKIT_SHAPE_ONE);
    return shift;
}

/* A proxied type is constructed as its proxy's. */
void svk_describe_elements(svk_compiler *c, const savekit_field *row, svk_holding *held) {
    const savekit_type *type = row->kind == SAVEKIT_KIND_TYPE
                                   ? svk_type_of_row(c, (svk_site){.row = row, .name = ""})
                                   : NULL;
    held->shift = shift_of(c, row);
    held->alignment = type ? type->alignment : 0;
    if (type && type->form != SAVEKIT_FORM_PROXY && row->lifetime &&
        (row->lifetime->construct || row->lifetime->destroy)) {
        held->element_class = row->lifetime;
    }
}

svk_node *svk_make_nullable(svk_compiler *c, svk_node *pointer) {
    svk_node *node =
        pointer ? svk_add_node(c, SVK_OPTIONAL, pointer->size, pointer->type_name) : NULL;
    if (node) {
        svk_hold_optional(node, &svk_nullable_pointer);
        node->element = pointer;
        node->has_default = pointer->has_default;
    }
    return node;
}

static svk_node *compile_typed(svk_compiler *c, svk_site site) {
    static const int value_options[] = {SAVEKIT_OPTION_DEFAULT, SAVEKIT_OPTION_MIN,
                                        SAVEKIT_OPTION_MAX, SAVEKIT_OPTION_CLAMP};
    const savekit_type *type = svk_type_of_row(c, site);
    if (!type) {
        return NULL;
    }
    if (type->size != site.row->element_size) {
        return svk_refuse_row(c, site, "its type is missing, or is not of the element's size");
    }
    if (svk_varies_in_size(type)) {
        return svk_refuse_row(c, site,
                              "its type has cases or a flexible array member, so only "
                              "SAVEKIT_POINTER_OF or a linked list can hold it");
    }
    bool by_value = type->form == SAVEKIT_FORM_ENUM || type->form == SAVEKIT_FORM_FLAGS;
    for (size_t i = 0; !by_value && i < SVK_COUNT(value_options); i++) {
        if (svk_find_option(site.row, value_options[i])) {
            return svk_refuse_row(c, site, "a default or a range belongs in the table of its type");
        }
    }
    if (!by_value && type->form != SAVEKIT_FORM_CONSTANTS && type->form != SAVEKIT_FORM_FUNCTIONS) {
        return svk_compile_composite(c, type);
    }
    svk_kind kind = type->form == SAVEKIT_FORM_FLAGS ? SVK_FLAGS : SVK_ENUM;
    svk_names *names = svk_compile_names(c, type);
    svk_node *node = names ? svk_add_node(c, kind, type->size, site.name) : NULL;
    if (!node) {
        return NULL;
    }
    node->names = names;
    if (!svk_compile_fallback(c, site, node)) {
        return NULL;
    }
    if (!by_value) {
        return svk_make_nullable(c, node);
    }
    return svk_compile_values(c, site, node) ? node : NULL;
}

static svk_node *compile_reference(svk_compiler *c, svk_site site) {
    const savekit_type *target = svk_type_of_row(c, site);
    if (!target) {
        return NULL;
    }
    if (target->form != SAVEKIT_FORM_STRUCT && target->form != SAVEKIT_FORM_TUPLE &&
        target->form != SAVEKIT_FORM_CASES) {
        return svk_refuse_row(c, site, "a reference must point to a struct");
    }
    svk_node *node = svk_add_node(c, SVK_REF, sizeof(void *), site.name);
    if (!node || !svk_compile_values(c, site, node)) {
        return NULL;
    }
    const savekit_option *into = svk_find_option(site.row, SAVEKIT_OPTION_INTO);
    if (into && into->offset) {
        node->held.shortcut = false;
        node->held.shift = into->offset;
    }
    node->element = svk_compile_composite(c, target);
    svk_node *nullable = node->element ? svk_make_nullable(c, node) : NULL;
    if (nullable) {
        nullable->is_weak = svk_find_option(site.row, SAVEKIT_OPTION_WEAK) != NULL;
    }
    return nullable;
}

svk_node *svk_compile_element(svk_compiler *c, svk_site site, bool bare) {
    static const struct {
        svk_kind kind;
        unsigned sizes; /* Each bit is an allowed size; none for any. */
        const svk_text_holder *text;
    } plain[] = {
        [SAVEKIT_KIND_BOOL] = {SVK_BOOL, 1},
        [SAVEKIT_KIND_INT] = {SVK_INT, 1 | 2 | 4 | 8},
        [SAVEKIT_KIND_UINT] = {SVK_UINT, 1 | 2 | 4 | 8},
        [SAVEKIT_KIND_REAL] = {SVK_REAL, 4 | 8},
        [SAVEKIT_KIND_CHARS] = {SVK_TEXT, 0, &svk_inline_text},
        [SAVEKIT_KIND_STRING] = {SVK_TEXT, sizeof(void *), &svk_owned_text},
        [SAVEKIT_KIND_TEXT] = {SVK_TEXT, sizeof(void *), &svk_pooled_text},
        [SAVEKIT_KIND_REF] = {SVK_REF, sizeof(void *)},
        [SAVEKIT_KIND_EXTRAS] = {SVK_EXTRAS, sizeof(void *), &svk_owned_text},
        [SAVEKIT_KIND_AREAS] = {SVK_AREAS, sizeof(void *)},
    };
    const savekit_field *row = site.row;
    size_t size = row->element_size;
    if (row->kind == SAVEKIT_KIND_TYPE) {
        return compile_typed(c, site);
    }
    if (row->kind < SAVEKIT_KIND_BOOL || (size_t)row->kind >= SVK_COUNT(plain) ||
        row->kind == SAVEKIT_KIND_BYTE ||
        (plain[row->kind].sizes && !(svk_is_width(size) && (size & plain[row->kind].sizes)))) {
        return svk_refuse_row(c, site, "its kind is unknown, or cannot have that size");
    }
    if (row->kind == SAVEKIT_KIND_REF) {
        return compile_reference(c, site);
    }
    svk_node *node = svk_add_node(c, plain[row->kind].kind, size, site.name);
    if (!node) {
        return NULL;
    }
    if (svk_is_scalar(node)) {
        svk_set_natural_bounds(node);
    }
    if (plain[row->kind].text) {
        svk_hold_text(node, plain[row->kind].text);
        node->held.capacity = row->kind == SAVEKIT_KIND_CHARS ? size : 0;
    }
    if (svk_find_option(row, SAVEKIT_OPTION_MAY_BE_FULL)) {
        svk_hold_text(node, &svk_text_that_may_be_full);
        node->held.capacity = size + 1;
    }
    if (!svk_compile_values(c, site, node)) {
        return NULL;
    }
    bool nullable = node->kind == SVK_TEXT && node->held.placement != SVK_IN_PLACE && !bare;
    return nullable ? svk_make_nullable(c, node) : node;
}

/* The room in a game-owned array is the game's to set, so its holder is not told of that member. */
static const char *fit_games_array(const savekit_field *row, svk_node *node) {
    const savekit_option *capacity = svk_find_option(row, SAVEKIT_OPTION_CAPACITY);
    const savekit_option *slots = svk_find_option(row, SAVEKIT_OPTION_SLOTS);
    if (node->skips_unknown) {
        return "its rows go by position, so it cannot skip any; give them SAVEKIT_ID";
    }
    if ((capacity && !svk_fit_companion(row, svk_member_of(capacity), &node->room)) ||
        (slots && (capacity || !slots->bits || slots->bits > UINT32_MAX))) {
        return "its room is either an integer member or a number of slots from 1";
    }
    node->held.capacity = slots ? (size_t)slots->bits : 0;
    return NULL;
}

const char *svk_fit_container(const savekit_field *row, svk_node *node, bool elements_have_ids) {
    svk_holding *held = &node->held;
    const char *fault = NULL;
    node->is_map = row->shape == SAVEKIT_SHAPE_BOUNDED_MAP || row->shape == SAVEKIT_SHAPE_HEAP_MAP;
    node->is_game_table = row->shape == SAVEKIT_SHAPE_TABLE && elements_have_ids;
    node->is_games_array = row->shape == SAVEKIT_SHAPE_TABLE && !elements_have_ids;
    node->keeps_unknown = svk_find_option(row, SAVEKIT_OPTION_KEEP_UNKNOWN) != NULL;
    node->skips_unknown = node->keeps_unknown || svk_find_option(row, SAVEKIT_OPTION_SKIP_UNKNOWN);
    held->stride = row->inner_sizes[0] ? row->inner_sizes[0] : row->element_size;
    if (node->kind == SVK_OPTIONAL) {
        svk_hold_optional(node, svk_optional_holder_for(row->shape));
        fault = held->optional->fit ? held->optional->fit(held, row) : NULL;
    } else {
        svk_hold_sequence(node, svk_sequence_holder_for(row->shape));
        fault = svk_fit_sequence(held, row);
    }
    node->length = row->shape == SAVEKIT_SHAPE_FIXED ? held->capacity : 0;
    if (held->placement != SVK_IN_PLACE && row->size != sizeof(void *)) {
        return "the member's size does not suit its shape";
    }
    if (node->is_games_array) {
        return fault ? fault : fit_games_array(row, node);
    }
    if (svk_find_option(row, SAVEKIT_OPTION_SLOTS)) {
        return "SAVEKIT_SLOTS is for a game-owned pool, or a table whose rows have no id";
    }
    if (svk_find_option(row, SAVEKIT_OPTION_CAPACITY) && !held->capacity_member.width) {
        return "SAVEKIT_CAPACITY is for a list on the heap";
    }
    for (size_t i = 0; i < held->link_count; i++) {
        if (held->links[i] + sizeof(void *) > held->stride) {
            return "the link lies outside the node";
        }
    }
    return fault;
}

/* The inner dimensions of a grid, and then the element. */
static bool fill_container(svk_compiler *c, svk_site site, svk_node *node) {
    const savekit_field *row = site.row;
    for (size_t i = 0; i < SVK_COUNT(row->inner_sizes) && row->inner_sizes[i]; i++) {
        bool last = i + 1 == SVK_COUNT(row->inner_sizes) || !row->inner_sizes[i + 1];
        node->element = svk_add_node(c, SVK_SEQUENCE, row->inner_sizes[i], site.name);
        node = node->element;
        if (!node) {
            return false;
        }
        svk_hold_sequence(node, &svk_inline_array);
        node->held.stride = last ? row->element_size : row->inner_sizes[i + 1];
        node->length = node->held.capacity = node->size / node->held.stride;
    }
    node->element = svk_compile_element(c, site, false);
    if (!node->element) {
        return false;
    }
    svk_describe_elements(c, row, &node->held);
    node->has_default = node->kind == SVK_OPTIONAL && svk_find_option(row, SAVEKIT_OPTION_DEFAULT);
    return true;
}

static bool has_sound_shape(const savekit_field *row) {
    if (!row->element_size) {
        return false;
    }
    if (row->shape == SAVEKIT_SHAPE_ONE) {
        return row->size == row->element_size && !svk_find_option(row, SAVEKIT_OPTION_CAPACITY);
    }
    if (row->kind == SAVEKIT_KIND_BYTE) {
        return row->element_size == 1 &&
               (row->shape == SAVEKIT_SHAPE_FIXED || row->shape == SAVEKIT_SHAPE_BOUNDED ||
                row->shape == SAVEKIT_SHAPE_HEAP);
    }
    return svk_sequence_holder_for(row->shape) || svk_optional_holder_for(row->shape);
}

static bool has_id_row(const savekit_type *type) {
    bool is_record =
        type && (type->form == SAVEKIT_FORM_STRUCT || type->form == SAVEKIT_FORM_TUPLE);
    for (size_t i = 0; is_record && i < type->count; i++) {
        if (svk_find_option((const savekit_field *)type->rows + i, SAVEKIT_OPTION_ID)) {
            return true;
        }
    }
    return false;
}

/* `wrapper` is the type that this row is the whole of, if any. */
static svk_node *compile_row(svk_compiler *c, svk_site site, const savekit_type *wrapper,
                             bool bare) {
    const savekit_field *row = site.row;
    const savekit_type *type = row->kind == SAVEKIT_KIND_TYPE ? svk_type_of_row(c, site) : NULL;
    if ((row->kind == SAVEKIT_KIND_TYPE && !type) || !svk_check_unknown_options(c, site, type)) {
        return NULL;
    }
    const char *fault = svk_misplaced_option(row);
    if (fault) {
        return svk_refuse_row(c, site, fault);
    }
    if (svk_needs_adapter(site, type)) {
        return svk_compile_adapted(c, site, type);
    }
    if (!has_sound_shape(row)) {
        return svk_refuse_row(c, site,
                              "its shape is unknown, or does not suit its size or options");
    }
    if (row->shape == SAVEKIT_SHAPE_ONE) {
        return svk_compile_element(c, site, bare);
    }
    bool blob = row->kind == SAVEKIT_KIND_BYTE;
    svk_kind kind = svk_optional_holder_for(row->shape) ? SVK_OPTIONAL : SVK_SEQUENCE;
    svk_node *node = svk_add_node(c, blob ? SVK_BLOB : kind, row->size, site.name);
    if (!node) {
        return NULL;
    }
    if (wrapper) {
        svk_known(c, wrapper)->node = node;
    }
    fault = svk_fit_container(row, node, has_id_row(type));
    if (fault) {
        return svk_refuse_row(c, site, fault);
    }
    bool filled = blob ? svk_compile_values(c, site, node) : fill_container(c, site, node);
    return filled ? node : NULL;
}

bool svk_make_site(svk_compiler *c, const savekit_type *owner, const savekit_field *row,
                   svk_site *site) {
    size_t owner_length = strlen(owner->name);
    size_t row_length = strlen(row->name);
    char *name = svk_arena_bytes(c->plan->env, &c->plan->arena, owner_length + row_length + 2);
    if (!name) {
        return svk_no_memory(c->result);
    }
    memcpy(name, owner->name, owner_length + 1);
    name[owner_length] = '.';
    memcpy(name + owner_length + 1, row->name, row_length + 1);
    *site = (svk_site){.row = row, .name = name};
    return true;
}

static bool compile_field(svk_compiler *c, const savekit_type *type, const savekit_field *row,
                          svk_node *record) {
    svk_site site;
    savekit_field kept;
    savekit_field pointer;
    if (!svk_make_site(c, type, row, &site)) {
        return false;
    }
    site.shares_count = svk_shares_count(type, row);
    bool is_flexible = row->shape == SAVEKIT_SHAPE_FLEXIBLE;
    if (is_flexible) {
        pointer = svk_flexible_as_pointer(row, record);
        site.row = row = &pointer;
    }
    if (is_flexible && !svk_check_plain_elements(c, site, type)) {
        return false;
    }
    if (svk_find_option(row, SAVEKIT_OPTION_KEEP_UNKNOWN) &&
        !(svk_row_of_kept(c, row, &kept) && compile_field(c, type, &kept, record))) {
        return false;
    }
    svk_field *field = &record->fields[record->field_count];
    bool is_id = svk_find_option(row, SAVEKIT_OPTION_ID) != NULL;
    if (is_id && record->id != SVK_NONE) {
        return svk_bad_row(c, site, "a struct has one SAVEKIT_ID at most");
    }
    record->id = is_id ? record->field_count : record->id;
    field->node = compile_row(c, site, NULL, is_id || is_flexible);
    if (!field->node || !svk_compile_marks(c, site, type, field)) {
        return false;
    }
    field->offset = row->offset + (row->shape == SAVEKIT_SHAPE_ONE ? shift_of(c, row) : 0);
    record->field_count++;
    for (size_t i = 0; i < SAVEKIT_OPTIONS_MAX; i++) {
        for (size_t j = 0; row->options[i].id == SAVEKIT_OPTION_WHEN && j < record->field_count;
             j++) {
            if (record->fields[j].offset != row->options[i].offset) {
                continue;
            }
            if (record->tag != SVK_NONE && record->tag != j) {
                return svk_bad_row(c, site, "a struct has one tag at most; nest another struct");
            }
            record->tag = j;
        }
    }
    return true;
}

svk_node *svk_add_record(svk_compiler *c, const savekit_type *type, size_t fields) {
    svk_plan *plan = c->plan;
    svk_node *record = svk_add_node(c, SVK_RECORD, type->size, type->name);
    if (!record) {
        return NULL;
    }
    svk_known(c, type)->node = record;
    record->type = svk_known(c, type)->given;
    record->is_frozen = plan->base != NULL;
    record->alignment = type->alignment;
    record->is_tuple = type->form == SAVEKIT_FORM_TUPLE;
    record->fields = svk_arena_take(plan->env, &plan->arena, fields + 1, sizeof *record->fields);
    if (!record->fields) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    return record;
}

static svk_node *compile_record(svk_compiler *c, const savekit_type *type) {
    const savekit_field *rows = type->rows;
    svk_plan *plan = c->plan;
    size_t fields = type->count;
    for (size_t i = 0; i < type->count; i++) {
        fields += svk_find_option(&rows[i], SAVEKIT_OPTION_KEEP_UNKNOWN) != NULL;
    }
    svk_node *record = svk_add_record(c, type, fields);
    if (!record || !svk_make_room_for_flexible(c, type, record)) {
        return NULL;
    }
    svk_text *dropped = svk_arena_take(plan->env, &plan->arena, type->count, sizeof *dropped);
    record->dropped = dropped;
    if (!dropped) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    /* The root's summary comes first, so that a menu need read no further. */
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < type->count; i++) {
            bool early = record->number == 0 && svk_find_option(&rows[i], SAVEKIT_OPTION_SUMMARY);
            if (early != (round == 0)) {
                continue;
            }
            if (rows[i].kind != SAVEKIT_KIND_DROPPED) {
                if (!compile_field(c, type, &rows[i], record)) {
                    return NULL;
                }
            } else if (record->is_tuple) {
                return svk_refuse_row(
                    c, (svk_site){.name = type->name},
                    "a tuple goes by position, so dropping a value takes a migration");
            } else {
                dropped[record->dropped_count++] = svk_text_of(rows[i].name);
            }
        }
    }
    return record;
}

static svk_node *compile_proxy(svk_compiler *c, const savekit_type *type) {
    const savekit_proxy *proxy = type->rows;
    savekit_field row = {.kind = SAVEKIT_KIND_TYPE,
                         .get_type = proxy->get_type,
                         .type = proxy->type,
                         .lifetime = proxy->stand_in_lifetime};
    svk_site site = {.row = &row, .name = type->name};
    if (!(row.get_type || row.type) || !proxy->save || !proxy->load ||
        (proxy->move && !proxy->construct)) {
        return svk_refuse_row(c, site, "a proxy needs a stand-in and its callbacks");
    }
    const savekit_type *stand_in = svk_type_of_row(c, site);
    svk_node *node = stand_in ? svk_add_node(c, SVK_PROXY, type->size, type->name) : NULL;
    if (!node) {
        return NULL;
    }
    svk_known(c, type)->node = node;
    node->type = svk_known(c, type)->given;
    node->proxy = proxy;
    node->proxied_class = &type->lifetime;
    node->alignment = type->alignment;
    node->held.stride = row.element_size = stand_in->size;
    node->element = compile_typed(c, site);
    if (!node->element) {
        return NULL;
    }
    svk_describe_elements(c, &row, &node->held);
    return node;
}

static bool has_option_for_key(const savekit_field *row) {
    static const int ids[] = {SAVEKIT_OPTION_KEY,        SAVEKIT_OPTION_WAS,
                              SAVEKIT_OPTION_REQUIRED,   SAVEKIT_OPTION_ID,
                              SAVEKIT_OPTION_WHEN,       SAVEKIT_OPTION_SUMMARY,
                              SAVEKIT_OPTION_OMIT_EMPTY, SAVEKIT_OPTION_KEEP_UNKNOWN};
    for (size_t i = 0; i < SVK_COUNT(ids); i++) {
        if (svk_find_option(row, ids[i])) {
            return true;
        }
    }
    return false;
}

svk_node *svk_compile_composite(svk_compiler *c, const savekit_type *type) {
    svk_site site = {.name = type->name};
    if (svk_known(c, type)->node) {
        return svk_known(c, type)->node;
    }
    if (type->form == SAVEKIT_FORM_PROXY && type->count == 1) {
        return compile_proxy(c, type);
    }
    if (type->form == SAVEKIT_FORM_STRUCT || type->form == SAVEKIT_FORM_TUPLE) {
        return svk_check_overlaps(c, type) ? compile_record(c, type) : NULL;
    }
    if (type->form == SAVEKIT_FORM_CASES) {
        return svk_compile_cases(c, type);
    }
    if (type->form != SAVEKIT_FORM_WRAPPER || type->count != 1) {
        return svk_refuse_row(c, site, "a wrapper, a typedef or a proxy has exactly one row");
    }
    const savekit_field *row = type->rows;
    if (row->kind == SAVEKIT_KIND_EXTRAS || has_option_for_key(row)) {
        return svk_refuse_row(c, site,
                              "its row has no key, so it takes only a default, a range "
                              "and a capacity, or a fallback or SAVEKIT_SKIP_UNKNOWN");
    }
    return svk_check_overlaps(c, type) && svk_make_site(c, type, row, &site)
               ? compile_row(c, site, type, false)
               : NULL;
}

static bool is_held_outside_maps(const svk_plan *plan, const svk_node *record) {
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        const svk_node *node = svk_plan_node(plan, i);
        if (node->element == record && !node->is_map && node->kind != SVK_REF) {
            return true;
        }
        for (size_t j = 0; j < node->field_count; j++) {
            if (node->fields[j].node == record) {
                return true;
            }
        }
    }
    return record == plan->root || !svk_plan_owns(plan, record);
}

svk_node *svk_copy_record(svk_compiler *c, const svk_node *record) {
    svk_plan *plan = c->plan;
    svk_field *fields =
        svk_arena_take(plan->env, &plan->arena, record->field_count, sizeof *fields);
    svk_node *copy = fields ? svk_plan_add(plan, SVK_RECORD) : NULL;
    if (!copy) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    *copy = *record;
    copy->number = svk_plan_size(plan) - 1;
    copy->keys = (svk_words){0};
    copy->fields = memcpy(fields, record->fields, record->field_count * sizeof *fields);
    return copy;
}

/* Gives the maps of this record a copy of their own. */
static svk_node *copy_for_maps(svk_compiler *c, const svk_node *record) {
    const svk_plan *plan = c->plan;
    svk_node *copy = svk_copy_record(c, record);
    for (size_t i = 0; copy && i < svk_plan_size(plan); i++) {
        svk_node *node = svk_plan_node(plan, i);
        node->element = node->is_map && node->element == record ? copy : node->element;
    }
    return copy;
}

/* A map's key is never null, though the same `char *` in a struct elsewhere may be. */
static bool forbid_null_keys(svk_compiler *c) {
    for (size_t i = 0; i < svk_plan_size(c->plan); i++) {
        const svk_node *map = svk_plan_node(c->plan, i);
        svk_node *entry = map->is_map && map->element->field_count ? map->element : NULL;
        svk_node *key = entry ? entry->fields[0].node : NULL;
        if (!key || !svk_is_nullable_pointer(key) || key->element->kind != SVK_TEXT) {
            continue;
        }
        entry = is_held_outside_maps(c->plan, entry) ? copy_for_maps(c, entry) : entry;
        if (!entry) {
            return false;
        }
        entry->fields[0].node = key->element;
        /* Elsewhere a save that lacks it gets "", as in release 1.0. */
        key->has_default |= svk_plan_owns(c->plan, key);
    }
    return true;
}

static bool finish_compiling(svk_compiler *c) {
    return svk_number_targets(c) && forbid_null_keys(c) && svk_describe_flexible_structs(c) &&
           svk_plan_finish(c->plan, SAVEKIT_MISUSE, c->result) &&
           svk_plan_check_placement(c->plan, c->result);
}

static svk_node *compile_root(svk_compiler *c, const savekit_type *given) {
    const savekit_type *type = svk_admit_type(c, given);
    if (svk_varies_in_size(type)) {
        return svk_refuse_row(c, (svk_site){.name = type->name},
                              "it has a flexible array member, so only a pointer can hold it");
    }
    if (type && type->whole && type->whole->global_count) {
        c->plan->globals = type->whole;
    }
    return type ? svk_compile_composite(c, type) : NULL;
}

bool svk_plan_compile(svk_plan *plan, const svk_env *env, const savekit_type *type,
                      const char *version_key, savekit_result *result) {
    svk_plan_start(plan, env);
    if (!type || !type->name || !type->size || type->form != SAVEKIT_FORM_STRUCT) {
        return svk_fail(result, SAVEKIT_MISUSE, "the root type needs a SAVEKIT_STRUCT table");
    }
    if (version_key && strlen(version_key) > SVK_VERSION_KEY_MAX) {
        return svk_fail(result, SAVEKIT_MISUSE, "version_key is longer than %d bytes",
                        SVK_VERSION_KEY_MAX);
    }
    if (version_key) {
        plan->version_key = svk_arena_text(env, &plan->arena, version_key, strlen(version_key));
        if (!plan->version_key) {
            return svk_no_memory(result);
        }
    }
    svk_compiler compiler = {plan, result, {0}};
    plan->root = compile_root(&compiler, type);
    svk_buffer_free(env, &compiler.known);
    return plan->root && finish_compiling(&compiler);
}

bool svk_plan_compile_pair(svk_plan *plan, const svk_plan *base, const savekit_type *const types[2],
                           svk_node *nodes[2], savekit_result *result) {
    svk_plan_start(plan, base->env);
    plan->base = base;
    svk_compiler compiler = {plan, result, {0}};
    bool compiled = true;
    for (size_t i = 0; compiled && i < 2; i++) {
        const savekit_type *type = types[i];
        if (!type || !type->name || !type->size ||
            (type->form != SAVEKIT_FORM_STRUCT && type->form != SAVEKIT_FORM_TUPLE)) {
            compiled = svk_fail(result, SAVEKIT_MISUSE, "a typed step is between two structs");
            break;
        }
        nodes[i] = compile_root(&compiler, type);
        compiled = nodes[i] != NULL;
    }
    svk_buffer_free(base->env, &compiler.known);
    plan->root = compiled ? nodes[0] : NULL;
    if (!compiled || !finish_compiling(&compiler)) {
        return false;
    }
    /* Such a list is not closed until the whole state is in place, so a step could not walk it. */
    if ((nodes[0]->holds | nodes[1]->holds) & SVK_HOLDS_RINGS) {
        return svk_fail(result, SAVEKIT_MISUSE,
                        "a typed step's structs cannot hold a list that points back to its head; "
                        "leave its row out and give both SAVEKIT_EXTRAS, or use a tree step");
    }
    return true;
}
