/* From the JSON of a contract to models, whose plans have all that it says. The JSON may come from
 * any file, so whatever a walk over a plan relies on is checked here, or by the plan's own rules.
 */
#include "contract/contract.h"

#include "binary/schema.h"
#include "state/scalars.h"
#include "value/tree.h"

#include <limits.h>

typedef struct importer {
    svk_plan *plan;
    json_t *types;
    json_t *known; /* For each type that has been met, the number of a node that has it. */
    int oldest;    /* The first version that the steps lead from. */
    savekit_result *result;
} importer;

static bool import_shape(importer *im, const json_t *shape, svk_node **out);

static bool refuse_contract(savekit_result *result, const char *fault) {
    return svk_fail(result, SAVEKIT_DAMAGED, "not a schema as savekit exports it: %s", fault);
}

/* ---- Looking into JSON. What is absent, or of another type, counts as empty or zero. ---- */

static const char *text_under(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static json_int_t integer_under(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static bool is_marked(const json_t *object, const char *key) {
    const json_t *mark = json_object_get(object, key);
    return json_is_true(mark);
}

static bool has_kind(const json_t *shape, const char *kind) {
    return strcmp(text_under(shape, "kind"), kind) == 0;
}

/* Room in the plan for one thing for each item of an array. */
static void *room_for_items(importer *im, const json_t *array, size_t size) {
    void *room = svk_arena_take(im->plan->env, &im->plan->arena, json_array_size(array), size);
    if (!room) {
        (void)svk_no_memory(im->result);
    }
    return room;
}

static bool import_word(importer *im, const json_t *word, svk_text *text) {
    *text = svk_tree_text(word);
    if (!text->data) {
        return refuse_contract(im->result, "a key or a name is not text");
    }
    return true;
}

/* The last version of a former key or name. Release 1.0 did not export that, and all that is sure
 * then is that the oldest saves have it. */
static int import_until(const importer *im, const json_t *until) {
    json_int_t version = json_integer_value(until);
    return version > 0 && version <= INT32_MAX ? (int)version : im->oldest;
}

/* ---- Scalars ---- */

/* Adds to `*value` the value that the layout will give a current name. */
static bool import_name(importer *im, const svk_node *node, const json_t *name, uint64_t *value) {
    for (size_t i = 0; json_is_string(name) && i < node->names->count; i++) {
        if (svk_text_equal(node->names->rows[i].text, svk_tree_text(name))) {
            *value |= node->kind == SVK_FLAGS ? UINT64_C(1) << (i % 64) : i;
            return true;
        }
    }
    return refuse_contract(im->result, "a name is not among its type's");
}

/* The reverse of svk_scalar_json, into a value that is zero. */
static bool import_value(importer *im, const svk_node *node, const json_t *json, uint64_t *value) {
    if (node->kind == SVK_ENUM) {
        return import_name(im, node, json, value);
    }
    for (size_t i = 0; node->kind == SVK_FLAGS && i < json_array_size(json); i++) {
        if (!import_name(im, node, json_array_get(json, i), value)) {
            return false;
        }
    }
    svk_whole whole = svk_whole_of((uint64_t)json_integer_value(json) + json_is_true(json), true);
    if (json_is_string(json)) {
        char digits[24 + SVK_NUMBER_PADDING] = "";
        memcpy(digits, json_string_value(json), svk_min(json_string_length(json), 23));
        (void)svk_read_whole(digits, &whole);
    }
    if (node->kind != SVK_REAL) {
        *value |= svk_whole_bits(whole);
    } else if (json_is_real(json)) {
        *value =
            svk_real_respell(svk_double_bits(json_real_value(json)), sizeof(double), node->size);
    } else if (!json_is_string(json) ||
               !svk_nonfinite_value(svk_tree_text(json), value, node->size)) {
        *value = svk_real_from_whole(whole.negative, whole.magnitude, node->size);
    }
    return true;
}

static bool import_bound(importer *im, svk_node *node, const json_t *json, svk_scalar *bound) {
    if (!json) {
        return true;
    }
    node->ranged = true;
    bound->u = 0;
    return import_value(im, node, json, &bound->u);
}

static bool import_range(importer *im, const json_t *shape, svk_node *node) {
    json_int_t bits = integer_under(shape, "bits");
    if (bits != 32 && bits != 64 && (node->kind == SVK_REAL || (bits != 8 && bits != 16))) {
        return refuse_contract(im->result, "a number has an unknown width");
    }
    node->size = (size_t)bits / 8;
    svk_set_natural_bounds(node);
    if (!import_bound(im, node, json_object_get(shape, "min"), &node->low) ||
        !import_bound(im, node, json_object_get(shape, "max"), &node->high)) {
        return false;
    }
    node->clamp = is_marked(shape, "clamp");
    if (!svk_finish_range(node)) {
        return refuse_contract(im->result, "a range is empty");
    }
    return true;
}

static bool import_names(importer *im, const char *label, svk_node *node) {
    const json_t *current = json_object_get(json_object_get(im->types, label), "names");
    const json_t *former = json_object_get(json_object_get(im->types, label), "was");
    size_t count = json_array_size(current);
    if (!count) {
        return refuse_contract(im->result, "an enum is missing");
    }
    node->names = svk_plan_add_names(im->plan, count + json_array_size(former));
    if (!node->names) {
        return svk_no_memory(im->result);
    }
    node->names->type_name = label;
    node->names->count = count;
    for (size_t i = 0; i < node->names->total; i++) {
        svk_name *row = &node->names->rows[i];
        const json_t *was = i < count ? NULL : json_array_get(former, i - count);
        row->until = was ? import_until(im, json_object_get(was, "until")) : 0;
        if (!import_word(im, was ? json_object_get(was, "name") : json_array_get(current, i),
                         &row->text) ||
            (was && !import_name(im, node, json_object_get(was, "now"), &row->value))) {
            return false;
        }
    }
    return true;
}

static bool import_default(importer *im, const json_t *shape, svk_node *node) {
    const json_t *stated = json_object_get(shape, "default");
    const json_t *initial = stated ? stated : json_object_get(shape, "zero");
    bool refuses_zero =
        node->kind == SVK_ENUM || (node->ranged && !svk_in_range(node, (svk_scalar){0}));
    node->has_default = stated != NULL;
    node->needs_value = !initial && refuses_zero && is_marked(shape, "required");
    return !initial || import_value(im, node, initial, &node->initial.u);
}

/* ---- Shapes ---- */

/* A node of the type that a shape names, if that has been met. */
static svk_node *known_node(const importer *im, const json_t *shape) {
    const json_t *number = json_object_get(im->known, text_under(shape, "type"));
    return number ? svk_plan_node(im->plan, (size_t)json_integer_value(number)) : NULL;
}

/* Notes that the next node to be added will be of the type that a shape names. */
static bool note_type(importer *im, const json_t *shape) {
    json_t *number = json_integer((json_int_t)svk_plan_size(im->plan));
    if (json_object_set_new_nocheck(im->known, text_under(shape, "type"), number) != 0) {
        return svk_no_memory(im->result);
    }
    return true;
}

static bool add_imported_node(importer *im, svk_kind kind, svk_node **out) {
    *out = svk_plan_add(im->plan, kind);
    if (!*out) {
        return svk_no_memory(im->result);
    }
    return true;
}

/* The record that a shape names. Its fields come later, so that no chain of types goes deep. */
static bool import_record(importer *im, const json_t *shape, svk_node **out) {
    const char *label = text_under(shape, "type");
    *out = known_node(im, shape);
    if (*out ? (*out)->kind != SVK_RECORD
             : !json_object_get(json_object_get(im->types, label), "fields")) {
        return refuse_contract(im->result, "a struct is missing");
    }
    if (!*out && !(note_type(im, shape) && add_imported_node(im, SVK_RECORD, out))) {
        return false;
    }
    (*out)->type_name = label;
    return true;
}

static bool import_enum(importer *im, const json_t *shape, svk_kind kind, svk_node **out) {
    const svk_node *known = known_node(im, shape);
    if (known && known->kind != kind) {
        return refuse_contract(im->result, "an enum is missing");
    }
    if (!note_type(im, shape) || !add_imported_node(im, kind, out)) {
        return false;
    }
    (*out)->names = known ? known->names : NULL;
    const json_t *fallback = json_object_get(shape, "fallback");
    (*out)->has_fallback = fallback != NULL;
    return (known || import_names(im, text_under(shape, "type"), *out)) &&
           (!fallback || json_is_null(fallback) ||
            import_value(im, *out, fallback, &(*out)->fallback)) &&
           import_default(im, shape, *out);
}

static bool import_wrapper(importer *im, const json_t *shape, svk_node **out) {
    const json_t *type = json_object_get(im->types, text_under(shape, "type"));
    if (!has_kind(type, "list") && !has_kind(type, "array") && !has_kind(type, "optional")) {
        return refuse_contract(im->result, "a wrapper is missing");
    }
    *out = known_node(im, shape);
    if (!*out && !(note_type(im, shape) && import_shape(im, type, out))) {
        return false;
    }
    (*out)->type_name = text_under(shape, "type");
    return true;
}

/* Of text, a blob or a sequence. */
static bool import_extent(importer *im, const json_t *shape, svk_node *node) {
    json_int_t length = node->kind == SVK_TEXT ? 0 : integer_under(shape, "length");
    json_int_t capacity = integer_under(shape, "capacity");
    if (length < 0 || length > INT32_MAX || capacity < 0 || capacity >= INT32_MAX) {
        return refuse_contract(im->result, "a length or a capacity is out of range");
    }
    bool has_nul = node->kind == SVK_TEXT && json_object_get(shape, "capacity");
    node->length = (size_t)length;
    node->held.capacity = (size_t)capacity + has_nul;
    return true;
}

static bool import_row_ids(importer *im, const json_t *rows, svk_node *table) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        svk_text id;
        bool added = false;
        if (!import_word(im, json_array_get(rows, i), &id)) {
            return false;
        }
        if (svk_words_add(im->plan->env, &table->row_ids, id, &added) == SVK_NONE ||
            svk_words_add(im->plan->env, &table->element->row_ids, id, &added) == SVK_NONE) {
            return svk_no_memory(im->result);
        }
    }
    return true;
}

