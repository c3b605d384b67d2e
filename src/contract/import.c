/* From a description back to a plan, which is also how one from a file is checked. */
#include "contract/description.h"
#include "value/tree.h"

typedef struct svk_importer {
    svk_plan *plan;
    const json_t *model;
    svk_words labels;
    svk_node **records, **wrappers; /* By label. */
    svk_names **names;              /* By label. */
    svk_buffer *shapes;             /* NULL unless the plan is to judge saves. */
    savekit_result *result;
} svk_importer;

static bool not_a_description(svk_importer *importer, const char *fault) {
    return svk_fail(importer->result, SAVEKIT_DAMAGED, "not a schema as savekit exports it: %s",
                    fault);
}

static bool all_are_text(const json_t *array) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!json_string_value(json_array_get(array, i))) {
            return false;
        }
    }
    return true;
}

static bool import_kind(const json_t *shape, svk_kind *kind) {
    static const struct {
        char name[10];
        svk_kind kind;
    } kinds[] = {{"bool", SVK_BOOL},        {"int", SVK_INT},      {"uint", SVK_UINT},
                 {"real", SVK_REAL},        {"enum", SVK_ENUM},    {"flags", SVK_FLAGS},
                 {"text", SVK_TEXT},        {"blob", SVK_BLOB},    {"record", SVK_RECORD},
                 {"array", SVK_SEQUENCE},   {"map", SVK_SEQUENCE}, {"list", SVK_SEQUENCE},
                 {"table", SVK_SEQUENCE},   {"areas", SVK_AREAS},  {"extras", SVK_EXTRAS},
                 {"optional", SVK_OPTIONAL}};
    for (size_t i = 0; i < SVK_COUNT(kinds); i++) {
        if (svk_shape_is(shape, kinds[i].name)) {
            *kind = kinds[i].kind;
            return true;
        }
    }
    return false;
}

static bool import_shape(svk_importer *importer, const json_t *shape, svk_node **out);

static size_t label_number(const svk_importer *importer, const json_t *shape) {
    return svk_words_find(importer->plan->env, &importer->labels,
                          svk_text_of(svk_json_text(shape, "type")));
}

static bool import_wrapper(svk_importer *importer, const json_t *shape, svk_node **out) {
    const json_t *type = svk_shape_type(importer->model, shape);
    if (!json_object_get(type, "of") || svk_shape_is(type, "wrapper") ||
        svk_shape_is(type, "reference")) {
        return not_a_description(importer, "a wrapper is missing");
    }
    /* The node is stored before its element, which leads back here, is imported. */
    svk_node **known = &importer->wrappers[label_number(importer, shape)];
    bool done = *known || import_shape(importer, type, known);
    *out = *known;
    return done;
}

/* Adds a node, and notes the part of the description that it stands for. */
static svk_node *import_node(svk_importer *importer, svk_kind kind, const json_t *shape) {
    svk_node *node = svk_plan_add(importer->plan, kind);
    if (node && importer->shapes &&
        !svk_buffer_append(importer->plan->env, importer->shapes, &shape, sizeof(json_t *))) {
        return NULL;
    }
    return node;
}

/* Gives each former name the value that the layout will give its current one. */
static bool import_former_names(svk_importer *importer, const json_t *type, const svk_node *node) {
    svk_names *names = node->names;
    for (size_t i = names->count; i < names->total; i++) {
        const json_t *former = json_array_get(json_object_get(type, "was"), i - names->count);
        size_t now =
            svk_json_position(json_object_get(type, "names"), json_object_get(former, "now"));
        if (now == SVK_NONE) {
            return not_a_description(importer, "a former name leads to no name");
        }
        names->rows[i].value = node->kind == SVK_FLAGS ? UINT64_C(1) << (now % 64) : now;
    }
    return true;
}

