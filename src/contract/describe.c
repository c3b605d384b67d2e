/* From a kit's plans to their description. */
#include "contract/description.h"

#include "contract/table_rows.h"
#include "state/access.h"

#include <stdio.h>

typedef struct svk_label {
    const void *type; /* A record's node, or an enum's names. */
    char text[80];
} svk_label;

typedef struct svk_describer {
    svk_model *model;
    json_t *types;
    svk_buffer labels; /* svk_label */
    bool failed;
} svk_describer;

static void describe_shape(svk_describer *describer, const svk_node *node, json_t *shape);

static json_t *state_fact(svk_describer *describer, json_t *object, const char *key,
                          json_t *value) {
    return svk_json_put(&describer->failed, object, key, value);
}

static void state_text(svk_describer *describer, json_t *object, const char *key,
                       const char *text) {
    state_fact(describer, object, key, json_string_nocheck(text));
}

static void state_mark(svk_describer *describer, json_t *object, const char *key, bool marked) {
    if (marked) {
        state_fact(describer, object, key, json_true());
    }
}

/* Adds to the array under a key, which is absent while it would be empty. */
static json_t *state_another(svk_describer *describer, json_t *object, const char *key,
                             json_t *value) {
    json_t *array = json_object_get(object, key);
    array = array ? array : state_fact(describer, object, key, json_array());
    return svk_json_push(&describer->failed, array, value);
}

static json_t *described_text(svk_text text) {
    return json_stringn_nocheck(text.data, text.length);
}

static json_t *described_name(const svk_describer *describer, const svk_names *names,
                              uint64_t value) {
    size_t row = svk_name_by_value(describer->model->env, names, value);
    return row == SVK_NONE ? json_null() : described_text(names->rows[row].text);
}

/* A scalar, as a JSON save spells it. */
static json_t *described_value(svk_describer *describer, const svk_node *node, svk_scalar value) {
    if (node->kind == SVK_BOOL) {
        return json_boolean(value.u);
    }
    if (node->kind == SVK_REAL) {
        return savekit_real(
            svk_double_from_bits(svk_real_respell(value.u, node->size, sizeof(double))));
    }
    if (node->kind == SVK_ENUM) {
        return described_name(describer, node->names, value.u);
    }
    if (node->kind == SVK_FLAGS) {
        json_t *set = json_array();
        for (size_t i = 0; i < node->names->count; i++) {
            if (value.u & node->names->rows[i].value) {
                svk_json_push(&describer->failed, set, described_text(node->names->rows[i].text));
            }
        }
        return set;
    }
    if (node->kind == SVK_UINT && value.u > INT64_MAX) {
        char digits[SVK_NUMBER_ROOM];
        return json_stringn_nocheck(digits, (size_t)(svk_write_uint(digits, value.u) - digits));
    }
    return json_integer(value.i);
}