static bool import_sequence(importer *im, const json_t *shape, svk_node *node) {
    node->is_map = has_kind(shape, "map");
    node->is_game_table = has_kind(shape, "table");
    node->skips_unknown = is_marked(shape, "skip_unknown") && !json_object_get(shape, "length");
    return import_extent(im, shape, node) &&
           import_shape(im, json_object_get(shape, "of"), &node->element) &&
           import_row_ids(im, json_object_get(shape, "rows"), node);
}

/* A reference occurs only here, since it can always be null. */
static bool import_optional(importer *im, const json_t *shape, svk_node *node) {
    const json_t *element = json_object_get(shape, "of");
    if (has_kind(element, "reference")) {
        return add_imported_node(im, SVK_REF, &node->element) &&
               import_record(im, element, &node->element->element);
    }
    node->has_default = is_marked(shape, "present");
    return import_shape(im, element, &node->element);
}

static bool import_text(importer *im, const json_t *shape, svk_node *node) {
    node->initial_text = json_string_value(json_object_get(shape, "default"));
    node->has_default = node->initial_text != NULL;
    return import_extent(im, shape, node);
}

/* SVK_PROXY, which no contract has, for an unknown word. */
static svk_kind kind_of_shape(const json_t *shape) {
    for (int kind = SVK_BOOL; kind <= SVK_EXTRAS; kind++) {
        if (has_kind(shape, svk_kind_word(&(svk_node){.kind = (svk_kind)kind}))) {
            return (svk_kind)kind;
        }
    }
    bool is_sequence =
        has_kind(shape, "array") || has_kind(shape, "map") || has_kind(shape, "table");
    return is_sequence ? SVK_SEQUENCE : SVK_PROXY;
}