static bool import_shape(svk_importer *importer, const json_t *shape, svk_node **out) {
    const json_t *stated = shape;
    if (svk_shape_is(shape, "reference")) {
        shape = svk_marked_field(svk_shape_type(importer->model, shape), "id");
        if (json_object_get(shape, "of")) {
            return not_a_description(importer, "an id is a container");
        }
    }
    if (svk_shape_is(shape, "wrapper")) {
        return import_wrapper(importer, shape, out);
    }
    svk_kind kind;
    if (!import_kind(shape, &kind)) {
        return not_a_description(importer, "a kind is unknown");
    }
    size_t label = label_number(importer, shape);
    if (kind == SVK_RECORD) {
        *out = label == SVK_NONE ? NULL : importer->records[label];
        return *out || not_a_description(importer, "a struct is missing");
    }
    svk_node *node = import_node(importer, kind, stated);
    if (!node) {
        return svk_no_memory(importer->result);
    }
    *out = node;
    if (kind == SVK_ENUM || kind == SVK_FLAGS) {
        node->names = label == SVK_NONE ? NULL : importer->names[label];
        if (!node->names) {
            return not_a_description(importer, "an enum is missing");
        }
        return import_former_names(importer, svk_shape_type(importer->model, shape), node);
    }
    if (kind == SVK_TEXT && importer->shapes && json_object_get(shape, "capacity")) {
        json_int_t capacity = svk_json_integer(shape, "capacity");
        if (capacity < 0 || capacity >= INT32_MAX) {
            return not_a_description(importer, "a capacity is out of range");
        }
        node->held.capacity = (size_t)capacity + 1;
    }
    if (kind == SVK_SEQUENCE || kind == SVK_OPTIONAL) {
        json_int_t length = svk_json_integer(shape, "length");
        if (length < 0 || length > INT32_MAX) {
            return not_a_description(importer, "a length is out of range");
        }
        node->length = (size_t)length;
        node->is_map = svk_shape_is(shape, "map");
        return import_shape(importer, json_object_get(shape, "of"), &node->element);
    }
    json_int_t bits = svk_json_integer(shape, "bits");
    bool is_number = kind == SVK_INT || kind == SVK_UINT || kind == SVK_REAL;
    if (is_number && bits != 32 && bits != 64 && (kind == SVK_REAL || (bits != 8 && bits != 16))) {
        return not_a_description(importer, "a number has an unknown width");
    }
    node->size = is_number ? (size_t)bits / 8 : 0;
    return true;
}

static bool import_when(svk_importer *importer, const json_t *type, const json_t *when,
                        svk_field *field) {
    const json_t *tag = svk_marked_field(type, "tag");
    const json_t *names = json_object_get(svk_shape_type(importer->model, tag), "names");
    svk_plan *plan = importer->plan;
    uint64_t *values = svk_arena_take(plan->env, &plan->arena, json_array_size(when), 8);
    if (!values) {
        return svk_no_memory(importer->result);
    }
    for (size_t i = 0; i < json_array_size(when); i++) {
        size_t position = svk_json_position(names, json_array_get(when, i));
        if (!tag || (names && position == SVK_NONE)) {
            return not_a_description(importer, "a variant has no tag");
        }
        svk_bound number = svk_json_whole_value(json_array_get(when, i));
        uint64_t bits = number.negative ? 0 - number.magnitude : number.magnitude;
        values[i] = names ? position : bits & svk_shape_mask(tag);
    }
    field->when = values;
    field->when_count = json_array_size(when);
    return true;
}

static bool import_former_keys(svk_importer *importer, const json_t *keys, svk_field *field) {
    svk_plan *plan = importer->plan;
    field->former =
        svk_arena_take(plan->env, &plan->arena, json_array_size(keys), sizeof(svk_name));
    if (!field->former) {
        return svk_no_memory(importer->result);
    }
    field->former_count = json_array_size(keys);
    for (size_t i = 0; i < field->former_count; i++) {
        field->former[i].text = svk_tree_text(json_array_get(keys, i));
    }
    return true;
}

static bool import_dropped_keys(svk_importer *importer, const json_t *keys, svk_node *record) {
    svk_plan *plan = importer->plan;
    if (!all_are_text(keys)) {
        return not_a_description(importer, "a key is not text");
    }
    svk_text *texts = svk_arena_take(plan->env, &plan->arena, json_array_size(keys), sizeof *texts);
    if (!texts) {
        return svk_no_memory(importer->result);
    }
    record->dropped = texts;
    record->dropped_count = json_array_size(keys);
    for (size_t i = 0; i < record->dropped_count; i++) {
        texts[i] = svk_tree_text(json_array_get(keys, i));
    }
    return true;
}

