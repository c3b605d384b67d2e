/* From a game's tables to a plan's nodes. Each function gives NULL, with the reason in the result,
 * on failure. */
#include "schema/compiler.h"

typedef struct known_type {
    const savekit_type *type;
    svk_node *node;
    svk_names *names;
} known_type;

static svk_node *compile_row(svk_compiler *c, svk_site site, const savekit_type *wrapper,
                             bool bare);
static svk_node *compile_composite(svk_compiler *c, const savekit_type *type);

static const known_type *recall(const svk_compiler *c, const savekit_type *type) {
    const known_type *known = (const known_type *)(const void *)c->known.data;
    for (size_t i = 0; i < c->known.size / sizeof *known; i++) {
        if (known[i].type == type) {
            return &known[i];
        }
    }
    return NULL;
}

static bool remember(svk_compiler *c, known_type known) {
    return svk_buffer_append(c->plan->env, &c->known, &known, sizeof known) ||
           svk_no_memory(c->result);
}

static svk_node *add_node(svk_compiler *c, svk_kind kind, svk_storage storage, size_t size,
                          const char *name) {
    svk_node *node = svk_plan_add(c->plan, kind);
    if (!node) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    node->storage = storage;
    node->size = size;
    node->type_name = name;
    return node;
}

static svk_node *refuse_row(svk_compiler *c, svk_site site, const char *fault) {
    (void)svk_bad_row(c, site, fault);
    return NULL;
}