static bool import_shape(importer *im, const json_t *shape, svk_node **out) {
    if (has_kind(shape, "wrapper")) {
        return import_wrapper(im, shape, out);
    }
    svk_kind kind = kind_of_shape(shape);
    switch (kind) {
    case SVK_BOOL:
        return add_imported_node(im, kind, out) && import_default(im, shape, *out);
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
        return add_imported_node(im, kind, out) && import_range(im, shape, *out) &&
               import_default(im, shape, *out);
    case SVK_ENUM:
    case SVK_FLAGS:
        return import_enum(im, shape, kind, out);
    case SVK_TEXT:
        return add_imported_node(im, kind, out) && import_text(im, shape, *out);
    case SVK_BLOB:
        return add_imported_node(im, kind, out) && import_extent(im, shape, *out);
    case SVK_RECORD:
        return import_record(im, shape, out);
    case SVK_SEQUENCE:
        return add_imported_node(im, kind, out) && import_sequence(im, shape, *out);
    case SVK_OPTIONAL:
        return add_imported_node(im, kind, out) && import_optional(im, shape, *out);
    case SVK_AREAS:
    case SVK_EXTRAS:
        return add_imported_node(im, kind, out);
    case SVK_REF:
    case SVK_PROXY:
    case SVK_UPGRADE:
        break;
    }
    return refuse_contract(im->result, "a kind is unknown");
}

