/* From a kit's plans to the JSON of its contract. Games keep that under version control, so the
 * same tables must always give the same keys, in the same order. */
#include "contract/contract.h"

#include "document/job.h"
#include "state/lists.h"

#include <stdio.h>

/* A type's key in "types". */
typedef struct type_label {
    const void *type; /* A node, or an enum's names. */
    char text[80];
} type_label;

typedef struct exporter {
    svk_model *model;
    json_t *types;
    svk_buffer labels; /* type_label */
    int format;        /* The oldest that can say all that has been exported. */
    bool failed;
} exporter;

static void export_shape(exporter *e, const svk_node *node, json_t *shape);

/* ---- Building JSON ---- */

json_t *svk_json_put(bool *failed, json_t *object, const char *key, json_t *value) {
    if (json_object_set_new_nocheck(object, key, value) != 0) {
        *failed = true;
        return NULL;
    }
    return value;
}

json_t *svk_json_push(bool *failed, json_t *array, json_t *value) {
    if (json_array_append_new(array, value) != 0) {
        *failed = true;
        return NULL;
    }
    return value;
}

json_t *svk_json_add(bool *failed, json_t *object, const char *key, json_t *value) {
    json_t *array = json_object_get(object, key);
    return svk_json_push(failed, array ? array : svk_json_put(failed, object, key, json_array()),
                         value);
}

json_t *svk_copy_tree(const json_t *tree) {
    json_t *copy = json_deep_copy(tree);
    if (!json_equal(copy, tree)) {
        json_decref(copy);
        return NULL;
    }
    return copy;
}

static json_t *export_key(exporter *e, json_t *object, const char *key, json_t *value) {
    return svk_json_put(&e->failed, object, key, value);
}

static void export_mark(exporter *e, json_t *object, const char *key, bool marked) {
    if (marked) {
        export_key(e, object, key, json_true());
    }
}

static json_t *text_json(svk_text text) {
    return json_stringn_nocheck(text.data, text.length);
}

static json_t *name_json(const svk_env *env, const svk_names *names, uint64_t value) {
    size_t row = svk_name_by_value(env, names, value);
    return row == SVK_NONE ? json_null() : text_json(names->rows[row].text);
}

json_t *svk_scalar_json(const svk_env *env, const svk_node *node, svk_scalar value) {
    if (node->kind == SVK_BOOL) {
        return json_boolean(value.u);
    }
    if (node->kind == SVK_REAL) {
        return savekit_real(
            svk_double_from_bits(svk_real_respell(value.u, node->size, sizeof(double))));
    }
    if (node->kind == SVK_ENUM) {
        return name_json(env, node->names, value.u);
    }
    if (node->kind == SVK_FLAGS) {
        json_t *set = json_array();
        for (size_t i = 0; i < node->names->count; i++) {
            const svk_name *row = &node->names->rows[i];
            if ((value.u & row->value) && json_array_append_new(set, text_json(row->text)) != 0) {
                json_decref(set);
                return NULL;
            }
        }
        return set;
    }
    if (node->kind == SVK_UINT && value.u > INT64_MAX) {
        char digits[SVK_NUMBER_ROOM];
        return json_stringn_nocheck(digits, (size_t)(svk_write_uint(digits, value.u) - digits));
    }
    if (node->kind == SVK_INT) { /* A variant's value has only the tag's width. */
        value.u = svk_sign_extend(value.u & svk_width_mask(node->size), node->size);
    }
    return json_integer(value.i);
}

/* ---- The rows of the game's own tables ---- */

/* A row that the new game has in one of the root's parts, or NULL past the last. */
static const char *new_game_row(const svk_new_game *new_game, svk_root_part part, size_t row) {
    const svk_node *table = part.field->node;
    const char *at = new_game->root + part.offset;
    return row < svk_array_count(&table->held, at) ? svk_element_at(table, at, row) : NULL;
}