static bool is_width(size_t size) {
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static const savekit_type *type_of_row(const savekit_field *row) {
    return row->get_type ? row->get_type() : row->type;
}

/* How far into a value of this type its node's address is. Only a wrapper's is not zero. */
static size_t shift_of(const savekit_type *type) {
    size_t shift = 0;
    while (type && type->form == SAVEKIT_FORM_WRAPPER) {
        const savekit_field *row = type->rows;
        shift += row->offset;
        bool direct = row->shape == SAVEKIT_SHAPE_ONE && row->kind == SAVEKIT_KIND_TYPE;
        type = direct ? type_of_row(row) : NULL;
    }
    return shift;
}

static size_t element_shift(const savekit_field *row) {
    return row->kind == SAVEKIT_KIND_TYPE ? shift_of(type_of_row(row)) : 0;
}

static uint64_t name_value(const savekit_type *type, const savekit_name *name) {
    uintptr_t address = (uintptr_t)name->constant;
    if (type->form == SAVEKIT_FORM_FUNCTIONS) {
        memcpy(&address, &name->function, sizeof address);
    }
    bool pointer = type->form == SAVEKIT_FORM_CONSTANTS || type->form == SAVEKIT_FORM_FUNCTIONS;
    return pointer ? address : name->bits & svk_width_mask(type->size);
}

static const char *name_fault(const savekit_type *type, const savekit_name *name) {
    uint64_t value = name_value(type, name);
    uint64_t beyond = ~svk_width_mask(type->size);
    if (!name->text || name->until < 0) {
        return "a row has no name, or a version below 1";
    }
    if ((name->bits & beyond) && (name->bits & beyond) != beyond) {
        return "a value does not fit the type";
    }
    if (type->form == SAVEKIT_FORM_FLAGS && (!value || (value & (value - 1)))) {
        return "each flag must be a single bit";
    }
    return !value && type->form != SAVEKIT_FORM_ENUM ? "NULL needs no name" : NULL;
}

static svk_names *compile_names(svk_compiler *c, const savekit_type *type) {
    const known_type *known = recall(c, type);
    if (known) {
        return known->names;
    }
    const savekit_name *rows = type->rows;
    const char *fault = is_width(type->size) ? NULL : "the type must be of 1, 2, 4 or 8 bytes";
    size_t current = 0;
    for (size_t i = 0; i < type->count && !fault; i++) {
        fault = name_fault(type, &rows[i]);
        current += !rows[i].until;
    }
    if (fault || !current) {
        svk_set_failure(c->result, SAVEKIT_MISUSE, "%s: %s", type->name,
                        fault ? fault : "it has no names");
        return NULL;
    }
    svk_names *names = svk_plan_add_names(c->plan, type->count);
    if (!names) {
        (void)svk_no_memory(c->result);
        return NULL;
    }
    names->type_name = type->name;
    names->count = 0;
    for (size_t i = 0, former = current; i < type->count; i++) {
        names->rows[rows[i].until ? former++ : names->count++] =
            (svk_name){.text = svk_text_of(rows[i].text),
                       .value = name_value(type, &rows[i]),
                       .until = rows[i].until};
    }
    c->plan->has_former_names |= current < type->count;
    return remember(c, (known_type){type, NULL, names}) ? names : NULL;
}

/* A node that is absent when the pointer at its address is NULL. */
static svk_node *make_nullable(svk_compiler *c, svk_node *pointer) {
    svk_node *node =
        pointer ? add_node(c, SVK_OPTIONAL, SVK_NULLABLE, pointer->size, pointer->type_name) : NULL;
    if (node) {
        node->element = pointer;
        node->has_default = pointer->has_default;
    }
    return node;
}

static svk_node *compile_typed(svk_compiler *c, svk_site site, const savekit_type *type) {
    static const int value_options[] = {SAVEKIT_OPTION_DEFAULT, SAVEKIT_OPTION_MIN,
                                        SAVEKIT_OPTION_MAX, SAVEKIT_OPTION_CLAMP};
    if (!type || !type->name || !type->size || type->size != site.row->element_size ||
        (type->count && !type->rows)) {
        return refuse_row(c, site, "its type is missing, or is not of the element's size");
    }
    bool by_value = type->form == SAVEKIT_FORM_ENUM || type->form == SAVEKIT_FORM_FLAGS;
    for (size_t i = 0; !by_value && i < SVK_COUNT(value_options); i++) {
        if (svk_find_option(site.row, value_options[i])) {
            return refuse_row(c, site, "a default or a range belongs in the table of its type");
        }
    }
    if (!by_value && type->form != SAVEKIT_FORM_CONSTANTS && type->form != SAVEKIT_FORM_FUNCTIONS) {
        return compile_composite(c, type);
    }
    svk_kind kind = type->form == SAVEKIT_FORM_FLAGS ? SVK_FLAGS : SVK_ENUM;
    svk_names *names = compile_names(c, type);
    svk_node *node = names ? add_node(c, kind, SVK_FIXED, type->size, site.name) : NULL;
    if (!node) {
        return NULL;
    }
    node->names = names;
    names->are_pointers = !by_value;
    if (!by_value) {
        return make_nullable(c, node);
    }
    return svk_compile_values(c, site, node) ? node : NULL;
}

static svk_node *compile_reference(svk_compiler *c, svk_site site) {
    const savekit_type *target = type_of_row(site.row);
    if (!target || (target->form != SAVEKIT_FORM_STRUCT && target->form != SAVEKIT_FORM_TUPLE)) {
        return refuse_row(c, site, "a reference must point to a struct");
    }
    svk_node *node = add_node(c, SVK_REF, SVK_FIXED, sizeof(void *), site.name);
    if (!node || !svk_compile_values(c, site, node)) {
        return NULL;
    }
    node->element = compile_composite(c, target);
    return node->element ? make_nullable(c, node) : NULL;
}

/* One element of a row. A `bare` string cannot be NULL. */
static svk_node *compile_element(svk_compiler *c, svk_site site, bool bare) {
    static const struct {
        svk_kind kind;
        svk_storage storage;
        unsigned sizes; /* Each bit is an allowed size; none for any. */
    } plain[] = {
        [SAVEKIT_KIND_BOOL] = {SVK_BOOL, SVK_FIXED, 1},
        [SAVEKIT_KIND_INT] = {SVK_INT, SVK_FIXED, 1 | 2 | 4 | 8},
        [SAVEKIT_KIND_UINT] = {SVK_UINT, SVK_FIXED, 1 | 2 | 4 | 8},
        [SAVEKIT_KIND_REAL] = {SVK_REAL, SVK_FIXED, 4 | 8},
        [SAVEKIT_KIND_CHARS] = {SVK_TEXT, SVK_FIXED, 0},
        [SAVEKIT_KIND_STRING] = {SVK_TEXT, SVK_HEAP, sizeof(void *)},
        [SAVEKIT_KIND_TEXT] = {SVK_TEXT, SVK_INTERNED, sizeof(void *)},
        [SAVEKIT_KIND_REF] = {SVK_REF, SVK_FIXED, sizeof(void *)},
        [SAVEKIT_KIND_EXTRAS] = {SVK_EXTRAS, SVK_HEAP, sizeof(void *)},
        [SAVEKIT_KIND_AREAS] = {SVK_AREAS, SVK_HEAP, sizeof(void *)},
    };
    const savekit_field *row = site.row;
    size_t size = row->element_size;
    if (row->kind == SAVEKIT_KIND_TYPE) {
        return compile_typed(c, site, type_of_row(row));
    }
    if (row->kind < SAVEKIT_KIND_BOOL || (size_t)row->kind >= SVK_COUNT(plain) ||
        row->kind == SAVEKIT_KIND_BYTE ||
        (plain[row->kind].sizes && !(is_width(size) && (size & plain[row->kind].sizes)))) {
        return refuse_row(c, site, "its kind is unknown, or cannot have that size");
    }
    if (row->kind == SAVEKIT_KIND_REF) {
        return compile_reference(c, site);
    }
    svk_node *node = add_node(c, plain[row->kind].kind, plain[row->kind].storage, size, site.name);
    if (!node) {
        return NULL;
    }
    if (svk_is_scalar(node)) {
        svk_set_natural_bounds(node);
    }
    node->capacity = row->kind == SAVEKIT_KIND_CHARS ? size : 0;
    if (!svk_compile_values(c, site, node)) {
        return NULL;
    }
    bool nullable = node->kind == SVK_TEXT && node->storage != SVK_FIXED && !bare;
    return nullable ? make_nullable(c, node) : node;
}

static bool make_companion(const savekit_field *row, savekit_companion member,
                           svk_companion *made) {
    uint64_t all = svk_width_mask(member.size);
    *made = (svk_companion){(ptrdiff_t)member.offset - (ptrdiff_t)row->offset, member.size,
                            member.kind == SAVEKIT_KIND_INT ? all >> 1 : all};
    return is_width(member.size);
}

static const char *fit_container(const savekit_field *row, svk_node *node) {
    const savekit_option *room = svk_find_option(row, SAVEKIT_OPTION_CAPACITY);
    bool in_place = node->storage == SVK_FIXED || node->storage == SVK_BOUNDED;
    node->is_map = row->shape == SAVEKIT_SHAPE_BOUNDED_MAP || row->shape == SAVEKIT_SHAPE_HEAP_MAP;
    node->stride = row->inner_sizes[0] ? row->inner_sizes[0] : row->element_size;
    node->capacity = in_place ? row->size / node->stride : 0;
    if (in_place ? !node->capacity || row->size % node->stride
                 : row->size != (node->storage == SVK_FLAGGED ? node->stride : sizeof(void *))) {
        return "the member's size does not suit its shape";
    }
    if (room &&
        (node->storage != SVK_HEAP || node->kind == SVK_OPTIONAL ||
         !make_companion(row, (savekit_companion){room->offset, (size_t)room->bits, room->kind},
                         &node->room))) {
        return "SAVEKIT_CAPACITY is for a list on the heap";
    }
    if (node->storage == SVK_LINKED) {
        node->next_at = row->companion.offset;
        return node->next_at + sizeof(void *) > node->stride ? "the link lies outside the node"
                                                             : NULL;
    }
    bool counted = row->shape != SAVEKIT_SHAPE_FIXED && row->shape != SAVEKIT_SHAPE_POINTER;
    return counted && !make_companion(row, row->companion, &node->count)
               ? "its count or flag must be of 1, 2, 4 or 8 bytes"
               : NULL;
}

/* The inner dimensions of a grid, and then the element. */
static bool fill_container(svk_compiler *c, svk_site site, svk_node *node) {
    const savekit_field *row = site.row;
    for (size_t i = 0; i < SVK_COUNT(row->inner_sizes) && row->inner_sizes[i]; i++) {
        bool last = i + 1 == SVK_COUNT(row->inner_sizes) || !row->inner_sizes[i + 1];
        node->element = add_node(c, SVK_SEQUENCE, SVK_FIXED, row->inner_sizes[i], site.name);
        node = node->element;
        if (!node) {
            return false;
        }
        node->stride = last ? row->element_size : row->inner_sizes[i + 1];
        node->capacity = node->size / node->stride;
    }
    node->element = compile_element(c, site, false);
    if (!node->element) {
        return false;
    }
    node->shift = element_shift(row);
    node->has_default = node->kind == SVK_OPTIONAL && svk_find_option(row, SAVEKIT_OPTION_DEFAULT);
    return true;
}

/* `wrapper` is the type that this row is the whole of, if any. */
static svk_node *compile_row(svk_compiler *c, svk_site site, const savekit_type *wrapper,
                             bool bare) {
    static const svk_storage storages[] = {
        [SAVEKIT_SHAPE_FIXED] = SVK_FIXED,   [SAVEKIT_SHAPE_BOUNDED] = SVK_BOUNDED,
        [SAVEKIT_SHAPE_HEAP] = SVK_HEAP,     [SAVEKIT_SHAPE_BOUNDED_MAP] = SVK_BOUNDED,
        [SAVEKIT_SHAPE_HEAP_MAP] = SVK_HEAP, [SAVEKIT_SHAPE_TABLE] = SVK_TABLE,
        [SAVEKIT_SHAPE_LINKED] = SVK_LINKED, [SAVEKIT_SHAPE_FLAGGED] = SVK_FLAGGED,
        [SAVEKIT_SHAPE_POINTER] = SVK_HEAP};
    const savekit_field *row = site.row;
    bool blob = row->kind == SAVEKIT_KIND_BYTE;
    bool one = row->shape == SAVEKIT_SHAPE_ONE;
    if ((size_t)row->shape >= SVK_COUNT(storages) || !row->element_size ||
        (one &&
         (row->size != row->element_size || svk_find_option(row, SAVEKIT_OPTION_CAPACITY))) ||
        (blob && (row->shape > SAVEKIT_SHAPE_HEAP || row->element_size != 1))) {
        return refuse_row(c, site, "its shape is unknown, or does not suit its size or options");
    }
    if (one) {
        return compile_element(c, site, bare);
    }
    bool optional = row->shape == SAVEKIT_SHAPE_FLAGGED || row->shape == SAVEKIT_SHAPE_POINTER;
    svk_kind kind = blob ? SVK_BLOB : optional ? SVK_OPTIONAL : SVK_SEQUENCE;
    svk_node *node = add_node(c, kind, storages[row->shape], row->size, site.name);
    if (!node || (wrapper && !remember(c, (known_type){wrapper, node, NULL}))) {
        return NULL;
    }
    const char *fault = fit_container(row, node);
    if (fault) {
        return refuse_row(c, site, fault);
    }
    return (blob ? svk_compile_values(c, site, node) : fill_container(c, site, node)) ? node : NULL;
}

static bool make_site(svk_compiler *c, const savekit_type *owner, const savekit_field *row,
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
    *site = (svk_site){row, name};
    return true;
}

static bool compile_field(svk_compiler *c, const savekit_type *type, const savekit_field *row,
                          svk_node *record) {
    svk_site site;
    if (!make_site(c, type, row, &site)) {
        return false;
    }
    svk_field *field = &record->fields[record->field_count];
    bool is_id = svk_find_option(row, SAVEKIT_OPTION_ID) != NULL;
    if (is_id && record->id != SVK_NONE) {
        return svk_bad_row(c, site, "a struct has one SAVEKIT_ID at most");
    }
    record->id = is_id ? record->field_count : record->id;
    field->node = compile_row(c, site, NULL, is_id);
    if (!field->node || !svk_compile_marks(c, site, type, field)) {
        return false;
    }
    field->offset = row->offset + (row->shape == SAVEKIT_SHAPE_ONE ? element_shift(row) : 0);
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

static svk_node *compile_record(svk_compiler *c, const savekit_type *type) {
    const savekit_field *rows = type->rows;
    svk_plan *plan = c->plan;
    svk_node *record = add_node(c, SVK_RECORD, SVK_FIXED, type->size, type->name);
    if (!record || !remember(c, (known_type){type, record, NULL})) {
        return NULL;
    }
    svk_text *dropped = svk_arena_take(plan->env, &plan->arena, type->count, sizeof *dropped);
    record->dropped = dropped;
    record->fields = svk_arena_take(plan->env, &plan->arena, type->count, sizeof *record->fields);
    record->is_tuple = type->form == SAVEKIT_FORM_TUPLE;
    if (!dropped || !record->fields) {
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
                return refuse_row(
                    c, (svk_site){NULL, type->name},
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
    savekit_field row = {
        .kind = SAVEKIT_KIND_TYPE, .get_type = proxy->get_type, .type = proxy->type};
    svk_site site = {&row, type->name};
    const savekit_type *stand_in = type_of_row(&row);
    if (!stand_in || !proxy->save || !proxy->load || (proxy->move && !proxy->construct)) {
        return refuse_row(c, site, "a proxy needs a stand-in and its callbacks");
    }
    svk_node *node = add_node(c, SVK_PROXY, SVK_FIXED, type->size, type->name);
    if (!node || !remember(c, (known_type){type, node, NULL})) {
        return NULL;
    }
    node->proxy = proxy;
    node->stride = row.element_size = stand_in->size;
    node->element = compile_typed(c, site, stand_in);
    if (!node->element) {
        return NULL;
    }
    node->shift = shift_of(stand_in);
    return node;
}

static svk_node *compile_composite(svk_compiler *c, const savekit_type *type) {
    const known_type *known = recall(c, type);
    svk_site site = {NULL, type->name};
    if (known) {
        return known->node;
    }
    if (type->form == SAVEKIT_FORM_PROXY && type->count == 1) {
        return compile_proxy(c, type);
    }
    if (type->form == SAVEKIT_FORM_STRUCT || type->form == SAVEKIT_FORM_TUPLE) {
        return svk_check_overlaps(c, type) ? compile_record(c, type) : NULL;
    }
    if (type->form != SAVEKIT_FORM_WRAPPER || type->count != 1) {
        return refuse_row(c, site, "a wrapper, a typedef or a proxy has exactly one row");
    }
    const savekit_field *row = type->rows;
    for (size_t i = 0; i < SAVEKIT_OPTIONS_MAX; i++) {
        int id = row->options[i].id;
        if (row->kind == SAVEKIT_KIND_EXTRAS ||
            (id > SAVEKIT_OPTION_CLAMP && id != SAVEKIT_OPTION_CAPACITY)) {
            return refuse_row(c, site,
                              "its row has no key, so it takes only a default, a range "
                              "and a capacity");
        }
    }
    return svk_check_overlaps(c, type) && make_site(c, type, row, &site)
               ? compile_row(c, site, type, false)
               : NULL;
}

/* A map's key is never null, though the same `char *` elsewhere could be. */
static void bare_map_keys(const svk_plan *plan) {
    for (size_t i = 0; i < svk_plan_size(plan); i++) {
        const svk_node *node = svk_plan_node(plan, i);
        svk_field *key = node->is_map && node->element->field_count ? node->element->fields : NULL;
        if (key && key->node->storage == SVK_NULLABLE && key->node->element->kind == SVK_TEXT) {
            key->node = key->node->element;
        }
    }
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
    plan->root = compile_composite(&compiler, type);
    svk_buffer_free(env, &compiler.known);
    if (!plan->root) {
        return false;
    }
    bare_map_keys(plan);
    return svk_plan_finish(plan, SAVEKIT_MISUSE, result) && svk_check_placement(plan, result);
}