/* ---- Records ---- */

static bool import_when(importer *im, const json_t *when, const svk_node *record,
                        svk_field *field) {
    uint64_t *values = room_for_items(im, when, sizeof *values);
    field->when = values;
    for (; values && field->when_count < json_array_size(when); field->when_count++) {
        const svk_node *tag = record->tag == SVK_NONE ? NULL : record->fields[record->tag].node;
        uint64_t *value = &values[field->when_count];
        if (!tag || !svk_is_scalar(tag)) {
            return refuse_contract(im->result, "a variant has no tag");
        }
        if (!import_value(im, tag, json_array_get(when, field->when_count), value)) {
            return false;
        }
        *value &= svk_is_number(tag) ? svk_width_mask(tag->size) : UINT64_MAX;
    }
    return values != NULL;
}

static bool import_field(importer *im, const json_t *shape, svk_node *record, size_t position) {
    svk_field *field = &record->fields[position];
    field->required = is_marked(shape, "required");
    field->summary = is_marked(shape, "summary");
    field->omit_empty = is_marked(shape, "omit_empty");
    field->links_out = is_marked(shape, "links_out");
    record->id = is_marked(shape, "id") ? position : record->id;
    record->tag = is_marked(shape, "tag") ? position : record->tag;
    const json_t *was = json_object_get(shape, "was");
    field->former = room_for_items(im, was, sizeof *field->former);
    field->former_count = json_array_size(was);
    for (size_t i = 0; field->former && i < field->former_count; i++) {
        field->former[i].until =
            import_until(im, json_array_get(json_object_get(shape, "until"), i));
        if (!import_word(im, json_array_get(was, i), &field->former[i].text)) {
            return false;
        }
    }
    if (!field->former || !import_word(im, json_object_get(shape, "key"), &field->key) ||
        !import_shape(im, shape, &field->node)) {
        return false;
    }
    field->node->keeps_unknown = field->node->skips_unknown && !has_kind(shape, "wrapper") &&
                                 is_marked(shape, "keep_unknown");
    return import_when(im, json_object_get(shape, "when"), record, field);
}

static bool import_fields(importer *im, svk_node *record) {
    const json_t *type = json_object_get(im->types, record->type_name);
    const json_t *fields = json_object_get(type, "fields");
    const json_t *dropped = json_object_get(type, "dropped");
    const json_t *copy_of = json_object_get(type, "copy_of");
    svk_node *original = record;
    svk_text *keys = room_for_items(im, dropped, sizeof *keys);
    record->fields = room_for_items(im, fields, sizeof *record->fields);
    if (!keys || !record->fields || (copy_of && !import_record(im, copy_of, &original))) {
        return false;
    }
    record->identity = original->number;
    record->is_tuple = is_marked(type, "tuple");
    record->dropped = keys;
    for (size_t i = 0; i < json_array_size(dropped); i++) {
        if (!import_word(im, json_array_get(dropped, i), &keys[record->dropped_count++])) {
            return false;
        }
    }
    for (size_t i = 0; i < json_array_size(fields); i++) {
        if (!import_field(im, json_array_get(fields, i), record, record->field_count++)) {
            return false;
        }
    }
    return true;
}