/* As text, whatever their kind. */
static void export_row_ids(exporter *e, const svk_node *table, json_t *shape) {
    const svk_new_game *new_game = &e->model->new_game;
    const svk_field *id = &table->element->fields[table->element->id];
    json_t *ids = export_key(e, shape, "rows", json_array());
    for (size_t i = 0; i < svk_root_part_count(new_game); i++) {
        svk_root_part part = svk_root_part_at(new_game, i);
        const char *row = NULL;
        for (size_t j = 0; part.field->node == table && (row = new_game_row(new_game, part, j));
             j++) {
            svk_excerpt excerpt;
            const char *text =
                id->node->kind == SVK_TEXT
                    ? svk_text_at(id->node, row + id->offset).data
                    : svk_spell_key(e->model->env, &excerpt, id->node, row + id->offset);
            svk_json_push(&e->failed, ids, json_string_nocheck(text));
        }
    }
}

/* Whether a value can hold ids, or references to anything but rows of tables. */
static bool can_link_out(const svk_new_game *new_game, const svk_node *node) {
    if (!(node->holds & (SVK_HOLDS_IDS | SVK_HOLDS_REFS))) {
        return false;
    }
    while (node->kind != SVK_REF && node->kind != SVK_RECORD) {
        node = node->element;
    }
    size_t tables = 0;
    for (size_t i = 0; i < svk_root_part_count(new_game); i++) {
        tables += svk_root_part_at(new_game, i).field->node->element == node->element;
    }
    return node->kind == SVK_RECORD || node->element->uses > tables;
}

/* See svk_field's `links_out`. */
static bool field_links_out(svk_model *model, const svk_node *record, size_t field) {
    const svk_new_game *new_game = &model->new_game;
    if (!record->is_table_row || !can_link_out(new_game, record->fields[field].node)) {
        return false;
    }
    savekit_result unused;
    svk_job job;
    svk_job_start(&job, model, SVK_STRICT, &unused);
    bool links = false;
    for (size_t i = 0; i < svk_root_part_count(new_game); i++) {
        svk_root_part part = svk_root_part_at(new_game, i);
        const char *row = NULL;
        for (size_t j = 0;
             part.field->node->element == record && (row = new_game_row(new_game, part, j)); j++) {
            const svk_value *value = svk_new_game_value(&job.pass, record, field, row);
            links |= value && value->kind != SVK_VALUE_NULL &&
                     (value->kind != SVK_VALUE_LIST || value->count);
        }
    }
    return svk_job_end(&job, links);
}

/* ---- Types ---- */