static bool import_fields(svk_importer *importer, const json_t *type, svk_node *record) {
    const json_t *fields = json_object_get(type, "fields");
    svk_plan *plan = importer->plan;
    record->is_tuple = svk_json_flag(type, "tuple");
    record->fields =
        svk_arena_take(plan->env, &plan->arena, json_array_size(fields), sizeof(svk_field));
    if (!record->fields) {
        return svk_no_memory(importer->result);
    }
    record->field_count = json_array_size(fields);
    for (size_t i = 0; i < record->field_count; i++) {
        const json_t *shape = json_array_get(fields, i);
        const json_t *when = json_object_get(shape, "when");
        svk_field *field = &record->fields[i];
        field->key = svk_tree_text(json_object_get(shape, "key"));
        if (!field->key.data || !all_are_text(json_object_get(shape, "was"))) {
            return not_a_description(importer, "a key is not text");
        }
        field->summary = svk_json_flag(shape, "summary");
        field->omit_empty = svk_json_flag(shape, "omit_empty");
        record->id = svk_json_flag(shape, "id") ? i : record->id;
        record->tag = svk_json_flag(shape, "tag") ? i : record->tag;
        if (!import_shape(importer, shape, &field->node) ||
            (when && !import_when(importer, type, when, field))) {
            return false;
        }
        if (importer->shapes &&
            !import_former_keys(importer, json_object_get(shape, "was"), field)) {
            return false;
        }
    }
    return !importer->shapes ||
           import_dropped_keys(importer, json_object_get(type, "dropped"), record);
}

/* Makes a record with no fields yet, since they may name types that come later; or an enum. */
static bool declare_type(svk_importer *importer, const char *label, const json_t *type) {
    svk_plan *plan = importer->plan;
    bool added;
    size_t number = svk_words_add(plan->env, &importer->labels, svk_text_of(label), &added);
    if (number == SVK_NONE) {
        return svk_no_memory(importer->result);
    }
    if (json_object_get(type, "fields")) {
        svk_node *record = import_node(importer, SVK_RECORD, type);
        if (!record) {
            return svk_no_memory(importer->result);
        }
        record->type_name = label;
        importer->records[number] = record;
        return true;
    }
    const json_t *texts = json_object_get(type, "names");
    if (!json_array_size(texts)) {
        return true;
    }
    if (!all_are_text(texts)) {
        return not_a_description(importer, "a name is not text");
    }
    size_t former = importer->shapes ? json_array_size(json_object_get(type, "was")) : 0;
    svk_names *names = svk_plan_add_names(plan, json_array_size(texts) + former);
    if (!names) {
        return svk_no_memory(importer->result);
    }
    names->type_name = label;
    names->count = json_array_size(texts);
    for (size_t i = 0; i < names->count; i++) {
        names->rows[i].text = svk_tree_text(json_array_get(texts, i));
    }
    for (size_t i = 0; i < former; i++) {
        const json_t *row = json_array_get(json_object_get(type, "was"), i);
        names->rows[names->count + i].text = svk_text_of(svk_json_text(row, "name"));
    }
    importer->names[number] = names;
    return true;
}

static bool import_types(svk_importer *importer) {
    svk_plan *plan = importer->plan;
    json_t *types = json_object_get(importer->model, "types");
    size_t count = json_object_size(types);
    importer->records = svk_arena_take(plan->env, &plan->arena, count + 1, sizeof(svk_node *));
    importer->names = svk_arena_take(plan->env, &plan->arena, count + 1, sizeof(svk_names *));
    importer->wrappers = svk_arena_take(plan->env, &plan->arena, count + 1, sizeof(svk_node *));
    if (!importer->records || !importer->wrappers || !importer->names) {
        return svk_no_memory(importer->result);
    }
    for (void *at = json_object_iter(types); at; at = json_object_iter_next(types, at)) {
        if (!declare_type(importer, json_object_iter_key(at), json_object_iter_value(at))) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        svk_node *record = importer->records[i];
        if (record && !import_fields(importer, json_object_get(types, record->type_name), record)) {
            return false;
        }
    }
    return true;
}

bool svk_description_import(const svk_env *env, const json_t *model, svk_plan *plan,
                            svk_buffer *shapes, savekit_result *result) {
    svk_plan_start(plan, env);
    plan->version_key = svk_json_text(model, "version_key");
    svk_importer importer = {.plan = plan, .model = model, .shapes = shapes, .result = result};
    json_int_t version = svk_json_integer(model, "version");
    const json_t *root = json_object_get(model, "root");
    if (version < 1 || version > INT32_MAX || !svk_shape_is(root, "record")) {
        return not_a_description(&importer, "a version or a root is missing");
    }
    bool done = import_types(&importer) && import_shape(&importer, root, &plan->root) &&
                svk_plan_lay_out(plan, result);
    svk_words_free(env, &importer.labels);
    return done;
}

bool svk_description_plan(const svk_env *env, const json_t *model, svk_plan *plan,
                          savekit_result *result) {
    return svk_description_import(env, model, plan, NULL, result);
}