/* Records that share their ids are indexed together, and so must be laid out alike. */
static bool check_copies(importer *im) {
    for (size_t i = 0; i < svk_plan_size(im->plan); i++) {
        const svk_node *copy = svk_plan_node(im->plan, i);
        const svk_node *original = svk_plan_node(im->plan, copy->identity);
        const svk_field *mine = copy->id == SVK_NONE ? NULL : &copy->fields[copy->id];
        const svk_field *its = original->id == SVK_NONE ? NULL : &original->fields[original->id];
        if (!mine != !its || copy->size != original->size ||
            original->identity != original->number ||
            (mine && (mine->offset != its->offset || mine->node->kind != its->node->kind ||
                      mine->node->size != its->node->size ||
                      mine->node->held.capacity != its->node->held.capacity))) {
            return refuse_contract(im->result, "a copy of a struct differs from it");
        }
    }
    return true;
}

static bool import_plan(importer *im, const json_t *root) {
    svk_plan *plan = im->plan;
    if (!im->known) {
        return svk_no_memory(im->result);
    }
    if (!import_record(im, root, &plan->root)) {
        return false;
    }
    for (size_t i = 0; i < svk_plan_size(plan); i++) { /* It grows as records are met. */
        svk_node *node = svk_plan_node(plan, i);
        if (node->kind == SVK_RECORD && !import_fields(im, node)) {
            return false;
        }
    }
    return svk_plan_lay_out(plan, im->result) && check_copies(im) &&
           svk_plan_check_placement(plan, im->result);
}

/* ---- Models ---- */

static bool step_of_the_game(json_t *save, void *user, savekit_result *result) {
    (void)save;
    (void)user;
    return svk_fail(result, SAVEKIT_TOO_OLD, "only the game has the code of this step");
}

/* Finds what the step is for. */
static bool import_step_type(const importer *im, const json_t *json, svk_step *step) {
    const svk_node *node = known_node(im, json);
    bool is_move = step->kind == SVK_STEP_MOVE;
    if (node && node->kind == SVK_RECORD) {
        step->type = node;
    } else if (node && node->names && is_move && (step->new_text || node->kind == SVK_FLAGS)) {
        step->kind = SVK_STEP_NAME;
        step->names = node->names;
    } else if (is_move || json_object_get(json, "type")) {
        return refuse_contract(im->result, "a step's type is missing");
    }
    return true;
}

static bool import_steps(const importer *im, svk_model *model, const json_t *steps) {
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *json = json_array_get(steps, i);
        svk_step step = {.from = (int)integer_under(json, "from"),
                         .is_imported = true,
                         .old_text = json_string_value(json_object_get(json, "move"))};
        if (step.old_text) {
            step.kind = SVK_STEP_MOVE;
            step.new_text = json_string_value(json_object_get(json, "to"));
        } else {
            step.run = is_marked(json, "code") ? step_of_the_game : NULL;
            step.kind = step.run ? SVK_STEP_TREE : SVK_STEP_NONE;
            step.path = json_string_value(json_object_get(json, "list"));
        }
        if (!import_step_type(im, json, &step) ||
            !svk_steps_add(model->env, &model->steps, step, im->result)) {
            return false;
        }
    }
    return true;
}

svk_env svk_env_for_schemas(const svk_env *env) {
    svk_env usual;
    svk_env_init(&usual, NULL);
    usual.allocator = env->allocator;
    usual.uses_malloc = env->uses_malloc;
    usual.seed = env->seed;
    return usual;
}

static bool import_model(svk_model *model, const svk_env *env, json_t *json,
                         savekit_result *result) {
    json_int_t version = integer_under(json, "version");
    const json_t *root = json_object_get(json, "root");
    svk_env roomy = svk_env_for_schemas(env);
    roomy.limits.depth = (uint32_t)svk_max(roomy.limits.depth, env->limits.depth);
    if (version < 1 || version > INT32_MAX || !has_kind(root, "record")) {
        return refuse_contract(result, "a version or a root is missing");
    }
    model->env = env;
    model->steps.version = (int)version;
    svk_plan_start(&model->plan, &roomy);
    model->plan.imported = true;
    model->plan.version_key = text_under(json, "version_key");
    const json_t *steps = json_object_get(json, "steps");
    int oldest = (int)integer_under(json_array_get(steps, 0), "from");
    importer im = {&model->plan, json_object_get(json, "types"), json_object(), oldest, result};
    bool imported = import_plan(&im, root) && import_steps(&im, model, steps);
    json_decref(im.known);
    model->plan.env = env;
    if (!imported && result->status == SAVEKIT_MISUSE) {
        result->status = SAVEKIT_DAMAGED; /* The file is at fault, and not the caller. */
    }
    return imported;
}