/* Names a type in `shape`. Returns its empty entry in "types" the first time, and NULL after. */
static json_t *refer_to_type(exporter *e, json_t *shape, const void *type, const char *name) {
    const type_label *labels = (const type_label *)(const void *)e->labels.data;
    for (size_t i = 0; i < e->labels.size / sizeof *labels; i++) {
        if (labels[i].type == type) {
            export_key(e, shape, "type", json_string_nocheck(labels[i].text));
            return NULL;
        }
    }
    /* Labels go into "$ref" addresses, and tables in different files may share a name. */
    static const char safe[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    name = name ? name : "";
    int length = (int)svk_min(strspn(name, safe), 60);
    type_label label = {.type = type};
    (void)snprintf(label.text, sizeof label.text, "%.*s", length, name);
    for (int n = 2; !label.text[0] || json_object_get(e->types, label.text); n++) {
        (void)snprintf(label.text, sizeof label.text, "%.*s_%d", length, name, n);
    }
    if (!svk_buffer_append(e->model->env, &e->labels, &label, sizeof label)) {
        e->failed = true;
        return NULL;
    }
    export_key(e, shape, "type", json_string_nocheck(label.text));
    return export_key(e, e->types, label.text, json_object());
}

static void export_names(exporter *e, const svk_names *names, json_t *shape) {
    json_t *type = refer_to_type(e, shape, names, names->type_name);
    for (size_t i = 0; type && i < names->total; i++) {
        const svk_name *row = &names->rows[i];
        if (i < names->count) {
            svk_json_add(&e->failed, type, "names", text_json(row->text));
            continue;
        }
        json_t *former = svk_json_add(&e->failed, type, "was", json_object());
        export_key(e, former, "name", text_json(row->text));
        export_key(e, former, "now", name_json(e->model->env, names, row->value));
        export_key(e, former, "until", json_integer(row->until));
    }
}

static size_t shared_counts_in(const svk_node *node) {
    if (!node->adapter) {
        return 0;
    }
    return node->adapter->kind == SVK_ROW_POINTERS ? 2 : node->adapter->kind == SVK_SHARED_COUNT;
}

/* A count is named for the first field that has it, with "[]" if it is that field's width. */
static json_t *count_name_json(const svk_node *record, const svk_shared_count *count) {
    for (size_t i = 0; i < record->field_count; i++) {
        const svk_field *field = &record->fields[i];
        for (size_t j = 0; j < shared_counts_in(field->node); j++) {
            if (field->node->adapter->counts[j].identity == count->identity) {
                return json_pack("s+", field->key.data, j ? "[]" : "");
            }
        }
    }
    return NULL;
}

static void export_counts(exporter *e, const svk_node *record, const svk_node *node,
                          json_t *shape) {
    for (size_t i = 0; i < shared_counts_in(node); i++) {
        e->format = SVK_SECOND_FORMAT;
        svk_json_add(&e->failed, shape, "counts",
                     count_name_json(record, &node->adapter->counts[i]));
    }
}

static void export_claims(exporter *e, const svk_node *record, const svk_field *field,
                          json_t *shape) {
    json_t *claims = json_object();
    e->failed |= !claims || !svk_find_claims(&e->model->plan, record, field, claims);
    if (json_object_size(claims)) {
        e->format = SVK_SECOND_FORMAT;
        export_key(e, shape, "claimed_if", json_incref(claims));
    }
    json_decref(claims);
}

static void export_field(exporter *e, const svk_node *record, size_t position, json_t *shape) {
    const svk_field *field = &record->fields[position];
    export_key(e, shape, "key", text_json(field->key));
    export_shape(e, field->node, shape);
    export_mark(e, shape, "required", field->required);
    export_mark(e, shape, "id", position == record->id);
    export_mark(e, shape, "tag", position == record->tag);
    export_mark(e, shape, "links_out", field_links_out(e->model, record, position));
    export_mark(e, shape, "summary", field->summary);
    export_mark(e, shape, "omit_empty", field->omit_empty);
    export_mark(e, shape, "keep_unknown", field->node->keeps_unknown);
    export_claims(e, record, field, shape);
    export_counts(e, record, field->node, shape);
    for (size_t i = 0; i < field->when_count; i++) {
        const svk_node *tag = record->fields[record->tag].node;
        svk_json_add(&e->failed, shape, "when",
                     svk_scalar_json(e->model->env, tag, (svk_scalar){field->when[i]}));
    }
    for (size_t i = 0; i < field->former_count; i++) {
        svk_json_add(&e->failed, shape, "was", text_json(field->former[i].text));
        svk_json_add(&e->failed, shape, "until", json_integer(field->former[i].until));
    }
}

static void export_record(exporter *e, const svk_node *record, json_t *shape) {
    json_t *type = refer_to_type(e, shape, record, record->type_name);
    if (!type) {
        return;
    }
    export_mark(e, type, "tuple", record->is_tuple);
    export_mark(e, type, "in_table", record->is_table_row);
    json_t *fields = export_key(e, type, "fields", json_array());
    for (size_t i = 0; i < record->field_count; i++) {
        export_field(e, record, i, svk_json_push(&e->failed, fields, json_object()));
    }
    for (size_t i = 0; i < record->dropped_count; i++) {
        svk_json_add(&e->failed, type, "dropped", text_json(record->dropped[i]));
    }
    if (record->identity != record->number) {
        e->format = SVK_SECOND_FORMAT;
        export_shape(e, svk_plan_node(&e->model->plan, record->identity),
                     export_key(e, type, "copy_of", json_object()));
    }
}

/* ---- Shapes ---- */

static void export_scalar(exporter *e, const svk_node *node, json_t *shape) {
    const svk_env *env = e->model->env;
    if (node->names) {
        export_names(e, node->names, shape);
    } else if (node->kind != SVK_BOOL) {
        export_key(e, shape, "bits", json_integer((json_int_t)node->size * 8));
    }
    if (node->ranged) {
        export_key(e, shape, "min", svk_scalar_json(env, node, node->low));
        export_key(e, shape, "max", svk_scalar_json(env, node, node->high));
    }
    export_mark(e, shape, "clamp", node->clamp);
    if (node->has_fallback) {
        e->format = SVK_SECOND_FORMAT;
        export_key(e, shape, "fallback", svk_scalar_json(env, node, (svk_scalar){node->fallback}));
    }
    export_mark(e, shape, "required", node->needs_value);
    if (node->has_default) {
        export_key(e, shape, "default", svk_scalar_json(env, node, node->initial));
    } else if (node->kind == SVK_ENUM && svk_name_by_value(env, node->names, 0) != SVK_NONE) {
        export_key(e, shape, "zero", name_json(env, node->names, 0));
    }
}

static void export_text(exporter *e, const svk_node *node, json_t *shape) {
    if (node->held.capacity) {
        export_key(e, shape, "capacity", json_integer((json_int_t)node->held.capacity - 1));
    }
    if (node->initial_text) {
        export_key(e, shape, "default", json_string_nocheck(node->initial_text));
    }
}

/* The length of a blob or a sequence, or the most that it can hold. */
static void export_extent(exporter *e, const svk_node *node, json_t *shape) {
    svk_env unlimited = {.limits.count = UINT32_MAX};
    uint64_t most = svk_most_elements(&unlimited, node);
    if (node->is_game_table) {
        export_row_ids(e, node, shape);
    } else if (node->length) {
        export_key(e, shape, "length", json_integer((json_int_t)node->length));
    } else if (most < INT32_MAX) { /* Larger counts differ by platform, and no save reaches them. */
        export_key(e, shape, "capacity", json_integer((json_int_t)most));
    }
}

bool svk_holds_itself(const svk_plan *plan, const svk_node *node) {
    const svk_node *inner = node->element;
    for (size_t i = 0; inner && inner != node && i < svk_plan_size(plan); i++) {
        inner = inner->element;
    }
    return inner == node;
}

static void export_element(exporter *e, const svk_node *element, json_t *container) {
    json_t *shape = export_key(e, container, "of", json_object());
    if (svk_holds_itself(&e->model->plan, element)) {
        export_key(e, shape, "kind", json_string("wrapper"));
        shape = refer_to_type(e, shape, element, element->type_name);
    }
    if (shape) {
        export_shape(e, element, shape);
    }
}

const char *svk_kind_word(const svk_node *node) {
    static const char words[][10] = {
        [SVK_BOOL] = "bool",     [SVK_INT] = "int",       [SVK_UINT] = "uint",
        [SVK_REAL] = "real",     [SVK_ENUM] = "enum",     [SVK_FLAGS] = "flags",
        [SVK_TEXT] = "text",     [SVK_BLOB] = "blob",     [SVK_REF] = "reference",
        [SVK_RECORD] = "record", [SVK_SEQUENCE] = "list", [SVK_OPTIONAL] = "optional",
        [SVK_AREAS] = "areas",   [SVK_EXTRAS] = "extras"};
    if (node->kind == SVK_SEQUENCE && node->length) {
        return "array";
    }
    return node->is_game_table ? "table" : node->is_map ? "map" : words[node->kind];
}

static void export_shape(exporter *e, const svk_node *node, json_t *shape) {
    export_key(e, shape, "kind", json_string(svk_kind_word(node)));
    switch (node->kind) {
    case SVK_BOOL:
    case SVK_INT:
    case SVK_UINT:
    case SVK_REAL:
    case SVK_ENUM:
    case SVK_FLAGS:
        export_scalar(e, node, shape);
        break;
    case SVK_TEXT:
        export_text(e, node, shape);
        break;
    case SVK_BLOB:
        export_extent(e, node, shape);
        break;
    case SVK_REF:
        export_record(e, node->element, shape);
        break;
    case SVK_RECORD:
        export_record(e, node, shape);
        break;
    case SVK_SEQUENCE:
        export_extent(e, node, shape);
        export_mark(e, shape, "skip_unknown", node->skips_unknown);
        if (node->skips_unknown) { /* As does a list that keeps. */
            e->format = SVK_SECOND_FORMAT;
        }
        export_element(e, node->element, shape);
        break;
    case SVK_OPTIONAL:
        export_mark(e, shape, "present", node->has_default);
        export_element(e, node->element, shape);
        break;
    case SVK_PROXY: /* Its stand-in's kind replaces its own. */
        export_shape(e, node->element, shape);
        export_mark(e, shape, "slot", node->adapter && node->adapter->kind == SVK_POOL_SLOT);
        break;
    case SVK_AREAS:
    case SVK_UPGRADE:
    case SVK_EXTRAS:
        break;
    }
}

/* ---- Models ---- */

/* A typed step is as any other with code: only the game can run it. */
static void export_step(exporter *e, const svk_step *step, json_t *out) {
    export_key(e, out, "from", json_integer(step->from));
    export_mark(e, out, "code", svk_step_has_code(step));
    if (step->type) {
        export_record(e, step->type, out);
    } else if (step->names) {
        export_names(e, step->names, out);
    }
    if (step->old_text) {
        export_key(e, out, "move", json_string_nocheck(step->old_text));
        export_key(e, out, "to",
                   step->new_text ? json_string_nocheck(step->new_text) : json_null());
    } else if (step->path) {
        export_key(e, out, "list", json_string_nocheck(step->path));
    }
}

static void export_steps(exporter *e, json_t *list) {
    const svk_steps *steps = &e->model->steps;
    for (size_t i = 0; i < svk_step_count(steps); i++) {
        const svk_step *step = svk_step_at(steps, i);
        export_step(e, step, svk_json_push(&e->failed, list, json_object()));
        if (step->type || step->names || (i && step[-1].from == step->from)) {
            e->format = SVK_SECOND_FORMAT;
        }
    }
}

static void export_model(exporter *e, svk_model *model, json_t *out) {
    e->model = model;
    export_key(e, out, "version", json_integer(model->steps.version));
    export_key(e, out, "version_key", json_string_nocheck(model->plan.version_key));
    json_t *steps = export_key(e, out, "steps", json_array());
    json_t *root = export_key(e, out, "root", json_object());
    e->types = export_key(e, out, "types", json_object());
    export_shape(e, model->plan.root, root);
    export_steps(e, steps);
    svk_buffer_free(model->env, &e->labels);
}

/* Gives a newly exported model the versions that an older export of it has, which may be NULL. */
static bool keep_releases(json_t *model, json_t *exported, savekit_result *result) {
    json_int_t version = json_integer_value(json_object_get(model, "version"));
    json_int_t last = json_integer_value(json_object_get(exported, "version"));
    if (last > version) {
        return svk_fail(result, SAVEKIT_TOO_NEW,
                        "it has version %lld, and the kit only %lld; to forget every version that "
                        "it has, delete it",
                        (long long)last, (long long)version);
    }
    bool failed = false;
    json_t *earlier = json_object_get(exported, "earlier");
    for (size_t i = 0; i < json_array_size(earlier); i++) {
        svk_json_add(&failed, model, "earlier", json_incref(json_array_get(earlier, i)));
    }
    if (exported && last < version) {
        (void)json_object_del(exported, "earlier");
        svk_json_add(&failed, model, "earlier", json_incref(exported));
    }
    if (failed) {
        return svk_no_memory(result);
    }
    return true;
}

bool svk_contract_keep_releases(svk_contract *contract, svk_contract *exported,
                                savekit_result *result) {
    for (const svk_model *model = &contract->model; model; model = model->next_area) {
        const char *name = model->area_type;
        if (!keep_releases(svk_model_json(contract, name), svk_model_json(exported, name),
                           result)) {
            if (name) {
                svk_prepend_key(result, name, strlen(name));
            }
            return false;
        }
    }
    return true;
}

bool svk_contract_of_kit(svk_contract *contract, savekit *kit, savekit_result *result) {
    *contract = (svk_contract){0};
    savekit *area_types = kit->parent ? NULL : kit->next_area;
    for (const savekit *each = kit; each; each = each->next_area) {
        if (!svk_need_new_game(&each->model.new_game, result)) {
            return false;
        }
    }
    exporter e = {.format = SVK_FIRST_FORMAT};
    json_t *json = json_pack("{si}", "format", e.format);
    export_model(&e, &kit->model, export_key(&e, json, "save", json_object()));
    json_t *areas = export_key(&e, json, "areas", json_object());
    for (savekit *area = area_types; area; area = area->next_area) {
        export_model(&e, &area->model, export_key(&e, areas, area->model.area_type, json_object()));
    }
    export_key(&e, json, "format", json_integer(e.format));
    bool imported = !e.failed && svk_contract_import(contract, &kit->env, json, result);
    json_decref(json);
    if (e.failed) {
        return svk_no_memory(result);
    }
    return imported;
}