/* Names a type in `shape`. Returns its empty entry in "types" the first time, and NULL after. */
static json_t *refer_to_type(svk_describer *describer, json_t *shape, const void *type,
                             const char *name) {
    const svk_label *labels = (const svk_label *)(const void *)describer->labels.data;
    for (size_t i = 0; i < describer->labels.size / sizeof *labels; i++) {
        if (labels[i].type == type) {
            state_text(describer, shape, "type", labels[i].text);
            return NULL;
        }
    }
    /* Labels go into "$ref" addresses, and tables in different files may share a name. */
    static const char safe[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    name = name ? name : "";
    int length = (int)svk_min(strspn(name, safe), 60);
    svk_label label = {.type = type};
    (void)snprintf(label.text, sizeof label.text, "%.*s", length, name);
    for (int n = 2; !label.text[0] || json_object_get(describer->types, label.text); n++) {
        (void)snprintf(label.text, sizeof label.text, "%.*s_%d", length, name, n);
    }
    if (!svk_buffer_append(describer->model->env, &describer->labels, &label, sizeof label)) {
        describer->failed = true;
        return NULL;
    }
    state_text(describer, shape, "type", label.text);
    return state_fact(describer, describer->types, label.text, json_object());
}

static void describe_names(svk_describer *describer, const svk_names *names, json_t *shape) {
    json_t *type = refer_to_type(describer, shape, names, names->type_name);
    for (size_t i = 0; type && i < names->total; i++) {
        const svk_name *row = &names->rows[i];
        if (i < names->count) {
            state_another(describer, type, "names", described_text(row->text));
            continue;
        }
        json_t *former = state_another(describer, type, "was", json_object());
        state_fact(describer, former, "name", described_text(row->text));
        state_fact(describer, former, "now", described_name(describer, names, row->value));
    }
}

static void describe_field(svk_describer *describer, const svk_node *record, size_t position,
                           json_t *out) {
    const svk_field *field = &record->fields[position];
    state_fact(describer, out, "key", described_text(field->key));
    describe_shape(describer, field->node, out);
    state_mark(describer, out, "required", field->required);
    state_mark(describer, out, "id", position == record->id);
    state_mark(describer, out, "tag", position == record->tag);
    state_mark(describer, out, "links_out", svk_rows_link_out(describer->model, record, position));
    state_mark(describer, out, "summary", field->summary);
    state_mark(describer, out, "omit_empty", field->omit_empty);
    for (size_t i = 0; i < field->when_count; i++) {
        const svk_node *tag = record->fields[record->tag].node;
        svk_scalar value = {.u = field->when[i]};
        value.u = tag->kind == SVK_INT ? svk_sign_extend(value.u, tag->size) : value.u;
        state_another(describer, out, "when", described_value(describer, tag, value));
    }
    for (size_t i = 0; i < field->former_count; i++) {
        state_another(describer, out, "was", described_text(field->former[i].text));
    }
}

static void describe_struct(svk_describer *describer, const svk_node *record, json_t *shape) {
    json_t *type = refer_to_type(describer, shape, record, record->type_name);
    if (!type) {
        return;
    }
    state_mark(describer, type, "tuple", record->is_tuple);
    state_mark(describer, type, "in_table", record->is_table_row);
    json_t *fields = state_fact(describer, type, "fields", json_array());
    for (size_t i = 0; i < record->field_count; i++) {
        describe_field(describer, record, i,
                       svk_json_push(&describer->failed, fields, json_object()));
    }
    for (size_t i = 0; i < record->dropped_count; i++) {
        state_another(describer, type, "dropped", described_text(record->dropped[i]));
    }
}

static void describe_scalar(svk_describer *describer, const svk_node *node, json_t *shape) {
    if (node->names) {
        describe_names(describer, node->names, shape);
    } else if (node->kind != SVK_BOOL) {
        state_fact(describer, shape, "bits", json_integer((json_int_t)node->size * 8));
    }
    if (node->ranged) {
        state_fact(describer, shape, "min", described_value(describer, node, node->low));
        state_fact(describer, shape, "max", described_value(describer, node, node->high));
    }
    state_mark(describer, shape, "clamp", node->clamp);
    state_mark(describer, shape, "required", node->needs_value);
    if (node->has_default) {
        state_fact(describer, shape, "default", described_value(describer, node, node->initial));
    } else if (node->kind == SVK_ENUM &&
               svk_name_by_value(describer->model->env, node->names, 0) != SVK_NONE) {
        state_fact(describer, shape, "zero", described_name(describer, node->names, 0));
    }
}

/* The length of a blob or a sequence, or the most that its array and its count can hold. */
static void describe_extent(svk_describer *describer, const svk_node *node, json_t *shape) {
    uint64_t most = node->held.count.width ? node->held.count.max : UINT64_MAX;
    if (node->held.room.width && node->held.room.max < most) {
        most = node->held.room.max;
    }
    if (node->held.capacity && node->held.capacity < most) {
        most = node->held.capacity;
    }
    if (node->length) {
        state_fact(describer, shape, "length", json_integer((json_int_t)node->held.capacity));
    } else if (most < INT32_MAX) { /* Larger counts differ by platform, and no save reaches them. */
        state_fact(describer, shape, "capacity", json_integer((json_int_t)most));
    }
}

/* Whether a container holds itself with no struct in between. */
static bool holds_itself(const svk_plan *plan, const svk_node *node) {
    const svk_node *inner = node->element;
    for (size_t i = 0; inner && inner != node && i < svk_plan_size(plan); i++) {
        inner = inner->element;
    }
    return inner == node;
}

static void describe_element(svk_describer *describer, const svk_node *container, json_t *shape) {
    const svk_node *element = container->element;
    json_t *out = state_fact(describer, shape, "of", json_object());
    if (holds_itself(&describer->model->plan, element)) {
        state_text(describer, out, "kind", "wrapper");
        out = refer_to_type(describer, out, element, element->type_name);
    }
    if (out) {
        describe_shape(describer, element, out);
    }
}

static const char *described_kind(const svk_node *node) {
    static const char kinds[][10] = {
        [SVK_BOOL] = "bool",     [SVK_INT] = "int",       [SVK_UINT] = "uint",
        [SVK_REAL] = "real",     [SVK_ENUM] = "enum",     [SVK_FLAGS] = "flags",
        [SVK_TEXT] = "text",     [SVK_BLOB] = "blob",     [SVK_REF] = "reference",
        [SVK_RECORD] = "record", [SVK_SEQUENCE] = "list", [SVK_OPTIONAL] = "optional",
        [SVK_AREAS] = "areas",   [SVK_EXTRAS] = "extras"};
    if (node->kind != SVK_SEQUENCE) {
        return kinds[node->kind];
    }
    if (node->length || node->is_game_table) {
        return node->length ? "array" : "table";
    }
    return node->is_map ? "map" : "list";
}

static void describe_shape(svk_describer *describer, const svk_node *node, json_t *shape) {
    while (node->kind == SVK_PROXY) {
        node = node->element;
    }
    state_text(describer, shape, "kind", described_kind(node));
    switch (node->kind) {
    case SVK_TEXT:
        if (node->held.capacity) {
            state_fact(describer, shape, "capacity",
                       json_integer((json_int_t)node->held.capacity - 1));
        }
        if (node->initial_text) {
            state_text(describer, shape, "default", node->initial_text);
        }
        break;
    case SVK_BLOB:
        describe_extent(describer, node, shape);
        break;
    case SVK_REF:
        describe_struct(describer, node->element, shape);
        break;
    case SVK_RECORD:
        describe_struct(describer, node, shape);
        break;
    case SVK_SEQUENCE:
        if (node->is_game_table) {
            state_fact(describer, shape, "rows", svk_row_ids(describer->model, node));
        } else {
            describe_extent(describer, node, shape);
        }
        describe_element(describer, node, shape);
        break;
    case SVK_OPTIONAL:
        state_mark(describer, shape, "present", node->has_default);
        describe_element(describer, node, shape);
        break;
    case SVK_AREAS:
    case SVK_EXTRAS:
        break;
    default:
        describe_scalar(describer, node, shape);
    }
}

/* Oldest first, whatever the order of their registering. */
static void describe_steps(svk_describer *describer, json_t *out) {
    const svk_buffer *buffer = &describer->model->steps.steps;
    const svk_step *steps = (const svk_step *)(const void *)buffer->data;
    json_t *list = state_fact(describer, out, "steps", json_array());
    for (size_t i = 0; i < buffer->size / sizeof *steps; i++) {
        json_t *step = json_object();
        state_fact(describer, step, "from", json_integer(steps[i].from));
        state_mark(describer, step, "code", steps[i].run != NULL);
        if (steps[i].list) {
            state_text(describer, step, "list", steps[i].list);
        }
        size_t at = json_array_size(list);
        while (at && svk_json_integer(json_array_get(list, at - 1), "from") > steps[i].from) {
            at--;
        }
        describer->failed |= json_array_insert_new(list, at, step) != 0;
    }
}

static json_t *describe_model(svk_model *model, bool *failed) {
    svk_describer describer = {.model = model};
    json_t *out = json_object();
    state_fact(&describer, out, "version", json_integer(model->steps.version));
    state_text(&describer, out, "version_key", model->plan.version_key);
    describe_steps(&describer, out);
    json_t *root = state_fact(&describer, out, "root", json_object());
    describer.types = state_fact(&describer, out, "types", json_object());
    describe_shape(&describer, model->plan.root, root);
    svk_buffer_free(model->env, &describer.labels);
    *failed |= describer.failed;
    return out;
}

json_t *svk_describe(savekit *kit) {
    bool failed = false;
    json_t *description = json_object();
    svk_json_put(&failed, description, "format", json_integer(SVK_DESCRIPTION_FORMAT));
    svk_json_put(&failed, description, "save", describe_model(&kit->model, &failed));
    json_t *areas = svk_json_put(&failed, description, "areas", json_object());
    for (savekit *area = kit->parent ? NULL : kit->next_area; area; area = area->next_area) {
        svk_json_put(&failed, areas, area->model.area_type, describe_model(&area->model, &failed));
    }
    if (failed) {
        json_decref(description);
        return NULL;
    }
    return description;
}