bool svk_contract_import(svk_contract *contract, const svk_env *env, json_t *json,
                         savekit_result *result) {
    *contract = (svk_contract){.json = json_incref(json)};
    json_int_t format = integer_under(json, "format");
    json_t *areas = json_object_get(json, "areas");
    if (format > SVK_CONTRACT_FORMAT) {
        return svk_fail(result, SAVEKIT_TOO_NEW, "a newer release of savekit exported this schema");
    }
    if (format < SVK_FIRST_FORMAT) {
        return refuse_contract(result, "it has no \"" SVK_CONTRACT_KEY "\"");
    }
    if (!import_model(&contract->model, env, json_object_get(json, "save"), result)) {
        return false;
    }
    contract->area_types = svk_allocate_zeroed(env, json_object_size(areas), sizeof(svk_model));
    if (!contract->area_types) {
        return svk_no_memory(result);
    }
    svk_model *last = &contract->model;
    size_t count = 0;
    for (void *at = json_object_iter(areas); at; at = json_object_iter_next(areas, at)) {
        last->next_area = &contract->area_types[count++];
        last = last->next_area;
        last->area_type = json_object_iter_key(at);
        if (!import_model(last, env, json_object_iter_value(at), result)) {
            return false;
        }
    }
    return true;
}

json_t *svk_model_json(const svk_contract *contract, const char *area_type) {
    return area_type ? json_object_get(json_object_get(contract->json, "areas"), area_type)
                     : json_object_get(contract->json, "save");
}

bool svk_contract_narrow(svk_contract *contract, const char *area_type, savekit_result *result) {
    const svk_env *env = contract->model.env;
    json_t *json = json_object();
    bool failed = false;
    svk_json_put(&failed, json, "format", json_integer(SVK_CONTRACT_FORMAT));
    svk_json_put(&failed, json, "save", json_incref(svk_model_json(contract, area_type)));
    svk_contract_close(contract);
    bool imported =
        failed ? svk_no_memory(result) : svk_contract_import(contract, env, json, result);
    json_decref(json);
    return imported;
}

size_t svk_release_count(const svk_contract *contract, const char *area_type) {
    const json_t *last = svk_model_json(contract, area_type);
    return last ? json_array_size(json_object_get(last, "earlier")) + 1 : 0;
}

static json_t *release_json(const svk_contract *contract, const char *area_type, size_t index) {
    json_t *last = svk_model_json(contract, area_type);
    const json_t *earlier = json_object_get(last, "earlier");
    return index == json_array_size(earlier) ? last : json_array_get(earlier, index);
}

int svk_release_version(const svk_contract *contract, const char *area_type, size_t index) {
    const json_t *json = release_json(contract, area_type, index);
    return json ? (int)integer_under(json, "version") : INT_MAX;
}

bool svk_release_open(svk_model *release, const svk_contract *contract, const char *area_type,
                      size_t index, savekit_result *result) {
    *release = (svk_model){.area_type = area_type};
    return import_model(release, contract->model.env, release_json(contract, area_type, index),
                        result);
}

bool svk_binary_plan_of(const svk_model *model, svk_plan *plan, savekit_result *result) {
    svk_buffer bytes = {0};
    svk_plan_start(plan, model->env);
    bool made = svk_encode_schema(&model->plan, &bytes, result) &&
                svk_decode_schema(plan, model->env, (svk_text){bytes.data, bytes.size}, result);
    svk_buffer_free(model->env, &bytes);
    return made;
}

void svk_contract_close(svk_contract *contract) {
    const svk_env *env = contract->model.env;
    for (svk_model *model = &contract->model; model; model = model->next_area) {
        svk_model_close(model);
    }
    if (contract->area_types) {
        svk_free(env, contract->area_types);
    }
    json_decref(contract->json);
    *contract = (svk_contract){0};
}
